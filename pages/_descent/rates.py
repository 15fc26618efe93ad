"""Three rates side by side, and the limit that the curvature sets."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core import Status
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import BLUE, GREEN, GREY, RED
from core.charts.marks import line, points, rule
from core.experiments.descent import rates
from core.experiments.descent.rates import Comparison, Settings
from core.experiments.descent.steps import Walk, descend_all
from core.experiments.descent.surfaces import FUNCTIONS
from core.experiments.frames import frame_steps
from core.wording import listed, number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import place, tex
from pages._ui.view import View

from . import ask, charts, words

COLOURS = BLUE, GREEN, RED


def settings() -> Settings:
    surface = ask.surface(FUNCTIONS | {"Parabola": Settings.surface}, "Parabola")
    chosen = tuple(
        controls.number(f"Learning rate {name}", name.lower(), default, 1e-9, 1000.0, 0.05)
        for name, default in zip("ABC", Settings.rates, strict=True)
    )
    with controls.more():
        return Settings(surface, chosen, ask.budget(Settings.steps))


def fate(walk: Walk) -> str:
    if walk.trace.status is Status.MAX_STEPS:
        return words.unfinished(walk)
    if walk.trace.status is Status.DIVERGED:
        return "leaves the domain" if walk.left_domain else "diverges"
    return (
        f"converges by step {walk.trace.steps}"
        if walk.trace.status is Status.CONVERGED
        else "stalls"
    )


def verdict(result: Comparison) -> str:
    fates = [f"{number(walk.settings.rate, 6)} **{fate(walk)}**" for walk in result.walks]
    opening = f"Within {result.settings.steps} steps, the learning rate {listed(fates)}."
    if not (result.minimum and result.limit):
        return f"{opening} No curved minimum was found in view to set a limit."
    return (
        f"{opening} The curvature at {place(result.minimum.place)} is "
        f"{number(result.minimum.curvatures[-1])}, so no learning rate above "
        f"**{number(result.limit)}** can settle there."
    )


def readings(result: Comparison) -> dict[str, object]:
    found: dict[str, object] = {"Budget of steps": result.settings.steps}
    for name, walk in zip("ABC", result.walks, strict=True):
        found[f"Learning rate {name}"] = walk.settings.rate
        found[f"Run {name}"] = f"{walk.trace.status.value} at step {walk.trace.steps}"
    if result.minimum:
        found["Minimum"] = result.minimum.place.tolist()
        found["Curvature"] = result.minimum.curvatures[-1]
    return found | {"Limit": result.limit}


def picture(result: Comparison) -> Picture:
    walks, surface = result.walks, result.surface
    clock = Clock("Step", frame_steps(max(walk.trace.steps for walk in walks), 101))
    rates = result.settings.rates
    names = [f"{c}: η = {number(rate, 6)}" for c, rate in zip("ABC", rates, strict=True)]
    across, up, backdrop = charts.ground(surface, walks)
    paths: list[Chart] = []
    for walk, name, colour in zip(walks, names, COLOURS, strict=True):
        x, y = charts.spots(walk, clock.values)
        layers = backdrop + live.trail(clock, x, live.until_gone(up, y), colour)
        alt = "The path of descent with this learning rate."
        path = charts.on_ground(name, surface, across, up, layers, alt)
        paths.append(replace(path, layers=layers) if paths else path)  # One hint is enough.

    losses = [walk.trace.losses for walk in walks]
    up = charts.calm_axis("Loss L", losses, walks)
    loss = live.history("Loss", up, clock, dict(zip(names, losses, strict=True)), COLOURS)
    every = _every_rate(result, names, *up.span(np.hstack(losses)))
    return Picture(clock, paths, below=[loss, every])


def _every_rate(result: Comparison, names: list[str], low: float, high: float) -> Chart:
    rates, sweep = result.settings.rates, result.sweep
    ends = result.finals[sweep.searchsorted(rates)]
    tips = [f"{fate(walk)}, L = {number(f)}" for walk, f in zip(result.walks, ends, strict=True)]
    top = np.where(ends > high, high - 0.03 * (high - low), np.nan)  # It points to a dot above.
    layers = [
        line(sweep, result.finals, colour=GREY, **charts.named("Every learning rate")),
        points(rates, ends, size=70, colour=COLOURS, tip=tips, series=names, legend=False),
        points(rates, top, size=90, shape="triangle", colour=COLOURS, tip=tips, data={}),
    ]
    if result.limit:
        layers.append(rule(x=result.limit, series="Limit"))
    return Chart(
        "Every learning rate",
        Axis("Learning rate η", "log", (sweep[0] / 1.2, sweep[-1] * 1.2)),
        Axis(f"L after {result.settings.steps} steps", limits=(low, high)),
        layers,
        alt="The final loss against the learning rate, with the stability limit.",
    )


def explain(result: Comparison) -> None:
    glossary.prose(
        "Near a minimum with curvature $c$, the slope is $c$ times the distance that is left. So "
        "each step multiplies that distance by $1 - \\eta c$. It shrinks only while this factor "
        "lies between −1 and 1:"
    )
    rule_ = r"|1 - \eta c| < 1 \iff \eta < \frac{2}{c}"
    if result.minimum and result.limit:
        rule_ += rf" = \frac{{2}}{{{tex(result.minimum.curvatures[-1])}}} = {tex(result.limit)}"
    st.latex(rule_)
    glossary.prose(
        "A small learning rate is slow. On a parabola, $1/c$ lands on the minimum in one step, and "
        "anything larger overshoots it. With two weights the steeper direction sets the limit, "
        "while the shallower one sets the speed. The optimizers of the *Race* page reduce that "
        "problem."
    )


VIEW = View(
    question="How large should the learning rate be?",
    ask=settings,
    compute=rates.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [rates.run, Comparison, descend_all],
    presets={
        "Around the limit": {"a": 0.9, "b": 1.0, "c": 1.05, "steps": 100},
        "Just right": {"a": 0.2, "b": 0.5, "c": 0.8},
        "Ravine": {"function": "Ravine", "a": 0.1, "b": 0.9, "c": 1.05, "steps": 100},
        "Two valleys": {"function": "Two valleys", "x": -0.5, "b": 0.2, "c": 0.5},
    },
    predictions=[
        Prediction(
            "The parabola's limit is 1. What does a learning rate of exactly 1 do?",
            ["It converges", "It keeps bouncing", "It diverges"],
            "It keeps bouncing",
            {"b": 1.0},
            lambda result: f"It {fate(result.walks[1])}",
            lambda result: (
                "Each step lands just as far out on the other side: from "
                f"{place(result.walks[1].trace.weights[0])} to "
                f"{place(result.walks[1].trace.weights[1])} and back, for ever."
            ),
        )
    ],
)
