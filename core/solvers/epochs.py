"""One epoch of mini-batch descent on a linear model, compiled.

It takes the steps of `Optimizer.step`, through the same methods, one weight at a time. `w` and
`state` have a row for each score, and change in place. An argument that is None is compiled away.
`y` and `offset` have their rows first. `weights` and `offset` are empty if there are none.
"""

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from ..compiling.intrinsics import prefetch, read_state, write_state
from ..losses import Loss
from ..optimizers import AdamW
from ..regularizers import Regularizer
from ..stepping import Optimizer, State
from .scaled_rows import (
    AHEAD,
    TILE,
    Cells,
    accumulate,
    centre_points,
    centre_totals,
    centred,
    score,
)

IN_ORDER = FAST - {"reassoc"}  # Regrouped, a soft threshold can miss 0.


@kernel(fastmath=IN_ORDER)
def run_epoch(
    dense: Array | None,
    sparse: Cells | None,
    centre: Array,
    factor: Array,
    loss: Loss,
    y: Array,
    weights: Array,
    offset: Array,
    order: Indices,
    batch_size: int,
    optimizer: Optimizer,
    smooth: Regularizer | None,
    proximal: Regularizer | None,
    decaying: AdamW | None,
    rates: Array,
    taken: int,
    mask: Array,
    w: Array,
    state: State,
) -> None:
    """Visit the rows in `order`. Step i has the rate `rates[i]`, and `taken` steps came before.

    A penalty comes as `smooth` or as `proximal`, with each column's factor in `mask`.
    """
    classes, features = len(w), len(centre)
    rule, slopes = (
        (optimizer, smooth, proximal, decaying),
        np.zeros((classes, min(TILE, batch_size))),
    )
    targets = np.zeros(slopes.shape)
    points, totals = np.zeros((classes, features + 1)), np.zeros((classes, features + 1))
    for k in range(classes):
        for j in range(w.shape[1]):
            unit = factor[j] if j < features else 1.0
            points[k, j] = unit * optimizer.lookahead(w[k, j], read_state(state, (k, j)))

    for step in range(len(rates)):
        begin, lr, t = step * batch_size, rates[step], taken + step + 1.0
        end = min(begin + batch_size, len(order))
        centre_points(sparse, centre, points)
        for first in range(begin, end, TILE):
            count = min(TILE, end - first)
            score(dense, sparse, centre, order, first, count, points, slopes)
            to_slopes(loss, y, weights, offset, order, first, count, targets, slopes)
            if dense is None or batch_size > 1:
                accumulate(dense, sparse, centre, order, first, count, slopes, totals)
        centre_totals(sparse, centre, totals)
        share = 1 / (end - begin)
        for k in range(classes):
            if dense is not None and batch_size == 1:  # One row's gradient needs no summing.
                row, slope = order[begin], slopes[k, 0]
                for j in range(features):
                    g = slope * factor[j] * centred(dense[row, j], centre[j])
                    points[k, j] = factor[j] * _move(*rule, g, t, lr, mask[j], w, state, (k, j))
            else:
                slope = share * totals[k, features]
                for j in range(features):
                    g, totals[k, j] = share * factor[j] * totals[k, j], 0.0
                    points[k, j] = factor[j] * _move(*rule, g, t, lr, mask[j], w, state, (k, j))
            points[k, features] = totals[k, features] = 0.0
            if w.shape[1] > features:  # The intercept takes no penalty.
                at = k, features
                points[at] = _move(optimizer, None, None, None, slope, t, lr, 0.0, w, state, at)


@kernel(fastmath=IN_ORDER, inline=True, allocates=False)
def _move(
    optimizer: Optimizer,
    smooth: Regularizer | None,
    proximal: Regularizer | None,
    decaying: AdamW | None,
    g: float,
    t: float,
    lr: float,
    strength: float,
    w: Array,
    state: State,
    at: tuple[int, int],
) -> float:
    """Step one weight on the loss's gradient g, and return where to take the next gradient."""
    old, own = w[at], read_state(state, at)
    if smooth is not None:
        g += strength * smooth.gradient(optimizer.lookahead(old, own))
    move, own = optimizer.update(g, own, t, lr)
    new = old - move
    if proximal is not None:
        new, own = optimizer.proximal_step(new, own, t, strength * lr, proximal)
    if decaying is not None:
        new -= strength * decaying.decay(old, lr)
    w[at] = new
    write_state(state, at, own)
    ahead: float = optimizer.lookahead(new, own)
    return ahead


@kernel(fastmath=FAST, inline=True, allocates=False)
def to_slopes(
    loss: Loss,
    y: Array,
    weights: Array,
    offset: Array,
    order: Indices,
    first: int,
    count: int,
    targets: Array,
    scores: Array,
) -> None:
    """Turn each row's scores into the weighted slopes of its loss. `targets` is room for y."""
    classes = len(scores)
    for i in range(count):
        row, soon = order[first + i], order[min(first + i + 2 * AHEAD, len(order) - 1)]
        prefetch(y, soon * classes)
        for k in range(classes):
            targets[k, i] = y[row] if y.ndim == 1 else y[row, k]
        for k in range(classes if len(offset) else 0):
            scores[k, i] += offset[row, k]
    if y.ndim == 1:
        for i in range(count):
            scores[0, i] = loss.slope(scores[0, i], targets[0, i])
    else:
        _to_class_slopes(loss, targets, scores)
    for i in range(count if len(weights) else 0):
        for k in range(classes):
            scores[k, i] *= weights[order[first + i]]


@kernel(fastmath=FAST)
def _to_class_slopes(loss: Loss, targets: Array, scores: Array) -> None:
    """All the rows at once, since each call makes new arrays."""
    slopes = loss.slope(scores, targets)
    for k in range(len(scores)):
        for i in range(scores.shape[1]):
            scores[k, i] = slopes[k, i]
