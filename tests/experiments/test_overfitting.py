"""The overfitting lessons, each against a closed form, a peer or brute force."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial import Legendre, Polynomial
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.linear_model import ElasticNet as PeerElasticNet
from sklearn.linear_model import Ridge
from sympy import Matrix, ones

from benchmarks.degree_map import FOLDS, grid_search
from core import L1, L2, ElasticNet, GradientDescent, InputError, minimize
from core.experiments.overfitting import (
    bias_variance,
    degree_map,
    double_descent,
    fitting,
    outlier,
    remedies,
)
from core.experiments.polynomials import (
    CURVES,
    Samples,
    fit,
    mean_squared_error,
    powers,
    predict,
)
from core.objectives.linear import LinearModel
from core.solvers.stacks import Directions
from core.validation import cross_validate_path
from pages._overfitting.double_descent import VIEW as DOUBLE_DESCENT_VIEW
from pages._overfitting.fitting import VIEW
from tests.pages.experiments import settings_at

EIGHT_ROWS = Samples("sin x", rows=8, noise=0.1, seed=11)
any_samples = st.builds(
    Samples,
    st.sampled_from(list(CURVES)),
    st.integers(5, 30),
    st.floats(0.05, 0.6),
    st.integers(0, 99),
)
quickly = settings(max_examples=20, deadline=None, derandomize=True)


def preset(name):
    """The run that one of the first view's presets sets up."""
    return fitting.run(settings_at(VIEW, VIEW.presets[name]))


def diagnosed(fits):
    return fits.diagnoses[fits.settings.degree - 1]


class TestPolynomials:
    @pytest.mark.parametrize("curve", CURVES)
    def test_true_error_is_the_error_on_very_many_rows(self, curve):
        truth = CURVES[curve]
        polynomial = fit(*truth.sample(20, 0.3, 0), 2)
        measured = mean_squared_error(polynomial, *truth.sample(400_000, 0.3, 1))
        assert truth.true_error(polynomial, 0.3) == pytest.approx(measured, rel=0.01)

    def test_a_batch_of_data_sets_and_lams_is_scikit_learns_ridge_on_each(self):
        x, y = CURVES["Hill"].sample((3, 12), 0.2, 0)
        lams = np.array([1e-5, 0.1])
        for lam, fits in zip(lams, fit(x, y, 6, lams[:, None]), strict=True):
            for own, one_x, one_y in zip(fits, x, y, strict=True):
                peer = Ridge(12 * lam).fit(np.vander(one_x, 7, increasing=True)[:, 1:], one_y)
                assert_allclose(own, [peer.intercept_, *peer.coef_], atol=1e-8)

    @pytest.mark.parametrize("rows", [16, 30])
    def test_an_ill_conditioned_fit_is_not_smoothed(self, rows):
        """In raw powers, a rank cut-off loses part of degree 15. An orthogonal basis does not."""
        samples = Samples("sin x", rows, 0.1)
        (x, y), grid = samples.training(), samples.grid()
        exact = Legendre.fit(x, y, 15)(grid)
        cut_off = np.linalg.lstsq(np.vander(x, 16, increasing=True), y, rcond=1e-12)[0]
        assert np.abs(Polynomial(cut_off)(grid) - exact).max() > 0.005
        assert_allclose(predict(fit(x, y, 15), grid), exact, rtol=1e-3, atol=1e-3)

    @pytest.mark.parametrize("lam", [0.0, 0.01])
    def test_the_closed_form_of_descent_is_the_loop(self, lam):
        x, y = EIGHT_ROWS.training()
        features = powers(x, 8)
        model = LinearModel(features - features.mean(axis=0), y, fit_intercept=False)
        trace = minimize(model, np.zeros(8), GradientDescent(1e-3), L2(lam), steps=3000, tol=0)
        closed = Directions(features, y).descent(np.arange(3001), 1e-3, lam)
        assert_allclose(closed[:, 1:], trace.weights, atol=1e-11)


