"""Penalty paths beside glmnet, adelie, HiGHS, glum, skglm and scikit-learn, worst ratio first.

    python -m benchmarks.paths [seed]
    python -m benchmarks.paths 3 --only "logistic.*sparse" --cache

The seed draws the data, and the shapes of the cases named "drawn". docs/glmnet.md has the method.

A peer that is not installed is skipped. glmnet needs `Rscript` on the PATH (on Debian, install
r-cran-glmnet). adelie pins other versions than ours, so give it an environment of its own:

    python -m venv .venv-adelie && .venv-adelie/bin/pip install adelie
    DESCENTLAB_ADELIE_PYTHON=.venv-adelie/bin/python python -m benchmarks.paths
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from joblib import Memory
from threadpoolctl import threadpool_info

from core import cross_validate_path, fit_path
from core.checks import Array

from .harness import print_table
from .path_cases import FIXED, LOGISTIC, LOSSES, TALL, WIDE, Case, drawn
from .path_peers import HERE, Peer, peers, written

ACCURACY = 1e-6
PATIENCE, MOST_SECONDS = 1.5, 5.0  # A peer is stopped at 1.5 × the best peer's time, or at this.
EXACT = ("ridge", "quantile_regressor")  # Methods with no tolerance to set.
FIRST_CALL = """
import time, numpy as np, core
X = np.random.default_rng(0).normal(size=(442, 10))
began = time.perf_counter()
core.{call}
print(time.perf_counter() - began)
"""
PEAK = """
import re, time
from benchmarks.paths import Case, work_of
work = work_of(Case("{kind}", 100_000, 100_000, filled=50, seed={seed}))
began = time.perf_counter()
work()
print(time.perf_counter() - began)
print(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0])
"""

Row = list[object]


class Attempt(NamedTuple):
    """A peer's method at the tolerance that it needs. With none, `note` says why."""

    peer: str
    method: str
    tolerance: float | None
    note: str = ""


def work_of(case: Case) -> Callable[[], Any]:
    X, y, extras = case.data
    options: dict[str, Any] = {"l1_ratio": case.l1_ratio, "lams": case.lams, **extras}
    function = partial(cross_validate_path, cv=case.folds) if case.folds else fit_path
    return partial(function, X, y, loss=LOSSES[case.kind], warn=False, **options)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The fastest of two or more calls in milliseconds, and the result. The first may compile."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < 0.2:
        began, result = perf_counter(), work()
        times.append(perf_counter() - began)
    return 1000 * min(times), result


def find_settings(case: Case, without: str, best: Array) -> tuple[list[Attempt], Array]:
    """Each method's loosest setting that is accurate enough, and the best objectives found."""
    attempts, limit = [], MOST_SECONDS
    with written(case) as folder:
        for peer in (peer for peer in peers() if peer.name not in without):
            for method in (name for name, applies in peer.methods(case).items() if applies):
                attempt, ms, best = _tighten(peer, case, folder, method, limit, best)
                attempts.append(attempt)
                limit = min(limit, PATIENCE * ms / 1000)
    return attempts, best


def _tighten(
    peer: Peer, case: Case, folder: Path, method: str, limit: float, best: Array
) -> tuple[Attempt, float, Array]:
    closest, note = math.inf, "gave up"
    for tolerance in peer.tolerances[: 1 if method in EXACT else None]:
        run = peer.run(case, folder, method, tolerance, limit)
        if run:
            best = np.minimum(best, run[1])
            if (excess := (run[1] - best).max() / (best[0] or 1)) <= ACCURACY:
                return Attempt(peer.name, method, tolerance), run[0], best
            if excess < closest / 2:
                closest, note = excess, f"{_figure(run[0])}, but off by {excess:.0e}"
        if run is None or run[0] > 1000 * limit:
            note = f"> {_figure(1000 * limit)}"
            break
    return Attempt(peer.name, method, None, note), math.inf, best


