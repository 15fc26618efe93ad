"""What an optimizer needs from a function, and that function with a penalty added.

Weights have shape (d,), or (d, runs) for many runs at once. A value then has shape () or (runs,),
a gradient the shape of the weights, and a Hessian (d, d) or (d, d, runs).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from ..checks import Array, InputError, Values
from ..regularizers import L2, Regularizer

NO_PENALTY = L2(0.0)


class Objective(ABC):
    rows: int = 1
    """How many rows of data a gradient looks at. A formula counts as one."""
    convex: bool = False
    """Whether it is known that no direction ever curves down."""

    @abstractmethod
    def value(self, w: Array) -> Values: ...

    @abstractmethod
    def gradient(self, w: Array) -> Array: ...

    @abstractmethod
    def hessian(self, w: Array) -> Array: ...

    @abstractmethod
    def penalty_mask(self, size: int) -> Array:
        """1 for each weight that a penalty applies to, else 0. Refuses a size that does not fit."""

    def batches(self, batch_size: int, seed: int) -> Iterator["Objective"]:
        """The objective on one mini-batch after another, without end."""
        raise InputError("batch_size needs rows of data. Use a LinearModel, or leave it out.")


class Penalised:
    """An objective plus a regularizer, for weights of the given shape."""

    def __init__(
        self, objective: Objective, regularizer: Regularizer, shape: tuple[int, ...]
    ) -> None:
        self.objective = objective
        self.regularizer = regularizer
        self.mask = objective.penalty_mask(shape[0]).reshape(-1, *[1] * (len(shape) - 1))
        self.thresholds = regularizer.threshold * self.mask if regularizer.threshold else None

    def value(self, w: Array) -> Values:
        if not self.regularizer.lam:
            return self.objective.value(w)
        return self.objective.value(w) + np.sum(self.regularizer.value(self.mask * w), axis=0)

    def gradient(self, w: Array) -> Array:
        """The gradient of all but the part that `thresholds` stands for."""
        g = self.objective.gradient(w)
        if self.regularizer.lam:
            g = g + self.mask * self.regularizer.gradient(w)
        return g

    def subgradient(self, w: Array) -> Array:
        """The smallest slope of the whole, which is 0 at a minimum."""
        g = self.objective.gradient(w)
        return np.where(self.mask, self.regularizer.subgradient(w, g), g)

    def hessian(self, w: Array) -> Array:
        ridge = np.diag(2 * self.regularizer.l2 * self.mask.ravel())
        return np.asarray(self.objective.hessian(w).T + ridge).T
