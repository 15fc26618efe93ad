"""What a fit found, as numbers, as sentences and as a page of text."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..checks import Array, Indices
from ..wording import count, figure, listed
from .baseline import Baseline
from .course import PenaltyPath, Step
from .effects import Term
from .features import starts_of
from .model import Model
from .scoring import Score, Scores, rarer_class
from .study import Study
from .wording import printable, quoted

METRIC_NAMES = {
    "r2": "R²", "rmse": "RMSE", "accuracy": "Accuracy", "log_loss": "Log loss",
    "auc": "AUC", "precision": "Precision", "recall": "Recall",
}  # fmt: skip

_WEIGHTS_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Report:
    """`tested` learned from the training rows and has the `scores`. `model` learned from all rows.

    `terms`, `spreads` (the features' standard deviations) and `survival` are those of `model`.
    `survival` has the shape of the weights: the share of `resamples` random halves of the training
    rows in which a weight kept its sign or, for a weight of 0, was not 0.
    """

    table: pd.DataFrame
    study: Study
    model: Model
    tested: Model
    steps: list[Step]
    path: PenaltyPath
    terms: list[Term]
    spreads: Array
    survival: Array
    resamples: int
    test_predictions: Array
    baseline: Baseline
    scores: Scores
    suspected_codes: tuple[float, ...]
    assumed_codes: tuple[float, ...]
    warnings: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        head = f"Report: {self.model.task} of {quoted(self.model.target)}."
        tail = f"{count(len(self.warnings), 'warning')}; text() has the whole report."
        return "<" + _wrap(f"{head} {self.verdict()} {tail}", later="  ") + ">"

    @property
    def outputs(self) -> tuple[str, ...]:
        """What each row of weights scores: the target, the second class of two, or a class."""
        return self.model.classes[-len(self.model.weights) :] or (self.model.target,)

    @property
    def test_targets(self) -> Array:
        return self.study.target.values[self.study.split.test]

    @property
    def test_weights(self) -> Array | None:
        return None if self.study.weights is None else self.study.weights[self.study.split.test]

    @property
    def test_interval(self) -> tuple[Array, Array] | None:
        return self.tested.interval(self.test_predictions)

    @property
    def loss_name(self) -> str:
        """Of the steps and the path."""
        return "Log loss" if self.model.classes else "Squared error"

    @property
    def rare_class(self) -> int:
        """Of two classes, the one whose precision and recall are given."""
        return rarer_class(self.baseline.predictions[0])

    @property
    def plain(self) -> list[int]:
        """The features whose weights can be read alone: not those of a curve or a pair."""
        model = self.model
        starts = starts_of(model.encodings)
        return sorted(set(range(starts[-1])) - {starts[i] for i in model.curved})

    def weights(self) -> pd.DataFrame:
        """A row for each plain weight, the largest effect (weight × standard deviation) first."""
        plain, names = self.plain, self.model.features
        weights = self.model.weights[:, plain]
        table = pd.DataFrame(
            {
                "feature": [names[j] for j in plain] * len(weights),
                "output": np.repeat(self.outputs, len(plain)),
                "weight": weights.ravel(),
                "effect": (weights * self.spreads[plain]).ravel(),
                "survival": self.survival[:, plain].ravel(),
            }
        )
        return table.sort_values("effect", key=np.abs, ascending=False, kind="stable")

    def confusion(self) -> Indices:
        """Counts of test rows, by actual class and then by predicted class."""
        k = len(self.model.classes)
        pairs = self.test_targets.astype(np.intp) * k + self.test_predictions.argmax(axis=1)
        return np.bincount(pairs, minlength=k * k).reshape(k, k)

    def verdict(self) -> str:
        """The test result in one sentence."""
        metrics, rows = self.scores.metrics, count(len(self.study.split.test), "test row")
        if self.model.classes:
            score = metrics["accuracy"]
            result = (
                f"the model is right {score.value:.1%} of the time, against {score.baseline:.1%}"
            )
        else:
            score = metrics["rmse"]
            result = (
                f"the typical error (RMSE) is {figure(score.value)}, against "
                f"{figure(score.baseline)}"
            )
        result += f" for {self.baseline.name}"
        if "recall" in metrics:
            rare = quoted(self.model.classes[self.rare_class])
            result += f", and it finds {metrics['recall'].value:.0%} of the {rare} rows (recall)"
        doubt = "Too few test groups to judge" if self.scores.undecided else "No skill shown"
        return f"{'On' if self.scores.has_skill else f'{doubt}: on'} {rows} {result}."

    def split_sentence(self) -> str:
        split, choices = self.study.split, self.study.choices
        how = "at random"
        if choices.time is not None:
            how = f"the latest by {quoted(choices.time)}"
        elif choices.group is not None:
            how = f"whole groups of {quoted(choices.group)}"
        elif choices.stratify or self.model.classes:
            how = "at random, stratified by the target"
        return (
            f"{len(split.test):,} of {len(self.study.rows):,} rows were set aside for the test "
            f"({how}), and the model learned from {len(split.train):,} others."
        )

    def penalty_sentence(self) -> str:
        model = self.model
        penalty = {1.0: "lasso", 0.0: "ridge"}.get(model.l1_ratio, "elastic net")
        kept = np.count_nonzero(model.weights.any(axis=0))
        return (
            f"Cross-validation on {len(self.study.split.folds)} folds chose the {penalty} penalty "
            f"λ = {model.lam:.3g}, which keeps {kept:,} of {count(len(self.spreads), 'feature')}."
        )

    def weight_sentence(self) -> str:
        """The largest effect, in the data's own units."""
        model = self.model
        effects = model.weights * self.spreads * np.isin(np.arange(len(self.spreads)), self.plain)
        if not effects.any():
            return "" if self.terms else "Every weight is 0: no column helped on held-out rows."
        output, index = np.unravel_index(np.abs(effects).argmax(), effects.shape)
        encoding, place = [(e, i) for e in model.encodings for i in range(e.width)][index]
        column = quoted(encoding.column)
        if place == len(encoding.fills):
            change = f"a missing {column}"
        elif encoding.levels:
            part = "" if encoding.part == "category" else f"the {encoding.part} of "
            level, reference = quoted(encoding.levels[place]), quoted(encoding.reference or "")
            change = f"{level} in place of {reference} as {part}{column}"
        else:
            change = f"each {'later day' if encoding.part == 'days' else 'extra unit'} of {column}"
        weight, name = model.weights[output, index], quoted(self.outputs[output])
        what = name
        if model.classes:
            what = f"the {'log-odds' if len(model.classes) == 2 else 'score'} of class {name}"
        return (
            f"With the other columns fixed, {change} {'raises' if weight > 0 else 'lowers'} "
            f"{'' if model.classes else 'the predicted '}{what} by {figure(abs(weight))}."
        )

    def survival_sentence(self) -> str:
        return (
            f"A weight survives if it keeps its sign when the model is fitted to a random half of "
            f"the training rows ({self.resamples} tries). Even noise can reach 90%."
        )

    def summary(self) -> dict[str, Any]:
        """The report as plain JSON values. With three classes or more, a weight is one a class."""
        model, metrics, split = self.model, self.scores.metrics, self.study.split

        def by_output(values: Array) -> Any:
            return (
                dict(zip(self.outputs, values.tolist(), strict=True)) if many else float(values[0])
            )

        many = len(model.weights) > 1
        names, plain = model.features, self.plain
        fills = [fill for e in model.encodings for fill in (*e.fills, None)[: e.width]]
        return {
            "task": model.task,
            "target": model.target,
            "classes": list(model.classes),
            "rows": len(self.study.rows),
            "rows_read": len(self.table),
            "train_rows": len(split.train),
            "test_rows": len(split.test),
            "lam": model.lam,
            "l1_ratio": model.l1_ratio,
            "intercept": by_output(model.intercepts),
            "weights": {names[j]: by_output(model.weights[:, j]) for j in plain},
            "fills": {names[j]: fills[j] for j in plain if fills[j] is not None},
            "survival": {names[j]: by_output(self.survival[:, j]) for j in plain},
            "link": model.link,
            "exposure": model.exposure,
            "bounds": list(model.bounds),
            "terms": {
                term.name: {"kind": term.kind, "importance": float(term.importance)}
                for term in self.terms
            },
            "steps": [asdict(step) for step in self.steps],
            "coverage": self.scores.coverage,
            "test": {name: score.value for name, score in metrics.items()},
            "test_interval": {name: score.interval for name, score in metrics.items()},
            "baseline": {name: score.baseline for name, score in metrics.items()},
            "has_skill": self.scores.has_skill,
            "left_out": self.study.left_out,
            "warnings": self.warnings,
            "notes": [*self.notes, *self.table.attrs.get("notes", [])],
        }

    def text(self) -> str:
        """The report for a terminal."""
        scores = [
            [METRIC_NAMES[name], *score_cells(name, score)]
            for name, score in self.scores.metrics.items()
        ]
        sections = [
            _wrap(f"{self.model.task.capitalize()} of {quoted(self.model.target)}"),
            _wrap(self.verdict()),
            _columns([["", "test", "95% interval", "baseline"], *scores]),
            _bullets("Warnings", self.warnings),
            _wrap(f"{self.penalty_sentence()} {self.weight_sentence()}"),
            self._weights_text(),
            _bullets("Notes", [self.split_sentence(), *self.notes]),
            _bullets("How the file was read", self.table.attrs.get("notes", [])),
        ]
        return "\n\n".join(filter(None, sections))

    def _weights_text(self) -> str:
        kept = self.weights().query("weight != 0")
        if kept.empty:
            return ""
        shown = kept.head(_WEIGHTS_SHOWN)
        names = shown["feature"].map(lambda name: printable(name, 44))
        if len(self.outputs) > 1:
            names += " → " + shown["output"].map(lambda name: printable(name, 20))
        cells = zip(names, shown["weight"], shown["effect"], shown["survival"], strict=True)
        lines = [
            [name, figure(w), figure(effect), f"{share:.0%}"] for name, w, effect, share in cells
        ]
        intercepts = [figure(intercept) for intercept in self.model.intercepts]
        rest = len(kept) - len(shown)
        key = (
            f"Weights are in the data's units. Intercept: {listed(intercepts, 5)}. "
            f"An effect is for one standard deviation. {self.survival_sentence()}"
            + (f" --json also gives {count(rest, 'smaller weight')}." if rest else "")
        )
        return f"{_columns([['', 'weight', 'effect', 'survives'], *lines])}\n\n{_wrap(key)}"


def score_cells(name: str, score: Score) -> tuple[str, str, str]:
    """The value, its interval and the baseline, as text."""
    show = {"r2": "{:z.3f}".format, "auc": "{:.3f}".format}.get(name, figure)
    if name in ("accuracy", "precision", "recall"):
        show = "{:.1%}".format
    interval = " to ".join(map(show, score.interval)) if score.interval else "too few rows"
    return show(score.value), interval, show(score.baseline)


def _wrap(text: str, first: str = "", later: str = "") -> str:
    return textwrap.fill(
        text, 96, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )


def _bullets(title: str, sentences: list[str]) -> str:
    lines = [_wrap(printable(sentence, 2000), "  - ", "    ") for sentence in sentences]
    return "\n".join([title, *lines]) if lines else ""


def _columns(rows: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "   ".join([f"  {name:<{first}}", *map(str.rjust, cells, others)]) for name, *cells in rows
    )
