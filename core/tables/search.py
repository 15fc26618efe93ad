"""Cross-validation's choices: the link, how far to go beyond straight lines, and λ."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..checks import Array, Indices, InputError
from ..validation import CrossValidation, ends_too_soon
from .additive import Additive, Link
from .roles import are_counts
from .study import Study
from .training import Budget, Rows, Stage, Trainer

SAMPLE = 16_000  # Training rows on which the choices are made.
ROUNDS = 3
CLEAR = 1.0  # Standard errors by which a fit must beat a simpler one.
RATIO, DEPTH = 0.68, 0.45


@dataclass(frozen=True, eq=False)
class Trial:
    """One stage, built on the trial `before` it.

    `fits` has a model at the chosen λ for each fold, and lastly for all the rows, whose whole path
    is `path`. `losses` has those of the folds' held-out rows, end to end.
    """

    stage: Stage
    before: "Trial | None"
    trainer: Trainer
    path: Additive
    validation: CrossValidation
    chosen: int
    fits: list[Additive]
    losses: Array

    @property
    def lam(self) -> float:
        return float(self.validation.lams[self.chosen])


class Search:
    def __init__(self, study: Study, budget: Budget, tell: Callable[[float, str], object]) -> None:
        self.study, self.budget, self.tell = study, budget, tell
        self.weights = np.zeros(len(study.target.values))
        self.rows = self.sample(study.split.train)
        self.weights[self.rows.places] = 1 if self.rows.weights is None else self.rows.weights
        folds = ((self._part(train), self._part(held_out)) for train, held_out in study.split.folds)
        self.folds = [(a, b) for a, b in folds if self.varies(a.places) and len(b.places)]
        if len(self.folds) < 2:
            raise InputError(
                "Once test rows are set aside, the target hardly varies in the rows that are left. "
                "Add rows with other values of it."
            )
        self.held_out = np.concatenate([held_out.places for _, held_out in self.folds])
        self.trials: list[Trial] = []
        self.has_words = any(source.part == "words" for source in study.inputs)
        richer = 0 if study.choices.straight else len(self._links()) * (1 + self.has_words) + 1
        self.planned, self.done = len(self._links()) + richer, 0.0

    def run(self) -> Trial:
        """Try ever richer models, and return the last that clearly beat the best before it."""
        lines = [
            self._try("lines", None, Trainer(self.study, self.budget, k)) for k in self._links()
        ]
        if self.study.choices.straight:
            return lines[0]
        tips = lines
        if self.has_words:
            tips = [self._best([tip, self._try("words", tip, tip.trainer)]) for tip in tips]
        curves = [self._try("curves", tip, tip.trainer) for tip in tips]
        base = min([*tips, *curves], key=lambda trial: self.mean(trial.losses))
        for _ in range(ROUNDS):
            before, base = base, self._try("interactions", base, base.trainer)
            if self.mean(base.losses) > 0.93 * self.mean(before.losses):
                break
        return self._best(self.trials)

    def fit(self, trial: Trial, rows: Indices) -> Additive:
        """The model that the choices of `trial` give on `rows`."""
        trainer, sample = trial.trainer, self.sample(rows)
        fit = (
            trial.fits[-1] if rows is self.study.split.train else self._repeat(trial, rows, sample)
        )
        if len(sample.places) < len(rows):
            whole = Rows(rows, None if self.study.weights is None else self.study.weights[rows])
            fit = trainer.solve(fit, whole, np.array([self.lam(trial, rows)])).at(0)
        return fit.pruned().without_unused_words()

    def lam(self, trial: Trial, rows: Indices) -> float:
        """The noise in a slope, which λ must hold back, falls as the root of the number of rows."""
        return trial.lam * (len(self.rows.places) / len(rows)) ** 0.5

    def sample(self, rows: Indices) -> Rows:
        """All of `rows` unless they are many. Rare classes are kept whole, and weigh less."""
        study = self.study
        weights = None if study.weights is None else study.weights[rows]
        most = max(min(SAMPLE, self.budget.cells // 250), 1000)
        if study.choices.straight or len(rows) <= 1.3 * most:
            return Rows(rows, weights)
        chances = np.full(len(rows), most / len(rows))
        if classes := len(study.target.classes):
            y = study.target.values[rows].astype(np.intp)
            chances = np.clip(most / (4 * classes * np.bincount(y)[y]), chances, 1)
        if np.ptp(chances) > 0:
            weights = study.weights_of(rows) / chances
        taken = np.random.default_rng(study.choices.seed).random(len(rows)) < chances
        return Rows(rows[taken], None if weights is None else weights[taken])

    def held_out_predictions(self, trial: Trial) -> Array:
        pairs = zip(trial.fits, self.folds, strict=False)
        return np.concatenate([f.predict(self.study.sources, r.places) for f, (_, r) in pairs])

    def mean(self, losses: Array) -> float:
        return float(np.average(losses, weights=self.weights[self.held_out]))

    def error(self, losses: Array) -> float:
        """The standard error of `mean`, with inseparable rows as one observation."""
        weights = self.weights[self.held_out]
        units = self.study.units[np.searchsorted(self.study.rows, self.held_out)]
        sums = np.bincount(units, weights * (losses - self.mean(losses)))
        return float(np.linalg.norm(sums) / weights.sum())

    def varies(self, rows: Indices) -> bool:
        return len(rows) > 1 and bool(np.ptp(self.study.target.values[rows]) > 0)

    def _links(self) -> list[Link]:
        """The links worth trying, the one to prefer first."""
        study = self.study
        y = study.target.values[study.split.train]
        if study.target.classes:
            return ["logit"]
        if study.choices.exposure:
            return ["log"]
        if study.choices.straight or y.min() < 0:
            return ["identity"]
        if are_counts(y, study.target.name):
            return ["log", "identity"]
        skewed = np.mean(((y - y.mean()) / y.std()) ** 3) > 0.5
        return ["identity", "log"] if skewed else ["identity"]

    def _best(self, trials: list[Trial]) -> Trial:
        """The first of `trials` that the best does not clearly beat."""
        best = min(trials, key=lambda trial: self.mean(trial.losses))
        floor = 1e-9 * self.study.target.values[self.held_out].var()
        gains = ((trial, trial.losses - best.losses) for trial in trials)
        return next(t for t, gain in gains if self.mean(gain) <= CLEAR * self.error(gain) + floor)

    def _try(self, stage: Stage, before: Trial | None, trainer: Trainer) -> Trial:
        sides = [*(train for train, _ in self.folds), self.rows]
        if before is None:
            offers = [trainer.start(rows.places) for rows in sides[:-1]]
            offers.append(trainer.start(self.study.split.train))
            self.budget.check(trainer.classes, len(self.study.split.train), offers[-1].plain_width)
        else:
            offers = [trainer.extend(f, stage, r) for f, r in zip(before.fits, sides, strict=True)]
            if len(offers[-1].owners) == len(before.fits[-1].owners):
                return before
        whole = trainer.problem(offers[-1], None).prepare(trainer.design(offers[-1], self.rows))
        lams = None if before is None else self._grid(before)
        if before is None and not self.study.choices.straight:
            lams = trainer.first_grid(offers[-1], whole)
        for _ in range(6):
            path = trainer.problem(offers[-1], lams).fit(whole)
            paths, losses = [], []
            for offer, (train, held_out) in zip(offers, self.folds, strict=False):
                self.done = max(
                    self.done, (len(self.trials) + len(paths) / len(self.folds)) / self.planned
                )
                self.tell(self.done, stage)
                paths.append(trainer.solve(offer, train, path.lams))
                losses.append(held_out.mean(trainer.losses(paths[-1], held_out.places)))
            validation = CrossValidation(path, np.array(losses))
            if before is None:
                if not ends_too_soon(
                    trainer.problem(offers[-1], None), whole, path, validation.fold_losses
                ):
                    break
                lams = np.geomspace(path.lams[0], path.lams[-1] / 100, len(path.lams))
            else:
                means = validation.mean_losses
                if (
                    means[-1] > 0.997 * means[-2]
                    or means[-1] < 1e-4 * means[0]
                    or (trainer.classes and means[-1] < 0.02)
                ):
                    break
                lams = np.append(path.lams, path.lams[-1] * RATIO ** np.arange(1, 7))
        paths.append(trainer.with_path(offers[-1], path, whole))
        chosen = validation.index_min if self.study.choices.rule == "min" else validation.index_1se
        used = paths[-1].weights[..., offers[-1].plain_width :].any(axis=1).sum(axis=1)
        while chosen and used[chosen] * len(self.study.rows) * trainer.outputs > self.budget.cells:
            chosen -= 1
        lam = float(path.lams[chosen])
        fits = [trainer.settle(p.at(chosen), r, lam) for p, r in zip(paths, sides, strict=True)]
        pairs = zip(fits, self.folds, strict=False)
        held = np.concatenate([trainer.losses(fit, rows.places) for fit, (_, rows) in pairs])
        self.trials.append(Trial(stage, before, trainer, paths[-1], validation, chosen, fits, held))
        return self.trials[-1]

    def _grid(self, before: Trial) -> Array:
        """From where the straight lines began down to below the noise in a slope."""
        top = before.validation.lams[0]
        bottom = DEPTH * before.trainer.noise(before.fits[-1], self.rows)
        top = max(top, 30 * bottom)
        bottom = max(bottom, 1e-6 * top)
        return np.geomspace(top, bottom, 2 + int(np.log(bottom / top) / np.log(RATIO)))

    def _repeat(self, trial: Trial, rows: Indices, sample: Rows) -> Additive:
        trainer, lam = trial.trainer, self.lam(trial, sample.places)
        if trial.before is None:
            offer = trainer.start(rows)
        else:
            offer = trainer.extend(self._repeat(trial.before, rows, sample), trial.stage, sample)
        return trainer.settle(trainer.solve(offer, sample, np.array([lam])).at(0), sample, lam)

    def _part(self, rows: Indices) -> Rows:
        rows = rows[self.weights[rows] > 0]
        return Rows(rows, None if self.rows.weights is None else self.weights[rows])
