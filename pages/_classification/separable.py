"""On separable classes, the logistic loss has no minimum until a penalty gives it one."""

from functools import partial

import numpy as np
import streamlit as st

from core import L2, Logistic
from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import GREEN, PINK
from core.charts.live import curves
from core.experiments.classification import separable
from core.experiments.classification.separable import SURE, Growth, Settings
from core.experiments.classification.training import train
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

COLOURS = [PINK, GREEN]


def ask() -> Settings:
    table, usual = shared.ask_table(), Settings()
    gap = usual.gap if table else shared.ask_gap(usual.gap)
    chosen = shared.ask_class(table, usual.chosen_class)
    lam = controls.ladder("Strength λ of ridge (L2)", "lam", usual.lam, controls.decades(1e-4, 1))
    steps = controls.steps(usual.steps, [100, 300, 1000, 2000, 4000])
    with controls.more():
        seed = controls.seed()
    return Settings(table, gap, lam, chosen, steps, seed)


def verdict(growth: Growth) -> str:
    free, penalised = (number(fit.norms[-1]) for fit in (growth.free, growth.penalised))
    wrong = f"{growth.mistakes} of {len(growth.sample.training[1]):,} training examples"
    if not growth.mistakes:
        opening = (
            "A line separates the training examples, so with no penalty the weights **never stop "
            f"growing**: ‖w‖ is {free} after {growth.steps[-1]:,} steps."
        )
    elif growth.settled(growth.free):
        opening = (
            f"The fitted line leaves {wrong} wrong, and they hold the weights back: ‖w‖ "
            f"**settles** at {free} with no penalty."
        )
    else:
        opening = (
            f"After {growth.steps[-1]:,} steps the line still gets {wrong} wrong, and with no "
            f"penalty ‖w‖ is {free} and **has not settled** at a minimum."
        )
    state = "settles at" if growth.settled(growth.penalised) else "ends, not yet settled, at"
    return f"{opening} With ridge (L2) it {state} {penalised}."


def readings(growth: Growth) -> dict[str, object]:
    return {
        "Steps": growth.steps[-1],
        "Training examples": len(growth.sample.training[1]),
        "Wrong with no penalty": growth.mistakes,
        "Norm of w with no penalty": growth.free.norms[-1],
        "Norm of w with L2": growth.penalised.norms[-1],
    }


def picture(growth: Growth) -> Picture:
    clock, sample = Clock("Step", growth.steps), growth.sample
    fits = {"No penalty": growth.free, "Ridge (L2)": growth.penalised}
    layers = [shared.dots(sample, shared.drawn(sample), opacity=0.8)]
    for (name, fit), colour in zip(fits.items(), COLOURS, strict=True):
        line = partial(shared.boundary, sample, fit.weights, only=clock.frames, colour=colour)
        layers.append(line(0, width=2.5, series=name))
        layers += [
            line(level, dashed=True, series=f"{name}: 90% {side}", legend=False)
            for level, side in zip((-SURE, SURE), sample.classes, strict=True)
        ]
    boundaries = shared.rows_chart(
        "Training examples (dashes: 90% sure)",
        sample,
        layers,
        alt="Two boundaries, each between dashed lines that close in as its weights grow.",
    )
    norms = Chart(
        "Size of the weights",
        shared.step_axis(growth.steps),
        Axis("‖w‖", limits=(0, None)),
        curves(clock, {name: fit.norms for name, fit in fits.items()}, COLOURS),
        alt="The length of each model's weight vector against the step.",
    )
    losses = Chart(
        "Training loss",
        shared.step_axis(growth.steps),
        Axis("Logistic loss", "log"),
        curves(clock, {name: fit.losses for name, fit in fits.items()}, COLOURS),
        alt="Each model's mean logistic loss, without the penalty, against the step.",
    )
    return Picture(clock, boundaries, side=[norms, losses])


def explain(growth: Growth) -> None:
    st.latex(r"\text{probability} = \frac{1}{1 + e^{-\text{score}}}")
    st.latex(
        r"L = \operatorname{mean}\,\log(1 + e^{-m})"
        rf"\ \underbrace{{+\ {tex(growth.settings.lam)}\,\|w\|^2}}_{{\text{{with L2}}}}"
    )
    glossary.prose(
        "If the classes are separable, every training example can be on its own side. Then every "
        "margin m is positive. Doubling the weights and the intercept then leaves the boundary "
        "where it is, doubles each margin and lowers the loss. That works again and again, so "
        "there is no minimum. The growth slows down, but the model becomes ever more sure about "
        "examples that it has never seen.\n\n"
        "Regularization adds a penalty for size, so at some point growing no longer lowers the "
        "loss. Overlapping classes do the same, because larger weights make each mistake cost more."
    )


def _middle(growth: Growth) -> int:
    return int(np.searchsorted(growth.steps, growth.steps[-1] / 4))


VIEW = View(
    question="When do the weights stop growing?",
    ask=ask,
    compute=separable.run,
    verdict=verdict,
    picture=picture,
    extra=lambda growth: shared.describe(growth.sample),
    readings=readings,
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
            "Every training example is already classified right. What does ‖w‖ do if training "
            "goes on?",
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
