"""A view alone on the screen, for a projector or for a frame in another page.

A page draws itself as usual. `presenting.css` then shows only its title, sentence, picture and
player, and the shelf that holds the controls which the link picks.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.charts import Picture

from . import address
from .course import LESSONS

Mode = Literal["page", "lesson", "presented", "embedded"]


@dataclass
class Screen:
    """How this run is shown, and what it has drawn so far."""

    mode: Mode
    controls: dict[str, str] = field(default_factory=dict)
    """Each control's label, by its key."""
    picture: Picture | None = None
    shelf: DeltaGenerator | None = None

    @property
    def alone(self) -> bool:
        return self.mode in ("presented", "embedded")


_screen = ContextVar[Screen]("screen")


def screen() -> Screen:
    return _screen.get(Screen("page"))


def mode() -> Mode:
    here = address.here()
    if here.page not in LESSONS:
        return "page"
    if st.context.is_embedded:
        return "embedded"
    return "presented" if here.query.get(address.PRESENT) in (["1"], ["true"]) else "lesson"


@contextmanager
def showing(mode: Mode) -> Iterator[Screen]:
    shown = Screen(mode)
    if shown.alone:
        shown.shelf = st.container(key="shelf", gap="small")
    token = _screen.set(shown)
    try:
        yield shown
    finally:
        _screen.reset(token)


def place(key: str, label: str) -> AbstractContextManager[object]:
    """Where to draw a control: on the shelf if the link picks it, and else where the page is."""
    shown, owner = screen(), key.rpartition(".")[0]
    shown.controls[key] = label if owner in label else f"{owner} {label}"
    picked = key in address.here().query.get(address.CONTROLS, ())
    return shown.shelf if shown.shelf and picked else nullcontext()


def picked_charts(picture: Picture) -> list[int]:
    """Counted from 1. A link names no chart by its title, which may quote an uploaded table."""
    words = address.here().query.get(address.CHARTS, ())
    numbers = range(1, len(picture.charts) + 1)
    return [n for n in numbers if str(n) in words] or list(numbers[: len(picture.mains)])


def cut_down(picture: Picture) -> Picture:
    """Only the picked charts, which share the whole stage whatever heights they asked for."""
    numbers = picked_charts(picture)
    charts = [replace(picture.charts[n - 1], height=None) for n in numbers]
    mains = max(1, sum(n <= len(picture.mains) for n in numbers))
    return Picture(picture.clock, charts[:mains], charts[mains:])
