"""One bounded cache for the results of experiments."""

import inspect
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st

from .uploads import uploaded
from .warmup import waiting_text

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")
QUICK = 0.4
"""Seconds of work that need no progress bar."""


@dataclass(frozen=True)
class _Job:
    experiment: Callable[..., Any]
    settings: Hashable
    options: dict[str, Any] = field(compare=False)
    """Further arguments, which do not change the result."""

    def run(self) -> Any:
        return self.experiment(self.settings, **self.options)


_shared = lru_cache(maxsize=48)(_Job.run)


def computed(experiment: Callable[[Settings], Result], settings: Settings) -> Result:
    """`experiment(settings)`, remembered. Visitors share the result, so never change it."""
    cache = _shared
    if uploaded():  # Nothing that could have touched an upload enters the shared cache.
        cache = st.session_state.setdefault("_results", lru_cache(maxsize=2)(_Job.run))
    with _waiting(experiment) as options:
        result: Result = cache(_Job(experiment, settings, options))
    return result


@contextmanager
def _waiting(experiment: Callable[..., Any]) -> Iterator[dict[str, Any]]:
    """A bar for an experiment that takes a `progress` function, and a spinner for any other."""
    if "progress" not in inspect.signature(experiment).parameters:
        with st.spinner(waiting_text(), show_time=True):
            yield {}
        return
    bar, began = st.empty(), time.monotonic()

    def progress(share: float) -> None:
        if time.monotonic() - began > QUICK:
            bar.progress(share, "Computing…")

    try:
        yield {"progress": progress}
    finally:
        bar.empty()
