"""Why the weights must start at random."""

import streamlit as st

from core import Network
from core.charts import Picture
from core.charts.colours import GREEN, PINK, RED
from core.experiments.network import starts
from core.experiments.network.examples import Data
from core.experiments.network.starts import (
    EQUAL,
    RANDOM,
    STARTS,
    ZEROS,
    Settings,
    Starts,
    different_units,
    moved,
)
from core.objectives.backpropagation import backward
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .diagram import diagram
from .maps import prediction_chart
from .shared import readings_of

FROM = {ZEROS: "From zeros", EQUAL: "From equal weights", RANDOM: "From random weights"}


def ask() -> Settings:
    shown = controls.choice("Start", "start", ZEROS, STARTS)
    source, activation = shared.ask_source("Circles", shared.ANY), shared.ask_activation()
    hidden = shared.ask_hidden((4,))
    with controls.more():
        optimizer, steps = shared.ask_optimizer(0.05), controls.steps(500, shared.STEPS)
        data, seed = shared.ask_pattern(source, Data()), controls.seed()
    return Settings(data, hidden, activation, optimizer, steps=steps, seed=seed, shown=shown)


def verdict(run: Starts) -> str:
    fit, width = run.shown, run.settings.hidden[0]
    other = ZEROS if run.settings.shown == RANDOM else RANDOM
    kinds = different_units(fit)
    units = {1: "all the same", width: "all different"}.get(kinds, f"of only {kinds} kinds")
    return shared.divergence(*run.fits.values()) or (
        f"{FROM[run.settings.shown]}, training moves **{moved(fit)} of {fit.network.size}** "
        f"parameters, and the first layer's {width} units end **{units}**. The network has "
        f"{shared.result(fit)}. {FROM[other]} it has {shared.result(run.fits[other])}."
    )


def readings(run: Starts) -> dict[str, object]:
    return {"Width": run.settings.hidden[0], "Runs": len(run.fits)} | {
        name: f"{moved(fit)} moved, {different_units(fit)} different units, {readings_of(fit)}"
        for name, fit in run.fits.items()
    }


def picture(run: Starts) -> Picture:
    clock, fit = shared.clock_of(run.settings), run.shown
    values = {name: each.training_loss for name, each in run.fits.items()}
    losses = shared.over_steps("Loss", clock, shared.loss_axis(fit), values, [RED, PINK, GREEN])
    return Picture(
        clock,
        [diagram(clock, fit), prediction_chart(clock, fit)],
        side=[losses, shared.magnitude_chart(clock, fit)],
    )


def explain(run: Starts) -> None:
    st.latex(
        r"\frac{\partial L}{\partial W^{(l)}} = \delta^{(l)} a^{(l-1)\top},\qquad "
        r"\delta^{(l)} = \big(W^{(l+1)\top} \delta^{(l+1)}\big) \odot \sigma'(z^{(l)})"
    )
    glossary.prose(
        "A linear model can start from zeros, but a neural network cannot. A weight's gradient is "
        "a product of what comes into it, a, and the error δ that backpropagation brings back to "
        "it. If the later weights are 0, no error comes back. If the earlier ones are 0, tanh and "
        "ReLU units give a = 0. So every weight's gradient is 0, and only the output's bias can "
        "move. The sigmoid gives ½ at 0, so there the weights do move.\n\n"
        f"That is not enough, as a start with every weight at {starts.EQUAL_WEIGHT} shows. Units "
        "that start the same get the same gradient, so they stay the same, and the whole layer is "
        "worth one unit. Only rounding errors can part them. Random weights break this symmetry. "
        "The loss chart has the training loss from all three starts."
    )


VIEW = View(
    question="Why not start from zeros?",
    ask=ask,
    compute=starts.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: shared.describe(run.shown),
    readings=readings,
    explain=explain,
    sources=lambda _: [starts.run, Network.start, backward],
    presets={
        "Equal weights": {"start": EQUAL},
        "Sigmoid from zeros": {"activation": "Sigmoid"},
        "Random weights": {"start": RANDOM},
    },
    predictions=[
        Prediction(
            f"Start every weight at {starts.EQUAL_WEIGHT}, so that the gradients are not 0. How do "
            "the four units end?",
            ["All the same", "Different"],
            "All the same",
            {"start": EQUAL},
            lambda run: "All the same" if different_units(run.shown) == 1 else "Different",
            lambda run: (
                f"Training moves {moved(run.shown)} parameters, but each unit gets the same "
                "gradient at every step. Their pictures stay identical."
            ),
        )
    ],
)
