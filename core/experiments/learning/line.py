"""A line through the examples, and its mean squared error."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...checks import Array, Values, check_number
from ...objectives.linear import LinearModel
from ..polynomials import Pairs, fit, unzipped
from .examples import STUDENTS


@dataclass(frozen=True)
class Settings:
    examples: Pairs = STUDENTS
    w: float = -0.8
    b: float = 5.5


@dataclass(frozen=True, eq=False)
class Line:
    w: float
    b: float
    residuals: Array
    error: float


@dataclass(frozen=True, eq=False)
class Attempt:
    settings: Settings
    x: Array
    y: Array
    own: Line
    best: Line
    """The line with the least mean squared error."""


def predict(w: Values, b: Values, x: Array) -> Array:
    return np.asarray(w * x + b)


def measure(w: float, b: float, x: Array, y: Array) -> Line:
    residuals = y - predict(w, b, x)
    return Line(w, b, residuals, error=float(np.mean(residuals**2)))


@lru_cache(maxsize=32)
def landscape(examples: Pairs) -> LinearModel:
    """The mean squared error as a function of (w, b)."""
    x, y = unzipped(examples)
    return LinearModel(x[:, None], y)


def run(settings: Settings) -> Attempt:
    x, y = unzipped(settings.examples)
    own = measure(check_number("w", settings.w), check_number("b", settings.b), x, y)
    best_b, best_w = fit(x, y, degree=1).round(12).tolist()
    return Attempt(settings, x, y, own, measure(best_w, best_b, x, y))
