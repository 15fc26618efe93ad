"""A loss's derivatives on all the rows: in one compiled loop if it is ours, and else by NumPy."""

import numpy as np

from ..checks import Array
from ..compiling import FAST, kernel
from ..losses import Loss


def slopes_of(loss: Loss, scores: Array, targets: Array) -> Array:
    if not _compiles(loss):
        return np.ascontiguousarray(loss.slope(scores, targets), dtype=np.float64)
    _slopes(loss, scores, targets, out := np.empty(len(scores)))
    return out


def curvatures_of(loss: Loss, scores: Array, targets: Array) -> Array:
    """A new array, of the scores' shape."""
    out = np.empty(scores.shape)
    # On few rows, and only at each new Hessian, it would not repay its compiling.
    if len(scores) > 1000 and _compiles(loss):
        _curvatures(loss, scores, targets, out)
    else:
        out[:] = loss.curvature(scores, targets)
    return out


def _compiles(loss: Loss) -> bool:
    return type(loss).__module__ == Loss.__module__ and not loss.multiclass


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def _slopes(loss: Loss, scores: Array, targets: Array, out: Array) -> None:
    for i in range(len(scores)):
        out[i] = loss.slope(scores[i], targets[i])


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def _curvatures(loss: Loss, scores: Array, targets: Array, out: Array) -> None:
    for i in range(len(scores)):
        out[i] = loss.curvature(scores[i], targets[i])
