"""Adam beside a common mistake: keeping the corrected averages, and correcting them again."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array, Values
from ...descent import walk
from ...optimizers import Adam
from ...stepping import State
from ..curvature import rounded
from . import race
from .track import Entry, Track


@dataclass(frozen=True)
class TwiceCorrectedAdam(Adam):
    """A wrong Adam, which keeps m̂ and v̂ in place of m and v."""

    rule = Adam.rule + r",\quad m \gets \hat m,\quad v \gets \hat v"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        move, (m, v) = super().update(g, state, t, lr)
        return move, (m / (1 - self.beta1**t), v / (1 - self.beta2**t))


@dataclass(frozen=True)
class Settings:
    track: Track = Track()
    boost: float = 1.0


@dataclass(frozen=True, eq=False)
class Corrections:
    race: race.Race
    """The right Adam, then the wrong one."""
    kept: Array
    """The largest v that each keeps after steps 0, 1, 2, …, if it never stops."""

    @property
    def overflow(self) -> int | None:
        """The step at which the wrong Adam's v becomes too large for a computer."""
        return next(iter(np.flatnonzero(np.isinf(self.kept[1])).tolist()), None)


def run(settings: Settings) -> Corrections:
    track = settings.track
    rate = (("lr", rounded(track.distance / 8)),)  # Large, so that the wrong one is seen to move.
    entries = Entry("Adam", rate), Entry(TwiceCorrectedAdam, rate, label="Corrected twice")
    result = race.run(race.Settings(track, entries, settings.boost))
    problem, kept = track.problem(track.start), []
    with np.errstate(all="ignore"):
        for racer in result.racers:
            steps = walk(problem, track.start, racer.optimizer, track.steps)
            kept.append([0.0, *(np.max(v) for _, (_, v) in steps)])
    return Corrections(result, np.array(kept))
