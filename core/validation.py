"""Choosing λ by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .checks import Array, Indices, InputError, check_count, check_flag
from .data import as_floats, as_weights, column_names
from .design.chunks import RFactor, SummarisedDesign, is_chunked, split_chunks
from .design.labels import class_codes
from .design.matrix import Design
from .losses import Loss
from .scoring.scorer import Scorer, is_the_loss
from .solvers.folds import (
    Fold,
    Score,
    folds_of,
    held_out_scores,
    row_losses,
    score_folds,
    threads_pay,
)
from .solvers.path import Problem
from .solvers.results import Path, issue
from .splits import Split, as_splits

__all__ = ["CrossValidation", "as_splits", "cross_validate", "cross_validate_path", "row_losses"]

RARE = "The class"  # How a note about a rare class begins.
DEEPER, MOST_DEEPENINGS = 100, 6  # A default grid that ends too soon goes this much lower.


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation:
    """The held-out losses of a path, and the λ that they choose.

    `fold_losses` has shape (folds, lams) and leaves out the penalty. `path` is fitted to all the
    rows. Fold losses computed elsewhere serve as well: `CrossValidation(path, fold_losses)`.
    Under a `scoring`, they are the scores with their sign changed, so that less is still better.
    `candidates` has the search of each `l1_ratio` that was tried, in the order given.
    """

    path: Path
    fold_losses: Array
    notes: tuple[str, ...] = ()
    l1_ratio: float | None = None
    scoring: Any = None
    candidates: tuple["CrossValidation", ...] = ()

    @classmethod
    def best_of(cls, candidates: Sequence["CrossValidation"]) -> "CrossValidation":
        """The search with the least held-out loss. A tie goes to the first."""
        best = min(candidates, key=lambda search: search.mean_losses.min())
        return replace(best, candidates=tuple(candidates))

    def __repr__(self) -> str:
        lines = [f"CrossValidation: {len(self.fold_losses)} folds of {len(self.lams)} λ."]
        if len(self.candidates) > 1:
            lines.append(f"l1_ratio = {self.l1_ratio:g} is the best of {len(self.candidates)}.")
        title = self.scoring if isinstance(self.scoring, str) else "score"
        title, sign = ("loss", 1) if self.scoring is None else (title, -1)
        for name, i in ("lam_min", self.index_min), ("lam_1se", self.index_1se):
            lines.append(
                f"{name} = {self.lams[i]:.3g}: held-out {title} {sign * self.mean_losses[i]:.4g} ± "
                f"{self.standard_errors[i]:.2g}, {np.count_nonzero(self.path.weights[i])} weights."
            )
        return "\n".join([*lines, *self.notes[:3]])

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
        loss += 1e-14 * abs(loss)  # Equal accuracies, summed in another order, are still a tie.
        return int(np.where(self.mean_losses <= loss, self.lams, -1).argmax())


def cross_validate_path(
    X: Any,
    y: Any,
    cv: Any = 10,
    seed: int = 0,
    *,
    loss: Loss | None = None,
    l1_ratio: float | Sequence[float] = 1.0,
    lams: Any = None,
    standardize: bool = True,
    fit_intercept: bool = True,
    sample_weight: Any = None,
    offset: Any = None,
    penalty_factors: Any = None,
    positive: bool = False,
    scoring: Any = None,
    groups: Any = None,
    warn: bool = True,
) -> CrossValidation:
    """Fit a path to all the rows, and score each of its λ on held-out folds.

    `cv` is a number of folds shuffled by `seed` (stratified for a class loss), a scikit-learn
    splitter, or a list of (train, test) row numbers; see `as_splits`. The other options are those
    of `fit_path`. Centring and scaling are learned inside each training fold. The default grid
    reaches further down than `fit_path`'s wherever smaller λ still promise a lower loss.

    A fold is judged by its weighted mean loss, or by `scoring`: one of scikit-learn's names, or a
    function of (estimator, X, y), which also gets any `sample_weight`. With a list of `l1_ratio`,
    each is searched on the same folds, and the best one's search is returned.

    >>> X = np.random.default_rng(0).normal(size=(60, 3))
    >>> result = cross_validate_path(X, X[:, 0] + X[::-1, 2], cv=5)
    >>> result.fold_losses.shape, result.lam_1se >= result.lam_min
    ((5, 100), True)
    """
    ratios = as_floats("l1_ratio", l1_ratio, ndim=1) if np.iterable(l1_ratio) else [l1_ratio]
    problems = [Problem.checked(loss, r, lams, penalty_factors, positive) for r in ratios]
    loss = problems[0].loss
    options = check_flag("standardize", standardize), check_flag("fit_intercept", fit_intercept)
    seed, classes, rare = check_count("seed", seed, at_least=0), None, tuple[str, ...]()
    if is_chunked(X):
        if not is_the_loss(scoring, loss):
            raise InputError("Dask input is scored by its squared error only. Leave out scoring.")
        whole, *sides = split_chunks(X, y, loss, cv, seed, groups, sample_weight, offset)

        def fold(train: list[RFactor | None], test: list[RFactor | None]) -> tuple[Design, Design]:
            return SummarisedDesign(train, options), SummarisedDesign(test, options)

        chunked = [partial(fold, *pair) for pair in zip(sides[::2], sides[1::2], strict=True)]
        searches = [cross_validate(p, SummarisedDesign(whole, options), chunked) for p in problems]
    else:
        design, classes = problems[0].read(X, y, options, sample_weight, offset)
        stratify, score = classes is not None, None
        splits = as_splits(cv, design.count, seed=seed, y=y, stratify=stratify, groups=groups)
        if not is_the_loss(scoring, loss):
            weights = as_weights(sample_weight, design.count)
            score = Scorer.checked(scoring, loss, design, classes, weights, offset)
        if classes is not None:
            rare = rare_classes(classes, class_codes(design.y), splits, design.weights)
        design, folds = folds_of(problems[0], design, splits)
        searches = [
            cross_validate(p, design, folds, threads_pay(p, design), score) for p in problems
        ]
    for i, search in enumerate(searches):
        path = replace(search.path, classes=classes, columns=column_names(X))
        searches[i] = replace(search, path=path, notes=search.notes + rare, scoring=scoring)
    result = CrossValidation.best_of(searches)
    if warn:
        issue(result.notes)
    return result


def cross_validate(
    problem: Problem,
    whole: Design,
    folds: Sequence[Fold],
    threaded: bool = False,
    score: Score | None = None,
) -> CrossValidation:
    """The same for any designs, such as those of features that each fold learns for itself."""
    current, whole = problem, problem.prepare(whole)
    for _ in range(1 + MOST_DEEPENINGS):
        path = current.fit(whole)
        losses, scores, converged = score_folds(problem.at(path.lams), folds, threaded, score)
        if problem.lams is not None or not ends_too_soon(problem, whole, path, losses):
            break
        current = problem.at(np.geomspace(path.lams[0], path.lams[-1] / DEEPER, len(path.lams)))
    note = (
        f"In {converged.count(False)} of {len(converged)} folds the solver did not converge "
        "at every λ, so some held-out losses are approximate."
    )
    notes = path.notes if all(converged) else (*path.notes, note)
    return CrossValidation(path, -scores, notes, problem.l1_ratio)


def ends_too_soon(problem: Problem, whole: Design, path: Path, fold_losses: Array) -> bool:
    """Whether a smaller λ than the grid's last may well predict better."""
    means, lams, loss = fold_losses.mean(axis=0), path.lams, problem.loss
    # Nothing is left to gain. Classes that can be separated would go on gaining for ever.
    if means.min() <= (0.02 if loss.classifies else 1e-12) * means[0] or not path.converged[-1]:
        return False
    earlier = means[np.searchsorted(-lams, -2 * lams[-1]) - 1]  # At twice the last λ.
    if means[-1] == means.min() and earlier - means[-1] > 0.005 * abs(means[-1]):
        return True
    free = whole.fit_intercept and not problem.positive
    return whole.is_tall and free and _errors_are_predictable(loss, whole, path)


