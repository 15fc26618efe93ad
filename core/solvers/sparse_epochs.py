"""Epochs on sparse rows. Centring would fill a row, so its effect is added to the products."""

import numpy as np

from ..checks import Array, Indices
from ..compiling import FAST, kernel
from ..compiling.intrinsics import prefetch
from ..regularizers import ElasticNet, soft_threshold
from .epochs import IN_ORDER, Batches, Learner, Targets, first_points, step_weights, to_slopes
from .scaled_rows import Cells

TILE = 16  # Rows handled together: their exponentials overlap, and they stay in the cache.


@kernel(fastmath=IN_ORDER)
def run_sparse_epoch(
    X: Cells, centre: Array, factor: Array, targets: Targets, learner: Learner, batches: Batches
) -> None:
    """The steps of `run_epoch`, each of which moves every weight."""
    (values, columns, starts), (order, size, rates, taken) = X, batches
    classes, features = len(learner.w), len(centre)
    slopes, room = np.zeros((classes, min(TILE, size))), np.zeros((classes, min(TILE, size)))
    points, totals = first_points(learner, features + 1), np.zeros((classes, features + 1))
    for step in range(len(rates)):
        begin, end = step * size, min((step + 1) * size, len(order))
        _to_units_of_X(centre, factor, points)
        for first in range(begin, end, TILE):
            count = min(TILE, end - first)
            _score(X, order, first, count, points, slopes)
            for k in range(classes):
                for i in range(count):
                    slopes[k, i] += points[k, features]
            to_slopes(targets, order, first, count, room, slopes)
            for k in range(classes):
                for i in range(count):
                    row, slope = order[first + i], slopes[k, i]
                    totals[k, features] += slope
                    for cell in range(starts[row], starts[row + 1]):
                        totals[k, columns[cell]] += slope * values[cell]
        t, lr = taken + step + 1.0, rates[step]
        for k in range(classes):
            slope, points[k, features] = totals[k, features], 0.0
            for j in range(features):
                totals[k, j] = factor[j] * (totals[k, j] - centre[j] * slope)
            step_weights(learner, k, totals, k, 1 / (end - begin), t, lr, points)
        totals.fill(0.0)


@kernel(fastmath=FAST, allocates=False)
def _to_units_of_X(centre: Array, factor: Array, points: Array) -> None:
    for k in range(len(points)):
        shift = 0.0
        for j in range(len(centre)):
            points[k, j] *= factor[j]
            shift += centre[j] * points[k, j]
        points[k, -1] -= shift


@kernel(fastmath=FAST, inline=True, allocates=False)
def _score(X: Cells, order: Indices, first: int, count: int, points: Array, scores: Array) -> None:
    """scores[k, i] = points[k] · row order[first + i]. It asks memory for rows to come."""
    values, columns, starts = X
    for i in range(count):
        prefetch(starts, order[min(first + i + 12, len(order) - 1)])
        row, soon = order[first + i], order[min(first + i + 6, len(order) - 1)]
        for line in range(np.intp(starts[soon]), np.intp(starts[soon + 1]) + 7, 8):
            prefetch(values, line)
            prefetch(columns, line)
        for k in range(len(points)):
            total = 0.0
            for cell in range(starts[row], starts[row + 1]):
                total += values[cell] * points[k, columns[cell]]
            scores[k, i] = total


@kernel(fastmath=IN_ORDER)
def run_lazy_epoch(
    X: Cells,
    centre: Array,
    factor: Array,
    targets: Targets,
    learner: Learner,
    penalty: ElasticNet,
    batches: Batches,
) -> None:
    """Plain descent, in a time that follows the filled cells: what moves every weight is put off.

    In the units of X a weight is scale · (v + drift · pull), where pull = factor² · centre. L2
    changes the scale alone, and centring the drift alone. L1 adds to a threshold that is owed,
    which a weight pays when its column is next seen. That is exact only for a weight that rests
    meanwhile, so L1 needs unscaled columns.
    """
    (values, columns, starts), (order, batch_size, rates, _) = X, batches
    optimizer, w = learner.optimizer, learner.w
    classes, features = len(w), len(centre)
    scaled, has_intercept = False, w.shape[1] > features
    for j in range(features):
        scaled |= centre[j] != 0 or factor[j] != 1
    # A column's numbers lie side by side, and only those in use, so that they stay in the cache:
    # v for each class, and then the pull and factor², or else the threshold that it has paid.
    book = np.zeros((features, classes + (2 if scaled else int(penalty.l1 > 0)))).T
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
    room, scale, owed = np.zeros(slopes.shape), 1.0, 0.0

    for step in range(len(rates)):
        first, lr = step * batch_size, rates[step]
        count = min(batch_size, len(order) - first)
        for i in range(first, first + count if owed else first):
            for cell in range(starts[order[i]], starts[order[i] + 1]):
                _pay(book, columns[cell], owed)
        _score(X, order, first, count, read, sums)
        for k in range(classes):
            for i in range(count):
                drifted = drift[k] * (pulls[i] - pull_at_centre)
                slopes[k, i] = scale * (sums[k, i] - v_at_centre[k] + drifted)
                slopes[k, i] += w[k, features] if has_intercept else 0.0
        to_slopes(targets, order, first, count, room, slopes)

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
