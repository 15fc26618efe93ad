"""Finding a surface's minima with no help from the racers, so that they can be judged by them."""

import numpy as np

from ...checks import Array
from ...objectives.base import Penalised
from ..curvature import newton_moves

ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
RING = np.array([np.cos(ANGLES), np.sin(ANGLES)]).round(12)[..., None]
NEWTON_SHARES = np.array([[4], [1], [0.3], [0.1]])


@np.errstate(all="ignore")
def pattern_search(problem: Penalised, w: Array, reach: float) -> tuple[Array, Array]:
    """Where each column of `w` settles, and its loss after each round: shape (rounds, runs).

    A round moves to the lowest point on a ring, which suits corners and leaves saddles, or along
    Newton's step, which suits ravines. The ring grows after a success and shrinks after a failure.
    """
    losses, radii = [np.fmin(problem.value(w), np.inf)], np.full(w.shape[1], reach)
    rounding = 1e-15 * np.median(np.abs(np.nan_to_num(losses[0], posinf=0)))
    while len(losses) < 80 and radii.max() > 1e-14 * reach:
        newton = newton_moves(problem.hessian(w), problem.subgradient(w))[:, None] * NEWTON_SHARES
        trials = w[:, None] + np.hstack([radii * RING, -newton])
        tried = np.fmin(problem.value(trials.reshape(2, -1)), np.inf).reshape(trials.shape[1:])
        best, fell = tried.argmin(axis=0), tried.min(axis=0) < losses[-1] - rounding
        w = np.where(fell, trials[:, best, np.arange(len(best))], w)
        radii *= np.where(fell, 2, 0.1)
        losses.append(np.where(fell, tried.min(axis=0), losses[-1]))
    return w, np.array(losses)


@np.errstate(all="ignore")
def lowest_loss(problem: Penalised, seeds: Array, reach: float) -> float | None:
    """The least found from the seeds, or None if it is still falling late in the search."""
    _, losses = pattern_search(problem, seeds, reach)
    halfway, least = losses[len(losses) // 2].min(), losses[-1].min()
    depth = np.median(losses[0, np.isfinite(losses[0])]) - halfway
    return float(least) if halfway - least <= 0.01 * depth else None
