"""The compiled loop of proximal Newton: predict the next fit, then correct it by steps.

It sees weights and gradients alone. For anything that needs the rows or the loss, it yields a
request and waits: this is *reverse communication*, and one compiled loop serves every loss.
"""

import math
from collections.abc import Iterator

from ..checks import EPS, Array, Flags
from ..compiling import kernel
from .active_set import Factorised, follow, least_slope, restart
from .penalty import Penalty

GRADIENT, HESSIAN, PASSES, LINE_SEARCH, REACHED, FAILED = range(6)  # What the loop yields.
# Places in the `state` that it shares with its caller:
TOLERANCE, MOST_STEPS, IS_STRAIGHT = 0, 1, 2  # The fit that is asked for.
SCALE, CURVATURE, FLOOR, HIDDEN = 3, 4, 5, 6  # See `optimality`.
BY_PASSES, SETTLED = 7, 8  # Whether passes find the steps, and whether they came to rest.
WASTE, PATIENCE = 9, 10  # The steps spent on an old Hessian, and how many a new one costs.
DAMPING, LANDED = 11, 12  # Whether the last step was taken in full.
PRECISION = 0.05  # The share of a Newton step that may be left undone.


@kernel(allocates=False)
def newton_steps(
    state: Array, points: Array, knots: Array, lams: Array, model: Factorised, penalty: Penalty,
    spread: Array, flags: Flags,
) -> Iterator[int]:  # fmt: skip
    """Solve at the last of `lams`, yield REACHED or FAILED, and go on to whichever λ is then there.

    `points` holds three pairs of weights and gradient: the fit, the start of its last step, and
    the goal of the next. `knots` holds those of the last three fits, at the other three `lams`.
    """
    now, start, goal = points[0], points[1], points[2]
    while True:
        lam, verdict, previous, worst = lams[3], FAILED, math.inf, math.inf
        state[LANDED], state[SETTLED] = True, False
        guessed = _extrapolate(knots, lams, lam, state[BY_PASSES] > 0, state[IS_STRAIGHT] > 0, goal)
        for step in range(-guessed, int(state[MOST_STEPS])):  # Step −1 goes to the guess.
            is_small = at_floor = False
            if step >= 0:
                previous = worst
                worst, at_floor, state[HIDDEN], promise = optimality(
                    now, lam, spread, penalty, state
                )
                is_small = promise <= state[TOLERANCE] * state[SCALE]
                _copy(now, goal)

            if not state[BY_PASSES]:
                # Renew the Hessian once further steps have cost about as much as that would.
                waste = 1 if worst < previous / 4 else 3
                state[WASTE] += waste * (step >= 0 and worst > 1)
                if state[WASTE] > state[PATIENCE]:
                    yield HESSIAN
                _copy(goal, start)
                follow(model, penalty, start[0], start[1], lams[3:], PRECISION, goal[:1], flags)
                fall, _, is_far, drops = chord(start[0], goal[0], start[1], lam, spread, penalty)
                if is_far:  # A flat model's minimum: its rounding error would hide the next one.
                    restart(model, start[0])
                # The fall is twice the gain that the model foresees, as its Hessian may be old.
                is_small = -fall <= state[TOLERANCE] * state[SCALE] or at_floor
                # Part of a step can leave a tiny weight where the minimum has an exact zero.
                if worst <= 1 and is_small and (state[LANDED] or not drops):
                    verdict = REACHED
                    break
                state[WASTE] += waste * (worst <= 1)
            elif step >= 0:
                if at_floor or (state[LANDED] and state[SETTLED] and is_small and worst <= 1):
                    verdict = REACHED
                    break
                yield PASSES
            else:
                for j in range(len(spread)):
                    if goal[0, j] * now[0, j] <= 0 and (penalty.l1 or penalty.positive[j]):
                        goal[0, j] = 0.0

            _copy(now, start)
            _copy(goal, now)
            yield GRADIENT
            first, bend, _, _ = chord(start[0], goal[0], start[1], lam, spread, penalty)
            last = chord(start[0], goal[0], now[1], lam, spread, penalty)[0] + bend
            # Along a path, the slope at the goal may have risen to this share of the first's fall.
            trust = 1.0 if step < 0 else 0.3 * (step < 2 and lams[0] < math.inf)
            state[LANDED] = True
            is_too_far = first < 0 and not last <= EPS * state[SCALE] - trust * first
            if is_too_far or (step < 0 and not first < 0):
                yield LINE_SEARCH
            state[DAMPING] /= 10 if state[LANDED] else 1

        if verdict == REACHED:
            for k in range(2 * (lam < lams[2])):
                lams[k] = lams[k + 1]
                _copy(knots[k + 1], knots[k])
            lams[2] = lam
            _copy(now, knots[2])
        yield verdict


