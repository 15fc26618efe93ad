"""The score that picks a winner flatters it. Nested validation scores the picking as well.

Each candidate model is a straight line on one feature of its own.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...solvers.stacks import fit_line, products, total_error
from ...splits import k_fold

FOLDS, SETS = 5, 100
TRIED = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100)
"""How many of the candidates compete, in each frame."""


@dataclass(frozen=True)
class Settings:
    tried: int = 50
    rows: int = 50
    signal: float = 0.3
    """Each feature's correlation with the target is drawn from 0 up to this."""
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Nested:
    settings: Settings
    winning_scores: Array
    """This and the next two have shape (sets, frames)."""
    nested_scores: Array
    true_errors: Array
    scores: Array
    """Every candidate's cross-validated error on the first data set."""
    truths: Array
    """And its true error."""

    @property
    def means(self) -> Array:
        """Of the winning scores, the nested scores and the true errors, over the data sets."""
        means: Array = np.mean([self.winning_scores, self.nested_scores, self.true_errors], axis=1)
        return means


def fits_needed(tried: int) -> tuple[int, int]:
    """What the winning score costs, and what the nested score does."""
    return FOLDS * tried, FOLDS * ((FOLDS - 1) * tried + 1)


def draw(settings: Settings) -> tuple[Array, Array, Array]:
    """X of shape (rows, sets, candidates), y, and their correlations. All have variance 1."""
    rng = np.random.default_rng(settings.seed)
    correlations = rng.uniform(0, settings.signal, (SETS, TRIED[-1]))
    y = rng.normal(size=(settings.rows, SETS, 1))
    own = rng.normal(size=(settings.rows, *correlations.shape))
    return correlations * y + np.sqrt(1 - correlations**2) * own, y, correlations


def cross_validate(folds: list[Array]) -> Array:
    """Each candidate's mean error, from the `products` of each fold's rows."""
    whole = np.sum(folds, axis=0)
    errors: Array = sum(total_error(*fit_line(whole - fold), fold) for fold in folds) / whole[0]
    return errors


def winners(scores: Array) -> NDArray[np.intp]:
    return np.stack([scores[..., :count].argmin(axis=-1) for count in TRIED], axis=-1)


def run(settings: Settings) -> Nested:
    x, y, correlations = draw(settings)
    folds = [products(x[test], y[test]) for _, test in k_fold(settings.rows, FOLDS)]
    whole = np.sum(folds, axis=0)

    def of_winners(values: Array, scores: Array) -> Array:
        return np.take_along_axis(values, winners(scores), axis=1)

    nested = np.zeros((SETS, len(TRIED)))
    for i, outer in enumerate(folds):
        inner_scores = cross_validate(folds[:i] + folds[i + 1 :])
        nested += of_winners(total_error(*fit_line(whole - outer), outer), inner_scores)

    scores, (a, b) = cross_validate(folds), fit_line(whole)
    truths = a**2 - 2 * a * correlations + b**2 + 1
    won = of_winners(scores, scores), nested / settings.rows, of_winners(truths, scores)
    return Nested(settings, *won, scores[0].copy(), truths[0].copy())
