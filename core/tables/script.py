"""A script that fits the same model again with pandas and scikit-learn alone.

Users' text enters it only through `repr`, so a name can never become code.
"""

import inspect
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from .features import ANSWERS, plain_spelling
from .reader.marks import ALWAYS
from .report import Report

_TEMPLATE = Path(__file__).with_name("script_template.txt")
_SCIPY_IMPORTS = "from scipy.optimize import minimize\nfrom scipy.special import log_softmax\n"
_HEAD_START = '''class QuickLogisticRegression(LogisticRegression):
    """SAGA alone can need a million passes, so it starts from where L-BFGS-B ends."""

    def fit(self, X, y):
        truth = np.asarray(y)[:, None] == np.unique(y)
        k = truth.shape[1] if truth.shape[1] > 2 else 1

        def weights(v):  # Intercepts, then positive and negative parts: the L1 penalty is linear.
            return np.subtract(*v[k:].reshape(2, k, -1))

        def objective(v):
            w, l1, l2 = weights(v), LAM * L1_RATIO, LAM * (1 - L1_RATIO)
            scores = X @ w.T + v[:k]
            logs = log_softmax(scores if k > 1 else scores * [0, 1], axis=1)
            errors = (np.exp(logs) - truth)[:, -k:] / len(X)
            slope = (errors.T @ X + 2 * l2 * w).ravel()
            value = -logs[truth].mean() + l1 * v[k:].sum() + l2 * np.sum(w**2)
            return value, np.concatenate([errors.sum(axis=0), l1 + slope, l1 - slope])

        bounds = [(None, None)] * k + [(0, None)] * (2 * k * X.shape[1])
        exact = {"ftol": 0, "gtol": 1e-10}
        v = minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds, options=exact).x
        self.coef_, self.intercept_, self.warm_start = weights(v), v[:k], True
        return super().fit(X, y)


'''


def script_text(report: Report, rows_name: str) -> str:
    """The script. It expects the bytes of `script_rows` beside it, in a file called `rows_name`."""
    model = report.model
    inputs = [
        (e.column, e.part, e.reference, [*e.levels], e.flags_missing) for e in model.encodings
    ]
    separator = model.reading.get("separator") or ","
    estimator, imported = _estimator(report)
    uses_saga = bool(model.classes and model.l1_ratio)
    values = {
        "rows_name": rows_name,
        "training_rows": len(report.study.split.train),
        "target": model.target,
        "classes": list(model.classes),
        "missing_codes": list(model.missing_codes),
        "answers": ANSWERS,
        "marks": sorted(ALWAYS),
        "literal_marks": model.reading.get("literal_marks", []),
        "lam": model.lam,
        "l1_ratio": model.l1_ratio,
        "separator": r"\s+" if separator == " " else separator,
        "encoding": model.reading.get("encoding") or "utf-8",
        "decimal": model.reading.get("decimal") or ".",
        "day_first": bool(model.reading.get("day_first")),
    }
    return Template(_TEMPLATE.read_text("utf-8")).substitute(
        {name: repr(value) for name, value in values.items()},
        inputs="".join(f"    {entry!r},\n" for entry in inputs),
        plain_spelling=inspect.getsource(plain_spelling),
        estimator=estimator,
        imported=imported,
        scipy_imports=_SCIPY_IMPORTS if uses_saga else "",
        head_start=_HEAD_START if uses_saga else "",
    )


def script_rows(report: Report) -> bytes:
    """The training rows and then the test rows, as they were read, in Parquet."""
    split, target = report.study.split, report.study.target
    columns = [
        report.table[list(report.model.kinds)],
        pd.Series(target.values, report.table.index, name=target.name),
    ]
    rows = pd.concat(columns, axis=1)
    return rows.iloc[np.concatenate([split.train, split.test])].to_parquet(index=False)


def _estimator(report: Report) -> tuple[str, str]:
    """scikit-learn's spelling of: mean loss + λ (r Σ|w| + (1 − r) Σw²)."""
    if report.model.classes:
        solver = "saga" if report.model.l1_ratio else "newton-cg"
        arguments = [
            "C=1 / (TRAINING_ROWS * LAM * (2 - L1_RATIO))",
            "l1_ratio=L1_RATIO / (2 - L1_RATIO)",
            f'solver="{solver}"',
            "tol=1e-8",
            "max_iter=1_000_000",
            "random_state=0",
        ]
        name = "QuickLogisticRegression" if solver == "saga" else "LogisticRegression"
    elif report.model.l1_ratio:
        arguments = [
            "alpha=LAM * (1 - L1_RATIO / 2)",
            "l1_ratio=L1_RATIO / (2 - L1_RATIO)",
            "tol=1e-10",
            "max_iter=1_000_000",
        ]
        name = "ElasticNet"
    else:
        arguments, name = ["alpha=TRAINING_ROWS * LAM"], "Ridge"
    lines = "".join(f"        {argument},\n" for argument in arguments)
    return f"{name}(\n{lines}    )", name.removeprefix("Quick")
