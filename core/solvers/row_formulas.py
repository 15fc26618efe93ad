"""A loss's derivatives on all the rows: in one compiled loop if it is ours, and else by NumPy."""

from functools import cache

import numpy as np

from ..checks import Array
from ..compiling import FAST, kernel
from ..losses import Loss


def slopes_of(loss: Loss, scores: Array, targets: Array, shares: Array) -> Array:
    """Times the rows' shares, with shape (classes, rows)."""
    if not _is_ours(type(loss)):
        return np.multiply(loss.slope(scores, targets), shares, order="C").reshape(-1, len(shares))
    if loss.multiclass:
        return _class_slopes(loss, scores, targets) * shares
    _slopes(loss, scores, targets, shares, out := np.empty((1, len(scores))))
    return out


def curvatures_of(loss: Loss, scores: Array, targets: Array) -> Array:
    """A new array, of the scores' shape."""
    out = np.empty(scores.shape)
    if _is_ours(type(loss)) and not loss.multiclass:
        _curvatures(loss, scores, targets, out)
    else:
        out[:] = loss.curvature(scores, targets)
    return out


@cache
def _is_ours(loss: type[Loss]) -> bool:
    return loss.__module__ == Loss.__module__


@kernel
def _class_slopes(loss: Loss, scores: Array, targets: Array) -> Array:
    return loss.slope(scores, targets)  # type: ignore[no-any-return]


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def _slopes(loss: Loss, scores: Array, targets: Array, shares: Array, out: Array) -> None:
    for i in range(len(scores)):
        out[0, i] = loss.slope(scores[i], targets[i]) * shares[i]


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def _curvatures(loss: Loss, scores: Array, targets: Array, out: Array) -> None:
    for i in range(len(scores)):
        out[i] = loss.curvature(scores[i], targets[i])
