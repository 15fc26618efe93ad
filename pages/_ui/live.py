"""The two live charts that most views have: the loss curves and the weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .axes import Axis
from .charts import SMALL, chart
from .marks import Layer, boxes, line, points
from .player import Clock
from .theme import BLUE, INK


def curves(
    clock: Clock, values: Mapping[str, ArrayLike], colours: Sequence[str], *, legend: bool = True
) -> list[Layer]:
    """Named curves with a value for each frame, which grow with the clock behind a dot.

    A curve with fewer values than there are frames ends early.
    """
    rows = np.full((len(values), len(clock.values)), np.nan)
    for row, curve in zip(rows, values.values(), strict=True):
        row[: np.size(curve)] = curve
    series, colour = np.array(list(values))[:, None], np.array(colours)[:, None]
    return [
        line(clock.values, rows, series=series, colour=colour, since=clock.frames, legend=legend),
        points(clock.values, rows, series=series, colour=colour, only=clock.frames, legend=False),
    ]


def weight_bars(
    clock: Clock,
    weights: ArrayLike,
    names: Sequence[str],
    *,
    title: str = "Weights",
    colour: ArrayLike = BLUE,
    log: bool = False,
    limit: float | None = None,
    sideways: bool = False,
    height: int = SMALL,
) -> None:
    """A bar for each weight, from `weights` of shape (frames, d). An exact zero is a ring.

    `log` shows magnitudes on a log scale, `limit` caps the axis, and `sideways` suits long names.
    """
    values = np.asarray(weights, dtype=float)
    zero = values == 0
    if log:
        values = np.abs(values)
        top = limit or max(2 * float(np.nanmax(values)), 1e-30)
        base = max(float(values[values > 0].min(initial=top)) / 10, min(top / 1e4, 1e-3))
        size = Axis("Magnitude", "log", (base, top))
    else:
        base = 0.0
        size = Axis("Weight", limits=(-limit, limit) if limit else (None, None))
    place, frame = np.arange(len(names)), clock.frames[:, None]
    at, which = np.nonzero(zero)
    bar: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike] = (
        place - 0.38,
        base,
        place + 0.38,
        values,
    )
    ring: tuple[ArrayLike, ArrayLike] = which, base
    axes = Axis("", names=names, reverse=sideways), size
    if sideways:
        bar, ring, axes = (bar[1], bar[0], bar[3], bar[2]), ring[::-1], axes[::-1]
    chart(
        title,
        *axes,
        [
            boxes(*bar, series=names, colour=colour, only=frame, legend=False),
            points(*ring, size=28, hollow=True, colour=INK, only=at, tip="exactly 0"),
        ],
        alt=f"{title}: one bar for each, following the player. A ring marks an exact zero.",
        clock=clock,
        height=height,
        table=lambda: (
            {f"at {clock.name}": clock.values}
            | dict(zip(names, np.transpose(weights), strict=True))
        ),
    )
