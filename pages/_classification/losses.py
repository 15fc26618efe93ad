"""The losses against the margin, and why accuracy cannot stand in for them."""

import numpy as np
import streamlit as st

from core.experiments.classification import margins
from core.experiments.classification.margins import ANGLES, FINE, LOSSES, NUDGE, Settings, Turn
from core.losses import Squared, zero_one
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.marks import arrows, line, note, points
from pages._ui.player import Clock, player
from pages._ui.text import number
from pages._ui.theme import INK, palette
from pages._ui.view import View

from . import shared
from .shared import LOSS_COLOURS, LOSS_NAMES


def ask() -> Settings:
    usual = Settings()
    loss = LOSSES[controls.menu("Loss", "loss", "Logistic", list(LOSSES))]
    rows = controls.ladder("Rows", "rows", usual.rows, [6, 10, 16, 30, 60])
    length = controls.ladder("Length of w", "length", usual.length, [0.5, 1.0, 1.5, 2.0, 3.0])
    gap = shared.ask_gap(usual.gap)
    with controls.more():
        seed = controls.seed()
    return Settings(loss, rows, length, gap, seed)


def verdict(turn: Turn) -> str:
    errors, losses = turn.nudges_felt
    opening = (
        f"Nudge the boundary by {NUDGE}° at each of {len(ANGLES)} angles. The error rate changes "
        f"at **{errors or 'none'}** of them, and the {LOSS_NAMES[turn.settings.loss].lower()} "
        f"loss at **{'every one' if losses == len(ANGLES) else losses}**."
    )
    if turn.settings.loss == Squared() and turn.overshoot_share:
        return (
            f"{opening} But at its best angle, {turn.overshoot_share:.0%} of that loss falls on "
            "rows that are right, with a margin above 1."
        )
    return f"{opening} Descent needs a slope."


def show(turn: Turn) -> None:
    labels = [f"Angle {number(angle, 4)}°" for angle in ANGLES]
    clock = player("Angle", ANGLES, labels=labels, rest=max(turn.best - 14, 0))
    main, side = st.columns([3, 2])
    with main:
        _losses(clock, turn)
    with side:
        _rows(clock, turn)
        _means(clock, turn)


def _losses(clock: Clock, turn: Turn) -> None:
    chosen, rows = turn.settings.loss, turn.margins(ANGLES)
    reach = max(3.0, float(np.abs(rows[turn.best]).max()) + 0.2)
    m, jump = np.linspace(-3, reach, 161), np.array([-3, 0, 1e-9, reach])
    chart(
        "What one row costs",
        Axis("Margin m: wrong below 0, right above", limits=(-3, reach)),
        Axis("Loss", limits=(-0.1, 4.5)),
        [
            line(jump, zero_one(jump), colour=INK, series="0-1"),
            *(
                line(
                    m,
                    loss.value(m, 1),
                    width=3.5 if loss == chosen or name == "Squared hinge" else 1.7,
                    dashed=loss != chosen and name == "Squared hinge",
                    colour=LOSS_COLOURS[loss],
                    series=name,
                )
                for name, loss in LOSSES.items()
            ),
            points(
                rows,
                chosen.value(rows, 1),
                only=clock.frames[:, None],
                colour=palette(turn.sample.y),
                size=80,
            ),
            note("Each dot is a row", corner="bottom left", row=1),
        ],
        alt="Four losses and the 0-1 loss against the margin. The rows ride on the chosen loss.",
        clock=clock,
        height=MAIN,
    )


def _rows(clock: Clock, turn: Turn) -> None:
    sample, weights = turn.sample, turn.weights(ANGLES)
    words = [f"w = ({number(round(a, 2))}, {number(round(b, 2))})" for a, b in weights.tolist()]
    lines = np.column_stack([weights, 0 * ANGLES])
    chart(
        "Weights turn the boundary",
        *shared.plane(sample),
        [
            shared.dots(sample, shared.drawn(sample)),
            shared.boundary(sample, lines, only=clock.frames, colour=INK),
            *arrows(0, 0, *weights.T, only=clock.frames, colour=INK),
            note(words, corner="bottom right", only=clock.frames),
        ],
        alt="The rows, the boundary, and the weights as an arrow square to it.",
        clock=clock,
        true_aspect=True,
    )


def _means(clock: Clock, turn: Turn) -> None:
    loss = turn.settings.loss
    names, colours = [["Error rate"], [LOSS_NAMES[loss]]], [[INK], [LOSS_COLOURS[loss]]]
    chart(
        "Mean of the rows",
        Axis("Angle of w, in degrees", limits=(ANGLES[0], ANGLES[-1])),
        Axis("Mean loss", limits=(0, max(1.0, 1.5 * turn.losses(ANGLES).min() + 0.6))),
        [
            line(FINE, [turn.error_rates(FINE), turn.losses(FINE)], series=names, colour=colours),
            points(
                ANGLES,
                [turn.error_rates(ANGLES), turn.losses(ANGLES)],
                only=clock.frames,
                colour=colours,
            ),
        ],
        alt="The error rate, a staircase, and the smooth mean loss, against the angle.",
        clock=clock,
    )


def explain(turn: Turn) -> None:
    zero_or_one = r"&\text{0-1} && 1 \text{ if } m \le 0, \text{ else } 0"
    st.latex(shared.formulas(LOSSES.values(), zero_or_one))
    st.markdown(
        "A row's margin is m = y · score, with y = ±1. The mean of the 0-1 loss is the error "
        f"rate, which is 1 − accuracy; here it is measured on the {turn.settings.rows} rows "
        "drawn. It moves only at the instant when the boundary crosses a row. Everywhere else "
        "its gradient is 0, however bad the boundary is.\n\n"
        "So we train on a stand-in that slopes. The squared loss does, but it rises again beyond "
        "m = 1. The two hinges cut that side off. The logistic loss fades without reaching 0, "
        "and its score also gives a probability."
    )


VIEW = View(
    question="Why not train on accuracy itself?",
    ask=ask,
    compute=margins.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [zero_one, *map(type, LOSSES.values()), Turn],
    presets={
        "Too right": {"loss": "Squared", "gap": 1.0},
        "Squared hinge": {"loss": "Squared hinge", "gap": 1.0},
        "Hinge": {"loss": "Hinge"},
        "Finer stairs": {"rows": 60},
    },
)
