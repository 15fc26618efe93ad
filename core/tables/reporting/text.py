"""A report for a terminal, and the tables that other forms of it share."""

import textwrap

from ...wording import count, figure, listed
from ..report import Report
from ..wording import printable
from . import sentences
from .sample import Sample
from .sections import two_classes

_MOST_ROWS = 20

Table = list[list[str]]
"""Its first row is the heading."""


def as_text(report: Report) -> str:
    largest = map(Sample.of(report).trimmed, report.terms[:3])
    effects = [sentences.effect_sentence(report, term) for term in largest]
    sections = [
        _wrap(sentences.subject(report)),
        _wrap(report.verdict()),
        _columns(sentences.score_rows(report)),
        _wrap(sentences.interval_sentence(report), sentences.outside_sentence(report)),
        _columns(threshold_rows(report)),
        _bullets("Warnings", report.warnings),
        _wrap(sentences.steps_sentence(report), sentences.penalty_sentence(report)),
        _columns(step_rows(report)),
        _bullets(sentences.effects_sentence(report), effects) or sentences.effects_sentence(report),
        _columns(term_rows(report)),
        _columns(weight_rows(report)),
        _wrap(weights_key(report)),
        _bullets("Notes", [report.split_sentence(), *report.notes]),
        _bullets("How the file was read", report.table.attrs.get("notes", [])),
    ]
    return "\n\n".join(filter(None, sections))


def step_rows(report: Report) -> Table:
    rows = [
        [step.name + " (kept)" * step.kept, figure(step.training), figure(step.validation)]
        for step in report.steps
    ]
    return [[report.loss_name, "Training", "Validation"], *rows]


def threshold_rows(report: Report) -> Table:
    if "auc" not in report.scores.metrics:
        return []
    test, thresholds = two_classes(report), [0.1, 0.25, 0.5, 0.75, 0.9]
    found = test.outcomes(thresholds)
    rows = [
        [f"{threshold:g}", *(f"{share:.1%}" if share >= 0 else "none" for share in shares)]
        for threshold, *shares in zip(thresholds, found.precision, found.recall, strict=True)
    ]
    return [[f"Threshold for {printable(test.name, 24)}", "Precision", "Recall"], *rows]


def term_rows(report: Report) -> Table:
    """Straight lines alone need no such table: their weights say it all."""
    if all(term.kind == "line" for term in report.terms):
        return []
    shapes = sentences.SHAPE_NAMES
    rows = [
        [printable(term.name, 60), shapes.get(term.kind, term.kind), figure(float(term.importance))]
        for term in report.terms[:_MOST_ROWS]
    ]
    if rest := len(report.terms) - len(rows):
        rows.append([f"and {rest:,} more", "", ""])
    return [["Effect", "Shape", "Importance"], *rows]


def weight_rows(report: Report) -> Table:
    shown = report.weights().query("weight != 0").head(_MOST_ROWS)
    names = [printable(name, 44) for name in shown["feature"]]
    if len(report.outputs) > 1:
        names = [f"{a} → {printable(b, 20)}" for a, b in zip(names, shown["output"], strict=True)]
    cells = zip(names, shown["weight"], shown["effect"], shown["survival"], strict=True)
    rows = [[name, figure(w), figure(effect), f"{share:.0%}"] for name, w, effect, share in cells]
    return [["Feature", "Weight", "For 1 s.d.", "Survives"], *rows] if rows else []


def weights_key(report: Report) -> str:
    if not (kept := int((report.weights()["weight"] != 0).sum())):
        return ""
    model, rest = report.model, kept - _MOST_ROWS
    scale = ", which add to the logarithm of the prediction" * (model.link == "log")
    intercepts = listed([figure(intercept) for intercept in model.intercepts], 5)
    return (
        f"Straight lines and categories have weights, in the data's units{scale}. "
        + f"Intercept: {intercepts}. " * (not model.bends)
        + "A weight survives if it keeps its sign when the model is fitted to a random half of the "
        f"training rows ({report.resamples} tries). Even noise can reach 90%."
        + f" Not shown: {count(rest, 'smaller weight')}."
        * (rest > 0)
    )


def _wrap(*texts: str, first: str = "", later: str = "") -> str:
    text = " ".join(filter(None, texts))
    return textwrap.fill(
        text, 96, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )


def _bullets(title: str, items: list[str]) -> str:
    lines = [_wrap(printable(item, 2000), first="  - ", later="    ") for item in items]
    return "\n".join([_wrap(title), *lines]) if lines else ""


def _columns(rows: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "   ".join([f"  {name:<{widths[0]}}", *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
