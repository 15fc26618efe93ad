"""Holdout and k-fold on the same rows, played fit by fit."""

import numpy as np
import streamlit as st

from core.checks import Array
from core.experiments.polynomials import predict
from core.experiments.validation import folds as experiment
from core.experiments.validation import plan
from core.experiments.validation.folds import Fit, Folds, Settings
from core.splits import Indices
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import Layer, boxes, line, points, rule, segments
from pages._ui.player import Clock, player
from pages._ui.predictions import Prediction
from pages._ui.text import count, error_name, number, tex
from pages._ui.theme import FIT, GREY, INK, TRAINING, TRUTH, VALIDATION
from pages._ui.view import View

from . import ask
from .charts import spread_out

MOST_POINTS = 100
"""Of one fit's validation rows, or four times as many of all the folds'."""


def settings() -> Settings:
    real = controls.data(["Diabetes", "Wine"])
    folds, share = ask.folds(), ask.share()
    if real:
        return Settings(real, folds=folds, share=share, seed=controls.seed(Settings.seed))
    degree, rows = ask.degree(Settings.degree), ask.rows()
    with controls.more():
        return Settings(ask.recipe(rows), degree, folds, share, controls.seed(Settings.seed))


def verdict(run: Folds) -> str:
    rows, folds = len(run.table.y), len(run.folds)
    held, estimate = count(len(run.holdout.outputs), "row"), number(run.holdout.validation_error)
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


def show(run: Folds) -> None:
    fits = [run.holdout, *(run.folds[i] for i in run.shown)]
    names = ["Holdout", *(f"Fold {i + 1}" for i in run.shown)]
    clock = player("Fold", [0, *run.shown + 1], labels=names)
    main, side = st.columns([3, 2])
    with main:
        _rows(clock, len(run.table.y), fits, names)
        if isinstance(run.settings.data, plan.Recipe):
            _curve(clock, run, fits, run.settings.data)
        else:
            _predictions(clock, run, fits)
    with side:
        _losses(clock, run, fits)
        weights = [fit.coefficients[1:] for fit in fits]
        live.weight_bars(
            clock, weights, run.table.features, colour=FIT, sideways=run.true_error is None
        )


def _rows(clock: Clock, rows: int, fits: list[Fit], names: list[str]) -> None:
    first, last = np.array([fit.held_out[[0, -1]] for fit in fits]).T
    top, bottom = clock.frames - 0.42, clock.frames + 0.42
    ends = np.array([0 * first, first, last + 1, 0 * last + rows])
    strips = ends[:-1], top, ends[1:], bottom
    roles = np.array([["Trains"], ["Validates"], ["Trains"]])
    colours = np.where(roles == "Trains", TRAINING, VALIDATION)
    layers = [
        boxes(*strips, series=roles, colour=colours, tip=names, opacity=0.33),
        boxes(*strips, series=roles, colour=colours, tip=names, only=clock.frames),
    ]
    if rows <= 100:
        layers.append(rule(x=np.arange(1, rows), dashed=False, colour="white", opacity=0.5))
    chart(
        "Which rows do what",
        Axis("Rows, shuffled", limits=(0, rows), whole=True),
        Axis("", names=names, reverse=True),
        layers,
        alt="A strip of all the rows for each fit, which shows those that train and validate.",
        clock=clock,
    )


def _held_out(fits: list[Fit], most: int) -> tuple[Indices, Indices, Array]:
    """The frame, the row and the output of up to `most` validation rows of each fit."""
    tests = [fit.held_out[:most] for fit in fits]
    frames = np.repeat(np.arange(len(fits)), [len(test) for test in tests])
    return frames, np.concatenate(tests), np.concatenate([fit.outputs[:most] for fit in fits])


def _curve(clock: Clock, run: Folds, fits: list[Fit], recipe: plan.Recipe) -> None:
    x, y, grid = run.table.X[:, 0], run.table.y, recipe.curve.grid(70)
    frame, row, predictions = _held_out(fits, MOST_POINTS)
    curves = predict(np.array([fit.coefficients for fit in fits]), grid)
    chart(
        "Fit",
        Axis("x"),
        Axis("y", limits=(min(y.min(), -1) - 0.3, max(y.max(), 1) + 0.3)),
        [
            line(grid, recipe.curve.at(grid), series="True curve", colour=TRUTH, dashed=True),
            points(x, y, size=30, series="Training row", colour=TRAINING),
            line(grid, curves, series="Fit", colour=FIT, only=clock.frames[:, None]),
            segments(x[row], y[row], x[row], predictions, colour=VALIDATION, only=frame),
            points(x[row], y[row], size=60, series="Validation row", colour=VALIDATION, only=frame),
        ],
        alt="The polynomial fitted to the training rows, and its miss on each validation row.",
        clock=clock,
    )


