"""Whether a weight is more than luck: how often it returns in random halves of the rows."""

import numpy as np

from ..checks import Array
from .additive import Additive
from .folds import Folds
from .search import Trial


def survival(folds: Folds, trial: Trial, fit: Additive) -> tuple[Array, int]:
    """The share of refits in which each weight keeps its sign, and how many there were."""
    rng, rows = np.random.default_rng(folds.study.choices.seed), folds.rows.places
    weights, units = fit.weights, folds.study.units_of(rows)
    distinct = np.unique(units)
    most = 25 if fit.link == "identity" and not fit.bends else 5
    survived, tried = np.zeros(weights.shape), 0
    for _ in range(int(np.clip(2e6 // (len(rows) * weights.size + 1), 5, most))):
        first = np.isin(units, rng.permutation(distinct)[::2])
        for half in filter(folds.varies, (folds.part(rows[first]), folds.part(rows[~first]))):
            # Nothing is scored here, so the model's own features serve, and stay comparable.
            again = trial.trainer.solve(fit, half, np.array([trial.lam])).weights[0]
            survived += np.where(weights == 0, again != 0, np.sign(again) == np.sign(weights))
            tried += 1
    return survived / max(tried, 1), tried
