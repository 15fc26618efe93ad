"""Sparse X gives what the same table gives when dense."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from core import CrossEntropy, Huber, Logistic, Squared, cross_validate_path, fit_path
from tests.solvers.problems import objective, worst_slope

pytestmark = pytest.mark.filterwarnings("error")
LOSSES = [Squared(), Huber(0.5), Logistic(), CrossEntropy()]


def table(loss, rows, columns, density=0.15):
    """Among the columns are an empty one, a constant one and a full one far from 0."""
    rng = np.random.default_rng(rows)
    X = rng.uniform(0.5, 2, (rows, columns)) * (rng.random((rows, columns)) < density)
    y = X[:, :5] @ [2, -2, 1, -1, 3] + rng.normal(size=rows)
    X[:, -3], X[:, -2], X[:, -1] = 0, 0.1, 2020 + rng.integers(9, size=rows)
    classes = 3 if loss.multiclass else 2
    return X, y.argsort().argsort() * classes // rows if loss.classifies else y


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("shape", [(150, 12), (40, 120)])
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
@pytest.mark.parametrize("plain", [True, False])
def test_paths_equal_the_dense_ones(loss, shape, l1_ratio, plain):
    X, y = table(loss, *shape)
    options = {"l1_ratio": l1_ratio, "warn": False}
    if not plain:
        X, weights = X[:, :-1], np.arange(len(y)) % 4
        options |= {"sample_weight": weights, "standardize": False, "fit_intercept": False}
    found, expected = (fit_path(form, y, loss, **options) for form in (sparse.csr_array(X), X))
    assert found.converged.all()
    assert_allclose(found.lams, expected.lams, rtol=1e-9)
    assert_allclose(found.scores(X), expected.scores(X), atol=1e-5)


@pytest.mark.parametrize("loss", LOSSES[::2], ids=repr)
@pytest.mark.parametrize("shape", [(150, 12), (40, 120)])
def test_folds_equal_the_dense_ones(loss, shape):
    X, y = table(loss, *shape)
    found, expected = (
        cross_validate_path(form, y, 3, loss=loss, warn=False) for form in (sparse.csc_array(X), X)
    )
    assert_allclose(found.fold_losses, expected.fold_losses, rtol=1e-4)


@pytest.mark.parametrize("name", ["csr", "csc", "coo", "lil", "dok", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_any_format_gives_the_same_fit_and_is_not_changed(name, kind):
    X, y = table(Squared(), 60, 10)
    X = np.round(X * 4).astype(np.int32)
    given = getattr(sparse, f"{name}_{kind}")(X)
    assert_allclose(fit_path(given, y).weights, fit_path(X, y).weights, atol=1e-9)
    assert_array_equal(given.toarray(), X)


def test_a_cell_that_is_stored_twice_counts_as_its_sum():
    X = sparse.csr_array(([1.0, 2, 5, 1, 4], [0, 0, 1, 1, 0], [0, 2, 3, 5, 5]), shape=(4, 2))
    y = [1, 2, 4, 0]
    assert_allclose(fit_path(X, y).weights, fit_path(X.toarray(), y).weights, atol=1e-12)
    assert X.nnz == 5


@pytest.mark.parametrize("shape", [(200, 12), (30, 60), (300, 1000), (1500, 700)])
def test_least_squares_has_the_least_norm(shape):
    X, y = table(Squared(), *shape, density=0.2 if shape[1] < 100 else 0.02)
    X[:, 5] = X[:, 0]
    found, expected = (fit_path(form, y, lams=[0]) for form in (sparse.csr_array(X), X))
    assert_allclose(found.weights, expected.weights, atol=1e-8)


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("l1_ratio", [1, 0.3, 0])
def test_fits_with_many_weights_meet_the_optimality_conditions(loss, l1_ratio):
    X, y = table(loss, 600, 1500, density=0.01)
    path = fit_path(sparse.csr_array(X), y, loss, l1_ratio, [0.05, 0.01], warn=False)
    assert path.converged.all()
    assert np.count_nonzero(path.weights[-1]) > 200
    assert worst_slope(X, y, loss, path, l1_ratio).max() < 1e-6


@pytest.mark.parametrize("loss", LOSSES[::2], ids=repr)
@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_memory_goes_by_the_filled_cells(loss, l1_ratio):
    rng = np.random.default_rng(0)
    X = sparse.random_array((10_000, 10_000), density=5e-4, rng=rng)
    y = 1.0 * (X @ rng.normal(size=10_000) > 0)
    fit_path(X, y, loss, l1_ratio, [0.01])  # Compiling takes memory too.
    tracemalloc.start()
    fit_path(X, y, loss, l1_ratio, [0.01])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # Dense, it would be 800e6.


@pytest.mark.parametrize("loss", LOSSES[::2], ids=repr)
def test_a_long_path_by_coordinate_descent_is_near_the_exact_objective(loss):
    X, y = table(loss, 500, 1200, density=0.01)
    path = fit_path(sparse.csr_array(X), y, loss, 0.5, warn=False)
    exact = fit_path(X, y, loss, 0.5, path.lams[::33], warn=False)
    found, best = (
        [objective(X, y, loss, p.weights[i], p.intercepts[i], p.lams[i], 0.5) for i in places]
        for p, places in ((path, range(0, 100, 33)), (exact, range(4)))
    )
    assert np.count_nonzero(path.weights[-1]) > 400
    assert_allclose(found, best, rtol=0, atol=1e-6 * best[0])
