"""The charts that several views of the race share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core import Status, Surface
from core.charts import Axis, Chart, Clock, Layer, live
from core.charts.colours import OPTIMIZER_COLOURS, SKY
from core.charts.live import STEP
from core.charts.maps import WEIGHTS, backdrop, minimum_mark, start_mark
from core.charts.marks import hint, line, points
from core.checks import Array
from core.experiments.frames import at_steps, frame_steps
from core.experiments.race.race import Race, Racer
from core.experiments.race.track import Entry, Track
from pages._ui.surfaces import start_handle


def race_clock(race: Race) -> Clock:
    last = max(racer.trace.steps for racer in (*race.racers, *rivals(race)))
    return Clock("Step", frame_steps(last, 900 // max(len(race.racers) + len(rivals(race)), 6)))


def rivals(race: Race) -> list[Racer]:
    """The pinned race's racers, if it ran on the same function or table."""
    if race.pinned is None:
        return []
    now, then = race.track, race.pinned.track
    same = now.ground is then.ground or now.objective == then.objective
    return race.pinned.racers if same else []


def at_frames(clock: Clock, runs: Sequence[Array]) -> Array:
    """Each run's rows at the clock's steps."""
    return np.array([at_steps(rows, clock.values) for rows in runs])


def colour_of(entry: Entry) -> str:
    return OPTIMIZER_COLOURS.get(str(entry.kind), SKY)


def looks(entries: Sequence[Entry], suffix: str = "") -> dict[str, Any]:
    return live.looks([e.name + suffix for e in entries], [colour_of(e) for e in entries])


def lines(
    entries: Sequence[Entry], x: Any, y: Array, suffix: str = "", **options: Any
) -> list[Layer]:
    """A line for each racer. A second copy of an optimizer has its colour, dashed."""
    second = np.array([entry.second for entry in entries])
    x, y = np.broadcast_arrays(x, y)
    return [
        line(
            x[rows],
            y[rows],
            dashed=dashed,
            **{k: v[rows] for k, v in looks(entries, suffix).items()},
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
    ended: ArrayLike = False,
    legend: bool = False,
    size: float = 35,
    width: float = 1.7,
) -> list[Layer]:
    """Lines that grow with the clock until they have `ended`, each behind a dot that stays."""
    drawn = np.where(ended, np.nan, y)
    return [
        *lines(entries, x, drawn, since=clock.frames, legend=legend, width=width),
        points(x, y, only=clock.frames, size=size, legend=False, data={}, **looks(entries)),
    ]


def ended(clock: Clock, racers: Sequence[Racer]) -> NDArray[np.bool_]:
    """For each racer and frame, whether an earlier frame already shows its last step."""
    before = np.concatenate([[-1], clock.values[:-1]])
    return np.asarray(before >= np.array([racer.trace.steps for racer in racers])[:, None])


def _tracks(
    clock: Clock, race: Race, places: Callable[[Racer], ArrayLike], **options: Any
) -> list[Layer]:
    """The racers' trails over the pinned race's faint lines. `places` gives rows of x and y."""
    layers: list[Layer] = []
    for racers in filter(None, [rivals(race), race.racers]):
        x, y = at_frames(clock, [np.transpose(places(r)) for r in racers]).transpose(2, 0, 1)
        entries, over = [racer.entry for racer in racers], ended(clock, racers)
        if racers is race.racers:
            layers += trails(clock, entries, x, y, over, **options)
        else:
            drawn = np.where(over, np.nan, y)
            layers += lines(entries, x, drawn, ", pinned", opacity=0.3, legend=False)
    return layers


def surface_of(track: Track) -> Surface:
    assert isinstance(track.ground, Surface)
    return track.ground


def in_view(race: Race) -> Surface:
    """The surface, widened to hold the paths but for what explodes or falls without end."""
    held = [race.track.start[None]]
    for trace in (racer.trace for racer in (*race.racers, *rivals(race))):
        if race.lowest is not None and trace.status is not Status.DIVERGED:
            held.append(trace.weights[trace.losses <= trace.losses[0]])
    return surface_of(race.track).holding(np.vstack(held))


def ground(track: Track, surface: Surface) -> tuple[Axis, Axis, list[Layer]]:
    """The axes and the backdrop of a map of `surface`: contours, known minima and the start."""
    minima = np.reshape(() if track.regularizer.lam else surface.minima, (-1, 2))
    x, y, layers = backdrop(track.objective, surface.centre, surface.radius, track.regularizer)
    marks = minimum_mark(minima[:, 0], minima[:, 1], "a global minimum"), start_mark(*track.start)
    return x, y, [*layers, *marks]


def map_chart(clock: Clock, race: Race, draggable: bool = True) -> Chart:
    x, y, layers = ground(race.track, in_view(race))
    layers += _tracks(
        clock, race, lambda racer: racer.trace.weights.T, legend=True, size=130, width=2.4
    )
    return Chart(
        "Paths" if draggable else "A race down a ravine",
        x,
        y,
        [*layers, hint("Drag the start")] if draggable else layers,
        alt="A contour map of the loss, with each optimizer's path from the start.",
        true_aspect=True,
        handles=[start_handle(*race.track.start)] if draggable else [],
    )


def loss_chart(clock: Clock, race: Race, *, main: bool = False, preview: bool = False) -> Chart:
    def gaps(racer: Racer) -> Array:
        return racer.trace.losses - (race.lowest or 0)

    title, axis = "Loss", Axis("Loss", "symlog")
    if race.lowest is not None:
        title = title if main else "Loss above the lowest known"
        # A run that explodes leaves the chart, and does not flatten the rest.
        start, peak = max(gaps(race.racers[0])[0], 1e-9), max(gaps(r).max() for r in race.racers)
        top = min(2 * max(peak, start), 1e3 * start)
        axis = Axis("Gap to the lowest known loss" if main else "Gap", "log", (None, top), 9)
    layers = _tracks(clock, race, lambda racer: _by_step(gaps(racer)), legend=main)
    if preview:
        whole = at_frames(clock, [gaps(racer) for racer in race.racers])
        layers += lines(
            [r.entry for r in race.racers], clock.values, whole, opacity=0.3, legend=False
        )
    alt = "Each racer's loss against the step, growing with the player."
    return Chart(title, STEP, axis, layers, alt=alt)


def size_chart(clock: Clock, race: Race) -> Chart:
    calm = [r.norms.max() for r in race.racers if r.trace.status is not Status.DIVERGED]
    top = 1.15 * max(calm, default=3 * race.track.distance) or 1
    layers = _tracks(clock, race, lambda racer: _by_step(racer.norms))
    alt = "The length of each racer's weight vector against the step, growing with the player."
    return Chart("Size of the weights", STEP, Axis("‖w‖", limits=(0, top)), layers, alt=alt)


def _by_step(values: Array) -> Array:
    return np.array([np.arange(len(values)), values])


def weight_names(track: Track) -> list[str]:
    if isinstance(track.ground, Surface):
        return list(WEIGHTS)
    names, classes = [*track.ground.features, "(intercept)"], track.ground.classes
    return [f"{name} → {k}" for k in classes for name in names] if len(classes) > 2 else names
