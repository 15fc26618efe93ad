"""The six optimizers on one network, each at its best learning rate."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import OPTIMIZER_COLOURS
from core.charts.live import looks
from core.charts.marks import line, points
from core.experiments.batched import run_batched
from core.experiments.network import race
from core.experiments.network.examples import Data
from core.experiments.network.race import FINAL_STARTS, RACERS, RATES, Race, Racer
from core.experiments.network.training import Settings
from core.wording import listed, number
from pages._race.words import show_standings
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared

COLOURS = [OPTIMIZER_COLOURS[name] for name in RACERS]
CLOSE = 1.25
"""Typical losses within this factor change places from one seed to the next."""


def ask() -> Settings:
    source = shared.ask_source("Spirals", shared.ANY)
    hidden, activation = shared.ask_hidden((6, 6)), shared.ask_activation()
    with controls.more():
        steps = controls.steps(150, [50, 100, 150, 250])
        data, seed = shared.ask_pattern(source, Data()), controls.seed()
    return Settings(data, hidden, activation, steps=steps, seed=seed)


def verdict(run: Race) -> str:
    winner, *others = run.standings
    close = [racer.name for racer in others if racer.score < CLOSE * winner.score]
    rest = f"The next is {others[0].name}, with {number(others[0].score, 2)}."
    if close:
        rest = f"{listed(close)} {'is' if len(close) == 1 else 'are'} too close to rule out."
    broken = [racer.name for racer in run.racers if racer.diverged]
    return (
        f"With each tuned, **{winner.name}** has the lowest typical loss: "
        f"{number(winner.score, 2)}, at the learning rate {_rate(winner)}. {rest}"
        + (f" Some runs of {listed(broken)} **diverged**." if broken else "")
    )


def _rate(racer: Racer) -> str:
    edge = {RATES[0]: " (the smallest tried)", RATES[-1]: " (the largest tried)"}
    return number(racer.lr) + edge.get(racer.lr, "")


def readings(run: Race) -> dict[str, object]:
    return {
        racer.name: f"learning rate {racer.lr}, typical loss {racer.score}, validation loss "
        f"{racer.validation_loss}, diverged from {racer.diverged} starts"
        for racer in run.standings
    }


def picture(run: Race) -> Picture:
    clock, each = Clock("Step", run.steps), looks(RACERS, COLOURS)
    medians = {racer.name: np.median(racer.losses, axis=1) for racer in run.racers}
    highest = 3 * max(losses[0] for losses in medians.values())
    axis = Axis(f"Median of {FINAL_STARTS} starts", "log", (None, highest))
    scores = np.array([racer.tuning_scores for racer in run.racers])
    best = [[racer.lr] for racer in run.racers], scores.min(axis=1, keepdims=True)
    tuning = Chart(
        "Tuning",
        Axis("Learning rate η", "log"),
        Axis("Typical loss", "log", (None, highest)),
        [line(RATES, scores, legend=False, **each), points(*best, legend=False, **each)],
        alt="Each optimizer's typical loss against its learning rate.",
    )
    sizes = {racer.name: racer.magnitudes for racer in run.racers}
    size = Axis("Root mean square", "log")
    return Picture(
        clock,
        shared.over_steps("Training loss", clock, axis, medians, COLOURS),
        side=[tuning, shared.over_steps("Weights", clock, size, sizes, COLOURS, legend=False)],
    )


def standings_rows(run: Race) -> list[dict[str, str]]:
    return [
        {
            "Optimizer": f"{rank}\\. {racer.name}",
            "Tuned learning rate": _rate(racer),
            "Typical loss": number(racer.score, 2),
            "Last training loss": number(float(np.median(racer.losses[-1])), 2),
            "Last validation loss": number(racer.validation_loss, 2),
        }
        for rank, racer in enumerate(run.standings, start=1)
    ]


def explain(run: Race) -> None:
    st.latex(r"\text{typical loss} = \exp\Big(\frac{1}{T} \sum_{t=1}^{T} \log L(w_t)\Big)")
    glossary.prose(
        f"Every optimizer tries the same {len(RATES)} learning rates, from the same "
        f"{race.TUNING_STARTS} random starts and on the same mini-batches of "
        f"{run.settings.batch_size} examples. Its best learning rate then runs from {FINAL_STARTS} "
        f"new starts, so luck in the tuning cannot win the race. Each run has T = "
        f"{run.settings.steps} steps.\n\n"
        "The *typical loss* is the geometric mean of the training loss over a run, counted down to "
        f"{race.FLOOR:g}. It rewards both an early fall and a low end. The lowest training loss "
        "need not give the lowest validation loss, so the table has both. The order often changes "
        "with the data and the activation function: no optimizer wins everywhere."
    )


def _ahead(run: Race) -> str:
    return next(r.name for r in run.standings if r.name in ("Gradient descent", "Adam"))


VIEW = View(
    question="Which optimizer trains a network fastest?",
    ask=ask,
    compute=race.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: show_standings(standings_rows(run), []),
    readings=readings,
    explain=explain,
    sources=lambda _: [race.run, run_batched],
    presets={
        "Circles": {"data": "Circles"},
        "Deep sigmoid": {"data": "Circles", "layers": 4, "activation": "Sigmoid"},
        "A curve": {"data": "Curve"},
    },
    predictions=[
        Prediction(
            "On the circles, with each at its best learning rate, who has the lower typical loss?",
            ["Gradient descent", "Adam"],
            "Adam",
            {"data": "Circles"},
            _ahead,
            lambda run: (
                f"Adam has {number(run.racers[-1].score, 2)}, and gradient descent "
                f"{number(run.racers[0].score, 2)}. Adam scales each weight's step by the size of "
                "its own gradient, so one learning rate can suit every layer."
            ),
        )
    ],
)
