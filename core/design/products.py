"""Compiled matrix products for thin matrices.

BLAS repacks both factors before it multiplies them, which costs as much as the product when one
side has few rows. These loops read the rows where they lie, can skip some, and leave BLAS's threads
asleep. `benchmarks/path_products.py` measures what they gain.
"""

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from .matrix import Design, aligned
from .threads import run_all

BLAS_ABOVE = 600  # With this many rows on both sides, repacking pays.
DEPTH = 264  # Numbers taken from each row at a time: 33 cache lines, so rows do not collide.


def inner(left: Array, right: Array, chosen: Indices | None = None) -> Array:
    """left @ right[chosen].T."""
    if len(left) > BLAS_ABOVE:
        return left @ (right if chosen is None else right[chosen]).T
    chosen = np.arange(len(right)) if chosen is None else chosen
    out = np.zeros((len(left) + 2, len(chosen) + 3))
    depth = left.shape[1]
    # A long left side is taken in stretches that stay in the cache.
    stretch = depth if left.size < 2**14 else 2 * DEPTH
    for start in range(0, depth, stretch):
        _add_inner(left, right, chosen, start, min(start + stretch, depth), False, out)
    return out[:-2, :-3]


def weighted_gram(columns: Array, features: Indices, weights: Array, classes: Indices) -> Array:
    """AAᵀ for A = columns[features] * weights[classes], without holding all of A."""
    size, rows = len(features), columns.shape[1]
    depth = min(rows, DEPTH * max(1, 128 // size))
    block, out = aligned(size, -(-depth // 8) * 8), np.zeros((size + 2, size + 3))
    for start in range(0, rows, block.shape[1]):
        _weigh(columns, features, weights, classes, start, block)
        _add_gram(block, out)
    return mirror(out, size)


def cross_products(design: Design, origin: Array) -> Array:
    """The products of a `Summary`. Pieces of a large table go to threads of their own."""
    size, X = design.features + 2, design.X.view()
    X.flags.writeable = False  # So that one compiled version serves read-only input too.

    def piece(index: Indices) -> Array:
        buffer, out = aligned(size, DEPTH), np.zeros((size + 2, size + 3))
        for start in range(0, len(index), DEPTH):
            part = index[start : start + DEPTH]
            _shift(X, part, design.y[part], origin, buffer)
            _add_gram(buffer, out)
        return out

    # The pieces depend on the table alone, so that the sum's rounding does too.
    doublings = int(np.clip(np.log2(design.count * size * (size + 30) / 2e8), 0, 4))
    pieces = np.array_split(np.arange(len(X)) if design.rows is None else design.rows, 2**doublings)
    first, *others = run_all(piece, pieces, threaded=len(pieces) > 1)
    return mirror(sum(others, first), size)


def centre(design: Design, origin: Array, out: Array) -> tuple[Array, Array]:
    """Fill `out` with the columns of [X, y, 1] less their means. Return those and the variances."""
    X, index = design.X.view(), np.arange(design.count) if design.rows is None else design.rows
    X.flags.writeable = False
    _shift(X, index, np.atleast_2d(design.targets)[0].copy(), origin, out)
    _centre(out, design.shares, means := origin.copy(), variances := np.empty(len(origin)))
    return means, variances


@kernel(fastmath=FAST, allocates=False)
def _centre(columns: Array, shares: Array, means: Array, variances: Array) -> None:
    for j in range(len(means)):
        shift = variance = 0.0
        for i in range(len(shares)):
            shift += shares[i] * columns[j, i]
        for i in range(len(shares)):
            columns[j, i] = gap = columns[j, i] - shift
            variance += shares[i] * gap * gap
        means[j], variances[j] = means[j] + shift, variance


def mirror(upper: Array, size: int) -> Array:
    """The symmetric matrix whose upper triangle is in this corner of `upper`."""
    _mirror(upper, out := np.empty((size, size)))
    return out


@kernel(allocates=False)
def _mirror(upper: Array, out: Array) -> None:
    for i in range(len(out)):
        for j in range(i, len(out)):
            out[i, j] = out[j, i] = upper[i, j]


@kernel(allocates=False)
def _weigh(
    columns: Array, features: Indices, weights: Array, classes: Indices, start: int, out: Array
) -> None:
    """Fill `out` with the weighted columns from `start` on, and pad it with zeros."""
    count = columns.shape[1] - start if columns.shape[1] - start < out.shape[1] else out.shape[1]
    for v in range(len(features)):
        j, k = features[v], classes[v]
        for i in range(np.uintp(count)):
            out[v, i] = columns[j, np.uintp(start) + i] * weights[k, np.uintp(start) + i]
        for i in range(count, out.shape[1]):
            out[v, i] = 0.0


def _add_gram(block: Array, out: Array) -> None:
    if len(block) > BLAS_ABOVE:
        out[:-2, :-3] += block @ block.T
    else:
        _add_inner(block, block, np.arange(len(block)), 0, block.shape[1], True, out)


@kernel(fastmath=FAST, allocates=False)
def _add_inner(
    left: Array, right: Array, chosen: Indices, start: int, stop: int, upper: bool, out: Array
) -> None:
    """Add the rows' inner products over start:stop to `out`, or to its upper triangle.

    Twelve sums at once stay in registers and share their loads. At the edges a row is
    repeated, into spare rows and columns of `out`.
    """
    last_left, last_right, quarter = len(left) - 1, len(chosen) - 1, (len(chosen) + 3) // 4
    step = 1 if upper else quarter  # Four streams that each go straight on are read the fastest.
    for j in range(0, len(chosen) if upper else quarter, 4 if upper else 1):
        j0, j1 = chosen[j], chosen[j + step * (j + step <= last_right)]
        j2 = chosen[j + 2 * step * (j + 2 * step <= last_right)]
        j3 = chosen[j + 3 * step * (j + 3 * step <= last_right)]
        for i in range(0, j + 4 if upper and j + 4 < len(left) else len(left), 3):
            i1, i2 = i + (i < last_left), i + 2 * (i + 1 < last_left)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = 0.0
            for k in range(np.uintp(start), np.uintp(stop)):
                a, b, c = left[i, k], left[i1, k], left[i2, k]
                x = right[j0, k]
                a0, b0, c0 = a0 + a * x, b0 + b * x, c0 + c * x
                x = right[j1, k]
                a1, b1, c1 = a1 + a * x, b1 + b * x, c1 + c * x
                x = right[j2, k]
                a2, b2, c2 = a2 + a * x, b2 + b * x, c2 + c * x
                x = right[j3, k]
                a3, b3, c3 = a3 + a * x, b3 + b * x, c3 + c * x
            _add_four(out, i, j, step, a0, a1, a2, a3)
            _add_four(out, i + 1, j, step, b0, b1, b2, b3)
            _add_four(out, i + 2, j, step, c0, c1, c2, c3)


@kernel(inline="always")
def _add_four(
    out: Array, i: int, j: int, step: int, a: float, b: float, c: float, d: float
) -> None:
    out[i, j] += a
    out[i, j + step] += b
    out[i, j + 2 * step] += c
    out[i, j + 3 * step] += d


@kernel(fastmath=FAST, allocates=False)
def add_rows(matrix: Array, chosen: Indices, weights: Array, out: Array) -> None:
    """out += Σ weights[v] × matrix[chosen[v]], four at a time to save on writing."""
    i = j = k = m = waiting = 0
    a = b = c = d = 0.0
    for v in range(len(weights)):
        if weights[v] != 0:
            i, j, k, m, a, b, c, d = j, k, m, chosen[v], b, c, d, weights[v]
            waiting += 1
        if waiting == 4 or (waiting and v == len(weights) - 1):
            for x in range(len(out)):
                out[x] += a * matrix[i, x] + b * matrix[j, x] + c * matrix[k, x] + d * matrix[m, x]
            i = j = k = m
            a = b = c = d = 0.0
            waiting = 0


@kernel
def _shift(X: Array, index: Indices, y: Array, origin: Array, out: Array) -> None:
    """Fill `out` with [X[index] − origin, y − origin, 1] transposed, and pad it with zeros."""
    d, count = X.shape[1], len(index)
    whole = count - count % 4
    for i in range(0, whole, 4):  # Four rows at a time write half a cache line.
        r0, r1, r2, r3 = X[index[i]], X[index[i + 1]], X[index[i + 2]], X[index[i + 3]]
        for j in range(d):
            shift = origin[j]
            out[j, i], out[j, i + 1] = r0[j] - shift, r1[j] - shift
            out[j, i + 2], out[j, i + 3] = r2[j] - shift, r3[j] - shift
    for i in range(whole, count):
        for j in range(d):
            out[j, i] = X[index[i], j] - origin[j]
    for i in range(count):
        out[d, i], out[d + 1, i] = y[i] - origin[d], 1.0
    for j in range(d + 2):
        for i in range(count, out.shape[1]):
            out[j, i] = 0.0
