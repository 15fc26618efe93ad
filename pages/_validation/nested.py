"""The winning score's optimism, against nested validation."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture, live
from core.charts.colours import GREEN, GREY, INK, TRAINING, TRUTH, VALIDATION
from core.charts.marks import boxes, line, points
from core.experiments.validation import nested as experiment
from core.experiments.validation.nested import FOLDS, SETS, TRIED, Nested, Settings, fits_needed
from core.solvers.stacks import fit_line
from core.wording import count, number
from pages._ui import controls, glossary
from pages._ui.view import View

from .charts import off_by


def ask() -> Settings:
    usual = Settings()
    return Settings(
        controls.played("tried", usual.tried, TRIED),
        controls.ladder("Examples", "rows", usual.rows, [20, 30, 50, 100, 200]),
        controls.ladder(
            "Real signal",
            "signal",
            usual.signal,
            [0.0, 0.15, 0.3, 0.5, 0.8],
            help="The most that a feature is truly correlated with the target.",
        ),
        controls.seed(),
    )


def verdict(run: Nested) -> list[str]:
    return [_sentence(tried, *means) for tried, means in zip(TRIED, run.means.T, strict=True)]


def _sentence(tried: int, won: float, nested: float, truth: float) -> str:
    winner = f"the best of {tried} models" if tried > 1 else "1 model, with no other,"
    plain_fits, nested_fits = fits_needed(tried)
    return (
        f"On average {winner} scores {number(won)} where its true error is {number(truth)}: "
        f"**{off_by(won, truth)}**. Nested validation says {number(nested)}, "
        f"**{off_by(nested, truth)}**, and takes {nested_fits:,} fits in place of {plain_fits}."
    )


def readings(run: Nested) -> dict[str, object]:
    tried = run.settings.tried
    won, nested, truth = run.means[:, TRIED.index(tried)]
    return {
        "Models tried": tried,
        "True error": truth,
        "Winning score": won,
        "Nested score": nested,
        "Their distances from the truth, as shares of it": np.abs(
            np.array([won, nested]) / truth - 1
        ),
        "Their fits": fits_needed(tried),
    }


def picture(run: Nested) -> Picture:
    labels, rest = [count(n, "model") for n in TRIED], TRIED.index(run.settings.tried)
    clock = Clock("Models tried", TRIED, labels=labels, rest=rest, key="tried")
    curves = dict(zip(["Winning score", "Nested validation", "True error"], run.means, strict=True))
    losses = Chart(
        "Loss of the winner",
        Axis("Models tried", "log"),
        Axis(f"Mean squared error, over {SETS} data sets"),
        live.curves(clock, curves, [VALIDATION, GREEN, TRUTH], preview=True),
        alt="The winning score, the nested score and the true error, as more models compete.",
    )
    return Picture(clock, losses, side=[_candidates(clock, run), _nesting()])


def _candidates(clock: Clock, run: Nested) -> Chart:
    since = np.searchsorted(TRIED, 1 + np.arange(len(run.scores)))
    ends, best = [run.truths.min(), run.truths.max()], experiment.winners(run.scores)
    return Chart(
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
    )


def _nesting() -> Chart:
    """The first outer round, which the other folds each repeat."""
    roles = np.full((FOLDS, FOLDS), "Trains", dtype=object)
    np.fill_diagonal(roles, "Picks")
    roles[:, -1] = "Hidden"
    roles[-1, -1] = "Judges"
    colours = {"Trains": TRAINING, "Picks": VALIDATION, "Hidden": GREY, "Judges": GREEN}
    fold, step = np.arange(FOLDS), np.arange(FOLDS)[:, None]
    corners = fold - 0.48, step - 0.42, fold + 0.48, step + 0.42
    return Chart(
        "One round",
        Axis("Fold", names=list(map(str, fold + 1))),
        Axis("", names=[*(f"Search {i}" for i in range(1, FOLDS)), "Winner"], reverse=True),
        [
            boxes(
                *corners,
                series=roles,
                colour=np.vectorize(colours.get)(roles),
                tip=np.char.mod("fold %d", fold + 1),
                data={"x": fold, "y": step},
            )
        ],
        alt="Four folds pick a winner among themselves, and the hidden fifth judges it.",
    )


def explain(run: Nested) -> None:
    st.latex(
        rf"\operatorname{{mean}} \Big(\min_{{m \le {run.settings.tried}}} \text{{score}}_m\Big) "
        rf"\le \min_{{m \le {run.settings.tried}}} \operatorname{{mean}} (\text{{score}}_m)"
    )
    glossary.prose(
        f"Each model here is a straight line on a feature of its own, scored by {FOLDS}-fold "
        "validation. Every score is partly real and partly luck, and the lowest of many is likely "
        "to be a lucky one. The same happens when you try many degrees or many λ.\n\n"
        f"Nested validation hides one fold, runs the whole search on the other {FOLDS - 1}, and "
        "scores that search's winner on the hidden fold. Each fold takes a turn. It tends to be a "
        "little high, because its searches see fewer examples."
    )


VIEW = View(
    question="Is the winning score too good?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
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
        "More examples": {"rows": 200},
    },
)
