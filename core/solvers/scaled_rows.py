"""Compiled products with any rows of X, dense or sparse, which are standardised as they are read.

The kernels take X as `dense` or as `sparse`; the one that is None is compiled away. Their weights
are in the units of X less its centre: a row of `points` for each score, with the intercept last.
"""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from ..compiling.intrinsics import prefetch
from ..data import is_sparse
from ..design.scaling import Scaling

Cells: TypeAlias = tuple[Array, NDArray[Any], NDArray[Any]]
"""A CSR matrix: the filled cells' values, their columns, and where each row's begin."""

AHEAD = 12  # Shuffled rows come slowly from memory, so ask for each this many rows early.
TILE = 16  # Rows handled together: their exponentials overlap, and they stay in the cache.


@dataclass(frozen=True, eq=False)
class ScaledRows:
    """Acts as the matrix (X[rows] − centre) · factor, with any ones beside it, uncopied."""

    X: Any
    scaling: Scaling
    fit_intercept: bool
    rows: Indices

    __array_ufunc__ = None  # So that NumPy leaves `array @ self` to this class.

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.X.shape[1] + self.fit_intercept

    @property
    def table(self) -> tuple[Array | None, Cells | None, Array]:
        """The kernels' first three arguments."""
        X, centre = self.X, self.scaling.centre
        return (None, cells_of(X), centre) if is_sparse(X) else (read_only(X), None, centre)

    def __getitem__(self, rows: Any) -> "ScaledRows":
        return replace(self, rows=self.rows[rows])

    def __matmul__(self, weights: Array) -> Array:
        points = np.zeros((weights.shape[1], self.X.shape[1] + 1))
        points[:, : len(weights)] = weights.T
        points[:, :-1] *= self.scaling.factor
        return _all_scores(*self.table, self.rows, points).T

    def __rmatmul__(self, slopes: Array) -> Array:
        totals = _all_totals(*self.table, self.rows, np.ascontiguousarray(slopes))
        totals[:, :-1] *= self.scaling.factor
        return totals[:, : self.shape[1]]

    def toarray(self) -> Array:
        X = self.X[self.rows]
        Z = self.scaling.apply(X.toarray() if is_sparse(X) else X)
        return np.column_stack([Z, np.ones(len(Z))]) if self.fit_intercept else Z


def cells_of(X: Any) -> Cells:
    # Without a sign, an index is spared the test for counting from the end.
    columns, starts = (read_only(a).view(f"u{a.itemsize}") for a in (X.indices, X.indptr))
    return read_only(X.data), columns, starts


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """So that writable and read-only input share their compiled code."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _all_scores(
    dense: Array | None, sparse: Cells | None, centre: Array, rows: Indices, points: Array
) -> Array:
    """Memory serves four streams faster than one, so the rows' quarters are read side by side."""
    count, quarter = len(rows), len(rows) // 4
    places, mixed = np.empty(count, np.intp), np.empty(count, np.intp)
    for i in range(count):
        places[i] = i // 4 + i % 4 * quarter if i < 4 * quarter else i
        mixed[i] = rows[places[i]]
    found, scores = np.empty((len(points), count)), np.empty((len(points), count))
    centre_points(sparse, centre, points)
    score(dense, sparse, centre, mixed, 0, count, points, found)
    for k in range(len(points)):
        for i in range(count):
            scores[k, places[i]] = found[k, i]
    return scores


@kernel
def _all_totals(
    dense: Array | None, sparse: Cells | None, centre: Array, rows: Indices, slopes: Array
) -> Array:
    totals = np.zeros((len(slopes), len(centre) + 1))
    accumulate(dense, sparse, centre, rows, 0, len(rows), slopes, totals)
    centre_totals(sparse, centre, totals)
    return totals


