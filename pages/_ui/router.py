"""The list of pages, and the one function that shows whichever the URL names."""

from functools import cache, partial
from importlib import import_module
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from . import address, hosting, presenting, warmup
from .course import LESSONS
from .toolbar import answer_toolbar, draw_toolbar

PAGES = LESSONS | {"glossary": "Glossary"}


def _show(name: str) -> None:
    import_module(f"pages.{name}").page()  # Imported late, so a page loads only what it needs.


def link(name: str) -> StreamlitPage:
    return st.Page(partial(_show, name), title=PAGES[name], url_path=name)


@cache
def _styles(*sheets: str) -> str:
    """In one piece, since Streamlit sends a large message only once."""
    texts = (Path(__file__).with_name(sheet).read_text(encoding="utf-8") for sheet in sheets)
    return f"<style>{''.join(texts)}</style>"


def main() -> None:
    home = partial(_show, "home")
    page = st.navigation(
        [
            st.Page(home, title="Descent Lab", url_path="start", default=True),
            st.Page(home, title="Descent Lab", url_path="home", visibility="hidden"),
            *map(link, PAGES),
        ],
        position="top",
    )
    title = f"{page.title} · Descent Lab" if page.url_path in PAGES else page.title
    st.set_page_config(title, Path(__file__).with_name("icon.svg"), layout="wide")
    st.html(_styles("style.css", "guide.css"))
    hosting.share_the_machine()
    with address.visiting(page.url_path):
        draw_toolbar(mode := presenting.mode())
        with presenting.showing(mode) as shown:
            if shown.alone:
                st.html(_styles("presenting.css"))
            page.run()
        address.publish()
        answer_toolbar(shown)
    warmup.compile_in_background()
