"""Online learning from a stream whose truth moves."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import BLUE, GREEN, ORANGE, TRUTH
from core.charts.live import curves, looks
from core.charts.marks import line, points, rule
from core.experiments.stochastic import stream
from core.experiments.stochastic.stream import DECAY, DRIFTS, ROWS, STRIDE, Settings, Stream
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

NAMES = "Constant learning rate", "Decaying learning rate"
COLOURS = ORANGE, GREEN
SEEN = Axis("Examples seen", limits=(0, ROWS))


def settings() -> Settings:
    drift = controls.menu("Drift", "drift", Settings.drift, list(DRIFTS))
    rate = controls.ladder("Learning rate η", "rate", Settings.rate, shared.RATES)
    noise = shared.noise()
    with controls.more():
        return Settings(drift, rate, noise, controls.seed())


def verdict(result: Stream) -> str:
    errors, best = result.late_errors, result.winner
    if np.isnan(errors).all():
        return (
            f"Both learners **diverge**: the learning rate {number(result.settings.rate)} is too "
            "large for one example at a time."
        )
    mine, other = number(errors[best]), number(errors[1 - best])
    opening = f"Over the last {ROWS // 2} examples"
    noise = f"The noise alone would cost about {number(result.settings.noise**2)}."
    if mine == other or errors.max() < 1e-20:
        return (
            f"{opening} the two learners predict **equally well**, with an error of {mine}. {noise}"
        )
    rival = "while the other diverges" if np.isnan(errors[1 - best]) else f"against {other}"
    return (
        f"{opening} the **{NAMES[best].lower()}** predicts better, with an error of **{mine}**, "
        f"{rival}. {noise}"
    )


def readings(result: Stream) -> dict[str, object]:
    return {
        "Learning rate": result.settings.rate,
        "Last examples, on which the errors are taken": ROWS // 2,
        "Error at the constant rate": result.late_errors[0],
        "Error at the decaying learning rate": result.late_errors[1],
        "Error from the noise alone": result.settings.noise**2,
    }


def picture(result: Stream) -> Picture:
    clock, noise = Clock("Examples seen", result.seen), result.settings.noise**2
    top = min(2 * np.nanmax(np.append(result.errors, 1)), 1000)
    errors = Chart(
        "Error on new examples",
        SEEN,
        Axis("Error", "log", (None, top), decades=6),
        [
            *([rule(y=noise, colour=TRUTH, series="Noise alone")] if noise else []),
            *curves(clock, dict(zip(NAMES, result.errors, strict=True)), COLOURS, legend=False),
        ],
        alt="Each learner's error on examples that it has not yet learned from.",
    )
    slopes = dict(zip(NAMES, result.weights[..., 0], strict=True))
    weights = Chart(
        "Weight w",
        SEEN,
        Axis("Slope w", limits=(-2.5, 2.5)),
        [
            line(result.seen, result.truth[:, 0], dashed=True, colour=TRUTH, series="Truth"),
            *curves(clock, slopes, COLOURS, legend=False),
        ],
        alt="The true slope, and each learner's, against the examples seen.",
    )
    return Picture(clock, _latest(result, clock), side=[errors, weights])


def _latest(result: Stream, clock: Clock) -> Chart:
    x, y = result.x.reshape(-1, STRIDE), result.y.reshape(-1, STRIDE)
    ends, reach = (-3.0, 3.0), 5 + result.settings.noise
    return Chart(
        "Latest examples",
        Axis("x", limits=ends),
        Axis("y", limits=(1 - reach, 1 + reach)),
        [
            points(x, y, colour=BLUE, only=clock.frames[:, None], series=f"Last {STRIDE} examples"),
            shared.fitted_lines(clock, result.weights, ends, width=3, **looks(NAMES, COLOURS)),
            shared.fitted_lines(
                clock, result.truth, ends, dashed=True, colour=TRUTH, series="Truth"
            ),
        ],
        alt="The latest examples, the true line, and the two learners' lines.",
    )


def explain(result: Stream) -> None:
    rate = tex(result.settings.rate)
    glossary.prose(
        "A step needs only one example, so none has to be stored. An *online* learner predicts "
        "each example as it arrives, takes one step on its error, and discards it. Every error is "
        "therefore measured on a new example. Two learners do this, with different learning rates "
        "at example $t$:"
    )
    st.latex(
        rf"\text{{constant: }} \eta_t = {rate} \qquad "
        rf"\text{{decaying: }} \eta_t = \frac{{{rate}}}{{1 + {tex(DECAY.decay)}\,(t - 1)}}"
    )
    glossary.prose(
        "A decaying learning rate averages over ever more of the past. That is just right if the "
        "truth stands still, and wrong if it moves. A constant one keeps forgetting, so it can "
        "follow a drift, but it has a noise floor."
    )


VIEW = View(
    question="What if the examples never stop coming?",
    ask=settings,
    compute=stream.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [stream.run, stream.InOrder],
    presets={
        "Steady drift": {"drift": "Steady"},
        "Seasons": {"drift": "Back and forth"},
        "No drift": {"drift": "None", "rate": 0.1},
        "Too noisy": {"drift": "Steady", "rate": 0.3, "noise": 1.0},
    },
    predictions=[
        Prediction(
            "Now the true line stands still. Which learner predicts better in the end?",
            [f"The {name.lower()}" for name in NAMES],
            f"The {NAMES[1].lower()}",
            {"drift": "None", "rate": 0.1},
            lambda result: f"The {NAMES[result.winner].lower()}",
            lambda result: (
                "With nothing to follow, forgetting only adds noise. The constant one's error is "
                f"{number(result.late_errors[0])}, and the decaying one's "
                f"{number(result.late_errors[1])}."
            ),
        )
    ],
)
