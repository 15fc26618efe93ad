"""The race on a wireframe of the surface, which the browser projects as it is dragged."""

from dataclasses import replace

import numpy as np

from core.charts import Axis, Chart, Layer, Picture
from core.charts.colours import GREY
from core.charts.marks import labels, line, note, points
from core.checks import Array
from core.experiments.race.race import Race, run
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask

WIRES = 25
_DRAG = "[pointerdown, window:pointerup] > window:pointermove!"
_TURNS = [
    {
        "name": "yaw",
        "value": -0.5,
        "on": [{"events": _DRAG, "update": "yaw + event.movementX / 100"}],
    },
    {
        "name": "pitch",
        "value": 0.55,
        "on": [{"events": _DRAG, "update": "clamp(pitch + event.movementY / 100, 0, PI / 2)"}],
    },
]
_PROJECTION = [
    {"calculate": "datum.u * cos(yaw) - datum.v * sin(yaw)", "as": "x"},
    {
        "calculate": (
            "(datum.u * sin(yaw) + datum.v * cos(yaw)) * sin(pitch) + datum.h * cos(pitch)"
        ),
        "as": "y",
    },
]


def _in_space(layer: Layer, u: Array, v: Array, height: Array, tip: str = "") -> Layer:
    """`layer`, with its points at (u, v, height) in a cube from −1 to 1."""
    columns = layer.columns | {"u": u, "v": v, "h": height, "tip": np.array(tip)}
    return replace(layer, columns=columns, extra={"transform": _PROJECTION})


def picture(race: Race) -> Picture:
    surface = charts.in_view(race)
    grid = surface.grid(WIRES**2)
    losses = race.track.problem(grid).value(grid).reshape(WIRES, WIRES)
    low, middle, high = np.quantile(losses[np.isfinite(losses)], [0, 0.5, 1])

    def lift(loss: Array) -> Array:
        """Heights from −0.6 to 0.6, with very steep walls compressed so that the floor shows."""
        unit = (middle - low) or 1
        with np.errstate(over="ignore"):
            share = np.arcsinh((loss - low) / unit) / (np.arcsinh((high - low) / unit) or 1)
        return np.asarray(np.clip(1.2 * share - 0.6, -3, 3))

    u, v = np.meshgrid(*[np.linspace(-1, 1, WIRES)] * 2)
    wire = line(0, 0, width=0.7, colour=GREY, opacity=0.7, group=np.arange(WIRES)[:, None], data={})
    mesh = dict(zip(("x", "y", "Loss"), [*grid.reshape(2, WIRES, WIRES), losses], strict=True))
    floor = np.array(-0.6)
    ends = np.array([0.0, 1.12]), np.array([-1.12, 0.0]), floor
    edges = np.array([-1.0, 1.0, 1.0]), np.array([-1.0, -1.0, 1.0]), floor
    layers = [
        note("Drag to turn the surface", corner="bottom right", opacity=0.7),
        _in_space(line(0, 0, width=1, colour=GREY, data={}), *edges, "the axes"),
        _in_space(replace(wire, data=mesh), u, v, lift(losses), "the loss"),
        _in_space(wire, u.T, v.T, lift(losses).T, "the loss"),
        _in_space(labels(0, 0, ["x", "y"]), *ends),
    ]

    clock = charts.race_clock(race)
    paths = charts.at_frames(clock, [racer.trace.weights for racer in race.racers])
    across, along = np.clip((paths - surface.centre) / surface.radius, -9, 9).transpose(2, 0, 1)
    reached = charts.at_frames(clock, [racer.trace.losses for racer in race.racers])
    looks = charts.looks([racer.entry for racer in race.racers])
    fresh = np.where(charts.ended(clock, race.racers), np.nan, reached)
    places = {"x": paths[..., 0], "y": paths[..., 1], "Loss": fresh}
    for layer in (
        line(0, 0, since=clock.frames, data=places, **looks),
        points(0, 0, size=80, only=clock.frames, data={}, **looks),
    ):
        layers.append(_in_space(layer, across, along, lift(reached), "its path"))
    relief = Chart(
        "In 3-D",
        Axis("", limits=(-1.45, 1.45)),
        Axis("", limits=(-1.15, 1.25)),
        layers,
        alt="A wireframe of the loss in three dimensions, with each optimizer's path on it.",
        true_aspect=True,
        params=_TURNS,
    )
    return Picture(clock, relief, [charts.loss_chart(clock, race), charts.size_chart(clock, race)])


VIEW = View(
    question="What does the landscape look like?",
    ask=ask,
    compute=run,
    verdict=words.verdict,
    picture=picture,
    extra=words.standings,
    explain=words.explain,
    sources=listing.sources,
    readings=listing.readings,
    presets={name: {"problem": name} for name in ("Saddle", "Several minima", "Cliff", "Ring")},
)
