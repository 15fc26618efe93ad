"""One row far beyond the others, judged in exact arithmetic, which no peer has."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import Huber, cross_validate_path, fit_path
from core.splits import as_splits
from tests.solvers.problems import rational, solve_exactly


def with_outlier(rows, columns, size, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    y = X[:, :3] @ [1, -2, 0.5] + rng.normal(size=rows)
    X[seed], y[seed] = size, size
    return X, y


def exact_lasso(X, y, lam, signs):
    """The fit with these signs, which must prove to be the minimum, and its intercept."""
    X, y, active = rational(X), rational(y), signs != 0
    mean, level, push = X.sum(axis=0) / len(X), y.sum() / len(X), Fraction(lam) * len(X) / 2
    Z, w = X - mean, rational(0 * signs)
    A = Z[:, active]
    w[active] = solve_exactly(A.T @ A, A.T @ (y - level) - push * rational(signs[active]))
    assert (np.sign(w.astype(float)) == signs).all()
    assert np.abs((y - level - Z @ w) @ Z).max() <= push * (1 + Fraction(1, 10**4))
    return w.astype(float), float(level - mean @ w)


@pytest.mark.parametrize(
    ("shape", "lam"), [((60, 3), 0.1), ((12, 30), 0.5), ((112, 55), 1.0), ((14, 120), 1.0)]
)
@pytest.mark.parametrize("size", [1e4, 1e6, 1e9])
@pytest.mark.parametrize("seed", range(2))
def test_the_lasso_finds_the_minimum(shape, lam, size, seed):
    X, y = with_outlier(*shape, size, seed)
    path = fit_path(X, y, lams=[lam], standardize=False)
    assert path.converged.all()
    assert_allclose(path.weights[0], exact_lasso(X, y, lam, np.sign(path.weights[0]))[0], atol=1e-5)


@pytest.mark.parametrize("size", [1e6, 1e9])
@pytest.mark.parametrize("seed", range(3))
def test_so_does_each_fold(size, seed):
    X, y = with_outlier(60, 3, size, seed)
    splits, options = as_splits(4, 60), {"lams": [0.1], "standardize": False}
    result = cross_validate_path(X, y, splits, **options)
    for (train, test), (found,) in zip(splits, result.fold_losses, strict=True):
        signs = np.sign(fit_path(X[train], y[train], **options).weights[0])
        w, b = exact_lasso(X[train], y[train], 0.1, signs)
        assert found == pytest.approx(np.mean((X[test] @ w + b - y[test]) ** 2), rel=1e-5)


@pytest.mark.parametrize("size", [1e4, 1e6, 1e9, 1e12, 1e15])
@pytest.mark.parametrize("loss", [None, Huber(100.0)], ids=repr)
def test_a_fit_that_misses_the_minimum_is_never_called_converged(size, loss):
    """Beyond 10⁴ the outlier only fixes the weights' sum, and no error reaches δ."""
    X, y = with_outlier(60, 3, 1e4, 0)
    best = fit_path(X, y, lams=[0.1], standardize=False).weights[0]
    path = fit_path(*with_outlier(60, 3, size, 0), loss, lams=[0.1], standardize=False, warn=False)
    assert not path.converged[0] or np.allclose(path.weights[0], best, atol=0.02)
