"""What a model has to beat: a prediction that ignores every column."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array, Indices
from .study import Study
from .training import row_losses


@dataclass(frozen=True, eq=False)
class Baseline:
    name: str
    predictions: Array
    losses: Array


def baseline(study: Study, learned: Indices, scored: Indices) -> Baseline:
    """The `learned` rows' class shares or mean; in time, their last value if that does better."""
    values, weights = study.target.values, study.weights_of(learned)
    guesses = {}
    if classes := len(study.target.classes):
        shares = np.bincount(values[learned].astype(np.intp), weights, classes) / weights.sum()
        guesses["always naming the commonest class"] = np.tile(shares, (len(scored), 1))
    else:
        exposures = study.sources[-1].values if study.choices.exposure else np.ones(len(values))
        known = {f"always guessing the average{' rate' * bool(study.choices.exposure)}": learned}
        if study.times is not None:
            latest = study.times[learned] == study.times[learned].max()
            known["repeating the last known value"] = learned[latest]
        for name, rows in known.items():
            weights = study.weights_of(rows)
            guesses[name] = weights @ values[rows] / (weights @ exposures[rows]) * exposures[scored]
    options = [
        Baseline(name, guess, row_losses(guess, values[scored], bool(classes)))
        for name, guess in guesses.items()
    ]
    return min(options, key=lambda option: option.losses @ study.weights_of(scored))
