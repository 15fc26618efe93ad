"""Holdout and k-fold on the same examples, played fit by fit."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Layer, Picture, live
from core.charts.colours import FIT, GREY, INK, TRAINING, TRUTH, VALIDATION
from core.charts.marks import boxes, line, points, rule, segments
from core.checks import Array, Indices
from core.experiments.polynomials import Curve, Samples, predict
from core.experiments.validation import folds as experiment
from core.experiments.validation.folds import Fit, Folds, Settings
from core.splits import holdout, k_fold
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import error_name, tex
from pages._ui.view import View

from . import ask
from .charts import spread_out

MOST_FRAMES = 40
MOST_POINTS = 100
"""Of one fit's validation examples, which are drawn over those of all the folds."""


def settings() -> Settings:
    real = controls.data(["Diabetes", "Wine"])
    folds, share = ask.folds(), ask.share()
    if real:
        return Settings(real, folds=folds, share=share, seed=controls.seed(Settings.seed))
    degree, rows = ask.degree(Settings.degree), ask.rows()
    with controls.more():
        return Settings(ask.samples(rows, Settings.seed), degree, folds, share)


def verdict(run: Folds) -> str:
    rows, folds = len(run.table.y), len(run.folds)
    held, estimate = (
        count(len(run.holdout.outputs), "example"),
        number(run.holdout.validation_error),
    )
    both = (
        f"Holdout fits once, checks {held} and estimates an error of **{estimate}**, while "
        f"{run.name.lower()} fits {folds} times, checks all {rows:,} and estimates "
        f"**{number(run.running_estimates[-1])}**."
    )
    if run.true_error is not None:
        return f"{both} The true error is **{number(run.true_error)}**."
    if run.capped:
        return f"{both} A table of this size gets {folds} folds at most."
    return f"{both} Another seed reshuffles, which shows only the noise of the split."


def readings(run: Folds) -> dict[str, object]:
    return {
        "Examples held out": len(run.holdout.outputs),
        "Holdout estimate": run.holdout.validation_error,
        "Examples": len(run.table.y),
        "Folds": len(run.folds),
        "Cross-validated estimate": run.running_estimates[-1],
        "True error": run.true_error or "unknown",
    }


def _shown(run: Folds) -> Indices:
    """The numbers of the folds that get a frame, counted from 1."""
    folds = len(run.folds)
    return np.linspace(1, folds, min(folds, MOST_FRAMES)).round().astype(np.intp)


def picture(run: Folds) -> Picture:
    shown, data = _shown(run), run.settings.data
    fits = [run.holdout, *(run.folds[i - 1] for i in shown)]
    names = ["Holdout", *(f"Fold {i}" for i in shown)]
    clock = Clock("Fold", [0, *shown], labels=names)
    some = f" ({len(shown)} of {len(run.folds)} folds)" * (len(shown) < len(run.folds))
    generated, weights = isinstance(data, Samples), [fit.coefficients[1:] for fit in fits]
    bars = live.weight_chart(
        clock,
        weights,
        run.table.features,
        title=f"Weights{some}",
        colour=FIT,
        sideways=not generated,
    )
    if isinstance(data, Samples):
        fitted = _curve(clock, run, fits, data.truth)
    else:
        fitted = _predictions(run, fits)
    rows = _rows(f"Which examples do what{some}", clock, len(run.table.y), fits)
    return Picture(clock, rows, under=[fitted], side=[_losses(clock, run), bars])


