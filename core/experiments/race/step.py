"""One racer under the magnifying glass: what goes into each of its steps."""

from dataclasses import dataclass

import numpy as np

from ...checks import Array
from ...descent import walk
from . import race


@dataclass(frozen=True, eq=False)
class Steps:
    """Row t describes the step from the weights in row t of the racer's trace."""

    race: race.Race
    gradients: Array
    states: dict[str, Array]
    """The optimizer's state once it has seen the gradient, by name."""
    moves: Array

    @property
    def momentum(self) -> Array | None:
        return self.states.get("h", self.states.get("m"))

    @property
    def turns(self) -> Array:
        """The angle between each step and straight downhill, in degrees. NaN if it has none."""
        with np.errstate(all="ignore"):
            ratios = (self.moves @ [1, 1j]) / (-self.gradients @ [1, 1j])
        known = np.isfinite(ratios) & (ratios != 0)
        return np.where(known, np.abs(np.angle(ratios, deg=True)), np.nan)


def run(settings: race.Settings) -> Steps:
    result = race.run(settings)
    track, optimizer, trace = result.track, result.racers[0].optimizer, result.racers[0].trace
    problem = track.problem(track.start)
    path = walk(problem, track.start, optimizer, track.steps, **track.rules)
    before = optimizer.init(track.start)
    gradients, states, moves = [], [], []
    with np.errstate(all="ignore"):
        for w, (after, state) in zip(trace.weights[: max(trace.steps, 1)], path, strict=False):
            gradients.append(problem.gradient(optimizer.lookahead(w, before)))
            states.append(before := state)
            moves.append(after - w)
    named = {
        name: np.array([np.broadcast_to(state[i], track.start.shape) for state in states])
        for i, name in enumerate(optimizer.slots)
    }
    return Steps(result, np.array(gradients), named, np.array(moves))
