"""Online learning from a stream whose truth moves."""

import numpy as np
import streamlit as st

from core.experiments.stochastic import stream
from core.experiments.stochastic.stream import DECAY, DRIFTS, ROWS, STRIDE, Settings, Stream
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import curves, looks
from pages._ui.marks import line, points, rule
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.text import number, tex
from pages._ui.theme import BLUE, GREEN, ORANGE, TRUTH
from pages._ui.view import View

from . import shared

NAMES = "Constant rate", "Decaying rate"
COLOURS = ORANGE, GREEN
SEEN = Axis("Rows seen", limits=(0, ROWS))


def settings() -> Settings:
    drift = controls.menu("Drift", "drift", Settings.drift, list(DRIFTS))
    rate = controls.ladder("Rate η", "rate", Settings.rate, shared.RATES)
    noise = shared.noise()
    with controls.more():
        return Settings(drift, rate, noise, controls.seed())


def verdict(result: Stream) -> str:
    errors, best = result.late_errors, result.winner
    if np.isnan(errors).all():
        return (
            f"Both learners **diverge**: the rate {number(result.settings.rate)} is too large for "
            "single rows."
        )
    other = errors[1 - best]
    rival = "while the other diverges" if np.isnan(other) else f"against {number(other)}"
    return (
        f"Over the last {ROWS // 2} rows the **{NAMES[best].lower()}** predicts better, with an "
        f"error of **{number(errors[best])}**, {rival}. The noise alone would cost about "
        f"{number(result.settings.noise**2)}."
    )


def show(result: Stream) -> None:
    clock = player("Rows seen", result.seen)
    main, side = st.columns([3, 2])
    with main:
        _latest(result, clock)
    with side:
        noise = result.settings.noise**2
        top = min(2 * np.nanmax(np.append(result.errors, 1)), 1000)
        chart(
            "Error on fresh rows",
            SEEN,
            Axis("Error", "log", (None, top), decades=6),
            [
                *([rule(y=noise, colour=TRUTH, series="Noise alone")] if noise else []),
                *curves(clock, dict(zip(NAMES, result.errors, strict=True)), COLOURS, legend=False),
            ],
            alt="Each learner's error on rows that it has not yet learned from.",
            clock=clock,
        )
        slopes = dict(zip(NAMES, result.weights[..., 0], strict=True))
        chart(
            "Weight w",
            SEEN,
            Axis("Slope w", limits=(-2.5, 2.5)),
            [
                line(result.seen, result.truth[:, 0], dashed=True, colour=TRUTH, series="Truth"),
                *curves(clock, slopes, COLOURS, legend=False),
            ],
            alt="The true slope, and each learner's, against the rows seen.",
            clock=clock,
        )


def _latest(result: Stream, clock: Clock) -> None:
    x, y = result.x.reshape(-1, STRIDE), result.y.reshape(-1, STRIDE)
    ends, reach = (-3.0, 3.0), 5 + result.settings.noise
    chart(
        "Latest rows",
        Axis("x", limits=ends),
        Axis("y", limits=(1 - reach, 1 + reach)),
        [
            points(x, y, colour=BLUE, only=clock.frames[:, None], series=f"Last {STRIDE} rows"),
            shared.fitted_lines(clock, result.weights, ends, width=3, **looks(NAMES, COLOURS)),
            shared.fitted_lines(
                clock, result.truth, ends, dashed=True, colour=TRUTH, series="Truth"
            ),
        ],
        alt="The latest rows, the true line, and the two learners' lines.",
        clock=clock,
        height=MAIN,
    )


def explain(result: Stream) -> None:
    rate = tex(result.settings.rate)
    st.markdown(
        "A step needs only one row, so there need be no table at all. An *online* learner predicts "
        "each row as it arrives, takes one step on its error, and lets it go. Every error is "
        "therefore measured on a fresh row. Two learners do this, with different rates at row $t$:"
    )
    st.latex(
        rf"\text{{constant: }} \eta_t = {rate} \qquad "
        rf"\text{{decaying: }} \eta_t = \frac{{{rate}}}{{1 + {tex(DECAY.decay)}\,(t - 1)}}"
    )
    st.markdown(
        "A decaying rate averages over ever more of the past. That is just right if the truth "
        "stands still, and wrong if it moves. A constant rate keeps forgetting, so it can follow "
        "a drift, and pays for that with its noise floor."
    )


VIEW = View(
    question="What if the rows never stop coming?",
    ask=settings,
    compute=stream.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [stream.run, stream.InOrder],
    presets={
        "Steady drift": {"drift": "Steady"},
        "Seasons": {"drift": "Back and forth"},
        "No drift": {"drift": "None", "rate": 0.1},
        "Too jumpy": {"drift": "Steady", "rate": 0.3, "noise": 1.0},
    },
    predictions=[
        Prediction(
            "Now the true line stands still. Which learner predicts better in the end?",
            [f"The {name.lower()}" for name in NAMES],
            f"The {NAMES[1].lower()}",
            {"drift": "None", "rate": 0.1},
            lambda result: f"The {NAMES[result.winner].lower()}",
            lambda result: (
                "With nothing to follow, forgetting only adds jitter. The constant rate's error is "
                f"{number(result.late_errors[0])}, and the decaying rate's "
                f"{number(result.late_errors[1])}."
            ),
        )
    ],
)
