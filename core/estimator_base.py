"""What the estimators share: scikit-learn's checks on the way in, and predictions on the way out.

Each estimator joins a task (`Regression` or `Classification`) to a way of finding weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
    validate_data,
)

from .checks import Array, InputError, check_count, check_kind
from .data import as_classes, as_floats, check_unmasked
from .losses import CrossEntropy, Logistic, Loss, MarginLoss, Squared, softmax
from .solvers.problem import check_classes
from .solvers.sample import as_table, check_squares


class InputTypeError(InputError, TypeError):
    """An `InputError` for which scikit-learn's conventions ask for a `TypeError`."""


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        raise InputTypeError(str(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None


class Target(NamedTuple):
    """The y of one fit, in the form that the loss takes. One class against the rest has many."""

    y: Array
    title: str = ""
    """What to put before a warning about this fit."""


class LinearEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    loss: Loss | None
    random_state: Any
    loss_: Loss
    coef_: Array
    intercept_: Any

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    @abstractmethod
    def _targets(self, y: NDArray[Any], classes: Any = None) -> list[Target]:
        """Settle `loss_`, and the fits that it takes to learn `y`."""

    @abstractmethod
    def _keep(self, weights: Array, intercepts: Array) -> None:
        """Store the weights of all those fits, one row for each score."""

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """A fit that fails leaves the estimator as it was."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _table(
        self, X: Any, y: Any, *, reset: bool = True, least_rows: int = 1
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Keep or compare the column names. NaN is left to the solvers, which find it for free."""
        check_unmasked("X", X)
        check_unmasked("y", y)
        for_X = {"ensure_all_finite": False, "ensure_min_samples": least_rows}
        for_y = {"ensure_all_finite": False, "ensure_2d": False, "dtype": None}
        with as_input_errors():
            X, y = validate_data(self, X, y, reset=reset, validate_separately=(for_X, for_y))
            y = column_or_1d(y, warn=True)
        if len(y) != len(X):
            raise InputError(f"X has {len(X)} rows but y has {len(y)}. They must match.")
        return as_table(X), y

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        check_unmasked("X", X)
        with as_input_errors():
            X = as_floats("X", validate_data(self, X, reset=False, ensure_all_finite=False), ndim=2)
        scores: Array = X @ self.coef_.T + self.intercept_
        return scores

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        return check_count("random_state", self.random_state, at_least=0)

    def _loss(self, default: Loss) -> Loss:
        return default if self.loss is None else check_kind("loss", self.loss, Loss, f"{default}")


class Regression(RegressorMixin, LinearEstimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        return self._scores(X)

    def _targets(self, y: NDArray[Any], classes: Any = None) -> list[Target]:
        self.loss_ = self._loss(Squared())
        if isinstance(self.loss_, MarginLoss | CrossEntropy):
            raise InputError(f"{self.loss_} is a loss for classes. Use a Classifier, or Squared().")
        y = as_floats("y", y, ndim=1)
        with np.errstate(over="ignore"):
            check_squares(np.einsum("i,i", y, y))
        return [Target(y)]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights[0], float(intercepts[0])


def _gives_probabilities(classifier: "Classification") -> bool:
    loss = getattr(classifier, "loss_", classifier.loss)
    if loss is None or isinstance(loss, Logistic | CrossEntropy):
        return True
    raise AttributeError(f"{loss} gives no probabilities. Use Logistic() or CrossEntropy().")


class Classification(ClassifierMixin, LinearEstimator):  # type: ignore[misc]
    classes_: NDArray[Any]

    def decision_function(self, X: Any) -> Array:
        """A score for each class. Of two classes, one score, which is positive for the second."""
        scores = self._scores(X)
        if len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> NDArray[Any]:
        scores = self.decision_function(X)
        labels: NDArray[Any] = self.classes_[
            scores.argmax(axis=1) if scores.ndim == 2 else 1 * (scores > 0)
        ]
        return labels

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Each class's probability. Those of one class against the rest are scaled to sum to 1."""
        scores = self.decision_function(X).T
        if scores.ndim == 1:
            scores = np.stack([0 * scores, scores])
        elif isinstance(self.loss_, Logistic):
            scores = -self.loss_.value(scores, 1.0)  # The log-probability of "this class".
        return np.asarray(softmax(scores).T)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows classified right. scikit-learn's own refuses labels such as 0.5."""
        predicted = self.predict(X)
        with as_input_errors():
            check_consistent_length(predicted, y, sample_weight)
            return float(np.average(predicted == column_or_1d(y), weights=sample_weight))

    def _targets(self, y: NDArray[Any], classes: Any = None) -> list[Target]:
        self.classes_, codes = _found_classes(y) if classes is None else _known_classes(y, classes)
        count = len(self.classes_)
        check_classes(self.classes_, len(y) if classes is None else 2 * count)
        self.loss_ = self._loss(Logistic() if count == 2 else CrossEntropy())
        if isinstance(self.loss_, CrossEntropy):
            return [Target(1.0 * (np.arange(count)[:, None] == codes))]
        if count == 2:
            return [Target(2.0 * codes - 1)]
        return [
            Target(2.0 * (codes == code) - 1, f"For {label!r} (+1) against the rest: ")
            for code, label in enumerate(self.classes_.tolist())
        ]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights, intercepts


def _found_classes(y: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    if y.dtype.kind == "f":
        as_floats("y", y, ndim=1)  # Infinity is no label.
    if y.dtype.kind in "fiub":  # Two numbers need no sorting.
        low, high = y.min(), y.max()
        if np.logical_xor(y == low, y == high).all():
            return np.array([low, high]), (y == high).astype(np.intp)
    return as_classes(y)


def _known_classes(y: NDArray[Any], classes: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
    classes, _ = as_classes(classes)
    strange = y[~np.isin(y, classes)]
    if len(strange):
        raise InputError(
            f"y has the label {strange.tolist()[0]!r}, which is not in {classes.tolist()}. "
            "Name every class in the first call of partial_fit."
        )
    return classes, np.searchsorted(classes, y)
