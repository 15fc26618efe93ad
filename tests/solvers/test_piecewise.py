"""The hinge and quantile solvers, beside a linear program and a quadratic one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import linprog, minimize
from sklearn.svm import SVC

from core import Hinge, fit_path
from core.losses import Quantile
from core.solvers.piecewise import path as piecewise
from core.solvers.piecewise import simplex
from tests.solvers.problems import problem_for, regression

pytestmark = pytest.mark.filterwarnings("error")


class Drawn:
    """A problem with a random choice of every option. Half of them are full of ties."""

    def __init__(self, seed, most_rows=120, most_columns=200):
        rng = np.random.default_rng(seed)
        rows, columns = rng.integers(5, most_rows), int(most_columns ** rng.random())
        X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
        y = X[:, :3].sum(axis=1) + rng.standard_t(3, rows)
        if rng.random() < 0.5:
            X, y = 1.0 * (X[:, rng.integers(0, columns, columns)] > 0.8), y.round()
        self.loss = Hinge() if seed % 2 else Quantile(rng.choice([0.1, 0.5, 0.75]))
        if seed % 2:
            y = np.append([-1, 1], np.where(y[2:] > rng.normal(), 1.0, -1.0))
        self.X, self.y, self.intercept = X * rng.uniform(0.3, 3, columns), y, rng.random() < 0.8
        on = rng.random(5) < 0.4
        self.shares = 1 + on[0] * rng.integers(0, 4, rows)
        self.offset = on[1] * rng.normal(size=rows)
        self.factors = rng.choice([0, 0.5, 1, 1, 1, 3], columns) if on[2] else np.ones(columns)
        self.positive, self.is_sparse = bool(on[3]), on[4]
        self.shares = self.shares / self.shares.sum()
        self.low, self.high = (self.shares * self.loss.slope(y + side, y) for side in (-1, 1))

    def fit(self, l1_ratio, lams):
        return fit_path(
            sparse.csr_array(self.X) if self.is_sparse else self.X,
            self.y,
            self.loss,
            l1_ratio,
            lams,
            standardize=False,
            fit_intercept=self.intercept,
            sample_weight=self.shares,
            offset=self.offset,
            penalty_factors=self.factors,
            positive=self.positive,
        )

    def objectives(self, path, r):
        assert not self.positive or path.weights.min() >= 0
        penalties = (r * np.abs(path.weights) + (1 - r) * path.weights**2) @ self.factors
        losses = self.loss.value(path.scores(self.X, self.offset), self.y)
        return losses @ self.shares + path.lams * penalties

    def program(self, l1):
        """Costs, equations and bounds for both signs of the errors, of w and of b."""
        rows, columns = self.X.shape
        ones = np.full((rows, 1), 1.0 * self.intercept)
        A = np.hstack([self.X, -self.X, ones, -ones, -np.eye(rows), np.eye(rows)])
        costs = np.concatenate([l1 * self.factors, l1 * self.factors, [0, 0], self.high, -self.low])
        bounds = [(0, None)] * len(costs)
        bounds[columns : 2 * columns] = [(0, 0 if self.positive else None)] * columns
        return costs, A, self.y - self.offset, bounds


@pytest.mark.parametrize("seed", range(40))
def test_an_l1_path_equals_a_linear_program(seed):
    problem = Drawn(seed)
    whole, few = problem.fit(1.0, None), problem.fit(1.0, [0.003, 0])
    assert not whole.weights[0, problem.factors > 0].any()
    for path, places in (whole, [0, 30, 99]), (few, [0, 1]):
        for lam, own in zip(path.lams[places], problem.objectives(path, 1)[places], strict=True):
            costs, A, b, bounds = problem.program(lam)
            assert own == pytest.approx(linprog(costs, A_eq=A, b_eq=b, bounds=bounds).fun, abs=1e-8)


@pytest.mark.parametrize("seed", range(16))
def test_an_l2_penalty_equals_a_quadratic_program(seed):
    problem, r, lam = Drawn(seed, 25, 12), 0.5 * (seed % 4 < 2), 0.03
    costs, A, b, bounds = problem.program(lam * r)
    squares = np.pad(np.tile(lam * (1 - r) * problem.factors, 2), (0, 2 + 2 * len(b)))
    best = minimize(
        lambda v: (costs @ v + squares @ v**2, costs + 2 * squares * v),
        np.zeros(len(costs)),
        jac=True,
        bounds=bounds,
        constraints={"type": "eq", "fun": lambda v: A @ v - b, "jac": lambda _: A},
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    own = problem.objectives(problem.fit(r, [1, 0.1, lam]), r)[-1]
    assert own == pytest.approx(best.fun, abs=1e-7)


@pytest.mark.parametrize("seed", range(16))
def test_dual_ascent_equals_the_simplex_method(seed, monkeypatch):
    problem, r, lams = Drawn(seed), 0.5 * (seed % 4 < 2), [1, 0.3, 0.1]
    problem.factors[5:] += 0.5
    exact = problem.objectives(problem.fit(r, lams), r)
    monkeypatch.setattr(piecewise, "MOST_WITH_BOTH" if r else "MOST_WITH_L2", 0)
    assert_allclose(problem.objectives(problem.fit(r, lams), r), exact, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("lam", [10, 0.01])
@pytest.mark.parametrize("shape", [(80, 4), (40, 300)])
def test_a_support_vector_machine_has_libsvms_intercept_even_where_it_is_not_unique(shape, lam):
    X, y = problem_for(Hinge(), *shape)
    path = fit_path(X, y, Hinge(), 0.0, [lam], standardize=False)
    peer = SVC(kernel="linear", C=1 / (2 * lam * len(X)), tol=1e-10).fit(X, y)
    assert_allclose(path.scores(X)[0], peer.decision_function(X), atol=1e-4)


def test_with_no_penalty_separable_classes_get_the_widest_margin():
    X, _ = regression(40, 3)
    y = X[:, 0] + X[:, 1] > np.median(X[:, 0] + X[:, 1])
    path = fit_path(X, y, Hinge(), lams=[0], standardize=False)
    peer = SVC(kernel="linear", C=1e8, tol=1e-8).fit(X, y)
    assert_allclose(path.weights, peer.coef_, rtol=1e-3)


@pytest.mark.parametrize(("unit", "level"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_quantiles_follow_the_units_of_y_and_ignore_how_far_an_outlier_lies(unit, level):
    X, y = regression(101, 4)
    y[0] = 100
    plain = fit_path(X, y, Quantile(0.8), lams=[0.02, 0])
    y[0] = 1e12
    moved = fit_path(X, unit * y + level, Quantile(0.8), lams=[0.02, 0])
    assert_allclose(moved.weights / unit, plain.weights, atol=1e-5)


def test_a_fit_with_too_many_weights_says_so(monkeypatch):
    monkeypatch.setattr(piecewise, "MOST_WEIGHTS", 30)
    path = fit_path(*regression(60, 300), Quantile(), warn=False)
    assert path.converged[:5].all()
    assert not path.converged[-1]
    assert "did not converge" in path.notes[0]


@pytest.mark.parametrize("loss", [Hinge(), Quantile(0.75)], ids=repr)
def test_steps_among_a_few_listed_edges_reach_the_linear_programs_minimum(loss, monkeypatch):
    monkeypatch.setattr(simplex, "LISTED", 6)
    rng = np.random.default_rng(0)
    X, y = sparse.random_array((90, 150), density=0.04, rng=rng), rng.normal(size=90)
    y, lams = np.sign(y) if loss.classifies else y, [0.01, 0.002, 0.0003]
    path = fit_path(X, y, loss, lams=lams, standardize=False)
    assert np.count_nonzero(path.weights[-1]) > 50
    A, sides = sparse.vstack([X.T, -X.T]), [loss.slope(y + side, y) / 90 for side in (-1, 1)]
    for lam, w, scores in zip(lams, path.weights, path.scores(X), strict=True):
        dual = linprog(y, A, np.full(300, lam), np.ones((1, 90)), [0], np.transpose(sides))
        assert loss.value(scores, y).mean() + lam * np.abs(w).sum() == pytest.approx(-dual.fun)
