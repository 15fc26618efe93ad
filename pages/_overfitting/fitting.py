"""The main lesson: underfit, good fit and overfit, by degree or by step."""

from dataclasses import replace

import numpy as np
import streamlit as st

from core.charts import Clock, Picture
from core.charts.colours import RED, VALIDATION
from core.charts.handles import DataPoints
from core.charts.marks import line, note, points
from core.experiments.overfitting import fitting
from core.experiments.overfitting.fitting import (
    GOOD_FIT,
    OVERFIT,
    UNDERFIT,
    Descent,
    Fits,
    Settings,
)
from core.experiments.overfitting.sweeps import DEGREES, sweep_degrees
from core.experiments.polynomials import VALIDATION_POINTS, fit
from core.solvers.stacks import Directions
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.handles import edited_points
from pages._ui.predictions import Prediction
from pages._ui.text import penalty_tex
from pages._ui.view import View

from . import shared
from .shared import beyond_rounding, error_text

EIGHT_ROWS = {"curve": "sin x", "rows": 8, "noise": 0.1, "degree": 8, "seed": 11}
LATE_RISE = 1.2
"""Training has overfitted if it ends with this many times its least validation error."""


def ask() -> Settings:
    descend = controls.choice("Play", "play", "Degree", ["Degree", "Training"]) == "Training"
    if descend:
        degree = shared.ask_degree(Settings.degree)
    else:
        degree = controls.played("degree", Settings.degree, DEGREES.tolist())
    rows, noise = shared.ask_rows_and_noise()
    penalty = controls.penalty("None", 1e-3, shared.LAMS)
    with controls.more():
        samples = shared.ask_samples(rows, noise)
    samples = replace(samples, edited=edited_points(shared.board(samples)))
    return Settings(samples, degree, penalty, descend)


def _at(fits: Fits) -> int:
    return fits.settings.degree - 1


def verdict(fits: Fits) -> str | list[str]:
    if fits.descent:
        return _descent_verdict(fits, fits.descent)
    return [_degree_verdict(fits, at) for at in range(len(DEGREES))]


def _degree_verdict(fits: Fits, at: int) -> str:
    own, plain = fits.by_degree, fits.unpenalised
    diagnosis, untreated = fits.diagnoses[at], fits.unpenalised_diagnoses[at]
    heading = diagnosis
    if untreated == OVERFIT and own.validation[at] < plain.validation[at]:
        if diagnosis == GOOD_FIT:
            heading = "Good fit: regularization cures the overfitting"
        elif diagnosis == OVERFIT and own.validation[at] < plain.validation[at] / 2:
            heading = "Overfit, but much less so"
    facts = (
        f"**{heading}.** Degree {at + 1} has training error {error_text(own.training[at])} and "
        f"validation error {error_text(own.validation[at])}, and its largest weight is "
        f"{number(own.largest_weights[at])}."
    )
    if fits.settings.penalty.lam:
        return (
            f"{facts} Without the penalty the validation error is "
            f"{error_text(plain.validation[at])} and the largest weight "
            f"{number(plain.largest_weights[at])}."
        )
    if at != plain.best:
        return (
            f"{facts} Degree {plain.best + 1} does best on the validation set, with "
            f"{error_text(plain.validation[plain.best])}."
        )
    if diagnosis == OVERFIT:
        return f"{facts} It has fitted the noise, yet no other degree does better: add more points."
    return f"{facts} No other degree does better on the validation set."


def _descent_verdict(fits: Fits, descent: Descent) -> str:
    steps, errors, best = descent.sweep.values, descent.sweep.validation, descent.sweep.best
    end = (
        f"After {number(steps[-1], 2)} steps the validation error is {error_text(errors[-1])}, and "
        f"the largest weight is {number(descent.sweep.largest_weights[-1])} (the exact fit's is "
        f"{number(fits.by_degree.largest_weights[_at(fits)])})."
    )
    if errors[-1] <= LATE_RISE * errors[best]:
        return f"**Stopping early would gain little.** {end}"
    return (
        f"**Longer training overfits.** {end} The error was least, {error_text(errors[best])}, "
        f"near step {number(steps[best], 2)}."
    )


