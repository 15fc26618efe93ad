import ast
import csv
import io
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest

from core import cli
from core.exercises import EXERCISES
from core.exercises.statements import Broken, statements

from .answers import RIGHT, wrong
from .classroom import ADAM, as_notebook, as_script, cells, hand_in, write

SOFTMAX = "import numpy as np\n" + RIGHT["softmax"][0]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (cli.main(line.split()), *capsys.readouterr())


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_class_of_thirty(run):
    expected = hand_in(Path("class"))
    before = sorted(Path("class").rglob("*"))
    status, output, errors = run("mark class --seed 1 --seconds 2 --megabytes 200")
    rows = rows_of(output)
    assert (status, len(rows)) == (0, 30)
    assert errors == 'note: Not marked: "index.html".\n'
    for row in rows:
        lost, words = expected[row["submission"]]
        assert {name for name in EXERCISES if row[name] == "0"} == lost, row
        assert {name for name in EXERCISES if row[f"{name} message"]} == lost
        assert (int(row["mark"]), int(row["out of"])) == (
            len(EXERCISES) - len(lost),
            len(EXERCISES),
        )
        assert words in " ".join(row.values()), row
        assert all(cell.isprintable() for cell in row.values())
    assert sorted(Path("class").rglob("*")) == before
    assert not [p for p in psutil.Process().children() if "worker import main" in str(p.cmdline())]


def test_a_zipped_export_gives_a_file_that_is_safe_in_a_spreadsheet(run):
    names = ["=1+1", "@student 2", "e\u0301le\u0300ve 3", "student 4", "student 10"]
    files = {f"export/{name}/hw.py": SOFTMAX if name == "=1+1" else "" for name in names[::-1]}
    write(Path("export.zip"), files | {"__MACOSX/._export": ""})
    assert run("mark export.zip --only softmax --seed 1 --output marks.csv") == (0, "", "")
    text = Path("marks.csv").read_text("utf-8")
    assert text.startswith("\ufeffsubmission,mark,out of,softmax,softmax message,notes,seed\n")
    assert [(row["submission"], row["mark"]) for row in rows_of(text[1:])] == [
        ("'=1+1", "1"),
        ("'@student 2", "0"),
        ("élève 3", "0"),
        ("student 4", "0"),
        ("student 10", "0"),
    ]


def test_one_late_student_keeps_one_row(run):
    write(Path("late/student 1/homework.py"), "")
    write(Path("late/student 1/homework.ipynb.py"), SOFTMAX)
    (row,) = rows_of(run("mark late --only softmax --seed 1")[1])
    assert (row["submission"], row["mark"]) == ("student 1", "1")


def test_waiting_is_stopped_too_and_so_is_a_process_left_behind(run):
    start = "import subprocess, sys, time\nnap = 'import time; time.sleep(60)'\n"
    start += "child = subprocess.Popen([sys.executable, '-c', nap])\n"
    start += f"print(child.pid, file=open({str(Path('pids').resolve())!r}, 'a'), flush=True)\n"
    write(Path("hw.py"), start + ADAM.format("time.sleep(60)"))
    assert "of waiting" in run("check hw.py --only adam --seed 1 --seconds 0.3")[1]
    for pid in map(int, Path("pids").read_text().split()):
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            psutil.Process(pid).wait(1)
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_starter_files_run_and_never_replace_work(run):
    assert run("exercises week/1")[0] == 0
    nbformat.validate(nbformat.read("week/1/homework.ipynb", 4))
    for file in "homework.py", "homework.ipynb":
        status, output, _ = run(f"check week/1/{file} --seed 1")
        unwritten = [line for line in output.splitlines() if line.endswith("Not written yet.")]
        assert (status, unwritten) == (1, [f"{name}: Not written yet." for name in EXERCISES])
    Path("week/1/homework.py").write_text("mine")
    Path("week/1/homework.ipynb").unlink()
    assert "Left week/1/homework.py" in run("exercises week/1 --only adam ridge")[1]
    assert Path("week/1/homework.py").read_text() == "mine"
    assert Path("week/1/homework.ipynb").read_text().count("def ") == 2


def test_check_says_what_is_wrong_and_draws_it(run):
    write(Path("hw.ipynb"), as_notebook(SOFTMAX, wrong("adam", "_hat", "")))
    status, output, _ = run("check hw.ipynb --seed 7")
    adam, drawn, softmax, total = output.splitlines()
    assert adam.startswith("adam: Wrong. The moments are corrected twice.")
    assert Path(drawn.split()[-1]).read_bytes().startswith(b"\x89PNG")
    assert (status, softmax, total) == (1, "softmax: Passed.", "1 of 2 passed, with --seed 7.")
    assert run("check hw.ipynb --only softmax --seed 7")[0] == 0


def test_a_broken_helper_is_named_as_the_cause(run):
    helper = "def step(w)\n    return w\n"
    write(Path("hw.py"), as_script(helper, *cells(adam=ADAM.format("return step(w)"))))
    output = run("check hw.py --only adam --seed 1")[1]
    assert "`return step(w)`, raises NameError" in output
    assert "In hw.py: Line 1 has a syntax error: expected ':'" in output


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("check nothing.py", "No such file"),
        ("check notes.docx", "not a .py or .ipynb file"),
        ("check empty", "not a .py or .ipynb file"),
        ("check hw.ipynb", "not a notebook"),
        ("check hw.ipynb --only adamw", "no exercise 'adamw'"),
        ("check hw.ipynb --seconds 0", "seconds"),
        ("mark nothing", "No such file"),
        ("mark empty", "no submissions"),
        ("mark hw.ipynb", "use `check`"),
        ("mark cut.zip", "damaged"),
        ("mark . --output hw.ipynb", ".csv"),
        ("exercises hw.ipynb", "hw.ipynb"),
    ],
)
def test_bad_input_is_named(run, line, words):
    Path("empty").mkdir()
    for name in "notes.docx", "hw.ipynb", "cut.zip":
        write(Path(name), "adam")
    status, output, errors = run(line)
    assert (status, output) == (1, "")
    assert words in errors


def test_a_broken_block_costs_no_other_and_lines_keep_their_numbers():
    code = (
        '"""A docstring\nat the margin."""\n@decorated\ndef a():\n    pass\n'
        "def b(:\n# A comment\n    pass\n"
        "if x:\n    pass\nelse:\n    !ls\nc = [\n1,\n]\n"
    )
    found = list(statements(code))
    assert [type(each) for each in found] == [ast.Expr, ast.FunctionDef, Broken, ast.If, ast.Assign]
    assert (found[2].names, found[2].message[:6], found[4].lineno) == (["b"], "Line 6", 13)
