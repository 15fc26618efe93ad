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
from ..optimizers import AdamW, GradientDescent
from ..regularizers import ElasticNet, Regularizer, soft_threshold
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
            _to_slopes(loss, y, weights, offset, order, first, count, slopes)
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


@kernel(fastmath=FAST, inline=True)
def _to_slopes(
    loss: Loss,
    y: Array,
    weights: Array,
    offset: Array,
    order: Indices,
    first: int,
    count: int,
    scores: Array,
) -> None:
    """Turn each row's scores into the weighted slopes of its loss."""
    classes = len(scores)
    for i in range(count):
        row, soon = order[first + i], order[min(first + i + 2 * AHEAD, len(order) - 1)]
        prefetch(y, soon * classes)
        for k in range(classes if len(offset) else 0):
            scores[k, i] += offset[row, k]
        if y.ndim == 1:
            scores[0, i] = loss.slope(scores[0, i], y[row])
    if y.ndim == 2:  # All the rows at once, since each call makes new arrays.
        targets = np.zeros(scores.shape)
        for i in range(count):
            for k in range(classes):
                targets[k, i] = y[order[first + i], k]
        slopes = loss.slope(scores, targets)
        for k in range(classes):
            for i in range(count):
                scores[k, i] = slopes[k, i]
    for i in range(count if len(weights) else 0):
        for k in range(classes):
            scores[k, i] *= weights[order[first + i]]


@kernel(fastmath=IN_ORDER)
def run_lazy_epoch(
    sparse: Cells,
    centre: Array,
    factor: Array,
    loss: Loss,
    y: Array,
    weights: Array,
    offset: Array,
    order: Indices,
    batch_size: int,
    optimizer: GradientDescent,
    penalty: ElasticNet,
    rates: Array,
    w: Array,
) -> None:
    """The same steps of plain descent, in a time that follows the batch's filled cells.

    What a step does to every weight is put off. In the units of X, a weight is
    scale · (v + drift · pull), where pull = factor² · centre: L2 changes the scale alone, and
    centring the drift alone. L1 adds to a threshold that is `owed`, which a weight pays when its
    column is next seen. That is exact only while the weight rests, so L1 needs a centre of 0.
    """
    values, columns, starts = sparse
    classes, features = len(w), len(centre)
    drifts = centre.any()
    # A column's numbers lie side by side: v for each class, the pull, the factor, what it has paid.
    book = np.zeros((features + 1, classes + 3)).T
    pull, unit, paid = classes, classes + 1, classes + 2
    drift, at_centre = np.zeros(classes), np.zeros(classes)
    for j in range(features):
        book[pull, j], book[unit, j] = factor[j] ** 2 * centre[j], factor[j]
        for k in range(classes):
            book[k, j] = factor[j] * w[k, j]
            at_centre[k] += centre[j] * book[k, j]
    pull_at_centre = 0.0
    for j in range(features):
        pull_at_centre += centre[j] * book[pull, j]
    read = book[: classes + drifts]
    sums = np.zeros((classes + 1, batch_size))
    slopes, scale, owed = sums[:classes], 1.0, 0.0

    for step in range(len(rates)):
        first, lr = step * batch_size, rates[step]
        count = min(batch_size, len(order) - first)
        for i in range(first, first + count * (owed > 0)):
            for cell in range(starts[order[i]], starts[order[i] + 1]):
                _pay(book, columns[cell], owed)
        score(None, sparse, centre, order, first, count, read, sums)
        for k in range(classes):
            for i in range(count):
                moved = drift[k] * (sums[pull, i] - pull_at_centre)
                slopes[k, i] = scale * (sums[k, i] - at_centre[k] + moved)
                slopes[k, i] += w[k, features] if w.shape[1] > features else 0.0
        _to_slopes(loss, y, weights, offset, order, first, count, slopes)

        if not penalty.l1:
            scale *= 1 - optimizer.update(penalty.gradient(1.0), (), 0.0, lr)[0]
        if not 1e-30 < abs(scale) < 1e30:  # Start afresh, before v overflows.
            for j in range(features):
                _pay(book, j, owed)
                book[paid, j] = 0.0
                for k in range(classes):
                    book[k, j] *= scale
            for k in range(classes):
                drift[k], at_centre[k] = scale * drift[k], scale * at_centre[k]
            scale, owed = 1.0, 0.0
        for k in range(classes):
            for i in range(count):
                row, move = order[first + i], optimizer.update(slopes[k, i] / count, (), 0.0, lr)[0]
                if w.shape[1] > features:
                    w[k, features] -= move
                move /= scale
                for cell in range(starts[row], starts[row + 1]):
                    j = columns[cell]
                    book[k, j] -= move * book[unit, j] ** 2 * values[cell]
                drift[k] += move
                at_centre[k] -= move * sums[pull, i]
        if penalty.l1:
            owed += lr * penalty.l1 / scale
            scale /= 1 + 2 * lr * penalty.l2

    for j in range(features):
        _pay(book, j, owed)
        for k in range(classes):
            w[k, j] = scale * (book[k, j] + drift[k] * book[pull, j]) / (factor[j] or 1.0)


@kernel(fastmath=IN_ORDER, inline=True, allocates=False)
def _pay(book: Array, j: int, owed: float) -> None:
    """Shrink column j's weights by the threshold that has gathered since it last paid."""
    unit, paid = len(book) - 2, len(book) - 1
    for k in range(len(book) - 3):
        book[k, j] = soft_threshold(book[k, j], book[unit, j] * (owed - book[paid, j]))
    book[paid, j] = owed
