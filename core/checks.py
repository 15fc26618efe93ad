"""Argument checks. Every refusal is an `InputError` that names the cause and the mend."""

import math
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = Any
"""A float or an array of floats: the formulas are elementwise, so they take either."""

T = TypeVar("T")

EPS = float(np.finfo(np.float64).eps)


class InputError(ValueError):
    """An argument, a formula or a file that cannot be used as it is."""


def check_number(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
    at_most: float = math.inf,
) -> float:
    """Return `value` as a float, if it is a finite number within the bounds."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if above < number < below and at_least <= number <= at_most:
            return number
    bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    wanted = " and".join(f" {word} {x:g}" for word, x in bounds.items() if math.isfinite(x))
    raise InputError(f"{name} must be a finite number{wanted}, but it is {value!r}.")


def check_count(name: str, value: object, *, at_least: int = 1, at_most: float = math.inf) -> int:
    """Return `value` as an int, if it is a whole number within the bounds."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if at_least <= count <= at_most:
            return count
    wanted = f"of {at_least} or more" if at_most == math.inf else f"from {at_least} to {at_most:,}"
    raise InputError(f"{name} must be a whole number {wanted}, but it is {value!r}.")


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, but it is {value!r}.")
    return bool(value)


def check_kind(name: str, value: object, kind: type[T], example: str) -> T:
    """Return `value`, if it is an instance of `kind`."""
    if not isinstance(value, kind):
        raise InputError(f"{name} must be an object such as {example}, but it is {value!r}.")
    return value
