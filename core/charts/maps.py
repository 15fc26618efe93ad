"""Maps of the plane, each drawn as one image: contours, and coloured regions."""

import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from typing import Any
from urllib.parse import quote

import numpy as np
from contourpy import contour_generator
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ..checks import Array
from ..objectives.base import NO_PENALTY, Objective, Penalised
from ..objectives.surfaces import Point, Surface
from ..regularizers import Regularizer
from .axes import Axis
from .colours import INK, MAP_INK, TERRAIN, shade
from .marks import UNIT_BOX, Layer, image, points, rule

WEIGHTS = ("w₁", "w₂")
LEVELS = 18
REACH = 3
"""The map reaches this many radii from its centre, since a chart is seldom square."""
_SIDE = REACH * np.sinh(np.linspace(-1.6, 1.6, 130)) / np.sinh(1.6)
"""The grid's lines, in radii. They are closest in the middle, which is always in view."""
_UNIT = 500
"""A radius, in the whole numbers that the image is drawn in."""
_ARROWS_APART = 0.2
_MOST_BYTES, _PIXELS = 90_000, 360
"""For outlines, and along the side of the bitmap that stands in for them. A view may have three."""
_NO_VALUE = "#5b6272"


def square(centre: Point, radius: float, titles: tuple[str, str] = WEIGHTS) -> tuple[Axis, Axis]:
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
    ramp: tuple[str, ...] = TERRAIN,
) -> Layer:
    """The darker, the lower the objective plus its penalty. Arrows point against the gradient."""

    def height(places: Array) -> Array:
        w = places.reshape(2, -1) * radius + np.reshape(centre, (2, 1))
        with np.errstate(all="ignore"):
            values = np.reshape(
                Penalised(objective, regularizer, w.shape).value(w), places.shape[1:]
            )
        return np.where(np.isfinite(values), values, np.nan)

    grid = np.array(np.meshgrid(_SIDE, _SIDE))
    heights, edge = height(grid), REACH * _UNIT
    levels = _levels(heights[(np.abs(grid[0]) <= 1.9) & (np.abs(grid[1]) <= 1.2)])
    colours = shade(np.linspace(0, 1, len(levels)) ** 1.7, ramp).tolist()
    ground = (  # The more jagged the function, the plainer its map.
        _bands(grid, heights, levels[::-1], colours[::-1])
        or _bands(grid, heights, levels[::-2], colours[::-2])
        or _pixels(height, levels, colours)
    )
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='{UNIT_BOX}' preserveAspectRatio='none'>"
        f"<g transform='translate(.5 .5) scale({0.5 / edge})' stroke='{MAP_INK}'>"
        f"<path fill='{_NO_VALUE}' d='M{-edge} {-edge}H{edge}V{edge}H{-edge}Z'/>"
        f"<g fill-rule='evenodd' stroke-opacity='.18' stroke-width='2'>{ground}</g><path"
        f" fill='none' stroke-opacity='.42' stroke-width='2.6' d='{_arrows(height)}'/></g></svg>"
    )
    (x, y), half = centre, REACH * radius
    places = {"x": x + radius * _SIDE, "y": y + radius * _SIDE[:, None]}
    layer = image(
        "data:image/svg+xml," + quote(svg, safe=" '=/:+"),
        *(x - half, y - half, x + half, y + half),
        series="Contour map",
        data=places | {"Height of the map": heights},
    )
    return replace(layer, landscape=ramp)


def _path(corners: Array, starts: ArrayLike) -> str:
    """SVG for lines through rows of (across, up), in radii. Differences take fewer digits."""
    moves = np.diff(np.rint(corners * [_UNIT, -_UNIT]).astype(int), axis=0, prepend=0)
    commands = np.full(len(moves), " %d %d")
    commands[np.asarray(starts)] = "m%d %d"
    return ("".join(commands.tolist()) % tuple(moves.ravel().tolist())).replace(" -", "-")


