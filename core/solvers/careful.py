"""The lasso on columns too ill-conditioned for a Gram matrix, such as high powers of x."""

import numpy as np
from scipy.linalg import solve_triangular

from ..checks import Array
from ..regularizers import ElasticNet
from .active_set import TOLERANCE
from .sample import EPS


def solve_by_qr(
    root: Array, target: Array, penalty: ElasticNet, start: Array
) -> tuple[Array, bool]:
    """Minimise ‖root·w − target‖² + penalty, and say whether that was achieved.

    This is the active-set method again, with a fresh QR factorisation at each step.
    """
    w, signs = start.copy(), np.sign(start)
    sizes = np.linalg.norm(root, axis=0)
    ridge = np.sqrt(penalty.l2) + 4 * EPS * sizes
    allowed = TOLERANCE * penalty.l1 + 8 * EPS * sizes * np.linalg.norm(target)
    for _ in range(100 + 20 * len(root)):
        active = np.flatnonzero(signs)
        q, r = np.linalg.qr(np.vstack([root[:, active], np.diag(ridge[active])]))
        q = q[: len(root)]
        shrinkage = solve_triangular(r, signs[active], trans="T", check_finite=False)
        fitted = target @ q - penalty.l1 / 2 * shrinkage
        goal = solve_triangular(r, fitted, check_finite=False)
        crossing = np.flatnonzero(signs[active] * goal < 0)
        if len(crossing):
            shares = w[active][crossing] / (w[active] - goal)[crossing]
            w[active] += shares.min() * (goal - w[active])
            blocking = active[crossing[shares.argmin()]]
            w[blocking] = signs[blocking] = 0
            continue
        w[active] = goal
        pull = 2 * (target - q @ fitted) @ root  # Through Q, huge weights cannot cancel.
        excess = (np.abs(pull) - penalty.l1 - allowed) * (signs == 0)
        if excess.max() <= 0:
            return w, True
        signs[excess.argmax()] = np.sign(pull[excess.argmax()])
    return w, False
