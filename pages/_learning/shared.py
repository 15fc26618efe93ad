"""The examples, the line and the landscape, which the views of the first lesson build up."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.charts import Axis, Chart, Layer, maps
from core.charts.colours import FIT, RED, TRAINING
from core.charts.handles import Board, DataPoints, Handle
from core.charts.marks import labels, line, points, segments
from core.experiments.learning.examples import STUDENTS
from core.experiments.learning.line import Attempt, Settings, landscape, predict
from core.experiments.polynomials import Pairs
from core.wording import number
from pages._ui import controls
from pages._ui.handles import edited_points

BOARD = Board(x=(0, 3), y=(0, 10))
HOURS, MARK = Axis("Hours of study, x", limits=(-0.1, 3.1)), Axis("Mark, y", limits=(-0.3, 10.3))
ENDS = np.array([-0.1, 3.1])
W_RANGE, B_RANGE = (-4.0, 8.0), (-2.0, 10.0)
CENTRE, RADIUS = (2.0, 3.5), 4.5
CLOSE = 0.05
"""A line is close to the best if its mean squared error is no more than this above the least."""
LINES = {
    "Level line": {"w": 0.0, "b": 5.8},
    "Too steep": {"w": 5.0, "b": 0.0},
    "Good line": {"w": 2.1, "b": 2.7},
}


def ask_examples() -> Pairs:
    return edited_points(BOARD) or STUDENTS


def ask_line(prefix: str = "") -> Settings:
    w = controls.slider(f"{prefix}weight w".capitalize(), "w", Settings.w, *W_RANGE, 0.01)
    b = controls.slider(f"{prefix}intercept b".capitalize(), "b", Settings.b, *B_RANGE, 0.01)
    return Settings(ask_examples(), w, b)


def _within(value: float, ends: tuple[float, float]) -> float:
    return round(float(np.clip(value, *ends)), 2)


def examples_chart(title: str, examples: Pairs, layers: Sequence[Layer], **options: Any) -> Chart:
    """The examples, which can be moved, in front of `layers`."""
    x, y = np.transpose(examples)
    dots = points(x, y, series="Examples", colour=TRAINING, size=130)
    return Chart(title, HOURS, MARK, [*layers, dots], points=DataPoints(BOARD, examples), **options)


def line_chart(run: Attempt) -> Chart:
    """The visitor's line, with a handle to lift it and one to turn it."""
    w, b, far = run.own.w, run.own.b, BOARD.x[1]
    lift = Handle("Intercept b", 0, b, lambda _, y: {"b": _within(y, B_RANGE)}, "y")
    turn = Handle(
        "Weight w", far, w * far + b, lambda _, y: {"w": _within((y - b) / far, W_RANGE)}, "y"
    )
    return examples_chart(
        "Your line",
        run.settings.examples,
        [
            segments(run.x, run.y, run.x, predict(w, b, run.x), series="Residuals", colour=RED),
            line(ENDS, predict(w, b, ENDS), series="Predictions", colour=FIT, width=3.5),
        ],
        handles=[lift, turn],
        alt="The examples, a line, and each example's vertical distance from the line.",
    )


def landscape_chart(run: Attempt, layers: Sequence[Layer], name: str, alt: str) -> Chart:
    """The loss of every line, with a handle called `name` at the visitor's."""
    across, up, ground = maps.backdrop(
        landscape(run.settings.examples), CENTRE, RADIUS, titles=("Weight w", "Intercept b")
    )
    own, best = run.own, run.best
    handle = Handle(
        name, own.w, own.b, lambda w, b: {"w": _within(w, W_RANGE), "b": _within(b, B_RANGE)}
    )
    marks = [
        maps.minimum_mark(best.w, best.b, "Best line"),
        points(own.w, own.b, tip=name),
        labels([best.w, own.w], [best.b, own.b], ["Best line", name], dy=-20, size=13),
    ]
    return Chart(
        "Loss landscape",
        across,
        up,
        [*ground, *layers, *marks],
        true_aspect=True,
        handles=[handle],
        alt=alt,
    )


def equation(w: float, b: float) -> str:
    return f"ŷ = {number(w)}x {'−' if b < 0 else '+'} {number(abs(b))}".replace(" ", "\u00a0")


def error_text(error: float) -> str:
    """What is left of an exact fit's error is rounding."""
    return number(round(float(error), 10))


def line_readings(run: Attempt) -> dict[str, object]:
    return {
        "w and b": [run.own.w, run.own.b],
        "Mean squared error": run.own.error,
        "Best w and b": [run.best.w, run.best.b],
        "Least mean squared error": run.best.error,
    }
