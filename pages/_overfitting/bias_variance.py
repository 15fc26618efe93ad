"""Bias and variance: the same model, fitted to one data set after another."""

import numpy as np
import streamlit as st

from core.experiments.overfitting import bias_variance
from core.experiments.overfitting.bias_variance import (
    DEGREES,
    RESAMPLES,
    SHOWN,
    Decomposition,
    Settings,
)
from pages._ui import controls
from pages._ui.charts import MAIN, chart
from pages._ui.marks import line
from pages._ui.player import player
from pages._ui.text import number, tex
from pages._ui.theme import BLUE, PINK, SKY, VALIDATION
from pages._ui.view import View

from . import shared


def ask() -> Settings:
    degree = shared.ask_degree(Settings.degree, len(DEGREES))
    rows, noise = shared.ask_rows_and_noise()
    lam = shared.ask_l2()
    with controls.more():
        return Settings(shared.ask_samples(rows, noise), degree, lam)


def verdict(split: Decomposition) -> str:
    bias, variance = split.squared_bias[split.chosen], split.variance[split.chosen]
    bias_text = number(bias, 2) if bias > 1e-5 else "almost 0"
    lead = (
        "**More bias than variance:** the fits tend to miss in the same way."
        if bias > variance
        else "**More variance than bias:** each fit follows its own noise."
    )
    return (
        f"{lead} At degree {split.settings.degree}, bias² is {bias_text} and variance is "
        f"{number(variance, 2)}. Their sum is least at degree {split.best_degree}."
    )


def show(split: Decomposition) -> None:
    samples = split.settings.samples
    clock = player("Degree", DEGREES, rest=split.chosen)
    main, side = st.columns([3, 2])
    with main:
        some = line(
            split.grid,
            split.some_fits,
            series=f"{SHOWN} of the fits",
            group=np.arange(SHOWN)[:, None],
            only=clock.frames[:, None, None],
            colour=SKY,
            width=1.2,
            opacity=0.7,
        )
        mean = shared.moving_fit(clock, split.grid, split.mean_fits, "Their average")
        chart(
            f"Fits to {RESAMPLES} data sets",
            *shared.plane(samples),
            [some, mean, shared.true_curve(samples)],
            alt="Fits to separate data sets, their average, and the true curve.",
            clock=clock,
            height=MAIN,
        )
    with side:
        parts = {"Bias²": split.squared_bias, "Variance": split.variance, "Total": split.error}
        colours = (PINK, BLUE, VALIDATION)
        shared.error_chart(clock, shared.DEGREE, parts, samples.noise, colours=colours, depth=0.01)
        shared.weight_chart(clock, split.typical_weights, DEGREES, "Typical weights")


def explain(split: Decomposition) -> None:
    samples, at = split.settings.samples, split.chosen
    st.latex(
        rf"\underbrace{{{tex(split.error[at])}}}_{{\text{{error}}}}"
        rf" = \underbrace{{{tex(round(split.squared_bias[at], 6))}}}_{{(\bar f - f)^2}}"
        rf" + \underbrace{{{tex(split.variance[at])}}}_{{(\hat f - \bar f)^2}}"
        rf" + \underbrace{{{tex(samples.noise**2)}}}_{{\text{{noise}}^2}}"
    )
    st.markdown(
        f"The same {samples.rows} values of x are measured {RESAMPLES} times with new noise, in "
        "mirrored pairs so that luck cancels in the average. "
        r"Each data set gets its own fit $\hat f$. *Bias* is how far their average $\bar f$ lies "
        r"from the true curve $f$. *Variance* is how far the fits lie from their average. Both "
        "are squared and averaged over x.\n\n"
        "A higher degree trades bias for variance, and a penalty trades it back. More rows cut "
        "the variance at no such price. Nothing removes the noise."
    )


VIEW = View(
    question="Is it bias, or variance?",
    ask=ask,
    compute=bias_variance.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [bias_variance.run],
    presets={
        "Too stiff": {"degree": 1},
        "Too loose": {"degree": 12},
        "Calmed by L2": {"degree": 12, "lam": 0.001},
        "More rows": {"degree": 12, "rows": 100},
    },
)
