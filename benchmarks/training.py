"""Stochastic training beside scikit-learn, optax and PyTorch: `python -m benchmarks.training`.

Every side gets the same rows, rule, rate and number of shuffled epochs, and starts from zero. Ours
is timed through `Classifier.fit`: input checks, standardising and the loss history included. Dense
columns already have unit spread, so the peers lose nothing by not standardising; sparse ones are
left as they are by both sides. optax is timed warm, in three ways: with the rows already on its
device in float64 (as ours) and in float32 (its default), and doing our whole job in float64, which
is to take NumPy's rows, standardise them and report the loss after each epoch.

`python -m benchmarks.training SEED [COUNT]` draws shapes at random instead.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from operator import itemgetter
from timeit import timeit
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss

from core import L1, L2, Adam, Classifier, GradientDescent, softmax
from core.checks import Array

from .harness import best_ms, print_table, verdict

GOAL = 2
SGD_RATE, SPARSE_RATE, ADAM_RATE = 0.001, 0.01, 0.003
ALPHA = 1e-5  # The strength of a penalty, as scikit-learn counts it.
Fit = Callable[[], tuple[Any, Any]]
"""Trains, and returns a row of weights and an intercept for each score."""


@dataclass(frozen=True)
class Job:
    """Plain descent on single rows, or Adam on larger batches. Sparse rows have `filled` cells."""

    rows: int
    features: int
    batch_size: int
    epochs: int = 5
    classes: int = 2
    filled: int = 0
    penalty: str | None = None

    def __str__(self) -> str:
        rule = "SGD" if self.batch_size == 1 else f"Adam, batches of {self.batch_size}"
        parts = [rule, f"{self.rows:,} × {self.features:,}"]
        parts += [f"sparse with {self.filled} a row"] * bool(self.filled)
        parts += [f"{self.classes} classes"] * (self.classes > 2)
        parts += [self.penalty.upper()] if self.penalty else []
        return ", ".join([*parts, f"{self.epochs} epoch{'s' * (self.epochs > 1)}"])

    @property
    def scores(self) -> int:
        return 1 if self.classes == 2 else self.classes

    @property
    def rate(self) -> float:
        return ADAM_RATE if self.batch_size > 1 else SPARSE_RATE if self.filled else SGD_RATE

    def data(self) -> tuple[Any, Any]:
        """Gaussian columns with correlated neighbours, or words of Zipf's law. Five matter."""
        rng = np.random.default_rng(0)
        X: Any
        if self.filled:
            cells = self.rows * self.filled
            words = (self.features ** rng.random(cells)).astype(np.int32) - 1
            places = np.arange(self.rows, dtype=np.int32).repeat(self.filled), words
            X = csr_array((rng.random(cells) / 2, places), shape=(self.rows, self.features))
        else:
            X = rng.standard_normal((self.rows, self.features))
            for block in np.array_split(X, 1 + self.rows // 1000):
                block[:, 1:] = 0.8 * block[:, 1:] + 0.6 * block[:, :-1]
        scores = X[:, :5] @ rng.standard_normal((5, self.classes))
        scores -= scores.mean(axis=0)
        return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def drawn(seed: int, count: int) -> Iterator[Job]:
    """SGD, sparse SGD, Adam and softmax Adam in turn, on up to 80 MB of rows."""
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> int:
        return round(float(low * (high / low) ** rng.random()))

    for kind in np.arange(count) % 4:
        features, epochs = between(6, 1000), int(rng.choice([1, 5]))
        rows = 256 * between(8, min(1000, 40_000 / features))
        if kind == 1:
            penalty = [None, "l2", "l1"][rng.integers(3)]
            yield Job(rows, between(2000, 200_000), 1, epochs, 2, between(10, 100), penalty)
        else:
            batch_size = 2 ** int(rng.integers(3, 9)) if kind else 1
            yield Job(rows, features, batch_size, epochs, between(3, 12) if kind == 3 else 2)


def ours(job: Job, X: Any, y: Any) -> Fit:
    rule = (GradientDescent if job.batch_size == 1 else Adam)(job.rate)
    penalty = {None: None, "l1": L1(ALPHA), "l2": L2(ALPHA / 2)}[job.penalty]
    model = Classifier(None, penalty, rule, job.batch_size, job.epochs, 0, not job.filled)
    return lambda: (model.fit(X, y).coef_, model.intercept_)


def scikit_learn(job: Job, X: Any, y: Any) -> Fit:
    model = SGDClassifier("log_loss", penalty=job.penalty, alpha=ALPHA, tol=None, random_state=0)
    model.set_params(learning_rate="constant", eta0=job.rate, max_iter=job.epochs)
    return lambda: (model.fit(X, y).coef_, model.intercept_)


def optax_jit(job: Job, X: Array, y: Any, *, double: bool, whole_job: bool = False) -> Fit:
    import jax
    import optax

    adam = optax.adam(ADAM_RATE)

    def loss(model: Any, X: Any, y: Any) -> Any:
        scores = X @ model[0].T + model[1]
        if job.classes == 2:
            return optax.sigmoid_binary_cross_entropy(scores[:, 0], y).mean()
        return optax.softmax_cross_entropy_with_integer_labels(scores, y).mean()

    @jax.jit  # type: ignore[untyped-decorator]
    def train(X: Any, y: Any, epochs: Any) -> Any:
        X = (X - X.mean(axis=0)) / X.std(axis=0) if whole_job else X

        def step(carry: Any, rows: Any) -> Any:
            model, state = carry
            moves, state = adam.update(jax.grad(loss)(model, X[rows], y[rows]), state)
            return (optax.apply_updates(model, moves), state), None

        def epoch(carry: Any, batches: Any) -> Any:
            carry = jax.lax.scan(step, carry, batches)[0]
            return carry, loss(carry[0], X, y) if whole_job else None

        model = jax.numpy.zeros((job.scores, job.features)), jax.numpy.zeros(job.scores)
        (model, _), history = jax.lax.scan(epoch, (model, adam.init(model)), epochs)
        return model, history

    with jax.enable_x64(double):
        rows = (X, y) if whole_job else jax.device_put((X, y))

    def fit() -> Any:
        with jax.enable_x64(double):
            return jax.block_until_ready(train(*rows, _batches(job)))[0]

    return fit


def pytorch(job: Job, X: Array, y: Any) -> Fit:
    import torch

    torch.set_num_threads(1)  # Faster than several on batches this small.
    table, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)

    def fit() -> tuple[Any, Any]:
        model = [torch.zeros(size, requires_grad=True) for size in (job.features, 1)]
        adam = torch.optim.Adam(model, ADAM_RATE, fused=True)
        for rows in torch.tensor(_batches(job)).flatten(0, 1):
            adam.zero_grad()
            scores = table[rows] @ model[0] + model[1]
            torch.nn.functional.binary_cross_entropy_with_logits(scores, labels[rows]).backward()
            adam.step()
        return model[0].detach()[None], model[1].detach()

    return fit


