"""Rows of X and y as the solvers see them: through means, a Gram matrix, or centred columns.

Throughout, y travels as one more column after the d of X.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, InputError
from ..data import as_floats, check_unmasked

Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

EPS = float(np.finfo(np.float64).eps)
BLOCK_CELLS = 2**18  # 2 MB: a block stays in the cache between being shifted and multiplied.


def as_table(X: Any) -> NDArray[Any]:
    """Return X as a matrix of numbers, without a pass over it. `Sample` finds any NaN for free."""
    check_unmasked("X", X)
    if hasattr(type(X), "tocsr"):
        raise InputError("X is a sparse matrix, and the solvers are dense. Pass X.toarray().")
    with suppress(TypeError, ValueError):
        table = np.asarray(X)
        if table.dtype.kind in "fiub" and table.ndim == 2 and table.size:
            return table
    return as_floats("X", X, ndim=2)


def check_squares(squares: Array, X: Any = None) -> None:
    """Name the cause, if the columns' sums of squares are not all finite."""
    if not np.isfinite(squares).all():
        if X is not None:
            as_floats("X", X, ndim=2)
        raise InputError("X or y has numbers too large to square. Rescale them below 1e150.")


def varying(mean: Array, deviation: Array) -> tuple[Flags, Array]:
    """Which columns vary by more than their last binary digit, and their root mean squares."""
    magnitude = np.hypot(deviation, mean)
    if magnitude.min() < 1e-140 and magnitude[magnitude < 1e-140].any():
        raise InputError("X or y has a column too small to square. Rescale it above 1e-140.")
    return deviation > 2 * EPS * magnitude, magnitude


def is_tall(rows: int, features: int) -> bool:
    """Whether the whole Gram matrix is worth computing."""
    return rows >= 2 * features


