"""K classes: regions, one example's scores and probabilities, and where the mistakes fall."""

import numpy as np
import streamlit as st

from core.charts import Clock, Picture
from core.experiments.classification import softmax
from core.experiments.classification.softmax import Classes, Settings
from core.experiments.classification.training import train
from core.losses import CrossEntropy, log_softmax
from core.losses import softmax as probabilities
from core.wording import number
from pages._ui import controls, glossary
from pages._ui.predictions import Prediction
from pages._ui.text import plain, tex
from pages._ui.view import View

from . import shared
from . import softmax_charts as charts

TWO, ALL = "Best two", "All"


def ask() -> Settings:
    table, usual = shared.ask_table(), Settings()
    all_columns, classes, spread = usual.all_columns, usual.classes, usual.spread
    if table:
        hint = (
            "A picture can show a model of two columns exactly, but only a slice of a larger one."
        )
        all_columns = controls.choice("Columns", "columns", TWO, [TWO, ALL], help=hint) == ALL
    else:
        classes = controls.slider("Classes", "classes", classes, 2, 6, 1)
        spread = controls.ladder("Spread", "spread", spread, [0.3, 0.5, 0.7, 1.0, 1.5, 2.0])
    magnify = controls.ladder(
        "Multiply one example's scores by", "magnify", 1.0, [0.01, 0.1, 0.5, 1.0, 2.0, 10.0, 1000.0]
    )
    with controls.more():
        regularizer = controls.penalty("L2", 0.001, controls.decades(1e-4, 1))
        steps = controls.steps(usual.steps, [10, 30, 100, 300, 500])
        x, y = (
            controls.optional_number(f"Follow the example near {name}", key, -1e3, 1e3)
            for key, name in (("x", "x₁"), ("y", "x₂"))
        )
        seed = controls.seed(usual.seed)
    near = None if x is None or y is None else (x, y)
    return Settings(table, all_columns, classes, spread, regularizer, steps, near, magnify, seed)


def verdict(model: Classes) -> str:
    sample, wrong = model.sample, model.wrong[-1]
    opening = (
        f"After {model.steps[-1]} steps the model gets **{len(wrong) - wrong.sum():,} of "
        f"{len(wrong):,} test examples** right "
        f"({model.held_out_accuracy[-1]:.1%}), and "
        f"{model.training_accuracy[-1]:.1%} of its training examples."
    )
    if model.misdrawn:
        return (
            f"{opening} The picture is only a slice through {len(sample.features)} columns: "
            f"{model.misdrawn:,} of {len(sample.y):,} examples lie outside the region of their "
            "predicted class."
        )
    truth = sample.y[model.followed]
    return (
        f"{opening} The ringed example is of class {plain(sample.classes[truth])}, whose score of "
        f"{number(model.scores[-1, truth])} becomes a probability of "
        f"**{_probability(model.probabilities[-1, truth])}**."
    )


def _probability(p: float) -> str:
    return "almost 0" if p < 0.005 else "almost 1" if p > 0.995 else f"{p:.2f}"


def readings(model: Classes) -> dict[str, object]:
    truth, wrong = model.sample.y[model.followed], model.wrong[-1]
    return {
        "Steps": model.steps[-1],
        "Test examples right": f"{len(wrong) - wrong.sum()} of {len(wrong)}",
        "Test accuracy": model.held_out_accuracy[-1],
        "Training accuracy": model.training_accuracy[-1],
        "Columns": len(model.sample.features),
        "Examples drawn outside their region": f"{model.misdrawn} of {len(model.sample.y)}",
        "Class of the ringed example": model.sample.classes[truth],
        "Its score": model.scores[-1, truth],
        "Its probability": model.probabilities[-1, truth],
    }


def picture(model: Classes) -> Picture:
    clock = Clock("Step", model.steps)
    return Picture(
        clock,
        charts.regions(model),
        side=[*charts.one_row(clock, model), charts.losses(clock, model), charts.confusion(model)],
    )


def describe(model: Classes) -> None:
    sample, slice_note = model.sample, []
    if len(sample.features) > 2:
        slice_note = [
            f"The model sees {len(sample.features)} columns. The picture is the flat slice that "
            f"holds the most of their spread, {sample.spread_shown:.0%}; its axes are called "
            "principal components. Each example is drawn at its shadow on it. The crosses and all "
            "the numbers come from the full examples."
        ]
    shared.describe(sample, *slice_note)


def explain(model: Classes) -> None:
    truth, scores = model.sample.y[model.followed], model.scores[-1]
    terms = [f"e^{{{tex(score)}}}" for score in scores]
    st.latex(r"z_k = w_k \cdot x + b_k,\qquad p_k = \frac{e^{z_k}}{\sum_j e^{z_j}}")
    st.latex(
        rf"p_{{\text{{true}}}} = \frac{{{terms[truth]}}}{{{' + '.join(terms)}}}"
        rf" = {tex(model.probabilities[-1, truth])}"
    )
    glossary.prose(
        "Each class has its own linear score, and owns the region where that score is the "
        "largest. Softmax makes the scores positive and scales them to add up to 1. Only their "
        "differences matter, so the code subtracts the largest first, and scores in the "
        "thousands do not overflow.\n\n"
        r"The loss is the *cross-entropy*, the mean of $-\log p_\text{true}$, which is "
        f"{number(model.followed_loss)} for the ringed example. "
        "It is low when the true class gets a high probability. It keeps moving after "
        "the accuracy has stopped, because it also rewards being sure. The confusion matrix "
        "counts the test examples: everything off its diagonal is a mistake. "
        "Drag the ring to follow another test example."
    )


VIEW = View(
    question="How do scores become probabilities?",
    ask=ask,
    compute=softmax.run,
    verdict=verdict,
    picture=picture,
    extra=describe,
    readings=readings,
    explain=explain,
    sources=lambda _: [probabilities, log_softmax, CrossEntropy, train],
    presets={
        "Six classes": {"classes": 6, "spread": 0.5},
        "Huge scores": {"magnify": 1000.0},
        "Iris": {"data": "Iris"},
        "Wine": {"data": "Wine", "columns": ALL},
        "Tumours": {"data": "Breast cancer", "columns": ALL},
    },
    predictions=[
        Prediction(
            "Multiply one example's scores by 10. What happens to the winning class's probability?",
            ["It falls", "It stays", "It rises"],
            "It rises",
            {"magnify": 10.0},
            lambda model: ["It stays", "It rises", "It falls"][
                int(np.sign(model.probabilities[-1].max() - model.unmagnified_confidence))
            ],
            lambda model: (
                f"It goes from {charts.chance(model.unmagnified_confidence)} to "
                f"{charts.chance(model.probabilities[-1].max())}. The winner is the same, but "
                "softmax works on the gaps between the scores, and those are ten times as wide."
            ),
        )
    ],
)
