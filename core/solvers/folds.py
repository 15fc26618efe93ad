"""A path fitted to all the rows, and its held-out losses on each split."""

from typing import TypeAlias

import numpy as np

from ..checks import Array
from ..losses import CrossEntropy, MarginLoss, Squared
from ..splits import Split
from .chunks import TriangleSample
from .problem import Problem
from .results import Path
from .sample import EPS, Indices, Rows, Sample, TallSample, is_tall
from .threads import run_all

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
    losses = (total + _total_losses(problem, path, rows, known)) / len(test)
    return losses, bool(path.converged.all())


def _total_losses(problem: Problem, path: Path, rows: Rows, test: Indices) -> Array:
    total = np.zeros(len(path.lams))
    weights = np.ascontiguousarray(path.weights.reshape(-1, rows.features))
    for start in range(0, len(test), SCORED_AT_ONCE):
        part = test[start : start + SCORED_AT_ONCE]
        scores = problem.inner(weights, np.ascontiguousarray(rows.X[part], dtype=np.float64))
        scores = scores.reshape(*path.intercepts.shape, -1) + path.intercepts[..., None]
        scores = np.moveaxis(scores, 0, -2)  # A loss wants the classes first.
        total += problem.loss.value(scores, rows.y[..., None, part]).sum(axis=-1)
    return total


def _fit_tall_folds(problem: Problem, rows: Rows, splits: list[Split]) -> tuple[Path, list[Fold]]:
    """Read X once: a training fold's products are those of all the rows less those held out."""
    X, y, origin = rows.X, rows.y, rows.origin()
    threaded = rows.features >= 64 and not problem.is_ridge  # Ridge has LAPACK's threads.

    def held_out(k: int) -> Array:
        return problem.products(Rows(X, y, splits[k][1]), origin)

    folds, kept = range(len(splits)), []
    if len(splits) * rows.features <= len(X) and _is_partition([t for _, t in splits], len(X)):
        kept = run_all(held_out, folds, threaded)  # No larger than X, and their sum saves a pass.
    total = sum(kept[1:], kept[0]) if kept else problem.products(rows, origin)
    path = problem.fit_sample(TallSample(rows, origin, total), rows)
    fixed = problem.at(path.lams)
    faint = 1e-4 * total.diagonal()[:-1]

    def fit_fold(k: int) -> Fold:
        (train, test), products = splits[k], kept[k] if kept else held_out(k)
        sample: Sample | None = None
        if _is_partition([train, test], len(X)):
            sample = TallSample(Rows(X, y, train), origin, total - products)
        # Subtraction leaves only rounding error of a column that barely varies in this fold.
        if sample is None or (sample.variance * len(train) < faint).any():
            sample = fixed.summarize(Rows(X, y, train))
        fit = fixed.fit_sample(sample)
        errors = _squared_errors(problem, fit, origin, products)
        if errors is None:
            errors = _total_losses(problem, fit, rows, test)
        return errors / len(test), bool(fit.converged.all())

    return path, run_all(fit_fold, folds, threaded)


def _squared_errors(problem: Problem, path: Path, origin: Array, products: Array) -> Array | None:
    """Their sum at each λ, from the rows' `products` alone, unless rounding would spoil it."""
    mix = np.empty((len(path.lams), len(products)))
    mix[:, :-2], mix[:, -2] = path.weights, -1
    mix[:, -1] = path.intercepts + np.vecdot(mix[:, :-1], origin)
    errors: Array = np.vecdot(problem.inner(mix, products), mix)
    rounding = EPS * np.vecdot(np.abs(mix), np.sqrt(products.diagonal())) ** 2
    return errors if (rounding <= 1e-8 * errors).all() else None


def _is_partition(parts: list[Indices], rows: int) -> bool:
    """Whether each row is in exactly one of the parts."""
    seen = np.zeros(rows, dtype=np.bool_)
    for part in parts:
        seen[part] = True
    return sum(map(len, parts)) == rows and bool(seen.all())
