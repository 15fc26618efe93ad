"""Gradient descent moves the line."""

from dataclasses import dataclass

from ...checks import Array, Indices
from ...descent import minimize
from ...optimizers import GradientDescent
from ..frames import at_steps, frame_steps
from . import line


@dataclass(frozen=True)
class Settings(line.Settings):
    """w and b are where it starts."""

    lr: float = 0.1
    steps: int = 100


@dataclass(frozen=True, eq=False)
class Training:
    settings: Settings
    start: line.Attempt
    steps: Indices
    """Those that are shown. A run that diverges ends early."""
    parameters: Array
    """w and b at each of them."""
    losses: Array


def run(settings: Settings) -> Training:
    start = line.run(settings)
    loss, first = line.landscape(settings.examples), [settings.w, settings.b]
    trace = minimize(loss, first, GradientDescent(settings.lr), steps=settings.steps, tol=0)
    steps = frame_steps(max(trace.steps, 1), 60)
    return Training(
        settings, start, steps, at_steps(trace.weights, steps), at_steps(trace.losses, steps)
    )
