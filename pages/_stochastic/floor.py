"""A constant learning rate never settles, and a smaller one is slow. A schedule mends both."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import GREEN, ORANGE, PINK
from core.charts.live import STEP, curves, looks
from core.charts.marks import points, rule
from core.experiments.stochastic import floor
from core.experiments.stochastic.floor import RUNS, SMALLER, Floors, Settings
from core.experiments.stochastic.line import Line
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

COLOURS = ORANGE, PINK, GREEN


def settings() -> Settings:
    rate = controls.ladder("Learning rate η", "rate", Settings.rate, shared.RATES)
    size = controls.ladder(
        "Examples in a batch", "batch", Settings.batch_size, [1, 2, 5, 10, 25, 50]
    )
    steps = controls.steps(Settings.steps, [200, 500, 1000, 2000, 5000])
    schedule, noise = controls.schedule("1/t", steps), shared.noise()
    with controls.more():
        return Settings(Line(shared.rows(), noise, controls.seed()), rate, size, steps, schedule)


def verdict(result: Floors) -> str:
    constant, _, scheduled = result.levels
    opening = (
        f"After {result.settings.steps:,} steps, the constant learning rate "
        f"{number(result.settings.rate)} {_fate(result)}."
    )
    if np.isnan(scheduled):
        return f"{opening} The scheduled one diverges."
    if result.floored[0] and scheduled < constant / 1.5:
        return (
            f"{opening} The schedule takes it **{number(constant / scheduled, 2)} times lower**, "
            f"to {number(scheduled, 2)}."
        )
    if result.floored[0] and scheduled > 3 * constant:
        return f"{opening} The schedule **slows too soon**, and ends at {number(scheduled, 2)}."
    return f"{opening} The scheduled one ends at about {number(scheduled, 2)}."


def _fate(result: Floors) -> str:
    settings, level = result.settings, result.levels[0]
    gap = f"a gap of about {number(level, 2)}"
    if np.isnan(level):
        return "has **diverged**"
    if level > result.gaps[0, 0]:
        return f"is **worse than at the start**, with {gap}"
    if reason := _why_no_floor(settings):
        return f"is at {gap}. With {reason} there is **no floor**"
    if result.floored[0]:
        return f"has **levelled off** at its noise floor, a gap of about **{number(level, 2)}**"
    if settings.rate > 0.6 * result.stability_limit:
        side = "above" if settings.rate > result.stability_limit else "near"
        limit = number(result.stability_limit, 2)
        return f"is at {gap}, and is **{side} the stability limit** of {limit}"
    floor = number(result.floors[0], 2)
    if level > result.floors[0]:
        return f"has **not yet reached its floor** of {floor}, and is at {gap}"
    return f"is at {gap}, by chance below its floor of {floor}"


def _why_no_floor(settings: Settings) -> str:
    if settings.batch_size >= settings.line.rows:
        return "every example in each batch"
    return "" if settings.line.noise else "no noise"


def readings(result: Floors) -> dict[str, object]:
    constant, smaller, scheduled = result.levels
    return {
        "Steps": result.settings.steps,
        "Learning rate": result.settings.rate,
        "Stability limit": result.stability_limit,
        "Floor by the law": result.floors[0],
        "Final gap, constant learning rate": constant,
        "Final gap, smaller rate": smaller,
        "Final gap, scheduled rate": scheduled,
        "Constant over scheduled": constant / scheduled,
    }


def picture(result: Floors) -> Picture:
    clock, rate = Clock("Step", result.steps), result.settings.rate
    names = f"Constant {number(rate)}", f"Constant {number(rate / SMALLER)}", "Scheduled"
    floors = [
        rule(y=level, colour=colour, series=f"Floor of {name.lower()}", legend=False)
        for level, colour, name in zip(result.floors, COLOURS, names, strict=False)
        if level < result.gaps[0, 0] and not _why_no_floor(result.settings)
    ]
    errors = Chart(
        "Training error above the best fit's",
        STEP,
        shared.gap_axis(result.gaps),
        floors + curves(clock, dict(zip(names, result.gaps, strict=True)), COLOURS),
        alt="Each run's gap to the least training error against the step, with its floor.",
    )
    rates = Chart(
        "Learning rates",
        STEP,
        Axis("Learning rate η", limits=(0, None)),
        curves(clock, dict(zip(names, result.rates, strict=True)), COLOURS, legend=False),
        alt="Each learning rate against the step.",
    )
    return Picture(clock, errors, side=[_close_up(result, clock, names), rates])


def _close_up(result: Floors, clock: Clock, names: tuple[str, ...]) -> Chart:
    fit = result.settings.line
    late = np.abs(result.weights[:, :, len(result.steps) // 2 :] - fit.best)
    radius = np.quantile(np.append(late[np.isfinite(late)], 0), 0.98)
    across, up, layers = shared.bowl(fit, fit.best, float(np.clip(radius, 0.01, 3)))
    w, b = result.weights.transpose(3, 1, 0, 2)
    runs, each = 1 + np.arange(RUNS)[:, None, None], looks(names, COLOURS)
    dots = points(w, b, size=18, only=clock.frames, group=runs, legend=False, **each)
    return Chart(
        f"Weights of the {RUNS} runs, close up",
        across,
        up,
        [*layers, shared.best_fit(fit), dots],
        alt="A close-up of the best fit, with a dot for each run's latest weights.",
        true_aspect=True,
    )


def explain(result: Floors) -> None:
    settings = result.settings
    glossary.prose(
        "At the best fit the true gradient is 0, but a batch's is not. So each step moves the "
        "weights away, and the true gradient pulls them back. The gap stays where the two balance: "
        "the *noise floor*, drawn dashed. It grows with the learning rate $\\eta$, and with the "
        "variance $\\sigma^2$ of a batch's gradient:"
    )
    law = r"\text{floor} \approx \frac{\eta\, \sigma^2}{4\,(1 - \eta / \eta_{\max})}"
    rate, limit = tex(settings.rate), tex(result.stability_limit)
    if settings.rate < result.stability_limit:
        law += (
            rf" = \frac{{{rate} \cdot {tex(round(result.variance, 12))}}}"
            rf"{{4\,(1 - {rate} / {limit})}} = {tex(round(result.floors[0], 14), 2)}"
        )
    st.latex(law)
    glossary.prose(
        f"Above the *stability limit* $\\eta_{{\\max}} = {limit}$ there is no balance. Well below "
        "it, half the learning rate gives half the floor. So does twice the batch size, roughly, "
        "and a batch of all the examples has $\\sigma^2 = 0$ and no floor.\n\n"
        "But a small learning rate is slow to arrive. A *schedule* starts large and then shrinks, "
        "so the floor sinks with it. It must not shrink too fast, or the run stops on the way.\n\n"
        f"Each point of a curve is a mean over {RUNS} runs and {result.steps[1]} steps, and the "
        "figures above are means over the last fifth of the steps. Every step draws its batch "
        "anew, and the three learning rates see the same batches."
    )


def _patience(result: Floors) -> str:
    halved = result.levels[0] < result.mean_gaps(0.1, 0.2)[0] / 2
    return "It keeps falling" if halved else "It stays where it is"


VIEW = View(
    question="Why does SGD never quite settle?",
    ask=settings,
    compute=floor.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda result: [floor.run, floor.descend, type(result.settings.schedule)],
    presets={
        "A staircase": {"schedule": "Step", "steps": 2000},
        "Larger batches": {"batch": 10},
        "Decays too soon": {"rate": 0.02},
        "Full batch": {"batch": 50, "rows": 50},
        "No noise": {"noise": 0.0},
    },
    predictions=[
        Prediction(
            "The constant learning rate gets five times as many steps. What does its gap do?",
            ["It keeps falling", "It stays where it is"],
            "It stays where it is",
            {"steps": 5000},
            _patience,
            lambda result: (
                f"It averages {number(result.mean_gaps(0.1, 0.2)[0], 2)} over steps 500 to 1,000, "
                f"and {number(result.levels[0], 2)} over the last thousand. The noise is as large "
                f"as ever. With the schedule it gets to {number(result.levels[2], 2)}."
            ),
        )
    ],
)
