"""The pictures that the views of the descent page share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core import Status, Surface
from core.checks import Array
from core.experiments.descent.steps import Walk
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.controls import set_point
from pages._ui.maps import backdrop
from pages._ui.marks import Layer, line, points
from pages._ui.player import Clock
from pages._ui.theme import BLUE, GREY

STEP = Axis("Step", limits=(0, None), whole=True)


def padded(title: str, low: float, high: float) -> Axis:
    margin = 0.08 * (high - low)
    return Axis(title, limits=(low - margin, high + margin))


def ground(surface: Surface, walks: Sequence[Walk] = ()) -> tuple[Axis, Axis, list[Layer]]:
    """The axes and the backdrop: the graph of a curve, or the contours of a surface."""
    if surface.variables == 2:
        return backdrop(surface.formula, surface.centre, surface.radius)
    ends = [walk.trace.losses[-1] for walk in walks if _calm(walk) and not walk.left_domain]
    (x,), up = surface.grid(401), padded("f(x)", *surface.heights(*ends))
    curve = graph(x, surface.formula.value(x[None]), up, colour=GREY, width=2.5)
    return Axis("x", limits=(x[0], x[-1])), up, [curve]


def graph(x: Array, y: Array, up: Axis, **options: Any) -> Layer:
    """A curve that breaks where it is far off the chart, so no line is drawn across a pole."""
    low, high = up.span(y)
    return line(x, np.where(np.abs(y - (low + high) / 2) < high - low, y, np.nan), **options)


def draw(title: str, surface: Surface, *parts: Any, clickable: bool = True, **options: Any) -> None:
    """A chart on `ground`'s axes, where a click moves the start."""

    on_click = (lambda *point: set_point(*point[: surface.variables])) if clickable else None
    chart(title, *parts, true_aspect=surface.variables == 2, on_click=on_click, **options)


def spots(walk: Walk, steps: ArrayLike) -> Array:
    """Where the run is on `ground` at those steps, as a row of x and a row of y."""
    drawn = np.column_stack([walk.trace.weights, walk.trace.losses])[:, :2]
    return at(drawn, steps).T


def at(rows: Array, steps: ArrayLike) -> Array:
    """The rows for those steps. A run that has ended stays where it is."""
    return np.asarray(rows[np.minimum(np.asarray(steps, dtype=int), len(rows) - 1)])


def trail(clock: Clock, x: ArrayLike, y: ArrayLike, colour: str = BLUE, **name: Any) -> list[Layer]:
    """The places visited so far, joined up, behind a large dot."""
    return [
        line(x, y, colour=colour, width=1.2, since=clock.frames, **name),
        points(x, y, colour=colour, size=22, since=clock.frames),
        points(x, y, colour=colour, size=110, only=clock.frames),
    ]


def history(
    title: str,
    up: Axis,
    clock: Clock,
    curves: ArrayLike,
    names: Sequence[str],
    colours: Sequence[str],
    *,
    legend: bool = False,
) -> None:
    """Curves against the step: whole but faint, and firm as far as the clock."""
    looks: dict[str, Any] = {"series": np.c_[list(names)], "colour": np.c_[list(colours)]}
    x, curves = clock.values, until_gone(up, np.asarray(curves))
    layers = [
        line(x, curves, opacity=0.3, legend=False, **looks),
        line(x, curves, since=clock.frames, legend=legend, **looks),
        points(x, curves, only=clock.frames, legend=False, **looks),
    ]
    alt = f"{title}, against the step, following the player."
    chart(title, STEP, up, layers, alt=alt, clock=clock)


def until_gone(up: Axis, curves: Array) -> Array:
    """End each curve as it leaves the chart for good, or its swings would draw a fence."""
    low, high = up.span(curves)
    outside = (curves < low) | (curves > high)
    gone = np.logical_and.accumulate(outside[..., ::-1], axis=-1)[..., ::-1]
    return np.where(gone.cumsum(axis=-1) > 1, np.nan, curves)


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
