import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from core import CrossEntropy, Hinge, InputError, Logistic, Squared, cross_validate_path, fit_path
from core.design.matrix import Design
from core.design.scaling import Moments
from core.design.sparse import design_of
from core.splits import assign_folds
from tests.solvers.problems import problem_for, regression


@given(rows=st.integers(2, 40), cut=st.integers(1, 39), offset=st.sampled_from([0, 1e9]))
def test_merged_weighted_moments_equal_scikit_learn(rows, cut, offset):
    X, cut = regression(rows, 3)[0] + offset, min(cut, rows - 1)
    weights = np.random.default_rng(rows).uniform(0.1, 3, rows)
    merged = Moments.of(X[:cut], weights[:cut]) + Moments.of(X[cut:], weights[cut:])
    peer = StandardScaler().fit(X - offset, sample_weight=weights)
    assert_allclose(merged.mean - offset, peer.mean_, atol=1e-6)
    assert_allclose(merged.deviation, peer.scale_, atol=1e-6)


@pytest.mark.parametrize(("fit_intercept", "factors"), [(True, [0, 0, 0]), (False, [0, 1, 1])])
def test_a_constant_column_is_left_to_the_intercept_if_there_is_one(fit_intercept, factors):
    X = np.array([[0, 5, 0.3], [0, 5, 0.1 + 0.2]])
    assert Moments.of(X).scaling(True, fit_intercept).factor.tolist() == factors


def test_a_subset_is_scaled_by_its_own_rows():
    X, y = regression(50, 4)
    design = Design(X, y).subset(np.arange(10, 50)).subset(np.arange(0, 40, 2))
    Z, w = StandardScaler().fit_transform(X[10::2]), np.arange(8.0).reshape(2, 4)
    assert design.X is X
    assert_allclose(design.times(w), w @ Z.T)
    assert_allclose(design.transposed_times(design.targets), y[10::2] @ Z)
    assert_allclose(design.subset(None, design.summarise(False)).gram()[0], Z.T @ Z / 20)


@pytest.mark.parametrize("loss", [Squared(), Logistic(), Hinge(), CrossEntropy()], ids=repr)
@pytest.mark.parametrize("shape", [(60, 4), (20, 30)])
@pytest.mark.parametrize(("l1_ratio", "fit_intercept"), [(0, True), (0.5, True), (0.5, False)])
def test_a_whole_number_weight_equals_repeating_the_row(loss, shape, l1_ratio, fit_intercept):
    X, y = problem_for(loss, *shape)
    counts, lams = np.random.default_rng(0).integers(4, size=len(y)), [0.2, 0.05]
    path = fit_path(X, y, loss, l1_ratio, lams, fit_intercept=fit_intercept, sample_weight=counts)
    repeated = X.repeat(counts, axis=0), y.repeat(counts)
    expected = fit_path(*repeated, loss, l1_ratio, lams, fit_intercept=fit_intercept)
    assert_allclose(path.weights, expected.weights, atol=1e-4)


def test_groups_are_spread_over_the_folds_by_their_strata():
    groups = np.arange(120) // 2
    fold = assign_folds(120, 3, 0, strata=groups < 6, groups=groups)
    assert_array_equal(fold[::2], fold[1::2])
    assert np.bincount(fold[groups < 6]).tolist() == [4, 4, 4]


def test_scores_match_the_columns_of_a_dataframe_by_name():
    X, y = regression(30, 3)
    frame = pd.DataFrame(X, columns=list("abc"))
    for path in fit_path(frame, y), cross_validate_path(frame, y, 3).path:
        assert_array_equal(path.scores(frame[list("cab")].assign(note="x")), path.scores(frame))
        assert_allclose(path.scores(pd.DataFrame(X)), path.scores(frame))
        with pytest.raises(InputError, match=r"lacks.*'b'"):
            path.scores(frame.rename(columns={"b": "B"}))


def test_results_show_themselves_in_a_few_lines():
    X, y = regression(30, 3)
    result = cross_validate_path(X, y, 3, lams=[100, 0.01])
    assert (
        repr(result.path) == "Path: 2 λ from 100 to 0.01, using 0 to 3 of 3 columns. 2 converged."
    )
    title, best, _ = repr(result).splitlines()
    assert title == "CrossValidation: 3 folds of 2 λ."
    assert best.startswith(f"lam_min = 0.01: held-out loss {result.mean_losses[1]:.4g} ± ")


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_no_product_of_a_column_exceeds_its_bound(form, fit_intercept):
    rng = np.random.default_rng(0)
    X = (rng.random((60, 40)) < np.geomspace(0.03, 1, 40)) * rng.uniform(1, 2, (60, 40))
    design = design_of(form(X), np.ones(60), True, fit_intercept, rng.uniform(0.5, 1, 60))
    Z, shares, columns = design.scaling.apply(X), design.shares, design.columns()
    for vector in *Z.T, *np.sign(X.T), *np.sign(Z.T):  # Those that come nearest to a bound.
        sizes = np.sqrt(shares @ vector**2), np.abs(vector).max(), abs(shares @ vector)
        assert np.all(np.abs(shares * vector @ Z) <= columns.bounds(shares, *sizes)[:-1] + 1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_compiled_centring_of_a_subset_equals_numpy(dtype):
    rng = np.random.default_rng(0)
    X, y, weights = (9 * rng.normal(size=(303, 250)) + 1e5).astype(dtype), *rng.random((2, 303))
    design = Design(X, y, weights=weights).subset(rows := np.arange(2, 303))
    design.compiled, both = True, np.column_stack([X, y])[rows]
    moments, columns = design.centred
    gaps = both - np.average(both, axis=0, weights=weights[rows])
    assert_allclose(columns, gaps.T, atol=1e-9)
    assert_allclose(moments.mean, both[0] - gaps[0])
    assert_allclose(moments.variance, np.average(gaps**2, axis=0, weights=weights[rows]))
