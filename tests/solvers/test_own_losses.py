"""Losses that the package has never seen, in the direct solvers."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn import linear_model

from core import (
    CrossEntropy,
    Hinge,
    Huber,
    InputError,
    Logistic,
    Loss,
    Squared,
    SquaredHinge,
    cross_validate_path,
    fit_path,
)
from core.design.labels import as_targets
from core.solvers.convexity import check_convex
from tests.solvers.problems import problem_for, regression, worst_slope

pytestmark = pytest.mark.filterwarnings("error")


def loss_of(value, slope, curvature, **facts):
    """A loss from three functions of the error."""
    formulas = {"value": value, "slope": slope, "curvature": curvature}
    methods = {name: lambda _, s, y, f=f: f(s - y) for name, f in formulas.items()}
    return type("Mine", (Loss,), methods | facts)()


def log_cosh(e):
    return np.logaddexp(e, -e) - np.log(2)


LOG_COSH = loss_of(log_cosh, np.tanh, lambda e: 1 - np.tanh(e) ** 2)
QUARTIC = loss_of(lambda e: e**4, lambda e: 4 * e**3, lambda e: 12 * e**2)


class Counts(Loss):
    def value(self, score, y):
        return np.exp(score) - y * score

    def slope(self, score, y):
        return np.exp(score) - y

    def curvature(self, score, y):
        return np.exp(score)


@dataclass(frozen=True)
class Expectile(Squared):
    def value(self, score, y):
        return np.where(score > y, 1, 9) * (score - y) ** 2

    def slope(self, score, y):
        return np.where(score > y, 2, 18) * (score - y)

    def curvature(self, score, y):
        return np.where(score > y, 2.0, 18.0)


@pytest.mark.parametrize("loss", [LOG_COSH, QUARTIC, Expectile()], ids=["cosh", "quartic", "sub"])
def test_a_smooth_convex_loss_gets_its_own_minimum(loss):
    X, y = regression(80, 3)
    path = fit_path(X, y, loss, 0.0, [0.01], standardize=False)
    best = minimize(
        lambda w: loss.value(X @ w[1:] + w[0], y).mean() + 0.01 * w[1:] @ w[1:],
        np.zeros(4),
        tol=1e-10,
    )
    assert_allclose([*path.intercepts, *path.weights[0]], best.x, atol=1e-5)


@pytest.mark.parametrize("loss", [LOG_COSH, Expectile()], ids=["cosh", "sub"])
@pytest.mark.parametrize("shape", [(80, 5), (30, 120)])
@pytest.mark.parametrize("unit", [1e-3, 1, 1e5])
def test_its_whole_path_is_optimal_whatever_the_units_of_y(loss, shape, unit):
    X, y = regression(*shape)
    path = fit_path(X, unit * y, loss, lams=fit_path(X, unit * y, loss).lams[::20])
    assert (worst_slope(X, unit * y, loss, path) < 1e-4 * path.lams).all()


def test_formulas_that_come_from_a_mixin_count_as_rewritten():
    mixin = type("Mixin", (), {n: vars(Expectile)[n] for n in ("value", "slope", "curvature")})
    X, y = regression(40, 2)
    mixed = fit_path(X, y, type("Mixed", (mixin, Squared), {})(), lams=[0.1])
    assert worst_slope(X, y, Expectile(), mixed) < 1e-7


def test_its_folds_are_scored_by_it():
    X, y = regression(60, 3)
    train, test = np.arange(40), np.arange(40, 60)
    result = cross_validate_path(X, y, [(train, test)], loss=Expectile(), lams=[0.1])
    scores = fit_path(X[train], y[train], Expectile(), lams=[0.1]).scores(X[test])
    assert result.fold_losses[0, 0] == pytest.approx(Expectile().value(scores, y[test]).mean())


@pytest.mark.parametrize("level", [0, 3, 8])
def test_a_loss_with_a_log_link_equals_scikit_learn(level):
    rng = np.random.default_rng(level)
    X = rng.normal(size=(200, 3))
    y = rng.poisson(np.exp(level + X @ [0.5, -0.3, 0]))
    path = fit_path(X, y, Counts(), 0.0, [0.01], standardize=False)
    peer = linear_model.PoissonRegressor(alpha=0.02, solver="newton-cholesky", tol=1e-10).fit(X, y)
    assert_allclose(path.weights[0], peer.coef_, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_two_straight_pieces_that_say_so_equal_a_linear_program(unit):
    X, y = regression(61, 3)
    pinball = loss_of(
        lambda e: np.maximum(0.2 * e, -0.8 * e),
        lambda e: np.where(e > 0, 0.2, -0.8),
        lambda e: 0 * e,
        smooth=False,
    )
    path = fit_path(X, unit * y, pinball, lams=[0.02], standardize=False)
    peer = linear_model.QuantileRegressor(quantile=0.8, alpha=0.02).fit(X, y)
    assert_allclose(path.weights[0] / unit, peer.coef_, atol=1e-5)


CAUCHY = loss_of(
    lambda e: np.log1p(e**2),
    lambda e: 2 * e / (1 + e**2),
    lambda e: 2 * (1 - e**2) / (1 + e**2) ** 2,
)
TUBE = (lambda e: np.maximum(abs(e) - 1, 0), lambda e: np.sign(e) * (abs(e) > 1), lambda e: 0 * e)


@pytest.mark.parametrize("function", [fit_path, cross_validate_path])
@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        (CAUCHY, "not convex"),
        (loss_of(np.abs, np.sign, np.zeros_like), "not smooth"),
        (loss_of(lambda e: abs(e) + e**2, lambda e: np.sign(e) + 2 * e, lambda e: 2), "not smooth"),
        (loss_of(*TUBE), "not smooth"),
        (loss_of(*TUBE, smooth=False), "nor two straight lines"),
        (loss_of(np.square, lambda e: e, np.ones_like), "slope is not the derivative"),
        (loss_of(np.square, lambda e: -2 * e, lambda e: 2), "slope is not the derivative"),
        (loss_of(np.square, lambda e: 2 * e, np.ones_like), "curvature is not the derivative"),
        (type("Half", (Squared,), {"value": lambda _, s, y: abs(s - y)})(), "not the derivative"),
    ],
)
def test_a_loss_that_cannot_be_served_is_refused_with_the_reason(function, loss, reason):
    with pytest.raises(InputError, match=reason):
        function(*regression(40, 2), loss=loss)


@pytest.mark.parametrize(
    "loss",
    [
        Squared(),
        Huber(1e-3),
        Huber(),
        Logistic(),
        Hinge(),
        SquaredHinge(),
        CrossEntropy(),
        LOG_COSH,
    ],
    ids=repr,
)
@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e-3, 0), (1, 0), (1e9, 0), (1, 1e9)])
def test_no_sound_loss_is_refused(loss, unit, offset):
    _, y = problem_for(loss, 50, 2) if loss.classifies else regression(50, 2)
    assert (
        check_convex(loss, as_targets(y if loss.classifies else unit * y + offset, loss, 50)[0])
        is None
    )


def test_a_subclass_of_cross_entropy_gets_its_own_minimum():
    class Smoothed(CrossEntropy):
        def value(self, score, y):
            return super().value(score, 0.7 * y + 0.1)

        def slope(self, score, y):
            return super().slope(score, 0.7 * y + 0.1)

    X, y = problem_for(CrossEntropy(), 60, 3)
    path = fit_path(X, y, Smoothed(), lams=[0.01])
    assert worst_slope(X, y, Smoothed(), path) < 1e-7 < worst_slope(X, y, CrossEntropy(), path)
