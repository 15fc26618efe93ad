"""The list of pages, and the one function that shows whichever the URL names."""

from functools import partial
from importlib import import_module
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from . import address, hosting, warmup
from .course import LESSONS

PAGES = LESSONS | {"glossary": "Glossary"}


def _show(name: str) -> None:
    import_module(f"pages.{name}").page()  # Imported late, so a page loads only what it needs.


def link(name: str) -> StreamlitPage:
    return st.Page(partial(_show, name), title=PAGES[name], url_path=name)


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
    for sheet in "style.css", "guide.css":
        st.html(Path(__file__).with_name(sheet))
    hosting.share_the_machine()
    with address.visiting(page.url_path):
        page.run()
    warmup.compile_in_background()
