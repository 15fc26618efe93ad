"""The shape of every lesson: ask, compute, show."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, TypeVar

import streamlit as st

from core import InputError

from . import controls
from .caching import computed
from .controls import Preset
from .predictions import Prediction, ask_predictions
from .source import show_code
from .text import plain

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")


@dataclass(frozen=True)
class View(Generic[Settings, Result]):
    question: str
    """The title."""
    ask: Callable[[], Settings]
    """Draws the controls and returns frozen settings."""
    compute: Callable[[Settings], Result]
    """An experiment from `core.experiments`."""
    verdict: Callable[[Result], str]
    """One sentence, in Markdown, on what happened in this run."""
    show: Callable[[Result], None]
    """Draws the player and the charts."""
    explain: Callable[[Result], None]
    """The formulas with the settings filled in, and a few lines on how to read the picture."""
    sources: Callable[[Result], Sequence[Any]]
    """The functions and classes of `core` that "Show the code" prints."""
    presets: Mapping[str, Preset] = field(default_factory=dict)
    predictions: Sequence[Prediction[Result]] = ()
    script: Callable[[Result], str] | None = None
    """Code that reproduces the run. By default it calls `compute` with the settings."""


def show_views(package: str, modules: Mapping[str, str], *, shared: bool = False) -> None:
    """Show the chosen view: `modules` maps its label to the module that holds its `VIEW`.

    Each view opens on its own defaults, unless the views have `shared` controls.
    """
    heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
    title = heading.container(width="stretch", key="title")
    label = next(iter(modules))
    if len(modules) > 1:
        label = heading.segmented_control(
            "View",
            list(modules),
            default=label,
            required=True,
            key="view",
            bind="query-params",
            on_change=None if shared else lambda: controls.load({}),
            label_visibility="collapsed",
            wrap=True,
        )
    view: View[Any, Any] = import_module(f"{package}.{modules[label]}").VIEW
    title.title(view.question, anchor=False)
    _show(view)


def _show(view: View[Settings, Result]) -> None:
    side, stage = st.columns([1, 3.7], gap="medium")
    try:
        with side, st.container(key="controls", gap="small"):
            offer_presets(view.presets)
            settings = view.ask()
        with stage:
            verdict = st.container(key="verdict")
            with verdict:
                result = computed(view.compute, settings)
    except InputError as error:
        stage.error(plain(str(error)), icon=":material/error:")
        return
    verdict.markdown(view.verdict(result))
    st.session_state["_run"] = hash(settings)
    with stage:
        view.show(result)

    notes, questions = st.columns([3, 2], gap="large")
    with notes:
        st.header("What is going on", anchor=False)
        view.explain(result)
    if view.predictions:
        with questions:
            ask_predictions(view.predictions, result)
    script = view.script
    show_code(view.compute, settings, view.sources(result), script and (lambda: script(result)))


def offer_presets(presets: Mapping[str, Preset]) -> None:
    if not presets:
        return
    with st.container(key="presets", horizontal=True, gap="xxsmall", vertical_alignment="center"):
        st.caption("Try this", width="content")
        for name, preset in presets.items():
            st.button(name, on_click=controls.load, args=(preset,))
