"""Penalty paths beside glmnet, adelie, HiGHS, glum, skglm and scikit-learn, worst ratio first.

    python -m benchmarks.paths [seed]
    python -m benchmarks.paths 3 --only "logistic.*sparse" --cache

The seed draws the data, and the shapes of the cases named "drawn". docs/glmnet.md has the method,
and holds the tables as they are printed. Every peer's time goes to stderr as it is measured.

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
PATIENCE, MOST_SECONDS = 1.2, 5.0  # A peer is stopped at 1.2 × the best peer's time, or at this.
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
    """A peer's time at the tolerance that it needs. If that is infinite, `note` says why."""

    ms: float
    peer: str
    note: str


class Result(NamedTuple):
    """`ratio` is the fastest accurate peer's time over ours, and infinite if there is none."""

    ratio: float
    excess: float
    row: Row


def work_of(case: Case) -> partial[Any]:
    X, y, extras = case.data
    options: dict[str, Any] = {"l1_ratio": case.l1_ratio, "lams": case.lams, **extras}
    function = partial(cross_validate_path, cv=case.folds) if case.folds else fit_path
    return partial(function, X, y, loss=LOSSES[case.kind], warn=False, **options)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The fastest of two or more calls in milliseconds, and the result. The first may compile."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < 0.15:
        began, result = perf_counter(), work()
        times.append(perf_counter() - began)
    return 1000 * min(times), result


def time_peers(case: Case, without: str, best: Array) -> tuple[list[Attempt], Array]:
    """Each method at its loosest setting that is accurate enough, and the best objectives found."""
    attempts, limit = [], MOST_SECONDS
    with written(case) as folder:
        for peer in (peer for peer in peers() if peer.name not in without):
            for method in (name for name, applies in peer.methods(case).items() if applies):
                attempt, best = _tighten(peer, case, folder, method, limit, best)
                attempts.append(attempt)
                limit = min(limit, PATIENCE * attempt.ms / 1000)
    return attempts, best


def _tighten(
    peer: Peer, case: Case, folder: Path, method: str, limit: float, best: Array
) -> tuple[Attempt, Array]:
    closest, note = math.inf, "gave up"
    for tolerance in peer.tolerances[: 1 if method in EXACT else None]:
        run = peer.run(case, folder, method, tolerance, limit)
        if run:
            best = np.minimum(best, run[1])
            if (excess := (run[1] - best).max() / (best[0] or 1)) <= ACCURACY:
                return Attempt(run[0], peer.name, _figure(run[0])), best
            if excess < closest / 2:
                closest, note = excess, f"{_figure(run[0])}, but off by {excess:.0e}"
        if run is None or run[0] > 1000 * limit:
            note = f"> {_figure(1000 * limit)}"
            break
    return Attempt(math.inf, peer.name, note), best


def measure(name: str, case: Case, without: str, time_peers: Callable[..., Any]) -> Result:
    """Ours is timed before the peers and after them."""
    ms, path = timed(work_of(case))
    own = 0 * case.lams if case.folds else case.objectives(path.weights, path.intercepts)
    attempts, best = time_peers(replace(case), without, own)  # A copy with no data, for the cache.
    ms = min(ms, timed(work_of(case))[0]) if ms < 300 else ms
    excess = max(0.0, float((own - best).max() / (best[0] or 1)))

    their_ms, peer, note = min(attempts, default=(math.inf, "None", ""))
    ratio = their_ms / ms
    shown = f"**{ratio:.2f}×**" if ratio < 2 else f"{ratio:.1f}×"
    if ratio == math.inf and any(attempt.note.startswith(">") for attempt in attempts):
        most = 1000 * MOST_SECONDS
        peer, note, shown = "All", f"> {_figure(most)}", f"> {most / ms:.1f}×"
    elif ratio == math.inf:
        shown = "None is accurate"
    row: Row = [name, _figure(ms) + f", but off by {excess:.0e}" * (excess > ACCURACY)]
    others = (f"{attempt.peer} {attempt.note}" for attempt in attempts)
    print(*row, shown, f"excess {excess:.0e}", *others, sep=" | ", file=sys.stderr, flush=True)
    return Result(ratio, excess, [*row, peer, note, shown])


