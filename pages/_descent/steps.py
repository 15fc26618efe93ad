"""The first lesson: one variable, its tangent, and the step that the slope asks for."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Chart, Clock
from core.charts.colours import BLUE
from core.charts.marks import arrows, line, points, segments
from core.experiments.descent.steps import Walk, run
from core.experiments.descent.surfaces import CURVES
from core.wording import number
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import tex
from pages._ui.view import View

from . import charts, walking, words
from .walking import MOVE, SLOPE


def ground(walk: Walk, clock: Clock) -> Chart:
    surface, now = walk.surface, clock.frames
    across, up, layers = charts.ground(surface, [walk])
    x, y = charts.spots(walk, clock.values)
    slope, move = walk.slopes[:, 0], walk.moves[:, 0]
    reach, landing = 0.3 * surface.radius, surface.formula.value((x + move)[None])
    with np.errstate(all="ignore"):
        tangent = x - reach, y - reach * slope, x + reach, y + reach * slope
    layers += [
        line(x, y, width=1, colour=BLUE, opacity=0.35),
        points(x, y, size=40, colour=BLUE, opacity=0.45),
        points(x, y, size=40, colour=BLUE, since=now, series="Visited"),
        segments(*tangent, width=2.5, colour=SLOPE, only=now, series="Tangent"),
        segments(x + move, y, x + move, landing, dashed=True, colour=MOVE, only=now, data={}),
        *arrows(x, y, x + move, y, colour=MOVE, only=now, series="Next step"),
        points(x + move, landing, size=90, hollow=True, colour=MOVE, only=now, data={}),
        points(x, y, size=150, colour=BLUE, only=now),
    ]
    alt = "The graph of f, with the tangent at the current x and an arrow for the next step."
    return charts.on_ground("Click to move the start", surface, across, up, layers, alt)


def explain(walk: Walk) -> None:
    formula, settings = walk.surface.formula, walk.settings
    sign, way = ("+", "with") if settings.ascent else ("-", "against")
    st.markdown(
        "A model has a parameter, the *weight* $x$, and its *loss* $f(x)$ says how wrong it is. To "
        "learn is to find the least loss. Descent cannot see the whole curve. It knows only the "
        "slope where it stands, which points uphill. "
        f"So {'ascent' if settings.ascent else 'it'} steps {way} the slope, by a multiple called "
        "the *learning rate* $\\eta$, and then looks again:"
    )
    st.latex(
        rf"x \gets x {sign} \eta\, f'(x) \qquad \eta = {tex(settings.rate)}"
        rf"\qquad f'(x) = {words.short(formula.latex('x'))}"
    )
    st.markdown(
        "Steep ground gives a long step, and level ground gives none. A run that settles has "
        "*converged*, and one that flies off has *diverged*. Four choices are yours: η (see "
        "*Rates*), the start (*Starts*), when to stop (*Stopping*), and how the slope is estimated "
        "(the *Stochastic* page)."
    )


def _trend(walk: Walk) -> str:
    change = np.diff(walk.lengths)
    return (
        "They shrink"
        if (change < 0).all()
        else "They grow"
        if change[0] > 0
        else "They stay the same"
    )


VIEW = View(
    question="How do you find the bottom of a curve?",
    ask=partial(walking.settings, CURVES, "Parabola"),
    compute=run,
    verdict=walking.verdict,
    picture=partial(walking.picture, ground=ground),
    explain=explain,
    sources=walking.sources,
    script=walking.script,
    presets={
        "Small steps": {"rate": 0.02},
        "Overshoot": {"rate": 0.8},
        "Too far": {"rate": 1.1, "x": 0.0},
        "Climb a hill": {"function": "Hill", "direction": "Ascent"},
        "Corner": {"function": "Corner", "rate": 0.6, "steps": 20},
        "Type your own": {"function": YOUR_FORMULA, "rate": 0.1},
    },
    predictions=[
        Prediction(
            "The learning rate stays at 0.1. What do the steps do on the way down the parabola?",
            ["They shrink", "They stay the same", "They grow"],
            "They shrink",
            {"rate": 0.1},
            _trend,
            lambda walk: (
                "A step is η times the slope, and the slope gets smaller near the bottom. "
                f"The first step is {number(walk.lengths[0])} long, and the tenth only "
                f"{number(walk.lengths[9])}."
            ),
        )
    ],
)
