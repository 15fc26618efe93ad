"""Compile the solvers in the background, so that they are ready before most visitors need them."""

import threading

import numpy as np
import streamlit as st

import core

DELAY = 2.0
"""Seconds in which the first visitor's page has the processor to itself."""

_started, _ready = threading.Lock(), threading.Event()


def compile_in_background() -> None:
    # Without a browser the process is a short test, which would end in the middle of a compile.
    if st.context.url and _started.acquire(blocking=False):
        timer = threading.Timer(DELAY, _compile)
        timer.daemon = True
        timer.start()


def waiting_text() -> str:
    """What to tell someone whose result is slow to come."""
    return "Computing…" if _ready.is_set() else "Just woken up: preparing the solvers, once only…"


def _compile() -> None:
    import pandas as pd

    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)), np.arange(30)
    for loss, target in (core.Squared(), y), (core.Logistic(), y % 2), (core.CrossEntropy(), y % 3):
        core.cross_validate_path(X, target, cv=2, loss=loss, warn=False)
    network = core.Network(X, y % 2, loss=core.Logistic())  # Its other losses wait for a visitor.
    core.minimize(network, network.start(), core.Adam(0.01), steps=1)
    table = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    curved = table["a"] ** 2 + table["b"] * table["c"]
    for column in curved, curved > 1:
        core.fit_table(table.assign(y=column), core.Choices("y"))
    _ready.set()
