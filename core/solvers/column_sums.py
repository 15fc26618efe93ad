"""The moments of the columns of X, dense or sparse, in one compiled pass along its rows."""

from typing import Any

import numpy as np

from ..checks import Array
from ..compiling import FAST, kernel
from ..data import check_squares, is_sparse
from ..design.scaling import Moments
from .scaled_rows import Cells, cells_of, read_only


def moments_of(X: Any, weights: Array | None) -> Moments:
    """Distances are taken from a number in each column, so that an offset costs no digits."""
    weights = np.ones(X.shape[0]) if weights is None else np.ascontiguousarray(weights)
    total = float(weights.sum())
    if is_sparse(X):
        origin = X[[weights.argmax()]].toarray()[0]
        sums = _sparse_sums(cells_of(X), weights, origin)
    else:
        origin = X[weights.argmax()].copy()
        sums = _dense_sums(read_only(X), weights, origin)
    shift, squares = sums[0] / total, sums[1] / total
    check_squares(squares, None if is_sparse(X) else X)
    return Moments(total, origin + shift, np.maximum(squares - shift**2, 0))


@kernel(fastmath=FAST - {"reassoc", "arcp"})
def _dense_sums(X: Array, weights: Array, origin: Array) -> tuple[Array, Array]:
    """Of the weighted distances from `origin`, and of their squares."""
    rows, features = X.shape
    sums, squares = np.zeros(features), np.zeros(features)
    quarter = rows // 4
    for i in range(quarter):  # Memory serves four streams faster than one.
        i1, i2, i3 = i + quarter, i + 2 * quarter, i + 3 * quarter
        p, q, r, s = weights[i], weights[i1], weights[i2], weights[i3]
        for j in range(features):
            a, b = X[i, j] - origin[j], X[i1, j] - origin[j]
            c, d = X[i2, j] - origin[j], X[i3, j] - origin[j]
            sums[j] += (p * a + q * b) + (r * c + s * d)
            squares[j] += (p * a * a + q * b * b) + (r * c * c + s * d * d)
    for i in range(4 * quarter, rows):
        for j in range(features):
            gap = X[i, j] - origin[j]
            sums[j] += weights[i] * gap
            squares[j] += weights[i] * gap * gap
    return sums, squares


@kernel
def _sparse_sums(cells: Cells, weights: Array, origin: Array) -> tuple[Array, Array]:
    values, columns, starts = cells
    book, total = np.zeros((len(origin), 4)), 0.0  # A column's numbers share a cache line.
    book[:, 0] = origin
    for i, weight in enumerate(weights):
        total += weight
        for cell in range(starts[i], starts[i + 1]):
            j = columns[cell]
            gap = values[cell] - book[j, 0]
            book[j, 1] += weight
            book[j, 2] += weight * gap
            book[j, 3] += weight * gap * gap
    empty = total - book[:, 1]  # Exactly 0 for a full column, since both are summed in one order.
    return book[:, 2] - empty * origin, book[:, 3] + empty * origin**2
