"""Lay out a picture, and draw each chart with its title, legend, alt text and CSV download."""

from collections.abc import Sequence
from html import escape
from typing import Any

import streamlit as st

from core.charts import Chart, Clock, Picture

from . import controls

MAIN, PEER, SMALL, HEADING = 440, 300, 205, 30
"""Heights in pixels: a main chart, one of several, one in the row below, and a title."""


def draw(picture: Picture) -> None:
    first, *peers = picture.mains
    stacks = [[first, *picture.under], *([peer] for peer in peers)]
    sides = [picture.side[i : i + 2] for i in range(0, len(picture.side), 2)]
    columns = st.columns([3] * len(stacks) + [2] * len(sides))
    for column, stack in zip(columns, [*stacks, *sides], strict=True):
        with column:
            for chart, height in zip(stack, _heights(stack, PEER if peers else MAIN), strict=True):
                draw_chart(chart, picture.clock, height)
    if picture.below:
        for column, chart in zip(st.columns(len(picture.below)), picture.below, strict=True):
            with column:
                draw_chart(chart, picture.clock)


def _heights(stack: Sequence[Chart], total: int) -> list[int]:
    """The charts that have no height of their own share what the others leave."""
    left = total - HEADING * (len(stack) - 1) - sum(chart.height or 0 for chart in stack)
    return [chart.height or left // sum(not c.height for c in stack) for chart in stack]


def draw_chart(chart: Chart, clock: Clock | None = None, height: int = SMALL) -> None:
    slug = "-".join("".join(c if c.isalnum() else " " for c in chart.title.lower()).split())
    legend = "".join(
        f'<span><i class="{swatch}" style="color: {colour}"></i>{escape(name)}</span>'
        for name, (colour, swatch) in chart.legend_entries().items()
    )

    def clicked() -> None:
        for point in st.session_state[f"_click-{slug}"].selection.get("click", []):
            place = (float(f"{point[c]:.3g}") for c in ("clicked_x", "clicked_y"))
            controls.go(dict(zip(chart.click, place, strict=False)))

    def csv() -> bytes:
        from core.tables.export import csv_text

        # Without the byte-order mark, Excel garbles λ and η.
        return csv_text(chart.table(clock)).encode("utf-8-sig")

    clicks: dict[str, Any] = {"key": f"_click-{slug}", "on_select": clicked} if chart.click else {}
    with st.container(key=f"chart-{slug}", gap=None):
        st.html(f'<div class="chart-head"><b>{escape(chart.title)}</b>{legend}</div>')
        st.vega_lite_chart(
            spec=chart.specification(),
            width="stretch",
            height=chart.height or height,
            alt=chart.alt,
            **clicks,
        )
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
