"""Small helpers for the sentences of a report. Sentences are plain text, never markup."""

import difflib
import json
from collections.abc import Iterable, Sequence

from ..checks import InputError


def printable(text: str, longest: int = 60) -> str:
    """`text` on one short line, with nothing in it that a terminal would obey."""
    shown = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text[: longest + 1])
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"


def quoted(text: str) -> str:
    return f'"{printable(" ".join(text.split()))}"'


def listed(items: Sequence[str], most: int = 5) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [*items] if len(items) <= most + 1 else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else shown[0]


def named(names: Iterable[str], most: int = 5) -> str:
    return listed([quoted(name) for name in names], most)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """Three digits, without an exponent where people would write none.

    >>> figure(12345.678), figure(0.0123456), figure(-0.0)
    ('12,346', '0.0123', '0')
    """
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def nearest(name: str, columns: Sequence[str]) -> str | None:
    by_lower_case = {column.lower(): column for column in columns}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def check_column(name: str, columns: Sequence[str]) -> None:
    """Refuse a name that is not among `columns`, and suggest the nearest."""
    if name not in columns:
        guess = nearest(name, columns)
        mend = f"Did you mean {quoted(guess)}?" if guess else f"The table has {named(columns, 12)}."
        raise InputError(f"There is no column {quoted(name)}. {mend}")
