"""The fold loop: a path fitted to each fold's training rows, and scored on its held-out rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..checks import Array, Indices
from ..design.labels import class_codes
from ..design.matrix import Design
from ..design.summary import Summary
from ..design.threads import run_all
from ..losses import Loss
from ..splits import Split
from .path import Problem
from .results import Path

Fold: TypeAlias = Callable[[], tuple[Design, Design]]
"""Makes one fold's training and held-out designs, so that they need not all be held at once."""

Score: TypeAlias = Callable[[Path, Design], Array]
"""How good each λ of a path is on some held-out rows. Higher is better."""

SCORED_AT_ONCE = 1024


def score_folds(
    problem: Problem, folds: Sequence[Fold], threaded: bool = False, score: Score | None = None
) -> tuple[Array, Array, list[bool]]:
    """Each fold's mean held-out loss at each λ, its score, and whether all its fits converged."""

    def fit(fold: Fold) -> tuple[Array, Array, bool]:
        train, test = fold()
        path = problem.fit(train)
        means = test.squared_errors(path.weights, path.intercepts, problem.has_l1)
        if means is None:
            means = np.zeros(len(path.lams))
            parts = 1 + test.count // max(SCORED_AT_ONCE, test.features)
            for part in np.array_split(np.arange(test.count), parts):
                losses = row_losses(problem.loss, path, train, test.subset(part), problem.has_l1)
                means += np.einsum("ij,j", losses, test.shares[part])
        return means, score(path, test) if score else -means, bool(path.converged.all())

    # A caller's own score may not be safe in threads.
    losses, scores, converged = zip(*run_all(fit, folds, threaded and not score), strict=True)
    return np.array(losses), np.array(scores), list(converged)


def held_out_scores(path: Path, test: Design, compiled: bool = False) -> Array:
    """w·x + b + offset for the rows of `test`, with shape (lams, [classes,] rows)."""
    scores = test.scores(path.weights.reshape(-1, test.features), compiled)
    scores = scores.reshape(*path.intercepts.shape, -1)
    scores += path.intercepts[..., None] + test.offsets
    return scores


def row_losses(
    loss: Loss, path: Path, train: Design, test: Design, compiled: bool = False
) -> Array:
    """What each row of `test` costs a path fitted to `train`, with shape (lams, rows).

    No λ can help with a class that `train` lacks. Its rows cost what scores of 0 do: log K.
    """
    y, scores = test.targets, held_out_scores(path, test, compiled)
    if loss.classifies:
        scores *= np.isin(class_codes(y), train.classes)
    return np.asarray(loss.value(np.moveaxis(scores, 0, -2), y[..., None, :]))  # Classes first.


def folds_of(problem: Problem, design: Design, splits: list[Split]) -> tuple[Design, list[Fold]]:
    """The design ready to be fitted, and its folds.

    Least squares reads a tall X once: a training fold's summary is the whole less the rest.
    """
    if not (problem.loss.least_squares and design.is_tall):
        return design, [partial(_subsets, design, *split) for split in splits]
    origin, tests, kept = design.origin(), [test for _, test in splits], []

    def summarise(rows: Indices | None) -> Summary:
        return design.subset(rows).summarise(problem.has_l1, origin)

    if len(splits) * design.features <= design.count and _is_partition(tests, design.count):
        # These are no larger than X, and their sum saves a pass.
        kept = run_all(summarise, tests, threads_pay(problem, design))
    whole = Summary(origin, np.asarray(sum(p for _, p in kept))) if kept else summarise(None)

    def fold(k: int) -> tuple[Design, Design]:
        (train, test), held_out = splits[k], kept[k] if kept else summarise(tests[k])
        rest = whole.without(held_out) if _is_partition([train, test], design.count) else None
        return design.subset(train, rest), design.subset(test, held_out)

    return design.subset(None, whole), [partial(fold, k) for k in range(len(splits))]


def threads_pay(problem: Problem, design: Design) -> bool:
    """They do for a large tall lasso, whose time is all in compiled loops. Ridge has LAPACK's."""
    return problem.loss.least_squares and problem.has_l1 and design.is_tall and design.features > 63


def _subsets(design: Design, train: Indices, test: Indices) -> tuple[Design, Design]:
    return design.subset(train), design.subset(test)


def _is_partition(parts: list[Indices], rows: int) -> bool:
    """Whether each row is in exactly one of the parts."""
    seen = np.zeros(rows, dtype=np.bool_)
    for part in parts:
        seen[part] = True
    return sum(map(len, parts)) == rows and bool(seen.all())
