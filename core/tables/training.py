"""Fits to some rows of a study. Each learns all it needs from its own rows, and from no others."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from ..checks import Array, Indices, InputError
from ..design.matrix import Design
from ..losses import Loss, Poisson, usual_loss
from ..solvers.grids import default_lams
from ..solvers.path import Problem
from ..solvers.results import Path
from . import candidates
from .additive import Additive, Link
from .bends import owners_of
from .features import Encoding, Source, learn
from .folds import Rows
from .study import Study

Stage: TypeAlias = Literal["lines", "words", "curves", "interactions"]

MAX_LEVELS, MAX_WORDS, MAX_RAMPS = 200, 600, 400
# Of the penalty. A ramp must earn its place against a line, and a product of two against a ramp.
RAMP_FACTORS = (1.25, 1.6)


@dataclass(frozen=True)
class Budget:
    """Bounds on the memory and time of a fit."""

    category_cells: int = 60_000_000  # Rows × 0/1 features. Rarer levels are pooled to stay within.
    scores: int = 50_000_000  # Training rows × classes, from three classes.
    weights: int = 1_000_000  # Features × classes, from three classes.
    cells: int = 30_000_000  # Rows × the features of words, curves and interactions.
    copied_cells: int = 30_000_000  # The same for classes or a log link, whose solver copies them.

    @property
    def sample(self) -> int:
        """How many rows of a large table the choices are made on."""
        return int(np.clip(min(self.cells, self.copied_cells) // 400, 1000, 10_000))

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


class Trainer:
    """A fit goes: `start` or `extend` for its features, then `solve`, then `settle` at one λ."""

    def __init__(self, study: Study, budget: Budget, link: Link) -> None:
        self.study, self.budget, self.link = study, budget, link
        self.classes = len(study.target.classes)
        self.outputs = self.classes if self.classes > 2 else 1
        self.loss: Loss = Poisson() if link == "log" else usual_loss(self.classes)
        self.cells = budget.cells if link == "identity" else min(budget.cells, budget.copied_cells)
        self.max_levels = _affordable_levels(study, budget.category_cells)

    def start(self, rows: Indices) -> Additive:
        """Straight lines, with no weights yet."""
        encodings, flagged = [], dict[bytes, Source]()
        for source in self.study.inputs:
            encoding = learn(source, rows, self.max_levels)
            if encoding.flags_missing:  # Gaps that coincide share a flag: a lasso could split it.
                first = flagged.setdefault(source.is_missing(rows).tobytes(), source)
                encoding = replace(encoding, flags_missing=first is source)
            if encoding.span and not self.study.choices.straight:
                encoding = replace(encoding, limits=self._limits(source, rows))
            encodings.append(encoding)
        exposure, none = self.study.choices.exposure, np.zeros((self.outputs, 0))
        blank = Additive(
            tuple(encodings), (), none.sum(axis=1), none, none[0], self.link, exposure, (0, 0)
        )
        rates = self.study.target.values[rows] / blank.exposures(self.study.sources, rows)
        floor = 0.0 if rates.min() >= 0 and not self.classes else None
        has_trend = any(map(self._is_trend, self.study.inputs))  # It may go on to new records.
        ceiling = (1 + has_trend) * float(rates.max()) if self.link == "log" else None
        return replace(blank, bounds=(floor, ceiling))

    def extend(self, fit: Additive, stage: Stage, rows: Rows) -> Additive:
        """The features of `fit`, and those that `stage` offers."""
        y, offset = self._targets(fit, rows.places)
        scores = fit.scores(self.study.sources, rows.places) + offset
        slopes = np.atleast_2d(self.loss.slope(scores, y))
        slopes = slopes if rows.weights is None else slopes * rows.weights
        slopes = slopes / (np.abs(slopes).max() or 1)
        residuals = candidates.Residuals(fit, self.study.sources, rows.places, slopes)
        room = self.cells // (len(rows.places) * self.outputs)
        if self.outputs > 1:
            room = max(min(room, self.budget.weights // self.outputs - len(fit.owners)), 0)
        if stage == "words":
            most = min(room, MAX_WORDS, self.cells // len(self.study.rows))
            return replace(fit, encodings=candidates.words(residuals, most))
        offer = candidates.curves if stage == "curves" else candidates.pairs
        return replace(fit, bends=(*fit.bends, *offer(residuals, min(room, MAX_RAMPS))))

    def design(self, fit: Additive, rows: Rows) -> Design:
        X = fit.matrix(self.study.sources, rows.places)
        X = X if X.size else np.zeros((len(X), 1))  # The intercept alone.
        y, offset = self._targets(fit, rows.places)
        weights = None if rows.weights is None else rows.weights / rows.weights.max()
        return Design(X, y, weights=weights, offset=offset if fit.exposure else None)

    def problem(self, fit: Additive, lams: Array | None) -> Problem:
        bent = [RAMP_FACTORS[len(bend) - 1] for bend in fit.bends]
        factors = np.array([1.0] * fit.plain_width + bent) if bent else None
        return Problem(self.loss, self.study.choices.l1_ratio, lams, factors)

    def solve(self, fit: Additive, rows: Rows, lams: Array) -> Additive:
        design = self.design(fit, rows)
        return self.with_path(fit, self.problem(fit, lams).fit(design), design)

    def with_path(self, fit: Additive, path: Path, design: Design) -> Additive:
        shape = len(path.lams), self.outputs
        weights = path.weights.reshape(*shape, -1)[..., : len(fit.owners)]
        means = (design.shares @ design.X)[: len(fit.owners)]
        return replace(fit, weights=weights, intercepts=path.intercepts.reshape(shape), means=means)

    def settle(self, fit: Additive, rows: Rows, lam: float) -> Additive:
        """Without its unused bends and faint terms, and with each curve level beyond its data."""
        fit = fit.pruned()
        if fit.bends and (faint := self._faint(fit, rows)):
            fit = fit.keeping(np.array([owners_of(bend) not in faint for bend in fit.bends]))
            fit = self.solve(fit, rows, np.array([lam])).at(0)
            fit = fit.pruned()
        held = (_held(e) if i in fit.curved else e for i, e in enumerate(fit.encodings))
        return replace(fit, encodings=tuple(held))

    def losses(self, fit: Additive, rows: Indices) -> Array:
        """Each row's squared error or log loss, by which all fits are compared."""
        pieces = []
        for block in fit.blocks(rows):
            predicted, y = fit.predict(self.study.sources, block), self.study.target.values[block]
            pieces.append(row_losses(predicted, y, bool(self.classes)))
        return np.concatenate(pieces, axis=-1)

    def grid(self, design: Design) -> Array:
        """Every third λ of the usual grid, which begins where all weights are 0."""
        y, offset = design.targets, design.offsets
        mean = (y @ design.shares)[..., None]
        if self.link == "log":
            mean = mean * np.exp(offset) / np.sum(np.exp(offset) * design.shares)
        scale = {"identity": 2, "log": 1, "logit": 0.5 if self.classes == 2 else 1}[self.link]
        steepest = scale * np.abs(design.transposed_times((mean - y) * design.shares)).max()
        return default_lams(design, self.study.choices.l1_ratio, float(steepest))[::3]

    def noise(self, fit: Additive, rows: Rows) -> float:
        """The λ at which a feature of pure noise typically enters."""
        y, offset = self._targets(fit, rows.places)
        slopes = self.loss.slope(fit.scores(self.study.sources, rows.places) + offset, y)
        spread = np.sqrt(rows.mean(np.atleast_2d(slopes) ** 2).mean() / len(rows.places))
        return float(spread)

    def _limits(self, source: Source, rows: Indices) -> tuple[float, float]:
        """Where a line levels off: early under a log link, which would blow up a far value."""
        values = source.values[rows]
        values = values[~np.isnan(values)]
        low, high, reach = float(values.min()), float(values.max()), 1.0
        if self.link == "log" and not self._is_trend(source):
            inner = np.quantile(values, [0.01, 0.99]).tolist()
            low, high, reach = (*inner, 0.1) if inner[0] < inner[1] else (low, high, 0.0)
        return low - reach * (high - low), high + reach * (high - low)

    def _is_trend(self, source: Source) -> bool:
        return source.part == "days" or source.column == self.study.choices.time

    def _faint(self, fit: Additive, rows: Rows) -> set[tuple[int, ...]]:
        """The curves and pairs whose χ², beyond a straight line's, is no more than noise gives."""
        X = fit.matrix(self.study.sources, rows.places)
        y, offset = self._targets(fit, rows.places)
        scores = fit.weights @ X.T + fit.intercepts[:, None] + offset
        curvature = np.atleast_2d(self.loss.curvature(scores, y))
        dispersion = np.sum(self.loss.slope(scores, y) ** 2) / curvature.sum()
        terms: dict[tuple[int, ...], list[int]] = {}
        for j in range(fit.plain_width, X.shape[1]):
            terms.setdefault(fit.owners[j], []).append(j)
        faint, shares = set(), curvature.sum(axis=0) / curvature.sum()
        for owner, features in terms.items():
            part = fit.weights[:, features] @ X[:, features].T
            part -= (part @ shares)[:, None]
            if len(owner) == 1:
                x = X[:, fit.owners.index(owner)]
                x = x - x @ shares
                part -= np.outer(part @ (shares * x) / (x**2 @ shares + 1e-300), x)
            if np.sum(curvature * part**2) < (3 + 1.5 * len(features)) * dispersion:
                faint.add(owner)
        return faint

    def _targets(self, fit: Additive, rows: Indices) -> tuple[Array, Array]:
        """The targets as the loss takes them, and the offsets."""
        y = self.study.target.values[rows]
        y = self.loss.encode(y.astype(np.intp), self.classes) if self.classes else y
        return y, np.log(fit.exposures(self.study.sources, rows))


def row_losses(predicted: Array, y: Array, classes: bool) -> Array:
    if not classes:
        return (predicted - y) ** 2
    return np.asarray(-np.log(predicted[..., np.arange(len(y)), y.astype(np.intp)] + 1e-15))


def _held(encoding: Encoding) -> Encoding:
    """With its number held within the training range."""
    (low, high), limits = encoding.span or (0, 0), encoding.limits or (0, 0)
    return replace(encoding, limits=(max(low, limits[0]), min(high, limits[1])))


def _affordable_levels(study: Study, max_cells: int) -> int:
    """The most levels a category may keep, for all categories to fit in `max_cells` numbers."""
    sizes = np.array([len(s.labels) for s in study.inputs if s.part != "words"], np.intp)
    features = np.minimum(sizes, np.arange(MAX_LEVELS + 1)[:, None]).sum(axis=1)
    budget = min(max_cells / len(study.split.train), max_cells**0.5)
    return max(int(np.searchsorted(features, budget, side="right")) - 1, 2)
