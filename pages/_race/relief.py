"""The race on a lit surface, which the browser projects as it is dragged."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.charts import Axis, Chart, Layer, Picture
from core.charts.colours import CASING, GREY, TERRAIN, on_terrain, shade
from core.charts.maps import WEIGHTS
from core.charts.marks import hint, labels, line, points, polygon
from core.checks import Array
from core.experiments.race.race import Race, run
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask

TILES = 44
"""Along each side of the surface."""
FLOOR = -0.42
SUN = np.array([-0.55, -0.3, 0.78])
_DRAG = "[pointerdown, window:pointerup] > window:pointermove!"
_TURNS = [
    {
        "name": "yaw",
        "value": -1.1,
        "on": [{"events": _DRAG, "update": "yaw + event.movementX / 100"}],
    },
    {
        "name": "pitch",
        "value": 0.7,
        "on": [{"events": _DRAG, "update": "clamp(pitch + event.movementY / 100, 0.2, PI / 2)"}],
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
_PIXELS = {
    "unit": "scale('x', 1) - scale('x', 0)",
    "rise": "unit * cos(pitch)",
    "ux": f"unit * cos(yaw) * {2 / TILES}",
    "vx": f"-unit * sin(yaw) * {2 / TILES}",
    "uy": f"-unit * sin(yaw) * sin(pitch) * {2 / TILES}",
    "vy": f"-unit * cos(yaw) * sin(pitch) * {2 / TILES}",
}
"""How far the screen moves for a unit of height, and along each edge of a tile."""
_TILE = [
    {"calculate": "scale('x', 0) + datum.i * ux + datum.j * vx", "as": "x"},
    {"calculate": "scale('y', 0) + datum.i * uy + datum.j * vy", "as": "y"},
    {
        "calculate": (
            "[[datum.x, datum.y - datum.a * rise], [datum.x + ux, datum.y + uy - datum.b * rise],"
            " [datum.x + ux + vx, datum.y + uy + vy - datum.c * rise],"
            " [datum.x + vx, datum.y + vy - datum.d * rise]]"
        ),
        "as": "corners",
    },
    # Tiles of one colour make one shape, since a browser revisits each shape in every frame.
    {
        "aggregate": [{"op": "values", "field": "corners", "as": "tiles"}],
        "groupby": ["colour", "key"],
    },
    {
        "calculate": "{type: 'MultiLineString', coordinates: pluck(datum.tiles, 'corners')}",
        "as": "outline",
    },
]


def _in_space(layer: Layer, u: Array, v: Array, height: Array, tip: str = "") -> Layer:
    """`layer`, with its points at (u, v, height) in a cube from −1 to 1."""
    columns = layer.columns | {"u": u, "v": v, "h": height, "tip": np.array(tip)}
    return replace(layer, columns=columns, extra={"transform": _PROJECTION})


def _tiles(heights: Array, data: dict[str, Array]) -> Layer:
    """The surface, coloured by height as a map is, and brighter where it faces the sun."""
    corners = np.array([heights[:-1, :-1], heights[:-1, 1:], heights[1:, 1:], heights[1:, :-1]])
    j, i = np.nonzero(np.isfinite(corners).all(axis=0))
    # Seen from above, only a higher tile can hide another. So one order serves every view.
    order = corners[:, j, i].sum(axis=0).argsort()
    j, i = j[order], i[order]
    a, b, c, d = corners[:, j, i]
    normal = np.array([a + d - b - c, a + b - c - d, np.full(len(a), 4 / TILES)])
    facing = (SUN @ normal / np.linalg.norm(normal, axis=0)).clip(0)
    below = np.searchsorted(a + b + c + d, a + b + c + d) / len(a)  # The share of lower tiles.
    light = 0.55 + 0.5 * facing + 0.22 * facing**12
    colour = shade(0.1 + 0.85 * np.floor(40 * below) / 40, TERRAIN, np.round(20 * light) / 20)
    paint = {"field": "colour", "type": "nominal", "scale": None}
    places = {"i": i - TILES // 2, "j": j - TILES // 2, "a": a, "b": b, "c": c, "d": d}
    return Layer(
        # Vega redraws a shape only if one of its properties changes, so an unused one follows it.
        {
            "type": "geoshape",
            "strokeWidth": 1,
            "strokeJoin": "bevel",
            "text": {"expr": "datum.outline"},
        },
        # Under another key a new surface gets new shapes, which are drawn in its own order.
        places | {"colour": colour, "key": np.array((i + TILES * j) @ a)},
        data,
        extra={
            "transform": _TILE,
            "projection": {"type": "identity", "scale": 1, "translate": [0, 0]},
            "encoding": {
                "shape": {"field": "outline", "type": "geojson"},
                "fill": paint,
                "stroke": paint,
            },
        },
    )


def picture(race: Race) -> Picture:
    surface = charts.in_view(race)
    grid = surface.grid((TILES + 1) ** 2)
    losses = np.asarray(race.track.problem(grid).value(grid))
    low, middle, high = np.quantile(losses[np.isfinite(losses)], [0, 0.5, 1])

    def lift(loss: Array) -> Array:
        """Heights from the floor up, with very steep walls compressed so that the bottom shows."""
        unit = (middle - low) or 1
        with np.errstate(over="ignore"):
            share = np.arcsinh((loss - low) / unit) / (np.arcsinh((high - low) / unit) or 1)
        return np.asarray(np.clip(FLOOR * (1 - 2 * share), -3, 3))

    floor = np.array(FLOOR - 0.03)
    edges = np.array([-1.0, 1.0, 1.0, -1.0]), np.array([-1.0, -1.0, 1.0, 1.0]), floor
    layers = [
        _in_space(polygon(0, 0, colour=GREY, data={}), *edges, "the plane of the weights"),
        _in_space(labels(0, 0, WEIGHTS, size=15), np.array([0, 1.12]), np.array([-1.12, 0]), floor),
        _tiles(lift(losses).reshape(TILES + 1, -1), {"x": grid[0], "y": grid[1], "Loss": losses}),
        hint("Drag to turn the surface"),
    ]

    clock = charts.race_clock(race)
    paths = charts.at_frames(clock, [racer.trace.weights for racer in race.racers])
    across, along = np.clip((paths - surface.centre) / surface.radius, -9, 9).transpose(2, 0, 1)
    reached = charts.at_frames(clock, [racer.trace.losses for racer in race.racers])
    looks = charts.looks([racer.entry for racer in race.racers])
    looks["colour"] = on_terrain(looks["colour"])
    fresh = np.where(charts.ended(clock, race.racers), np.nan, reached)
    places = {"x": paths[..., 0], "y": paths[..., 1], "Loss": fresh}
    edge: dict[str, Any] = looks | {"colour": CASING, "opacity": 0.75, "legend": False, "data": {}}
    for layer in (
        line(0, 0, width=4.4, since=clock.frames, **edge),
        line(0, 0, width=2.4, since=clock.frames, data=places, **looks),
        points(0, 0, size=120, only=clock.frames, data={}, **looks),
    ):
        layers.append(_in_space(layer, across, along, lift(reached), "its path"))
    relief = Chart(
        "In 3-D",
        Axis("", limits=(-1.42, 1.42)),
        Axis("", limits=(-1.23, 1.2)),
        layers,
        alt="The loss as a lit surface in three dimensions, with each optimizer's path on it.",
        true_aspect=True,
        params=[*_TURNS, *({"name": name, "expr": expr} for name, expr in _PIXELS.items())],
    )
    return Picture(clock, relief, [charts.loss_chart(clock, race)])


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
