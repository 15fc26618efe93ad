"""What the estimators share: scikit-learn's checks on the way in, and predictions on the way out.

Each estimator joins a task (`Regression` or `Classification`) to a way of finding weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple, Self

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
from .data import as_floats, as_table, check_squares, check_unmasked, column_names
from .design.labels import as_classes, check_classes, codes_among
from .losses import Loss, log_softmax, usual_loss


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


def _fields(part: Any) -> list[str]:
    is_object = is_dataclass(part) and not isinstance(part, type)
    return [field.name for field in fields(part) if field.init] if is_object else []


class LinearEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    loss: Loss | None
    random_state: Any
    loss_: Loss
    coef_: Array
    intercept_: Any

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, and if `deep` their own fields too, such as `regularizer__lam`."""
        params: dict[str, Any] = super().get_params(deep)
        for name, part in list(params.items()) if deep else ():
            params |= {f"{name}__{field}": getattr(part, field) for field in _fields(part)}
        return params

    def set_params(self, **params: Any) -> Self:
        """A loss, regularizer, optimizer or schedule is frozen, so a changed copy replaces it."""
        changes: dict[str, dict[str, Any]] = {}
        for key in [key for key in params if "__" in key]:
            name, _, field = key.partition("__")
            part = params.get(name, getattr(self, name, None))
            if field not in _fields(part):
                raise InputError(f"Invalid parameter {key!r}: {name} is {part!r}, with no {field}.")
            changes.setdefault(name, {})[field] = params.pop(key)
        for name, own in changes.items():
            params[name] = replace(params.get(name, getattr(self, name)), **own)
        super().set_params(**params)
        return self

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
        X = X if reset else self._in_order(X)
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
        X = self._in_order(X)
        with as_input_errors():
            X = as_floats("X", validate_data(self, X, reset=False, ensure_all_finite=False), ndim=2)
        scores: Array = X @ self.coef_.T + self.intercept_
        return scores

    def _in_order(self, X: Any) -> Any:
        """A DataFrame's columns in the order of the fit, if it has the same ones."""
        names, known = column_names(X) or (), list(getattr(self, "feature_names_in_", ()))
        return X[known] if list(names) != known and set(names) == set(known) else X

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        return check_count("random_state", self.random_state, at_least=0)

    def _loss(self, default: Loss) -> Loss:
        return default if self.loss is None else check_kind("loss", self.loss, Loss, f"{default}")


class Regression(RegressorMixin, LinearEstimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return np.asarray(self.loss_.predict(scores))

    def _targets(self, y: NDArray[Any], classes: Any = None) -> list[Target]:
        self.loss_ = self._loss(usual_loss(0))
        if self.loss_.classifies:
            raise InputError(f"{self.loss_} is a loss for classes. Use a Classifier, or Squared().")
        y = as_floats("y", y, ndim=1)
        with np.errstate(over="ignore"):
            check_squares(np.einsum("i,i", y, y))
        return [Target(y)]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights[0], float(intercepts[0])


def _gives_probabilities(classifier: "Classification") -> bool:
    loss = getattr(classifier, "loss_", classifier.loss)
    if loss is None or getattr(loss, "probabilistic", False):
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
    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`, which keeps its digits where that rounds to 0."""
        scores = self.decision_function(X).T
        if self.loss_.multiclass:
            odds = scores if scores.ndim == 2 else np.stack([0 * scores, scores])
        elif scores.ndim == 1:  # Such a loss is −log of the probability of its target.
            odds = -np.stack([self.loss_.value(scores, -1.0), self.loss_.value(scores, 1.0)])
        else:
            odds = -self.loss_.value(scores, 1.0)
        return np.asarray(log_softmax(odds).T)

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Each class's probability. Those of one class against the rest are scaled to sum to 1."""
        return np.asarray(np.exp(self.predict_log_proba(X)))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows classified right. scikit-learn's own refuses labels such as 0.5."""
        predicted = self.predict(X)
        with as_input_errors():
            check_consistent_length(predicted, y, sample_weight)
            return float(np.average(predicted == column_or_1d(y), weights=sample_weight))

    def _targets(self, y: NDArray[Any], classes: Any = None) -> list[Target]:
        if classes is not None:
            self.classes_ = as_classes(classes)[0]
            codes = codes_among(y, self.classes_)
        else:
            if y.dtype.kind == "f":
                as_floats("y", y, ndim=1)  # Infinity is no label.
            self.classes_, codes = as_classes(y)
        count = len(self.classes_)
        check_classes(self.classes_, len(y) if classes is None else 2 * count)
        self.loss_ = self._loss(usual_loss(count))
        if self.loss_.multiclass or count == 2:
            return [Target(self.loss_.encode(codes, count))]
        return [
            Target(
                self.loss_.encode(1 * (codes == code), 2), f"For {label!r} (+1) against the rest: "
            )
            for code, label in enumerate(self.classes_.tolist())
        ]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights, intercepts
