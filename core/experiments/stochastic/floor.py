"""The noise floor of a constant rate, and the schedule that removes it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...schedules import InverseTime, Schedule
from .line import START, Line, means_up_to, until_divergence

SMALLER = 10
"""How many times smaller the second constant rate is."""
FRAMES = 50
RUNS = 30
"""The runs at each rate. One alone wanders too far from its floor to show the law."""


@dataclass(frozen=True)
class Settings:
    line: Line = Line()
    rate: float = 0.1
    batch_size: int = 2
    steps: int = 1000
    """A multiple of `FRAMES`."""
    schedule: Schedule = InverseTime(0.05)


@dataclass(frozen=True, eq=False)
class Floors:
    """Three ways to set the rate, on the same batches: constant, smaller, and by the schedule."""

    settings: Settings
    steps: NDArray[np.int64]
    rates: Array
    """Shape (3, steps), like `gaps`."""
    gaps: Array
    """The training error above the best fit's: a mean over the runs, since the step before."""
    weights: Array
    """Shape (3, runs, steps, 2)."""

    def mean_gaps(self, after: float, until: float) -> Array:
        """The mean gaps between two shares of the steps. NaN if a run has diverged."""
        return np.asarray(
            self.gaps[:, round(after * FRAMES) + 1 : round(until * FRAMES) + 1].mean(1)
        )

    @property
    def levels(self) -> Array:
        return self.mean_gaps(0.8, 1)

    @property
    def variance(self) -> float:
        """Of a batch's gradient at the best fit, summed over w and b."""
        line = self.settings.line
        return float(line.gradient_variance(line.best, self.settings.batch_size))

    @cached_property
    def stability_limit(self) -> float:
        """The rate above which the mean gap grows without end."""
        line = self.settings.line
        each = 2 * line.model.X[:, :, None] * line.model.X[:, None, :]  # Each row's Hessian.
        H, identity = each.mean(axis=0), np.eye(2)
        # A step takes the weights' covariance Σ to Σ − η (HΣ + ΣH) + η² mean(H_batch Σ H_batch).
        shrinks = np.kron(H, identity) + np.kron(identity, H)
        scatter = np.einsum("nij,nkl->ikjl", each - H, each - H).reshape(4, 4) / line.rows
        grows = np.kron(H, H) + line.variance_share(self.settings.batch_size) * scatter
        return float(1 / np.linalg.eigvals(np.linalg.solve(shrinks, grows)).real.max())

    @property
    def floors(self) -> Array:
        """Where theory puts the two constant rates' gaps in the end. Infinite beyond the limit."""
        rates = self.rates[:2, 0]
        room = 1 - rates / self.stability_limit
        return np.where(room > 0, rates * self.variance / (4 * room), np.inf)

    @property
    def floored(self) -> NDArray[np.bool_]:
        """For the two constant rates: whether the gap has come to rest on its floor."""
        floors, levels = self.floors, self.levels[:2]
        return np.asarray((floors > 1e-20) & (floors / 1.5 < levels) & (levels < 1.5 * floors))


def descend(line: Line, rates: Array, batch_size: int) -> Array:
    """`RUNS` runs for each row of `rates`, which has a column for each step.

    Every step draws its batch afresh. The shape is (len(rates), runs, steps + 1, 2).
    """
    rng, n = np.random.default_rng([line.seed, 1]), line.rows
    # To draw from a stock of batches is quick, and whole shuffles hold every row equally often.
    shuffles = rng.permuted(np.tile(np.arange(n), (1 + 2000 * batch_size // n, 1)), axis=1)
    stock = shuffles[:, : n - n % batch_size].reshape(-1, batch_size)
    X, y = line.model.X[stock], line.model.y[stock, None]
    hessians, offsets = 2 * X.mT @ X / batch_size, 2 * X.mT @ y / batch_size

    path = [np.tile(START[:, None], (len(rates), RUNS, 1, 1))]
    with np.errstate(all="ignore"):
        for rate in rates.T[..., None, None, None]:
            w, batch = path[-1], rng.integers(len(stock), size=RUNS)
            gradient = hessians[batch] @ w - offsets[batch]  # (2/m) Xᵀ(Xw − y)
            path.append(w - rate * gradient)
    return until_divergence(np.stack(path, axis=2)[..., 0])


def run(settings: Settings) -> Floors:
    line, last = settings.line, settings.steps
    shares = np.ones((3, last))
    shares[1] /= SMALLER
    shares[2] *= settings.schedule.share(np.arange(1.0, last + 1), last)
    rates = settings.rate * shares
    weights = descend(line, rates, min(settings.batch_size, line.rows))
    steps = np.arange(0, last + 1, last // FRAMES)
    gaps = means_up_to(line.gaps(weights).mean(axis=1), steps)
    return Floors(settings, steps, rates[:, np.maximum(steps - 1, 0)], gaps, weights[:, :, steps])
