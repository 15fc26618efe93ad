"""Two variables: the same rule for each, and a step at right angles to the contour."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Chart, Clock, live
from core.charts.colours import BLUE, ORANGE
from core.charts.maps import weights_tex
from core.charts.marks import arrows, line, points, segments
from core.experiments.descent.steps import Walk, run
from core.experiments.descent.surfaces import MAPS
from pages._ui import glossary
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import tex
from pages._ui.view import View

from . import charts, walking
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
        segments(*here - level, *here + level, colour=ORANGE, only=now, series="Contour's tangent"),
        segments([x, x2], y, x2, [y, y2], dashed=True, colour=MOVE, only=now, data={}),
        *arrows(x, y, x2, y2, colour=MOVE, only=now, series="Next step"),
        *live.trail(clock, x, y),
    ]
    alt = "A contour map of the loss, with the path so far and an arrow for the next step."
    return charts.on_ground("Path", surface, across, up, layers, alt)


def explain(walk: Walk) -> None:
    settings = walk.settings
    glossary.prose(
        "This is the loss landscape of a model with two weights, seen from above. Each contour "
        "joins points of equal loss, and darker is lower. There is now one slope for each weight, "
        "its partial derivative, taken with the other held still. Together they make the gradient:"
    )
    first, second = (weights_tex(walk.surface, by) for by in "xy")
    w = r"\begin{pmatrix} w_1 \\ w_2 \end{pmatrix}"
    st.latex(
        rf"{w} \gets {w} {'+' if settings.ascent else '-'} {tex(settings.rate)}\, \nabla L \qquad "
        rf"\nabla L = \begin{{pmatrix}} {first} \\ {second} \end{{pmatrix}}"
    )
    glossary.prose(
        "The gradient points straight uphill, and the small arrows point the opposite way. Each "
        "weight follows the same rule as before, with its own partial derivative: those are the "
        "two dashed moves. Their sum crosses the contour at a right angle, which is the steepest "
        "way. A model with a million parameters does just the same."
    )


VIEW = View(
    question="Which way is down, with two parameters?",
    ask=partial(walking.settings, MAPS, "Bowl"),
    compute=run,
    verdict=walking.verdict,
    picture=partial(walking.picture, ground=ground),
    explain=explain,
    sources=walking.sources,
    script=walking.script,
    presets={
        "(w₁−1)² + w₂² + 1": {"function": "Bowl"},
        "Zigzag": {"function": "Ravine", "rate": 0.9, "steps": 500},
        "Flat valley": {"function": "Flat valley"},
        "Climb": {"function": "Four wells", "direction": "Ascent", "x": 1.2, "y": -1.1},
        "Type your own": {"function": YOUR_FORMULA},
    },
)
