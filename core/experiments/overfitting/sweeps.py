"""A row of polynomials, each scored on the training set and the validation set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...checks import Array, Values
from ..polynomials import Samples, fit, mean_squared_error, predict

MAX_DEGREE = 15
DEGREES = np.arange(1, MAX_DEGREE + 1)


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


def sweep_degrees(
    samples: Samples, lam: Values = 0.0, l1_ratio: float = 0.0, highest: int = MAX_DEGREE
) -> Sweep:
    (x, y), degrees = samples.training(), DEGREES[:highest]
    fits = [fit(x, y, degree, lam, l1_ratio) for degree in degrees.tolist()]
    return Sweep.scored(degrees.astype(float), stacked(fits), samples)
