"""The winning score's optimism, against nested validation."""

import numpy as np
import streamlit as st

from core.experiments.validation import nested as experiment
from core.experiments.validation.nested import FOLDS, SETS, Nested, Settings
from core.solvers.stacks import fit_line
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.marks import boxes, line, points
from pages._ui.player import Clock, player
from pages._ui.text import count, number
from pages._ui.theme import GREEN, GREY, INK, TRAINING, TRUTH, VALIDATION
from pages._ui.view import View

from .charts import off_by


def ask() -> Settings:
    usual = Settings()
    return Settings(
        controls.ladder("Models tried", "tried", usual.candidates, [2, 5, 10, 20, 50, 100]),
        controls.ladder("Rows", "rows", usual.rows, [20, 30, 50, 100, 200]),
        controls.ladder(
            "Real signal",
            "signal",
            usual.signal,
            [0.0, 0.15, 0.3, 0.5, 0.8],
            help="The most that a feature is truly correlated with the target.",
        ),
        controls.seed(),
    )


def verdict(run: Nested) -> str:
    won, nested, truth = (number(mean[-1]) for mean in run.means)
    return (
        f"On average the best of {run.tried[-1]} models scores {won} where its true error is "
        f"{truth}: "
        f"**{off_by(run.bias(run.winning_scores))}**. Nested validation says {nested}, "
        f"**{off_by(run.bias(run.nested_scores))}**, and takes {run.fits[1]:,} fits in place of "
        f"{run.fits[0]}."
    )


def show(run: Nested) -> None:
    clock = player(
        "Models tried", run.tried, labels=[count(n, "model") for n in run.tried.tolist()]
    )
    curves = dict(zip(["Winning score", "Nested validation", "True error"], run.means, strict=True))
    main, side = st.columns([3, 2])
    with main:
        chart(
            "Loss of the winner",
            Axis("Models tried", "log"),
            Axis(f"Squared error, mean of {SETS} data sets"),
            live.curves(clock, curves, [VALIDATION, GREEN, TRUTH]),
            alt="The winning score, the nested score and the true error, as more models compete.",
            clock=clock,
            height=MAIN,
        )
    with side:
        _candidates(clock, run)
        _nesting()


def _candidates(clock: Clock, run: Nested) -> None:
    since = run.tried.searchsorted(1 + np.arange(len(run.scores)))
    ends, best = [run.truths.min(), run.truths.max()], run.winners
    chart(
        "One data set",
        Axis("Validation error"),
        Axis("True error"),
        [
            line(ends, ends, series="Equal", colour=INK, dashed=True, width=1),
            points(run.scores, run.truths, size=28, series="Model", colour=GREY, since=since),
            points(
                run.scores[best],
                run.truths[best],
                size=110,
                series="Winner",
                colour=VALIDATION,
                only=clock.frames,
            ),
        ],
        alt="Each model's true error against its validation error. The leftmost wins.",
        clock=clock,
    )


def _nesting() -> None:
    """The first outer round, which the other folds each repeat."""
    roles = np.full((FOLDS, FOLDS), "Trains", dtype=object)
    np.fill_diagonal(roles, "Picks")
    roles[:, -1] = "Hidden"
    roles[-1, -1] = "Judges"
    colours = {"Trains": TRAINING, "Picks": VALIDATION, "Hidden": GREY, "Judges": GREEN}
    fold, step = np.arange(FOLDS), np.arange(FOLDS)[:, None]
    corners = fold - 0.48, step - 0.42, fold + 0.48, step + 0.42
    chart(
        "One round",
        Axis("Fold", names=list(map(str, fold + 1))),
        Axis("", names=[*(f"Search {i}" for i in range(1, FOLDS)), "Winner"], reverse=True),
        [
            boxes(
                *corners,
                series=roles,
                colour=np.vectorize(colours.get)(roles),
                tip=np.char.mod("fold %d", fold + 1),
            )
        ],
        alt="Four folds pick a winner among themselves, and the hidden fifth judges it.",
    )


def explain(run: Nested) -> None:
    st.latex(
        rf"\operatorname{{mean}} \Big(\min_{{m \le {run.tried[-1]}}} \text{{score}}_m\Big) \le "
        rf"\min_{{m \le {run.tried[-1]}}} \operatorname{{mean}} (\text{{score}}_m)"
    )
    st.markdown(
        f"Each model here is a straight line on a feature of its own, scored by {FOLDS}-fold "
        "validation. Every score is part merit and part luck, and the lowest of many is likely "
        "to be a lucky one. The same happens when you try many degrees or many λ.\n\n"
        f"Nested validation hides one fold, runs the whole search on the other {FOLDS - 1}, and "
        "scores that search's winner on the hidden fold. Each fold takes a turn. It leans a "
        "little high, because its searches see fewer rows."
    )


VIEW = View(
    question="Is the winning score too good?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
    explain=explain,
    sources=lambda _: [
        experiment.run,
        experiment.cross_validate,
        experiment.winners,
        fit_line,
    ],
    presets={
        "Pure noise": {"signal": 0.0, "tried": 100},
        "Strong signal": {"signal": 0.8},
        "More rows": {"rows": 200},
    },
)
