"""Choosing λ by cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, check_count
from .data import as_targets
from .losses import CrossEntropy, Loss, MarginLoss, Squared
from .solvers.chunks import is_chunked, split_chunks
from .solvers.problem import Problem
from .solvers.results import Path, issue
from .solvers.sample import EPS, Rows, TallSample, as_table, is_tall
from .splits import Split, as_splits

__all__ = ["CrossValidation", "as_splits", "cross_validate_path"]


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
        path, folds = _chunked_folds(problem, *split_chunks(X, y, problem.loss, cv, seed, groups))
    else:
        X = as_table(X)
        targets, classes = as_targets(y, problem.loss, len(X))
        splits = as_splits(cv, len(X), seed=seed, y=y, stratify=classes is not None, groups=groups)
        if isinstance(problem.loss, Squared) and is_tall(*X.shape):
            path, folds = _tall_folds(problem, Rows(X, targets), splits)
        else:
            path = replace(problem.fit(Rows(X, targets)), classes=classes)
            folds = _separate_folds(problem.at(path.lams), Rows(X, targets), splits)
        if classes is not None:
            notes = _rare_classes(classes, targets, splits)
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


Folds = Iterator[tuple[Array, bool]]
"""Each fold's held-out losses, and whether all of its fits converged."""


def _held_out(path: Path, loss: Loss, rows: Rows) -> Array:
    """The mean loss on `rows` at each λ."""
    total = np.zeros(len(path.lams))
    for X, y in rows.blocks():
        for start in range(0, len(X), 2048):
            scores = path.scores(X[start : start + 2048])
            # A loss wants the classes first.
            losses = loss.value(np.moveaxis(scores, 0, -2), y[..., None, start : start + 2048])
            total += losses.sum(axis=-1)
    return total / rows.count


def _separate_folds(problem: Problem, rows: Rows, splits: list[Split]) -> Folds:
    X, y, loss = rows.X, rows.y, problem.loss
    for train, test in splits:
        path = problem.fit(Rows(X, y, train))
        known = test
        if not isinstance(loss, Squared) and _has_classes(loss):
            codes = _codes(y)
            known = test[np.isin(codes[test], codes[train])]
        # No λ can help with a class that the fold never saw: such a row costs a blank guess.
        blank = float(loss.value(np.zeros(y.shape[:-1]), y[..., 0]))
        losses = np.full(len(path.lams), blank * (len(test) - len(known)))
        if len(known):
            losses += _held_out(path, loss, Rows(X, y, known)) * len(known)
        yield losses / len(test), bool(path.converged.all())


def _tall_folds(problem: Problem, rows: Rows, splits: list[Split]) -> tuple[Path, Folds]:
    """Read X once: a training fold's products are those of all rows less those held out."""
    X, y, origin = rows.X, rows.y, rows.origin()
    held = (problem.products(Rows(X, y, test), origin) for _, test in splits)
    if len(splits) * rows.features <= rows.count and _partition([t for _, t in splits], rows.count):
        kept = list(held)
        total, held = np.sum(kept, axis=0), (products for products in kept)
    else:
        total = problem.products(rows, origin)
    path = problem.fit_sample(TallSample(rows, origin, total), rows)
    problem = problem.at(path.lams)

    def folds() -> Folds:
        for (train, test), products in zip(splits, held, strict=True):
            training = Rows(X, y, train)
            sample = TallSample(training, origin, total - products)
            # Subtraction leaves only rounding error of a column that is constant in this fold.
            faint = sample.variance * sample.count < 1e-4 * total.diagonal()[:-1]
            sound = not faint.any() and _partition([train, test], rows.count)
            fold = problem.fit_sample(sample if sound else problem.summarize(training))
            losses = _from_products(fold, origin, products)
            if losses is None:
                losses = _held_out(fold, problem.loss, Rows(X, y, test))
            yield losses, bool(fold.converged.all())

    return path, folds()


def _from_products(path: Path, origin: Array, products: Array) -> Array | None:
    """The mean squared errors from `Rows.products`, unless rounding would spoil them."""
    mix = np.empty((len(path.lams), len(products)))
    mix[:, :-2], mix[:, -2] = path.weights, -1
    mix[:, -1] = path.intercepts + mix[:, :-1] @ origin
    errors: Array = np.vecdot(mix @ products, mix)
    rounding = EPS * (np.abs(mix) @ np.sqrt(products.diagonal())) ** 2
    return errors / products[-1, -1] if (rounding <= 1e-8 * errors).all() else None


def _partition(parts: list[Any], rows: int) -> bool:
    """Whether each row is in exactly one of the parts."""
    joined = np.concatenate(parts)
    return len(joined) == rows and bool(np.bincount(joined, minlength=rows).all())


def _chunked_folds(problem: Problem, whole: Any, splits: list[Any]) -> tuple[Path, Folds]:
    path = problem.fit_sample(whole)
    fits = ((problem.at(path.lams).fit_sample(train), test) for train, test in splits)
    return path, (
        (test.mean_losses(fit.weights, fit.intercepts), bool(fit.converged.all()))
        for fit, test in fits
    )


def _has_classes(loss: Loss) -> bool:
    return isinstance(loss, MarginLoss | CrossEntropy)


def _codes(targets: Array) -> NDArray[np.intp]:
    """Each row's position among the classes."""
    codes: NDArray[np.intp] = targets.argmax(axis=0) if targets.ndim == 2 else 1 * (targets > 0)
    return codes


def _rare_classes(classes: NDArray[Any], targets: Array, splits: list[Split]) -> tuple[str, ...]:
    codes = _codes(targets)
    counts = np.bincount(codes)
    unseen = np.any([np.bincount(codes[t], minlength=len(counts)) == 0 for t, _ in splits], axis=0)
    scarce = counts < len(splits) if len(splits) < len(codes) else False
    return tuple(
        f"The class {label!r} is rare: with {count} of the rows, it is missing from some of the "
        f"{len(splits)} folds. Its weights are uncertain. Use fewer folds, or merge classes."
        for label, count, rare in zip(classes.tolist(), counts, unseen | scarce, strict=True)
        if rare
    )
