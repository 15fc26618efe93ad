"""Gradient descent moves the line, seen among the examples and on the landscape."""

import streamlit as st

from core import GradientDescent
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import FIT, GREY, RED
from core.charts.marks import line, points, rule, segments
from core.experiments.learning import training
from core.experiments.learning.line import predict
from core.experiments.learning.training import Settings, Training
from core.wording import count
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared
from .shared import ENDS, error_text

RATES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.25, 0.3]
ARRIVES, FALLS, GROWS = "It reaches the best line", "It is still falling", "The loss grows"


def ask() -> Settings:
    lr = controls.ladder("Learning rate η", "lr", Settings.lr, RATES, help="It scales each step.")
    steps = controls.ladder("Steps", "steps", Settings.steps, [10, 30, 100, 300])
    start = shared.ask_line("starting ")
    return Settings(start.examples, start.w, start.b, lr, steps)


def outcome(run: Training) -> str:
    if run.losses[-1] <= run.start.best.error + shared.CLOSE:
        return ARRIVES
    return GROWS if run.losses[-1] > run.losses[-2] else FALLS


def verdict(run: Training) -> str:
    heading = {
        ARRIVES: "Gradient descent comes very close to the best line",
        FALLS: "The loss is still falling at the end",
        GROWS: "The learning rate is too large, so the loss grows",
    }[outcome(run)]
    return (
        f"**{heading}.** In {count(int(run.steps[-1]), 'step')} the mean squared error goes from "
        f"{error_text(run.losses[0])} to {error_text(run.losses[-1])}. The least possible is "
        f"{error_text(run.start.best.error)}."
    )


def readings(run: Training) -> dict[str, object]:
    return {
        "Steps": run.steps[-1],
        "First mean squared error": run.losses[0],
        "Last mean squared error": run.losses[-1],
        "Least mean squared error": run.start.best.error,
        "Last w and b": run.parameters[-1],
    }


def picture(run: Training) -> Picture:
    clock, start = Clock("Step", run.steps), run.start
    (w, b), now = run.parameters.T[..., None], clock.frames[:, None]
    fit = shared.examples_chart(
        "Line",
        start.settings.examples,
        [
            line(ENDS, predict(w[0], b[0], ENDS), series="Start", colour=GREY, dashed=True),
            segments(
                *(start.x, start.y, start.x, predict(w, b, start.x)), only=now, colour=RED, data={}
            ),
            line(ENDS, predict(w, b, ENDS), series="Predictions", colour=FIT, width=3.5, only=now),
        ],
        alt="The examples, and the line that gradient descent has reached.",
    )
    path = [
        line(*run.parameters.T, since=clock.frames, series="Path", colour=FIT, width=3),
        points(*run.parameters.T, only=clock.frames, colour=FIT, size=130),
    ]
    alt = "The path of gradient descent over the map of the mean squared error."
    loss = Chart(
        "Loss",
        live.STEP,
        Axis("Mean squared error", "log"),
        [
            rule(y=round(start.best.error, 10), series="Least possible"),
            *live.curves(clock, {"Loss": run.losses}, [FIT], legend=False),
        ],
        alt="The mean squared error against the step, on a log scale.",
    )
    bars = live.weight_chart(clock, run.parameters, ["w", "b"], title="Parameters", colour=FIT)
    return Picture(clock, [fit, shared.landscape_chart(start, path, "Start", alt)], [loss, bars])


def explain(run: Training) -> None:
    glossary.prose(
        "A computer cannot see the whole landscape. At its own point it can compute the gradient: "
        "the direction in which the loss rises fastest. Gradient descent takes a small step the "
        "opposite way, and repeats. That is the reason for the minus sign."
    )
    lr = tex(run.settings.lr)
    st.latex(
        rf"w \leftarrow w - {lr}\,\frac{{\partial L}}{{\partial w}},\qquad "
        rf"b \leftarrow b - {lr}\,\frac{{\partial L}}{{\partial b}}"
    )
    glossary.prose(
        "Each partial derivative says how fast the loss L changes when that one parameter does. "
        f"The number {run.settings.lr:g} is the learning rate η. If it is too small, training is "
        "slow. If it is too large, each step jumps across the valley and lands higher than before."
        "\n\nThis is how nearly all models learn, with millions of parameters in place of two."
    )


VIEW = View(
    question="Can the computer find the line?",
    ask=ask,
    compute=training.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [training.run, GradientDescent],
    presets={
        "Small steps": {"lr": 0.003},
        "Large steps": {"lr": 0.25},
        "Another start": {"w": 5.5, "b": 7.0},
    },
    predictions=[
        Prediction(
            "The learning rate 0.1 works well. What happens at 0.3?",
            [ARRIVES, FALLS, GROWS],
            GROWS,
            {"lr": 0.3, "steps": 10},
            outcome,
            lambda run: (
                "Each step jumps across the valley and lands higher. The loss goes from "
                f"{error_text(run.losses[0])} to {error_text(run.losses[-1])}."
            ),
        )
    ],
)
