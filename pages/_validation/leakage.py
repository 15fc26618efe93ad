"""Leakage: features chosen before the split let validation find skill in pure noise."""

import numpy as np
import streamlit as st

from core.experiments.validation import leakage as experiment
from core.experiments.validation.leakage import FOLDS, MOST_KEPT, SETS, Leakage, Settings
from pages._ui import controls, live
from pages._ui.axes import Axis
from pages._ui.charts import MAIN, chart
from pages._ui.marks import band, line, note, points, rule
from pages._ui.player import player
from pages._ui.predictions import Prediction
from pages._ui.text import count
from pages._ui.theme import FIT, GREY, PINK, SKY, TRUTH, VALIDATION
from pages._ui.view import View

from .charts import spread_out


def ask() -> Settings:
    usual = Settings()
    return Settings(
        controls.switch("Choose features before the split", "leak", usual.leak),
        controls.ladder("Rows", "rows", usual.rows, [30, 50, 100, 200]),
        controls.ladder("Noise features", "features", usual.features, [20, 50, 200, 1000, 2000]),
        controls.slider("Features kept", "kept", usual.kept, 1, MOST_KEPT, 1),
        controls.seed(),
    )


def verdict(run: Leakage) -> str:
    leaky, honest, fresh = map(
        run.mean_at_kept, (run.leaky.accuracy, run.honest.accuracy, run.fresh_accuracy)
    )
    best = f"With the best {run.settings.kept} of {run.settings.features:,} noise features chosen"
    truth = f"On fresh rows the model gets **{fresh:.0%}**."
    if run.settings.leak:
        return (
            f"{best} **before the split**, validation reports an accuracy of **{leaky:.0%}**. "
            f"{truth}"
        )
    return (
        f"{best} **inside each fold**, validation reports an accuracy of **{honest:.0%}**. {truth}"
    )


def show(run: Leakage) -> None:
    kept = np.arange(1, MOST_KEPT + 1)
    captions = [count(n, "feature") for n in kept.tolist()]
    clock = player("Features kept", kept, labels=captions, rest=run.settings.kept - 1)
    chosen, other = run.chosen, run.honest if run.settings.leak else run.leaky
    names = {run.leaky: "Chosen before the split", run.honest: "Chosen inside each fold"}
    mean = 100 * chosen.accuracy.mean(axis=0)
    low, high = 100 * chosen.band
    main, side = st.columns([3, 2])
    with main:
        chart(
            "Accuracy",
            Axis("Features kept", whole=True),
            Axis("Rows classified right (%)", limits=(25, 100)),
            [
                band(kept, low, high, colour=VALIDATION),
                line(kept, mean, series=names[chosen], colour=VALIDATION, width=3),
                line(
                    kept,
                    100 * other.accuracy.mean(axis=0),
                    series=names[other],
                    colour=VALIDATION,
                    dashed=True,
                    width=1.3,
                ),
                line(
                    kept, 100 * run.fresh_accuracy.mean(axis=0), series="Fresh rows", colour=TRUTH
                ),
                points(kept, mean, size=110, colour=VALIDATION, only=clock.frames),
                note([f"Validation reports {value:.0f}%" for value in mean], only=clock.frames),
            ],
            alt="Cross-validated accuracy against the features kept, with and without the leak.",
            clock=clock,
            height=MAIN,
        )
    with side:
        heads = run.y > 0
        chart(
            "Validation rows of one data set",
            Axis("Score: above 0 predicts heads"),
            Axis("", names=["Tails", "Heads"]),
            [
                rule(x=0, colour=GREY),
                points(
                    chosen.scores.T,
                    spread_out(heads),
                    size=35,
                    colour=np.where(heads, PINK, SKY),
                    only=clock.frames[:, None],
                ),
            ],
            alt="Each row's score while it was held out, by its label.",
            clock=clock,
        )
        weights = np.where(kept <= kept[:, None], chosen.weights, np.nan)
        live.weight_bars(
            clock, weights, list(map(str, kept)), title="Weights in its first fold", colour=FIT
        )


def explain(run: Leakage) -> None:
    rows = f"all {run.settings.rows} rows" if run.settings.leak else "the training rows"
    st.latex(
        rf"\begin{{gathered}} \text{{keep the {run.settings.kept} largest }} |\bar "
        rf"x_\text{{heads}} - \bar x_\text{{tails}}|, \\ \text{{measured on {rows}}} "
        r"\end{gathered}"
    )
    st.markdown(
        "The model guesses each row's label, heads or tails, and its *accuracy* is the share that "
        "it gets right. The features are random numbers, so on fresh rows no model can "
        f"beat 50%. But among {run.settings.features:,} features, some match these labels by "
        "chance. If all the rows help to pick those features, the validation rows have already "
        "shaped the model that they judge.\n\n"
        "So learn everything inside each training fold: the choice of features, and also "
        f"scaling, encoding and the filling of gaps. Lines are means over {SETS} data sets, each "
        f"with {FOLDS} folds, and the band holds the middle 80%. The classifier is least squares "
        "on the labels ±1."
    )


def _reported(run: Leakage) -> str:
    accuracy = run.mean_at_kept(run.leaky.accuracy)
    return "About 50%" if accuracy < 0.55 else "55 to 75%" if accuracy <= 0.75 else "Over 75%"


VIEW = View(
    question="Can validation find skill in noise?",
    ask=ask,
    compute=experiment.run,
    verdict=verdict,
    show=show,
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
        "More rows": {"rows": 200},
    },
    predictions=[
        Prediction(
            "Take only 200 noise features and 30 rows, and choose 10 before the split. What "
            "accuracy does validation report?",
            ["About 50%", "55 to 75%", "Over 75%"],
            "Over 75%",
            {"features": 200, "rows": 30},
            _reported,
            lambda run: (
                f"It reports {run.mean_at_kept(run.leaky.accuracy):.0%}, and "
                f"{run.mean_at_kept(run.honest.accuracy):.0%} once the features are chosen inside "
                "each fold. The fewer the rows, the easier it is for noise to match them."
            ),
        )
    ],
)
