"""What the first two views share: one run, with each update written out in numbers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import streamlit as st

from core import GradientDescent, Surface, minimize
from core.experiments.descent.steps import Settings, UpsideDown, Walk
from core.experiments.frames import at_steps, frame_steps
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import labels
from pages._ui.player import Clock, player
from pages._ui.text import number, place
from pages._ui.theme import BLUE, GREEN, INK, ORANGE, PINK

from . import ask, charts, words

SLOPE, MOVE = ORANGE, GREEN
ROW = 27
"""The height of a line of the update, in pixels."""


def settings(offered: Mapping[str, Surface], default: str) -> Settings:
    surface, rate = ask.surface(offered, default), ask.rate(0.2)
    direction = controls.choice("Direction", "direction", "Descent", ["Descent", "Ascent"])
    with controls.more():
        return Settings(surface, rate, ask.budget(100), direction == "Ascent")


def verdict(walk: Walk) -> str:
    way = "uphill" if walk.settings.ascent else "downhill"
    return (
        f"From {place(walk.surface.start)}, each step heads {way}, by the rate times the "
        f"slope. {words.ending(walk)}"
    )


def show(walk: Walk, picture: Callable[[Walk, Clock, int], None]) -> None:
    """`picture` draws the run on its surface, at the height given."""
    trace, size = walk.trace, walk.surface.variables
    clock = player("Step", frame_steps(trace.steps, 80), rest=min(1, trace.steps))
    main, side = st.columns([3, 2])
    with main:
        picture(walk, clock, 362 - ROW * size)
        _update(walk, clock)
    with side:
        up = charts.calm_axis("f", [trace.losses], [walk])
        title = "Height" if walk.settings.ascent else "Loss"
        charts.history(title, up, clock, {"f": trace.losses}, [BLUE])
        names, colours = ["x", "y"][:size], [BLUE, PINK][:size]
        up = charts.calm_axis(", ".join(names), [trace.weights], [walk])
        title = "Weight x" if size == 1 else "Weights"
        weights = dict(zip(names, trace.weights.T, strict=True))
        charts.history(title, up, clock, weights, colours, legend=size > 1)


def _update(walk: Walk, clock: Clock) -> None:
    w, slopes, moves = (
        at_steps(rows, clock.values) for rows in (walk.trace.weights, walk.slopes, walk.moves)
    )
    size = walk.surface.variables
    terms = np.stack(np.broadcast_arrays(w, walk.settings.rate, slopes, w + moves), axis=-1)
    text = np.vectorize(lambda v: "none" if np.isnan(v) else number(v), otypes=[object])(terms)
    text[..., 2] = np.where(slopes < 0, "(" + text[..., 2] + ")", text[..., 2])
    heads = ["x now", "rate η", "slope f′(x)", "next x"]
    if size == 2:
        heads = ["now", "rate η", "gradient ∇f", "next"]
    columns, rows = np.array([0.45, 1.3, 2.25, 3.4]), np.arange(1, size + 1)[:, None]
    colours, frames = [BLUE, INK, SLOPE, MOVE], clock.frames[:, None, None]
    signs = ["+" if walk.settings.ascent else "−", "×", "="]
    chart(
        "Update in numbers",
        Axis("", limits=(-0.2, 4)),
        Axis("", limits=(-0.3, size + 0.4), reverse=True),
        [
            labels(columns, 0.15, heads),
            labels(-0.2, rows, np.c_[["x:", "y:"] if size == 2 else [""]], align="left", size=14),
            labels([0.98, 1.62, 2.88], rows, signs, size=17),
            labels(columns, rows, text, size=17, colour=colours, only=frames),
        ],
        alt="The update rule, filled in with the numbers of the player's step.",
        height=ROW * (size + 1),
        table=lambda: _every_step(walk),
    )


def _every_step(walk: Walk) -> dict[str, Any]:
    table = {"step": np.arange(walk.trace.steps + 1), "f": walk.trace.losses}
    for name, w, slope in zip("xy", walk.trace.weights.T, walk.slopes.T, strict=False):
        table |= {name: w, f"slope along {name}": slope}
    return table


def sources(walk: Walk) -> list[Any]:
    return [GradientDescent, *[UpsideDown] * walk.settings.ascent, minimize]


def script(walk: Walk) -> str:
    settings = walk.settings
    imports, f = "", repr(walk.surface.formula)
    if settings.ascent:
        imports, f = "from core.experiments.descent.steps import UpsideDown\n", f"UpsideDown({f})"
    return f"""\
from core import Formula, GradientDescent, minimize
{imports}
f = {f}
trace = minimize(f, {list(walk.surface.start)}, GradientDescent({settings.rate}), \
steps={settings.steps}, tol={settings.tol})
print(trace.status.value, trace.steps, trace.weights[-1])
"""
