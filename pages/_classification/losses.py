"""The losses against the margin, and why accuracy cannot stand in for them."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import INK, palette
from core.charts.marks import arrows, line, note, points
from core.experiments.classification import margins
from core.experiments.classification.margins import ANGLES, FINE, LOSSES, NUDGE, Rotation, Settings
from core.losses import Squared, zero_one
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.view import View

from . import shared
from .shared import LOSS_COLOURS, LOSS_NAMES


def ask() -> Settings:
    usual = Settings()
    loss = LOSSES[controls.menu("Loss", "loss", "Logistic", list(LOSSES))]
    rows = controls.ladder("Examples", "rows", usual.rows, [6, 10, 16, 30, 60])
    length = controls.ladder("Length of w", "length", usual.length, [0.5, 1.0, 1.5, 2.0, 3.0])
    gap = shared.ask_gap(usual.gap)
    with controls.more():
        seed = controls.seed()
    return Settings(loss, rows, length, gap, seed)


def verdict(run: Rotation) -> str:
    errors, losses = run.nudges_felt
    opening = (
        f"Turn the boundary by {NUDGE}° at each of {len(ANGLES)} angles. The error rate changes "
        f"at **{errors or 'none'}** of them, and the {LOSS_NAMES[run.settings.loss].lower()} "
        f"loss at **{'every one' if losses == len(ANGLES) else losses}**."
    )
    if run.settings.loss == Squared() and run.overshoot_share:
        return (
            f"{opening} But at its best angle, {run.overshoot_share:.0%} of that loss falls on "
            "examples that are right, with a margin above 1."
        )
    return f"{opening} Descent needs a gradient that is not 0."


def readings(run: Rotation) -> dict[str, object]:
    errors, losses = run.nudges_felt
    return {
        "Turn, in degrees": margins.NUDGE,
        "Angles": len(margins.ANGLES),
        "Angles at which the error rate changes": errors,
        "Angles at which the loss changes": losses,
        "Share of the least loss on examples with a margin above 1": run.overshoot_share,
    }


def picture(run: Rotation) -> Picture:
    labels = [f"Angle {number(angle, 4)}°" for angle in ANGLES]
    clock = Clock("Angle", ANGLES, labels=labels, rest=max(run.best - 14, 0))
    return Picture(clock, _losses(clock, run), side=[_rows(clock, run), _means(clock, run)])


def _losses(clock: Clock, run: Rotation) -> Chart:
    chosen, rows = run.settings.loss, run.margins(ANGLES)
    reach = max(3.0, float(np.abs(rows[run.best]).max()) + 0.2)
    m, jump = np.linspace(-3, reach, 161), np.array([-3, 0, 1e-9, reach])
    return Chart(
        "What one example costs",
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
                colour=palette(run.sample.y),
                size=80,
                series=np.char.mod("Example %d", 1 + np.arange(rows.shape[1])),
                legend=False,
            ),
            note("Each dot is an example", corner="bottom left", row=1),
        ],
        alt="Four losses and the 0-1 loss against the margin. The examples lie on the chosen loss.",
    )


def _rows(clock: Clock, run: Rotation) -> Chart:
    sample, weights = run.sample, run.weights(ANGLES)
    words = [f"w = ({number(round(a, 2))}, {number(round(b, 2))})" for a, b in weights.tolist()]
    lines = np.column_stack([weights, 0 * ANGLES])
    return shared.rows_chart(
        "Weights turn the boundary",
        sample,
        [
            shared.dots(sample, shared.drawn(sample)),
            shared.boundary(sample, lines, only=clock.frames, colour=INK, tip="the boundary"),
            *arrows(0, 0, *weights.T, only=clock.frames, colour=INK, tip="the weights"),
            note(words, corner="bottom right", only=clock.frames),
        ],
        alt="The examples, the boundary, and the weights as an arrow at a right angle to it.",
    )


def _means(clock: Clock, run: Rotation) -> Chart:
    loss = run.settings.loss
    names, colours = [["Error rate"], [LOSS_NAMES[loss]]], [[INK], [LOSS_COLOURS[loss]]]
    return Chart(
        "Mean of the examples",
        Axis("Angle of w, in degrees", limits=(ANGLES[0], ANGLES[-1])),
        Axis("Mean loss", limits=(0, max(1.0, 1.5 * run.losses(ANGLES).min() + 0.6))),
        [
            line(FINE, [run.error_rates(FINE), run.losses(FINE)], series=names, colour=colours),
            points(
                ANGLES,
                [run.error_rates(ANGLES), run.losses(ANGLES)],
                only=clock.frames,
                colour=colours,
                data={},
            ),
        ],
        alt="The error rate, a staircase, and the smooth mean loss, against the angle.",
    )


def explain(run: Rotation) -> None:
    zero_or_one = r"&\text{0-1} && 1 \text{ if } m \le 0, \text{ else } 0"
    st.latex(shared.formulas(LOSSES.values(), zero_or_one))
    glossary.prose(
        "An example's margin is m = y · score, with y = ±1. The mean of the 0-1 loss is the error "
        f"rate, which is 1 − accuracy; here it is measured on the {run.settings.rows} examples "
        "drawn. It moves only at the instant when the boundary crosses an example. Everywhere else "
        "its gradient is 0, however bad the boundary is.\n\n"
        "So we train on another loss, whose gradient is not 0. The squared loss is one, but it "
        "rises again beyond m = 1. The hinge loss and the squared hinge are 0 on that side. The "
        "logistic loss falls without reaching 0, and its score also gives a probability."
    )


VIEW = View(
    question="Why not train on accuracy itself?",
    ask=ask,
    compute=margins.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [zero_one, *map(type, LOSSES.values()), Rotation],
    presets={
        "Squared loss": {"loss": "Squared", "gap": 1.0},
        "Squared hinge": {"loss": "Squared hinge", "gap": 1.0},
        "Hinge": {"loss": "Hinge"},
        "More examples": {"rows": 60},
    },
)
