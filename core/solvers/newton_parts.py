"""The arithmetic of a proximal Newton step: its first guess, its length and its verdict."""

import math
from collections.abc import Callable

import numpy as np

from ..checks import EPS, Array, Flags
from ..compiling import FAST, kernel
from .active_set import least_slope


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


@kernel(fastmath=FAST, allocates=False)
def weigh(slopes: Array, shares: Array, direction: Array, out: Array) -> tuple[float, float]:
    """Set `out` to slopes × shares. Return its product with `direction`, before and after."""
    before = after = 0.0
    for k in range(len(out)):
        for i in range(np.uintp(len(shares))):
            cell = np.uintp(k * len(shares)) + i
            before += out[k, i] * direction[cell]
            out[k, i] = weighted = slopes[cell] * shares[i]
            after += weighted * direction[cell]
    return before, after


@kernel(allocates=False)
def extrapolate(
    a: float, w_a: Array, g_a: Array, b: float, w_b: Array, g_b: Array,
    c: float, w_c: Array, g_c: Array, x: float, is_straight: bool, w: Array, g: Array,
) -> None:  # fmt: skip
    """The parabola through three knots, at λ = x. If the first is infinitely far, it is a line."""
    if not is_straight:
        a, b, c, x = math.log(a), math.log(b), math.log(c), math.log(x)
    near, far = (x - c) / (c - b), (x - c) * (x - b) / (c - a)
    near, far = near + far / (c - b), far / (b - a)
    for j in range(len(w)):
        w[j] = w_c[j] + near * (w_c[j] - w_b[j]) - far * (w_b[j] - w_a[j])
        g[j] = g_c[j] + near * (g_c[j] - g_b[j]) - far * (g_b[j] - g_a[j])


@kernel(allocates=False)
def chord(
    w: Array, goal: Array, gradient: Array, lam: float, spread: Array, l1: float, factors: Array
) -> tuple[float, float, bool]:
    """The objective's first slope on the way to `goal`, with |w| taken along its chord.

    With it come the penalty's curvature on that way, and whether the goal dwarfs w.
    """
    first = bend = excess = 0.0
    for j in range(len(w)):
        move, ridge = goal[j] - w[j], 2 * lam * (1 - l1) * factors[j]
        first += (gradient[j] + ridge * w[j]) * move
        first += lam * l1 * factors[j] * (abs(goal[j]) - abs(w[j]))
        bend += ridge * move * move
        excess += spread[j] * (abs(goal[j]) - 1e3 * abs(w[j]))
    return first, bend, excess > 0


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
    w: Array, gradient: Array, spread: Array, lam: float, l1: float, factors: Array,
    positive: Flags, curvature: float, floor: float, tolerance: float, scale: float,
) -> tuple[float, bool, float, float]:  # fmt: skip
    """Four verdicts on the slopes of loss plus penalty.

    They are the worst as a multiple of what is accepted; whether all are rounding error; how much
    they could hide, if any passes only as rounding error; and what they promise one by one.
    """
    for j in range(len(w)):
        floor += 64 * EPS * curvature * spread[j] * abs(w[j])
    allowed = allowed_slope(w, lam, l1, factors, tolerance)
    allowed_per_spread = 2 * math.sqrt(tolerance * scale * curvature)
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