def summary(results: list[Result]) -> str:
    ratios = np.array([result.ratio for result in results if result.ratio < math.inf])
    slower, twice = int((ratios < 1).sum()), int((ratios >= 2).sum())
    return (
        f"Of the {len(results)} problems below, a peer solved {len(ratios)} accurately within its "
        f"time limit. We are at least twice as\nfast as the fastest peer on {twice} of those, less "
        f"than that on {len(ratios) - twice - slower}, and **slower on {slower}**. The median is "
        f"{np.median(ratios) if len(ratios) else math.nan:.1f}×.\n"
        f"Our objective is never more than {max(r.excess for r in results):.0e} above the best."
    )


def _figure(ms: float) -> str:
    return f"{ms:,.0f}" if ms >= 100 else f"{ms:.3g}"


def first_call_rows() -> Iterator[Row]:
    """Seconds in a new process, imports included: with nothing compiled, and then again."""
    for name, call in {
        "Least squares": "least_squares(X, X[:, 0])",
        "Lasso path": "fit_path(X, X[:, 0])",
        "Logistic path": "fit_path(X[:, 1:], X[:, 0] > 0, core.Logistic())",
        "Quantile path": "fit_path(X[:, 1:], X[:, 0], core.Quantile())",
    }.items():
        command = [sys.executable, "-c", FIRST_CALL.format(call=call)]
        with tempfile.TemporaryDirectory() as cache:
            env = os.environ | {"NUMBA_CACHE_DIR": cache}
            runs = [subprocess.check_output(command, env=env, cwd=HERE.parent) for _ in range(2)]
        yield [name, *(f"{float(seconds):.2g} s" for seconds in runs)]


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
    for case in TALL, WIDE, LOGISTIC:
        axis = "rows" if case.rows > case.columns else "columns"
        sizes = case, replace(case, **{axis: 10 * getattr(case, axis)})
        paths, folds = ([work_of(replace(c, folds=k)) for c in sizes] for k in (0, 10))
        times = (timed(large)[0] / timed(small)[0] for small, large in (paths, folds))
        memory = [work.args[0].nbytes / 1e6 for work in folds], map(peak_mb, folds)
        yield [
            f"{case}, more {axis}",
            *(f"{growth:.1f}×" for growth in times),
            *(" → ".join(f"{mb:.0f}" for mb in pair) for pair in memory),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("seed", type=int, nargs="?", default=0)
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    parser.add_argument("--draws", type=int, default=16, help="how many cases to draw")
    parser.add_argument("--list", action="store_true", help="print the names, and run nothing")
    parser.add_argument(
        "--cache", action="store_true", help="reuse the peers' times from earlier runs"
    )
    parser.add_argument("--without", default="", help="peers to leave out, such as skglm,glum")
    given = parser.parse_args()
    cases = {str(case): case for case in FIXED}
    cases |= {f"drawn: {case}": case for case in drawn(given.seed, given.draws)}
    growth = ["Time of a path", "Time of 10 folds", "X, MB", "Peak beyond X for 10 folds, MB"]
    others = {  # Each table's first heading, the others, and its rows.
        "Sparse, 100,000 × 100,000, 50 a row": (["Seconds", "Peak MB"], memory_rows(given.seed)),
        "At ten times the size": (growth, growth_rows()),
        "First call in a new process": (["Nothing compiled", "Compiled before"], first_call_rows()),
    }
    names = [name for name in (*cases, *others) if re.search(given.only, name)]
    if given.list:
        print(*names, sep="\n")
        return

    folder = Path(tempfile.gettempdir(), f"descentlab-peers-{os.getuid()}") if given.cache else None
    cached = Memory(folder, verbose=0).cache(time_peers, ignore=["best"])
    blas = threadpool_info()[0]
    print(
        f"Seed {given.seed}. BLAS kernel {blas.get('architecture')}, {blas['num_threads']} threads."
    )
    try:
        chosen = (name for name in names if name in cases)
        results = [
            measure(name, replace(cases[name], seed=given.seed), given.without, cached)
            for name in chosen
        ]
    finally:
        for peer in peers():
            peer.stop()
    if results:
        print(f"\n{summary(results)}")
        rows = (result.row for result in sorted(results, key=lambda result: result.ratio))
        print_table("Milliseconds", ["Work", "Ours", "Fastest peer", "Its time", "Ratio"], rows)
    for name in filter(others.__contains__, names):
        print_table(name, [name, *others[name][0]], others[name][1])


if __name__ == "__main__":
    main()
