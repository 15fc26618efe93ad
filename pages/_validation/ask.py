"""The controls that the first two views share."""

from core.experiments.polynomials import Samples
from core.experiments.validation.repeats import HIGHEST_DEGREE
from pages._ui import controls

EVERY_ROW = "Leave-one-out"


def folds() -> int | None:
    k = controls.ladder("Folds", "folds", "5", ["2", "3", "5", "10", "20", EVERY_ROW])
    return None if k == EVERY_ROW else int(k)


def share() -> float:
    return controls.slider("Holdout share", "share", 25, 10, 50, 5, format="%d%%") / 100


def degree(default: int) -> int:
    return controls.slider("Degree", "degree", default, 1, HIGHEST_DEGREE, 1)


def rows() -> int:
    return controls.ladder("Examples", "rows", 40, [20, 30, 40, 60, 100])


def samples(rows: int, seed: int) -> Samples:
    noise = controls.ladder("Noise", "noise", 0.3, [0.1, 0.2, 0.3, 0.5, 1.0])
    shapes = ["Wave", "Hill", "Parabola"]
    curve = controls.menu("True curve", "curve", Samples.curve, shapes)
    return Samples(curve, rows, noise, controls.seed(seed))
