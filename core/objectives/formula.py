"""A typed function of x, y and z, with exact derivatives."""

import re
from collections.abc import Iterable
from functools import cache, reduce
from itertools import product

import numpy as np

from ..checks import Array, InputError, Values, check_kind
from ..differences import across_corner
from .base import Objective
from .expression import VARIABLES, Expression, Tape, derivative
from .latex import latex
from .parsing import parse

_FRACTIONAL_POWER = re.compile(r"(\^|\*\*)[-\s(\[{]*\d*\s*[./]")


class Formula(Objective):
    r"""A function of x, y and z, which are the weights in that order.

    >>> f = Formula("f(x, y) = (x − 1)² + 3xy")
    >>> f.gradient(np.array([2.0, 1.0]))
    array([5., 6.])
    >>> f.latex("y")
    '3 x'
    """

    vectorised = True

    def __init__(self, text: str) -> None:
        self.text = check_kind("The formula", text, str, '"x^2 + y^2"')
        self._tree, self.variables = parse(text)
        self._tape = cache(self._new_tape)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[type["Formula"], tuple[str]]:
        return Formula, (self.text,)

    def latex(self, by: str = "") -> str:
        """The formula in LaTeX, or its derivative by each variable in `by`."""
        return latex(self._derivative(by))

    def value(self, w: Array) -> Values:
        """NaN outside the domain."""
        return self._tape(0, len(w)).at(np.asarray(w, dtype=np.float64))[0]

    def gradient(self, w: Array) -> Array:
        return self._tape(1, len(w)).at(w, self._at_corner)

    def hessian(self, w: Array) -> Array:
        return self._tape(2, len(w)).at(w).reshape(len(w), *w.shape)

    def advice(self) -> str:
        if not _FRACTIONAL_POWER.search(self.text):
            return super().advice()
        return (
            "A negative number has no fractional power: for a cube root, write cbrt(x). "
            "Otherwise move the start."
        )

    def _at_corner(self, w: Array) -> Array:
        slopes = across_corner(self._tape(1, len(w)).at, w)
        return np.where(np.isfinite(self.value(w)), slopes, np.nan)

    def _derivative(self, by: Iterable[str]) -> Expression:
        return reduce(derivative, by, self._tree)

    def _new_tape(self, order: int, size: int) -> Tape:
        """Every partial derivative of that order."""
        if size < self.variables:
            raise InputError(
                f"The formula uses {VARIABLES[self.variables - 1]}, so it needs a start of "
                f"{self.variables} numbers, not {size}."
            )
        if size > len(VARIABLES):
            raise InputError(f"A formula has only x, y and z, but the start has {size} numbers.")
        return Tape([self._derivative(by) for by in product(VARIABLES[:size], repeat=order)], size)
