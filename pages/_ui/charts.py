"""Lay out a picture, and draw each chart with its title, legend, alt text and Save button."""

import re
from html import escape

import streamlit as st

from core.charts import Chart, Picture

from .handles import draw_handles

SMALL = 205
"""The height in pixels of a chart that is drawn alone."""
HEADING = 40
"""What a title and the gap above it add to a chart, in pixels."""
PEERS, BELOW = 0.58, 0.42
"""Shares of the stage: for several main charts with a row below them, and for that row."""
SAVE = '<button class="save" aria-label="Save this chart" title="Save"></button>'
"""It opens the toolbar's menu."""


def draw(picture: Picture) -> None:
    """The charts fill the stage, whose height the style sheet takes from the screen's."""
    first, *peers = picture.mains
    stacks = [[first, *picture.under], *([peer] for peer in peers)]
    sides = [picture.side[i : i + 2] for i in range(0, len(picture.side), 2)]
    columns = st.columns([1.8 if len(sides) == 1 else 1.5] * len(stacks) + [1] * len(sides))
    share = PEERS if peers and picture.below else 1
    for column, stack in zip(columns, [*stacks, *sides], strict=True):
        taken = sum(chart.height + HEADING for chart in stack if chart.height)
        free = sum(not chart.height for chart in stack)
        room = f"({share} * var(--stage) - {taken}px + 1rem) / {free} - 1rem"
        with column:
            for chart in stack:
                draw_chart(chart, room, minor=chart in picture.side)
    if picture.below:
        for column, chart in zip(st.columns(len(picture.below)), picture.below, strict=True):
            with column:
                draw_chart(chart, f"{BELOW} * var(--stage) - 1rem", minor=True)


def draw_chart(chart: Chart, room: str | None = None, *, minor: bool = False) -> None:
    """`room` is a CSS length for the chart and its title, unless it has a height of its own.

    On a phone a `minor` chart is small, and comes after the controls.
    """
    slug = "-".join("".join(c if c.isalnum() else " " for c in chart.title.lower()).split())
    head = f"<b>{escape(chart.title)}</b>" + "".join(
        f'<span><i class="{swatch}" style="color: {colour}"></i>{escape(name)}</span>'
        for name, (colour, swatch) in chart.legend_entries().items()
    )
    for colours in filter(None, (layer.landscape for layer in chart.layers)):
        ramp = f'<i class="ramp" style="background: linear-gradient(90deg, {", ".join(colours)})">'
        head += f'<p class="terrain"><span>Low {ramp}</i>high</span><span>→ downhill</span></p>'
    head = f'<div class="chart-head{" minor" * minor}">{head}{SAVE}</div>'
    stretched = room and not chart.height
    if stretched:
        name = re.sub("[^a-z0-9]", "-", slug)  # As Streamlit spells a key in a class.
        head += f"<style>.st-key-chart-{name} {{ --room: calc({room}); }}</style>"

    with st.container(key=f"chart-{slug}", gap=None):
        st.html(head)
        st.vega_lite_chart(
            spec=chart.specification(),
            width="stretch",
            height="stretch" if stretched else chart.height or SMALL,
            alt=chart.alt,
        )
        draw_handles(chart, slug)
