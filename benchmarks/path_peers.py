"""Runs the other libraries for benchmarks/paths.py, each in a process that can be stopped.

A problem is a folder of float64 files. A job is one line of text, and its answer is `done` with a
file `result`, or `slow`. glmnet.R and python_peers.py serve the jobs.
"""

import os
import select
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from core.checks import Array

from .path_cases import Case

HERE = Path(__file__).parent
GRACE = 40  # Seconds for a peer's imports and compiling, which are not timed.
GLMS = ("squared", "logistic", "poisson", "gamma")


@dataclass
class Peer:
    """`methods` names its ways to solve a case. Each tries the `tolerances`, loosest first."""

    name: str
    command: list[str]
    tolerances: list[float]
    methods: Callable[[Case], dict[str, bool]]
    process: subprocess.Popen[str] | None = None

    def run(
        self, case: Case, folder: Path, method: str, tolerance: float, limit: float
    ) -> tuple[float, Array] | None:
        """Milliseconds and the objective at each λ, unless it takes over `limit` seconds."""
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, text=True)
        assert self.process.stdin
        assert self.process.stdout
        shape, alpha = case.data[0].shape, case.l1_ratio / (2 - case.l1_ratio)
        job = (case.kind, *shape, alpha, method, tolerance, case.folds, limit, folder)
        print(*job, sep="\t", file=self.process.stdin, flush=True)
        grace = 3 if self.name == "glmnet" else GRACE  # R cannot interrupt itself.
        if not select.select([self.process.stdout], [], [], limit + grace)[0]:
            self.stop()
            return None
        answer = self.process.stdout.readline().strip()
        if answer == "slow":
            return None
        if answer != "done":
            raise RuntimeError(f"{self.name} failed on {case}.")
        result = np.fromfile(folder / "result")
        if case.folds:
            return float(result[0]), np.zeros(len(case.lams))
        classes = len(np.unique(case.data[1])) if case.kind == "softmax" else 1
        table = result[1:].reshape(-1, classes, shape[1] + 1)
        if not len(table):
            return float(result[0]), np.full(len(case.lams), np.inf)
        return float(result[0]), case.objectives(table[..., 1:], table[..., 0])

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None


@contextmanager
def written(case: Case) -> Iterator[Path]:
    """A folder with the case, for peers that halve both the squared loss and the L2 penalty."""
    X, y, extras = case.data
    lams = case.lams * (2 - case.l1_ratio) / (2 if case.kind in ("squared", "huber") else 1)
    files = {"y": y, "lams": lams, **extras}
    if case.filled:
        X = X.tocsc()
        files |= {"data": X.data, "indices": X.indices, "indptr": X.indptr}
    else:
        files["X"] = X
    with tempfile.TemporaryDirectory() as folder:
        for name, values in files.items():
            np.asarray(values, dtype=np.float64).tofile(Path(folder, name))
        yield Path(folder)


def _glmnet(case: Case) -> dict[str, bool]:
    return {
        "Newton": case.kind in (*GLMS, "softmax"),
        "modified.Newton": case.kind == "logistic" and not case.folds,
    }


def _adelie(case: Case) -> dict[str, bool]:
    # It has no Gamma loss, and its softmax has a group penalty.
    return {"adelie": case.kind in GLMS[:3] and not case.folds}


def _scikit_learn(case: Case) -> dict[str, bool]:
    kind, l1, l2 = case.kind, case.l1_ratio == 1, case.l1_ratio == 0
    if case.folds:
        return {"lasso_cv": kind == "squared"}
    return {
        "enet_path": kind == "squared",
        "ridge": kind == "squared" and l2 and not case.filled,
        "lbfgs": kind in ("logistic", "softmax", "poisson", "gamma") and l2 and not case.weighted,
        "liblinear": (kind == "logistic" and l1) or (kind == "hinge" and l2),
        "libsvm": kind == "hinge" and l2,
        "quantile_regressor": kind == "quantile" and l1,
    }


def _skglm(case: Case) -> dict[str, bool]:
    """It compiles for many seconds, so it runs only on the X that it is made for."""
    suits = case.kind in GLMS and (case.filled > 0 or case.columns > case.rows)
    return {"skglm": (suits or case.kind == "huber") and not (case.weighted or case.folds)}


def _glum(case: Case) -> dict[str, bool]:
    """It keeps a dense Hessian of all the columns."""
    return {"glum": case.kind in GLMS and 2 * case.columns <= case.rows and not case.folds}


def _highs(case: Case) -> dict[str, bool]:
    linear = case.kind in ("hinge", "quantile") and case.l1_ratio == 1
    return {"highs_simplex": linear, "highs_ipm": linear and case.one_lam}


@cache
def peers() -> list[Peer]:
    """Those that are installed, the likeliest winner first. Each absent one gets a line."""
    script, adelie = str(HERE / "python_peers.py"), os.environ.get("DESCENTLAB_ADELIE_PYTHON", "")
    python, probe = [sys.executable, "-P", script], ["Rscript", "-e", "library(glmnet)"]
    has_r = shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode
    tight, loose = [10.0**-k for k in range(4, 13)], [10.0**-k for k in range(1, 10)]
    found = []
    for installed, peer in (
        (has_r, Peer("glmnet", ["Rscript", str(HERE / "glmnet.R")], tight[1:], _glmnet)),
        (adelie, Peer("adelie", [adelie, "-P", script], tight[1:], _adelie)),
        (find_spec("highspy"), Peer("HiGHS", python, [1e-7, 1e-9], _highs)),
        (find_spec("glum"), Peer("glum", python, loose[1:], _glum)),
        (find_spec("skglm"), Peer("skglm", python, loose[1:], _skglm)),
        (True, Peer("scikit-learn", python, loose, _scikit_learn)),
    ):
        if installed:
            found.append(peer)
        else:
            print(f"Skipping {peer.name}, which is not installed.")
    return found
