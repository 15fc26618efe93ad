"""The same network from zeros, from equal weights and from random ones."""

from dataclasses import dataclass

import numpy as np

from . import training
from .training import Fit, train

ZEROS, EQUAL, RANDOM = STARTS = "Zeros", "Equal", "Random"
EQUAL_WEIGHT = 0.3
ALIKE = 1e-6


@dataclass(frozen=True)
class Settings(training.Settings):
    shown: str = ZEROS


@dataclass(frozen=True, eq=False)
class Starts:
    settings: Settings
    fits: dict[str, Fit]

    @property
    def shown(self) -> Fit:
        return self.fits[self.settings.shown]


def moved(fit: Fit) -> int:
    """How many parameters have ever left their start."""
    return int((fit.weights != fit.weights[0]).any(axis=0).sum())


def different_units(fit: Fit) -> int:
    """How many of the first layer's units end unlike each other."""
    units = np.column_stack(fit.network.layers(fit.weights[-1])[0])
    alike = np.abs(units[:, None] - units).max(axis=-1) <= ALIKE
    return int(np.sum(alike.argmax(axis=0) == np.arange(len(units))))


def run(settings: Settings) -> Starts:
    examples = settings.data.examples(settings.seed)
    network = settings.network(examples)
    weights_only = network.penalty_mask(network.size)
    starts = {ZEROS: 0 * weights_only, EQUAL: EQUAL_WEIGHT * weights_only, RANDOM: None}
    return Starts(settings, {name: train(settings, examples, w) for name, w in starts.items()})
