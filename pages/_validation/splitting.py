"""Stratified, grouped and time-ordered splits, each where plain k-fold misleads."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import FIT, GREEN, GREY, PINK, TRAINING, TRUTH, VALIDATION
from core.charts.marks import line, note, points, rule, segments
from core.experiments.validation import splitting as experiment
from core.experiments.validation.scenarios import ROWS, SETS, Groups, RareClass, Scenario, Time
from core.experiments.validation.splitting import Settings, Splitting, Validated
from core.wording import number
from pages._ui import controls, glossary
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
        "Mean squared error",
        "new patients",
        "Validation examples of a known patient",
        r"\text{patients}_\text{training} \cap \text{patients}_\text{validation} = \varnothing",
        "Each patient is measured four times, and a patient's examples are alike. A plain shuffle "
        "puts some of them on each side, so the model scores well by remembering the patient. A "
        "grouped split keeps a patient's examples together, and so tests what you will need: a "
        "new patient.",
    ),
    Time: Lesson(
        "A time series",
        "Time-ordered",
        "Mean squared error",
        "the examples that come next",
        "Training examples from the future",
        r"\max_{i \in \text{training}} t_i < \min_{j \in \text{validation}} t_j",
        "The level drifts, so neighbours in time are alike. A plain shuffle lets the model fill "
        "a gap between examples that it knows, which is far easier than a forecast. A time-ordered "
        "split trains on the past alone. Each fold then has to forecast, just as the final model "
        "will.",
    ),
    RareClass: Lesson(
        "A rare class",
        "Stratified",
        "Rare examples missed",
        "new rare examples",
        "Rare examples that validate",
        r"\text{error} = 1 - \frac{\text{rare rows found}}{\text{rare rows in the fold}}",
        "A plain shuffle can leave a fold with no rare example. The share found, called the "
        "*recall*, is then 0/0, which scikit-learn counts as 0, as this page does, and a sound "
        "model looks poor. A stratified split spreads each class evenly over the folds. It needs "
        "at least as many rare examples as folds.",
    ),
}
NO_EFFECT = " That holds at full strength. At 0% the data has none of this."


def ask() -> Settings:
    kinds = {lesson.data: kind for kind, lesson in LESSONS.items()}
    kind = kinds[controls.menu("Data", "case", LESSONS[Groups].data, list(kinds))]
    hint = (
        "How alike a patient's examples are, how much the level drifts, or how rare the class is."
    )
    strength = controls.slider(
        "Strength of the effect", "strength", 100, 0, 100, 25, format="%d%%", help=hint
    )
    folds = controls.ladder("Folds", "folds", Settings.folds, [3, 5, 10])
    return Settings(kind(strength / 100), folds, controls.seed(Settings.seed))


def _lesson(run: Splitting) -> Lesson:
    return LESSONS[type(run.settings.scenario)]


def verdict(run: Splitting) -> str:
    lesson, truth = _lesson(run), run.true_errors.mean()
    plain, suited = (
        f"{number(estimate)}, **{off_by(estimate, truth)}**"
        for estimate in (run.plain.estimates.mean(), run.suited.estimates.mean())
    )
    return (
        f"The error on {lesson.fresh} averages {number(truth)}. Plain "
        f"{run.settings.folds}-fold says {plain}. The {lesson.split.lower()} split says {suited}."
    )


def readings(run: Splitting) -> dict[str, object]:
    truth = run.true_errors.mean()
    estimates = np.array([run.plain.estimates.mean(), run.suited.estimates.mean()])
    return {
        "Folds": run.settings.folds,
        "True error": truth,
        "Estimates of plain k-fold and of the suited split": estimates,
        "Their distances from the truth, as shares of it": np.abs(estimates / truth - 1),
    }


def picture(run: Splitting) -> Picture:
    lesson, clock = _lesson(run), Clock("Fold", np.arange(1, run.settings.folds + 1))
    methods, colours = {"Plain": run.plain, lesson.split: run.suited}, [PINK, GREEN]
    samples = {name: m.estimates for name, m in methods.items()} | {"Truth": run.true_errors}
    limits, bars = histograms(samples, [*colours, TRUTH], "Data set")
    estimates = Chart(
        f"Over {SETS} data sets",
        Axis(lesson.error, limits=limits),
        Axis("", names=list(samples), reverse=True),
        [*bars, rule(x=run.true_errors.mean(), series="Mean true error")],
        alt="Histograms of the two estimates and of the true error.",
    )
    losses = Chart(
        "Loss of each fold",
        Axis("Fold", whole=True),
        Axis(lesson.error, limits=(0, None)),
        live.curves(clock, {name: m.errors for name, m in methods.items()}, colours),
        alt="Each fold's validation error on the data set shown, under the two splits.",
    )
    return Picture(
        clock,
        _fold(clock, run, run.plain, "Plain k-fold"),
        under=[_fold(clock, run, run.suited, f"{lesson.split} split")],
        side=[estimates, losses],
    )


def _fold(clock: Clock, run: Splitting, method: Validated, title: str) -> Chart:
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
            segments(
                x[row], y[row], x[row], fitted, colour=VALIDATION, width=1, only=frame, data={}
            ),
        ]
    return Chart(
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
                data={"x": x, "y": 1 * (run.y > 0) if isinstance(scenario, RareClass) else y},
            ),
        ],
        alt=f"{title}: the examples that train and validate in each fold, and the fit.",
        legend={"Trains": TRAINING, "Validates": VALIDATION},
    )


def explain(run: Splitting) -> None:
    lesson = _lesson(run)
    st.latex(lesson.rule)
    model = (
        "a threshold on x that gives both classes equal weight"
        if isinstance(run.settings.scenario, RareClass)
        else "a sum of narrow bumps along x, each with a weight"
    )
    glossary.prose(
        f"{lesson.why}{NO_EFFECT * (not run.settings.scenario.strength)}\n\n"
        f"The model is {model}. The player shows the first of {SETS} data sets of {ROWS} examples. "
        f"The truth is the error on {lesson.fresh} of a fit to all {ROWS}."
    )


VIEW = View(
    question="When does plain k-fold mislead?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda run: [
        experiment.run,
        experiment.cross_validate,
        Scenario,
        type(run.settings.scenario),
    ],
    presets={
        **{lesson.split: {"case": lesson.data} for lesson in LESSONS.values()},
        "No effect": {"strength": 0},
    },
)