def _predictions(clock: Clock, run: Folds, fits: list[Fit]) -> None:
    table = run.table
    frame, row, outputs = _held_out(fits, MOST_POINTS)
    _, others, their_outputs = _held_out(run.folds, max(1, 4 * MOST_POINTS // len(run.folds)))
    x, axes = table.y, (Axis("Target"), Axis("Prediction"))
    layers: list[Layer] = []
    if table.classes:
        x = spread_out(table.y)
        axes = Axis("", names=table.classes), Axis("Probability of its class", limits=(0, 1.05))
    else:
        ends = [x.min(), x.max()]
        layers.append(line(ends, ends, series="Perfect", colour=TRUTH, dashed=True))
    layers += [
        points(x[others], their_outputs, size=16, colour=GREY, series="All folds", opacity=0.35),
        points(x[row], outputs, size=35, series="This fit", colour=VALIDATION, only=frame),
    ]
    alt = "What each fit predicts for the rows that it has not seen."
    chart("Validation rows", *axes, layers, alt=alt, clock=clock)


def _losses(clock: Clock, run: Folds, fits: list[Fit]) -> None:
    frames = clock.frames
    errors = np.array([(fit.training_error, fit.validation_error) for fit in fits]).T
    series, colour = [["Training"], ["Validation"]], [[TRAINING], [VALIDATION]]
    means = run.running_estimates[run.shown]
    layers = [
        points(frames, errors, size=35, series=series, colour=colour, since=frames),
        line(frames[1:], means, series="Mean so far", colour=VALIDATION, since=frames[1:]),
        points(frames, errors[1], size=130, hollow=True, colour=INK, only=frames),
    ]
    if run.true_error is not None:
        layers.insert(0, rule(y=run.true_error, series="Truth", colour=TRUTH, width=2))
    title = error_name(run.table.classes)
    far_apart = errors.max() > 30 * np.median(errors) > 0
    chart(
        "Loss",
        Axis("Fold", names=["Holdout", *map(str, run.shown + 1)]),
        Axis(title, "log", decades=8) if far_apart else Axis(title, limits=(0, None)),
        layers,
        alt="Each fit's training and validation error, and the running mean over the folds.",
        clock=clock,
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
        f"{rows} rows, on endless fresh ones."
        if run.true_error is not None
        else "a linear model. Its weights are per standard deviation of each feature."
    )
    if table.classes:
        model = f"a linear classifier with an L2 penalty of {experiment.CLASS_LAM}."
        model += " Each bar is a feature's largest weight over the classes." * (
            len(table.classes) > 2
        )
    skipped = f" The player shows {len(run.shown)} of the folds; all of them count."
    st.markdown(
        "A model flatters itself on the rows that trained it, so some rows are kept back to "
        "judge it by their loss $\\ell$. *Holdout* does that once, and rests on whichever few "
        "rows it drew. *Cross-validation* cuts the rows into k folds. Each fit $f_j$ leaves out "
        "one, so every row gets a turn as judge. That costs k fits, and pays when rows are "
        f"scarce.{skipped * (len(run.shown) < len(run.folds))}\n\n"
        f"Here the model is {model} Either method can be lucky on one data set: *Many data sets* "
        "shows which to trust."
    )


VIEW = View(
    question="Which rows should judge a model?",
    ask=settings,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda run: [
        experiment.run,
        plan.holdout,
        plan.k_fold,
        experiment.fit_classes if run.table.classes else experiment.fit_numbers,
    ],
    presets={
        "Unlucky holdout": {"share": 10, "seed": 3},
        "Leave-one-out": {"folds": ask.EVERY_ROW, "rows": 20, "degree": 3},
        "Overfit": {"degree": 8, "rows": 20},
        "Diabetes": {"data": "Diabetes", "folds": "10"},
    },
    predictions=[
        Prediction(
            "Fit degree 8 to only 20 rows. Which error is larger, on average over the folds?",
            ["Training", "Validation"],
            "Validation",
            {"degree": 8, "rows": 20},
            lambda run: (
                "Validation" if run.running_estimates[-1] > run.training_error else "Training"
            ),
            lambda run: (
                f"The validation error is {number(run.running_estimates[-1])} and the training "
                f"error only {number(run.training_error)}. The curve bends to meet the rows that "
                "it sees, noise and all, and the rows kept back expose that."
            ),
        )
    ],
)
