"""Three rates side by side, and the limit that the curvature sets."""

import numpy as np
import streamlit as st

from core import Status
from core.experiments.descent import rates
from core.experiments.descent.rates import SWEEP, Comparison, Settings
from core.experiments.descent.steps import Walk, descend_all
from core.experiments.descent.surfaces import FUNCTIONS
from core.experiments.frames import frame_steps
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import line, points, rule
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import listed, number, place, tex
from pages._ui.theme import BLUE, GREEN, GREY, RED
from pages._ui.view import View

from . import ask, charts

COLOURS = BLUE, GREEN, RED


def settings() -> Settings:
    surface = ask.surface(FUNCTIONS | {"Parabola": Settings.surface}, "Parabola")
    chosen = tuple(
        ask.rate(default, f"Rate {name}", name.lower())
        for name, default in zip("ABC", Settings.rates, strict=True)
    )
    with controls.more():
        return Settings(surface, chosen, ask.budget(Settings.steps))


def fate(walk: Walk) -> str:
    if walk.trace.status is Status.MAX_STEPS:
        return "keeps bouncing" if walk.swings else "is still going"
    if walk.trace.status is Status.DIVERGED:
        return "leaves the domain" if walk.left_domain else "diverges"
    return (
        f"converges by step {walk.trace.steps}"
        if walk.trace.status is Status.CONVERGED
        else "stalls"
    )


def verdict(result: Comparison) -> str:
    fates = [f"{number(walk.settings.rate)} **{fate(walk)}**" for walk in result.walks]
    opening = f"Within {result.settings.steps} steps, the rate {listed(fates)}."
    if not (result.minimum and result.limit):
        return f"{opening} No curved minimum was found in view to set a limit."
    return (
        f"{opening} The curvature at {place(result.minimum.place)} is "
        f"{number(result.minimum.curvatures[-1])}, so no rate above **{number(result.limit)}** can "
        "settle there."
    )


def show(result: Comparison) -> None:
    walks, surface = result.walks, result.surface
    clock = player("Step", frame_steps(max(walk.trace.steps for walk in walks), 101))
    names = [f"{c}: η = {number(walk.settings.rate)}" for c, walk in zip("ABC", walks, strict=True)]
    across, up, backdrop = charts.ground(surface, walks)
    for column, walk, name, colour in zip(st.columns(3), walks, names, COLOURS, strict=True):
        with column:
            x, y = charts.spots(walk, clock.values)
            layers = backdrop + charts.trail(clock, x, charts.until_gone(up, y), colour)
            alt = f"The path of descent, which {fate(walk)}."
            charts.draw(name, surface, across, up, layers, alt=alt, clock=clock, clickable=False)

    first, second, third = st.columns(3)
    losses = [walk.trace.losses for walk in walks]
    up = charts.calm_axis("f", losses, walks)
    with first:
        charts.history("Loss", up, clock, dict(zip(names, losses, strict=True)), COLOURS)
    with second:
        name = "xy"[surface.variables - 1]
        weights = [walk.trace.weights[:, -1] for walk in walks]
        axis = charts.calm_axis(name, weights, walks)
        runs = dict(zip(names, weights, strict=True))
        charts.history(f"Weight {name}", axis, clock, runs, COLOURS)
    with third:
        low, high = up.span(np.hstack(losses))
        ends = np.clip([run[-1] for run in losses], low, high - 0.03 * (high - low))
        layers = [line(SWEEP, result.finals, colour=GREY)]
        if result.limit:
            layers.append(rule(x=result.limit, series="Limit"))
        tips = [f"{fate(walk)}, f = {number(walk.trace.losses[-1])}" for walk in walks]
        layers.append(points(result.settings.rates, ends, size=70, colour=COLOURS, tip=tips))
        chart(
            "Every rate",
            Axis("Rate η", "log", (SWEEP[0], SWEEP[-1])),
            Axis(f"f after {result.settings.steps} steps", limits=(low, high)),
            layers,
            alt="The final loss against the rate, with the stability limit.",
        )


def explain(result: Comparison) -> None:
    st.markdown(
        "Near a minimum with curvature $c$, the slope is $c$ times the distance that is left. So "
        "each step multiplies that distance by $1 - \\eta c$. It shrinks only while this factor "
        "lies between −1 and 1:"
    )
    rule_ = r"|1 - \eta c| < 1 \iff \eta < \frac{2}{c}"
    if result.minimum and result.limit:
        rule_ += rf" = \frac{{2}}{{{tex(result.minimum.curvatures[-1])}}} = {tex(result.limit)}"
    st.latex(rule_)
    st.markdown(
        "A small rate crawls. On a parabola, $1/c$ lands on the minimum in one step, and anything "
        "larger overshoots it. With two variables the steeper direction sets the limit, while the "
        "shallower one sets the pace. The *Race* page is about ways around that."
    )


VIEW = View(
    question="How large should the rate be?",
    ask=settings,
    compute=rates.run,
    verdict=verdict,
    show=show,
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
            "The parabola's limit is 1. What does a rate of exactly 1 do?",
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
