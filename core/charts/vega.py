"""Turn axes and layers into a Vega-Lite chart.

Everything that differs between runs (ranges, ticks, colours, names) travels in the data. The
specification then stays the same, so the browser updates a chart in place and does not rebuild it.
Users' text is only ever a value in that data, never a field name or part of an expression.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .axes import Axis
from .colours import CASING, on_terrain
from .marks import UNIT_BOX, Layer

Spec = dict[str, Any]

_WINDOW = "data('window')[0]"
_PLACES = {"x": ("x", "x2", "x0"), "y": ("y", "y2", "y0")}
_CLOCK = {"name": "clock", "bind": {"element": "html", "event": "tick"}}
_AT_POINTER = {"x": "invert('x', x())", "y": "invert('y', y())"}
_FILTERS = {"since": "datum.since <= clock", "only": "datum.only == clock"}


def specification(x: Axis, y: Axis, layers: Sequence[Layer], true_aspect: bool, frame: int) -> Spec:
    axes = {"x": x, "y": y}
    window: dict[str, Any] = {}
    for name, axis in axes.items():
        window |= _range(name, axis, layers)
    if landscape := any(layer.landscape for layer in layers):
        layers = [
            replace(each, columns=each.columns | {"colour": on_terrain(each.columns["colour"])})
            for each in layers
        ]
    datasets = {f"layer{i}": _table(layer, axes, window) for i, layer in enumerate(layers)}
    # Vega renews its clipping in every frame, and a browser then paints the whole layer again.
    for (name, rows), layer in zip(datasets.items(), layers, strict=True):
        window[f"{name}_spills"] = _spills(layer, rows, window)
    # The axes hang on an empty first layer, so no other layer has to repeat them.
    first = {
        "data": {"name": "window"},
        "mark": {"type": "point", "size": 0},
        "encoding": {name: _channel(name, axis, true_aspect) for name, axis in axes.items()},
    }
    drawn = [_layer(*each, axes) for each in zip(datasets, layers, strict=True)]
    if landscape:
        drawn = [part for layer in drawn for part in _edged(layer)]
    # Vega works out a tooltip for each point of a line, so all of them share this one text.
    hover = {
        "events": "line:pointerover, line:pointermove, area:pointerover, area:pointermove",
        "update": " + ' · ' + ".join(_coordinates(axes, _AT_POINTER)) or "''",
    }
    return {
        "datasets": {"window": pa.Table.from_pylist([window]), **datasets},
        "params": [_CLOCK | {"value": frame}, {"name": "pointer", "value": "", "on": [hover]}],
        "layer": [first, *drawn],
        "padding": {"left": 2, "top": 6, "right": 10, "bottom": 4},
        "config": {
            "aria": False,
            "axis": {
                "titlePadding": 6,
                "labelPadding": 3,
                "titleFontSize": 13,
                "labelFontSize": 11.25,
            },
        },
        "usermeta": {"embedOptions": {"renderer": "svg"}},  # Text takes its colour from the page.
    }


def extent(name: str, axis: Axis, layers: Sequence[Layer]) -> tuple[float, float, bool]:
    """The ends of the axis "x" or "y", and whether any value rests on its floor."""
    places = [
        layer.columns[place].ravel()
        for layer in layers
        for place in _PLACES[name]
        if place in layer.columns and "url" not in layer.columns  # A map reaches beyond the view.
    ]
    values = np.concatenate([np.zeros(0), *places])
    low, high = axis.span(values)
    floored = axis.scale == "log" and bool((values < low * (1 - 1e-9)).any())  # Not by rounding.
    return low, high, floored


def _range(name: str, axis: Axis, layers: Sequence[Layer]) -> dict[str, Any]:
    low, high, floored = extent(name, axis, layers)
    ticks, words = axis.ticks(low, high, floored)
    return {
        f"{name}_low": low,
        f"{name}_high": high,
        f"{name}_floor": low * floored,
        f"{name}_title": axis.title,
        f"{name}_ticks": "\n".join(map(str, ticks)),
        f"{name}_words": "\n".join(words),
    }


def _channel(name: str, axis: Axis, true_aspect: bool) -> Spec:
    low, high = f"{_WINDOW}.{name}_low", f"{_WINDOW}.{name}_high"
    domain = f"[{low}, {high}]"
    if true_aspect:  # The range widens along whichever side has pixels to spare.
        per_pixel = (
            f"max(({_WINDOW}.x_high - {_WINDOW}.x_low) / max(width, 1), "
            f"({_WINDOW}.y_high - {_WINDOW}.y_low) / max(height, 1))"
        )
        half = f"{per_pixel} * {'width' if name == 'x' else 'height'} / 2"
        domain = f"[({low} + {high}) / 2 - {half}, ({low} + {high}) / 2 + {half}]"
    guide: Spec = {
        "title": axis.title or None,
        "grid": not (true_aspect or axis.names) and name == "y",
        "labelOverlap": "greedy" if name == "x" or len(axis.names) > 20 else False,
        "labelSeparation": 6 if name == "x" else 0,
        "labelLimit": 0,  # Names come shortened, since Vega would cut different ones alike.
        "labelFlush": not axis.names and name == "x",
    }
    usual = (
        "datum.value == 0 || inrange(abs(datum.value), [1e-3, 99999])"
        " ? format(datum.value, ',.6~r') : format(datum.value, '.2~e')"
    )
    if axis.names or axis.marks or axis.scale != "linear":
        ticks, words = (f"split({_WINDOW}.{name}_{part}, '\\n')" for part in ("ticks", "words"))
        guide["tickCount"] = 1000  # Else Vega thins out the given values.
        guide["values"] = {"expr": ticks}
        guide["labelExpr"] = f"{words}[indexof({ticks}, '' + datum.value)]"
    else:
        guide["labelExpr"] = usual
        guide["tickCount"] = {"expr": "ceil(width / 90)" if name == "x" else "ceil(height / 50)"}
        guide["tickMinStep"] = int(axis.whole)
    if name == "y":
        guide["minExtent"] = 34  # So the plot keeps its width as the labels change.
    shown = guide if axis.title or axis.names else None
    scale = {
        "type": axis.scale,
        "domain": {"expr": domain},
        "reverse": axis.reverse,
        "nice": False,
        "padding": 0 if true_aspect or axis.names else 5,  # So a dot at either end is drawn whole.
    } | ({} if axis.scale == "log" else {"zero": False})
    return {"field": f"{name}_low", "type": "quantitative", "scale": scale, "axis": shown}


def _layer(dataset: str, layer: Layer, axes: dict[str, Axis]) -> Spec:
    columns = layer.columns
    encoding: Spec = {c: {"field": c, "type": "quantitative"} for c in "xy" if c in columns}
    encoding |= {c: {"field": c} for c in ("x2", "y2", "text", "url") if c in columns}
    mark = layer.mark | {"clip": {"expr": f"{_WINDOW}.{dataset}_spills"}}
    if layer.landscape:
        mark, encoding = mark | _cropped_to_plot(), {}
    elif "url" in columns:
        pass
    elif columns["colour"].ndim:
        encoding["color"] = {"field": "colour", "type": "nominal", "scale": None}
    else:
        mark["color"] = str(columns["colour"])
    joined = mark["type"] in ("line", "area")
    if joined and (splits := [c for c in ("series", "group") if c in columns and columns[c].ndim]):
        encoding["detail"] = [{"field": c, "type": "nominal"} for c in splits]
    silent = mark["type"] in ("text", "image")  # Left unsaid, Streamlit would show their rows.
    mark["tooltip"] = None if silent else {"expr": _tooltip(layer, axes, joined)}
    filters = [{"filter": test} for column, test in _FILTERS.items() if column in columns]
    rows = {"name": dataset, "format": {"parse": None}}  # Numbers come as numbers.
    spec = {"data": rows, "mark": mark, "encoding": encoding}
    return spec | layer.extra | {"transform": filters + layer.extra.get("transform", [])}


def _spills(layer: Layer, rows: Any, window: dict[str, Any]) -> bool:
    """Whether some of the layer may lie beyond the axes. Text is allowed to."""
    moved = any(step.get("as") in ("x", "y") for step in layer.extra.get("transform", ()))
    for name, places in _PLACES.items():
        low, high = np.float32(window[f"{name}_low"]), np.float32(window[f"{name}_high"])
        for values in (rows[place].to_numpy() for place in places if place in layer.columns):
            moved = moved or bool(((values < low) | (values > high)).any())
    return moved and layer.mark["type"] != "text"


def _cropped_to_plot() -> Spec:
    """An image mark that fills the plot with the part of an SVG of unit size that is in view."""
    left, top = "scale('x', datum.x)", "scale('y', datum.y2)"
    wide, tall = f"(scale('x', datum.x2) - {left})", f"(scale('y', datum.y) - {top})"
    box = f"[-{left} / {wide}, -{top} / {tall}, width / {wide}, height / {tall}]"
    url = f"replace(datum.url, '{UNIT_BOX}', join({box}, ' '))"
    corners = {"x": 0, "y": 0, "x2": {"expr": "width"}, "y2": {"expr": "height"}}
    return corners | {"url": {"expr": url}, "clip": False, "smooth": True}


def _edged(layer: Spec) -> list[Spec]:
    """`layer` with a dark edge, which keeps any colour clear on any other."""
    mark, edge = dict(layer["mark"]), {"stroke": CASING, "strokeWidth": 1}
    if mark["type"] == "text":  # The style sheet paints the edge behind the letters.
        mark |= edge | {"strokeWidth": 3, "strokeJoin": "round", "strokeOpacity": 0.7}
    elif mark["type"] == "point" and mark["filled"] and mark["opacity"] == 1:
        mark |= edge
    elif mark["type"] in ("line", "rule") and mark["opacity"] == 1 and not mark.get("filled"):
        casing = mark | {"color": CASING, "strokeWidth": mark["strokeWidth"] + 2, "opacity": 0.75}
        casing["tooltip"] = None
        encoding = {name: each for name, each in layer["encoding"].items() if name != "color"}
        return [layer | {"mark": casing, "encoding": encoding}, layer | {"mark": mark}]
    return [layer | {"mark": mark}]


def _tooltip(layer: Layer, axes: dict[str, Axis], joined: bool) -> str:
    """The series, then the layer's own tip or else its place."""
    parts = [f"datum.{c}" for c in ("series", "tip") if c in layer.columns]
    if "tip" not in layer.columns:
        end = "2" * (layer.mark["type"] == "rect")
        place = {c: f"datum.{c}{end}" for c in axes if c in layer.columns}
        parts += ["pointer"] if joined else _coordinates(axes, place)
    return " + ' · ' + ".join(parts) or "null"


