"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that, penalty included: exactly from its
Hessian, or by passes over the columns, whichever costs less. The Hessian costs far more than a
gradient, so it is kept for as long as it gives good steps.
"""

import math
from typing import NamedTuple

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..design.columns import Columns
from ..losses import Loss
from .active_set import ActiveSet
from .newton_parts import allowed_slope, chord, extrapolate, line_search, optimality, weigh
from .penalty import Penalty
from .quadratic import Quadratic, Variables, conjugate_gradients, coordinate_descent
from .row_formulas import curvatures_of, slopes_of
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
        self.columns, self.shares, self.true_loss = columns, shares, loss
        self.targets = np.ascontiguousarray(targets)
        self.classes = classes = targets.size // len(shares)
        self.batch = min(self.batch, math.ceil(len(columns) / classes))  # Slopes no larger than X.
        self.spreads = np.tile(columns.spreads, classes)
        factors, positive = np.append(penalty.factors, 0.0), np.append(penalty.positive, False)
        self.penalty = Penalty(penalty.l1, np.tile(factors, classes), np.tile(positive, classes))
        self.tight: set[float] = set()  # The λ that get the tight tolerance.
        self.iterations, self.rng = 0, np.random.default_rng(0)
        self.passes, self.rate = 3.0, 0.5  # Of late: passes for one λ, and the ratio of two gains.
        free = np.flatnonzero(self.penalty.factors == 0)
        self.w = np.where(free % len(columns) == len(columns) - 1, start, 0.0)
        self._work_on(free)
        self.scores = np.full(targets.shape, start) + offset
        self.weighted = np.zeros((classes, len(shares)))
        self.use(loss)

    def use(self, loss: Loss, stiffness: float | None = None) -> None:
        """Set the loss. `stiffness` is its curvature where it has any, and scales the damping."""
        curvatures = curvatures_of(loss, self.scores, self.targets)
        self.stiffness = stiffness or float(curvatures.max()) or 1
        self.mean_curvature = float(np.mean(curvatures @ self.shares)) or self.stiffness
        self.loss, self.damping = loss, 1e-10
        self._arrive(self.scores, self.scores)
        # The loss's own scale: its value, or what rows would gain that each had their own score.
        squares = float(np.mean(np.square(self.slopes) @ self.shares))
        value = abs(float(loss.value(self.scores, self.targets) @ self.shares))
        self.slope_size = math.sqrt(squares)
        self.scale = min(squares / self.mean_curvature, value or math.inf)
        self.rounding = 1e-13 * self.slope_size * self.spreads
        self.history: list[Knot] = []
        self.model: ActiveSet | None = None

    def admit(self, new: Indices) -> None:
        self._work_on(np.append(self.working, new))
        self.w = self._padded(self.w)
        if self.model is not None and self.classes == 1 and self.passes >= self.break_even:
            rows = self.columns.last_rows(self.model_curvatures[0], self.working, len(new))
            self.model.extend(rows, self.own_penalty)
        else:
            self.model = None
        if self.history:  # The new variables' slopes are taken to have been as they are now.
            now = self.variables.gradient(self.weighted)
            self.history = [
                Knot(lam, self._padded(w), np.append(gradient, now[len(w) :]))
                for lam, w, gradient in self.history
            ]

    def jump(self, w: Array) -> None:
        """Go on from these weights of the working set."""
        scores = self.scores + self.variables.scores(w - self.w).reshape(self.scores.shape)
        self.w = w
        self._arrive(scores, scores)
        self._work_on(self.working)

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
        if self.columns.acts_sparse:  # Rare columns are hard to foresee, and cheap to check.
            self.batch = min(self.batch, 4)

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
                # Part of a step can leave a tiny weight where the minimum has an exact zero.
                is_clean = landed or not self.w[goal == 0].any()
                if is_clean and (self.promise <= tolerance * self.scale or self.at_floor):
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
        passes, care, reached, self.model = 0.0, 1.0, False, None
        while passes < most and not reached:
            quadratic, goal, previous = self._quadratic(lam), self.w.copy(), math.inf
            # With nearly as many weights as rows, slow directions hide behind the fast ones.
            crowding = 0 if self.penalty.l2 else np.count_nonzero(self.w) / self.targets.size
            enough = care * tolerance * self.scale * max(1 - crowding, 0.15)
            slope = 1.5 * care * allowed_slope(self.w, lam, *self.own_penalty[:2], tolerance)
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
            is_small = self.promise <= tolerance * self.scale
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
        self.flat = np.zeros(len(working))
        self.variables = Variables(self.columns, working, self.classes)
        self.own_penalty = self.penalty.of(working)
        size, (one_pass, gram) = len(working), self.columns.costs(self.variables.features)
        ridge_alone = not self.penalty.l1
        active = size if ridge_alone else min(size, 1.2 * np.count_nonzero(self.w) + 0.2 * size)
        solve = 0.5 * active * (active + size) * (2 if self.penalty.l2 else 1)
        renewal = 3e4 * self.classes + gram + active**3 / 30
        self.steps_per_hessian = renewal / (2e4 + 2 * one_pass + 4 * self.targets.size + solve)
        self.break_even = (2.3 * solve + renewal / 7 - 3e4) / (12e3 * self.classes + 2 * one_pass)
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

    def _arrive(self, scores: Array, direction: Array) -> tuple[float, float]:
        """Take these scores, and return the loss's slope along `direction` before and after."""
        self.scores, self.slopes = scores, slopes_of(self.loss, scores, self.targets)
        return weigh(self.slopes.ravel(), self.shares, direction.ravel(), self.weighted)

    def _quadratic(self, lam: float) -> Quadratic:
        """Damping is added to each row's curvature, so that a flat loss gives no infinite step."""
        curvatures = curvatures_of(self.loss, self.scores, self.targets).reshape(self.classes, -1)
        np.maximum(curvatures, 0, out=curvatures)
        curvatures += self.damping * self.stiffness
        curvatures *= self.shares
        self.mean_curvature = float(curvatures.sum()) / self.classes
        if (coupling := self.loss.coupling(self.scores, self.targets)) is not None:
            coupling = coupling * np.sqrt(self.shares)
        l1, factors, positive = self.own_penalty
        penalty = lam * l1 * factors, lam * (1 - l1) * factors, positive
        return Quadratic(self.variables, self.weighted, curvatures, coupling, *penalty)

    def _renew_hessian(self) -> ActiveSet:
        quadratic, self.waste = self._quadratic(0.0), 0.0
        self.model = ActiveSet(quadratic.hessian(), self.own_penalty)
        self.model_curvatures = quadratic.curvatures
        self.model.restart(self.w)
        return self.model

    def _minimum(self, lam: float, w: Array, gradient: Array) -> Array:
        """The weights that minimise the penalised quadratic with this gradient at w."""
        model = self.model or self._renew_hessian()
        goal: Array = model.solve(w, gradient, np.array([lam]), precision=0.05)[0][0]
        fall, _, is_far = chord(w, goal, gradient, lam, self.spread, *self.own_penalty[:2])
        self.promise = -fall  # Twice the gain that the model foresees, as its Hessian may be old.
        if is_far:  # A flat model's minimum: its rounding error would hide the next one.
            model.restart(w)
        return goal

    def _check(self, lam: float, tolerance: float) -> float:
        """Take the gradient, and return the worst slope as a multiple of what is accepted."""
        self.gradient = self.variables.gradient(self.weighted)
        worst, self.at_floor, self.hidden, self.promise = optimality(
            self.w, self.gradient, self.spread, lam, *self.own_penalty, self.mean_curvature,
            1e-11 * self.slope_size, tolerance, self.scale,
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
        if len(self.history) < 2 or not lam:
            return True
        first, middle, last = self.history[0], self.history[-2], self.history[-1]
        if not by_hessian or first is middle:
            first = Knot(math.inf, middle.w, middle.gradient)
        if not 1 < last.lam / lam < min(first.lam / middle.lam, middle.lam / last.lam) ** 2:
            return True
        goal, gradient = np.empty(len(last.w)), np.empty(len(last.w))
        is_straight = self.loss.least_squares and self.penalty.l1 > 0  # As a lasso is, in λ itself.
        extrapolate(*first, *middle, *last, lam, is_straight, goal, gradient)
        if by_hessian:
            goal = self._minimum(lam, goal, gradient)
        elif self.penalty.l1 or self.own_penalty.positive.any():
            goal *= goal * self.w > 0
        return self._move(lam, goal, trust=1.0)

    def _move(self, lam: float, goal: Array, trust: float = 0.0) -> bool:
        """Go toward `goal` while the objective falls, and say whether it was reached.

        With `trust`, the slope at the goal may have risen to that share of the first one's fall.
        """
        w, scores, move = self.w, self.scores, goal - self.w
        direction = self.variables.scores(move).reshape(scores.shape)
        l1, factors, _ = self.own_penalty
        penalty, bend, _ = chord(w, goal, self.flat, lam, self.spread, l1, factors)
        before, after = self._arrive(scores + direction, direction)
        first, last, share = penalty + before, penalty + after + bend, 1.0
        if first >= 0 and trust == 1:  # A guess that leads uphill is taken back.
            self._arrive(scores, direction)
            return True
        if first < 0 and not last <= EPS * self.scale - trust * first:

            def probe(share: float) -> float:
                after = self._arrive(scores + share * direction, direction)[1]
                return penalty + after + share * bend

            share = line_search(probe, first, last)
        self.w, self.iterations = goal if share == 1 else w + share * move, self.iterations + 1
        if share < 0.5:
            self.damping, self.model = min(1.0, 10 * self.damping), None
        elif share == 1:
            self.damping = max(LEAST_DAMPING, self.damping / 10)
        return share == 1
