"""Choosing λ by cross-validation."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, check_count
from .losses import Loss
from .solvers.chunks import is_chunked, split_chunks
from .solvers.folds import class_codes, fit_chunked_folds, fit_folds
from .solvers.problem import Problem
from .solvers.results import Path, issue
from .splits import Indices, Split, as_splits

__all__ = ["CrossValidation", "as_splits", "cross_validate_path"]

RARE = "The class"  # How a note about a rare class begins.


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The held-out losses of a path, and the λ that they choose.

    `fold_losses` has shape (folds, lams) and leaves out the penalty. `path` is fitted to all the
    rows. Fold losses computed elsewhere serve as well: `CrossValidation(path, fold_losses)`.
    """

    path: Path
    fold_losses: Array
    notes: tuple[str, ...] = ()

    @property
    def lams(self) -> Array:
        return self.path.lams

    @property
    def mean_losses(self) -> Array:
        means: Array = self.fold_losses.mean(axis=0)
        return means

    @property
    def standard_errors(self) -> Array:
        """Of each mean. One split alone shows no spread, and gives zeros."""
        folds = len(self.fold_losses)
        errors: Array = self.fold_losses.std(axis=0, ddof=min(1, folds - 1)) / np.sqrt(folds)
        return errors

    @property
    def index_min(self) -> int:
        """Where in `lams` the mean loss is least. A tie goes to the larger λ."""
        return self._largest_within(self.mean_losses.min())

    @property
    def index_1se(self) -> int:
        """Where in `lams` the largest λ within one standard error of the best is."""
        return self._largest_within((self.mean_losses + self.standard_errors)[self.index_min])

    @property
    def lam_min(self) -> float:
        return float(self.lams[self.index_min])

    @property
    def lam_1se(self) -> float:
        return float(self.lams[self.index_1se])

    def _largest_within(self, loss: float) -> int:
        return int(np.where(self.mean_losses <= loss, self.lams, -1).argmax())


def cross_validate_path(
    X: Any,
    y: Any,
    cv: Any = 10,
    seed: int = 0,
    *,
    loss: Loss | None = None,
    l1_ratio: float = 1.0,
    lams: Any = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    groups: Any = None,
    warn: bool = True,
) -> CrossValidation:
    """Fit a path to all the rows, and score each of its λ on held-out folds.

    `cv` is a number of folds shuffled by `seed` (stratified for a class loss), a scikit-learn
    splitter, or a list of (train, test) row numbers; see `as_splits`. The other options are those
    of `fit_path`. Centring and scaling are learned inside each training fold.

    >>> X = np.random.default_rng(0).normal(size=(60, 3))
    >>> result = cross_validate_path(X, X[:, 0] + X[::-1, 2], cv=5)
    >>> result.fold_losses.shape, result.lam_1se >= result.lam_min
    ((5, 100), True)
    """
    problem = Problem.checked(loss, l1_ratio, lams, standardize, fit_intercept)
    seed = check_count("seed", seed, at_least=0)
    notes: tuple[str, ...] = ()
    if is_chunked(X):
        whole, samples = split_chunks(X, y, problem.loss, cv, seed, groups)
        path, folds = fit_chunked_folds(problem, whole, samples)
    else:
        rows, classes = problem.read(X, y)
        stratify = classes is not None
        splits = as_splits(cv, rows.count, seed=seed, y=y, stratify=stratify, groups=groups)
        path, folds = fit_folds(problem, rows, splits)
        if classes is not None:
            path = replace(path, classes=classes)
            notes = rare_classes(classes, class_codes(rows.y), splits)
    fold_losses, converged = zip(*folds, strict=True)
    if not all(converged):
        notes += (
            f"In {converged.count(False)} of {len(converged)} folds the solver did not converge "
            "at every λ, so some held-out losses are approximate.",
        )
    result = CrossValidation(path, np.array(fold_losses), path.notes + notes)
    if warn:
        issue(result.notes)
    return result


def rare_classes(classes: NDArray[Any], codes: Indices, splits: list[Split]) -> tuple[str, ...]:
    """Name the classes that some fold cannot learn, or cannot test."""
    counts = np.bincount(codes)
    rare = np.any([np.bincount(codes[t], minlength=len(counts)) == 0 for t, _ in splits], axis=0)
    if len(splits) < len(codes):  # Leave-one-out tests every class in few folds, and that is fine.
        rare |= counts < len(splits)
    return tuple(
        f"{RARE} {label!r} is rare: it has {count} of the rows, and is missing from some of the "
        f"{len(splits)} folds. Its weights are uncertain. Use fewer folds, or merge classes."
        if count < len(splits)
        else f"{RARE} {label!r} is missing from the training rows of a fold. Stratify the folds."
        for label, count in zip(classes[rare].tolist(), counts[rare], strict=True)
    )
