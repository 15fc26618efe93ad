"""The penalty as a constraint: the lowest loss with R(w) ≤ δ, and the λ that goes with each δ."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from contourpy import contour_generator

from ...checks import Array, InputError
from ...objectives.surfaces import Surface
from .fence import Fence
from .surfaces import LOSSES

FRAMES = 44
OUTLINE = 90
"""The most points that a contour is drawn with."""
RADII = np.concatenate([np.linspace(0, 2, 160, endpoint=False), np.geomspace(2, 1000, 40)])
"""The fences that are searched, in units of the map's radius."""


@dataclass(frozen=True)
class Settings:
    surface: Surface = LOSSES["Tilted bowl"]
    power: int = 1
    """1 for L1, 2 for L2."""
    lam: float = 2.0
    budget: float | None = None
    """δ. If it is given, λ follows from it; if not, it follows from λ."""


class Outcome(Enum):
    TOUCHES = auto()
    """The best point is on the fence, and the penalty finds it too."""
    SLACK = auto()
    """The loss's own minimum is inside the fence."""
    NO_LAMBDA = auto()
    """No penalty has this fence's best point as its minimum."""
    ENDLESS = auto()
    """Loss + penalty still falls at the largest fence searched."""
    PLUNGES = auto()
    """The loss drops into a pit that seems to have no bottom."""
    EMPTY = auto()
    """The loss has no value inside the fence."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """A fence that shrinks frame by frame, and the best point inside it."""

    settings: Settings
    surface: Surface
    """The loss, on a map that holds the answer."""
    outcome: Outcome
    chosen: int
    """The frame that the settings ask for."""
    radii: Array
    weights: Array
    """Shape (frames, 2)."""
    losses: Array
    lams: Array
    """NaN where no λ leads to the frame's point."""
    contours: Array
    """The loss's contour through each point, with shape (frames, OUTLINE, 2)."""

    @property
    def fence(self) -> Fence:
        return Fence(self.settings.surface.formula, self.settings.power)

    @property
    def budgets(self) -> Array:
        return self.radii**self.settings.power

    @property
    def best(self) -> Array:
        best: Array = self.weights[self.chosen]
        return best


@np.errstate(all="ignore")  # A typed formula may overflow, or have no value.
def run(settings: Settings) -> Sweep:
    surface, power = settings.surface, settings.power
    fence = Fence(surface.formula, power)
    searched = surface.radius * RADII
    heights = fence.lowest(searched)[1]
    if np.isinf(heights).all():
        raise InputError("No fence meets a finite value of this function. Change it.")
    wanted, *dips = _turning_points(fence, searched, heights, settings.lam)
    pits = [r for r in (wanted, *dips) if fence.plunges(fence.lowest(np.array([r]))[0][:, 0])]

    outcome = None
    if settings.budget is not None:
        wanted = settings.budget ** (1 / power)
    elif wanted >= searched[-2]:
        outcome, wanted = Outcome.ENDLESS, surface.radius / 2
    elif pits:
        outcome, wanted = Outcome.PLUNGES, pits[0] + surface.radius / 3
    free = dips[-1] if dips[-1] < 2 * surface.radius else surface.radius
    radii = np.linspace(1.1 * max(free, wanted, surface.radius / 3), 0, FRAMES, endpoint=False)
    chosen = int(np.abs(radii - wanted).argmin())
    radii[chosen] = wanted

    weights, losses, lams = _best_inside(fence, radii, dips)
    # The slope of the lowest loss is the only λ that could fit, and it does unless the same
    # penalty prefers another fence.
    paid, rivals = lams * radii**power, (heights + lams[:, None] * searched**power).min(axis=1)
    doubt = 1e-6 * (paid + np.abs(losses - heights[heights < np.inf][0]))
    lams[~(np.isfinite(paid) & (losses + paid <= rivals + doubt)) | bool(pits)] = np.nan
    if settings.budget is None and outcome is None:
        lams[chosen] = settings.lam

    outcome = outcome or _outcome(fence, weights[chosen], lams[chosen])
    surface = _showing(surface, weights[chosen])
    contours = _contours(surface, weights, losses)
    return Sweep(settings, surface, outcome, chosen, radii, weights, losses, lams, contours)


def _best_inside(fence: Fence, radii: Array, dips: list[float]) -> tuple[Array, Array, Array]:
    """Each fence's best point, loss and price. The point is on it, or in a dip that it encloses."""
    candidates = np.concatenate([dips, radii])
    points, losses = fence.lowest(candidates)
    allowed = np.where(candidates <= radii[:, None], losses, np.inf)
    lowest = allowed.min(axis=1, keepdims=True)
    # The dips come first, so they win a tie along a flat valley.
    drops = np.where(allowed < np.inf, allowed - lowest, 0)[:, -1:]
    best = (allowed <= lowest + 1e-9 * drops).argmax(axis=1)
    found = np.where(lowest[:, 0] < np.inf, 1, np.nan)
    prices = np.where(candidates[best] < radii, 0, np.maximum(fence.prices(radii), 0))
    return (found * points[:, best]).T, found * losses[best], found * prices


def _outcome(fence: Fence, best: Array, lam: float) -> Outcome:
    if np.isnan(best).any():
        return Outcome.EMPTY
    if fence.plunges(best):
        return Outcome.PLUNGES
    if np.isnan(lam):
        return Outcome.NO_LAMBDA
    return Outcome.TOUCHES if lam else Outcome.SLACK


def _turning_points(fence: Fence, radii: Array, heights: Array, lam: float) -> list[float]:
    """The radius where loss + λ R(w) is lowest, then those of the loss's ever deeper dips."""
    drops = heights[heights < np.inf][0] - heights
    noise = 1e-10 * np.abs(drops)
    record = heights + noise < np.minimum.accumulate([np.inf, *heights[:-1]])
    record[np.isfinite(heights).argmax()] = True
    dips = np.flatnonzero(record & ~np.append(record[1:], False))[-8:]
    rough = np.array([(heights + lam * radii**fence.power).argmin(), *dips])
    # A whisper of a penalty picks the nearest point of a flat valley.
    lams = np.array([lam, *(10 * noise[dips] / np.maximum(radii[dips], radii[1]) ** fence.power)])
    gaps = np.diff(radii, append=radii[-1])
    return [float(radius) for radius in fence.best_radii(lams, radii[rough], gaps[rough])]


def _showing(surface: Surface, w: Array) -> Surface:
    away = float(np.abs(w - surface.centre).max())
    return replace(surface, radius=1.2 * away) if away > surface.radius else surface


def _contours(surface: Surface, weights: Array, losses: Array) -> Array:
    side = np.linspace(-1.6, 1.6, 121) * surface.radius
    grid = np.array(np.meshgrid(surface.centre[0] + side, surface.centre[1] + side))
    lines = contour_generator(grid[0], grid[1], np.ma.masked_invalid(surface.formula.value(grid)))
    contours = np.full((len(losses), OUTLINE, 2), np.nan)
    for contour, w, loss in zip(contours, weights, losses, strict=True):
        if pieces := [np.asarray(piece) for piece in lines.lines(loss)]:
            nearest = min(pieces, key=lambda piece: np.hypot(*(piece - w).T).min())
            contour[:] = nearest[np.linspace(0, len(nearest) - 1, OUTLINE).round().astype(int)]
    return contours
