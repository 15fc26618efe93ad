"""The lasso on columns too ill-conditioned for a Gram matrix, such as high powers of x."""

import numpy as np
from scipy.linalg import solve_triangular

from ..checks import EPS, Array
from .active_set import TOLERANCE
from .penalty import Penalty


def solve_by_qr(
    root: Array, target: Array, penalty: Penalty, lam: float, start: Array
) -> tuple[Array, bool]:
    """Minimise ‖root·w − target‖² + λ penalty, and say whether that was achieved.

    This is the active-set method again, with a fresh QR factorisation at each step.
    """
    w, signs = start.copy(), np.sign(start)
    sizes = np.linalg.norm(root, axis=0)
    l1 = lam * penalty.l1 * penalty.factors
    ridge = np.sqrt(lam * penalty.l2 * penalty.factors) + 4 * EPS * sizes
    both = np.column_stack([root, target])
    for _ in range(100 + 20 * len(root)):
        active = np.flatnonzero(signs)
        q, r = np.linalg.qr(np.vstack([root[:, active], np.diag(ridge[active])]))
        along = q[: len(root)].T @ both
        push = solve_triangular(r, (l1 * signs)[active], trans="T", check_finite=False)
        goal = solve_triangular(r, along[:, -1] - push / 2, check_finite=False)
        crossing = np.flatnonzero(
            (signs[active] * goal < 0) & ((l1 > 0) | penalty.positive)[active]
        )
        if len(crossing):
            shares = w[active][crossing] / (w[active] - goal)[crossing]
            w[active] += shares.min() * (goal - w[active])
            blocking = active[crossing[shares.argmin()]]
            w[blocking] = signs[blocking] = 0
            continue
        w[active] = goal
        # Only what the active columns leave of the others is multiplied. Whatever is huge in both,
        # such as an outlying row, is gone by then, and so is its rounding error.
        left = -q @ along
        left[: len(root)] += both
        gradient = -2 * left[:, -1] @ left[:, :-1] - push @ along[:, :-1]
        remains = np.linalg.norm(left, axis=0)
        rounding = 8 * EPS * (sizes * remains[-1] + remains[:-1] * np.linalg.norm(target))
        violation = (penalty.steepness(gradient) - (1 + TOLERANCE) * l1 - rounding) * (signs == 0)
        if violation.max() <= 0:
            # An outlier 10¹³ times the other rows leaves them too few digits to be fitted.
            objective = remains[-1] ** 2 + lam * penalty.value(w)
            return w, bool(objective > (1e3 * EPS * np.linalg.norm(target)) ** 2)
        signs[violation.argmax()] = -np.sign(gradient[violation.argmax()])
    return w, False
