"""The stopping rule, and the difference between a run that converged and one that stalled."""

import numpy as np
import streamlit as st

from core import Status
from core.descent import PATIENCE, is_minimum
from core.experiments.descent import stopping
from core.experiments.descent.stopping import Settings, Stop
from core.experiments.descent.surfaces import FUNCTIONS
from core.experiments.frames import at_steps, frame_steps
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import STEP, curves
from pages._ui.marks import labels, line, points, rule
from pages._ui.player import player
from pages._ui.text import number, tex
from pages._ui.theme import BLUE, ORANGE, RED
from pages._ui.view import View

from . import ask, charts, words

ONWARD = "If it went on"


def settings() -> Settings:
    surface = ask.surface(FUNCTIONS, "Terrace")
    tols = controls.decades(1e-8, 0.1, marks=(1,))
    tol = controls.ladder("Stop at a step shorter than ε", "tol", Settings.tol, tols)
    return Settings(surface, ask.rate(Settings.rate), tol)


def verdict(stop: Stop) -> str:
    trace = stop.walk.trace
    if trace.status not in (Status.CONVERGED, Status.STALLED):
        return f"The rule did not end this run. {words.ending(stop.walk)}"
    if trace.status is Status.CONVERGED:
        reason = "the slope is tiny too, and no direction curves down"
    elif stop.curvature < 0:
        reason = f"but the ground curves down (curvature {number(stop.curvature, 2)})"
    else:
        reason = (
            f"but the slope is still {number(stop.slope, 2)}, against "
            f"{number(stop.start_slope, 2)} at the start"
        )
    here, there = (words.height(run.trace.losses[-1]) for run in (stop.walk, stop.onward))
    onward = f"Going on would gain next to nothing on f = {here}."
    if stop.endless:
        onward = "If it went on, it would diverge."
    elif stop.missed:
        onward = f"Going on would take f from {here} down to **{there}**."
    return (
        f"**{trace.status.value.capitalize()}** at step {trace.steps}: the step is short, "
        f"{reason}. {onward}"
    )


def show(stop: Stop) -> None:
    walk, onward = stop.walk, stop.onward
    clock = player("Step", frame_steps(walk.trace.steps, 80))
    later = walk.trace.steps + frame_steps(max(onward.trace.steps - walk.trace.steps, 0), 120)
    surface = onward.surface
    across, up, layers = charts.ground(surface, [walk, onward])
    x, y = charts.spots(walk, clock.values)
    layers += [
        points(*charts.spots(onward, later), size=20, colour=ORANGE, series=ONWARD),
        *charts.trail(clock, x, y, series="This run"),
        labels(
            x[-1],
            y[-1],
            walk.trace.status.value,
            align="right",
            dy=-16,
            size=14,
            only=clock.frames[-1],
        ),
    ]
    main, side = st.columns([3, 2])
    with main:
        alt = (
            "The run as far as the rule lets it go, and where it would have gone without the rule."
        )
        title = "Click to move the start"
        charts.draw(title, surface, across, up, layers, alt=alt, clock=clock, height=MAIN)
    with side:
        # Step 0 has no length, so the curves begin at step 1.
        lengths, further = (np.append(np.nan, run.lengths) for run in (walk, onward))
        tol = walk.settings.tol
        top = 100 * np.nanmax([tol, *lengths[:6]]) if stop.endless else None
        chart(
            "Length of each step",
            STEP,
            Axis("‖Δw‖", "log", (None, top)),
            [
                rule(y=tol, colour=RED, series=f"ε = {number(tol)}"),
                line(later, at_steps(further, later), colour=ORANGE),
                *curves(clock, {"Step": at_steps(lengths, clock.values)}, [BLUE], legend=False),
            ],
            alt="The length of each step, against the threshold ε.",
            clock=clock,
        )
        losses = walk.trace.losses, onward.trace.losses
        chart(
            "Loss",
            STEP,
            charts.calm_axis("f", losses, [walk, onward]),
            [
                line(later, at_steps(losses[1], later), colour=ORANGE),
                *curves(clock, {"f": at_steps(losses[0], clock.values)}, [BLUE], legend=False),
            ],
            alt="The loss against the step, and how it would have gone on.",
            clock=clock,
        )


def explain(stop: Stop) -> None:
    settings = stop.walk.settings
    st.markdown(
        "Descent seldom lands exactly on a minimum, so it needs a rule for stopping. The usual one "
        "waits for a short step. But a step is the rate times the slope:"
    )
    st.latex(
        rf"\|\Delta w\| = \eta\, \|\nabla f\| < \varepsilon \iff \|\nabla f\| < "
        rf"\frac{{{tex(settings.tol)}}}{{{tex(settings.rate)}}} = "
        rf"{tex(settings.tol / settings.rate)}"
    )
    st.markdown(
        "A terrace, a saddle or a tiny rate gives a short step too. So a run has *converged* only "
        "if the slope is also tiny beside the start's, and no direction curves down. If those "
        f"checks fail for {PATIENCE} short steps in a row, it has *stalled* at the first of them. "
        "Even the checks see only the ground underfoot, so it pays to try a smaller ε."
    )


VIEW = View(
    question="When is it safe to stop?",
    ask=settings,
    compute=stopping.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [stopping.run, is_minimum],
    presets={
        "A smaller ε": {"tol": 0.0001},
        "Tiny rate": {"function": "Parabola", "rate": 0.003},
        "Plateau": {"function": "Plateau", "rate": 0.5},
        "Saddle": {"function": "Saddle", "y": 0.000001},
    },
)
