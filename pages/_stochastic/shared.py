"""The controls and charts that the views of the stochastic page share."""

from typing import Any

import numpy as np

from core.charts import Axis, Clock, Layer
from core.charts.maps import backdrop, minimum_mark
from core.charts.marks import segments
from core.checks import Array
from core.experiments.stochastic.line import Line
from pages._ui import controls

RATES = [0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]


def noise() -> float:
    return controls.ladder("Noise", "noise", Line.noise, [0.0, 0.1, 0.25, 0.5, 1.0, 2.0])


def rows() -> int:
    return controls.ladder("Examples", "rows", Line.rows, [50, 100, 200, 500, 1000])


def bowl(line: Line, centre: Array, radius: float) -> tuple[Axis, Axis, list[Layer]]:
    """The axes and the contours of the training error over w and b."""
    return backdrop(line.excess, tuple(centre.tolist()), radius, titles=("Slope w", "Intercept b"))


def best_fit(line: Line) -> Layer:
    return minimum_mark(line.best[0], line.best[1], "the best fit")


def gap_axis(gaps: Array) -> Axis:
    """A run that explodes leaves the chart, and does not flatten the rest."""
    return Axis("Gap", "log", (None, min(2 * np.nanmax(gaps), 100 * gaps[0, 0])), decades=8)


def fitted_lines(clock: Clock, weights: Array, ends: tuple[float, float], **options: Any) -> Layer:
    """The line y = w·x + b at each frame, from weights of shape (..., frames, 2)."""
    w, b, (left, right) = weights[..., 0], weights[..., 1], ends
    return segments(left, w * left + b, right, w * right + b, only=clock.frames, **options)
