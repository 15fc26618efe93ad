"""Handles and data points that a visitor moves on a chart, and the points' place in the link."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from core.charts import Chart
from core.charts.colours import palette
from core.charts.handles import FEWEST_POINTS, MOST_POINTS, Board

from . import address

POINTS = ("points",)
"""The link's key, for the controls that make new data to forget."""
_HTML, _CSS, _JS = (
    Path(__file__).with_suffix(kind).read_text(encoding="utf-8")
    for kind in (".html", ".css", ".js")
)
Rows = tuple[tuple[float, ...], ...]


def edited_points(board: Board) -> Rows:
    """The points that the link holds, or none if the data is as the view made it."""

    def checked(words: list[str]) -> str:
        return _spell(_parse(board, words[-1]))

    word = address.read(POINTS[0], "", checked)
    return _parse(board, word) if word else ()


def _spell(rows: Sequence[Sequence[float]]) -> str:
    """As "0.5_2~1_3.25", because a link carries these signs unescaped."""
    return "~".join("_".join(f"{round(value, 3) + 0.0:g}" for value in row) for row in rows)


def _parse(board: Board, word: str) -> Rows:
    """Raises `ValueError` unless the points lie on the board, and a model can be fitted to them."""
    rows = np.array([row.split("_") for row in word.split("~", MOST_POINTS)], dtype=float)
    if not FEWEST_POINTS <= len(rows) <= MOST_POINTS or rows.shape[1] != 2 + bool(board.classes):
        raise ValueError
    low, high = np.transpose([board.x, board.y])
    if not ((low <= rows[:, :2]) & (rows[:, :2] <= high)).all() or np.ptp(rows[:, 0]) < 0.01:
        raise ValueError
    if set(rows[:, 2:].flat) != set(range(len(board.classes))):
        raise ValueError
    return tuple(map(tuple, rows.tolist()))


def draw_handles(chart: Chart, slug: str) -> None:
    """Call it just after the chart is drawn, in the same container."""
    if not chart.handles and not chart.points:
        return
    here, key = address.here(), f"handles-{slug}"
    data: dict[str, Any] = {
        "handles": [
            {"name": handle.name, "at": [float(handle.x), float(handle.y)], "along": handle.along}
            for handle in chart.handles
        ],
        "answered": st.session_state.get("_move"),
    }
    if chart.points:
        board = chart.points.board
        data["points"] = {
            "rows": np.asarray(chart.points.rows).round(3).tolist(),
            "bounds": [board.x, board.y],
            "classes": board.classes,
            "colours": palette(range(len(board.classes) or 1)).tolist(),
            "fewest": FEWEST_POINTS,
            "most": MOST_POINTS,
            "edited": POINTS[0] in here.used,
        }
    component = st.components.v2.component("handles", html=_HTML, css=_CSS, js=_JS)
    component(data=data, key=key, on_move_change=partial(_moved, chart, key, here.place))


def _moved(chart: Chart, key: str, place: tuple[str, str]) -> None:
    """A move that the link could not hold changes nothing, so the point goes back."""
    if not (move := st.session_state[key].get("move")):
        return
    st.session_state["_move"] = move["id"]
    changes: dict[str, object] = {}
    if "handle" in move:
        changes |= chart.handles[move["handle"]].sets(*map(float, move["at"]))
    elif not move["rows"]:
        changes[POINTS[0]] = None
    elif chart.points:
        with suppress(ValueError):
            changes[POINTS[0]] = _spell(_parse(chart.points.board, _spell(move["rows"])))
    address.go(changes, cause="control" if move["released"] else "drag", place=place)