def _rows(title: str, clock: Clock, rows: int, fits: list[Fit]) -> Chart:
    names = clock.labels
    first, last = np.array([fit.held_out[[0, -1]] for fit in fits]).T
    top, bottom = clock.frames - 0.42, clock.frames + 0.42
    ends = np.array([0 * first, first, last + 1, 0 * last + rows])
    strips = ends[:-1], top, ends[1:], bottom
    spans = {
        "y": clock.frames,
        "x": ends[:-1],
        "x2": np.where(ends[1:] > ends[:-1], ends[1:], np.nan),
    }
    roles = np.array([["Trains"], ["Validates"], ["Trains"]])
    colours = np.where(roles == "Trains", TRAINING, VALIDATION)
    layers = [
        boxes(*strips, series=roles, colour=colours, tip=names, opacity=0.33, data=spans),
        boxes(*strips, series=roles, colour=colours, tip=names, only=clock.frames, data={}),
    ]
    if rows <= 100:
        layers.append(rule(x=np.arange(1, rows), dashed=False, colour="white", opacity=0.5))
    return Chart(
        title,
        Axis("Examples, shuffled", limits=(0, rows), whole=True),
        Axis("", names=names, reverse=True),
        layers,
        alt="A strip of all the examples for each fit, which shows those that train and validate.",
    )


def _held_out(fits: list[Fit], most: int) -> tuple[Indices, Indices, Array]:
    """The frame, the example and the output of up to `most` validation examples of each fit."""
    tests = [fit.held_out[:most] for fit in fits]
    frames = np.repeat(np.arange(len(fits)), [len(test) for test in tests])
    return frames, np.concatenate(tests), np.concatenate([fit.outputs[:most] for fit in fits])


def _curve(clock: Clock, run: Folds, fits: list[Fit], truth: Curve) -> Chart:
    x, y, grid = run.table.X[:, 0], run.table.y, truth.grid(70)
    frame, row, predictions = _held_out(fits, MOST_POINTS)
    curves = predict(np.array([fit.coefficients for fit in fits]), grid)
    return Chart(
        "Fit",
        Axis("x"),
        Axis("y", limits=(min(y.min(), -1) - 0.3, max(y.max(), 1) + 0.3)),
        [
            line(grid, truth.at(grid), series="True curve", colour=TRUTH, dashed=True),
            points(x, y, size=30, series="Training example", colour=TRAINING),
            line(grid, curves, series="Fit", colour=FIT, only=clock.frames[:, None]),
            segments(x[row], y[row], x[row], predictions, colour=VALIDATION, only=frame, data={}),
            points(
                x[row], y[row], size=60, series="Validation example", colour=VALIDATION, only=frame
            ),
        ],
        alt="The polynomial fitted to the training set, and its residuals on the validation set.",
    )


def _predictions(run: Folds, fits: list[Fit]) -> Chart:
    table = run.table
    frame, row, outputs = _held_out(fits, MOST_POINTS)
    _, others, their_outputs = _held_out(run.folds, len(table.y))
    x, axes = table.y, (Axis("Target"), Axis("Prediction"))
    layers: list[Layer] = []
    if table.classes:
        x = spread_out(table.y)
        axes = (
            Axis("Class", names=table.classes),
            Axis("Probability of its class", limits=(0, 1.05)),
        )
    else:
        ends = [x.min(), x.max()]
        layers.append(line(ends, ends, series="Perfect", colour=TRUTH, dashed=True))
    layers += [
        points(
            x[others],
            their_outputs,
            size=16,
            colour=GREY,
            series="All folds",
            opacity=0.35,
            data={"Example": others + 1, "x": table.y[others], "y": their_outputs},
        ),
        points(
            x[row],
            outputs,
            size=35,
            series="This fit",
            colour=VALIDATION,
            only=frame,
            data={"Example": row + 1, "x": table.y[row], "y": outputs},
        ),
    ]
    alt = "What each fit predicts for the examples that it has not seen."
    return Chart("Validation examples", *axes, layers, alt=alt)