def readings(fits: Fits) -> dict[str, object]:
    exact, plain, at = fits.by_degree, fits.unpenalised, fits.settings.degree - 1
    if fits.descent:
        steps = fits.descent.sweep
        return {
            "Steps": steps.values[-1],
            "Validation error": steps.validation[-1],
            "Largest weight": steps.largest_weights[-1],
            "Largest weight of the exact fit": exact.largest_weights[at],
            "Least validation error": steps.validation[steps.best],
            "At step": steps.values[steps.best],
        }
    return {
        "Diagnosis": fits.diagnoses[at],
        "Degree": fits.settings.degree,
        "Training error": beyond_rounding(exact.training[at]),
        "Validation error": exact.validation[at],
        "Largest weight": exact.largest_weights[at],
        "Validation error with no penalty": plain.validation[at],
        "Largest weight with no penalty": plain.largest_weights[at],
        "Best degree with no penalty": plain.best + 1,
        "Its validation error": plain.validation[plain.best],
    }


def picture(fits: Fits) -> Picture:
    samples, x = fits.settings.samples, fits.settings.samples.grid()
    sweep = fits.descent.sweep if fits.descent else fits.by_degree
    errors = {"Training": sweep.training, "Validation": sweep.validation}
    if fits.descent:
        clock, across = Clock("Step", sweep.values), shared.log_axis("Step", sweep.values)
    else:
        clock, across = Clock("Degree", DEGREES, rest=_at(fits), key="degree"), shared.DEGREE
    layers = [
        points(
            *samples.validation(), series="Validation set", colour=VALIDATION, size=18, opacity=0.6
        )
    ]
    before = None
    if fits.settings.penalty.lam:
        plain = fits.unpenalised
        shown = np.full_like(clock.frames, _at(fits)) if fits.descent else clock.frames
        curves, before = plain.curves(x)[shown], plain.weights[shown, : sweep.weights.shape[1]]
        layers.append(
            line(
                x,
                curves,
                series="Before the penalty",
                colour=RED,
                width=1.5,
                only=clock.frames[:, None],
            )
        )
    layers.append(shared.moving_fit(clock, x, sweep.curves(x)))
    movable = DataPoints(shared.board(samples), np.transpose(samples.training()))
    if fits.descent:
        words = [
            f"Training error {error_text(training)} · validation error {error_text(validation)}"
            for training, validation in zip(*errors.values(), strict=True)
        ]
        layers.append(note(words, only=clock.frames))
    degrees = fits.settings.degree if fits.descent else DEGREES
    return Picture(
        clock,
        shared.fit_chart("Fit", samples, layers, size=95, points=movable),
        side=[
            shared.error_chart(clock, across, errors, samples.noise),
            shared.weight_chart(clock, sweep.weights, degrees, before),
        ],
    )


def explain(fits: Fits) -> None:
    settings, penalty = fits.settings, fits.settings.penalty
    cost = penalty_tex(penalty, r"\sum_k |w_k|", r"\sum_k w_k^2")
    rows = len(settings.samples.training()[0])
    st.latex(shared.data_latex(settings.samples))
    st.latex(
        rf"L = \frac{{1}}{{{rows}}} \sum_{{i=1}}^{{{rows}}} \Big(b + "
        rf"\sum_{{k=1}}^{{{settings.degree}}} w_k x_i^k - y_i\Big)^2 {cost}"
    )
    tie = " Many curves pass through every point; this is the one with the smallest weights."
    glossary.prose(
        f"The fit has {count(settings.degree + 1, 'parameter')} and a training set of {rows} "
        f"points.{tie if not penalty.lam and settings.degree >= rows else ''} With too few "
        "parameters it cannot follow the curve: that is underfitting. With too many it follows the "
        "noise too: that is overfitting. It then needs huge weights that almost cancel. "
        f"{_cancelling(fits)}\n\n"
        "Regularization adds a penalty for their size to the loss: ridge (L2) adds λ Σ w², lasso "
        "(L1) adds λ Σ |w|, and elastic net half of each. The validation error is measured on "
        f"{VALIDATION_POINTS} other points from the true curve, which the fit never saw. On "
        f"average it cannot go below noise² = {number(settings.samples.noise**2)}."
    )
    glossary.prose(_descent_words(fits, fits.descent) if fits.descent else _EXACT)


