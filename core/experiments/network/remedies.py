"""A network that overfits, and the same network with each of three remedies."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import Array
from ...objectives.base import NO_PENALTY
from .examples import TEST
from .training import Fit, Settings, train

PLAIN, RIDGE, DROPOUT, EARLY = "No remedy", "L2", "Dropout", "Early stopping"


@dataclass(frozen=True, eq=False)
class Remedies:
    settings: Settings
    fits: dict[str, Fit]
    test_losses: dict[str, Array]
    """Early stopping chose by the validation set, so only the test set can judge them all."""

    @property
    def stop(self) -> int:
        """The step that early stopping goes back to."""
        return int(self.settings.frames[self.fits[PLAIN].validation_loss.argmin()])


def stopped_early(fit: Fit) -> Fit:
    """At each frame, the weights with the lowest validation loss so far."""
    best = [fit.validation_loss[: frame + 1].argmin() for frame in range(len(fit.weights))]
    return replace(fit, weights=fit.weights[np.array(best)], diverged_after=None)


def run(settings: Settings) -> Remedies:
    """The regularizer and the dropout of `settings` are each tried alone."""
    examples = settings.data.examples(settings.seed, test=True)
    plain = train(replace(settings, regularizer=NO_PENALTY, dropout=0.0), examples)
    fits = {
        PLAIN: plain,
        RIDGE: train(replace(settings, dropout=0.0), examples),
        DROPOUT: train(replace(settings, regularizer=NO_PENALTY), examples),
        EARLY: stopped_early(plain),
    }
    return Remedies(settings, fits, {name: fit.losses(TEST) for name, fit in fits.items()})
