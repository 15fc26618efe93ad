"""Present, Share and each chart's Save menu, as one component.

What it is sent is the same in every repaint, so Streamlit sends it only once. The browser makes
every export but the CSV from the charts on screen, which costs the server nothing.
"""

from pathlib import Path

import streamlit as st

from core.charts import Chart, Clock

from . import address, player, sharing
from .presenting import Mode, Screen


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


_HTML, _CSS = _read("toolbar.html"), _read("toolbar.css")
# A component is one module, so these files share their names as if each imported the others.
_JS = _read("export/snapshot.js", "export/gif.js", "export/files.js", "presenting.js", "toolbar.js")
_REPLAY = (
    _read("export/replay.html")
    .replace("<!-- player.html -->", player.HTML)
    .replace("/* player.css */", player.CSS)
    .replace("/* player.js */", player.JS)
)
_SEND = 'export default ({ data }) => void dispatchEvent(new CustomEvent("csv", { detail: data }));'
_DIALOGS = {"share": ("Share", sharing.share), "pick": ("What to show", sharing.pick)}


def csv_file(chart: Chart, clock: Clock | None) -> str:
    from core.tables.export import csv_text

    return "\ufeff" + csv_text(chart.table(clock))  # Without the mark, Excel garbles λ and η.


def draw_toolbar(mode: Mode) -> None:
    component = st.components.v2.component("toolbar", html=_HTML, css=_CSS, js=_JS)
    component(data={"mode": mode, "replay": _REPLAY}, key="toolbar", on_press_change=_pressed)


def answer_toolbar(shown: Screen) -> None:
    """Do what was pressed, now that the page's controls and charts are known."""
    if (title := st.session_state.pop("_csv", None)) and shown.picture:
        for chart in shown.picture.charts:
            if chart.title == title:
                file = {"title": title, "text": csv_file(chart, shown.picture.clock)}
                send = st.components.v2.component("csv", js=_SEND)
                send(data=file | {"id": address.serial()}, key="csv")

    name, place = st.session_state.get("_dialog", (None, None))
    if name in _DIALOGS and place == address.here().place:
        _open(name, shown)
    else:
        _close()


def _pressed() -> None:
    match st.session_state["toolbar"].get("press"):
        case "present":
            address.go({address.PRESENT: 1})
        case "exit":
            address.go({address.PRESENT: None})
        case str(name):
            st.session_state["_dialog"] = name, address.here().place
        case {"csv": title}:
            st.session_state["_csv"] = title


def _open(name: str, shown: Screen) -> None:
    title, draw = _DIALOGS[name]

    @st.dialog(title, width="large", on_dismiss=_close)
    def dialog() -> None:
        here = address.here()
        if here.cause == "control" and not here.published:  # A pick reruns the dialog alone.
            st.rerun()
        draw(shown)

    dialog()


def _close() -> None:
    st.session_state.pop("_dialog", None)
