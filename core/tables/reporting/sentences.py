"""What a report says, as plain text. Each sentence is computed from the fit."""

import numpy as np
from numpy.typing import ArrayLike

from ...checks import Array, Indices
from ...wording import count, figure, listed, number, percent
from ..effects import Term
from ..report import Report
from ..scoring import Score
from ..wording import named, printable, quoted
from .thresholds import TwoClasses

METRIC_NAMES = {
    "r2": "R²",
    "rmse": "RMSE",
    "accuracy": "Accuracy",
    "log_loss": "Log loss",
    "auc": "AUC",
    "precision": "Precision",
    "recall": "Recall",
}
SHAPE_NAMES = {"line": "straight line", "pair": "interaction"}
_STEP_NAMES = {"lines": "straight lines"}


def subject(report: Report) -> str:
    return f"{report.model.task.capitalize()} of {quoted(report.model.target)}"


def score_rows(report: Report) -> list[list[str]]:
    """The test's scores as a table, whose first row is its heading."""
    rows = [["Score", "Test rows", "95% interval", "Baseline"]]
    for name, score in report.scores.metrics.items():
        label = METRIC_NAMES[name]
        if name in ("precision", "recall"):
            label += f" of {printable(report.model.classes[report.rare_class], 24)}"
        rows.append([label, *_score_cells(name, score)])
    return rows


def _score_cells(name: str, score: Score) -> tuple[str, str, str]:
    forms = dict.fromkeys(["accuracy", "precision", "recall"], "{:.1%}".format)
    show = (forms | dict.fromkeys(["r2", "auc"], "{:z.3f}".format)).get(name, figure)
    interval = " to ".join(map(show, score.interval)) if score.interval else "too few rows"
    return show(score.value), interval, show(score.baseline)


def score_sentence(report: Report) -> str:
    """The usual score that the verdict leaves out."""
    for name in report.scores.metrics.keys() & {"r2", "auc"}:
        value, interval, _ = _score_cells(name, report.scores.metrics[name])
        return f"On the test rows, {METRIC_NAMES[name]} is {value} (95% interval: {interval})."
    return ""


def steps_sentence(report: Report) -> str:
    kept = next(i for i, step in enumerate(report.steps) if step.kept)
    names = [_STEP_NAMES.get(step.name, step.name) for step in report.steps]
    is_log = report.model.link == "log"
    baseline, *losses = (number(step.validation) for step in report.steps[: kept + 1])
    reached = [f"{loss} with {name}" for loss, name in zip(losses, names[1:], strict=False)]
    unused = listed(names[kept + 1 :]).capitalize()
    return (
        f"The validation loss is {listed([f'{baseline} for the baseline', *reached])}."
        + f" {unused} did not clearly lower it, so they are left out." * bool(unused)
        + " The effects multiply (a log link), so no prediction is negative." * is_log
    )


def shown_effect(report: Report, scores: ArrayLike) -> Array:
    """Under a log link, effects multiply."""
    values = np.asarray(scores, dtype=float)
    return np.exp(np.clip(values, -60, 60)) if report.model.link == "log" else values


def score_name(report: Report, output: int | None = None) -> str:
    """What the effects add up to."""
    name = printable(report.outputs[output or 0], 24)
    if not report.model.classes:
        return name
    if len(report.outputs) == 1:
        return f"log-odds of {name}"
    return "the score" if output is None else f"score of {name}"


def effect_title(report: Report, output: int | None = None) -> str:
    return (
        f"{'Multiplies' if report.model.link == 'log' else 'Adds to'} {score_name(report, output)}"
    )


def effect_sentence(report: Report, term: Term) -> str:
    """What a term does, in the data's own units, to the output that it moves most."""
    output = int(np.ptp(term.effect.reshape(len(term.effect), -1), axis=1).argmax())
    effect, grid, source = term.effect[output], term.grids[0], report.study.sources[term.sources[0]]
    scale = {0: "predicted", 2: "log-odds of"}.get(len(report.model.classes), "score of")
    what = f"the {scale} {quoted(report.outputs[output])}"

    def change(size: float) -> str:
        if report.model.link == "log":
            digits = 3 - int(np.log10(np.clip(abs(size), 1e-9, 1)))
            return f"multiplies {what} by {number(float(shown_effect(report, size)), digits)}"
        return f"{'raises' if size > 0 else 'lowers'} {what} by {number(abs(size))}"

    def value(place: np.intp) -> str:
        if isinstance(grid, tuple):
            return quoted(grid[place])
        if source.part == "days":
            return str(np.datetime64(int(grid[place]), "D"))
        return number(float(grid[place]), 4)

    name, fixed = quoted(term.name), "With the other columns fixed,"
    if term.kind == "pair":
        first, second = (quoted(column) for column in term.columns)
        return f"The effect of {first} on {what} depends on {second}."
    if any(other.kind == "pair" and term.sources[0] in other.sources for other in report.terms):
        fixed = "Apart from its interactions,"
    if term.kind == "words":
        strongest = np.abs(effect).argmax()
        word = f"the word {value(strongest)} in {quoted(source.column)}"
        return f"{fixed} {word} {change(effect[strongest])}."
    if not np.ptp(effect) and term.missing is not None:
        return f"{fixed} a missing {name} {change(term.missing[output] - effect[0])}."
    if term.weight is not None:
        unit = "later day" if source.part == "days" else "extra unit"
        return f"{fixed} each {unit} of {name} {change(term.weight[output])}."
    start, end = effect.argmin(), effect.argmax()
    if term.kind == "curve":  # From the lower value to the higher, without the flat ends.
        ends = (
            np.flatnonzero(np.isclose(effect, effect[i], 1e-9, 0)) for i in sorted([start, end])
        )
        start, end = next(ends)[-1], next(ends)[0]
    moved = f"from {value(start)} to {value(end)} {change(effect[end] - effect[start])}"
    return f"{fixed} a change of {name} {moved}."


