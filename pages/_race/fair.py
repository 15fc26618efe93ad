"""The fair race: each optimizer at its best rate, and how much the rate matters."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Axis
from core.charts.marks import band, points
from core.datasets import Dataset
from core.experiments.batched import run_batched
from core.experiments.race import fair
from core.experiments.race.fair import Contest
from core.wording import listed, number
from pages._ui.charts import MAIN, chart
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import table
from pages._ui.view import View

from . import charts, words
from .ask import ask

RATES = fair.RATES


def verdict(contest: Contest) -> str:
    winner = contest.standings[0]
    most = max(c.usable_rates for c in contest.contestants)
    opening = (
        f"With {RATES} rates tried for each, **{winner.entry.name}** wins, at the rate"
        f" {number(winner.optimizer.lr, 2)}."
    )
    if not most:
        return f"{opening} Nobody closes {1 - fair.USABLE:.0%} of the gap at any rate."
    forgiving = [c.entry.name for c in contest.contestants if c.usable_rates == most]
    who = f"**{listed(forgiving)}**" if len(forgiving) < 4 else f"shared by {len(forgiving)} racers"
    return (
        f"{opening} Most forgiving: {who}, with {most} rates that close {1 - fair.USABLE:.0%} of"
        " the gap."
    )


def show(contest: Contest) -> None:
    track, field = contest.track, contest.contestants
    name, unit = "Gradient evaluations", 1
    if isinstance(track.ground, Dataset):
        name, unit = (
            "Rows seen",
            min(track.batch_size or track.objective.rows, track.objective.rows),
        )
    clock = player(name, contest.costs * unit)
    cost = Axis(name, limits=(0, None))
    entries = [c.entry for c in field]
    looks = charts.looks(entries)
    low, middle, high = np.stack([c.quartiles for c in field], axis=1)

    main, side = st.columns([3, 2])
    with main:
        chart(
            "Gap",
            cost,
            Axis("Gap to the optimum, as a share of the start's", "log"),
            [
                band(
                    clock.values, low, high, since=clock.frames, legend=False, opacity=0.13, **looks
                ),
                *charts.trails(clock, entries, clock.values, middle, legend=True),
            ],
            alt="Each tuned optimizer's median gap against cost, in a band over the starts.",
            clock=clock,
            height=MAIN,
        )
    with side:
        rates, scores = (
            np.array([c.rates for c in field]),
            np.array([c.tuning_scores for c in field]),
        )
        best = [[c.optimizer.lr] for c in field], scores.min(axis=1, keepdims=True)
        chart(
            "How much the rate matters",
            Axis("Rate η", "log"),
            Axis("Typical gap", "log", (None, 10)),
            [
                *charts.lines(entries, rates, scores, legend=False),
                points(*best, legend=False, **looks),
            ],
            alt="Each optimizer's score against its learning rate. A wide dip is forgiving.",
        )
        norms = np.array([c.norms for c in field])
        usual = float(np.median(norms.max(axis=1)))
        chart(
            "Size of the weights",
            cost,
            Axis("‖w‖", limits=(0, min(1.1 * norms.max(), 3 * usual))),
            charts.trails(clock, entries, clock.values, norms),
            alt="The median length of each optimizer's weight vector against cost.",
            clock=clock,
        )
    rows = [
        {
            "Place": place,
            "Racer": c.entry.name,
            "Tuned rate η": number(c.optimizer.lr, 2),
            "Typical gap": number(c.score, 2),
            "Final gap": number(c.quartiles[1, -1], 2),
            "Rates that work": f"{c.usable_rates} of {RATES}",
        }
        for place, c in enumerate(contest.standings, start=1)
    ]
    with st.container(key="standings"):
        st.markdown(table(rows))
    words.refusals(contest.refusals)


def explain(contest: Contest) -> None:
    words.explain_problem(contest.track)
    st.markdown(
        f"Every optimizer tries {RATES} rates, from tiny to huge, each from the same"
        f" {fair.TUNING_STARTS} starts near yours and on the same batches. Its best rate then runs"
        f" from {fair.FINAL_STARTS} new starts, so luck in the tuning cannot win the race. Lines"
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
    show=show,
    explain=explain,
    sources=lambda _: [fair.run, fair.typical_gap, run_batched],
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
            "In the ravine, who works over a wider range of rates?",
            ["Gradient descent", "AdaGrad"],
            "AdaGrad",
            {"racers": ["Gradient descent", "AdaGrad"]},
            lambda contest: max(contest.contestants, key=lambda c: c.usable_rates).entry.name,
            lambda contest: (
                "A big first gradient shrinks AdaGrad's own rate, so too large an η mends itself: "
                f"{_usable(contest)['AdaGrad']} of its {RATES} rates work, against "
                f"{_usable(contest)['Gradient descent']} for gradient descent."
            ),
        )
    ],
)