def _coordinates(axes: dict[str, Axis], place: dict[str, str]) -> Iterator[str]:
    """Expressions for "Loss = 0.3", on each axis of numbers."""
    for c, value in place.items():
        if axes[c].title and not axes[c].names:
            sign = "' = '"
            if axes[c].scale == "log":
                sign = f"({value} <= 1.00001 * {_WINDOW}.{c}_floor ? ' ≤ ' : {sign})"
            yield f"{_WINDOW}.{c}_title + {sign} + format({value}, '.3~g')"


def _table(layer: Layer, axes: dict[str, Axis], window: dict[str, Any]) -> Any:
    """The layer's rows in few bytes: float32 places, small integers and text by dictionary."""
    shape = np.broadcast_shapes(*(values.shape for values in layer.columns.values()))

    def flat(values: NDArray[Any]) -> NDArray[Any]:
        return np.broadcast_to(values, shape).ravel()

    arrays = {}
    for column, values in layer.columns.items():
        if name := next((name for name in axes if column in _PLACES[name]), None):
            values = axes[name].drawable(values, window[f"{name}_low"], window[f"{name}_high"])
            arrays[column] = pa.array(flat(values))
        elif column == "colour" and not values.ndim:
            continue
        elif values.dtype.kind in "UO":
            words, codes = np.unique(values.astype(str), return_inverse=True)
            kind = np.int8 if len(words) < 128 else np.int32
            arrays[column] = pa.DictionaryArray.from_arrays(
                flat(codes.astype(kind)), words.tolist()
            )
        else:
            arrays[column] = pa.array(
                flat(values.astype(np.float32 if values.dtype.kind == "f" else np.int16))
            )
    return pa.table(arrays)
