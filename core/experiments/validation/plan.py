"""What is validated, and how its rows are divided."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...splits import Split
from ..polynomials import CURVES, Curve


@dataclass(frozen=True)
class Recipe:
    """Noisy samples of a known curve."""

    rows: int = 40
    noise: float = 0.3
    shape: str = "Wave"

    @property
    def curve(self) -> Curve:
        return CURVES[self.shape]

    def draw(self, sets: int, seed: int) -> tuple[Array, Array]:
        return self.curve.sample((sets, self.rows), self.noise, seed)


def holdout(rows: int, share: float) -> Split:
    """The last `share` of the rows validate. Shuffle them first.

    >>> [part.tolist() for part in holdout(5, 0.4)]
    [[0, 1, 2], [3, 4]]
    """
    first = rows - max(1, round(share * rows))
    return np.arange(first), np.arange(first, rows)


def k_fold(rows: int, folds: int) -> list[Split]:
    """Each block of neighbouring rows validates once. Shuffle them first.

    >>> [test.tolist() for _, test in k_fold(5, 2)]
    [[0, 1, 2], [3, 4]]
    """
    every = np.arange(rows)
    return [(np.delete(every, test), test) for test in np.array_split(every, folds)]


def fold_name(rows: int, folds: int) -> str:
    return "Leave-one-out" if folds == rows else f"{folds}-fold"
