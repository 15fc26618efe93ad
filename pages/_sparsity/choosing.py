"""Choosing λ: the cross-validation curve, its minimum, and the one-standard-error rule."""

import streamlit as st

from core.experiments.sparsity import sweep as experiment
from core.experiments.sparsity.sweep import Fits, Sweep, found
from core.validation import CrossValidation
from pages._ui import live
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.marks import labels, line, note, points, rule, segments
from pages._ui.predictions import Prediction
from pages._ui.text import count, error_name, number, table, tex
from pages._ui.theme import INK, L1_COLOUR, TRAINING, TRUTH, VALIDATION
from pages._ui.view import View

from . import charts, words
from .ask import PRESETS, ask


def verdict(sweep: Sweep) -> str:
    cv = sweep.l1.validation
    best = (
        f"L1's validation error is least at **λmin = {number(cv.lam_min, 2)}**, with "
        f"{count(len(sweep.l1.kept(cv.index_min)), 'feature')}."
    )
    if cv.index_1se == cv.index_min:
        return f"{best} No larger λ comes within one standard error of it, so λ1se is the same."
    return (
        f"{best} **λ1se = {number(cv.lam_1se, 2)}** is within one standard error of that, and "
        f"keeps {words.keeps(sweep, cv.index_1se)}."
    )


def show(sweep: Sweep) -> None:
    clock = charts.lam_player(sweep)
    fits, cv, lams = sweep.l1, sweep.l1.validation, sweep.lams
    low, high = cv.mean_losses - cv.standard_errors, cv.mean_losses + cv.standard_errors
    top = 1.08 * high.max()
    layers = [
        charts.cursor(clock),
        rule(y=high[cv.index_min], opacity=0.5, series="Best + 1 SE"),
        rule(x=[cv.lam_min, cv.lam_1se]),
        labels(cv.lam_min, 0.96 * top, "λmin", align="right", dx=-5, size=13),
        labels(cv.lam_1se, 0.96 * top, "λ1se", align="left", dx=5, size=13),
        segments(lams, low, lams, high, colour=VALIDATION, opacity=0.6),
        points(lams, cv.mean_losses, size=25, series="Validation ± 1 SE", colour=VALIDATION),
        line(lams, fits.training_errors, series="Training", colour=TRAINING),
        points(lams, cv.mean_losses, size=130, hollow=True, colour=INK, only=clock.frames),
        note(
            [f"{count(len(fits.kept(i)), 'feature')} in use" for i in clock.frames],
            corner="bottom right",
            only=clock.frames,
        ),
    ]
    if fits.true_errors is not None:
        layers.append(line(lams, fits.true_errors, series="Fresh rows", colour=TRUTH))
    main, side = st.columns([3, 2])
    with main:
        chart(
            "Loss under L1",
            charts.lam_axis(clock),
            Axis(error_name(sweep.task.table.classes), limits=(0, top)),
            layers,
            alt="Cross-validated error against λ with error bars, and the two λ that it picks.",
            clock=clock,
            height=MAIN,
        )
    with side:
        names = sweep.task.table.features
        live.weight_bars(clock, fits.weights, names, colour=L1_COLOUR, sideways=True, height=MAIN)
    rows = [
        _row(sweep, f"{penalty} at {name}", fits, index)
        for penalty, fits in (("L1", sweep.l1), ("L2", sweep.l2))
        for name, index in (
            ("λmin", fits.validation.index_min),
            ("λ1se", fits.validation.index_1se),
        )
    ]
    st.markdown(table(rows))


def _row(sweep: Sweep, model: str, fits: Fits, index: int) -> dict[str, object]:
    cv, recipe = fits.validation, sweep.task.recipe
    mean, error = cv.mean_losses[index], cv.standard_errors[index]
    row: dict[str, object] = {
        "Model": model,
        "λ": number(cv.lams[index], 2),
        "Validation error": f"{number(mean)} ± {number(error, 2)}",
    }
    if recipe is None or fits.true_errors is None:
        return row | {"Features": words.named(sweep.task, fits.kept(index), most=5) or "none"}
    true, false = found(recipe, fits, index)
    return row | {
        "Error on fresh rows": number(fits.true_errors[index]),
        "True features found": f"{true} of {recipe.useful}",
        "Noise features kept": f"{false} of {recipe.features - recipe.useful}",
    }


def explain(sweep: Sweep) -> None:
    cv = sweep.l1.validation
    best, error = cv.mean_losses[cv.index_min], cv.standard_errors[cv.index_min]
    st.latex(
        r"\begin{gathered} \lambda_\text{1se} = \text{the largest } \lambda \text{ with} \\ "
        rf"\text{{validation error}} \le {tex(best)} + {tex(error, 2)} \end{{gathered}}"
    )
    st.markdown(
        f"Each dot is the mean error over {sweep.folds} folds, and its bar is the standard error "
        f"(SE): the folds' standard deviation divided by √{sweep.folds}. The folds cannot tell "
        "apart the λ whose dots lie under the level line, so the one-standard-error rule takes "
        "the largest of them, which gives the simplest model.\n\n"
        "The features are scaled inside each training fold. The lowest dot was picked for being "
        "low, so it is no fair estimate of the chosen model's error. That takes untouched rows."
    )
    words.cautions(sweep)


def _noise_kept(sweep: Sweep, index: int) -> int:
    assert sweep.task.recipe
    return found(sweep.task.recipe, sweep.l1, index)[1]


VIEW = View(
    question="How strong should the penalty be?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [experiment.run, experiment.fit_all, CrossValidation],
    presets=PRESETS,
    predictions=[
        Prediction(
            "Of 40 features, 4 matter. At the λ that validates best, does L1 drop all 36 others?",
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
