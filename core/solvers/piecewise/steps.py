"""The compiled steps of the simplex method. `simplex.py` explains its terms and edges."""

import math
from typing import NamedTuple

import numpy as np

from ...checks import Array, Indices
from ...compiling import FAST, kernel
from ...design.products import add_rows
from .lines import Lines, add_line, dot_line

FREE = -1
ROUNDING = 1e-13


class Terms(NamedTuple):
    """The rows, then the weights. `sides` is 1 above a term's corner, −1 below and 0 if held."""

    errors: Array
    sides: Array
    low: Array
    high: Array


@kernel(fastmath=FAST)
def take_steps(
    columns: Lines,
    rows: Lines,
    y: Array,
    terms: Terms,
    l2: Array,
    bend: float,
    w: Array,
    edges: Array,
    held: Indices,
    slopes: Array,
    few: int,
) -> int:
    """Take steps until no edge leads down, and count them. `slopes` gets every term's multiplier.

    The L2 penalty's Hessian is `bend` × `l2`. Steps choose among a `few` steep edges until none of
    them leads down, and the others then catch up in one pass: this is *multiple pricing*.
    """
    errors, sides, low, high = terms
    count, size = len(y), len(w)
    linear, gradient, direction = np.zeros(size), np.empty(size), np.empty(size)
    along, products, falls = np.empty(size), np.empty(size), np.empty(size)
    listed, moved = edges[:few], np.zeros(size)
    rates, reach = np.empty(len(errors)), np.empty(len(errors))
    near = np.empty(len(errors), np.intp)

    _measure(columns, y, w, edges, held, errors)
    for t in range(len(errors)):
        slopes[t] = 0.0 if sides[t] == 0 else high[t] if sides[t] > 0 else low[t]
    for j in range(size):
        linear[j] = dot_line(columns, j, slopes) + slopes[count + j]

    steps, guess, noise = 0, 1.0, 0.0
    while True:
        for j in range(size):
            gradient[j] = linear[j] + bend * l2[j] * w[j]
        if steps % 32 == 0:
            total = 0.0
            for t in range(len(errors)):
                total += abs(slopes[t]) + (
                    bend * l2[t - count] * abs(w[t - count]) if t >= count else 0
                )
            noise = max(noise, ROUNDING * total)
        edge, side, slope = _steepest_edge(terms, listed, held, gradient, noise, along, falls)
        if few < size and (slope == 0 or steps == 0):
            _catch_up(rows, edges, held, few, moved, products, near)
            _steepest_edge(terms, edges, held, gradient, noise, along, falls)
            _shortlist(edges, held, few, falls)
            edge, side, slope = _steepest_edge(terms, listed, held, gradient, noise, along, falls)
        if slope == 0 or steps > 50 * len(errors) + 1000:
            break
        steps += 1

        direction[:] = 0
        for e in range(few):
            if e == edge or (edge == FREE and held[e] == FREE):
                _add(side if e == edge else -along[e], edges[e], direction)
        curvature, length = 0.0, _dot(direction, direction)
        for j in range(size):
            curvature += l2[j] * direction[j] ** 2
        _image(columns, direction, rates)
        stop, step, crossed = _line_search(
            terms,
            rates,
            slope,
            bend * curvature,
            10 * ROUNDING * math.sqrt(length),
            guess,
            reach,
            near,
        )
        if step == math.inf:  # Only rounding error can lead down for ever.
            break
        guess = 2 * step if step else guess
        _add(step, rates, errors)
        _add(step, direction, w)
        for k in range(crossed):
            _set_side(rows, terms, near[k], -sides[near[k]], slopes, linear)

        if edge != FREE:
            _set_side(rows, terms, held[edge], side, slopes, linear)
            if stop == FREE or _is_curved(l2, direction, length):
                _free(edges, held, edge, l2, gradient, products)
                edge = FREE
        if stop != FREE:
            for e in range(few):
                products[e] = _rate(rows, stop, edges, e)
            edge = _gather(edges, held, products, direction) if edge == FREE else edge
            _pivot(listed, edge, products)
            held[edge], errors[stop], moved[edge] = stop, 0.0, 1.0
            _set_side(rows, terms, stop, 0.0, slopes, linear)
            if stop >= count:
                for e in range(few):
                    edges[e, stop - count] = e == edge
                w[stop - count] = 0.0

    _catch_up(rows, edges, held, few, moved, products, near)
    for _ in range(2):  # The held terms' multipliers cancel the gradient. Twice, for their digits.
        for j in range(size):
            gradient[j] = dot_line(columns, j, slopes) + slopes[count + j] + bend * l2[j] * w[j]
        for e, t in enumerate(held):
            if t != FREE:
                slopes[t] = min(max(slopes[t] - _dot(edges[e], gradient), low[t]), high[t])
    _measure(columns, y, w, edges, held, errors)
    return steps