class TestFitting:
    def test_the_degree_8_example_is_the_exact_solution_of_least_norm(self):
        fits = preset("Degree 8, 8 points")
        assert fits.settings.samples == EIGHT_ROWS
        x, y = EIGHT_ROWS.training()
        assert_allclose(x, [0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6])
        # Differences from the first row take the free intercept out. Fractions keep it exact.
        X = Matrix([[Fraction(i, 5) ** k for k in range(1, 9)] for i in range(1, 9)])
        X = X[1:, :] - ones(7, 1) * X[0, :]
        exact = X.T * (X * X.T).LUsolve(Matrix([Fraction(v) for v in y[1:] - y[0]]))
        assert_allclose(fits.by_degree.weights[7, :8], [float(w) for w in exact], rtol=1e-8)
        assert fits.by_degree.training[7] < 1e-20

    def test_the_examples_seed_is_typical(self):
        x, y = CURVES["sin x"].sample((4000, 8), 0.1, 0, even=True)
        largest = np.abs(fit(x, y, 8)[:, 1:]).max(axis=1)
        assert np.median(largest) == pytest.approx(340, rel=0.05)
        shown = preset("Degree 8, 8 points").by_degree.largest_weights[7]
        assert 0.4 < np.mean(largest < shown) < 0.6

    @pytest.mark.parametrize(
        ("name", "diagnosis"),
        [
            ("Underfit", "Underfit"),
            ("Good fit", "Good fit"),
            ("Degree 8, 8 points", "Overfit"),
            ("Cured by ridge (L2)", "Good fit"),
        ],
    )
    def test_each_preset_shows_what_it_says(self, name, diagnosis):
        assert diagnosed(preset(name)) == diagnosis

    def test_too_strong_a_penalty_underfits_at_any_degree(self):
        assert diagnosed(fitting.run(fitting.Settings(penalty=L2(10)))) == "Underfit"

    def test_descent_needs_far_more_than_a_long_run_to_overfit(self):
        fits = fitting.run(fitting.Settings(EIGHT_ROWS, 8, descend=True))
        assert fits.descent.long_run_weight < 5
        assert fits.descent.condition > 1e10
        assert_allclose(fits.descent.sweep.weights[-1], fits.by_degree.weights[7, :8], rtol=1e-3)

    @pytest.mark.parametrize("penalty", [L1(0.01), ElasticNet(0.01)])
    def test_l1_fits_are_scikit_learns_and_descent_arrives_at_them(self, penalty):
        x, y = Samples().training()
        alpha = penalty.l1 / 2 + penalty.l2
        peer = PeerElasticNet(alpha, l1_ratio=penalty.l1 / 2 / alpha, tol=1e-13, max_iter=10**6)
        peer.fit(powers(x, 4), y)
        expected = [peer.intercept_, *peer.coef_]
        assert_allclose(fit(x, y, 4, penalty.lam, penalty.l1 / penalty.lam), expected, atol=1e-6)
        walked = fitting.descend(Samples(), 4, penalty).sweep
        assert_allclose(walked.coefficients[-1], expected, atol=1e-4)

    @quickly
    @given(any_samples, st.integers(1, 15))
    def test_training_error_only_falls_with_degree_and_with_steps(self, samples, degree):
        fits = fitting.run(fitting.Settings(samples, degree, descend=True))
        assert np.diff(fits.by_degree.training).max() < 1e-5
        assert np.diff(fits.descent.sweep.training).max() < 1e-5

    def test_the_first_view_loads_no_heavy_library(self):
        code = (
            "import sys; from pages._overfitting.fitting import VIEW, Settings;"
            "VIEW.compute(Settings(descend=True));"
            "sys.exit(bool({'numba', 'sklearn', 'scipy'} & set(sys.modules)))"
        )
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True)


