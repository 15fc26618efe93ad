"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that, penalty included: exactly from its
Hessian, or by passes over the columns, whichever costs less. The Hessian costs far more than a
gradient, so it is kept for as long as it gives good steps.
"""

import math
from collections.abc import Callable

import numpy as np

from ..checks import Array, Flags, Indices
from ..design.columns import Columns
from ..losses import Loss
from . import newton_steps as at
from .active_set import ActiveSet, restart
from .newton_steps import allowed_slope, chord, newton_steps
from .penalty import Penalty
from .quadratic import Quadratic, Variables, conjugate_gradients, coordinate_descent
from .row_formulas import curvatures_of, slopes_of
from .working_set import ALWAYS_EXACT, WorkingSetSolver, largest_hessian

MAX_STEPS, MAX_PASSES = 500, 20_000
SLOW = 16  # Beyond so many passes for one λ, conjugate gradients overtake coordinate descent.
LOOSE, TIGHT = 5e-8, 1e-15  # The tolerances of a long path, and of a few fits asked for alone.
LEAST_DAMPING = 1e-14  # Any less would not cover the rounding error in a softmax Hessian.


class ProximalNewton(WorkingSetSolver):
    """A fit that moves from one λ to the next.

    The working set starts with the free columns, and the intercepts at `start`. `w`, `gradient`
    and `own_penalty` cover the working set alone. A subclass may `use` easier losses on
    its way to the `true_loss`.
    """

    def __init__(
        self,
        columns: Columns,
        targets: Array,
        shares: Array,
        loss: Loss,
        penalty: Penalty,
        start: float,
        offset: Array | float = 0.0,
    ) -> None:
        self.columns, self.shares, self.true_loss = columns, shares, loss
        self.targets = np.ascontiguousarray(targets)
        self.classes = classes = targets.size // len(shares)
        self.batch = min(self.batch, math.ceil(len(columns) / classes))  # Slopes no larger than X.
        self.spreads = np.tile(columns.spreads, classes)
        factors, positive = np.append(penalty.factors, 0.0), np.append(penalty.positive, False)
        self.penalty = Penalty(penalty.l1, np.tile(factors, classes), np.tile(positive, classes))
        self.tight: set[float] = set()  # The λ that get the tight tolerance.
        self.iterations, self.model_lam, self.seed = 0, 0.0, np.ones(1, np.uint64)
        self.passes, self.rate = 3.0, 0.5  # Of late: passes for one λ, and the ratio of two gains.
        self.state, self.lams = np.zeros(13), np.zeros(4)
        self.offset = np.zeros(targets.shape) + offset
        self.state[at.MOST_STEPS] = MAX_STEPS
        self.state[at.IS_STRAIGHT] = loss.least_squares and penalty.l1 > 0  # As a lasso is, in λ.
        free = np.flatnonzero(self.penalty.factors == 0)
        self._work_on(free, np.zeros((6, 2, len(free))))
        self.w[self.variables.intercepts] = start
        self.model = ActiveSet(np.empty((0, 0)), self.own_penalty)
        self.use(loss)
        self._start_steps()

    def use(self, loss: Loss, stiffness: float | None = None) -> None:
        """Set the loss. `stiffness` is its curvature where it has any, and scales the damping."""
        self.loss, state = loss, self.state
        self.jump(self.w)
        curvatures = curvatures_of(loss, self.scores, self.targets)
        self.stiffness = stiffness or float(curvatures.max()) or 1
        state[at.CURVATURE] = (curvatures @ self.shares).mean() or self.stiffness
        # The loss's own scale: its value, or what rows would gain that each had their own score.
        squares = float(np.vecdot(self.slopes / self.shares, self.slopes).mean())
        value = abs(float(loss.value(self.scores, self.targets) @ self.shares))
        state[at.SCALE] = min(squares / state[at.CURVATURE], value or math.inf)
        state[at.FLOOR], state[at.DAMPING], state[at.WASTE] = 1e-11 * squares**0.5, 1e-10, math.inf
        self.rounding = state[at.FLOOR] / 100 * self.spreads
        self.forget()

    def forget(self) -> None:
        """Extrapolate from none of the fits so far."""
        self.lams[:3] = math.inf

    def admit(self, new: Indices) -> None:
        old, points = len(self.working), np.zeros((6, 2, len(self.working) + len(new)))
        points[..., :old] = self.points
        self._work_on(np.append(self.working, new), points)
        # The new variables' slopes are taken to have been as they are now.
        points[:, 1, old:] = Variables(self.columns, new, 0).gradient(self.slopes)
        if self.state[at.WASTE] < math.inf and self.classes == 1 and self.passes >= self.break_even:
            rows = self.columns.last_rows(self.model_curvatures[0], self.working, len(new))
            self.model.extend(rows, self.own_penalty)
        else:
            self.state[at.WASTE] = math.inf
        self._start_steps()

    def jump(self, w: Array) -> None:
        """Go to these weights of the working set. A row's slope has its share in it."""
        self.w[:], self.scores = w, self.variables.scores(w, self.offset)
        self.slopes = slopes_of(self.loss, self.scores, self.targets, self.shares)
        self.gradient[:] = self.variables.gradient(self.slopes)

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        weights, optimal = np.empty((len(lams), len(self.w))), np.empty(len(lams), dtype=np.bool_)
        self.fits: list[tuple[Array, Array, Array]] = []
        for i, lam in enumerate(lams.tolist()):
            optimal[i] = self.minimise(lam, TIGHT if lam in self.tight else LOOSE)
            weights[i] = self.w
            if len(self.working) < len(self.spreads):
                self.fits.append((self.slopes, self.lams.copy(), self.points[3:].copy()))
        return weights, optimal

    def rewind(self, weights: Array, index: int) -> None:
        self.jump(weights[index])
        _, self.lams[:], self.points[3:] = self.fits[index]
        if self.columns.acts_sparse:  # Rare columns are hard to foresee, and cheap to check.
            self.batch = min(self.batch, 4)

    def row_slopes(self, weights: Array) -> Array:
        return np.array([slopes for slopes, _, _ in self.fits])

    def whole_gradient(self) -> Array:
        """The loss's slopes by all the variables."""
        return Variables(self.columns, np.arange(len(self.spreads)), 0).gradient(self.slopes)

    def minimise(self, lam: float, tolerance: float) -> bool:
        """Move to the working set's minimum at `lam`, and say whether it was reached.

        It is, when the slopes are small beside the penalty's, and what is left to gain is below
        `tolerance` times the loss's own scale.
        """
        # Passes are tried while they have cost less than a Hessian would, with a limit on a trial.
        even = self.break_even if lam or self.break_even == math.inf else 0.0
        state, passes, care = self.state, 0.0, 1.0
        self.lams[3], state[at.TOLERANCE], state[at.BY_PASSES] = lam, tolerance, self.passes < even
        # Near separation the curvature falls with λ, and an old Hessian promises too little.
        if lam < self.model_lam / 3 and tolerance > TIGHT and not self.loss.least_squares:
            state[at.WASTE] = math.inf
        while (request := next(self.steps)) < at.REACHED:
            if request == at.GRADIENT:
                self.jump(self.w)
                self.iterations += 1
            elif request == at.HESSIAN:
                self._renew_hessian()
                self.model_lam = lam
            elif request == at.LINE_SEARCH:
                self._shorten_step(lam)
            else:
                passes = self._pass(lam, tolerance, care, passes, min(MAX_PASSES, 4 * even))
                care /= 2 if state[at.SETTLED] else 1
                state[at.BY_PASSES] = passes < 4 * even
        if passes:
            self.passes = (self.passes + passes) / 2 if state[at.BY_PASSES] else passes
        return request == at.REACHED and (not state[at.HIDDEN] or self._is_harmless())

    def drift(self) -> float:
        """How far one more unpenalised step would move a score. Far, if there is no minimum."""
        if self.break_even == math.inf:
            return 0.0
        self.state[at.DAMPING] = 0.0
        self._renew_hessian()
        goal = self.model.solve(self.w, self.gradient, np.zeros(1))[0][0]
        moves = self.variables.scores(goal - self.w, 0 * self.offset)
        return float(np.abs(moves if moves.ndim == 1 else moves - moves.mean(axis=0)).max())

    def _work_on(self, working: Indices, points: Array) -> None:
        """Also weigh the two ways to take a step, in rough nanoseconds."""
        self.working, self.points, (self.w, self.gradient) = working, points, points[0]
        self.variables = Variables(self.columns, working, self.classes)
        self.own_penalty, self.spread = self.penalty.of(working), self.spreads[working]
        size, (one_pass, gram) = len(working), self.columns.costs(self.variables.features)
        ridge_alone = not self.penalty.l1
        active = size if ridge_alone else min(size, 1.2 * np.count_nonzero(self.w) + 0.2 * size)
        solve = 0.5 * active * (active + size) * (2 if self.penalty.l2 else 1)
        factoring, overhead = active**3 / 36, 1e4 * self.classes + 2 * one_pass
        renewal = 4e4 * self.classes + gram + factoring
        self.state[at.PATIENCE] = renewal / (overhead + 4 * self.targets.size + solve)
        each_lam = 2.3 * solve + renewal / 7 + factoring / 3 * (self.penalty.l2 > 0)
        self.break_even = (each_lam - 3e4) / overhead
        if size <= ALWAYS_EXACT or size > largest_hessian(self.columns):
            self.break_even = 0.0 if size <= ALWAYS_EXACT else math.inf

    def _start_steps(self) -> None:
        """The compiled loop counts no references, so all its arguments are kept beside it."""
        self._arguments = (
            self.state, self.points[:3], self.points[3:], self.lams, self.model.parts,
            self.own_penalty, self.spread, np.empty(1, np.bool_),
        )  # fmt: skip
        self.steps = newton_steps(*self._arguments)

    def _quadratic(self, lam: float) -> Quadratic:
        """Damping is added to each row's curvature, so that a flat loss gives no infinite step."""
        curvatures = curvatures_of(self.loss, self.scores, self.targets).reshape(self.classes, -1)
        np.maximum(curvatures, 0, out=curvatures)
        curvatures += max(self.state[at.DAMPING], LEAST_DAMPING) * self.stiffness
        curvatures *= self.shares
        self.state[at.CURVATURE] = curvatures.sum() / self.classes
        if (coupling := self.loss.coupling(self.scores, self.targets)) is not None:
            coupling = coupling * np.sqrt(self.shares)
        l1, factors, positive = self.own_penalty
        penalty = lam * l1 * factors, lam * (1 - l1) * factors, positive
        return Quadratic(self.variables, self.slopes, curvatures, coupling, *penalty)

    def _renew_hessian(self) -> None:
        quadratic, size = self._quadratic(0.0), len(self.w)
        if size == len(self.model.parts.weights):
            self.model.parts.hessian[:size, :size] = quadratic.hessian()
        else:
            self.model = ActiveSet(quadratic.hessian(), self.own_penalty)
            self._start_steps()
        self.model_curvatures, self.state[at.WASTE] = quadratic.curvatures, 0.0
        restart(self.model.parts, self.w)

    def _pass(self, lam: float, tolerance: float, care: float, passes: float, most: float) -> float:
        """Move the goal to the quadratic's minimum by passes, and count on from `passes`.

        Gains that shrink by a steady `rate` leave rate / (1 − rate) times the last one.
        """
        # With nearly as many weights as rows, slow directions hide behind the fast ones. A ridge
        # lifts them, but an elastic net's is enough only if all the rows curve alike.
        is_lifted = not self.penalty.l1 or (self.penalty.l2 and self.loss.least_squares)
        crowding = 0 if is_lifted else np.count_nonzero(self.w) / self.targets.size
        enough = care * tolerance * float(self.state[at.SCALE]) * max(1 - crowding, 0.15)
        slope = 1.5 * care * allowed_slope(self.w, lam, *self.own_penalty[:2], tolerance)
        problem = self._quadratic(lam), self.points[2, 0], self.gradient
        method = coordinate_descent(*problem, self.seed)
        if not (self.penalty.l1 or self.own_penalty.positive.any()):
            # Coordinate descent starts faster if the rows' curvatures differ, but ends slower.
            if self.tight or self.loss.least_squares or max(passes, self.passes) >= SLOW:
                method = conjugate_gradients(*problem)
            else:
                most = min(most, SLOW)
        passes, first, previous, settled = passes + 0.5, 0.0, math.inf, True
        for gain, steepest in method:
            if previous < math.inf:
                self.rate = (self.rate + min(gain / previous, 0.999)) / 2
            passes, previous, first = passes + 1, gain, first or gain
            left = gain * max(self.rate / (1 - self.rate), 0.5)
            settled = (left <= enough and steepest <= slope) or gain <= 1e-9 * enough
            if settled or passes >= most or left < 1e-4 * first:  # The quadratic is spent.
                break
        self.state[at.SETTLED], self.state[at.WASTE] = settled, math.inf
        return passes

    def _shorten_step(self, lam: float) -> None:
        (start, at_start), goal, state = self.points[1], self.points[2, 0], self.state
        penalty = lam, self.spread, self.own_penalty
        first, bend, _, _ = chord(start, goal, at_start, *penalty)
        if not first < 0:  # A guess that leads uphill is taken back.
            self.jump(start)
            return

        def probe(share: float) -> float:
            self.jump(goal if share == 1 else start + share * (goal - start))
            return chord(start, goal, self.gradient, *penalty)[0] + share * bend

        share = line_search(probe, first, chord(start, goal, self.gradient, *penalty)[0] + bend)
        state[at.LANDED] = share == 1
        if share < 0.5:
            damping = 10 * max(state[at.DAMPING], LEAST_DAMPING)
            state[at.DAMPING], state[at.WASTE] = min(1.0, damping), math.inf

    def _is_harmless(self) -> bool:
        """Whether slopes that pass as rounding error can hide little, even under huge weights."""
        at_zero = self.loss.value(np.zeros(self.targets.shape), self.targets)
        now = self.loss.value(self.scores, self.targets) @ self.shares
        typical = max(abs(np.median(at_zero)), abs(now))  # An outlier must not set the scale.
        return bool(self.state[at.HIDDEN] <= 1e-5 * typical + 1e-12 * np.abs(at_zero).mean())


def line_search(probe: Callable[[float], float], first: float, last: float) -> float:
    """The share of a step to take, which is the last one probed for the objective's slope.

    Slopes decide, because near the minimum they keep digits that the objective's values lose.
    """
    # The objective is convex, so its slopes halfway and at the end bound its change from above.
    if last + probe(0.5) <= 0:
        probe(1.0)
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(100):
        share = (low + high) / 2 if low else high / 4
        rise = probe(share)
        if 0.05 * first <= rise <= 0:
            break
        low, high = (share, high) if rise < 0 else (low, share)
    return share