def aligned(rows: int, length: int) -> Array:
    """An empty matrix that starts on a cache line, which vector instructions read fastest."""
    flat = np.empty(rows * length + 8)
    return flat[-flat.ctypes.data % 64 // 8 :][: rows * length].reshape(rows, length)


def triangle_of(matrix: Array) -> Array:
    """R of the QR factorisation: few rows, with the same products of columns as `matrix`."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


class Rows:
    """The rows `index` of X and y, or all of them. Nothing is copied until it is read."""

    def __init__(self, X: NDArray[Any], y: Array, index: Indices | None = None) -> None:
        self.X, self.y, self.index = X, y, index
        self.count, self.features = len(X if index is None else index), X.shape[1]

    def blocks(self) -> Iterator[tuple[NDArray[Any], Array]]:
        """X and y, a few rows at a time."""
        size = max(256 if is_tall(self.count, self.features) else 8, BLOCK_CELLS // self.features)
        for first in range(0, self.count, size):
            part = slice(first, first + size)
            chosen = part if self.index is None else self.index[part]
            yield self.X[chosen], self.y[chosen]

    def origin(self) -> Array:
        """A point amid the rows: the median of three of them.

        It is subtracted before any product, or a column near 10⁹ would lose all its digits.
        """
        three = np.array([0, self.count // 2, self.count - 1])
        chosen = three if self.index is None else self.index[three]
        corners = np.empty((3, self.features + 1))
        corners[:, :-1], corners[:, -1] = self.X[chosen], self.y[chosen]
        corners.sort(axis=0)
        median: Array = corners[1]
        return median

    @np.errstate(over="ignore", invalid="ignore")
    def products(self, origin: Array) -> Array:
        """AᵀA for A = [X − origin, y − origin, 1]. Those of two sets of rows simply add up."""
        total = np.zeros((self.features + 2,) * 2)
        buffer = np.empty((0, 0))
        for X, y in self.blocks():
            if not buffer.size:
                buffer = np.empty((len(X), len(total)), order="F" if np.isfortran(X) else "C")
                buffer[:, -1] = 1
            block = buffer[: len(X)]
            np.subtract(X, origin[:-1], out=block[:, :-2])
            np.subtract(y, origin[-1], out=block[:, -2])
            total += block.T @ block
        check_squares(total.diagonal(), self.X)
        return total

    @np.errstate(over="ignore", invalid="ignore")
    def centred(self) -> tuple[Array, Array, Array]:
        """The means, the variances, and the columns less their means, with shape (d + 1, rows)."""
        origin = self.origin()
        columns = aligned(self.features + 1, self.count)
        first = 0
        for X, y in self.blocks():
            np.subtract(X.T, origin[:-1, None], out=columns[:-1, first : first + len(X)])
            columns[-1, first : first + len(X)] = y - origin[-1]
            first += len(X)
        shift = np.einsum("ij->i", columns) / self.count
        columns -= shift[:, None]
        variance = np.einsum("ij,ij->i", columns, columns) / self.count
        check_squares(variance, self.X)
        return origin + shift, variance, columns


class Sample(ABC):
    """What a linear fit needs to know of some rows. `covariance` is None for wide data."""

    count: int
    mean: Array
    variance: Array
    covariance: Array | None

    @abstractmethod
    def columns(self) -> Array:
        """A matrix C, one row for each column of the data, with CCᵀ = count × covariance."""


class TallSample(Sample):
    """Rows summed up by their `products`, and read again only if those prove too coarse."""

    def __init__(self, rows: Rows, origin: Array, products: Array) -> None:
        self.rows, self.count = rows, rows.count
        averages = products / self.count
        shift = averages[-1, :-1]
        self.mean = origin + shift
        self.covariance = averages[:-1, :-1] - shift[:, None] * shift
        self.variance = np.maximum(self.covariance.diagonal(), 0)

    def columns(self) -> Array:
        return self.rows.centred()[2]


class CentredSample(Sample):
    """Rows held as one centred copy."""

    def __init__(self, mean: Array, variance: Array, columns: Array) -> None:
        self.count, self.covariance = columns.shape[1], None
        self.mean, self.variance, self._columns = mean, variance, columns

    def columns(self) -> Array:
        return self._columns


class Design:
    """A sample in the units that the penalty sees: centred and scaled as the options ask.

    A weight in these units, times `factor`, is the caller's. `factor` is 0 for a column that says
    nothing, and `spread` is each column's root mean square once scaled.
    """

    def __init__(self, sample: Sample, standardize: bool, fit_intercept: bool) -> None:
        self.sample, self.fit_intercept = sample, fit_intercept
        self.count, self.features = sample.count, len(sample.mean) - 1
        deviation = np.sqrt(sample.variance)
        varies, self.magnitude = varying(sample.mean, deviation)
        size = deviation * varies if fit_intercept else self.magnitude
        self.factor = (size[:-1] > 0).astype(np.float64)
        if standardize:
            np.divide(1, deviation[:-1], out=self.factor, where=varies[:-1])
        self.spread, self.target_spread = size[:-1] * self.factor, float(size[-1])

    def gram(self) -> tuple[Array, Array] | None:
        """ZᵀZ / n and Zᵀy / n for the scaled columns Z, if the sample is tall."""
        moments, mean = self.sample.covariance, self.sample.mean
        if moments is None:
            return None
        if not self.fit_intercept:
            moments = moments + mean[:, None] * mean
        scaled = moments[:-1] * self.factor[:, None]
        return scaled[:, :-1] * self.factor, scaled[:, -1]

    def unscaled(self) -> tuple[Array, Array]:
        """Columns C and a target t, shared with the sample: n × loss = ‖(factor·w) C − t‖²."""
        columns = self.sample.columns()
        if not self.fit_intercept:
            columns = np.column_stack([columns, np.sqrt(self.count) * self.sample.mean])
        return columns[:-1], columns[-1]

    def root(self) -> tuple[Array, Array]:
        """A matrix A of at most d + 1 rows and a target t, with mean loss = ‖Aw − t‖².

        Unlike the Gram matrix, it does not square the condition number.
        """
        both = np.vstack(self.unscaled()).T
        if len(both) > self.features + 1:
            both = triangle_of(both)
        both /= np.sqrt(self.count)
        return both[:, :-1] * self.factor, both[:, -1]

    def restore(self, scaled: Array, centre_scores: Array | float) -> tuple[Array, Array]:
        """Turn weights into the caller's units, in place. `centre_scores` are at the mean of X."""
        weights = np.multiply(scaled, self.factor, out=scaled)
        if not self.fit_intercept:
            return weights, np.zeros(weights.shape[:-1])
        return weights, centre_scores - np.einsum("...j,j", weights, self.sample.mean[:-1])
