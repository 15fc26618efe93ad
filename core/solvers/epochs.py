"""One epoch of mini-batch descent on a linear model, compiled.

It takes the steps of `Optimizer.step`, through the same methods, one weight at a time. Rows are
standardised as they are read, so X is never copied.
"""

import numpy as np
from numpy.typing import NDArray

from ..checks import Array
from ..compiling import FAST, kernel
from ..compiling.intrinsics import prefetch, read_state, write_state
from ..losses import Loss
from ..optimizers import AdamW
from ..regularizers import Regularizer
from ..stepping import Optimizer, State

TILE = 16  # Rows handled together: their exponentials overlap, and they stay in the fastest cache.
AHEAD = 16  # Shuffled rows come slowly from memory, so ask for each this many rows early.


@kernel(fastmath=FAST)
def run_epoch(
    X: Array,
    centre: Array,
    factor: Array,
    y: Array,
    order: NDArray[np.intp],
    batch_size: int,
    loss: Loss,
    smooth: Regularizer | None,
    proximal: Regularizer | None,
    optimizer: Optimizer,
    decaying: AdamW | None,
    rates: Array,
    taken: int,
    mask: Array,
    w: Array,
    state: State,
) -> None:
    """Visit the rows in `order`, changing `w` and `state` in place. Step i has rate `rates[i]`.

    `w` is laid out as in `LinearModel`, and `y` has its rows first.
    A penalty comes as `smooth` or as `proximal`. An argument that is None is compiled away.
    """
    rows, features = X.shape
    classes = 1 if y.ndim == 1 else y.shape[1]
    width = len(w) // classes
    tile = np.ones((TILE, width))  # The column that is left at 1 carries the intercept.
    slopes = np.empty((TILE, classes))
    point = np.empty(len(w))
    total = np.zeros(len(w))
    points, totals = point.reshape(classes, width), total.reshape(classes, width)
    for j in range(len(w)):
        point[j] = optimizer.lookahead(w[j], read_state(state, j))

    for step in range(len(rates)):
        begin = step * batch_size
        end = min(begin + batch_size, rows)
        for first in range(begin, end, TILE):
            count = min(TILE, end - first)
            for i in range(count):
                soon = order[min(first + i + AHEAD, rows - 1)]
                for j in range(0, min(features + 7, 128), 8):  # A cache line holds 8 numbers.
                    prefetch(X, soon * features + j)
                prefetch(y, soon * classes)
                row = order[first + i]
                for j in range(features):
                    tile[i, j] = _standardised(X[row, j], centre[j], factor[j])
            _score(tile, count, points, slopes)
            for i in range(count):
                if y.ndim == 1:
                    slopes[i, 0] = loss.slope(slopes[i, 0], y[order[first + i]])
                else:
                    row_slopes = loss.slope(slopes[i], y[order[first + i]])
                    for k in range(classes):
                        slopes[i, k] = row_slopes[k]
            _accumulate(tile, count, slopes, totals)
        t = taken + step + 1.0
        _step(
            total, end - begin, smooth, proximal, optimizer, decaying,
            rates[step], t, mask, point, w, state,
        )  # fmt: skip


@kernel(fastmath=FAST)
def score_rows(X: Array, centre: Array, factor: Array, points: Array) -> Array:
    """Each row's score under each row of `points`, with shape (classes, rows).

    Memory serves four streams faster than one, so the four quarters of X are read side by side.
    """
    rows, features = X.shape
    scores, quarter, last = np.empty((len(points), rows)), (rows + 3) // 4, rows - 1
    for i in range(quarter):
        i1, i2, i3 = min(i + quarter, last), min(i + 2 * quarter, last), min(i + 3 * quarter, last)
        for k in range(len(points)):
            a = b = c = d = points[k, features] if points.shape[1] > features else 0.0
            for j in range(features):
                weight = factor[j] * points[k, j]
                a += _standardised(X[i, j], centre[j], weight)
                b += _standardised(X[i1, j], centre[j], weight)
                c += _standardised(X[i2, j], centre[j], weight)
                d += _standardised(X[i3, j], centre[j], weight)
            scores[k, i], scores[k, i1], scores[k, i2], scores[k, i3] = a, b, c, d
    return scores


