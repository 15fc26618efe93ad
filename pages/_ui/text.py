"""Numbers and names, written the same way on every page."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core import Regularizer

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _parts(value: float, digits: int) -> tuple[str, int | None]:
    """The digits, and a power of ten if the number is too large or small to go without."""
    rounded = float(f"{value:.{digits}g}") + 0.0  # Adding 0 turns −0 into 0.
    if 10**digits <= abs(rounded) < 1e6:
        return f"{value:,.0f}", None
    mantissa, _, exponent = f"{rounded:.{digits}g}".partition("e")
    return mantissa, int(exponent) if exponent else None


def number(value: float, digits: int = 3) -> str:
    """A number for a sentence: 0.0123, 1,234 or 1.2×10⁻⁷."""
    mantissa, exponent = _parts(value, digits)
    if exponent is not None:
        factor = "" if mantissa == "1" else f"{mantissa}×"
        mantissa = f"{factor}10{str(exponent).translate(_SUPERSCRIPT)}"
    return mantissa.replace("-", "−").replace("inf", "∞")


def tex(value: float, digits: int = 3) -> str:
    """The same number for LaTeX."""
    mantissa, exponent = _parts(value, digits)
    mantissa = mantissa.replace(",", "{,}").replace("inf", r"\infty")
    return mantissa if exponent is None else rf"{mantissa} \cdot 10^{{{exponent}}}"


def place(point: Iterable[float]) -> str:
    """x = 1, or (1, 0). What is left of a coordinate on its way to 0 is not worth printing."""
    parts = [number(round(float(c), 4), 3 if abs(c) < 10 else 4) for c in point]
    return f"x\u00a0=\u00a0{parts[0]}" if len(parts) == 1 else f"({', '.join(parts)})"


def setting(name: str, value: float, digits: int = 3) -> str:
    """λ = 0.1, or Step 3."""
    return f"{name}{' =' if len(name) == 1 else ''} {number(value, digits)}"


def penalty_tex(regularizer: Regularizer, l1: str = r"\sum |w|", l2: str = r"\sum w^2") -> str:
    """What the regularizer adds to a loss, in LaTeX, each part behind its plus sign."""
    parts = (regularizer.l1, l1), (regularizer.l2, l2)
    return "".join(rf" + {tex(strength)}\, {size}" for strength, size in parts if strength)


def error_name(classes: Sequence[str]) -> str:
    """What a table's usual loss is called on an axis."""
    return "Log loss" if classes else "Squared error"


def count(n: int, noun: str) -> str:
    """1 step, 1,000 steps."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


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
