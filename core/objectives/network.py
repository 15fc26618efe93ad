"""The mean loss of a small dense neural network on a table of data."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, InputError, Values, check_count, check_kind, check_number
from ..compiling.bridge import is_ours
from ..compiling.updates import with_compiled_update
from ..data import as_floats, as_row_values, by_name, column_names, is_sparse
from ..design.labels import as_targets, class_codes, codes_among
from ..losses import Loss, Squared
from ..stepping import Optimizer
from .backpropagation import ACTIVATIONS, backpropagate, forward
from .base import MeanOverRows, twin

MOST_WEIGHTS = 1_000_000
BLOCK = 2**15  # So many outputs stay in the cache.
GAINS = {"tanh": 1, "relu": math.sqrt(2), "sigmoid": 4}
"""The start's scale that passes a signal on from layer to layer at about the same size."""
NO_DROPOUT = np.empty((0, 0))


class Network(MeanOverRows):
    """mean loss(network(x), y), as a function of one flat vector of `size` weights.

    The vector holds one unit after another, layer by layer: its weights, then its bias. With no
    hidden layer that is a `LinearModel`. `dropout` is the chance that a step of training leaves a
    hidden unit out for an example. `value` and `predict` use every unit.

    >>> from .. import Adam, Logistic, minimize
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "yes", "yes", "no"]
    >>> network = Network(X, y, hidden=(4,), loss=Logistic())
    >>> trace = minimize(network, network.start(seed=0), Adam(0.1), steps=200)
    >>> network.predict(trace.weights[-1], X).tolist()
    ['no', 'yes', 'yes', 'no']
    """

    vectorised = True

    def __init__(
        self,
        X: Any,
        y: Any,
        hidden: Sequence[int] = (8, 8),
        activation: str = "tanh",
        loss: Loss | None = None,
        *,
        dropout: float = 0.0,
    ) -> None:
        self.columns, self.X = column_names(X), _as_inputs(X)
        self.loss = Squared() if loss is None else check_kind("loss", loss, Loss, "Logistic()")
        if loss is None and isinstance(next(np.asarray(y).flat, 0), str):
            raise InputError("y holds labels. Pass loss=Logistic(), or CrossEntropy() for many.")
        targets, self.classes = as_targets(y, self.loss, len(self.X))
        self.y = targets.copy()
        if not isinstance(hidden, tuple | list):
            raise InputError(
                f"hidden must list each layer's units, as (8, 8), but it is {hidden!r}."
            )
        self.hidden = tuple(check_count("Each layer of hidden", units) for units in hidden)
        if activation not in ACTIVATIONS:
            raise InputError(f"activation must be one of {ACTIVATIONS}, but it is {activation!r}.")
        self.activation, self._activation = activation, ACTIVATIONS.index(activation)
        self.dropout = check_number("dropout", dropout, at_least=0, below=1)

        sizes = (self.X.shape[1], *self.hidden, math.prod(self.y.shape[:-1]))
        self.size = sum(units * (inputs + 1) for inputs, units in pairwise(sizes))
        if self.size > MOST_WEIGHTS:
            raise InputError(
                f"This network has {self.size:,} weights, and the limit is {MOST_WEIGHTS:,}."
            )
        self.sizes, self.rows = np.array(sizes), len(self.X)
        self.convex = self.loss.convex and not self.hidden
        self.always_in_batches = bool(self.dropout and self.hidden)
        self._height = sum(sizes) + len(sizes) - 1  # Of an example's outputs, with the ones.
        self._kept = NO_DROPOUT
        self._compiles = is_ours(self.loss)

    def __repr__(self) -> str:
        shape = "-".join(map(str, self.sizes))
        return f"Network({shape}, {self.activation}, {self.rows:,} rows, {self.loss})"

    @property
    def rows_at_once(self) -> int:
        return max(128, BLOCK // self._height)

    def start(self, seed: int = 0) -> Array:
        """Random weights, smaller where a unit has more inputs to add up, and biases of 0."""
        rng = np.random.default_rng(check_count("seed", seed, at_least=0))
        w = np.zeros(self.size)
        for depth, (weights, _) in enumerate(self.layers(w)):
            gain = GAINS[self.activation] if depth < len(self.hidden) else 1
            weights[:] = rng.normal(0, gain / math.sqrt(weights.shape[1]), weights.shape)
        return w

    def layers(self, w: Array) -> list[tuple[Array, Array]]:
        """Each layer's weights, as (..., units, inputs), and biases: views of w's last axis."""
        shapes = [(units, inputs + 1) for inputs, units in pairwise(self.sizes)]
        parts = np.split(w, np.cumsum(np.prod(shapes, axis=1))[:-1], axis=-1)
        tables = [p.reshape(*w.shape[:-1], *s) for p, s in zip(parts, shapes, strict=True)]
        return [(table[..., :-1], table[..., -1]) for table in tables]

    def value(self, w: Array) -> Values:
        runs, total = self._runs(w), np.zeros(w.shape[1:])
        for part in self.parts():
            scores = [self._scores(run, part.X, part._kept) for run in runs]
            costs = self.loss.value(np.stack(scores, axis=-2), part.y[..., None, :])
            total += costs.sum(axis=-1).reshape(total.shape)
        return total / self.rows

    def gradient(self, w: Array) -> Array:
        if self.rows > self.rows_at_once:
            shares = (part.gradient(w) * (part.rows / self.rows) for part in self.parts())
            return sum(shares, np.zeros(w.shape))
        runs, y = self._runs(w), self.y.reshape(-1, self.rows)
        gradients = np.empty(runs.shape)
        # For a loss of the user's own, the same lines run in NumPy.
        fill = backpropagate if self._compiles else cast(Any, backpropagate).py_func
        fill(runs, self.sizes, self._activation, self.X, self._kept, self.loss, y, gradients)
        return gradients[0] if w.ndim == 1 else gradients.T

    def fastest_form_of(self, optimizer: Optimizer) -> Optimizer:
        return with_compiled_update(optimizer)

    def penalty_mask(self, size: int) -> Array:
        if size != self.size:
            raise InputError(
                f"The start has {size} numbers, but this network has {self.size}, biases included. "
                "Try network.start(seed=0)."
            )
        mask = np.zeros(size)
        for weights, _ in self.layers(mask):
            weights[:] = 1
        return mask

    def subset(self, rows: Any) -> "Network":
        rows = np.arange(*rows.indices(self.rows)) if isinstance(rows, slice) else rows
        part = twin(self)
        part.X, part.y, part.rows = self.X.take(rows, 0), self.y.take(rows, -1), len(rows)
        if self._kept is not NO_DROPOUT:
            part._kept = self._kept.take(rows, 1)
        return part

    def batches(self, batch_size: int, seed: int) -> Iterator["Network"]:
        """Each has its own units left out, and the others scaled up to keep the same mean."""
        rng = np.random.default_rng([seed, 1])
        for batch in super().batches(batch_size, seed):
            if self.always_in_batches:
                stays = rng.random((self._height, batch.rows), np.float32) >= self.dropout
                batch._kept = stays / (1 - self.dropout)
            yield batch

    def outputs(self, w: Any, X: Any) -> list[Array]:
        """Each layer's outputs on the rows of X, as (units, rows): X first, the scores last."""
        (run,) = self._runs(as_floats("w", w, ndim=1))
        a = self._forward(run, self._inputs(X))
        *layers, scores = np.split(a, np.cumsum(self.sizes[:-1] + 1))
        return [layer[:-1] for layer in layers] + [scores]

    def scores(self, w: Any, X: Any) -> Array:
        """The last layer's outputs, with shape ([classes,] rows)."""
        (run,), X = self._runs(as_floats("w", w, ndim=1)), self._inputs(X)
        parts = np.split(X, range(self.rows_at_once, len(X), self.rows_at_once))
        return np.hstack([self._scores(run, part) for part in parts])

    def predict(self, w: Any, X: Any) -> NDArray[Any]:
        """A number for each row of X, or under a loss for classes a label."""
        scores = self.scores(w, X)
        if self.classes is None:
            return np.asarray(self.loss.predict(scores))
        return self.classes[class_codes(scores)]

    def on(self, X: Any, y: Any) -> "Network":
        """The same network on other rows, so that its `value` is a validation loss, say."""
        other = twin(self)
        other.X = self._inputs(X)
        other.rows, other._kept = len(other.X), NO_DROPOUT
        if self.classes is None:
            other.y = as_targets(y, self.loss, other.rows)[0].copy()
        else:
            codes = codes_among(np.ravel(y), self.classes, "Train on rows of every class.")
            as_row_values("y", codes, other.rows)
            other.y = self.loss.encode(codes, len(self.classes))
        return other

    def _runs(self, w: Array) -> Array:
        """Each run's weights as a row."""
        if len(w) != self.size:  # Compiled code would read beyond the end.
            self.penalty_mask(len(w))
        return np.array(w.T, float, order="C", ndmin=2)

    def _forward(self, w: Array, X: Array, kept: Array = NO_DROPOUT) -> Array:
        a = np.empty((self._height, len(X)))
        forward(w, self.sizes, self._activation, X, kept, a, np.empty(a.shape))
        return a

    def _scores(self, w: Array, X: Array, kept: Array = NO_DROPOUT) -> Array:
        a = self._forward(w, X, kept)
        return np.array(a[-len(self.y) :] if self.loss.multiclass else a[-1])

    def _inputs(self, X: Any) -> Array:
        inputs = _as_inputs(by_name(X, self.columns))
        if inputs.shape[1] != self.sizes[0]:
            raise InputError(
                f"X has {inputs.shape[1]} columns, but the network has {self.sizes[0]} inputs."
            )
        return inputs


def _as_inputs(X: Any) -> Array:
    if is_sparse(X):
        raise InputError("A network takes a dense X. If it fits in memory, pass X.toarray().")
    return as_floats("X", X, ndim=2).copy()  # One layout, so one compile.
