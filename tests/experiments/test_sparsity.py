import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.datasets import Dataset, load
from core.experiments.sparsity import sweep, training
from core.experiments.sparsity.task import Simulation
from core.splits import as_splits


def lasso(lam):
    return Lasso(alpha=lam / 2, tol=1e-12, max_iter=100_000)


@pytest.mark.parametrize("data", [Simulation(), Simulation(rows=30, features=40), load("Diabetes")])
@pytest.mark.parametrize("index", [16, 24, 32])
def test_both_paths_equal_scikit_learns(data, index):
    run = sweep.run(sweep.Settings(data))
    X, y, lam = run.task.table.standardized(), run.task.y, run.lams[index]
    for fits, peer in ((run.l1, lasso(lam)), (run.l2, Ridge(alpha=len(y) * lam))):
        peer.fit(X, y)
        assert fits.weights[index] == pytest.approx(peer.coef_, abs=1e-7)
        assert fits.zeros[index] == np.sum(peer.coef_ == 0)
        assert fits.training_errors[index] == pytest.approx(np.mean((peer.predict(X) - y) ** 2))


def test_the_validation_curve_scales_inside_each_fold():
    run = sweep.run(sweep.Settings(seed=4))
    model = make_pipeline(StandardScaler(), lasso(run.lams[24]))
    errors = -cross_val_score(
        model,
        run.task.table.X,
        run.task.y,
        cv=as_splits(10, 60, seed=4),
        scoring="neg_mean_squared_error",
    )
    assert run.l1.validation.mean_losses[24] == pytest.approx(errors.mean())
    assert run.l1.validation.standard_errors[24] == pytest.approx(errors.std(ddof=1) / 10**0.5)


def test_diabetes_features_enter_in_the_published_order():
    # Efron, Hastie, Johnstone and Tibshirani (2004) number them 3, 9, 4, 7, 2.
    run = sweep.run(sweep.Settings(load("Diabetes")))
    assert [j + 1 for j in run.order_of_leaving[::-1][:3]] == [3, 9, 4]
    assert {j + 1 for j in run.l1.kept(run.l1.validation.index_1se)} <= {3, 9, 4, 7, 2}


def test_the_true_error_is_the_error_on_many_fresh_rows():
    simulation = Simulation(rows=400_000, features=6, correlation=0.5)
    table, weights = simulation.draw(0), np.random.default_rng(1).normal(size=(3, 6))
    errors = np.mean((weights @ table.X.T + 0.4 - table.y) ** 2, axis=1)
    assert simulation.true_error(weights, np.full(3, 0.4)) == pytest.approx(errors, rel=0.01)


def test_with_plenty_of_rows_l1_finds_just_the_true_features():
    simulation = Simulation(rows=500, noise=0.3)
    run = sweep.run(sweep.Settings(simulation))
    assert sweep.support_recovery(simulation, run.l1, run.lams.searchsorted(0.1)) == (4, 0)
    assert sweep.support_recovery(simulation, run.l2, run.lams.searchsorted(0.1)) == (4, 10)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.sampled_from([20, 60]), st.integers(2, 40), st.integers(0, 99))
def test_only_l1_gives_zeros_and_the_one_se_rule_takes_the_largest_lam(rows, features, seed):
    run = sweep.run(sweep.Settings(Simulation(rows, features, useful=2), seed=seed))
    assert run.l1.zeros[-1] == features
    assert not run.l2.zeros.any()
    cv = run.l1.validation
    bar = (cv.mean_losses + cv.standard_errors)[cv.mean_losses.argmin()]
    assert cv.mean_losses[cv.index_1se] <= bar
    assert (cv.mean_losses[run.lams > cv.lam_1se] > bar).all()


@pytest.mark.parametrize("data", [Simulation(), load("Breast cancer"), load("Iris")])
def test_a_round_lam_is_shown_as_asked_and_no_lam_means_the_one_se_rule(data):
    run = sweep.run(sweep.Settings(data, lam=0.05))
    assert run.lams[run.chosen] == 0.05
    assert sweep.run(sweep.Settings(data, lam=10)).chosen == len(run.lams) - 1
    assert run.lams[sweep.run(sweep.Settings(data)).chosen] == run.l1.validation.lam_1se


def test_a_class_target_gets_the_logistic_loss():
    table = load("Breast cancer")
    run = sweep.run(sweep.Settings(table))
    peer = LogisticRegression(C=1 / (2 * len(table.y) * run.lams[9]), tol=1e-10, max_iter=1000)
    peer.fit(table.standardized(), table.y)
    assert run.l2.weights[9] == pytest.approx(peer.coef_[0], abs=1e-3)


def test_a_tiny_table_with_a_rare_class_and_a_constant_column():
    X = np.column_stack([np.arange(4.0), np.ones(4)])
    table = Dataset("Your table", X, np.array([0, 0, 1, 2]), ("a", "b"), ("p", "q", "r"))
    run = sweep.run(sweep.Settings(table))
    assert run.folds == 3
    assert run.order_of_leaving == [0]
    assert np.isfinite(run.l1.validation.mean_losses).all()


@pytest.mark.parametrize("data", [Simulation(), load("Diabetes")])
def test_the_proximal_step_reaches_the_lasso_and_the_sign_only_hovers_near_it(data):
    run = training.run(training.Settings(data, lam=0.2, steps=2000))
    exact = lasso(0.2).fit(run.task.table.standardized(), run.task.y).coef_
    assert run.proximal.weights[-1] == pytest.approx(exact, abs=1e-8)
    assert run.proximal.zeros[-1] == np.sum(exact == 0) > 0
    assert not run.sign.zeros.any()
    assert not run.l2.zeros.any()
    assert run.sign.weights[-1] == pytest.approx(exact, abs=3 * run.lr * 0.2)
    assert exact[run.watched] == 0
    assert run.crossings[-1] > 1000


@pytest.mark.parametrize(
    "data", [Simulation(correlation=0.95), load("Breast cancer"), load("Iris")]
)
@pytest.mark.parametrize("lam", [0.01, 2.0])
def test_the_fastest_rate_on_offer_still_descends(data, lam):
    run = training.run(training.Settings(data, lam=lam, rate_share=0.9))
    for one in (run.proximal, run.l2):
        assert len(one.losses) == 101
        assert (np.diff(one.losses) <= 1e-12).all()
