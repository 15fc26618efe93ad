"""One λ of a fold's path, dressed as the fitted estimator that scikit-learn's scorers ask for."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from ..checks import Array
from ..losses import Loss, softmax


class _Scored(BaseEstimator):  # type: ignore[misc]
    """`offsets` are those of the held-out rows."""

    def __init__(self, loss: Loss, coef: Array, intercept: Any, offsets: Any, classes: Any) -> None:
        self.loss, self.coef, self.intercept = loss, coef, intercept
        self.offsets, self.classes = offsets, classes
        self.coef_, self.intercept_, self.classes_ = coef, intercept, classes

    def _scores(self, X: Any) -> Array:
        return np.asarray((X @ self.coef_.T + self.intercept_).T + self.offsets)


class ScoredRegressor(RegressorMixin, _Scored):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        return np.asarray(self.loss.predict(self._scores(X)))


class ScoredClassifier(ClassifierMixin, _Scored):  # type: ignore[misc]
    def _by_class(self, X: Any) -> Array:
        scores = self._scores(X)
        return scores if scores.ndim == 2 else np.stack([0 * scores, scores])

    def decision_function(self, X: Any) -> Array:
        scores = self._by_class(X)
        return scores[1] - scores[0] if len(scores) == 2 else scores.T

    def predict(self, X: Any) -> Any:
        return self.classes_[self._by_class(X).argmax(axis=0)]

    @available_if(lambda self: self.loss.probabilistic)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        return np.asarray(softmax(self._by_class(X)).T)
