"""The controls that the views of the descent page share."""

from collections.abc import Mapping

import streamlit as st

from core.experiments.descent.terrain import FARTHEST, Terrain, typed
from pages._ui import controls

from .words import place

YOUR_FORMULA = "Your formula"
RATES = [0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
RATES += [0.95, 1.0, 1.05, 1.1, 1.2, 1.5, 2.0, 3.0]
EXAMPLES = {1: "x^2/2 + cos(3x)", 2: "x^2/4 + sin(2x) + (y - x/2)^2"}


def terrain(offered: Mapping[str, Terrain], default: str, start: str | None = "Start") -> Terrain:
    """A named function or the visitor's own. `start` labels the boxes for a point on it."""
    names = [*offered, YOUR_FORMULA]
    name = controls.menu("Function", "function", default, names, on_change=_forget_start)
    if name == YOUR_FORMULA:
        sizes = [terrain.variables for terrain in offered.values()]
        formula = controls.formula(EXAMPLES[max(sizes)], max(sizes))
        radii = [0.1, 0.3, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0]
        radius = controls.ladder("Half-width of the view", "radius", 3.0, radii)
        chosen = typed(formula, max(formula.variables, min(sizes)), radius)
    else:
        chosen = offered[name]
        st.markdown(f"$f = {chosen.formula.latex()}$")
    if not start:
        return chosen.starting_at(chosen.start)
    wanted = _point(start, chosen.start)
    chosen = chosen.starting_at(wanted)
    if chosen.start != wanted:
        st.caption(f"f has no usable slope at {place(wanted)}, so this uses {place(chosen.start)}.")
    return chosen


def _point(label: str, usual: tuple[float, ...]) -> tuple[float, ...]:
    point = []
    for name, value in zip("xy", usual, strict=False):
        given = controls.optional_number(
            f"{label} {name}", name, -FARTHEST, FARTHEST, placeholder=f"{value:g}", step=0.1
        )
        point.append(value if given is None else given)
    return tuple(point)


def _forget_start() -> None:
    st.session_state.update(x=None, y=None)


def rate(default: float, label: str = "Rate η", key: str = "rate") -> float:
    return controls.ladder(label, key, default, RATES)


def budget(default: int) -> int:
    return controls.ladder("Budget of steps", "steps", default, [10, 20, 50, 100, 200, 500])
