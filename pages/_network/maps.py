"""What a network predicts, drawn with its examples: one large map, or several side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core.charts import Axis, Chart, Clock, Layer
from core.charts.colours import BLUE, FIT, GREY, ORANGE, TRAINING, VALIDATION, palette, shade
from core.charts.handles import DataPoints
from core.charts.marks import labels, line, points
from core.checks import Array, Indices
from core.experiments.network import examples as sets
from core.experiments.network import plane
from core.experiments.network.examples import Examples
from core.experiments.network.training import Fit
from core.losses import softmax

from .film import GAP, Tints, by_step, film, signed_tints, tints

SIDE, SHEET = 72, 120
"""The pixels along a large map, and across a row of small ones."""
MOST_DRAWN, MOST_IN_PANEL = 300, 70
TINT = 0.36
SET_NAMES = np.array(["training", "validation", "test"])


def corners_of(fit: Fit) -> Array:
    return plane.window(fit.examples, generated=isinstance(fit.settings.data.source, str))


def prediction_chart(clock: Clock, fit: Fit, movable: DataPoints | None = None) -> Chart:
    examples, corners = fit.examples, corners_of(fit)
    x, y = (
        Axis(title, limits=(low, high))
        for title, low, high in zip(_titles(fit), *corners, strict=True)
    )
    is_curve = len(examples.features) == 1 and not examples.classes
    layers = [] if is_curve else [_map(clock, fit, corners)]
    for which in sets.VALIDATION, sets.TRAINING:
        rows = _drawn(fit, which, MOST_DRAWN // (1 + 2 * which))
        looks: dict[str, Any] = {"legend": which == sets.TRAINING} | _looks(examples, rows)
        if is_curve:
            looks = {"series": SET_NAMES[which].title(), "colour": (TRAINING, VALIDATION)[which]}
        at = plane.places(examples)[rows].T
        data = {"Set": SET_NAMES[which], "Example": rows + 1, "x": at[0], "y": at[1]}
        layers.append(points(*at, size=38 - 10 * which, hollow=bool(which), data=data, **looks))
    if is_curve:
        grid = np.array([np.linspace(corners[0, 0], corners[1, 0], 70), np.zeros(70)])
        curves = plane.outputs_at(fit, grid, -1)[0][:, 0]
        only = clock.frames[:, None]
        layers.append(line(grid[0], curves, only=only, width=3, colour=FIT, series="Network"))
    return Chart(
        "Its predictions",
        x,
        y,
        layers,
        points=movable,
        legend={} if examples.classes or is_curve else {"Low": BLUE, "High": ORANGE},
        alt="What the network predicts. Dots are training examples, and rings validation examples.",
    )


def _titles(fit: Fit) -> list[str]:
    features, generated = fit.examples.features, isinstance(fit.settings.data.source, str)
    if len(features) > 2:
        return ["First principal component", "Second principal component"]
    target = "y" if generated else "Target (standardized)"
    names = [name if generated else f"{name} (standardized)" for name in features]
    return [*names, "(examples spread out to be seen)" if fit.examples.classes else target][:2]


def _map(clock: Clock, fit: Fit, corners: Array) -> Layer:
    reach = corners + 0.04 * (corners - corners[::-1])  # The chart has a few pixels to spare.
    grid = plane.cell_centres(reach, SIDE)
    (scores,) = plane.outputs_at(fit, grid, -1)
    frames, data = _tinted(clock, fit.examples, scores)
    data = {"x": grid[0], "y": grid[1], **data}
    (x, y), (x2, y2) = reach
    return film(frames, x, y, x2, y2, TINT, series="Map", data=data)


def _tinted(clock: Clock, examples: Examples, scores: Array) -> tuple[Tints, dict[str, Any]]:
    """A map's pixels and the numbers that they stand for, from (frames, scores, ...)."""
    if scores.shape[1] == 1:
        strength = np.tanh(scores[:, 0] / (2 if examples.classes else 1))
        return signed_tints(strength), by_step("Score", clock, scores[:, 0])
    chances = softmax(scores.swapaxes(0, 1))
    winner, (second, first) = chances.argmax(axis=0), np.sort(chances, axis=0)[-2:]
    names = np.array(examples.classes, dtype=object)[winner]
    data = by_step("Class", clock, names) | by_step("Lead in probability", clock, first - second)
    return tints(winner, first - second), data


def _drawn(fit: Fit, which: int, most: int) -> Indices:
    """Some of a set that are in view. One of each class comes first, for the legend's order."""
    examples, (low, high), at = fit.examples, corners_of(fit), plane.places(fit.examples)
    wanted = (examples.sets == which) & ((low <= at) & (at <= high)).all(axis=1)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(wanted))
    first = np.unique(examples.y[rows], return_index=True)[1][: len(examples.classes)]
    return np.append(rows[first], np.delete(rows, first))[:most]


def _looks(examples: Examples, rows: Indices) -> dict[str, Any]:
    y = examples.y[rows]
    if examples.classes:
        return {"series": np.take(examples.classes, y), "colour": palette(y)}
    colour = shade(np.round((1 + np.tanh(y)) / 2, 1), (BLUE, GREY, ORANGE))
    return {"series": "Examples", "legend": False, "colour": colour}


def panels(
    title: str,
    clock: Clock,
    fits: Mapping[str, Fit],
    captions: Sequence[Sequence[str]],
    columns: int,
    alt: str,
) -> Chart:
    """A small map for each classifier, in reading order, under its caption for each frame."""
    first, rows = next(iter(fits.values())), len(fits) // columns
    corners, side, gap, head = corners_of(first), SHEET // columns, 2, 7
    wide, tall = side + gap, side + head
    # The chart's unit is the image's pixel.
    sheet = np.full((len(clock.values), (rows + 1) * tall, columns * wide), GAP, np.uint8)
    grid, drawn = plane.cell_centres(corners, side), _drawn(first, sets.TRAINING, MOST_IN_PANEL)
    at = plane.places(first.examples)[drawn]
    shares = (at - corners[0]) / (corners[1] - corners[0])
    down, across = np.divmod(np.arange(len(fits)), columns)
    left, bottom = across * wide, (rows - 1 - down) * tall
    scores = np.stack([plane.outputs_at(fit, grid, -1)[0] for fit in fits.values()], axis=2)
    frames, data = _tinted(clock, first.examples, scores)
    for panel, (x, y) in enumerate(zip(left, bottom + tall // 2, strict=True)):
        sheet[:, y : y + side, x : x + side] = frames[:, panel]
    titles, low = _titles(first), -(tall // 2)
    names = np.reshape(list(fits), (-1, 1, 1))
    data = {"Network": names, **dict(zip(titles, grid, strict=True)), **data}
    layers = [
        film(sheet, 0, low, sheet.shape[2], low + sheet.shape[1], TINT, series="Map", data=data),
        points(
            left[:, None] + side * shares[:, 0],
            bottom[:, None] + side * shares[:, 1],
            size=50 / rows,
            data=dict(zip(titles, at.T, strict=True)),
            **_looks(first.examples, drawn),
        ),
        labels(
            left[:, None] + side / 2,
            bottom[:, None] + side + head / 2.2,
            captions,
            size=13,
            only=clock.frames,
        ),
    ]
    axes = Axis("", limits=(0, columns * wide - gap)), Axis("", limits=(0, rows * tall))
    return Chart(title, *axes, layers, alt=alt)
