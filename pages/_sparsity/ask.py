"""The controls that the views share."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.datasets import Dataset
from core.experiments.sparsity.sweep import LAMS, Settings, most_folds
from core.experiments.sparsity.task import Simulation
from pages._ui import controls

LAM_KEY = "at"
PRESETS: dict[str, controls.Preset] = {
    "Diabetes": {"data": "Diabetes"},
    "Few examples": {"rows": 30, "features": 40, "noise": 0.3},
    "All matter": {"useful": 14},
    "Near copies": {"correlation": 0.95, "noise": 0.3},
}


def table() -> Dataset | None:
    return controls.data(["Diabetes", "Breast cancer"])


def simulation(fold: DeltaGenerator) -> Simulation:
    """How to generate examples. The less common controls go in `fold`."""
    features = controls.slider("Features", "features", Simulation.features, 2, 40, 1)
    # The link keeps a larger number, which counts again when there are enough features.
    asked, most = controls.played("useful", Simulation.useful, range(1, 21)), min(20, features)
    useful = controls.slider("Features that matter", "useful", min(asked, most), 1, most, 1)
    rows = controls.ladder("Examples", "rows", Simulation.rows, [20, 30, 60, 120, 500])
    with fold:
        noise = controls.ladder("Noise", "noise", Simulation.noise, [0.1, 0.3, 0.7, 1.0, 2.0])
        choices = [0.0, 0.2, 0.5, 0.8, 0.95]
        correlation = controls.ladder("Correlation", "correlation", Simulation.correlation, choices)
    return Simulation(rows, features, useful, noise, correlation)


def ask() -> Settings:
    real = table()
    lam = controls.played_number(LAM_KEY, LAMS[0], LAMS[-1])
    shown = st.container(gap="small")
    fold = shown if real else controls.more()
    with shown:
        data = real or simulation(fold)
    with fold:
        # The control offers only what will run. Fits to classes cost more, so they get fewer folds.
        offered = [k for k in (3, 5, 10, 20) if k <= most_folds(data)]
        folds = min(Settings.folds, offered[-1])
        if len(offered) > 1:
            folds = controls.ladder("Folds", "folds", folds, offered)
        return Settings(data, folds, controls.seed(), lam)
