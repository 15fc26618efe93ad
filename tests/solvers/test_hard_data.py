import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris

from core import (
    CrossEntropy,
    Hinge,
    Huber,
    InputError,
    Logistic,
    Squared,
    SquaredHinge,
    cross_validate_path,
    fit_path,
)
from core.solvers.results import FitWarning
from tests.solvers.problems import objective, problem_for, regression, worst_slope

pytestmark = pytest.mark.filterwarnings("error")
LOSSES = [Squared(), Huber(), Logistic(), Hinge(), SquaredHinge(), CrossEntropy()]
LAMS = [0.03, 0.0, 100.0, 0.2, 0.03]
every_loss = pytest.mark.parametrize("loss", LOSSES, ids=repr)
both_shapes = pytest.mark.parametrize("shape", [(90, 5), (20, 50)])


@every_loss
@both_shapes
def test_units_and_offsets_of_columns_change_nothing(loss, shape):
    X, y = problem_for(loss, *shape)
    X = np.round(X * 64) / 64  # So that adding the offset rounds nothing.
    units = np.resize([2.0**-30, 2.0**30, 1.0], shape[1])
    plain = fit_path(X, y, loss, 0.7, LAMS, warn=False)
    moved = fit_path((X + 1e9) * units, y, loss, 0.7, LAMS, warn=False)
    assert moved.converged.all()
    assert_allclose(moved.weights * units, plain.weights, atol=1e-5)


@both_shapes
@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1e-9, 1)])
def test_units_and_offsets_of_y_carry_through(shape, unit, offset):
    X, y = regression(*shape)
    plain, moved = (cross_validate_path(X, t, cv=3) for t in (y, y * unit + offset))
    assert_allclose(moved.lams / unit, plain.lams, rtol=1e-6)
    assert_allclose(moved.path.weights / unit, plain.path.weights, atol=1e-5)
    assert_allclose(moved.fold_losses / unit**2, plain.fold_losses, rtol=1e-4)


@every_loss
@both_shapes
def test_constant_and_duplicated_columns_leave_the_best_objective(loss, shape):
    X, y = problem_for(loss, *shape)
    nearly = np.resize([0.3, 0.1 + 0.2], len(X))
    padded = np.column_stack([X, X[:, 0], -2 * X[:, 1], 0 * nearly, nearly, 0 * nearly + 1e9 / 7])
    plain, path = (fit_path(table, y, loss, lams=LAMS, warn=False) for table in (X, padded))
    assert path.converged.all()
    assert not path.weights[..., -3:].any()
    for i, lam in enumerate(LAMS):
        best = objective(X, y, loss, plain.weights[i], plain.intercepts[i], lam)
        found = objective(padded, y, loss, path.weights[i], path.intercepts[i], lam)
        assert found == pytest.approx(best, abs=1e-7)


@every_loss
def test_lams_keep_their_order_at_zero_and_above_the_largest_useful(loss):
    X, y = problem_for(loss, 90, 5)
    path = fit_path(X, y, loss, lams=LAMS)
    assert path.lams.tolist() == LAMS
    assert not path.weights[2].any()
    for lam, weights in zip(LAMS, path.weights, strict=True):
        assert_allclose(weights, fit_path(X, y, loss, lams=lam).weights[0], atol=1e-5)


@every_loss
@pytest.mark.parametrize("l1_ratio", [1, 0.5, 0])
def test_only_constant_columns_give_zero_weights(loss, l1_ratio):
    _, y = problem_for(loss, 12, 2)
    path = fit_path(np.full((12, 2), 0.1), y, loss, l1_ratio)
    assert path.converged.all()
    assert not path.weights.any()


@both_shapes
@pytest.mark.parametrize("loss", LOSSES[:2], ids=repr)
@pytest.mark.parametrize("l1_ratio", [1, 0])
def test_a_constant_target_is_predicted_by_the_intercept(shape, loss, l1_ratio):
    path = fit_path(regression(*shape)[0], np.full(shape[0], 0.1), loss, l1_ratio)
    assert not path.weights.any()
    assert_allclose(path.intercepts, 0.1)


def test_without_an_intercept_a_constant_column_plays_its_part():
    X, y = regression(40, 2)
    path = fit_path(np.column_stack([X, np.ones(40)]), y, lams=[1e-12], fit_intercept=False)
    usual = fit_path(X, y, lams=[0])
    assert_allclose(path.weights[0], np.append(usual.weights, usual.intercepts), atol=1e-8)
    assert path.intercepts.tolist() == [0]


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@both_shapes
@pytest.mark.parametrize("loss", [Squared(), Logistic()], ids=repr)
@pytest.mark.parametrize(
    "form",
    [
        np.int8,
        np.uint8,
        np.float32,
        np.asfortranarray,
        np.ndarray.tolist,
        read_only,
        lambda X: np.repeat(X, 2, axis=0)[::2],
        lambda X: pd.DataFrame(X).astype({0: "Int64", 1: "float32"}),
    ],
)
def test_any_numeric_container_gives_the_same_fit_and_is_not_changed(shape, loss, form):
    X, y = problem_for(loss, *shape)
    X = np.round(np.abs(X) * 9)
    given, lams = form(X.copy()), read_only(np.array([0.1, 0.08]))
    path = fit_path(given, read_only(y), loss, lams=lams)
    assert_allclose(path.weights, fit_path(X, y, loss, lams=lams).weights, atol=1e-10)
    assert_array_equal(np.asarray(given, dtype=float), X)


