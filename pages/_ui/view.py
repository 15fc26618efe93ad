"""The shape of every lesson: ask, compute, show."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import InputError
from core.charts import Picture

from . import address, controls, guide, presenting
from .caching import computed
from .charts import draw
from .controls import Preset
from .player import draw_player
from .predictions import Prediction, ask_predictions
from .scripts import Readings, view_script
from .source import show_code
from .text import plain
from .uploads import uploaded

Settings = TypeVar("Settings", bound=Hashable)
Result = TypeVar("Result")

NO_UPLOAD = (
    "This link was made with an uploaded table, and a table is never part of a link. This is the "
    "view's usual data instead. Upload the table under **Your data**, then come back."
)
UNSUITED = "Your table does not suit this view, so this is the view's usual data instead."


@dataclass(frozen=True)
class View(Generic[Settings, Result]):
    question: str
    """The title."""
    ask: Callable[[], Settings]
    """Draws the controls and returns frozen settings."""
    compute: Callable[[Settings], Result]
    """An experiment from `core.experiments`."""
    verdict: Callable[[Result], str | Sequence[str]]
    """A sentence in Markdown on what happened in this run, or one for each of its frames."""
    picture: Callable[[Result], Picture]
    """The charts and their clock."""
    explain: Callable[[Result], None]
    """The formulas with the settings filled in, and a few lines on how to read the picture."""
    sources: Callable[[Result], Sequence[Any]]
    """The functions and classes of `core` that "Show the code" prints."""
    presets: Mapping[str, Preset] = field(default_factory=dict)
    predictions: Sequence[Prediction[Result]] = ()
    extra: Callable[[Result], None] | None = None
    """Draws any table or button that goes beneath the picture."""
    readings: Readings[Result] | None = None
    """The numbers of the verdict by name, which the view's script prints."""
    script: Callable[[Result], str] | None = None
    """A script of its own, in place of calls to `compute`, `readings` and `picture`."""


def show_views(package: str, modules: Mapping[str, str]) -> None:
    """Show the chosen view: `modules` maps its label to the module that holds its `VIEW`."""
    heading = st.container(horizontal=True, vertical_alignment="center", gap="small")
    title = heading.container(width="stretch", key="title")
    with heading:
        label = guide.choose_view(list(modules))
    view: View[Any, Any] = import_module(f"{package}.{modules[label]}").VIEW
    title.title(view.question, anchor=False)
    guide.signpost()
    _show(view)


def _show(view: View[Settings, Result]) -> None:
    side, stage = st.columns([1, 3.7], gap="medium")
    try:
        with side, st.container(key="controls", gap="small"):
            offer_presets(view.presets)
            settings = view.ask()
        asked = address.here().query
        address.publish()
        with stage:
            if any(controls.YOUR_TABLE in asked[key] for key in asked.keys() - address.here().used):
                st.info(UNSUITED if uploaded() else NO_UPLOAD, icon=":material/table:")
            verdict = st.container(key="verdict")
            with verdict:
                result = computed(view.compute, settings)
    except InputError as error:
        address.publish(whole=True)  # The controls after the fault were not read.
        stage.error(plain(str(error)), icon=":material/error:")
        return
    if isinstance(sentences := view.verdict(result), str):
        verdict.markdown(sentences)
    else:
        show_sentences(verdict, sentences)
    with stage:
        show_picture(view.picture(result))
        if presenting.screen().alone:
            return
        if view.extra:
            view.extra(result)

    notes, questions = st.columns([3, 2], gap="large")
    with notes:
        st.header("What is going on", anchor=False)
        view.explain(result)
        guide.next_link("next-again", named=True)
    if view.predictions:
        with questions:
            ask_predictions(
                view.predictions,
                lambda preset: computed(view.compute, controls.settings_of(view.ask, preset)),
            )
    show_code(lambda: view_script(view, settings, result), view.sources(result))


def show_sentences(verdict: DeltaGenerator, sentences: Sequence[str]) -> None:
    """One for each frame, of which the player shows one.

    The box has no room until the style sheet, which hides the others, has loaded and gives it some.
    """
    verdict.container(key="sentences", height=1, border=False).markdown("\n\n".join(sentences))


def show_picture(picture: Picture, *, autoplay: bool = False) -> None:
    if picture.clock:
        draw_player(picture.clock, autoplay=autoplay)
    shown = presenting.screen()
    if shown.alone:  # A full fit takes the place of a first answer, but cannot take its key.
        with st.container(key="next-picture" if shown.picture else "picture"):
            draw(presenting.cut_down(picture))
    else:
        draw(picture)
    shown.picture = picture


def offer_presets(presets: Mapping[str, Preset]) -> None:
    if not presets:
        return
    with (
        presenting.place("presets", "Try this"),
        st.container(key="presets", horizontal=True, gap="xxsmall", vertical_alignment="center"),
    ):
        st.caption("Try this", width="content")
        for name, preset in presets.items():
            st.button(name, on_click=controls.loader(preset))
