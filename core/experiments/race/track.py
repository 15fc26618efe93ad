"""What a race is run on, and who runs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, InputError, Values
from ...datasets import Dataset
from ...objectives.base import NO_PENALTY, Objective, Penalised
from ...objectives.linear import LinearModel
from ...objectives.surfaces import SURFACES, Surface
from ...optimizers import OPTIMIZERS, Newton
from ...regularizers import ElasticNet
from ...schedules import Constant, Schedule
from ...solvers.path import fit_path
from ...stepping import Optimizer
from ..batched import run_batched
from ..curvature import curvature_bound, rounded, surface_curvature
from .minima import lowest_loss

MOST_NEWTON_WEIGHTS = 64


@dataclass(frozen=True)
class Entry:
    """A racer, and the settings that differ from the usual."""

    kind: str | type[Optimizer] | Optimizer
    """A name from `OPTIMIZERS` or a class, which get a suggested rate, or a ready optimizer."""
    settings: tuple[tuple[str, float], ...] = ()
    second: bool = False
    """A second copy of an optimizer. Its suggested rate is a third of the first's."""
    label: str = ""
    """A name to show in place of the optimizer's."""

    @property
    def name(self) -> str:
        kind = type(self.kind) if isinstance(self.kind, Optimizer) else self.kind
        return self.label or str(getattr(kind, "__name__", kind)) + " (2)" * self.second


CLASSIC = tuple(Entry(kind) for kind in list(OPTIMIZERS)[:6])


@dataclass(frozen=True)
class Track:
    """A surface or a table to fit, and the rules that every racer runs under."""

    ground: Surface | Dataset = SURFACES["Ravine"]
    regularizer: ElasticNet = NO_PENALTY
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

    @property
    def rules(self) -> dict[str, Any]:
        return {"schedule": self.schedule, "batch_size": self.batch_size, "seed": self.seed}

    def rows_seen(self, steps: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each epoch sees every row once, so its last batch may be short."""
        rows, batch = self.objective.rows, self.batch_size or self.objective.rows
        epochs, batches = np.divmod(steps, -(-rows // batch))
        return np.asarray(epochs * rows + batches * batch)

    def problem(self, w: Array) -> Penalised:
        """The objective with its penalty, for weights shaped like `w`."""
        return Penalised(self.objective, self.regularizer, w.shape)

    @cached_property
    def curvature(self) -> float:
        """The largest curvature that a descent from the start can meet."""
        if isinstance(self.ground, Surface):
            return surface_curvature(self.ground, self.regularizer)
        assert isinstance(self.objective, LinearModel)
        return curvature_bound(self.objective, self.regularizer)

    @property
    def rate_limit(self) -> float:
        """Above this rate, plain descent overshoots by more at each step."""
        return 2 / self.curvature

    def optimizer(self, entry: Entry, boost: float = 1.0) -> Optimizer:
        """The racer's optimizer, at `boost` times its rate. Raises if it cannot run here."""
        kind = OPTIMIZERS.get(entry.kind) if isinstance(entry.kind, str) else entry.kind
        if isinstance(kind, type) and issubclass(kind, Optimizer):
            pace = self.ground.pace if isinstance(self.ground, Surface) else 1.0
            suggested = kind.sensible_lr(self.curvature / pace, self.distance)
            kind = kind(rounded(suggested / 3 if entry.second else suggested))
        if not isinstance(kind, Optimizer):
            raise InputError(f"{entry.name} is neither an Optimizer nor a name in OPTIMIZERS.")
        optimizer = replace(kind, **dict(entry.settings))
        optimizer.check(self.regularizer)
        if isinstance(optimizer, Newton) and len(self.start) > MOST_NEWTON_WEIGHTS:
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

    def runs(
        self, optimizer: Optimizer, starts: Array, rates: Values, costs: NDArray[np.int64]
    ) -> Array:
        """`run_batched` under the track's rules."""
        if starts.shape[1] > 1 and type(optimizer).__module__ != Newton.__module__:
            # A user's rule may take a norm, say, and that would mix the runs of a batch.
            alone = zip(starts.T, np.broadcast_to(rates, starts.shape[1]), strict=True)
            return np.dstack([self.runs(optimizer, w[:, None], lr, costs) for w, lr in alone])
        return run_batched(
            self.objective, starts, optimizer, costs, self.regularizer, lr=rates, **self.rules
        )

    @cached_property
    def lowest(self) -> float | None:
        """The lowest loss, or None if it falls without end. No racer has a say in it."""
        ground, lam = self.ground, self.regularizer.lam
        if isinstance(ground, Dataset):
            X, y, share = ground.standardized(), ground.target(), self.regularizer.l1 / (lam or 1)
            path = fit_path(X, y, ground.loss, share, [lam], standardize=False, warn=False)
            w = np.append(path.weights[0], path.intercepts[0][..., None], axis=-1).ravel()
            return float(self.problem(w).value(w))
        seeds = np.column_stack([*ground.minima, self.start, ground.grid(7**2)])
        if ground.minima and not lam:
            return float(self.objective.value(seeds[:, 0]))
        return lowest_loss(self.problem(seeds), seeds, ground.radius / 6)
