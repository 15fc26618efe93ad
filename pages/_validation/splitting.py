"""Stratified, grouped and time-ordered splits, each where plain k-fold misleads."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from core.experiments.validation import splitting as experiment
from core.experiments.validation.scenarios import ROWS, SETS, Groups, RareClass, Scenario, Time
from core.experiments.validation.splitting import Settings, Splitting, Validated
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import chart
from pages._ui.marks import line, note, points, rule, segments
from pages._ui.player import Clock, player
from pages._ui.text import number
from pages._ui.theme import FIT, GREEN, GREY, PINK, TRAINING, TRUTH, VALIDATION
from pages._ui.view import View

from .charts import histograms, off_by, spread_out


class Lesson(NamedTuple):
    data: str
    split: str
    error: str
    fresh: str
    tally: str
    rule: str
    why: str


LESSONS: dict[type[Scenario], Lesson] = {
    Groups: Lesson(
        "Repeated patients",
        "Grouped",
        "Squared error",
        "new patients",
        "Validation rows of a known patient",
        r"\text{patients}_\text{training} \cap \text{patients}_\text{validation} = \varnothing",
        "Each patient is measured four times, and a patient's rows are alike. A plain shuffle puts "
        "some of them on each side, so the model scores well by remembering the patient. A grouped "
        "split keeps a patient's rows together, and so tests what you will need: a stranger.",
    ),
    Time: Lesson(
        "A time series",
        "Time-ordered",
        "Squared error",
        "the rows that come next",
        "Training rows from the future",
        r"\max_{i \in \text{training}} t_i < \min_{j \in \text{validation}} t_j",
        "The level wanders, so neighbours in time are alike. A plain shuffle lets the model fill "
        "a gap between rows that it knows, which is far easier than a forecast. A time-ordered "
        "split trains on the past alone. Each fold then has to forecast, just as the final model "
        "will.",
    ),
    RareClass: Lesson(
        "A rare class",
        "Stratified",
        "Rare rows missed",
        "fresh rare rows",
        "Rare rows that validate",
        r"\text{error} = 1 - \frac{\text{rare rows found}}{\text{rare rows in the fold}}",
        "A plain shuffle can leave a fold with no rare row. The share found, called the *recall*, "
        "is then 0/0, which "
        "scikit-learn counts as 0, as this page does, and a sound model looks poor. A stratified "
        "split deals each class evenly over the folds. It needs at least as many rare rows as "
        "folds.",
    ),
}


def ask() -> Settings:
    kinds = {lesson.data: kind for kind, lesson in LESSONS.items()}
    kind = kinds[controls.menu("Data", "case", LESSONS[Groups].data, list(kinds))]
    hint = "How alike a patient's rows are, how much the level wanders, or how rare the class is."
    strength = controls.slider(
        "Strength of the effect", "strength", 100, 0, 100, 25, format="%d%%", help=hint
    )
    folds = controls.ladder("Folds", "folds", Settings.folds, [3, 5, 10])
    return Settings(kind(strength / 100), folds, controls.seed(Settings.seed))


def _lesson(run: Splitting) -> Lesson:
    return LESSONS[type(run.settings.scenario)]


def verdict(run: Splitting) -> str:
    lesson = _lesson(run)
    plain, suited = (
        f"{number(method.estimates.mean())}, **{off_by(run.bias(method))}**"
        for method in (run.plain, run.suited)
    )
    return (
        f"The error on {lesson.fresh} averages {number(run.true_errors.mean())}. Plain "
        f"{run.settings.folds}-fold says {plain}. The {lesson.split.lower()} split says {suited}."
    )


def show(run: Splitting) -> None:
    lesson, folds = _lesson(run), np.arange(1, run.settings.folds + 1)
    clock = player("Fold", folds)
    main, side = st.columns([3, 2])
    with main:
        _fold(clock, run, run.plain, "Plain k-fold")
        _fold(clock, run, run.suited, f"{lesson.split} split")
    with side:
        samples = {
            "Plain": run.plain.estimates,
            lesson.split: run.suited.estimates,
            "Truth": run.true_errors,
        }
        limits, bars = histograms(samples, [PINK, GREEN, TRUTH])
        chart(
            f"Over {SETS} data sets",
            Axis(lesson.error, limits=limits),
            Axis("", names=list(samples), reverse=True),
            [*bars, rule(x=run.true_errors.mean(), series="Mean true error")],
            alt="Histograms of the two estimates and of the true error.",
            table=lambda: samples,
        )
        errors = {"Plain": run.plain.errors, lesson.split: run.suited.errors}
        chart(
            "Loss of each fold",
            Axis("Fold", whole=True),
            Axis(lesson.error, limits=(0, None)),
            live.curves(clock, errors, [PINK, GREEN]),
            alt="Each fold's validation error on the data set shown, under the two splits.",
            clock=clock,
        )
    names = ["b", *map(str, range(1, run.suited.weights.shape[1]))]
    methods = zip((run.plain, run.suited), errors, (PINK, GREEN), strict=True)
    for column, (method, name, colour) in zip(st.columns(2), methods, strict=True):
        with column:
            title = f"Weights, {name.lower()}"
            live.weight_bars(clock, method.weights, names, title=title, colour=colour)


def _fold(clock: Clock, run: Splitting, method: Validated, title: str) -> None:
    role = np.zeros((len(method.splits), ROWS), dtype=int)
    for row, (train, test) in zip(role, method.splits, strict=True):
        row[train], row[test] = 1, 2
    frame, row = np.nonzero(role == 2)
    scenario, x, y = run.settings.scenario, run.x, run.y
    tallies = [f"{_lesson(run).tally}: {scenario.tally(*split)}" for split in method.splits]
    if isinstance(scenario, RareClass):
        y = spread_out(y > 0)
        axes = Axis("x"), Axis("", names=["Common", "Rare"])
        crossing = run.grid[np.abs(method.curves).argmin(axis=1)]
        fit = [
            rule(
                x=crossing, series="Threshold", colour=FIT, width=2, dashed=False, only=clock.frames
            )
        ]
    else:
        axes = (
            Axis("Time" if isinstance(scenario, Time) else "x"),
            Axis("y", limits=(y.min() - 0.3, y.max() + 0.25 * np.ptp(y))),
        )
        fitted = method.scores[frame, row]
        fit = [
            line(run.grid, method.curves, series="Fit", colour=FIT, only=clock.frames[:, None]),
            segments(x[row], y[row], x[row], fitted, colour=VALIDATION, width=1, only=frame),
        ]
    chart(
        title,
        *axes,
        [
            *fit,
            note(tallies, only=clock.frames),
            points(
                *(x, y),
                size=32,
                series=np.array(["Not used", "Trains", "Validates"])[role],
                colour=np.array([GREY, TRAINING, VALIDATION])[role],
                only=clock.frames[:, None],
            ),
        ],
        alt=f"{title}: the rows that train and validate in each fold, and the fit.",
        clock=clock,
        legend={"Trains": TRAINING, "Validates": VALIDATION},
    )


def explain(run: Splitting) -> None:
    lesson = _lesson(run)
    st.latex(lesson.rule)
    model = (
        "a threshold on x that gives both classes an equal say"
        if isinstance(run.settings.scenario, RareClass)
        else "a sum of narrow bumps along x, each with a weight"
    )
    st.markdown(
        f"{lesson.why}\n\n"
        f"The model is {model}. The player shows the first of {SETS} data sets of {ROWS} rows. "
        f"The truth is the error on {lesson.fresh} of a fit to all {ROWS}."
    )


VIEW = View(
    question="When does plain k-fold mislead?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda run: [
        experiment.run,
        experiment.cross_validate,
        Scenario,
        type(run.settings.scenario),
    ],
    presets={
        **{lesson.split: {"case": lesson.data} for lesson in LESSONS.values()},
        "Nothing amiss": {"strength": 0},
    },
)
