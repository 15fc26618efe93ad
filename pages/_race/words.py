"""What the race page says: the verdict, the standings and the formulas."""

from dataclasses import fields

import streamlit as st

from core import GradientDescent, LinearModel, Optimizer, Status
from core.datasets import Dataset
from core.experiments.race.race import ARRIVED, ARRIVED_NOISILY, Race, Racer
from core.experiments.race.track import Track
from core.wording import count, listed, number
from pages._ui.text import penalty_tex, table, tex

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
    if leader.trace.status is Status.DIVERGED and race.lowest is not None:
        return _divergence(race, leader) + (" So did all the others." if leader is not last else "")
    name = f"**{leader.entry.name}**"
    if leader.arrival is not None:
        tied = [racer.entry.name for racer in race.racers if racer.arrival == leader.arrival]
        who = f"{name} gets" if leader is last else f"{name} is first to get"
        if len(tied) > 1:
            who = f"**{_names(race, tied)}** tie to get"
        lead = f"{who} {_way(race.track)} of the way down, at step {leader.arrival}."
    elif race.lowest is not None:
        lead = (
            f"Nobody reaches the lowest known loss, {number(round(race.lowest, 9))}. {name} gets "
            f"down to {number(leader.trace.losses[-1])}."
        )
    else:
        lead = "No bottom was found to race to."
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
        return f"Each step sees a few random rows, so luck plays a part.{end}"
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
            "Ending": f"{_ending(racer)} at step {racer.trace.steps:,}",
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


def _ending(racer: Racer) -> str:
    return "still moving" if racer.trace.status is Status.MAX_STEPS else racer.trace.status.value


def _arrival(racer: Racer) -> str:
    return "no" if racer.arrival is None else f"after {count(racer.arrival, 'step')}"


def explain_problem(track: Track) -> None:
    objective, penalty = track.objective, penalty_tex(track.regularizer)
    if isinstance(track.ground, Dataset):
        assert isinstance(objective, LinearModel)
        st.markdown(
            f"A linear model with {len(track.start)} weights learns from {objective.rows:,} rows, "
            f"with standardized columns. Each step sees "
            f"{track.batch_size if track.noisy else 'all'} of the rows."
        )
        loss = type(objective.loss).__name__
        st.latex(rf"L = \operatorname{{mean}}\ \text{{{loss}}}(w \cdot x + b,\ y){penalty}")
        return
    st.markdown("The weights are $w = (x, y)$, and their loss is")
    st.latex(f"L = {track.ground.formula.latex()}{penalty}")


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
            r"A hat makes up for starting at 0: at step $t$, $\hat m = m / (1 - \beta_1^t)$ and "
            r"$\hat v = v / (1 - \beta_2^t)$."
        )
    st.markdown("\n\n".join(paragraphs))


def explain(race: Race) -> None:
    explain_problem(race.track)
    stays = "gets" if race.track.noisy else "stays"
    st.markdown(
        "An *optimizer* is a rule that turns the gradient $g$ into a step. Its *gap* is how far its"
        f" loss is above the lowest known. It has *arrived* once it {stays} {_way(race.track)} of"
        " the way down, and has *converged* once it stops in a minimum."
    )
    explain_rules({racer.entry.name: racer.optimizer for racer in race.racers})
