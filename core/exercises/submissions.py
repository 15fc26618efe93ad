"""Find the submissions in a learning platform's export, and the code in each."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath

from ..checks import InputError

Place = Path | zipfile.Path
"""A file or a folder, on disk or in an archive."""

MOST_FILES, MOST_MEGABYTES, MOST_DEPTH = 50, 100, 12
_NOTEBOOKS = (".ipynb", ".ipynb.txt", ".ipynb.json")
_CODE = (".py", ".py.txt", *_NOTEBOOKS)
"""Browsers and editors add the second endings."""
_PAPERWORK = (".txt", ".html", ".csv", ".xlsx", ".yml", ".json", ".xml", ".ini", ".db")
_CLUTTER = ("__MACOSX", "__pycache__", "site-packages", "venv")


def submissions(folder: Path) -> tuple[list[Place], list[Place]]:
    """Each file, folder or archive in `folder` is one, but for the platform's own paperwork."""
    folder.stat()
    if not _holds_files(folder):
        raise InputError(f"{folder} is not a folder or a zip file. To check one file, use `check`.")
    try:
        entries = _entries(folder)
        while len(entries) == 1 and _holds_files(entries[0]):  # Exports come wrapped in a folder.
            inner = _entries(entries[0])
            if len(inner) < 2 or any(entry.name.startswith("homework.") for entry in inner):
                break  # It is one student's.
            entries = inner
    except zipfile.BadZipFile:
        raise InputError(f"{folder} is a damaged zip file, or holds only one.") from None
    paperwork = [
        entry
        for entry in entries
        if entry.is_file() and _ends(entry, _PAPERWORK) and not _ends(entry, _CODE)
    ]
    if not (found := [entry for entry in entries if entry not in paperwork]):
        raise InputError(f"{folder} holds no submissions.")
    return found, paperwork


def code_files(place: Place, path: str = "") -> Iterator[tuple[PurePosixPath, bytes]]:
    """The code at any depth in `place`, with each file's path from there."""
    here = PurePosixPath(path, place.name)
    if _holds_files(place):
        entries = _entries(place) if len(here.parts) < MOST_DEPTH else []
        for entry in sorted(entries, key=_holds_files):  # The student's own files come first.
            yield from code_files(entry, str(here))
    elif place.is_file() and _ends(place, _CODE):
        yield here, read(place)


def read(file: Place) -> bytes:
    with file.open("rb") as stream:
        content = stream.read(MOST_MEGABYTES * 10**6 + 1)
    if len(content) > MOST_MEGABYTES * 10**6:
        raise InputError(f"{file.name} is larger than {MOST_MEGABYTES} MB.")
    return content


def cells(name: str, content: bytes) -> dict[str, str]:
    """The code of a notebook or a plain file, by what a message calls it."""
    text = content.decode("utf-8-sig", "replace")  # Only comments and strings suffer.
    if not name.lower().endswith(_NOTEBOOKS):
        return {name: re.sub("\r\n?", "\n", text)}
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            found = nbformat.convert(nbformat.reader.reads(text), 4).cells
        code = [cell.source for cell in found if cell.cell_type == "code"]
    except Exception:  # nbformat raises many kinds.
        raise InputError(f"{name} is not a notebook that Jupyter could open.") from None
    return {f"code cell {i}": source for i, source in enumerate(code, 1)}


def _ends(place: Place, endings: tuple[str, ...]) -> bool:
    return place.name.lower().endswith(endings)


def _holds_files(place: Place) -> bool:
    return place.is_dir() or _ends(place, (".zip",))


def _entries(place: Place) -> list[Place]:
    """What a folder or an archive holds, in the order of names and of the numbers in them."""
    if not place.is_dir():
        place = zipfile.Path(place if isinstance(place, Path) else BytesIO(read(place)))
    entries: list[Place] = [*place.iterdir()]
    return sorted(
        (e for e in entries if not e.name.startswith((".", "~$")) and e.name not in _CLUTTER),
        key=lambda entry: re.sub(r"\d+", lambda n: n[0].zfill(20), entry.name.casefold()),
    )
