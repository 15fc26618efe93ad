"""Stochastic training beside scikit-learn, optax and PyTorch: `python -m benchmarks.training`.

Every side gets the same rows, rule, rate and number of shuffled epochs, and starts from zero. Ours
is timed through `Classifier.fit`: input checks, standardising and the loss history included. The
columns already have unit spread, so the peers lose nothing by not standardising. optax is timed
warm, with the rows already on its device, in float32 (its default) and in float64 (as ours).
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss

from core import Adam, Classifier, GradientDescent, softmax
from core.checks import Array

from .harness import best_ms, print_table, verdict

GOAL = 2
SGD_RATE, ADAM_RATE = 0.001, 0.003
Fit = Callable[[], tuple[Any, Any]]
"""Trains, and returns a row of weights and an intercept for each score."""


@dataclass(frozen=True)
class Job:
    """Five epochs of plain descent on single rows, or one epoch of Adam on larger batches."""

    rows: int
    features: int
    batch_size: int
    classes: int = 2

    def __str__(self) -> str:
        loss = "Logistic" if self.classes == 2 else f"{self.classes}-class softmax"
        rule = "SGD, 5 epochs" if self.batch_size == 1 else f"Adam, batches of {self.batch_size}"
        return f"{loss} {rule}, {self.rows:,} × {self.features}"

    @property
    def scores(self) -> int:
        return 1 if self.classes == 2 else self.classes

    def data(self) -> tuple[Array, Any]:
        """Gaussian columns with correlated neighbours, of which five matter."""
        rng = np.random.default_rng(0)
        X = rng.standard_normal((self.rows, self.features))
        for block in np.array_split(X, self.rows // 1000):
            block[:, 1:] = 0.8 * block[:, 1:] + 0.6 * block[:, :-1]
        scores = X[:, :5] @ rng.standard_normal((5, self.classes))
        return X, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)


def ours(job: Job, X: Array, y: Any) -> Fit:
    rule, epochs = (GradientDescent(SGD_RATE), 5) if job.batch_size == 1 else (Adam(ADAM_RATE), 1)
    model = Classifier(optimizer=rule, batch_size=job.batch_size, epochs=epochs, tol=0)
    return lambda: (model.fit(X, y).coef_, model.intercept_)


def scikit_learn(job: Job, X: Array, y: Any) -> Fit:
    model = SGDClassifier("log_loss", penalty=None, max_iter=5, tol=None, random_state=0)
    model.set_params(learning_rate="constant", eta0=SGD_RATE)
    return lambda: (model.fit(X, y).coef_, model.intercept_)


def optax_jit(job: Job, X: Array, y: Any, *, double: bool) -> Fit:
    import jax
    import optax

    jax.config.update("jax_enable_x64", double)
    adam = optax.adam(ADAM_RATE)

    def loss(model: Any, X: Any, y: Any) -> Any:
        scores = X @ model[0].T + model[1]
        if job.classes == 2:
            return optax.sigmoid_binary_cross_entropy(scores[:, 0], y).mean()
        return optax.softmax_cross_entropy_with_integer_labels(scores, y).mean()

    def epoch(X: Any, y: Any, batches: Any) -> Any:
        def step(carry: Any, rows: Any) -> Any:
            model, state = carry
            moves, state = adam.update(jax.grad(loss)(model, X[rows], y[rows]), state)
            return (optax.apply_updates(model, moves), state), None

        model = jax.numpy.zeros((job.scores, job.features)), jax.numpy.zeros(job.scores)
        return jax.lax.scan(step, (model, adam.init(model)), batches)[0][0]

    compiled = partial(jax.jit(epoch), jax.device_put(X), jax.device_put(y))
    return lambda: jax.block_until_ready(compiled(_batches(job)))


def pytorch(job: Job, X: Array, y: Any) -> Fit:
    import torch

    torch.set_num_threads(1)  # Faster than several on batches this small.
    table, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)

    def fit() -> tuple[Any, Any]:
        model = [torch.zeros(size, requires_grad=True) for size in (job.features, 1)]
        adam = torch.optim.Adam(model, ADAM_RATE, fused=True)
        for rows in torch.tensor(_batches(job)):
            adam.zero_grad()
            scores = table[rows] @ model[0] + model[1]
            torch.nn.functional.binary_cross_entropy_with_logits(scores, labels[rows]).backward()
            adam.step()
        return model[0].detach()[None], model[1].detach()

    return fit


def _batches(job: Job) -> Any:
    return np.random.default_rng(0).permutation(job.rows).reshape(-1, job.batch_size)


def final_loss(fit: Fit, X: Array, y: Any) -> str:
    weights, intercepts = map(np.asarray, fit())
    scores = weights @ X.T + intercepts[:, None]
    scores = np.vstack([0 * scores, scores]) if len(scores) == 1 else scores
    return f"{log_loss(y, softmax(scores).T):.4f}"


def race(job: Job, *, with_pytorch: bool = False) -> Iterator[list[object]]:
    X, y = job.data()
    peers: list[tuple[str, str, Any]] = [("SGDClassifier", "sklearn", scikit_learn)]
    if job.batch_size > 1:
        peers = [
            ("optax, float32", "optax", partial(optax_jit, double=False)),
            ("optax, float64", "optax", partial(optax_jit, double=True)),
            *[("PyTorch", "torch", pytorch)] * with_pytorch,
        ]
    mine = ours(job, X, y)
    own_ms, own_loss = best_ms(mine, 0.5), final_loss(mine, X, y)
    for name, module, prepare in peers:
        if not find_spec(module):
            yield [job, own_ms, f"{name} (not installed)", None, None, own_loss, None, None]
            continue
        fit = prepare(job, X, y)
        ms = best_ms(fit, 0.5)
        met = verdict(ms >= GOAL * own_ms)
        yield [job, own_ms, name, ms, f"{ms / own_ms:.1f}×", own_loss, final_loss(fit, X, y), met]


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


def main() -> None:
    goals = [Job(100_000, 50, 1), Job(100_000, 50, 32)]
    others = [
        Job(2000, 20, 1),
        Job(300_000, 8, 1),
        Job(10_000, 1000, 1),
        Job(320_000, 8, 32),
        Job(12_800, 1000, 32),
        Job(128_000, 100, 256),
        Job(64_000, 64, 32, classes=10),
    ]
    header = ["Work", "Ours, ms", "Peer", "Peer, ms", "Ratio", "Our loss", "Its loss", f"{GOAL}×"]
    rows = (row for job in goals for row in race(job, with_pytorch=True))
    print_table("Stochastic training", header, rows)
    print_table("Other shapes", header, (row for job in others for row in race(job)))
    header = ["Work", "First call, ms", "From the cache, ms", "X, MB", "Peak beyond X, MB"]
    header += ["Time at 10× the rows", "Peak at 10× the rows"]
    print_table("What training costs", header, map(costs, goals))


if __name__ == "__main__":
    main()