def _batches(job: Job) -> Any:
    rng = np.random.default_rng(0)
    orders = [rng.permutation(job.rows) for _ in range(job.epochs)]
    return np.reshape(orders, (job.epochs, -1, job.batch_size))


def final_loss(fit: Fit, X: Any, y: Any) -> str:
    weights, intercepts = map(np.asarray, fit())
    scores = weights @ X.T + intercepts[:, None]
    scores = np.vstack([0 * scores, scores]) if len(scores) == 1 else scores
    return f"{log_loss(y, softmax(scores).T):.4f}"


def race(job: Job) -> tuple[float, list[object]]:
    """The ratio to the peer that computes in float64, and the job's row of the table."""
    X, y = job.data()
    peers = {"SGDClassifier": scikit_learn(job, X, y)}
    if job.batch_size > 1:
        peers = {
            "optax": optax_jit(job, X, y, double=True),
            "float32": optax_jit(job, X, y, double=False),
            "whole job": optax_jit(job, X, y, double=True, whole_job=True),
        }
        if job == GOAL_FOR_ADAM and find_spec("torch"):
            peers["PyTorch"] = pytorch(job, X, y)
    fits = [ours(job, X, y), *peers.values()]
    losses = [final_loss(fit, X, y) for fit in fits]
    # The sides take turns, so that a busy spell of the machine slows them all.
    rounds = 30 if job.rows * job.epochs < 50_000 and job.features < 100 else 4
    times = [[timeit(fit, number=1) for fit in fits] for _ in range(rounds)]
    own, first, *others = (1000 * np.min(times, axis=0)).tolist()
    name, *names = peers
    rest = ", ".join(f"{n} {ms / own:.1f}×" for n, ms in zip(names, others, strict=True))
    row = [job, own, name, first, f"{first / own:.1f}×", rest, *losses[:2]]
    return first / own, [*row, verdict(first >= GOAL * own)]


