import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import linear_model
from sklearn.datasets import load_diabetes
from sklearn.svm import SVC

from core import L1, CrossEntropy, Hinge, Huber, Logistic, Squared, SquaredHinge, fit_path
from core.design import products
from core.design.matrix import Design
from core.solvers import active_set, lasso, proximal_newton
from core.solvers.penalty import Penalty
from core.solvers.results import FitWarning
from tests.solvers.problems import (
    objective,
    problem_for,
    rational,
    regression,
    solve_exactly,
    worst_slope,
)

pytestmark = pytest.mark.filterwarnings("error")
SMOOTH = [Squared(), Huber(0.5), Logistic(), SquaredHinge(), CrossEntropy()]


@pytest.mark.parametrize("l1_ratio", [1.0, 0.3])
@pytest.mark.parametrize("data", [load_diabetes(return_X_y=True), regression(20, 60)])
def test_squared_paths_equal_scikit_learn(data, l1_ratio):
    X, y = data
    path = fit_path(X, y, l1_ratio=l1_ratio)
    scale, r = X.std(axis=0), l1_ratio
    _, peer, _ = linear_model.enet_path(
        (X - X.mean(axis=0)) / scale,
        y - y.mean(),
        alphas=path.lams * (1 - r / 2),
        l1_ratio=r / (2 - r),
        tol=1e-12,
        max_iter=100_000,
    )
    assert_allclose(path.weights * scale, peer.T, atol=1e-6)
    assert_array_equal(path.weights == 0, np.abs(peer.T) < 1e-12)


@pytest.mark.parametrize("loss", [Logistic(), CrossEntropy()], ids=repr)
@pytest.mark.parametrize("r", [1.0, 0.5, 0.0])
def test_class_fits_equal_scikit_learn(loss, r):
    X, y = problem_for(loss, 120, 6)
    Z, lam = (X - X.mean(axis=0)) / X.std(axis=0), 0.02
    path = fit_path(X, y, loss, r, [lam])
    peer = linear_model.LogisticRegression(
        C=1 / (len(X) * lam * (2 - r)),
        l1_ratio=r / (2 - r),
        solver="saga",
        tol=1e-11,
        max_iter=50_000,
        random_state=0,
    ).fit(Z, y)
    assert_allclose(path.weights[0] * X.std(axis=0), peer.coef_.squeeze(), atol=1e-6)
    assert_allclose(path.scores(X)[0].T, peer.decision_function(Z), atol=1e-6)


@given(
    loss=st.sampled_from(SMOOTH),
    rows=st.integers(12, 80),
    columns=st.integers(1, 90),
    correlation=st.sampled_from([0, 0.5, 0.999]),
    l1_ratio=st.sampled_from([1, 0.5, 0.01, 0]),
    standardize=st.booleans(),
    fit_intercept=st.booleans(),
    lams=st.lists(st.floats(1e-4, 10), min_size=1, max_size=4),
)
def test_every_fit_meets_the_optimality_conditions(
    loss, rows, columns, correlation, l1_ratio, standardize, fit_intercept, lams
):
    X, y = problem_for(loss, rows, columns, correlation=correlation, seed=rows)
    path = fit_path(X, y, loss, l1_ratio, lams, standardize, fit_intercept, warn=False)
    assert path.lams.tolist() == lams
    assert path.converged.all()
    assert worst_slope(X, y, loss, path, l1_ratio, standardize, fit_intercept).max() < 1e-6


@pytest.mark.parametrize("loss", SMOOTH, ids=repr)
@pytest.mark.parametrize("shape", [(400, 80), (40, 300)])
def test_a_default_path_starts_at_zero_and_is_optimal_throughout(loss, shape):
    X, y = problem_for(loss, *shape, correlation=0.9)
    path = fit_path(X, y, loss, warn=False)
    assert path.lams[0] / path.lams[-1] == pytest.approx(1000 if shape[0] > shape[1] else 100)
    assert not path.weights[0].any()
    assert path.weights[1].any()
    assert np.all(worst_slope(X, y, loss, path) < 0.02 * path.lams)

    alone = fit_path(X, y, loss, lams=path.lams[::9], warn=False)
    values = [
        [objective(X, y, loss, *fit) for fit in zip(p.weights, p.intercepts, p.lams, strict=True)]
        for p in (path, alone)
    ]
    assert_allclose(values[0][::9], values[1], atol=2e-7 * values[1][0], rtol=0)


@pytest.mark.parametrize("shape", [(80, 5), (25, 60)])
def test_hinge_with_l1_equals_a_linear_program(shape):
    X, y = problem_for(Hinge(), *shape)
    (n, d), signs, lams = shape, 2 * y - 1, [0.2, 0.03, 1e-3, 0]
    path = fit_path(X, y, Hinge(), lams=lams, standardize=False)
    margins = signs[:, None] * np.column_stack([X, -X, np.ones(n), -np.ones(n)])
    for fit in zip(path.weights, path.intercepts, lams, strict=True):
        costs = np.concatenate([np.full(2 * d, fit[2]), [0, 0], np.full(n, 1 / n)])
        best = linprog(costs, -np.hstack([margins, np.eye(n)]), -np.ones(n))
        assert objective(X, y, Hinge(), *fit, standardize=False) == pytest.approx(
            best.fun, abs=1e-7
        )
    assert 0 < np.count_nonzero(path.weights[0]) < d


def test_hinge_with_l2_equals_a_support_vector_machine():
    X, y = problem_for(Hinge(), 100, 5)
    path = fit_path(X, y, Hinge(), 0, [0.01], standardize=False)
    peer = SVC(kernel="linear", C=1 / (2 * 100 * 0.01), tol=1e-9).fit(X, y)
    assert_allclose(path.weights, peer.coef_, atol=1e-4)


