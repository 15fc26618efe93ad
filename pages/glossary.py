import streamlit as st

from pages._ui.course import LESSONS
from pages._ui.glossary import TERMS
from pages._ui.router import link, main
from pages._ui.text import plain


def page() -> None:
    st.title("Glossary", anchor=False)
    with st.container(key="terms"):
        for term in TERMS:
            with st.container(key=f"term-{term.anchor}", gap=None):
                st.subheader(term.name, anchor=term.anchor)
                st.markdown(plain(term.meaning))
                st.page_link(
                    link(term.page),
                    label=f"See it in {LESSONS[term.page]}: {term.view}",
                    query_params={"view": term.view},
                )


if __name__ == "__main__":
    main()
