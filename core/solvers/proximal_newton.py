"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that, penalty included: exactly from its
Hessian, or by passes over the columns, whichever costs less. The Hessian costs far more than a
gradient, so it is kept for as long as it gives good steps.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..compiling import FAST, kernel
from ..design.columns import Columns
from ..losses import Loss
from .active_set import ActiveSet, least_slope
from .penalty import Penalty
from .quadratic import Quadratic, Variables, conjugate_gradients, coordinate_descent
from .working_set import ALWAYS_EXACT, WorkingSetSolver, largest_hessian

MAX_STEPS, MAX_PASSES = 500, 20_000
LOOSE, TIGHT = 1e-7, 1e-15  # The tolerances of a long path, and of a few fits asked for alone.
LEAST_DAMPING = 1e-14  # Any less would not cover the rounding error in a softmax Hessian.


class Knot(NamedTuple):
    """A fit that the path has been through."""

    lam: float
    w: Array
    gradient: Array


class ProximalNewton(WorkingSetSolver):
    """A fit that moves from one λ to the next.

    The working set starts with the free columns, and the intercepts at `start`. `w`, `gradient`,
    `spread` and `own_penalty` cover the working set alone. A subclass may `use` easier losses on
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
        self.columns, self.targets, self.shares, self.true_loss = columns, targets, shares, loss
        self.classes = classes = targets.size // len(shares)
        self.batch = min(self.batch, math.ceil(len(columns) / classes))  # Slopes no larger than X.
        self.spreads = np.tile(columns.spreads, classes)
        factors, positive = np.append(penalty.factors, 0.0), np.append(penalty.positive, False)
        self.penalty = Penalty(penalty.l1, np.tile(factors, classes), np.tile(positive, classes))
        self.tight: set[float] = set()  # The λ that get the tight tolerance.
        self.iterations, self.rng = 0, np.random.default_rng(0)
        self.passes, self.rate = 3.0, 0.5  # Of late: passes for one λ, and the ratio of two gains.
        self._work_on(np.flatnonzero(self.penalty.factors == 0))
        self.w = np.where(self.variables.features == len(columns) - 1, start, 0.0)
        self.scores = np.full(targets.shape, start) + offset
        self.weighted = np.empty((classes, len(shares)))
        self.use(loss)

    def use(self, loss: Loss, stiffness: float | None = None) -> None:
        """Set the loss. `stiffness` is its curvature where it has any, and scales the damping."""
        self.stiffness = stiffness or float(np.max(loss.curvature(self.scores, self.targets))) or 1
        self.loss, self.damping = loss, 1e-10
        self._arrive(self.scores, loss.slope(self.scores, self.targets))
        self.first_slope_size = self.slope_size
        self.first_loss = (
            abs(float(loss.value(self.scores, self.targets) @ self.shares)) or math.inf
        )
        self.rounding = 1e-13 * self.slope_size * self.spreads
        self.history: list[Knot] = []
        self.mean_curvature = self.stiffness
        self.model: ActiveSet | None = None

    def admit(self, new: Indices) -> None:
        self._work_on(np.append(self.working, new))
        self.w, self.model = self._padded(self.w), None
        if self.history:  # The new variables' slopes are taken to have been as they are now.
            now = self.variables.gradient(self.weighted)
            self.history = [
                Knot(lam, self._padded(w), np.append(gradient, now[len(w) :]))
                for lam, w, gradient in self.history
            ]

    def jump(self, w: Array) -> None:
        """Go on from these weights of the working set."""
        scores = self.scores + self.variables.scores(w - self.w).reshape(self.scores.shape)
        self.w, self.model = w, None
        self._arrive(scores, self.loss.slope(scores, self.targets))

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        weights, optimal = np.empty((len(lams), len(self.w))), np.empty(len(lams), dtype=np.bool_)
        outside = len(self.working) < len(self.spreads)
        self.batch_slopes = np.empty((len(lams) * outside, *self.weighted.shape))
        self.batch_histories = []
        for i, lam in enumerate(lams.tolist()):
            optimal[i] = self.minimise(lam, TIGHT if lam in self.tight else LOOSE)
            weights[i] = self.w
            if outside:
                self.batch_slopes[i] = self.weighted
                self.batch_histories.append(self.history)
        return weights, optimal

    def rewind(self, weights: Array, index: int) -> None:
        self.jump(weights[index].copy())
        self.history = self.batch_histories[index]

    def gradients(self, weights: Array, variables: Indices) -> tuple[Indices, Array]:
        return np.arange(len(weights)), self._by_variables(self.batch_slopes, variables)

    def whole_gradient(self) -> Array:
        """The loss's slopes by all the variables."""
        return Variables(self.columns, np.arange(len(self.spreads)), 0).gradient(self.weighted)

    def minimise(self, lam: float, tolerance: float) -> bool:
        """Move to the working set's minimum at `lam`, and say whether it was reached.

        It is, when the slopes are small beside the penalty's, and what is left to gain is below
        `tolerance` times the loss's own scale.
        """
        # Passes are tried while they have cost less than a Hessian would, with a limit on a trial.
        even = self.break_even if lam or self.break_even == math.inf else 0.0
        if self.passes < even:
            self._predict(lam, by_hessian=False)
            if self._by_passes(lam, tolerance, min(MAX_PASSES, 4 * even)):
                return self._accept(lam)
            return even < math.inf and self._by_hessian(lam, tolerance, landed=False)
        return self._by_hessian(lam, tolerance, self._predict(lam, by_hessian=True))

    def drift(self) -> float:
        """How far one more unpenalised step moves a score. Far, if there is no minimum."""
        before = self.scores
        if self.break_even < math.inf:
            self.damping, self.model = LEAST_DAMPING, None
            self._move(0.0, self._minimum(0.0, self.w, self.variables.gradient(self.weighted)))
        moves = self.scores - before
        return float(np.abs(moves if moves.ndim == 1 else moves - moves.mean(axis=0)).max())

    def _by_hessian(self, lam: float, tolerance: float, landed: bool) -> bool:
        previous = math.inf
        for step in range(MAX_STEPS):
            if self.model is None:
                self._renew_hessian()
            worst, goal = self._check(lam, tolerance), None
            if worst <= 1:
                goal = self._minimum(lam, self.w, self.gradient)
                promise = -_chord(self.w, goal, self.gradient, lam, *self.own_penalty[:2])[0] / 2
                # Part of a step can leave a tiny weight where the minimum has an exact zero.
                is_clean = landed or not self.w[goal == 0].any()
                if is_clean and (promise <= tolerance * self._scale() or self.at_floor):
                    return self._accept(lam)
            # Renew the Hessian once further steps have cost about as much as that would.
            self.waste += 1 if worst < previous / 4 else 3
            if self.waste > self.steps_per_hessian:
                self.model = goal = None
            if goal is None:
                goal = self._minimum(lam, self.w, self.gradient)
            previous, landed = worst, self._move(lam, goal, 0.3 * (step < 2 < len(self.history)))
        return False

    def _by_passes(self, lam: float, tolerance: float, most: float) -> bool:
        """Gains that shrink by a steady `rate` leave rate / (1 − rate) times the last one."""
        passes, care, reached, self.model = 0, 1.0, False, None
        while passes < most and not reached:
            quadratic, goal, previous = self._quadratic(lam), self.w.copy(), math.inf
            enough, slope = care * tolerance * self._scale(), care * self._allowed(lam, tolerance)
            if self.penalty.l1 or self.own_penalty.positive.any():
                method = coordinate_descent(quadratic, goal, self.rng)
            else:
                method = conjugate_gradients(quadratic, goal)
            passes, first, settled = passes + 0.5, 0.0, True
            for gain, steepest in method:
                if previous < math.inf:
                    self.rate = (self.rate + min(gain / previous, 0.999)) / 2
                passes, previous, first = passes + 1, gain, first or gain
                left = gain * max(self.rate / (1 - self.rate), 0.5)
                settled = (left <= enough and steepest <= slope) or gain <= 1e-9 * enough
                if settled or passes >= most or left < 1e-4 * first:  # The quadratic is spent.
                    break
            landed = self._move(lam, goal, 0.3 * (care == 1 and len(self.history) > 2))
            worst = self._check(lam, tolerance)
            is_small = self.promise <= tolerance * self._scale()
            reached = self.at_floor or (landed and settled and is_small and worst <= 1)
            care /= 2 if settled else 1
        self.passes = (self.passes + passes) / 2 if reached else passes
        return reached

    def _accept(self, lam: float) -> bool:
        if lam:
            earlier = [knot for knot in self.history if knot.lam > lam]
            self.history = [*earlier[-2:], Knot(lam, self.w, self.gradient)]
        return self.hidden == 0 or self._is_harmless()

    def _work_on(self, working: Indices) -> None:
        """Also weigh the two ways to take a step, in rough nanoseconds."""
        self.working, self.spread = working, self.spreads[working]
        self.variables = Variables(self.columns, working, self.classes)
        self.own_penalty = self.penalty.of(working)
        size, (one_pass, gram) = len(working), self.columns.costs(self.variables.features)
        step = 2e4 + 2 * one_pass + 12 * self.targets.size + size**2
        renewal = 3e4 * self.classes + gram + size**3 / 30
        self.steps_per_hessian = renewal / step
        self.break_even = (1.5 * size**2 + renewal / 6) / (1e4 * self.classes + 2 * one_pass) - 1
        if size <= ALWAYS_EXACT or size > largest_hessian(self.columns):
            self.break_even = 0.0 if size <= ALWAYS_EXACT else math.inf

    def _padded(self, w: Array) -> Array:
        return np.append(w, np.zeros(len(self.working) - len(w)))

    def _by_variables(self, slopes: Array, variables: Indices) -> Array:
        if self.classes == 1:
            return self.columns.products(slopes[:, 0], variables)
        products = self.columns.products(
            slopes.reshape(-1, self.columns.rows), np.arange(len(self.columns))
        )
        return products.reshape(len(slopes), -1)[:, variables]

    def _arrive(self, scores: Array, slopes: Array) -> None:
        self.scores, self.slopes = scores, slopes
        np.multiply(slopes, self.shares, out=self.weighted)
        self.slope_size = math.sqrt(dot(self.weighted.ravel(), slopes.ravel()) / self.classes)

    def _quadratic(self, lam: float) -> Quadratic:
        """Damping is added to each row's curvature, so that a flat loss gives no infinite step."""
        curvatures, least = np.empty(self.weighted.shape), self.damping * self.stiffness
        np.maximum(self.loss.curvature(self.scores, self.targets), 0, out=curvatures)
        curvatures += least
        curvatures *= self.shares
        self.mean_curvature = float(curvatures.sum()) / self.classes
        if (coupling := self.loss.coupling(self.scores, self.targets)) is not None:
            coupling = coupling * np.sqrt(self.shares)
        l1, factors, positive = self.own_penalty
        penalty = lam * l1 * factors, lam * (1 - l1) * factors, positive
        return Quadratic(self.variables, self.weighted, curvatures, coupling, *penalty)

    def _renew_hessian(self) -> ActiveSet:
        self.model, self.waste = ActiveSet(self._quadratic(0.0).hessian(), self.own_penalty), 0.0
        self.model.restart(self.w)
        return self.model

    def _minimum(self, lam: float, w: Array, gradient: Array) -> Array:
        """The weights that minimise the penalised quadratic with this gradient at w."""
        model = self.model or self._renew_hessian()
        # A flat model's minimum lies so far off that its rounding error would hide the next one.
        if _size(model.weights, self.spread) > 1e3 * _size(w, self.spread):
            model.restart(w)
        return np.asarray(model.solve(w, gradient, np.array([lam]), precision=0.05)[0][0])

    def _scale(self) -> float:
        """The loss's own scale: what its rows' slopes would gain if each row had its own score."""
        return min(self.slope_size**2 / self.mean_curvature, self.first_loss)

    def _allowed(self, lam: float, tolerance: float) -> float:
        """The slope to accept: a share of the penalty's."""
        l1, factors, _ = self.own_penalty
        slope = l1 if l1 == 1 else l1 + 2 * (1 - l1) * float(np.abs(self.w * factors).max())
        return min(0.1, 55 * math.sqrt(tolerance)) * lam * slope

    def _check(self, lam: float, tolerance: float) -> float:
        """Take the gradient, and return the worst slope as a multiple of what is accepted."""
        self.gradient = self.variables.gradient(self.weighted)
        worst, self.at_floor, self.hidden, self.promise = _optimality(
            self.w, self.gradient, self.spread, lam, *self.own_penalty, self.mean_curvature,
            1e-11 * self.first_slope_size, self._allowed(lam, tolerance),
            1.7 * math.sqrt(tolerance) * self.slope_size,
        )  # fmt: skip
        return worst

    def _is_harmless(self) -> bool:
        """Whether slopes that pass as rounding error can hide little, even under huge weights."""
        at_zero = self.loss.value(np.zeros(self.targets.shape), self.targets)
        now = self.loss.value(self.scores, self.targets) @ self.shares
        typical = max(abs(np.median(at_zero)), abs(now))  # An outlier must not set the scale.
        return bool(self.hidden <= 1e-5 * typical + 1e-12 * np.abs(at_zero).mean())

    def _predict(self, lam: float, by_hessian: bool) -> bool:
        """Extend the last fits along log λ, and say whether the weights got there.

        A Hessian adds what a smooth curve cannot foresee: the weights that enter and leave. Passes
        leave errors that only a straight line does not magnify.
        """
        history = self.history if by_hessian else self.history[-2:]
        if len(history) < 2 or not lam:
            return True
        knots, at = [math.log(knot.lam) for knot in history], math.log(lam)
        if not 0 < knots[-1] - at < 2 * min(knots[0] - knots[1], knots[-2] - knots[-1]):
            return True
        if self.loss.least_squares and self.penalty.l1:  # A lasso path is straight in λ itself.
            knots, at = [knot.lam for knot in history], lam
        shares = [math.prod([(at - b) / (a - b) for b in knots if b != a]) for a in knots]
        _, weights, gradients = zip(*history, strict=True)
        goal = np.dot(shares, weights)
        if by_hessian:
            goal = self._minimum(lam, goal, np.dot(shares, gradients))
        elif self.penalty.l1 or self.own_penalty.positive.any():
            goal *= goal * self.w > 0
        return self._move(lam, goal, trust=1.0)

    def _move(self, lam: float, goal: Array, trust: float = 0.0) -> bool:
        """Go toward `goal` while the objective falls, and say whether it was reached.

        With `trust`, the slope at the goal may have risen to that share of the first one's fall.
        """
        move, flat = goal - self.w, self.weighted.ravel()
        score_move = self.variables.scores(move).reshape(self.scores.shape)
        first, bend = _chord(self.w, goal, np.zeros(len(goal)), lam, *self.own_penalty[:2])
        rise = dot(flat, score_move.ravel())
        if trust == 1 and first + rise >= 0:
            return True
        scores, negligible = self.scores, EPS * self._scale()

        def probe(share: float) -> float:
            moved = scores + (score_move if share == 1 else share * score_move)
            self._arrive(moved, self.loss.slope(moved, self.targets))
            return first + dot(flat, score_move.ravel()) + share * bend

        share = line_search(probe, first + rise, negligible - trust * (first + rise))
        self.w, self.iterations = goal if share == 1 else self.w + share * move, self.iterations + 1
        if share < 0.5:
            self.damping, self.model = min(1.0, 10 * self.damping), None
        elif share == 1:
            self.damping = max(LEAST_DAMPING, self.damping / 10)
        return share == 1


