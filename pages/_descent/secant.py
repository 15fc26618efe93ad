"""The derivative as a limit: the secant turns into the tangent, until rounding takes over."""

import numpy as np
import streamlit as st

from core.checks import Array
from core.experiments.descent.secant import GAPS, Secants, Settings, run
from core.experiments.descent.surfaces import CURVES
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import followed
from pages._ui.marks import note, points, rule, segments
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import number, place, setting, tex
from pages._ui.theme import BLUE, PINK
from pages._ui.view import View

from . import ask, charts
from .walking import SLOPE

H = Axis("h, shrinking to the right", "log", (GAPS[-1] / 2, GAPS[0] * 2), reverse=True)
ONE_SIDE, BOTH_SIDES = "x to x + h", "x − h to x + h"


def settings() -> Settings:
    surface = ask.surface(CURVES, "Parabola", start="At")
    sides = controls.choice("Secant from", "secant", ONE_SIDE, [ONE_SIDE, BOTH_SIDES])
    return Settings(surface, sides == BOTH_SIDES)


def verdict(secants: Secants) -> str:
    where = place(secants.settings.surface.start)
    if secants.corner:
        return (
            f"At {where} the two sides do not agree on one slope, so there is **no derivative** "
            "for the secant to find."
        )
    least, last = secants.errors[secants.best], secants.errors[-1]
    how = f"comes within {number(least, 2)} of" if least else "equals"
    opening = (
        f"As the two points close in, the secant's slope {how} the tangent's, "
        f"**{number(secants.derivative)}**, at a distance of h = {number(GAPS[secants.best])}."
    )
    if not last > least:
        return f"{opening} Here, for once, the smallest h does just as well."
    return (
        f"{opening} Then **rounding takes over**: at h = {number(GAPS[-1])} the computer gets "
        f"{number(secants.slopes[-1])}."
    )


def show(secants: Secants) -> None:
    clock = player("h", GAPS, labels=[setting("h", h) for h in GAPS], rest=0)
    main, side = st.columns([3, 2])
    with main:
        _picture(secants, clock)
    with side:
        truth = rule(y=secants.derivative, colour=SLOPE, series="Tangent")
        if secants.corner:
            sides = ["From the left", "From the right"]
            truth = rule(y=secants.sides, colour=[PINK, SLOPE], series=sides)
        slopes = [truth, *followed(clock, secants.slopes, 70)]
        alt = "The secant's slope against h, beside the tangent's."
        chart("Secant's slope", H, Axis("Slope"), slopes, alt=alt, clock=clock)
        if not secants.corner:  # With no derivative, there is nothing to be in error about.
            errors = followed(clock, secants.errors, 70)
            alt = "How far the secant's slope is from the derivative, against h."
            chart("Its error", H, Axis("Error", "log", decades=16), errors, alt=alt, clock=clock)


def _picture(secants: Secants, clock: Clock) -> None:
    surface, now = secants.settings.surface, clock.frames
    across, up, layers = charts.ground(surface)
    (left, right), (low, high) = secants.ends, secants.heights
    x, y = surface.start[0], surface.formula.value(np.array(surface.start))
    reach = 2 * surface.radius

    def through(x: float | Array, y: Array, slope: float | Array) -> tuple[float | Array, ...]:
        return x - reach, y - reach * slope, x + reach, y + reach * slope

    if not secants.corner:
        layers.append(segments(*through(x, y, secants.derivative), colour=SLOPE, series="Tangent"))
    sums = [
        "f has no value there"
        if np.isnan(slope)
        else f"slope = rise ÷ run = {number(rise)} ÷ {number(h)} = {number(slope, 6)}"
        for rise, h, slope in zip(
            high - low, GAPS * (1 + secants.settings.centred), secants.slopes, strict=True
        )
    ]
    layers += [
        segments([left, right], low, right, [low, high], dashed=True, colour=BLUE, only=now),
        segments(*through(left, low, secants.slopes), width=2, only=now, series="Secant"),
        points(secants.ends, secants.heights, size=80, only=now),
        points(x, y, size=80, colour=SLOPE),
        note(sums, corner="top left" if secants.slopes[0] > 0 else "top right", only=now),
    ]
    alt = "The graph of f, with its tangent and a secant that turns toward it as h shrinks."
    title = "Click to move the point"
    charts.draw(title, surface, across, up, layers, alt=alt, clock=clock, height=MAIN)


def explain(secants: Secants) -> None:
    x = tex(secants.settings.surface.start[0], 4)
    back, run_ = (f"{x} - h", "2h") if secants.settings.centred else (x, "h")
    st.markdown(
        "A *secant* joins two points of the curve, and its slope is rise over run. Slide the "
        "points together and it turns into the *tangent*, whose slope is the derivative:"
    )
    limit = "" if secants.corner else f" = {tex(secants.derivative, 6)}"
    st.latex(rf"f'({x}) = \lim_{{h \to 0}} \frac{{f({x} + h) - f({back})}}{{{run_}}}{limit}")
    st.markdown(
        "A computer keeps about 16 digits. When h is tiny the two heights share nearly all of "
        "them, so the rise is mostly rounding error, and in the end it is 0. That is one reason "
        "why descent takes its slopes from the rules of calculus. A secant across both sides gets "
        "close with a much larger h."
    )


def _best(secants: Secants) -> str:
    errors = {
        number(h): secants.errors[np.isclose(GAPS, h, atol=0)][0] for h in (0.01, 1e-8, 1e-16)
    }
    return min(errors, key=errors.__getitem__)


VIEW = View(
    question="Where does the slope come from?",
    ask=settings,
    compute=run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [run],
    presets={
        "Waves": {"function": "Waves", "x": -1.0},
        "Both sides": {"function": "Waves", "x": -1.0, "secant": BOTH_SIDES},
        "Corner": {"function": "Corner", "x": 0.0},
        "Type your own": {"function": YOUR_FORMULA, "x": 0.5},
    },
    predictions=[
        Prediction(
            "Which h gives the computer its most accurate slope?",
            ["0.01", "10⁻⁸", "10⁻¹⁶"],
            "10⁻⁸",
            {"function": "Waves", "x": -1.0},
            _best,
            lambda secants: (
                "A large h misses the bend of the curve, and a tiny h drowns in rounding. The "
                f"error is least, {number(secants.errors[secants.best], 2)}, at h = "
                f"{number(GAPS[secants.best])}."
            ),
        )
    ],
)
