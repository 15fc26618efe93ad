"""The list of pages, and the one function that shows whichever the URL names."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from . import address, hosting, warmup


class Lesson(NamedTuple):
    title: str
    icon: str
    summary: str


COURSE = {
    "descent": Lesson("Descent", "trending_down", "Follow the slope, one step at a time."),
    "race": Lesson("Race", "sports_score", "Race fourteen optimizers, on your own function too."),
    "stochastic": Lesson("Stochastic", "grain", "Trade exact gradients for cheap, noisy ones."),
    "overfitting": Lesson("Overfitting", "show_chart", "Watch a model learn the noise; cure it."),
    "validation": Lesson("Validation", "fact_check", "Estimate the error on rows not yet seen."),
    "regularization": Lesson("Regularization", "adjust", "See how a penalty moves the minimum."),
    "sparsity": Lesson("Sparsity", "filter_alt", "Let L1 choose the features that matter."),
    "classification": Lesson("Classification", "category", "Turn scores into classes and odds."),
    "your_data": Lesson("Your data", "table", "Fit an honest model to a table of your own."),
}


def _show(name: str) -> None:
    import_module(f"pages.{name}").page()  # Imported late, so a page loads only what it needs.


def link(name: str) -> StreamlitPage:
    """A page of the course, for `st.page_link`."""
    title, icon, _ = COURSE[name]
    return st.Page(partial(_show, name), title=title, icon=f":material/{icon}:", url_path=name)


def main() -> None:
    home = partial(_show, "home")
    page = st.navigation(
        [
            st.Page(home, title="Descent Lab", url_path="start", default=True),
            st.Page(home, title="Descent Lab", url_path="home", visibility="hidden"),
            *(st.Page(partial(_show, n), title=COURSE[n].title, url_path=n) for n in COURSE),
        ],
        position="top",
    )
    title = f"{page.title} · Descent Lab" if page.url_path in COURSE else page.title
    st.set_page_config(title, Path(__file__).with_name("icon.svg"), layout="wide")
    st.html(Path(__file__).with_name("style.css"))
    hosting.share_the_machine()
    with address.visiting(page.url_path):
        page.run()
    warmup.compile_in_background()
