"""Training one network, and keeping the steps that are shown."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...checks import Array, Indices
from ...descent import RUNAWAY, minimize
from ...losses import usual_loss
from ...objectives.base import NO_PENALTY
from ...objectives.network import Network
from ...optimizers import Adam
from ...regularizers import ElasticNet
from ...stepping import Optimizer
from ...stopping import Status
from ..frames import at_steps, frame_steps
from .examples import TRAINING, VALIDATION, Data, Examples

RECORDS, FRAMES = 100, 44
FEW_UNITS = 24
"""A larger network is shown in fewer frames, since each frame holds a picture of each unit."""


@dataclass(frozen=True)
class Settings:
    data: Data = Data()
    hidden: tuple[int, ...] = (6, 6)
    activation: str = "tanh"
    optimizer: Optimizer = Adam(0.05)
    regularizer: ElasticNet = NO_PENALTY
    dropout: float = 0.0
    steps: int = 500
    batch_size: int | None = 32
    seed: int = 0

    def network(self, examples: Examples) -> Network:
        loss = usual_loss(len(examples.classes))
        return Network(
            *examples.of(TRAINING), self.hidden, self.activation, loss, dropout=self.dropout
        )

    @property
    def record_every(self) -> int:
        return max(self.steps // RECORDS, 1)

    @property
    def frames(self) -> Indices:
        """The steps to show."""
        count = FRAMES if sum(self.hidden) <= FEW_UNITS else 28
        records = frame_steps(-(-self.steps // self.record_every), count)
        return np.minimum(records * self.record_every, self.steps)


@dataclass(frozen=True, eq=False)
class Fit:
    """One run. Every array has the frames on its first axis."""

    settings: Settings
    examples: Examples
    network: Network
    weights: Array
    diverged_after: int | None = None
    """If the run broke down, its last sound step. The weights stay as they were then."""

    def losses(self, which: int) -> Array:
        """The mean loss on one of the sets, with no penalty."""
        return np.asarray(self.network.on(*self.examples.of(which)).value(self.weights.T))

    def accuracy(self, which: int) -> Array:
        X, y = self.examples.of(which)
        return np.array([np.mean(self.network.predict(w, X) == y) for w in self.weights])

    @cached_property
    def training_loss(self) -> Array:
        return self.losses(TRAINING)

    @cached_property
    def validation_loss(self) -> Array:
        return self.losses(VALIDATION)

    @cached_property
    def validation_accuracy(self) -> Array:
        return self.accuracy(VALIDATION)

    @cached_property
    def connections(self) -> list[Array]:
        """Each layer's weights, without its biases: shape (frames, units, inputs)."""
        return [weights for weights, _ in self.network.layers(self.weights)]

    @property
    def magnitudes(self) -> Array:
        """The root mean square of each layer's weights: shape (layers, frames)."""
        return np.sqrt([np.mean(weights**2, axis=(1, 2)) for weights in self.connections])

    @property
    def flat(self) -> Array:
        """All the `connections`, with shape (frames, connections)."""
        return np.hstack([weights.reshape(len(weights), -1) for weights in self.connections])


def train(settings: Settings, examples: Examples, start: Array | None = None) -> Fit:
    """From `start`, or else from random weights."""
    network, every = settings.network(examples), settings.record_every
    trace = minimize(
        network,
        network.start(settings.seed) if start is None else start,
        settings.optimizer,
        settings.regularizer,
        settings.steps,
        tol=0,
        batch_size=settings.batch_size,
        seed=settings.seed,
        record_every=every,
    )
    sound = int(np.logical_and.accumulate(trace.losses < RUNAWAY * (1 + trace.losses[0])).sum())
    broke = trace.status is Status.DIVERGED or sound < len(trace.losses)
    weights = at_steps(trace.weights[:sound], np.ceil(settings.frames / every))
    last = int(trace.step_numbers[sound - 1])
    return Fit(settings, examples, network, weights, last if broke else None)


def run(settings: Settings) -> Fit:
    return train(settings, settings.data.examples(settings.seed))
