"""The first lesson: three batch sizes on one fit, on a clock that counts examples seen."""

import numpy as np
import streamlit as st

from core import LinearModel
from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import BLUE, GREEN, GREY, ORANGE
from core.charts.handles import Handle
from core.charts.live import curves, looks
from core.charts.maps import start_mark
from core.charts.marks import line, note, points
from core.experiments.stochastic import batches
from core.experiments.stochastic.batches import ARRIVED, Comparison, Run, Settings
from core.experiments.stochastic.line import START, Line, train
from core.wording import count, listed, number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import table
from pages._ui.view import View

from . import shared

NAMES = "Full batch", "Mini-batch", "SGD"
IN_A_SENTENCE = "full batch", "mini-batch", "SGD"
FARTHEST = 10.0
COLOURS = BLUE, GREEN, ORANGE


def settings() -> Settings:
    size = controls.ladder("Examples in a mini-batch", "batch", 10, [2, 5, 10, 25, 50])
    rows = shared.rows()
    epochs = controls.slider(
        "Epochs (passes over the examples)", "epochs", Settings.epochs, 1, 10, 1
    )
    noise = shared.noise()
    with controls.more():
        full, mini, single = (
            controls.ladder(f"{name}: learning rate η", key, default, shared.RATES)
            for name, key, default in zip(
                NAMES, ("full", "mini", "single"), Settings.rates, strict=True
            )
        )
        start = tuple(
            controls.number(f"Start {key}", key, usual, -FARTHEST, FARTHEST, 0.1)
            for key, usual in zip("wb", Settings.start, strict=True)
        )
        fit = Line(rows, noise, controls.seed())
        return Settings(fit, size, epochs, (full, mini, single), start)


def verdict(result: Comparison) -> str:
    def cost(run: Run) -> str:
        if run.diverged:
            return "**diverges**"
        if run.gaps[-1] > run.gaps[0]:
            return "**ends worse than it began**"
        if run.arrival:
            return f"reads **{count(run.arrival, 'example')}**"
        return f"needs **over {result.costs[-1]:,} examples**"

    if result.runs[0].gaps[0] < 1e-20:
        return "The start is **already the best fit**. Drag it somewhere else."
    if all(run.diverged for run in result.runs):
        return "All three runs **diverge**. Lower the learning rates, under *More settings*."
    full, mini, single = map(cost, result.runs)
    gaps = np.array([run.gaps[-1] for run in result.runs])
    closest = [IN_A_SENTENCE[i] for i in np.flatnonzero(gaps <= 1.001 * np.nanmin(gaps) + 1e-20)]
    return (
        f"To get {1 - ARRIVED:.0%} of the way down, the full batch {full}, the mini-batch run "
        f"{mini}, and SGD, with one example a step, {single}. Closest after "
        f"{count(result.settings.epochs, 'epoch')}: {listed(closest)}."
    )


def readings(result: Comparison) -> dict[str, object]:
    runs = dict(zip(NAMES, result.runs, strict=True))
    return {
        "Epochs": result.settings.epochs,
        "Examples seen in all": result.costs[-1],
        "Share of the way down that counts as arriving": 1 - ARRIVED,
        **{f"{name}, examples seen on arriving": run.arrival for name, run in runs.items()},
        **{f"{name}, final gap": run.gaps[-1] for name, run in runs.items()},
    }


def picture(result: Comparison) -> Picture:
    clock = Clock("Examples seen", result.costs)
    weights = np.array([run.weights for run in result.runs])
    gaps = np.array([run.gaps for run in result.runs])
    errors = Chart(
        "Training error above the best fit's",
        Axis("Examples seen", limits=(0, None)),
        shared.gap_axis(gaps),
        curves(clock, dict(zip(NAMES, gaps, strict=True)), COLOURS, legend=False),
        alt="Each run's gap to the least training error, against the examples that it has seen.",
    )
    model = result.settings.line.model
    x, y = model.X[:, 0], model.y
    ends, each = (x.min(), x.max()), looks(NAMES, COLOURS)
    lines = Chart(
        "Lines that those weights draw",
        Axis("x"),
        Axis("y", limits=(y.min() - 1, y.max() + 1)),
        [
            points(x, y, size=12, colour=GREY, opacity=0.6, series="Data", legend=False),
            shared.fitted_lines(clock, weights, ends, width=2, legend=False, **each),
        ],
        alt="The examples, and each run's line at the player's position.",
    )
    return Picture(clock, _map(result, clock), side=[errors, lines])