class TestRemedies:
    def test_every_remedy_cures_a_bad_overfit_and_the_fresh_rows_tell_the_truth(self):
        ranking = remedies.run(remedies.Settings())
        assert set(ranking.helpful) == set(remedies.REMEDIES)
        assert list(ranking.test_errors.values()) == sorted(ranking.test_errors.values())
        for name, trial in ranking.trials.items():
            true = CURVES["Wave"].true_error(trial.sweep.coefficients[trial.sweep.best], 0.25)
            assert ranking.test_errors[name] == pytest.approx(true, rel=0.1)
            assert true < 2 * 0.25**2

    def test_the_fresh_rows_play_no_part_in_tuning(self, monkeypatch):
        honest = remedies.run(remedies.Settings())
        x, y = Samples().test()
        monkeypatch.setattr(Samples, "test", lambda _: (x, -y))
        spoiled = remedies.run(remedies.Settings())
        assert min(spoiled.test_errors.values()) > 1
        for name, trial in honest.trials.items():
            assert_allclose(spoiled.trials[name].sweep.validation, trial.sweep.validation)

    def test_no_two_kinds_of_row_overlap(self):
        samples = Samples()
        more = remedies.more_data(samples, 3).added[-1]
        kinds = samples.training(), samples.validation(), samples.test(), more
        x = np.concatenate([x for x, _ in kinds])
        assert len(np.unique(x)) == len(x)

    @pytest.mark.parametrize(("rows", "degree"), [(14, 3), (14, 12), (5, 15)])
    def test_dropout_is_ridge_weighted_by_each_features_mean_square(self, rows, degree):
        samples = Samples(rows=rows)
        (x, y), grid = samples.training(), samples.grid()
        X = powers(x, degree)
        covariance = np.cov(X.T, y, ddof=0)
        sweep = remedies.dropout(samples, degree).sweep
        for p, curve in zip(sweep.values, sweep.curves(grid), strict=True):
            penalty = p / (1 - p) * np.diag(np.mean(X**2, axis=0))
            weights = np.linalg.solve(covariance[:-1, :-1] + penalty, covariance[:-1, -1])
            expected = y.mean() + (powers(grid, degree) - X.mean(axis=0)) @ weights
            assert np.sqrt(np.mean((curve - expected) ** 2)) < 0.3 / np.sqrt(
                rows
            )  # Sampling error.

    def test_jitter_shrinks_a_slope_as_noise_in_x_must(self):
        samples = Samples("sin x", noise=0.05)
        x, y = samples.training()
        sweep = remedies.augmentation(samples, 1).sweep
        expected = np.polyfit(x, y, 1)[0] * x.var() / (x.var() + sweep.values**2 / 3)
        assert_allclose(sweep.weights[:, 0], expected, rtol=0.06)


