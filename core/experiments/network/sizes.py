"""Networks of each depth and width, trained alike on the same examples."""

from dataclasses import dataclass, replace

from .training import Fit, Settings, train

DEPTHS, WIDTHS = (1, 2, 3), (2, 4, 8)


@dataclass(frozen=True, eq=False)
class Sizes:
    linear: Fit
    """With no hidden layer."""
    fits: dict[tuple[int, int], Fit]
    """By depth and width."""


def run(settings: Settings) -> Sizes:
    examples = settings.data.examples(settings.seed)

    def fit(depth: int, width: int) -> Fit:
        return train(replace(settings, hidden=(width,) * depth), examples)

    return Sizes(fit(0, 0), {(d, w): fit(d, w) for d in DEPTHS for w in WIDTHS})
