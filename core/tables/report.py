"""What a fit found, as numbers and in a sentence. `reporting` says the rest."""

import textwrap
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..checks import Array, Indices
from ..wording import count, figure
from .baseline import Baseline
from .course import PenaltyPath, Step
from .effects import Term
from .features import starts_of
from .model import Model
from .scoring import Scores, rarer_class
from .study import Study
from .wording import quoted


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
        return textwrap.fill(f"<{head} {self.verdict()} {tail}>", 96, subsequent_indent="  ")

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
        few = "rows" if self.study.choices.group is None else "groups"
        doubt = f"Too few test {few} to judge" if self.scores.undecided else "No skill shown"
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
        from .reporting.text import as_text

        return as_text(self)

    def html(self) -> str:
        """The report with its charts, as one file that opens offline."""
        from .reporting.document import as_html

        return as_html(self)
