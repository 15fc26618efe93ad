"""Arithmetic whose exponents cannot overflow. A number is a pair (m, e), worth m · 2^e.

log(1 + e^800) is 800, and a sigmoid's slope is never ∞ / ∞, however large the steps between.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..checks import Values

Wide: TypeAlias = tuple[Values, Values]
LOWEST = -1e300  # The exponent of 0.


def widen(m: Values, e: Values = 0.0) -> Wide:
    m, shift = np.frexp(m)
    return m, np.where(m == 0, LOWEST, e + shift)


def narrow(a: Wide) -> Values:
    return np.ldexp(a[0], np.clip(np.nan_to_num(a[1]), -5000, 5000).astype(np.int32))


def _two_to(power: Values, sign: Values = 1.0) -> Wide:
    power = np.where(power < 1e15, np.maximum(power, LOWEST), np.nan)  # Beyond, no digit is left.
    return widen(sign * np.exp2(power - np.floor(power)), np.floor(power))


def _log2(a: Wide) -> Values:
    return np.log2(np.abs(a[0])) + a[1]


def _add(a: Wide, b: Wide, sign: float = 1.0) -> Wide:
    top = np.maximum(a[1], b[1])
    return widen(a[0] * np.exp2(a[1] - top) + sign * b[0] * np.exp2(b[1] - top), top)


def _power(a: Wide, b: Values) -> Wide:
    return _two_to(b * _log2(a), np.sign(a[0]) ** b)


def _either(a: Wide, b: Wide, side: float) -> Wide:
    gap = side * _add(a, b, -1.0)[0]
    return np.where(gap > 0, a[0], b[0]) + 0 * gap, np.where(gap > 0, a[1], b[1])


_OPERATIONS: dict[str, Callable[..., Wide]] = {
    "+": _add,
    "-": lambda a, b: _add(a, b, -1.0),
    "*": lambda a, b: widen(a[0] * b[0], a[1] + b[1]),
    "/": lambda a, b: widen(a[0] / b[0], a[1] - b[1]),
    "^": lambda a, b: _power(a, narrow(b)),
    "sqrt": lambda a: _power(a, 0.5),
    "cbrt": lambda a: _two_to(_log2(a) / 3, np.sign(a[0])),
    "exp": lambda a: _two_to(narrow(a) / np.log(2)),
    "log": lambda a: widen(np.log(a[0]) + a[1] * np.log(2)),
    "abs": lambda a: (np.abs(a[0]), a[1]),
    "min": lambda a, b: _either(a, b, -1.0),
    "max": lambda a, b: _either(a, b, 1.0),
    ">": lambda a, b: widen(np.heaviside(_add(a, b, -1.0)[0], 0.5)),
}


def operation(name: str, on_floats: Callable[..., Values]) -> Callable[..., Wide]:
    """The wide form of an operation. A bounded one, such as tanh, needs none of its own."""
    return _OPERATIONS.get(name, lambda a: widen(on_floats(narrow(a))))
