"""The descent loop: take steps, keep the trace, and say honestly how the run ended."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from itertools import islice, repeat
from typing import Any

import numpy as np

from .checks import Array, InputError, Values, check_count, check_kind, check_number
from .data import as_floats
from .objectives.base import NO_PENALTY, Objective, Penalised
from .regularizers import Regularizer
from .schedules import Constant, Schedule
from .stepping import Optimizer, State

MAX_STEPS = 10_000_000
BLOCK = 250  # Steps are checked a block at a time: checking each would cost more than taking it.
BLOCK_SCORES = 200_000  # On many rows a block is shorter, to bound its memory.
PATIENCE = 25  # Short steps in a row that make a stall. Momentum can pause and then go on.
MOST_CURVATURES = 200  # Beyond this many weights, a Hessian would cost more than the run.
RUNAWAY = 1e6  # A loss this many times the start's, with growing steps, is on its way to overflow.


class Status(Enum):
    CONVERGED = "converged"
    MAX_STEPS = "out of steps"
    STALLED = "stalled"
    DIVERGED = "diverged"


@dataclass(frozen=True, eq=False)
class Trace:
    """A whole run. Row 0 is the start, and every number is finite."""

    weights: Array
    """Shape (steps taken + 1, d)."""
    losses: Array
    """The objective at each row, penalty included."""
    status: Status

    @property
    def steps(self) -> int:
        return len(self.losses) - 1


def walk(
    objective: Penalised,
    w: Array,
    optimizer: Optimizer,
    steps: int,
    *,
    lr: Values | None = None,
    schedule: Schedule | None = None,
    batch_size: int | None = None,
    seed: int = 0,
) -> Iterator[tuple[Array, State]]:
    """Yield the weights and the optimizer's state after each step, with no stopping rule.

    For many runs at once, give `w` a trailing axis, and if you like an `lr` for each run.
    """
    optimizer.check(objective.regularizer)
    lr = optimizer.lr if lr is None else lr
    shares = map(float, (schedule or Constant()).share(np.arange(1.0, steps + 1), steps))
    batches: Iterator[Penalised] = repeat(objective)
    if batch_size is not None:
        parts = objective.objective.batches(batch_size, seed)
        batches = (Penalised(part, objective.regularizer, w.shape) for part in parts)
    state = optimizer.init(w)
    for t, (share, batch) in enumerate(zip(shares, batches, strict=False), start=1):
        w, state = optimizer.step(batch, w, state, t, lr * share)
        yield w, state


def minimize(
    objective: Objective,
    start: Any,
    optimizer: Optimizer,
    regularizer: Regularizer | None = None,
    steps: int = 1000,
    tol: float = 1e-8,
    *,
    schedule: Schedule | None = None,
    batch_size: int | None = None,
    seed: int = 0,
) -> Trace:
    """Descend from `start` until a step is shorter than `tol`. `tol=0` takes every step.

    With `batch_size`, each step sees that many rows, reshuffled each epoch from `seed`.

    >>> from . import Adam, Formula, L1
    >>> minimize(Formula("(x-1)^2"), [3, 2], Adam(0.1), L1(0.1)).weights[-1].round(4)
    array([0.95, 0.  ])
    """
    check_kind("objective", objective, Objective, 'Formula("x^2")')
    check_kind("optimizer", optimizer, Optimizer, "Adam(0.1)")
    regularizer = check_kind("regularizer", regularizer or NO_PENALTY, Regularizer, "L1(0.1)")
    schedule = check_kind("schedule", schedule or Constant(), Schedule, "Cosine()")
    check_count("steps", steps, at_least=0, at_most=MAX_STEPS)
    check_count("seed", seed, at_least=0)
    check_number("tol", tol, at_least=0)
    # One batch may have nothing to correct, so only a whole epoch of short steps is a stall.
    epoch = 1 if batch_size is None else objective.rows / check_count("batch_size", batch_size)
    w = as_floats("start", start, ndim=1)

    problem = Penalised(objective, regularizer, w.shape)
    path = walk(problem, w, optimizer, steps, schedule=schedule, batch_size=batch_size, seed=seed)
    with np.errstate(all="ignore"):  # Overflow is an outcome here, not an accident.
        return _follow(path, problem, w, tol, patience=max(PATIENCE, 2 * math.ceil(epoch)))


def _follow(
    path: Iterator[tuple[Array, State]], problem: Penalised, start: Array, tol: float, patience: int
) -> Trace:
    """Record `path` until it converges, stalls, breaks or ends."""
    values = Penalised(problem.objective, problem.regularizer, (len(start), 1)).value
    weights, losses = [start[None]], [values(start[:, None])]
    if not np.isfinite(losses[0]):
        raise InputError(f"The function has no finite value at {start.tolist()}. Move the start.")

    def trace(status: Status, last: int) -> Trace:
        return Trace(np.vstack(weights)[: last + 1], np.hstack(losses)[: last + 1], status)

    taken = streak = 0
    size = min(BLOCK, 1 + BLOCK_SCORES // problem.objective.rows)
    while len(block := np.array([w for w, _ in islice(path, size)])):
        lengths = np.linalg.norm(np.diff(block, axis=0, prepend=weights[-1][-1:]), axis=1)
        weights.append(block)
        losses.append(values(block.T))
        finite = np.isfinite(losses[-1]) & np.isfinite(block).all(axis=1)
        for w, short, sound in zip(block, (lengths < tol).tolist(), finite.tolist(), strict=True):
            if not sound:
                return _cut_runaway(trace(Status.DIVERGED, taken), tol)
            taken += 1
            streak = streak + 1 if short else 0
            if short and is_minimum(problem, w, start, tol):
                return trace(Status.CONVERGED, taken)
            if streak == patience:
                return trace(Status.STALLED, taken - streak + 1)
    if streak:
        return trace(Status.STALLED, taken - streak + 1)
    return _cut_runaway(trace(Status.MAX_STEPS, taken), tol)


def _cut_runaway(trace: Trace, tol: float) -> Trace:
    """Call a run that is exploding diverged, and end it where that became plain."""
    huge = np.abs(trace.losses) > RUNAWAY * (1 + abs(trace.losses[0]))
    lengths = np.abs(np.diff(trace.weights, axis=0)).max(axis=1)
    if not (huge[-1] and lengths[-1] > lengths[0]):
        return trace
    rows = int(np.argmax(huge)) + 1 if tol else len(huge)
    return Trace(trace.weights[:rows], trace.losses[:rows], Status.DIVERGED)


def is_minimum(problem: Penalised, w: Array, start: Array, tol: float) -> bool:
    """A short step proves nothing: the slope must be tiny too, and no direction lead down."""
    tiny = min(math.sqrt(tol), 0.01)
    slope, first_slope = problem.subgradient(w), problem.subgradient(start)
    level = bool(np.linalg.norm(slope) <= tiny * np.linalg.norm(first_slope))
    if problem.objective.convex and len(w) > MOST_CURVATURES:
        return level
    # A weight that L1 holds at its corner cannot move, whatever the curvature there.
    free = (w != 0) | (np.abs(problem.objective.gradient(w)) >= problem.regularizer.l1)
    free |= problem.mask == 0
    hessian = problem.hessian(w)[np.ix_(free, free)]
    if not np.isfinite(hessian).all():
        return level and bool((np.diag(hessian) >= 0).all())
    if free.all() and not hessian.any() and problem.value(w) > problem.value(start):
        return False  # Thrown onto a plateau so flat that even its curvature rounds to 0.

    # Each axis of the curvature is judged alone, or a steep one would hide a shallow one.
    curvatures, axes = np.linalg.eigh(hessian)
    axes = np.eye(len(w))[:, free] @ axes
    slopes = np.abs(slope @ axes)
    faded = slopes <= tiny * np.abs(first_slope @ axes) + 1e-12 * np.linalg.norm(first_slope)
    # Along an axis that was level from the start, slope / curvature is the way left to go.
    arrived = slopes <= max(tol, tiny * float(np.linalg.norm(w - start))) * curvatures
    flat = tiny * np.abs(curvatures).max(initial=0)
    curves_down, unsure = (curvatures < -flat).any(), axes[:, curvatures <= flat]
    return bool((faded | arrived).all() and not curves_down and not _falls(problem, w, unsure))


def _falls(problem: Penalised, w: Array, axes: Array) -> bool:
    """Whether the function drops along an axis that has no curvature to tell by, as x³ does."""
    if problem.objective.convex:
        return False
    reach, here = 0.01 * max(1.0, float(np.linalg.norm(w))), problem.value(w)
    explained = 2 * reach * np.linalg.norm(problem.subgradient(w)) + 1e-14 * abs(here)
    return any(problem.value(w + reach * way) < here - explained for way in [*axes.T, *-axes.T])
