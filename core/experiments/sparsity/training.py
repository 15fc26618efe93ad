"""Gradient descent under L2 and under L1, by the proximal step and by the sign subgradient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...checks import Array
from ...datasets import Dataset
from ...descent import minimize
from ...objectives.linear import LinearModel
from ...optimizers import GradientDescent
from ...regularizers import L1, L2, Regularizer
from ..curvature import curvature_bound, rounded
from ..frames import at_steps, frame_steps
from .task import Simulation, Task, by_feature

FRAMES = 50


@dataclass(frozen=True)
class Settings:
    data: Simulation | Dataset = Simulation()
    lam: float = 0.2
    proximal: bool = True
    rate_share: float = 0.3
    """The rate, as a share of the largest that is sure to be stable."""
    steps: int = 100
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Run:
    """A row for the start and for every step."""

    weights: Array
    losses: Array

    @property
    def zeros(self) -> NDArray[np.intp]:
        counts: NDArray[np.intp] = np.sum(self.weights == 0, axis=1)
        return counts


@dataclass(frozen=True, eq=False)
class Training:
    settings: Settings
    task: Task
    lr: float
    proximal: Run
    sign: Run
    l2: Run

    @property
    def l1(self) -> Run:
        """The L1 run that the settings ask for."""
        return self.proximal if self.settings.proximal else self.sign

    @property
    def frames(self) -> NDArray[np.int64]:
        return frame_steps(self.settings.steps, FRAMES)

    @property
    def watched(self) -> int:
        """The feature to look at closely: the one whose two L1 runs end nearest to 0."""
        swing = np.abs(self.sign.weights[-10:].mean(axis=0))
        return int(np.lexsort((swing, np.abs(self.proximal.weights[-1])))[0])

    @property
    def crossings(self) -> NDArray[np.intp]:
        """How often the sign subgradient has carried the watched weight across 0, by each step."""
        w = self.sign.weights[:, self.watched]
        return np.cumsum([0, *(w[1:] * w[:-1] < 0)])


def run(settings: Settings) -> Training:
    task, lam = Task.of(settings.data, settings.seed), settings.lam
    model = LinearModel(task.table.standardized(), task.y, task.table.loss)
    optimizer = GradientDescent(rounded(settings.rate_share * 2 / curvature_bound(model, L2(lam))))
    # From 0, the proximal step would keep most zeros and never be seen to make one.
    start = np.random.default_rng([settings.seed, 1]).uniform(-0.5, 0.5, model.size)
    start *= model.penalty_mask(model.size)

    def descend(regularizer: Regularizer) -> Run:
        trace = minimize(model, start, optimizer, regularizer, settings.steps, tol=0)
        steps = np.arange(settings.steps + 1)
        weights = at_steps(trace.weights, steps).reshape(-1, *model.shape)[..., :-1]
        return Run(by_feature(weights), at_steps(trace.losses, steps))

    runs = map(descend, [L1(lam), L1(lam, proximal=False), L2(lam)])
    return Training(settings, task, optimizer.lr, *runs)