@kernel(fastmath=FAST, inline=True, allocates=False)
def _rate(rows: Lines, t: int, edges: Array, e: int) -> float:
    """How fast a term moves along an edge."""
    count = len(rows.starts) - 1
    return dot_line(rows, t, edges[e]) if t < count else edges[e, t - count]


@kernel(fastmath=FAST, allocates=False)
def _catch_up(
    rows: Lines, edges: Array, held: Indices, few: int, moved: Array, times: Array, order: Indices
) -> None:
    """Make the unlisted edges keep still the terms that the `moved` edges now hold."""
    count = 0
    for e in range(few):
        order[count] = e
        count, moved[e] = count + int(moved[e]), 0.0
    for e in range(few, len(edges)):
        for k in range(count):
            times[k] = -_rate(rows, held[order[k]], edges, e)
        add_rows(edges, order, times[:count], edges[e])


@kernel(allocates=False)
def _shortlist(edges: Array, held: Indices, few: int, falls: Array) -> None:
    """Bring the steepest edges to the front."""
    for e in range(few):
        best = e
        for other in range(e, len(edges)):
            best = other if falls[other] > falls[best] else best
        held[e], held[best], falls[e], falls[best] = held[best], held[e], falls[best], falls[e]
        for j in range(len(edges)):
            edges[e, j], edges[best, j] = edges[best, j], edges[e, j]


@kernel(fastmath=FAST, allocates=False)
def _steepest_edge(
    terms: Terms, edges: Array, held: Indices, gradient: Array, noise: float, along: Array,
    falls: Array,
) -> tuple[int, float, float]:  # fmt: skip
    """An edge, its side and the slope that way. FREE, for a Newton step, comes before any other.

    `along` gets the gradient's product with each edge, and `falls` how steeply that leads down.
    """
    best, side, slope, steepest, newton, off = FREE, 0.0, 0.0, 0.0, 0.0, False
    for e in range(len(edges)):
        product = length = 0.0
        for j in range(len(gradient)):
            product += edges[e, j] * gradient[j]
            length += edges[e, j] * edges[e, j]
        along[e], t = product, held[e]
        if t == FREE:
            newton -= product**2
            off |= abs(product) > noise * math.sqrt(length)
            continue
        up, down = product + terms.high[t], -product - terms.low[t]
        falls[e] = fall = -min(up, down) / math.sqrt(length)
        if fall > max(steepest, noise):
            best, side, slope, steepest = e, 1.0 if up < down else -1.0, min(up, down), fall
    return (FREE, 0.0, newton) if off else (best, side, slope)


@kernel(fastmath=FAST, allocates=False)
def _line_search(
    terms: Terms,
    rates: Array,
    slope: float,
    curvature: float,
    least_rate: float,
    guess: float,
    reach: Array,
    near: Indices,
) -> tuple[int, float, int]:
    """The term that stops a step or FREE, the step's length, and how many of `near` it crosses.

    Each corner that is crossed adds to the slope, so the stop is a weighted median. It is found by
    quickselect, among the corners within a distance that grows from `guess`.
    """
    errors, sides, low, high = terms
    ahead = 0.0
    for t in range(len(rates)):
        closing = sides[t] * rates[t] < -least_rate
        reach[t] = max(-errors[t] / rates[t], 0.0) if closing else math.inf
        ahead += abs(rates[t]) * (high[t] - low[t]) if closing else 0.0
    enough = -(1 - 1e-10) * slope  # Rounding error must not carry a step across a flat stretch.
    if ahead < enough and not curvature:
        return FREE, math.inf, 0
    while guess < 1e300:
        gain = curvature * guess
        for t in range(len(rates)):
            gain += abs(rates[t]) * (high[t] - low[t]) if reach[t] <= guess else 0.0
        if gain >= enough:
            break
        guess *= 4
    last = 0
    for t in range(len(rates)):
        if reach[t] <= guess:
            near[last] = t
            last += 1

    first, passed = 0, 0.0
    while first < last:
        middle = (first + last) // 2
        pivot, near[middle] = near[middle], near[last - 1]
        split, gain = first, 0.0
        for k in range(first, last - 1):
            t = near[k]
            if reach[t] < reach[pivot] or (reach[t] == reach[pivot] and t < pivot):
                near[k], near[split] = near[split], t
                split += 1
                gain += abs(rates[t]) * (high[t] - low[t])
        near[last - 1] = near[split]
        near[split] = pivot
        before = passed + gain + curvature * reach[pivot]
        jump = abs(rates[pivot]) * (high[pivot] - low[pivot])
        if before >= enough:
            last = split
        elif before + jump >= enough:
            return pivot, reach[pivot], split
        else:
            first, passed = split + 1, passed + gain + jump
    return FREE, -(slope + passed) / curvature if curvature else math.inf, first


