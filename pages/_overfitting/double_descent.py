"""Double descent: the error past the point where the fit passes through every point."""

import streamlit as st

from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import FIT, PINK
from core.charts.marks import line, rule
from core.experiments.overfitting import double_descent
from core.experiments.overfitting.double_descent import LAST_DEGREE, Descents, Settings
from core.solvers.stacks import Directions
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import tex
from pages._ui.view import View

from . import shared
from .shared import error_text

DAMPINGS = {"None": 0.0, "1/k": 1.0, "1/k²": 2.0}
FALL = 1.1
"""A first descent divides the validation error by more than this."""


def ask() -> Settings:
    rows, noise = shared.ask_rows_and_noise(most=double_descent.MAX_ROWS)
    lam = shared.ask_l2()
    hint = "Feature k is a wave that gets faster with k. It is multiplied by this."
    damping = controls.choice("Damping of feature k", "damping", "1/k", list(DAMPINGS), help=hint)
    with controls.more():
        return Settings(shared.ask_samples(rows, noise), lam, DAMPINGS[damping])


def verdict(run: Descents) -> str:
    def error_at(place: int) -> str:
        return f"{error_text(run.validation[place])} at degree {run.degrees[place]}"

    if run.peak is None:
        return (
            "**No clear rise and second fall.** The best small model has a validation error of "
            f"{error_at(run.best_small)}, and the largest has {error_at(-1)}."
        )
    falls_first = run.validation[0] > FALL * run.validation[run.best_small]
    lead = "Double descent" if falls_first else "A peak, then a descent"
    return (
        f"**{lead}.** The validation error goes from {error_at(run.best_small)} up to "
        f"{error_at(run.peak)}, then falls to {error_at(-1)}, with only "
        f"{run.settings.samples.rows} points."
    )


def readings(run: Descents) -> dict[str, object]:
    places = {"Best small model": run.best_small, "Peak": run.peak, "Largest model": -1}
    return {"Training points": run.settings.samples.rows} | {
        name: f"validation error {run.validation[at]} at degree {run.degrees[at]}"
        for name, at in places.items()
        if at is not None
    }


def picture(run: Descents) -> Picture:
    samples, clock = run.settings.samples, Clock("Degree", run.degrees)
    across = shared.log_axis("Degree", clock.values)
    threshold = rule(x=run.threshold, series="As many parameters as points", colour=PINK)
    errors = {"Training": run.training, "Validation": run.validation}
    fits = [shared.moving_fit(clock, run.grid, run.curves)]
    if run.peak is not None:
        name = f"Degree {run.degrees[run.peak]}"
        fits.insert(0, line(run.grid, run.curves[run.peak], series=name, colour=PINK, width=1.2))
    norms = Chart(
        "Size of the weights",
        across,
        Axis("‖w‖", "log"),
        [
            rule(x=run.threshold, colour=PINK),
            *live.curves(clock, {"‖w‖": run.norms}, [FIT], legend=False),
        ],
        alt="The length of the weight vector against the degree, both on log scales.",
    )
    return Picture(
        clock,
        shared.error_chart(clock, across, errors, samples.noise, marks=[threshold]),
        side=[shared.fit_chart("Fit", samples, fits), norms],
    )


def explain(run: Descents) -> None:
    settings = run.settings
    divisor = {0: "", 1: "/ k"}.get(round(settings.damping), "/ k^2")
    choice = (
        rf"\text{{with the penalty }} {tex(settings.lam)} \sum_k w_k^2"
        if settings.lam
        else r"\text{the best fit with the least } \sum_k w_k^2"
    )
    st.latex(rf"\hat f(x) = b + \sum_{{k=1}}^{{\text{{degree}}}} w_k\, T_k(x) {divisor}")
    st.latex(rf"\textstyle {choice}")
    glossary.prose(
        f"At degree {run.threshold} there are as many parameters as points, counting b. Just one "
        "curve passes through them all, however far it must bend. Past that there are many, and "
        "the one with the smallest weights is usually smoother.\n\n"
        "$T_k$ is the Chebyshev polynomial of degree k, a wave that gets faster with k. Damping "
        "makes fast waves cost more weight, so small weights mean a smooth curve. Without it, a "
        "huge model is flat, with a sharp peak at each point. A well-chosen penalty removes the "
        "peak."
    )


def _against_peak(run: Descents) -> str:
    exact = run.validation[run.degrees == run.threshold][0]
    return "Better" if run.validation[-1] < exact else "Worse"


VIEW = View(
    question="Can a huge model recover?",
    ask=ask,
    compute=double_descent.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [double_descent.run, double_descent.features, Directions],
    presets={
        "Taller peak": {"rows": 25},
        "Ridge (L2) removes it": {"lam": 0.001},
        "No damping": {"damping": "None", "rows": 20},
    },
    predictions=[
        Prediction(
            f"Degree 19 passes through all of 20 noisy points. Does degree {LAST_DEGREE} do "
            "better or worse on validation points?",
            ["Better", "Worse"],
            "Better",
            {"rows": 20},
            _against_peak,
            lambda run: (
                f"Its error is {error_text(run.validation[-1])}, against a peak of "
                f"{error_text(run.validation.max())}. With so many exact fits to choose from, it "
                f"needs weights of size only {number(run.norms[-1], 2)}, not "
                f"{number(run.norms.max(), 2)}."
            ),
        )
    ],
)
