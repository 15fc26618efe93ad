"""A function, a penalty or an optimizer of the user's own is served, or refused with the reason."""

import math
import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from core import (
    L1,
    L2,
    Adam,
    Formula,
    Function,
    GradientDescent,
    InputError,
    LineSearch,
    Lion,
    Momentum,
    Newton,
    Objective,
    Optimizer,
    Regressor,
    Regularizer,
    Status,
    minimize,
)

rng = np.random.default_rng(0)
X = rng.normal(size=(80, 3))
Y = X @ [2, -1, 0.5] - 3 + rng.normal(size=80)


def bowl(w):
    return np.sum((w - 1) ** 2)


class Bowl(Objective):
    def value(self, w):
        return bowl(w)


def careless(w):
    w -= 1
    return w @ w


@pytest.mark.parametrize("size", [1, 2, 50])
@pytest.mark.parametrize(
    "objective", [bowl, careless, Bowl(), Function(bowl, gradient=lambda w: list(2 * (w - 1)))]
)
def test_any_function_gives_the_closed_form_trace(objective, size):
    trace = minimize(objective, np.zeros(size), GradientDescent(0.25))
    left = 0.5 ** np.arange(trace.steps + 1)
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights, np.outer(1 - left, np.ones(size)), atol=1e-9)
    assert_allclose(trace.losses, size * left**2, atol=1e-8)


@pytest.mark.parametrize("gradient", [None, optimize.rosen_der])
def test_newton_needs_no_hessian(gradient):
    trace = minimize(Function(optimize.rosen, gradient), np.zeros(5), Newton(1))
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights[-1], 1, atol=1e-5)


def test_a_function_can_be_sent_to_another_process():
    f = pickle.loads(pickle.dumps(Function(np.linalg.norm)))
    assert_allclose(f.gradient([3, 4]), [0.6, 0.8])


def test_the_math_modules_errors_end_a_run_as_numpys_nan_does():
    assert minimize(lambda w: math.log(w[0]), [1], GradientDescent(0.3)).status is Status.DIVERGED
    assert minimize(lambda w: math.cosh(w[0]), [3], GradientDescent(9)).status is Status.DIVERGED
    with pytest.raises(ValueError, match="broadcast"):
        minimize(lambda w: np.sum(w - [1, 2, 3]), [0, 0], Adam(0.1))


def test_a_users_gradient_may_be_undefined_at_a_corner():
    cone = Function(np.linalg.norm, lambda w: w / np.linalg.norm(w))
    assert minimize(cone, [1, 0], GradientDescent(0.25)).status is Status.CONVERGED


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda w: w**2, "value must be one real number"),
        (lambda w: None, "value must be one real number"),
        (Function(bowl, lambda w: 1.0), r"gradient must be real numbers of shape \(2,\)"),
        (Bowl, "objective must be"),
    ],
)
def test_a_function_that_cannot_be_served(objective, message):
    with pytest.raises(InputError, match=message):
        minimize(objective, [0, 0], Adam(0.1))


@dataclass(frozen=True)
class Quartic(Regularizer):
    def value(self, w):
        return self.lam * w**4


@dataclass(frozen=True)
class QuarticFromL2(L2):
    def value(self, w):
        return self.lam * w**4

    def gradient(self, w):
        return 4 * self.lam * w**3


@dataclass(frozen=True)
class NonNegative(Regularizer):
    def value(self, w):
        return np.where(w < 0, np.inf, self.lam * w)

    def prox(self, w, step):
        return np.maximum(w - step * self.lam, 0)


OPTIMIZERS = pytest.mark.parametrize(
    "optimizer", [GradientDescent(0.05), Momentum(0.02), Adam(0.1), LineSearch(1)], ids=repr
)


@OPTIMIZERS
@pytest.mark.parametrize("kind", [Quartic, QuarticFromL2])
def test_a_quartic_penalty_in_minimize(kind, optimizer):
    trace = minimize(Formula("(x - 2)^2"), [0], optimizer, kind(0.5))
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights[-1], 1, atol=1e-5)  # 2(x − 2) + 2x³ = 0


@OPTIMIZERS
@pytest.mark.parametrize("lam", [0, 1])
def test_a_proximal_step_in_minimize(lam, optimizer):
    trace = minimize(Formula("(x - 2)^2 + (y + 1)^2"), [1, 1], optimizer, NonNegative(lam))
    assert trace.status is Status.CONVERGED
    assert trace.weights[-1].tolist() == [pytest.approx(2 - lam / 2, abs=1e-5), 0]


@OPTIMIZERS
@pytest.mark.parametrize(("penalty", "least"), [(Quartic(0.2), None), (NonNegative(0), 0)])
def test_penalties_in_training(penalty, least, optimizer):
    def objective(w):
        return np.mean((X @ w[:3] + w[3] - Y) ** 2) + penalty.lam * np.sum(w[:3] ** 4)

    bounds = [(least, None)] * 3 + [(None, None)]
    best = optimize.minimize(objective, np.zeros(4), bounds=bounds, tol=1e-12).x
    fit = Regressor(regularizer=penalty, optimizer=optimizer, standardize=False).fit(X, Y)
    assert fit.status_ is Status.CONVERGED
    assert_allclose([*fit.coef_, fit.intercept_], best, atol=1e-4)


@pytest.mark.parametrize("penalty", [Quartic(1), QuarticFromL2(1), NonNegative(0)])
def test_the_direct_solvers_refuse_another_penalty(penalty):
    with pytest.raises(InputError, match=f"{type(penalty).__name__}.*Give an optimizer"):
        Regressor(regularizer=penalty).fit(X, Y)


@pytest.mark.parametrize(
    ("parent", "value", "optimizer", "message"),
    [
        (Regularizer, lambda _, w: np.sum(w**4), Adam(0.1), "not their sum"),
        (L2, lambda _, w: w**4, Adam(0.1), "not the slope of its value"),
        (L1, lambda _, w: w**4, Adam(0.1), "prox.* does not minimise"),
        (NonNegative, NonNegative.value, Lion(0.1), "any proximal step"),
    ],
)
def test_a_penalty_that_cannot_be_served(parent, value, optimizer, message):
    with pytest.raises(InputError, match=message):
        minimize(bowl, [0], optimizer, type("Own", (parent,), {"value": value})(1))


@dataclass(frozen=True)
class Bold(Optimizer):
    alpha: float = 2.0
    eps: float = 0.0
    decay: str = "none"
    shrink: tuple = ()

    def update(self, g, state, t, lr):
        return self.alpha * lr * g, state


def test_an_optimizer_may_have_any_fields():
    ours, theirs = Bold(0.1), GradientDescent(0.2)
    assert_allclose(minimize(bowl, [0], ours).weights, minimize(bowl, [0], theirs).weights)
    assert_allclose(*(Regressor(optimizer=o).fit(X, Y).coef_ for o in (ours, theirs)))
    with pytest.raises(InputError, match="alpha must be"):
        Momentum(0.1, alpha=2.0)
