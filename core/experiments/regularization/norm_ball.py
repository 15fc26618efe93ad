"""The lowest loss on a circle or a diamond around 0.

Two weights are few enough to search. Unlike descent, a search is not misled by a second pit, a
kink or the edge of the formula's domain.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...checks import Array, Values
from ...objectives.formula import Formula

TURNS = np.arange(256) / 64
"""Places around a ball, in quarter turns. The whole numbers lie on the axes."""
HUGE = 1e200
_OFFSETS = np.array([0, *range(-8, 0), *range(1, 9)]) / 8


def refine(height: Callable[[Array], Array], guesses: Array, reach: Values, rounds: int) -> Array:
    """The lowest place within `reach` of each guess, eight times more exact with each round."""
    for _ in range(rounds):
        tries = guesses + np.multiply.outer(_OFFSETS, np.broadcast_to(reach, guesses.shape))
        heights = height(tries)
        heights[0] *= 1 - 2e-15 * np.sign(heights[0])  # The guess wins a tie, rounding included.
        guesses = np.take_along_axis(tries, heights.argmin(axis=0)[None], axis=0)[0]
        reach = reach / 8
    return guesses


@dataclass(frozen=True)
class NormBall:
    """The points with |x|^power + |y|^power = radius^power: a diamond for 1, a circle for 2."""

    loss: Formula
    power: int

    def point(self, radius: Values, turn: Array) -> Array:
        """On an axis, the other weight is exactly 0."""
        x, y = np.abs(turn % 4 - 2) - 1, np.abs((turn - 1) % 4 - 2) - 1
        scale = radius if self.power == 1 else radius / np.sqrt(x * x + y * y)
        return np.array([scale * x, scale * y])

    def height(self, w: Array) -> Array:
        """The loss, kept from overflowing, and infinity where it has no value."""
        losses = self.loss.value(w)
        return np.where(losses < HUGE, np.maximum(losses, -HUGE), np.inf)

    def lowest(self, radii: Array) -> tuple[Array, Array]:
        """The best point on the ball of each radius, and the loss there."""

        def heights(turns: Array) -> Array:
            return self.height(self.point(radii, turns))

        rough = TURNS[heights(TURNS.reshape(-1, *[1] * radii.ndim)).argmin(axis=0)]
        best = self.point(radii, refine(heights, rough, TURNS[1], rounds=12))
        return best, self.height(best)

    def best_radii(self, lams: Array, guesses: Array, reach: Array) -> Array:
        """For each λ, the radius near its guess where loss + λ R(w) is lowest."""

        def sums(radii: Array) -> Array:
            totals = self.lowest(radii)[1] + lams * radii**self.power
            return np.where(radii < 0, np.inf, totals)

        return refine(sums, guesses, reach, rounds=11)

    def multipliers(self, radii: Array) -> Array:
        """−d(lowest loss)/dδ at each radius: how much loss a little more budget would save."""
        trio = np.outer([1 - 1e-5, 1, 1 + 1e-5], radii)
        inner, outer = -np.diff(self.lowest(trio)[1], axis=0) / np.diff(trio**self.power, axis=0)
        # Just inside, the formula's domain may have ended.
        return np.asarray(np.where(np.isfinite(inner), (inner + outer) / 2, outer))

    def plunges(self, w: Array) -> bool:
        """Whether w sits in a bottomless pit, where the loss does not level off close by."""
        rings = w[:, None, None] + self.point(np.array([[1e-4], [1e-2]]), TURNS)
        changes = np.abs(self.height(rings) - self.height(w))
        near, far = np.where(np.isfinite(changes), changes, 0).max(axis=1)
        return bool(self.height(w) == -HUGE or near > 0.3 * far + 1e-9 * np.abs(self.height(w)))
