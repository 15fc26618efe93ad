"""Statuses, on functions whose stationary points are known."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import (
    L1,
    OPTIMIZERS,
    AdaGrad,
    Adam,
    Formula,
    Function,
    GradientDescent,
    LinearModel,
    LineSearch,
    Logistic,
    Momentum,
    Nesterov,
    Newton,
    Status,
    minimize,
)

CONVERGED, STALLED = Status.CONVERGED, Status.STALLED
ROOT2 = np.sqrt(2)
MINIMA = {
    "(x^2 - 2)^2/4 + y^2/2": [(ROOT2, 0), (-ROOT2, 0)],
    "x^2 + y^4/8 - y^2": [(0, 2), (0, -2)],
    "(x^2 + y - 11)^2 + (x + y^2 - 7)^2": [
        (3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)
    ],
    "x^4 + y^4 - 4xy": [(1, 1), (-1, -1)],
    "x^3 - 3x + y^2": [(1, 0)],
    "3x^4 - 4x^3 + y^2": [(1, 0)],
    "-exp(-x^2 - y^2)": [(0, 0)],
    "exp(3x^2 + y^2)": [(0, 0)],
    "sqrt(x^2 + y^2)": [(0, 0)],
    "5|x - y| + |x + y|/5": [(0, 0)],
    "x^3 - 3x y^2": [],
    "x^3 + y^2": [],
    "tanh(x) + y^2": [],
    "exp(x) + y^2": [],
}  # fmt: skip
FLAT_SADDLES = [
    "x y^2", "x^3 + y^4", "x^4 + y^4 - 4x^2 y^2", "x^2 - y^4", "x^4 - y^6", "x^2 + y^5",
    "(y - x^2)(y - 2x^2)", "x^3 - 3x y^2", "-x^2 y^2", "|x| - y^2",
]  # fmt: skip
FLAT_MINIMA = [
    "x^4 + y^4", "x^2 + y^6", "x^2 y^2", "x^2", "(y - x^2)^2", "x^4 + y^4 - x^2 y^2",
    "1 - cos(x) cos(y)", "max(0, x)^2 + y^2", "sqrt(x^2 + y^2)", "|x| + y^4",
]  # fmt: skip
KINDS = list(OPTIMIZERS.values())


class Moved(Function):
    """height · f(u), where u is w shifted, scaled and turned, each at random."""

    def __init__(self, text, rng):
        f, angle = Formula(text), rng.choice([0, rng.uniform(0, 6)])
        self.height, self.width = rng.choice([1e-6, 1, 1e6]), rng.choice([0.01, 1, 100])
        self.centre = rng.choice([0, 3]) * self.width * rng.normal(size=2)
        self.turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        super().__init__(
            lambda w: self.height * f.value(self.inner(w)),
            lambda w: self.height / self.width * self.turn.T @ f.gradient(self.inner(w)),
        )

    def inner(self, w):
        return self.turn @ (w - self.centre) / self.width

    def outer(self, u):
        return self.centre + self.width * self.turn.T @ u

    def __repr__(self):
        return f"Moved({self.height}, {self.width}, {self.centre}, {self.turn[0]})"


@pytest.mark.parametrize("text", MINIMA)
def test_converged_means_at_a_minimum(text, seed=0):
    rng = np.random.default_rng([seed, *text.encode()])
    for kind in KINDS:
        f = Moved(text, rng)
        lr = kind.sensible_lr(10 * f.height / f.width**2, 3 * f.width) * 10 ** rng.uniform(-2, 1.5)
        trace = minimize(f, f.outer(rng.uniform(-4, 4, 2)), kind(lr), steps=150)
        gaps = [np.linalg.norm(f.inner(trace.weights[-1]) - u) for u in MINIMA[text]]
        assert trace.status is not CONVERGED or min(gaps, default=np.inf) < 0.01, (f, kind, trace)


@pytest.mark.parametrize("text", list(MINIMA)[:8])
def test_a_sound_run_into_a_minimum_converges(text, seed=0):
    rng = np.random.default_rng([seed, *text.encode()])
    for kind in [GradientDescent, Momentum, Nesterov]:
        f = Moved(text, rng)
        start = f.outer(MINIMA[text][0] + rng.uniform(0.1, 0.3, 2))
        curvature = np.linalg.eigvalsh(f.hessian(start))[-1]
        trace = minimize(f, start, kind(kind.sensible_lr(curvature, f.width)))
        assert trace.status is CONVERGED, (f, kind, trace)
        assert_allclose(f.inner(trace.weights[-1]), MINIMA[text][0], atol=1e-3)


@pytest.mark.parametrize("text", FLAT_SADDLES + FLAT_MINIMA)
def test_a_start_on_a_flat_point(text, seed=0):
    rng = np.random.default_rng([seed, *text.encode()])
    for kind in KINDS[:4]:
        f = Moved(text, rng)
        trace = minimize(f, f.centre, kind(0.1), steps=1)
        assert trace.status is (CONVERGED if text in FLAT_MINIMA else STALLED), (f, kind, trace)


@pytest.mark.parametrize(
    ("text", "start", "optimizer"),
    [
        ("exp(x^2)", [5], Adam(0.5)),
        ("exp((x - 1000)^2)", [1005], Adam(0.5)),
        ("x - log(x)", [1e-9], AdaGrad(0.1)),
        ("(x - 1000)^8", [0], AdaGrad(500)),
    ],
)
def test_a_steep_start_excuses_nothing(text, start, optimizer):
    trace = minimize(Formula(text), start, optimizer)
    assert abs(Formula(text).gradient(trace.weights[-1])) > 1
    assert trace.status is not CONVERGED


@pytest.mark.parametrize(
    ("text", "start", "optimizer", "status"),
    [
        ("xyz", [0, 0, 0], GradientDescent(0.1), STALLED),
        ("z^2 + x^4 + y^4 - 4x^2 y^2", [0, 0, 1], GradientDescent(0.1), STALLED),
        ("x^3", [1], Newton(1), STALLED),
        ("-exp(-x^2)", [40], GradientDescent(0.1), STALLED),
        ("y^2 - exp(-(x - 500)^2)", [0, 1], GradientDescent(0.1), STALLED),
        ("tanh(x)", [0], GradientDescent(500), STALLED),
        ("x^2 - y^2 + 1e6 y^4", [1, 0], GradientDescent(0.1), STALLED),
        ("10|x - y| + |x + y|/100", [1, 1 + 1e-12], GradientDescent(1e-10), STALLED),
        ("sqrt(x^2 + y^2)", [1, 0], GradientDescent(0.25), CONVERGED),
        ("sqrt((x - 3)^2 + y^2) + (z - 1)^2", [4, 0, 0], GradientDescent(0.25), CONVERGED),
        ("sqrt(x^2 + y^2)", [1.3, 0.4], LineSearch(1), CONVERGED),
        ("|x - 0.3|", [1], LineSearch(1), CONVERGED),
        ("sqrt|x|", [0], GradientDescent(0.1), CONVERGED),
        ("max(0, x)^2", [1], GradientDescent(0.1), CONVERGED),
        ("x + sin(1000x)", [0.1], GradientDescent(5e-7), CONVERGED),
        ("x^4", [1], LineSearch(1e12), CONVERGED),
    ],
)
def test_flat_places_and_corners(text, start, optimizer, status):
    assert minimize(Formula(text), start, optimizer).status is status


@pytest.mark.parametrize("start", [6, 40, 400])
def test_a_plateau_of_a_plain_python_function(start):
    assert (
        minimize(lambda w: -math.exp(-(w[0] ** 2)), [start], Adam(0.1), steps=30).status
        is not CONVERGED
    )


def test_gathering_speed_toward_a_deep_minimum_is_not_divergence():
    trace = minimize(Formula("x^2 - 2e7x"), [0], Momentum(0.001), steps=10)
    assert (trace.status, trace.steps) == (Status.MAX_STEPS, 10)


@pytest.mark.parametrize("size", [30, 1000])
@pytest.mark.parametrize(("sign", "status"), [(1, CONVERGED), (-1, STALLED)])
def test_one_way_down_among_many_weights(size, sign, status):
    bends = np.append(np.linspace(1, 3, size - 1), sign)
    f = Function(lambda w: bends @ w**2, lambda w: 2 * bends * w)
    assert minimize(f, np.append(np.ones(size - 1), 0), GradientDescent(0.1)).status is status


def test_a_lasso_of_many_weights_converges():
    X = np.random.default_rng(0).normal(size=(400, 250))
    model = LinearModel(X, X[:, :30].sum(axis=1))
    assert minimize(model, np.zeros(251), GradientDescent(0.2), L1(0.3)).status is CONVERGED


def test_separable_classes_have_no_minimum():
    model = LinearModel([[-1], [1]], [0, 1], Logistic())
    assert minimize(model, [0, 0], GradientDescent(50)).status is STALLED


def test_a_wrong_gradient_cannot_converge():
    f = Function(lambda w: (w[0] - 1) ** 2, gradient=lambda w: 2 * w)
    assert minimize(f, [3], GradientDescent(0.1)).status is STALLED
