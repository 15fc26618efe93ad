"""Choosing the steps of a long run that are worth showing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..checks import Array


def frame_steps(last: int, count: int = 160) -> NDArray[np.int64]:
    """About `count` steps from 0 to `last`: every one at first, then ever further apart.

    The strides are odd, because an even stride would hide a zigzag.

    >>> frame_steps(40, 12).tolist()
    [0, 1, 2, 3, 6, 7, 10, 13, 18, 25, 32, 40]
    """
    if last < count:
        return np.arange(last + 1)
    growth = np.linspace(0, 1, count - 1) ** 2
    strides = 1 + (last - count + 1) * growth / growth.sum()
    steps = np.arange(1, count) + 2 * np.round(np.cumsum(strides - 1) / 2).astype(np.int64)
    return np.concatenate([[0], steps[:-1][steps[:-1] < last], [last]])


def at_steps(rows: Array, steps: ArrayLike) -> Array:
    """A run's rows at those steps. A run that has ended stays where it is.

    >>> at_steps(np.array([5.0, 6.0, 7.0]), [0, 2, 9]).tolist()
    [5.0, 7.0, 7.0]
    """
    return np.asarray(rows[np.minimum(np.asarray(steps, dtype=int), len(rows) - 1)])
