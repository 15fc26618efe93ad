"""Training a linear classifier, and keeping the steps that are shown."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Indices
from ...losses import Loss
from ...objectives.base import NO_PENALTY
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent, Nesterov
from ...regularizers import ElasticNet
from ...stepping import Optimizer
from ..batched import run_batched
from ..curvature import curvature_bound, rounded
from .samples import Sample


@dataclass(frozen=True, eq=False)
class Fit:
    """One run. Every array has the frames on its first axis."""

    loss: Loss
    optimizer: Optimizer
    weights: Array
    """Shape (frames, [classes,] columns + 1). The intercept comes last."""
    losses: Array
    """The mean loss of the training rows, with no penalty."""

    def scores(self, X: Array) -> Array:
        """Shape (frames, [classes,] rows)."""
        return self.weights[..., :-1] @ X.T + self.weights[..., -1:]

    def predictions(self, X: Array) -> Indices:
        scores = self.scores(X)
        return np.asarray(scores.argmax(axis=1) if scores.ndim == 3 else scores > 0, dtype=np.intp)

    def mistakes(self, X: Array, y: Indices) -> Indices:
        return np.asarray((self.predictions(X) != y).sum(axis=1))

    @property
    def norms(self) -> Array:
        """‖w‖ of a two-class model, without the intercept."""
        return np.asarray(np.linalg.norm(self.weights[:, :-1], axis=1))


def train(
    sample: Sample,
    loss: Loss,
    start: Array,
    steps: Indices,
    regularizer: ElasticNet = NO_PENALTY,
    momentum: bool = True,
) -> Fit:
    """Descend on the training rows, at a rate that cannot diverge, and keep each of `steps`."""
    X, y = sample.training
    model = LinearModel(X, y if loss.multiclass else 2 * y - 1, loss)
    rate = rounded(1 / curvature_bound(model, regularizer))
    optimizer = Nesterov(rate / 2) if momentum else GradientDescent(rate)
    kept = run_batched(model, start.reshape(-1, 1), optimizer, steps, regularizer)[..., 0].T
    return Fit(loss, optimizer, kept.reshape(-1, *model.shape), model.value(kept.T))


def poor_line(sample: Sample) -> Array:
    """Weights to start a two-class model from. Zeros would draw no boundary at all."""
    return np.append(sample.basis @ [-0.3, 0.6], 0.0)
