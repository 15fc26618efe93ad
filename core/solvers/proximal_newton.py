"""Proximal Newton steps, for any loss with a continuous slope.

Each step replaces the loss by a quadratic and minimises that exactly, penalty included. The
Hessian costs far more than a gradient, so it is kept for as long as it gives good steps.
"""

import math
from collections.abc import Callable

import numpy as np

from ..checks import EPS, Array, Flags, Indices
from ..design.products import add_rows, inner, weighted_gram
from ..losses import Loss
from ..regularizers import ElasticNet, soft_threshold
from .active_set import ActiveSet
from .fista import fista
from .penalty import Penalty
from .working_set import WorkingSetSolver

MAX_STEPS = 500
LOOSE, TIGHT = 3e-8, 1e-15  # The tolerances of a long path, and of a few fits asked for alone.
LEAST_DAMPING = 1e-14  # Any less would not cover the rounding error in a softmax Hessian.


class ProximalNewton(WorkingSetSolver):
    """A fit that moves from one λ to the next.

    `columns` is that of a `Design`, and variable k × len(columns) + j is class k's weight on column
    j. The working set starts with the intercepts, at `start`. `w`, `gradient`, `spread` and
    `penalised` cover the working set alone. A subclass may `use` easier losses on its way to the
    `true_loss`.
    """

    def __init__(
        self,
        columns: Array,
        targets: Array,
        shares: Array,
        loss: Loss,
        penalty: Penalty,
        start: float,
        offset: Array | float = 0.0,
    ) -> None:
        self.columns, self.targets, self.shares, self.true_loss = columns, targets, shares, loss
        self.unit, self.rows = ElasticNet(1.0, penalty.l1), len(shares)
        classes = targets.size // self.rows
        self.batch = min(self.batch, math.ceil(len(columns) / classes))  # Slopes no larger than X.
        self.spreads = np.tile(np.sqrt(np.vecdot(columns, columns) / self.rows), classes)
        self.tight: set[float] = set()  # The λ that get the tight tolerance.
        self.iterations = 0
        factors, positive = np.append(penalty.factors, 0.0), np.append(penalty.positive, False)
        self.penalty = Penalty(penalty.l1, np.tile(factors, classes), np.tile(positive, classes))
        self._work_on(np.flatnonzero(self.penalty.factors == 0))
        self.w = np.where(self.features == len(columns) - 1, start, 0.0)
        self.offset, self.scores = offset, np.full(targets.shape, start) + offset
        self.use(loss)

    def use(self, loss: Loss, stiffness: float | None = None) -> None:
        """Set the loss. `stiffness` is its curvature where it has any, and scales the damping."""
        self.stiffness = stiffness or float(np.max(loss.curvature(self.scores, self.targets))) or 1
        self.loss, self.damping = loss, 1e-10
        self._arrive(loss.slope(self.scores, self.targets))
        self.first_slope_size = self.slope_size
        self.rounding = 1e-13 * self.slope_size * self.spreads
        self.history: list[tuple[float, Array, Array]] = []
        self._renew_hessian()

    def admit(self, new: Indices) -> None:
        self.w = np.append(self.w, np.zeros(len(new)))
        self._work_on(np.append(self.working, new))
        self._arrive(self.slopes)
        self.history = [  # The new variables' slopes are taken to have been as they are now.
            (knot, np.append(w, self.w[len(w) :]), np.append(gradient, self.gradient[len(w) :]))
            for knot, w, gradient in self.history
        ]
        self._renew_hessian()

    def solve(self, lams: Array) -> tuple[Array, Flags]:
        weights, optimal = np.empty((len(lams), len(self.w))), np.empty(len(lams), dtype=np.bool_)
        self.batch_slopes: list[Array] = []
        for i, lam in enumerate(lams.tolist()):
            optimal[i] = self.minimise(lam, TIGHT if lam in self.tight else LOOSE)
            weights[i] = self.w
            if len(self.working) < len(self.spreads):
                self.batch_slopes.append(self.slopes)
        return weights, optimal

    def gradients(self, weights: Array, variables: Indices) -> tuple[Indices, Array]:
        return np.arange(len(weights)), self.by_variables(np.array(self.batch_slopes), variables)

    def by_variables(self, slopes: Array, variables: Indices) -> Array:
        """The loss's slopes by `variables` in some fits, from its slopes by their scores."""
        classes, features = np.divmod(variables, len(self.columns))
        used, places = np.unique(features, return_inverse=True)
        products = inner((slopes * self.shares).reshape(-1, self.rows), self.columns, used)
        return products.reshape(len(slopes), -1, len(used))[:, classes, places]

    def minimise(self, lam: float, tolerance: float) -> bool:
        """Move to the working set's minimum at `lam`, and say whether it was reached.

        It is, when the slopes are small beside the penalty's, and one more step promises less than
        `tolerance` times the mean square of the rows' slopes, which is on the loss's own scale.
        """
        penalty = ElasticNet(lam, self.unit.l1_ratio)
        if self.first_order:
            return self._by_fista(penalty, tolerance)
        landed, previous = self._predict(penalty), math.inf
        for _ in range(MAX_STEPS):
            w, gradient = self.w, self.gradient
            smooth = gradient + self.penalised * penalty.gradient(w)
            slack = soft_threshold(smooth, penalty.l1 * self.penalised * (w == 0))
            slack = np.abs(slack) * ~(self.positive & (w == 0) & (slack > 0))
            floor, allowed = self._limits(penalty, tolerance)
            worst = float((slack / (floor + allowed)).max())
            goal = self._minimum(penalty, w, gradient)
            # Part of a step can leave a tiny weight where the minimum has an exact zero.
            if worst <= 1 and (landed or not w[goal == 0].any()):
                promise = -self._descent(penalty, goal) / 2
                if promise <= tolerance * self.slope_size**2 or (slack <= floor).all():
                    if lam:
                        self.history = [*self.history[-2:], (math.log(lam), w, gradient)]
                    return bool((slack <= allowed).all()) or self._is_harmless(slack)
            # Renew the Hessian once further steps have cost about as much as that would.
            self.waste += 1 if worst < previous / 4 else 3
            if self.waste > len(w) / 25:
                self._renew_hessian()
                goal = self._minimum(penalty, w, gradient)
            previous, landed = worst, self._move(penalty, goal)
        return False

    def drift(self) -> float:
        """How far one more unpenalised step moves a score. Far, if there is no minimum."""
        before, penalty = self.scores, ElasticNet(0.0)
        if not self.first_order:
            self.damping = LEAST_DAMPING
            self._renew_hessian()
            self._move(penalty, self._minimum(penalty, self.w, self.gradient))
        moves = self.scores - before
        return float(np.abs(moves if moves.ndim == 1 else moves - moves.mean(axis=0)).max())

    def _work_on(self, working: Indices) -> None:
        self.working, self.spread = working, self.spreads[working]
        _, self.penalised, self.positive = self.penalty.of(working)
        self.classes, self.features = np.divmod(working, len(self.columns))
        self.used, self.places = np.unique(self.features, return_inverse=True)

    def _arrive(self, slopes: Array) -> None:
        self.slopes, weighted = slopes, (slopes * self.shares).reshape(-1, self.rows)
        self.slope_size = math.sqrt(
            np.einsum("i,i", weighted.ravel(), slopes.ravel()) / len(weighted)
        )
        self.gradient = inner(weighted, self.columns, self.used)[self.classes, self.places]

    def _renew_hessian(self) -> None:
        """Damping is added to each row's curvature, so that a flat loss gives no infinite step."""
        curvatures = np.broadcast_to(
            self.loss.curvature(self.scores, self.targets), self.scores.shape
        )
        self.mean_curvature, self.waste = float(curvatures.mean()), 0.0
        if self.first_order:
            return
        roots = np.sqrt((np.maximum(curvatures, 0) + self.damping * self.stiffness) * self.shares)
        coupling = self.loss.coupling(self.scores, self.targets)
        if coupling is None:
            hessian = np.zeros((len(self.w), len(self.w)))
        else:
            across = coupling * np.sqrt(self.shares)
            hessian = -weighted_gram(self.columns, self.features, across, self.classes)
        for k, root in enumerate(np.atleast_2d(roots)):
            own = np.flatnonzero(self.classes == k)
            hessian[own[:, None], own] = weighted_gram(
                self.columns, self.features[own], root[None], own
            )
        self.model = ActiveSet(hessian, self.penalty.of(self.working))
        self.model.restart(self.w)

    def _limits(self, penalty: ElasticNet, tolerance: float) -> tuple[Array, Array]:
        """For each variable, the slope that is only rounding error, and the slope to accept."""
        sizes = np.abs(self.w)
        rounding = 64 * EPS * float(sizes @ self.spread) * self.mean_curvature
        floor = (1e-11 * self.first_slope_size + rounding) * self.spread + 1e-200
        slope = penalty.l1 + (2 * penalty.l2 * (sizes * self.penalised).max() if penalty.l2 else 0)
        share = min(0.1, 100 * math.sqrt(tolerance))
        return floor, share * np.minimum(slope, 0.03 * self.slope_size * self.spread)

    def _is_harmless(self, slack: Array) -> bool:
        """Whether slopes that pass as rounding error can hide little, even under huge weights."""
        at_zero = self.loss.value(np.zeros(self.targets.shape), self.targets)
        now = self.loss.value(self.scores, self.targets) @ self.shares
        typical = max(abs(np.median(at_zero)), abs(now))  # An outlier must not set the scale.
        return bool(slack @ np.abs(self.w) <= 1e-5 * typical + 1e-12 * np.abs(at_zero).mean())

    def _predict(self, penalty: ElasticNet) -> bool:
        """Extend the last weights and gradients along log λ, and take the model's step from there.

        The model adds what a smooth curve cannot foresee: the weights that enter and leave.
        """
        knots = [knot for knot, _, _ in self.history]
        at = math.log(penalty.lam) if penalty.lam else -math.inf
        if len(knots) < 2 or not 0 < knots[-1] - at < 2 * min(-np.diff(knots)):
            return True
        shares = [math.prod((at - b) / (a - b) for b in knots if b != a) for a in knots]
        _, weights, gradients = zip(*self.history, strict=True)
        goal = self._minimum(penalty, np.dot(shares, weights), np.dot(shares, gradients))
        return self._descent(penalty, goal) >= 0 or self._move(penalty, goal)

    def _minimum(self, penalty: ElasticNet, w: Array, gradient: Array) -> Array:
        """The weights that minimise the penalised quadratic with this gradient at w."""
        # A flat model's minimum lies so far off that its rounding error would hide the next one.
        if np.abs(self.model.weights) @ self.spread > 1e3 * (np.abs(w) @ self.spread):
            self.model.restart(w)
        linear = self.model.times(w) - gradient
        return np.asarray(self.model.solve(linear, np.array([penalty.lam]))[0][0])

    def _descent(self, penalty: ElasticNet, goal: Array) -> float:
        """The objective's first slope on the way to `goal`, with |w| taken along its chord."""
        smooth = self.gradient + 2 * penalty.l2 * self.penalised * self.w
        corner = (np.abs(goal) - np.abs(self.w)) @ self.penalised
        return float(smooth @ (goal - self.w) + penalty.l1 * corner)

    def _move(self, penalty: ElasticNet, goal: Array) -> bool:
        """Go toward `goal` while the objective falls, and say whether it was reached."""
        move, score_move = goal - self.w, np.zeros(self.scores.shape)
        for step, out in zip(self._in_full(move), np.atleast_2d(score_move), strict=True):
            add_rows(self.columns, step.nonzero()[0], step, out)
        first, weighted = self._descent(penalty, goal), (score_move * self.shares).ravel()
        bend = 2 * penalty.l2 * float(move**2 @ self.penalised)

        def probe(share: float) -> tuple[float, Array]:
            slopes = self.loss.slope(self.scores + share * score_move, self.targets)
            change = np.einsum("i,i", (slopes - self.slopes).ravel(), weighted)
            return first + float(change) + share * bend, slopes

        share, slopes = line_search(probe, first, EPS * self.slope_size**2)
        self.w = goal if share == 1 else self.w + share * move
        self.scores, self.iterations = self.scores + share * score_move, self.iterations + 1
        self._arrive(slopes)
        if share < 0.5:
            self.damping, self.waste = min(1.0, 10 * self.damping), math.inf
        elif share == 1:
            self.damping = max(LEAST_DAMPING, self.damping / 10)
        return share == 1

    def _in_full(self, values: Array) -> Array:
        """Values of the working set among zeros, with shape (classes, columns)."""
        full = np.zeros(len(self.spreads))
        full[self.working] = values
        return full.reshape(-1, len(self.columns))

    def _by_fista(self, penalty: ElasticNet, tolerance: float) -> bool:
        floor, allowed = self._limits(penalty, tolerance)
        factors, positive, w, limit = map(
            self._in_full, (self.penalised, 1.0 * self.positive, self.w, floor + allowed / 30)
        )
        state = factors, positive > 0, self.offset, w, limit
        targets = np.atleast_2d(self.targets)
        w, converged = fista(self.columns, targets, self.shares, self.loss, penalty, *state)
        self.w, self.scores = w.ravel()[self.working], (w @ self.columns).reshape(self.scores.shape)
        self.scores += self.offset
        self._arrive(self.loss.slope(self.scores, self.targets))
        return converged


def line_search(
    probe: Callable[[float], tuple[float, Array]], first: float, negligible: float
) -> tuple[float, Array]:
    """The share of a step to take, and what `probe` gave with the objective's slope there.

    Slopes decide, because near the minimum they keep digits that the objective's values lose.
    """
    rise, result = probe(1.0)
    # The objective is convex, so its slopes halfway and at the end bound its change from above.
    if rise <= negligible or first >= 0 or rise + probe(0.5)[0] <= 0:
        return 1.0, result
    low, high = 0.0, 1.0
    for _ in range(100):
        share = (low + high) / 2 if low else high / 4
        rise, result = probe(share)
        if 0.05 * first <= rise <= 0:
            break
        low, high = (share, high) if rise < 0 else (low, share)
    return share, result