@kernel(allocates=False)
def _copy(point: Array, out: Array) -> None:
    for j in range(point.shape[1]):
        out[0, j], out[1, j] = point[0, j], point[1, j]


@kernel(allocates=False)
def _extrapolate(
    knots: Array, lams: Array, x: float, as_line: bool, is_straight: bool, out: Array
) -> int:
    """Extend the parabola through the knots to λ = x, along log λ, and return 1 if they allow it.

    A Hessian then adds what a smooth curve cannot foresee: the weights that enter and leave. Passes
    leave errors that only a line does not magnify. That is a parabola from infinitely far away.
    """
    a, b, c = math.inf if as_line else lams[0], lams[1], lams[2]
    if not (b < math.inf and c / x > 1 and c / x < (a / b) ** 2 and c / x < (b / c) ** 2):
        return 0
    if not is_straight:
        a, b, c, x = math.log(a), math.log(b), math.log(c), math.log(x)
    near, far = (x - c) / (c - b), (x - c) * (x - b) / (c - a)
    near, far = near + far / (c - b), far / (b - a)
    for k in range(2):
        for j in range(out.shape[1]):
            at_a, at_b, at_c = knots[0, k, j], knots[1, k, j], knots[2, k, j]
            out[k, j] = at_c + near * (at_c - at_b) - far * (at_b - at_a)
    return 1


@kernel(allocates=False)
def chord(
    w: Array, goal: Array, gradient: Array, lam: float, spread: Array, penalty: Penalty
) -> tuple[float, float, bool, bool]:
    """The objective's slope from w to `goal` under this gradient, with |w| taken along its chord.

    With it come the penalty's curvature on that way, and whether the goal dwarfs w or drops one.
    """
    slope = bend = excess = 0.0
    drops = False
    for j in range(len(w)):
        move, ridge = goal[j] - w[j], 2 * lam * (1 - penalty.l1) * penalty.factors[j]
        slope += (gradient[j] + ridge * w[j]) * move
        slope += lam * penalty.l1 * penalty.factors[j] * (abs(goal[j]) - abs(w[j]))
        bend += ridge * move * move
        excess += spread[j] * (abs(goal[j]) - 1e3 * abs(w[j]))
        drops |= (goal[j] == 0) & (w[j] != 0)
    return slope, bend, excess > 0, drops


@kernel(inline=True, allocates=False)
def allowed_slope(w: Array, lam: float, l1: float, factors: Array, tolerance: float) -> float:
    """The slope to accept: a share of the penalty's steepest."""
    largest = 0.0
    for j in range(len(w)):
        if abs(w[j]) * factors[j] > largest:
            largest = abs(w[j]) * factors[j]
    return 55 * math.sqrt(tolerance) * lam * (l1 + 2 * (1 - l1) * largest)


@kernel(allocates=False)
def optimality(
    point: Array, lam: float, spread: Array, penalty: Penalty, state: Array
) -> tuple[float, bool, float, float]:
    """Four verdicts on the slopes of loss plus penalty.

    They are the worst as a multiple of what is accepted; whether all are rounding error; how much
    they could hide, if any passes only as rounding error; and what they promise one by one.
    """
    w, gradient, (l1, factors, positive) = point[0], point[1], penalty
    tolerance, curvature, floor = state[TOLERANCE], state[CURVATURE], state[FLOOR]
    for j in range(len(w)):
        floor += 64 * EPS * curvature * spread[j] * abs(w[j])
    allowed = allowed_slope(w, lam, l1, factors, tolerance)
    allowed_per_spread = 2 * math.sqrt(tolerance * state[SCALE] * curvature)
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
