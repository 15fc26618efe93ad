"""The first lesson: three batch sizes on one fit, on a clock that counts rows seen."""

import numpy as np
import streamlit as st

from core import LinearModel
from core.experiments.stochastic import batches
from core.experiments.stochastic.batches import ARRIVED, Comparison, Run, Settings
from core.experiments.stochastic.line import START, Line, train
from pages._ui import controls
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.live import curves, looks
from pages._ui.maps import start_mark
from pages._ui.marks import line, note, points
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.text import count, number, table
from pages._ui.theme import BLUE, GREEN, GREY, ORANGE
from pages._ui.view import View

from . import shared

NAMES = "Full batch", "Mini-batch", "Single rows"
COLOURS = BLUE, GREEN, ORANGE
MOST_DOTS = 200


def settings() -> Settings:
    size = controls.ladder("Rows in a mini-batch", "batch", 10, [2, 5, 10, 25, 50])
    rows = shared.rows()
    epochs = controls.slider("Epochs (passes over the rows)", "epochs", Settings.epochs, 1, 10, 1)
    noise = shared.noise()
    with controls.more():
        full, mini, single = (
            controls.ladder(f"Rate η: {name.lower()}", key, default, shared.RATES)
            for name, key, default in zip(
                NAMES, ("full", "mini", "single"), Settings.rates, strict=True
            )
        )
        return Settings(Line(rows, noise, controls.seed()), size, epochs, (full, mini, single))


def verdict(result: Comparison) -> str:
    def cost(run: Run) -> str:
        if run.diverged:
            return "**diverges**"
        if run.gaps[-1] > run.gaps[0]:
            return "**ends worse than it began**"
        return (
            f"reads **{run.arrival:,}**" if run.arrival else f"needs **over {result.costs[-1]:,}**"
        )

    if all(run.diverged for run in result.runs):
        return "All three runs **diverge**. Lower the rates, under *More settings*."
    full, mini, single = map(cost, result.runs)
    unit = " rows" if result.runs[0].gaps[-1] <= result.runs[0].gaps[0] else ""
    closest = NAMES[np.nanargmin([run.gaps[-1] for run in result.runs])].lower()
    return (
        f"To get {1 - ARRIVED:.0%} of the way down, the full batch "
        f"{full}{unit}, the mini-batch run {mini}, and the single-row run {single}. Closest after "
        f"{count(result.settings.epochs, 'epoch')}: {closest}."
    )


def show(result: Comparison) -> None:
    clock = player("Rows seen", result.costs)
    weights = np.array([run.weights for run in result.runs])
    gaps = np.array([run.gaps for run in result.runs])
    main, side = st.columns([3, 2])
    with main:
        _map(result, clock)
    with side:
        chart(
            "Training error above the best fit's",
            Axis("Rows seen", limits=(0, None)),
            shared.gap_axis(gaps),
            curves(clock, dict(zip(NAMES, gaps, strict=True)), COLOURS, legend=False),
            alt="Each run's gap to the least training error, against the rows that it has seen.",
            clock=clock,
        )
        model = result.settings.line.model
        x, y = model.X[:MOST_DOTS, 0], model.y[:MOST_DOTS]
        ends, each = (x.min(), x.max()), looks(NAMES, COLOURS)
        chart(
            "Lines that those weights draw",
            Axis("x"),
            Axis("y", limits=(y.min() - 1, y.max() + 1)),
            [
                points(x, y, size=12, colour=GREY, opacity=0.6),
                shared.fitted_lines(clock, weights, ends, width=2, legend=False, **each),
            ],
            alt="The rows, and each run's line at the player's position.",
            clock=clock,
        )
    st.markdown(table([_row(name, run) for name, run in zip(NAMES, result.runs, strict=True)]))


def _map(result: Comparison, clock: Clock) -> None:
    fit, now = result.settings.line, clock.frames
    across, up, layers = shared.bowl(fit, (START + fit.best) / 2 + [0, 0.3], 1.9)
    for row, (run, name, colour) in enumerate(zip(result.runs, NAMES, COLOURS, strict=True)):
        w, b = run.weights.T
        steps = [f"{name}: {count(step, 'step')}" for step in run.steps]
        layers[1:1] = [  # The noisier runs go behind the calmer.
            line(w, b, width=1.7, colour=colour, series=name, since=now, legend=False),
            points(w, b, size=100, colour=colour, only=now),
            note(steps, corner="bottom left", row=2 - row, colour=colour, only=now),
        ]
    layers += [
        points(*result.runs[0].weights.T, size=30, colour=COLOURS[0], since=now),
        start_mark(*START),
        shared.best_fit(fit),
    ]
    chart(
        "Weights",
        across,
        up,
        layers,
        alt="A contour map of the training error, with the path of each run's two weights.",
        clock=clock,
        height=MAIN,
        true_aspect=True,
        legend=dict(zip(NAMES, COLOURS, strict=True)),
    )


def _row(name: str, run: Run) -> dict[str, str]:
    return {
        "Run": name,
        "Rows in a step": f"{run.batch_size:,}",
        "Rate η": number(run.rate),
        "Steps taken": f"{run.steps[-1]:,}",
        "Final gap": "diverged" if run.diverged else number(run.gaps[-1], 2),
    }


def explain(result: Comparison) -> None:
    full, mini, _ = (run.batch_size for run in result.runs)
    st.markdown(
        "We fit a line, $y = wx + b$, and the *gap* is how far its training error is above the "
        "best line's. That error is a mean over the rows, and so is its gradient. "
        "The mean over a random *batch* $B$ of $m$ rows is a cheap estimate of it:"
    )
    st.latex(
        r"(w, b) \gets (w, b) - \eta\, \frac{1}{m} \sum_{i \in B} \nabla (w x_i + b - y_i)^2"
        rf"\qquad m = {full},\ {mini} \text{{ or }} 1"
    )
    st.markdown(
        "Reading rows is the work, so the clock counts rows, not steps. Far from the best fit a "
        "rough direction is good enough, and many cheap steps beat one exact step. Close to it the "
        "roughness shows, which is why smaller batches get smaller rates. Descent on single rows "
        "is called *stochastic*. Mini-batches are the usual choice, since a computer reads "
        "several rows almost as fast as one."
    )


def _after_one_epoch(result: Comparison) -> str:
    full, _, single = result.runs
    return NAMES[0] if full.gaps[-1] < single.gaps[-1] else NAMES[2]


VIEW = View(
    question="Must every step read every row?",
    ask=settings,
    compute=batches.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [batches.run, train, LinearModel.batches, LinearModel.gradient],
    presets={
        "Many rows": {"rows": 1000, "epochs": 2},
        "The long run": {"rows": 50, "epochs": 10, "noise": 2.0},
        "One rate for all": {"full": 0.1, "mini": 0.1, "single": 0.1},
        "No noise": {"noise": 0.0},
    },
    predictions=[
        Prediction(
            "Each run may read the rows just once. Which ends closer to the best fit?",
            [NAMES[0], NAMES[2]],
            NAMES[2],
            {"epochs": 1},
            _after_one_epoch,
            lambda result: (
                f"The full batch spends it all on one exact step, and is left with a gap of "
                f"{number(result.runs[0].gaps[-1], 2)}. Single rows take "
                f"{result.runs[2].steps[-1]} rough steps, and get down to "
                f"{number(result.runs[2].gaps[-1], 2)}."
            ),
        )
    ],
)
