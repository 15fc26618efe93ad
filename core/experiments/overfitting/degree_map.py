"""The cross-validated error of every pair of degree and λ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...checks import Array, InputError, check_count, check_number
from ...data import as_floats
from ...splits import as_splits
from ..polynomials import Samples, fit, mean_squared_error
from .sweeps import DEGREES, MAX_DEGREE, Sweep

LAMS = np.logspace(-8, 1.5, 20)
NEAR = 1.1
"""A cell within this factor of the best is about as good."""


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples(rows=30)
    folds: int = 10
    """More folds than rows means one row in each."""
    degree: int | None = None
    """The degree to follow along λ. None is the best one."""


@dataclass(frozen=True, eq=False)
class Map:
    settings: Settings
    folds: int
    errors: Array
    """Shape (degrees, λ)."""
    best: tuple[int, int]
    """The row and column of the least error."""
    test_error: float
    """Of the best cell, refitted to all the rows. Its own score won a contest, so may flatter."""
    degree: int
    along: Sweep
    """That degree at each λ, with the cross-validated error as its validation error."""

    @property
    def near_best(self) -> int:
        return int(np.sum(self.errors <= NEAR * self.errors.min()))


def cross_validate_degrees(x: Any, y: Any, lams: Any = LAMS, cv: Any = 10, seed: int = 0) -> Array:
    """The mean held-out squared error of ridge on raw powers of x, with shape (degrees, λ).

    One decomposition serves every λ, and folds of equal size are decomposed together.
    """
    x, y, lams = as_floats("x", x, 1), as_floats("y", y, 1), as_floats("lams", lams, 1)
    check_number("Each λ", float(lams.min()), above=0)
    if len(x) != len(y):
        raise InputError(f"x has {len(x)} rows but y has {len(y)}. They must match.")
    splits = as_splits(cv, len(x), seed=seed)
    total = np.zeros((MAX_DEGREE, len(lams)))
    for sizes in {(len(train), len(test)) for train, test in splits}:
        alike = [split for split in splits if tuple(map(len, split)) == sizes]
        train, test = map(np.array, zip(*alike, strict=True))
        for row, degree in zip(total, DEGREES.tolist(), strict=True):
            fits = fit(x[train], y[train], degree, lams[:, None])
            row += mean_squared_error(fits, x[test], y[test]).sum(axis=1)
    return total / len(splits)


def run(settings: Settings) -> Map:
    samples = settings.samples
    x, y = samples.training()
    folds = min(settings.folds, samples.rows)
    errors = cross_validate_degrees(x, y, LAMS, folds, samples.seed)
    row, column = divmod(int(errors.argmin()), len(LAMS))
    winner = fit(x, y, row + 1, LAMS[column])
    test_error = float(mean_squared_error(winner, *samples.test()))

    degree = row + 1 if settings.degree is None else settings.degree
    fits = fit(x, y, check_count("degree", degree, at_most=MAX_DEGREE), LAMS)
    along = Sweep(LAMS, fits, mean_squared_error(fits, x, y), errors[degree - 1])
    return Map(settings, folds, errors, (row, column), test_error, degree, along)
