"""One epoch of mini-batch descent on a linear model, compiled.

It takes the steps of `Optimizer.step`, through the same methods, one weight at a time. `w` and
`state` have a row for each score, and change in place. An argument that is None is compiled away.
"""

from typing import NamedTuple

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from ..compiling.intrinsics import prefetch, read_state, write_state
from ..losses import Loss
from ..optimizers import AdamW
from ..regularizers import Regularizer
from ..stepping import Optimizer, State
from .tiles import accumulate, gather, new_tile, score

IN_ORDER = FAST - {"reassoc"}  # Regrouped, a soft threshold can miss 0.


class Targets(NamedTuple):
    """`y` and `offset` have their rows first. Absent `weights` or `offset` are empty."""

    loss: Loss
    y: Array
    weights: Array
    offset: Array


class Learner(NamedTuple):
    """The weights, and how they move. A penalty comes as `smooth` or as `proximal`."""

    optimizer: Optimizer
    smooth: Regularizer | None
    proximal: Regularizer | None
    decaying: AdamW | None
    penalty_factors: Array
    w: Array
    state: State


class Batches(NamedTuple):
    """The rows in `order`, `size` at a time, with a rate for each step. `taken` came before."""

    order: Indices
    size: int
    rates: Array
    taken: int


@kernel(fastmath=IN_ORDER)
def run_epoch(
    X: Array, centre: Array, factor: Array, targets: Targets, learner: Learner, batches: Batches
) -> None:
    order, size, rates, taken = batches
    classes, tile = len(learner.w), new_tile(X.shape[1], size)
    slopes, room = np.zeros((classes, len(tile))), np.zeros((classes, len(tile)))
    points = first_points(learner, tile.shape[1])
    totals = np.zeros(points.shape)
    for step in range(len(rates)):
        begin, end = step * size, min((step + 1) * size, len(order))
        for first in range(begin, end, len(tile)):
            count = min(len(tile), end - first)
            gather(X, centre, factor, order, first, count, tile)
            score(tile, count, points, slopes)
            to_slopes(targets, order, first, count, room, slopes)
            if size > 1:
                accumulate(tile, count, slopes, totals)
        t, lr = taken + step + 1.0, rates[step]
        if size == 1:  # One row's gradient needs no summing.
            for k in range(classes):
                step_weights(learner, k, tile, 0, slopes[k, 0], t, lr, points)
        else:
            for k in range(classes):
                step_weights(learner, k, totals, k, 1 / (end - begin), t, lr, points)
            totals.fill(0.0)


@kernel
def first_points(learner: Learner, width: int) -> Array:
    """Where the first gradient is taken, with zeros beside it."""
    w, state = learner.w, learner.state
    points = np.zeros((len(w), width))
    for k in range(len(w)):
        for j in range(w.shape[1]):
            points[k, j] = learner.optimizer.lookahead(w[k, j], read_state(state, (k, j)))
    return points


@kernel(fastmath=IN_ORDER, inline=True, allocates=False)
def step_weights(
    learner: Learner, k: int, sums: Array, row: int, scale: float, t: float, lr: float, to: Array
) -> None:
    """Step score k's weights on the gradient scale × sums[row]. The next points go `to`."""
    optimizer, smooth, proximal, decaying, mask, w, state = learner
    rule = optimizer, smooth, proximal, decaying
    for j in range(len(mask)):
        to[k, j] = _move(*rule, scale * sums[row, j], t, lr, mask[j], w, state, (k, j))
    if w.shape[1] > len(mask):  # The intercept takes no penalty.
        at, g = (k, len(mask)), scale * sums[row, len(mask)]
        to[at] = _move(optimizer, None, None, None, g, t, lr, 0.0, w, state, at)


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
    targets: Targets, order: Indices, first: int, count: int, room: Array, scores: Array
) -> None:
    """Turn each row's scores into the weighted slopes of its loss. Its y goes in `room`."""
    (loss, y, weights, offset), classes = targets, len(scores)
    for i in range(count):
        row, soon = order[first + i], order[min(first + i + 24, len(order) - 1)]
        prefetch(y, soon * classes)
        prefetch(y, soon * classes + classes - 1)
        for k in range(classes):
            room[k, i] = y.flat[row * classes + k]
        for k in range(classes if len(offset) else 0):
            scores[k, i] += offset[row, k]
    _apply_slope(loss, y, count, room, scores)
    for i in range(count if len(weights) else 0):
        for k in range(classes):
            scores[k, i] *= weights[order[first + i]]


@kernel(fastmath=FAST, inline=True, allocates=False)
def _apply_slope(loss: Loss, y: Array, count: int, targets: Array, scores: Array) -> None:
    if y.ndim == 1:  # Settled when compiling.
        for i in range(count):
            scores[0, i] = loss.slope(scores[0, i], targets[0, i])
    else:
        _to_class_slopes(loss, targets, scores)


@kernel(fastmath=FAST)
def _to_class_slopes(loss: Loss, targets: Array, scores: Array) -> None:
    """All the rows at once, since each call makes new arrays."""
    slopes = loss.slope(scores, targets)
    for k in range(len(scores)):
        for i in range(scores.shape[1]):
            scores[k, i] = slopes[k, i]
