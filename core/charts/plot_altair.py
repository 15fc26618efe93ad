"""A picture as one Altair chart that stands alone, with its titles, legends, data and slider."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, TypeAlias

import altair as alt
from altair.utils.schemapi import debug_mode

from .chart import Chart, Picture
from .clock import Clock
from .colours import INK
from .vega import Spec

AltairChart: TypeAlias = alt.VConcatChart

WIDTH, HEIGHT = 900, 400
"""About what a notebook's cell holds, in pixels."""
_MARGIN, _HEADING, _BELOW = 75, 85, 190
"""The room for an axis beside a chart and for the text above and below it, and a row's height."""
_INK = "#1f2430"
_NUMBERS = count()
_OWN_LEGENDS: Any = {"scale": {"fill": "independent", "shape": "independent"}}
_SWATCHES = {
    "line": "M-1-.22H1V.22H-1Z",
    "dashed": "M-1-.22H-.2V.22H-1ZM.2-.22H1V.22H.2Z",
    "ring": "M-.9 0A.9 .9 0 0 0 .9 0A.9 .9 0 0 0-.9 0ZM-.5 0A.5 .5 0 0 1 .5 0A.5 .5 0 0 1-.5 0Z",
    "dot": "circle",
    "block": "square",
}


class _Rows(alt.NamedData):
    """Data that joins the chart's `datasets` last, as a DataFrame does. So no row is validated."""

    def to_dict(self, *_: Any, context: Any = None, **__: Any) -> Spec:
        context["datasets"][self["name"]] = self["values"]
        return {"name": self["name"]}


def as_altair(picture: Picture) -> AltairChart:
    """Laid out as on its page."""
    first, *peers = picture.mains
    sides = [picture.side[i : i + 2] for i in range(0, len(picture.side), 2)]
    stacks = [[first, *picture.under], *([peer] for peer in peers), *sides]
    shares = [1.6] * len(picture.mains) + [1.0] * len(sides)
    height = HEIGHT if sides or picture.under else 0.75 * HEIGHT
    params: list[Spec] = []

    def column(charts: Sequence[Chart], width: float, height: float) -> Spec:
        taken = sum(chart.height or 0 for chart in charts) + _HEADING * (len(charts) - 1)
        free = max(110, (height - taken) / max(1, sum(not chart.height for chart in charts)))
        panels = [_panel(c, round(width - _MARGIN), round(c.height or free)) for c in charts]
        params.extend(param for panel in panels for param in panel.pop("params"))
        return {"vconcat": panels, "resolve": _OWN_LEGENDS}

    with debug_mode(False):  # The whole is validated once, when it is shown or saved.
        widths = [WIDTH * share / sum(shares) for share in shares]
        rows = [[column(*each, height) for each in zip(stacks, widths, strict=True)]]
        for i in range(0, len(picture.below), 3):
            row = picture.below[i : i + 3]
            rows.append([column([chart], WIDTH / len(row), _BELOW) for chart in row])
        if clock := picture.clock:
            last = len(clock.values) - 1
            slider = {"input": "range", "min": 0, "max": last, "step": 1, "name": "Frame "}
            params.append({"name": "clock", "value": clock.rest, "bind": slider})
            rows.append([_caption(clock)])
        return alt.VConcatChart(
            vconcat=[alt.HConcatSpecGenericSpec(hconcat=r, resolve=_OWN_LEGENDS) for r in rows],
            params=[alt.VariableParameter(**param) for param in params],
            resolve=_OWN_LEGENDS,
        )


def png(chart: AltairChart) -> bytes:
    import vl_convert

    return vl_convert.vegalite_to_png(chart.to_dict(validate=False), allowed_base_urls=[])