def _cancelling(fits: Fits) -> str:
    edge, coefficients = fits.settings.samples.truth.high, fits.by_degree.coefficients[_at(fits)]
    terms = coefficients * edge ** np.arange(len(coefficients))
    return (
        f"At degree {fits.settings.degree} and x = {edge:g}, the positive terms add up to "
        f"{number(terms[terms > 0].sum())} and the negative terms to "
        f"{number(terms[terms < 0].sum())}, for a prediction of {number(terms.sum())}."
    )


_EXACT = "Each fit here is solved exactly. Set *Play* to *Training* to see gradient descent try."


def _descent_words(fits: Fits, descent: Descent) -> str:
    opening = f"Gradient descent starts from w = 0, with learning rate {number(descent.lr, 2)}."
    if descent.condition > 100:
        opening += (
            " It learns the broad shape first and the fine detail last, because the loss bends "
            f"{number(descent.condition, 2)} times as sharply in one direction as in another."
        )
    if descent.long_run_weight is None:
        return (
            f"{opening} An L1 penalty has no formula for its steps, so this run takes "
            f"{fitting.WALKED_STEPS:,} steps one by one, and may stop short of the exact fit."
        )
    return (
        f"{opening} After {fitting.LONG_RUN:,} steps its largest weight is "
        f"{number(descent.long_run_weight)}. A formula gives the weights at any step, so the clock "
        "can run on a log scale to the very end."
    )


def _long_run_weight(fits: Fits) -> float:
    return (fits.descent and fits.descent.long_run_weight) or 0.0


VIEW = View(
    question="When does a better fit get worse?",
    ask=ask,
    compute=fitting.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [sweep_degrees, fit, fitting.diagnose, fitting.descend, Directions],
    presets={
        "Underfit": {"degree": 1},
        "Good fit": {"degree": 3},
        "Cured by ridge (L2)": {"penalty": "L2"},
        "Degree 8, 8 points": EIGHT_ROWS,
        "Watch it train": {"play": "Training"},
    },
    predictions=[
        Prediction(
            "Degree 12 overfits 14 points. What does it do with 100 points?",
            [UNDERFIT, GOOD_FIT, OVERFIT],
            GOOD_FIT,
            {"rows": 100},
            lambda fits: fits.diagnoses[_at(fits)],
            lambda fits: (
                "Thirteen parameters cannot fit the noise of 100 points. The validation error is "
                f"{error_text(fits.by_degree.validation[_at(fits)])}, and the best degree's is "
                f"{error_text(fits.by_degree.validation.min())}."
            ),
        ),
        Prediction(
            "The exact degree-8 fit to 8 points has weights in the hundreds. How large are they "
            f"after {fitting.LONG_RUN:,} steps of gradient descent?",
            ["Below 10", "10 to 100", "Above 100"],
            "Below 10",
            EIGHT_ROWS | {"play": "Training"},
            lambda fits: ["Below 10", "10 to 100", "Above 100"][
                sum(_long_run_weight(fits) > edge for edge in (10, 100))
            ],
            lambda fits: (
                f"The largest is {number(_long_run_weight(fits))}, against "
                f"{number(fits.by_degree.largest_weights[_at(fits)])} for the exact fit. Descent "
                "is so slow to learn the fine detail that any real run stops early."
            ),
        ),
    ],
)
