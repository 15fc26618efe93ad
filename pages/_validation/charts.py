"""The charts and words that the views share."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from core.checks import Array
from pages._ui.marks import Layer, boxes
from pages._ui.theme import GREEN, PINK, SKY

METHOD_COLOURS = {"Holdout": PINK, "Leave-one-out": SKY}
BINS = 41


def method_colour(name: str) -> str:
    return METHOD_COLOURS.get(name, GREEN)


def off_by(bias: float) -> str:
    """A relative bias in words."""
    if abs(bias) < 0.005:
        return "on target"
    return f"{abs(bias):.0%} too {'high' if bias > 0 else 'low'}"


def histograms(
    samples: Mapping[str, Array],
    colours: Sequence[str],
    since: ArrayLike = 0,
    holding: Sequence[float] = (),
) -> tuple[tuple[float, float], list[Layer]]:
    """A histogram for each name, on a reversed axis of those names, and the range that they cover.

    A value joins its bar in frame `since`. Far outliers join the end bars. The range also covers
    the values in `holding`.
    """
    values = np.array(list(samples.values()))
    first, lower, upper, last = np.quantile(values, [0.005, 0.25, 0.75, 0.995], axis=1)
    low = min([*np.maximum(first, lower - 3 * (upper - lower)), *holding])
    high = max([*np.minimum(last, upper + 3 * (upper - lower)), *holding])
    width = (high - low or 1) / (BINS - 1)
    bins = np.clip(np.round((values - low) / width), 0, BINS - 1).astype(int)
    counts = np.cumsum(bins[..., None] == np.arange(BINS), axis=1)
    heights = np.take_along_axis(counts, bins[..., None], axis=2)[..., 0]
    floor, centres = np.arange(len(values))[:, None] + 0.45, low + bins * width
    bars = boxes(
        *(centres - 0.46 * width, floor, centres + 0.46 * width),
        floor - 0.72 * heights / heights.max(axis=1, keepdims=True),
        series=np.array(list(samples))[:, None],
        colour=np.array(colours)[:, None],
        since=since,
        legend=False,
    )
    return (low - width, high + width), [bars]
