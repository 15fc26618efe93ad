"""What an optimizer needs from a function, and that function with a penalty added."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..checks import Array, InputError, T, Values
from ..differences import across_corner, central_differences
from ..regularizers import L2, Regularizer

if TYPE_CHECKING:
    from ..stepping import Optimizer

NO_PENALTY = L2(0.0)
MOST_SCORES = 200_000


def twin(original: T) -> T:
    """As `copy.copy`, which would take as long as a small batch's gradient."""
    new = object.__new__(type(original))
    new.__dict__ = original.__dict__.copy()
    return new


class Objective(ABC):
    """A function of a vector of weights. Only `value` is needed: derivatives can be numerical."""

    rows: int = 1
    """How many rows of data a gradient looks at. A formula counts as one."""
    convex: bool = False
    """Whether it is known that no direction ever curves down."""
    always_in_batches: bool = False
    """Whether each step takes one of its `batches` even with no batch size, as dropout needs."""
    vectorised: ClassVar[bool] = False
    """Whether the methods also take many runs as (d, runs), and add that last axis to results."""

    def __init_subclass__(cls) -> None:
        if "value" in vars(cls) and "vectorised" not in vars(cls):
            cls.vectorised = False  # The parent's promise does not cover a new `value`.

    @property
    def rows_at_once(self) -> int:
        """How many of the rows it holds scores for at one time."""
        return self.rows

    @abstractmethod
    def value(self, w: Array) -> Values: ...

    def gradient(self, w: Array) -> Array:
        return central_differences(self.value, w)

    def hessian(self, w: Array) -> Array:
        return central_differences(lambda u: np.asarray(self.gradient(u)), w)

    def penalty_mask(self, size: int) -> Array:
        """The factor of each weight's penalty: 0 leaves it free. Refuses a size that is wrong."""
        return np.ones(size)

    def batches(self, batch_size: int, seed: int) -> Iterator["Objective"]:
        """The objective on one mini-batch after another, without end."""
        raise InputError("batch_size needs rows of data. Use a LinearModel, or leave it out.")

    def fastest_form_of(self, optimizer: "Optimizer") -> "Optimizer":
        """The same optimizer, in the form that is quickest on this objective."""
        return optimizer

    def advice(self) -> str:
        """What to do about a start at which there is no value."""
        return "Move the start."


class MeanOverRows(Objective):
    """An objective that is a mean over rows of data, and so has a value on any of them."""

    @abstractmethod
    def subset(self, rows: Any) -> Self: ...

    def parts(self, size: int | None = None) -> Iterable[Self]:
        """The rows in blocks, so that a large table's scores take little memory."""
        size = size or self.rows_at_once
        if size >= self.rows:
            return [self]
        return (self.subset(slice(first, first + size)) for first in range(0, self.rows, size))

    def batches(self, batch_size: int, seed: int) -> Iterator[Any]:
        rng = np.random.default_rng(seed)
        while True:
            order = rng.permutation(self.rows)
            for first in range(0, self.rows, batch_size):
                yield self.subset(order[first : first + batch_size])


class Function(Objective):
    """A Python function of one vector, with its derivatives if you have them."""

    vectorised = True

    def __init__(
        self,
        f: Callable[[Array], Any],
        gradient: Callable[[Array], Any] | None = None,
        hessian: Callable[[Array], Any] | None = None,
    ) -> None:
        for name, given in ("f", f), ("gradient", gradient), ("hessian", hessian):
            if not callable(given) and (given is not None or name == "f"):
                raise InputError(f"{name} must be a function of the weights, but it is {given!r}.")
        self._f, self._gradient, self._hessian = f, gradient, hessian

    def value(self, w: Array) -> Values:
        return _call(self._f, 0, w)

    def gradient(self, w: Array) -> Array:
        slopes = partial(_call, self._gradient or super().gradient, 1)
        g = slopes(w)
        if np.isnan(g).any():
            return np.where(np.isnan(g) & np.isfinite(self.value(w)), across_corner(slopes, w), g)
        return g

    def hessian(self, w: Array) -> Array:
        return _call(self._hessian or super().hessian, 2, w)


