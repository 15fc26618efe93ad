"""Loss, penalty and their sum as three maps, with descent playing on the sum."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from core import OPTIMIZERS, Formula, Status
from core.charts import Axis, Chart, Clock, Layer, Picture
from core.charts.colours import FIT, GREY, INK, L1_COLOUR, L2_COLOUR, PINK, SKY
from core.charts.live import curves, zero_rings
from core.charts.maps import WEIGHTS, contour_map, origin_lines, square, start_mark, weights_tex
from core.charts.marks import hint, line, note, points, rule
from core.checks import Array
from core.experiments.frames import frame_steps
from core.experiments.regularization import landscapes
from core.experiments.regularization.landscapes import LATE, Descent, Settings
from core.regularizers import ElasticNet, soft_threshold
from core.wording import count, listed, number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.surfaces import YOUR_FORMULA, ask_start, start_handle
from pages._ui.text import penalty_tex, tex
from pages._ui.view import View

from .shared import FADED, LAMS, SIZES, ask_loss, weight_axis, weights_note, weights_text

FLAT = Formula("0")


def ask() -> Settings:
    surface = ask_loss("Flat valley")
    regularizer = controls.penalty("L2", 0.1, LAMS)
    optimizer = controls.menu("Optimizer", "optimizer", Settings.optimizer, list(OPTIMIZERS)[:6])
    with controls.more():
        by_sign = controls.switch(
            "Follow the slope of |w|",
            "sign",
            False,
            help="Add λ·sign(w) to the gradient, in place of the step that stops at 0.",
            disabled=not regularizer.l1,
        )
        boost = controls.ladder(
            "Multiply the learning rate by", "boost", 1.0, controls.decades(0.05, 10)
        )
        steps = controls.steps(1000, [50, 100, 300, 1000, 3000])
        surface = ask_start(surface)
    return Settings(surface, replace(regularizer, proximal=not by_sign), optimizer, boost, steps)


def verdict(descent: Descent) -> str:
    trace, regularizer, end = descent.trace, descent.settings.regularizer, weights_text(descent.end)
    height = "sum" if regularizer.lam else "loss"
    if trace.status is Status.DIVERGED:
        causes = "there may be no minimum, or the run has met the edge of the formula's domain"
        if trace.losses[-1] > trace.losses[0]:
            causes = (
                f"the {height} has grown, so the learning rate η = {number(descent.optimizer.lr)} "
                "is too large here"
            )
        return f"Descent **diverges** after {count(trace.steps, 'step')}, at {end}: {causes}."
    if trace.status is Status.STALLED:
        opening = f"Descent **stalls** at {end}, with no proof that this is a minimum."
    elif trace.status is Status.CONVERGED:
        opening = f"Descent converges to **{end}**{_zeros(descent)}."
    elif regularizer.l1 and not regularizer.proximal and max(descent.crossings) > 3:
        return (
            f"Descent **never settles**: {WEIGHTS[np.argmax(descent.crossings)]} changes its sign "
            f"{max(descent.crossings)} times in the last {min(LATE, trace.steps)} steps. "
            "The slope of |w| is as steep near 0 as far from it."
        )
    else:
        opening = (
            f"After {count(trace.steps, 'step')} descent is at {end}{_zeros(descent)}, and **has "
            "not converged**."
        )
    if descent.lower is not None:
        return f"{opening} The {height} is lower near {weights_text(descent.lower.round(2))}."
    if not regularizer.lam:
        return f"{opening} There is no penalty, so only the loss and the start decide."
    alone = descent.unpenalised
    if alone.status is Status.CONVERGED:
        return f"{opening} Without the penalty it converges to {weights_text(alone.weights[-1])}."
    return (
        f"{opening} Without the penalty it does not converge in "
        f"{count(descent.settings.steps, 'step')}."
    )


def _zeros(descent: Descent) -> str:
    if zeros := [i for i in (0, 1) if descent.end[i] == 0]:
        step = max(map(descent.zero_since, zeros))
        return f", with {listed([WEIGHTS[i] for i in zeros])} **exactly 0** from step {step}"
    if tiny := [i for i in (0, 1) if abs(descent.end[i]) < FADED]:
        name, left = WEIGHTS[tiny[0]], number(descent.end[tiny[0]], 1)
        return f", though {name} only approaches 0 (it is still {left})"
    return ""


def readings(descent: Descent) -> dict[str, object]:
    alone = descent.unpenalised
    return {
        "Status": descent.trace.status.name,
        "Steps": descent.trace.steps,
        "Budget of steps": descent.settings.steps,
        "Learning rate": descent.optimizer.lr,
        "End": descent.end.tolist(),
        "Exactly 0 from step": [descent.zero_since(i) for i in (0, 1) if descent.end[i] == 0],
        f"Changes of sign in the last {LATE} steps": descent.crossings,
        "A lower point": None if descent.lower is None else descent.lower.round(2).tolist(),
        "Status with no penalty": alone.status.name,
        "End with no penalty": alone.weights[-1].tolist(),
    }


def picture(descent: Descent) -> Picture:
    steps = frame_steps(descent.trace.steps, 100)
    clock, path = Clock("Step", steps), descent.trace.weights[steps]
    heights = {
        "Loss": descent.losses[steps],
        "Penalty": descent.penalties[steps],
        "Sum": descent.trace.losses[steps],
    }
    colours = [INK, L1_COLOUR if descent.settings.regularizer.l1 else L2_COLOUR, FIT]
    across, (at, _) = Axis("Step", "symlog", limits=(0, max(steps[-1], 1))), np.nonzero(path == 0)
    losses = Chart(
        "Loss and penalty",
        across,
        Axis("Value"),
        curves(clock, heights, colours),
        alt="The loss, the penalty and their sum against the step.",
    )
    weights = Chart(
        "Weights",
        across,
        weight_axis(path),
        [
            rule(y=0, opacity=0.4),
            *curves(clock, dict(zip(WEIGHTS, path.T, strict=True)), [SKY, PINK]),
            zero_rings(steps[at], 0, at, 130),
            note([weights_note(w) for w in path], corner="top right", only=clock.frames),
        ],
        alt="Both weights against the step. A ring marks an exact zero.",
    )
    return Picture(clock, _maps(clock, descent, path, heights), below=[losses, weights])


def _maps(clock: Clock, descent: Descent, path: Array, heights: dict[str, Array]) -> list[Chart]:
    surface, regularizer = descent.settings.surface, descent.settings.regularizer
    window = surface.centre, surface.radius
    named: dict[str, Any] = {"series": "Descent", "legend": False}
    alone = descent.unpenalised.weights[frame_steps(descent.unpenalised.steps, 100)]
    maps: dict[str, list[Layer]] = {
        "Loss": [
            contour_map(surface.formula, *window),
            line(*alone.T, dashed=True, colour=GREY, series="Descent with no penalty"),
            points(*alone[-1], colour=GREY, data={}),
        ],
        "+ Penalty": [contour_map(FLAT, *window, regularizer)] if regularizer.lam else [],
        "= Sum": [
            contour_map(surface.formula, *window, regularizer),
            line(*path.T, since=clock.frames, colour=FIT, width=2.5, **named),
            start_mark(*surface.start),
            hint("Drag the start"),
        ],
    }
    return [
        Chart(
            title,
            *square(*window),
            [
                *layers,
                *origin_lines(),
                points(*path.T, only=clock.frames, size=90, colour=FIT, **named),
                note([f"{name} {number(value)}" for value in values], only=clock.frames),
            ],
            alt=f"A contour map of the {name.lower()}, with a dot where descent on the sum is.",
            true_aspect=True,
            handles=[start_handle(surface.start[0], surface.start[1])] if name == "Sum" else [],
        )
        for (title, layers), (name, values) in zip(maps.items(), heights.items(), strict=True)
    ]


def explain(descent: Descent) -> None:
    surface, regularizer = descent.settings.surface, descent.settings.regularizer
    penalty = penalty_tex(regularizer, f"({SIZES[1]})", f"({SIZES[2]})").removeprefix(" + ") or "0"
    st.latex(
        rf"\underbrace{{{weights_tex(surface)}}}_{{\text{{loss}}}} + "
        rf"\underbrace{{{penalty}}}_{{\text{{penalty}}}}"
    )
    st.latex(rf"{descent.optimizer.rule},\quad \eta = {tex(descent.optimizer.lr)}")
    if regularizer.has_prox:
        divisor = rf"\,/\,(1 + {tex(2 * regularizer.l2)}\,\eta_w)" if regularizer.l2 else ""
        st.latex(
            r"\text{then } w \gets \operatorname{sign}(w)\,\max(|w| - "
            rf"{tex(regularizer.l1)}\,\eta_w,\ 0){divisor}"
        )
    glossary.prose(
        f"A model has two weights, and darker is lower. {surface.lesson} Regularization adds a "
        "penalty for large weights to the loss. That is a second landscape, lowest at (0, 0), "
        "and descent runs on the sum of the two. A small λ mostly chooses among "
        "equally good answers. A large λ outweighs the loss.\n\n"
        "The pull of the ridge (L2) penalty weakens as a weight shrinks, so the weight only "
        "approaches 0. The pull of the lasso (L1) penalty stays the same all the way, and would "
        "throw the weight past 0. So L1 gets a step of its own, the *proximal step*, which stops "
        "there." + r" It uses each weight's own learning rate $\eta_w$." * regularizer.has_prox
    )


def _fate_of_second(descent: Descent) -> str:
    y = descent.end[1]
    return "Exactly 0" if y == 0 else "Close to 0" if abs(y) < 0.1 else "Still 2"


def _nearest_first(descent: Descent) -> str:
    return min(("1", "0.5", "0.17", "0"), key=lambda x: abs(float(x) - descent.end[0]))


VIEW = View(
    question="Where does regularization move the minimum?",
    ask=ask,
    compute=landscapes.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [landscapes.descend, ElasticNet, soft_threshold],
    presets={
        "No penalty": {"penalty": "None"},
        "Gentle ridge": {"penalty": "L2", "lam": 0.1},
        "Strong ridge": {"penalty": "L2", "lam": 5.0},
        "Lasso": {"penalty": "L1", "lam": 0.1},
        "Chatter": {"penalty": "L1", "lam": 1.0, "sign": True, "steps": 50},
        "Twin features": {"problem": "Slanted valley", "penalty": "L1", "lam": 0.2},
        "Type your own": {"problem": YOUR_FORMULA, "lam": 0.5},
    },
    predictions=[
        Prediction(
            "The loss (w₁ − 1)² ignores w₂, which starts at 2. Where does a weak lasso leave it?",
            ["Still 2", "Close to 0", "Exactly 0"],
            "Exactly 0",
            {"penalty": "L1", "lam": 0.1},
            _fate_of_second,
            lambda descent: (
                "Nothing resists the penalty along w₂, so each step takes the same amount off it, "
                f"until it stops on 0 at step {descent.zero_since(1)}. Along w₁ the loss pulls "
                f"back, and w₁ ends at {number(descent.end[0])}."
            ),
        ),
        Prediction(
            "The loss is least at w₁ = 1. Roughly where does ridge with λ = 5 put w₁?",
            ["1", "0.5", "0.17", "0"],
            "0.17",
            {"penalty": "L2", "lam": 5.0},
            _nearest_first,
            lambda descent: (
                "The two derivatives cancel where 2(w₁ − 1) + 2λw₁ = 0, at w₁ = 1/(1 + λ). The run "
                f"ends at {number(descent.end[0])}, and accepts a loss of "
                f"{number(descent.losses[-1])}."
            ),
        ),
    ],
)