@kernel(fastmath=FAST, allocates=False)
def _measure(
    columns: Lines, y: Array, w: Array, edges: Array, held: Indices, errors: Array
) -> None:
    """Compute the errors afresh, and put the held rows back if they have drifted."""
    for attempt in range(3):
        _image(columns, w, errors)
        _add(-1.0, y, errors)
        drifted = False
        for e in range(len(w)):
            if 0 <= held[e] < len(y) and abs(errors[held[e]]) > ROUNDING * (1 + abs(y[held[e]])):
                drifted = True
        if not drifted or attempt == 2:
            break
        for e in range(len(w)):
            if 0 <= held[e] < len(y):
                _add(-errors[held[e]], edges[e], w)


@kernel(fastmath=FAST, allocates=False)
def _image(columns: Lines, direction: Array, rates: Array) -> None:
    """How fast each term moves along a direction."""
    count = len(rates) - len(direction)
    for t in range(count):
        rates[t] = 0.0
    for j in range(len(direction)):
        rates[count + j] = direction[j]
        if direction[j]:
            add_line(columns, j, direction[j], rates)


@kernel(allocates=False)
def _set_side(rows: Lines, terms: Terms, t: int, side: float, slopes: Array, linear: Array) -> None:
    """Put a term on one side of its corner, or in it, and bring the gradient up to date."""
    slope = 0.0 if side == 0 else terms.high[t] if side > 0 else terms.low[t]
    count = len(slopes) - len(linear)
    if t < count:
        add_line(rows, t, slope - slopes[t], linear)
    else:
        linear[t - count] += slope - slopes[t]
    terms.sides[t], slopes[t] = side, slope


@kernel(fastmath=FAST, allocates=False)
def _is_curved(l2: Array, direction: Array, length: float) -> bool:
    """Whether a direction moves a variable that has an L2 penalty, beyond rounding error."""
    total = 0.0
    for j in range(len(l2)):
        total += direction[j] ** 2 if l2[j] else 0.0
    return total > 1e-20 * length


@kernel(fastmath=FAST, allocates=False)
def _free(
    edges: Array, held: Indices, edge: int, l2: Array, normal: Array, products: Array
) -> None:
    """Give an edge a curvature of 1, and make the others conjugate to it."""
    for j in range(len(l2)):
        normal[j] = l2[j] * edges[edge, j]
    root = math.sqrt(_dot(normal, edges[edge]))
    for e in range(len(l2)):
        products[e] = _dot(normal, edges[e]) / root if held[e] != FREE else 0.0
    _pivot(edges, edge, products)
    held[edge] = FREE


@kernel(fastmath=FAST, allocates=False)
def _gather(edges: Array, held: Indices, products: Array, mirror: Array) -> int:
    """Reflect the free edges so that just one has a product with a new term, and return it."""
    chosen, total = FREE, 0.0
    for e in range(len(held)):
        if held[e] == FREE:
            total += products[e] ** 2
            chosen = e if chosen == FREE or abs(products[e]) > abs(products[chosen]) else chosen
    norm = math.copysign(math.sqrt(total), products[chosen])
    products[chosen] += norm  # The free edges' products are now Householder's vector.
    for j in range(len(mirror)):
        mirror[j] = 0.0
    for e in range(len(held)):
        if held[e] == FREE:
            _add(products[e] / (norm * products[chosen]), edges[e], mirror)
    for e in range(len(held)):
        if held[e] == FREE:
            _add(-products[e], mirror, edges[e])
            products[e] = 0.0
    products[chosen] = -norm
    return chosen


@kernel(fastmath=FAST, allocates=False)
def _pivot(edges: Array, edge: int, products: Array) -> None:
    """Given the edges' products with a vector, make that of `edge` 1 and the others 0."""
    for j in range(edges.shape[1]):
        edges[edge, j] /= products[edge]
    for e in range(len(edges)):
        if e != edge and products[e]:
            _add(-products[e], edges[edge], edges[e])


@kernel(fastmath=FAST, inline=True, allocates=False)
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@kernel(fastmath=FAST, inline=True, allocates=False)
def _add(times: float, vector: Array, out: Array) -> None:
    for j in range(len(vector)):
        out[j] += times * vector[j]
