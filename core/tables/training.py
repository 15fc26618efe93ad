"""Every fit that a report needs. Each learns its encodings from its own rows, never a test row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..checks import Array, Indices, InputError
from ..losses import CrossEntropy, Logistic, Loss, Squared
from ..solvers.path import Path, fit_path
from ..validation import CrossValidation
from .features import Encoding, encode, learn
from .model import in_blocks
from .study import Study

MAX_LEVELS = 200

_UNSEEN_CLASS = -100.0  # The score of a class that the rows lack: its probability is 0 in effect.


@dataclass(frozen=True)
class Budget:
    """Bounds on the memory and time of a fit. The last two bind three classes or more."""

    category_cells: int = 60_000_000  # Rows × 0/1 features. Rarer levels are pooled to stay within.
    scores: int = 50_000_000  # Training rows × classes.
    weights: int = 1_000_000  # Features × classes.

    def check(self, classes: int, rows: int, features: int) -> None:
        for count, limit, unit in (
            (rows, self.scores, "training rows"),
            (features, self.weights, "features"),
        ):
            if classes > 2 and classes * count > limit:
                raise InputError(
                    f"With {classes} classes the limit is {limit // classes:,} {unit}, and there "
                    f"are {count:,}. Use fewer, or merge classes."
                )


class Training:
    def __init__(self, study: Study, budget: Budget) -> None:
        self.study, self.rows = study, study.split.train
        self.classes = len(study.target.classes)
        self.loss: Loss = {0: Squared(), 2: Logistic()}.get(self.classes, CrossEntropy())
        self.max_levels = _affordable_levels(study, budget.category_cells)
        self.encodings = self._learn(self.rows)
        budget.check(self.classes, len(self.rows), sum(e.width for e in self.encodings))
        self.folds = [fold for fold in study.split.folds if self._varies(fold[0])]
        if len(self.folds) < 2:
            raise InputError(
                "Once test rows are set aside, the target hardly varies in the rows that are left. "
                "Add rows with other values of it."
            )

    def search(self, tell: Callable[[float], object]) -> CrossValidation:
        """The path on all training rows, and each fold's held-out loss along it."""
        search = self._search(None, tell)
        lams, losses = search.lams, search.mean_losses
        tall = len(self.rows) > search.path.weights.shape[-1]
        if tall and not self.classes and losses[-10] > 1.1 * losses[-1] == 1.1 * losses.min():
            # The error is still falling fast: one huge effect is hiding smaller ones.
            return self._search(np.geomspace(lams[0], lams[-1] / 1000, len(lams)), tell)
        return search

    def spreads(self) -> Array:
        """Each feature's standard deviation."""
        pairs = zip(self.encodings, self.study.sources, strict=True)
        return np.concatenate([encode([e], [source], self.rows).std(axis=0) for e, source in pairs])

    def survival(
        self, weights: Array, lam: float, tell: Callable[[float], object]
    ) -> tuple[Array, int]:
        """How often each weight returns with its sign in random halves, and how many were tried."""
        rng = np.random.default_rng(self.study.choices.seed)
        units = self.study.units[np.searchsorted(self.study.rows, self.rows)]
        distinct = np.unique(units)
        pairs = int(np.clip(2e7 // (len(self.rows) * weights.size), 5, 10 if self.classes else 25))
        survived, tried = np.zeros(weights.shape), 0
        for done in range(pairs):
            tell(done / pairs)
            first = np.isin(units, rng.permutation(distinct)[::2])
            for half in filter(self._varies, (self.rows[first], self.rows[~first])):
                # Nothing is scored here, so the model's own features serve, and stay comparable.
                again = self.aligned(self._fit(self.encodings, half, np.array([lam])), half)[0][0]
                survived += np.where(weights == 0, again != 0, np.sign(again) == np.sign(weights))
                tried += 1
        return survived / max(tried, 1), tried

    def aligned(self, path: Path, rows: Indices) -> tuple[Array, Array]:
        """Weights (lams, outputs, features) and intercepts, with a place for every class."""
        if self.classes <= 2:
            return path.weights[:, None], path.intercepts[:, None]
        seen = np.unique(self.study.target.values[rows]).astype(np.intp)
        weights = np.zeros((len(path.lams), self.classes, path.weights.shape[-1]))
        intercepts = np.full(weights.shape[:2], _UNSEEN_CLASS)
        weights[:, seen], intercepts[:, seen] = path.weights, path.intercepts
        return weights, intercepts

    def _search(self, lams: Array | None, tell: Callable[[float], object]) -> CrossValidation:
        path = self._fit(self.encodings, self.rows, lams)
        losses = []
        for done, (train, held_out) in enumerate(self.folds):
            tell(done / len(self.folds))
            encodings = self._learn(train)
            weights, intercepts = self.aligned(self._fit(encodings, train, path.lams), train)
            losses.append(self._mean_losses(encodings, weights, intercepts, held_out))
        return CrossValidation(path, np.array(losses))

    def _learn(self, rows: Indices) -> tuple[Encoding, ...]:
        return tuple(learn(source, rows, self.max_levels) for source in self.study.sources)

    def _varies(self, rows: Indices) -> bool:
        return len(rows) > 1 and bool(np.ptp(self.study.target.values[rows]) > 0)

    def _fit(self, encodings: Sequence[Encoding], rows: Indices, lams: Array | None) -> Path:
        X, y = encode(encodings, self.study.sources, rows), self.study.target.values[rows]
        if X.size == 0:
            raise InputError(
                "The categories hardly repeat, so there is nothing to learn. Add rows."
            )
        return fit_path(X, y, self.loss, self.study.choices.l1_ratio, lams, warn=False)

    def _mean_losses(
        self, encodings: Sequence[Encoding], weights: Array, intercepts: Array, rows: Indices
    ) -> Array:
        total = np.zeros(len(weights))
        for block in in_blocks(rows, max(4 * intercepts.size, weights.shape[-1])):
            X, y = encode(encodings, self.study.sources, block), self.study.target.values[block]
            scores = weights.transpose(1, 0, 2) @ X.T + intercepts.T[:, :, None]
            if self.classes > 2:
                one_hot = np.arange(self.classes)[:, None, None] == y
                total += self.loss.value(scores, one_hot).sum(axis=1)
            else:
                total += self.loss.value(scores[0], 2 * y - 1 if self.classes else y).sum(axis=1)
        return total / len(rows)


def _affordable_levels(study: Study, max_cells: int) -> int:
    """The most levels a category may keep, for all categories to fit in `max_cells` numbers."""
    sizes = np.array([len(source.labels) for source in study.sources if source.labels], np.intp)
    features = np.minimum(sizes, np.arange(MAX_LEVELS + 1)[:, None]).sum(axis=1)
    budget = min(max_cells / len(study.split.train), max_cells**0.5)
    return max(int(np.searchsorted(features, budget, side="right")) - 1, 2)
