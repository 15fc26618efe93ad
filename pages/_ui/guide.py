"""Finding the way: the choice of view, what to look for, and Back and Next on the main path."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from . import address, controls
from .course import PATH, SHARED, Stop
from .glossary import linked
from .router import link

# Streamlit scrolls to the top for another page, but not for another view of the same page.
_TO_TOP = """export default function ({ parentElement }) {
  const link = (parentElement.host ?? parentElement).closest(".st-key-next-again");
  link.onclick = () => link.closest('[data-testid="stMain"]').scrollTo(0, 0);
}"""


def choose_view(labels: Sequence[str]) -> str:
    """The main path's views show side by side, and the others wait behind "Go further"."""
    here = address.here()
    forgets = () if here.page in SHARED else controls.EVERYTHING
    here.view = controls.played(address.VIEW, labels[0], labels)
    main = [stop.view for stop in PATH if stop.page == here.page]
    if len(shown := list(dict.fromkeys([*main, here.view]))) > 1:
        options = {"label_visibility": "collapsed", "wrap": True, "forgets": forgets}
        controls.choice("View", address.VIEW, labels[0], shown, **options)
    if further := [label for label in labels if label not in main]:
        key = f"further-{here.page}"
        st.menu_button(
            "Go further",
            further,
            key=key,
            on_click=lambda: address.go({address.VIEW: st.session_state[key]}, forgets),
        )
    return here.view


def stop_link(stop: Stop, label: str, **options: Any) -> None:
    here = address.here()
    kept = here.query if stop.page == here.page and here.page in SHARED else {}
    st.page_link(link(stop.page), label=label, query_params={**kept, **stop.query}, **options)


def _place_on_path() -> int | None:
    stops = [(stop.page, stop.view) for stop in PATH]
    place = address.here().place
    return stops.index(place) if place in stops else None


def signpost() -> None:
    """What to look for, between Back and Next. Off the main path, the way back to it."""
    at = _place_on_path()
    with st.container(key="signpost", horizontal=True, vertical_alignment="center", gap="small"):
        if at is None:
            stop = next(stop for stop in PATH if stop.page == address.here().page)
            st.markdown(":gray[This view goes further than the main path.]", width="stretch")
            stop_link(stop, f"Back to the main path: {stop.topic}", icon=":material/undo:")
            return
        place = f":gray[{at + 1}\u00a0of\u00a0{len(PATH)}]"
        st.markdown(f"{place} **Look for this.** {linked(PATH[at].look_for)}", width="stretch")
        if at:
            stop_link(PATH[at - 1], "Back", icon=":material/arrow_back:")
        next_link("next")


def next_link(key: str, *, named: bool = False) -> None:
    if (at := _place_on_path()) is not None and at + 1 < len(PATH):
        with st.container(key=key, width="content", gap=None):
            label = f"Next: {PATH[at + 1].topic}" if named else "Next"
            stop_link(PATH[at + 1], label, icon=":material/arrow_forward:", icon_position="right")
            if named:
                st.components.v2.component("to_top", js=_TO_TOP)()
