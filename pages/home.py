import streamlit as st

from core.experiments.race import race
from core.experiments.race.track import Track
from pages._race.race import map_picture
from pages._ui.caching import computed
from pages._ui.router import COURSE, link, main
from pages._ui.view import show_picture


def page() -> None:
    st.title("Descent Lab", anchor=False)
    st.markdown(
        "See how models learn, why they overfit and what cures it, then fit an honest one to your"
        " own table."
    )
    stage, course = st.columns([3, 2], gap="large")
    with stage:
        result = computed(race.run, race.Settings(Track(steps=200)))
        show_picture(map_picture(result), autoplay=True)
        st.caption(
            "Learning is a search for the lowest point of a landscape. Six methods set out from"
            " the ring for the cross, and each can feel only the slope where it stands."
        )
    with course, st.container(key="course", gap=None):
        st.header("The course, in order", anchor=False)
        for place, (name, lesson) in enumerate(COURSE.items(), start=1):
            st.page_link(
                link(name),
                label=f"**{place}. {lesson.title}**  \n{lesson.summary}",
                width="stretch",
            )


if __name__ == "__main__":
    main()
