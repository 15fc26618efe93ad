"""Many data sets: how far each method's estimate falls from the true error."""

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import TRUTH
from core.charts.marks import boxes, labels, line, points, rule
from core.checks import Array
from core.experiments.frames import frame_steps
from core.experiments.polynomials import Samples
from core.experiments.validation import repeats as experiment
from core.experiments.validation.repeats import Repeats, Settings
from core.solvers import stacks
from core.wording import count, listed, number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import table
from pages._ui.view import View

from . import ask
from .charts import histograms, method_colour

FRESH, RESHUFFLED = "Fresh rows", "A reshuffle"


def settings() -> Settings:
    real = controls.data(["Diabetes"], suits=lambda _: False)
    each = (
        None
        if real
        else controls.choice(
            "Each repeat gets",
            "each",
            FRESH,
            [FRESH, RESHUFFLED],
            format_func=lambda each: each.replace(FRESH, "New data"),
        )
    )
    folds, share = ask.folds(), ask.share()
    rows = len(real.y) if real else ask.rows()
    with controls.more():
        degree = Settings.degree if real else ask.degree(Settings.degree)
        repeats = controls.ladder("Repeats", "repeats", Settings.repeats, [100, 200, 300, 500])
        data = real or ask.samples(rows, Settings.seed)
        seed = data.seed if isinstance(data, Samples) else controls.seed()
        return Settings(data, degree, folds, share, repeats, each == RESHUFFLED, seed)


def verdict(run: Repeats) -> str:
    repeats = len(run.methods[0].errors)
    if not run.reshuffled:
        misses = [
            f"**{number(run.median_deviation(m), 2)}** for {m.name.lower()} "
            f"({count(m.fits, 'fit')})"
            for m in run.methods
        ]
        return (
            f"Over {repeats} new data sets, with a true error of about "
            f"{number(run.typical_truth, 2)}, the estimate is typically wrong by {listed(misses)}."
        )
    opening = "Reshuffling one data set shows **only the noise of the split**."
    if run.true_errors is None:
        low, high = map(number, run.band(run.methods[0]))
        return (
            f"{opening} In {repeats} shuffles holdout mostly says {low} to {high}. Leave-one-out "
            "cannot move, which does not make it right: the true error is unknown."
        )
    return (
        f"{opening} Leave-one-out says the same every time and looks perfect, yet it differs from "
        f"the true error of {number(run.typical_truth, 2)} by "
        f"**{number(run.median_deviation(run.methods[-1]), 2)}**."
    )


def readings(run: Repeats) -> dict[str, object]:
    found: dict[str, object] = {"Repeats": len(run.methods[0].errors)}
    if run.true_errors is None:
        return found | {"Middle 95% of the holdout estimates": run.band(run.methods[0])}
    for method in run.methods:
        found[f"{method.name}, typical deviation"] = run.median_deviation(method)
        found[f"{method.name}, fits"] = method.fits
    return found | {"Typical true error": run.typical_truth}


def picture(run: Repeats) -> Picture:
    shown = frame_steps(len(run.methods[0].errors) - 1, 40)
    clock = Clock("Shuffle" if run.reshuffled else "Data set", shown + 1)
    models = Axis("Features used, in order" if run.true_errors is None else "Degree", whole=True)
    side = [_curves(clock, run, models), _choices(clock, run, models)]
    return Picture(clock, _estimates(clock, run), side)


def summary(run: Repeats) -> None:
    rows = []
    for method in run.methods:
        row: dict[str, object] = {"Method": method.name, "Fits for one estimate": method.fits}
        middle = " to ".join(number(end) for end in run.band(method))
        if run.true_errors is None:
            row["Middle 95% of estimates"] = middle
        else:
            row["Typical deviation"] = number(run.median_deviation(method), 2)
            row["Middle 95% of deviations"] = middle
            row["Pick's error is within 10% of the best"] = (
                f"{run.good_choices(method):.0%} of the time"
            )
        rows.append(row)
    st.markdown(table(rows))


def _estimates(clock: Clock, run: Repeats) -> Chart:
    known, misses = run.true_errors is not None, {m.name: run.deviations(m) for m in run.methods}
    since = clock.values.searchsorted(1 + np.arange(len(run.methods[0].errors)))
    colours = list(map(method_colour, misses))
    limits, bars = histograms(misses, colours, clock.name, since, [0] * known)
    captions = [f"{m.name}: {count(m.fits, 'fit')}" for m in run.methods]
    layers = [
        *bars,
        labels(limits[1], np.arange(len(misses)), captions, align="right", size=13),
    ]
    if known:
        layers.append(rule(x=0, width=1.5, series="No deviation"))
    return Chart(
        "How far each estimate falls from the truth" if known else "Estimates",
        Axis("Estimate − true error" if known else "Estimated mean squared error", limits=limits),
        Axis("", limits=(-0.5, len(misses) - 0.5), reverse=True),
        layers,
        alt="A histogram of each method's estimates, less the true error where it is known.",
    )