def _losses(clock: Clock, run: Folds) -> Chart:
    """Every fold is plotted, even if the player has no frame for it."""
    fits = [run.holdout, *run.folds]
    fold = np.arange(len(fits))
    since, now = clock.values.searchsorted(fold), clock.values.astype(int)
    errors = np.array([(fit.training_error, fit.validation_error) for fit in fits]).T
    means = np.append(np.nan, run.running_estimates)
    each = live.looks(["Training", "Validation"], [TRAINING, VALIDATION])
    layers = [
        points(fold, errors, size=35 if len(fits) < 100 else 10, since=since, **each),
        line(fold, means, series="Mean so far", colour=VALIDATION, since=since),
        points(now, errors[1, now], size=130, hollow=True, colour=INK, only=clock.frames, data={}),
    ]
    if run.true_error is not None:
        layers.insert(0, rule(y=run.true_error, series="Truth", colour=TRUTH, width=2))
    title = error_name(run.table.classes)
    far_apart = errors.max() > 30 * np.median(errors) > 0
    across = Axis("Fold (0 is the holdout)", whole=True)
    if len(run.folds) <= 10:
        across = Axis("Fold", names=["Holdout", *map(str, fold[1:])])
    return Chart(
        "Loss",
        across,
        Axis(title, "log", decades=8) if far_apart else Axis(title, limits=(0, None)),
        layers,
        alt="Each fit's training and validation error, and the running mean over the folds.",
    )


def explain(run: Folds) -> None:
    rows, held, table = len(run.table.y), len(run.holdout.outputs), run.table
    st.latex(
        rf"\begin{{aligned}} \text{{Holdout}} &= \frac{{1}}{{{held}}} \sum_{{i \text{{ held "
        rf"out}}}} \ell(f(x_i), y_i) = {tex(run.holdout.validation_error)} \\ \text{{{run.name}}} "
        rf"&= \frac{{1}}{{{rows}}} \sum_{{j=1}}^{{{len(run.folds)}}} \sum_{{i \text{{ in fold }} "
        rf"j}} \ell(f_j(x_i), y_i) = {tex(run.running_estimates[-1])} \end{{aligned}}"
    )
    model = (
        f"a polynomial of degree {run.settings.degree}. The *true error* is that of a fit to all "
        f"{rows} examples, on an endless test set."
        if run.true_error is not None
        else "a linear model. Its weights are per standard deviation of each feature."
    )
    if table.classes:
        model = f"a linear classifier with ridge (L2) regularization, λ = {experiment.CLASS_LAM}."
        model += " Each bar is a feature's largest weight over the classes." * (
            len(table.classes) > 2
        )
    skipped = f" The player shows {len(_shown(run))} of the folds; all of them count."
    glossary.prose(
        "A model's error is too low on its own training set, so a validation set is kept back to "
        "judge it by their loss $\\ell$. *Holdout* does that once, and depends on which few "
        "examples it drew. *Cross-validation* cuts the examples into k folds. Each fit $f_j$ "
        "leaves out one, so every example validates once. That costs k fits, and is worth it when "
        f"examples are few.{skipped * (len(_shown(run)) < len(run.folds))}\n\n"
        f"Here the model is {model} Either method can be lucky on one data set: *Many data sets* "
        "shows which to trust."
    )


VIEW = View(
    question="Which examples should judge a model?",
    ask=settings,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [experiment.run, holdout, k_fold, experiment.fit],
    presets={
        "Unlucky holdout": {"share": 10, "seed": 3},
        "Leave-one-out": {"folds": ask.EVERY_ROW, "rows": 20, "degree": 3},
        "Overfit": {"degree": 8, "rows": 20},
        "Diabetes": {"data": "Diabetes", "folds": "10"},
    },
    predictions=[
        Prediction(
            "Fit degree 8 to only 20 examples. Which error is larger, on average over the folds?",
            ["Training", "Validation"],
            "Validation",
            {"degree": 8, "rows": 20},
            lambda run: (
                "Validation" if run.running_estimates[-1] > run.training_error else "Training"
            ),
            lambda run: (
                f"The validation error is {number(run.running_estimates[-1])} and the training "
                f"error only {number(run.training_error)}. The curve bends to meet the examples "
                "that it sees, noise and all, and the examples kept back expose that."
            ),
        )
    ],
)
