"""The player: one clock for all of a view's charts, which runs in the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike, NDArray

from . import address
from .text import number

_HTML, _CSS, _JS = (
    Path(__file__).with_suffix(kind).read_text(encoding="utf-8")
    for kind in (".html", ".css", ".js")
)


@dataclass(frozen=True, eq=False)
class Clock:
    """What a view's frames stand for, such as the step or λ at each."""

    name: str
    values: NDArray[np.float64]

    @property
    def frames(self) -> NDArray[np.int64]:
        return np.arange(len(self.values))


def player(
    name: str,
    values: ArrayLike,
    *,
    labels: Sequence[str] | None = None,
    rest: int = -1,
    autoplay: bool = False,
    key: str | None = None,
) -> Clock:
    """Draw the player for one frame per value. A new run opens on frame `rest`."""
    clock = Clock(name, np.asarray(values, dtype=float))
    labels = labels or [f"{name} {number(value)}" for value in clock.values.tolist()]
    # Components belong to a runtime, not to this module, so each run registers it.
    component = st.components.v2.component("player", html=_HTML, css=_CSS, js=_JS)
    here = address.here()
    place = here.place
    data = {
        "name": name,
        "labels": labels,
        "rest": int(rest) % len(labels),
        "run": f"{here.page} {sorted(here.used.items())} {len(labels)} {rest}",
        "autoplay": autoplay or here.cause == "prediction",
        "isEcho": here.cause == "player",
    }

    def stopped() -> None:
        if key and (value := st.session_state["player"].get("stop")) is not None:
            address.go({key: float(f"{value:.6g}")}, cause="player", place=place)

    if key:
        data |= {"key": key, "values": clock.values.tolist()}
    component(data=data, key="player", on_stop_change=stopped)
    return clock
