"""The cloud of gradient estimates, which tightens as the batch grows."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import BLUE, GREEN, GREY, INK, RED
from core.charts.live import followed
from core.charts.maps import origin_lines, square
from core.charts.marks import arrows, line, points, segments
from core.experiments.stochastic import cloud
from core.experiments.stochastic.cloud import DRAWS, SIZES, Cloud, Settings
from core.experiments.stochastic.line import Line
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.text import tex
from pages._ui.view import View

from . import shared

DOTS, SPOKES = 200, 25


def settings() -> Settings:
    distance = controls.ladder(
        "Distance from the best fit",
        "distance",
        Settings.distance,
        [0.0, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0],
        help="As a share of the way from the best fit to the start in the first view.",
    )
    noise = shared.noise()
    with controls.more():
        fit = Line(shared.rows(), noise, controls.seed())
    size = controls.played("batch", Settings.batch_size, [*SIZES, fit.rows])
    return Settings(fit, size, distance)


def verdict(result: Cloud) -> list[str]:
    facts = zip(result.sizes, result.spreads, result.uphill.sum(axis=1), strict=True)
    return [_sentence(result, *each) for each in facts]


def _sentence(result: Cloud, size: int, spread: float, uphill: int) -> str:
    batches = f"batches of {count(size, 'example')}"
    if size == result.settings.line.rows:
        return f"A batch of all {size:,} examples gives the true gradient every time."
    if spread < 1e-9:
        return (
            "With no noise, the best fit suits every example. So every batch agrees that the "
            "gradient is **0**."
        )
    if not result.length:
        return (
            f"At the best fit the true gradient is 0, yet {batches} typically give one of "
            f"length **{number(spread, 2)}**. Any step from here goes uphill."
        )
    return (
        f"The true gradient is {number(result.length, 2)} long, and {batches} typically differ "
        f"from it by **{number(spread, 2)}**. Of {DRAWS:,} such batches, **{uphill}** would send "
        "the step uphill."
    )


def readings(result: Cloud) -> dict[str, object]:
    at = result.chosen
    return {
        "Length of the true gradient": result.length,
        "Batch size": result.sizes[at],
        "Typical error": result.spreads[at],
        "Batches drawn": DRAWS,
        "Batches that step uphill": result.uphill[at].sum(),
    }


def picture(result: Cloud) -> Picture:
    sizes, across = result.sizes, Axis("Examples in a batch", "log")
    labels = [f"Batch of {size:,}" for size in sizes]
    clock = Clock("Batch size", sizes, labels=labels, rest=result.chosen, key="batch")
    spreads = Chart(
        "Typical error",
        across,
        Axis("Distance", limits=(0, None)),
        [
            line(sizes, result.expected_spreads, colour=GREY, series="By the formula"),
            points(sizes, result.spreads, size=25, series="Measured"),
            points(sizes, result.spreads, size=110, only=clock.frames),
        ],
        alt="The spread of the estimates against the batch size, beside its formula.",
    )
    shares = 100 * result.uphill.mean(axis=1)
    uphill = Chart(
        "Steps that would go uphill",
        across,
        Axis("% of batches", limits=(0, max(1.1 * shares.max(), 10))),
        followed(clock, shares, 110, colour=RED),
        alt="The share of batches whose step would raise the training error.",
    )
    return Picture(clock, _cloud(result, clock), side=[spreads, uphill])


def _cloud(result: Cloud, clock: Clock) -> Chart:
    x, y = np.moveaxis(result.estimates[:, :DOTS], 2, 0)
    now, gradient = clock.frames[:, None], result.gradient
    radius = max(1.2 * result.spreads[0], 0.8 * result.length, 1e-3)
    centre = 0.8 * gradient
    spokes = x[:, :SPOKES], y[:, :SPOKES]
    true = {"x": gradient[0], "y": gradient[1]}
    kinds = result.uphill[:, :DOTS].astype(int)
    names, colours = np.array(["One batch", "Steps uphill"]), np.array([BLUE, RED])
    return Chart(
        f"{DOTS} gradients",
        *square((centre[0], centre[1]), radius, ("∂L/∂w", "∂L/∂b")),
        [
            *origin_lines(),
            segments(0, 0, *spokes, width=1, colour=GREY, opacity=0.4, only=now, data={}),
            points(
                x, y, size=26, opacity=0.6, series=names[kinds], colour=colours[kinds], only=now
            ),
            *arrows(0, 0, *gradient, colour=INK, series="True gradient", data=true),
            points(*gradient, size=30, colour=INK, tip="the true gradient"),
            points(
                x.mean(axis=1),
                y.mean(axis=1),
                size=200,
                hollow=True,
                colour=GREEN,
                series="Mean of the dots",
                only=clock.frames,
            ),
        ],
        alt="An arrow for the true gradient, among dots for the gradients of random batches.",
        true_aspect=True,
    )


def explain(result: Cloud) -> None:
    (w, b), at = result.weights, result.chosen
    n, m, single = result.sizes[-1], result.sizes[at], result.expected_spreads[0]
    glossary.prose(
        f"The line is held still, at w = {number(w)} and b = {number(b)}. Each dot is the tip of "
        "the gradient from one random batch, and the player sets the batch size. "
        "Every example is equally likely to be drawn, so on "
        "average the estimate is exactly right. If one example's gradient has a typical error of "
        "$s$, then the mean of $m$ of the $n$ examples has one of"
    )
    st.latex(
        r"\frac{s}{\sqrt{m}} \sqrt{\frac{n - m}{n - 1}} = "
        rf"\frac{{{tex(round(single, 9))}}}{{\sqrt{{{m}}}}} \sqrt{{\frac{{{n} - {m}}}{{{n} - 1}}}} "
        r"= "
        f"{tex(round(result.expected_spreads[at], 9))}"
    )
    glossary.prose(
        "So four times the work gives only about half the noise. Near the best fit the true "
        "gradient is small, but noisy examples still disagree with one another, and more and more "
        "steps go the wrong way. *Noise floor* shows what follows from that."
    )


VIEW = View(
    question="How wrong is one batch's gradient?",
    ask=settings,
    compute=cloud.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [Line.row_gradients, Line.variance_share, cloud.run],
    presets={
        "One example": {"batch": 1},
        "Far away": {"distance": 1.0, "batch": 16},
        "Nearly there": {"distance": 0.02},
        "At the best fit": {"distance": 0.0},
    },
)
