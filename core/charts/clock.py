"""What the frames of a moving picture stand for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..wording import number


@dataclass(frozen=True, eq=False, init=False)
class Clock:
    """A frame for each of `values`, such as the steps of a run or the λ of a path."""

    name: str
    values: NDArray[np.float64]
    labels: tuple[str, ...]
    rest: int
    """The frame that shows before anything is played."""
    key: str | None
    """The link's name for this quantity, if it is a setting too."""

    def __init__(
        self,
        name: str,
        values: ArrayLike,
        *,
        labels: Sequence[str] | None = None,
        rest: int = -1,
        key: str | None = None,
    ) -> None:
        values = np.asarray(values, dtype=float)
        labels = tuple(labels or (f"{name} {number(value)}" for value in values.tolist()))
        rest = int(rest) % len(values)
        vars(self).update(name=name, values=values, labels=labels, rest=rest, key=key)

    @property
    def frames(self) -> NDArray[np.int64]:
        return np.arange(len(self.values))
