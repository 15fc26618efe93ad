"""The rows that every overfitting lesson draws, and a row of fits scored on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...checks import Array, InputError, check_count, check_number
from ...regularizers import Regularizer
from ...solvers.least_squares import least_squares
from ..polynomials import CURVES, Curve, fit, fit_stack, mean_squared_error, predict

MAX_DEGREE = 15
DEGREES = np.arange(1, MAX_DEGREE + 1)
VALIDATION_ROWS, FRESH_ROWS = 200, 2000

Rows = tuple[Array, Array]


@dataclass(frozen=True)
class Samples:
    """Noisy samples of a curve. Each kind of row has a random stream of its own."""

    curve: str = "Wave"
    rows: int = 14
    noise: float = 0.25
    seed: int = 20

    def __post_init__(self) -> None:
        if self.curve not in CURVES:
            raise InputError(f"curve must be one of {list(CURVES)}, but it is {self.curve!r}.")
        check_count("rows", self.rows, at_least=3, at_most=10_000)
        check_number("noise", self.noise, at_least=0)
        check_count("seed", self.seed, at_least=0)

    @property
    def truth(self) -> Curve:
        return CURVES[self.curve]

    def training(self) -> Rows:
        """At evenly spaced x."""
        return self.truth.sample(self.rows, self.noise, self.seed, even=True)

    def validation(self) -> Rows:
        """For choosing between fits."""
        return self.truth.sample(VALIDATION_ROWS, self.noise, [self.seed, 1])

    def fresh(self) -> Rows:
        """For judging a choice once it is made."""
        return self.truth.sample(FRESH_ROWS, self.noise, [self.seed, 2])

    def grid(self, points: int = 100) -> Array:
        """Where to draw a fit: densest at the ends, where polynomials swing fastest."""
        shares: Array = (1 - np.cos(np.linspace(0, np.pi, points))) / 2
        return self.truth.low + (self.truth.high - self.truth.low) * shares


@dataclass(frozen=True, eq=False)
class Sweep:
    """One polynomial for each value of a setting, such as the degree or λ."""

    values: Array
    coefficients: Array
    training: Array
    validation: Array

    @classmethod
    def scored(cls, values: Array, coefficients: Array, samples: Samples) -> "Sweep":
        training = mean_squared_error(coefficients, *samples.training())
        validation = mean_squared_error(coefficients, *samples.validation())
        return cls(values, coefficients, training, validation)

    @property
    def best(self) -> int:
        """Where the validation error is least."""
        return int(self.validation.argmin())

    @property
    def weights(self) -> Array:
        return self.coefficients[:, 1:]

    @property
    def largest_weights(self) -> Array:
        largest: Array = np.abs(self.weights).max(axis=1)
        return largest

    def curves(self, x: Array) -> Array:
        return predict(self.coefficients, x)


def stacked(polynomials: Sequence[Array]) -> Array:
    """Polynomials of unlike degrees in one array, with 0 for each power that one lacks."""
    size = max(p.shape[-1] for p in polynomials)
    table = np.zeros((len(polynomials), *polynomials[0].shape[:-1], size))
    for row, polynomial in zip(table, polynomials, strict=True):
        row[..., : polynomial.shape[-1]] = polynomial
    return table


def solve(features: Array, y: Array, lam: float = 0.0) -> Array:
    """`least_squares` on features other than plain powers, with the intercept first."""
    weights, intercept = least_squares(features, y, lam, standardize=False)
    return np.append(intercept, weights)


def exact_fit(x: Array, y: Array, degree: int, penalty: Regularizer) -> Array:
    """The polynomial that minimises the mean squared error plus the penalty."""
    if penalty.l1:
        return fit(x, y, degree, penalty.lam, penalty.l1 / penalty.lam)
    return fit_stack(x, y, degree, penalty.lam)  # `fit` would make the first view wait for SciPy.
