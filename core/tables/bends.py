"""Curves and interactions as features of a linear model.

A curve is a weighted sum of ramps of one column. An interaction is a weighted sum of products of
two columns' ramps. The lasso keeps the few that matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..checks import Array, Indices
from .features import Encoding, Source, encode, starts_of


@dataclass(frozen=True)
class Ramp:
    """Rises evenly from 0 to 1 as a feature goes from `low` to `high`, less its training `mean`."""

    encoding: int
    feature: int  # Among the encoding's own.
    low: float
    high: float
    mean: float = 0.0

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise ValueError("a ramp's `low` must be below its `high`")

    def __call__(self, x: Array) -> Array:
        risen: Array = np.minimum(np.maximum(x, self.low), self.high)  # Quicker than `clip`.
        risen -= self.low
        risen /= self.high - self.low
        risen -= self.mean
        return risen


Bend: TypeAlias = tuple[Ramp, ...]
"""One feature: a ramp, or the product of two."""


def owners_of(bend: Bend) -> tuple[int, ...]:
    return tuple(ramp.encoding for ramp in bend)


def expand(
    encodings: Sequence[Encoding], bends: Sequence[Bend], sources: Sequence[Source], rows: Indices
) -> Array:
    """The encodings' features of `rows`, and then the bends'."""
    starts = starts_of(encodings)
    X = encode(encodings, sources, rows, spare=len(bends))
    for feature, bend in zip(X.T[starts[-1] :], bends, strict=True):
        first, *others = (ramp(X[:, starts[ramp.encoding] + ramp.feature]) for ramp in bend)
        np.multiply(first, others[0] if others else 1.0, out=feature)
    return X
