"""Cross-validation's choices: the link, how far to go beyond straight lines, and λ."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..checks import Array, Indices
from ..design.matrix import Design
from ..validation import CrossValidation, ends_too_soon
from .additive import Additive, Link
from .folds import Folds, Rows, sample_of
from .intervals import Intervals
from .roles import are_counts
from .study import Study
from .training import Budget, Stage, Trainer

ROUNDS, WORTH_A_ROUND = 3, 0.93  # Of interactions. Another follows one that cut the loss so far.
STEP, DEPTH = 0.68, 0.55  # From one λ to the next; the last λ, beside the noise in a slope.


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
    """`tell` hears the share of the search that is done, and the stage."""

    def __init__(self, study: Study, budget: Budget, tell: Callable[[float, Stage], object]):
        self.study, self.budget, self.tell = study, budget, tell
        self.folds, self.links = Folds(study, budget.sample), _links(study)
        self.has_words = any(source.part == "words" for source in study.inputs)
        self.trials: list[Trial] = []
        richer = len(self.links) * (1 + self.has_words) + ROUNDS
        self.planned, self.done = len(self.links) + richer * (not study.choices.straight), 0.0

    def run(self) -> Trial:
        """Try ever richer models, and return the simplest that is about as good as any."""
        trainers = [Trainer(self.study, self.budget, link) for link in self.links]
        tips = [self._try("lines", None, trainer) for trainer in trainers]
        if self.study.choices.straight:
            return tips[0]
        if self.has_words:
            tips = [self._simplest([tip, self._try("words", tip, tip.trainer)]) for tip in tips]
        tip = min([*tips, *(self._try("curves", t, t.trainer) for t in tips)], key=self._loss)
        for _ in range(ROUNDS):
            before, tip = tip, self._try("interactions", tip, tip.trainer)
            if self._loss(tip) >= WORTH_A_ROUND * self._loss(before):
                break
        return self._simplest(self.trials)

    def fit(self, trial: Trial, rows: Indices) -> Additive:
        """The model that the choices of `trial` give on `rows`."""
        if rows is self.study.split.train:
            sample, fit = self.folds.rows, trial.fits[-1]
        else:
            sample = sample_of(self.study, rows, self.budget.sample)
            fit = self._repeat(trial, rows, sample)
        if len(sample.places) < len(rows):
            whole = Rows(rows, None if self.study.weights is None else self.study.weights[rows])
            fit = trial.trainer.solve(fit, whole, np.array([self.lam(trial, rows)])).at(0)
        return fit.pruned().without_unused_words()

    def lam(self, trial: Trial, rows: Indices) -> float:
        """The noise in a slope, which λ must hold back, falls as the root of the number of rows."""
        return float(trial.lam * np.sqrt(len(self.folds.rows.places) / len(rows)))

    def intervals(self, trial: Trial) -> Intervals:
        """From the errors on each fold's held-out rows."""
        study, log_link = self.study, trial.trainer.link == "log"
        folds = [
            (fit.predict(study.sources, rows.places), study.target.values[rows.places])
            for fit, (_, rows) in zip(trial.fits, self.folds.pairs, strict=False)
        ]
        predicted, actual = np.hstack(folds)
        pooled = Intervals.learned(predicted, actual, log_link)
        return pooled if study.times is None else pooled.widened(folds, log_link)

    def _loss(self, trial: Trial) -> float:
        return self.folds.mean(trial.losses)

    def _simplest(self, trials: list[Trial]) -> Trial:
        """The first that is within a standard error of the best, row for row."""
        best, folds = min(trials, key=self._loss), self.folds
        rounding = 1e-6 * self.study.target.values[folds.held_out].var()
        gaps = ((trial, trial.losses - best.losses) for trial in trials)
        return next(t for t, gap in gaps if folds.mean(gap) <= folds.error(gap) + rounding)

    def _try(self, stage: Stage, before: Trial | None, trainer: Trainer) -> Trial:
        """A new trial, or `before` again if the stage has nothing to offer."""
        sides, train = self.folds.sides, self.study.split.train
        if before is None:
            offers = [trainer.start(rows) for rows in (*(s.places for s in sides[:-1]), train)]
            self.budget.check(trainer.classes, len(train), offers[-1].plain_width)
        else:
            offers = [trainer.extend(f, stage, r) for f, r in zip(before.fits, sides, strict=True)]
            if len(offers[-1].owners) == len(before.fits[-1].owners):
                return before
        paths, validation = self._validate(stage, before, trainer, offers)
        chosen = validation.index_min if self.study.choices.rule == "min" else validation.index_1se
        bends = paths[-1].weights[..., offers[-1].plain_width :].any(axis=1).sum(axis=1)
        while chosen and bends[chosen] * len(self.study.rows) > trainer.cells:
            chosen -= 1
        lam = float(validation.lams[chosen])
        fits = [trainer.settle(p.at(chosen), r, lam) for p, r in zip(paths, sides, strict=True)]
        pairs = zip(fits, self.folds.pairs, strict=False)
        held = np.concatenate([trainer.losses(fit, rows.places) for fit, (_, rows) in pairs])
        self.trials.append(Trial(stage, before, trainer, paths[-1], validation, chosen, fits, held))
        return self.trials[-1]

    def _validate(
        self, stage: Stage, before: Trial | None, trainer: Trainer, offers: list[Additive]
    ) -> tuple[list[Additive], CrossValidation]:
        """Each offer's path, on one grid that is deepened while the held-out loss still falls."""
        problem, lams = trainer.problem(offers[-1], None), None

        def whole() -> Design:
            """Made when needed, and never held beside a fold's."""
            return problem.prepare(trainer.design(offers[-1], self.folds.rows))

        for _ in range(6):
            design = whole()
            lams = self._grid(before, trainer, design) if lams is None else lams
            path = problem.at(lams).fit(design)
            last, paths, losses = trainer.with_path(offers[-1], path, design), list[Additive](), []
            del design
            for offer, (train, held_out) in zip(offers, self.folds.pairs, strict=False):
                share = (len(self.trials) + len(paths) / len(offers)) / self.planned
                self.done = max(self.done, share)
                self.tell(self.done, stage)
                paths.append(trainer.solve(offer, train, lams))
                losses.append(held_out.mean(trainer.losses(paths[-1], held_out.places)))
            validation = CrossValidation(path, np.array(losses))
            if before is None and ends_too_soon(problem, whole(), path, validation.fold_losses):
                lams = np.geomspace(lams[0], lams[-1] / 100, len(lams) + 10)
            elif before is not None and _still_falls(validation.mean_losses, trainer.classes):
                lams = np.append(lams, lams[-1] * STEP ** np.arange(1, 7))
            else:
                break
        return [*paths, last], validation

    def _grid(self, before: Trial | None, trainer: Trainer, design: Design) -> Array:
        lams = trainer.grid(design)
        if before is None or self.study.choices.l1_ratio != 1:
            return lams
        noise = trainer.noise(before.fits[-1], self.folds.rows)
        depth = np.clip(DEPTH * noise / lams[0], 1e-5, 0.1)
        return np.asarray(lams[0] * STEP ** np.arange(1 + np.log(depth) / np.log(STEP)))

    def _repeat(self, trial: Trial, rows: Indices, sample: Rows) -> Additive:
        trainer, lam = trial.trainer, self.lam(trial, sample.places)
        if trial.before is None:
            offer = trainer.start(rows)
        else:
            offer = trainer.extend(self._repeat(trial.before, rows, sample), trial.stage, sample)
        return trainer.settle(trainer.solve(offer, sample, np.array([lam])).at(0), sample, lam)


def _links(study: Study) -> list[Link]:
    """The links worth trying, the one to prefer first."""
    y = study.target.values[study.split.train]
    if study.target.classes:
        return ["logit"]
    if study.choices.exposure:
        return ["log"]
    if study.choices.straight or y.min() < 0:
        return ["identity"]
    if are_counts(y, study.target.name):
        return ["log", "identity"]
    is_skewed = np.mean(((y - y.mean()) / y.std()) ** 3) > 0.5
    return ["identity", "log"] if is_skewed else ["identity"]


def _still_falls(losses: Array, classes: int) -> bool:
    """Classes that can be separated, and an exact formula, would go on gaining for ever."""
    floor = (0.03 if classes else 1e-4) * losses[0]
    return bool(floor < losses[-1] < 0.995 * losses[:-1].min())
