"""Gradient descent, or ascent, with the slope and the next step at every point on the way."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...checks import Array, Values
from ...descent import Status, Trace, minimize
from ...objectives.base import Objective
from ...objectives.surfaces import FARTHEST, Surface
from ...optimizers import GradientDescent
from ..batched import batched_losses, run_batched
from .surfaces import CURVES


@dataclass(frozen=True)
class Settings:
    surface: Surface = CURVES["Parabola"]
    rate: float = 0.2
    steps: int = 100
    ascent: bool = False
    tol: float = 1e-6


@dataclass(frozen=True)
class UpsideDown(Objective):
    """−f. To descend it is to climb f."""

    f: Objective
    vectorised = True

    def value(self, w: Array) -> Values:
        return -self.f.value(w)

    def gradient(self, w: Array) -> Array:
        return -self.f.gradient(w)

    def hessian(self, w: Array) -> Array:
        return -self.f.hessian(w)


@dataclass(frozen=True, eq=False)
class Walk:
    settings: Settings
    surface: Surface
    """The settings' surface, with a view that holds the run unless it ran away."""
    trace: Trace
    """Its losses are f itself, under ascent too."""
    slopes: Array
    moves: Array
    """The step that the rule asks for at each row of the trace, the last included."""

    @property
    def lengths(self) -> Array:
        """The length of each step taken."""
        return np.asarray(np.hypot.reduce(self.moves[:-1], axis=1, initial=0))

    @property
    def swings(self) -> bool:
        """Whether the last step overshot, so that the next would turn back."""
        with np.errstate(all="ignore"):
            return self.trace.steps > 0 and bool(self.moves[-2] @ self.moves[-1] < 0)

    @cached_property
    def trend(self) -> int:
        """−1 if the steps shrink and would go on shrinking, 1 if they grow likewise, else 0."""
        onward = run(replace(self.settings, steps=self.trace.steps + 400))
        with np.errstate(all="ignore"):  # Two steps apart, since a swing's halves may differ.
            ratios = (onward.lengths[2:] / onward.lengths[:-2])[max(self.trace.steps - 6, 0) :]
        return int((ratios > 1 + 1e-6).all()) - int((ratios < 1 - 1e-6).all())

    @property
    def gain(self) -> float:
        """How much better f is at the end than at the start."""
        fall = float(self.trace.losses[0] - self.trace.losses[-1])
        return -fall if self.settings.ascent else fall

    @property
    def left_domain(self) -> bool:
        """Whether the step after the last would land where f has no value."""
        landing = self.trace.weights[-1] + self.moves[-1]
        return bool(np.isnan(self.surface.formula.value(landing)))


def run(settings: Settings) -> Walk:
    surface, sign = settings.surface, -1 if settings.ascent else 1
    objective = UpsideDown(surface.formula) if settings.ascent else surface.formula
    optimizer = GradientDescent(settings.rate)
    trace = minimize(objective, surface.start, optimizer, steps=settings.steps, tol=settings.tol)
    near = np.abs(trace.weights).max() <= FARTHEST  # On a bounded loss a run can fly off unharmed.
    if near and trace.status is not Status.DIVERGED and trace.losses[-1] < trace.losses[0]:
        surface = surface.holding(trace.weights)
    slopes = surface.slopes(trace.weights.T).T
    trace = replace(trace, losses=sign * trace.losses)
    return Walk(settings, surface, trace, slopes, -sign * settings.rate * slopes)


def descend_all(surface: Surface, starts: Array, rates: Values, steps: int) -> tuple[Array, Array]:
    """The places, shaped (variables, steps + 1, runs), and f there. A broken run turns to NaN."""
    places = run_batched(
        surface.formula, starts, GradientDescent(1.0), np.arange(steps + 1), lr=rates
    )
    values = batched_losses(surface.formula, places)
    sound = np.isfinite(values)
    return np.where(sound, places, np.nan), np.where(sound, values, np.nan)
