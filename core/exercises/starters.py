"""The files that a student starts from."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from .exercise import Exercise

_ADVICE = (
    "Write each function yourself, with NumPy or plain Python, and keep its name and parameters.\n"
    "An answer that calls descentlab or scikit-learn to do the work earns no mark."
)


def write_starters(folder: Path, exercises: Sequence[Exercise]) -> dict[Path, bool]:
    """Each file, and whether it was written. One that is there already may hold work, and stays."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, text in ("homework.ipynb", notebook(exercises)), ("homework.py", script(exercises)):
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
            written[folder / name] = True
        except FileExistsError:
            written[folder / name] = False
    return written


def script(exercises: Sequence[Exercise]) -> str:
    how = "To see how you are doing, run: descentlab check homework.py"
    head = f'"""Homework.\n\n{_ADVICE}\n\n{how}\n"""\n\nimport numpy as np'
    stubs = [_stub(each, indent(f'"""{each.task}\n"""\n', "    ")) for each in exercises]
    return "\n\n\n".join([head, *stubs]) + "\n"


def notebook(exercises: Sequence[Exercise]) -> str:
    from nbformat import v4, writes

    how = "Run a cell to check its answer. Every check draws new problems."
    cells = [
        v4.new_markdown_cell(f"# Homework\n\n{_ADVICE}\n\n{how}"),
        v4.new_code_cell("import numpy as np\n\nfrom descentlab.core import exercises"),
    ]
    for each in exercises:
        cells += [
            v4.new_markdown_cell(f"## {each.name}\n\n{each.task}"),
            v4.new_code_cell(f'{_stub(each)}\n\n\nexercises.check("{each.name}", {each.name})'),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{writes(v4.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"


def _stub(exercise: Exercise, docstring: str = "") -> str:
    return (
        f"def {exercise.name}({exercise.parameters}):\n{docstring}"
        "    raise NotImplementedError  # Replace this line with your answer."
    )
