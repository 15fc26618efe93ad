"""A network that overfits, beside the same network with L2, dropout and early stopping."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core import L2, Network
from core.charts import Axis, Picture
from core.charts.colours import GREEN, L2_COLOUR, PINK, RED
from core.charts.marks import line
from core.experiments.network import remedies
from core.experiments.network.examples import Data
from core.experiments.network.remedies import DROPOUT, EARLY, PLAIN, RIDGE, Remedies
from core.experiments.network.training import Settings
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .maps import panels
from .shared import readings_of

COLOURS = {PLAIN: RED, RIDGE: L2_COLOUR, DROPOUT: GREEN, EARLY: PINK}
OVERFIT = 0.1
"""A rise of the validation loss, above its lowest, that is more than the batches' noise."""


def ask() -> Settings:
    source = shared.ask_source("Moons", shared.CLASSES)
    data = shared.ask_pattern(source, Data(count=60, noise=0.5))
    lam = controls.ladder("L2 strength λ", "lam", 0.005, controls.decades(0.0001, 0.1))
    dropout = controls.slider("Dropout", "dropout", 0.4, 0.1, 0.8, 0.1)
    with controls.more():
        hidden, activation = shared.ask_hidden((12, 12)), shared.ask_activation()
        optimizer, steps = shared.ask_optimizer(0.02), controls.steps(1000, shared.STEPS)
        seed = controls.seed()
    return Settings(data, hidden, activation, optimizer, L2(lam), dropout, steps, seed=seed)


def overfits(run: Remedies) -> bool:
    """Whether the validation loss has risen since its lowest, while the training loss fell."""
    plain = run.fits[PLAIN]
    best = plain.validation_loss.argmin()
    rose = plain.validation_loss[-1] > plain.validation_loss[best] + OVERFIT
    return bool(rose and plain.training_loss[-1] < plain.training_loss[best])


def verdict(run: Remedies) -> str:
    ends = {name: f"**{number(losses[-1], 2)}**" for name, losses in run.test_losses.items()}
    opening = "shows no clear overfitting"
    if overfits(run):
        opening = f"**overfits** after step {run.stop:,}"
    return shared.divergence(*(run.fits[name] for name in (PLAIN, RIDGE, DROPOUT))) or (
        f"With no remedy the network {opening}, and ends with a test loss of {ends[PLAIN]}. With "
        f"L2 it ends at {ends[RIDGE]}, with dropout at {ends[DROPOUT]}, and with early stopping "
        f"at {ends[EARLY]}."
    )


def readings(run: Remedies) -> dict[str, object]:
    return {"Step of the lowest validation loss": run.stop} | {
        name: f"{readings_of(fit)}, test loss {run.test_losses[name][-1]}"
        for name, fit in run.fits.items()
    }


def picture(run: Remedies) -> Picture:
    clock, plain, colours = shared.clock_of(run.settings), run.fits[PLAIN], list(COLOURS.values())
    captions = [
        [f"{name}: {number(loss, 2)}" for loss in losses]
        for name, losses in run.test_losses.items()
    ]
    alt = "Four maps of predictions: with no remedy, L2, dropout and early stopping."
    maps = panels("Predictions, and test loss", clock, run.fits, captions, 2, alt)
    validation = {name: fit.validation_loss for name, fit in run.fits.items()}
    axis = Axis(shared.loss_axis(plain).title, limits=(0, None))
    losses = shared.over_steps("Validation loss", clock, axis, validation, colours)
    training = line(
        clock.values,
        plain.training_loss,
        since=clock.frames,
        dashed=True,
        colour=COLOURS[PLAIN],
        series="Training loss",
    )
    sizes = {name: np.sqrt(np.mean(fit.flat**2, axis=1)) for name, fit in run.fits.items()}
    size = Axis("Root mean square", limits=(0, None))
    weights = shared.over_steps("Weights", clock, size, sizes, colours, legend=False)
    return Picture(clock, maps, side=[replace(losses, layers=[*losses.layers, training]), weights])


def explain(run: Remedies) -> None:
    settings = run.settings
    st.latex(
        rf"\text{{L2: }} L + {settings.regularizer.lam:g} \sum w^2 \qquad \text{{Dropout: }}"
        rf" a \gets \begin{{cases}} 0 & \text{{with probability }} {settings.dropout:g} \\"
        rf" a / {1 - settings.dropout:g} & \text{{otherwise}} \end{{cases}}"
    )
    glossary.prose(
        f"This neural network has {run.fits[PLAIN].network.size:,} parameters. When it has few "
        "examples, it can bend around each one, noise included. That is overfitting: the training "
        "loss goes on falling while the validation loss rises.\n\n"
        "L2 keeps the weights small, and small weights make gentle bends. Dropout leaves out a "
        "random part of the hidden units for each example at each step, so no unit can rely on "
        "another. Predictions then use all the units. Early stopping keeps the weights that had "
        "the lowest validation loss so far. It chose by the validation set, so all four are "
        "compared on a separate test set. All start from the same weights."
    )


def _effect(run: Remedies) -> str:
    return "Lower" if run.test_losses[RIDGE][-1] < run.test_losses[EARLY][-1] else "Higher"


VIEW = View(
    question="How does a network overfit, and what cures it?",
    ask=ask,
    compute=remedies.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: shared.describe(run.fits[PLAIN], panels=True),
    readings=readings,
    explain=explain,
    sources=lambda _: [remedies.run, remedies.stopped_early, Network.batches],
    presets={
        "More examples": {"n": 150},
        "Little noise": {"n": 150, "noise": 0.1},
        "Too strong": {"lam": 0.1, "dropout": 0.8},
    },
    predictions=[
        Prediction(
            "Raise λ to 0.1. Is the test loss with L2 lower or higher than with early stopping?",
            ["Lower", "Higher"],
            "Higher",
            {"lam": 0.1},
            _effect,
            lambda run: (
                f"It is {number(run.test_losses[RIDGE][-1], 2)}, against "
                f"{number(run.test_losses[EARLY][-1], 2)}. Too strong a penalty leaves the weights "
                "too small for the pattern, so the network underfits."
            ),
        )
    ],
)
