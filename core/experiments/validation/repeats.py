"""Judging the validation methods themselves, over hundreds of data sets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...checks import Array
from ...datasets import Dataset
from ...solvers.stacks import growing_fits, leave_one_out_errors, with_ones
from ...splits import Split, holdout, k_fold
from ..polynomials import Samples, powers
from .folds import fold_name

HIGHEST_DEGREE = 8


@dataclass(frozen=True)
class Settings:
    data: Samples | Dataset = Samples(rows=40, noise=0.3, seed=0)
    degree: int = 3
    folds: int | None = 5
    """None is leave-one-out."""
    share: float = 0.25
    repeats: int = 300
    reshuffle: bool = False
    """Reorder one data set instead of drawing fresh ones. A real table can only be reshuffled."""
    seed: int = 0
    """Of the reshuffles."""


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    fits: int
    """What one estimate costs."""
    errors: Array
    """The estimates, with shape (repeats, models). Model j has j features, or degree j."""


@dataclass(frozen=True, eq=False)
class Repeats:
    settings: Settings
    methods: list[Method]
    model: int
    """The model whose estimates are judged."""
    true_errors: Array | None
    """Those of each model fitted to all of a data set's rows, shaped like the estimates."""

    @property
    def reshuffled(self) -> bool:
        return self.settings.reshuffle or self.true_errors is None

    @property
    def typical_truth(self) -> float:
        assert self.true_errors is not None
        return float(np.median(self.true_errors[:, self.model]))

    def deviations(self, method: Method) -> Array:
        """Each estimate minus the true error, or the bare estimate where that is unknown."""
        truth = 0 if self.true_errors is None else self.true_errors[:, self.model]
        return method.errors[:, self.model] - truth

    def median_deviation(self, method: Method) -> float:
        """A median, because a polynomial now and then misses by a huge amount."""
        return float(np.median(np.abs(self.deviations(method))))

    def band(self, method: Method) -> tuple[float, float]:
        """The range that holds the middle 95% of `deviations`."""
        low, high = np.quantile(self.deviations(method), [0.025, 0.975])
        return float(low), float(high)

    def good_choices(self, method: Method) -> float:
        """The share of repeats whose chosen model is truly within 10% of the best."""
        assert self.true_errors is not None
        chosen = self.true_errors[np.arange(len(self.true_errors)), method.errors.argmin(axis=1)]
        return float(np.mean(chosen <= 1.1 * self.true_errors.min(axis=1)))


def times_chosen(errors: Array) -> Array:
    """How often each model has had the least error so far. The shape is (..., repeats, models)."""
    return np.cumsum(errors.argmin(axis=-1)[..., None] == np.arange(errors.shape[-1]), axis=-2)


def data_sets(settings: Settings) -> tuple[Array, Array]:
    """X of shape (repeats, rows, columns), with its column of ones, and y."""
    data, repeats = settings.data, settings.repeats
    if isinstance(data, Samples):
        x, y = data.data_sets(1 if settings.reshuffle else repeats)
        X = with_ones(powers(x, HIGHEST_DEGREE))
    else:
        X, y = with_ones(data.standardized())[None], data.y[None]
    if len(y) == repeats:
        return X, y
    rng = np.random.default_rng([settings.seed, 1])
    orders = rng.permuted(np.tile(np.arange(y.shape[1]), (repeats, 1)), axis=1)
    return X[0, orders], y[0, orders]


def validation_errors(X: Array, y: Array, splits: list[Split]) -> Array:
    """Each growing model's mean squared error over all the validation rows: shape (..., models)."""
    residuals = [
        X[..., test, :] @ growing_fits(X[..., train, :], y[..., train]) - y[..., test, None]
        for train, test in splits
    ]
    errors: Array = np.mean(np.concatenate(residuals, axis=-2) ** 2, axis=-2)
    return errors


def run(settings: Settings) -> Repeats:
    X, y = data_sets(settings)
    (repeats, rows, columns), samples = X.shape, settings.data
    # Order does not matter to a fit of all the rows, so reshuffles share theirs.
    distinct = slice(None if isinstance(samples, Samples) and not settings.reshuffle else 1)
    for_each_repeat = partial(np.broadcast_to, shape=(repeats, columns))
    methods = [Method("Holdout", 1, validation_errors(X, y, [holdout(rows, settings.share)]))]
    if (folds := settings.folds or rows) < rows:
        errors = validation_errors(X, y, k_fold(rows, folds))
        methods.append(Method(fold_name(rows, folds), folds, errors))
    errors = for_each_repeat(leave_one_out_errors(X[distinct], y[distinct]))
    methods.append(Method(fold_name(rows, rows), rows, errors))
    if not isinstance(samples, Samples):
        return Repeats(settings, methods, columns - 1, None)
    final = growing_fits(X[distinct], y[distinct])
    truth = samples.truth.true_error(final.swapaxes(1, 2), samples.noise)
    return Repeats(settings, methods, settings.degree, for_each_repeat(truth))
