"""The dialogs that share what is on screen, and that pick what a presentation shows."""

from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import urlencode, urlsplit

import streamlit as st

from . import address, controls, presenting
from .course import LESSONS
from .presenting import Screen
from .text import plain
from .uploads import uploaded

WIDTH, HEIGHT = 800, 600
"""The frame of an embedded view, in pixels."""
_SAVE = '<button class="save-run" data-save="{}">{}</button>'


def link(query: address.Query) -> str:
    return f"{st.context.url}?{urlencode(query, doseq=True)}".removesuffix("?")


def embed_snippet(query: address.Query) -> str:
    query = {key: words for key, words in query.items() if key != address.PRESENT}
    source = escape(link(query | {"embed": ["true"]}))
    return (
        f'<iframe src="{source}" width="{WIDTH}" height="{HEIGHT}" '
        f'title="Descent Lab: {LESSONS[address.here().page]}" style="border: 0"></iframe>'
    )


def qr_code(text: str) -> str | None:
    """An SVG image, or None if no QR code can hold `text`."""
    import segno

    try:
        code = segno.make_qr(text, error="L")
    except segno.DataOverflowError:
        return None
    return code.svg_data_uri(light="white", omitsize=True)


def share(shown: Screen) -> None:
    query = address.here().link
    url = link(query)
    picture, words = st.columns([2, 3], gap="medium")
    if code := qr_code(url):
        picture.html(f'<img class="qr" alt="A QR code of the link" src="{escape(code)}">')
    else:
        picture.info("This link is too long for a QR code. Fewer points make it shorter.")
    if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        picture.caption("This address opens only on this computer. Deploy the app to share it.")
    if uploaded():
        picture.caption("Your uploaded table is not part of any link.")
    with words, st.container(key="share", gap="xsmall"):
        st.markdown("**Link** to these settings")
        st.code(url, language=None, wrap_lines=True)
        st.markdown(f"**Embed** it in a course page, at {WIDTH} × {HEIGHT}")
        st.code(embed_snippet(query), language=None, wrap_lines=True)
        if shown.picture and shown.picture.clock:
            st.markdown("**Save** the run")
            st.html(
                _SAVE.format("gif", "Animation for slides (GIF)")
                + _SAVE.format("html", "Page that plays offline (HTML)")
            )
        if not shown.alone:  # A presentation has a button of its own for this.
            pick(shown)


def pick(shown: Screen) -> None:
    picked = address.here().query.get(address.CONTROLS, [])
    _pills("**Controls** to present or embed", address.CONTROLS, picked, shown.controls)
    if shown.picture and len(charts := shown.picture.charts) > 1:
        titles = {str(n): plain(chart.title) for n, chart in enumerate(charts, start=1)}
        picked = address.spell(presenting.picked_charts(shown.picture))
        _pills("**Charts** to present or embed", address.CHARTS, picked, titles)


def _pills(label: str, key: str, picked: Sequence[str], names: Mapping[str, str]) -> None:
    names = {word: name.replace("**", "") for word, name in names.items()}
    controls.ticks(label, key, [word for word in picked if word in names], names)
