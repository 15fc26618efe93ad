"""A Cholesky factor L, with LLᵀ = H, that gains or loses one variable in O(k²) steps.

It fills the top left corner of a larger square buffer.
"""

import math

from ..checks import Array
from ..compiling import FAST, kernel

DAMPING = 1e-13
"""The share added to H's diagonal. Where H is singular a step is then huge but finite."""


@kernel(fastmath=FAST, inline=True)
def forward(factor: Array, size: int, x: Array) -> None:
    """x ← L⁻¹x."""
    for i in range(size):
        total = 0.0
        for j in range(i):
            total += factor[i, j] * x[j]
        x[i] = (x[i] - total) / factor[i, i]


@kernel(fastmath=FAST, inline=True)
def backward(factor: Array, size: int, x: Array) -> None:
    """x ← L⁻ᵀx."""
    for i in range(size - 1, -1, -1):
        x[i] = known = x[i] / factor[i, i]
        for j in range(i):
            x[j] -= factor[i, j] * known


@kernel(fastmath=FAST)
def append(factor: Array, size: int, column: Array, diagonal: float) -> None:
    """Add a last variable, given its entries of H. `column` is overwritten."""
    forward(factor, size, column)
    pivot = diagonal
    for j in range(size):
        factor[size, j] = column[j]
        pivot -= column[j] * column[j]
    factor[size, size] = math.sqrt((pivot if pivot > 0 else 0.0) + DAMPING * diagonal)


@kernel(fastmath=FAST)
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
