"""The pictures that the views of the descent page share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core import Status, Surface
from core.charts import Axis, Chart, Layer
from core.charts.maps import WEIGHTS, backdrop
from core.charts.marks import band, hint, line
from core.checks import Array
from core.experiments.descent.steps import Walk
from core.experiments.frames import at_steps
from pages._ui.surfaces import start_handle

CURVE = "#a250c4"


def weight_names(surface: Surface) -> tuple[str, ...]:
    return ("w",) if surface.variables == 1 else WEIGHTS


def named(series: str) -> dict[str, Any]:
    """The options that name a layer in the download, but not in the legend."""
    return {"series": series, "legend": False}


def padded(title: str, low: float, high: float) -> Axis:
    margin = 0.08 * (high - low)
    return Axis(title, limits=(low - margin, high + margin))


def ground(surface: Surface, walks: Sequence[Walk] = ()) -> tuple[Axis, Axis, list[Layer]]:
    """The axes and the backdrop: the graph of a curve, or the contours of a surface."""
    if surface.variables == 2:
        return backdrop(surface.formula, surface.centre, surface.radius)
    ends = [walk.trace.losses[-1] for walk in walks if _calm(walk) and not walk.left_domain]
    (x,), up = surface.grid(401), padded("Loss L(w)", *surface.heights(*ends))
    curve = graph(
        x, surface.formula.value(x[None]), up, colour=CURVE, width=3.5, **named("Graph of the loss")
    )
    below = band(x, up.span(x)[0], curve.columns["y"], colour=CURVE, opacity=0.14, data={})
    return Axis("Weight w", limits=(x[0], x[-1])), up, [below, curve]


def graph(x: Array, y: Array, up: Axis, **options: Any) -> Layer:
    """A curve that breaks where it is far off the chart, so no line is drawn across a pole."""
    low, high = up.span(y)
    return line(x, np.where(np.abs(y - (low + high) / 2) < high - low, y, np.nan), **options)


def on_ground(
    title: str,
    surface: Surface,
    across: Axis,
    up: Axis,
    layers: Sequence[Layer],
    alt: str,
    dragged: str | None = "start",
) -> Chart:
    """A chart on `ground`'s axes, with a handle on the start unless nothing is `dragged`."""
    is_map = surface.variables == 2
    x, y, *_ = *surface.start, float(surface.formula.value(np.array(surface.start)))
    handles = [start_handle(x, y, "xy" if is_map else "x")] if dragged else []
    layers = [*layers, hint(f"Drag the {dragged}")] if dragged else layers
    return Chart(title, across, up, layers, alt=alt, true_aspect=is_map, handles=handles)


def spots(walk: Walk, steps: ArrayLike) -> Array:
    """Where the run is on `ground` at those steps, as a row of x and a row of y."""
    drawn = np.column_stack([walk.trace.weights, walk.trace.losses])[:, :2]
    return at_steps(drawn, steps).T


def calm_axis(title: str, runs: Sequence[Array], walks: Sequence[Walk]) -> Axis:
    """A run that explodes leaves the chart after its first steps, and flattens no other."""
    calm = [run for run, walk in zip(runs, walks, strict=True) if _calm(walk)]
    kept = np.concatenate([run[:6] for run in runs] + calm)
    if calm:
        reach = 2 * np.ptp(np.concatenate(calm))
        kept = kept.clip(min(map(np.min, calm)) - reach, max(map(np.max, calm)) + reach)
    return padded(title, *np.clip([kept.min(), kept.max()], -1e29, 1e29))


def _calm(walk: Walk) -> bool:
    exploded = walk.trace.status is Status.DIVERGED and not walk.left_domain
    return not exploded and walk.gain >= -1e-9
