"""What the first two views share: one run, with each update written out in numbers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from core import GradientDescent, Surface, minimize
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import BLUE, GREEN, ORANGE, PINK
from core.charts.marks import labels
from core.experiments.descent.steps import Settings, UpsideDown, Walk
from core.wording import number
from pages._ui import controls
from pages._ui.text import place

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
    slope = "slope" if walk.surface.variables == 1 else "gradient"
    return (
        f"From {place(walk.surface.start)}, each step goes {way}, by the learning rate times the "
        f"{slope}. {words.ending(walk)}"
    )


def picture(walk: Walk, ground: Callable[[Walk, Clock], Chart]) -> Picture:
    """`ground` draws the run on its surface. Every step has a frame, so "next" is the next one."""
    trace, size = walk.trace, walk.surface.variables
    clock = Clock("Step", np.arange(trace.steps + 1), rest=min(1, trace.steps))
    up = charts.calm_axis("Loss L", [trace.losses], [walk])
    loss = live.history("Loss", up, clock, {"L": trace.losses}, [BLUE])
    names, colours = charts.weight_names(walk.surface), [BLUE, PINK][:size]
    up = charts.calm_axis("Weight", [trace.weights], [walk])
    title, runs = "Weight" if size == 1 else "Weights", zip(names, trace.weights.T, strict=True)
    weights = live.history(title, up, clock, dict(runs), colours, legend=size > 1)
    return Picture(clock, ground(walk, clock), side=[loss, weights], under=[_update(walk, clock)])


def _update(walk: Walk, clock: Clock) -> Chart:
    w, size, rate = walk.trace.weights, walk.surface.variables, walk.settings.rate
    terms = np.stack([w, walk.slopes, w + walk.moves], axis=-1)
    text = np.vectorize(lambda v: "none" if np.isnan(v) else number(v), otypes=[object])(terms)
    text[..., 1] = np.where(walk.slopes < 0, "(" + text[..., 1] + ")", text[..., 1])
    heads = ["w now", "slope L′(w)", "next w"] if size == 1 else ["now", "gradient ∇L", "next"]
    series = [[f"{c} now", f"∂L/∂{c}", f"next {c}"] for c in charts.weight_names(walk.surface)]
    columns, rows = np.array([0.45, 2.25, 3.48]), np.arange(1, size + 1)[:, None]
    signs = ["+" if walk.settings.ascent else "−", "×", "="]
    return Chart(
        "Update in numbers",
        Axis("", limits=(-0.2, 4)),
        Axis("", limits=(-0.3, size + 0.4), reverse=True),
        [
            labels([*columns, 1.3], 0.15, [*heads, "η"]),
            labels(-0.2, rows, np.c_[["w₁:", "w₂:"] if size == 2 else [""]], align="left", size=14),
            labels([0.98, 1.61, 2.9], rows, signs, size=15),
            labels(1.3, 1, number(rate), size=15, series="η", legend=False, data={"Value": rate}),
            labels(1.3, rows[-1], number(rate) * (size - 1), size=15),
            labels(
                columns,
                rows,
                text,
                size=15,
                colour=[BLUE, SLOPE, MOVE],
                only=clock.frames[:, None, None],
                series=series,
                legend=False,
                data={"Value": terms},
            ),
        ],
        alt="The update rule, filled in with the numbers of the player's step.",
        height=ROW * (size + 1),
    )


def sources(walk: Walk) -> list[Any]:
    return [GradientDescent, *[UpsideDown] * walk.settings.ascent, minimize]


def script(walk: Walk) -> str:
    settings = walk.settings
    imports, f = "", "f"
    if settings.ascent:
        imports = "from descentlab.core.experiments.descent.steps import UpsideDown\n"
        f = "UpsideDown(f)"
    return f"""\
from descentlab.core import Formula, GradientDescent, minimize, plot, show
{imports}
f = {walk.surface.formula!r}
start, rate = {list(walk.surface.start)}, {settings.rate}
trace = minimize({f}, start, GradientDescent(rate), steps={settings.steps}, tol={settings.tol})
print("Start:", start)
print("Learning rate:", rate)
print("Ending:", trace.status.value)
print("Steps:", trace.steps)
print("End:", trace.weights[-1].tolist())
print("Loss at the end:", f.value(trace.weights[-1]))
show(plot(trace, {f}))
"""
