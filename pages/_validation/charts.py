"""The charts and words that the views share."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from core.charts import Layer
from core.charts.colours import GREEN, PINK, SKY
from core.charts.live import looks
from core.charts.marks import boxes
from core.checks import Array
from core.experiments.validation.histograms import pile_up

METHOD_COLOURS = {"Holdout": PINK, "Leave-one-out": SKY}


def method_colour(name: str) -> str:
    return METHOD_COLOURS.get(name, GREEN)


def off_by(estimate: float, truth: float) -> str:
    bias = estimate / truth - 1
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
    counted: str,
    since: ArrayLike | None = None,
    holding: Sequence[float] = (),
) -> tuple[tuple[float, float], list[Layer]]:
    """A histogram for each name, on a reversed axis of those names, and the range that they cover.

    `counted` says what each value belongs to. A value joins its bar in frame `since`. The range
    also covers the values in `holding`.
    """
    values = np.array(list(samples.values()))
    bins, centres, heights = pile_up(values, holding)
    width, floor = bins[1] - bins[0], np.arange(len(samples))[:, None] + 0.45
    each = looks(list(samples), colours)
    if since is not None:
        each["since"] = since
    bars = boxes(
        *(centres - width / 2, floor, centres + width / 2),
        floor - 0.72 * heights / heights.max(axis=1, keepdims=True),
        data={
            counted: 1 + np.arange(values.shape[1]),
            "Value": values,
            "x": centres,
            "Count so far": heights,
        },
        legend=False,
        **each,
    )
    return (bins[0] - width, bins[-1] + width), [bars]
