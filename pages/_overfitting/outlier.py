"""One outlier under the squared and the Huber loss."""

import numpy as np
import streamlit as st

from core import Huber, Squared
from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import FIT, PINK, RED, TRAINING, TRUTH
from core.charts.marks import line, points
from core.experiments.overfitting import outlier
from core.experiments.overfitting.outlier import LINE, Comparison, Settings
from core.experiments.polynomials import predict
from core.wording import number
from pages._ui import controls, live
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

NAMES, COLOURS = np.array(["Squared", "Huber"]), np.array([RED, FIT])


def ask() -> Settings:
    lift = controls.slider("Outlier's lift", "lift", Settings.lift, -20.0, 20.0, 1.0, format="%d")
    place = controls.slider("Outlier's x", "place", Settings.place, -1.0, 1.0, 0.1)
    delta = controls.ladder("Huber's δ", "delta", Settings.delta, controls.decades(0.1, 30, (1, 3)))
    rows, noise = shared.ask_rows_and_noise()
    with controls.more():
        return Settings(lift, place, delta, rows, noise, controls.seed())


def verdict(run: Comparison) -> str:
    squared, huber = run.squared, run.huber
    if not run.settings.lift:
        return "No point is lifted, so neither line is moved. Give the outlier some lift."
    if abs(huber.residual) <= run.settings.delta:
        ending = "The outlier's residual is within δ, where the two losses are the same."
    else:
        ending = (
            f"That point does {squared.influence:.0%} of all the pulling under the squared loss, "
            f"and {huber.influence:.0%} under Huber's."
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
    wild = run.x[run.outlier], run.y[run.outlier]
    fits = Chart(
        "Two fits",
        Axis("x"),
        Axis("y"),
        [
            line(ends, LINE.at(ends), series="True line", colour=TRUTH, dashed=True),
            *lines,
            points(run.x, run.y, series="Training set", colour=TRAINING, size=55),
            points(*wild, series="Outlier", colour=PINK, size=260, hollow=True),
        ],
        alt="Points along a line, one outlier, and the line that each loss fits to them.",
    )
    curves = {"Squared": run.squared.losses, "Huber": run.huber.losses}
    losses = Chart(
        "Training loss",
        live.STEP,
        Axis("Mean loss", limits=(0, None)),
        live.curves(clock, curves, COLOURS.tolist()),
        alt="Each line's own loss against the step of gradient descent.",
    )
    names = [f"{name} {part}" for part in ("intercept", "slope") for name in NAMES]
    weights = paths.transpose(1, 2, 0).reshape(-1, len(names))
    bars = live.weight_chart(clock, weights, names, colour=np.tile(COLOURS, 2), sideways=True)
    return Picture(clock, fits, side=[losses, bars], below=[_loss_shapes(run)])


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
    st.markdown(
        "A point pulls on the line with the slope of its loss. Under the squared loss, twice the "
        "residual pulls twice as hard, without limit. The Huber loss is straight beyond δ, so none "
        f"can pull harder than 2δ = {number(2 * delta)}, however far away it is.\n\n"
        "How far the lift moves a line is measured as a root mean square over x. Both "
        f"lines are trained by gradient descent at the rate η = {outlier.RATE}."
    )


VIEW = View(
    question="Can one row ruin a fit?",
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
        "Outvoted": {"rows": 100},
    },
)
