"""Small helpers for the sentences of a report. Sentences are plain text, never markup."""

import difflib
import json
import re
from collections.abc import Iterable, Mapping, Sequence

from ..checks import InputError
from ..wording import listed


def printable(text: str, longest: int = 60) -> str:
    """`text` on one short line, with nothing in it that a terminal would obey."""
    shown = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text[: longest + 1])
    return shown if len(shown) <= longest else shown[: longest - 1] + "…"


def quoted(text: str) -> str:
    return f'"{printable(" ".join(text[:200].split()))}"'


def named(names: Iterable[str], most: int = 5) -> str:
    return listed([quoted(name) for name in names], most)


def respelt(message: str, spellings: Mapping[str, str]) -> str:
    """A message names an option as Python does, in backticks. A page or a command has its own."""
    return re.sub(r"`(\w+)`", lambda name: spellings.get(name[1], name[0]), message)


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
