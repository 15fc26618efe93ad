"""L1 removes a network's connections, where L2 only weakens them."""

import streamlit as st

from core import L1
from core.charts import Axis, Picture
from core.charts.colours import L1_COLOUR, L2_COLOUR
from core.experiments.network import pruning
from core.experiments.network.examples import Data
from core.experiments.network.pruning import Pruning, connections_left, units_in_use
from core.experiments.network.training import Settings
from core.regularizers import soft_threshold
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .diagram import diagram
from .maps import prediction_chart
from .shared import readings_of

BATCH = 150
"""All of a pattern's examples. Noisy gradients would keep lifting weights off 0."""


def ask() -> Settings:
    source = shared.ask_source("Circles", shared.ANY)
    lam = controls.ladder("Strength λ", "lam", 0.002, controls.decades(0.0001, 0.05))
    hidden = shared.ask_hidden((8, 8))
    with controls.more():
        activation, optimizer = shared.ask_activation(), shared.ask_optimizer(0.05)
        steps = controls.steps(500, shared.STEPS[:-1])
        data, seed = shared.ask_pattern(source, Data()), controls.seed()
    return Settings(data, hidden, activation, optimizer, L1(lam), 0.0, steps, BATCH, seed)


def verdict(run: Pruning) -> str:
    total = run.l1.flat.shape[1]
    l1, l2 = (total - connections_left(fit)[-1] for fit in (run.l1, run.l2))
    return shared.divergence(run.l1, run.l2) or (
        f"After {run.l1.settings.steps:,} steps L1 has set **{l1} of {total}** weights to exactly "
        f"0, and uses {units_in_use(run.l1)} of {sum(run.l1.network.hidden)} hidden units. It has "
        f"{shared.result(run.l1)}. L2 has set **{l2 or 'none'}** to 0, and has "
        f"{shared.result(run.l2)}."
    )


def readings(run: Pruning) -> dict[str, object]:
    total = run.l1.flat.shape[1]
    return {
        "Steps": run.l1.settings.steps,
        "Weights": total,
        "Hidden units": sum(run.l1.network.hidden),
    } | {
        name: f"{total - connections_left(fit)[-1]} weights at 0, {units_in_use(fit)} units used, "
        + readings_of(fit)
        for name, fit in (("L1", run.l1), ("L2", run.l2))
    }


def picture(run: Pruning) -> Picture:
    clock = shared.clock_of(run.l1.settings)
    left = shared.over_steps(
        "Connections",
        clock,
        Axis("Weights that are not 0", limits=(0, None), whole=True),
        {"L1": connections_left(run.l1), "L2": connections_left(run.l2)},
        [L1_COLOUR, L2_COLOUR],
    )
    return Picture(
        clock,
        [diagram(clock, run.l1), prediction_chart(clock, run.l1)],
        side=[left, shared.loss_chart(clock, run.l1)],
    )


def explain(run: Pruning) -> None:
    st.latex(rf"L + {run.l1.settings.regularizer.lam:g} \sum |w|")
    glossary.prose(
        "The pictures show the neural network that was trained with L1. The lasso sets some of a "
        "linear model's weights to exactly 0, and here it does the same to connections. After each "
        "step, a proximal step moves every weight toward 0 and stops there. A weight that is "
        "exactly 0 is a dotted line. A unit with no way in or no way out could be "
        "removed. This is called pruning.\n\n"
        "L2, at the same λ and from the same start, makes weights small. It leaves them in place, "
        "unless they become too small for the computer to store. The biases are not penalized."
    )


def _left(run: Pruning) -> str:
    first, *_, last = connections_left(run.l1)
    return "None" if not last else "Most" if last > first / 2 else "A few"


VIEW = View(
    question="Which connections does a network need?",
    ask=ask,
    compute=pruning.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: shared.describe(run.l1),
    readings=readings,
    explain=explain,
    sources=lambda _: [pruning.run, soft_threshold, units_in_use],
    presets={
        "Weak": {"lam": 0.0001},
        "Too strong": {"lam": 0.02},
        "XOR": {"data": "XOR"},
        "Wine's features": {"data": "Wine", "layers": 1, "lam": 0.02},
    },
    predictions=[
        Prediction(
            "Make λ ten times larger. How many connections are left?",
            ["Most", "A few", "None"],
            "None",
            {"lam": 0.02},
            _left,
            lambda run: (
                f"There are {connections_left(run.l1)[-1]}. When a layer's weights shrink, so do "
                "the other layers' gradients. Once one layer is all 0, nothing holds up the rest."
            ),
        )
    ],
)
