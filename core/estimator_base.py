"""What the estimators share: scikit-learn's checks on the way in, and predictions on the way out.

Each estimator joins a task (`Regression` or `Classification`) to a way of finding weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
    validate_data,
)

from .checks import Array, InputError, check_count, check_kind, check_number
from .data import (
    as_floats,
    as_offset,
    as_sparse,
    as_table,
    as_weights,
    check_squares,
    check_unmasked,
    column_names,
    is_sparse,
)
from .design.labels import as_classes, check_classes, codes_among
from .design.targets import Data, Target
from .losses import Loss, log_softmax, usual_loss

ANY_TABLE = {"accept_sparse": True, "ensure_all_finite": False}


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


def _fields(part: Any) -> list[str]:
    is_object = is_dataclass(part) and not isinstance(part, type)
    return [field.name for field in fields(part) if field.init] if is_object else []


def _is_plain(values: Any, ndim: int) -> bool:
    """Whether this is a NumPy array of real numbers, with that many axes and several rows."""
    numbers = type(values) is np.ndarray and values.dtype.kind in "fiub"
    return bool(numbers and values.ndim == ndim and values.size and len(values) > 1)


class LinearEstimator(BaseEstimator, ABC):  # type: ignore[misc]
    loss: Loss | None
    random_state: Any
    loss_: Loss
    coef_: Array
    intercept_: Any

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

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
    def _targets(self, y: NDArray[Any], offset: Any, classes: Any) -> list[Target]:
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

    def _data(
        self, X: Any, y: NDArray[Any], sample_weight: Any, offset: Any, classes: Any = None
    ) -> Data:
        weights = self._row_weights(y, as_weights(sample_weight, len(y)))
        if weights is not None and not weights.all():
            # A row of weight 0 is as good as absent, so its label must not make a class.
            y = y[weights > 0].take(np.cumsum(weights > 0) - 1, mode="clip")
        return Data(X, y, weights, self._targets(y, offset, classes))

    def _row_weights(self, y: NDArray[Any], weights: Array | None) -> Array | None:
        return weights

    def _table(
        self, X: Any, y: Any, *, reset: bool = True, least_rows: int = 1
    ) -> tuple[Any, NDArray[Any]]:
        """Keep or compare the column names. NaN is left to the solvers, which find it for free."""
        check_unmasked("X", X)
        check_unmasked("y", y)
        X = X if reset else self._in_order(X)
        for_X = {**ANY_TABLE, "ensure_min_samples": least_rows}
        for_y = {"ensure_all_finite": False, "ensure_2d": False, "dtype": None}
        if reset and _is_plain(X, ndim=2) and _is_plain(y, ndim=1):
            # scikit-learn's checks would find nothing, and take as long as a small fit.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            with as_input_errors():
                X, y = validate_data(self, X, y, reset=reset, validate_separately=(for_X, for_y))
                y = column_or_1d(y, warn=True)
        if len(y) != X.shape[0]:
            raise InputError(f"X has {X.shape[0]} rows but y has {len(y)}. They must match.")
        return as_table(X), y

    def _scores(self, X: Any, offset: Any) -> Array:
        check_is_fitted(self)
        check_unmasked("X", X)
        X = self._in_order(X)
        with as_input_errors():
            X = validate_data(self, X, reset=False, **ANY_TABLE)
        X = as_sparse(X) if is_sparse(X) else as_floats("X", X, ndim=2)
        scores: Array = X @ self.coef_.T + self.intercept_
        scores = scores[:, 0] if scores.shape[1:] == (1,) else scores
        return scores if offset is None else scores + as_offset(offset, scores.T.shape).T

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
    def predict(self, X: Any, offset: Any = None) -> Array:
        """The score w·x + b + offset, or under `Poisson()` and `Gamma()` its exponential."""
        scores = self._scores(X, offset)
        return np.asarray(self.loss_.predict(scores))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """R² of the predictions."""
        predicted = self.predict(X, offset)
        with as_input_errors():
            return float(
                r2_score(y, predicted, sample_weight=as_weights(sample_weight, len(predicted)))
            )

    def _targets(self, y: NDArray[Any], offset: Any, classes: Any) -> list[Target]:
        self.loss_ = self._loss(usual_loss(0))
        if self.loss_.classifies:
            raise InputError(f"{self.loss_} is a loss for classes. Use a Classifier, or Squared().")
        y = as_floats("y", y, ndim=1)
        with np.errstate(over="ignore"):
            check_squares(np.einsum("i,i", y, y))
        self.loss_.check_targets(y)
        return [Target(y, None if offset is None else as_offset(offset, y.shape))]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights[0], float(intercepts[0])


def _gives_probabilities(classifier: "Classification") -> bool:
    loss = getattr(classifier, "loss_", classifier.loss)
    if loss is None or getattr(loss, "probabilistic", False):
        return True
    raise AttributeError(f"{loss} gives no probabilities. Use Logistic() or CrossEntropy().")


class Classification(ClassifierMixin, LinearEstimator):  # type: ignore[misc]
    class_weight: Any
    classes_: NDArray[Any]

    def decision_function(self, X: Any, offset: Any = None) -> Array:
        """A score for each class. Of two classes, one score, which is positive for the second."""
        scores = self._scores(X, offset)
        return scores[:, 1] - scores[:, 0] if scores.shape[1:] == (2,) else scores

    def predict(self, X: Any, offset: Any = None) -> NDArray[Any]:
        scores = self.decision_function(X, offset)
        labels: NDArray[Any] = self.classes_[
            scores.argmax(axis=1) if scores.ndim == 2 else 1 * (scores > 0)
        ]
        return labels

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any, offset: Any = None) -> Array:
        """The logarithm of `predict_proba`, which keeps its digits where that rounds to 0."""
        scores = self.decision_function(X, offset).T
        if self.loss_.multiclass:
            odds = scores if scores.ndim == 2 else np.stack([0 * scores, scores])
        elif scores.ndim == 1:  # Such a loss is −log of the probability of its target.
            odds = -np.stack([self.loss_.value(scores, -1.0), self.loss_.value(scores, 1.0)])
        else:
            odds = -self.loss_.value(scores, 1.0)
        return np.asarray(log_softmax(odds).T)

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any, offset: Any = None) -> Array:
        """Each class's probability. Those of one class against the rest are scaled to sum to 1."""
        return np.asarray(np.exp(self.predict_log_proba(X, offset)))

    def score(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> float:
        """The share of rows classified right. scikit-learn's own refuses labels such as 0.5."""
        predicted = self.predict(X, offset)
        weights = as_weights(sample_weight, len(predicted))
        with as_input_errors():
            check_consistent_length(predicted, y)
            return float(np.average(predicted == column_or_1d(y), weights=weights))

    def _row_weights(self, y: NDArray[Any], weights: Array | None) -> Array | None:
        given = self.class_weight
        if given is None:
            return weights
        weights = np.ones(len(y)) if weights is None else weights
        if isinstance(given, str) and given == "balanced":
            codes = as_classes(y)[1]
            totals = np.bincount(codes, weights)
            return np.asarray(weights / np.where(totals, totals, 1)[codes] * totals.mean())
        if not isinstance(given, Mapping):
            raise InputError(
                'class_weight must be "balanced" or a dict from labels to weights, '
                f"but it is {given!r}."
            )
        for label, weight in given.items():
            check_number(f"class_weight[{label!r}]", weight, at_least=0)
        weights = weights * np.array([given.get(label, 1.0) for label in y.tolist()])
        if not weights.any():
            raise InputError("class_weight leaves every row with a weight of zero.")
        return np.asarray(weights)

    def _check_class_weight(self) -> None:
        """A fold may lack a class, so a strange label is a slip only if a class is left out."""
        given, labels = self.class_weight, self.classes_.tolist()
        if isinstance(given, Mapping) and not set(labels) <= set(given):
            for label in (label for label in given if given[label] and label not in labels):
                raise InputError(f"class_weight names {label!r}, but the classes are {labels}.")

    def _targets(self, y: NDArray[Any], offset: Any, classes: Any) -> list[Target]:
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
        self._check_class_weight()
        try:
            self.loss_.check_targets(np.array([-1.0, 1.0]))
        except InputError:
            raise InputError(f"{self.loss_} is a loss for numbers. Use a Regressor.") from None
        if offset is not None:
            one_score = count == 2 and not self.loss_.multiclass
            offset = as_offset(offset, y.shape if one_score else (count, len(y)))
        if self.loss_.multiclass or count == 2:
            return [Target(self.loss_.encode(codes, count), offset)]
        return [
            Target(
                self.loss_.encode(1 * (codes == code), 2),
                None if offset is None else offset[code],
                f"For {label!r} (+1) against the rest: ",
            )
            for code, label in enumerate(self.classes_.tolist())
        ]

    def _keep(self, weights: Array, intercepts: Array) -> None:
        self.coef_, self.intercept_ = weights, intercepts
