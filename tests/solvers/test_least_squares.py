import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from core import fit_path, least_squares
from tests.solvers.problems import digits, exact_ridge, regression

NIST_DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Longley": 1, "Filip": 10}
NIST_DEGREES |= {f"Wampler{i}": 5 for i in range(1, 6)}


def powers(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("name", NIST_DEGREES)
def test_nist_certified_values(reference_data, name, standardize):
    lines = (reference_data / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[30:60] if re.match(r"\s*B\d+\s", line)]
    table = np.loadtxt(lines[60:])
    X = table[:, 1:] if name == "Longley" else powers(table[:, 1], NIST_DEGREES[name])
    has_intercept = not name.startswith("NoInt")
    weights, intercept = least_squares(X, table[:, 0], 0, standardize, has_intercept)
    found = np.append(intercept, weights) if has_intercept else weights
    # Rounding Filip's powers to float64 already leaves only 7.6 digits.
    assert digits(found, certified) >= (7 if name == "Filip" else 12)


def test_prostate_table_3_3_of_the_elements_of_statistical_learning(reference_data):
    table = pd.read_csv(reference_data / "esl" / "prostate.csv")
    X, y = table.loc[:, "lcavol":"pgg45"].to_numpy(), table["lpsa"].to_numpy()
    train = (table["train"] == "T").to_numpy()
    mean, deviation = X.mean(axis=0), X.std(axis=0, ddof=1)
    Z, level = (X - mean) / deviation, y[train].mean()

    def column(weights, intercept):
        errors = (Z[~train] @ weights + intercept - y[~train]) ** 2
        return [intercept, *weights, errors.mean(), errors.std(ddof=1) / np.sqrt(len(errors))]

    ridge, _ = least_squares(Z[train], y[train] - level, 0.3608, False, fit_intercept=False)
    lasso = fit_path(X[train], y[train], lams=[0.4184])
    found = [
        column(*least_squares(Z[train], y[train])),
        column(ridge, level),
        column(lasso.weights[0] * deviation, lasso.intercepts[0] + lasso.weights[0] @ mean),
    ]
    published = [
        [2.465, 0.680, 0.263, -0.141, 0.210, 0.305, -0.288, -0.021, 0.267, 0.521, 0.179],
        [2.452, 0.420, 0.238, -0.046, 0.162, 0.227, 0.000, 0.040, 0.133, 0.492, 0.165],
        [2.468, 0.533, 0.169, 0, 0.002, 0.094, 0, 0, 0, 0.479, 0.164],
    ]
    assert_allclose(found, published, atol=5.1e-4, rtol=0)
    assert np.flatnonzero(lasso.weights[0]).tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize("noise", [0, 1e3, 1e7])
def test_a_quintic_with_huge_residuals_keeps_12_digits(noise):
    X = powers(np.arange(21.0), 5)
    y = X.sum(axis=1) + 1 + noise * np.random.default_rng(0).normal(size=21)
    assert digits(np.append(*least_squares(X, y)), np.append(*exact_ridge(X, y))) >= 12


@pytest.mark.parametrize("lam", [0, 1e-18, 1e-10, 1e-3])
@pytest.mark.parametrize("reach", [1, 10])
def test_degree_15_is_not_smoothed_by_a_rank_cut_off(lam, reach):
    rng = np.random.default_rng(1)
    X, y = powers(np.linspace(0, reach, 25), 15), rng.normal(size=25)
    weights, _ = least_squares(X, y, lam, standardize=False)
    assert digits(weights, exact_ridge(X, y, lam)[0]) >= 3


def test_powers_beyond_what_floats_can_tell_apart_still_fit_well():
    x = np.linspace(0, 2, 200)
    X, y = powers(x, 40), np.sin(5 * x)
    weights, intercept = least_squares(X, y)
    assert_allclose(X @ weights + intercept, y, atol=1e-8)


def test_eight_points_and_nine_weights_give_the_least_norm():
    x = 0.2 * np.arange(1, 9)
    X, y = powers(x, 8), np.sin(x) + 0.1 * np.random.default_rng(0).normal(size=8)
    weights, intercept = least_squares(X, y, standardize=False)
    assert_allclose(X @ weights + intercept, y, atol=1e-9)
    assert digits(weights, exact_ridge(X, y)[0]) >= 8


@pytest.mark.parametrize("shape", [(60, 5), (12, 10), (10, 40)])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_ridge_equals_scikit_learn(shape, fit_intercept):
    X, y = regression(*shape)
    lams, scale = [0.01, 10, 1e-7], X.std(axis=0)
    path = fit_path(X, y, l1_ratio=0, lams=lams, fit_intercept=fit_intercept)
    for lam, weights, intercept in zip(lams, path.weights, path.intercepts, strict=True):
        peer = Ridge(len(X) * lam, fit_intercept=fit_intercept, solver="svd").fit(X / scale, y)
        assert_allclose(weights, peer.coef_ / scale, atol=1e-9)
        assert intercept == pytest.approx(peer.intercept_, abs=1e-9)


@pytest.mark.parametrize("lam", [0, 1e-12, 0.1])
def test_raw_ridge_on_scales_from_a_billionth_to_a_billion(lam):
    X, y = regression(30, 5)
    X *= [1e-9, 1e9, 1, 1e-4, 1e5]
    assert digits(least_squares(X, y, lam, standardize=False)[0], exact_ridge(X, y, lam)[0]) >= 10


@pytest.mark.parametrize("lam", [0, 1e-20, 1e-3])
def test_a_huge_duplicated_column_does_not_drown_a_tiny_one(lam):
    X, y = regression(30, 3)
    X = (X * [1e9, 1e-9, 1])[:, [1, 0, 2, 0]]
    assert digits(least_squares(X, y, lam, standardize=False)[0], exact_ridge(X, y, lam)[0]) >= 8


@pytest.mark.parametrize("rows", [10, 300, 100_000])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_collinear_columns_share_their_weight(rows, offset):
    X, y = regression(rows, 2)
    X += offset
    (a, b), _ = least_squares(X, y)
    redundant = np.column_stack([X, X.sum(axis=1), np.full(rows, 0.1)])
    weights, _ = least_squares(redundant, y, standardize=False)
    assert_allclose(weights, [(2 * a - b) / 3, (2 * b - a) / 3, (a + b) / 3, 0], atol=1e-6)


def test_a_huge_offset_costs_no_digits():
    X, y = regression(50, 3)
    X, y = X + np.array([1e12, 0, 1e9]), y + 1e9
    assert digits(least_squares(X, y)[0], exact_ridge(X, y)[0]) >= 12


def test_one_row_gives_a_flat_model():
    weights, intercept = least_squares([[1, 2]], [5])
    assert (weights.tolist(), intercept) == ([0, 0], 5)


def test_ridge_loads_neither_numba_nor_scikit_learn():
    script = (
        "import sys, core\n"
        "X, y = [[0, 0], [1, 1], [2, 2], [4, 4]], [1, 2, 2, 5]\n"
        "core.least_squares(X, y)\n"
        "core.cross_validate_path(X, y, cv=2, l1_ratio=0)\n"
        "sys.exit(bool({'numba', 'sklearn', 'dask'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize("fit_intercept", [False, True])
@pytest.mark.parametrize("shape", [(30, 3000), (30, 31), (30, 30), (2, 5)])
def test_wide_data_gets_the_least_norm_from_its_rows_gram_matrix(shape, fit_intercept, monkeypatch):
    monkeypatch.delattr("core.solvers.ridge._singular_spectrum")  # Far too slow when very wide.
    X, y = regression(*shape, correlation=0, seed=1)
    weights, _ = least_squares(X, y, 0, False, fit_intercept)
    expected = np.linalg.pinv(X - fit_intercept * X.mean(axis=0), rcond=1e-10) @ y
    assert_allclose(weights, expected, atol=1e-9 * np.abs(expected).max())
