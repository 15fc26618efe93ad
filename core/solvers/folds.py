"""A path fitted to all the rows, and its held-out losses on each split."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from ..checks import Array
from ..losses import CrossEntropy, Loss, MarginLoss, Squared
from ..splits import Split
from .chunks import TriangleSample
from .problem import Problem
from .results import Path
from .sample import EPS, Indices, Rows, TallSample, is_tall

Fold: TypeAlias = tuple[Array, bool]
"""The mean held-out loss at each λ, and whether all the fits converged."""

SCORED_AT_ONCE = 1024


def fit_folds(problem: Problem, rows: Rows, splits: list[Split]) -> tuple[Path, list[Fold]]:
    if isinstance(problem.loss, Squared) and is_tall(rows.count, rows.features):
        return _fit_tall_folds(problem, rows, splits)
    path = problem.fit(rows)
    return path, [_fit_fold(problem.at(path.lams), rows, *split) for split in splits]


def fit_chunked_folds(
    problem: Problem, whole: TriangleSample, splits: list[tuple[TriangleSample, TriangleSample]]
) -> tuple[Path, list[Fold]]:
    path, folds = problem.fit_sample(whole), []
    for train, test in splits:
        fit = problem.at(path.lams).fit_sample(train)
        folds.append((test.mean_losses(fit.weights, fit.intercepts), bool(fit.converged.all())))
    return path, folds


def class_codes(targets: Array) -> Indices:
    """Each row's position among the classes, from one-hot or ±1 targets."""
    codes: Indices = targets.argmax(axis=0) if targets.ndim == 2 else 1 * (targets > 0)
    return codes


def _fit_fold(problem: Problem, rows: Rows, train: Indices, test: Indices) -> Fold:
    path, loss = problem.fit(Rows(rows.X, rows.y, train)), problem.loss
    known, total = test, 0.0
    if isinstance(loss, MarginLoss | CrossEntropy):
        # No λ can help with a class that the fold never saw, so such a row costs a blank guess.
        codes = class_codes(rows.y)
        known = test[np.isin(codes[test], codes[train])]
        total = (len(test) - len(known)) * loss.value(0 * rows.y[..., 0], rows.y[..., 0])
    losses = (total + _total_losses(path, loss, rows, known)) / len(test)
    return losses, bool(path.converged.all())


def _total_losses(path: Path, loss: Loss, rows: Rows, test: Indices) -> Array:
    total = np.zeros(len(path.lams))
    for start in range(0, len(test), SCORED_AT_ONCE):
        part = test[start : start + SCORED_AT_ONCE]
        scores = np.moveaxis(path.scores(rows.X[part]), 0, -2)  # A loss wants the classes first.
        total += loss.value(scores, rows.y[..., None, part]).sum(axis=-1)
    return total


def _fit_tall_folds(problem: Problem, rows: Rows, splits: list[Split]) -> tuple[Path, list[Fold]]:
    """Read X once: a training fold's products are those of all the rows less those held out."""
    X, y, origin = rows.X, rows.y, rows.origin()
    tests = [test for _, test in splits]
    held: Iterable[Array] = (problem.products(Rows(X, y, test), origin) for test in tests)
    if len(splits) * rows.features <= rows.count and _is_partition(tests, rows.count):
        held = list(held)  # They take no more room than X, and their sum saves a pass.
        total = sum(held[1:], held[0])
    else:
        total = problem.products(rows, origin)
    path = problem.fit_sample(TallSample(rows, origin, total), rows)

    problem, folds = problem.at(path.lams), []
    for (train, test), products in zip(splits, held, strict=True):
        training, rest = Rows(X, y, train), total - products
        sample = (
            TallSample(training, origin, rest) if _is_partition([train, test], len(X)) else None
        )
        # Subtraction leaves only rounding error of a column that barely varies in this fold.
        if sample is None or (sample.variance * len(train) < 1e-4 * total.diagonal()[:-1]).any():
            fit = problem.fit_sample(problem.summarize(training))
        else:
            fit = problem.fit_sample(sample)
        errors = _squared_errors(fit, origin, products)
        if errors is None:
            errors = _total_losses(fit, problem.loss, rows, test)
        folds.append((errors / len(test), bool(fit.converged.all())))
    return path, folds


def _squared_errors(path: Path, origin: Array, products: Array) -> Array | None:
    """Their sum at each λ, from the rows' `products` alone, unless rounding would spoil it."""
    mix = np.empty((len(path.lams), len(products)))
    mix[:, :-2], mix[:, -2] = path.weights, -1
    mix[:, -1] = path.intercepts + mix[:, :-1] @ origin
    errors: Array = np.vecdot(mix @ products, mix)
    rounding = EPS * (np.abs(mix) @ np.sqrt(products.diagonal())) ** 2
    return errors if (rounding <= 1e-8 * errors).all() else None


def _is_partition(parts: list[Indices], rows: int) -> bool:
    """Whether each row is in exactly one of the parts."""
    seen = np.zeros(rows, dtype=np.bool_)
    for part in parts:
        seen[part] = True
    return sum(map(len, parts)) == rows and bool(seen.all())
