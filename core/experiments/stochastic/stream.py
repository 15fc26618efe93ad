"""Online learning: predict each new row, learn from it and let it go, while the truth drifts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...objectives.linear import LinearModel
from ...schedules import Constant, InverseTime
from .line import TRUTH, means_up_to, train

ROWS = 1000
STRIDE = 20
DECAY = InverseTime(0.05)
DRIFTS: dict[str, Callable[[Array], Array]] = {
    "Steady": lambda time: TRUTH[0] - 3 * time,
    "Sudden": lambda time: np.where(time <= 0.6, TRUTH[0], -TRUTH[0]),
    "Back and forth": lambda time: TRUTH[0] * np.cos(4 * np.pi * time),
    "None": lambda time: np.full_like(time, TRUTH[0]),
}
"""The true slope, as time runs from 0 to 1."""


@dataclass(frozen=True)
class Settings:
    drift: str = "Sudden"
    rate: float = 0.05
    noise: float = 0.5
    seed: int = 0


class InOrder(LinearModel):
    """Rows that come once, in the order of their arrival."""

    def batches(self, batch_size: int, seed: int) -> Iterator[LinearModel]:
        for first in range(0, self.rows, batch_size):
            yield self.subset(range(self.rows)[first : first + batch_size])


@dataclass(frozen=True, eq=False)
class Stream:
    """Two learners on the same rows: one with a constant rate, and one whose rate decays."""

    settings: Settings
    x: Array
    y: Array
    seen: NDArray[np.int64]
    truth: Array
    """The true w and b after each of `seen`."""
    weights: Array
    """Shape (learners, seen, 2). NaN once a learner has diverged."""
    errors: Array
    """The mean squared error on the rows since the last of `seen`, each before it was learned."""

    @property
    def late_errors(self) -> Array:
        """Each learner's error over the second half of the stream."""
        return np.asarray(self.errors[:, self.seen > ROWS // 2].mean(axis=1))

    @property
    def winner(self) -> int:
        return int(np.nan_to_num(self.late_errors, nan=np.inf).argmin())


def run(settings: Settings) -> Stream:
    x, error = np.random.default_rng(settings.seed).standard_normal((2, ROWS))
    slopes = DRIFTS[settings.drift](np.arange(ROWS + 1) / ROWS)
    y = slopes[1:] * x + TRUTH[1] + settings.noise * error
    model = InOrder(x[:, None], y)
    weights = np.array(
        [train(model, settings.rate, ROWS, 1, schedule=s) for s in (Constant(), DECAY)]
    )
    errors = model.loss.value((weights[:, :-1] * model.X).sum(axis=2), y)
    seen = np.arange(STRIDE, ROWS + 1, STRIDE)
    truth = np.column_stack([slopes[seen], np.full(len(seen), TRUTH[1])])
    return Stream(settings, x, y, seen, truth, weights[:, seen], means_up_to(errors, seen - 1))
