"""One frame of a chart as HTML and SVG, for a file that must open anywhere and run nothing.

Vega draws the live charts, but outside a browser it needs a JavaScript engine of 80 MB. Places are
percentages of the plot here, so the chart fits any width while its text and dots keep their size.
Users' text is only ever the text of an element, which `ElementTree` escapes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..wording import number
from .axes import Axis, round_numbers
from .chart import Chart
from .marks import Layer
from .vega import extent

STYLE = """
figure { margin: 0; min-width: 0; break-inside: avoid; }
figcaption { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.8rem; }
figcaption span { font-size: 0.82rem; }
figcaption i { display: inline-block; width: 10px; height: 10px; margin-right: 0.3rem;
  background: currentColor; vertical-align: middle; }
figcaption :is(.dot, .ring) { border-radius: 50%; }
figcaption :is(.line, .dashed) { width: 14px; height: 0; border-top: 2.5px solid; background: none }
figcaption .ring { background: none; border: 2px solid; box-sizing: border-box; }
figcaption .dashed { border-top-style: dotted; }
.plot { padding: 10px 14px 48px; }
.plot > svg { display: block; width: 100%; overflow: visible; font-size: 12px; fill: currentColor; }
.plot path { vector-effect: non-scaling-stroke; stroke-linejoin: round; }
.plot text { dominant-baseline: central; }
.plot .axis { opacity: 0.7; }
.plot .axis line { stroke: currentColor; opacity: 0.15; }
"""
_LETTER, _LETTERS_ACROSS = 6.5, 44
"""A letter's width in pixels, and how many fit along the bottom of the narrowest chart."""
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_WARPS: dict[str, Any] = {"linear": np.asarray, "log": np.log, "symlog": np.arcsinh}

Rows = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class _Scale:
    axis: Axis
    low: float
    high: float
    floored: bool
    flipped: bool

    def percent(self, values: ArrayLike) -> NDArray[np.float64]:
        warp = _WARPS[self.axis.scale]
        near = np.maximum(values, self.low) if self.axis.scale == "log" else values
        share = (warp(near) - warp(self.low)) / (warp(self.high) - warp(self.low))
        return np.asarray(np.clip(100 * (1 - share if self.flipped else share), -1e4, 1e4))

    def ticks(self) -> list[tuple[str, str]]:
        """Each tick's place and label."""
        if not (self.axis.title or self.axis.names):
            return []
        values, words = self.axis.ticks(self.low, self.high, self.floored)
        if not values:
            values = round_numbers(self.low, self.high)
            words = [number(value, 6) for value in values]
        return [(f"{at:.1f}%", word) for at, word in zip(self.percent(values), words, strict=True)]


