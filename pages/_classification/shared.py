"""The controls, the picture of the examples and the words that several views use."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from core import datasets
from core.charts import Axis, Chart, Layer
from core.charts.colours import GREEN, PINK, RED, SKY, palette
from core.charts.marks import points, segments
from core.checks import Array, Indices
from core.datasets import Dataset
from core.experiments.classification.geometry import in_plane, level_lines
from core.experiments.classification.margins import LOSSES
from core.experiments.classification.samples import Sample
from core.losses import Loss
from core.wording import count, listed
from pages._ui import controls
from pages._ui.text import plain

MOST_TRAINING, MOST_HELD_OUT = 450, 180
"""The most examples that a picture draws."""
LOSS_NAMES = {loss: name for name, loss in LOSSES.items()}
LOSS_COLOURS = dict(zip(LOSSES.values(), (RED, PINK, SKY, GREEN), strict=True))
FORMULAS: Mapping[Loss, str] = dict(
    zip(
        LOSSES.values(),
        (r"(m - 1)^2", r"\max(0,\ 1 - m)^2", r"\max(0,\ 1 - m)", r"\log(1 + e^{-m})"),
        strict=True,
    )
)


def formulas(losses: Iterable[Loss], *first: str) -> str:
    """The losses in LaTeX, one to a line, after any `first` lines."""
    lines = [*first, *(rf"&\text{{{LOSS_NAMES[loss]}}} && {FORMULAS[loss]}" for loss in losses)]
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def ask_table() -> Dataset | None:
    return controls.data(datasets.CLASSIFICATION, lambda table: bool(table.classes))


def ask_class(table: Dataset | None, default: int) -> int:
    if table is None or len(table.classes) == 2:
        return default
    hint = "Classes are counted from 1. A number beyond the last means the last."
    return controls.slider("Class to set against the rest", "class", default, 1, 10, 1, help=hint)


def ask_gap(default: float) -> float:
    gaps = [-1.5, -1.0, -0.6, -0.3, 0.1, 0.2, 0.4, 1.0, 2.0]
    hint = "Below 0 the classes overlap."
    return controls.ladder("Gap between the classes", "gap", default, gaps, help=hint)


def step_axis(steps: Indices) -> Axis:
    """Most happens in the first steps, so they get more room."""
    return Axis("Step", "symlog", (0, steps[-1]))


def drawn(sample: Sample, held_out: bool = False) -> Indices:
    """The numbers of the training or held-out examples that the picture has room for."""
    rows = np.flatnonzero(sample.held_out == held_out)
    most = MOST_HELD_OUT if held_out else MOST_TRAINING
    return rows if len(rows) <= most else np.random.default_rng(0).permutation(rows)[:most]


def window(sample: Sample) -> tuple[Array, Array]:
    """The picture's lower and upper corners. A table's few far rows must not squash the rest."""
    if not sample.table_columns:
        return sample.training[0].min(axis=0) - 0.3, sample.training[0].max(axis=0) + 0.3
    low, high = np.quantile(sample.places, [0.02, 0.98], axis=0)
    low, high = np.clip(
        [1.3 * low - 0.3 * high, 1.3 * high - 0.3 * low],
        sample.places.min(axis=0),
        sample.places.max(axis=0),
    )
    return low - 0.3, high + 0.3


def rows_chart(title: str, sample: Sample, layers: Sequence[Layer], **options: Any) -> Chart:
    """A chart in the plane of the points. Two columns of a table share no unit, so they fill it."""
    titles = [
        f"{name} (standardized)" if sample.table_columns else name for name in sample.features
    ]
    if len(titles) > 2:
        titles = ["First principal component", "Second principal component"]
    x, y = (
        Axis(name, limits=(low, high))
        for name, low, high in zip(
            [*titles, "(examples spread out to be seen)"], *window(sample), strict=False
        )
    )
    return Chart(title, x, y, layers, true_aspect=not sample.table_columns, **options)


def reach(sample: Sample) -> float:
    """A distance from (0, 0) that lies beyond the edge of the picture."""
    return 4 * float(np.abs(sample.places).max() + 1)


def dots(sample: Sample, rows: Indices, **options: Any) -> Layer:
    # One row of each class comes first, which puts the legend in order. The rest are shuffled, so
    # that no class covers another.
    first = np.unique(sample.y[rows], return_index=True)[1]
    rows = np.append(rows[first], np.random.default_rng(0).permutation(np.delete(rows, first)))
    codes = sample.y[rows]
    across, up = (sample.X[rows] @ sample.basis).T
    kind = np.where(sample.held_out[rows], "test", "training")
    data = {"Set": kind, "Example": rows + 1, "x": across}
    data |= {"y": up} if len(sample.features) > 1 else {}
    x, y = sample.places[rows].T
    return points(
        x, y, series=np.take(sample.classes, codes), colour=palette(codes), data=data, **options
    )


def boundary(sample: Sample, weights: Array, level: float = 0, **options: Any) -> Layer:
    """The line on which the score equals `level`, for each row of `weights`."""
    return segments(*level_lines(in_plane(sample, weights), level, reach(sample)), **options)


def describe(sample: Sample, *more: str) -> None:
    """Say what the picture shows of a table."""
    if not sample.table_columns:
        return
    training, held_out = int((~sample.held_out).sum()), int(sample.held_out.sum())
    parts = [
        f"{training:,} examples train the model and {held_out:,} are the test set. The scaling, "
        "and what is drawn, are learned from the training examples alone."
    ]
    if len(sample.features) <= 2 and sample.table_columns > len(sample.features):
        names = listed([f"“{plain(name)}”" for name in sample.features])
        parts.append(
            f"The model sees only {names} of the {sample.table_columns} columns, chosen for "
            "keeping the classes apart. More columns might classify better."
        )
    if sample.jitter[: len(sample.features)].any():
        parts.append(
            "Examples that share a value are drawn a little apart, so a dot may cross a boundary "
            "that its example does not."
        )
    low, high = window(sample)
    if beyond := int(((sample.places < low) | (sample.places > high)).any(axis=1).sum()):
        parts.append(
            f"The picture leaves out {count(beyond, 'far example')}, but the numbers do not."
        )
    if len(drawn(sample)) < training:
        parts.append("Only a random sample of the examples is drawn; the numbers count them all.")
    st.caption(" ".join([*parts, *more]))
