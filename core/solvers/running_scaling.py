"""The mean and spread of each column, over all the rows that a stream has brought so far."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..checks import Array
from .bridge import FAST, kernel
from .sample import check_squares, varying


@dataclass(frozen=True, eq=False)
class Scaling:
    """An optimizer sees the column x as (x − centre) · stretch."""

    standardize: bool
    fit_intercept: bool
    rows: int = 0
    mean: Array | float = 0.0
    squares: Array | float = 0.0
    """The sum of squared distances from the mean."""

    @np.errstate(all="ignore")
    def including(self, X: Array) -> "Scaling":
        """The scaling after these rows too. The same pass finds any NaN in them."""
        mean, squares = _moments(X)
        check_squares(squares, X)
        rows, gap = self.rows + len(X), mean - self.mean
        squares += self.squares + self.rows * len(X) / rows * gap * gap
        return replace(self, rows=rows, mean=self.mean + len(X) / rows * gap, squares=squares)

    @cached_property
    def centre(self) -> Array:
        return np.where(self.standardize and self.fit_intercept, self.mean, 0.0)

    @cached_property
    def stretch(self) -> Array:
        if not self.standardize:
            return np.ones_like(self.mean)
        spread = np.sqrt(self.squares / self.rows)
        varies, _ = varying(np.asarray(self.mean), spread)
        # The intercept already does a constant column's work. Without one, the column stays.
        constant = np.full_like(spread, not self.fit_intercept)
        return np.divide(1, spread, out=constant, where=varies)

    def in_callers_units(self, w: Array) -> tuple[Array, Array]:
        """Weights and intercepts for the columns as they came."""
        weights = w[..., : len(self.stretch)] * self.stretch
        return weights, np.asarray(self.fit_intercept * w[..., -1] - weights @ self.centre)


@kernel(fastmath=FAST - {"reassoc", "arcp"})
def _moments(X: Array) -> tuple[Array, Array]:
    """Measured from the first row, so that a huge offset costs no digits."""
    rows, features = X.shape
    sums, squares = np.zeros(features), np.zeros(features)
    for i in range(rows):
        for j in range(features):
            gap = X[i, j] - X[0, j]
            sums[j] += gap
            squares[j] += gap * gap
    for j in range(features):
        squares[j] -= sums[j] * sums[j] / rows
        sums[j] = X[0, j] + sums[j] / rows
    return sums, squares