def add(parent: Element, tag: str, text: str = "", /, **attributes: object) -> Element:
    """A new last child. An attribute's name has _ for -, and may end in _, as `class_` does."""
    named = {name.strip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    child = SubElement(parent, tag, named)
    child.text = text
    return child


def figure(chart: Chart, frame: int = 0, height: int = 220) -> Element:
    """The chart with its title and legend. It needs `STYLE`, and draws no images or arrow heads."""
    x = _Scale(chart.x, *extent("x", chart.x, chart.layers), flipped=chart.x.reverse)
    y = _Scale(chart.y, *extent("y", chart.y, chart.layers), flipped=not chart.y.reverse)
    whole = Element("figure")
    caption = add(whole, "figcaption")
    add(caption, "b", chart.title)
    for name, (colour, swatch) in chart.legend_entries().items():
        add(add(caption, "span"), "i", class_=swatch, style=f"color: {colour}").tail = name

    labels = _LETTER * max((len(word) for _, word in y.ticks()), default=0) + 8
    plot = add(
        whole, "div", class_="plot", style=f"padding-left: {labels + 22 * bool(y.axis.title)}px"
    )
    svg = add(plot, "svg", height=chart.height or height, role="img", aria_label=chart.alt)
    _draw_axes(add(svg, "g", class_="axis"), x, y, labels)
    shapes = add(svg, "svg", viewBox="0 0 100 100", preserveAspectRatio="none")
    for layer in chart.layers:
        rows = _rows(layer, frame, x, y)
        if layer.mark["type"] == "text":
            _draw_text(svg, layer.mark, rows)
        elif layer.mark.get("filled") is False:
            _draw_rings(svg, layer.mark, rows)
        else:
            _draw_shapes(shapes, layer.mark, rows)
    return whole


def _draw_axes(group: Element, x: _Scale, y: _Scale, label_width: float) -> None:
    for at, word in y.ticks():
        add(group, "text", word, y=at, dx=-6, text_anchor="end")
        if not y.axis.names:
            add(group, "line", x2="100%", y1=at, y2=at)
    ticks = x.ticks()
    lines = 1 + sum(len(word) + 2 for _, word in ticks) // _LETTERS_ACROSS
    for i, (at, word) in enumerate(ticks[:: (lines + 1) // 2]):  # Crowded labels take two lines.
        below = 12 + 12 * (lines > 1) * (i % 2)
        add(group, "text", word, x=at, y="100%", dy=below, text_anchor="middle")
    add(group, "text", x.axis.title, x="50%", y="100%", dy=38, text_anchor="middle")
    middle = add(group, "svg", y="50%", overflow="visible")
    turned = f"rotate(-90) translate(0 {-label_width - 12})"
    add(middle, "text", y.axis.title, transform=turned, text_anchor="middle")


def _rows(layer: Layer, frame: int, x: _Scale, y: _Scale) -> Rows:
    """The marks that show in `frame`, with their places in percent."""
    arrays = np.broadcast_arrays(*layer.columns.values())
    rows = {column: array.ravel() for column, array in zip(layer.columns, arrays, strict=True)}
    every = np.full(arrays[0].size, frame)
    shown = (rows.get("only", every) == frame) & (rows.get("since", every) <= frame)
    rows = {column: values[shown] for column, values in rows.items()}
    scales = {"x": x, "x2": x, "y": y, "y2": y}
    return rows | {c: scale.percent(rows[c]) for c, scale in scales.items() if c in rows}


def _draw_text(svg: Element, mark: dict[str, Any], rows: Rows) -> None:
    style = {"text_anchor": _ANCHORS[mark["align"]], "font_size": mark["fontSize"]}
    for i, text in enumerate(rows["text"].tolist()):
        place = {c: f"{rows[c][i]:.1f}%" if c in rows else "50%" for c in "xy"}
        add(svg, "text", text, dx=mark.get("dx", 0), dy=mark.get("dy", 0), **place, **style)


def _draw_rings(svg: Element, mark: dict[str, Any], rows: Rows) -> None:
    style = {"r": f"{mark['size'] ** 0.5 / 2:.1f}", "fill": "none", "stroke_width": 1.5}
    for x, y, colour in zip(rows["x"], rows["y"], rows["colour"], strict=True):
        add(svg, "circle", cx=f"{x:.1f}%", cy=f"{y:.1f}%", stroke=colour, **style)


def _draw_shapes(svg: Element, mark: dict[str, Any], rows: Rows) -> None:
    kind, splits = (
        mark["type"],
        [rows[c].tolist() for c in ("colour", "series", "group") if c in rows],
    )
    groups: dict[tuple[Any, ...], list[int]] = {}
    for i, key in enumerate(zip(*splits, strict=True)):
        groups.setdefault(key, []).append(i)
    for (colour, *_), members in groups.items():
        style: dict[str, object] = {"fill": colour}
        if kind == "point":  # A dot is a line of no length with round ends.
            width = f"{mark['size'] ** 0.5:.1f}"
            style = {"stroke": colour, "stroke_width": width, "stroke_linecap": "round"}
        elif "strokeWidth" in mark:
            style = {"fill": "none", "stroke": colour, "stroke_width": mark["strokeWidth"]}
            style["stroke_dasharray"] = " ".join(map(str, mark["strokeDash"])) or "none"
        outlines = _outlines(kind, {column: values[members] for column, values in rows.items()})
        add(svg, "path", d="".join(outlines), opacity=mark["opacity"], **style)


def _outlines(kind: str, rows: Rows) -> Iterator[str]:
    """Pieces of an SVG path. A rule with no x, or no y, runs right across."""
    start, end = np.zeros(len(rows["colour"])), np.full(len(rows["colour"]), 100.0)
    x, y = rows.get("x", start), rows.get("y", start)
    x2, y2 = rows.get("x2", rows.get("x", end)), rows.get("y2", rows.get("y", end))
    drawn = np.isfinite(x + y + x2 + y2)
    if kind == "area":
        x, y = np.append(x[drawn], x[drawn][::-1]), np.append(y[drawn], y2[drawn][::-1])
        x2, y2, drawn = x, y, np.ones(len(x), bool)
    for i in np.flatnonzero(drawn):
        joined = kind in ("line", "area") and i > 0 and drawn[i - 1]
        yield f"{'L' if joined else 'M'}{x[i]:.2f} {y[i]:.2f}"
        if kind == "rect":
            yield f"H{x2[i]:.2f}V{y2[i]:.2f}H{x[i]:.2f}z"
        elif kind in ("point", "rule"):
            yield f"L{x2[i]:.2f} {y2[i]:.2f}"
