"""Penalty paths and their cross-validation, beside scikit-learn, glmnet and adelie.

    python -m benchmarks.paths

A peer that is not installed is skipped. glmnet needs `Rscript` on the PATH (on Debian, install
r-cran-glmnet). adelie pins other versions than ours, so give it an environment of its own:

    python -m venv .venv-adelie && .venv-adelie/bin/pip install adelie
    DESCENTLAB_ADELIE_PYTHON=.venv-adelie/bin/python python -m benchmarks.paths

All solvers get the same 100 λ. Accuracy is the largest excess of the objective over the best that
any solver found, as a share of the objective at λmax. Each peer runs at its loosest tolerance that
keeps this within 1e-6. Ours, and the peers' cross-validation, run at their defaults.
"""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_info

from core import cross_validate_path, fit_path

from .harness import best_ms, print_table, verdict
from .path_peers import HERE, Case, peers

ACCURACY = 1e-6
SMALL, TALL, WIDE, SQUARE = Case(442, 10), Case(20_000, 200), Case(200, 5000), Case(1000, 1000)
LOGISTIC = Case(5000, 200, logistic=True)
PATH_GOALS = {SMALL: 3, TALL: 3, WIDE: 3, SQUARE: 2, LOGISTIC: 2}
VALIDATION_GOALS = {SMALL: 20, TALL: 20, WIDE: 3, LOGISTIC: 2}
OTHER_GOALS = {
    Case(1000, 30, correlation=0.9, seed=1): 3,
    Case(50_000, 60, correlation=0.2, seed=2): 3,
    Case(8000, 400, correlation=0.8, seed=3): 3,
    Case(100, 10_000, correlation=0.8, seed=4): 3,
    Case(400, 3000, correlation=0.2, seed=5): 3,
    Case(700, 800, correlation=0.9, seed=6): 2,
    Case(10_000, 60, logistic=True, correlation=0.8, seed=7): 2,
}
FIRST_CALL = """
import time, numpy as np, core
X = np.random.default_rng(0).normal(size=(442, 10))
began = time.perf_counter()
core.{call}
print(time.perf_counter() - began)
"""

Row = list[object]


def path_of(case: Case) -> Callable[[], object]:
    return partial(fit_path, *case.data, case.loss, lams=case.lams, warn=False)


def validation_of(case: Case) -> Callable[[], object]:
    return partial(cross_validate_path, *case.data, loss=case.loss, lams=case.lams, warn=False)


def ratio_cells(ours: float, theirs: list[float | None], goal: int) -> Row:
    fastest = min((ms for ms in theirs if ms is not None), default=None)
    if fastest is None:
        return [ours, *theirs, None, f"{goal}×", "no peer"]
    return [ours, *theirs, f"{fastest / ours:.1f}×", f"{goal}×", verdict(fastest / ours >= goal)]


def path_row(case: Case, goal: int) -> Row:
    path = fit_path(*case.data, case.loss, lams=case.lams, warn=False)
    own = best = case.objectives(path.weights, path.intercepts)
    times: list[float | None] = [None] * len(peers())
    for i, peer in enumerate(peers()):
        for tolerance in peer.tolerances if peer.logistic or not case.logistic else ():
            ms, weights, intercepts = peer.run(case, tolerance, 0, 0.2)
            objectives = case.objectives(weights, intercepts)
            best = np.minimum(best, objectives)
            if (objectives - best).max() <= ACCURACY * best[0]:
                times[i] = ms
                break
    excess = float((own - best).max() / best[0])
    cells = ratio_cells(best_ms(path_of(case), 0.5), times, goal)
    return [case, *cells, f"{excess:.0e}", verdict(excess <= ACCURACY)]


def validation_row(case: Case, goal: int) -> Row:
    times = [
        peer.run(case, 0.0, 10, 1.0)[0]
        if peer.validates and (peer.logistic or not case.logistic)
        else None
        for peer in peers()
    ]
    return [case, *ratio_cells(best_ms(validation_of(case)), times, goal)]


def first_call_row(name: str, call: str) -> Row:
    """Seconds in a new process, imports included: with nothing compiled, and then again."""
    command = [sys.executable, "-c", FIRST_CALL.format(call=call)]
    with tempfile.TemporaryDirectory() as cache:
        options = os.environ | {"NUMBA_CACHE_DIR": cache}
        runs = [subprocess.check_output(command, env=options, cwd=HERE.parent) for _ in range(2)]
    return [name, *map(float, runs)]


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def growth_rows() -> Iterator[Row]:
    for case in (TALL, WIDE, LOGISTIC):
        axis = "rows" if case.rows > case.columns else "columns"
        taller, wider = replace(case, rows=10 * case.rows), replace(case, columns=10 * case.columns)
        large = taller if axis == "rows" else wider
        for name, work_of in (("path", path_of), ("10-fold", validation_of)):
            works = work_of(case), work_of(large)
            times = [best_ms(works[0], 0.3), 1000 * min(repeat(works[1], number=1, repeat=2))]
            megabytes = [size.data[0].nbytes / 1e6 for size in (case, large)]
            growth = f"{times[1] / times[0]:.1f}×"
            yield [f"{name}, {case}", axis, *times, growth, *megabytes, *map(peak_mb, works)]


def main() -> None:
    blas = threadpool_info()[0]
    print(f"BLAS kernel {blas.get('architecture')}, {blas['num_threads']} threads. Times in ms.")
    header = ["Work", "Ours", *(peer.name for peer in peers()), "Ratio", "Goal", "Speed"]
    for title, goals in (("Paths of 100 λ", PATH_GOALS), ("Other shapes", OTHER_GOALS)):
        rows = (path_row(*item) for item in goals.items())
        print_table(title, [*header, "Our excess", "Accuracy"], rows)
    rows = (validation_row(*item) for item in VALIDATION_GOALS.items())
    print_table("10-fold cross-validation", header, rows)
    calls = {
        "least squares": "least_squares(X, X[:, 0])",
        "lasso path": "fit_path(X, X[:, 0])",
        "logistic path": "fit_path(X[:, 1:], X[:, 0] > 0, core.Logistic())",
    }
    rows = (first_call_row(*item) for item in calls.items())
    print_table("First call, in seconds", ["Work", "Empty compile cache", "Filled"], rows)
    print_table(
        "Ten times the size",
        ["Work", "More", "ms", "ms at 10×", "Growth", "X, MB", "at 10×", "Peak MB", "at 10×"],
        growth_rows(),
    )


if __name__ == "__main__":
    main()
