"""The penalty as a constraint: the lowest loss with R(w) ≤ δ, and the λ that goes with each δ."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from contourpy import contour_generator

from ...checks import Array, InputError
from ...objectives.surfaces import Surface
from .norm_ball import NormBall
from .surfaces import LOSSES

LAMS = (
    0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0,
    10.0, 20.0,
)  # fmt: skip
BUDGETS = (10.0, 7.0, 5.0, 4.5, 4.0, 3.5, *(n / 4 for n in range(12, 0, -1)), 0.1, 0.05)
OUTLINE = 90
"""The most points that a contour is drawn with."""
RADII = np.concatenate([np.linspace(0, 2, 160, endpoint=False), np.geomspace(2, 1000, 40)])
"""The radii that are searched, in units of the map's radius."""


@dataclass(frozen=True)
class Settings:
    surface: Surface = LOSSES["Tilted bowl"]
    power: int = 1
    """1 for L1, 2 for L2."""
    lam: float = 2.0
    budget: float | None = None
    """δ. If it is given, λ follows from it; if not, it follows from λ."""


class Outcome(Enum):
    ACTIVE = auto()
    """The best point is on the edge of the allowed region, and the penalty finds it too."""
    SLACK = auto()
    """The loss's own minimum is allowed."""
    NO_LAMBDA = auto()
    """No penalty has this budget's best point as its minimum."""
    ENDLESS = auto()
    """Loss + penalty still falls at the largest radius searched."""
    PLUNGES = auto()
    """The loss drops into a pit that seems to have no bottom."""
    EMPTY = auto()
    """The loss has no value in the allowed region."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """A constraint that tightens frame by frame, and the best point that it allows."""

    settings: Settings
    surface: Surface
    """The loss, on a map that holds the chosen frame's answer."""
    ball: NormBall
    chosen: int
    """The frame that the settings ask for."""
    values: Array
    """Each frame's δ if the settings give one, else its λ."""
    outcomes: list[Outcome]
    radii: Array
    weights: Array
    """Shape (frames, 2)."""
    losses: Array
    lams: Array
    """NaN where no λ leads to the frame's point."""
    contours: Array
    """The loss's contour through each point, with shape (frames, OUTLINE, 2)."""

    @property
    def budgets(self) -> Array:
        return self.radii**self.settings.power


@np.errstate(all="ignore")  # A typed formula may overflow, or have no value.
def run(settings: Settings) -> Sweep:
    surface, power, budget = settings.surface, settings.power, settings.budget
    ball, searched = NormBall(surface.formula, power), surface.radius * RADII
    heights = ball.lowest(searched)[1]
    if np.isinf(heights).all():
        raise InputError("The search met no finite value of this function. Change it.")
    lams = np.union1d(LAMS if budget is None else [], settings.lam)
    radii, dips = _turning_points(ball, searched, heights, lams)
    turning = np.append(radii, dips)
    pits = turning[[ball.plunges(w) for w in ball.lowest(turning)[0].T]]

    if budget is None:
        values, chosen, endless = lams, lams.searchsorted(settings.lam), radii >= searched[-2]
        radii[:] = pits.min() + surface.radius / 3 if len(pits) else radii
        radii[endless] = surface.radius / 2
        weights, losses, _ = _best_inside(ball, radii, dips)
        lams = np.where(endless | bool(len(pits)), np.nan, lams)
        otherwise = [Outcome.ENDLESS if far else Outcome.PLUNGES for far in endless]
    else:
        values = np.union1d(BUDGETS, budget)[::-1]
        chosen, radii = np.argmax(values == budget), values ** (1 / power)
        weights, losses, lams = _best_inside(ball, radii, dips)
        # The multiplier is the only λ that could fit, and it does unless the same penalty
        # prefers another radius.
        paid, rivals = lams * values, (heights + lams[:, None] * searched**power).min(axis=1)
        doubt = 1e-6 * (paid + np.abs(losses - heights[heights < np.inf][0]))
        lams[~(np.isfinite(paid) & (losses + paid <= rivals + doubt)) | bool(len(pits))] = np.nan
        otherwise = [_why_no_lambda(ball, w) for w in weights]

    outcomes = [
        Outcome.ACTIVE if lam > 0 else Outcome.SLACK if lam == 0 else other
        for lam, other in zip(lams, otherwise, strict=True)
    ]
    surface = _showing(surface, weights[chosen])
    frames = values, outcomes, radii, weights, losses, lams, _contours(surface, weights, losses)
    return Sweep(settings, surface, ball, int(chosen), *frames)


def _best_inside(ball: NormBall, radii: Array, dips: Array) -> tuple[Array, Array, Array]:
    """Each ball's best point, loss and multiplier. The point is on its edge, or in a dip."""
    candidates = np.concatenate([dips, radii])
    points, losses = ball.lowest(candidates)
    allowed = np.where(candidates <= radii[:, None], losses, np.inf)
    lowest = allowed.min(axis=1, keepdims=True)
    # The dips come first, so they win a tie along a flat valley.
    drops = np.where(allowed < np.inf, allowed - lowest, 0)[:, -1:]
    best = (allowed <= lowest + 1e-9 * drops).argmax(axis=1)
    found = np.where(lowest[:, 0] < np.inf, 1, np.nan)
    lams = np.where(candidates[best] < radii, 0, np.maximum(ball.multipliers(radii), 0))
    return (found * points[:, best]).T, found * losses[best], found * lams


def _why_no_lambda(ball: NormBall, best: Array) -> Outcome:
    if np.isnan(best).any():
        return Outcome.EMPTY
    return Outcome.PLUNGES if ball.plunges(best) else Outcome.NO_LAMBDA


def _turning_points(ball: NormBall, radii: Array, heights: Array, lams: Array) -> list[Array]:
    """The radii where loss + λ R(w) is lowest for each λ, and those of the ever deeper dips."""
    drops = heights[heights < np.inf][0] - heights
    noise = 1e-10 * np.abs(drops)
    record = heights + noise < np.minimum.accumulate([np.inf, *heights[:-1]])
    record[np.isfinite(heights).argmax()] = True
    dips = np.flatnonzero(record & ~np.append(record[1:], False))[-8:]
    rough = np.append((heights + lams[:, None] * radii**ball.power).argmin(axis=1), dips)
    # A tiny penalty picks the nearest point of a flat valley.
    tiny = 10 * noise[dips] / np.maximum(radii[dips], radii[1]) ** ball.power
    gaps = np.diff(radii, append=radii[-1])
    return np.split(ball.best_radii(np.append(lams, tiny), radii[rough], gaps[rough]), [len(lams)])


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
