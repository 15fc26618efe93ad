"""Two boundaries train side by side, and far, easy examples drag the squared loss's."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.handles import Board, DataPoints
from core.charts.live import curves, weight_chart
from core.charts.marks import note
from core.experiments.classification import boundary
from core.experiments.classification.boundary import Comparison, Settings
from core.experiments.classification.margins import LOSSES
from core.experiments.classification.training import train
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.handles import POINTS, edited_points
from pages._ui.predictions import Prediction
from pages._ui.view import View

from . import shared
from .shared import LOSS_COLOURS, LOSS_NAMES

BOARD = Board((-20, 20), (-20, 20), classes=("A", "B"))
HARM = 1.25
"""The far examples do real harm if they multiply the mistakes by more than this."""


def ask() -> Settings:
    table, usual = shared.ask_table(), Settings()
    rival = LOSSES[controls.menu("Squared loss against", "loss", "Logistic", list(LOSSES)[1:])]
    far_rows, distance = usual.far_rows, usual.distance
    if table is None:
        far_rows = controls.slider("Far examples", "far", far_rows, 0, 40, 2, forgets=POINTS)
        distance = controls.slider(
            "Their distance", "distance", distance, 2.0, 12.0, 1.0, format="%g", forgets=POINTS
        )
    chosen = shared.ask_class(table, usual.chosen_class)
    with controls.more():
        steps = controls.steps(usual.steps, [30, 100, 300, 1000])
        seed = controls.seed(forgets=POINTS)
    edited = () if table else edited_points(BOARD)
    return Settings(table, rival, far_rows, distance, chosen, steps, seed, edited)


def verdict(run: Comparison) -> str:
    rival, sample = LOSS_NAMES[run.rival.loss].lower(), run.sample
    squared, other = (run.mistakes(fit, held_out=True) for fit in (run.squared, run.rival))
    opening = (
        f"After {run.steps[-1]:,} steps the squared loss gets **{squared} wrong** of "
        f"{sample.held_out.sum():,} test examples, and the {rival} loss **{other}**."
    )
    if run.near_only is None:
        return (
            f"{opening} Of {len(sample.training[1]):,} training examples they get "
            f"{run.mistakes(run.squared)} and {run.mistakes(run.rival)} wrong. The squared loss "
            f"also penalizes {count(run.overshoots, 'example')} for lying too far on the correct "
            "side."
        )
    alone = run.mistakes(run.near_only, held_out=True)
    effect = "pull the boundary away" if squared > HARM * alone else "do little harm here"
    if squared <= alone:
        effect = "do no harm here"
    return f"{opening} The far examples {effect}: without them the squared loss gets {alone} wrong."


def readings(run: Comparison) -> dict[str, object]:
    fits = {"Squared loss": run.squared, "Other loss": run.rival, "No far examples": run.near_only}
    return {
        "Steps": run.steps[-1],
        "Training examples": len(run.sample.training[1]),
        "Test examples": run.sample.held_out.sum(),
        "Training examples with a margin above 1": run.overshoots,
    } | {
        name: f"{run.mistakes(fit)} training and {run.mistakes(fit, True)} test examples wrong"
        for name, fit in fits.items()
        if fit
    }


def picture(run: Comparison) -> Picture:
    clock, (X, y) = Clock("Step", run.steps), run.sample.training
    fits = {LOSS_NAMES[fit.loss]: fit for fit in (run.squared, run.rival)}
    colours = [LOSS_COLOURS[fit.loss] for fit in fits.values()]
    tallies = [
        note(
            [f"{name}: {wrong} of {len(y):,} wrong" for wrong in fit.mistakes(X, y)],
            corner="top right",
            row=row,
            only=clock.frames,
        )
        for row, (name, fit) in enumerate(fits.items())
    ]
    losses = Chart(
        "Training loss",
        shared.step_axis(run.steps),
        Axis("Mean loss", limits=(0, None)),
        curves(clock, {name: fit.losses for name, fit in fits.items()}, colours) + tallies,
        alt="Each model's own mean loss on the training examples, against the step.",
    )
    parts = [*["w₁", "w₂"][: len(run.sample.features)], "b"]
    weights = weight_chart(
        clock,
        np.hstack([fit.weights for fit in fits.values()]),
        [f"{name} {part}" for name in fits for part in parts],
        colour=np.repeat(colours, len(parts)),
        sideways=True,
    )
    return Picture(clock, _boundaries(clock, run), side=[losses, weights])


def _boundaries(clock: Clock, run: Comparison) -> Chart:
    sample = run.sample
    layers = [shared.dots(sample, shared.drawn(sample), size=70, opacity=0.8)]
    if run.near_only:
        layers.append(
            shared.boundary(
                sample,
                run.near_only.weights,
                only=clock.frames,
                dashed=True,
                colour=LOSS_COLOURS[run.squared.loss],
                series="Squared, no far examples",
            )
        )
    for fit in run.squared, run.rival:
        looks = {"series": LOSS_NAMES[fit.loss], "colour": LOSS_COLOURS[fit.loss]}
        layers.append(shared.boundary(sample, fit.weights, 0, only=clock.frames, width=3, **looks))
    settings, movable = run.settings, None
    if (
        not settings.table
    ):  # The axes are those of the generated points, so a drag leaves them alone.
        movable = DataPoints(BOARD, np.column_stack(sample.training))
        sample = boundary.clouds(settings.far_rows, settings.distance, settings.seed)
    return shared.rows_chart(
        "Training set",
        sample,
        layers,
        points=movable,
        alt="The training examples of two classes, and the boundary that each loss has learned.",
    )


def explain(run: Comparison) -> None:
    st.latex(r"\text{score} = w \cdot x + b,\qquad m = y \cdot \text{score}")
    st.latex(shared.formulas([run.squared.loss, run.rival.loss]))
    glossary.prose(
        "Each example belongs to one of two classes, y = −1 or +1, and the sign of its score is "
        "the model's prediction. The decision boundary is the line where the score is 0. An "
        "example's *margin* m is positive on its own side, and grows with its distance. The "
        "squared loss wants every margin to be exactly 1, so a far example that is plainly right "
        "costs a lot, and the boundary tilts to lower that cost. The other losses ask little or "
        "nothing of such an example.\n\n"
        "Both models start from the same poor line and descend with Nesterov's momentum, at the "
        f"learning rates {number(run.squared.optimizer.lr)} and {number(run.rival.optimizer.lr)}. "
        "Each curve is in its own loss's units, so compare the mistakes, not the heights. Moving "
        "the training points leaves the test set as it is."
    )


def _effect(run: Comparison) -> str:
    assert run.near_only
    before, after = (run.mistakes(fit, held_out=True) for fit in (run.near_only, run.squared))
    return "More" if after > before else "Fewer" if after < before else "As many"


VIEW = View(
    question="Can right answers hurt a classifier?",
    ask=ask,
    compute=boundary.run,
    verdict=verdict,
    picture=picture,
    extra=lambda run: shared.describe(run.sample),
    readings=readings,
    explain=explain,
    sources=lambda run: [type(run.squared.loss), type(run.rival.loss), train],
    presets={
        "No far examples": {"far": 0},
        "Very far examples": {"far": 30, "distance": 12.0},
        "Squared hinge": {"loss": "Squared hinge"},
        "Iris": {"data": "Iris", "class": 3},
        "Tumours": {"data": "Breast cancer"},
    },
    predictions=[
        Prediction(
            "Put 30 examples far out on the correct side. How many mistakes does the squared loss "
            "make, compared with having no far examples?",
            ["Fewer", "As many", "More"],
            "More",
            {"far": 30, "distance": 12.0},
            _effect,
            lambda run: (
                f"It gets {run.mistakes(run.squared, held_out=True)} test examples wrong, against "
                f"{run.mistakes(run.near_only or run.squared, held_out=True)} when trained without "
                "them. It accepts mistakes on near examples, to bring the far examples' margins "
                "down toward 1."
            ),
        )
    ],
)
