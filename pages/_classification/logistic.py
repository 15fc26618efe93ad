"""Logistic regression: from hours of study to a score, and from the score to a probability."""

from typing import Any

import numpy as np
import streamlit as st

from core import Logistic
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import FIT, INK, PINK, palette
from core.charts.handles import Handle
from core.charts.marks import labels, line, points, rule, segments
from core.experiments.classification import logistic
from core.experiments.classification.logistic import MOST_HOURS, Classifier, Settings
from core.experiments.classification.training import train
from core.losses import sigmoid
from core.wording import number, percent
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

SHELF = -0.11
"""The height of the new student's handle, beneath the examples."""
PROBABILITY = Axis("Probability of passing", limits=(SHELF - 0.06, 1.06))


def ask() -> Settings:
    usual = Settings()
    hours = controls.slider("A new student's hours", "hours", usual.hours, 0.0, MOST_HOURS, 0.01)
    hint = "With more luck, the hours say less about who passes."
    luck = controls.ladder(
        "Luck in the exam", "luck", usual.luck, [0.1, 0.2, 0.35, 0.6, 1.0], help=hint
    )
    rows = controls.ladder("Examples", "rows", usual.rows, [10, 20, 30, 60])
    with controls.more():
        steps = controls.steps(usual.steps, [10, 30, 100, 300, 1000])
        return Settings(hours, rows, luck, steps, controls.seed(usual.seed))


def verdict(model: Classifier) -> list[str]:
    hours, total = model.settings.hours, len(model.sample.y)
    frames = model.steps, model.scores(hours).flat, model.probabilities(hours).flat, model.right
    return [
        f"At step {step:,}, a student with x = {hours:g} hours gets the score "
        f"{number(round(score, 2))}. The sigmoid makes that a probability of "
        f"**{percent(chance)}**, so the model predicts **{'pass' if score > 0 else 'fail'}**. It "
        f"is right for {right} of the {total} training examples."
        for step, score, chance, right in zip(*frames, strict=True)
    ]


def readings(model: Classifier) -> dict[str, object]:
    hours = model.settings.hours
    return {
        "Step": model.steps[-1],
        "Hours": hours,
        "Score": model.scores(hours)[-1, 0].round(2),
        "Probability of passing": model.probabilities(hours)[-1, 0],
        "Training examples right": f"{model.right[-1]} of {len(model.sample.y)}",
    }


def picture(model: Classifier) -> Picture:
    clock = Clock("Step", model.steps)
    loss = Chart(
        "Training loss",
        shared.step_axis(model.steps),
        Axis("Logistic loss", limits=(0, None)),
        live.curves(clock, {"Training loss": model.fit.losses}, [FIT], legend=False),
        alt="The mean logistic loss of the training examples against the step.",
    )
    bars = live.weight_chart(clock, model.fit.weights, ["w", "b"], title="Parameters", colour=FIT)
    return Picture(clock, [_fit(clock, model), _sigmoid(clock, model)], side=[loss, bars])


def _fit(clock: Clock, model: Classifier) -> Chart:
    sample, hours, now = model.sample, model.settings.hours, clock.frames[:, None]
    grid, chance = np.linspace(0, MOST_HOURS, 50), model.probabilities(hours)
    results = np.take(sample.classes, sample.y)
    return Chart(
        "Fit",
        Axis("Hours of study, x", limits=(0, MOST_HOURS)),
        PROBABILITY,
        [
            rule(x=model.boundaries, only=clock.frames, series="Boundary"),
            line(
                grid,
                model.probabilities(grid),
                series="Model",
                colour=FIT,
                width=3,
                only=now,
                legend=False,
            ),
            points(sample.X[:, 0], sample.y, series=results, colour=palette(sample.y), size=70),
            segments(hours, SHELF, hours, chance, only=now, colour=PINK, width=2, data={}),
            points(
                hours, chance, only=now, series="New student", colour=PINK, size=150, legend=False
            ),
            labels(hours, SHELF, "New student", **_beside(hours > 2.1)),
        ],
        handles=[Handle("New student", hours, SHELF, lambda x, _: {"hours": round(x, 2)}, "x")],
        alt="Passes at 1 and fails at 0 against the hours, and the S-shaped curve fitted to them.",
    )


def _beside(left: bool) -> dict[str, Any]:
    return {"align": "right", "dx": -18} if left else {"align": "left", "dx": 18}


def _sigmoid(clock: Clock, model: Classifier) -> Chart:
    now, score = clock.frames[:, None], model.scores(model.settings.hours)
    reach = max(6.0, 1.05 * np.abs(model.scores(np.array([0, MOST_HOURS]))).max())
    grid, chance = np.linspace(-reach, reach, 81), sigmoid(score)
    return Chart(
        "Sigmoid",
        Axis("Score, w·x + b", limits=(-reach, reach)),
        PROBABILITY,
        [
            rule(x=0),
            line(grid, sigmoid(grid), series="Sigmoid", colour=INK, width=2.5, legend=False),
            segments(score, 0, score, chance, only=now, colour=PINK, width=2, data={}),
            segments(-reach, chance, score, chance, only=now, colour=PINK, dashed=True, data={}),
            points(
                score, chance, only=now, series="New student", colour=PINK, size=150, legend=False
            ),
            labels(0, SHELF, "predict fail", align="right", dx=-8),
            labels(0, SHELF, "predict pass", align="left", dx=8),
        ],
        alt="The sigmoid, which rises from 0 to 1, with a dot at the new student's score.",
    )


def explain(model: Classifier) -> None:
    w, b = model.fit.weights[-1]
    glossary.prose(
        "The target is now a class: fail (0) or pass (1). A line would predict values below 0 and "
        "above 1. So logistic regression calls the line's output a *score* s, and puts it through "
        "the sigmoid σ, which turns any number into a probability between 0 and 1."
    )
    st.latex(
        rf"s = {tex(w)}\,x {'-' if b < 0 else '+'} {tex(abs(b))},\qquad "
        r"p = \sigma(s) = \frac{1}{1 + e^{-s}}"
    )
    glossary.prose(
        "The model predicts pass where p is above a half, which is where the score is above 0. The "
        "point at which it changes is the decision boundary. A larger weight w makes the curve "
        "steeper, and the intercept b moves it sideways.\n\n"
        "Gradient descent finds w and b, as it did for the line. The logistic loss of an example "
        "is −log of the probability that the model gives to its true class. So an answer that is "
        "sure and wrong costs the most."
    )
    st.latex(r"L = -\frac{1}{n} \sum_{i=1}^{n} \big[y_i \log p_i + (1 - y_i) \log(1 - p_i)\big]")


def _usual_weight() -> float:
    return float(logistic.run(Settings()).fit.weights[-1, 0])


VIEW = View(
    question="How can a line predict a class?",
    ask=ask,
    compute=logistic.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [sigmoid, Logistic, train],
    presets={
        "Little study": {"hours": 0.5},
        "Near the boundary": {"hours": 1.5},
        "Little luck": {"luck": 0.1},
    },
    predictions=[
        Prediction(
            "Add much more luck to the exam, so that the classes overlap. What does the curve do?",
            ["It gets steeper", "It gets flatter"],
            "It gets flatter",
            {"luck": 1.0},
            lambda model: (
                "It gets flatter"
                if model.fit.weights[-1, 0] < _usual_weight()
                else "It gets steeper"
            ),
            lambda model: (
                f"The weight falls from {number(_usual_weight())} to "
                f"{number(model.fit.weights[-1, 0])}. The hours now say less about the result, so "
                "the probabilities stay nearer to a half."
            ),
        )
    ],
)
