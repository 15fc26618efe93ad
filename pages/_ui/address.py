"""The page's address, which is the only home of its settings.

A run reads the address, and never a widget. An action changes the address in one piece, and so is
one entry in the browser's history. Streamlit's own binding of widgets to the URL does neither.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

import streamlit as st

T = TypeVar("T")
Query: TypeAlias = dict[str, list[str]]
Cause: TypeAlias = Literal["control", "drag", "player", "prediction"]
VIEW, PIN = "view", "pin"
DISPLAY = PRESENT, CONTROLS, CHARTS = "present", "controls", "charts"
"""These say how a view is shown, and are no part of its run."""
LASTING = (VIEW, PIN, *DISPLAY)
"""The keys that outlast a preset."""
_JS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass
class Address:
    page: str
    query: Query
    cause: Cause | None = None
    """What led here. None is the browser itself: a link, the menu, Back or a reload."""
    view: str = ""
    published: bool = False
    """Whether the browser has been told."""
    used: Query = field(default_factory=dict)
    """The part of `query` that this run's controls took, less their defaults."""
    on_screen: bool = True

    @property
    def place(self) -> tuple[str, str]:
        return self.page, self.view

    @property
    def link(self) -> Query:
        """What is on screen, once the controls have been drawn."""
        return self.used | {key: self.query[key] for key in DISPLAY if key in self.query}


# Not in the session, where a run that is cut short would leave it behind.
_elsewhere = ContextVar[Address | None]("elsewhere", default=None)


def here() -> Address:
    address: Address = _elsewhere.get() or st.session_state["_address"]
    return address


@contextmanager
def visiting(page: str) -> Iterator[None]:
    """One run of a page: at the address that an action led to, or else at the browser's."""
    last: Address | None = st.session_state.get("_address")
    if last and last.page == page and last.cause and not last.published:
        address = Address(page, last.query, last.cause, last.view)
    else:
        address = Address(page, {key: st.query_params.get_all(key) for key in st.query_params})
    st.session_state["_address"] = address
    yield
    publish()
    if last and last.published and not address.cause and last.query != address.query:
        late, right = (
            [(key, word) for key, words in query.items() for word in words]
            for query in (last.query, address.query)
        )
        st.components.v2.component("address", js=_JS)(data={"late": late, "right": right})


def publish(*, whole: bool = False) -> None:
    """Show the browser where an action led: the settings that were read, or the `whole` query."""
    address = here()
    if address.cause not in (None, "drag") and not address.published:  # A drag ends as a control.
        address.query = address.query if whole else address.link
        st.query_params.from_dict(address.query)
        address.published = True


def go(
    changes: Mapping[str, object],
    forget: Sequence[str] = (),
    *,
    cause: Cause = "control",
    place: tuple[str, str] | None = None,
) -> None:
    """From a callback: change some settings, and return those that match `forget` to default.

    A control that is still on screen from another `place` changes nothing.
    """
    last = here()
    if place in (None, last.place):
        kept = {
            key: words
            for key, words in last.query.items()
            if key in LASTING or not any(fnmatchcase(key, pattern) for pattern in forget)
        }
        query = {key: words for key, words in (kept | as_query(changes)).items() if words}
        view = str(changes.get(VIEW, last.view))
        st.session_state["_address"] = Address(last.page, query, cause, view)


def read(key: str, default: T, parse: Callable[[list[str]], T]) -> T:
    """A setting. Where `parse` raises `ValueError`, the link is damaged and `default` stands in."""
    address = here()
    try:
        value = parse(address.query[key]) if key in address.query else default
    except ValueError:
        return default
    if value != default:
        address.used[key] = spell(value)
    return value


@contextmanager
def elsewhere(query: Query) -> Iterator[None]:
    """Let controls read another address, and draw nothing."""
    token = _elsewhere.set(Address(here().page, query, on_screen=False))
    try:
        with st.container(key=f"unseen-{serial()}"):
            yield
    finally:
        _elsewhere.reset(token)


def serial() -> int:
    """A number that this visit has not had before."""
    return int(next(st.session_state.setdefault("_serials", count())))


def as_query(settings: Mapping[str, object]) -> Query:
    return {key: spell(value) for key, value in settings.items()}


def spell(value: object) -> list[str]:
    """A value as a link writes it. None is no word at all, and an empty list is one blank."""
    if isinstance(value, list | tuple):
        return [word for item in value for word in spell(item)] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    return [] if value is None else [f"{value:.12g}" if isinstance(value, float) else str(value)]
