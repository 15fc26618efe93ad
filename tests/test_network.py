"""A network, against numerical derivatives, optax, scikit-learn and the linear model."""

import pickle
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

import core
from core import L1, L2, OPTIMIZERS, Adam, InputError, LinearModel, Network, Status, minimize
from core.descent import walk
from core.objectives.base import NO_PENALTY, Penalised

from .test_optimizers import PEERS, optax  # noqa: F401

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3))
NUMBERS = np.sin(X[:, 0]) + X[:, 1] * X[:, 2]
TWO, THREE = np.where(NUMBERS > 0, "yes", "no"), NUMBERS.argsort().argsort() % 3


@dataclass(frozen=True)
class LogCosh(core.Loss):
    def value(self, score, y):
        return np.log(np.cosh(score - y))

    def slope(self, score, y):
        return np.tanh(score - y)

    def curvature(self, score, y):
        return np.cosh(score - y) ** -2.0


TASKS = [(None, NUMBERS), (core.Logistic(), TWO), (core.CrossEntropy(), THREE)]


def differences(f, w):
    return np.array([(f(w + h) - f(w - h)) / 2e-6 for h in 1e-6 * np.eye(len(w))])


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
@pytest.mark.parametrize(("loss", "y"), [*TASKS, (LogCosh(), NUMBERS)])
def test_the_gradient_is_the_slope_of_the_value(activation, loss, y):
    rng = np.random.default_rng(1)
    for depth in range(4):
        hidden = tuple(rng.integers(1, 7, depth))
        network = Network(X, y, hidden, activation, loss, dropout=0.3)
        w = rng.normal(size=network.size)
        for objective in network, next(network.batches(9, seed=0)):
            assert_allclose(objective.gradient(w), differences(objective.value, w), atol=2e-7)


@pytest.mark.parametrize(("loss", "y"), TASKS)
def test_many_runs_and_many_rows_change_nothing(loss, y):
    network = Network(X, y, (5, 4), loss=loss)
    repeated = Network(np.tile(X, (99, 1)), np.tile(y, 99), (5, 4), loss=loss)
    assert repeated.rows > repeated.rows_at_once
    starts = np.transpose([network.start(seed) for seed in range(3)])
    assert_allclose(repeated.value(starts), [network.value(w) for w in starts.T])
    assert_allclose(repeated.gradient(starts).T, [network.gradient(w) for w in starts.T])
    w = starts[:, 0]
    assert_allclose(repeated.scores(w, repeated.X), np.tile(network.scores(w, X), 99))


@pytest.mark.parametrize("ours", PEERS, ids=lambda optimizer: type(optimizer).__name__)
def test_whole_trajectories_match_optax(optax, ours):  # noqa: F811
    import jax

    network, peer = Network(X, THREE, (5, 4), loss=core.CrossEntropy()), PEERS[ours](optax)
    if isinstance(ours, core.AdamW):  # Biases do not decay.
        peer = optax.adamw(0.01, weight_decay=0.1, mask=[(True, False)] * 3)

    def loss(layers, rows):
        a = jax.numpy.array(X)[rows]
        for W, b in layers:
            a = jax.numpy.tanh(z := a @ W.T + b)
        labels = jax.numpy.array(THREE)[rows]
        return optax.softmax_cross_entropy_with_integer_labels(z, labels).mean()

    def step(carry, rows):
        move, state = peer.update(jax.grad(loss)(carry[0], rows), carry[1], carry[0])
        layers = optax.apply_updates(carry[0], move)
        return (layers, state), layers

    rng, start = np.random.default_rng(7), network.layers(network.start())
    batches = np.reshape([rng.permutation(40) for _ in range(30)], (-1, 8))
    expected = jax.lax.scan(step, (start, peer.init(start)), batches)[1]
    trace = minimize(network, network.start(), ours, steps=150, tol=0, batch_size=8, seed=7)
    for own, theirs in zip(network.layers(trace.weights[1:]), expected, strict=True):
        assert_allclose(own[0], theirs[0], atol=1e-7)
        assert_allclose(own[1], theirs[1], atol=1e-7)


@pytest.mark.parametrize(("activation", "name"), [("relu", "relu"), ("sigmoid", "logistic")])
def test_it_predicts_what_scikit_learn_does_with_the_same_weights(activation, name):
    with warnings.catch_warnings(action="ignore"):
        peer = MLPClassifier((6, 5), name, solver="lbfgs", max_iter=30, random_state=0).fit(X, TWO)
    network = Network(X, TWO, (6, 5), activation, core.Logistic())
    w = np.concatenate(
        [
            np.column_stack([W.T, b]).ravel()
            for W, b in zip(peer.coefs_, peer.intercepts_, strict=True)
        ]
    )
    new = np.random.default_rng(2).normal(size=(200, 3))
    labels = peer.predict(new)
    assert set(labels) == {"no", "yes"}
    assert network.predict(w, new).tolist() == labels.tolist()
    chances = peer.predict_proba(new)[:, 1][labels == "yes"]
    only_yes = network.on(new[labels == "yes"], labels[labels == "yes"])
    assert only_yes.value(w) == pytest.approx(-np.log(chances).mean())


@pytest.mark.parametrize("kind", OPTIMIZERS.values(), ids=list(OPTIMIZERS))
@pytest.mark.parametrize(("loss", "y"), TASKS[1:])
def test_with_no_hidden_layer_it_is_the_linear_model(kind, loss, y):
    network, penalty = Network(X, y, (), loss=loss), None if kind is core.AdamW else L2(0.01)
    own, linear = (
        minimize(
            model, network.start(), kind(0.05), penalty, 30, batch_size=7, schedule=core.Cosine()
        )
        for model in (network, LinearModel(X, y, loss))
    )
    assert_allclose(own.weights, linear.weights, atol=1e-8)
    assert_allclose(own.losses, linear.losses)


