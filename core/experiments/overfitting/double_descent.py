"""Far more weights than rows: of the many exact fits, the one of least norm can be good again."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import NDArray

from ...checks import Array, check_count, check_number
from ...solvers.stacks import Directions
from ..polynomials import Curve, Samples
from .sweeps import stacked

LAST_DEGREE = 300
MAX_ROWS = 30
CLEAR = 1.5
"""A peak stands at least this many times above the errors on both its sides."""


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples()
    lam: float = 0.0
    """Of an L2 penalty."""
    damping: float = 1.0
    """Feature k is divided by k to this power, so a fast wiggle needs a larger weight."""


@dataclass(frozen=True, eq=False)
class Descents:
    """Each array but `grid` has an entry for each of `degrees`."""

    settings: Settings
    degrees: NDArray[np.int64]
    training: Array
    validation: Array
    norms: Array
    grid: Array
    curves: Array

    @property
    def threshold(self) -> int:
        """The lowest degree that can pass through every row."""
        return self.settings.samples.rows - 1

    @property
    def best_small(self) -> int:
        """Where the validation error is least, below the threshold."""
        return int(self.validation[self.degrees < self.threshold].argmin())

    @property
    def peak(self) -> int | None:
        """Where the validation error is greatest after that, if it clearly rises and falls."""
        errors = self.validation
        top = self.best_small + int(errors[self.best_small :].argmax())
        return top if errors[top] > CLEAR * max(errors[self.best_small], errors[-1]) else None


def features(truth: Curve, x: Array, damping: float) -> Array:
    """1, then the damped Chebyshev polynomials. Raw powers would be lost in rounding error."""
    unit = 2 * (x - truth.low) / (truth.high - truth.low) - 1
    divisors = np.maximum(np.arange(LAST_DEGREE + 1.0), 1) ** damping
    return np.asarray(chebvander(unit, LAST_DEGREE) / divisors)


def run(settings: Settings) -> Descents:
    samples = settings.samples
    check_count("rows", samples.rows, at_least=3, at_most=MAX_ROWS)
    check_number("lam", settings.lam, at_least=0)
    check_number("damping", settings.damping, at_least=0, at_most=2)
    (x, y), (held_x, held_y) = samples.training(), samples.validation()
    grid = np.union1d(samples.grid(110), x)
    seen, held, drawn = (features(samples.truth, at, settings.damping) for at in (x, held_x, grid))

    beyond = np.geomspace(samples.rows, LAST_DEGREE, 24).round().astype(np.int64)
    degrees = np.union1d(np.arange(1, samples.rows + 3), beyond)
    fits = stacked([Directions(seen[:, 1 : d + 1], y).ridge(settings.lam) for d in degrees])
    return Descents(
        settings,
        degrees,
        training=np.mean((fits @ seen.T - y) ** 2, axis=1),
        validation=np.mean((fits @ held.T - held_y) ** 2, axis=1),
        norms=np.linalg.norm(fits[:, 1:], axis=1),
        grid=grid,
        curves=fits @ drawn.T,
    )
