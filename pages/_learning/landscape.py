"""The same line as one point on the landscape of the loss."""

import streamlit as st

from core.charts import Picture
from core.experiments.learning import line
from core.experiments.learning.line import Attempt
from core.wording import number
from pages._ui import glossary
from pages._ui.text import tex
from pages._ui.view import View

from . import shared
from .shared import error_text


def verdict(run: Attempt) -> str:
    own, best = run.own, run.best
    near = "**Very close to the minimum.** " if own.error <= best.error + shared.CLOSE else ""
    return (
        f"{near}Your line is the point w = {number(own.w)}, b = {number(own.b)}, where the loss is "
        f"**{error_text(own.error)}**. The lowest point is the best line: w = {number(best.w)}, "
        f"b = {number(best.b)}, with a loss of {error_text(best.error)}."
    )


def picture(run: Attempt) -> Picture:
    alt = "A map of the mean squared error over w and b, with your line and the best as points."
    return Picture(
        None, shared.landscape_chart(run, [], "Your line", alt), side=[shared.line_chart(run)]
    )


def explain(run: Attempt) -> None:
    glossary.prose(
        "Two parameters fix a line, so every line is one point (w, b) on a map. The mean squared "
        "error of that line is the height of the map at that point. This is the loss landscape."
    )
    st.latex(
        r"L(w, b) = \frac{1}{n} \sum_{i=1}^{n} \big(y_i - (w\,x_i + b)\big)^2,\qquad "
        rf"L({tex(run.own.w)},\ {tex(run.own.b)}) = {tex(round(run.own.error, 10))}"
    )
    glossary.prose(
        "Each contour joins lines that have the same loss. The contours close around the minimum, "
        "which is the best line. Drag the ring, and watch the line turn and lift.\n\n"
        "The examples make the landscape. Drag one of them, and the minimum moves."
    )


VIEW = View(
    question="Where is the best line?",
    ask=shared.ask_line,
    compute=line.run,
    verdict=verdict,
    picture=picture,
    readings=shared.line_readings,
    explain=explain,
    sources=lambda _: [line.measure, line.run],
    presets=shared.LINES,
)