@kernel(fastmath=FAST - {"reassoc", "arcp"})
def column_sums(X: Array, origin: Array) -> tuple[Array, Array]:
    """Of the distances from one of the rows, and of their squares. An offset costs no digits."""
    rows, features = X.shape
    sums, squares = np.zeros(features), np.zeros(features)
    quarter = rows // 4
    for i in range(quarter):  # Memory serves four streams faster than one.
        for j in range(features):
            a, b = X[i, j] - origin[j], X[i + quarter, j] - origin[j]
            c, d = X[i + 2 * quarter, j] - origin[j], X[i + 3 * quarter, j] - origin[j]
            sums[j] += (a + b) + (c + d)
            squares[j] += (a * a + b * b) + (c * c + d * d)
    for i in range(4 * quarter, rows):
        for j in range(features):
            gap = X[i, j] - origin[j]
            sums[j] += gap
            squares[j] += gap * gap
    return sums, squares


@kernel(inline=True)
def _standardised(x: float, centre: float, factor: float) -> float:
    """Never regrouped: a huge offset must cancel before anything is rounded."""
    return (x - centre) * factor


@kernel(fastmath=FAST, inline=True)
def _score(tile: Array, count: int, points: Array, scores: Array) -> None:
    """scores = tile · pointsᵀ, four rows at a time so that they share each load of a weight."""
    for k in range(len(points)):
        for i in range(0, count - 3, 4):
            a = b = c = d = 0.0
            for j in range(tile.shape[1]):
                a += tile[i, j] * points[k, j]
                b += tile[i + 1, j] * points[k, j]
                c += tile[i + 2, j] * points[k, j]
                d += tile[i + 3, j] * points[k, j]
            scores[i, k], scores[i + 1, k], scores[i + 2, k], scores[i + 3, k] = a, b, c, d
        for i in range(count - count % 4, count):
            a = 0.0
            for j in range(tile.shape[1]):
                a += tile[i, j] * points[k, j]
            scores[i, k] = a


@kernel(fastmath=FAST, inline=True)
def _accumulate(tile: Array, count: int, slopes: Array, totals: Array) -> None:
    """totals += slopesᵀ · tile, likewise."""
    for k in range(len(totals)):
        for i in range(0, count - 3, 4):
            a, b, c, d = slopes[i, k], slopes[i + 1, k], slopes[i + 2, k], slopes[i + 3, k]
            for j in range(tile.shape[1]):
                totals[k, j] += (
                    a * tile[i, j] + b * tile[i + 1, j] + c * tile[i + 2, j] + d * tile[i + 3, j]
                )
        for i in range(count - count % 4, count):
            a = slopes[i, k]
            for j in range(tile.shape[1]):
                totals[k, j] += a * tile[i, j]


@kernel(fastmath=FAST - {"reassoc"}, inline=True)
def _step(
    total: Array,
    rows: int,
    smooth: Regularizer | None,
    proximal: Regularizer | None,
    optimizer: Optimizer,
    decaying: AdamW | None,
    lr: float,
    t: float,
    mask: Array,
    point: Array,
    w: Array,
    state: State,
) -> None:
    """Spend the gradient summed in `total`, and leave in `point` where to take the next one."""
    for j in range(len(w)):
        g = total[j] / rows
        if smooth is not None:
            g += mask[j] * smooth.gradient(point[j])
        move, own = optimizer.update(g, read_state(state, j), t, lr)
        moved = w[j] - move
        if proximal is not None:  # At a rate of 0 the elastic net's step does nothing.
            moved, own = optimizer.proximal_step(moved, own, t, mask[j] * lr, proximal)
        if decaying is not None:
            moved -= mask[j] * decaying.decay(w[j], lr)
        write_state(state, j, own)
        w[j], point[j], total[j] = moved, optimizer.lookahead(moved, own), 0.0
