"""The layers that a chart is made of.

All of a layer's arrays broadcast together, as in NumPy, to one row for each point. So a curve that
changes with the clock is `line(grid, fits, only=clock.frames[:, None])`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .colours import BLUE, INK

UNIT_BOX = "0 0 1 1"
"""The `viewBox` of a landscape, which is an SVG image."""


class Options(TypedDict, total=False):
    series: ArrayLike
    """Names for the legend, the tooltip and the download. Each name is a line of its own."""
    colour: ArrayLike
    group: ArrayLike
    """Whole numbers that split one series into separate lines."""
    since: ArrayLike
    """The frame from which a point shows."""
    only: ArrayLike
    """The one frame in which a point shows."""
    tip: ArrayLike
    """More text for the tooltip."""
    data: Mapping[str, ArrayLike]
    """What the marks stand for, by heading, where their places do not say it: a cell's count, say.

    "x" and "y" are values on the axes. It is empty for decoration, which no download holds.
    """
    opacity: float
    legend: bool


@dataclass(frozen=True, eq=False)
class Layer:
    mark: dict[str, Any]
    """A Vega-Lite mark."""
    columns: dict[str, NDArray[Any]]
    data: dict[str, NDArray[Any]]
    """The numbers that it shows. Unless they are given, they are its places."""
    swatch: str | None = None
    """How its series look in the legend, if they are listed."""
    extra: dict[str, Any] = field(default_factory=dict)
    """More Vega-Lite for the layer, such as transforms."""
    landscape: tuple[str, ...] = ()
    """The colours, low to high, in which it fills the chart. Other layers must stand out on it."""


def _layer(mark: dict[str, Any], swatch: str, options: Options, **columns: Any) -> Layer:
    columns = {"colour": BLUE, **columns, **options}
    mark["opacity"] = columns.pop("opacity", mark.get("opacity", 1))
    listed = columns.pop("legend", True) and "series" in columns
    places = {c: columns[c] for c in ("x", "x2", "y", "y2") if c in columns}
    data = columns.pop("data", {} if mark["type"] == "text" else places)
    arrays, data = ({c: np.asarray(v) for c, v in part.items()} for part in (columns, data))
    return Layer(mark, arrays, data, swatch if listed else None)


def _stroke(kind: str, width: float, dashed: bool) -> tuple[dict[str, Any], str]:
    mark = {"type": kind, "strokeWidth": width, "strokeDash": [5, 4] if dashed else []}
    return mark, "dashed" if dashed else "line"


def line(
    x: ArrayLike,
    y: ArrayLike,
    *,
    width: float = 2,
    dashed: bool = False,
    **options: Unpack[Options],
) -> Layer:
    """Points joined in the order given. A NaN leaves a gap."""
    mark, swatch = _stroke("line", width, dashed)
    return _layer(mark | {"order": False, "strokeJoin": "round"}, swatch, options, x=x, y=y)


def points(
    x: ArrayLike,
    y: ArrayLike,
    *,
    size: float = 45,
    shape: str = "circle",
    hollow: bool = False,
    **options: Unpack[Options],
) -> Layer:
    mark = {"type": "point", "size": size, "shape": shape, "filled": not hollow, "strokeWidth": 1.7}
    return _layer(mark, "ring" if hollow else "dot", options, x=x, y=y)


def segments(
    x: ArrayLike,
    y: ArrayLike,
    x2: ArrayLike,
    y2: ArrayLike,
    *,
    width: float = 1.5,
    dashed: bool = False,
    **options: Unpack[Options],
) -> Layer:
    return _layer(*_stroke("rule", width, dashed), options, x=x, y=y, x2=x2, y2=y2)


def arrows(
    x: ArrayLike, y: ArrayLike, x2: ArrayLike, y2: ArrayLike, **options: Unpack[Options]
) -> list[Layer]:
    """Shafts and their heads. Unpack them into the chart's layers."""
    across, up = (
        "scale('x', datum.x) - scale('x', datum.x0)",
        "scale('y', datum.y0) - scale('y', datum.y)",
    )
    mark = {
        "type": "point",
        "shape": "triangle",
        "filled": True,
        "angle": {"expr": f"atan2({across}, {up}) * 180 / PI"},
        "size": {"expr": f"min(120, 10 * hypot({across}, {up}))"},
    }
    heads = _layer(mark, "dot", options | {"legend": False, "data": {}}, x=x2, y=y2, x0=x, y0=y)
    return [segments(x, y, x2, y2, width=2.6, **options), heads]


def rule(
    *,
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    width: float = 1.2,
    dashed: bool = True,
    **options: Unpack[Options],
) -> Layer:
    """A line right across the chart, upright at `x` or level at `y`. Unnamed, it is decoration."""
    at = {"y": y} if x is None else {"x": x}
    data = at if "series" in options or "tip" in options else {}
    return _layer(*_stroke("rule", width, dashed), options, colour=INK, data=data, **at)


def boxes(
    x: ArrayLike, y: ArrayLike, x2: ArrayLike, y2: ArrayLike, **options: Unpack[Options]
) -> Layer:
    """Rectangles by two corners: bars, histograms and heat maps."""
    return _layer({"type": "rect"}, "block", options, x=x, y=y, x2=x2, y2=y2)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, **options: Unpack[Options]) -> Layer:
    return _layer({"type": "area", "opacity": 0.2}, "block", options, x=x, y=low, y2=high)


def polygon(x: ArrayLike, y: ArrayLike, **options: Unpack[Options]) -> Layer:
    mark = {"type": "line", "order": False, "interpolate": "linear-closed", "filled": True}
    return _layer(mark | {"opacity": 0.2}, "block", options, x=x, y=y)


def labels(
    x: ArrayLike,
    y: ArrayLike,
    text: ArrayLike,
    *,
    align: str = "center",
    dx: float = 0,
    dy: float = 0,
    size: float = 12,
    **options: Unpack[Options],
) -> Layer:
    """Text at points of the data, moved by `dx` and `dy` pixels."""
    mark = {"type": "text", "align": align, "dx": dx, "dy": dy, "fontSize": size}
    return _layer(mark, "dot", options, x=x, y=y, text=text, colour=INK)


def note(
    text: ArrayLike,
    *,
    corner: str = "top left",
    row: int = 0,
    size: float = 13,
    **options: Unpack[Options],
) -> Layer:
    """Text in a corner of the chart, `row` lines in. With `only`, it follows the clock."""
    baseline, align = corner.split()
    inset = 6 + (size + 4) * row
    mark = {
        "type": "text",
        "align": align,
        "baseline": baseline,
        "fontSize": size,
        "x": {"left": 8, "center": {"expr": "width / 2"}, "right": {"expr": "width - 8"}}[align],
        "y": inset if baseline == "top" else {"expr": f"height - {inset}"},
    }
    return _layer(mark, "dot", options, text=text, colour=INK)


def hint(text: str) -> Layer:
    """What the visitor can do here. A saved picture leaves it out."""
    return replace(note(text, corner="bottom right"), extra={"name": "hint"})


def image(
    url: ArrayLike, x: float, y: float, x2: float, y2: float, **options: Unpack[Options]
) -> Layer:
    """An image, given as a data URI, stretched between two corners. `data` says what it shows."""
    mark = {"type": "image", "aspect": False, "smooth": False}
    return _layer(
        mark, "block", options | {"legend": False}, url=url, x=x, y=y, x2=x2, y2=y2, data={}
    )
