"""e^z in arithmetic alone. A loop over it is vectorised, and one that calls C is not."""

import math
from typing import Any

import numpy as np
from numba import extending, types

from ..checks import Array
from ..losses import exp, log_softmax, softmax

LOG_2_HIGH, LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k × the first is exact.
TAYLOR = tuple(1 / math.factorial(power) for power in range(14))


def polynomial_exp(z: float) -> float:
    """To within 2 units in the last place, for |z| < 708: e^z = 2^k e^r, with |r| ≤ log(2) / 2."""
    z = 710.0 if z > 710 else z
    z = -708.0 if z < -708 else z
    k = np.rint(z * (1 / (LOG_2_HIGH + LOG_2_LOW)))
    r = z - k * LOG_2_HIGH - k * LOG_2_LOW  # Regrouped, it would lose digits.
    c, r2, r4 = TAYLOR, r * r, (r * r) * (r * r)
    # Estrin's scheme, whose parts need not wait for each other as Horner's do.
    low = c[2] + c[3] * r + r2 * (c[4] + c[5] * r)
    middle = c[6] + c[7] * r + r2 * (c[8] + c[9] * r)
    high = c[10] + c[11] * r + r2 * (c[12] + c[13] * r)
    # Added to 2⁵², a whole number lies in the last bits, which then move up into the exponent.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power  # type: ignore[no-any-return]


def _exp_of_each(z: Any) -> Any:
    exponents, powers = z.ravel(), np.empty(z.size)
    for i in range(z.size):
        powers[i] = exp(exponents[i])
    return powers.reshape(z.shape)


def _odds(scores: Array) -> tuple[Array, Array, Array]:
    """e^(score − top), and each column's top score and total. Numba's `max` takes no axis."""
    classes, rows = scores.shape
    room = np.zeros((classes + 2, rows))
    odds, top, total = room[:classes], room[classes], room[classes + 1]
    for k in range(classes):
        for i in range(rows):
            top[i] = max(top[i], scores[k, i]) if k else scores[k, i]
    for k in range(classes):
        for i in range(rows):
            odds[k, i] = exp(scores[k, i] - top[i])
            total[i] += odds[k, i]
    return odds, top, total


def _softmax(scores: Array) -> Array:
    odds, _, total = _odds(scores)
    for k in range(len(odds)):
        for i in range(len(total)):
            odds[k, i] /= total[i]
    return odds


def _log_softmax(scores: Array) -> Array:
    _, top, total = _odds(scores)
    return np.asarray(scores - top - np.log(total))


extending.register_jitable(forceinline=True)(_odds)
VECTORISED: dict[Any, Any] = {
    exp: lambda z: _exp_of_each if isinstance(z, types.Array) else polynomial_exp,
    softmax: lambda scores: _softmax,
    log_softmax: lambda scores: _log_softmax,
}
"""What kernels compute in place of these formulas, given the type of the argument."""
