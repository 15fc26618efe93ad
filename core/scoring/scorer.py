"""scikit-learn's `scoring=`, for all the λ of a path at once. A higher score is better."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, InputError
from ..design.labels import class_codes
from ..design.matrix import Design
from ..losses import Loss
from ..solvers.folds import held_out_scores
from ..solvers.results import Path


def _r2(predictions: Array, y: Array, shares: Array) -> Array:
    return np.asarray(1 - (predictions - y) ** 2 @ shares / ((y - y @ shares) ** 2 @ shares))


def _accuracy(scores: Array, y: Array, shares: Array) -> Array:
    guesses = scores.argmax(axis=1) if scores.ndim == 3 else scores > 0
    return np.asarray((guesses == class_codes(y)) @ shares)


def _roc_auc(scores: Array, y: Array, shares: Array) -> Array:
    """The chance that a positive row scores above a negative one. A tie counts half."""
    positive, negative, areas = shares * (y > 0), shares * (y < 0), []
    for own in scores:
        ranks = np.unique(own, return_inverse=True)[1]
        tied = np.bincount(ranks, negative)
        areas.append(np.bincount(ranks, positive) @ (tied.cumsum() - tied / 2))
    return np.asarray(np.array(areas) / (positive.sum() * negative.sum()))


QUICK: dict[str, Callable[[Array, Array, Array], Array]] = {
    "neg_mean_squared_error": lambda guess, y, shares: -((guess - y) ** 2) @ shares,
    "neg_root_mean_squared_error": lambda guess, y, shares: -np.sqrt((guess - y) ** 2 @ shares),
    "neg_mean_absolute_error": lambda guess, y, shares: -np.abs(guess - y) @ shares,
    "r2": _r2,
    "accuracy": _accuracy,
    "roc_auc": _roc_auc,
}


def is_the_loss(scoring: Any, loss: Loss) -> bool:
    """Whether the score is just the loss with its sign changed."""
    own = {"neg_mean_squared_error": loss.least_squares, "neg_log_loss": loss.probabilistic}
    return scoring is None or (isinstance(scoring, str) and own.get(scoring, False))


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores a path on a fold's held-out rows.

    `taken_off` is the offset that least squares took off y, and `weights` are the caller's own.
    """

    scoring: str | Callable[..., float]
    loss: Loss
    classes: NDArray[Any] | None
    weights: Array | None
    taken_off: Array | None

    @classmethod
    def checked(
        cls,
        scoring: Any,
        loss: Loss,
        design: Design,
        classes: NDArray[Any] | None,
        weights: Array | None,
        offset: Any,
    ) -> "Scorer":
        if isinstance(scoring, str):
            if scoring not in QUICK and scoring not in _metrics().get_scorer_names():
                raise InputError(
                    f"scoring has no name {scoring!r}. Use one of {list(QUICK)}, or another of "
                    "sklearn.metrics.get_scorer_names()."
                )
            of_numbers = re.search("error|deviance|r2|variance", scoring)
            if not of_numbers and classes is None and (np.abs(design.y) == 1).all():
                classes = np.array([-1.0, 1.0])  # Any loss can tell apart targets of ±1.
            if bool(of_numbers) != (classes is None):
                kinds = ("numbers", "classes") if of_numbers else ("classes", "numbers")
                raise InputError(f"{scoring!r} scores {kinds[0]}, but {loss} predicts {kinds[1]}.")
            if scoring == "roc_auc" and loss.multiclass and len(design.y) > 2:
                raise InputError('"roc_auc" takes two classes. Use "roc_auc_ovr".')
        elif not callable(scoring):
            raise InputError(
                'scoring must be a name such as "r2", or a function of (estimator, X, y), '
                f"but it is {scoring!r}."
            )
        lost = offset is not None and design.offset is None
        return cls(scoring, loss, classes, weights, np.asarray(offset, float) if lost else None)

    def __call__(self, path: Path, test: Design) -> Array:
        rows = slice(None) if test.rows is None else test.rows
        y, taken_off = test.targets, 0.0 if self.taken_off is None else self.taken_off[rows]
        if isinstance(self.scoring, str) and self.scoring in QUICK:
            scores = held_out_scores(path, test) + taken_off
            if self.scoring == "roc_auc" and self.loss.multiclass:
                scores, y = scores[:, 1] - scores[:, 0], y[1] - y[0]
            guesses = self.loss.predict(scores) if self.classes is None else scores
            with np.errstate(divide="ignore", invalid="ignore"):
                found = QUICK[self.scoring](guesses, y + taken_off, test.shares)
        else:
            y = y + taken_off if self.classes is None else self.classes[class_codes(y)]
            found = self._by_scikit_learn(path, test.X[rows], y, test.offsets + taken_off, rows)
        if not np.isfinite(found).all():
            raise InputError(
                f"scoring={self.scoring!r} is undefined on a fold, as it may be if y has one value "
                "there. Use fewer folds, or another score."
            )
        return found

    def _by_scikit_learn(self, path: Path, X: Any, y: Any, offsets: Any, rows: Any) -> Array:
        from .models import ScoredClassifier, ScoredRegressor

        scorer = _metrics().get_scorer(self.scoring)
        options = {} if self.weights is None else {"sample_weight": self.weights[rows]}
        kind = ScoredRegressor if self.classes is None else ScoredClassifier
        models = zip(path.weights, path.intercepts, strict=True)
        try:
            return np.array(
                [
                    float(scorer(kind(self.loss, w, b, offsets, self.classes), X, y, **options))
                    for w, b in models
                ]
            )
        except (AttributeError, TypeError, ValueError) as error:
            raise InputError(f"scoring={self.scoring!r} failed on a fold: {error}") from error


def _metrics() -> Any:
    from sklearn import metrics

    return metrics
