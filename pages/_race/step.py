"""One optimizer's step, as arrows and in numbers."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts import Axis, Clock, Layer
from core.charts.colours import BLUE, GREY, INK, PINK, RED
from core.charts.marks import arrows, labels, line, points
from core.checks import Array
from core.experiments.frames import at_steps, frame_steps
from core.experiments.race.step import Steps, run
from core.wording import number
from pages._ui.charts import chart
from pages._ui.controls import set_point
from pages._ui.live import STEP, curves
from pages._ui.player import player
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask

MOMENTUM = "#7b6fd0"
SHOWN = 3
"""The view opens on this step, by which an optimizer has a past to draw on."""


def _shown(steps: Steps) -> int:
    return min(SHOWN, len(steps.moves) - 1)


def verdict(steps: Steps) -> str:
    racer, at = steps.race.racers[0], _shown(steps)
    name, turn = racer.entry.name, steps.turns[at]
    if np.isnan(turn):
        return f"At step {at}, {name} has no slope to follow. Click the map to move the start."
    way = f"**{turn:.0f}° away** from straight downhill" if turn > 0.5 else "**straight downhill**"
    return f"At step {at}, **{name}** heads {way}, by {number(float(np.hypot(*steps.moves[at])))}."


def show(steps: Steps) -> None:
    race = steps.race
    clock = player("Step", frame_steps(len(steps.moves) - 1, 120), rest=_shown(steps))
    w, gradient, move = charts.at_frames(
        clock, [race.racers[0].trace.weights, steps.gradients, steps.moves]
    )

    def reach(direction: Array, length: float) -> Array:
        """Steps shrink a millionfold during a run, so arrows show only their direction."""
        with np.errstate(all="ignore"):
            unit = np.nan_to_num(direction / np.hypot(*direction.T)[:, None])
        return np.asarray(w + length * race.track.distance * unit)

    def arrow(tip: Array, name: str, colour: str) -> list[Layer]:
        return arrows(*w.T, *tip.T, series=name, colour=colour, only=clock.frames)

    x, y, layers = charts.ground(race.track)
    layers += [
        line(*w.T, width=1.2, opacity=0.3),
        line(*w.T, width=1.2, since=clock.frames),
        points(*w.T, size=80, only=clock.frames),
        charts.CLICK_HINT,
    ]
    layers += arrow(reach(-gradient, 0.65), "Downhill, −g", RED)
    if steps.momentum is not None:
        layers += arrow(
            reach(-charts.at_frames(clock, [steps.momentum])[0], 0.55), "Momentum", MOMENTUM
        )
    tip = reach(move, 0.45)
    for corner in np.array([tip[:, 0], w[:, 1]]), np.array([w[:, 0], tip[:, 1]]):
        layers += arrow(corner.T, "Step in x and in y", GREY)
    layers += arrow(tip, "Step", INK)

    main, side = st.columns([3, 2])
    with main:
        alt = "The optimizer's path, with arrows for its gradient, its momentum and its step."
        chart(
            "Directions",
            x,
            y,
            layers,
            alt=alt,
            clock=clock,
            height=320,
            true_aspect=True,
            on_click=set_point,
        )
        states = {name: at_steps(rows, clock.values) for name, rows in steps.states.items()}
        _numbers(clock, {"w now": w, "g": gradient, **states, "step": move, "next w": w + move})
    with side:
        charts.loss_chart(clock, race, preview=True)
        far = float(np.abs(w[0]).max()) + 2 * race.track.distance
        chart(
            "Weights",
            STEP,
            Axis("x, y", limits=(-far, far) if np.abs(w).max() > far else (None, None)),
            curves(clock, {"x": w[:, 0], "y": w[:, 1]}, [BLUE, PINK], preview=True),
            alt="Each weight against the step, following the player.",
            clock=clock,
        )


def _numbers(clock: Clock, rows: dict[str, Array]) -> None:
    text = np.vectorize(number)(np.array(list(rows.values())))
    place = np.arange(len(rows))
    chart(
        "Update in numbers",
        Axis("", limits=(-0.7, len(rows) - 0.5)),
        Axis("", limits=(-0.4, 2.4), reverse=True),
        [
            labels(place, 0, list(rows), opacity=0.7),
            labels(-0.7, [1, 2], ["x:", "y:"], align="left", opacity=0.7),
            labels(place[:, None, None], [1, 2], text, size=13, only=clock.frames[:, None]),
        ],
        alt="The position, gradient, state and step of each coordinate at the player's step.",
        height=78,
        table=lambda: (
            {"at step": clock.values}
            | {
                f"{name}, {c}": values[:, i]
                for name, values in rows.items()
                for i, c in enumerate("xy")
            }
        ),
    )


def explain(steps: Steps) -> None:
    racer = steps.race.racers[0]
    words.explain_problem(steps.race.track)
    st.markdown(
        "Straight downhill is against the gradient $g$. An optimizer may turn away from it, by "
        "remembering earlier gradients or by scaling each coordinate. The arrows show directions "
        "only: their true sizes, and all that is remembered, are in the numbers."
    )
    words.explain_rules({racer.entry.name: racer.optimizer})


VIEW = View(
    question="What goes into one step?",
    ask=partial(ask, solo=True),
    compute=run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda steps: listing.sources(steps.race),
    script=lambda steps: listing.script(steps.race),
    presets={
        name: {"optimizer": name} for name in ("Gradient descent", "AdaGrad", "Adam", "Newton")
    },
)
