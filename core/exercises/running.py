"""Run a student's file in a process of its own, within limits. This is no sandbox.

The limits are kept by watching the process, which works alike on Linux, macOS and Windows.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import psutil

from ..checks import check_number
from . import worker
from .checking import Result, Verdict
from .worker import Findings, Job, Step

MOST_STOPS = 20
PATIENCE = 10
"""How many times its limit an import may compute for, and any step may take by the clock."""
_LOOK_EVERY = 0.02
_HOME = Path(__file__).resolve().parents[__name__.count(".")]
_START = (
    f"import sys; sys.path.append(sys.argv[1]); from {worker.__name__} import main; "
    "main(*sys.argv[2:])"
)
_SETTINGS = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "MPLBACKEND": "Agg",  # So that a plot opens no window and waits for nobody.
    "PYTHONUTF8": "1",
}


@dataclass(frozen=True)
class Limits:
    seconds: float
    """For each exercise, and each statement outside the answers. It counts the processor's time,
    so a busy machine gives the same marks."""
    megabytes: float

    def __post_init__(self) -> None:
        check_number("seconds", self.seconds, above=0)
        check_number("megabytes", self.megabytes, at_least=100)


def run(job: Job, helpers: Mapping[str, bytes], limits: Limits) -> Findings:
    """The code works in an empty folder, with copies of the `helpers` that it may import."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (desk := Path(folder, "desk")).mkdir()
        for name, content in helpers.items():
            (desk / name).write_bytes(content)
        while isinstance(ending := _attempt(job, desk, limits), tuple):
            step, how = ending
            if not step or step in job.stopped or len(job.stopped) == MOST_STOPS:
                message = f"The file could not be run: it {how}."
                results = [Result(name, Verdict.WRONG, message, job.seed) for name in job.names]
                return Findings(results, [])
            job.stopped[step] = how
        return ending


def _attempt(job: Job, desk: Path, limits: Limits) -> Findings | tuple[str, str]:
    """The findings, or else the step at which the process ended, and how."""
    job_file, log_file = desk.with_name("job"), desk.with_name("log")
    job_file.write_bytes(pickle.dumps(job))
    log_file.write_bytes(b"")
    command = [sys.executable, "-P", "-c", _START, str(_HOME), str(job_file), str(log_file)]
    nowhere: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = psutil.Popen(command, cwd=desk, env=os.environ | _SETTINGS, **nowhere)
    family = _Family(process)
    step, began, worked = Step("", imports=True), time.monotonic(), 0.0
    try:
        with log_file.open("rb") as log:
            while True:
                ended, (seconds, megabytes) = process.poll() is not None, family.usage()
                while entry := _next_entry(log):
                    if isinstance(entry, Findings):
                        return entry
                    step, began, worked = entry, time.monotonic(), seconds
                allowed = limits.seconds * (PATIENCE if step.imports else 1)
                if ended:
                    return step.name, "made Python crash or quit"
                if seconds - worked > allowed:
                    return step.name, f"was stopped after {allowed:g} s of computing"
                if time.monotonic() - began > PATIENCE * allowed:
                    return step.name, f"was stopped after {PATIENCE * allowed:g} s of waiting"
                if megabytes > limits.megabytes:
                    return step.name, f"was stopped for using over {limits.megabytes:,g} MB"
                time.sleep(_LOOK_EVERY)
    finally:
        family.kill()
        process.wait()


def _next_entry(log: BinaryIO) -> Step | Findings | None:
    start = log.tell()
    try:
        entry: Step | Findings = pickle.load(log)
    except (EOFError, pickle.UnpicklingError):  # It is not all written yet.
        log.seek(start)
        return None
    return entry


class _Family:
    """A process and those that it starts, as a virtual environment's Python does on Windows."""

    def __init__(self, process: psutil.Process) -> None:
        self.process, self.members, self.looks = process, {process}, 0

    def usage(self) -> tuple[float, float]:
        """Seconds of computing, and megabytes."""
        self.looks += 1
        if self.looks % 10 == 0:  # It takes a pass over all the machine's processes.
            self._gather()
        seconds = megabytes = 0.0
        for member in self.members:
            with suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:4])
                megabytes += member.memory_info().rss / 1e6
        return seconds, megabytes

    def kill(self) -> None:
        self._gather()
        for member in self.members:
            with suppress(psutil.Error):
                member.kill()

    def _gather(self) -> None:
        with suppress(psutil.Error):
            self.members.update(self.process.children(recursive=True))
