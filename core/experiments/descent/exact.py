"""Linear regression solved exactly and by descent, and what each costs as the features grow.

Costs are counted: memory in numbers held beside the data, and work in multiplications.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Values
from ...descent import walk
from ...objectives.base import NO_PENALTY, Penalised
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...solvers.least_squares import least_squares
from ..frames import frame_steps

ROWS = 1000
FEATURES = (2, 5, 10, 20, 50, 100, 200)
BUDGET = 1000


@dataclass(frozen=True)
class Settings:
    features: int = 20
    """One of `FEATURES`."""
    correlation: float = 0.0
    """Between neighbouring features."""
    tol: float = 1e-4
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Costs:
    """One value for each of `FEATURES`."""

    memory: Array
    work: Array


@dataclass(frozen=True, eq=False)
class Contest:
    settings: Settings
    rate: float
    solution: Array
    lowest: float
    steps: NDArray[np.int64]
    weights: Array
    """Descent's, at each of `steps`."""
    losses: Array
    exact: Costs
    descent: Costs

    @property
    def difference(self) -> float:
        """The most by which a weight of descent's differs from the exact one in the end."""
        return float(np.abs(self.weights[-1] - self.solution).max())

    @property
    def ratios(self) -> tuple[float, float]:
        """Descent's memory and work at the chosen size, as multiples of the exact solution's."""
        at = FEATURES.index(self.settings.features)
        ours, theirs = self.descent, self.exact
        return ours.memory[at] / theirs.memory[at], ours.work[at] / theirs.work[at]


def exact_costs(n: int, d: Values) -> Costs:
    """Build XᵀX, which is symmetric, and Xᵀy. Then factorise, and solve two triangles."""
    return Costs(d**2 + 2 * d, n * d * (d + 1) / 2 + n * d + d**3 / 6 + d**2)


def descent_costs(n: int, d: Values, steps: Values) -> Costs:
    """Hold the weights and the gradient. A step takes each row's error and adds in its share."""
    return Costs(2 * d, steps * (2 * n * d + d))


def regressions(settings: Settings) -> dict[int, LinearModel]:
    """A problem for each number of features. The larger ones add columns to the smaller."""
    rng, rho = np.random.default_rng(settings.seed), settings.correlation
    columns = rng.standard_normal((max(FEATURES), ROWS))
    for j in range(1, len(columns)):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    truth, noise = rng.standard_normal(len(columns)), rng.standard_normal(ROWS)
    return {
        d: LinearModel(columns[:d].T, truth[:d] @ columns[:d] + noise, fit_intercept=False)
        for d in FEATURES
    }


def safe_rate(d: int, rho: float) -> float:
    """Three quarters of the limit, from the largest curvature that such data are likely to have."""
    curvature = 2 * min((1 + rho) / (1 - rho), 1 + (d - 1) * rho) * (1 + np.sqrt(d / ROWS)) ** 2
    return float(1.5 / curvature)


def descend(model: LinearModel, rate: float, tol: float) -> Array:
    """The weights at each step, from 0 until a step is shorter than `tol`."""
    path = [np.zeros(model.size)]
    problem = Penalised(model, NO_PENALTY, path[0].shape)
    for w, _ in walk(problem, path[0], GradientDescent(rate), BUDGET):
        path.append(w)
        if np.linalg.norm(w - path[-2]) < tol:
            break
    return np.array(path)


def run(settings: Settings) -> Contest:
    models = regressions(settings)
    rates = {d: safe_rate(d, settings.correlation) for d in FEATURES}
    paths = {d: descend(models[d], rates[d], settings.tol) for d in FEATURES}
    model, path = models[settings.features], paths[settings.features]
    solution, _ = least_squares(model.X, model.y, standardize=False, fit_intercept=False)
    shown = frame_steps(len(path) - 1, 60)
    sizes, taken = np.array(FEATURES, float), np.array([len(p) - 1 for p in paths.values()])
    return Contest(
        settings,
        rates[settings.features],
        solution,
        float(model.value(solution)),
        shown,
        path[shown],
        model.value(path[shown].T),
        exact_costs(ROWS, sizes),
        descent_costs(ROWS, sizes, taken),
    )