def line_search(probe: Callable[[float], float], first: float, negligible: float) -> float:
    """The share of a step to take, which is the last one probed for the objective's slope.

    Slopes decide, because near the minimum they keep digits that the objective's values lose.
    """
    rise = probe(1.0)
    if rise <= negligible or first >= 0:
        return 1.0
    # The objective is convex, so its slopes halfway and at the end bound its change from above.
    if rise + probe(0.5) <= 0:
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


@kernel(fastmath=FAST, allocates=False)
def dot(a: Array, b: Array) -> float:
    """BLAS would wake its threads for this."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def _size(w: Array, spread: Array) -> float:
    return dot(np.abs(w), spread)


@kernel(allocates=False)
def _chord(
    w: Array, goal: Array, gradient: Array, lam: float, l1: float, factors: Array
) -> tuple[float, float]:
    """The objective's first slope on the way to `goal`, and the penalty's curvature on it.

    |w| is taken along its chord.
    """
    first = bend = 0.0
    for j in range(len(w)):
        move, ridge = goal[j] - w[j], 2 * lam * (1 - l1) * factors[j]
        first += (gradient[j] + ridge * w[j]) * move
        first += lam * l1 * factors[j] * (abs(goal[j]) - abs(w[j]))
        bend += ridge * move * move
    return first, bend


@kernel(allocates=False)
def _optimality(
    w: Array, gradient: Array, spread: Array, lam: float, l1: float, factors: Array,
    positive: Flags, curvature: float, floor: float, allowed: float, allowed_per_spread: float,
) -> tuple[float, bool, float, float]:  # fmt: skip
    """Four verdicts on the slopes of loss plus penalty.

    They are the worst as a multiple of what is accepted; whether all are rounding error; how much
    they could hide, if any passes only as rounding error; and what they promise one by one.
    """
    for j in range(len(w)):
        floor += 64 * EPS * curvature * spread[j] * abs(w[j])
    worst = hidden = promise = 0.0
    at_floor = within = True
    for j in range(len(w)):
        l2 = lam * (1 - l1) * factors[j]
        slope = abs(least_slope(w[j], gradient[j], lam * l1 * factors[j], l2, positive[j]))
        rounding, limit = floor * spread[j] + 1e-200, allowed_per_spread * spread[j]
        limit = allowed if allowed < limit else limit
        if not slope <= worst * (rounding + limit):
            worst = slope / (rounding + limit)
        at_floor, within = at_floor and slope <= rounding, within and slope <= limit
        hidden += slope * abs(w[j])
        promise += slope * slope / (2 * (curvature * spread[j] ** 2 + 2 * l2) + 1e-300)
    return worst, at_floor, 0.0 if within else hidden, promise
