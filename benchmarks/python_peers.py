"""Serves the jobs of benchmarks/path_peers.py with Python's libraries.

adelie runs it in an environment of its own, so it imports nothing of this project. Each method
prepares the data as its library likes it, and returns the work to time, which gives the intercepts
and the weights at each λ.
"""

import logging
import signal
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

Work: TypeAlias = Callable[[], tuple[Any, Any]]
QUANTILE, HUBER_DELTA = 0.75, 0.5


class Job:
    def __init__(self, line: str) -> None:
        self.kind, rows, columns, alpha, self.method, tol, folds, limit, folder = line.split("\t")
        self.rows, self.columns, self.folds = int(rows), int(columns), int(folds)
        self.alpha, self.tol, self.limit = float(alpha), float(tol), float(limit)
        self.folder = Path(folder)
        files: dict[str, Any] = {path.name: np.fromfile(path) for path in self.folder.iterdir()}
        self.y, self.lams = files["y"], files["lams"]
        self.weights, self.offset = files.get("sample_weight"), files.get("offset")
        self.shares = np.ones(self.rows) if self.weights is None else self.weights.copy()
        self.total = self.shares.sum()
        self.shares /= self.total
        self.sparse, shape = "X" not in files, (self.rows, self.columns)
        self.by_rows: Any
        self.by_columns: Any
        if self.sparse:
            places = (files[name].astype(np.int32) for name in ("indices", "indptr"))
            self.by_columns = sparse.csc_matrix((files["data"], *places), shape=shape)
            self.by_rows = self.by_columns.tocsr()
        else:
            self.by_rows = files["X"].reshape(shape)
            self.by_columns = np.asfortranarray(self.by_rows)


def adelie(job: Job) -> Work:
    import adelie

    name = {"squared": "gaussian", "logistic": "binomial"}.get(job.kind, job.kind)

    def work() -> tuple[Any, Any]:
        X = adelie.matrix.sparse(job.by_columns) if job.sparse else job.by_columns
        fit = adelie.grpnet(
            X,
            getattr(adelie.glm, name)(job.y, weights=job.shares),
            offsets=job.offset,
            alpha=job.alpha,
            lmda_path=job.lams,
            tol=job.tol,
            irls_tol=job.tol,
            early_exit=False,
            progress_bar=False,
        )
        return fit.intercepts, fit.betas

    return work


def glum(job: Job) -> Work:
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(
        family={"squared": "normal", "logistic": "binomial"}.get(job.kind, job.kind),
        alphas=job.lams,
        alpha_search=True,
        l1_ratio=job.alpha,
        gradient_tol=job.tol,
    )

    def work() -> tuple[Any, Any]:
        model.fit(job.by_columns, job.y, sample_weight=job.weights, offset=job.offset)
        return model.intercept_path_, model.coef_path_

    return work


@cache
def _compiled(name: str, *arguments: float) -> Any:
    from skglm import datafits, penalties
    from skglm.utils.jit_compilation import compiled_clone

    return compiled_clone(
        getattr(penalties if name == "L1_plus_L2" else datafits, name)(*arguments)
    )


def skglm(job: Job) -> Work:
    """Through its solvers, as its estimators would spend their time on checks at each λ."""
    from skglm.solvers import AndersonCD, ProxNewton

    X, y = job.by_columns, 2 * job.y - 1 if job.kind == "logistic" else job.y
    name = "Quadratic" if job.kind == "squared" else job.kind.title()
    datafit = _compiled(name, HUBER_DELTA) if job.kind == "huber" else _compiled(name)
    penalty = _compiled("L1_plus_L2", 1.0, job.alpha)
    solver = (AndersonCD if job.kind in ("squared", "huber") else ProxNewton)(tol=job.tol)

    def work(lams: Any = job.lams) -> tuple[Any, Any]:
        w, scores, path = np.zeros(job.columns + 1), np.zeros(job.rows), []
        for lam in lams:
            penalty.alpha = lam
            w = solver._solve(X, y, datafit, penalty, w, scores)[0]
            path.append(w.copy())
        return np.array(path)[:, -1], np.array(path)[:, :-1]

    work(job.lams[:6:5])  # It compiles.
    return work


def enet_path(job: Job) -> Work:
    from sklearn.linear_model import enet_path

    # Its fastest settings: a Gram matrix of X as it lies if X is large and tall, or else columns.
    gram = not job.sparse and job.rows >= max(1000, 2 * job.columns)
    X, level = job.by_rows if gram else job.by_columns, job.shares @ job.y
    y, mean = job.y - level, job.shares @ X
    options = {"alphas": job.lams, "l1_ratio": job.alpha, "tol": job.tol, "precompute": gram}
    if job.sparse:
        options |= {"X_offset": mean, "X_scale": np.ones(job.columns)}
        options |= {} if job.weights is None else {"sample_weight": job.rows * job.shares}

    def work() -> tuple[Any, Any]:
        data = X, y
        if job.weights is not None and not job.sparse:
            roots = np.sqrt(job.rows * job.shares)
            data = X * roots[:, None], y * roots
        weights = enet_path(*data, copy_X=False, **options)[1].T
        return level - weights @ mean, weights

    return work


