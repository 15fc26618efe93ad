"""One network: its predictions, its weights and units, and its losses, on one clock."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.charts import Picture
from core.charts.handles import DataPoints
from core.experiments.network import plane, training
from core.experiments.network.examples import CURVE, OWN_POINTS, PATTERNS, TRAINING
from core.experiments.network.training import Fit, Settings
from core.objectives.backpropagation import activate, backward, forward
from core.wording import count, number, percent
from pages._ui import controls, glossary
from pages._ui.handles import POINTS, edited_points
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .diagram import diagram
from .maps import prediction_chart
from .shared import baseline, readings_of

SOURCES = (*PATTERNS, CURVE, OWN_POINTS, "Wine", "Diabetes")


def ask() -> Settings:
    usual = Settings()
    source = shared.ask_source(str(usual.data.source), SOURCES)
    hidden, activation = shared.ask_hidden(usual.hidden, fewest=0), shared.ask_activation()
    with controls.more():
        optimizer = shared.ask_optimizer(usual.optimizer.lr)
        steps = controls.steps(usual.steps, shared.STEPS)
        batch = controls.ladder("Batch size", "batch", 32, [1, 4, 16, 32, 64, 150])
        penalty = controls.penalty("None", 0.001, controls.decades(0.0001, 0.1))
        dropout = controls.slider("Dropout", "dropout", 0.0, 0.0, 0.8, 0.1)
        data = shared.ask_pattern(source, usual.data)
        seed = controls.seed(forgets=() if source == OWN_POINTS else POINTS)
    if board := shared.board(data):
        data = replace(data, edited=edited_points(board))
    return Settings(data, hidden, activation, optimizer, penalty, dropout, steps, batch, seed)


def verdict(fit: Fit) -> str | list[str]:
    if broken := shared.divergence(fit):
        return broken
    size = count(fit.network.size, "parameter")
    who = f"This network has {size}."
    if not fit.network.hidden:
        model = {0: "linear", 2: "logistic"}.get(len(fit.examples.classes), "softmax")
        who = f"With no hidden layer this is **{model} regression**, with {size}."
    return [f"{who} {_progress(fit, *each)}" for each in enumerate(fit.settings.frames.tolist())]


def _progress(fit: Fit, frame: int, step: int) -> str:
    sentence = f"After {count(step, 'step')}" if step else "**Untrained**,"
    sentence += f" it has {shared.result(fit, frame)}"
    if not fit.examples.classes:
        sentence += f", against {number(shared.baseline(fit), 2)} for always predicting the mean"
    if fit.training_loss[frame] > 2 * fit.training_loss[0]:
        return f"{sentence}. Its training loss has **risen**: lower the learning rate."
    return f"{sentence}."


def readings(fit: Fit) -> dict[str, object]:
    found: dict[str, object] = {"Steps": fit.settings.steps, "The network": readings_of(fit)}
    return found if fit.examples.classes else found | {"Predicting the mean": baseline(fit)}


def picture(fit: Fit) -> Picture:
    clock, examples, movable = shared.clock_of(fit.settings), fit.examples, None
    if board := shared.board(fit.settings.data):
        rows = np.column_stack([plane.places(examples), *[examples.y] * bool(board.classes)])
        own = fit.settings.data.source == OWN_POINTS
        movable = DataPoints(board, rows if own else rows[examples.sets == TRAINING])
    return Picture(
        clock,
        [prediction_chart(clock, fit, movable), diagram(clock, fit)],
        side=[shared.loss_chart(clock, fit), shared.magnitude_chart(clock, fit)],
    )


def explain(fit: Fit) -> None:
    shared.show_formulas(fit.settings)
    glossary.prose(
        "A neural network is made of units. Each unit is a linear model, w·x + b, followed by a "
        "bend σ, which is called the activation function. The units of the first hidden layer see "
        "the features, so each can only divide the plane along a straight line. The next layer "
        "sees their outputs, and joins the lines into shapes. The last unit has no bend: it gives "
        "the score, just as in logistic regression.\n\n"
        "In the drawing, each line is a weight: thicker is larger, orange is positive and blue is "
        "negative. Each small picture shows what one unit gives at every place on the map. Move "
        "the player back to see the random weights that training starts from.\n\n"
        "Nothing else is new. The loss, the optimizers and the mini-batches are those of the "
        "earlier lessons. The gradient comes from backpropagation, which is the chain rule "
        "applied from the last layer back to the first:"
    )
    st.latex(
        r"\delta^{(l)} = \big(W^{(l+1)\top} \delta^{(l+1)}\big) \odot \sigma'(z^{(l)}),\qquad "
        r"\frac{\partial L}{\partial W^{(l)}} = \delta^{(l)} a^{(l-1)\top}"
    )


def _band(fit: Fit) -> str:
    accuracy = fit.validation_accuracy[-1]
    return "Under 75%" if accuracy < 0.75 else "Over 95%" if accuracy > 0.95 else "Between"


def _with_units(units: int, answer: str, why: str) -> Prediction[Fit]:
    return Prediction(
        f"On the circles, how accurate is one hidden layer of {count(units, 'unit')}?",
        ["Under 75%", "Between", "Over 95%"],
        answer,
        {"layers": 1, "units": units},
        _band,
        lambda fit: f"Its validation accuracy is {percent(fit.validation_accuracy[-1])}. {why}",
    )


VIEW = View(
    question="What does a hidden layer add?",
    ask=ask,
    compute=training.run,
    verdict=verdict,
    picture=picture,
    extra=shared.describe,
    readings=readings,
    explain=explain,
    sources=lambda _: [forward, activate, backward, training.train],
    presets={
        "No hidden layer": {"layers": 0},
        "Circles": {"layers": 1, "units": 3},
        "Moons": {"data": "Moons", "layers": 1, "units": 4},
        "XOR": {"data": "XOR", "layers": 1, "units": 4, "activation": "ReLU"},
        "Spirals": {
            "data": "Spirals",
            "n": 150,
            "layers": 3,
            "units": 8,
            "lr": 0.02,
            "steps": 1000,
        },
        "Curve": {"data": CURVE, "layers": 1, "units": 8, "steps": 2000, "lr": 0.02},
        "Your points": {"data": OWN_POINTS},
        "Wine": {"data": "Wine", "layers": 1},
        "Diabetes": {"data": "Diabetes", "layers": 1, "lr": 0.005, "penalty": "L2", "lam": 0.02},
    },
    predictions=[
        _with_units(1, "Under 75%", "One unit is one straight line, whatever comes after it."),
        _with_units(3, "Over 95%", "Three lines are the fewest that can enclose a region."),
    ],
)
