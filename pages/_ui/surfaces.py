"""The controls for a function to descend: a typed formula, the view of it, and the start."""

from typing import Literal

import streamlit as st

from core import Formula, Surface
from core.charts.handles import Handle
from core.objectives.expression import FUNCTIONS, VARIABLES
from core.objectives.parsing import MAX_LENGTH, FormulaError
from core.objectives.surfaces import FARTHEST

from . import controls
from .text import place, plain

YOUR_FORMULA = "Your formula"
EXAMPLE = "x^2/4 + sin(2x) + (y - x/2)^2"
START = ("x", "y")
"""The keys of the start, which would not suit another function."""
RADII = [0.1, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0]


def ask_typed(example: str = EXAMPLE, variables: int = 2) -> Surface:
    """The visitor's own function, and how much of it to show."""
    text = _formula(example, variables).text
    return Surface(text, radius=controls.ladder("Half-width of the view", "radius", 3.0, RADII))


def ask_start(surface: Surface, label: str = "Start") -> Surface:
    """A box for each coordinate, which the handle on a map fills too."""
    point = []
    columns = st.columns(surface.variables, gap="small")
    names = ("w₁", "w₂") if surface.variables > 1 else ("w",)
    for column, key, name, usual in zip(columns, START, names, surface.start, strict=False):
        with column:
            given = controls.optional_number(
                f"{label} {name}", key, -FARTHEST, FARTHEST, placeholder=f"{usual:g}", step=0.1
            )
        point.append(usual if given is None else given)
    moved = surface.starting_at(tuple(point))
    if moved.start != tuple(point):
        st.caption(
            f"There is no usable gradient at {place(point)}, so this uses {place(moved.start)}."
        )
    return moved


def start_handle(x: float, y: float, along: Literal["x", "xy"] = "xy") -> Handle:
    """The start on a map. On the graph of one variable, `y` is its height."""
    return Handle("Start", x, y, lambda *to: dict(zip(along, to, strict=False)), along)


def _formula(default: str, variables: int) -> Formula:
    """While the typed formula has a fault, that is shown and `default` stands in."""
    names = ", ".join(VARIABLES[:variables])
    hint = f"Use {names}, pi, e, + - * / ^, |x| and {', '.join(FUNCTIONS)}."
    hint += " x is the weight w₁, and y is w₂." if variables > 1 else " x is the weight w."
    try:
        typed = Formula(controls.text(f"f({names})", "formula", default, MAX_LENGTH, help=hint))
        if typed.variables <= variables:
            lines = [f"f = {typed.latex()}"]
            for by in VARIABLES[:variables]:
                name = rf"\partial f / \partial {by}" if variables > 1 else "f'"
                if len(slope := typed.latex(by)) <= 1500:  # Else too long to read, and slow to set.
                    lines.append(f"{name} = {slope}")
            st.latex(r" \\[0.4em] ".join(lines))
            return typed
        st.error(f"Use only {names} here. Meanwhile this shows `{default}`.")
    except FormulaError as error:
        st.error(f"{plain(error.reason)} Meanwhile this shows `{default}`.")
        st.code(error.pointer, language=None)
    return Formula(default)
