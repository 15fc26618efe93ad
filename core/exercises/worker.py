"""The process in which a student's file runs: each statement, and then each exercise's check.

Before each of these steps it writes to a log. If the step has to be stopped, or takes the process
down with it, `running.py` starts another process, which passes over that step.
"""

import __future__

import ast
import linecache
import os
import pickle
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType

from .calling import failure
from .checking import Result, Verdict, check
from .exercise import Answer
from .statements import Broken, checks_itself, defined, statements

MOST_VERSIONS = 3


@dataclass(frozen=True)
class Job:
    cells: dict[str, str]
    """The code, by what a message calls it. A plain file is one cell."""
    names: list[str]
    seed: int
    stopped: dict[str, str] = field(default_factory=dict)
    """The steps that ended earlier processes, and how."""


@dataclass(frozen=True)
class Step:
    name: str
    imports: bool = False


@dataclass(frozen=True)
class Findings:
    results: list[Result]
    notes: list[str]
    """What failed outside the answers."""


def work(job: Job, begin: Callable[[Step], None]) -> Findings:
    versions, faults, notes = _load(job, begin)
    results = []
    for name in job.names:
        found = [Result(name, Verdict.ABSENT, f"There is no function named {name}.", job.seed)]
        if name in faults:
            found.append(Result(name, Verdict.WRONG, faults[name], job.seed))
        for version, answer in enumerate(versions[name][-MOST_VERSIONS:]):
            if how := job.stopped.get(step := f"{name} {version}"):
                found.append(Result(name, Verdict.WRONG, f"It {how}.", job.seed))
            else:
                begin(Step(step))
                found.append(check(name, answer, job.seed))
        result = best(found)
        causes = [why for lost, why in faults.items() if f"name '{lost}'" in result.message]
        results.append(replace(result, message=" ".join([result.message, *causes])))
    return Findings(results, notes)


def best(results: list[Result]) -> Result:
    """Of several versions of an answer, the best counts, and of equals the last."""
    return max(reversed(results), key=lambda result: result.verdict)


def _load(
    job: Job, begin: Callable[[Step], None]
) -> tuple[dict[str, list[Answer]], dict[str, str], list[str]]:
    """Each version of each answer, why any name is not defined, and all that failed."""
    module = sys.modules["submission"] = ModuleType("submission")
    versions: dict[str, list[Answer]] = defaultdict(list)
    faults: dict[str, str] = {}
    notes = []
    for cell, code in job.cells.items():
        linecache.cache[cell] = len(code), None, code.splitlines(keepends=True), cell
        for i, statement in enumerate(statements(code)):
            step = f"{cell} {i}"
            if isinstance(statement, Broken):
                fault = statement.message
            elif checks_itself(statement):
                continue
            elif how := job.stopped.get(step):
                fault = f"Line {statement.lineno} {how}."
            else:
                begin(Step(step, isinstance(statement, ast.Import | ast.ImportFrom)))
                fault = _execute(statement, cell, module)
            if fault:
                notes.append(f"In {cell}: {fault}")
                faults |= dict.fromkeys(defined(statement), notes[-1])
            for name in job.names:  # Test code may go on to use the name for something else.
                answer = vars(module).get(name)
                if callable(answer) and all(answer is not seen for seen in versions[name]):
                    versions[name].append(answer)
    return versions, faults, notes


def _execute(statement: ast.stmt, cell: str, module: ModuleType) -> str:
    """What went wrong, if anything did."""
    lazy_annotations = __future__.annotations.compiler_flag
    try:
        exec(compile(ast.Module([statement], []), cell, "exec", lazy_annotations), vars(module))
    except BaseException as error:
        return failure(error)
    return ""


def main(job_file: str, log_file: str) -> None:
    job = pickle.loads(Path(job_file).read_bytes())
    sys.argv[1:] = []
    sys.path.append(str(Path.cwd()))  # Last, so that a student's numpy.py hides nothing.
    with Path(log_file).open("ab", buffering=0) as file:

        def log(entry: Step | Findings) -> None:
            file.write(pickle.dumps(entry))

        log(work(job, log))
    time.sleep(10)  # It waits to be ended together with any processes that it started.
    os._exit(0)
