"""The controls that the views share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets import Dataset
from core.experiments.sparsity.sweep import CLASS_FOLDS, MANY_CLASS_FOLDS, Settings
from core.experiments.sparsity.task import Recipe
from pages._ui import controls

AUTO = "Auto"
PRESETS: dict[str, controls.Preset] = {
    "Diabetes": {"data": "Diabetes"},
    "Few rows": {"rows": 30, "features": 40, "noise": 0.3},
    "All matter": {"useful": 14},
    "Near copies": {"correlation": 0.95, "noise": 0.3},
}


def table() -> Dataset | None:
    return controls.data(["Diabetes", "Breast cancer"])


def recipe(fold: DeltaGenerator) -> Recipe:
    """How to generate rows. The less common controls go in `fold`."""
    features = controls.slider("Features", "features", Recipe.features, 2, 40, 1)
    useful = controls.slider("Features that matter", "useful", Recipe.useful, 1, 20, 1)
    rows = controls.ladder("Rows", "rows", Recipe.rows, [20, 30, 60, 120, 500])
    with fold:
        noise = controls.ladder("Noise", "noise", Recipe.noise, [0.1, 0.3, 0.7, 1.0, 2.0])
        rungs = [0.0, 0.2, 0.5, 0.8, 0.95]
        correlation = controls.ladder("Correlation", "correlation", Recipe.correlation, rungs)
    return Recipe(rows, features, min(useful, features), noise, correlation)


def ask() -> Settings:
    real = table()
    lam = controls.ladder(
        "Strength λ",
        "at",
        AUTO,
        [AUTO, *(f"{lam:g}" for lam in controls.decades(0.001, 10))],
        help="Auto leaves it to cross-validation. A class target stops at 1.",
    )
    shown = st.container(gap="small")
    fold = shown if real else controls.more()
    with shown:
        data = real or recipe(fold)
    with fold:
        hint = f"Two classes get {CLASS_FOLDS} at most, and more classes {MANY_CLASS_FOLDS}."
        folds = controls.ladder("Folds", "folds", Settings.folds, [3, 5, 10, 20], help=hint)
        return Settings(data, folds, controls.seed(), None if lam == AUTO else float(lam))
