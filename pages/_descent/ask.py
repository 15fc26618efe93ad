"""The controls that the views of the descent page share."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from core import Surface
from core.charts.maps import weights_tex
from core.experiments.descent.surfaces import typed
from pages._ui import controls
from pages._ui.surfaces import EXAMPLE, START, YOUR_FORMULA, ask_start, ask_typed

RATES = [0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
RATES += [0.95, 1.0, 1.05, 1.1, 1.2, 1.5, 2.0, 3.0]
EXAMPLES = {1: "x^2/2 + cos(3x)", 2: EXAMPLE}


def surface(offered: Mapping[str, Surface], default: str, start: str | None = "Start") -> Surface:
    """A named function or the visitor's own. `start` labels the boxes for a point on it."""
    names = [*offered, YOUR_FORMULA]
    name = controls.menu("Loss function", "function", default, names, forgets=START)
    if name == YOUR_FORMULA:
        sizes = [surface.variables for surface in offered.values()]
        own = ask_typed(EXAMPLES[max(sizes)], max(sizes))
        chosen = typed(own.text, max(own.formula.variables, min(sizes)), own.radius)
    else:
        chosen = offered[name]
        st.markdown(f"$L = {weights_tex(chosen)}$")
    chosen = ask_start(chosen, start) if start else chosen.starting_at(chosen.start)
    return chosen.holding(np.array([chosen.start]))


def rate(default: float) -> float:
    return controls.ladder("Learning rate η", "rate", default, RATES)


def budget(default: int) -> int:
    return controls.steps(default, [10, 20, 50, 100, 200, 500])
