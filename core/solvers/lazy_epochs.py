"""An epoch of plain descent on sparse rows, in a time that follows their filled cells.

It takes the steps of `run_epoch`, but puts off what they do to every weight. In the units of X a
weight is scale · (v + drift · pull), where pull = factor² · centre. L2 changes the scale alone, and
centring the drift alone. L1 adds to a threshold that is owed, which a weight pays when its column
is next seen. That is exact only for a weight that rests meanwhile, so L1 needs unscaled columns.
"""

import numpy as np

from ..checks import Array, Indices
from ..compiling import kernel
from ..losses import Loss
from ..optimizers import GradientDescent
from ..regularizers import ElasticNet, soft_threshold
from .epochs import IN_ORDER, to_slopes
from .scaled_rows import Cells, score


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
    values, columns, starts = sparse
    classes, features = len(w), len(centre)
    scaled, has_intercept = False, w.shape[1] > features
    for j in range(features):
        scaled |= centre[j] != 0 or factor[j] != 1
    # A column's numbers lie side by side, and only those in use, so that they stay in the cache:
    # v for each class, and then the pull and factor², or else the threshold that it has paid.
    book = np.zeros((features + 1, classes + (2 if scaled else int(penalty.l1 > 0)))).T
    drift, v_at_centre, pull_at_centre = np.zeros(classes), np.zeros(classes), 0.0
    for j in range(features):
        for k in range(classes):
            book[k, j] = factor[j] * w[k, j]
            v_at_centre[k] += centre[j] * book[k, j]
        if scaled:
            book[classes, j], book[classes + 1, j] = factor[j] ** 2 * centre[j], factor[j] ** 2
            pull_at_centre += centre[j] * book[classes, j]
    sums = np.zeros((classes + 1, batch_size))  # Each row times v, and times the pull.
    slopes, pulls, read = sums[:classes], sums[classes], book[: classes + scaled]
    targets, scale, owed = np.zeros(slopes.shape), 1.0, 0.0

    for step in range(len(rates)):
        first, lr = step * batch_size, rates[step]
        count = min(batch_size, len(order) - first)
        for i in range(first, first + count if owed else first):
            for cell in range(starts[order[i]], starts[order[i] + 1]):
                _pay(book, columns[cell], owed)
        score(None, sparse, centre, order, first, count, read, sums)
        for k in range(classes):
            for i in range(count):
                drifted = drift[k] * (pulls[i] - pull_at_centre)
                slopes[k, i] = scale * (sums[k, i] - v_at_centre[k] + drifted)
                slopes[k, i] += w[k, features] if has_intercept else 0.0
        to_slopes(loss, y, weights, offset, order, first, count, targets, slopes)

        if not penalty.l1:
            scale *= 1 - optimizer.update(penalty.gradient(1.0), (), 0.0, lr)[0]
        if not 1e-30 < abs(scale) < 1e30:  # Start afresh, before v overflows.
            for j in range(features):
                if owed:
                    _pay(book, j, owed)
                    book[classes, j] = 0.0
                for k in range(classes):
                    book[k, j] *= scale
            for k in range(classes):
                drift[k], v_at_centre[k] = scale * drift[k], scale * v_at_centre[k]
            scale, owed = 1.0, 0.0
        for k in range(classes):
            for i in range(count):
                row, move = order[first + i], optimizer.update(slopes[k, i] / count, (), 0.0, lr)[0]
                if has_intercept:
                    w[k, features] -= move
                move /= scale
                for cell in range(starts[row], starts[row + 1]):
                    j = columns[cell]
                    book[k, j] -= move * values[cell] * (book[classes + 1, j] if scaled else 1.0)
                drift[k] += move
                v_at_centre[k] -= move * pulls[i]
        if penalty.l1:
            owed += lr * penalty.l1 / scale
            scale /= 1 + 2 * lr * penalty.l2

    for j in range(features):
        if owed:
            _pay(book, j, owed)
        for k in range(classes):
            v = book[k, j] + drift[k] * book[classes, j] if scaled else book[k, j]
            w[k, j] = scale * v / (factor[j] or 1.0)


@kernel(fastmath=IN_ORDER, inline=True, allocates=False)
def _pay(book: Array, j: int, owed: float) -> None:
    """Shrink column j's weights by the threshold that has gathered since it last paid."""
    paid = len(book) - 1
    for k in range(paid):
        book[k, j] = soft_threshold(book[k, j], owed - book[paid, j])
    book[paid, j] = owed
