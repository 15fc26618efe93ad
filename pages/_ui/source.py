"""Show the code: the real source from `core`, and a script that reproduces the run."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import streamlit as st

from core.datasets import Dataset, load


def show_code(
    experiment: Callable[..., Any],
    settings: Any,
    sources: Sequence[Any],
    script: Callable[[], str] | None,
) -> None:
    fold = st.expander("Show the code", icon=":material/code:", key="_code", on_change="rerun")
    if not fold.open:
        return
    code = script() if script else _call(experiment, settings)
    with fold:
        st.caption(
            "This reproduces the run from a checkout. Once installed, `core` is `descentlab.core`."
        )
        st.code(code, wrap_lines=True)
        st.download_button("Download the script", code, "run.py", on_click="ignore")
        st.caption("The source that did the work:")
        st.code("\n\n".join(inspect.getsource(source) for source in dict.fromkeys(sources)))


def _call(experiment: Callable[..., Any], settings: Any) -> str:
    imports = sorted(
        {f"from {n.__module__} import {n.__name__}" for n in _names(settings)}
        | {f"from {experiment.__module__} import {experiment.__name__}"}
    )
    values = "".join(f"    {f.name}={getattr(settings, f.name)!r},\n" for f in fields(settings))
    return "\n".join(
        [
            *imports,
            f"\nsettings = {type(settings).__name__}(\n{values})",
            f"result = {experiment.__name__}(settings)\n",
        ]
    )


def _names(value: Any) -> Iterator[Any]:
    """The classes and functions that `repr(value)` mentions."""
    if isinstance(value, Dataset):
        yield load
    elif is_dataclass(value):
        yield type(value)
        for part in fields(value):
            yield from _names(getattr(value, part.name))
    elif isinstance(value, tuple):
        for item in value:
            yield from _names(item)