def effects_sentence(report: Report) -> str:
    if not report.terms:
        return "Every weight is 0: no column helped on held-out rows."
    kinds = [term.kind for term in report.terms]
    nouns = {"line": "straight line", "curve": "curve", "categories": "column"}
    nouns |= {"words": "text column", "pair": "interaction"}
    counted = [
        count(kinds.count(kind), noun) + " of categories" * (kind == "categories")
        for kind, noun in nouns.items()
        if kind in kinds
    ]
    verb = "multiplies" if report.model.link == "log" else "adds up"
    return f"The model {verb} the effects of {listed(counted)}."


def penalty_sentence(report: Report) -> str:
    penalty = {1.0: "lasso (L1)", 0.0: "ridge (L2)"}.get(report.model.l1_ratio, "elastic net")
    chosen, saved = number(report.path.lams[report.path.chosen]), number(report.model.lam)
    return (
        f"Cross-validation on {len(report.study.split.folds)} folds chose the strength of "
        f"{penalty} regularization, λ = {chosen}."
        + f" The saved model has more rows, and so uses {saved}."
        * (saved != chosen)
    )


def path_sentence(report: Report, frame: int) -> str:
    path = report.path
    gap = path.validation[frame] - path.validation[path.chosen]
    verdict = "That is within one standard error of the chosen λ."
    if frame == path.chosen:
        verdict = "Cross-validation chose this λ."
    elif gap > path.errors[path.chosen] and frame < path.chosen:
        verdict = "The model underfits: regularization holds its effects too close to 0."
    elif gap > path.errors[path.chosen]:
        verdict = "The model overfits: its effects follow the noise of the training rows."
    elif gap < -path.errors[path.chosen]:
        verdict = "That is lower than at the chosen λ, whose model is simpler."
    return (
        f"At λ = {number(path.lams[frame])}, the training loss is {number(path.training[frame])} "
        f"and the validation loss is {number(path.validation[frame])}. {verdict}"
    )


def threshold_sentences(test: TwoClasses, thresholds: Array) -> list[str]:
    found, name, said = test.outcomes(thresholds), quoted(test.name), []
    for threshold, precision, recall in zip(thresholds, found.precision, found.recall, strict=True):
        flagged = int(np.sum(test.probabilities > threshold))
        said.append(
            f"With a threshold of {number(threshold)}, the model predicts {name} for {flagged:,} "
            f"of {count(len(test.probabilities), 'test row')}."
            + (
                f" It is right in {percent(precision)} of these (precision)."
                if precision >= 0
                else ""
            )
            + (f" It finds {percent(recall)} of all {name} rows (recall)." if recall >= 0 else "")
        )
    return said


def interval_sentence(report: Report) -> str:
    if report.test_interval is None or report.scores.coverage is None:
        return ""
    lower, upper = report.test_interval
    return (
        f"The 90% prediction intervals hold {percent(report.scores.coverage)} of the test rows. "
        f"A typical one is {number(float(np.median(upper - lower)))} wide."
    )


def outside_rows(report: Report) -> tuple[Indices, list[str]]:
    """The test rows with a value beyond those of the training rows, and the columns concerned."""
    test = report.study.split.test
    beyond = report.tested.outside(report.study.sources, test)
    return test[np.any([np.zeros(len(test), bool), *beyond.values()], axis=0)], list(beyond)


def outside_sentence(report: Report) -> str:
    rows, columns = outside_rows(report)
    if not len(rows):
        return ""
    numbers = listed([str(row + 1) for row in np.sort(rows)], 4)
    lies, which = ("lies", "row") if len(rows) == 1 else ("lie", "rows")
    return (
        f"{count(len(rows), 'test row')} {lies} outside the training range of {named(columns, 3)}, "
        f"where predictions are less certain: {which} {numbers}."
    )
