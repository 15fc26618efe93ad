"""A few shuffled rows of a dense X at a time, standardised into a tile that stays in the cache.

A tile's rows end in a 1 for the intercept, and in zeros up to a whole number of lines. `points` and
`totals` are as wide as it, with a row for each score.
"""

import numpy as np

from ..checks import Array, Indices
from ..compiling import kernel
from ..compiling.intrinsics import prefetch
from ..compiling.lines import WIDTH, load, repeated, store, total


@kernel
def new_tile(features: int, batch_size: int) -> Array:
    width = WIDTH * (features // WIDTH + 1)
    tile = np.zeros((min(batch_size, 32, 4 * max(2, 600 // width)), width))
    tile[:, features] = 1.0
    return tile


@kernel(inline=True, allocates=False)
def gather(
    X: Array, centre: Array, factor: Array, order: Indices, first: int, count: int, tile: Array
) -> None:
    """tile[i] = row order[first + i]. Memory is slow, so each line read asks for a later row's."""
    features, width = X.shape[1], tile.shape[1]
    ahead, last = first + 4 + 400 // (features + 24), len(order) - 1
    for i in range(count):
        prefetch(X, order[min(ahead + i, last)] * features)
    if features < WIDTH:
        for i in range(count):
            for j in range(features):
                tile[i, j] = (X[order[first + i], j] - centre[j]) * factor[j]
        return
    for four in range(0, count, 4):  # Memory serves four streams faster than one.
        for line in range(0, features, WIDTH):
            j = min(line, features - WIDTH)  # The last line overlaps the one before.
            middle, unit = load(centre, j), load(factor, j)
            for i in range(four, min(four + 4, count)):
                prefetch(X, order[np.uintp(min(ahead + i, last))] * features + j + WIDTH - 1)
                x = load(X, order[np.uintp(first + i)] * features + j)
                store(tile, i * width + j, (x - middle) * unit)


@kernel(inline=True, allocates=False)
def score(tile: Array, count: int, points: Array, scores: Array) -> None:
    """scores = points · tileᵀ, on the tile's first `count` rows."""
    width = tile.shape[1]
    for i in range(0, count - 3, 4):  # Four rows share each load of a weight.
        for k in range(len(points)):
            a = b = c = d = repeated(0.0)
            for j in range(0, width, WIDTH):
                w, at = load(points, k * width + j), i * width + j
                a, b = a + w * load(tile, at), b + w * load(tile, at + width)
                c, d = c + w * load(tile, at + 2 * width), d + w * load(tile, at + 3 * width)
            scores[k, i], scores[k, i + 1] = total(a), total(b)
            scores[k, i + 2], scores[k, i + 3] = total(c), total(d)
    for i in range(count - count % 4, count):
        for k in range(len(points)):
            a = repeated(0.0)
            for j in range(0, width, WIDTH):
                a = a + load(points, k * width + j) * load(tile, i * width + j)
            scores[k, i] = total(a)


@kernel(inline=True, allocates=False)
def accumulate(tile: Array, count: int, slopes: Array, totals: Array) -> None:
    """totals += slopes · tile, on the tile's first `count` rows."""
    width = tile.shape[1]
    for i in range(0, count - 3, 4):
        for k in range(len(totals)):
            a, b = repeated(slopes[k, i]), repeated(slopes[k, i + 1])
            c, d = repeated(slopes[k, i + 2]), repeated(slopes[k, i + 3])
            for j in range(0, width, WIDTH):
                to, at = k * width + j, i * width + j
                line = load(totals, to) + a * load(tile, at) + b * load(tile, at + width)
                line = line + c * load(tile, at + 2 * width) + d * load(tile, at + 3 * width)
                store(totals, to, line)
    for i in range(count - count % 4, count):
        for k in range(len(totals)):
            for j in range(width):
                totals[k, j] += slopes[k, i] * tile[i, j]