def test_runs_at_once_take_the_steps_of_each_alone():
    network, rates = Network(X, NUMBERS, (4,), dropout=0.2), np.array([0.01, 0.1])
    starts = np.tile(network.start()[:, None], 2)
    problem = Penalised(network, NO_PENALTY, starts.shape)
    *_, (ends, _) = walk(problem, starts, Adam(1), 50, lr=rates, batch_size=8)
    for end, lr in zip(ends.T, rates, strict=True):
        alone = minimize(network, starts[:, 0], Adam(lr), steps=50, batch_size=8)
        assert_allclose(end, alone.weights[-1], atol=1e-9)


def test_l1_sets_weights_to_exactly_0_and_spares_the_biases():
    network = Network(X, NUMBERS, (6,))

    def end(lam):
        options = {"steps": 4000, "schedule": core.Cosine(), "record_every": 4000}
        return minimize(network, network.start(), Adam(0.05), L1(lam), **options).weights[-1]

    w, penalised = end(0.05), network.penalty_mask(network.size) > 0
    g, zeros = network.gradient(w), penalised & (w == 0)
    assert 0 < zeros.sum() < penalised.sum()
    assert (np.abs(g[zeros]) <= 0.05).all()  # The KKT conditions.
    assert_allclose(g[~zeros], -0.05 * (penalised * np.sign(w))[~zeros], atol=2e-3)
    assert_allclose(network.predict(end(10), X), NUMBERS.mean(), atol=1e-5)


def test_dropout_acts_in_training_alone_and_keeps_the_mean():
    plain, dropping = (Network(X, NUMBERS, (6,), dropout=share) for share in (0, 0.4))
    w = plain.start()
    assert dropping.value(w) == plain.value(w)
    assert_allclose(dropping.predict(w, X), plain.predict(w, X))
    # Under the squared loss, one hidden layer's dropout adds a penalty that has a closed form.
    hidden, (outgoing, _) = plain.outputs(w, X)[1], plain.layers(w)[1]
    penalty = 0.4 / 0.6 * np.sum(outgoing**2 @ hidden**2) / len(X)
    batches = dropping.batches(len(X), seed=0)
    mean = np.mean([next(batches).value(w) for _ in range(3000)])
    assert mean - plain.value(w) == pytest.approx(penalty, rel=0.05)

    def end(network, seed):  # With no batch size too.
        return minimize(network, w, Adam(0.05), steps=20, seed=seed).weights[-1].tolist()

    assert end(dropping, 0) == end(dropping, 0) != end(dropping, 1) != end(plain, 1)


def test_from_zeros_only_the_last_bias_moves():
    network = Network(X, NUMBERS + 1)
    w = minimize(network, np.zeros(network.size), core.Momentum(0.05), steps=400, tol=0).weights[-1]
    assert not w[:-1].any()
    assert w[-1] == pytest.approx(NUMBERS.mean() + 1)


def test_a_run_that_explodes_has_diverged_and_holds_no_nan():
    network = Network(X, NUMBERS, (8, 8), "relu")
    trace = minimize(network, network.start(), core.GradientDescent(3), record_every=5)
    assert trace.status is Status.DIVERGED
    assert np.isfinite(trace.weights).all()
    assert np.isfinite(trace.losses).all()


def test_a_count_is_predicted_through_its_link_and_columns_are_matched_by_name():
    table = pd.DataFrame(X, columns=list("abc"))
    network = pickle.loads(pickle.dumps(Network(table, THREE, (3,), loss=core.Poisson())))
    w = network.start()
    assert_allclose(network.predict(w, table[["c", "a", "b"]]), np.exp(network.scores(w, X)))


@pytest.mark.parametrize(
    ("act", "words"),
    [
        (lambda: Network(X, NUMBERS, 8), r"list each layer's units, as \(8, 8\)"),
        (lambda: Network(X, NUMBERS, (8, 0)), "whole number of 1 or more"),
        (lambda: Network(X, NUMBERS, (2000, 2000)), "limit is 1,000,000"),
        (lambda: Network(X, NUMBERS, activation="elu"), "one of .*'elu'"),
        (lambda: Network(X, NUMBERS, dropout=1), "dropout .* below 1"),
        (lambda: Network(X, TWO), "Pass loss=Logistic"),
        (lambda: Network(X, pd.Series(TWO)), "Pass loss=Logistic"),
        (lambda: Network(X, THREE, loss=core.Logistic()), "Use CrossEntropy"),
        (lambda: Network(X, NUMBERS[1:]), "40 rows but y has 39"),
        (lambda: Network(X * [1, np.nan, 1], NUMBERS), r"X\[0, 1\] is NaN"),
        (lambda: Network(csr_array(X), NUMBERS), "dense X"),
        (lambda: minimize(Network(X, NUMBERS), [0, 0], Adam(0.1)), "has 113"),
        (lambda: Network(X, NUMBERS).predict([0, 0], X), "has 113"),
        (lambda: Network(X, NUMBERS).predict(np.ones(113), X[:, :2]), "has 3 inputs"),
        (lambda: Network(X, TWO, loss=core.Logistic()).on(X, THREE), "the label"),
        (lambda: Network(X, TWO, loss=core.Logistic()).on(X, TWO[1:]), "y has 39"),
    ],
)
def test_bad_input_is_refused_with_its_cause(act, words):
    with pytest.raises(InputError, match=words):
        act()