def _call(f: Callable[[Array], Any], order: int, w: Array) -> Array:
    """A user's derivative of that order at each run's weights, checked. It cannot change them."""
    w = np.array(w, dtype=np.float64)
    if w.ndim > 1:
        return np.stack([_call(f, order, run) for run in w.T], axis=-1)
    shape = w.shape * order
    try:
        result = np.array(f(w)) if np.isfinite(w).all() else np.full(shape, np.nan)
    except (ArithmeticError, ValueError) as error:
        if isinstance(error, ValueError) and "math domain" not in str(error):
            raise
        return np.full(shape, np.nan)  # As NumPy answers, where `math` raises.
    if result.size != len(w) ** order or result.dtype.kind not in "fiu":
        name = ("value", "gradient", "Hessian")[order]
        wanted = f"real numbers of shape {shape}" if order else "one real number"
        raise InputError(f"The objective's {name} must be {wanted}, but it is {result!r}.")
    return result.reshape(shape).astype(np.float64)


class Penalised:
    """An objective plus a regularizer. It takes weights of shape (d,), or (d, runs)."""

    def __init__(
        self, objective: Objective, regularizer: Regularizer, shape: tuple[int, ...]
    ) -> None:
        self._take(objective)
        self.regularizer = regularizer
        self.mask = np.asarray(objective.penalty_mask(shape[0]))
        self.penalises = bool(regularizer.lam) or not regularizer.is_elastic_net
        self.penalises |= regularizer.has_prox
        self.penalises_all = not np.count_nonzero(self.mask != 1)
        self.has_prox = regularizer.has_prox

    def _take(self, objective: Objective) -> "Penalised":
        self.objective = self.loss = objective
        if not objective.vectorised:
            self.loss = Function(objective.value, objective.gradient, objective.hessian)
        return self

    def batches(self, batch_size: int | None, seed: int) -> Iterator["Penalised"]:
        """What each step descends on."""
        if batch_size is None and not self.objective.always_in_batches:
            return repeat(self)
        parts = self.objective.batches(batch_size or self.objective.rows, seed)
        return (twin(self)._take(part) for part in parts)

    @property
    def most_runs(self) -> int:
        """How many runs to evaluate at once, so that their scores take little memory."""
        return 1 + MOST_SCORES // max(self.objective.rows_at_once, len(self.mask))

    def where_penalised(self, penalised: Array, free: Values = 0.0) -> Array:
        if self.penalises_all:
            return penalised
        return np.where(self.mask, penalised.T, np.transpose(free)).T

    def scaled(self, costs: Array) -> Array:
        """Each weight's cost, or a derivative of it, times the weight's factor."""
        return costs if self.penalises_all else np.where(self.mask, self.mask * costs.T, 0.0).T

    def value(self, w: Array) -> Values:
        return self.loss.value(w) + self.penalty(w) if self.penalises else self.loss.value(w)

    def penalty(self, w: Array) -> Values:
        return self.scaled(self.regularizer.value(w)).sum(axis=0)

    def gradient(self, w: Array) -> Array:
        """The gradient of all that `prox` does not handle."""
        if self.has_prox or not self.penalises:
            return self.loss.gradient(w)
        return self.loss.gradient(w) + self.scaled(self.regularizer.gradient(w))

    def prox(self, w: Array, step: Values) -> Array:
        if self.penalises_all:
            return np.asarray(self.regularizer.prox(w, step))
        return self.where_penalised(self.regularizer.prox(w, step * self._factors(w)), w)

    def subgradient(self, w: Array) -> Array:
        """The smallest slope of the whole, which is 0 at a minimum."""
        g = self.loss.gradient(w)
        if not self.penalises:
            return g
        factors = self._factors(w)
        return self.where_penalised(factors * self.regularizer.subgradient(w, g / factors), g)

    def hessian(self, w: Array) -> Array:
        diagonal = self.scaled(self.regularizer.curvature(w)).T[..., None]
        return np.asarray(self.loss.hessian(w).T + diagonal * np.eye(len(w))).T

    def _factors(self, w: Array) -> Array:
        """The factors, shaped to multiply w. A free weight's is 1, since its result is unused."""
        return np.asarray(self.mask + (self.mask == 0)).reshape(-1, *[1] * (w.ndim - 1))
