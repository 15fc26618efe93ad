"""Leakage: features chosen before the split let validation find skill in pure noise."""

import numpy as np
import streamlit as st

from core.charts import Axis, Chart, Clock, Picture
from core.charts.colours import GREY, PINK, SKY, TRUTH, VALIDATION
from core.charts.marks import band, line, points, rule
from core.checks import Array
from core.experiments.validation import leakage as experiment
from core.experiments.validation.leakage import FOLDS, MOST_KEPT, SETS, Leakage, Settings, Validated
from core.wording import count
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.view import View

from .charts import spread_out

KEPT = np.arange(1, MOST_KEPT + 1)


def ask() -> Settings:
    usual = Settings()
    return Settings(
        controls.switch("Choose features before the split", "leak", usual.leak),
        controls.ladder("Examples", "rows", usual.rows, [30, 50, 100, 200]),
        controls.ladder("Noise features", "features", usual.features, [20, 50, 200, 1000, 2000]),
        controls.played("kept", usual.kept, KEPT.tolist()),
        controls.seed(),
    )


def _chosen(run: Leakage) -> Validated:
    return run.leaky if run.settings.leak else run.honest


def _mean_at_kept(run: Leakage, accuracy: Array) -> float:
    return float(accuracy[:, run.settings.kept - 1].mean())


def verdict(run: Leakage) -> list[str]:
    where = "before the split" if run.settings.leak else "inside each fold"
    reported, true = _chosen(run).accuracy.mean(axis=0), run.test_accuracy.mean(axis=0)
    return [
        f"With the best {kept} of {run.settings.features:,} noise features chosen **{where}**, "
        f"validation reports an accuracy of **{reported[kept - 1]:.0%}**. On a test set the model "
        f"gets **{true[kept - 1]:.0%}**."
        for kept in KEPT
    ]


def readings(run: Leakage) -> dict[str, object]:
    return {
        "Features kept": run.settings.kept,
        "Noise features": run.settings.features,
        "Validation accuracy": _mean_at_kept(run, _chosen(run).accuracy),
        "Test accuracy": _mean_at_kept(run, run.test_accuracy),
    }


def picture(run: Leakage) -> Picture:
    captions = [count(n, "feature") for n in KEPT.tolist()]
    clock = Clock("Features kept", KEPT, labels=captions, rest=run.settings.kept - 1, key="kept")
    return Picture(clock, _accuracy(clock, run), side=[_scores(clock, run)])


def _accuracy(clock: Clock, run: Leakage) -> Chart:
    chosen, other = _chosen(run), run.honest if run.settings.leak else run.leaky
    names = {run.leaky: "Chosen before the split", run.honest: "Chosen inside each fold"}
    mean, others, true = 100 * np.mean([chosen.accuracy, other.accuracy, run.test_accuracy], axis=1)
    low, high = 100 * np.quantile(chosen.accuracy, [0.1, 0.9], axis=0)
    return Chart(
        "Accuracy",
        Axis("Features kept", whole=True),
        Axis("Examples classified right (%)", limits=(25, 100)),
        [
            band(KEPT, low, high, colour=VALIDATION, series="Middle 80%", legend=False),
            line(KEPT, mean, series=names[chosen], colour=VALIDATION, width=3),
            line(KEPT, others, series=names[other], colour=VALIDATION, dashed=True, width=1.3),
            line(KEPT, true, series="Test set", colour=TRUTH),
            points(KEPT, mean, size=110, colour=VALIDATION, only=clock.frames, data={}),
        ],
        alt="Cross-validated accuracy against the features kept, with and without the leak.",
    )


def _scores(clock: Clock, run: Leakage) -> Chart:
    heads, scores = run.y > 0, _chosen(run).scores.T
    dots = points(
        scores,
        spread_out(heads),
        size=35,
        colour=np.where(heads, PINK, SKY),
        only=clock.frames[:, None],
        data={"Example": 1 + np.arange(len(heads)), "x": scores, "y": 1 * heads},
    )
    return Chart(
        "Validation examples of one data set",
        Axis("Score: above 0 predicts heads"),
        Axis("", names=["Tails", "Heads"]),
        [rule(x=0, colour=GREY), dots],
        alt="Each example's score while it was held out, by its label.",
    )


def explain(run: Leakage) -> None:
    rows = f"all {run.settings.rows} examples" if run.settings.leak else "the training examples"
    st.latex(
        rf"\begin{{gathered}} \text{{keep the {run.settings.kept} largest }} |\bar "
        rf"x_\text{{heads}} - \bar x_\text{{tails}}|, \\ \text{{measured on {rows}}} "
        r"\end{gathered}"
    )
    glossary.prose(
        "The model guesses each example's label, heads or tails, and its *accuracy* is the share "
        "that it gets right. The features are random numbers, so on a test set no model can expect "
        f"to beat 50%. But among {run.settings.features:,} features, some match these labels by "
        "chance. If all the examples help to pick those features, the validation examples have "
        "already shaped the model that they judge.\n\n"
        "So learn everything inside each training fold: the choice of features, and also scaling, "
        f"encoding and the filling of gaps. Lines are means over {SETS} data sets, each with "
        f"{FOLDS} folds, and the band holds the middle 80%. The classifier is least squares on the "
        "labels ±1."
    )


def _reported(run: Leakage) -> str:
    accuracy = _mean_at_kept(run, run.leaky.accuracy)
    return "About 50%" if accuracy < 0.55 else "55 to 75%" if accuracy <= 0.75 else "Over 75%"


VIEW = View(
    question="Can validation find skill in noise?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    picture=picture,
    readings=readings,
    explain=explain,
    sources=lambda _: [
        experiment.run,
        experiment.chosen_columns,
        experiment.best_features,
        experiment.cross_validate,
    ],
    presets={
        "Stop the leak": {"leak": False},
        "Few features": {"features": 20, "kept": 3},
        "More examples": {"rows": 200},
    },
    predictions=[
        Prediction(
            "Take only 200 noise features and 30 examples, and choose 10 before the split. What "
            "accuracy does validation report?",
            ["About 50%", "55 to 75%", "Over 75%"],
            "Over 75%",
            {"features": 200, "rows": 30},
            _reported,
            lambda run: (
                f"It reports {_mean_at_kept(run, run.leaky.accuracy):.0%}, and "
                f"{_mean_at_kept(run, run.honest.accuracy):.0%} once the features are chosen "
                "inside each fold. The fewer the examples, the easier it is for noise to match "
                "them."
            ),
        )
    ],
)
