"""What a race is run on, and who runs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, InputError, Values
from ...datasets import Dataset
from ...descent import Status, minimize
from ...objectives.base import NO_PENALTY, Objective, Penalised
from ...objectives.linear import LinearModel
from ...objectives.surfaces import SURFACES, Surface
from ...optimizers import OPTIMIZERS, LineSearch, Newton
from ...regularizers import Regularizer
from ...schedules import Constant, Schedule
from ...stepping import Optimizer
from ..crowd import run_crowd
from ..curvature import largest_curvature, rounded, surface_curvature

MOST_NEWTON_WEIGHTS = 64


@dataclass(frozen=True)
class Entry:
    """A racer: an optimizer from `OPTIMIZERS`, and the settings that differ from the usual."""

    kind: str
    settings: tuple[tuple[str, float], ...] = ()
    second: bool = False
    """A second copy of an optimizer. Its suggested rate is a third of the first's."""

    @property
    def name(self) -> str:
        return f"{self.kind} (2)" if self.second else self.kind


CLASSIC = tuple(Entry(kind) for kind in list(OPTIMIZERS)[:6])


@dataclass(frozen=True)
class Track:
    """A surface or a table to fit, and the rules that every racer runs under."""

    ground: Surface | Dataset = SURFACES["Ravine"]
    regularizer: Regularizer = NO_PENALTY
    schedule: Schedule = Constant()
    steps: int = 500
    batch_size: int | None = None
    seed: int = 0

    @cached_property
    def objective(self) -> Objective:
        if isinstance(self.ground, Surface):
            return self.ground.formula
        return LinearModel(self.ground.standardized(), self.ground.target(), self.ground.loss)

    @cached_property
    def start(self) -> Array:
        if isinstance(self.ground, Surface):
            return np.array(self.ground.start, dtype=float)
        assert isinstance(self.objective, LinearModel)
        return np.zeros(self.objective.size)

    @property
    def distance(self) -> float:
        """Roughly how far there is to go."""
        return self.ground.radius if isinstance(self.ground, Surface) else 1.0

    @property
    def noisy(self) -> bool:
        """Whether a step sees only some of the rows."""
        return self.batch_size is not None and self.batch_size < self.objective.rows

    def problem(self, w: Array) -> Penalised:
        """The objective with its penalty, for weights shaped like `w`."""
        return Penalised(self.objective, self.regularizer, w.shape)

    @cached_property
    def curvature(self) -> float:
        """The largest curvature that a descent from the start can meet."""
        if isinstance(self.ground, Surface):
            return surface_curvature(self.ground, self.regularizer)
        start = self.start[:, None]
        return largest_curvature(self.objective, self.regularizer, start, self.distance)

    @property
    def rate_limit(self) -> float:
        """Above this rate, plain descent overshoots by more at each step."""
        return 2 / self.curvature

    def optimizer(self, entry: Entry, boost: float = 1.0) -> Optimizer:
        """The racer's optimizer, at `boost` times its rate. Raises if it cannot run here."""
        kind = OPTIMIZERS[entry.kind]
        pace = self.ground.pace if isinstance(self.ground, Surface) else 1.0
        suggested = kind.sensible_lr(self.curvature / pace, self.distance)
        rate = rounded(suggested / 3 if entry.second else suggested)
        optimizer = kind(**{"lr": rate} | dict(entry.settings))
        optimizer.check(self.regularizer)
        if kind is Newton and len(self.start) > MOST_NEWTON_WEIGHTS:
            raise InputError(f"Newton is too slow here beyond {MOST_NEWTON_WEIGHTS} weights.")
        return replace(optimizer, lr=rounded(optimizer.lr * boost, 6))

    def field(
        self, entries: tuple[Entry, ...], boost: float = 1.0
    ) -> tuple[dict[Entry, Optimizer], list[str]]:
        """The racers that can run here, and for each of the others the reason why not."""
        optimizers, refusals = {}, []
        for entry in entries:
            try:
                optimizers[entry] = self.optimizer(entry, boost)
            except InputError as reason:
                refusals.append(str(reason))
        if not optimizers:
            raise InputError(" ".join(refusals))
        return optimizers, refusals

    def crowd(
        self, optimizer: Optimizer, starts: Array, rates: Values, costs: NDArray[np.int64]
    ) -> Array:
        """`run_crowd` under the track's rules."""
        return run_crowd(
            self.objective,
            starts,
            optimizer,
            costs,
            self.regularizer,
            lr=rates,
            schedule=self.schedule,
            batch_size=self.batch_size,
            seed=self.seed,
        )

    def settle(self, w: Array) -> tuple[Array, float]:
        """Go on from `w` to the minimum nearby, and return it with its loss."""
        search = LineSearch(LineSearch.sensible_lr(self.curvature, self.distance))
        attempts: list[tuple[Optimizer, int]] = [(search, 100)]
        if not self.regularizer.l1 and len(w) <= MOST_NEWTON_WEIGHTS:
            attempts.insert(0, (Newton(1.0, damping=1e-9), 25))
        loss = float(self.problem(w).value(w))
        for optimizer, steps in attempts:
            trace = minimize(self.objective, w, optimizer, self.regularizer, steps, tol=1e-7)
            if trace.status is not Status.DIVERGED and trace.losses[-1] <= loss + 1e-12:
                w, loss = trace.weights[-1], min(loss, float(trace.losses[-1]))
                if trace.status is Status.CONVERGED:
                    break
        return w, loss

    def lowest(self, best_seen: Array) -> float:
        """The lowest loss known: at a surface's own minima, or on from the best weights seen."""
        known = self.ground.minima[:1] if isinstance(self.ground, Surface) else ()
        return min(self.settle(np.array(w, dtype=float))[1] for w in [best_seen, *known])
