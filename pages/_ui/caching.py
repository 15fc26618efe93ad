"""One bounded cache for the results of experiments."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st

from .uploads import uploaded
from .warmup import waiting_text

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")


def _run(experiment: Callable[[Any], Any], settings: Hashable) -> Any:
    return experiment(settings)


_shared = lru_cache(maxsize=48)(_run)


def computed(experiment: Callable[[Settings], Result], settings: Settings) -> Result:
    """`experiment(settings)`, remembered. Visitors share the result, so never change it."""
    cache = _shared
    if uploaded():  # Nothing that could have touched an upload enters the shared cache.
        cache = st.session_state.setdefault("_results", lru_cache(maxsize=2)(_run))
    with st.spinner(waiting_text(), show_time=True):
        result: Result = cache(experiment, settings)
    return result