def _errors_are_predictable(loss: Loss, whole: Design, path: Path) -> bool:
    """Whether least squares finds more in the last fit's errors than chance would let it.

    What only the difference of two near copies explains lies beyond a flat stretch of the path.
    """
    weights, intercepts = path.weights[-1:], path.intercepts[-1:]
    errors, summary = whole.squared_errors(weights, intercepts, compiled=False), whole.summary
    if errors is None or summary is None:  # Slopes are to any loss what errors are to squares.
        last = Path(path.lams[-1:], weights, intercepts, path.converged[-1:])
        slopes = np.atleast_2d(loss.slope(held_out_scores(last, whole)[0], whole.targets))[0]
        X = whole.X if whole.rows is None else whole.X[whole.rows]
        shares = None if whole.weights is None else whole.shares
        summary = type(whole)(X, slopes, weights=shares).summarise(not loss.least_squares)
        errors = summary.moments().variance[-1:]
    rows, size = whole.count, whole.features + 1
    promised = summary.unexplained() * (rows + size) / max(rows - size, 1)  # Akaike's FPE.
    return bool(promised < 0.8 * errors[0])


def rare_classes(
    classes: NDArray[Any], codes: Indices, splits: list[Split], weights: Array | None = None
) -> tuple[str, ...]:
    """Name the classes that some fold cannot learn, or cannot test."""
    present = np.ones(len(codes)) if weights is None else np.sign(weights)
    counts = np.bincount(codes, present).astype(np.intp)
    rare = np.any([np.bincount(codes[t], present[t], len(counts)) == 0 for t, _ in splits], axis=0)
    if len(splits) < len(codes):  # Leave-one-out tests every class in few folds, and that is fine.
        rare |= counts < len(splits)
    return tuple(
        f"{RARE} {label!r} is rare: it has {count} of the rows, and is missing from some of the "
        f"{len(splits)} folds. Its weights are uncertain. Use fewer folds, or merge classes."
        if count < len(splits)
        else f"{RARE} {label!r} is missing from the training rows of a fold. Stratify the folds."
        for label, count in zip(classes[rare].tolist(), counts[rare], strict=True)
    )
