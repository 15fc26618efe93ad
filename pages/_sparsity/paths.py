"""Coefficient paths: the whole life of each weight as λ grows."""

import streamlit as st

from core import fit_path
from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Sweep
from pages._ui.charts import MAIN
from pages._ui.text import number
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask


def verdict(sweep: Sweep) -> str:
    order, task = sweep.order_of_leaving, sweep.task
    if not order:
        return (
            f"No feature helps enough to get a weight from L1, even at λ = {number(sweep.lams[0])}."
        )
    l1 = f"L1 holds on longest to {words.named(task, order[::-1][:3])}."
    left = len(task.table.features) - sweep.l1.zeros[-1], len(sweep.l2.kept(-1))
    return (
        f"{l1} At λ = {number(sweep.lams[-1])} it uses {left[0] or 'none'} of the features, "
        f"while L2 still uses {left[1]}."
    )


def show(sweep: Sweep) -> None:
    clock = charts.lam_player(sweep)
    main, side = st.columns([3, 2])
    with main:
        charts.paths(clock, sweep, sweep.l1, MAIN)
    with side:
        charts.paths(clock, sweep, sweep.l2)
        charts.loss_curves(clock, sweep)


def explain(sweep: Sweep) -> None:
    words.objectives(sweep.task)
    st.markdown(
        "Each line is one feature's weight, fitted afresh at every λ. Under L1 a line runs into "
        "0 at a corner. Under L2 it only glides toward 0. The features that L1 keeps longest "
        "have colours, the same in both charts.\n\n"
        "A weight can grow as λ rises: it is taking over from a correlated feature that is "
        "leaving. Among near copies, which one L1 keeps is largely chance, so a dropped feature "
        f"need not be useless. {words.units(sweep.task)}"
    )
    words.cautions(sweep)


VIEW = View(
    question="In what order do the features leave?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, fit_path],
    presets=PRESETS,
)
