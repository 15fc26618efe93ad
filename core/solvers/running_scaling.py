"""The mean and spread of each column, over all the rows that a stream has brought so far."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..checks import Array
from ..compiling import FAST, kernel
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
        sums, squares = _sums(X, X[0].copy())
        check_squares(squares, X)
        rows, shift = self.rows + len(X), sums / len(X)
        gap = X[0] + shift - self.mean
        squares += self.squares - sums * shift + self.rows * len(X) / rows * gap * gap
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

    def evened(self, slopes: Array, l2: float) -> Array:
        """Slopes by the weights as standardised columns would have them, under an L2 factor.

        Otherwise a large column, once fitted, would hide all that is left to learn of the others.
        """
        mean = (self.mean - self.centre) * self.stretch
        deviation = np.sqrt(self.squares / self.rows) * self.stretch
        varies, magnitude = varying(mean, deviation)
        size = np.hypot(deviation * varies if self.fit_intercept else magnitude, np.sqrt(l2))
        even, features = slopes.copy(), len(size)
        even[..., :features] -= self.fit_intercept * mean * slopes[..., -1:]
        even[..., :features] /= np.where(size > 0, size, np.inf)
        return even

    def in_callers_units(self, w: Array) -> tuple[Array, Array]:
        """Weights and intercepts for the columns as they came."""
        weights = w[..., : len(self.stretch)] * self.stretch
        return weights, np.asarray(self.fit_intercept * w[..., -1] - weights @ self.centre)


@kernel(fastmath=FAST - {"reassoc", "arcp"})
def _sums(X: Array, origin: Array) -> tuple[Array, Array]:
    """Of the distances from one of the rows, and of their squares. An offset costs no digits."""
    rows, features = X.shape
    sums, squares = np.zeros(features), np.zeros(features)
    quarter = rows // 4
    for i in range(quarter):  # Memory serves four streams faster than one.
        for j in range(features):
            a, b = X[i, j] - origin[j], X[i + quarter, j] - origin[j]
            c, d = X[i + 2 * quarter, j] - origin[j], X[i + 3 * quarter, j] - origin[j]
            sums[j] += (a + b) + (c + d)
            squares[j] += (a * a + b * b) + (c * c + d * d)
    for i in range(4 * quarter, rows):
        for j in range(features):
            gap = X[i, j] - origin[j]
            sums[j] += gap
            squares[j] += gap * gap
    return sums, squares
