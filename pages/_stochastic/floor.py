"""A constant rate never settles. A smaller one is slow, and a schedule has the best of both."""

import numpy as np
import streamlit as st

from core.experiments.stochastic import floor
from core.experiments.stochastic.floor import SMALLER, Floors, Settings
from core.experiments.stochastic.line import Line, train
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import STEP, curves, looks
from pages._ui.marks import points, rule
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.text import number, tex
from pages._ui.theme import GREEN, ORANGE, PINK
from pages._ui.view import View

from . import shared

COLOURS = ORANGE, PINK, GREEN


def settings() -> Settings:
    rate = controls.ladder("Rate η", "rate", Settings.rate, shared.RATES)
    size = controls.ladder("Rows in a batch", "batch", Settings.batch_size, [1, 2, 5, 10, 25, 50])
    steps = controls.steps(Settings.steps, [200, 500, 1000, 2000, 5000])
    schedule, noise = controls.schedule("1/t", steps), shared.noise()
    with controls.more():
        return Settings(Line(shared.rows(), noise, controls.seed()), rate, size, steps, schedule)


def verdict(result: Floors) -> str:
    (constant, _, scheduled), gap = result.levels, number(result.levels[0], 2)
    if np.isnan(constant):
        fate = "**diverges**"
    elif constant > result.gaps[0, 0]:
        fate = f"**swings wildly**, with a mean gap of {gap}"
    elif result.floored[0]:
        fate = f"**levels off**, at a gap of about **{gap}**"
    elif result.settings.line.noise:
        fate = f"has **not yet reached its floor**, and ends at a gap of about {gap}"
    else:
        fate = f"ends at a gap of about {gap}. With no noise there is **no floor**"
    opening = f"At the constant rate {number(result.settings.rate)} the run {fate}."
    if np.isnan(scheduled):
        return f"{opening} The scheduled run diverges."
    if result.floored[0] and scheduled < constant / 1.5:
        return (
            f"{opening} The schedule takes it **{number(constant / scheduled, 2)} times lower**, "
            f"to {number(scheduled, 2)}."
        )
    if result.floored[0] and scheduled > 3 * constant:
        return f"{opening} The schedule **slows too soon**, and ends at {number(scheduled, 2)}."
    return f"{opening} The scheduled run ends at about {number(scheduled, 2)}."


def show(result: Floors) -> None:
    clock, rate = player("Step", result.steps), result.settings.rate
    names = f"Constant {number(rate)}", f"Constant {number(rate / SMALLER)}", "Scheduled"
    main, side = st.columns([3, 2])
    with main:
        floors = [
            rule(y=result.levels[i], colour=COLOURS[i], tip="its floor")
            for i in np.flatnonzero(result.floored).tolist()
        ]
        chart(
            "Training error above the best fit's",
            STEP,
            shared.gap_axis(result.gaps),
            floors + curves(clock, dict(zip(names, result.gaps, strict=True)), COLOURS),
            alt="Each run's gap to the least training error against the step, with its floor.",
            clock=clock,
            height=MAIN,
        )
    with side:
        _close_up(result, clock, names)
        chart(
            "Rates",
            STEP,
            Axis("Rate η", limits=(0, None)),
            curves(clock, dict(zip(names, result.rates, strict=True)), COLOURS, legend=False),
            alt="Each run's rate against the step.",
            clock=clock,
        )


def _close_up(result: Floors, clock: Clock, names: tuple[str, ...]) -> None:
    """Each dot stays for three frames, so the size of a swarm shows how much its run wanders."""
    fit = result.settings.line
    late = np.abs(result.weights[:, len(result.dot_steps) // 2 :] - fit.best)
    radius = np.quantile(np.append(late[np.isfinite(late)], 0), 0.97)
    across, up, layers = shared.bowl(fit, fit.best, float(np.clip(radius, 0.01, 3)))
    w, b = np.moveaxis(result.weights, 2, 0)
    frames = result.steps.searchsorted(result.dot_steps) + np.arange(3)[:, None, None]
    each = looks(names, COLOURS)
    frames = np.minimum(frames, len(result.steps) - 1)
    layers += [shared.best_fit(fit), points(w, b, size=18, only=frames, legend=False, **each)]
    alt = "A close-up of the best fit, with a dot for each run's latest weights."
    chart("Latest weights, close up", across, up, layers, alt=alt, clock=clock, true_aspect=True)


def explain(result: Floors) -> None:
    settings = result.settings
    st.markdown(
        "At the best fit the true gradient is 0, but a batch's is not. So each step kicks the "
        "weights away, and the slope pulls them back. The gap hovers where the two balance: the "
        "*noise floor*, drawn dashed. A smaller rate $\\eta$ or a larger batch $m$ lowers it, "
        "roughly like this:"
    )
    st.latex(
        r"\text{floor} \propto \frac{\eta}{m} \cdot \text{noise}^2 = "
        rf"\frac{{{tex(settings.rate)}}}{{{settings.batch_size}}} \cdot "
        rf"{tex(settings.line.noise)}^2"
    )
    st.markdown(
        "But a small rate is slow to arrive. A *schedule* starts large and then shrinks, so the "
        "floor sinks with it. It must not shrink too fast, or the run freezes on the way. All "
        f"three runs see the same batches. Each point of a curve is a mean of {result.steps[1]} "
        "steps, and the figures above are means over the last fifth of the run."
    )


def _patience(result: Floors) -> str:
    halved = result.levels[0] < result.mean_gaps(0.1, 0.2)[0] / 2
    return "It keeps falling" if halved else "It stays where it is"


VIEW = View(
    question="Why does it never quite settle?",
    ask=settings,
    compute=floor.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda result: [floor.run, type(result.settings.schedule), train],
    presets={
        "A staircase": {"schedule": "Step", "steps": 2000},
        "Larger batches": {"batch": 10},
        "Decays too soon": {"rate": 0.02},
        "No noise": {"noise": 0.0},
    },
    predictions=[
        Prediction(
            "The constant rate gets five times as many steps. What does its gap do?",
            ["It keeps falling", "It stays where it is"],
            "It stays where it is",
            {"steps": 5000},
            _patience,
            lambda result: (
                f"It averages {number(result.mean_gaps(0.1, 0.2)[0], 2)} over steps 500 to 1,000, "
                f"and {number(result.levels[0], 2)} over the last thousand. The kicks are as large "
                f"as ever. With the schedule it gets to {number(result.levels[2], 2)}."
            ),
        )
    ],
)
