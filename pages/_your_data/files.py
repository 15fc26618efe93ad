"""A box for a visitor's file. A new file takes the old one's place only once it has proved fit."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner_utils.script_run_context import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core import InputError
from core.tables.wording import printable
from pages._ui import address
from pages._ui.text import plain

from . import ask, room
from .session import Upload


@dataclass
class Slot:
    name: str
    kept: Upload | None = None
    waiting: Upload | None = None
    """A file that is new, or that was refused and may yet be read in another way."""
    uploader: int = 0

    def keep(self, new: Upload | None) -> None:
        if self.kept:
            self.kept.forget()
        self.kept, self.waiting = new, None if new else self.waiting

    def wait_for(self, new: Upload | None) -> None:
        if self.waiting:
            self.waiting.forget()
        self.waiting, self.uploader = new, address.serial() + 1  # A new uploader is an empty one.

    def clear(self) -> None:
        self.keep(None)
        self.wait_for(None)


def slot(name: str) -> Slot:
    found: Slot = st.session_state.setdefault(f"_file-{name}", Slot(name))
    return found


def uploader(slot: Slot, label: str, help: str) -> None:
    """Streamlit's own forgets its file on another page, yet holds the bytes until the visit ends.

    So the file is taken from it at once.
    """
    key = f"_uploader-{slot.name}-{slot.uploader}"

    def take() -> None:
        # After a click during the first fit, this is called again with a mark for a deleted file.
        if isinstance(file := st.session_state.get(key), UploadedFile):
            slot.wait_for(Upload(file.name, file.getvalue()))
            context = get_script_run_ctx()
            if context and isinstance(held := context.uploaded_file_mgr, MemoryUploadedFileManager):
                held.remove_file(context.session_id, file.file_id)

    with st.container(key=f"uploader-{slot.name}"):
        st.file_uploader(label, key=key, on_change=take, help=help)


def admit(slot: Slot, check: Callable[[Upload], object]) -> bool:
    """Keep a waiting file that passes `check`, or say why it is refused. True if one was kept."""
    if slot.kept and slot.kept.is_forgotten:
        st.info(f"**{name_of(slot.kept)}** was dropped while you were offline. Upload it again.")
        slot.keep(None)
    unsent, new = st.container(key=f"unsent-{slot.name}"), slot.waiting
    if new:
        try:
            new.try_out(check, in_place_of=slot.kept)
            slot.keep(new)
        except InputError as error:
            _refuse(slot, new, error)
    # The browser turns a large file away without telling the server, so style.css shows this.
    unsent.markdown(f":red[{room.too_large()}{_what_stays(slot)}]")
    return new is not None and new is slot.kept


def _refuse(slot: Slot, new: Upload, error: InputError) -> None:
    with st.container(key=f"refusal-{slot.name}", gap="small"):
        st.error(ask.in_page_words(error) + _what_stays(slot), icon=":material/error:")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if not new.is_forgotten:
                ask.ask_sheet(new, width=150)
                ask.ask_reading(new, width=150)
            st.button("Dismiss", f"_dismiss-{slot.name}", on_click=slot.wait_for, args=(None,))


def _what_stays(slot: Slot) -> str:
    return f" **{name_of(slot.kept)}** is still in use." if slot.kept else ""


def name_tag(slot: Slot) -> None:
    """The kept file's name, a button to remove it, and a workbook's menu of sheets."""
    if slot.kept:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f":material/table: **{name_of(slot.kept)}**", width="content")
            st.button(
                "Remove",
                f"_remove-{slot.name}",
                type="tertiary",
                icon=":material/close:",
                on_click=slot.clear,
            )
        ask.ask_sheet(slot.kept)


def name_of(upload: Upload) -> str:
    return plain(printable(upload.name, 40))
