"""Plain k-fold beside the split that suits the data, both held against a test set."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...solvers.stacks import Directions
from ...splits import Split, as_splits
from .scenarios import ROWS, SETS, Groups, Scenario

PENALTY = 0.3  # λ times the number of rows.
SHUFFLES = 20


@dataclass(frozen=True)
class Settings:
    scenario: Scenario = Groups()
    folds: int = 5
    seed: int = 21


@dataclass(frozen=True, eq=False)
class Validated:
    estimates: Array
    """One for each data set. The rest describes each fold of the first data set."""
    splits: list[Split]
    errors: Array
    scores: Array
    """At every row."""
    curves: Array
    """The scores along the grid."""


@dataclass(frozen=True, eq=False)
class Splitting:
    settings: Settings
    x: Array
    y: Array
    grid: Array
    plain: Validated
    suited: Validated
    true_errors: Array


def ridge(X: Array, y: Array, sample_weights: Array) -> Array:
    """X's first column is ones, whose weight is the intercept."""
    return Directions(X[..., 1:], y, sample_weights).ridge(PENALTY / sample_weights.sum(axis=-1))


def cross_validate(
    scenario: Scenario, X: Array, y: Array, plans: list[list[Split]], grid: Array
) -> Validated:
    """The data sets take turns at the `plans`, so no one shuffle decides the result."""
    sets, weights, errors = np.arange(SETS)[:, None], [], []
    for splits in zip(*plans, strict=True):
        train, test = (np.array(rows * (SETS // len(plans))) for rows in zip(*splits, strict=True))
        training = np.zeros((SETS, ROWS))
        training[sets, train] = 1
        weights.append(ridge(X, y, scenario.sample_weights(y, training)))
        errors.append(scenario.error(np.matvec(X[sets, test], weights[-1]), y[sets, test]))
    first = np.array(weights)[:, 0]
    fitted = first @ X[0].T, first @ scenario.features(grid).T
    return Validated(np.mean(errors, axis=0), plans[0], np.array(errors)[:, 0], *fitted)


def run(settings: Settings) -> Splitting:
    scenario, folds, seed = settings.scenario, settings.folds, settings.seed
    (x, y), (test_x, test_y) = scenario.draw(np.random.default_rng(seed))
    X, grid = scenario.features(x), np.linspace(x[0].min(), x[0].max(), 90)
    shuffles = [as_splits(folds, ROWS, seed=SHUFFLES * seed + i) for i in range(SHUFFLES)]
    plain = cross_validate(scenario, X, y, shuffles, grid)
    suited = cross_validate(scenario, X, y, [scenario.splits(folds, seed)], grid)
    final = ridge(X, y, scenario.sample_weights(y, np.ones(ROWS)))
    truth = scenario.error(np.matvec(scenario.features(test_x), final), test_y)
    return Splitting(settings, x[0].copy(), y[0].copy(), grid, plain, suited, truth)
