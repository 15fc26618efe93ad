"""One optimizer's step, as arrows and in numbers."""

from functools import partial

import numpy as np

from core import Nesterov
from core.charts import Axis, Chart, Clock, Layer, Picture
from core.charts.colours import GREEN, GREY, ORANGE, SKY
from core.charts.maps import WEIGHTS
from core.charts.marks import arrows, hint, labels, line, points
from core.checks import Array
from core.experiments.race.step import Steps, run
from core.wording import number
from pages._ui import glossary
from pages._ui.surfaces import start_handle
from pages._ui.view import View

from . import charts, listing, words
from .ask import ask

SHOWN = 3
"""The view opens on this step, by which an optimizer has a past to draw on."""


def verdict(steps: Steps) -> list[str]:
    return [f"At step {at}, {_heading(steps, at, turn)}." for at, turn in enumerate(steps.turns)]


def _heading(steps: Steps, at: int, turn: float) -> str:
    racer, length = steps.race.racers[0], float(np.hypot(*steps.moves[at]))
    name = f"**{racer.entry.name}**"
    if not np.isfinite(length):
        return f"{name} gets a step that is too large to compute"
    if not length:
        return f"{name} **does not move**"
    if np.isnan(turn):
        return f"the gradient shows no way down, but {name} still moves by {number(length)}"
    way = f"**{turn:.0f}° away** from straight downhill" if turn > 0.5 else "**straight downhill**"
    if isinstance(racer.optimizer, Nesterov):
        way += " as seen from its look-ahead point"
    if steps.race.track.regularizer.l1:
        way += " (leaving the L1 penalty aside)"
    return f"{name} heads {way}, by {number(length)}"


def readings(steps: Steps) -> dict[str, object]:
    return {
        "Steps": list(range(len(steps.moves))),
        "Degrees from straight downhill": steps.turns.round(3).tolist(),
        "Lengths": np.hypot(*steps.moves.T).tolist(),
    }


def picture(steps: Steps) -> Picture:
    """Every step has a frame, so "next w" is the next frame's "w now"."""
    race, gradient, move = steps.race, steps.gradients, steps.moves
    clock = Clock("Step", np.arange(len(move)), rest=min(SHOWN, len(move) - 1))
    surface, w = charts.in_view(race), race.racers[0].trace.weights[: len(move)]

    def reach(direction: Array, length: float) -> Array:
        """Steps shrink a millionfold during a run, so arrows show only their direction."""
        with np.errstate(all="ignore"):
            unit = np.nan_to_num(direction / np.hypot(*direction.T)[:, None])
        return np.asarray(w + length * surface.radius * unit)

    def arrow(tip: Array, name: str, colour: str) -> list[Layer]:
        return arrows(*w.T, *tip.T, series=name, colour=colour, only=clock.frames)

    x, y, layers = charts.ground(race.track, surface)
    layers += [
        line(*w.T, width=1.5, opacity=0.6),
        line(*w.T, width=2, since=clock.frames, series="Path", legend=False),
        points(*w.T, size=80, only=clock.frames),
        hint("Drag the start"),
    ]
    layers += arrow(reach(-gradient, 0.65), "Downhill, −g", ORANGE)
    if steps.momentum is not None:
        layers += arrow(reach(-steps.momentum, 0.55), "Momentum", SKY)
    tip = reach(move, 0.45)
    for corner in np.array([tip[:, 0], w[:, 1]]), np.array([w[:, 0], tip[:, 1]]):
        layers += arrow(corner.T, "Step in w₁ and in w₂", GREY)
    layers += arrow(tip, "Step", GREEN)

    alt = "The optimizer's path, with arrows for its gradient, its momentum and its step."
    directions = Chart(
        "Directions", x, y, layers, alt=alt, true_aspect=True, handles=[start_handle(*w[0])]
    )
    rows = {"w now": w, "g": gradient, **steps.states, "step": move, "next w": w + move}
    loss = charts.loss_chart(clock, race, preview=True)
    return Picture(clock, directions, side=[_numbers(clock, rows), loss])


def _numbers(clock: Clock, rows: dict[str, Array]) -> Chart:
    """A line for each quantity and a column for each weight, which fits a phone too."""
    values, at = np.array(list(rows.values())), np.arange(1, len(rows) + 1)
    text = np.vectorize(lambda v: "none" if np.isnan(v) else number(v), otypes=[object])(values)
    return Chart(
        "Update in numbers",
        Axis("", limits=(0, 3)),
        Axis("", limits=(-0.5, len(rows) + 0.5), reverse=True),
        [
            labels([1.6, 2.7], 0, WEIGHTS, align="right", size=14, opacity=0.7),
            labels(0, at, list(rows), align="left", size=14, opacity=0.7),
            labels(
                [1.6, 2.7],
                at[:, None, None],
                text,
                align="right",
                size=14,
                only=clock.frames[:, None],
                series=[[[f"{name}, {c}" for c in WEIGHTS]] for name in rows],
                legend=False,
                data={"Value": values},
            ),
        ],
        alt="The position, gradient, state and step of each coordinate at the player's step.",
        height=24 * (len(rows) + 1),
    )


def explain(steps: Steps) -> None:
    racer = steps.race.racers[0]
    words.explain_problem(steps.race.track)
    glossary.prose(
        "Straight downhill is against the gradient $g$. An optimizer may turn away from it, by "
        "remembering earlier gradients or by scaling each coordinate. The arrows show directions "
        "only: their true sizes, and all that is remembered, are in the numbers."
    )
    words.explain_rules({racer.entry.name: racer.optimizer})


VIEW = View(
    question="What goes into one step?",
    ask=partial(ask, solo=True, most_steps=100),
    compute=run,
    verdict=verdict,
    picture=picture,
    explain=explain,
    sources=lambda steps: listing.sources(steps.race),
    readings=readings,
    presets={
        name: {"optimizer": name} for name in ("Gradient descent", "AdaGrad", "Adam", "Newton")
    },
)
