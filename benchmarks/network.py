"""Training a small network, beside scikit-learn and optax: `python -m benchmarks.network`.

Every side takes 3,000 Adam steps on shuffled batches of the same rows, and keeps the training loss
after each epoch. optax runs the whole loop as one compiled scan, in float32. On the page each shape
is new, so it is timed with its compile, and ours with the kernels that any other shape has left.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from core import Adam, Network, minimize
from core.checks import Array
from core.losses import usual_loss

from .harness import best_ms, print_table, verdict

GOAL, STEPS, RATE = 5, 3000, 0.01
JOBS = [  # Inputs, hidden layers, classes, activation, batch size.
    (2, (16, 16), 2, "tanh", 32),
    (2, (4,), 2, "tanh", 16),
    (2, (8, 8, 8, 8), 2, "relu", 32),
    (13, (12, 12), 3, "tanh", 32),
    (30, (64, 32), 10, "relu", 64),
]


def ours(X: Array, y: Any, hidden: tuple[int, ...], activation: str, batch: int) -> float:
    network = Network(X, y, hidden, activation, usual_loss(y.max() + 1))
    trace = minimize(
        network, network.start(), Adam(RATE), steps=STEPS, batch_size=batch, record_every=10
    )
    assert trace.steps == STEPS
    return float(trace.losses[-1])


def scikit_learn(X: Array, y: Any, hidden: tuple[int, ...], activation: str, batch: int) -> float:
    model = MLPClassifier(
        hidden, activation, alpha=0, batch_size=batch, learning_rate_init=RATE, random_state=0
    )
    model.set_params(max_iter=STEPS // 10, n_iter_no_change=STEPS)
    with warnings.catch_warnings(action="ignore"):
        return float(model.fit(X, y).loss_)


def with_optax(X: Array, y: Any, hidden: tuple[int, ...], activation: str, batch: int) -> Any:
    """A function that trains, and compiles at its first call."""
    import jax
    import optax

    rng, rule, scores = np.random.default_rng(0), optax.adam(RATE), y.max() + (y.max() > 1)
    inputs, labels = jax.numpy.array(X), jax.numpy.array(y)

    def loss(layers: Any, rows: Any) -> Any:
        a = inputs[rows]
        for W, b in layers[:-1]:
            a = getattr(jax.nn, activation)(a @ W + b)
        z = a @ layers[-1][0] + layers[-1][1]
        if scores == 1:
            return optax.sigmoid_binary_cross_entropy(z[:, 0], labels[rows]).mean()
        return optax.softmax_cross_entropy_with_integer_labels(z, labels[rows]).mean()

    def step(carry: Any, rows: Any) -> Any:
        value, gradient = jax.value_and_grad(loss)(carry[0], rows)
        move, state = rule.update(gradient, carry[1])
        return (optax.apply_updates(carry[0], move), state), value

    run = jax.jit(lambda start, order: jax.lax.scan(step, (start, rule.init(start)), order)[1])

    def train() -> float:
        sizes = pairwise((X.shape[1], *hidden, scores))
        start = [(rng.normal(0, m**-0.5, (m, n)), np.zeros(n)) for m, n in sizes]
        order = rng.permuted(np.tile(np.arange(len(X)), (STEPS // 10, 1)), axis=1)
        return float(np.mean(np.array(run(start, order.reshape(STEPS, batch)))[-10:]))

    return train


def rows() -> Iterator[list[object]]:
    for inputs, hidden, classes, activation, batch in JOBS:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(10 * batch, inputs))
        signal = np.sin(X @ rng.normal(size=inputs) / inputs**0.5) + 0.2 * rng.normal(size=len(X))
        job = X, signal.argsort().argsort() * classes // len(X), hidden, activation, batch
        own, peer = best_ms(partial(ours, *job)), best_ms(partial(scikit_learn, *job))
        cold, warm = best_ms(lambda job=job: with_optax(*job)()), best_ms(with_optax(*job))  # type: ignore[misc]
        losses = ours(*job), scikit_learn(*job), with_optax(*job)()
        shape = "-".join(map(str, (inputs, *hidden, classes if classes > 2 else 1)))
        yield [
            f"{shape} {activation}, batches of {batch}",
            *(own, peer / own, cold / own, warm / own, verdict(min(peer, cold) >= GOAL * own)),
            " / ".join(f"{loss:.2g}" for loss in losses),
        ]


if __name__ == "__main__":
    ratios = ["× MLPClassifier", "× optax, compiling", "× optax, warm"]
    print_table("A network", ["Network", "Ours, ms", *ratios, f"{GOAL}×", "Last losses"], rows())
