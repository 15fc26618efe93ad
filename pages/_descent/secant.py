"""The derivative as a limit: the secant turns into the tangent, until rounding takes over."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import BLUE, PINK
from core.charts.live import followed
from core.charts.marks import note, points, rule, segments
from core.checks import Array
from core.experiments.descent import secant
from core.experiments.descent.secant import GAPS, Secants, Settings, run
from core.experiments.descent.surfaces import CURVES
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA
from pages._ui.text import place, setting, tex
from pages._ui.view import View

from . import ask, charts
from .walking import SLOPE

H = Axis("h, shrinking to the right", "log", (GAPS[-1] / 2, GAPS[0] * 2), reverse=True)
HS = [float(f"{h:.3g}") for h in GAPS]
"""The values of h as a link writes them."""
ONE_SIDE, BOTH_SIDES = "x to x + h", "x − h to x + h"


def settings() -> Settings:
    surface = ask.surface(CURVES, "Parabola", start="At")
    sides = controls.choice(
        "Secant from",
        "secant",
        ONE_SIDE,
        [ONE_SIDE, BOTH_SIDES],
        format_func=lambda side: side.replace("x", "w"),
    )
    return Settings(surface, sides == BOTH_SIDES, controls.played("h", 2.0, HS))


def verdict(secants: Secants) -> list[str]:
    return [_sentence(secants, i) for i in range(len(GAPS))]


def _sentence(secants: Secants, i: int) -> str:
    slope, error, least = secants.slopes[i], secants.errors[i], secants.errors[secants.best]
    opening = f"At h = {number(GAPS[i])} the secant's slope is **{number(slope, 6)}**"
    if np.isnan(slope):
        return f"At h = {number(GAPS[i])} the secant would end where the loss has no value."
    if secants.corner:
        return (
            f"{opening}. But at {place(secants.settings.surface.start)} the two sides do not agree "
            "on one slope, so there is **no derivative** for it to find."
        )
    how = f"is {number(error, 2)} from" if error else "equals"
    opening += f", which {how} the tangent's, **{number(secants.derivative, 6)}**."
    if error == least:
        return f"{opening} No other h comes closer."
    best = f"error is least, {number(least, 2)}, at h = {number(GAPS[secants.best])}."
    if i > secants.best and secants.rounded[i]:
        return f"{opening} This is **rounding error**: the {best}"
    return f"{opening} The {best}"


def readings(secants: Secants) -> dict[str, object]:
    gaps = secant.GAPS
    i = np.abs(np.log(gaps / secants.settings.h)).argmin()
    return {
        "w": secants.settings.surface.start[0],
        "h": gaps[i],
        "Secant's slope": secants.slopes[i],
        "Tangent's slope": None if secants.corner else secants.derivative,
        "Error": None if secants.corner else secants.errors[i],
        "Least error": None if secants.corner else secants.errors[secants.best],
        "h of the least error": None if secants.corner else gaps[secants.best],
    }


def picture(secants: Secants) -> Picture:
    names = [setting("h", h) for h in HS]
    clock = Clock("h", HS, labels=names, rest=HS.index(secants.settings.h), key="h")
    truth = rule(y=secants.derivative, colour=SLOPE, series="Tangent")
    if secants.corner:
        sides = ["From the left", "From the right"]
        truth = rule(y=secants.sides, colour=[PINK, SLOPE], series=sides)
    slopes = [truth, *followed(clock, secants.slopes, 70, **charts.named("Secant"))]
    alt = "The secant's slope against h, beside the tangent's."
    side = [Chart("Secant's slope", H, Axis("Slope"), slopes, alt=alt)]
    if not secants.corner:  # With no derivative, there is nothing to be in error about.
        errors = followed(clock, secants.errors, 70, **charts.named("Secant"))
        alt = "How far the secant's slope is from the derivative, against h."
        side.append(Chart("Its error", H, Axis("Error", "log", decades=16), errors, alt=alt))
    return Picture(clock, _lines(secants, clock), side)


def _lines(secants: Secants, clock: Clock) -> Chart:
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
        "The loss has no value there"
        if np.isnan(slope)
        else f"slope = rise ÷ run = {number(rise)} ÷ {number(h)} = {number(slope, 6)}"
        for rise, h, slope in zip(
            high - low, GAPS * (1 + secants.settings.centred), secants.slopes, strict=True
        )
    ]
    layers += [
        segments(
            [left, right], low, right, [low, high], dashed=True, colour=BLUE, only=now, data={}
        ),
        segments(*through(left, low, secants.slopes), width=2, only=now, series="Secant"),
        points(secants.ends, secants.heights, size=80, only=now, **charts.named("Secant's ends")),
        points(x, y, size=80, colour=SLOPE, tip="the point"),
        note(sums, corner="top left" if secants.slopes[0] > 0 else "top right", only=now),
    ]
    alt = "The graph of the loss, with its tangent and a secant that turns toward it as h shrinks."
    return charts.on_ground("Slope", surface, across, up, layers, alt, "point")


def explain(secants: Secants) -> None:
    x = tex(secants.settings.surface.start[0], 4)
    back, run_ = (f"{x} - h", "2h") if secants.settings.centred else (x, "h")
    glossary.prose(
        "A *secant* joins two points of the curve, and its slope is rise over run. Slide the "
        "points together and it turns into the *tangent*, whose slope is the derivative:"
    )
    limit = "" if secants.corner else f" = {tex(secants.derivative, 6)}"
    st.latex(rf"L'({x}) = \lim_{{h \to 0}} \frac{{L({x} + h) - L({back})}}{{{run_}}}{limit}")
    glossary.prose(
        "A computer keeps about 16 digits. When h is tiny the two heights share nearly all of "
        "them, so the rise is mostly rounding error, and finally it is 0. That is one reason "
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
    picture=picture,
    readings=readings,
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
                "A large h misses the bend of the curve, and a tiny h gives mostly rounding error. "
                f"The error is least, {number(secants.errors[secants.best], 2)}, at h = "
                f"{number(GAPS[secants.best])}."
            ),
        )
    ],
)
