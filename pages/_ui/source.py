"""Show the code: the real source from `core`, and a script that repeats the run."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st


def show_code(script: Callable[[], str], sources: Sequence[Any]) -> None:
    fold = st.expander("Show the code", icon=":material/code:", key="_code", on_change="rerun")
    if not fold.open:
        return
    code = script()
    with fold:
        st.caption(
            "This prints the numbers and draws the picture, wherever `descentlab` is installed."
        )
        st.code(code, wrap_lines=True, height=600 if code.count("\n") > 80 else "content")
        st.download_button("Download the script", code, "run.py", on_click="ignore")
        st.caption("The source that did the work:")
        st.code("\n\n".join(inspect.getsource(source) for source in dict.fromkeys(sources)))
