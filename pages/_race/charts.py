"""The charts that several views of the race share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import Status, Surface
from core.charts import Axis, Clock, Layer
from core.charts.colours import OPTIMIZER_COLOURS
from core.charts.marks import line, note, points
from core.checks import Array
from core.experiments.frames import at_steps, frame_steps
from core.experiments.race.race import Race, Racer
from core.experiments.race.track import Entry, Track
from pages._ui import live
from pages._ui.charts import SMALL, chart
from pages._ui.live import STEP
from pages._ui.maps import backdrop, minimum_mark, start_mark
from pages._ui.player import player

CLICK_HINT = note("Click to move the start", corner="bottom right", opacity=0.7)


def start_clock(race: Race, autoplay: bool = False) -> Clock:
    last = max(racer.trace.steps for racer in race.racers)
    return player("Step", frame_steps(last, 900 // max(len(race.racers), 6)), autoplay=autoplay)


def at_frames(clock: Clock, runs: Sequence[Array]) -> Array:
    """Each run's rows at the clock's steps."""
    return np.array([at_steps(rows, clock.values) for rows in runs])


def looks(entries: Sequence[Entry]) -> dict[str, Any]:
    return live.looks([e.name for e in entries], [OPTIMIZER_COLOURS[e.kind] for e in entries])


def lines(entries: Sequence[Entry], x: Any, y: Array, **options: Any) -> list[Layer]:
    """A line for each racer. A second copy of an optimizer has its colour, dashed."""
    second = np.array([entry.second for entry in entries])
    x, y = np.broadcast_arrays(x, y)
    return [
        line(
            x[rows],
            y[rows],
            dashed=dashed,
            **{k: v[rows] for k, v in looks(entries).items()},
            **options,
        )
        for dashed, rows in ((False, ~second), (True, second))
        if rows.any()
    ]


def trails(
    clock: Clock,
    entries: Sequence[Entry],
    x: Any,
    y: Array,
    legend: bool = False,
    size: float = 35,
    preview: bool = False,
) -> list[Layer]:
    """Lines that grow with the clock, each behind a dot. `preview` shows them whole, faintly."""
    return [
        *(lines(entries, x, y, opacity=0.35, legend=False) if preview else []),
        *lines(entries, x, y, since=clock.frames, legend=legend, width=1.7),
        points(x, y, only=clock.frames, size=size, legend=False, **looks(entries)),
    ]


def surface_of(track: Track) -> Surface:
    assert isinstance(track.ground, Surface)
    return track.ground


def ground(track: Track) -> tuple[Axis, Axis, list[Layer]]:
    """The axes and the backdrop of the map: contours, known minima and the start."""
    surface = surface_of(track)
    minima = np.reshape(() if track.regularizer.lam else surface.minima, (-1, 2))
    x, y, layers = backdrop(track.objective, surface.centre, surface.radius, track.regularizer)
    return (
        x,
        y,
        [
            *layers,
            minimum_mark(minima[:, 0], minima[:, 1], "a lowest point"),
            start_mark(*track.start),
        ],
    )


def loss_chart(
    clock: Clock,
    race: Race,
    pinned: Race | None = None,
    *,
    height: int = SMALL,
    preview: bool = False,
) -> None:
    def gaps(racers: list[Racer]) -> Array:
        return _until_the_end(clock, racers, [r.trace.losses - (race.lowest or 0) for r in racers])

    values = gaps(race.racers)
    title, axis = "Loss", Axis("Loss", "symlog")
    if race.lowest is not None:
        title = "Loss above the lowest known" if height == SMALL else title
        # A run that explodes leaves the chart, and does not flatten the rest.
        top = max(float(values[0, 0]), 1e-9)
        axis = Axis(
            "Gap" if height == SMALL else "Gap to the lowest known loss",
            "log",
            (None, min(max(np.nanmax(values), top) * 2, top * 1e3)),
            decades=9,
        )
    layers = trails(clock, _entries(race), clock.values, values, height > SMALL, preview=preview)
    if pinned:
        layers += lines(
            _entries(pinned), clock.values, gaps(pinned.racers), opacity=0.3, legend=False
        )
    alt = "Each racer's loss against the step, growing with the player."
    chart(
        title, STEP, axis, layers, alt=alt, clock=clock, height=height, table=lambda: traces(race)
    )


def size_chart(clock: Clock, race: Race) -> None:
    sizes = [racer.norms for racer in race.racers]
    calm = [
        s.max()
        for s, r in zip(sizes, race.racers, strict=True)
        if r.trace.status is not Status.DIVERGED
    ]
    top = 1.15 * max(calm, default=3 * race.track.distance) or 1
    layers = trails(clock, _entries(race), clock.values, _until_the_end(clock, race.racers, sizes))
    alt = "The length of each racer's weight vector against the step, growing with the player."
    axis = Axis("‖w‖", limits=(0, top))
    chart(
        "Size of the weights", STEP, axis, layers, alt=alt, clock=clock, table=lambda: traces(race)
    )


def traces(race: Race) -> dict[str, NDArray[Any]]:
    """Every step of every racer, for the download."""
    runs = [racer.trace for racer in race.racers]
    weights = np.vstack([trace.weights for trace in runs])
    return {
        "racer": np.repeat([e.name for e in _entries(race)], [len(trace.losses) for trace in runs]),
        "step": np.hstack([np.arange(len(trace.losses)) for trace in runs]),
        "loss": np.hstack([trace.losses for trace in runs]),
    } | dict(zip(weight_names(race.track), weights.T, strict=True))


def weight_names(track: Track) -> list[str]:
    if isinstance(track.ground, Surface):
        return ["x", "y"]
    names, classes = [*track.ground.features, "(intercept)"], track.ground.classes
    return [f"{name} → {k}" for k in classes for name in names] if len(classes) > 2 else names


def _entries(race: Race) -> list[Entry]:
    return [racer.entry for racer in race.racers]


def _until_the_end(clock: Clock, racers: list[Racer], runs: list[Array]) -> Array:
    """Values at the clock's steps, and NaN after the first frame past a racer's end."""
    before = np.concatenate([[-1], clock.values[:-1]])
    ended = before >= np.array([racer.trace.steps for racer in racers])[:, None]
    return np.where(ended, np.nan, at_frames(clock, runs))
