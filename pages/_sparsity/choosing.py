"""Choosing λ: the cross-validation curve, its minimum, and the one-standard-error rule."""

import streamlit as st

from core.charts import Picture, live
from core.charts.colours import L1_COLOUR, TRAINING, TRUTH
from core.charts.marks import line
from core.charts.plot_paths import validation_chart
from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Fits, Sweep, support_recovery
from core.validation import CrossValidation
from core.wording import number
from pages._ui import glossary
from pages._ui.predictions import Prediction
from pages._ui.text import error_name, table, tex
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask
from .words import selection


def verdict(sweep: Sweep) -> list[str]:
    cv = sweep.l1.validation
    opening = f"Lasso's validation error is least at **λmin = {number(cv.lam_min, 2)}**, and "
    if cv.index_1se == cv.index_min:
        opening += "no larger λ is within one standard error."
    else:
        opening += f"**λ1se = {number(cv.lam_1se, 2)}** is the largest λ within one standard error."
    return [
        f"{opening} At λ = {number(lam, 2)} the error is {number(error)}, and lasso keeps "
        f"{words.keeps(sweep, at)}."
        for at, (lam, error) in enumerate(zip(sweep.lams, cv.mean_losses, strict=True))
    ]


def readings(sweep: Sweep) -> dict[str, object]:
    cv, at = sweep.l1.validation, sweep.chosen
    return {
        "λmin": cv.lam_min,
        "λ1se": cv.lam_1se,
        "λ": sweep.lams[at],
        "Validation error": cv.mean_losses[at],
        **selection(sweep, at),
    }


def picture(sweep: Sweep) -> Picture:
    clock = charts.lam_clock(sweep)
    fits, error = sweep.l1, error_name(sweep.task.table.classes)
    curves = [line(sweep.lams, fits.training_errors, series="Training", colour=TRAINING)]
    if fits.true_errors is not None:
        curves.append(line(sweep.lams, fits.true_errors, series="Test set", colour=TRUTH))
    losses = validation_chart(
        "Loss under lasso (L1)", clock, fits.validation, error, curves, from_zero=True
    )
    names = sweep.task.table.features
    weights = live.weight_chart(clock, fits.weights, names, colour=L1_COLOUR, sideways=True)
    return Picture(clock, losses, side=[weights])


def summary(sweep: Sweep) -> None:
    rows = [
        _row(sweep, f"{penalty}, {name}", fits, index)
        for penalty, fits in (("Lasso", sweep.l1), ("Ridge", sweep.l2))
        for name, index in (
            ("λmin", fits.validation.index_min),
            ("λ1se", fits.validation.index_1se),
        )
    ]
    st.container(key="wrapped").markdown(table(rows))


def _row(sweep: Sweep, model: str, fits: Fits, index: int) -> dict[str, object]:
    cv, simulation = fits.validation, sweep.task.simulation
    mean, error = cv.mean_losses[index], cv.standard_errors[index]
    row: dict[str, object] = {
        "Model": f"{model}\u00a0=\u00a0{number(cv.lams[index], 2)}",
        "Validation error": f"{number(mean)} ±\u00a0{number(error, 2)}",
    }
    if simulation is None or fits.true_errors is None:
        return row | {"Features kept": words.named(sweep.task, fits.kept(index)) or "none"}
    true, false = support_recovery(simulation, fits, index)
    return row | {
        "Test error": number(fits.true_errors[index]),
        "Features kept": f"{true}\u00a0true, {false}\u00a0noise",
    }


def explain(sweep: Sweep) -> None:
    cv = sweep.l1.validation
    best, error = cv.mean_losses[cv.index_min], cv.standard_errors[cv.index_min]
    st.latex(
        r"\begin{gathered} \lambda_\text{1se} = \text{the largest } \lambda \text{ with} \\ "
        rf"\text{{validation error}} \le {tex(best)} + {tex(error, 2)} \end{{gathered}}"
    )
    glossary.prose(
        f"Each dot is the mean validation error over {sweep.folds} folds, and its bar is the "
        f"standard error (SE): the folds' standard deviation divided by √{sweep.folds}. The folds "
        "cannot tell apart the λ whose dots lie under the level line, so the one-standard-error "
        "rule takes the largest of them, which gives the simplest model.\n\n"
        "The features are scaled inside each training fold. The lowest dot was picked for being "
        "low, so it is no fair estimate of the chosen model's error. That takes a test set."
    )
    words.cautions(sweep)


def _noise_kept(sweep: Sweep, index: int) -> int:
    assert sweep.task.simulation
    return support_recovery(sweep.task.simulation, sweep.l1, index)[1]


VIEW = View(
    question="How strong should the penalty be?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    extra=summary,
    readings=readings,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, CrossValidation],
    presets=PRESETS,
    predictions=[
        Prediction(
            "Of 40 features, 4 matter. At the λ that validates best, does lasso drop all 36 "
            "others?",
            ["Yes, all of them", "No, some stay"],
            "No, some stay",
            {"features": 40},
            lambda sweep: (
                "No, some stay"
                if _noise_kept(sweep, sweep.l1.validation.index_min)
                else "Yes, all of them"
            ),
            lambda sweep: (
                f"λmin keeps {_noise_kept(sweep, sweep.l1.validation.index_min)} of the noise "
                f"features, and λ1se keeps {_noise_kept(sweep, sweep.l1.validation.index_1se)}. A "
                "λ large enough to drop them all also shrinks the true weights, which costs more "
                "than a few small false ones."
            ),
        )
    ],
)
