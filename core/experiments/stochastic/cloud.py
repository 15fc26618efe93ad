"""The gradients of many random batches, around the gradient of all the rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from .line import START, Line

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
DRAWS = 1000


@dataclass(frozen=True)
class Settings:
    line: Line = Line()
    batch_size: int = 4
    """The one to look at: one of `SIZES`, or all the rows."""
    distance: float = 0.2
    """Where the gradients are taken: 0 is the best fit, and 1 is the usual start."""


@dataclass(frozen=True, eq=False)
class Cloud:
    settings: Settings
    weights: Array
    gradient: Array
    sizes: NDArray[np.int64]
    """The batch sizes. The last is the full batch."""
    estimates: Array
    """Shape (sizes, draws, 2)."""
    expected_spreads: Array

    @property
    def chosen(self) -> int:
        """The position in `sizes` of the settings' batch size."""
        return int(self.sizes.searchsorted(min(self.settings.batch_size, self.sizes[-1])))

    @property
    def length(self) -> float:
        """Of the true gradient."""
        return float(np.linalg.norm(self.gradient))

    @property
    def spreads(self) -> Array:
        """The root-mean-square distance of the estimates from the gradient."""
        return np.asarray(np.sqrt(((self.estimates - self.gradient) ** 2).sum(axis=2).mean(axis=1)))

    @property
    def uphill(self) -> NDArray[np.bool_]:
        """Whether even a tiny step against each estimate would raise the training error."""
        moves = np.linalg.norm(self.estimates, axis=2) > 1e-9
        return np.asarray(moves & (self.estimates @ self.gradient <= 0))


def run(settings: Settings) -> Cloud:
    line, n = settings.line, settings.line.rows
    w = line.best + settings.distance * (START - line.best)
    each = line.row_gradients(w)
    gradient = line.excess.gradient(w) if settings.distance else np.zeros(2)
    sizes = np.array([m for m in SIZES if m < n] + [n])
    orders = np.random.default_rng(line.seed).permuted(np.tile(np.arange(n), (DRAWS, 1)), axis=1)
    estimates = np.array([each[orders[:, :m]].mean(axis=1) for m in sizes])
    expected = np.sqrt(line.gradient_variance(w, sizes))
    return Cloud(settings, w, gradient, sizes, estimates, expected)
