"""Every optimizer in the registry, against optax, closed forms and the true minimiser."""

import os
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose

import core
from core import L1, L2, OPTIMIZERS, ElasticNet, Formula, InputError, Status, minimize
from core.descent import walk
from core.objectives.base import Penalised

BANANA = Formula("(1-x)^2 + 10(y - x^2)^2")
every_optimizer = pytest.mark.parametrize("kind", OPTIMIZERS.values(), ids=list(OPTIMIZERS))


@pytest.fixture(scope="module")
def optax():
    module = import_module("optax") if os.environ.get("CI") else pytest.importorskip("optax")
    import_module("jax").config.update("jax_enable_x64", True)
    return module


def optax_path(peer, steps):
    import jax

    def step(carry, _):
        w, state = carry
        g = jax.grad(lambda w: (1 - w[0]) ** 2 + 10 * (w[1] - w[0] ** 2) ** 2)(w)
        move, state = peer.update(g, state, w)
        return (w + move, state), w + move

    start = jax.numpy.array([-1.2, 1.0])
    return np.array(jax.lax.scan(step, (start, peer.init(start)), length=steps)[1])


PEERS = {
    core.GradientDescent(0.01): lambda o: o.sgd(0.01),
    core.Momentum(0.003, 0.8): lambda o: o.sgd(0.003, 0.8),
    core.AdaGrad(0.1, 1e-3): lambda o: o.adagrad(0.1, initial_accumulator_value=0, eps=1e-3),
    core.RMSprop(0.0005, 0.8, 1e-3): lambda o: o.rmsprop(0.0005, 0.8, 1e-3),
    core.Adam(0.01, 0.8, 0.99, 1e-3): lambda o: o.adam(0.01, 0.8, 0.99, 1e-3),
    core.AdaDelta(0.5): lambda o: o.adadelta(0.5),
    core.AdamW(0.01, weight_decay=0.1): lambda o: o.adamw(0.01, weight_decay=0.1),
    core.AMSGrad(0.01): lambda o: o.amsgrad(0.01),
    core.Nadam(0.01): lambda o: o.nadam(0.01),
    core.RAdam(0.01): lambda o: o.radam(0.01),
    core.Lion(0.003): lambda o: o.lion(0.003, weight_decay=0),
}


@pytest.mark.parametrize("ours", PEERS, ids=lambda optimizer: type(optimizer).__name__)
def test_whole_trajectory_matches_optax(optax, ours):
    trace = minimize(BANANA, [-1.2, 1], ours, steps=400, tol=0)
    assert_allclose(trace.weights[1:], optax_path(PEERS[ours](optax), 400), atol=1e-7)


def test_nesterov_matches_optax_which_stores_the_look_ahead_point(optax):
    w = minimize(BANANA, [-1.2, 1], core.Nesterov(0.003), steps=400, tol=0).weights
    ahead = w[1:] + 0.9 * np.diff(w, axis=0)
    assert_allclose(ahead, optax_path(optax.sgd(0.003, 0.9, nesterov=True), 400), atol=1e-9)


def test_schedules_match_optax(optax):
    t = np.arange(1.0, 101)
    stairs = optax.exponential_decay(1.0, 30, 0.5, staircase=True)
    assert_allclose(core.StepDecay(30, 0.5).share(t, 100), stairs(t - 1))
    cosine = core.Cosine(warmup=10).share(t, 100)
    assert_allclose(cosine[:10], t[:10] / 10)
    assert_allclose(cosine[10:], optax.cosine_decay_schedule(1.0, 90)(np.arange(90)), atol=1e-12)


def test_a_schedule_sets_each_step():
    trace = minimize(
        Formula("x"), [0], core.GradientDescent(2), steps=4, schedule=core.InverseTime()
    )
    assert_allclose(-np.diff(trace.weights[:, 0]), [2, 1, 2 / 3, 1 / 2])


def test_descent_on_a_parabola_is_a_geometric_series():
    trace = minimize(Formula("3x^2"), [2], core.GradientDescent(0.1), steps=20, tol=0)
    assert_allclose(trace.weights[:, 0], 2 * 0.4 ** np.arange(21))


