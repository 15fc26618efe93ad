"""Coordinate ascent on the dual, for an L2 penalty on more variables than the simplex method holds.

The weights follow from the rows' multipliers u, as w = shrink(−Zu) / 2λ·l2. Each step moves one
multiplier to its best value, and reads only that row. This is the method of Hsieh et al. (2008).
"""

import numpy as np
from numpy.typing import NDArray

from ...checks import Array, Indices
from ...compiling import FAST, kernel
from ...data import is_sparse
from ..shuffling import draw
from .corners import Corners
from .lines import Lines, add_line, dot_line

GAP = 3e-7  # The duality gap to accept, as a share of the objective.
MAX_ROUNDS, MAX_SWEEPS = 300, 300
FREE_SHARE, FREE_RATE = 0.03, 10.0


class DualAscent:
    """A fit that moves from one λ to the next.

    The variables are measured in `units` that give the L2 penalty a curvature of λ. One that has
    no penalty is drawn to its last value instead, its anchor: that is the method of multipliers.
    """

    def __init__(self, problem: Corners, multipliers: Array, w: Array) -> None:
        self.problem, self.multipliers, self.w = problem, multipliers.copy(), w
        self.by_rows = problem.Z.T.tocsr() if is_sparse(problem.Z) else problem.Z.T
        self.free, self.stretch = np.flatnonzero(problem.l2 == 0), 0.0
        self.units = np.divide(0.5, problem.l2, out=0 * w, where=problem.l2 > 0) ** 0.5
        # The free variables may make up so much of a row's squared length.
        self.least_stretch = FREE_SHARE * float(self.units @ self.units) / len(self.free)
        self.iterations, self.lam = 0, 0.0

    def minimise(self, lam: float) -> bool:
        """Move to the minimum at `lam`, and say whether it was reached."""
        problem, u, free = self.problem, self.multipliers, self.free
        y, low, high = problem.y, problem.low, problem.high
        if self.lam:  # A row in its corner keeps its part in the weights.
            u *= np.where((low < u) & (u < high), lam / self.lam, 1)
        self.lam, state = lam, np.ones(1, np.uint64)
        self._rescale(max(self.least_stretch, FREE_RATE * lam))
        upper = problem.l1 * self.units
        lower = np.where(problem.positive, -np.inf, -upper)
        bounds: tuple[Array, Array] = (lower, upper) if lower.any() else (lower[:0], upper[:0])
        anchors = np.zeros(len(upper))
        anchors[free] = self.w[free] / self.units[free]
        for _ in range(MAX_ROUNDS):
            sums = anchors - u @ self.Z / lam
            w = sums - np.clip(sums, lower, upper)
            self.w, errors = w * self.units, self.Z @ w - y
            loss = problem.loss(errors)
            # The slope that is left on a free variable counts against the gap.
            slopes = lam * np.abs(w - anchors)[free] / self.units[free]
            gap = loss - u @ errors + slopes @ (1 + np.abs(self.w[free]))
            objective = loss + lam * (problem.l1 @ np.abs(self.w) + problem.l2 @ self.w**2)
            if gap <= (wanted := GAP * objective + 1e-12):
                return True
            margin = np.abs(errors[(low < u) & (u < high)]).max(initial=0)
            margin += 10 * np.abs(w - anchors)[free] @ self.units[free]
            settled = ((u <= low) & (errors < -margin)) | ((u >= high) & (errors > margin))
            goal, active = max(gap / 100, wanted / 4), np.flatnonzero(~settled)
            self.iterations += _sweep(
                self.rows,
                y,
                low,
                high,
                self.norms,
                *bounds,
                free,
                lam,
                goal,
                active,
                state,
                u,
                sums,
                anchors,
            )
        return False

    def solution(self) -> Array:
        return self.w

    def _rescale(self, stretch: float) -> None:
        """Set the free variables' squared unit. Under a large λ they would otherwise crawl."""
        if not stretch <= self.stretch <= 4 * stretch:
            self.stretch, self.units[self.free] = stretch, np.sqrt(stretch)
            self.Z = self.by_rows * self.units
            self.Z = self.Z.tocsr() if is_sparse(self.Z) else np.ascontiguousarray(self.Z)
            self.rows, self.norms = Lines.of(self.Z), (self.Z * self.Z).sum(axis=1) + 1e-300


@kernel(fastmath=FAST)
def _sweep(
    rows: Lines,
    y: Array,
    low: Array,
    high: Array,
    norms: Array,
    lower: Array,
    upper: Array,
    free: Indices,
    lam: float,
    goal: float,
    active: Indices,
    state: NDArray[np.uint64],
    u: Array,
    sums: Array,
    anchor: Array,
) -> int:
    """Visit the `active` rows in random orders until their gap is below `goal`. Count the sweeps.

    A row drops out if its multiplier is at a bound, and its error presses it well against that.
    """
    w = sums.copy() if len(lower) else sums
    count, margin, sweeps = len(active), np.inf, 0
    while sweeps < MAX_SWEEPS:
        sweeps += 1
        for j in range(len(lower)):
            w[j] = sums[j] - min(max(sums[j], lower[j]), upper[j])
        gap, worst, k = 0.0, 0.0, 0
        while k < count:
            i = draw(active, k, count, state)
            error = dot_line(rows, i, w) - y[i]
            moved = min(max(u[i] + lam * error / norms[i], low[i]), high[i])
            if moved == u[i] and abs(error) > margin:
                count -= 1
                active[k], active[count] = active[count], i
                continue
            k += 1
            if moved != u[i]:
                if len(lower):  # Only weights that are not 0 resist, before the step or after it.
                    moved = u[i]
                    for _ in range(2):
                        norm = _resistance(rows, i, (u[i] - moved) / lam, sums, lower, upper)
                        moved = min(max(u[i] + lam * error / norm, low[i]), high[i])
                gap += max(low[i] * error, high[i] * error) - u[i] * error
                worst = max(worst, abs(error))
                add_line(rows, i, (u[i] - moved) / lam, sums)
                u[i] = moved
                for c in range(rows.starts[i + 1] - rows.starts[i] if len(lower) else 0):
                    j = int(rows.places[rows.starts[i] + c]) if len(rows.places) else c
                    w[j] = sums[j] - min(max(sums[j], lower[j]), upper[j])
        margin, drift = worst, 0.0
        for j in free:
            now = sums[j] - min(max(sums[j], lower[j]), upper[j]) if len(lower) else sums[j]
            drift += abs((now - anchor[j]) * now)
            sums[j] += now - anchor[j]
            anchor[j] = now
        if gap + lam * drift <= goal:
            break
    return sweeps


@kernel(fastmath=FAST, inline=True, allocates=False)
def _resistance(rows: Lines, i: int, step: float, sums: Array, lower: Array, upper: Array) -> float:
    """A row's squared length, over the variables that are not 0 at one end of a step."""
    total, first = 1e-300, rows.starts[i]
    for c in range(rows.starts[i + 1] - first):
        j, cell = int(rows.places[first + c]) if len(rows.places) else c, rows.data[first + c]
        after = sums[j] + step * cell
        moves = (min(sums[j], after) <= lower[j]) | (max(sums[j], after) >= upper[j])
        total += cell * cell * moves
    return total
