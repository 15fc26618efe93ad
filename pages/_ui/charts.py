"""Draw a chart with its title, legend, alt text and CSV download."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from .axes import Axis
from .marks import Layer
from .player import Clock
from .vega import Spec, pointer_place, specification

if TYPE_CHECKING:
    import pandas as pd

MAIN, SMALL = 440, 205
"""Heights in pixels: one main chart stands beside two small ones."""

_CLICKED = [{"calculate": f"pressed.{c}", "as": f"clicked_{c}"} for c in "xy"]
# A clear sheet over the chart, which reports the point that the pointer pressed.
_SHEET: Spec = {
    "data": {"name": "window"},
    "mark": {"type": "rect", "opacity": 0, "cursor": "crosshair"},
    "params": [
        {
            "name": "click",
            "select": {
                "type": "point",
                "fields": ["clicked_x", "clicked_y"],
                "toggle": False,
                "clear": False,
            },
        }
    ],
}


def chart(
    title: str,
    x: Axis,
    y: Axis,
    layers: Sequence[Layer],
    *,
    alt: str,
    clock: Clock | None = None,
    height: int = SMALL,
    true_aspect: bool = False,
    legend: Mapping[str, str] | None = None,
    table: Callable[[], Mapping[str, Any]] | None = None,
    on_click: Callable[[float, float], None] | None = None,
    params: Sequence[Spec] = (),
) -> None:
    """Draw `layers`, the first at the back. A view's charts need different titles.

    `legend` adds names and colours to the layers' own. `table` gives the download's columns where
    the layers hold only some of the numbers. `true_aspect` gives x and y the same unit.
    """
    spec = specification(x, y, layers, true_aspect=true_aspect, params=params)
    slug = "-".join("".join(c if c.isalnum() else " " for c in title.lower()).split())
    clickable: dict[str, Any] = {}
    if on_click:
        # Above any picture but below the marks, which keep their tooltips.
        spec["layer"].insert(1 + sum("url" in layer.columns for layer in layers), _SHEET)
        # A click reports the fields of whichever mark it lands on, so every mark carries the place.
        spec["params"].append(pointer_place("pressed", "pointerdown"))
        spec["layer"] = [
            layer | {"transform": layer.get("transform", []) + _CLICKED} for layer in spec["layer"]
        ]
        clickable = {"key": f"_click-{slug}", "on_select": lambda: _clicked(slug, on_click)}

    def csv() -> str:
        import pandas as pd

        from core.tables.export import csv_text

        return csv_text(pd.DataFrame(table()) if table else _rows(x, y, layers, clock))

    with st.container(key=f"chart-{slug}", gap=None):
        st.html(
            f'<div class="chart-head"><b>{escape(title)}</b>{_legend(layers, legend or {})}</div>'
        )
        st.vega_lite_chart(spec=spec, width="stretch", height=height, alt=alt, **clickable)
        st.download_button(
            "Download as CSV",
            csv,
            f"{slug}.csv",
            "text/csv",
            key=f"csv-{slug}",
            icon=":material/download:",
            type="tertiary",
            on_click="ignore",
        )


def _clicked(slug: str, on_click: Callable[[float, float], None]) -> None:
    for point in st.session_state[f"_click-{slug}"].selection.get("click", []):
        on_click(point["clicked_x"], point["clicked_y"])


def _legend(layers: Sequence[Layer], extra: Mapping[str, str]) -> str:
    entries = {name: (colour, "block") for name, colour in extra.items()}
    for layer in layers:
        if layer.swatch:
            names, colours = np.broadcast_arrays(layer.columns["series"], layer.columns["colour"])
            for name, colour in dict(
                zip(names.ravel().tolist(), colours.ravel().tolist(), strict=True)
            ).items():
                entries.setdefault(name, (colour, layer.swatch))
    return "".join(
        f'<span><i class="{swatch}" style="color: {colour}"></i>{escape(name)}</span>'
        for name, (colour, swatch) in entries.items()
    )


def _rows(x: Axis, y: Axis, layers: Sequence[Layer], clock: Clock | None) -> "pd.DataFrame":
    """The numbers of every layer, one under another and at full precision."""
    import pandas as pd

    parts = []
    for layer in layers:
        if "url" in layer.columns or "x0" in layer.columns:
            continue
        arrays = np.broadcast_arrays(*layer.columns.values())
        part = pd.DataFrame({c: a.ravel() for c, a in zip(layer.columns, arrays, strict=True)})
        for frames in part.columns.intersection(["since", "only"]):
            part["clock"] = clock.values[part[frames].astype(int)] if clock else part[frames]
        parts.append(part)
    across, up = x.title or "x", y.title or "y"
    headings = {
        "series": "series",
        "group": "line",
        "clock": f"at {clock.name}" if clock else "frame",
        **{"x": across, "x2": f"{across} (to)", "y": up, "y2": f"{up} (to)"},
        **{"text": "text", "tip": "note"},
    }
    rows = pd.concat(parts, ignore_index=True)
    return rows[[c for c in headings if c in rows]].rename(columns=headings)
