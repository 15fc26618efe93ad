"""The degree × λ map beside `GridSearchCV`. Run with `python -m benchmarks.degree_map`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from core.checks import Array
from core.experiments.overfitting.degree_map import LAMS, cross_validate_degrees
from core.experiments.overfitting.sweeps import DEGREES
from core.experiments.polynomials import CURVES

from .harness import best_ms, print_table, verdict

GOAL = 100
FOLDS = KFold(10, shuffle=True, random_state=0)
CASES = [("Wave", 30), ("Hill", 100), ("Parabola", 1000)]


def grid_search(x: Array, y: Array, lams: Array = LAMS) -> Array:
    """The same map from scikit-learn. Its `alpha` is λ times the rows of a training fold."""
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), Ridge())
    rows = len(x) - len(x) // FOLDS.n_splits
    grid = {"polynomialfeatures__degree": DEGREES, "ridge__alpha": rows * lams}
    search = GridSearchCV(pipeline, grid, scoring="neg_mean_squared_error", cv=FOLDS, refit=False)
    scores: Array = search.fit(x[:, None], y).cv_results_["mean_test_score"]
    return -scores.reshape(len(DEGREES), len(lams))


def measure() -> Iterator[list[object]]:
    for curve, rows in CASES:
        x, y = CURVES[curve].sample(rows, 0.25, seed=rows)
        calls = partial(cross_validate_degrees, x, y, LAMS, FOLDS), partial(grid_search, x, y)
        gap = np.abs(calls[0]() / calls[1]() - 1).max()
        ours, peer = map(best_ms, calls)
        yield [f"{rows:,}", ours, peer, peer / ours, f"{gap:.0e}", verdict(peer >= GOAL * ours)]


def main() -> None:
    print_table(
        f"Cross-validating {len(DEGREES)} degrees × {len(LAMS)} λ × {FOLDS.n_splits} folds",
        ["Rows", "Ours, ms", "GridSearchCV, ms", "Ratio", "Largest relative gap", f"{GOAL}×"],
        measure(),
    )


if __name__ == "__main__":
    main()
