"""The secant's slope as h shrinks: first toward the derivative, then into rounding error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...objectives.surfaces import Surface
from .surfaces import CURVES

GAPS = np.array(
    [
        *(2, 1.8, 1.6, 1.4, 1.2, 1, 0.85, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15),
        *(mark * 10.0**-power for power in range(1, 17) for mark in (1, 0.5, 0.2)),
        1e-17,
    ]
)
"""The values of h."""


@dataclass(frozen=True)
class Settings:
    surface: Surface = CURVES["Parabola"]
    """The slope is taken at its start."""
    centred: bool = False
    """Draw the secant from x − h, not from x."""
    h: float = 2.0
    """The one of `GAPS` that is on show."""


@dataclass(frozen=True, eq=False)
class Secants:
    settings: Settings
    ends: Array
    """Each secant's left and right x: shape (2, gaps)."""
    heights: Array
    slopes: Array
    """NaN where an end is outside the domain."""
    derivative: float
    corner: bool
    """Whether the slope jumps here, so that there is no derivative."""
    sides: Array
    """The slope just to the left, and just to the right."""

    @property
    def errors(self) -> Array:
        return np.abs(self.slopes - self.derivative)

    @property
    def rounded(self) -> NDArray[np.bool_]:
        """Whether each error is no more than the rounding of x and f(x) can explain."""
        sizes = np.abs(self.heights) + np.abs(self.ends * self.derivative)
        return np.asarray(self.errors <= 1e-15 * sizes.sum(axis=0) / GAPS)

    @property
    def best(self) -> int:
        """The position in `GAPS` of the largest h whose error is least."""
        return int(np.nan_to_num(self.errors, nan=np.inf).argmin())


def run(settings: Settings) -> Secants:
    surface = settings.surface
    (x,) = surface.start
    back = GAPS * settings.centred
    ends = np.array([x - back, x + GAPS])
    heights = surface.formula.value(ends[None])
    heights[~np.isfinite(heights)] = np.nan
    slopes = (heights[1] - heights[0]) / (GAPS + back)

    # A smooth slope changes less across a narrower gap. At a corner the jump stays.
    near = surface.slopes(x + np.array([[0, -1e-9, 1e-9, -1e-7, 1e-7]]))[0]
    narrow, wide = abs(near[2] - near[1]), abs(near[4] - near[3])
    corner = not np.isfinite(narrow) or narrow > max(0.9 * wide, 1e-9 * abs(near[0]))
    return Secants(settings, ends, heights, slopes, float(near[0]), bool(corner), near[1:3])
