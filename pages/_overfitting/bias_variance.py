"""Bias and variance: the same model, fitted to one data set after another."""

import numpy as np
import streamlit as st

from core.charts import Chart, Clock, Picture
from core.charts.colours import BLUE, PINK, SKY, VALIDATION
from core.charts.marks import line
from core.experiments.overfitting import bias_variance
from core.experiments.overfitting.bias_variance import (
    DEGREES,
    RESAMPLES,
    SHOWN,
    Decomposition,
    Settings,
)
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.text import tex
from pages._ui.view import View

from . import shared


def ask() -> Settings:
    degree = controls.played("degree", Settings.degree, DEGREES.tolist())
    rows, noise = shared.ask_rows_and_noise()
    lam = shared.ask_l2()
    with controls.more():
        return Settings(shared.ask_samples(rows, noise), degree, lam)


def verdict(split: Decomposition) -> list[str]:
    def sentence(degree: int, bias: float, variance: float) -> str:
        lead = (
            "**More bias than variance:** the fits tend to be wrong in the same way."
            if bias > variance
            else "**More variance than bias:** each fit follows its own noise."
        )
        return (
            f"{lead} At degree {degree}, bias² is {number(bias, 2) if bias > 1e-5 else 'almost 0'} "
            f"and variance is {number(variance, 2)}. Their sum is least at degree "
            f"{split.best_degree}."
        )

    return list(map(sentence, DEGREES.tolist(), split.squared_bias, split.variance))


def readings(split: Decomposition) -> dict[str, object]:
    degree = split.settings.degree
    return {
        "Degree": degree,
        "Squared bias": split.squared_bias[degree - 1].round(15),
        "Variance": split.variance[degree - 1],
        "Best degree": split.best_degree,
    }


def picture(split: Decomposition) -> Picture:
    samples = split.settings.samples
    clock = Clock("Degree", DEGREES, rest=split.settings.degree - 1, key="degree")
    some = line(
        split.grid,
        split.some_fits,
        series=f"{SHOWN} of the fits",
        group=np.arange(SHOWN)[:, None],
        only=clock.frames[:, None, None],
        colour=SKY,
        width=1.2,
        opacity=0.5,
    )
    mean = shared.moving_fit(clock, split.grid, split.mean_fits, f"Average of all {RESAMPLES}")
    fits = Chart(
        f"Fits to {RESAMPLES} data sets",
        *shared.plane(shared.board(samples)),
        [some, mean, shared.true_curve(samples)],
        alt="Fits to separate data sets, their average, and the true curve.",
    )
    parts = {"Bias²": split.squared_bias, "Variance": split.variance, "Total": split.error}
    errors = shared.error_chart(
        clock, shared.DEGREE, parts, samples.noise, colours=(PINK, BLUE, VALIDATION), depth=0.01
    )
    return Picture(clock, fits, side=[errors])


def explain(split: Decomposition) -> None:
    samples, at = split.settings.samples, split.settings.degree - 1
    st.latex(
        rf"\underbrace{{{tex(split.error[at])}}}_{{\text{{error}}}}"
        rf" = \underbrace{{{tex(round(split.squared_bias[at], 6))}}}_{{(\bar f - f)^2}}"
        rf" + \underbrace{{{tex(split.variance[at])}}}_{{(\hat f - \bar f)^2}}"
        rf" + \underbrace{{{tex(samples.noise**2)}}}_{{\text{{noise}}^2}}"
    )
    glossary.prose(
        f"The same {samples.rows} values of x are measured {RESAMPLES} times with new noise, in "
        "mirrored pairs so that luck cancels in the average. "
        r"Each data set gets its own fit $\hat f$. *Bias* is how far their average $\bar f$ lies "
        "from the true curve $f$. *Variance* is how far the fits lie from their average. Both are "
        "squared and averaged over x.\n\n"
        "A higher degree lowers the bias and raises the variance, and regularization does the "
        "opposite. More points lower the variance and add no bias. Nothing removes the noise."
    )


VIEW = View(
    question="Is it bias, or variance?",
    ask=ask,
    compute=bias_variance.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [bias_variance.run],
    presets={
        "High bias": {"degree": 1},
        "High variance": {"degree": 12},
        "With ridge (L2)": {"degree": 12, "lam": 0.001},
        "More points": {"degree": 12, "rows": 100},
    },
)
