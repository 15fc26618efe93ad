"""Along λ: the weights under L1 beside those under L2."""

import streamlit as st

from core import L1, L2
from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Sweep
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.live import followed
from pages._ui.predictions import Prediction
from pages._ui.text import count, number
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask


def verdict(sweep: Sweep) -> str:
    at = sweep.chosen
    features = count(len(sweep.task.table.features), "weight")
    return (
        f"At λ = {number(sweep.lams[at], 2)}, L1 sets **{sweep.l1.zeros[at] or 'none'} of "
        f"{features}** to exactly 0, and L2 sets **{sweep.l2.zeros[at] or 'none'}**. "
        f"L1 keeps {words.keeps(sweep, at)}."
    )


def show(sweep: Sweep) -> None:
    clock, zeros = charts.lam_player(sweep), [sweep.l1.zeros, sweep.l2.zeros]
    main, side = st.columns([3, 2])
    with main:
        charts.paired_bars(clock, sweep.task, sweep.l1.weights, sweep.l2.weights)
    with side:
        charts.loss_curves(clock, sweep)
        chart(
            "Exact zeros",
            charts.lam_axis(clock),
            Axis("Weights at 0", whole=True),
            [
                charts.cursor(clock),
                *followed(clock, zeros, series=charts.NAMES, colour=charts.COLOURS),
            ],
            alt="How many weights are exactly 0 at each λ, under L1 and under L2.",
            clock=clock,
        )


def explain(sweep: Sweep) -> None:
    words.objectives(sweep.task)
    st.markdown(
        "L2 pulls on a weight with the force $2\\lambda w$, which fades as the weight shrinks, "
        "so the weight never quite reaches 0. L1 pulls with the force $\\lambda$ however small "
        "the weight is. A feature that helps the fit by less than that is held at exactly 0, and "
        "leaves the model.\n\n"
        f"Press play to raise λ from {number(sweep.lams[0])} to {number(sweep.lams[-1])}. On "
        f"*Auto*, the page opens on a λ chosen by {sweep.folds}-fold cross-validation. "
        f"{words.units(sweep.task)}"
    )
    words.cautions(sweep)


def _zeros_under_l2(sweep: Sweep) -> str:
    zeros = sweep.l2.zeros[-1]
    return "None" if not zeros else "All" if zeros == len(sweep.task.table.features) else "Some"


VIEW = View(
    question="Which weights become exactly 0?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, L1, L2],
    presets=PRESETS,
    predictions=[
        Prediction(
            "At λ = 10, L1 has set every weight to 0. How many has L2 set to 0?",
            ["None", "Some", "All"],
            "None",
            {"at": "10"},
            _zeros_under_l2,
            lambda sweep: (
                f"L1 has {sweep.l1.zeros[-1]} exact zeros and L2 has {sweep.l2.zeros[-1]}. L2's "
                f"weights are small, the smallest {number(abs(sweep.l2.weights[-1]).min(), 2)}, "
                "but every feature is still in the model."
            ),
        )
    ],
)
