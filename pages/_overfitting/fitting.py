"""The main lesson: underfit, good fit and overfit, by degree or by step."""

import streamlit as st

from core.experiments.overfitting import fitting
from core.experiments.overfitting.fitting import Descent, Diagnosis, Fits, Settings
from core.experiments.overfitting.samples import VALIDATION_ROWS, exact_fit
from core.solvers.stacks import Directions
from pages._ui import controls
from pages._ui.marks import note
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import count, number, penalty_tex
from pages._ui.view import View

from . import shared
from .shared import error_text

EIGHT_ROWS = {"curve": "sin x", "rows": 8, "noise": 0.1, "degree": 8, "seed": 11}


def ask() -> Settings:
    degree = shared.ask_degree(Settings.degree)
    rows, noise = shared.ask_rows_and_noise()
    penalty = controls.penalty("None", 1e-3, shared.LAMS)
    play = controls.choice("Play", "play", "Degree", ["Degree", "Training"])
    with controls.more():
        return Settings(shared.ask_samples(rows, noise), degree, penalty, play == "Training")


def verdict(fits: Fits) -> str:
    if fits.descent:
        return _descent_verdict(fits, fits.descent)
    own, plain, at = fits.by_degree, fits.unpenalised, fits.chosen
    facts = (
        f"**{fits.diagnosis.value}.** Degree {fits.settings.degree} has training error "
        f"{error_text(own.training[at])} and validation error {error_text(own.validation[at])}, "
        f"and its largest weight is {number(own.largest_weights[at])}."
    )
    if fits.settings.penalty.lam:
        return (
            f"{facts} Without the penalty the validation error is "
            f"{error_text(plain.validation[at])} and the largest weight "
            f"{number(plain.largest_weights[at])}."
        )
    if at == plain.best:
        return f"{facts} No other degree does better on the validation rows."
    return (
        f"{facts} Degree {plain.best + 1} does best on the validation rows, with "
        f"{error_text(plain.validation[plain.best])}."
    )


def _descent_verdict(fits: Fits, descent: Descent) -> str:
    steps, errors, best = descent.sweep.values, descent.sweep.validation, descent.sweep.best
    end = (
        f"After {number(steps[-1], 2)} steps the validation error is {error_text(errors[-1])}, and "
        f"the largest weight is {number(descent.sweep.largest_weights[-1])} (the exact fit's is "
        f"{number(fits.by_degree.largest_weights[fits.chosen])})."
    )
    if errors[-1] <= fitting.CLOSE * errors[best]:
        return f"**Stopping early would gain little.** {end}"
    return (
        f"**Longer training overfits.** {end} The error was least, {error_text(errors[best])}, "
        f"near step {number(steps[best], 2)}."
    )


def show(fits: Fits) -> None:
    samples = fits.settings.samples
    if fits.descent:
        sweep = fits.descent.sweep
        clock, across = player("Step", sweep.values), shared.log_axis("Step", sweep.values)
    else:
        sweep = fits.by_degree
        clock, across = player("Degree", sweep.values, rest=fits.chosen), shared.DEGREE
    errors = {"Training": sweep.training, "Validation": sweep.validation}
    readings = [
        f"Training error {error_text(training)} · validation error {error_text(validation)}"
        for training, validation in zip(*errors.values(), strict=True)
    ]
    x = samples.grid()

    main, side = st.columns([3, 2])
    with main:
        layers = [shared.moving_fit(clock, x, sweep.curves(x)), note(readings, only=clock.frames)]
        shared.fit_chart("Fit", samples, layers, clock)
    with side:
        shared.error_chart(clock, across, errors, samples.noise)
        degrees = fits.settings.degree if fits.descent else sweep.values
        shared.weight_chart(clock, sweep.weights, degrees)


def explain(fits: Fits) -> None:
    settings, penalty = fits.settings, fits.settings.penalty
    cost = penalty_tex(penalty, r"\sum_k |w_k|", r"\sum_k w_k^2")
    rows = settings.samples.rows
    st.latex(shared.data_latex(settings.samples))
    st.latex(
        rf"L = \frac{{1}}{{{rows}}} \sum_{{i=1}}^{{{rows}}} \Big(b + "
        rf"\sum_{{k=1}}^{{{settings.degree}}} w_k x_i^k - y_i\Big)^2 {cost}"
    )
    tie = " Many curves pass through every row; this is the one with the smallest weights."
    st.markdown(
        f"The fit has {count(settings.degree + 1, 'number')} to choose and sees {rows} rows."
        f"{tie if fits.interpolates and settings.degree >= rows else ''} With too few numbers it "
        "cannot follow the curve. With too many it follows the noise too, using huge weights that "
        "almost cancel. A *penalty* charges for their size: L2 adds λ Σ w² to the loss, L1 adds "
        f"λ Σ |w|, and Elastic half of each. The *validation error* is measured on "
        f"{VALIDATION_ROWS} rows that the fit never saw. On average it cannot go below noise² = "
        f"{number(settings.samples.noise**2)}."
    )
    st.markdown(_descent_words(fits, fits.descent) if fits.descent else _EXACT)


_EXACT = "Each fit here is solved exactly. Set *Play* to *Training* to see gradient descent try."


def _descent_words(fits: Fits, descent: Descent) -> str:
    opening = f"Gradient descent starts from zero weights, at the rate η = {number(descent.lr, 2)}."
    if descent.condition > 100:
        opening += (
            " It learns the broad shape first and the wiggles last, because the loss bends "
            f"{number(descent.condition, 2)} times as sharply in one direction as in another."
        )
    if descent.long_run_weight is None:
        return (
            f"{opening} An L1 penalty allows no short cut, so this run takes "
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
    show=show,
    explain=explain,
    sources=lambda _: [fitting.sweep_degrees, exact_fit, fitting.descend, Directions],
    presets={
        "Underfit": {"degree": 1},
        "Good fit": {"degree": 3},
        "Degree 8, 8 rows": EIGHT_ROWS,
        "Rescued by L2": EIGHT_ROWS | {"penalty": "L2", "lam": 0.003},
        "Watch it train": {"play": "Training"},
    },
    predictions=[
        Prediction(
            "Degree 12 overfits 14 rows. What does it do with 100 rows?",
            [diagnosis.value for diagnosis in Diagnosis],
            Diagnosis.GOOD.value,
            {"rows": 100},
            lambda fits: fits.diagnosis.value,
            lambda fits: (
                "Thirteen numbers cannot chase the noise of 100 rows. The validation error is "
                f"{error_text(fits.by_degree.validation[fits.chosen])}, and the best degree's is "
                f"{error_text(fits.by_degree.validation.min())}."
            ),
        ),
        Prediction(
            "The exact degree-8 fit to 8 rows has weights in the hundreds. How large are they "
            f"after {fitting.LONG_RUN:,} steps of gradient descent?",
            ["Below 10", "10 to 100", "Above 100"],
            "Below 10",
            EIGHT_ROWS | {"play": "Training"},
            lambda fits: ["Below 10", "10 to 100", "Above 100"][
                sum(_long_run_weight(fits) > edge for edge in (10, 100))
            ],
            lambda fits: (
                f"The largest is {number(_long_run_weight(fits))}, against "
                f"{number(fits.by_degree.largest_weights[fits.chosen])} for the exact fit. Descent "
                "is so slow to learn the wiggles that any real run stops early."
            ),
        ),
    ],
)
