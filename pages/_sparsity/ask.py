"""The controls that the views share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets import Dataset
from core.experiments.sparsity.sweep import MOST_CLASS_FOLDS, Settings
from core.experiments.sparsity.task import Recipe
from pages._ui import controls

WIDE = {"rows": 30, "features": 40, "noise": 0.3}
PRESETS: dict[str, controls.Preset] = {
    "Diabetes": {"data": "Diabetes"},
    "More features than rows": WIDE,
    "Every feature matters": {"useful": 14},
    "Near copies": {"correlation": 0.95},
}


def table() -> Dataset | None:
    names = controls.table_names([controls.GENERATED, "Diabetes", "Breast cancer"])
    return controls.table(controls.menu("Data", "data", controls.GENERATED, names))


def recipe(fold: DeltaGenerator, disabled: bool) -> Recipe:
    """How to generate rows. The less common controls go in `fold`."""
    usual = Recipe()
    features = controls.slider("Features", "features", usual.features, 2, 40, 1, disabled=disabled)
    useful = controls.slider(
        "Features that matter", "useful", usual.useful, 1, 20, 1, disabled=disabled
    )
    rows = controls.ladder("Rows", "rows", usual.rows, [20, 30, 60, 120, 500], disabled=disabled)
    with fold:
        noise = controls.slider("Noise", "noise", usual.noise, 0.1, 2.0, 0.1, disabled=disabled)
        correlation = controls.ladder(
            "Correlation of the features",
            "correlation",
            usual.correlation,
            [0.0, 0.2, 0.5, 0.8, 0.95],
            disabled=disabled,
        )
    return Recipe(rows, features, min(useful, features), round(noise, 1), correlation)


def ask() -> Settings:
    real = table()
    shown, fold = st.container(gap="small"), controls.more()
    with shown:
        generated = recipe(fold, disabled=bool(real))
    with fold:
        hint = f"A class target gets {MOST_CLASS_FOLDS} at most."
        folds = controls.ladder("Folds", "folds", 10, [3, 5, 10, 20], help=hint)
        return Settings(real or generated, folds, controls.seed())