def summary(result: Comparison) -> None:
    st.markdown(table([_row(name, run) for name, run in zip(NAMES, result.runs, strict=True)]))


def _map(result: Comparison, clock: Clock) -> Chart:
    fit, start, now = result.settings.line, result.settings.start, clock.frames
    across, up, layers = shared.bowl(fit, (START + fit.best) / 2 + [0, 0.3], 1.9)
    for row, (run, name, colour) in enumerate(zip(result.runs, NAMES, COLOURS, strict=True)):
        w, b = run.weights.T
        steps = [f"{name}: {count(step, 'step')}" for step in run.steps]
        layers[1:1] = [  # The noisier runs go behind the calmer.
            line(w, b, width=2.2, colour=colour, series=name, since=now, legend=False),
            points(w, b, size=100, colour=colour, only=now, data={}),
            note(steps, corner="bottom left", row=2 - row, only=now),
        ]
    layers += [
        points(*result.runs[0].weights.T, size=30, colour=COLOURS[0], since=now, data={}),
        start_mark(*start),
        shared.best_fit(fit),
    ]
    return Chart(
        "Weights",
        across,
        up,
        layers,
        alt="A contour map of the training error, with the path of each run's two weights.",
        true_aspect=True,
        handles=[Handle("Start", start[0], start[1], _start_at)],
        legend=dict(zip(NAMES, COLOURS, strict=True)),
    )


def _start_at(w: float, b: float) -> dict[str, float]:
    return {"w": w, "b": b}


def _row(name: str, run: Run) -> dict[str, str]:
    return {
        "Run": name,
        "Batch size": f"{run.batch_size:,}",
        "Learning rate η": number(run.rate),
        "Steps": f"{run.steps[-1]:,}",
        "Final gap": "diverged" if run.diverged else number(run.gaps[-1], 2),
    }


def explain(result: Comparison) -> None:
    full, mini, _ = (run.batch_size for run in result.runs)
    glossary.prose(
        "We fit a line, $y = wx + b$, and the *gap* is how far its training error is above the "
        "best line's. That error is a mean over the examples, and so is its gradient. "
        "The mean over a random *batch* $B$ of $m$ examples is a cheap estimate of it:"
    )
    st.latex(
        r"(w, b) \gets (w, b) - \eta\, \frac{1}{m} \sum_{i \in B} \nabla (w x_i + b - y_i)^2"
        rf"\qquad m = {full},\ {mini} \text{{ or }} 1"
    )
    glossary.prose(
        "With one example in each step, this is stochastic gradient descent (SGD). Reading "
        "examples is the work, so the clock counts examples, not steps, and one pass over all of "
        "them is an epoch. Far from the best fit a rough direction is good enough, and many cheap "
        "steps do more than one exact step. Close to it the noise matters, which is why smaller "
        "batches get smaller learning rates. A mini-batch is the usual choice, since a computer "
        "reads several examples almost as fast as one."
    )


def _after_one_epoch(result: Comparison) -> str:
    full, _, single = result.runs
    return NAMES[0] if full.gaps[-1] < single.gaps[-1] else NAMES[2]


VIEW = View(
    question="Must every step read every example?",
    ask=settings,
    compute=batches.run,
    verdict=verdict,
    picture=picture,
    extra=summary,
    readings=readings,
    explain=explain,
    sources=lambda _: [batches.run, train, LinearModel.batches, LinearModel.gradient],
    presets={
        "Many examples": {"rows": 1000, "epochs": 2},
        "Many epochs": {"rows": 50, "epochs": 10, "noise": 2.0},
        "One learning rate for all": {"full": 0.1, "mini": 0.1, "single": 0.1},
        "No noise": {"noise": 0.0},
    },
    predictions=[
        Prediction(
            "Each run may read the examples just once. Which ends closer to the best fit?",
            [NAMES[0], NAMES[2]],
            NAMES[2],
            {"epochs": 1},
            _after_one_epoch,
            lambda result: (
                f"The full batch spends it all on one exact step, and is left with a gap of "
                f"{number(result.runs[0].gaps[-1], 2)}. SGD takes "
                f"{result.runs[2].steps[-1]} rough steps, and gets down to "
                f"{number(result.runs[2].gaps[-1], 2)}."
            ),
        )
    ],
)