def _contenders(run: Repeats) -> tuple[NDArray[np.str_], NDArray[np.str_], Array]:
    """Names, colours and errors of shape (methods, repeats, models), with the truth if known."""
    each = [(m.name, method_colour(m.name), m.errors) for m in run.methods]
    if run.true_errors is not None:
        each.append(("Truth", TRUTH, run.true_errors))
    names, colours, errors = map(np.array, zip(*each, strict=True))
    return names[:, None, None], colours[:, None, None], errors


def _curves(clock: Clock, run: Repeats, models: Axis) -> Chart:
    names, colours, errors = _contenders(run)
    errors, frames = errors[:, clock.values.astype(int) - 1], clock.frames[:, None]
    best = errors.argmin(axis=2, keepdims=True), errors.min(axis=2, keepdims=True)
    return Chart(
        f"Loss on one {clock.name.lower()} (dots: the picks)",
        models,
        Axis("Mean squared error", "log", (None, min(errors.max(), 4 * np.median(errors[..., 0])))),
        [
            line(np.arange(errors.shape[2]), errors, series=names, colour=colours, only=frames),
            points(*best, size=60, series=names, colour=colours, only=frames, legend=False),
        ],
        alt="Each method's estimate for each model on one data set. A dot marks its pick.",
    )


def _choices(clock: Clock, run: Repeats, models: Axis) -> Chart:
    names, colours, errors = _contenders(run)
    sizes, width = np.arange(errors.shape[2]), 0.84 / len(errors)
    counts = experiment.times_chosen(errors)[:, clock.values.astype(int) - 1]
    left = sizes - 0.42 + width * np.arange(len(errors))[:, None, None]
    return Chart(
        "How often each model is picked",
        models,
        Axis("Times chosen", whole=True),
        [
            boxes(
                left,
                0,
                left + width,
                counts,
                data={"x": sizes, "y": counts},
                series=names,
                colour=colours,
                only=clock.frames[:, None],
            )
        ],
        alt="How often each method picks each model, beside how often it is truly the best.",
    )


def explain(run: Repeats) -> None:
    if run.true_errors is None:
        glossary.prose(
            "The histograms are for the linear model of all the features. The small charts also "
            "try the first few features alone, in the table's order."
        )
    else:
        rows = run.methods[-1].fits
        st.latex(r"\text{deviation} = \text{estimate} - \text{true error of } f")
        glossary.prose(
            f"Here $f$ has degree {run.model} and is fitted to all {rows} examples. A good method "
            "stays close around 0. Holdout scatters because few examples judge it. It and small k "
            "tend to be too high, because their fits see fewer examples than $f$. The *typical "
            "deviation* is the median size of a deviation, and far outliers are counted in the end "
            "bars."
        )
    glossary.prose(
        "To judge a method, every repeat needs new data. A reshuffle keeps the luck of the one "
        "data set that you have, so its spread is too narrow to be an error bar. For "
        "leave-one-out there is only one way to split, and no spread at all."
    )


VIEW = View(
    question="Which estimate can you trust?",
    ask=settings,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    extra=summary,
    readings=readings,
    explain=explain,
    sources=lambda _: [
        experiment.run,
        experiment.data_sets,
        experiment.validation_errors,
        stacks.leave_one_out_errors,
        stacks.growing_fits,
    ],
    presets={
        "Tiny holdout": {"share": 10},
        "Two folds": {"folds": "2", "share": 50},
        "Only reshuffle": {"each": RESHUFFLED, "folds": "10"},
        "Diabetes": {"data": "Diabetes"},
    },
    predictions=[
        Prediction(
            "Reshuffle one data set 300 times. Leave-one-out gives the same estimate each time. "
            "Is it the true error?",
            ["Yes", "No"],
            "No",
            {"each": RESHUFFLED, "folds": "10"},
            lambda run: (
                "No" if run.median_deviation(run.methods[-1]) > 0.01 * run.typical_truth else "Yes"
            ),
            lambda run: (
                f"It differs from the true error of {number(run.typical_truth, 2)} by "
                f"{number(run.median_deviation(run.methods[-1]), 2)}, every time. Steady is not "
                "the same as right: no shuffle can change which examples were drawn."
            ),
        )
    ],
)
