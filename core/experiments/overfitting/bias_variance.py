"""The same model fitted to many data sets: its error splits into bias², variance and noise."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, check_count, check_number
from ..polynomials import Samples, fit, predict
from .sweeps import stacked

RESAMPLES, SHOWN = 200, 12
DEGREES = np.arange(1, 13)


@dataclass(frozen=True)
class Settings:
    samples: Samples = Samples()
    degree: int = 11
    lam: float = 0.0
    """Of an L2 penalty."""


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each array has an entry for each of `DEGREES`."""

    settings: Settings
    squared_bias: Array
    variance: Array
    error: Array
    """The mean true error of the fits, measured without the split."""
    grid: Array
    some_fits: Array
    mean_fits: Array

    @property
    def best_degree(self) -> int:
        return int(DEGREES[self.error.argmin()])


def run(settings: Settings) -> Decomposition:
    samples, truth = settings.samples, settings.samples.truth
    check_count("degree", settings.degree, at_most=len(DEGREES))
    check_number("lam", settings.lam, at_least=0)
    x, y = samples.data_sets(RESAMPLES // 2, even=True)
    # With its mirror image the noise cancels in the mean fit, so none of it passes for bias.
    y = np.vstack([y, 2 * truth.at(x) - y])
    fits = stacked([fit(x[0], y, degree, settings.lam) for degree in DEGREES.tolist()])
    mean_fits = fits.mean(axis=1)

    points, shares = truth.quadrature()
    grid = samples.grid(48)
    return Decomposition(
        settings,
        squared_bias=(predict(mean_fits, points) - truth.at(points)) ** 2 @ shares,
        variance=predict(fits, points).var(axis=1) @ shares,
        error=truth.true_error(fits, samples.noise).mean(axis=1),
        grid=grid,
        some_fits=predict(fits[:, :SHOWN], grid),
        mean_fits=predict(mean_fits, grid),
    )
