"""The words and formulas that the views share."""

import streamlit as st

from core.experiments.sparsity.sweep import Sweep, support_recovery
from core.experiments.sparsity.task import Task
from core.wording import count, listed
from pages._ui.text import plain


def named(task: Task, features: list[int], most: int = 4) -> str:
    return listed([f"**{plain(task.table.features[j])}**" for j in features], most)


def keeps(sweep: Sweep, index: int) -> str:
    """What L1 keeps at one λ, to follow the word "keeps"."""
    kept = sweep.l1.kept(index)
    if not kept:
        return "no feature"
    if simulation := sweep.task.simulation:
        true, false = support_recovery(simulation, sweep.l1, index)
        noise = count(false, "noise feature") if false else "no noise feature"
        return f"**{true} of {count(simulation.useful, 'true feature')}** and {noise}"
    return named(sweep.task, kept)


def selection(sweep: Sweep, index: int) -> dict[str, object]:
    """Which features L1 keeps at one λ."""
    kept = [sweep.task.table.features[j] for j in sweep.l1.kept(index)]
    readings = {"Features that L1 keeps": kept, "Their number": len(kept)}
    if simulation := sweep.task.simulation:
        true, false = support_recovery(simulation, sweep.l1, index)
        return readings | {
            "True features in all": simulation.useful,
            "True features kept": true,
            "Noise features kept": false,
        }
    return readings | {"Those after the first four": max(len(kept) - 4, 0)}


def objectives(task: Task) -> None:
    loss = r"-\log p_i(y_i)" if task.table.classes else r"(w \cdot x_i + b - y_i)^2"
    mean = rf"\frac{{1}}{{{len(task.y)}}} \sum_i {loss}"
    st.latex(
        rf"\begin{{aligned}} \text{{Lasso (L1):}} \quad & {mean} + \lambda \sum_j |w_j| \\ "
        rf"\text{{Ridge (L2):}} \quad & {mean} + \lambda \sum_j w_j^2 \end{{aligned}}"
    )


def units(task: Task) -> str:
    if len(task.table.classes) > 2:
        return (
            "Features are standardized. Each has a weight for every class, and the charts show its "
            "largest, so 0 means that no class uses it."
        )
    scaled = "Features" if task.simulation or task.table.classes else "Features and target"
    generated = " Only the *true* features shape the target." * bool(task.simulation)
    constant = " Any penalty pulls a constant column to weight 0." * task.has_constant_column
    return (
        f"{scaled} are standardized (scaled to the same spread), so the weights can be compared."
        f"{generated}{constant}"
    )


def cautions(sweep: Sweep) -> None:
    """What the solver has to say about these fits, such as that a class is rare."""
    for note in dict.fromkeys(sweep.l1.validation.notes + sweep.l2.validation.notes):
        st.caption(plain(note))