def test_a_narrow_huber_loss_finds_the_least_absolute_deviations():
    X, y = regression(100, 4)
    path = fit_path(X, 1e9 * y, Huber(1.0), lams=[0])
    peer = linear_model.QuantileRegressor(alpha=0).fit(X, y)
    assert_allclose(path.weights[0] / 1e9, peer.coef_, atol=1e-6)


@pytest.mark.parametrize("lam", [1e-4, 1e-8, 1e-12])
@pytest.mark.parametrize("seed", range(2))
def test_lasso_on_degree_15_powers_is_optimal_in_exact_arithmetic(lam, seed):
    rng = np.random.default_rng(seed)
    x = rng.random(20)
    X, y = x[:, None] ** np.arange(1, 16), np.sin(6 * x) + 0.3 * rng.normal(size=20)
    (weights,) = fit_path(X, y, lams=[lam], standardize=False).weights
    Z, t = (v - v.sum(axis=0) / 20 for v in (rational(X), rational(y)))
    A, signs = Z[:, weights != 0], rational(np.sign(weights[weights != 0]))
    exact = solve_exactly(A.T @ A, A.T @ t - 10 * Fraction(lam) * signs)
    assert_allclose(weights[weights != 0], exact.astype(float), rtol=1e-3)
    assert np.abs((t - A @ exact) @ Z / 10).max() <= 1.001 * lam


@pytest.mark.parametrize("loss", [Squared(), Logistic(), CrossEntropy()], ids=repr)
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("l1_ratio", [0.1, 0])
def test_fits_with_too_many_weights_for_a_hessian(loss, fit_intercept, l1_ratio, monkeypatch):
    X, y = problem_for(loss, 30, 150)
    options = {"l1_ratio": l1_ratio, "lams": [3, 0.3, 0.03], "fit_intercept": fit_intercept}
    options["penalty_factors"] = np.arange(150) > 0
    for module in lasso, proximal_newton:
        monkeypatch.setattr(module, "ALWAYS_EXACT", 1000)
    expected = fit_path(X, y, loss, **options)
    for module in lasso, proximal_newton:
        monkeypatch.setattr(module, "largest_hessian", lambda columns: 20)
        monkeypatch.setattr(module, "ALWAYS_EXACT", 20)
    path = fit_path(X, y, loss, **options)
    assert_allclose(path.weights, expected.weights, atol=1e-5)
    assert_array_equal(path.weights == 0, expected.weights == 0)
    assert not np.array_equal(path.weights, expected.weights)


def test_a_fit_that_did_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(proximal_newton, "MAX_STEPS", 1)
    X, y = problem_for(Logistic(), 50, 4)
    with pytest.warns(FitWarning, match="did not converge at 1 of 2") as caught:
        path = fit_path(X, y, Logistic(), lams=[10, 0.01])
    assert path.converged.tolist() == [True, False]
    assert path.notes == (str(caught[0].message),)
    assert caught[0].filename == __file__


def test_rounding_error_under_huge_weights_is_not_taken_for_convergence():
    rng = np.random.default_rng(0)
    x = 1.6 * rng.random(200)
    X, y = x[:, None] ** np.arange(1, 16), np.sin(4 * x) > rng.normal(size=200)
    path = fit_path(X, y, Logistic(), lams=[1e-6, 1e-12], warn=False)
    assert_array_equal(worst_slope(X, y, Logistic(), path) < 0.1 * path.lams, [True, False])
    assert path.converged.tolist() == [True, False]


@given(size=st.integers(1, 12), rank=st.integers(1, 15), lam=st.floats(1e-3, 3))
def test_the_active_set_method_copes_with_a_singular_hessian(size, rank, lam):
    rng = np.random.default_rng([size, rank])
    A = rng.normal(size=(rank, size))
    hessian, linear = A.T @ A, A.T @ rng.normal(size=rank)
    problem = active_set.ActiveSet(hessian, Penalty(1.0, np.ones(size), np.zeros(size, bool)))
    (w,), (optimal,) = problem.solve(0 * linear, -linear, np.array([lam]))
    assert optimal
    assert_allclose(L1(lam).subgradient(w, hessian @ w - linear), 0, atol=1e-7)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 900))
def test_compiled_products_equal_numpy(rows, others, depth):
    rng = np.random.default_rng(depth)
    left, right = rng.normal(size=(rows, depth)), rng.normal(size=(others, depth))
    chosen, classes = rng.permutation(others), rng.integers(rows, size=others)
    assert_allclose(products.inner(left, right, chosen), left @ right[chosen].T, atol=1e-10)
    weighted = right[chosen] * left[classes]
    gram = products.weighted_gram(right, chosen, left, classes)
    assert_allclose(gram, weighted @ weighted.T, atol=1e-10)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, np.float32])
def test_compiled_moments_of_a_large_table_equal_numpy(form):
    X, y = regression(30_011, 111)
    design = Design(form(X), y).subset(np.arange(5, 30_011))
    assert_allclose(design.summarise(True).products, design.summarise(False).products, atol=1e-7)


def test_threads_get_the_same_answers_and_notes_without_warnings():
    X = np.arange(20.0)[:, None]

    def fit(_):
        return fit_path(X, X[:, 0] > 8, Logistic(), lams=[0.1, 0], warn=False)

    with warnings.catch_warnings(action="error"), ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(fit, range(8))
    assert "separable" in first.notes[0]
    for path in others:
        assert_array_equal(path.weights, first.weights)
