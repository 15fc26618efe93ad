"""The problems that benchmarks/paths.py times, and the other libraries that solve them."""

import os
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from time import perf_counter
from typing import TypeAlias

import numpy as np

from core import Logistic, Loss, Squared
from core.checks import Array

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Case:
    """Gaussian columns whose neighbours are correlated, and a few weights that are not zero."""

    rows: int
    columns: int
    logistic: bool = False
    correlation: float = 0.5
    seed: int = 0

    def __str__(self) -> str:
        kind = "logistic" if self.logistic else "lasso"
        return f"{kind} {self.rows:,} × {self.columns:,}, ρ = {self.correlation}"

    @property
    def loss(self) -> Loss:
        return Logistic() if self.logistic else Squared()

    @cached_property
    def data(self) -> tuple[Array, Array]:
        """X is standardised already, so that peers that do not scale solve the same problem."""
        rng = np.random.default_rng(self.seed)
        columns = rng.normal(size=(self.columns, self.rows))
        for j in range(1, self.columns):
            columns[j] *= np.sqrt(1 - self.correlation**2)
            columns[j] += self.correlation * columns[j - 1]
        columns -= columns.mean(axis=1, keepdims=True)
        columns /= columns.std(axis=1, keepdims=True)
        few = rng.choice(self.columns, min(10, self.columns // 2), replace=False)
        signal = rng.normal(size=len(few)) @ columns[few]
        if self.logistic:
            y = (signal + rng.logistic(size=self.rows) > 0).astype(np.float64)
        else:
            y = signal + rng.normal(size=self.rows)
        return np.ascontiguousarray(columns.T), y

    @cached_property
    def lams(self) -> Array:
        X, y = self.data
        top = np.abs((y - y.mean()) @ X).max() / self.rows * (1 if self.logistic else 2)
        return np.geomspace(top, top / (1000 if self.rows > self.columns else 100), 100)

    def objectives(self, weights: Array, intercepts: Array) -> Array:
        """At each λ. Infinite if a solver gave up before the path's end."""
        if len(weights) < len(self.lams):
            return np.full(len(self.lams), np.inf)
        X, y = self.data
        scores = weights @ X.T + intercepts[:, None]
        losses = self.loss.value(scores, 2 * y - 1 if self.logistic else y).mean(axis=1)
        objectives: Array = losses + self.lams * np.abs(weights).sum(axis=1)
        return objectives


Run: TypeAlias = tuple[float, Array, Array]
"""Milliseconds, weights and intercepts."""


@dataclass(frozen=True)
class Peer:
    """`run(case, tolerance, folds, seconds)` times one path if `folds` is 0, and else their CV."""

    name: str
    run: Callable[[Case, float, int, float], Run]
    tolerances: tuple[float, ...]
    logistic: bool = True
    validates: bool = True


def _scikit_learn(case: Case, tolerance: float, folds: int, seconds: float) -> Run:
    from sklearn.linear_model import LassoCV, lasso_path

    X, y = case.data
    # Its fastest settings: a Gram matrix of X as it lies if X is large and tall, or else columns.
    gram = case.rows >= max(1000, 2 * case.columns)
    X = X if gram else np.asfortranarray(X)
    options = {"alphas": case.lams / 2, "tol": tolerance, "precompute": gram, "copy_X": False}
    times: list[float] = []
    while not times or sum(times) < seconds:
        began = perf_counter()
        with warnings.catch_warnings(action="ignore"):
            if folds:
                weights = LassoCV(alphas=case.lams / 2, cv=folds).fit(X, y).coef_
            else:
                weights = lasso_path(X, y - y.mean(), **options)[1].T
        times.append(perf_counter() - began)
    return 1000 * min(times), weights, np.full(len(weights), y.mean())


def _outside(command: list[str], case: Case, tolerance: float, folds: int, seconds: float) -> Run:
    """Run a peer that times itself in another process."""
    family = "binomial" if case.logistic else "gaussian"
    with tempfile.TemporaryDirectory() as folder:
        for name, values in zip(("X", "y", "lams"), (*case.data, case.lams), strict=True):
            values.tofile(Path(folder, name))
        options = (folder, case.rows, case.columns, family, tolerance, folds, seconds)
        subprocess.run([*command, *map(str, options)], check=True, capture_output=True)
        result = np.fromfile(Path(folder, "result"))
    table = result[1:].reshape(-1, case.columns + 1)
    return float(result[0]), table[:, 1:], table[:, 0]


@cache
def peers() -> list[Peer]:
    """Those that are installed. Each absent one gets a line."""
    tolerances = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)
    found = [Peer("scikit-learn", _scikit_learn, tolerances, logistic=False)]
    ladder = (1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11)
    probe = ["Rscript", "-e", "library(glmnet)"]
    if shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode:
        found.append(Peer("glmnet", partial(_outside, ["Rscript", f"{HERE}/glmnet.R"]), ladder))
    else:
        print("Skipping glmnet: Rscript or its glmnet package is not installed.")
    if python := os.environ.get("DESCENTLAB_ADELIE_PYTHON"):
        run = partial(_outside, [python, f"{HERE}/adelie_peer.py"])
        found.append(Peer("adelie", run, ladder, validates=False))
    else:
        print("Skipping adelie: DESCENTLAB_ADELIE_PYTHON does not name a Python that has it.")
    return found
