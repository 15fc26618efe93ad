"""Whether a weight is more than luck: how often it returns in random halves of the rows."""

import numpy as np

from ..checks import Array
from .additive import Additive
from .search import Search, Trial
from .training import Rows


def survival(search: Search, trial: Trial, fit: Additive) -> tuple[Array, int]:
    """The share of refits in which each weight keeps its sign, and how many there were."""
    study, rows, weights = search.study, search.rows, fit.weights
    rng = np.random.default_rng(study.choices.seed)
    units = study.units[np.searchsorted(study.rows, rows.places)]
    distinct = np.unique(units)
    most = 5 if fit.bends else 25 if fit.link == "identity" else 10
    survived, tried = np.zeros(weights.shape), 0
    for _ in range(int(np.clip(5e6 // (len(units) * weights.size + 1), 5, most))):
        first = np.isin(units, rng.permutation(distinct)[::2])
        for half in (first, ~first):
            if search.varies(rows.places[half]):
                # Nothing is scored here, so the model's own features serve, and stay comparable.
                part = Rows(rows.places[half], None if rows.weights is None else rows.weights[half])
                again = trial.trainer.solve(fit, part, np.array([trial.lam])).weights[0]
                survived += np.where(weights == 0, again != 0, np.sign(again) == np.sign(weights))
                tried += 1
    return survived / max(tried, 1), tried
