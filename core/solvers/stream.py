"""A model in training, which can take its rows all at once or in parts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Array
from ..descent import Status
from .running_scaling import Scaling
from .training import Recipe, Run, Table


class Report(NamedTuple):
    losses: list[float]
    """The sum of all the runs' objectives after each epoch."""
    status: Status
    """That of a run that did not converge, if there is one."""
    notes: list[tuple[str, ...]]
    """Each run's doubts."""


class Stream:
    """One run for each target, and the scaling that they share.

    The scaling follows all the rows so far, and the weights stay in its units as it changes.
    """

    def __init__(self, standardize: bool, fit_intercept: bool, intercept: float, seed: int) -> None:
        self.scaling = Scaling(standardize, fit_intercept)
        self.intercept, self.seed = intercept, seed
        self.runs: list[Run] = []

    def learn(
        self,
        recipe: Recipe,
        X: NDArray[Any],
        targets: list[Array],
        epochs: int,
        tol: float,
        *,
        review: bool,
    ) -> Report:
        X = np.ascontiguousarray(X, dtype=np.float64).view()
        X.flags.writeable = False  # So that writable and read-only rows share their compiled code.
        self.scaling = self.scaling.including(X)
        tables = [Table(X, y, self.scaling) for y in targets]
        self.runs = self.runs or [Run(table, self.intercept, self.seed) for table in tables]
        histories, notes, worst = [], [], Status.CONVERGED
        for run, table in zip(self.runs, tables, strict=True):
            losses, status = run.train(recipe, table, epochs, tol)
            histories.append(losses)
            notes.append(tuple(run.doubts(recipe, table, losses[-1], tol)) if review else ())
            worst = worst if status is Status.CONVERGED else status
        longest = max(map(len, histories))
        padded = [losses + losses[-1:] * (longest - len(losses)) for losses in histories]
        return Report([sum(epoch) for epoch in zip(*padded, strict=True)], worst, notes)

    def weights(self) -> tuple[Array, Array]:
        """A row of weights and an intercept for each score, in the units of X."""
        width = len(self.scaling.stretch) + self.scaling.fit_intercept
        w = np.concatenate([run.w for run in self.runs]).reshape(-1, width)
        return self.scaling.in_callers_units(w)
