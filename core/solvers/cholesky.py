"""A Cholesky factor L, with LLᵀ = H, that gains or loses one variable in O(k²) steps.

It fills the top left corner of a larger square buffer.
"""

import math

from ..checks import Array, Indices
from ..compiling import FAST, kernel

DAMPING = 1e-13
"""The share added to H's diagonal. Where H is singular a step is then huge but finite."""


@kernel(fastmath=FAST, inline="always")
def forward(factor: Array, size: int, x: Array) -> None:
    """x ← L⁻¹x."""
    for i in range(size):
        total = 0.0
        for j in range(i):
            total += factor[i, j] * x[j]
        x[i] = (x[i] - total) / factor[i, i]


@kernel(fastmath=FAST, inline="always")
def backward(factor: Array, size: int, x: Array) -> None:
    """x ← L⁻ᵀx."""
    for i in range(size - 1, -1, -1):
        x[i] = known = x[i] / factor[i, i]
        for j in range(i):
            x[j] -= factor[i, j] * known


@kernel(fastmath=FAST, allocates=False)
def extend(
    factor: Array, old: int, size: int, hessian: Array, order: Indices, ridge: float, scales: Array
) -> None:
    """Add the variables order[old:size] of H + ridge × diag(scales).

    Four rows at a time share their loads. At the end the last is repeated.
    """
    for i in range(old, size, 4):
        i1, i2, i3 = i + (i + 1 < size), i + 2 * (i + 2 < size), i + 3 * (i + 3 < size)
        for j in range(i + 4 if i + 4 < size else size):
            a = b = c = d = 0.0
            for k in range(j):
                x = factor[j, k]
                a, b = a + x * factor[i, k], b + x * factor[i1, k]
                c, d = c + x * factor[i2, k], d + x * factor[i3, k]
            for row, total in (i, a), (i1, b), (i2, c), (i3, d):
                entry = hessian[order[row], order[j]]
                if row > j:
                    factor[row, j] = (entry - total) / factor[j, j]
                elif row == j:
                    entry += ridge * scales[order[j]]
                    pivot = entry - total if entry > total else 0.0
                    factor[j, j] = math.sqrt(pivot + DAMPING * entry)


@kernel(fastmath=FAST, inline="always")
def remove(factor: Array, size: int, position: int, cosines: Array, sines: Array) -> None:
    """Drop one variable: later rows move up, and rotations make them triangular again."""
    for i in range(position, size - 1):
        for j in range(position):
            factor[i, j] = factor[i + 1, j]
        carried = factor[i + 1, position]
        for j in range(position, i):
            entry = factor[i + 1, j + 1]
            factor[i, j] = cosines[j] * carried + sines[j] * entry
            carried = cosines[j] * entry - sines[j] * carried
        entry = factor[i + 1, i + 1]
        factor[i, i] = length = math.sqrt(carried * carried + entry * entry)
        cosines[i], sines[i] = carried / length, entry / length
