"""K classes: a score for each, softmax for the probabilities, and cross-entropy to train them."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Indices
from ...datasets import Dataset
from ...losses import CrossEntropy, log_softmax, softmax
from ...regularizers import L2, ElasticNet
from ..frames import frame_steps
from .samples import Sample, blobs, from_table
from .training import Fit, train

ROWS = 30
"""Generated training rows of each class."""


@dataclass(frozen=True)
class Settings:
    table: Dataset | None = None
    all_columns: bool = False
    """Whether the model sees all of a table's columns, or only the best two."""
    classes: int = 3
    spread: float = 1.0
    regularizer: ElasticNet = L2(0.001)
    steps: int = 100
    near: tuple[float, float] | None = None
    """Follow the held-out row nearest this point of the picture, not one that is in doubt."""
    magnify: float = 1.0
    """Multiplies the followed row's scores."""
    seed: int = 4


@dataclass(frozen=True, eq=False)
class Classes:
    """A trained model. Every array has the frames on its first axis."""

    settings: Settings
    sample: Sample
    steps: Indices
    fit: Fit
    training_accuracy: Array
    held_out_losses: Array
    wrong: Array
    """Whether each held-out row is misclassified."""
    confusion: Indices
    """Held-out rows by (frame, true class, predicted class)."""
    followed: int
    """The number of a held-out row in the sample."""
    misdrawn: int
    """Rows that end up drawn in another region than that of their predicted class."""

    @property
    def held_out_accuracy(self) -> Array:
        return np.asarray(1 - self.wrong.mean(axis=1))

    @property
    def scores(self) -> Array:
        """The followed row's, with shape (frames, classes)."""
        return self.settings.magnify * self.fit.scores(self.sample.X[[self.followed]])[..., 0]

    @property
    def probabilities(self) -> Array:
        return np.asarray(softmax(self.scores.T).T)

    @property
    def unmagnified_confidence(self) -> float:
        """The followed row's largest probability in the end, had its scores not been multiplied."""
        return float(softmax(self.scores[-1] / self.settings.magnify).max())

    @property
    def followed_loss(self) -> float:
        return float(-log_softmax(self.scores[-1])[self.sample.y[self.followed]])


def run(settings: Settings) -> Classes:
    if settings.table is None:
        sample = blobs(settings.classes, ROWS, settings.spread, settings.seed)
    else:
        sample = from_table(settings.table, settings.seed)
        sample = sample if settings.all_columns else sample.best_two_columns()
    count = len(sample.classes)
    steps = frame_steps(settings.steps, min(40, 160 // count))  # More classes, more to draw.
    # Zeros would tie every class everywhere, and leave no regions to draw.
    slopes = 0.5 * np.random.default_rng(settings.seed).normal(size=(count, 2)) @ sample.basis.T
    start = np.column_stack([slopes - slopes.mean(axis=0), np.zeros(count)])
    fit = train(sample, CrossEntropy(), start, steps, settings.regularizer)

    rows, predictions = np.flatnonzero(sample.held_out), fit.predictions(sample.X)
    y, scores = sample.y[rows], fit.scores(sample.X[rows]).swapaxes(0, 1)
    confusion = np.zeros((len(steps), count, count), dtype=np.intp)
    np.add.at(confusion, (np.arange(len(steps))[:, None], y, predictions[:, rows]), 1)
    if settings.near is None:
        distances = np.abs(softmax(scores[:, -1])[y, np.arange(len(y))] - 0.7)
    else:
        distances = np.hypot(*(sample.places[rows] - settings.near).T)
    drawn_in = fit.predictions(sample.X @ sample.basis @ sample.basis.T)[-1]
    return Classes(
        settings,
        sample,
        steps,
        fit,
        training_accuracy=(predictions == sample.y)[:, ~sample.held_out].mean(axis=1),
        held_out_losses=fit.loss.value(scores, np.eye(count)[:, None, y]).mean(axis=1),
        wrong=predictions[:, rows] != y,
        confusion=confusion,
        followed=int(rows[distances.argmin()]),
        misdrawn=int((drawn_in != predictions[-1]).sum()),
    )