def test_labels_of_any_kind_with_the_larger_one_positive():
    X = np.array([[0], [1], [2], [3], [4], [5]])
    path = fit_path(X, ["no", "no", "yes", "no", "yes", "yes"], Logistic(), lams=[0.01])
    assert path.classes.tolist() == ["no", "yes"]
    assert path.weights[0, 0] > 0


@pytest.mark.parametrize("loss", [Logistic(), CrossEntropy()], ids=repr)
@pytest.mark.parametrize("lams", [None, [0], [1e-9]])
def test_separable_classes_get_finite_weights_and_a_warning(loss, lams):
    X, y = load_iris(return_X_y=True)
    with pytest.warns(FitWarning, match="separable"):
        path = fit_path(X, y == 0, loss, lams=lams)
    scores = path.scores(X)[-1]
    assert np.isfinite(path.weights).all()
    assert_array_equal(scores > 0 if scores.ndim == 1 else scores.argmax(axis=0), y == 0)


def test_one_separable_class_among_three_is_noticed():
    with pytest.warns(FitWarning, match="separable"):
        fit_path(*load_iris(return_X_y=True), CrossEntropy(), lams=[0])


def test_the_default_grid_of_an_elastic_net_reaches_a_weak_ridge_whatever_the_units_of_y():
    X, y = regression(200, 5, correlation=0)
    path = fit_path(X, 1e6 * y, l1_ratio=0.5)
    assert np.corrcoef(path.scores(X)[-1], y)[0, 1] > 0.95
    assert path.scores(X)[-1].std() > 0.8e6 * y.std()


X, Y = regression(20, 3)


@pytest.mark.parametrize("function", [fit_path, cross_validate_path])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.where(np.eye(20, 3, -4), np.nan, X)}, r"X\[4, 0\] is NaN"),
        ({"X": np.where(np.eye(20, 30), np.inf, 1.0)}, r"X\[0, 0\] is NaN or infinite"),
        ({"X": np.where(np.eye(20, 3), np.nan, X), "y": Y > 3, "loss": Logistic()}, "NaN"),
        ({"X": X * 1e200}, "too large"),
        ({"X": X * 1e-200}, "too small"),
        ({"X": X[:, 0]}, "table of rows and columns"),
        ({"X": [["a"]] * 20}, "real numbers"),
        ({"X": X + 1j}, "real numbers"),
        ({"y": Y[:5]}, "20 rows but y has 5"),
        ({"y": Y * np.nan}, "NaN"),
        ({"y": np.ones(20), "loss": Logistic()}, "one class"),
        ({"X": np.ma.masked_greater(X, 1)}, "X has masked values"),
        ({"y": np.ma.masked_greater(Y, 3)}, "y has masked values"),
        ({"X": sparse.csc_array(np.where(np.eye(20, 3, -4), np.nan, X))}, r"X\[4, 0\] is NaN"),
        ({"y": Y * 1e200, "loss": Huber()}, "too large"),
        ({"y": Y * 1e-200, "loss": Huber()}, "too small"),
        ({"loss": CrossEntropy()}, "continuous"),
        ({"X": np.ones((2000, 1)), "y": np.arange(2000), "loss": CrossEntropy()}, "limit is 1,000"),
        ({"lams": [1e308]}, "at most"),
        ({"lams": [1, -1]}, "at least 0"),
        ({"lams": []}, "not empty"),
        ({"l1_ratio": 2}, "l1_ratio"),
        ({"loss": "squared"}, "Squared"),
        ({"standardize": "no"}, "True or False"),
    ],
)
def test_bad_input_names_its_cause(function, change, message):
    with pytest.raises(InputError, match=message):
        function(**{"X": X, "y": Y} | change)


@pytest.mark.parametrize("shape", [(15, 40), (20, 20), (40, 100)])
def test_a_squared_hinge_with_fewer_rows_in_its_margin_than_weights(shape):
    for seed in range(15):
        X, y = problem_for(SquaredHinge(), *shape, seed=seed)
        X = 1.0 * (np.median(X, axis=0) < X)
        path = fit_path(X, y, SquaredHinge(), lams=[0.3, 0.01, 1e-4])
        assert (worst_slope(X, y, SquaredHinge(), path) < 1e-4 * path.lams).all()


def test_scores_refuse_the_wrong_number_of_columns():
    with pytest.raises(InputError, match="2 columns, but the path was fitted to 3"):
        fit_path(X, Y).scores(X[:, :2])
