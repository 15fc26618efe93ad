"""How the search went, for a reader: its steps, and the penalty path of the step that it chose."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array
from .additive import Link
from .baseline import baseline
from .effects import Term, terms_of
from .search import Search, Trial

_FRAMES, _TERMS = 40, 12


@dataclass(frozen=True)
class Step:
    """A model's mean loss on the training rows and on held-out folds, with its standard `error`."""

    name: str
    training: float
    validation: float
    error: float
    kept: bool
    link: Link


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """The losses and the largest terms at each λ, before faint curves and pairs are dropped."""

    lams: Array
    training: Array
    validation: Array
    errors: Array
    chosen: int
    terms: list[Term]


def steps_of(search: Search, best: Trial) -> list[Step]:
    """The baseline, and one trial of each stage: if there is a choice, of the chosen link."""
    study, rows = search.study, search.folds.rows
    plain = np.concatenate(
        [baseline(study, a.places, b.places).losses for a, b in search.folds.pairs]
    )
    training = float(rows.mean(baseline(study, rows.places, rows.places).losses))
    link = best.trainer.link
    steps = [
        Step("baseline", training, search.folds.mean(plain), search.folds.error(plain), False, link)
    ]
    for stage in dict.fromkeys(trial.stage for trial in search.trials):
        tried = (trial for trial in search.trials if trial.stage == stage)
        trial = max(
            tried, key=lambda t: (t is best, t.trainer.link == link, -search.folds.mean(t.losses))
        )
        training = float(rows.mean(trial.trainer.losses(trial.fits[-1], rows.places)))
        losses = search.folds.mean(trial.losses), search.folds.error(trial.losses)
        steps.append(Step(stage, training, *losses, trial is best, trial.trainer.link))
    return steps


def forecasts_hold(search: Search, best: Trial) -> bool:
    """Whether the model beat the baseline in most of the earlier periods as well.

    One stretch of a random walk goes a model's way too often for the test alone to be trusted.
    """
    wins = []
    for fit, (past, period) in zip(best.fits, search.folds.pairs, strict=False):
        plain = baseline(search.study, past.places, period.places).losses
        wins.append(period.mean(plain - best.trainer.losses(fit, period.places)) > 0)
    return bool(np.mean(wins) > 0.5)


def path_of(search: Search, best: Trial) -> PenaltyPath:
    validation, sources, rows = best.validation, search.study.sources, search.folds.rows
    spaced = np.linspace(0, len(validation.lams) - 1, _FRAMES - 1).astype(np.intp)
    frames = np.union1d(spaced, [best.chosen])
    path = best.path.at(frames)
    # The terms of the chosen fit come first, and then those that a smaller λ lets in.
    fits = best.path.at(best.chosen), path.at(-1)
    largest = [term.sources for fit in fits for term in terms_of(fit, sources, rows.places)]
    return PenaltyPath(
        validation.lams[frames],
        rows.mean(best.trainer.losses(path, rows.places)),
        validation.mean_losses[frames],
        validation.standard_errors[frames],
        int(np.searchsorted(frames, best.chosen)),
        terms_of(path, sources, rows.places, [*dict.fromkeys(largest)][:_TERMS]),
    )
