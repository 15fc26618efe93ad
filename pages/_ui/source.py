"""Show the code: the real source from `core`, and a script that prints the run's numbers."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from .scripts import Readings, script_text


def show_code(
    experiment: Callable[..., Any],
    settings: Any,
    sources: Sequence[Any],
    script: Callable[[], str] | None,
    readings: Readings[Any] | None = None,
) -> None:
    fold = st.expander("Show the code", icon=":material/code:", key="_code", on_change="rerun")
    if not fold.open:
        return
    code = script_text(experiment, settings, readings, script() if script else None)
    with fold:
        st.caption("This prints the numbers above, wherever `descentlab` is installed.")
        st.code(code, wrap_lines=True, height=600 if code.count("\n") > 80 else "content")
        st.download_button("Download the script", code, "run.py", on_click="ignore")
        st.caption("The source that did the work:")
        st.code("\n\n".join(inspect.getsource(source) for source in dict.fromkeys(sources)))
