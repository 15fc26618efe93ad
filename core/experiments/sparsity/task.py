"""The rows to fit: a real table, or generated ones in which only a few features matter."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...datasets import Dataset


@dataclass(frozen=True)
class Simulation:
    """y = w·x + noise, where only the first `useful` weights are not 0.

    Every feature has variance 1, and every pair of them the same `correlation`.
    """

    rows: int = 60
    features: int = 14
    useful: int = 4
    noise: float = 0.7
    correlation: float = 0.2

    @property
    def weights(self) -> Array:
        sizes = np.linspace(1, 0.4, min(self.useful, self.features))
        sizes[1::2] *= -1
        return np.pad(sizes, (0, self.features - len(sizes)))

    def draw(self, seed: int) -> Dataset:
        rng = np.random.default_rng(seed)
        own, shared = rng.normal(size=(self.rows, self.features)), rng.normal(size=(self.rows, 1))
        X = np.sqrt(1 - self.correlation) * own + np.sqrt(self.correlation) * shared
        y = X @ self.weights + self.noise * rng.normal(size=self.rows)
        names = (
            f"true {j + 1}" if j < self.useful else f"noise {j + 1 - self.useful}"
            for j in range(self.features)
        )
        return Dataset("Generated", X, y, tuple(names))

    def true_error(self, weights: Array, intercepts: Array) -> Array:
        """The mean squared error on endless fresh rows, of each row of `weights`."""
        miss = weights - self.weights
        own, shared = np.sum(miss**2, axis=-1), np.sum(miss, axis=-1) ** 2
        spread: Array = (1 - self.correlation) * own + self.correlation * shared
        return spread + intercepts**2 + self.noise**2


@dataclass(frozen=True, eq=False)
class Task:
    """A table, the target to fit, and the simulation if the table came from one."""

    table: Dataset
    y: Array
    simulation: Simulation | None = None

    @classmethod
    def of(cls, data: Simulation | Dataset, seed: int) -> "Task":
        if isinstance(data, Simulation):
            table = data.draw(seed)
            return cls(table, table.y, data)
        return cls(data, data.target())  # In this unit, one range of λ suits every target.

    @property
    def has_constant_column(self) -> bool:
        return not np.ptp(self.table.X, axis=0).all()

    @property
    def truth(self) -> Array | None:
        """The true weights, per standard deviation of their features, where they are known."""
        return self.simulation.weights * self.table.X.std(axis=0) if self.simulation else None


def by_feature(weights: Array) -> Array:
    """One weight for each feature, from shape (fits, [classes,] features).

    Of a feature's weights for several classes it is the largest, so 0 means that all are 0.

    >>> by_feature(np.array([[[1.0, 0.0], [-2.0, 0.0]]])).tolist()
    [[-2.0, 0.0]]
    """
    if weights.ndim == 2:
        return weights
    return np.take_along_axis(weights, np.abs(weights).argmax(axis=1)[:, None], axis=1)[:, 0]
