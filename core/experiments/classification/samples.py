"""Labelled rows for the lessons: some to train on, some held out, and a plane to draw them in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Indices, InputError
from ...datasets import Dataset
from ...design.scaling import Moments
from ...splits import assign_folds

FOLDS = 4
"""One row of a table in this many is held out."""
FEW = 10
"""A column with no more values than this is discrete."""
LETTERS = tuple("ABCDEFGHIJ")


@dataclass(frozen=True, eq=False)
class Sample:
    X: Array
    y: Indices
    """Positions in `classes`."""
    held_out: NDArray[np.bool_]
    features: tuple[str, ...]
    classes: tuple[str, ...]
    basis: Array
    """The picture's two axes as directions among the columns, with shape (columns, 2)."""
    table_columns: int = 0
    """How many columns the table had. It is 0 for generated rows."""

    @property
    def training(self) -> tuple[Array, Indices]:
        return self.X[~self.held_out], self.y[~self.held_out]

    @cached_property
    def jitter(self) -> Array:
        """How far a table's row may be drawn from its place, along an axis of only a few values."""
        if not self.table_columns:
            return np.zeros(2)
        gaps = [np.diff(np.unique(along)) for along in (self.X @ self.basis).T]
        return np.array([min(gap, default=4) / 4 * (len(gap) < FEW) for gap in gaps])

    @cached_property
    def places(self) -> Array:
        """Where each row is drawn. Without jitter, rows with equal values would hide each other."""
        nudges = np.random.default_rng(0).uniform(-1, 1, (len(self.X), 2))
        return self.X @ self.basis + self.jitter * nudges

    @property
    def spread_shown(self) -> float:
        """The share of the training rows' variance that lies in the picture's plane."""
        X = self.training[0]
        return float((X @ self.basis).var(axis=0).sum() / X.var(axis=0).sum())

    def trained_on(self, points: Sequence[Sequence[float]]) -> "Sample":
        """The same test set, with other training points. Each is its features, then its class."""
        new, test = np.array(points, dtype=float), self.held_out
        if new.shape[1:] != (len(self.features) + 1,) or set(new[:, -1]) != set(self.y):
            raise InputError("Each point must end in its class's number, and each class needs one.")
        X, y = np.vstack([new[:, :-1], self.X[test]]), np.append(new[:, -1], self.y[test])
        return replace(self, X=X, y=y.astype(np.intp), held_out=np.arange(len(y)) >= len(new))

    def against_the_rest(self, number: int) -> "Sample":
        """Two classes: the one with this number, counted from 1, and all the others."""
        if len(self.classes) == 2:
            return self
        chosen = min(number, len(self.classes)) - 1
        y = (self.y == chosen).astype(np.intp)
        return replace(self, y=y, classes=("The rest", self.classes[chosen]))

    def best_two_columns(self) -> "Sample":
        """Keep the pair of columns that sets the training rows' classes furthest apart."""
        if len(self.features) <= 2:
            return self
        X, y = self.training
        means = np.array([X[y == k].mean(axis=0) for k in range(len(self.classes))])
        pairs = np.array(list(combinations(range(X.shape[1]), 2)))
        # Two discrete columns make a picture of a few dots, which no small move of a line changes.
        rich = np.array([len(np.unique(column)) > FEW for column in X.T])[pairs].any(axis=1)
        pairs = pairs[rich == rich.any()]

        def areas(deviations: Array) -> Any:
            scatter = deviations.T @ deviations / len(X) + 1e-6 * np.eye(X.shape[1])
            return np.linalg.det(scatter[pairs[:, :, None], pairs[:, None, :]])

        # Wilks' lambda: the scatter within the classes, as a share of the whole scatter.
        best = pairs[(areas(X - means[y]) / areas(X)).argmin()]
        features = tuple(self.features[i] for i in best)
        return replace(self, X=self.X[:, best], features=features, basis=np.eye(2))


def from_table(table: Dataset, seed: int) -> Sample:
    """Hold out a quarter of each class, and learn the scaling and the plane from the rest."""
    present, y = np.unique(table.y, return_inverse=True)
    if len(present) < 2 or len(y) < max(FOLDS, 2 * len(present)):
        raise InputError(
            "This needs two or more classes, four or more rows, and twice as many rows as classes."
        )
    rng, held_out = np.random.default_rng(seed), np.zeros(len(y), dtype=bool)
    # One row of each class always trains, however rare the class is.
    order = rng.permutation(len(y))
    spare = np.delete(order, np.unique(y[order], return_index=True)[1])
    held_out[spare] = assign_folds(len(spare), min(FOLDS, len(spare)), seed, strata=y[spare]) == 0

    X, features, basis = scaled_with_plane(table, ~held_out)
    classes = tuple(table.classes[k] for k in present)
    return Sample(X, y, held_out, features, classes, basis, len(table.features))


def scaled_with_plane(
    table: Dataset, trains: NDArray[np.bool_]
) -> tuple[Array, tuple[str, ...], Array]:
    """The columns that vary, standardised, their names, and a plane: all by the training rows."""
    scaling = Moments.of(table.X[trains]).scaling()
    varies = scaling.factor > 0
    if not varies.any():
        raise InputError("No column varies among the training rows. Add a column that does.")
    X = scaling.apply(table.X)[:, varies]
    basis = np.eye(X.shape[1], 2)
    if X.shape[1] > 2:
        basis = np.linalg.eigh(X[trains].T @ X[trains])[1][:, [-1, -2]]
        basis *= np.sign(basis[np.abs(basis).argmax(axis=0), [0, 1]])  # Either sign is valid.
    return X, tuple(name for name, kept in zip(table.features, varies, strict=True) if kept), basis


def generated(X: Array, y: Indices, held_out: NDArray[np.bool_]) -> Sample:
    return Sample(X, y, held_out, ("x₁", "x₂"), LETTERS[: y.max() + 1], np.eye(2))


def two_clouds(rows: int, gap: float, seed: int) -> Sample:
    """Two training clouds with an empty strip `gap` wide between them. Below 0 they overlap."""
    rng, y = np.random.default_rng(seed), np.arange(rows) % 2
    depth = np.abs(rng.normal(size=rows)) * 0.9
    for k in (0, 1):
        depth[y == k] -= depth[y == k].min()
    across, along = (2 * y - 1) * (gap / 2 + depth), rng.uniform(-1.8, 1.8, rows)
    X = np.column_stack([across, along]) @ np.array([[0.8, 0.6], [-0.6, 0.8]])
    return generated(X, y, np.zeros(rows, dtype=bool))


def blobs(classes: int, rows: int, spread: float, seed: int) -> Sample:
    """Round clouds on a ring, with `rows` training rows and as many fresh ones for each."""
    order = np.arange(2 * classes * rows)
    y = order % classes
    angles = 2 * np.pi * y / classes + 0.5
    noise = spread * np.random.default_rng(seed).normal(size=(len(y), 2))
    X = 2 * np.column_stack([np.cos(angles), np.sin(angles)]) + noise
    return generated(X, y, order >= classes * rows)


def two_classes(table: Dataset, number: int, seed: int) -> Sample:
    """A table as a two-class problem that a picture can show exactly."""
    return from_table(table, seed).against_the_rest(number).best_two_columns()
