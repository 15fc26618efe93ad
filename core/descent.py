"""The one driver: take steps, keep the trace, and stop when the stopping rule says so."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from .checks import Array, Indices, InputError, Values, check_count, check_kind, check_number
from .data import as_floats
from .objectives.base import NO_PENALTY, Function, Objective, Penalised
from .regularizers import Regularizer
from .schedules import Constant, Schedule
from .stepping import Optimizer, State
from .stopping import PATIENCE, StoppingRule
from .stopping import Status as Status

MAX_STEPS = 10_000_000
BLOCK = 250  # Losses are taken for many steps at once: each alone would cost as much as its step.
RUNAWAY = 1e6  # A loss this many times the start's, with growing steps, is on its way to overflow.


@dataclass(frozen=True, eq=False)
class Trace:
    """A whole run. Row 0 is the start, and every number is finite."""

    weights: Array
    """Shape (rows, d)."""
    losses: Array
    """The objective at each row, penalty included."""
    status: Status
    record_every: int = 1
    skipped: int = 0
    """How many steps short of `record_every` the last row is."""

    @property
    def steps(self) -> int:
        return (len(self.losses) - 1) * self.record_every - self.skipped

    @property
    def step_numbers(self) -> Indices:
        """The step after which each row was recorded."""
        return np.minimum(np.arange(len(self.losses)) * self.record_every, self.steps)

    def __repr__(self) -> str:
        end = np.array2string(self.weights[-1], precision=4, threshold=6, separator=", ")
        return (
            f"Trace({self.status.value} at step {self.steps:,}, "
            f"loss {self.losses[0]:.6g} -> {self.losses[-1]:.6g}, last weights {end})"
        )


def minimize(
    objective: Objective | Callable[[Array], Any],
    start: Any,
    optimizer: Optimizer,
    regularizer: Regularizer | None = None,
    steps: int = 1000,
    tol: float = 1e-8,
    *,
    schedule: Schedule | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    record_every: int = 1,
) -> Trace:
    """Descend from `start` until a step is shorter than `tol`. `tol=0` takes every step.

    With `batch_size`, each step sees that many rows, reshuffled each epoch from `seed`.
    `record_every=10` keeps every tenth step and the last, and takes the full loss only there.

    >>> from . import Adam, L1
    >>> minimize(lambda w: (w[0] - 1) ** 2, [3, 2], Adam(0.1), L1(0.1)).weights[-1].round(4)
    array([0.95, 0.  ])
    """
    if isinstance(objective, type) or not (isinstance(objective, Objective) or callable(objective)):
        raise InputError(
            'objective must be a function of the weights, or an object such as Formula("x^2"), '
            f"but it is {objective!r}."
        )
    objective = objective if isinstance(objective, Objective) else Function(objective)
    check_kind("optimizer", optimizer, Optimizer, "Adam(0.1)")
    regularizer = check_kind("regularizer", regularizer or NO_PENALTY, Regularizer, "L1(0.1)")
    schedule = check_kind("schedule", schedule or Constant(), Schedule, "Cosine()")
    check_count("steps", steps, at_least=0, at_most=MAX_STEPS)
    check_count("seed", seed, at_least=0)
    check_count("record_every", record_every)
    check_number("tol", tol, at_least=0)
    # One batch may have nothing to correct, so only a whole epoch of short steps is a stall.
    epoch = 1 if batch_size is None else objective.rows / check_count("batch_size", batch_size)
    w = as_floats("start", start, ndim=1)

    problem = Penalised(objective, regularizer, w.shape)
    with np.errstate(all="ignore"):
        first_loss = float(problem.value(w))
    if not math.isfinite(first_loss):
        where = np.array2string(w, threshold=6, separator=", ")
        raise InputError(f"The function has no finite value at {where}. {objective.advice()}")
    path = walk(problem, w, optimizer, steps, schedule=schedule, batch_size=batch_size, seed=seed)
    rule = StoppingRule(problem, w, tol, patience=max(PATIENCE, 2 * math.ceil(epoch)))
    return follow(map(itemgetter(0), path), rule, first_loss, record_every)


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
    optimizer = objective.objective.fastest_form_of(optimizer)
    lr = optimizer.lr if lr is None else lr
    shares = map(float, (schedule or Constant()).share(np.arange(1.0, steps + 1), steps))
    batches = objective.batches(batch_size, seed)
    state = optimizer.init(w)
    for t, (share, batch) in enumerate(zip(shares, batches, strict=False), start=1):
        w, state = optimizer.step(batch, w, state, t, lr * share)
        yield w, state


@np.errstate(all="ignore")  # Overflow is an outcome here, not an accident.
def follow(
    path: Iterable[Array],
    rule: StoppingRule,
    first_loss: float,
    record_every: int = 1,
    *,
    keep_weights: bool = True,
) -> Trace:
    """Record `path` until it converges, stalls, breaks or ends. Its items are steps or epochs."""
    block = min(BLOCK, rule.problem.most_runs)
    kept = slice(None if keep_weights else 0)
    weights, losses = [rule.start[None, kept]], [first_loss]
    waiting: list[Array] = []

    def record() -> bool:
        """Take the losses of the rows that wait, and say whether all are finite."""
        rows = np.array(waiting).reshape(-1, len(rule.start))
        new = rule.problem.value(rows.T) if waiting else np.empty(0)
        weights.append(rows[:, kept].copy())
        losses.extend(new.tolist())
        waiting.clear()
        return bool(np.isfinite(new).all())

    for t, w in enumerate(path, start=1):
        if status := rule.after(w):
            break
        if t % record_every == 0:
            waiting.append(w)
            if len(waiting) == block and not record():
                status = Status.DIVERGED
                break
    else:
        status = rule.at_end()

    steps, last = rule.steps, rule.w
    if status is Status.STALLED:  # It ended where the steps first became short.
        steps, last = steps - rule.streak + 1, rule.first_short
    record()
    # The last row replaces whichever one follows it.
    rows, skipped = 1 + math.ceil(steps / record_every), -steps % record_every
    if skipped or len(losses) < rows:
        weights[:] = [np.vstack(weights)[: rows - 1]]
        del losses[rows - 1 :]
        waiting.append(last)
        record()
    status, sound = _sound_rows(np.array(losses[:rows]), status, rule)
    table = np.vstack(weights)[:sound], np.array(losses[:sound])
    return Trace(*table, status, record_every, skipped if sound == rows else 0)


def _sound_rows(losses: Array, status: Status, rule: StoppingRule) -> tuple[Status, int]:
    """A run that breaks or explodes has diverged, and ends where that became plain."""
    if not np.isfinite(losses).all():
        status, losses = Status.DIVERGED, losses[: np.isfinite(losses).argmin()]
    huge = np.abs(losses) > RUNAWAY * (1 + abs(losses[0]))
    exploding = status is Status.MAX_STEPS and rule.speeding_up(downhill=losses[-1] < 0)
    if huge[-1] and (exploding or status is Status.DIVERGED):
        return Status.DIVERGED, int(huge.argmax()) + 1 if rule.tol else len(losses)
    return status, len(losses)
