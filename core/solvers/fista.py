"""FISTA, or accelerated proximal gradient descent, for fits too large to keep a Hessian."""

import numpy as np

from ..checks import Array, Flags
from ..losses import Loss
from ..regularizers import ElasticNet, soft_threshold

MAX_STEPS = 20_000


def fista(
    columns: Array,
    targets: Array,
    shares: Array | float,
    loss: Loss,
    penalty: ElasticNet,
    penalised: Array,
    positive: Flags,
    offset: Array | float,
    start: Array,
    tolerance: float | Array,
) -> tuple[Array, bool]:
    """Minimise Σ shares · loss(w·columns, targets) + penalty until no slope exceeds `tolerance`.

    Each variable's rate is scaled to its column, and halved whenever the curvature met on a step
    proves it too long. Returns the weights, and whether they got there.
    """
    stiffness = np.vecdot(columns, columns) / columns.shape[1] + 1e-300
    rate, age = 1.0, 0
    w = ahead = start
    scores = scores_ahead = w @ columns + offset
    for _ in range(MAX_STEPS):
        slopes = loss.slope(scores_ahead, targets) * shares
        gradient = slopes @ columns.T
        slack = soft_threshold(
            gradient + penalised * penalty.gradient(ahead), penalty.l1 * penalised * (ahead == 0)
        )
        slack[positive & (ahead == 0) & (slack > 0)] = 0
        if np.all(np.abs(slack) <= tolerance):
            if age == 0:
                return w, True
            ahead, scores_ahead, age = w, scores, 0  # Only a point stepped to has exact zeros.
            continue
        rate *= 1.1
        while True:
            rates = rate / stiffness
            moved = penalty.prox(ahead - rates * gradient, rates * penalised)
            moved[positive & (moved < 0)] = 0
            moved_scores = moved @ columns + offset
            change = loss.slope(moved_scores, targets) * shares - slopes
            step = moved - ahead
            if not np.vdot(change, moved_scores - scores_ahead) > np.vdot(step, step / rates):
                break
            rate /= 2
        age = 0 if np.vdot(step / rates, moved - w) < 0 else age + 1  # Restart on an overshoot.
        momentum = age / (age + 3)
        ahead = moved + momentum * (moved - w)
        scores_ahead = moved_scores + momentum * (moved_scores - scores)
        w, scores = moved, moved_scores
    return w, False