def case_row(name: str, case: Case, without: str, find: Callable[..., Any]) -> tuple[float, Row]:
    """Ours is timed before the peers and after them, and they at the settings that were found."""
    ms, path = timed(work_of(case))
    own = 0 * case.lams if case.folds else case.objectives(path.weights, path.intercepts)
    attempts, best = find(replace(case), without, own)  # A copy with no data, for the cache.
    times: dict[str, float] = {}
    with written(case) as folder:
        for peer in peers():
            for _, method, tolerance, _ in (a for a in attempts if a.peer == peer.name):
                if tolerance and (run := peer.run(case, folder, method, tolerance, MOST_SECONDS)):
                    times[peer.name] = min(run[0], times.get(peer.name, math.inf))
    ms = min(ms, timed(work_of(case))[0]) if ms < 300 else ms

    cells = {a.peer: a.note for a in attempts[::-1]} | {p: _figure(t) for p, t in times.items()}
    ratio = min(times.values(), default=math.inf) / ms
    shown = f"{ratio:.1f}×" if times else "no peer"
    if not times and any(a.note.startswith(">") or a.tolerance for a in attempts):
        shown = f"> {(ratio := 1000 * MOST_SECONDS / ms):.1f}×"
    excess = max(0.0, float((own - best).max() / (best[0] or 1)))
    accuracy = "" if case.folds else f"{excess:.0e}" + " MISSED" * (excess > ACCURACY)
    row: Row = [name, shown if ratio >= 2 else f"**{shown}**", _figure(ms)]
    row += [*(cells.get(peer.name, "") for peer in peers()), accuracy]
    print(*row, sep=" | ", file=sys.stderr, flush=True)
    return ratio, row


def _figure(ms: float) -> str:
    return f"{ms:,.0f}" if ms >= 100 else f"{ms:.3g}"


def first_call_rows() -> Iterator[Row]:
    """Seconds in a new process, imports included: with nothing compiled, and then again."""
    for name, call in {
        "least squares": "least_squares(X, X[:, 0])",
        "lasso path": "fit_path(X, X[:, 0])",
        "logistic path": "fit_path(X[:, 1:], X[:, 0] > 0, core.Logistic())",
        "quantile path": "fit_path(X[:, 1:], X[:, 0], core.Quantile())",
    }.items():
        command = [sys.executable, "-c", FIRST_CALL.format(call=call)]
        with tempfile.TemporaryDirectory() as cache:
            env = os.environ | {"NUMBA_CACHE_DIR": cache}
            runs = [subprocess.check_output(command, env=env, cwd=HERE.parent) for _ in range(2)]
        yield [name, *map(float, runs)]


def memory_rows(seed: int) -> Iterator[Row]:
    """The peak of a whole new process on Linux, with Python, the libraries and the data."""
    for kind in "squared", "logistic":
        command = [sys.executable, "-c", PEAK.format(kind=kind, seed=seed)]
        seconds, kilobytes = subprocess.check_output(command, cwd=HERE.parent).split()
        yield [f"L1 {kind}", float(seconds), int(kilobytes) / 1000]


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def growth_rows() -> Iterator[Row]:
    for case in (replace(c, folds=folds) for c in (TALL, WIDE, LOGISTIC) for folds in (0, 10)):
        axis = "rows" if case.rows > case.columns else "columns"
        large = replace(case, **{axis: 10 * getattr(case, axis)})
        works = work_of(case), work_of(large)
        times = [timed(work)[0] for work in works]
        megabytes = [size.data[0].nbytes / 1e6 for size in (case, large)]
        yield [case, axis, *times, f"{times[1] / times[0]:.1f}×", *megabytes, *map(peak_mb, works)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    parser.add_argument("--draws", type=int, default=16, help="how many cases to draw")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument(
        "--cache", action="store_true", help="reuse the settings found for the peers"
    )
    parser.add_argument("--without", default="", help="peers to leave out, such as skglm,glum")
    given = parser.parse_args()
    cases = {str(case): case for case in FIXED}
    cases |= {f"drawn: {case}": case for case in drawn(given.seed, given.draws)}
    growth = ["Work", "More", "ms", "ms at 10×", "Growth", "X, MB", "at 10×", "Peak MB", "at 10×"]
    others = {
        "Memory of 100,000 columns": (["Work", "Seconds", "Peak MB"], memory_rows(given.seed)),
        "First call": (["Work", "Seconds, nothing compiled", "Compiled before"], first_call_rows()),
        "Ten times the size": (growth, growth_rows()),
    }
    names = [name for name in (*cases, *others) if re.search(given.only, name)]
    if given.list:
        print(*names, sep="\n")
        return

    folder = Path(tempfile.gettempdir(), f"descentlab-peers-{os.getuid()}") if given.cache else None
    find = Memory(folder, verbose=0).cache(find_settings, ignore=["best"])
    blas = threadpool_info()[0]
    print(
        f"Seed {given.seed}. BLAS kernel {blas.get('architecture')}, {blas['num_threads']} threads."
    )
    try:
        chosen = (name for name in names if name in cases)
        rows = [
            case_row(name, replace(cases[name], seed=given.seed), given.without, find)
            for name in chosen
        ]
    finally:
        for peer in peers():
            peer.stop()
    header = ["Work", "Ratio", "Ours", *(peer.name for peer in peers()), "Our excess"]
    print_table("Milliseconds", header, (row for _, row in sorted(rows, key=lambda row: row[0])))
    for name in filter(others.__contains__, names):
        print_table(name, *others[name])


if __name__ == "__main__":
    main()
