"""The charts and words that the views share."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from core.checks import Array
from core.experiments.validation.histograms import pile_up
from pages._ui.live import looks
from pages._ui.marks import Layer, boxes
from pages._ui.theme import GREEN, PINK, SKY

METHOD_COLOURS = {"Holdout": PINK, "Leave-one-out": SKY}


def method_colour(name: str) -> str:
    return METHOD_COLOURS.get(name, GREEN)


def off_by(bias: float) -> str:
    """A relative bias in words."""
    if abs(bias) < 0.005:
        return "on target"
    return f"{abs(bias):.0%} too {'high' if bias > 0 else 'low'}"


def spread_out(categories: ArrayLike) -> Array:
    """Places on an axis of categories, nudged so that dots do not hide each other."""
    nudges = np.random.default_rng(0).uniform(-0.3, 0.3, np.shape(categories))
    return np.asarray(np.add(categories, nudges))


def histograms(
    samples: Mapping[str, Array],
    colours: Sequence[str],
    since: ArrayLike = 0,
    holding: Sequence[float] = (),
) -> tuple[tuple[float, float], list[Layer]]:
    """A histogram for each name, on a reversed axis of those names, and the range that they cover.

    A value joins its bar in frame `since`. The range also covers the values in `holding`.
    """
    bins, centres, heights = pile_up(np.array(list(samples.values())), holding)
    width, floor = bins[1] - bins[0], np.arange(len(samples))[:, None] + 0.45
    bars = boxes(
        *(centres - width / 2, floor, centres + width / 2),
        floor - 0.72 * heights / heights.max(axis=1, keepdims=True),
        since=since,
        legend=False,
        **looks(list(samples), colours),
    )
    return (bins[0] - width, bins[-1] + width), [bars]
