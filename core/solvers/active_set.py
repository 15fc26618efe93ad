"""The exact minimum of a quadratic plus an elastic-net penalty: ½ wᵀHw − cᵀw + λ R(w).

Once it is known which weights are not zero, and their signs, the minimum is one linear solve.
So guess that active set, solve, drop a weight that would cross zero, add those whose slope beats
the penalty, and repeat. Along a path the set changes little, and its Cholesky factor is kept.
"""

import math
from typing import NamedTuple

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..compiling import FAST, kernel
from ..design.products import add_rows
from ..regularizers import soft_threshold
from . import cholesky
from .penalty import Penalty

TOLERANCE = 1e-8  # The slope that counts as zero, as a share of the L1 penalty's.
MAX_ROUNDS = 200


class Factorised(NamedTuple):
    """A Hessian, with the solver's state between calls. The matrices may have room to spare.

    `counts` has the size of the active set, and the rounds so far. `factor` is that of
    H + 2·ridge·I on the first variables of `active`.
    """

    hessian: Array
    factor: Array
    weights: Array
    active: Indices
    counts: Indices
    ridge: Array
    scratch: Array
    everyone: Indices


class ActiveSet:
    """Such a problem over a growing set of variables."""

    def __init__(self, hessian: Array, penalty: Penalty) -> None:
        size, self.penalty = len(hessian), penalty
        self.parts = Factorised(
            np.ascontiguousarray(hessian), np.empty(hessian.shape), np.zeros(size), np.arange(size),
            np.zeros(2, np.intp), np.zeros(1), np.empty((7, size)), np.arange(size),
        )  # fmt: skip

    def extend(self, rows: Array, penalty: Penalty) -> None:
        """Add variables at 0, given their rows of H and the penalty, over the old and the new."""
        hessian, factor, w, active, counts, ridge, *_ = self.parts
        old, size, used = len(w), rows.shape[1], counts[0]
        if size > len(hessian):
            room = (3 * size // 2 + 64) // 16 * 16 + 8  # An odd number of cache lines a row.
            larger = np.empty((2, room, room))
            larger[0, :old, :old], larger[1, :used, :used] = (
                hessian[:old, :old],
                factor[:used, :used],
            )
            hessian, factor = larger
        hessian[old:size, :size], hessian[:old, old:size] = rows, rows[:, :old].T
        w, active = np.append(w, np.zeros(len(rows))), np.append(active, np.arange(old, size))
        spare, self.penalty = (np.empty((7, size)), np.arange(size)), penalty
        self.parts = Factorised(hessian, factor, w, active, counts, ridge, *spare)

    def solve(
        self, anchor: Array, gradient: Array, lams: Array, precision: float = 0.0
    ) -> tuple[Array, Flags]:
        """The minimum at each λ, if the quadratic has this `gradient` at the weights `anchor`.

        It also says whether each is one. Each λ may leave the share `precision` of its step undone.
        """
        path, optimal = np.empty((len(lams), len(anchor))), np.empty(len(lams), dtype=np.bool_)
        follow(self.parts, self.penalty, anchor, gradient, lams, precision, path, optimal)
        return path, optimal


@kernel(allocates=False)
def restart(parts: Factorised, w: Array) -> None:
    """Start the next solve from `w`."""
    parts.counts[0], parts.ridge[0] = 0, -1.0  # No λ has this, so the factor is made afresh.
    for j in range(len(w)):
        parts.weights[j], parts.active[parts.counts[0]] = w[j], j
        parts.counts[0] += w[j] != 0


@kernel(fastmath=FAST, allocates=False)
def follow(
    parts: Factorised, penalty: Penalty, anchor: Array, at_anchor: Array, lams: Array,
    precision: float, path: Array, optimal: Flags,
) -> None:  # fmt: skip
    """Solve at each λ in turn, and fill in `path` and `optimal`."""
    hessian, factor, w, active, counts, ridges, scratch, everyone = parts
    l1, penalised, positive = penalty
    gradient, slope, signs, spread, column = (
        scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    )  # fmt: skip
    size, ridge, stale_rounds = counts[0], ridges[0], 0
    for j in range(len(w)):
        spread[j], signs[j] = math.sqrt(hessian[j, j]), 0.0
    for i in range(size):
        signs[active[i]] = math.copysign(1.0, w[active[i]])
    _gradient(hessian, anchor, at_anchor, w, everyone, column, gradient)
    for index in range(len(lams)):
        lasso, l2 = lams[index] * l1, lams[index] * (1 - l1)
        undone, optimal[index] = 1.0, False
        for round_ in range(MAX_ROUNDS):
            counts[1] += 1
            settled, worst = _check(
                w, anchor, gradient, at_anchor, penalised, positive, lasso, l2, spread, signs, slope
            )
            settled = settled or undone < precision
            if settled and worst == 0:
                optimal[index] = True
                break

            # A factor with too much ridge still descends, so renew it only when that pays.
            factored = size
            if ridge != l2:
                stale_rounds += 1
                if ridge < l2 or stale_rounds > size // 16:
                    factored, ridge, stale_rounds = 0, l2, 0
            # Add the worst violators, once the others have moved to the new λ.
            if settled or round_ > 0:
                for j in range(len(w)):
                    if signs[j] == 0 and abs(slope[j]) > 0.1 * worst * l1:
                        signs[j] = -math.copysign(1.0, slope[j])
                        active[size] = j
                        size, undone = size + 1, 1.0
            cholesky.extend(factor, factored, size, hessian, active, 2 * ridge, penalised)

            size = _descend(
                w, slope, signs, penalised, positive, lasso, factor, active, size, scratch
            )
            undone *= 1 - l2 / ridge if ridge > l2 else 1.0
            _gradient(hessian, anchor, at_anchor, w, everyone, column, gradient)
        for j in range(len(w)):
            path[index, j] = w[j]
    counts[0], ridges[0] = size, ridge


@kernel(inline=True, allocates=False)
def least_slope(w: float, gradient: float, l1: float, l2: float, positive: bool) -> float:
    """One variable's subgradient that is nearest to 0, under the penalty l1 |w| + l2 w²."""
    if w != 0:
        return gradient + math.copysign(l1, w) + 2 * l2 * w
    return 0.0 if positive and gradient > 0 else float(soft_threshold(gradient, l1))


@kernel(fastmath=FAST, inline="always")
def _check(
    w: Array, anchor: Array, gradient: Array, at_anchor: Array, penalised: Array, positive: Flags,
    l1: float, l2: float, spread: Array, signs: Array, slope: Array,
) -> tuple[bool, float]:  # fmt: skip
    """The optimality check: whether the active weights rest, and the others' steepest slope.

    It fills in `slope`. One within the tolerance and rounding error counts as none.
    """
    rounding = 0.0
    for j in range(len(w)):
        rounding += 4 * EPS * spread[j] * (abs(w[j]) + abs(anchor[j]))
    worst, settled = 0.0, True
    for j in range(len(w)):
        slope[j] = least_slope(w[j], gradient[j], l1 * penalised[j], l2 * penalised[j], positive[j])
        allowed = TOLERANCE * l1 * penalised[j] + rounding * spread[j]
        allowed += 8 * EPS * abs(at_anchor[j])
        if abs(slope[j]) <= allowed:
            slope[j] *= signs[j] != 0
        elif signs[j] != 0:
            settled = False
        elif abs(slope[j]) > worst:
            worst = abs(slope[j])
    return settled, worst


@kernel(fastmath=FAST, inline="always")
def _descend(
    w: Array, slope: Array, signs: Array, penalised: Array, positive: Flags, l1: float,
    factor: Array, active: Indices, size: int, scratch: Array,
) -> int:  # fmt: skip
    """Take the Newton step on the active set. A weight that reaches 0 on the way leaves it."""
    step = scratch[4]
    remaining = 1.0
    while True:
        for i in range(size):
            step[i] = -remaining * slope[active[i]]
        cholesky.forward(factor, size, step)
        cholesky.backward(factor, size, step)
        share, blocking = 1.0, -1
        for i in range(size):
            j = active[i]
            room, approach = max(signs[j] * w[j], 0.0), -signs[j] * step[i]
            if (l1 * penalised[j] > 0 or positive[j]) and room < share * approach:
                share, blocking = room / approach, i
        for i in range(size):
            w[active[i]] += share * step[i]
        if blocking < 0:
            return size
        w[active[blocking]] = signs[active[blocking]] = 0.0
        cholesky.remove(factor, size, blocking, scratch[5], scratch[6])
        size -= 1
        for i in range(blocking, size):
            active[i] = active[i + 1]
        remaining *= 1 - share


@kernel(fastmath=FAST, inline="always")
def _gradient(
    hessian: Array, anchor: Array, at_anchor: Array, w: Array, everyone: Indices, move: Array,
    out: Array,
) -> None:  # fmt: skip
    """The quadratic's gradient at w, from the rows of H whose weights differ from the anchor's."""
    for j in range(len(w)):
        out[j], move[j] = at_anchor[j], w[j] - anchor[j]
    add_rows(hessian, everyone, move, out)