@kernel(fastmath=FAST, inline=True, allocates=False)
def score(
    dense: Array | None,
    sparse: Cells | None,
    centre: Array,
    rows: Indices,
    first: int,
    count: int,
    points: Array,
    scores: Array,
) -> None:
    """scores[k, i] = the score of rows[first + i] under points[k], for each i below `count`."""
    features = len(centre)
    if sparse is not None:
        values, columns, starts = sparse
        for i in range(count):
            ask_for_cells(sparse, rows, first + i)
            row = rows[first + i]
            for k in range(len(points)):
                a = points[k, features]
                for cell in range(starts[row], starts[row + 1]):
                    a += values[cell] * points[k, columns[cell]]
                scores[k, i] = a
    if dense is not None:
        for i in range(0, count - 3, 4):  # Four rows share each load of a weight.
            at = first + i
            r0, r1, r2, r3 = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
            for own in range(at, at + 4):
                _ask_for_row(dense, rows, own)
            for k in range(len(points)):
                a = b = c = d = points[k, features]
                for j in range(features):
                    weight, middle = points[k, j], centre[j]
                    a += weight * centred(dense[r0, j], middle)
                    b += weight * centred(dense[r1, j], middle)
                    c += weight * centred(dense[r2, j], middle)
                    d += weight * centred(dense[r3, j], middle)
                scores[k, i], scores[k, i + 1], scores[k, i + 2], scores[k, i + 3] = a, b, c, d
        for i in range(count - count % 4, count):
            _ask_for_row(dense, rows, first + i)
            row = rows[first + i]
            for k in range(len(points)):
                a = points[k, features]
                for j in range(features):
                    a += points[k, j] * centred(dense[row, j], centre[j])
                scores[k, i] = a


@kernel(fastmath=FAST, inline=True, allocates=False)
def accumulate(
    dense: Array | None,
    sparse: Cells | None,
    centre: Array,
    rows: Indices,
    first: int,
    count: int,
    slopes: Array,
    totals: Array,
) -> None:
    """totals[k] += slopes[k, i] × rows[first + i], for each i below `count`."""
    features = len(centre)
    for k in range(len(totals)):
        for i in range(count):
            totals[k, features] += slopes[k, i]
    if sparse is not None:
        values, columns, starts = sparse
        for i in range(count):
            row = rows[first + i]
            for k in range(len(totals)):
                a = slopes[k, i]
                for cell in range(starts[row], starts[row + 1]):
                    totals[k, columns[cell]] += a * values[cell]
    if dense is not None:
        for i in range(0, count - 3, 4):
            at = first + i
            r0, r1, r2, r3 = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
            for k in range(len(totals)):
                a, b, c, d = slopes[k, i], slopes[k, i + 1], slopes[k, i + 2], slopes[k, i + 3]
                for j in range(features):
                    middle = centre[j]
                    totals[k, j] += (
                        a * centred(dense[r0, j], middle)
                        + b * centred(dense[r1, j], middle)
                        + c * centred(dense[r2, j], middle)
                        + d * centred(dense[r3, j], middle)
                    )
        for i in range(count - count % 4, count):
            row = rows[first + i]
            for k in range(len(totals)):
                a = slopes[k, i]
                for j in range(features):
                    totals[k, j] += a * centred(dense[row, j], centre[j])


@kernel(fastmath=FAST, inline=True, allocates=False)
def centre_points(sparse: Cells | None, centre: Array, points: Array) -> None:
    """Centring would fill a sparse row, so before `score` the intercept takes its effect."""
    if sparse is not None:
        for k in range(len(points)):
            shift = 0.0
            for j in range(len(centre)):
                shift += centre[j] * points[k, j]
            points[k, -1] -= shift


@kernel(fastmath=FAST, inline=True, allocates=False)
def centre_totals(sparse: Cells | None, centre: Array, totals: Array) -> None:
    """Likewise after `accumulate`."""
    if sparse is not None:
        for k in range(len(totals)):
            slope = totals[k, -1]
            for j in range(len(centre)):
                totals[k, j] -= centre[j] * slope


@kernel(inline=True)
def centred(x: float, centre: float) -> float:
    """Never regrouped: a huge offset must cancel before anything is rounded."""
    return x - centre


@kernel(inline=True, allocates=False)
def _ask_for_row(X: Array, rows: Indices, now: int) -> None:
    start = rows[min(now + AHEAD, len(rows) - 1)] * X.shape[1]
    for j in range(0, min(X.shape[1] + 7, 128), 8):  # A cache line holds 8 numbers.
        prefetch(X, start + j)


@kernel(inline=True, allocates=False)
def ask_for_cells(sparse: Cells, rows: Indices, now: int) -> None:
    values, columns, starts = sparse
    prefetch(starts, rows[min(now + AHEAD, len(rows) - 1)])
    row = rows[min(now + AHEAD // 2, len(rows) - 1)]
    for cell in range(np.intp(starts[row]), np.intp(starts[row + 1]) + 7, 8):
        prefetch(values, cell)
        prefetch(columns, cell)