class TestBiasAndVariance:
    @quickly
    @given(any_samples, st.sampled_from([0, 1e-4, 1]))
    def test_the_parts_add_up(self, samples, lam):
        split = bias_variance.run(bias_variance.Settings(samples, lam=lam))
        assert_allclose(split.squared_bias + split.variance + samples.noise**2, split.error, 1e-6)

    @pytest.mark.parametrize("degree", [1, 3, 8])
    def test_each_part_matches_its_closed_form(self, degree):
        samples = Samples(rows=20)
        split = bias_variance.run(bias_variance.Settings(samples))
        x, grid = np.linspace(-1, 1, 20), np.linspace(-1, 1, 20_001)
        smoother = np.vander(grid, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
        bias = np.mean((smoother @ np.sin(np.pi * x) - np.sin(np.pi * grid)) ** 2)
        variance = samples.noise**2 * np.mean(np.sum(smoother**2, axis=1))
        assert split.squared_bias[degree - 1] == pytest.approx(bias, rel=0.01)
        assert split.variance[degree - 1] == pytest.approx(variance, rel=0.25)


class TestOutlier:
    @quickly
    @given(
        st.builds(
            outlier.Settings,
            lift=st.floats(-20, 20),
            place=st.floats(-1, 1),
            delta=st.sampled_from([0.1, 0.3, 1, 30]),
            rows=st.integers(5, 100),
            noise=st.floats(0.05, 0.6),
        )
    )
    def test_both_lines_reach_their_minimum(self, chosen):
        comparison = outlier.run(chosen)
        assert_allclose(
            comparison.squared.coefficients[-1],
            np.polyfit(comparison.x, comparison.y, 1)[::-1],
            atol=1e-3,
        )
        peer = optimize.minimize(
            lambda w: (
                2 * special.huber(chosen.delta, w[0] + w[1] * comparison.x - comparison.y).mean()
            ),
            [0, 0],
        )
        assert comparison.huber.losses[-1] == pytest.approx(peer.fun, abs=1e-5)

    def test_the_squared_drag_grows_with_the_lift_and_hubers_does_not(self):
        near, far = (outlier.run(outlier.Settings(lift=lift)) for lift in (5, 20))
        assert far.squared.shift == pytest.approx(4 * near.squared.shift, rel=1e-3)
        assert far.huber.shift == pytest.approx(near.huber.shift, abs=1e-3)
        assert far.huber.shift < far.squared.shift / 10


class TestDoubleDescent:
    @pytest.mark.parametrize("seed", range(5))
    def test_the_error_peaks_near_the_threshold_and_falls_again(self, seed):
        run = double_descent.run(double_descent.Settings(Samples(rows=20, seed=seed)))
        assert abs(run.degrees[run.peak] - 19) <= 2
        assert run.validation[-1] < run.validation[run.peak] / 10
        assert run.training[run.degrees >= 19].max() < 1e-15

    def test_the_largest_model_is_the_exact_fit_of_least_norm(self):
        run = double_descent.run(double_descent.Settings())
        x, y = Samples().training()
        k = np.arange(1, 301)
        X, drawn = (np.cos(k * np.arccos(at)[:, None]) / k for at in (x, run.grid))
        weights = np.linalg.pinv(X[1:] - X[0]) @ (y[1:] - y[0])
        assert_allclose(run.curves[-1], y[0] + (drawn - X[0]) @ weights, atol=1e-9)
        assert run.norms[-1] == pytest.approx(np.linalg.norm(weights))

    def test_a_penalty_removes_the_peak(self):
        lam = DOUBLE_DESCENT_VIEW.presets["Ridge (L2) removes it"]["lam"]
        assert double_descent.run(double_descent.Settings()).peak is not None
        assert double_descent.run(double_descent.Settings(lam=lam)).peak is None


class TestDegreeMap:
    def test_it_agrees_with_grid_search(self):
        x, y = Samples(rows=30).training()
        lams = degree_map.LAMS[[0, 9, 19]]
        ours = degree_map.cross_validate_degrees(x, y, lams, FOLDS)
        assert_allclose(ours, grid_search(x, y, lams), rtol=1e-6)

    @pytest.mark.parametrize(("rows", "folds"), [(23, 10), (7, 7), (5, 2)])
    def test_it_agrees_with_the_path_solver_on_unequal_and_tiny_folds(self, rows, folds):
        x, y = Samples(rows=rows).training()
        x = x.round(1)  # Some rows now share an x.
        errors = degree_map.cross_validate_degrees(x, y, cv=folds, seed=4)
        for degree in (1, 6, 15):
            peer = cross_validate_path(
                powers(x, degree), y, folds, 4, l1_ratio=0, lams=degree_map.LAMS, standardize=False
            )
            assert_allclose(errors[degree - 1], peer.mean_losses, rtol=1e-6)

    def test_it_finds_a_parabola_and_more_folds_than_rows_leave_one_out(self):
        chosen = degree_map.Settings(Samples("Parabola", rows=100, noise=0.1))
        found = degree_map.run(chosen)
        assert found.errors[1, 0] < degree_map.NEAR * found.errors.min() < found.errors[0].min()
        assert found.test_error == pytest.approx(0.01, rel=0.2)
        assert degree_map.run(replace(chosen, samples=Samples(rows=6))).folds == 6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Samples(curve="Spiral"), "curve"),
        (lambda: Samples(noise=np.nan), "noise"),
        (lambda: fitting.run(fitting.Settings(degree=0)), "degree"),
        (lambda: remedies.run(remedies.Settings(shown="Luck")), "shown"),
        (lambda: bias_variance.run(bias_variance.Settings(lam=-1)), "lam"),
        (lambda: outlier.run(outlier.Settings(delta=0)), "delta"),
        (lambda: double_descent.run(double_descent.Settings(Samples(rows=100))), "rows"),
        (lambda: degree_map.cross_validate_degrees([1, 2, 3], [1, 2], cv=2), "must match"),
    ],
)
def test_bad_settings_are_refused_by_name(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
