"""The columns' means and variances, and the scaling that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import EPS, Array, Indices, InputError
from ..data import check_squares


@dataclass(frozen=True, eq=False)
class Scaling:
    """A solver sees the column x as (x − centre) · factor."""

    centre: Array
    factor: Array

    def apply(self, X: NDArray[Any]) -> Array:
        return np.asarray((X - self.centre) * self.factor)

    def restore(
        self, weights: Array, intercepts: Array | float, used: Indices | None = None
    ) -> tuple[Array, Array]:
        """The same models in the units of X. The last axis has all the columns, or those `used`."""
        own = slice(None) if used is None else used
        weights = weights * self.factor[own]
        return self.widen(weights, used), intercepts - np.einsum(
            "...j,j", weights, self.centre[own]
        )

    def widen(self, weights: Array, used: Indices | None) -> Array:
        """Weights for every column, from those of the columns `used`."""
        if used is None:
            return weights
        full = np.zeros((*weights.shape[:-1], len(self.factor)))
        full[..., used] = weights
        return full


@dataclass(frozen=True, eq=False)
class Moments:
    """Each column's mean and variance, over rows whose weights add up to `total`.

    >>> (Moments.of(np.array([[1.0], [3.0]])) + Moments.of(np.array([[8.0]]))).mean
    array([4.])
    """

    total: float
    mean: Array
    variance: Array

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, X: NDArray[Any], weights: Array | None = None) -> "Moments":
        """Measured from one of the rows, so that an offset costs no digits. It refuses NaN."""
        weights = np.ones(len(X)) if weights is None else weights
        total, origin = float(weights.sum()), X[weights.argmax()].astype(np.float64)
        gaps = X - origin
        shift = weights @ gaps / total
        gaps -= shift
        variance = weights @ np.square(gaps, out=gaps) / total
        check_squares(variance, X)
        return cls(total, origin + shift, variance)

    def __add__(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows, by the formula of Chan, Golub and LeVeque."""
        total, gap = self.total + other.total, other.mean - self.mean
        share = other.total / total
        variance = (1 - share) * (self.variance + share * gap**2) + share * other.variance
        return Moments(total, self.mean + share * gap, variance)

    @cached_property
    def magnitude(self) -> Array:
        """Each column's root mean square."""
        return np.hypot(np.sqrt(self.variance), self.mean)

    @cached_property
    def deviation(self) -> Array:
        """The standard deviations. A column that varies only in its last binary digit has 0."""
        deviation, magnitude = np.sqrt(self.variance), self.magnitude
        if magnitude.min() < 1e-140 and magnitude[magnitude < 1e-140].any():
            raise InputError("X or y has a column too small to square. Rescale it above 1e-140.")
        return deviation * (deviation > 2 * EPS * magnitude)

    def scaling(self, standardize: bool = True, fit_intercept: bool = True) -> Scaling:
        """Centre the columns if there is an intercept, and divide by their deviations if asked.

        A constant column gets the factor 0, since the intercept does its work. With no intercept
        it stays as it is.
        """
        deviation = self.deviation
        factor = np.sign(deviation if fit_intercept else self.magnitude)
        if standardize:
            np.divide(1, deviation, out=factor, where=deviation > 0)
        return Scaling(self.mean * fit_intercept, factor)


def standardized(X: NDArray[Any]) -> Array:
    """X with each column at mean 0 and standard deviation 1. A constant column becomes 0."""
    return Moments.of(X).scaling().apply(X)
