"""The player: one clock for all of a view's charts, which runs in the browser."""

from pathlib import Path

import streamlit as st

from core.charts import Clock

from . import address

HTML, CSS, JS = (
    Path(__file__).with_suffix(kind).read_text(encoding="utf-8")
    for kind in (".html", ".css", ".js")
)


def draw_player(clock: Clock, *, autoplay: bool = False) -> None:
    """A clock that has a key writes the value at which it is stopped to the address."""
    here = address.here()
    place = here.place
    data = {
        "name": clock.name,
        "labels": clock.labels,
        "rest": clock.rest,
        "run": f"{here.page} {sorted(here.used.items())} {len(clock.labels)} {clock.rest}",
        "autoplay": autoplay or here.cause == "prediction",
        "isEcho": here.cause == "player",
    }
    if clock.key:
        data |= {"key": clock.key, "values": [float(f"{value:.6g}") for value in clock.values]}

    def stopped() -> None:
        if clock.key and (value := st.session_state["player"].get("stop")) is not None:
            address.go({clock.key: value}, cause="player", place=place)

    # Components belong to a runtime, not to this module, so each run registers it.
    component = st.components.v2.component("player", html=HTML, css=CSS, js=JS)
    component(data=data, key="player", on_stop_change=stopped)
