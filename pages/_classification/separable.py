"""On rows that a line separates, the logistic loss has no minimum until a penalty gives it one."""

import numpy as np
import streamlit as st

from core import L2, Logistic
from core.experiments.classification import separable
from core.experiments.classification.separable import SURE, Growth, Settings
from core.experiments.classification.training import train
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import curves
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import number, tex
from pages._ui.theme import GREEN, PINK
from pages._ui.view import View

from . import shared

COLOURS = [PINK, GREEN]


def ask() -> Settings:
    table, usual = shared.ask_table(), Settings()
    gap = usual.gap if table else shared.ask_gap(usual.gap)
    chosen = shared.ask_class(table, usual.chosen_class)
    lam = controls.ladder("Strength λ of L2", "lam", usual.lam, controls.decades(1e-4, 1))
    steps = controls.steps(usual.steps, [100, 300, 1000, 2000, 4000])
    with controls.more():
        seed = controls.seed()
    return Settings(table, gap, lam, chosen, steps, seed)


def verdict(growth: Growth) -> str:
    free, penalised = (number(fit.norms[-1]) for fit in (growth.free, growth.penalised))
    wrong = f"{growth.mistakes} of {len(growth.sample.training[1]):,} training rows"
    if not growth.mistakes:
        opening = (
            "A line separates the training rows, so with no penalty the weights **never stop "
            f"growing**: ‖w‖ is {free} after {growth.steps[-1]:,} steps."
        )
    elif growth.settled(growth.free):
        opening = (
            f"The fitted line leaves {wrong} wrong, and they hold the weights back: ‖w‖ "
            f"**settles** at {free} with no penalty."
        )
    else:
        opening = (
            f"The line still gets {wrong} wrong, and with no penalty ‖w‖ is {free} and **has not "
            "settled** at a minimum."
        )
    state = "settles at" if growth.settled(growth.penalised) else "has so far reached"
    return f"{opening} With L2 it {state} {penalised}."


def show(growth: Growth) -> None:
    clock, sample = player("Step", growth.steps), growth.sample
    fits = {"No penalty": growth.free, "L2": growth.penalised}
    layers = [shared.dots(sample, shared.drawn(sample), opacity=0.8)]
    for (name, fit), colour in zip(fits.items(), COLOURS, strict=True):
        looks = {"only": clock.frames, "colour": colour, "series": name}
        layers.append(shared.boundary(sample, fit.weights, 0, width=2.5, **looks))
        layers += [
            shared.boundary(sample, fit.weights, level, dashed=True, **looks)
            for level in (-SURE, SURE)
        ]
    main, side = st.columns([3, 2])
    with main:
        chart(
            "Training rows (dashes: 90% sure)",
            *shared.plane(sample),
            layers,
            alt="Two boundaries, each between dashed lines that close in as its weights grow.",
            clock=clock,
            height=MAIN,
            true_aspect=True,
        )
    with side:
        chart(
            "Size of the weights",
            shared.step_axis(growth.steps),
            Axis("‖w‖", limits=(0, None)),
            curves(clock, {name: fit.norms for name, fit in fits.items()}, COLOURS),
            alt="The length of each model's weight vector against the step.",
            clock=clock,
        )
        chart(
            "Training loss",
            shared.step_axis(growth.steps),
            Axis("Logistic loss", "log"),
            curves(clock, {name: fit.losses for name, fit in fits.items()}, COLOURS),
            alt="Each model's mean logistic loss, without the penalty, against the step.",
            clock=clock,
        )
    shared.describe(sample)


def explain(growth: Growth) -> None:
    st.latex(r"\text{probability} = \frac{1}{1 + e^{-\text{score}}}")
    st.latex(
        r"L = \operatorname{mean}\,\log(1 + e^{-m})"
        rf"\ \underbrace{{+\ {tex(growth.settings.lam)}\,\|w\|^2}}_{{\text{{with L2}}}}"
    )
    st.markdown(
        "Once every training row is on its own side, every margin m is positive. Doubling the "
        "weights and the intercept then leaves the boundary where it is, doubles each margin and "
        "lowers the loss. That works again and again, so there is no minimum. The growth slows "
        "down, but the model heads for certainty about rows that it has never seen.\n\n"
        "A penalty charges for size, so at some point growing stops paying. Overlapping classes "
        "do the same, because larger weights make each mistake cost more."
    )


def _middle(growth: Growth) -> int:
    return int(np.searchsorted(growth.steps, growth.steps[-1] / 4))


VIEW = View(
    question="When do the weights stop growing?",
    ask=ask,
    compute=separable.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [Logistic, L2, train],
    presets={
        "Run for longer": {"steps": 4000},
        "Overlap": {"gap": -0.6},
        "Strong penalty": {"lam": 0.2},
        "Setosa": {"data": "Iris", "class": 1},
    },
    predictions=[
        Prediction(
            "Every training row is already classified right. What does ‖w‖ do if training goes on?",
            ["It shrinks", "It stays", "It grows"],
            "It grows",
            {"steps": 4000},
            lambda growth: ["It stays", "It grows", "It shrinks"][
                int(np.sign(round(growth.free.norms[-1] - growth.free.norms[_middle(growth)], 2)))
            ],
            lambda growth: (
                f"With no penalty it goes from {number(growth.free.norms[_middle(growth)])} at "
                f"step {growth.steps[_middle(growth)]:,} to {number(growth.free.norms[-1])} at "
                f"step {growth.steps[-1]:,}. Larger margins always lower the logistic loss a "
                "little more."
            ),
        )
    ],
)