def print_races(title: str, jobs: Iterable[Job]) -> None:
    """Worst ratio first. Adam's jobs are left out if optax is not installed."""
    races = [race(job) for job in jobs if job.batch_size == 1 or find_spec("optax")]
    header = ["Work", "Ours, ms", "Peer", "Peer, ms", "Ratio", "Others", "Our loss", "Its loss"]
    rows = (row for _, row in sorted(races, key=itemgetter(0)))
    print_table(title, [*header, f"{GOAL}×"], rows)


def first_call(job: Job) -> None:
    """Print the time of a process's first fit, which includes loading Numba."""
    fit = ours(job, *job.data())
    began = time.perf_counter()
    fit()
    print(1000 * (time.perf_counter() - began))


def costs(job: Job) -> list[object]:
    script = f"from benchmarks.training import Job, first_call; first_call({job!r})"
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", script]
        empty, filled = (float(subprocess.check_output(command, env=env)) for _ in range(2))
    times, peaks = [], []
    for size in job, replace(job, rows=10 * job.rows):
        fit = ours(size, *size.data())
        times.append(best_ms(fit, 0.5))
        tracemalloc.start()
        fit()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    growth = (f"{large / small:.1f}×" for small, large in (times, peaks))
    return [job, empty, filled, 8 * job.rows * job.features / 1e6, peaks[0], *growth]


GOAL_FOR_SGD, GOAL_FOR_ADAM = Job(100_000, 50, 1), Job(100_000, 50, 32, epochs=1)
SPARSE = Job(100_000, 100_000, 1, filled=50, penalty="l2")
SINGLE_ROWS = [GOAL_FOR_SGD, Job(2000, 20, 1), Job(300_000, 8, 1), Job(10_000, 1000, 1)]
SINGLE_ROWS += [SPARSE, replace(SPARSE, penalty="l1")]
BATCHES = [
    replace(job, epochs=epochs)
    for job in (
        GOAL_FOR_ADAM,
        Job(320_000, 8, 32),
        Job(12_800, 1000, 32),
        Job(128_000, 100, 256),
        Job(64_000, 64, 32, classes=10),
    )
    for epochs in (1, 5)
]


def main() -> None:
    print_races("Stochastic training", SINGLE_ROWS + BATCHES)
    print_races("Shapes drawn from seed 0", drawn(0, 12))
    header = ["Work", "First call, ms", "From the cache, ms", "X, MB", "Peak beyond X, MB"]
    header += ["Time at 10× the rows", "Peak at 10× the rows"]
    print_table("What training costs", header, map(costs, [GOAL_FOR_SGD, GOAL_FOR_ADAM]))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        seed, count, *_ = *map(int, sys.argv[1:]), 12
        print_races(f"Shapes drawn from seed {seed}", drawn(seed, count))
    else:
        main()
