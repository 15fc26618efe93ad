"""Each batched solver, against `least_squares` and scikit-learn on one data set at a time."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from core import least_squares
from core.solvers import stacks


def draw(rows=12, columns=4):
    rng = np.random.default_rng(0)
    return rng.normal(1, 2, (3, rows, columns)), rng.normal(3, 1, (3, rows))


def alone(X, y, lam=0.0):
    weights, intercept = least_squares(X, y, lam, standardize=False)
    return [intercept, *weights]


@pytest.mark.parametrize("lam", [0.0, 0.3])
@pytest.mark.parametrize("columns", [4, 20])
def test_ridge_on_tall_and_wide_tables(columns, lam):
    X, y = draw(columns=columns)
    expected = [alone(*rows, lam) for rows in zip(X, y, strict=True)]
    assert_allclose(stacks.Directions(X, y).ridge(lam), expected)


def test_each_growing_model_and_its_leave_one_out_error():
    X, y = draw()
    weights = stacks.growing_fits(stacks.with_ones(X), y)
    errors = stacks.leave_one_out_errors(stacks.with_ones(X), y)
    for i, used in np.ndindex(3, 4):
        first = X[i, :, : used + 1]
        assert_allclose(weights[i, : used + 2, used + 1], alone(first, y[i]))
        predictions = cross_val_predict(LinearRegression(), first, y[i], cv=LeaveOneOut())
        assert_allclose(errors[i, used + 1], np.mean((predictions - y[i]) ** 2))


def test_weighted_ridge():
    X, y = draw()
    importance = np.random.default_rng(1).integers(0, 4, y.shape)
    fits = stacks.Directions(X, y, importance).ridge(0.7 / importance.sum(axis=-1))
    for fit, *rows in zip(fits, X, y, importance, strict=True):
        peer = Ridge(0.7).fit(*rows)
        assert_allclose(fit, [peer.intercept_, *peer.coef_])


def test_lines_from_sums_with_some_rows_left_out():
    X, y = draw()
    x, y = X[..., 0].T, y.T
    held = stacks.products(x[:4], y[:4])
    slopes, intercepts = stacks.fit_line(stacks.products(x, y) - held)
    for i in range(3):
        assert_allclose([intercepts[i], slopes[i]], alone(x[4:, [i]], y[4:, i]))
    misses = slopes * x[:4] + intercepts - y[:4]
    assert_allclose(stacks.total_error(slopes, intercepts, held), np.sum(misses**2, axis=0))
