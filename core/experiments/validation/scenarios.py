"""Three kinds of data on which plain k-fold misleads, each with the split that suits it.

In each, `strength` runs from 0, where nothing is amiss, to 1. Arrays have shape (sets, rows).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Indices
from ...solvers.stacks import with_ones
from ...splits import Split, as_splits
from ..polynomials import CURVES, Points

ROWS, SETS, TEST_ROWS = 60, 100, 240
AHEAD = 10  # How many rows a forecast covers.


@dataclass(frozen=True)
class Scenario(ABC):
    """By default the model is ridge regression on narrow bumps, so it can follow any detail."""

    strength: float = 1.0

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> tuple[Points, Points]:
        """The rows that are validated, and a test set."""

    @abstractmethod
    def splits(self, folds: int, seed: int) -> list[Split]:
        """The folds that suit this data."""

    @abstractmethod
    def tally(self, train: Indices, test: Indices) -> int:
        """The count that tells a fair fold from a misleading one."""

    def blend(self, shared: Array, own: Array) -> Array:
        """Mix what rows have in common with what is each row's own, keeping the variance."""
        share = 0.95 * self.strength
        return np.asarray(np.sqrt(share) * shared + np.sqrt(1 - share) * own)

    def features(self, x: Array) -> Array:
        centres = np.linspace(-1, 1, 16)
        return with_ones(np.exp(-(((x[..., None] - centres) / 0.14) ** 2)))

    def sample_weights(self, y: Array, training: Array) -> Array:
        """How much each row counts in a fit. `training` is 1 for the rows that train, else 0."""
        return training

    def error(self, scores: Array, y: Array) -> Array:
        errors: Array = np.mean((scores - y) ** 2, axis=-1)
        return errors


@dataclass(frozen=True)
class RareClass(Scenario):
    """Two overlapping classes. The model is a threshold, and its error the rare rows it misses."""

    @property
    def labels(self) -> Array:
        rare = round(ROWS / 2 * (1 / 6) ** self.strength)
        return np.where(np.arange(ROWS) < rare, 1.0, -1.0)

    def draw(self, rng: np.random.Generator) -> tuple[Points, Points]:
        y, test_y = np.tile(self.labels, (SETS, 1)), np.ones((SETS, TEST_ROWS))
        return (rng.normal(y, 1), y), (rng.normal(test_y, 1), test_y)

    def splits(self, folds: int, seed: int) -> list[Split]:
        return as_splits(folds, ROWS, seed=seed, y=self.labels, stratify=True)

    def tally(self, train: Indices, test: Indices) -> int:
        """The rare rows that validate."""
        return int(np.sum(self.labels[test] > 0))

    def features(self, x: Array) -> Array:
        return with_ones(x[..., None])

    def sample_weights(self, y: Array, training: Array) -> Array:
        """The two classes count equally, or the fit would ignore the rare one."""
        rare, common = (np.sum(training * (y == c), axis=-1, keepdims=True) for c in (1, -1))
        return np.asarray(training * ROWS / 2 / np.maximum(np.where(y > 0, rare, common), 1))

    def error(self, scores: Array, y: Array) -> Array:
        """1 − recall. With no rare row to find, the recall is 0, as in scikit-learn."""
        found, rare = np.sum((scores > 0) & (y > 0), axis=-1), np.sum(y > 0, axis=-1)
        errors: Array = 1 - found / np.maximum(rare, 1)
        return errors


@dataclass(frozen=True)
class Groups(Scenario):
    """Patients measured several times each. A patient's rows share their x and a quirk in y."""

    @property
    def patients(self) -> NDArray[np.int64]:
        return np.arange(ROWS) // 4

    def draw(self, rng: np.random.Generator) -> tuple[Points, Points]:
        def measure(patients: NDArray[np.int64]) -> Points:
            each, own = rng.normal(size=(2, SETS, len(patients)))
            usual, odd = rng.uniform(-1, 1, (2, SETS, len(patients)))
            x = np.where(rng.random(own.shape) < self.strength, usual[:, patients], odd)
            return x, CURVES["Wave"].at(x) / 2 + 0.5 * self.blend(each[:, patients], own)

        return measure(self.patients), measure(np.arange(TEST_ROWS))

    def splits(self, folds: int, seed: int) -> list[Split]:
        return as_splits(folds, ROWS, seed=seed, groups=self.patients)

    def tally(self, train: Indices, test: Indices) -> int:
        """The validation rows whose patient has training rows too."""
        return int(np.isin(self.patients[test], self.patients[train]).sum())


@dataclass(frozen=True)
class Time(Scenario):
    """A level that wanders, read with noise. The test rows are the next few that might follow."""

    def draw(self, rng: np.random.Generator) -> tuple[Points, Points]:
        memory = 0.9

        def wander(level: Array, steps: int) -> Array:
            kicks = np.sqrt(1 - memory**2) * rng.normal(size=(steps, *level.shape))
            return np.stack([level := memory * level + kick for kick in kicks], axis=-1)

        def read(levels: Array) -> Array:
            return self.blend(levels, rng.normal(size=levels.shape))

        past = wander(rng.normal(size=SETS), ROWS)
        futures = wander(np.tile(past[:, -1:], TEST_ROWS // AHEAD), AHEAD).reshape(SETS, -1)
        times = -1 + 2 * np.arange(ROWS + AHEAD) / (ROWS - 1)
        now, later = times[None, :ROWS], np.resize(times[ROWS:], (1, TEST_ROWS))
        return (np.broadcast_to(now, past.shape), read(past)), (later, read(futures))

    def splits(self, folds: int, seed: int) -> list[Split]:
        """Each fold trains on all the rows up to some moment, and validates on the next few."""
        moments = np.linspace(AHEAD, ROWS - AHEAD, folds).round().astype(int)
        return [(np.arange(now), np.arange(now, now + AHEAD)) for now in moments]

    def tally(self, train: Indices, test: Indices) -> int:
        """The training rows that come after a validation row."""
        return int(np.sum(train > test.min()))
