"""Two boundaries train side by side, and far, easy rows drag the squared loss's."""

import numpy as np
import streamlit as st

from core.experiments.classification import boundary
from core.experiments.classification.boundary import Duel, Settings
from core.experiments.classification.margins import LOSSES
from core.experiments.classification.training import train
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import curves, weight_bars
from pages._ui.marks import note
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.text import count, number
from pages._ui.view import View

from . import shared
from .shared import LOSS_COLOURS, LOSS_NAMES


def ask() -> Settings:
    table, usual = shared.ask_table(), Settings()
    rival = LOSSES[controls.menu("Squared loss against", "loss", "Logistic", list(LOSSES)[1:])]
    far_rows, distance = usual.far_rows, usual.distance
    if table is None:
        far_rows = controls.slider("Far rows", "far", far_rows, 0, 40, 2)
        distance = controls.slider(
            "Their distance", "distance", distance, 2.0, 12.0, 1.0, format="%g"
        )
    chosen = shared.ask_class(table, usual.chosen_class)
    with controls.more():
        steps = controls.steps(usual.steps, [30, 100, 300, 1000])
        seed = controls.seed()
    return Settings(table, rival, far_rows, distance, chosen, steps, seed)


def verdict(duel: Duel) -> str:
    rival, sample = LOSS_NAMES[duel.rival.loss].lower(), duel.sample
    squared, other = (duel.mistakes(fit, held_out=True) for fit in (duel.squared, duel.rival))
    opening = (
        f"Of {sample.held_out.sum():,} {shared.unseen(sample)} rows, the squared loss gets "
        f"**{squared} wrong** and the {rival} loss **{other}**."
    )
    if duel.undragged is None:
        return (
            f"{opening} Of {len(sample.training[1]):,} training rows they get "
            f"{duel.mistakes(duel.squared)} and {duel.mistakes(duel.rival)} wrong. The "
            f"squared loss also punishes {count(duel.overshoots, 'row')} for lying too far on the "
            "correct side."
        )
    alone = duel.mistakes(duel.undragged, held_out=True)
    effect = "drag the boundary off course" if alone < squared else "do no harm here"
    return f"{opening} The far rows {effect}: without them the squared loss gets {alone} wrong."


def show(duel: Duel) -> None:
    clock = player("Step", duel.steps)
    fits = {LOSS_NAMES[fit.loss]: fit for fit in (duel.squared, duel.rival)}
    colours = [LOSS_COLOURS[fit.loss] for fit in fits.values()]
    X, y = duel.sample.training
    tallies = [
        note(
            [f"{name}: {wrong} of {len(y):,} wrong" for wrong in fit.mistakes(X, y)],
            corner="top right",
            row=row,
            only=clock.frames,
        )
        for row, (name, fit) in enumerate(fits.items())
    ]
    main, side = st.columns([3, 2])
    with main:
        _picture(clock, duel)
    with side:
        chart(
            "Training loss",
            shared.step_axis(duel.steps),
            Axis("Mean loss", limits=(0, None)),
            curves(clock, {name: fit.losses for name, fit in fits.items()}, colours) + tallies,
            alt="Each model's own mean loss on the training rows, against the step.",
            clock=clock,
        )
        parts = [*["w₁", "w₂"][: len(duel.sample.features)], "b"]
        weight_bars(
            clock,
            np.hstack([fit.weights for fit in fits.values()]),
            [f"{name} {part}" for name in fits for part in parts],
            colour=np.repeat(colours, len(parts)),
            sideways=True,
        )
    shared.describe(duel.sample)


def _picture(clock: Clock, duel: Duel) -> None:
    sample = duel.sample
    layers = [shared.dots(sample, shared.drawn(sample), opacity=0.8)]
    if duel.undragged:
        layers.append(
            shared.boundary(
                sample,
                duel.undragged.weights,
                only=clock.frames,
                dashed=True,
                colour=LOSS_COLOURS[duel.squared.loss],
                series="Squared, no far rows",
            )
        )
    for fit in duel.squared, duel.rival:
        looks = {"series": LOSS_NAMES[fit.loss], "colour": LOSS_COLOURS[fit.loss]}
        layers.append(shared.boundary(sample, fit.weights, 0, only=clock.frames, width=3, **looks))
    chart(
        "Training rows",
        *shared.plane(sample),
        layers,
        alt="The training rows of two classes, and the boundary that each loss has learned so far.",
        clock=clock,
        height=MAIN,
        true_aspect=True,
    )


def explain(duel: Duel) -> None:
    st.latex(r"\text{score} = w \cdot x + b,\qquad m = y \cdot \text{score}")
    st.latex(shared.formulas([duel.squared.loss, duel.rival.loss]))
    st.markdown(
        "Each row belongs to one of two classes, y = −1 or +1, and the sign of its score is the "
        "model's guess. "
        "The boundary is the line where the score is 0. A row's *margin* m is positive on its "
        "own side, and grows with its distance. The squared loss wants every margin to be "
        "exactly 1, so a far row that is plainly right costs a lot, and the boundary tilts to "
        "appease it. The other losses ask little or nothing of such a row.\n\n"
        "Both models start from the same poor line and descend with Nesterov's momentum, at the "
        f"rates {number(duel.squared.optimizer.lr)} and {number(duel.rival.optimizer.lr)}. "
        "Each curve is in its own loss's units, so compare the mistakes, not the heights."
    )


def _effect(duel: Duel) -> str:
    assert duel.undragged
    before, after = (duel.mistakes(fit, held_out=True) for fit in (duel.undragged, duel.squared))
    return "More" if after > before else "Fewer" if after < before else "As many"


VIEW = View(
    question="Can right answers hurt a classifier?",
    ask=ask,
    compute=boundary.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda duel: [type(duel.squared.loss), type(duel.rival.loss), train],
    presets={
        "No far rows": {"far": 0},
        "Hard drag": {"far": 30, "distance": 12.0},
        "One-sided repair": {"loss": "Squared hinge"},
        "Iris": {"data": "Iris", "class": 3},
        "Tumours": {"data": "Breast cancer"},
    },
    predictions=[
        Prediction(
            "Put 30 rows far out on the correct side. How many mistakes does the squared loss "
            "make, compared with having no far rows?",
            ["Fewer", "As many", "More"],
            "More",
            {"far": 30, "distance": 12.0},
            _effect,
            lambda duel: (
                f"It gets {duel.mistakes(duel.squared, held_out=True)} fresh rows wrong, against "
                f"{duel.mistakes(duel.undragged or duel.squared, held_out=True)} when trained "
                "without them. It gives up near rows to bring the far rows' margins down toward "
                "1."
            ),
        )
    ],
)