def _panel(chart: Chart, width: int, height: int) -> Spec:
    """On a page each chart is alone. Here it must name its own data, scales and size."""
    # Nothing can be dragged here, so no note says that it can.
    layers = [layer for layer in chart.layers if layer.extra.get("name") != "hint"]
    spec = replace(chart, layers=layers).specification()
    tables = {name: _rows(table) for name, table in spec["datasets"].items()}
    own = f"chart{next(_NUMBERS)}"

    def local(part: Any, key: str = "") -> Any:
        if key == "data":
            return _Rows(name=f"{own}_{part['name']}", values=tables[part["name"]])
        if key == "tooltip" and part and "pointer" in part["expr"]:  # Only a page has one.
            return {"expr": "datum.series"}
        if isinstance(part, dict):
            return {name: local(each, name) for name, each in part.items() if name != "on"}
        if isinstance(part, list):
            return [local(each) for each in part]
        if key in ("expr", "labelExpr", "calculate", "filter"):
            part = re.sub(r"\b(data|scale)\('", rf"\1('{own}_", part)
            return re.sub(r"\bwidth\b", str(width), re.sub(r"\bheight\b", str(height), part))
        return _plain(part)

    title = {"text": _plain(chart.title), "anchor": "start", "frame": "group", "limit": width + 50}
    return {
        "name": own,
        "title": title,
        "width": width,
        "height": height,
        "layer": local([*_off_the_page(spec["layer"])]) + _legend(chart, width),
        "params": local([*chart.params]),
    }


def _off_the_page(layers: list[Spec]) -> Iterator[Spec]:
    """Do what a browser and the page's style sheet would have done."""
    for layer in layers:
        mark = layer["mark"]
        yield layer | {"mark": mark | {"clip": True}} if mark["type"] == "image" else layer
        if mark["type"] == "text" and "stroke" in mark:  # The edge covers the letters.
            yield layer | {"mark": mark | {"stroke": None}}


def _rows(table: Any) -> list[Spec]:
    """The one row that holds a chart's ranges keeps its digits. The others are float32."""
    digits = 17 if len(table) == 1 else 7
    return [{c: _plain(value, digits) for c, value in row.items()} for row in table.to_pylist()]


def _plain(value: Any, digits: int = 17) -> Any:
    """`value` for JSON that Altair pastes into a script, which a name must not be able to end."""
    if isinstance(value, float):
        return float(f"{value:.{digits}g}") if math.isfinite(value) else None
    if isinstance(value, str):
        return _INK if value == INK else value.replace("<", "<\u2060")
    return value


def _legend(chart: Chart, width: int) -> list[Spec]:
    """A layer that draws nothing, and whose scales are the legend."""
    if not (entries := chart.legend_entries()):
        return []
    across = width // min(30 + 6 * max(map(len, entries)), 210)
    legend = {"title": None, "orient": "top", "columns": max(1, across), "offset": 4}
    legend |= {"symbolOpacity": 1, "symbolStrokeWidth": 0, "symbolSize": 130, "labelLimit": 200}
    ranges = {
        "fill": [_plain(colour) for colour, _ in entries.values()],
        "shape": [_SWATCHES[swatch] for _, swatch in entries.values()],
    }
    encoding = {
        channel: {
            "field": "name",
            "type": "nominal",
            "scale": {"domain": [*map(_plain, entries)], "range": looks},
            "legend": legend,
        }
        for channel, looks in ranges.items()
    }
    return [{"data": {"values": []}, "mark": "point", "encoding": encoding}]


def _caption(clock: Clock) -> Spec:
    """What the slider's frame stands for."""
    rows = [{"frame": frame, "text": _plain(label)} for frame, label in enumerate(clock.labels)]
    return {
        "data": _Rows(name=f"caption{next(_NUMBERS)}", values=rows),
        "transform": [{"filter": "datum.frame == clock"}],
        "mark": {"type": "text", "align": "left", "x": 0, "fontSize": 13},
        "encoding": {"text": {"field": "text"}},
        "view": {"stroke": None},
        "height": 10,
    }
