"""What the race page says: the verdict, the standings and the formulas."""

from dataclasses import fields

import streamlit as st

from core import GradientDescent, LinearModel, Optimizer, Status
from core.charts.maps import weights_tex
from core.datasets import Dataset
from core.experiments.race.race import ARRIVED, ARRIVED_NOISILY, Race, Racer
from core.experiments.race.track import Track
from core.wording import count, listed, number
from pages._ui import glossary
from pages._ui.text import penalty_tex, place, table, tex

from .charts import rivals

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
    field, lowest = race.standings, race.lowest
    leader, end = field[0], number(field[0].trace.losses[-1])
    name = f"**{leader.entry.name}**"
    if lowest is None:
        return (
            "This function has **no minimum** to race to: it falls without end. "
            f"{name} ends lowest, at a loss of {end} after {count(leader.trace.steps, 'step')}."
        )
    if leader.trace.status is Status.DIVERGED:
        return _divergence(race, leader) + " No other racer finished either." * (len(field) > 1)
    if leader.trace.losses[0] <= lowest:
        return f"The start is **already at the lowest known loss**, {height(lowest)}."
    lead = f"Nobody arrives at the lowest known loss, {height(lowest)}."
    lead += f" {name} finishes lowest, at {end}."
    if leader.arrival is not None:
        tied = [racer.entry.name for racer in race.racers if racer.arrival == leader.arrival]
        who = f"{name} is first" if len(field) > 1 else f"{name} manages"
        if len(tied) > 1:
            who = f"**{_names(race, tied)}** tie"
        stay = "" if race.track.noisy else " and stay there"
        lead = f"{who} to get {_way(race.track)} of the way down{stay}, at step {leader.arrival}."
    return f"{lead} {_the_rest(race)}".strip()


def _way(track: Track) -> str:
    return f"{100 * (1 - (ARRIVED_NOISILY if track.noisy else ARRIVED)):g}%"


def _the_rest(race: Race) -> str:
    """The most telling thing that befell the field."""
    field = race.standings
    if fallen := [racer for racer in race.racers if racer.trace.status is Status.DIVERGED]:
        return _divergence(race, fallen[0])
    if race.track.noisy:
        lowest = min(field, key=lambda racer: racer.trace.losses[-1])
        end = f" **{lowest.entry.name}** ends lowest." * (lowest is not field[0])
        return f"Each step sees only a random batch, so the order depends partly on chance.{end}"
    fates = {
        Status.CONVERGED: "came to rest in a higher minimum",
        Status.STALLED: "stalled on the way",
        Status.MAX_STEPS: f"had not arrived after {race.track.steps:,} steps",
    }
    for status, fate in fates.items():
        late = [r.entry.name for r in field if r.arrival is None and r.trace.status is status]
        if len(late) == len(field) and status is Status.MAX_STEPS:
            return f"The budget of {race.track.steps:,} steps ran out."
        if late:
            return f"{_names(race, late)} {fate}."
    last = field[-1]
    return f"{last.entry.name} takes until step {last.arrival}." * (
        last.arrival != field[0].arrival
    )


def _names(race: Race, names: list[str]) -> str:
    if len(names) < 4:
        return listed(names)
    return f"All {len(names)}" if len(names) == len(race.racers) else f"Of the racers, {len(names)}"


def _divergence(race: Race, racer: Racer) -> str:
    trace, rate, limit = racer.trace, racer.optimizer.lr, race.track.rate_limit
    cause = (
        f"at the learning rate {number(rate)} it left the function's domain or grew without limit"
    )
    if type(racer.optimizer) is GradientDescent and rate > limit:
        cause = f"the learning rate {number(rate)} is above this problem's limit of {number(limit)}"
    return f"{racer.entry.name} diverged at step {trace.steps}: {cause}."


def standings_rows(race: Race) -> list[dict[str, str]]:
    before = {racer.entry.name: racer for racer in rivals(race)}
    rows = []
    for rank, racer in enumerate(race.standings, start=1):
        trace = racer.trace
        row = {
            "Racer": f"{rank}\\. {racer.entry.name}",
            "Learning rate η": number(racer.optimizer.lr),
            "Arrived": _arrival(racer),
            "Ending": f"{trace.status.value} at step {trace.steps:,}",
            "Final loss": number(trace.losses[-1]),
        }
        if isinstance(race.track.ground, Dataset):
            row["Final ‖w‖"] = number(racer.norms[-1])
        else:
            row["Ended at"] = place(trace.weights[-1])
        if before:
            old = before.get(racer.entry.name)
            row["Pinned: arrived"] = _arrival(old) if old else ""
            row["Pinned: loss"] = number(old.trace.losses[-1]) if old else ""
        rows.append(row)
    return rows


def standings(race: Race) -> None:
    show_standings(standings_rows(race), race.refusals)


def show_standings(rows: list[dict[str, str]], refusals: list[str]) -> None:
    with st.container(key="standings"):
        st.markdown(table(rows))
    for reason in refusals:
        st.caption(f"Not in the race: {reason}")


def height(loss: float) -> str:
    """A lowest loss, without the rounding error of the search for it."""
    return number(round(loss, 8))


def _arrival(racer: Racer) -> str:
    return "no" if racer.arrival is None else f"after {count(racer.arrival, 'step')}"


def explain_problem(track: Track) -> None:
    objective, penalty = track.objective, penalty_tex(track.regularizer)
    if isinstance(track.ground, Dataset):
        assert isinstance(objective, LinearModel)
        sees = "all of them"
        if track.noisy and track.batch_size:
            sees, rest = f"a batch of {track.batch_size}", objective.rows % track.batch_size
            sees += f", and the last step of each epoch the {rest} left over" * (rest > 0)
        glossary.prose(
            f"A linear model with {len(track.start)} weights learns from {objective.rows:,} "
            f"examples, with standardized features. Each step sees {sees}."
        )
        loss = type(objective.loss).__name__
        st.latex(rf"L = \operatorname{{mean}}\ \text{{{loss}}}(w \cdot x + b,\ y){penalty}")
        return
    glossary.prose("The weights are $w = (w_1, w_2)$, and their loss is")
    st.latex(f"L = {weights_tex(track.ground)}{penalty}")


def explain_rules(optimizers: dict[str, Optimizer]) -> None:
    paragraphs = []
    for name, optimizer in optimizers.items():
        shown = [f.name for f in fields(optimizer) if f.name in _SYMBOLS]
        values = r",\ ".join(f"{_SYMBOLS[f]} = {tex(getattr(optimizer, f))}" for f in shown)
        paragraphs.append(
            f"**{name}** (${values}$). {type(optimizer).__doc__}  \n${optimizer.rule}$"
        )
    if any(r"\hat" in optimizer.rule for optimizer in optimizers.values()):
        paragraphs.append(
            r"A hat is the *bias correction*, which makes up for starting at 0: at step $t$, "
            r"$\hat m = m / (1 - \beta_1^t)$ and "
            r"$\hat v = v / (1 - \beta_2^t)$."
        )
    glossary.prose("\n\n".join(paragraphs))


def explain(race: Race) -> None:
    explain_problem(race.track)
    stays = "gets" if race.track.noisy else "stays"
    glossary.prose(
        "An *optimizer* is a rule that turns the gradient $g$ into a step. Its *gap* is how far its"
        f" loss is above the lowest known. It has *arrived* once it {stays} {_way(race.track)} of"
        " the way down, and has *converged* once it stops in a minimum."
    )
    explain_rules({racer.entry.name: racer.optimizer for racer in race.racers})
