"""One weight, its tangent, and the step that the slope asks for."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from core.charts import Chart, Clock, Layer
from core.charts.colours import BLUE, RED
from core.charts.maps import weights_tex
from core.charts.marks import arrows, line, note, points, segments
from core.experiments.descent.steps import Walk, run
from core.experiments.descent.surfaces import CURVES
from core.wording import number
from pages._ui import glossary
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
    slope, reach = walk.slopes[:, 0], 0.3 * surface.radius
    with np.errstate(all="ignore"):
        tangent = x - reach, y - reach * slope, x + reach, y + reach * slope
    layers += [
        line(x, y, width=1, colour=BLUE, opacity=0.35),
        points(x, y, size=40, colour=BLUE, opacity=0.45),
        points(x, y, size=40, colour=BLUE, since=now, series="Visited"),
        segments(*tangent, width=2.5, colour=SLOPE, only=now, series="Tangent"),
        note([*map(_uphill, slope)], corner="top center", size=15, only=now),
        *_step(walk, now, taken=True),
        *_step(walk, now, taken=False),
        points(x, y, size=170, colour=BLUE, only=now),
    ]
    alt = "The loss and its tangent, with arrows for the next step and for one of the other sign."
    return charts.on_ground("Steps", surface, across, up, layers, alt)


def _uphill(slope: float) -> str:
    if not abs(slope) > 0:
        return "No slope here"
    return f"Slope {number(slope)}: uphill is to the {'right' if slope > 0 else 'left'}"


def _step(walk: Walk, now: ArrayLike, taken: bool) -> list[Layer]:
    """The step that the rule takes, or the one with the other sign, and the loss where it lands."""
    (x,), y = walk.trace.weights.T, walk.trace.losses
    sign = "−" if taken != walk.settings.ascent else "+"
    end = x + walk.moves[:, 0] * (1 if taken else -1)
    landing = np.asarray(walk.surface.formula.value(end[None]))
    fates = [
        f"w {sign} η × slope: the loss {_fate(*pair)}" for pair in zip(y, landing, strict=True)
    ]
    look: dict[str, Any] = {"colour": MOVE if taken else RED, "only": now}
    name = "Next step" if taken else "With the other sign"
    return [
        segments(end, y, end, landing, dashed=True, data={}, **look),
        *arrows(x, y, end, y, series=name, **look),
        points(end, landing, size=90, hollow=True, series=f"{name}, landing", legend=False, **look),
        note(fates, corner="top center", size=15, row=2 - taken, **look),
    ]


def _fate(before: float, after: float) -> str:
    if not np.isfinite(after):
        return "cannot be computed"
    if words.height(after) == words.height(before):
        return f"stays at {words.height(before)}"
    return f"{'falls' if after < before else 'rises'} to {words.height(after)}"


def explain(walk: Walk) -> None:
    settings = walk.settings
    glossary.prose(
        "Here a model has just one parameter, the weight $w$, so its loss landscape is a curve "
        "$L(w)$. Gradient descent cannot see the whole curve. It knows only the derivative "
        "$L'(w)$: the slope of the tangent at the current $w$. It multiplies that by the learning "
        f"rate $\\eta$, {'and, to climb, adds' if settings.ascent else 'subtracts'} the result, "
        "and repeats:"
    )
    st.latex(
        rf"w \gets w {'+' if settings.ascent else '-'} \eta\, L'(w) \qquad "
        rf"\eta = {tex(settings.rate)} \qquad L'(w) = {weights_tex(walk.surface, 'x')}"
    )
    glossary.prose(
        "**Why the minus?** A small step $h$ changes the loss by about $h\\, L'(w)$. That is "
        "negative only if $h$ and the slope have opposite signs. With $h = -\\eta L'(w)$ the "
        "change is about $-\\eta L'(w)^2$, so the loss falls on either side of the minimum. The "
        "two arrows show both signs. A step that is too long can still land higher.\n\n"
        "A steep slope gives a long step, and a slope of 0 gives none. A run that settles has "
        "converged, and one whose steps grow without limit has diverged."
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
    question="Which way is down, and how far?",
    ask=partial(walking.settings, CURVES, "Parabola"),
    compute=run,
    verdict=walking.verdict,
    picture=partial(walking.picture, ground=ground),
    explain=explain,
    sources=walking.sources,
    script=walking.script,
    presets={
        "From the right": {"x": 3.5},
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
