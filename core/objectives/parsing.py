"""Read a formula as students type it. The text is never handed to Python.

sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*         so 2x and (x-1)(y+1) multiply
signed  = ("+" | "-")* power
power   = atom ("^" signed | superscript)?
atom    = number | name | function "(" sum ("," sum)* ")" | "(" sum ")" | "|" sum "|"
"""

import math
import re
from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple, NoReturn

from ..checks import InputError
from .expression import CONSTANTS, FUNCTIONS, VARIABLES, Expression, Node, node

MAX_LENGTH = 300
MAX_DEPTH = 40

_SPELLINGS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∙∗", "*"),
    **{"**": "^", "÷": "/", "π": "pi", "√": "sqrt", "∛": "cbrt", "ln": "log", "arctan": "atan"},
}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")
_NAMES = "|".join(sorted([*FUNCTIONS, *CONSTANTS, *VARIABLES, "ln", "arctan"], key=len)[::-1])
_HEAD = re.compile(r"\s*[a-z]+\s*(\([xyz,\s]*\))?\s*=", re.IGNORECASE)
_TOKEN = re.compile(
    r"(?P<number>([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-−+]?[0-9]+)?)|(?P<word>[a-zA-Z]+)"
    r"|(?P<superscript>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|(?P<symbol>\*\*|\S)"
)


class FormulaError(InputError):
    """A formula that cannot be read. `pointer` is the text with a caret under the fault."""

    def __init__(self, reason: str, text: str, place: int) -> None:
        super().__init__(reason, text, place)
        self.reason = f"At character {place + 1}: {reason}"
        self.pointer = "".join(c if c.isprintable() else " " for c in text) + f"\n{' ' * place}^"

    def __str__(self) -> str:
        return f"{self.reason}\n{self.pointer}"


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def parse(text: str) -> tuple[Expression, int]:
    """The formula's tree, and how many of x, y, z it needs."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH}.")
    parser = _Parser(text)
    needed = max(
        (VARIABLES.index(t.text) + 1 for t in parser.ahead if t.text in VARIABLES), default=0
    )
    tree = parser.sum()
    parser.expect("", "an operator")
    return tree, needed


def _tokens(text: str) -> Iterator[_Token]:
    head = _HEAD.match(text)
    for match in _TOKEN.finditer(text, head.end() if head else 0):
        found, place = match.group().lower(), match.start()
        if match.lastgroup != "word":
            yield _Token(
                str(match.lastgroup), _SPELLINGS.get(found, found.translate(_PLAIN)), place
            )
            continue
        names = list(re.finditer(_NAMES, found))  # So xy is x times y.
        if "".join(name.group() for name in names) != found:
            known = ", ".join([*VARIABLES, *CONSTANTS, *FUNCTIONS])
            raise FormulaError(f"'{match.group()}' is unknown. Use {known}.", text, place)
        for name in names:
            yield _Token("word", _SPELLINGS.get(name.group(), name.group()), place + name.start())
    yield _Token("end", "", len(text))


class _Parser:
    """One method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.ahead = list(_tokens(text))[::-1]
        self.open: list[str] = []
        self.depths: dict[Expression, int] = {}

    @property
    def next(self) -> _Token:
        return self.ahead[-1]

    def take(self, *symbols: str) -> str | None:
        return self.ahead.pop().text if self.next.text in symbols else None

    def fail(self, reason: str) -> NoReturn:
        raise FormulaError(reason, self.text, self.next.place)

    def missing(self, wanted: str) -> NoReturn:
        found = f"'{self.next.text}'" if self.next.text else "the end"
        hint = " Write * for a product or ^ for a power." if self.next.kind == "number" else ""
        self.fail(f"expected {wanted}, but found {found}.{hint}")

    def expect(self, symbol: str, wanted: str) -> None:
        if self.take(symbol) is None:
            self.missing(wanted)

    def build(self, op: str, *operands: Expression) -> Node:
        built = node(op, *operands)
        self.depths[built] = 1 + max(self.depths.get(operand, 0) for operand in operands)
        self.check_depth(self.depths[built])
        return built

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self.fail(f"more than {MAX_DEPTH} operations are nested or chained. Simplify it.")

    def sum(self) -> Expression:
        total = self.product()
        while op := self.take("+", "-"):
            total = self.build(op, total, self.product())
        return total

    def product(self) -> Expression:
        total = self.signed()
        while op := self.take("*", "/") or ("*" if self.starts_factor() else None):
            total = self.build(op, total, self.signed())
        return total

    def starts_factor(self) -> bool:
        """Numbers do not: x2 could mean 2x or x², so it is refused."""
        if self.next.text == "|":
            return self.open[-1:] != ["|"]
        return self.next.text in (*_CLOSERS, *VARIABLES, *CONSTANTS, *FUNCTIONS)

    def signed(self) -> Expression:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        f = self.power()
        if negative:
            return -f if isinstance(f, float) else self.build("*", -1.0, f)
        return f

    def power(self) -> Expression:
        base = self.atom()
        if self.next.kind == "superscript":
            return self.build("^", base, self.number())
        return self.build("^", base, self.signed()) if self.take("^") else base

    def number(self) -> float:
        if not math.isfinite(float(self.next.text)):
            self.fail("this number is too large.")
        return float(self.ahead.pop().text)

    def atom(self) -> Expression:
        if self.next.kind == "number":
            return self.number()
        if name := self.take(*VARIABLES, *CONSTANTS):
            return name
        if name := self.take("min", "max"):
            return reduce(partial(self.build, name), self.bracket(name, several=True))
        if name := self.take(*FUNCTIONS):
            return self.build(name, *self.bracket(name))
        if self.next.text not in _CLOSERS:
            self.missing("a number, a variable or a bracket")
        return self.bracket()[0]

    def bracket(self, function: str = "", several: bool = False) -> list[Expression]:
        opener = self.take(*_CLOSERS)
        if opener is None:
            self.fail(f"{function} needs brackets straight after it, as in {function}(x).")
        self.open.append(opener)
        self.check_depth(len(self.open))
        parts = [self.sum()]
        if several:
            self.expect(",", f"a comma, as in {function}(x, y)")
            parts.append(self.sum())
            while self.take(","):
                parts.append(self.sum())
        self.expect(_CLOSERS[self.open.pop()], f"'{_CLOSERS[opener]}'")
        return [self.build("abs", part) for part in parts] if opener == "|" else parts
