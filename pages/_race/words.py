"""What the race page says: the verdict, the standings and the formulas."""

from collections import Counter
from dataclasses import fields

import streamlit as st

from core import GradientDescent, LinearModel, Optimizer, Status
from core.datasets import Dataset
from core.experiments.race.race import ARRIVED, Race, Racer
from core.experiments.race.track import Track
from pages._ui.text import count, listed, number, penalty_tex, table, tex

_SYMBOLS = {
    "lr": r"\eta",
    "alpha": r"\alpha",
    "beta1": r"\beta_1",
    "beta2": r"\beta_2",
    "weight_decay": r"\lambda_{\text{decay}}",
    "damping": r"\mu",
    "sufficient": "c",
}


def verdict(race: Race) -> str:
    leader, last = race.standings[0], race.standings[-1]
    if leader.trace.status is Status.DIVERGED:
        return _divergence(race, leader) + (" So did all the others." if leader is not last else "")
    if leader.arrival is None:
        lead = (
            f"Nobody closes {1 - ARRIVED:.1%} of the gap: **{leader.entry.name}** ends lowest, "
            f"at a loss of {number(leader.trace.losses[-1])}."
        )
    else:
        lead = (
            f"**{leader.entry.name}** arrives first, closing {1 - ARRIVED:.1%} of the gap by step"
            f" {leader.arrival}."
        )
    if last.trace.status is Status.DIVERGED:
        fallen = next(racer for racer in race.racers if racer.trace.status is Status.DIVERGED)
        return f"{lead} {_divergence(race, fallen)}"
    endings = Counter(
        racer.trace.status.value.replace("out", "ran out") for racer in race.standings
    )
    return f"{lead} In the end {listed([f'{n} {ending}' for ending, n in endings.items()])}."


def _divergence(race: Race, racer: Racer) -> str:
    trace, rate, limit = racer.trace, racer.optimizer.lr, race.track.rate_limit
    cause = f"the rate {number(rate)} threw it out of the function's domain or off to infinity"
    if trace.losses[-1] < -1e5 * (1 + abs(trace.losses[0])):
        cause = "the function falls without end"
    elif type(racer.optimizer) is GradientDescent and rate > limit:
        cause = f"the rate {number(rate)} is above this problem's limit of {number(limit)}"
    return f"{racer.entry.name} diverged at step {trace.steps}: {cause}."


def standings(race: Race, pinned: Race | None = None) -> None:
    before = {racer.entry.name: racer for racer in pinned.racers} if pinned else {}
    rows = []
    for place, racer in enumerate(race.standings, start=1):
        row = {
            "Place": place,
            "Racer": racer.entry.name,
            "Rate η": number(racer.optimizer.lr),
            "Arrived": _arrival(racer),
            "Ending": f"{racer.trace.status.value} at step {racer.trace.steps:,}",
            "Final loss": number(racer.trace.losses[-1]),
        }
        if pinned:
            old = before.get(racer.entry.name)
            row["Pinned: arrived"] = _arrival(old) if old else ""
            row["Pinned: loss"] = number(old.trace.losses[-1]) if old else ""
        rows.append(row)
    with st.container(key="standings"):
        st.markdown(table(rows))
    refusals(race.refusals)


def refusals(reasons: list[str]) -> None:
    for reason in reasons:
        st.caption(f"Sat out: {reason}")


def _arrival(racer: Racer) -> str:
    return "never" if racer.arrival is None else f"after {count(racer.arrival, 'step')}"


def explain_problem(track: Track) -> None:
    objective, penalty = track.objective, penalty_tex(track.regularizer)
    if isinstance(track.ground, Dataset):
        assert isinstance(objective, LinearModel)
        st.markdown(
            f"A linear model with {len(track.start)} weights learns from {objective.rows:,} rows, "
            f"with standardized columns. Each step sees {track.batch_size or 'all'} of them."
        )
        loss = type(objective.loss).__name__
        st.latex(rf"L = \operatorname{{mean}}\ \text{{{loss}}}(w \cdot x + b,\ y){penalty}")
        return
    if track.ground.lesson:
        st.markdown(track.ground.lesson)
    formula = track.ground.formula
    st.latex(f"L = {formula.latex()}{penalty}")


def explain_rules(optimizers: dict[str, Optimizer]) -> None:
    paragraphs = []
    for name, optimizer in optimizers.items():
        shown = [f.name for f in fields(optimizer) if f.name in _SYMBOLS]
        values = r",\ ".join(f"{_SYMBOLS[f]} = {tex(getattr(optimizer, f))}" for f in shown)
        paragraphs.append(
            f"**{name}** (${values}$). {type(optimizer).__doc__}  \n${optimizer.rule}$"
        )
    st.markdown("\n\n".join(paragraphs))


def explain(race: Race) -> None:
    explain_problem(race.track)
    st.markdown(
        "A short step ends a run. It has *converged* if the slope is then tiny and no direction "
        "curves down, and has *stalled* otherwise. Below, $g$ is the gradient."
    )
    explain_rules({racer.entry.name: racer.optimizer for racer in race.racers})