def lasso_cv(job: Job) -> Work:
    from sklearn.linear_model import LassoCV

    return lambda: ([0], LassoCV(alphas=job.lams, cv=job.folds).fit(job.by_columns, job.y).coef_)


def ridge(job: Job) -> Work:
    """One SVD serves all λ, if each has a copy of y."""
    from sklearn.linear_model import Ridge

    def work() -> tuple[Any, Any]:
        model = Ridge(job.total * job.lams, solver="svd")
        model.fit(job.by_rows, np.tile(job.y[:, None], len(job.lams)), job.weights)
        return model.intercept_, model.coef_

    return work


def _at_each_lam(job: Job, model: Any) -> Work:
    def work() -> tuple[Any, Any]:
        from sklearn.base import clone

        fit, intercepts, weights = clone(model), [], []
        for lam in job.lams:
            fit.set_params(**{"C": 1 / (job.total * lam)} if hasattr(fit, "C") else {"alpha": lam})
            fit.fit(job.by_rows, job.y, sample_weight=job.weights)
            intercepts.append(np.copy(fit.intercept_))
            weights.append(_dense(fit.coef_).T.copy())
        return intercepts, weights

    return work


def lbfgs(job: Job) -> Work:
    from sklearn import linear_model

    name = f"{job.kind.title()}Regressor"
    model = getattr(linear_model, name, linear_model.LogisticRegression)
    return _at_each_lam(job, model(tol=job.tol / 100, warm_start=True, max_iter=10_000))


def liblinear(job: Job) -> Work:
    """It penalises the intercept, which a large `intercept_scaling` makes up for."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    options = {"tol": job.tol, "max_iter": 100_000, "random_state": 0}
    if job.kind == "hinge":
        return _at_each_lam(job, LinearSVC(loss="hinge", intercept_scaling=10, **options))
    model = LogisticRegression(l1_ratio=1, solver="liblinear", intercept_scaling=1000, **options)
    return _at_each_lam(job, model)


def libsvm(job: Job) -> Work:
    from sklearn.svm import SVC

    return _at_each_lam(job, SVC(kernel="linear", tol=job.tol))


def quantile_regressor(job: Job) -> Work:
    from sklearn.linear_model import QuantileRegressor

    return _at_each_lam(job, QuantileRegressor(quantile=QUANTILE))


def highs_simplex(job: Job, solver: str = "simplex") -> Work:
    """The dual linear program, in which λ only moves bounds, so each fit starts from the last."""
    import highspy

    y, shares = 2 * job.y - 1 if job.kind == "hinge" else job.y, job.rows * job.shares
    low, high = (
        (-1.0 * (y > 0), 1.0 * (y < 0)) if job.kind == "hinge" else (-QUANTILE, 1 - QUANTILE)
    )
    parts: Any = [sparse.csr_matrix(part) for part in (job.by_rows, np.ones((job.rows, 1)))]
    X = sparse.hstack(parts, format="csr")

    def work() -> tuple[Any, Any]:
        model, path = highspy.Highs(), []
        model.silent()
        for option in {"solver": solver, "presolve": "off"}.items():
            model.setOptionValue(*option)
        for side in "primal", "dual":
            model.setOptionValue(f"{side}_feasibility_tolerance", job.tol)
        zeros, everything = np.zeros(job.columns + 1), np.arange(job.columns)
        model.addRows(len(zeros), zeros, zeros, 0, [], [], [])
        model.addCols(job.rows, y, low * shares, high * shares, X.nnz, X.indptr, X.indices, X.data)
        for lam in job.lams:
            bounds = np.full(job.columns, lam * job.rows)
            model.changeRowsBounds(job.columns, everything, -bounds, bounds)
            model.run()
            path.append(model.getSolution().row_dual)
        return np.array(path)[:, -1], np.array(path)[:, :-1]

    return work


def highs_ipm(job: Job) -> Work:
    return highs_simplex(job, "ipm")


def _dense(values: Any) -> Any:
    return values.toarray() if hasattr(values, "toarray") else np.asarray(values)


def serve(job: Job) -> None:
    work, times = globals()[job.method](job), list[float]()
    while sum(times) < 0.1 or (len(times) < 2 and sum(times) < 0.5):
        signal.setitimer(signal.ITIMER_REAL, job.limit + 0.25)  # A first call may import.
        began = time.perf_counter()
        try:
            intercepts, weights = work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        times.append(time.perf_counter() - began)
    if not len(intercepts):  # adelie returns what it has when it is stopped.
        raise Slow
    intercepts = np.reshape(intercepts, (len(intercepts), np.size(intercepts[:1]), 1))
    weights = _dense(weights).reshape(len(intercepts), job.columns, intercepts.shape[1])
    table = np.concatenate([intercepts, weights.transpose(0, 2, 1)], axis=2)
    np.append(1000 * min(times), table).tofile(job.folder / "result")


class Slow(BaseException):
    """No library's `except Exception` stops it."""


def _time_is_up(*_: object) -> None:
    raise Slow


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    signal.signal(signal.SIGALRM, _time_is_up)
    for line in sys.stdin:
        try:
            with redirect_stdout(sys.stderr):
                serve(Job(line.rstrip("\n")))
            print("done", flush=True)
        except (Slow, SystemError):  # Numba turns the one into the other.
            print("slow", flush=True)