def test_adam_keeps_its_pace_on_a_constant_slope():
    """Correcting the stored moments again would stall it, and overflow after some 330 steps."""
    trace = minimize(Formula("5x"), [0], core.Adam(0.1), steps=2000, tol=0)
    assert_allclose(np.diff(trace.weights[:, 0]), -0.1, rtol=1e-7)


def test_newton_solves_a_damped_linear_system():
    hessian, start = np.array([[2.0, 1], [1, 6]]), np.array([3.0, -1])
    trace = minimize(Formula("x^2 + xy + 3y^2"), start, core.Newton(0.5, damping=0.2), steps=1)
    assert_allclose(
        trace.weights[1], start - 0.5 * np.linalg.solve(hessian + 0.2 * np.eye(2), hessian @ start)
    )


def test_newton_is_not_drawn_to_a_saddle():
    trace = minimize(Formula("x^2 + y^4/8 - y^2"), [1, 0.1], core.Newton(1))
    assert_allclose(trace.weights[-1], [0, 2], atol=1e-7)


def test_line_search_takes_the_first_halving_that_armijo_allows():
    # On x², a step s is allowed when s ≤ 1 − c: of 5, 2.5, 1.25 and 0.625, the last.
    trace = minimize(Formula("x^2"), [1], core.LineSearch(5, sufficient=0.25), steps=3)
    assert_allclose(trace.weights[:, 0], (1 - 2 * 0.625) ** np.arange(4))


def test_line_search_backs_out_of_a_hole_in_the_domain():
    trace = minimize(Formula("x - log(x)"), [5], core.LineSearch(100))
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights[-1], 1, atol=1e-6)


@every_optimizer
@pytest.mark.parametrize("regularizer", [L2(0.5), L1(0.5), ElasticNet(0.5, 0.6)], ids=repr)
def test_it_finds_the_true_minimiser_or_refuses(kind, regularizer):
    """For Σ a(w − c)² the answer is soft_threshold(ac, l1/2) / (a + l2)."""
    a, c = np.array([1, 3, 0.5]), np.array([2, -1, 0.2])
    objective = Formula("(x-2)^2 + 3(y+1)^2 + 0.5(z-0.2)^2")
    expected = np.sign(c) * np.maximum(np.abs(a * c) - regularizer.l1 / 2, 0) / (a + regularizer.l2)
    optimizer = kind(kind.sensible_lr(8, 3))
    try:
        trace = minimize(objective, [1, 1, 1], optimizer, regularizer, 1500, schedule=core.Cosine())
    except InputError as refusal:
        assert kind not in list(OPTIMIZERS.values())[:6]
        assert kind.__name__ in str(refusal)
        return
    assert_allclose(trace.weights[-1], expected, atol=1e-4)
    assert list(trace.weights[-1] == 0) == list(expected == 0)


@every_optimizer
def test_many_runs_at_once_equal_each_run_alone(kind):
    starts = np.random.default_rng(0).normal(size=(2, 3))
    rates = kind.sensible_lr(200, 1) * np.array([0.3, 0.6, 1])
    penalty = L2(0 if kind is core.AdamW else 0.1)
    *_, (together, _) = walk(
        Penalised(BANANA, penalty, starts.shape), starts, kind(1), 30, lr=rates
    )
    for start, rate, end in zip(starts.T, rates, together.T, strict=True):
        assert_allclose(minimize(BANANA, start, kind(rate), penalty, 30, tol=0).weights[-1], end)


@every_optimizer
@pytest.mark.parametrize("rate", [-0.1, 0, np.nan, np.inf, "0.1", None])
def test_a_bad_rate_is_refused(kind, rate):
    with pytest.raises(InputError, match="lr must be"):
        kind(rate)


def test_an_optimizer_of_your_own_needs_only_an_update():
    @dataclass(frozen=True)
    class Sign(core.Optimizer):
        def update(self, g, state, t, lr):
            return lr * np.sign(g), state

    assert minimize(Formula("x^2"), [1], Sign(0.25)).weights[:5, 0].tolist() == [
        1,
        0.75,
        0.5,
        0.25,
        0,
    ]
    with pytest.raises(InputError, match="Sign cannot take an L1 penalty"):
        minimize(Formula("x^2"), [1], Sign(0.25), L1(1))
