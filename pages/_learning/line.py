"""A line moved by hand, its residuals and their mean square."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Picture
from core.charts.colours import RED
from core.charts.marks import boxes, rule
from core.experiments.learning import line
from core.experiments.learning.line import Attempt
from pages._ui import glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared
from .shared import error_text


def verdict(run: Attempt) -> str:
    own, least = run.own, error_text(run.best.error)
    facts = (
        f"Your line {shared.equation(own.w, own.b)} has a mean squared error of "
        f"**{error_text(own.error)}**."
    )
    if own.error <= run.best.error + shared.CLOSE:
        return f"**Very close to the best line.** {facts} No line has less than {least}."
    return f"{facts} Drag the two rings to make it smaller. The best line has {least}."


def picture(run: Attempt) -> Picture:
    squares, half = run.own.residuals**2, 0.045
    costs = Chart(
        "Squared residuals",
        shared.HOURS,
        # A scale that followed the bars down would hide that they shrink.
        Axis("Residual²", limits=(0, max(40, 1.05 * squares.max()))),
        [
            boxes(
                *(run.x - half, 0, run.x + half, squares),
                series="Squared residual",
                legend=False,
                colour=RED,
                opacity=0.85,
                data={"x": run.x, "y": squares},
            ),
            rule(y=run.own.error, series="Their mean", width=2),
        ],
        alt="A bar for the square of each residual, and a level line at their mean.",
    )
    return Picture(None, shared.line_chart(run), side=[costs])


def explain(run: Attempt) -> None:
    own, n = run.own, len(run.x)
    glossary.prose(
        "The simplest model is a line. For x hours it gives the prediction ŷ (say “y hat”). It has "
        "two parameters: the weight w is its slope, and the intercept b is its height at x = 0."
    )
    st.latex(rf"\hat y = w\,x + b,\qquad w = {tex(own.w)},\quad b = {tex(own.b)}")
    glossary.prose(
        "An example's residual is its target minus the prediction, y − ŷ. Square each residual, so "
        "that those above and below the line cannot cancel, and take the mean. That is the mean "
        "squared error (MSE)."
    )
    first = " + ".join(f"({tex(round(residual, 2))})^2" for residual in own.residuals[:2])
    st.latex(
        rf"\text{{MSE}} = \frac{{1}}{{n}} \sum_{{i=1}}^{{n}} (y_i - \hat y_i)^2"
        rf" = \frac{{{first} + \dots}}{{{n}}} = {tex(round(own.error, 10))}"
    )
    glossary.prose(
        "A number that says how badly a model fits is called a loss. Training means finding the "
        "parameters that make the loss smallest, which is what you are doing by hand."
    )


VIEW = View(
    question="How good is a line?",
    ask=shared.ask_line,
    compute=line.run,
    verdict=verdict,
    picture=picture,
    readings=shared.line_readings,
    explain=explain,
    sources=lambda _: [line.predict, line.measure],
    presets=shared.LINES,
    predictions=[
        Prediction(
            "A level line at the mean mark has residuals that add up to 0. Is it the best line?",
            ["Yes", "No"],
            "No",
            {"w": 0.0, "b": 5.84},
            lambda run: "Yes" if np.isclose(run.own.error, run.best.error) else "No",
            lambda run: (
                "Its residuals cancel, but their squares do not. Its mean squared error is "
                f"{error_text(run.own.error)}, and the best line's is {error_text(run.best.error)}."
            ),
        )
    ],
)