def _levels(in_view: Array) -> Array:
    """The top of each band. Levels by the share of the view below them suit any function."""
    if not len(known := in_view[~np.isnan(in_view)]):
        return np.array([np.inf])
    levels = np.quantile(known, np.linspace(0, 1, LEVELS + 1)[1:] ** 2 * 0.97)
    # Levels that crowd just under the top would make a plateau look like a slope.
    clear = levels < levels[-1] - 0.01 * np.ptp(levels)
    return np.unique([*levels[clear], levels[-1], np.inf])


def _bands(grid: Array, heights: Array, levels: Array, colours: Sequence[str]) -> str:
    """All that lies below each level, the highest first. Nothing, if that is too long."""
    contours = contour_generator(grid[0], grid[1], heights, fill_type="ChunkCombinedOffset")
    bands = ""
    for level, colour in zip(levels, colours, strict=True):
        filled: Any = contours.filled(-np.inf, level)
        (corners,), (offsets,) = filled
        if corners is not None:
            first = np.isin(np.arange(len(corners)), offsets)
            along_edge = np.roll(corners, 1, axis=0) == np.roll(corners, -1, axis=0)
            needed = first | np.roll(first, -1) | ~(along_edge & (abs(corners) == _SIDE[-1])).any(1)
            bands += f"<path fill='{colour}' d='{_path(corners[needed], first[needed])}'/>"
        if len(bands) > _MOST_BYTES:
            return ""
    return bands


def _pixels(height: Callable[[Array], Array], levels: Array, colours: Sequence[str]) -> str:
    """The same bands as a bitmap, whose size does not depend on the function."""
    side = REACH * np.linspace(-1, 1, 2 * _PIXELS + 1)[1::2]
    bands = np.searchsorted(levels, height(np.array(np.meshgrid(side, side))))  # NaN comes last.
    edge, url = REACH * _UNIT, region_image(bands, [*colours, _NO_VALUE])
    return f"<image x='{-edge}' y='{-edge}' width='{2 * edge}' height='{2 * edge}' href='{url}'/>"


def _arrows(height: Callable[[Array], Array]) -> str:
    """A lattice of arrows that point downhill, and are longer where it is steeper."""
    side = np.arange(_ARROWS_APART / 2 - REACH, REACH, _ARROWS_APART)
    at = (side + 1j * side[:, None]).ravel()  # As complex numbers, which turn by multiplying.
    left, right, below, above = (
        height(np.array([z.real, z.imag])) for z in at + 1e-4 * np.c_[[-1, 1, -1j, 1j]]
    )
    with np.errstate(all="ignore"):
        down = (left - right) + 1j * (below - above)
    sloped = np.isfinite(down) & (down != 0)
    if not sloped.any():
        return ""
    at, down = at[sloped], down[sloped]
    steep = np.quantile(abs(down), 0.3)
    half = 0.27 * _ARROWS_APART * np.sqrt(abs(down).clip(max=steep) / steep) * down / abs(down)
    strokes = at[:, None] + half[:, None] * np.array([-1, 1, 0.45 + 0.35j, 1, 0.45 - 0.35j])
    return _path(np.c_[strokes.real.ravel(), strokes.imag.ravel()], range(0, strokes.size, 5))


def backdrop(
    objective: Objective,
    centre: Point,
    radius: float,
    regularizer: Regularizer = NO_PENALTY,
    titles: tuple[str, str] = WEIGHTS,
) -> tuple[Axis, Axis, list[Layer]]:
    """A map's axes, and its contours as the first of its layers."""
    return *square(centre, radius, titles), [contour_map(objective, centre, radius, regularizer)]


def weights_tex(surface: Surface, by: str = "") -> str:
    """The surface's formula, or its derivative `by` some variables, in LaTeX and in weights."""
    latex = surface.formula.latex(by)
    if by and len(latex) > 600:  # Too long to read.
        return r"\dots"
    names = {"x": "w"} if surface.variables == 1 else {"x": "w_1", "y": "w_2"}
    return re.sub(r"\b[xy]\b", lambda match: names[match[0]], latex)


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
