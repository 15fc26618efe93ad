"""Two variables: the same rule for each, and a step at right angles to the contour."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Chart, Clock
from core.charts.colours import BLUE, GREY
from core.charts.marks import arrows, line, points, segments
from core.experiments.descent.steps import Walk, run
from core.experiments.descent.surfaces import MAPS
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import tex
from pages._ui.view import View

from . import charts, walking, words
from .walking import MOVE


def ground(walk: Walk, clock: Clock) -> Chart:
    surface, now = walk.surface, clock.frames
    across, up, layers = charts.ground(surface)
    here, move = charts.spots(walk, clock.values), walk.moves.T
    (x, y), (x2, y2) = here, here + move
    with np.errstate(all="ignore"):
        level = 0.35 * surface.radius * np.array([-move[1], move[0]]) / np.hypot(*move)
    layers += [
        line(x, y, width=1.2, colour=BLUE, opacity=0.3),
        points(x, y, size=22, colour=BLUE, opacity=0.3),
        segments(*here - level, *here + level, colour=GREY, only=now, series="Contour's tangent"),
        segments([x, x2], y, x2, [y, y2], dashed=True, colour=MOVE, only=now, data={}),
        *arrows(x, y, x2, y2, colour=MOVE, only=now, series="Next step"),
        *charts.trail(clock, x, y),
    ]
    alt = "A contour map of f, with the path so far and an arrow for the next step."
    return charts.on_ground("Click to move the start", surface, across, up, layers, alt)


def explain(walk: Walk) -> None:
    formula, settings = walk.surface.formula, walk.settings
    st.markdown(
        "This is the function seen from above. Each contour joins points of equal height, and "
        "stronger blue is lower. There is now one slope for each variable, its *partial "
        "derivative*, taken with the other held still. Together they make the *gradient*:"
    )
    by_x, by_y = (words.short(formula.latex(by)) for by in "xy")
    w = r"\begin{pmatrix} x \\ y \end{pmatrix}"
    st.latex(
        rf"{w} \gets {w} {'+' if settings.ascent else '-'} {tex(settings.rate)}\, \nabla f \qquad "
        rf"\nabla f = \begin{{pmatrix}} {by_x} \\ {by_y} \end{{pmatrix}}"
    )
    st.markdown(
        "Each variable follows the old rule, with its own slope: those are the two dashed moves. "
        "Their sum crosses the contour at a right angle, which is the steepest way. A model with a "
        "million weights does just the same, with a million slopes."
    )


VIEW = View(
    question="Which way is down, with two variables?",
    ask=partial(walking.settings, MAPS, "Bowl"),
    compute=run,
    verdict=walking.verdict,
    picture=partial(walking.picture, ground=ground),
    explain=explain,
    sources=walking.sources,
    script=walking.script,
    presets={
        "(x−1)² + y² + 1": {"function": "Bowl"},
        "Zigzag": {"function": "Ravine", "rate": 0.9, "steps": 500},
        "Flat valley": {"function": "Flat valley"},
        "Climb": {"function": "Four wells", "direction": "Ascent", "x": 1.2, "y": -1.1},
        "Type your own": {"function": YOUR_FORMULA},
    },
)
