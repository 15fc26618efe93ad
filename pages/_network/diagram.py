"""The network drawn: a line for each weight, and a small picture of what each unit gives."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.charts import Axis, Chart, Clock, Layer
from core.charts.colours import BLUE, GREY, ORANGE
from core.charts.marks import labels, segments
from core.checks import Array
from core.experiments.network import plane
from core.experiments.network.training import Fit
from core.losses import softmax
from core.wording import shortened

from .film import GAP, Tints, by_step, film, signed_tints, tints
from .maps import corners_of

TILE, BETWEEN = 16, 4
"""A unit's picture and the gap below it, in the image's pixels."""
FEWEST_ROWS = 7


def diagram(clock: Clock, fit: Fit) -> Chart:
    sizes, features = fit.network.sizes.tolist(), shortened(fit.examples.features, 13)
    rows, last = max(*sizes[1:], FEWEST_ROWS), len(sizes) - 1
    heights = [(size - 1) / 2 - np.arange(size) for size in sizes]
    heights[0] = heights[0] * min(2, rows / sizes[0])
    margin = 0.08 + 0.022 * max(map(len, features))  # The share of the width for the names.
    x = Axis("", limits=(-last * margin / (0.9 - margin), last + last * 0.1 / (0.9 - margin)))
    y = Axis("", limits=(-rows / 2 - 0.2, rows / 2 + 0.2))
    # A picture is square, unless the layers stand too close for that.
    width = (
        f"min({TILE / (TILE + BETWEEN)} * (scale('y', 0) - scale('y', 1)),"
        " 0.45 * (scale('x', 1) - scale('x', 0)))"
    )
    size = 14 if len(features) < 4 else 11
    layers = [
        _weights(clock, fit, heights),
        *_pictures(clock, fit, rows),
        labels(0, heights[0], features, align="right", dx=-5, size=size),
    ]
    return Chart(
        "The network",
        x,
        y,
        layers,
        params=[{"name": "tile", "expr": width}],
        legend={"Positive": ORANGE, "Negative": BLUE, "0": GREY},
        alt="The network, from its features on the left to its output on the right. A thicker line "
        "is a larger weight, and each unit shows a small picture of its output.",
    )


def _names(fit: Fit) -> list[list[str]]:
    hidden, classes = fit.network.hidden, fit.examples.classes
    return [
        list(fit.examples.features),
        *([f"layer {i}, unit {j + 1}" for j in range(n)] for i, n in enumerate(hidden, start=1)),
        [f"score of {name}" for name in classes] if len(classes) > 2 else ["the output"],
    ]


def _weights(clock: Clock, fit: Fit, heights: list[Array]) -> Layer:
    """A row for each weight, with all its values in one text. The lines then change in place."""
    links = [
        (layer, y, y2, f"{source} → {target}")
        for layer, ((below, sources), (above, targets)) in enumerate(
            pairwise(zip(heights, _names(fit), strict=True))
        )
        for y2, target in zip(above, targets, strict=True)
        for y, source in zip(below, sources, strict=True)
    ]
    x, y, y2, names = map(np.array, zip(*links, strict=True))
    data = by_step("Value", clock, fit.flat)
    layer = segments(x, y, x + 1, y2, series=names, tip="", legend=False, data=data)
    values = [" ".join(f"{w:.2g}" for w in history) for history in fit.flat.T.tolist()]
    return replace(
        layer,
        columns=layer.columns | {"values": np.array(values)},
        mark=layer.mark
        | {
            "stroke": {"expr": f"datum.w > 0 ? '{ORANGE}' : datum.w < 0 ? '{BLUE}' : '{GREY}'"},
            "strokeDash": {"expr": "datum.w ? [] : [2, 3]"},
            "strokeWidth": {"expr": "0.7 + 4 * abs(datum.w) / (2.5 + abs(datum.w))"},
            "strokeOpacity": {"expr": "datum.w ? min(0.9, 0.35 + abs(datum.w) / 3) : 0.55"},
            "xOffset": {"expr": "datum.x ? tile / 2 : 0"},
            "x2Offset": {"expr": "-tile / 2"},
        },
        extra={
            "transform": [
                {"calculate": "toNumber(split(datum.values, ' ')[clock])", "as": "w"},
                {"calculate": "'weight ' + datum.w", "as": "tip"},
            ]
        },
    )


def _pictures(clock: Clock, fit: Fit, rows: int) -> list[Layer]:
    """A film for each layer, whose frames are its units' pictures, one above another."""
    grid = plane.cell_centres(corners_of(fit), TILE)
    is_curve = len(fit.examples.features) == 1 and not fit.examples.classes
    height, layers = (rows + 2) * (TILE + BETWEEN), []
    for depth, outputs in enumerate(plane.outputs_at(fit, grid), start=1):
        values = _from_minus_1_to_1(fit, depth, outputs)
        if is_curve:  # The area between 0 and the unit's curve.
            level = np.linspace(-1, 1, TILE)[:, None]
            values = 0.85 * np.sign(values) * (values * level >= level**2)
        tiles: Tints = signed_tints(values)
        if depth > len(fit.network.hidden) and outputs.shape[1] > 1:
            tiles = tints(np.arange(outputs.shape[1])[:, None, None], values)
        spaced = np.pad(tiles[:, ::-1], [(0, 0), (0, 0), (BETWEEN // 2,) * 2, (0, 0)])
        column = spaced.reshape(len(tiles), -1, TILE)
        ends = ((height - column.shape[1]) // 2,) * 2
        frames = np.pad(column, [(0, 0), ends, (0, 0)], constant_values=GAP)
        data = {"Unit": np.reshape(_names(fit)[depth], (-1, 1, 1))}
        data |= {"Across": grid[0], "Up": grid[1]} | by_step("Value", clock, outputs)
        edge = rows / 2 + 1
        layer = film(frames, depth, -edge, depth, edge, 1, series="Output of a unit", data=data)
        columns = {name: cells for name, cells in layer.columns.items() if name != "x2"}
        mark = layer.mark | {"width": {"expr": "tile"}, "align": "center"}
        layers.append(replace(layer, columns=columns, mark=mark))
    return layers


def _from_minus_1_to_1(fit: Fit, depth: int, outputs: Array) -> Array:
    if depth > len(fit.network.hidden):
        if outputs.shape[1] > 1:
            return np.asarray(softmax(outputs.swapaxes(0, 1)).swapaxes(0, 1))
        return np.asarray(np.tanh(outputs / 2))
    if fit.network.activation == "relu":
        return np.asarray(outputs / outputs.max(axis=(2, 3), keepdims=True).clip(1))
    return 2 * outputs - 1 if fit.network.activation == "sigmoid" else outputs
