"""Call a student's function: quietly, and with an eye on who does the work."""

import linecache
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from .exercise import Answer, Wrong

_CORE = __name__.rsplit(".", 2)[0] + "."
READY_MADE = (
    *(_CORE, "descentlab.", "optax.", "torch.optim."),
    *("sklearn.linear_model.", "sklearn.model_selection.", "scipy.special._logsumexp.softmax"),
)
"""How the names of functions begin that would do the exercise for the student."""
_GIVEN = (f"{_CORE}exercises.descents.gradient", f"{_CORE}wording.")
"""What runs when an answer calls the `gradient` that it was given."""


@contextmanager
def quietly() -> Iterator[None]:
    """An answer is called dozens of times, so what it prints would bury the result."""
    with (
        Path(os.devnull).open("w", encoding="utf-8", errors="replace") as nowhere,
        redirect_stdout(nowhere),
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield


def watched(answer: Answer) -> Answer:
    """`answer`, but wrong if ready-made code runs. That sees through aliases and helpers."""

    def call(*arguments: Any) -> Any:
        borrowed: list[str] = []

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "call" and not borrowed:
                name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"
                if name.startswith(READY_MADE) and not name.startswith(_GIVEN):
                    borrowed.append(name)

        before = sys.getprofile(), threading.getprofile()
        sys.setprofile(watch)
        threading.setprofile(watch)
        try:
            returned = answer(*arguments)
            if isinstance(returned, Iterator):  # Its work is still to come.
                returned = list(islice(returned, 1000))
        finally:
            sys.setprofile(before[0])
            threading.setprofile(before[1])
        if borrowed:
            library = "descentlab" if borrowed[0].startswith(_CORE) else borrowed[0].split(".")[0]
            raise Wrong(f"It calls {library} to do the work, which earns no mark. Write your own.")
        if returned is None:
            raise Wrong("It returns None. End it with a return statement.")
        return returned

    return call


def failure(error: BaseException) -> str:
    """The error, and the student's own line that led to it."""
    if isinstance(error, Wrong):
        return str(error)
    words = f"{type(error).__name__}: {error}".removesuffix(": ").rstrip(".")
    frames = [
        (frame, line)
        for frame, line in walk_tb(error.__traceback__)
        if not str(frame.f_globals.get("__name__")).startswith(_CORE)
    ]
    if "truth value of an array" in words:  # NumPy's own advice, any() or all(), would mislead.
        words = "ValueError: if and max take one number, not an array. Try np.where or np.maximum"
    if not frames:
        return f"{words}."
    frame, line = [each for each in frames if each[0].f_globals is frames[0][0].f_globals][-1]
    code = linecache.getline(frame.f_code.co_filename, line).strip()
    return f"Line {line}{f', `{code[:100]}`,' * bool(code)} raises {words[:300]}."
