"""The fair race: each optimizer at its best rate, and how much the rate matters."""

from functools import partial

import numpy as np

from core.charts import Axis, Chart, Clock, Picture
from core.charts.marks import band, points
from core.datasets import Dataset
from core.experiments.batched import run_batched
from core.experiments.race import fair
from core.experiments.race.fair import Contest, Contestant
from core.wording import listed, number, percent
from pages._ui import glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import charts, words
from .ask import ask


def verdict(contest: Contest) -> str:
    winner, field = contest.standings[0], contest.contestants
    tied = [c.entry.name for c in field if c.score == winner.score]
    opening = (
        f"With each tuned, **{winner.entry.name}** wins, at the learning rate {_rate(winner)}."
    )
    if len(tied) > 1:
        opening = f"With each tuned, {_who(tied)} tie."
    most, share = max(c.usable_rates for c in field), percent(1 - fair.USABLE)
    first = f"the first {fair.RATES} learning rates"
    if not most:
        return f"{opening} For nobody does one of {first} close {share} of the gap."
    forgiving = _who([c.entry.name for c in field if c.usable_rates == most])
    return (
        f"{opening} Least sensitive: {forgiving}, closing {share} of the gap at {most} of {first}."
    )


def _who(names: list[str]) -> str:
    return f"**{listed(names)}**" if len(names) < 4 else f"**{len(names)} racers**"


def _rate(contestant: Contestant) -> str:
    """The tuned rate, and a warning if even the widest search ended at an edge."""
    rate, rates = contestant.optimizer.lr, contestant.rates
    edge = {rates[0]: " (the smallest tried)", rates[-1]: " (the largest tried)"}
    return number(rate, 2) + edge.get(rate, "")


def readings(contest: Contest) -> dict[str, object]:
    field = contest.standings
    most = max(c.usable_rates for c in field)
    return {
        "Share of the gap that a working rate closes": 1 - fair.USABLE,
        "Racers in first place": sum(c.score == field[0].score for c in field),
        "Racers with the most working rates": sum(c.usable_rates == most for c in field),
    } | {
        c.entry.name: f"learning rate {c.optimizer.lr}, typical gap {c.score}, final gap "
        f"{c.quartiles[1, -1]}, {c.usable_rates} of the first {fair.RATES} rates work"
        for c in field
    }


def picture(contest: Contest) -> Picture:
    track, field = contest.track, contest.contestants
    clock = Clock("Gradient evaluations", contest.costs)
    if isinstance(track.ground, Dataset):
        clock = Clock("Examples seen", track.rows_seen(contest.costs))
    cost, entries = Axis(clock.name, limits=(0, None)), [c.entry for c in field]
    low, middle, high = np.stack([c.quartiles for c in field], axis=1)
    halves = charts.looks(entries, ", middle half")
    gap = Chart(
        "Gap",
        cost,
        Axis("Gap to the optimum, as a share of the start's", "log"),
        [
            band(clock.values, low, high, since=clock.frames, legend=False, opacity=0.13, **halves),
            *charts.trails(clock, entries, clock.values, middle, legend=True),
        ],
        alt="Each tuned optimizer's median gap against cost, in a band over the starts.",
    )
    return Picture(clock, gap, [_tuning(field)])


def _tuning(field: list[Contestant]) -> Chart:
    rates, scores = np.full((2, len(field), max(len(c.rates) for c in field)), np.nan)
    for i, c in enumerate(field):
        rates[i, : len(c.rates)], scores[i, : len(c.rates)] = c.rates, c.tuning_scores
    entries = [c.entry for c in field]
    best = [[c.optimizer.lr] for c in field], np.nanmin(scores, axis=1, keepdims=True)
    return Chart(
        "How much the learning rate matters",
        Axis("Learning rate η", "log", decades=30),
        Axis("Typical gap", "log", (None, 10)),
        [
            *charts.lines(entries, rates, scores, legend=False),
            points(*best, legend=False, **charts.looks(entries)),
        ],
        alt="Each optimizer's score against its learning rate.",
    )


def standings_rows(contest: Contest) -> list[dict[str, str]]:
    return [
        {
            "Racer": f"{rank}\\. {c.entry.name}",
            "Tuned learning rate": _rate(c),
            "Values of η that work": f"{c.usable_rates} of {fair.RATES}",
            "Typical gap": number(c.score, 2),
            "Final gap": number(c.quartiles[1, -1], 2),
        }
        for rank, c in enumerate(contest.standings, start=1)
    ]


def explain(contest: Contest) -> None:
    words.explain_problem(contest.track)
    glossary.prose(
        f"Every optimizer tries {fair.RATES} learning rates, from tiny to huge, and more if the"
        f" best is at either end. Each runs from the same {fair.TUNING_STARTS} starts near yours"
        f" and on the same batches. Its best learning rate then runs from {fair.FINAL_STARTS} new "
        "starts, so luck in the tuning cannot win the race. Lines"
        " are medians, and bands hold the middle half.\n\nEach has a budget of"
        f" {contest.track.steps:,} gradient evaluations. Newton pays extra for the curvature, and"
        " the line search for every trial. The *typical gap* is the geometric mean of the gap"
        f" over that budget, counted down to {number(fair.FLOOR)}. Both speed and depth count."
    )


def _usable(contest: Contest) -> dict[str, int]:
    return {c.entry.name: c.usable_rates for c in contest.contestants}


VIEW = View(
    question="Who wins when everyone is tuned?",
    ask=partial(ask, tables=True, tuned=True),
    compute=fair.run,
    verdict=verdict,
    picture=picture,
    extra=lambda contest: words.show_standings(standings_rows(contest), contest.refusals),
    readings=readings,
    explain=explain,
    sources=lambda _: [fair.run, fair.tune, fair.typical_gap, run_batched],
    presets={
        "Tilted ravine": {"problem": "Tilted ravine"},
        "Newton's price": {
            "problem": "Rosenbrock",
            "racers": ["Momentum", "Adam", "Newton", "Line search"],
        },
        "Noisy batches": {"problem": "Diabetes"},
    },
    predictions=[
        Prediction(
            "In the ravine, who works over a wider range of learning rates?",
            ["Gradient descent", "AdaGrad"],
            "AdaGrad",
            {"racers": ["Gradient descent", "AdaGrad"]},
            lambda contest: max(contest.contestants, key=lambda c: c.usable_rates).entry.name,
            lambda contest: (
                "A big first gradient shrinks AdaGrad's steps, which makes up for too large an η: "
                f"{_usable(contest)['AdaGrad']} of its first {fair.RATES} learning rates work, "
                f"against {_usable(contest)['Gradient descent']} for gradient descent."
            ),
        )
    ],
)
