"""Formulas as trees: how to differentiate one, and how to evaluate it.

A typed formula is never simplified, because that can widen its domain: sqrt(x)^2 is not x.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..checks import Array, Values
from . import wide

VARIABLES = ("x", "y", "z")
CONSTANTS = {"pi": np.pi, "e": np.e}
FUNCTIONS: dict[str, Callable[..., Values]] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "atan": np.arctan,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
}
_OPERATIONS: dict[str, Callable[..., Values]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "sign": np.sign,
    "sech": lambda a: 2 * np.exp(-abs(a)) / (1 + np.exp(-2 * abs(a))),
    ">": lambda a, b: np.heaviside(a - b, 0.5),
    **FUNCTIONS,
}
# On a single point, Python's own floats are several times faster than NumPy's.
_ON_FLOATS = _OPERATIONS | {"^": math.pow, "abs": abs, "sech": lambda a: 1 / math.cosh(a)}
_ON_FLOATS |= {name: getattr(math, name) for name in FUNCTIONS if hasattr(math, name)}
_WIDE = {name: wide.operation(name, apply) for name, apply in _OPERATIONS.items()}


@dataclass(frozen=True, eq=False)
class Node:
    """An operation on one or two operands."""

    op: str
    operands: tuple["Expression", ...]
    # Kept so that shared branches stay shared: copied, a Hessian would grow with the cube.
    derivatives: dict[str, "Expression"] = field(default_factory=dict, repr=False)


Expression: TypeAlias = Node | float | str
"""An operation, a number, or the name of a variable or a constant."""


def node(op: str, *operands: Expression) -> Node:
    return Node(op, operands)


def derivative(f: Expression, variable: str) -> Expression:
    """The chain rule: add up, over the operands, outer derivative times inner derivative."""
    if not isinstance(f, Node):
        return 1.0 if f == variable else 0.0
    if variable not in f.derivatives:
        total: Expression = 0.0
        for operand, outer in zip(f.operands, _outer_derivatives(f), strict=True):
            total = _add(total, _times(outer, derivative(operand, variable)))
        f.derivatives[variable] = total
    return f.derivatives[variable]


def _outer_derivatives(f: Node) -> tuple[Expression, ...]:
    """The derivative of an operation by each of its operands."""
    a, b = f.operands[0], f.operands[-1]
    match f.op:
        case "+":
            return 1.0, 1.0
        case "-":
            return 1.0, -1.0
        case "*":
            return b, a
        case "/" if isinstance(b, float) and b != 0:
            return 1 / b, 0.0
        case "/":
            return node("/", 1.0, b), _times(-1.0, node("/", a, _power(b, 2.0)))
        case "^":
            by_exponent = f if a == "e" else _times(f, node("log", a))
            return _times(b, _power(a, _add(b, -1.0))), by_exponent
        case "sin":
            return (node("cos", a),)
        case "cos":
            return (_times(-1.0, node("sin", a)),)
        case "tan":
            return (_add(1.0, _power(f, 2.0)),)
        case "tanh":
            return (_power(node("sech", a), 2.0),)  # 1 − tanh² would round to 0 in the tails.
        case "sech":
            return (_times(-1.0, _times(f, node("tanh", a))),)
        case "atan":
            return (node("/", 1.0, _add(1.0, _power(a, 2.0))),)
        case "exp":
            return (f,)
        case "log":
            return (node("/", 1.0, a),)
        case "sqrt":
            return (node("/", 1.0, _times(2.0, f)),)
        case "cbrt":
            return (node("/", 1.0, _times(3.0, _power(f, 2.0))),)
        case "abs":
            return (node("sign", a),)
        case "min":
            return node(">", b, a), node(">", a, b)
        case "max":
            return node(">", a, b), node(">", b, a)
    return (0.0,) * len(f.operands)  # A sign or a comparison is flat wherever it has a slope.


# The builders below tidy as they go, so a derivative reads as a person would write it.


def _split(f: Expression) -> tuple[float, Expression]:
    """f as a leading number times the rest."""
    match f:
        case float():
            return f, 1.0
        case Node("*", (float(number), rest)):
            return number, rest
    return 1.0, f


def _add(a: Expression, b: Expression) -> Expression:
    if isinstance(a, float) and isinstance(b, float):
        return a + b
    if a == 0 or b == 0:
        return b if a == 0 else a
    number, rest = _split(b)
    return node("-", a, _times(-number, rest)) if number < 0 else node("+", a, b)


def _times(a: Expression, b: Expression) -> Expression:
    (m, a), (n, b) = _split(a), _split(b)
    if m == 0 or n == 0:
        return 0.0
    match a, b:
        case (1.0, rest) | (rest, 1.0):
            pass
        case (Node("/", (1.0, below)), above) | (above, Node("/", (1.0, below))):
            rest = node("/", above, below)
        case _:
            rest = node("*", b, a) if isinstance(b, str) else node("*", a, b)
    if rest == 1:
        return m * n
    return rest if m * n == 1 else node("*", m * n, rest)


def _power(base: Expression, exponent: Expression) -> Expression:
    return 1.0 if exponent == 0 else base if exponent == 1 else node("^", base, exponent)


class Tape:
    """Evaluates `outputs` as functions of the first `size` variables, each operation once."""

    def __init__(self, outputs: Sequence[Expression], size: int) -> None:
        leaves: dict[float | str, int] = {name: i for i, name in enumerate(VARIABLES[:size])}
        places: dict[Node, int] = {}
        operations: dict[tuple[str, int, int | None], int] = {}
        blank: list[Values] = [0.0] * size

        def place(f: Expression) -> int:
            if not isinstance(f, Node):
                if leaves.setdefault(f, len(blank)) == len(blank):
                    blank.append(CONSTANTS[f] if isinstance(f, str) else f)
                return leaves[f]
            if f not in places:
                a, *b = map(place, f.operands)
                places[f] = operations.setdefault((f.op, a, b[0] if b else None), len(blank))
                if places[f] == len(blank):
                    blank.append(0.0)
            return places[f]

        self.results = [place(f) for f in outputs]
        self.pick = operator.itemgetter(*self.results)
        self.rest, self.scalars = blank[size:], list(map(np.float64, blank[size:]))
        self.on_floats, self.on_arrays, self.on_wide = (
            [(out, table[op], a, b) for (op, a, b), out in operations.items()]
            for table in (_ON_FLOATS, _OPERATIONS, _WIDE)
        )

    def at(self, w: Array, at_corner: Callable[[Array], Array] | None = None) -> Array:
        """The outputs along the first axis. `at_corner` stands in where a slope is 0 / 0."""
        try:
            if w.ndim > 1:
                return self._stacked(_play_strictly(self.on_arrays, [*w, *self.scalars]), w)
            values = _play(self.on_floats, w.tolist() + self.rest)
            if math.isfinite(sum(values)):
                return np.array(self.pick(values), ndmin=1)
        except (ArithmeticError, ValueError):
            pass
        return self._carefully(w.reshape(len(w), -1), at_corner).reshape(-1, *w.shape[1:])

    @np.errstate(over="ignore", divide="ignore", invalid="ignore")
    def _carefully(self, w: Array, at_corner: Callable[[Array], Array] | None) -> Array:
        """The outputs where a step on the way is not finite. What stays inf or NaN ends a run."""
        values = _play(self.on_arrays, [*w, *self.scalars])
        outputs = self._stacked(values, w)
        # Weights beyond 1e30 have run away, and are not worth a second look.
        again = (np.abs(w) < 1e30).all(axis=0) & ~np.isfinite(sum(values))
        if again.any():
            w = w[:, again]
            values = _play(self.on_wide, [wide.widen(x) for x in [*w, *self.rest]])
            mended = self._stacked({i: wide.narrow(values[i]) for i in self.results}, w)
            mended = np.where(np.isnan(mended), outputs[:, again], mended)
            if at_corner and np.isnan(mended).any():
                mended = np.where(np.isnan(mended), at_corner(w), mended)
            outputs[:, again] = mended
        return outputs

    def _stacked(self, values: Any, w: Array) -> Array:
        outputs = np.empty((len(self.results), *w.shape[1:]))
        for row, i in enumerate(self.results):  # A constant has no axis for the runs yet.
            outputs[row] = values[i]
        return outputs


def _play(tape: list[Any], values: list[Any]) -> list[Any]:
    for out, apply, a, b in tape:
        values[out] = apply(values[a]) if b is None else apply(values[a], values[b])
    return values


_play_strictly = np.errstate(over="raise", divide="raise", invalid="raise")(_play)
