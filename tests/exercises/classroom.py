"""A made-up class of 30, handed in as learning platforms export one.

`python -m tests.exercises.classroom FOLDER` writes it, to time `descentlab mark` on.
"""

import sys
import zipfile
from pathlib import Path

from nbformat import v4, writes

from core.exercises import EXERCISES
from core.exercises.starters import notebook, script

from .answers import RIGHT, WRONG, wrong

ALL = set(EXERCISES)
ADAM = "def adam(gradient, w, lr, steps):\n    {}\n"


def cells(form=0, **changed):
    answers = {name: sources[form % len(sources)] for name, sources in RIGHT.items()} | changed
    return ["import numpy as np\n", *answers.values()]


def as_script(*cells):
    return "\n".join(cells)


def as_notebook(*cells):
    made = [v4.new_markdown_cell("# My homework"), *map(v4.new_code_cell, cells)]
    return writes(v4.new_notebook(cells=made))


def with_adam(line):
    return {"homework.py": as_script(*cells(adam=ADAM.format(line)))}


def students():
    """For each: the files, the exercises that lose their mark, and words that say why."""
    right = as_script(*cells())
    yield {"homework.py": right}, set(), ""
    yield {"homework.ipynb": as_notebook(*cells(1))}, set(), ""
    yield {"Homework (1).PY.txt": "\ufeff" + as_script(*cells(2)).replace("\n", "\r\n")}, set(), ""
    yield {"hw.py": b"# \xe9t\xe9, in Latin-1\n" + right.encode()}, set(), ""
    for name in "adam", "ridge", "k_fold", "softmax", "momentum", "rmsprop":
        old, new, words = WRONG[name][0]
        yield {"hw.ipynb": as_notebook(*cells(**{name: wrong(name, old, new)}))}, {name}, words

    yield with_adam("while True: pass"), {"adam"}, "stopped after"
    yield with_adam("while True: print('x' * 10_000)"), {"adam"}, "stopped after"
    yield (
        with_adam("return [np.ones(10**6) for _ in range(200)], sum(range(10**12))"),
        {"adam"},
        "MB",
    )
    yield with_adam("import os; os._exit(3)"), {"adam"}, "crash or quit"
    yield with_adam("import sys; sys.exit('done')"), {"adam"}, "SystemExit"
    yield with_adam("lr = float(input('Rate? '))"), {"adam"}, "EOFError"
    yield with_adam("return (w - lr"), {"adam"}, "syntax error: '(' was never closed"
    yield with_adam("# To do"), {"adam"}, "syntax error: expected an indented block"
    yield with_adam("raise ValueError('=1+1\\n\\x1b[2J,\"')"), {"adam"}, "ValueError: =1+1"

    around = [
        "%matplotlib inline\n!echo hello\nimport no_such_library",
        "try:\n    import numpy\nexcept ImportError:\n    !echo no",
        *(f"%%time\n{cell}" for cell in cells()),
        "from core import exercises\nexercises.check('softmax', softmax)",
        "adam?",
        "1 / 0",
    ]
    yield {"hw.ipynb": as_notebook(*around)}, set(), "ZeroDivisionError"
    tests = "name = input()\nassert softmax([1]) == 2\nridge = 0.5\nopen('log.txt', 'w')\nexit()"
    yield {"hw.py": as_script(*cells(), tests)}, set(), "AssertionError"
    yield {"hw.py": as_script("while True: pass", *cells())}, set(), "Line 1 was stopped"

    borrowed = {
        "hw.py": as_script(*cells(softmax="from helper import tidy as softmax")),
        "helper.py": "import core\ndef tidy(z): return getattr(core, 'soft' + 'max')(z)",
    }
    yield borrowed, {"softmax"}, "calls descentlab"
    starters = [*EXERCISES.values()]
    yield {"homework.py": script(starters), "homework.ipynb": as_notebook(*cells())}, set(), ""
    yield {"homework.ipynb": notebook(starters[-2:])}, ALL, "Not written yet"
    yield (
        {f"Version 1/{n}.py": f"import numpy as np\n{RIGHT[n][0]}" for n in ("adam", "ridge")},
        ALL - {"adam", "ridge"},
        "no function named",
    )
    clutter = {"__MACOSX/hw/._hw.py": b"\0\5adam", "hw/.ipynb_checkpoints/old.py": right}
    mine = as_script(*cells(adam=""))
    yield {"hw.zip": {"hw/hw.py": mine, "hw/numpy.py": "1 / 0", **clutter}}, {"adam"}, "named adam"
    yield {"hw.zip": b"PK cut short"}, ALL, "could not be read"
    yield {"hw.ipynb": as_notebook(*cells())[:-200]}, ALL, "not a notebook"
    yield {"homework.pdf": b"%PDF"}, ALL, "no .py or .ipynb file"


def hand_in(folder):
    """Write the class. By each submission's name: what it should lose, and the words for why."""
    expected = {}
    for number, (files, lost, words) in enumerate(students(), 1):
        loose = len(files) == 1 and number % 2  # As Canvas has them. The others are as in Moodle.
        name = f"student{number}_LATE_{number}_" if loose else f"Student {number}_assignsubmission"
        for path, content in files.items():
            write(folder / (name + path) if loose else folder / name / path, content)
        expected[name + path * bool(loose)] = lost, words
    for paperwork in "index.html", ".DS_Store":
        write(folder / paperwork, "")
    return expected


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in content.items():
                archive.writestr(name, text)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


if __name__ == "__main__":
    hand_in(Path(sys.argv[1]))
