"""Training in the estimators takes the very steps of `minimize`."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from core import (
    L1,
    L2,
    OPTIMIZERS,
    Adam,
    AdamW,
    Classifier,
    Cosine,
    CrossEntropy,
    ElasticNet,
    Hinge,
    Huber,
    InputError,
    InverseTime,
    LinearModel,
    LineSearch,
    Logistic,
    Nesterov,
    Newton,
    Optimizer,
    Regressor,
    Squared,
    SquaredHinge,
    StepDecay,
    minimize,
)
from core.design.scaling import Scaling
from core.solvers.scaled_rows import ScaledRows
from core.solvers.training import Method

EPOCHS, SEED = 4, 3


def assert_same_as_minimize(
    loss, regularizer, optimizer, batch_size=7, shape=(45, 5), fit_intercept=True, schedule=None
):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = X[:, 0] + rng.normal(size=len(X))
    regression = isinstance(loss, Squared | Huber)
    if not regression:
        y = np.digitize(y, [-0.5, 0.5] if isinstance(loss, CrossEntropy) else [0])
    shared = {"batch_size": batch_size, "tol": 0, "schedule": schedule}
    fitted = (Regressor if regression else Classifier)(loss, regularizer, optimizer, **shared)
    fitted.set_params(
        epochs=EPOCHS, standardize=False, fit_intercept=fit_intercept, random_state=SEED
    ).fit(X, y)

    model = LinearModel(X, y, loss, fit_intercept=fit_intercept)
    steps = math.ceil(len(X) / (batch_size or len(X)))
    start = np.zeros(model.size)
    trace = minimize(model, start, optimizer, regularizer, EPOCHS * steps, seed=SEED, **shared)
    expected = trace.weights[-1].reshape(model.shape)

    weights = expected[..., : X.shape[1]].ravel()
    assert_allclose(fitted.coef_.ravel(), weights, atol=1e-10)
    assert_array_equal(fitted.coef_.ravel() == 0, weights == 0)
    assert_allclose(fitted.intercept_, fit_intercept * expected[..., -1], atol=1e-10)
    assert_allclose(fitted.loss_history_, trace.losses[steps::steps], atol=1e-10)


def richest_penalty(optimizer):
    """The regularizer that exercises the most of what this optimizer accepts."""
    for regularizer in ElasticNet(0.3, 0.8), L2(0.1):
        try:
            optimizer.check(regularizer)
        except InputError:
            continue
        return regularizer
    return None


@pytest.mark.parametrize("kind", OPTIMIZERS.values())
def test_every_optimizer(kind):
    optimizer = kind(0.05)
    assert_same_as_minimize(Squared(), richest_penalty(optimizer), optimizer)


@pytest.mark.parametrize(
    ("loss", "regularizer", "optimizer"),
    [
        (Huber(0.5), L1(0.1, proximal=False), Nesterov(0.05)),
        (Logistic(), None, Adam(0.05)),
        (Hinge(), L2(0.1), Adam(0.05)),
        (SquaredHinge(), L1(0.2), Nesterov(0.05)),
        (CrossEntropy(), L1(0.05), Adam(0.05)),
        (CrossEntropy(), L2(0.05), Newton(0.1, damping=0.1)),
        (CrossEntropy(), L1(0.05), LineSearch(1)),
    ],
    ids=lambda formula: type(formula).__name__,
)
def test_every_loss_and_regularizer(loss, regularizer, optimizer):
    assert_same_as_minimize(loss, regularizer, optimizer)


@given(
    st.none() | st.integers(1, 60),
    st.tuples(st.integers(2, 50), st.integers(1, 40)),
    st.booleans(),
    st.sampled_from([None, Cosine(3), InverseTime(0.1), StepDecay(5)]),
)
def test_any_shape_batch_and_schedule(batch_size, shape, fit_intercept, schedule):
    formulas = Squared(), ElasticNet(0.3), Nesterov(0.001)
    assert_same_as_minimize(*formulas, batch_size, shape, fit_intercept, schedule)


def test_all_but_two_optimizers_are_compiled():
    methods = {
        kind: Method(Squared(), L2(0), kind(1), Cosine(), 1, np.ones(1))
        for kind in OPTIMIZERS.values()
    }
    assert {kind for kind, method in methods.items() if not method.compiled} == {Newton, LineSearch}


@dataclass(frozen=True)
class Normalised(Optimizer):
    """Numba would compile this for one weight at a time, and get it wrong."""

    def update(self, g, state, t, lr):
        return lr * g / np.sqrt(np.sum(g * g)), state


@dataclass(frozen=True)
class Doubled(Squared):
    def slope(self, score, y):
        return 2 * super().slope(score, y)


def test_a_users_own_classes():
    assert_same_as_minimize(Squared(), L2(0.1), Normalised(0.05))
    assert_same_as_minimize(Doubled(), None, AdamW(0.05))


@pytest.mark.parametrize("shape", [(70, 7), (70, 8), (70, 17), (30, 700)])
@pytest.mark.parametrize("batch_size", [1, 6, 37])
def test_softmax_across_tiles_and_lines(shape, batch_size):
    assert_same_as_minimize(CrossEntropy(), L1(0.05), Adam(0.002), batch_size, shape)


def test_far_columns_keep_the_history_and_the_warning():
    rng = np.random.default_rng(0)
    X = rng.integers(-9, 9, size=(3000, 100)).astype(float)  # Several blocks, and exact at 1e12.
    y, fits = X[:, 0] + rng.normal(size=len(X)), []
    for table in X, X + 1e12:
        with pytest.warns(match="did not converge"):
            fits.append(Regressor(optimizer=Adam(0.05), epochs=3).fit(table, y))
    assert_allclose(fits[1].loss_history_, fits[0].loss_history_, rtol=1e-4)
    assert fits[1].notes_ == fits[0].notes_


@pytest.mark.parametrize("rows", [slice(100), slice(7, 19), slice(25, 99), [9, 2, 2]])
def test_some_sparse_rows_multiply_as_their_dense_form(rows):
    rng = np.random.default_rng(0)
    X, centre, factor = rng.poisson(0.3, (30, 6)).astype(float), *rng.random((2, 6))
    part = ScaledRows(sparse.csr_array(X), Scaling(centre, factor), True)[rows]
    Z = np.column_stack([(X - centre) * factor, np.ones(30)])[rows]
    weights, slopes = rng.normal(size=(7, 2)), rng.normal(size=(2, len(Z)))
    assert_allclose(part @ weights, Z @ weights)
    assert_allclose(slopes @ part, slopes @ Z)
    assert_allclose(part.toarray(), Z)
