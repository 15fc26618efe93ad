from base64 import b64encode
from functools import cache
from pathlib import Path

import streamlit as st

from core.experiments.race import race
from core.experiments.race.track import Track
from pages._race.race import map_picture
from pages._ui.caching import computed
from pages._ui.course import PATH
from pages._ui.guide import stop_link
from pages._ui.router import link, main
from pages._ui.view import show_picture

PICTURES = Path(__file__).with_name("_home")
"""A picture for each stop, from `make pictures`. Drawing them live would run every lesson."""


def page() -> None:
    words, stage = st.columns([2, 3], gap="large", vertical_alignment="center")
    with words:
        st.title("Descent Lab", anchor=False)
        st.markdown(
            "See how models learn, why they overfit and what cures it. Then fit an honest model to"
            " a table of your own."
        )
        st.markdown(
            f"The course has {len(PATH)} short steps. Each is one picture that you can change. It"
            " starts with a few points and a line, and you need only school mathematics."
        )
        with st.container(key="start", width="content"):
            stop_link(
                PATH[0], "Start the course", icon=":material/arrow_forward:", icon_position="right"
            )
        st.page_link(link("your_data"), label="Or go straight to your own table")
    with stage:
        result = computed(race.run, race.Settings(Track(steps=200)))
        show_picture(map_picture(result), autoplay=True)

    st.header("The main path", anchor=False)
    st.html(_picture_styles())
    with st.container(key="path", gap="small"):
        for place, stop in enumerate(PATH, start=1):
            with st.container(key=f"stop-{place}", gap="xsmall"):
                stop_link(stop, f"**{place}.** {stop.topic}")


@cache
def _picture_styles() -> str:
    rules = (
        f".st-key-stop-{file.stem} {{ --picture: url(data:image/webp;base64,"
        f"{b64encode(file.read_bytes()).decode()}); }}"
        for file in PICTURES.glob("*.webp")
    )
    return f"<style>{' '.join(rules)}</style>"


if __name__ == "__main__":
    main()
