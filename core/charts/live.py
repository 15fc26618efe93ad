"""What most views draw on their clock: curves, bars and the weights."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Array
from ..experiments.frames import at_steps
from .axes import Axis
from .chart import Chart
from .clock import Clock
from .colours import BLUE, INK
from .marks import Layer, Options, boxes, line, points

STEP = Axis("Step", limits=(0, None), whole=True)


def looks(names: Sequence[str], colours: Sequence[str]) -> dict[str, Any]:
    """The options that give each row of a mark's values its own name and colour."""
    return {"series": np.array(names)[:, None], "colour": np.array(colours)[:, None]}


def curves(
    clock: Clock,
    values: Mapping[str, ArrayLike],
    colours: Sequence[str],
    *,
    legend: bool = True,
    preview: bool = False,
) -> list[Layer]:
    """Named curves with a value for each frame, which grow with the clock behind a dot.

    With `preview` each shows faintly from the start. One with too few values ends early.
    """
    rows = np.full((len(values), len(clock.values)), np.nan)
    for row, curve in zip(rows, values.values(), strict=True):
        row[: np.size(curve)] = curve
    each = looks(list(values), colours)
    return [
        *([line(clock.values, rows, opacity=0.4, legend=False, **each)] if preview else []),
        line(clock.values, rows, since=clock.frames, legend=legend, **each),
        points(clock.values, rows, only=clock.frames, legend=False, **each),
    ]


def trail(
    clock: Clock, x: ArrayLike, y: ArrayLike, colour: str = BLUE, legend: bool = False
) -> list[Layer]:
    """The places visited so far, joined up, behind a large dot."""
    now = clock.frames
    return [
        line(x, y, colour=colour, width=2, since=now, series="This run", legend=legend),
        points(x, y, colour=colour, size=22, since=now),
        points(x, y, colour=colour, size=110, only=now),
    ]


def history(
    title: str,
    up: Axis,
    clock: Clock,
    runs: Mapping[str, Array],
    colours: Sequence[str],
    legend: bool = False,
) -> Chart:
    """Each run's value at every step, as a curve that follows the clock."""
    shown = {name: until_gone(up, at_steps(run, clock.values)) for name, run in runs.items()}
    layers = curves(clock, shown, colours, legend=legend, preview=True)
    alt = f"{title}, against the step, following the player."
    return Chart(title, STEP, up, layers, alt=alt)


def until_gone(up: Axis, curve: Array) -> Array:
    """End a curve as it leaves the chart for good, or its swings would fill it."""
    low, high = up.span(curve)
    outside = (curve < low) | (curve > high)
    gone = np.logical_and.accumulate(outside[::-1])[::-1]
    return np.where(gone.cumsum() > 1, np.nan, curve)


def followed(
    clock: Clock, y: ArrayLike, size: float = 45, **options: Unpack[Options]
) -> list[Layer]:
    """Whole curves with a value for each frame, each with a dot that follows the clock."""
    dot: Options = {**options, "only": clock.frames, "legend": False}
    return [line(clock.values, y, **options), points(clock.values, y, size=size, **dot)]


def bars(
    names: Sequence[str],
    values: ArrayLike,
    *,
    base: float = 0,
    sideways: bool = False,
    **options: Unpack[Options],
) -> Layer:
    """A bar for each name, on an axis of those names."""
    low, high = np.arange(len(names)) - 0.38, np.arange(len(names)) + 0.38
    named, size = "yx" if sideways else "xy"
    data = {named: np.arange(len(names)), size: values}
    options = {"series": names, "legend": False, "data": data, **options}
    if sideways:
        return boxes(base, low, values, high, **options)
    return boxes(low, base, high, values, **options)


def zero_rings(x: ArrayLike, y: ArrayLike, frames: ArrayLike, size: float = 28) -> Layer:
    return points(x, y, size=size, hollow=True, colour=INK, only=frames, tip="exactly 0", data={})


def weight_chart(
    clock: Clock,
    weights: ArrayLike,
    names: Sequence[str],
    *,
    title: str = "Weights",
    colour: ArrayLike = BLUE,
    log: bool = False,
    limit: float | None = None,
    sideways: bool = False,
    height: int | None = None,
) -> Chart:
    """A bar for each weight, from `weights` of shape (frames, d). An exact zero is a ring.

    `log` shows magnitudes on a log scale, `limit` caps the axis, and `sideways` suits long names.
    """
    values = np.asarray(weights, dtype=float)
    zero = values == 0
    if log:
        values = np.abs(values)
        top = limit or max(2 * float(np.nanmax(values)), 1e-30)
        floor = max(values[values > 0].min(initial=top) / 10, min(top / 1e4, 1e-3))
        base = float(10 ** np.floor(np.log10(floor)))
        size = Axis("Magnitude", "log", (base, top))
    else:
        base = 0.0
        size = Axis("Weight", limits=(-limit, limit) if limit else (None, None))
    at, which = np.nonzero(zero)
    named, frame = Axis("", names=names, reverse=sideways), clock.frames[:, None]
    return Chart(
        title,
        *((size, named) if sideways else (named, size)),
        [
            bars(names, values, base=base, sideways=sideways, colour=colour, only=frame),
            zero_rings(base, which, at) if sideways else zero_rings(which, base, at),
        ],
        alt=f"{title}: one bar for each, following the player. A ring marks an exact zero.",
        height=height,
    )
