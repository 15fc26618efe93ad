"""What the network learns from: a drawn pattern, a visitor's own points, or a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...checks import Array, Indices, InputError
from ...datasets import Dataset
from ...design.scaling import Moments
from ..classification.samples import scaled_with_plane

EDGE = 2.5
"""A pattern lies within this distance of 0, along each axis."""
HELD_OUT = 200
"""A pattern's validation examples, and its test examples."""
TRAINING, VALIDATION, TEST = range(3)
CURVE, OWN_POINTS = "Curve", "Your points"
Points = tuple[tuple[float, ...], ...]


def _moons(y: Indices, rng: Generator) -> NDArray[Any]:
    arc = np.exp(1j * rng.uniform(0, np.pi, len(y)))
    return np.asarray((1 - 2 * y) * (1.35 * arc - 0.68 - 0.33j))


def _circles(y: Indices, rng: Generator) -> NDArray[Any]:
    return np.asarray((1.8 - 1.1 * y) * np.exp(1j * rng.uniform(0, 2 * np.pi, len(y))))


def _xor(y: Indices, rng: Generator) -> NDArray[Any]:
    across, up = rng.uniform(0.15, 2, (2, len(y)))
    return np.asarray(rng.choice([-1, 1], len(y)) * (across + 1j * up * (1 - 2 * y)))


def _spirals(y: Indices, rng: Generator) -> NDArray[Any]:
    along = np.sqrt(rng.uniform(0.015, 1, len(y)))  # The root spaces them evenly along an arm.
    return np.asarray((1 - 2 * y) * 2.2 * along * np.exp(2.5j * np.pi * along))


PATTERNS: dict[str, Callable[[Indices, Generator], NDArray[Any]]] = {
    "Moons": _moons,
    "Circles": _circles,
    "XOR": _xor,
    "Spirals": _spirals,
}
"""Places for examples of the classes y, as complex numbers x₁ + i·x₂."""
FIRST_POINTS: Points = tuple(
    (x, y, float(abs(x) < 1)) for y in (-1.5, -0.5, 0.5, 1.5) for x in (-1.8, -0.4, 0.4, 1.8, 1.3)
)


@dataclass(frozen=True, eq=False)
class Examples:
    X: Array
    y: NDArray[Any]
    """Positions in `classes`, or numbers if there are none."""
    sets: Indices
    """Each example's set: `TRAINING`, `VALIDATION` or `TEST`."""
    features: tuple[str, ...]
    classes: tuple[str, ...]
    plane: Array
    """The picture's two axes as directions among the features, with shape (features, 2)."""

    def of(self, which: int) -> tuple[Array, NDArray[Any]]:
        return self.X[self.sets == which], self.y[self.sets == which]


@dataclass(frozen=True)
class Data:
    source: str | Dataset = "Circles"
    """One of `PATTERNS`, `CURVE`, `OWN_POINTS` or a table."""
    count: int = 120
    """A pattern's training examples."""
    noise: float = 0.1
    edited: Points = ()
    """Points in place of the training examples: (x₁, x₂, class), or (x, y) for the curve."""

    def examples(self, seed: int, test: bool = False) -> Examples:
        """With `test`, some examples are kept for a test set."""
        if isinstance(self.source, Dataset):
            return _from_table(self.source, seed, test)
        if self.source == OWN_POINTS:
            points = np.array(self.edited or FIRST_POINTS)
            sets = _split(points[:, 2], np.arange(len(points)), test)
        else:  # The held-out examples come from a stream of their own, so `count` leaves them be.
            held_out = self._draw(HELD_OUT * (1 + test), [seed, 0])
            training = np.array(self.edited) if self.edited else self._draw(self.count, [seed, 1])
            points = np.vstack([training, held_out])
            sets = np.append([TRAINING] * len(training), 1 + np.arange(len(held_out)) // HELD_OUT)
        if self.source == CURVE:
            return Examples(points[:, :1], points[:, 1], sets, ("x",), (), np.eye(1, 2))
        y = points[:, 2].astype(np.intp)
        return Examples(points[:, :2], y, sets, ("x₁", "x₂"), ("A", "B"), np.eye(2))

    def _draw(self, count: int, seed: list[int]) -> Array:
        rng = np.random.default_rng(seed)
        noise = self.noise * rng.normal(size=(count, 2))
        if self.source == CURVE:
            x = rng.uniform(-2.3, 2.3, count)
            y = np.sin(2.5 * x) + 0.3 * x + noise[:, 0]
            return np.column_stack([x, y.clip(-EDGE, EDGE)])
        if self.source not in PATTERNS:
            raise InputError(f"source must be one of {list(PATTERNS)}, but it is {self.source!r}.")
        classes = np.arange(count) % 2
        places = PATTERNS[str(self.source)](classes, rng)
        X = np.column_stack([places.real, places.imag]) + noise
        return np.column_stack([X.clip(-EDGE, EDGE), classes])


def _split(classes: NDArray[Any], order: Indices, test: bool) -> Indices:
    """Of every four examples in `order`, one validates. The first of each class always trains."""
    spare = np.delete(order, np.unique(classes[order], return_index=True)[1])
    if len(spare) < 1 + test:
        raise InputError("There are too few examples to keep any out of training. Add more.")
    sets = np.full(len(classes), TRAINING)
    sets[spare[::4]] = VALIDATION
    if test:
        sets[spare[1::4]] = TEST
    return sets


def _from_table(table: Dataset, seed: int, test: bool) -> Examples:
    """The scaling and the picture's plane are learned from the training examples alone."""
    order = np.random.default_rng(seed).permutation(len(table.y))
    present, y = np.unique(table.y, return_inverse=True)
    strata = y if table.classes else 0 * y
    sets = _split(strata, order[np.argsort(strata[order], kind="stable")], test)
    trains = sets == TRAINING
    X, features, plane = scaled_with_plane(table, trains)
    if table.classes:
        return Examples(X, y, sets, features, tuple(table.classes[k] for k in present), plane)
    target = table.y[:, None].astype(float)
    return Examples(
        X, Moments.of(target[trains]).scaling().apply(target)[:, 0], sets, features, (), plane
    )
