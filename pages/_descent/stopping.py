"""The stopping rule, and the difference between a run that converged and one that stalled."""

import numpy as np
import streamlit as st

from core import Status
from core.charts import Axis, Chart, Clock, Layer, Picture, live
from core.charts.colours import BLUE, ORANGE, RED
from core.charts.live import STEP, curves
from core.charts.marks import labels, line, points, rule
from core.checks import Array
from core.experiments.descent import stopping
from core.experiments.descent.stopping import Settings, Stop
from core.experiments.descent.surfaces import FUNCTIONS
from core.experiments.frames import at_steps, frame_steps
from core.stopping import PATIENCE, is_minimum
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.text import tex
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
    reason = "but nothing shows that this is a minimum"
    if trace.status is Status.CONVERGED:
        reason = "and the loss stops falling close by"
    elif stop.curvature < 0:
        reason = f"but the loss curves down here (curvature {number(stop.curvature, 2)})"
    elif stop.slope:
        reason = f"but the size of the gradient is still {number(stop.slope, 2)}"
    here, there = (words.height(run.trace.losses[-1]) for run in (stop.walk, stop.onward))
    last = stop.onward.trace.steps
    onward = f"Going on to step {last:,} would take the loss from {here} to **{there}**."
    if stop.endless:
        onward = "If it went on, it would diverge."
    elif here == there:
        onward = f"With a far smaller ε, the loss would still end at {here}."
    return (
        f"**{trace.status.value.capitalize()}** at step {trace.steps}: the step is short, "
        f"{reason}. {onward}"
    )


def readings(stop: Stop) -> dict[str, object]:
    trace, onward = stop.walk.trace, stop.onward.trace
    return {
        "Learning rate": stop.walk.settings.rate,
        "Ending": f"{trace.status.value} at step {trace.steps}",
        "End": trace.weights[-1].tolist(),
        "Loss there": trace.losses[-1],
        "Length of the gradient there": stop.slope,
        "Least curvature there": stop.curvature,
        "If it went on": f"{onward.status.value} at step {onward.steps}, L = {onward.losses[-1]}",
    }


def picture(stop: Stop) -> Picture:
    walk, onward = stop.walk, stop.onward
    clock = Clock("Step", frame_steps(walk.trace.steps, 80))
    later = walk.trace.steps + frame_steps(max(onward.trace.steps - walk.trace.steps, 0), 120)
    surface = onward.surface
    across, up, layers = charts.ground(surface, [walk, onward])
    x, y = charts.spots(walk, clock.values)
    layers += [
        points(*charts.spots(onward, later), size=20, colour=ORANGE, series=ONWARD),
        *live.trail(clock, x, y, legend=True),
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
    alt = "The run as far as the rule lets it go, and where it would have gone without the rule."
    main = charts.on_ground("Path", surface, across, up, layers, alt)

    def both(stopped: Array, went_on: Array) -> list[Layer]:
        return [
            line(later, at_steps(went_on, later), colour=ORANGE, **charts.named(ONWARD)),
            *curves(clock, {"This run": at_steps(stopped, clock.values)}, [BLUE], legend=False),
        ]

    # Step 0 has no length, so the curves begin at step 1.
    lengths, further = (np.append(np.nan, run.lengths) for run in (walk, onward))
    tol, losses = walk.settings.tol, (walk.trace.losses, onward.trace.losses)
    top = 100 * np.nanmax([tol, *lengths[:6]]) if stop.endless else None
    length = Chart(
        "Length of each step",
        STEP,
        Axis("‖Δw‖", "log", (None, top)),
        [rule(y=tol, colour=RED, series=f"ε = {number(tol)}"), *both(lengths, further)],
        alt="The length of each step, against the threshold ε.",
    )
    alt = "The loss against the step, and how it would have gone on."
    loss = Chart(
        "Loss", STEP, charts.calm_axis("Loss L", losses, [walk, onward]), both(*losses), alt=alt
    )
    return Picture(clock, main, [length, loss])


def explain(stop: Stop) -> None:
    settings = stop.walk.settings
    glossary.prose(
        "Descent seldom lands exactly on a minimum, so it needs a rule for stopping. The usual one "
        "waits for a short step. But a step is η times the gradient:"
    )
    st.latex(
        rf"\|\Delta w\| = \eta\, \|\nabla L\| < \varepsilon \iff \|\nabla L\| < "
        rf"\frac{{{tex(settings.tol)}}}{{{tex(settings.rate)}}} = "
        rf"{tex(settings.tol / settings.rate)}"
    )
    glossary.prose(
        "A terrace, a saddle or a tiny learning rate gives a short step too. So a run has "
        "*converged* only if the gradient is also tiny compared with the start's, or cancels "
        "around a corner, and the loss stops falling close by in every direction tried. If those "
        f"checks fail for {PATIENCE} short steps in a row, it has *stalled* at the first of them. "
        "Even the checks see only what is near, so it is worth trying a smaller ε."
    )


VIEW = View(
    question="When is it safe to stop?",
    ask=settings,
    compute=stopping.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [stopping.run, is_minimum],
    presets={
        "A smaller ε": {"tol": 0.0001},
        "Tiny learning rate": {"function": "Parabola", "rate": 0.003},
        "Plateau": {"function": "Plateau", "rate": 0.5},
        "Saddle": {"function": "Saddle", "y": 0.000001},
    },
)
