"""Choosing features before the split, which finds skill in pure noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...solvers.stacks import growing_fits, with_ones
from ...splits import k_fold

FOLDS, SETS, MOST_KEPT, TEST_ROWS = 5, 20, 15, 200


@dataclass(frozen=True)
class Settings:
    leak: bool = True
    rows: int = 50
    features: int = 1000
    kept: int = 10
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Validated:
    """Classifiers of the best 1, 2, … `MOST_KEPT` features, on each data set."""

    scores: Array
    """Each row's score while it was held out, in the first data set: shape (rows, models)."""
    accuracy: Array
    """Shape (sets, models)."""


@dataclass(frozen=True, eq=False)
class Leakage:
    settings: Settings
    y: Array
    leaky: Validated
    honest: Validated
    test_accuracy: Array
    """That of the models chosen from and fitted to all the rows: shape (sets, models)."""


def labels(rows: int) -> Array:
    """+1 and −1 by turns, which gives every fold as many of each."""
    return np.resize([1.0, -1.0], rows)


def best_features(X: Array, y: Array) -> NDArray[np.intp]:
    """The columns whose means differ most between the two classes, best first."""
    return np.argsort(-np.abs((y - y.mean()) @ X))[:MOST_KEPT]


def chosen_columns(X: Array, y: Array) -> Array:
    """X's best columns as judged by each fold's training rows, and last by all the rows."""
    judges = [train for train, _ in k_fold(len(y), FOLDS)] + [np.arange(len(y))]
    return np.array([X[:, best_features(X[rows], y[rows])] for rows in judges])


def fit(X: Array, y: Array) -> Array:
    """Least squares on the labels ±1, for each number of features."""
    return growing_fits(X, np.broadcast_to(y, X.shape[:-1]))[..., 1:]


def cross_validate(tables: list[Array], y: Array) -> Validated:
    """`tables` has the columns that each fold uses, with shape (sets, rows, columns)."""
    scores = [
        X[:, test] @ fit(X[:, train], y[train])
        for X, (train, test) in zip(tables, k_fold(len(y), FOLDS), strict=True)
    ]
    held_out = np.concatenate(scores, axis=1)
    accuracy = np.mean(held_out * y[:, None] > 0, axis=1)
    return Validated(held_out[0].copy(), accuracy)


def run(settings: Settings) -> Leakage:
    rng, y = np.random.default_rng(settings.seed), labels(settings.rows)
    noise = (rng.normal(size=(settings.rows, settings.features)) for _ in range(SETS))
    *inside, before = with_ones(np.stack([chosen_columns(X, y) for X in noise], axis=1))
    test_set = with_ones(rng.normal(size=(SETS, TEST_ROWS, MOST_KEPT)))
    right = test_set @ fit(before, y) * labels(TEST_ROWS)[:, None] > 0
    leaky, honest = cross_validate([before] * FOLDS, y), cross_validate(inside, y)
    return Leakage(settings, y, leaky, honest, right.mean(axis=1))
