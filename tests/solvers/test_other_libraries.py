"""Paths and their folds beside statsmodels and glmnet."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from core import (
    Gamma,
    Hinge,
    InputError,
    Logistic,
    Poisson,
    Quantile,
    Squared,
    cross_validate_path,
    fit_path,
)
from core.splits import splits_of

ROWS, COLUMNS = 150, 6
LAMS = np.array([0.1, 0.03, 0.003])
FACTORS = np.array([0, 0.5, 1, 1, 1.5, 2])  # They average 1, so glmnet's rescaling leaves them.
FAMILIES = {"gaussian": Squared(), "binomial": Logistic(), "poisson": Poisson(), "Gamma": Gamma()}
GLMNET = """
suppressMessages(library(glmnet))
glmnet.control(epsnr = 1e-14, mxitnr = 200)
for (name in c("gaussian", "binomial", "poisson", "Gamma")) {
  table <- as.matrix(read.table(name))
  fit <- cv.glmnet(table[, -(1:4)], table[, 1], weights = table[, 2], offset = table[, 3],
    foldid = table[, 4] + 1, family = if (name == "Gamma") Gamma("log") else name,
    lambda = scan(paste0(name, ".lambda"), quiet = TRUE),
    alpha = if (name == "gaussian") 1 else 1 / 3,
    penalty.factor = scan("factors", quiet = TRUE), lower.limits = 0, thresh = 1e-16)
  write(as.matrix(coef(fit$glmnet.fit)), paste0(name, ".weights"), 1)
  write(fit$cvm, paste0(name, ".deviance"), 1)
}
"""


def table(loss):
    """Half-empty columns, a target that suits the loss, weights and offsets."""
    rng = np.random.default_rng(0)
    X = rng.normal(1, 1, (ROWS, COLUMNS)) * (rng.random((ROWS, COLUMNS)) < 0.4)
    weights, offset = rng.uniform(0.5, 3, ROWS), rng.normal(size=ROWS) / 3
    score = X @ [0.5, 0.4, -0.5, 0, 0.3, 0] + offset
    targets = {
        Poisson: rng.poisson(np.exp(score)),
        Gamma: rng.gamma(4, np.exp(score) / 4),
        Logistic: score > rng.logistic(size=ROWS),
        Hinge: score > rng.logistic(size=ROWS),
    }
    return X, 1.0 * targets.get(type(loss), score + rng.normal(size=ROWS)), weights, offset


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
@pytest.mark.parametrize("name", FAMILIES)
def test_with_no_penalty_it_is_the_glm_of_statsmodels(name, form):
    sm, loss = pytest.importorskip("statsmodels.api"), FAMILIES[name]
    X, y, weights, offset = table(loss)
    family = getattr(sm.families, name.title())(
        sm.families.links.Log() if name == "Gamma" else None
    )
    peer = sm.GLM(y, sm.add_constant(X), family, offset, var_weights=weights).fit(tol=1e-14)
    path = fit_path(form(X), y, loss, lams=[0], sample_weight=weights, offset=offset)
    assert_allclose([*path.intercepts, *path.weights[0]], peer.params, atol=1e-6)
    if name in ("poisson", "Gamma"):
        scores = path.scores(X, offset)[0]
        assert_allclose(loss.predict(scores), peer.fittedvalues, rtol=1e-5)
        assert 2 * loss.value(scores, y) @ weights == pytest.approx(peer.deviance)


@pytest.fixture(scope="module")
def glmnet(tmp_path_factory):
    """A folder with its answers. λ and alpha are converted as docs/glmnet.md says."""
    probe = ["Rscript", "-e", "library(glmnet)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs Rscript with glmnet")
    folder = tmp_path_factory.mktemp("glmnet")
    for name, loss in FAMILIES.items():
        X, *sides = table(loss)
        np.savetxt(folder / name, np.column_stack([*sides, np.arange(ROWS) % 3, X]))
        np.savetxt(folder / f"{name}.lambda", LAMS * (0.5 if name == "gaussian" else 1.5))
    np.savetxt(folder / "factors", FACTORS)
    subprocess.run(["Rscript", "-"], input=GLMNET, text=True, cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", FAMILIES)
def test_with_every_option_it_is_glmnet(glmnet, name):
    loss, folds = FAMILIES[name], splits_of(np.arange(ROWS) % 3)
    X, y, weights, offset = table(loss)
    options = {"l1_ratio": 1 if name == "gaussian" else 0.5, "lams": LAMS, "positive": True}
    options |= {"sample_weight": weights, "offset": offset, "penalty_factors": FACTORS}
    result = cross_validate_path(X, y, folds, loss=loss, **options)
    own = np.column_stack([result.path.intercepts, result.path.weights])
    assert_allclose(own.ravel(), np.loadtxt(glmnet / f"{name}.weights"), atol=1e-5)
    # glmnet weights each fold by its rows' weights, and reports twice a likelihood's loss.
    mean = np.average(
        result.fold_losses, axis=0, weights=[weights[test].sum() for _, test in folds]
    )
    deviance = mean * (1 if name == "gaussian" else 2)
    assert_allclose(deviance, np.loadtxt(glmnet / f"{name}.deviance"), rtol=1e-5)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0])
@pytest.mark.parametrize("loss", [*FAMILIES.values(), Quantile(0.3), Hinge()], ids=str)
def test_sparse_and_dense_input_have_the_same_folds(loss, l1_ratio):
    X, y, weights, offset = table(loss)
    options = {"loss": loss, "l1_ratio": l1_ratio, "sample_weight": weights, "offset": offset}
    options["scoring"] = None if l1_ratio else "f1" if loss.classifies else "r2"
    options["lams"] = None if l1_ratio else LAMS
    dense, thin = (cross_validate_path(form, y, 3, **options) for form in (X, sparse.coo_array(X)))
    assert_allclose(thin.lams, dense.lams, rtol=1e-7)
    assert_allclose(thin.fold_losses, dense.fold_losses, rtol=1e-3 if l1_ratio else 1e-6)


@pytest.mark.parametrize("function", [fit_path, cross_validate_path])
@pytest.mark.parametrize(("loss", "bad"), [(Poisson(), -1), (Gamma(), 0)], ids=str)
def test_a_target_with_no_meaning_is_refused(function, loss, bad):
    X, y, _, _ = table(loss)
    y[7] = bad
    with pytest.raises(InputError, match=rf"y\[7\] is {bad}"):
        function(X, y, loss=loss)
