"""The controls, the small charts and the words that several views use."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from core.charts import Axis, Chart, Clock
from core.charts.colours import GREEN, PINK, RED, SKY, TRAINING, VALIDATION
from core.charts.handles import Board
from core.charts.live import curves
from core.experiments.network import examples as sets
from core.experiments.network.examples import CURVE, EDGE, OWN_POINTS, PATTERNS, Data
from core.experiments.network.training import Fit, Settings
from core.optimizers import OPTIMIZERS
from core.stepping import Optimizer
from core.wording import count, number, percent
from pages._ui import controls
from pages._ui.handles import POINTS

from .maps import MOST_DRAWN

CLASSES = (*PATTERNS, "Wine")
ANY = (*PATTERNS, CURVE, "Wine", "Diabetes")
RATES = controls.decades(0.001, 10)
STEPS = (100, 200, 500, 1000, 2000, 3000)
ACTIVATIONS = {"tanh": "tanh", "ReLU": "relu", "Sigmoid": "sigmoid"}
FORMULAS = {"tanh": r"\tanh z", "relu": r"\max(0, z)", "sigmoid": r"\frac{1}{1 + e^{-z}}"}
LAYER_COLOURS = (GREEN, PINK, SKY, RED, "#999933")


def ask_source(default: str, names: Sequence[str]) -> str:
    offered = controls.table_names(names, lambda table: bool(table.classes) or CURVE in names)
    return controls.menu("Data", "data", default, offered, forgets=POINTS)


def ask_pattern(source: str, usual: Data) -> Data:
    """The data, with controls for the size and the noise of a pattern."""
    if table := controls.table(source):
        return Data(table)
    if source == OWN_POINTS:
        return Data(source)
    examples = controls.slider("Training examples", "n", usual.count, 20, 150, 10, forgets=POINTS)
    noise = controls.slider("Noise", "noise", usual.noise, 0.0, 0.8, 0.05, forgets=POINTS)
    return Data(source, examples, noise)


def board(data: Data) -> Board | None:
    """Where points may be put. A table's rows cannot be moved."""
    if not isinstance(data.source, str):
        return None
    return Board((-EDGE, EDGE), (-EDGE, EDGE), () if data.source == CURVE else ("A", "B"))


def ask_hidden(usual: tuple[int, ...], fewest: int = 1) -> tuple[int, ...]:
    depth = controls.slider("Hidden layers", "layers", len(usual), fewest, 4, 1)
    width = controls.slider(
        "Units in each", "units", usual[0], 1 + fewest, 12, 1, disabled=not depth
    )
    return (width,) * depth


def ask_activation() -> str:
    return ACTIVATIONS[controls.choice("Activation", "activation", "tanh", list(ACTIVATIONS))]


def ask_optimizer(lr: float) -> Optimizer:
    name = controls.menu("Optimizer", "optimizer", "Adam", list(OPTIMIZERS)[:6])
    return OPTIMIZERS[name](controls.ladder("Learning rate η", "lr", lr, RATES))


def clock_of(settings: Settings) -> Clock:
    return Clock("Step", settings.frames)


def over_steps(
    title: str,
    clock: Clock,
    y: Axis,
    values: Mapping[str, ArrayLike],
    colours: Sequence[str],
    legend: bool = True,
) -> Chart:
    return Chart(
        title,
        Axis("Step", limits=(0, None), whole=True),
        y,
        curves(clock, values, colours, legend=legend),
        alt=f"{title} against the step, growing with the player.",
    )


def loss_axis(fit: Fit) -> Axis:
    return Axis("Cross-entropy" if fit.examples.classes else "Mean squared error", "log", decades=4)


def loss_chart(clock: Clock, fit: Fit) -> Chart:
    values = {"Training": fit.training_loss, "Validation": fit.validation_loss}
    return over_steps("Loss", clock, loss_axis(fit), values, [TRAINING, VALIDATION])


def magnitude_chart(clock: Clock, fit: Fit) -> Chart:
    names = [*map(str, range(1, len(fit.network.hidden) + 1)), "Last"]
    values = dict(zip(names, fit.magnitudes, strict=True))
    size = Axis("Root mean square", limits=(0, None))
    return over_steps("Weights by layer", clock, size, values, LAYER_COLOURS[: len(names)])


def result(fit: Fit, frame: int = -1) -> str:
    """How good the network is on the validation set, to follow "it has"."""
    if fit.examples.classes:
        return f"a validation accuracy of **{percent(fit.validation_accuracy[frame])}**"
    return f"a validation error of **{number(fit.validation_loss[frame], 2)}**"


def readings_of(fit: Fit) -> str:
    accuracy = f", accuracy {fit.validation_accuracy[-1]}" if fit.examples.classes else ""
    ending = "" if fit.diverged_after is None else f", diverged after step {fit.diverged_after}"
    return (
        f"{fit.network.size} parameters, training loss {fit.training_loss[-1]}, "
        f"validation loss {fit.validation_loss[-1]}{accuracy}{ending}"
    )


def divergence(*fits: Fit) -> str | None:
    """The sentence for a view in which some run broke down."""
    broken = [fit.diverged_after for fit in fits if fit.diverged_after is not None]
    if not broken:
        return None
    who = "The run" if len(fits) == 1 else f"{len(broken)} of the {len(fits)} runs"
    return (
        f"{who} **diverged**: the loss ran away after step {min(broken):,}. The pictures keep the "
        "last weights before that. Lower the learning rate."
    )


def describe(fit: Fit, panels: bool = False) -> None:
    """Say what the dots are, and what a picture of a table leaves out."""
    examples, source = fit.examples, fit.settings.data.source
    training, validation, test = np.bincount(examples.sets, minlength=3)
    parts = [
        f"Dots are training examples: there are {training:,}."
        + (
            f" The validation set has {validation:,}"
            if panels
            else " Rings are validation examples"
        )
        + (f", and the test set {test:,}." if test else ".")
    ]
    if source == OWN_POINTS:
        parts.append("Every fourth of your points is kept out of training, to validate on.")
    if not isinstance(source, str):
        parts.append(
            "The table is standardized by its training examples. The picture draws at most "
            f"{MOST_DRAWN} of them and leaves out far ones, but the numbers count them all."
        )
    if len(examples.features) > 2:
        parts.append(
            f"The network sees {count(len(examples.features), 'feature')}. Each map is one flat "
            "slice through them, so an example may be predicted differently from the place where "
            "it is drawn."
        )
    st.caption(" ".join(parts))


def show_formulas(settings: Settings) -> None:
    st.latex(
        r"a^{(0)} = x,\qquad a^{(l)} = \sigma\big(W^{(l)} a^{(l-1)} + b^{(l)}\big),\qquad "
        rf"\sigma(z) = {FORMULAS[settings.activation]}"
    )


def baseline(fit: Fit) -> float:
    """The validation error of predicting the mean of the training targets."""
    mean = fit.examples.of(sets.TRAINING)[1].mean()
    return float(np.mean((fit.examples.of(sets.VALIDATION)[1] - mean) ** 2))
