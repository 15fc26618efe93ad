"""Maps of the plane, each drawn as one image: contours, and coloured regions."""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from typing import Any
from urllib.parse import quote

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from core import Regularizer
from core.charts import Axis, Layer
from core.charts.colours import INK
from core.charts.marks import image, points, rule
from core.objectives.base import NO_PENALTY, Objective, Penalised
from core.objectives.surfaces import Point

LEVELS = 14
POINTS = 120
WIDER = 2.0
"""The map reaches this far beyond the square in view, since a chart is seldom square."""


def square(centre: Point, radius: float, titles: tuple[str, str] = ("x", "y")) -> tuple[Axis, Axis]:
    """The axes for a map. Draw it with `true_aspect`, so gradients cross contours squarely."""
    x, y = (
        Axis(title, limits=(c - radius, c + radius))
        for title, c in zip(titles, centre, strict=True)
    )
    return x, y


@lru_cache(maxsize=32)
def contour_map(
    objective: Objective,
    centre: Point,
    radius: float,
    regularizer: Regularizer = NO_PENALTY,
) -> Layer:
    """The deeper the blue, the lower the objective plus its penalty."""
    side = np.linspace(-WIDER, WIDER, POINTS)
    grid = np.array(np.meshgrid(side, side))
    w = grid.reshape(2, -1) * radius + np.reshape(centre, (2, 1))
    with np.errstate(all="ignore"):
        heights = Penalised(objective, regularizer, w.shape).value(w)
    heights = np.ma.masked_invalid(np.reshape(heights, (POINTS, POINTS)))
    in_view = heights[(np.abs(grid[0]) <= 1.4) & (np.abs(grid[1]) <= 1)].compressed()
    paths = ""
    if len(in_view):
        # Levels by the share of the view below them suit any function, however steep.
        shares = np.linspace(0, 1, LEVELS + 1)[1:] ** 2 * 0.97
        contours = contour_generator(
            500 * grid[0], -500 * grid[1], heights, fill_type="ChunkCombinedOffset"
        )
        levels = np.quantile(in_view, shares)
        # Levels that crowd just under the top would make a plateau look like a slope.
        clear = levels < levels[-1] - 0.01 * np.ptp(levels)
        levels = np.unique([heights.min() - 1, *levels[clear], levels[-1]])
        for i, (low, high) in enumerate(pairwise(levels)):
            filled: Any = contours.filled(low, high)
            (corners,), (offsets,) = filled
            if corners is not None:
                rings = np.split(np.rint(corners).astype(int), offsets[1:-1])
                outline = "".join(
                    f"M{' '.join(map(str, ring.ravel().tolist()))}Z" for ring in rings
                )
                depth = 1 - i / max(len(levels) - 1.5, 1)
                paths += f"<path fill-opacity='{0.36 * depth**1.5:.3f}' d='{outline}'/>"
    # See-through blue suits both themes.
    reach = round(500 * WIDER)
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{-reach} {-reach} {2 * reach}"
        f" {2 * reach}' preserveAspectRatio='none' fill='#6c93c8' fill-rule='evenodd'"
        f" stroke='#7d8ea8' stroke-opacity='.3' stroke-width='2'>{paths}</svg>"
    )
    (x, y), half = centre, WIDER * radius
    return image(
        "data:image/svg+xml," + quote(svg, safe=" '=/:"),
        *(x - half, y - half, x + half, y + half),
        series="Contour map",
        data={"x": w[0], "y": w[1], "Height of the map": heights.filled(np.nan).ravel()},
    )


def backdrop(
    objective: Objective,
    centre: Point,
    radius: float,
    regularizer: Regularizer = NO_PENALTY,
    titles: tuple[str, str] = ("x", "y"),
) -> tuple[Axis, Axis, list[Layer]]:
    """A map's axes, and its contours as the first of its layers."""
    return *square(centre, radius, titles), [contour_map(objective, centre, radius, regularizer)]


def start_mark(x: float, y: float) -> Layer:
    return points(x, y, hollow=True, size=110, colour=INK, tip="the start")


def minimum_mark(x: ArrayLike, y: ArrayLike, tip: str = "a minimum") -> Layer:
    return points(x, y, shape="cross", size=110, colour=INK, tip=tip)


def origin_lines() -> list[Layer]:
    return [rule(x=0, dashed=False, opacity=0.25), rule(y=0, dashed=False, opacity=0.25)]


def region_image(codes: NDArray[np.integer], colours: Sequence[str]) -> str:
    """A data URI for `image`, from a grid of positions in `colours`. Row 0 is lowest."""
    pixels = Image.fromarray(codes[::-1].astype(np.uint8))
    pixels.putpalette(bytes.fromhex("".join(colour[1:] for colour in colours)))
    pixels.save(file := BytesIO(), "png")
    return "data:image/png;base64," + b64encode(file.getvalue()).decode()
