"""One outlier under the squared and the Huber loss."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core import Huber, Squared
from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import FIT, PINK, RED, TRAINING, TRUTH
from core.charts.handles import Board, DataPoints
from core.charts.marks import line, points
from core.experiments.overfitting import outlier
from core.experiments.overfitting.outlier import LINE, Comparison, Settings
from core.experiments.polynomials import predict
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.handles import POINTS, edited_points
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

NAMES, COLOURS = np.array(["Squared", "Huber"]), np.array([RED, FIT])


def ask() -> Settings:
    lift = controls.slider(
        "Outlier's lift", "lift", Settings.lift, -20.0, 20.0, 1.0, format="%d", forgets=POINTS
    )
    place = controls.slider("Outlier's x", "place", Settings.place, -1.0, 1.0, 0.1, forgets=POINTS)
    delta = controls.ladder("Huber's δ", "delta", Settings.delta, controls.decades(0.1, 30, (1, 3)))
    rows, noise = shared.ask_rows_and_noise()
    with controls.more():
        settings = Settings(lift, place, delta, rows, noise, controls.seed(forgets=POINTS))
    return replace(settings, edited=edited_points(_board(settings)))


def _board(settings: Settings) -> Board:
    """Room for the generated points, and to drag one a little further."""
    _, y, wild = settings.generated()
    heights = np.append(y, y[wild] + settings.lift)
    return Board((LINE.low, LINE.high), (np.floor(heights.min()) - 2, np.ceil(heights.max()) + 2))


def verdict(run: Comparison) -> str:
    squared, huber = run.squared, run.huber
    if not run.settings.lift and not run.settings.edited:
        return "No point is lifted, so neither line is moved. Drag one far from the line."
    if abs(huber.residual) <= run.settings.delta:
        ending = "The outlier's residual is within δ, where the two losses are the same."
    else:
        ending = (
            f"That point has {squared.influence:.0%} of all the influence under the squared loss, "
            f"and {huber.influence:.0%} under the Huber loss."
        )
    return (
        f"By the end of training, one point has moved the squared-loss line by "
        f"**{number(squared.shift, 2)}** and the Huber line by **{number(huber.shift, 2)}**. "
        f"{ending}"
    )


def readings(run: Comparison) -> dict[str, object]:
    return {
        "Shift of the squared-loss line": run.squared.shift,
        "Shift of the Huber line": run.huber.shift,
        "The outlier's influence under the squared loss": run.squared.influence,
        "The outlier's influence under the Huber loss": run.huber.influence,
    }


def picture(run: Comparison) -> Picture:
    clock, ends = Clock("Step", run.steps), LINE.grid(2)
    paths = np.array([run.squared.coefficients, run.huber.coefficients])
    widths = 4.5, 2  # The first is wider, so both show where they coincide.
    lines = [
        line(ends, fit, series=name, colour=colour, only=clock.frames[:, None], width=width)
        for fit, name, colour, width in zip(
            predict(paths, ends), NAMES, COLOURS, widths, strict=True
        )
    ]
    wild, board = (run.x[run.outlier], run.y[run.outlier]), _board(run.settings)
    fits = Chart(
        "Two fits",
        *shared.plane(board),
        [
            line(ends, LINE.at(ends), series="True line", colour=TRUTH, dashed=True),
            *lines,
            points(run.x, run.y, series="Training set", colour=TRAINING, size=95),
            points(*wild, series="Outlier", colour=PINK, size=380, hollow=True),
        ],
        alt="Points along a line, one outlier, and the line that each loss fits to them.",
        points=DataPoints(board, np.column_stack([run.x, run.y])),
    )
    curves = {"Squared": run.squared.losses, "Huber": run.huber.losses}
    losses = Chart(
        "Training loss",
        live.STEP,
        Axis("Mean loss", limits=(0, None)),
        live.curves(clock, curves, COLOURS.tolist()),
        alt="Each line's own loss against the step of gradient descent.",
    )
    return Picture(clock, fits, side=[_loss_shapes(run), losses])


def _loss_shapes(run: Comparison) -> Chart:
    residuals = np.linspace(-4, 4, 81) * run.settings.delta
    costs = [fit.loss.value(residuals, 0.0) for fit in (run.squared, run.huber)]
    return Chart(
        "What a residual costs",
        Axis("Residual e"),
        Axis("Loss"),
        [line(residuals, costs, series=NAMES[:, None], colour=COLOURS[:, None])],
        alt="The Huber loss follows the squared loss's parabola up to δ, then goes straight.",
    )


def explain(run: Comparison) -> None:
    delta = run.settings.delta
    st.latex(
        rf"\text{{Huber}}(e) = \begin{{cases}} e^2 & |e| \le {tex(delta)} \\ "
        rf"{tex(2 * delta)}\,|e| - {tex(delta**2)} & |e| > {tex(delta)} \end{{cases}}"
    )
    glossary.prose(
        "A point's influence on the line is the size of the derivative of its loss. Under the "
        "squared loss, twice the residual has twice the influence, without limit. The Huber loss "
        f"is straight beyond δ, so no outlier has more influence than 2δ = {number(2 * delta)}, "
        "however far away it is.\n\n"
        "How far a line moves is measured as a root mean square over x. Once you edit the points, "
        "the outlier is the one furthest from the Huber line, and each line is compared with a fit "
        "without it. Both lines are trained by gradient descent at the learning rate η = "
        f"{outlier.RATE}."
    )


VIEW = View(
    question="Can one point ruin a fit?",
    ask=ask,
    compute=outlier.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [Squared, Huber, outlier.train, outlier.run],
    presets={
        "Further out": {"lift": 20.0},
        "In the middle": {"place": 0.0},
        "δ too wide": {"delta": 10.0},
        "More points": {"rows": 100},
    },
)
