"""The exercises that are one formula: ridge, the soft threshold, softmax and a loss's gradient."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..checks import Array, Values
from ..losses import Logistic, Squared, softmax
from ..regularizers import soft_threshold
from .exercise import Answer, Exercise, Options, Reading, numbers, pair, written

Slope = Callable[[Values, Values], Values]


def _weights_and_intercept(
    returned: Any, names: tuple[str, str], shape: tuple[int, int]
) -> Iterator[Reading]:
    rows, columns = shape
    parts = pair(returned, f"the pair ({', '.join(names)})")
    for name, part, size in zip(names, parts, (columns, 1), strict=True):
        yield Reading(f"{name} for {rows} rows of {columns} columns", numbers(part, size, name))


def _table(rng: np.random.Generator, shape: tuple[int, int]) -> tuple[Array, Array]:
    """Neither X nor y is centred or scaled, which would hide mistakes."""
    columns = shape[1]
    X = rng.normal(rng.uniform(0.5, 1.5, columns), rng.uniform(0.5, 2, columns), shape)
    return X, X @ rng.uniform(0.5, 2, columns) + rng.normal(4, 1, len(X))


def _ridge_trial(answer: Answer, rng: np.random.Generator) -> Iterator[Reading]:
    for shape in (30, 3), (12, 4), (5, 7):
        fitted = answer(*_table(rng, shape), float(rng.uniform(0.3, 1.5)))
        yield from _weights_and_intercept(fitted, ("w", "b"), shape)


def _ridge(
    X: Array,
    y: Array,
    lam: float,
    *,
    strength: Callable[[int], float] = float,
    intercept_penalty: float = 0,
    centres: bool = True,
    intercept: Callable[[Array, Array], float] = lambda y, residuals: residuals.mean(),
) -> tuple[Array, float]:
    """The normal equations, with the intercept as the weight of a column of ones."""
    rows = np.column_stack([X, np.full(len(X), float(centres))])
    penalty = lam * strength(len(X)) * np.diag([1] * X.shape[1] + [intercept_penalty])
    solved = np.linalg.lstsq(rows.T @ rows + penalty, rows.T @ y)[0]
    w = solved[:-1]
    return w, solved[-1] if intercept_penalty else intercept(y, y - X @ w)


RIDGE = Exercise(
    "ridge",
    "X, y, lam",
    "Return the pair (w, b) that minimises\n\n    mean((X @ w + b - y)**2) + lam * sum(w**2)\n\n"
    "`X` has a row for each number in `y`. The intercept b is not penalised.",
    _ridge_trial,
    _ridge,
    {
        "The intercept is penalised. Leave b out of the penalty.": {"intercept_penalty": 1},
        "The loss is a sum, not a mean. Beside X.T @ X, lam must be multiplied by the number of "
        "rows.": {"strength": lambda n: 1},
        "The penalty is half as strong as it should be.": {"strength": lambda n: n / 2},
        "The penalty is twice as strong as it should be.": {"strength": lambda n: 2 * n},
        "The penalty has its sign flipped.": {"strength": lambda n: -n},
        "w is fitted with no intercept. Centre X and y, or add a column of ones.": {
            "centres": False
        },
        "b is the mean of y, which is right only if X is centred. Subtract mean(X) @ w.": {
            "intercept": lambda y, residuals: y.mean()
        },
        "b is always 0.": {"intercept": lambda y, residuals: 0},
    },
)


def _threshold_trial(answer: Answer, rng: np.random.Generator) -> Iterator[Reading]:
    for threshold in *rng.uniform(0.3, 0.9, 2).round(2).tolist(), 0.0:
        sizes = np.array([-12, -1, 0, 1, 10]) * rng.uniform(0.1, 0.2, 5)
        w = rng.permutation([*sizes.round(2), threshold])
        name = f"soft_threshold({written(w)}, {threshold})"
        yield Reading(name, numbers(answer(w, threshold), len(w), "the new w"))


def _formula(*arguments: Any, formula: Answer) -> Any:
    return formula(*arguments)


SOFT_THRESHOLD = Exercise(
    "soft_threshold",
    "w, threshold",
    "Move each number in the array `w` toward 0 by `threshold`, stop at 0, and return the result.\n"
    "This is the step with which L1 sets weights to exactly 0.",
    _threshold_trial,
    partial(_formula, formula=soft_threshold),
    {
        words: {"formula": formula}
        for words, formula in {
            "This is the hard threshold. The weights that stay must shrink too.": lambda w, t: (
                w * (abs(w) > t)
            ),
            "Small weights cross 0. They must stop there.": lambda w, t: w - t * np.sign(w),
            "The sign is flipped, so weights move away from 0.": lambda w, t: w + t * np.sign(w),
            "Negative weights lose their sign.": lambda w, t: abs(soft_threshold(w, t)),
            "Every negative weight becomes 0.": lambda w, t: np.maximum(w - t, 0),
            "It moves by half the threshold.": lambda w, t: soft_threshold(w, t / 2),
        }.items()
    },
)


def _softmax_trial(answer: Answer, rng: np.random.Generator) -> Iterator[Reading]:
    for centres in [-1, 0, 2], [0] * 5, [1000] * 3, [-1000] * 3, [-1000, 1000, 0, 1000]:
        scores = (centres + rng.uniform(-1, 1, len(centres)) + np.arange(len(centres)) / 2).round(2)
        name = f"softmax({written(scores)})"
        yield Reading(name, numbers(answer(scores), len(scores), "the probabilities"))


def _shifted(scores: Array, by: Callable[[Array], Any]) -> Values:
    odds = np.exp(scores - by(scores))
    return np.asarray(odds / odds.sum())


SOFTMAX = Exercise(
    "softmax",
    "scores",
    "Turn the array of one row's `scores` into probabilities, and return them.\n\n"
    "    p[k] = exp(scores[k]) / sum(exp(scores))\n\n"
    "It must work for scores near 1000 and -1000 too.",
    _softmax_trial,
    partial(_formula, formula=softmax),
    {
        words: {"formula": formula}
        for words, formula in {
            "exp overflows at scores near 1000. Subtract the largest score from each first, which "
            "changes no probability.": partial(_shifted, by=lambda _: 0),
            "exp overflows when the scores are far apart. Subtract the largest, not the "
            "mean.": partial(_shifted, by=np.mean),
            "exp overflows when the scores are far apart. Subtract the largest, not the "
            "smallest.": partial(_shifted, by=np.min),
            "The sign is flipped: the largest score gets the least probability.": lambda z: softmax(
                -z
            ),
            "The scores are divided by their sum, with no exp.": lambda z: z / z.sum(),
            "It does not divide by the sum.": lambda z: np.exp(z - z.max()),
            "This is the sigmoid of each score, and they do not add up to 1.": lambda z: (
                1 / (1 + np.exp(-z))
            ),
        }.items()
    },
)


def _gradient_trial(answer: Answer, rng: np.random.Generator, signs: bool) -> Iterator[Reading]:
    for shape in (20, 3), (6, 6), (4, 5):
        X, y = _table(rng, shape)
        y = rng.permutation((-1.0) ** np.arange(len(y))) if signs else y
        slopes = answer(X, y, rng.normal(0, 0.5, shape[1]), float(rng.uniform(0.5, 1.5)))
        yield from _weights_and_intercept(slopes, ("dw", "db"), shape)


def _gradient(
    X: Array,
    y: Array,
    w: Array,
    b: float,
    *,
    slope: Slope,
    sign: int = 1,
    share: float = 1,
    summed: bool = False,
    uses_b: bool = True,
) -> tuple[Array, float]:
    slopes = sign * share * np.asarray(slope(X @ w + b * uses_b, y)) / (1 if summed else len(y))
    return X.T @ slopes, slopes.sum()


def _gradient_exercise(
    name: str, loss: str, slope: Slope, mistakes: dict[str, Options], signs: bool = False
) -> Exercise:
    return Exercise(
        name,
        "X, y, w, b",
        f"Return the pair (dw, db): the gradient by `w` and by `b` of\n\n    {loss}\n\n"
        f"`X` has a row for each number in `y`{', which is -1 or 1' * signs}.",
        partial(_gradient_trial, signs=signs),
        partial(_gradient, slope=slope),
        {
            "The sign is flipped. The gradient points uphill.": {"sign": -1},
            "The loss is a mean, not a sum. Divide by the number of rows.": {"summed": True},
            "b is left out of the scores.": {"uses_b": False},
            **mistakes,
        },
    )


GRADIENTS = [
    _gradient_exercise(
        "squared_gradient",
        "mean((X @ w + b - y)**2)",
        Squared().slope,
        {"The factor 2 is missing. This loss has no 1/2 to cancel it.": {"share": 0.5}},
    ),
    _gradient_exercise(
        "logistic_gradient",
        "mean(log(1 + exp(-y * (X @ w + b))))",
        Logistic().slope,
        {
            "This is the formula for labels of 0 and 1. Here y is -1 or 1.": {
                "slope": lambda score, y: 1 / (1 + np.exp(-score)) - y
            },
            "The sign inside exp is flipped, so rows that are already right count most.": {
                "slope": lambda score, y: Logistic().slope(-score, y)
            },
            "The chain rule's factor y is missing.": {
                "slope": lambda score, y: y * Logistic().slope(score, y)
            },
        },
        signs=True,
    ),
]
