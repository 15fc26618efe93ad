"""One outlier under the squared and the Huber loss."""

import numpy as np
import streamlit as st

from core import Huber, Squared
from core.experiments.overfitting import outlier
from core.experiments.overfitting.outlier import LINE, Settings, Tug
from core.experiments.polynomials import predict
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.marks import line, points
from pages._ui.player import player
from pages._ui.text import number, tex
from pages._ui.theme import FIT, PINK, RED, TRAINING, TRUTH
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


def verdict(tug: Tug) -> str:
    squared, huber = tug.squared, tug.huber
    if not tug.settings.lift:
        return "No row is lifted, so neither line is dragged. Give the outlier some lift."
    if abs(huber.miss) <= tug.settings.delta:
        ending = "The outlier's miss is within δ, where the two losses are the same."
    else:
        ending = (
            f"That row does {squared.pull:.0%} of all the pulling under the squared loss, and "
            f"{huber.pull:.0%} under Huber's."
        )
    return (
        f"One row drags the squared-loss line by **{number(squared.drag, 2)}** and the Huber line "
        f"by **{number(huber.drag, 2)}**. {ending}"
    )


def show(tug: Tug) -> None:
    clock = player("Step", tug.steps)
    paths = np.array([tug.squared.coefficients, tug.huber.coefficients])
    ends = LINE.grid(2)
    main, side = st.columns([3, 2])
    with main:
        fits = [  # The first is wider, so both show where they coincide.
            line(ends, fit, series=name, colour=colour, only=clock.frames[:, None], width=width)
            for fit, name, colour, width in zip(
                predict(paths, ends), NAMES, COLOURS, (4.5, 2), strict=True
            )
        ]
        wild = tug.x[tug.outlier], tug.y[tug.outlier]
        chart(
            "Two fits",
            Axis("x"),
            Axis("y"),
            [
                line(ends, LINE.at(ends), series="True line", colour=TRUTH, dashed=True),
                *fits,
                points(tug.x, tug.y, series="Rows", colour=TRAINING, size=55),
                points(*wild, series="Outlier", colour=PINK, size=260, hollow=True),
            ],
            alt="Rows along a line, one outlier, and the line that each loss fits to them.",
            clock=clock,
            height=MAIN,
        )
    with side:
        losses = {"Squared": tug.squared.losses, "Huber": tug.huber.losses}
        chart(
            "Training loss",
            live.STEP,
            Axis("Mean loss", limits=(0, None)),
            live.curves(clock, losses, COLOURS.tolist()),
            alt="Each line's own loss against the step of gradient descent.",
            clock=clock,
        )
        names = [f"{name} {part}" for part in ("intercept", "slope") for name in NAMES]
        weights = paths.transpose(1, 2, 0).reshape(-1, len(names))
        live.weight_bars(clock, weights, names, colour=np.tile(COLOURS, 2), sideways=True)


def explain(tug: Tug) -> None:
    delta = tug.settings.delta
    st.latex(
        rf"\text{{Huber}}(e) = \begin{{cases}} e^2 & |e| \le {tex(delta)} \\ "
        rf"{tex(2 * delta)}\,|e| - {tex(delta**2)} & |e| > {tex(delta)} \end{{cases}}"
    )
    st.markdown(
        "A row pulls on the line with the slope of its loss. Under the squared loss, twice the "
        "miss pulls twice as hard, without limit. The Huber loss goes straight beyond δ, so no row "
        f"can pull harder than 2δ = {number(2 * delta)}, however far away it is.\n\n"
        "The *drag* is how far lifting the row moves a line, as a root mean square over x. Both "
        f"lines are trained by gradient descent at the rate η = {outlier.RATE}."
    )
    misses = np.linspace(-4, 4, 81) * delta
    costs = [fit.loss.value(misses, 0.0) for fit in (tug.squared, tug.huber)]
    chart(
        "What a miss costs",
        Axis("Miss e"),
        Axis("Loss"),
        [line(misses, costs, series=NAMES[:, None], colour=COLOURS[:, None])],
        alt="The Huber loss follows the squared loss's parabola up to δ, then goes straight.",
    )


VIEW = View(
    question="Can one row ruin a fit?",
    ask=ask,
    compute=outlier.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [Squared, Huber, outlier.train, outlier.run],
    presets={
        "Further out": {"lift": 20.0},
        "In the middle": {"place": 0.0},
        "δ too wide": {"delta": 10.0},
        "Outvoted": {"rows": 100},
    },
)
