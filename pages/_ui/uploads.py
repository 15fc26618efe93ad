"""The visitor's own table, which lives in their session and nowhere else."""

import streamlit as st

from core.datasets import Dataset


def offer(table: Dataset | None) -> None:
    """Offer `table` as data on the other pages, or withdraw the offer."""
    if table is not uploaded():
        st.session_state["_table"] = table
        st.session_state.pop("_results", None)


def uploaded() -> Dataset | None:
    table: Dataset | None = st.session_state.get("_table")
    return table
