"""The six optimizers on one network: the same tuning, starts, batches and number of steps."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Indices, Values
from ...objectives.network import Network
from ...optimizers import OPTIMIZERS
from ..batched import batched_losses, run_batched
from ..frames import frame_steps
from ..race.fair import typical_gap
from .examples import VALIDATION
from .training import Settings

RACERS = list(OPTIMIZERS)[:6]
RATES = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1, 3])
TUNING_STARTS, FINAL_STARTS = 2, 5
FLOOR, CEILING = 1e-3, 1e3
"""A loss counts only between these. Driving a tiny loss lower still is no achievement."""


@dataclass(frozen=True, eq=False)
class Racer:
    name: str
    tuning_scores: Array
    """The typical loss at each of `RATES`."""
    losses: Array
    """Shape (steps, starts), from starts that the tuning never saw."""
    score: float
    """The median of their typical losses."""
    magnitudes: Array
    """The median root mean square of the weights, at each step."""
    validation_loss: float

    @property
    def lr(self) -> float:
        return float(RATES[self.tuning_scores.argmin()])

    @property
    def diverged(self) -> int:
        return int(np.sum(self.losses[-1] >= CEILING))


@dataclass(frozen=True, eq=False)
class Race:
    settings: Settings
    steps: Indices
    racers: list[Racer]

    @property
    def standings(self) -> list[Racer]:
        return sorted(self.racers, key=lambda racer: racer.score)


def run(settings: Settings) -> Race:
    examples = settings.data.examples(settings.seed)
    network = settings.network(examples)
    validation = network.on(*examples.of(VALIDATION))
    count = TUNING_STARTS + FINAL_STARTS
    seeds = range(count * settings.seed, count * (settings.seed + 1))
    tuning, final = np.hsplit(np.transpose([network.start(s) for s in seeds]), [TUNING_STARTS])
    checks, steps = np.linspace(0, settings.steps, 6).astype(int), frame_steps(settings.steps, 30)

    def train(name: str, starts: Array, lr: Values, at: Indices, seed: int) -> Array:
        optimizer = OPTIMIZERS[name](1.0)
        options = {"lr": lr, "batch_size": settings.batch_size, "seed": seed}
        return run_batched(network, starts, optimizer, at, **options)

    def racer(name: str) -> Racer:
        each = np.tile(tuning, len(RATES)), RATES.repeat(TUNING_STARTS)
        tried = typical_gap(_losses(network, train(name, *each, checks, settings.seed)), checks)
        scores = np.exp(np.log(tried).reshape(len(RATES), -1).mean(axis=1))
        weights = train(name, final, RATES[scores.argmin()], steps, settings.seed + 1)
        losses = _losses(network, weights)
        tame = np.clip(np.nan_to_num(weights, nan=CEILING), -CEILING, CEILING)
        sizes = np.sqrt(np.mean(tame[network.penalty_mask(network.size) > 0] ** 2, axis=0))
        score = float(np.median(typical_gap(losses, steps)))
        held_out = float(np.median(_losses(validation, weights[:, -1:])))
        return Racer(name, scores, losses, score, np.median(sizes, axis=1), held_out)

    return Race(settings, steps, [racer(name) for name in RACERS])


def _losses(network: Network, weights: Array) -> Array:
    return np.clip(batched_losses(network, weights), FLOOR, CEILING)
