"""Histograms that share their bins, and fill up one value at a time."""

from collections.abc import Sequence

import numpy as np

from ...checks import Array

BINS = 41


def pile_up(values: Array, holding: Sequence[float] = ()) -> tuple[Array, Array, Array]:
    """The bins' centres, then each value's bin centre and that bin's count once it has joined.

    Each row of `values` is one histogram. The bins cover `holding`, and all but the far outliers,
    which join the end bins.

    >>> pile_up(np.array([[0.0, 4, 4, 0, 4]]))[2].tolist()
    [[1, 1, 2, 2, 3]]
    """
    first, lower, upper, last = np.quantile(values, [0.005, 0.25, 0.75, 0.995], axis=1)
    low = min([*np.maximum(first, lower - 3 * (upper - lower)), *holding])
    high = max([*np.minimum(last, upper + 3 * (upper - lower)), *holding])
    width = (high - low or 1) / (BINS - 1)
    centres = low + width * np.arange(BINS)
    bins = np.clip(np.round((values - low) / width), 0, BINS - 1).astype(int)
    counts = np.cumsum(bins[..., None] == np.arange(BINS), axis=1)
    return centres, centres[bins], np.take_along_axis(counts, bins[..., None], axis=2)[..., 0]
