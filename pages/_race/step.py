"""One optimizer's step, as arrows and in numbers."""

from functools import partial

import numpy as np
import streamlit as st

from core.checks import Array
from core.experiments.frames import frame_steps
from core.experiments.race.step import Steps, run
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.controls import set_point
from pages._ui.marks import Layer, arrows, labels
from pages._ui.player import Clock, player
from pages._ui.text import number
from pages._ui.theme import GREY, INK, RED
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask

MOMENTUM = "#7b6fd0"


def verdict(steps: Steps) -> str:
    name = steps.race.racers[0].entry.name
    if np.isnan(steps.turn):
        return f"{name} has no slope to follow from this start. Click the map to move it."
    return f"A typical step of **{name}** points **{steps.turn:.0f}°** away from straight downhill."


def show(steps: Steps) -> None:
    race = steps.race
    clock = player(
        "Step", frame_steps(len(steps.moves) - 1, 120), rest=min(3, len(steps.moves) - 1)
    )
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
    layers += charts.trails(clock, [race.racers[0].entry], w[None, :, 0], w[None, :, 1], size=80)
    layers += arrow(reach(-gradient, 0.45), "Downhill, −g", RED)
    if steps.momentum is not None:
        layers += arrow(
            reach(-charts.at_frames(clock, [steps.momentum])[0], 0.4), "Momentum", MOMENTUM
        )
    tip = reach(move, 0.3)
    for corner in np.array([tip[:, 0], w[:, 1]]), np.array([w[:, 0], tip[:, 1]]):
        layers += arrow(corner.T, "Its x and y parts", GREY)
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
            height=MAIN,
            true_aspect=True,
            on_click=set_point,
        )
    with side:
        state = {f"state {name}": rows for name, rows in steps.states.items()}
        rows = dict(zip(state, charts.at_frames(clock, list(state.values())), strict=True))
        _numbers(
            clock,
            {"position w": w, "gradient g": gradient, **rows, "step Δw": move, "next w": w + move},
        )
        charts.loss_chart(clock, race)


def _numbers(clock: Clock, rows: dict[str, Array]) -> None:
    text = np.vectorize(number)(np.array(list(rows.values())))
    place = np.arange(len(rows))[:, None, None]
    chart(
        "Update in numbers",
        Axis("", names=["x", "y"]),
        Axis("", names=list(rows), reverse=True),
        [labels([0, 1], place, text, size=13, only=clock.frames[:, None])],
        alt="The position, gradient, state and step of each coordinate at the player's step.",
        table=lambda: (
            {"step": clock.values}
            | {
                f"{name}, {c}": values[:, i]
                for name, values in rows.items()
                for i, c in enumerate("xy")
            }
        ),
    )


VIEW = View(
    question="What goes into one step?",
    ask=partial(ask, solo=True),
    compute=run,
    verdict=verdict,
    show=show,
    explain=lambda steps: words.explain(steps.race),
    sources=lambda steps: listing.sources(steps.race),
    script=lambda steps: listing.script(steps.race),
    presets={
        name: {"optimizer": name} for name in ("Gradient descent", "AdaGrad", "Adam", "Newton")
    },
)
