"""`minimize`: the worked examples, the four endings, and linear models on data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso, LogisticRegression

import core
from core import (
    L1,
    L2,
    OPTIMIZERS,
    SURFACES,
    Formula,
    GradientDescent,
    InputError,
    LinearModel,
    Status,
    minimize,
)

from .derivatives import numerical_derivative

VALLEY = Formula("(x-1)^2")


def test_the_bowl():
    trace = minimize(Formula("(x-1)^2 + y^2 + 1"), [3, 2], GradientDescent(0.1))
    assert trace.status is Status.CONVERGED
    assert_allclose([*trace.weights[-1], trace.losses[-1]], [1, 0, 1], atol=1e-6)
    lengths = np.linalg.norm(np.diff(trace.weights, axis=0), axis=1)
    assert lengths[-1] < 1e-8 <= lengths[:-1].min()


@pytest.mark.parametrize("kind", list(OPTIMIZERS.values())[:6])
@pytest.mark.parametrize(
    ("regularizer", "end"),
    [(None, (1, 2)), (L2(0.1), (1 / 1.1, 0)), (L2(5), (1 / 6, 0)), (L1(0.1), (0.95, 0))],
)
def test_the_valley(kind, regularizer, end):
    optimizer = kind(0.5 if kind is core.AdaGrad else 0.05)
    trace = minimize(VALLEY, [3, 2], optimizer, regularizer, steps=3000, schedule=core.Cosine())
    assert_allclose(trace.weights[-1], end, atol=1e-5)
    assert not isinstance(regularizer, L1) or trace.weights[-1, 1] == 0


def test_losses_include_the_penalty():
    trace = minimize(VALLEY, [3, -2], GradientDescent(0.1), L1(0.5), steps=5)
    x, y = trace.weights.T
    assert_allclose(trace.losses, (x - 1) ** 2 + 0.5 * (abs(x) + abs(y)))


def test_the_sign_subgradient_chatters_around_zero():
    trace = minimize(VALLEY, [3, 2.005], GradientDescent(0.1), L1(0.1, proximal=False))
    tail = trace.weights[-50:, 1]
    assert trace.status is Status.MAX_STEPS
    assert (tail[1:] * tail[:-1] < 0).all()


@pytest.mark.parametrize(
    ("text", "start", "rate", "status"),
    [
        ("x^2", [0], 0.1, Status.CONVERGED),
        ("(x - 0.3)^2", [0.1 + 0.2], 0.1, Status.CONVERGED),
        ("7", [1, 2], 0.1, Status.CONVERGED),
        ("(xy - 1)^2", [2, 1], 0.05, Status.CONVERGED),
        ("1e6 x^2", [1], 1e-7, Status.CONVERGED),
        ("(x - 1e7)^2 - 1e14", [0], 0.1, Status.CONVERGED),
        ("x^2 - y^2", [1, 0], 0.1, Status.STALLED),
        ("-x^2", [0], 0.1, Status.STALLED),
        ("x^2", [1], 1e-12, Status.STALLED),
        ("1 - exp(-x^2)", [6], 0.1, Status.STALLED),
        ("1 - exp(-x^2)", [0.7], 10, Status.STALLED),
        ("1 - exp(-x^2)", [0.7], 100, Status.STALLED),
        ("sqrt(x)", [0], 0.1, Status.DIVERGED),
        ("1e8 x^2 + (y-5)^2", [1, 0], 9e-10, Status.STALLED),
        ("1e8 x^2 + y", [1, 0], 4e-9, Status.STALLED),
        ("x^3", [0], 0.1, Status.STALLED),
        ("x^2 - y^4", [1, 0], 0.1, Status.STALLED),
        ("-|x|", [0], 0.1, Status.STALLED),
        ("x^2 + y^4", [1, 0], 0.1, Status.CONVERGED),
        ("(xy - 1)^2", [2, 2], 0.05, Status.CONVERGED),
        ("(x + 2y - 3)^2", [3, 2], 0.05, Status.CONVERGED),
        ("(x^2 + y^2 - 1)^2", [1.2, 0.7], 0.05, Status.CONVERGED),
        ("exp(x)", [-30], 0.1, Status.STALLED),
        ("x^2", [1], 1, Status.MAX_STEPS),
        ("x^2", [1], 1e-4, Status.MAX_STEPS),
        ("x", [1], 1e4, Status.MAX_STEPS),
        ("x^2", [1], 1.1, Status.DIVERGED),
        ("x^4", [3], 1, Status.DIVERGED),
        ("x^2 - y^2", [1, 0.01], 0.1, Status.DIVERGED),
        ("log(x)", [1], 0.3, Status.DIVERGED),
        ("sqrt(x)^2", [1], 0.3, Status.DIVERGED),
    ],
)
def test_how_a_run_ends(text, start, rate, status):
    assert minimize(Formula(text), start, GradientDescent(rate)).status is status


def test_l1_can_hold_a_weight_where_the_function_curves_down():
    trace = minimize(Formula("(x-1)^2 - y^2"), [3, 0.1], GradientDescent(0.1), L1(1))
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights[-1], [0.5, 0], atol=1e-6)


def test_a_pause_at_zero_is_not_a_stall():
    trace = minimize(Formula("(x+1)^2"), [3], core.Adam(0.3), L1(1.8))
    assert (trace.weights == 0).sum() > 2
    assert trace.status is Status.CONVERGED
    assert_allclose(trace.weights[-1], -0.1, atol=1e-6)


@pytest.mark.parametrize("steps", [0, 1, 250, 251, 700])
def test_zero_tolerance_takes_every_step(steps):
    trace = minimize(VALLEY, [1, 1], GradientDescent(0.1), steps=steps, tol=0)
    assert (trace.weights.shape, trace.status) == ((steps + 1, 2), Status.MAX_STEPS)


@given(
    st.sampled_from(list(SURFACES.values())),
    st.sampled_from(list(OPTIMIZERS.values())),
    st.floats(-12, 12),
)
def test_a_trace_is_always_finite_and_true(surface, kind, power):
    trace = minimize(surface.formula, surface.start, kind(10**power), steps=40)
    assert np.isfinite(trace.weights).all()
    assert np.isfinite(trace.losses).all()
    assert_array_equal(trace.weights[0], surface.start)
    assert_allclose(trace.losses, surface.formula.value(trace.weights.T))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": [np.nan, 1]}, r"start\[0\] is NaN"),
        ({"start": []}, "not empty"),
        ({"start": [1]}, "uses y"),
        ({"start": [1, 2, 3, 4]}, "only x, y and z"),
        ({"start": [-1, 1]}, "no finite value"),
        ({"steps": -1}, "steps must be"),
        ({"steps": 10**9}, "10,000,000"),
        ({"tol": -1}, "tol must be"),
        ({"batch_size": 4}, "needs rows"),
        ({"optimizer": core.Adam}, "optimizer must be"),
        ({"regularizer": 0.1}, "regularizer must be"),
        ({"objective": "x^2"}, "objective must be"),
    ],
)
def test_bad_arguments(changes, message):
    arguments = {"objective": Formula("log(x) + y"), "start": [1, 1], "optimizer": core.Adam(0.1)}
    with pytest.raises(InputError, match=message):
        minimize(**arguments | changes)


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    return X, X @ [2, 0, -1] + 5 + rng.normal(size=60)


LOSSES = [
    core.Squared(),
    core.Huber(5),
    core.Logistic(),
    core.Hinge(),
    core.SquaredHinge(),
    core.CrossEntropy(),
]


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_a_linear_models_derivatives(rows, loss):
    X, y = rows
    cuts = [4, 6] if loss == core.CrossEntropy() else [5]
    model = LinearModel(X, y if loss in LOSSES[:2] else np.digitize(y, cuts), loss)
    runs = np.random.default_rng(1).normal(size=(model.size, 2))
    for i, w in enumerate(runs.T):
        assert_allclose(model.gradient(w), numerical_derivative(model.value, w), atol=1e-7)
        assert_allclose(model.hessian(w), numerical_derivative(model.gradient, w), atol=1e-7)
        for method in model.value, model.gradient, model.hessian:
            assert_allclose(method(runs)[..., i], method(w), atol=1e-12)


def test_a_column_on_a_huge_scale_does_not_hide_the_others(rows):
    X, y = rows
    model = LinearModel(X * [1e5, 1, 1], y)
    assert minimize(model, np.zeros(4), GradientDescent(3e-11)).status is Status.STALLED


def test_descent_reaches_the_exact_solution(rows):
    X, y = rows
    trace = minimize(LinearModel(X, y), np.zeros(4), GradientDescent(0.2))
    assert_allclose(trace.weights[-1], np.linalg.lstsq(np.c_[X, np.ones(60)], y)[0], atol=1e-6)


@pytest.mark.parametrize("optimizer", [core.Nesterov(0.05), core.Adam(0.1)], ids=repr)
def test_lasso_by_descent_leaves_the_intercept_alone(rows, optimizer):
    peer = Lasso(alpha=0.4, tol=1e-12).fit(*rows)
    trace = minimize(LinearModel(*rows), np.zeros(4), optimizer, L1(0.8))
    assert_allclose(trace.weights[-1], [*peer.coef_, peer.intercept_], atol=1e-5)
    assert trace.weights[-1, 1] == 0


def test_softmax_by_descent_matches_scikit_learn(rows):
    X, labels = rows[0], np.array(["a", "b", "c"])[np.digitize(rows[1], [4, 6])]
    peer = LogisticRegression(C=1 / (2 * 60 * 0.05), tol=1e-10).fit(X, labels)
    trace = minimize(
        LinearModel(X, labels, core.CrossEntropy()), np.zeros(12), core.Newton(1), L2(0.05)
    )
    assert_allclose(trace.weights[-1].reshape(3, 4)[:, :3], peer.coef_, atol=1e-5)


def test_an_epoch_of_batches_sees_each_row_once(rows):
    batches = LinearModel(*rows).batches(25, seed=3)
    epochs = [np.hstack([next(batches).y for _ in range(3)]) for _ in range(2)]
    assert sorted(epochs[0]) == sorted(epochs[1]) == sorted(rows[1])
    assert list(epochs[0]) != list(epochs[1])


def test_the_seed_decides_the_batches(rows):
    model = LinearModel(*rows)
    ends = [
        minimize(model, [0] * 4, GradientDescent(0.05), batch_size=4, seed=s).losses[-1]
        for s in (1, 1, 2)
    ]
    assert ends[0] == ends[1] != ends[2]


def test_a_batch_with_nothing_to_correct_does_not_end_the_run():
    x = np.r_[np.linspace(-9, -3, 200), -0.1, 0.1, np.linspace(3, 9, 200)]
    model = LinearModel(x[:, None], x > 0, core.Hinge())
    assert minimize(model, [1, 0], GradientDescent(0.1), batch_size=1, steps=2000).steps > 1500


@pytest.mark.parametrize(
    ("X", "y", "loss", "message"),
    [
        ([[1], [2]], [1], None, "2 rows but y has 1"),
        ([[1], [np.inf]], [1, 2], None, r"X\[1, 0\]"),
        ([1, 2], [1, 2], None, "rows and columns"),
        ([[1], [2]], np.ma.array([1, 2], mask=[0, 1]), None, "masked"),
        ([["a"]], [1], None, "real numbers"),
        ([[1], [2]], [1, 1], core.Logistic(), "one class"),
        ([[1], [2]], [1, np.nan], core.Logistic(), "missing"),
        ([[1], [2]], ["a", np.nan], core.Logistic(), "missing"),
        ([[1], [2], [3]], [1, 2, 3], core.Hinge(), "CrossEntropy"),
    ],
)
def test_bad_data(X, y, loss, message):
    with pytest.raises(InputError, match=message):
        LinearModel(X, y, loss)


@given(
    st.sampled_from(["x^2 + y^2", "x^2 - y^2", "(x - 1)^4 + y"]),
    st.sampled_from([1e-12, 0.1, 0.4]),
    st.integers(0, 300),
    st.integers(1, 40),
)
def test_record_every_keeps_those_rows_of_the_whole_trace(text, rate, steps, every):
    run = Formula(text), [1.5, 0], GradientDescent(rate)
    whole, part = minimize(*run, steps=steps), minimize(*run, steps=steps, record_every=every)
    assert (part.status, part.steps) == (whole.status, whole.steps)
    assert part.step_numbers.tolist() == [*range(0, whole.steps, every), whole.steps]
    assert_array_equal(part.weights, whole.weights[part.step_numbers])
    assert_allclose(part.losses, whole.losses[part.step_numbers])


def test_record_every_takes_the_loss_only_where_it_records():
    seen = []
    f = core.Function(lambda w: seen.append(w[0]) or w[0], gradient=np.ones_like)
    minimize(f, [0], GradientDescent(1), steps=25, record_every=10)
    assert seen == [0, -10, -20, -25]


@pytest.mark.parametrize(("text", "rate"), [("log(x)", 0.01), ("x^4", 1), ("x^2", 1.1)])
def test_a_thinned_trace_of_a_run_that_breaks_is_finite_and_true(text, rate):
    run = Formula(text), [1], GradientDescent(rate)
    trace = minimize(*run, record_every=7)
    assert trace.status is Status.DIVERGED
    assert_array_equal(trace.weights, minimize(*run, tol=0).weights[trace.step_numbers])
    assert np.isfinite(trace.losses).all()


def test_a_trace_prints_in_a_line_or_two():
    trace = minimize(lambda w: w @ w, np.ones(50), GradientDescent(0.5))
    assert repr(trace).startswith("Trace(converged at step 2, loss 50 -> ")
    assert len(repr(trace)) < 200
