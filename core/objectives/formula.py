"""A typed function of x, y and z, with exact derivatives."""

from collections.abc import Callable
from itertools import product

import numpy as np

from ..checks import Array, InputError, Values, check_kind
from .base import Objective
from .expression import VARIABLES, Expression, derivative, evaluator
from .latex import latex
from .parsing import parse


class Formula(Objective):
    r"""A function of x, y and z, which are the weights in that order.

    >>> f = Formula("f(x, y) = (x − 1)² + 3xy")
    >>> f.gradient(np.array([2.0, 1.0]))
    array([5., 6.])
    >>> f.latex("y")
    '3 x'
    """

    def __init__(self, text: str) -> None:
        self.text = check_kind("The formula", text, str, '"x^2 + y^2"')
        self._tree, self.variables = parse(text)
        self._evaluators: dict[tuple[int, int], Callable[[Values], list[Values]]] = {}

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
        with np.errstate(all="ignore"):  # Outside the domain the answer is NaN.
            return self._derivatives(0, np.asarray(w, dtype=np.float64))[0]

    def gradient(self, w: Array) -> Array:
        return self._derivatives(1, w)

    def hessian(self, w: Array) -> Array:
        return self._derivatives(2, w).reshape(len(w), *w.shape)

    def penalty_mask(self, size: int) -> Array:
        self._check_size(size)
        return np.ones(size)

    def _check_size(self, size: int) -> None:
        if size < self.variables:
            raise InputError(
                f"The formula uses {VARIABLES[self.variables - 1]}, so it needs a start of "
                f"{self.variables} numbers, not {size}."
            )
        if size > len(VARIABLES):
            raise InputError(f"A formula has only x, y and z, but the start has {size} numbers.")

    def _derivative(self, by: str) -> Expression:
        f = self._tree
        for variable in by:
            f = derivative(f, variable)
        return f

    def _derivatives(self, order: int, w: Array) -> Array:
        """Every partial derivative of that order at w, stacked on the first axis."""
        key = order, len(w)
        if key not in self._evaluators:
            self._check_size(len(w))
            wanted = product(VARIABLES[: len(w)], repeat=order)
            self._evaluators[key] = evaluator(
                [self._derivative("".join(by)) for by in wanted], len(w)
            )
        parts = self._evaluators[key](w)
        if w.ndim == 1:
            return np.array(parts)
        stacked = np.empty((len(parts), *w.shape[1:]))
        for i, part in enumerate(parts):  # A constant part has no axis for the runs yet.
            stacked[i] = part
        return stacked
