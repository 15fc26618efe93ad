"""Write a formula's tree as LaTeX, with no more brackets than it needs."""

from .expression import Expression, Node

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_COMMANDS = {"atan": r"\arctan", "log": r"\ln"}
_COMMANDS |= {name: rf"\operatorname{{{name}}}" for name in ("sign", "sech")}


def latex(f: Expression) -> str:
    return _write(f)[0]


def _bracketed(f: Expression, binding: int, leading: bool = False) -> str:
    """f, in brackets if it binds too loosely for its place or would put two signs in a row."""
    text, binds = _write(f)
    clash = text.startswith("-") and not leading
    return rf"\left({text}\right)" if binds < binding or clash else text


def _write(f: Expression) -> tuple[str, int]:
    """The LaTeX, and how tightly it binds."""
    if isinstance(f, str):
        return (r"\pi" if f == "pi" else f), _ATOM
    if not isinstance(f, Node):
        digits, _, exponent = f"{f:.7g}".replace("inf", r"\infty").partition("e")
        return (
            (rf"{digits} \cdot 10^{{{int(exponent)}}}", _PRODUCT) if exponent else (digits, _ATOM)
        )
    a, b = f.operands[0], f.operands[-1]
    match f.op:
        case "+" | "-":
            return f"{latex(a)} {f.op} {_bracketed(b, _SUM if f.op == '+' else _PRODUCT)}", _SUM
        case "*" if a == -1:
            return f"-{_bracketed(b, _PRODUCT)}", _PRODUCT
        case "*":
            right = _bracketed(b, _PRODUCT)
            dot = r"\cdot " if right[0].isdigit() or right.startswith(r"\frac") else ""
            return f"{_bracketed(a, _PRODUCT, leading=True)} {dot}{right}", _PRODUCT
        case "/":
            return rf"\frac{{{latex(a)}}}{{{latex(b)}}}", _POWER
        case "^":
            return f"{_bracketed(a, _ATOM)}^{{{latex(b)}}}", _POWER
        case "exp":
            return f"e^{{{latex(a)}}}", _POWER
        case "sqrt":
            return rf"\sqrt{{{latex(a)}}}", _POWER
        case "cbrt":
            return rf"\sqrt[3]{{{latex(a)}}}", _POWER
        case "abs":
            return rf"\left|{latex(a)}\right|", _ATOM
        case ">":
            return rf"\left[{latex(a)} > {latex(b)}\right]", _ATOM
    name = _COMMANDS.get(f.op, "\\" + f.op)
    return rf"{name}\!\left({', '.join(map(latex, f.operands))}\right)", _ATOM
