"""Mark a file, a submission or a whole class."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import psutil

from ..checks import InputError
from ..tables.wording import printable
from .checking import Result, Verdict
from .running import Limits, run
from .submissions import MOST_FILES, Place, cells, code_files, read
from .worker import Findings, Job, best

if TYPE_CHECKING:
    import pandas as pd

MOST_NOTES = 5


def check_file(file: Path, names: Sequence[str], seed: int, limits: Limits) -> Findings:
    """As it would be marked, if it were handed in with the Python files beside it."""
    if not (found := dict(code_files(file)) if file.is_file() else {}):
        file.stat()
        raise InputError(f"{file} is not a .py or .ipynb file.")
    if file.suffix.lower() == ".zip":
        return mark_submission(file, names, seed, limits)
    beside = {
        PurePosixPath(each.name): read(each) for each in file.parent.glob("*.py") if each.is_file()
    }
    return _run_file(PurePosixPath(file.name), beside | found, names, seed, limits)


def mark_submission(place: Place, names: Sequence[str], seed: int, limits: Limits) -> Findings:
    """The best answer to each exercise, from any of its files."""
    files, findings, notes = {}, [], []
    try:
        for path, content in islice(code_files(place), MOST_FILES):
            files[path] = content
    except Exception as error:  # A damaged or locked archive raises many kinds.
        notes.append(f"It could not be read: {error}")
    if len(files) == MOST_FILES:
        notes.append(f"Only the first {MOST_FILES} files were read.")
    for path, content in files.items():
        if any(name.encode() in content for name in names):  # Else it is a helper at most.
            try:
                findings.append(_run_file(path, files, names, seed, limits))
            except InputError as error:
                notes.append(str(error))
            except Exception as error:  # Whatever its code has wrecked, the class is marked.
                notes.append(f"{path.name} could not be run: {error}")
    if not findings and not notes:
        notes.append(f"It has no .py or .ipynb file{' with an answer' * bool(files)}.")
    results = [
        Result(name, Verdict.ABSENT, "No answer was found: see the notes.", seed) for name in names
    ]
    versions = zip(results, *(each.results for each in findings), strict=True)
    notes += [note for each in findings for note in each.notes]
    return Findings([best([*each]) for each in versions], notes)


def _run_file(
    path: PurePosixPath,
    files: Mapping[PurePosixPath, bytes],
    names: Sequence[str],
    seed: int,
    limits: Limits,
) -> Findings:
    helpers = {
        other.name: content
        for other, content in files.items()
        if other.parent == path.parent and other.suffix == ".py" and other.stem.isidentifier()
    }
    return run(Job(cells(path.name, files[path]), [*names], seed), helpers, limits)


def mark_class(
    places: Sequence[Place],
    names: Sequence[str],
    seed: int,
    limits: Limits,
    progress: Callable[[float, str], None],
) -> "pd.DataFrame":
    """A row for each submission. All get the same problems."""
    import pandas as pd

    room = int(psutil.virtual_memory().total / 2e6 / limits.megabytes)
    pool = ThreadPoolExecutor(max(1, min(psutil.cpu_count() or 1, room)))
    rows = []
    try:
        marked = pool.map(lambda place: mark_submission(place, names, seed, limits), places)
        for place, findings in zip(places, marked, strict=True):
            rows.append(_row(place.name, findings) | {"seed": seed})
            progress(len(rows) / len(places), "Marking")
    finally:
        pool.shutdown(cancel_futures=True)
    return pd.DataFrame(rows)


def _row(name: str, findings: Findings) -> dict[str, object]:
    results = findings.results
    return {
        "submission": printable(unicodedata.normalize("NFC", name), 255),  # macOS splits accents.
        "mark": sum(result.passed for result in results),
        "out of": len(results),
        **{result.name: int(result.passed) for result in results},
        **{f"{r.name} message": "" if r.passed else one_line(r.message) for r in results},
        "notes": one_line(" ".join(findings.notes[:MOST_NOTES])),
    }


def one_line(message: str) -> str:
    return printable(" ".join(message.split()), 1000)
