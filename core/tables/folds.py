"""The training rows on which choices are made, and their folds."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array, Indices, InputError
from .study import Study


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of the table, and how much each counts."""

    places: Indices
    weights: Array | None

    def mean(self, values: Array) -> Array:
        return np.asarray(np.average(values, axis=-1, weights=self.weights))


def sample_of(study: Study, rows: Indices, size: int) -> Rows:
    """All of `rows`, or about `size` of many. A rare class keeps more rows, which weigh less."""
    weights = None if study.weights is None else study.weights[rows]
    if len(rows) <= 1.25 * size:
        return Rows(rows, weights)
    chances = np.full(len(rows), size / len(rows))
    if classes := len(study.target.classes):
        y = study.target.values[rows].astype(np.intp)
        chances = np.clip(size / (4 * classes * np.bincount(y)[y]), chances, 1)
    if np.ptp(chances) > 0:
        weights = study.weights_of(rows) / chances
    taken = np.random.default_rng(study.choices.seed).random(len(rows)) < chances
    return Rows(rows[taken], None if weights is None else weights[taken])


class Folds:
    """`pairs` are (training, held-out) parts of `rows`. `held_out` has the latter end to end."""

    def __init__(self, study: Study, size: int) -> None:
        self.study, self.rows = study, sample_of(study, study.split.train, size)
        self._weights = np.zeros(len(study.target.values))
        self._weights[self.rows.places] = 1 if self.rows.weights is None else self.rows.weights
        pairs = ((self.part(train), self.part(held_out)) for train, held_out in study.split.folds)
        self.pairs = [(a, b) for a, b in pairs if self.varies(a) and len(b.places)]
        if len(self.pairs) < 2:
            raise InputError(
                "Once test rows are set aside, the target hardly varies in the rows that are left. "
                "Add rows with other values of it."
            )
        self.sides = [*(train for train, _ in self.pairs), self.rows]
        self.held_out = np.concatenate([held_out.places for _, held_out in self.pairs])

    def part(self, rows: Indices) -> Rows:
        rows = rows[self._weights[rows] > 0]
        return Rows(rows, None if self.rows.weights is None else self._weights[rows])

    def varies(self, rows: Rows) -> bool:
        return len(rows.places) > 1 and bool(np.ptp(self.study.target.values[rows.places]) > 0)

    def mean(self, losses: Array) -> float:
        """Of a number for each held-out row."""
        return float(np.average(losses, weights=self._weights[self.held_out]))

    def error(self, losses: Array) -> float:
        """The standard error of `mean`. Inseparable rows, or a stretch of time, count as one."""
        study, rows = self.study, self.held_out
        weights, blocks = self._weights[rows], study.units_of(rows)
        if study.times is not None:
            edges = np.quantile(study.times[rows], np.linspace(0, 1, 2 + int(len(rows) ** 0.5)))
            blocks = np.searchsorted(edges[1:-1], study.times[rows])
        sums = np.bincount(blocks, weights * (losses - self.mean(losses)))
        return float(np.hypot.reduce(sums) / weights.sum())
