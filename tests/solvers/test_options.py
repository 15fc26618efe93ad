"""Row weights, offsets, penalty factors and positive weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import nnls
from sklearn import linear_model

from core import CrossEntropy, Huber, InputError, Logistic, Squared, SquaredHinge, fit_path
from tests.solvers.problems import problem_for, regression, worst_slope

pytestmark = pytest.mark.filterwarnings("error")
SMOOTH = [Squared(), Huber(0.5), Logistic(), SquaredHinge(), CrossEntropy()]
every_loss = pytest.mark.parametrize("loss", SMOOTH, ids=repr)
both_shapes = pytest.mark.parametrize("shape", [(90, 6), (30, 120)])


@given(
    loss=st.sampled_from(SMOOTH),
    rows=st.integers(40, 90),
    columns=st.sampled_from([3, 12, 60, 130]),
    l1_ratio=st.sampled_from([1, 0.5, 0]),
    switches=st.tuples(*[st.booleans()] * 4),
)
def test_any_mix_of_options_meets_the_optimality_conditions(
    loss, rows, columns, l1_ratio, switches
):
    X, y = problem_for(loss, rows, columns, seed=rows)
    rng = np.random.default_rng(rows)
    standardize, fit_intercept, positive, free = switches
    options = {
        "sample_weight": rng.uniform(0.2, 3, rows),
        "offset": rng.normal(size=(rows, 3) if loss.multiclass else rows),
        "penalty_factors": rng.uniform(0.3, 3, columns) * (np.arange(columns) >= free),
        "positive": positive,
        "standardize": standardize,
        "fit_intercept": fit_intercept,
    }
    path = fit_path(X, y, loss, l1_ratio, [0.3, 0.05, 0.003], warn=False, **options)
    assert path.converged.all()
    assert not positive or path.weights.min() >= 0
    assert worst_slope(X, y, loss, path, l1_ratio, **options).max() < 1e-6


@every_loss
@both_shapes
def test_rows_of_weight_zero_are_dropped_whatever_they_hold(loss, shape):
    X, y = problem_for(loss, *shape)
    padded = np.vstack([np.full((200, shape[1]), 1e30), X]), np.append(np.full(200, 77), y)
    weights = np.arange(len(y) + 200) >= 200
    path = fit_path(*padded, loss, sample_weight=weights, warn=False)
    expected = fit_path(X, y, loss, warn=False)
    assert_allclose(path.lams, expected.lams)
    assert_allclose(path.weights, expected.weights, atol=1e-6)
    assert_array_equal(path.classes, expected.classes)


@every_loss
@both_shapes
@pytest.mark.parametrize("positive", [False, True])
def test_the_default_grid_starts_where_only_free_columns_have_weights(loss, shape, positive):
    X, y = problem_for(loss, *shape)
    factors = np.append(0, np.linspace(0.5, 4, shape[1] - 1))
    path = fit_path(X, y, loss, penalty_factors=factors, positive=positive, warn=False)
    assert path.weights[0, ..., 0].any()
    assert not path.weights[0, ..., 1:].any()
    assert path.weights[1, ..., 1:].any()


@both_shapes
def test_a_positive_lasso_equals_scikit_learn(shape):
    X, y = regression(*shape)
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    path = fit_path(X, y, lams=[0.1], standardize=False, sample_weight=weights, positive=True)
    peer = linear_model.Lasso(0.05, positive=True, tol=1e-13, max_iter=10**5).fit(X, y, weights)
    assert_allclose(path.weights[0], peer.coef_, atol=1e-7)


def test_positive_least_squares_equals_scipy():
    X, y = regression(50, 8)
    path = fit_path(X, y, lams=[0], fit_intercept=False, positive=True)
    assert_allclose(path.weights[0], nnls(X, y)[0], atol=1e-9)


def test_scores_take_a_sparse_matrix_and_an_offset():
    X, y = regression(30, 4)
    path = fit_path(X, y)
    assert_allclose(path.scores(sparse.coo_matrix(X), y), path.scores(X) + y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": np.arange(20) - 1}, r"sample_weight\[0\] is -1"),
        ({"sample_weight": np.zeros(20)}, "zero for every row"),
        ({"sample_weight": np.ones(19)}, "20 rows but sample_weight has 19"),
        ({"sample_weight": np.full(20, np.nan)}, "NaN"),
        ({"offset": np.ones(3)}, "20 rows but offset has 3"),
        ({"offset": np.ones(20), "loss": CrossEntropy()}, "a column for each class"),
        ({"penalty_factors": [1, 1]}, "3 columns but penalty_factors has 2"),
        ({"penalty_factors": [1, -2, 1]}, r"penalty_factors\[1\] is -2"),
        ({"penalty_factors": [1, np.inf, 1]}, "infinite"),
        ({"positive": "yes"}, "True or False"),
    ],
)
def test_a_bad_option_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        fit_path(*problem_for(CrossEntropy(), 20, 3), **options)
