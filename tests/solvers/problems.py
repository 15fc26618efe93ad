"""Generated problems, and judges of a fit that share no code with the solvers."""

from fractions import Fraction

import numpy as np

from core import CrossEntropy, Huber, Squared
from core.design.labels import as_targets


def regression(rows, columns, correlation=0.5, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = np.sqrt(1 - correlation) * rng.normal(size=(rows, columns))
    X += np.sqrt(correlation) * rng.normal(size=(rows, 1))
    y = X[:, :4] @ [2, -1.5, 1, -0.5][:columns] + noise * rng.normal(size=rows) + 3
    return X * rng.uniform(0.5, 3, columns) + rng.normal(size=columns), y


def problem_for(loss, rows, columns, **options):
    """Numbers for a regression loss, and otherwise two or three noisy classes."""
    if isinstance(loss, Squared | Huber):
        return regression(rows, columns, **options)
    X, y = regression(rows, columns, noise=2.0, **options)
    return X, np.argsort(np.argsort(y)) * (3 if isinstance(loss, CrossEntropy) else 2) // rows


def scales(X, standardize):
    return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1) if standardize else np.ones(X.shape[1])


def objective(X, y, loss, weights, intercept, lam, l1_ratio=1.0, standardize=True):
    targets, _ = as_targets(y, loss, len(X))
    scores = weights @ X.T + np.asarray(intercept)[..., None]
    w = weights * scales(X, standardize)
    penalty = l1_ratio * np.abs(w).sum() + (1 - l1_ratio) * (w**2).sum()
    return loss.value(scores, targets).mean() + lam * penalty


def worst_slope(
    X, y, loss, path, l1_ratio=1.0, standardize=True, fit_intercept=True,
    sample_weight=1.0, offset=0.0, penalty_factors=1.0, positive=False,
):  # fmt: skip
    """The largest violation of the optimality conditions at each λ. It is 0 at the minimum."""
    targets, _ = as_targets(y, loss, len(X))
    shares = np.ones(len(X)) * sample_weight / np.sum(np.ones(len(X)) * sample_weight)
    deviation = np.sqrt(shares @ (X - shares @ X) ** 2)
    scale = np.where(standardize & (np.ptp(X, axis=0) > 0), deviation, 1)
    Z = (X - fit_intercept * (shares @ X)) / scale
    worst = []
    for lam, weights, scores in zip(path.lams, path.weights, path.scores(X), strict=True):
        slopes, w = shares * loss.slope(scores + np.transpose(offset), targets), weights * scale
        smooth = slopes @ Z + 2 * lam * (1 - l1_ratio) * penalty_factors * w
        l1 = lam * l1_ratio * penalty_factors
        at_zero = (-smooth if positive else np.abs(smooth)) - l1
        left = np.where(w == 0, at_zero, np.abs(smooth + l1 * np.sign(w)))
        worst.append(max(left.max(), fit_intercept * np.abs(slopes.sum(axis=-1)).max()))
    return np.array(worst)


def rational(values):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(values, dtype=float))


def solve_exactly(matrix, vector):
    """Gauss-Jordan elimination in fractions, for a positive definite matrix."""
    table = np.column_stack([matrix, vector])
    for i in range(len(table)):
        table[i] /= table[i, i]
        for k in range(len(table)):
            if k != i:
                table[k] -= table[k, i] * table[i]
    return table[:, -1]


def exact_ridge(X, y, lam=0.0):
    """Ridge in raw units with no rounding at all. At λ = 0 it is the limit: the least norm."""
    X, y = rational(X), rational(y)
    mean, level = X.sum(axis=0) / len(X), y.sum() / len(X)
    Z = X - mean
    ridge = (Fraction(lam) or Fraction(1, 10**80)) * len(X) * np.eye(X.shape[1], dtype=object)
    w = solve_exactly(Z.T @ Z + ridge, Z.T @ (y - level))
    return w.astype(float), float(level - mean @ w)


def digits(found, true):
    """The fewest correct digits over the coefficients."""
    return -np.log10(np.max(np.abs(np.subtract(found, true)) / np.abs(true)) + 1e-16)
