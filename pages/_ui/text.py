"""Numbers and names in Markdown and LaTeX."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core import ElasticNet
from core.wording import number, scientific


def tex(value: float, digits: int = 3) -> str:
    """A number for LaTeX."""
    mantissa, exponent = scientific(value, digits)
    mantissa = mantissa.replace(",", "{,}").replace("inf", r"\infty")
    return mantissa if exponent is None else rf"{mantissa} \cdot 10^{{{exponent}}}"


def place(point: Iterable[float]) -> str:
    """w = 1, or (1, 0). What is left of a coordinate on its way to 0 is not worth printing."""
    parts = [number(round(float(c), 4), 3 if abs(c) < 10 else 4) for c in point]
    return f"w\u00a0=\u00a0{parts[0]}" if len(parts) == 1 else f"({', '.join(parts)})"


def setting(name: str, value: float, digits: int = 3) -> str:
    """λ = 0.1, or Step 3."""
    return f"{name}{' =' if len(name) == 1 else ''} {number(value, digits)}"


def penalty_tex(regularizer: ElasticNet, l1: str = r"\sum |w|", l2: str = r"\sum w^2") -> str:
    """What the regularizer adds to a loss, in LaTeX, each part behind its plus sign."""
    parts = (regularizer.l1, l1), (regularizer.l2, l2)
    return "".join(rf" + {tex(strength)}\, {size}" for strength, size in parts if strength)


def error_name(classes: Sequence[str]) -> str:
    """What a table's usual loss is called on an axis."""
    return "Log loss" if classes else "Squared error"


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """A Markdown table, with a column for each key."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(map(str, row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def plain(text: str) -> str:
    """A user's text, escaped so that Markdown shows it as it is."""
    # Streamlit finds links, :icons: and arrows after unescaping, so a word joiner breaks those up.
    unlinked = re.sub(
        r"([:@]|(?<=www)\.|[-<>](?=[-=>]))", "\\1\u2060", " ".join(text.split()), flags=re.I
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)
