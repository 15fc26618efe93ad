"""Every fit that a report needs. Each learns its encodings from its own rows, never a test row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..checks import Array, Indices, InputError
from ..design.matrix import Design
from ..design.scaling import Moments
from ..losses import usual_loss
from ..solvers.path import Problem
from ..validation import CrossValidation, cross_validate
from .features import Encoding, Source, encode, learn
from .study import Study

MAX_LEVELS = 200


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
        self.problem = Problem.checked(usual_loss(self.classes), study.choices.l1_ratio)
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

        def fold(k: int) -> tuple[Design, Design]:
            tell(k / len(self.folds))
            train, held_out = self.folds[k]
            encodings = self._learn(train)
            return self._design(encodings, train), self._design(encodings, held_out)

        folds = [partial(fold, k) for k in range(len(self.folds))]
        return cross_validate(self.problem, self._design(self.encodings, self.rows), folds)

    def spreads(self) -> Array:
        """Each feature's standard deviation."""
        pairs = zip(self.encodings, self.study.sources, strict=True)
        return np.concatenate(
            [Moments.of(encode([e], [s], self.rows)).deviation for e, s in pairs if e.width]
        )

    def survival(
        self, weights: Array, lam: float, tell: Callable[[float], object]
    ) -> tuple[Array, int]:
        """How often each weight returns with its sign in random halves, and how many were tried."""
        rng = np.random.default_rng(self.study.choices.seed)
        units = self.study.units[np.searchsorted(self.study.rows, self.rows)]
        distinct = np.unique(units)
        pairs = int(np.clip(2e7 // (len(self.rows) * weights.size), 5, 10 if self.classes else 25))
        at_lam = self.problem.at(np.array([lam]))
        survived, tried = np.zeros(weights.shape), 0
        for done in range(pairs):
            tell(done / pairs)
            first = np.isin(units, rng.permutation(distinct)[::2])
            for half in filter(self._varies, (self.rows[first], self.rows[~first])):
                # Nothing is scored here, so the model's own features serve, and stay comparable.
                again = at_lam.fit(self._design(self.encodings, half)).weights[0]
                survived += np.where(weights == 0, again != 0, np.sign(again) == np.sign(weights))
                tried += 1
        return survived / max(tried, 1), tried

    def _learn(self, rows: Indices) -> tuple[Encoding, ...]:
        """Columns that go missing together share one flag: a lasso could split it in any way."""
        encodings, flagged = [], dict[bytes, Source]()
        for source in self.study.sources:
            encoding = learn(source, rows, self.max_levels)
            if encoding.flags_missing:
                first = flagged.setdefault(source.is_missing(rows).tobytes(), source)
                encoding = replace(encoding, flags_missing=first is source)
            encodings.append(encoding)
        return tuple(encodings)

    def _varies(self, rows: Indices) -> bool:
        return len(rows) > 1 and bool(np.ptp(self.study.target.values[rows]) > 0)

    def _design(self, encodings: Sequence[Encoding], rows: Indices) -> Design:
        X, y = encode(encodings, self.study.sources, rows), self.study.target.values[rows]
        if X.size == 0:
            raise InputError(
                "The categories hardly repeat, so there is nothing to learn. Add rows."
            )
        if self.classes:
            y = self.problem.loss.encode(y.astype(np.intp), self.classes)
        return Design(X, y)


def _affordable_levels(study: Study, max_cells: int) -> int:
    """The most levels a category may keep, for all categories to fit in `max_cells` numbers."""
    sizes = np.array([len(source.labels) for source in study.sources if source.labels], np.intp)
    features = np.minimum(sizes, np.arange(MAX_LEVELS + 1)[:, None]).sum(axis=1)
    budget = min(max_cells / len(study.split.train), max_cells**0.5)
    return max(int(np.searchsorted(features, budget, side="right")) - 1, 2)
