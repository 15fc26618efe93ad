"""e^z in arithmetic alone. A loop over it is vectorised, and one that calls C is not."""

import math
from typing import Any

import numpy as np
from numba import extending, types

LOG_2_HIGH, LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k × the first is exact.
TAYLOR = tuple(1 / math.factorial(power) for power in range(14))


def polynomial_exp(z: float) -> float:
    """To within 2 units in the last place, for |z| < 708: e^z = 2^k e^r, with |r| ≤ log(2) / 2."""
    z = 710.0 if z > 710 else z
    z = -708.0 if z < -708 else z
    k = np.rint(z * (1 / (LOG_2_HIGH + LOG_2_LOW)))
    r = z - k * LOG_2_HIGH - k * LOG_2_LOW
    c, r2, r4 = TAYLOR, r * r, (r * r) * (r * r)
    # Estrin's scheme, whose parts need not wait for each other as Horner's do.
    low = c[2] + c[3] * r + r2 * (c[4] + c[5] * r)
    middle = c[6] + c[7] * r + r2 * (c[8] + c[9] * r)
    high = c[10] + c[11] * r + r2 * (c[12] + c[13] * r)
    # Added to 2⁵², a whole number lies in the last bits, which then move up into the exponent.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return (1 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power  # type: ignore[no-any-return]


def compile_as_exp(function: Any) -> None:
    """Have kernels compute `function`, which is e^z, by the polynomial: of a number or an array."""
    options = {"forceinline": True, "fastmath": {"contract"}}  # Regrouped, r would lose digits.

    def of_each(z: Any) -> Any:
        exponents, powers = z.ravel(), np.empty(z.size)
        for i in range(z.size):
            powers[i] = function(exponents[i])
        return powers.reshape(z.shape)

    extending.overload(function, strict=False, jit_options=options)(
        lambda z: of_each if isinstance(z, types.Array) else polynomial_exp
    )
