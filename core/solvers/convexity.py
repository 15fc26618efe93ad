"""A numerical test that a loss from outside is one whose minimum the direct solvers can find."""

import numpy as np

from ..checks import Array, InputError
from ..losses import Loss

ROWS = 16
OFFSETS = np.outer([-1, 1], np.geomspace(0.01, 100, 60)).ravel()


@np.errstate(all="ignore")  # Where a loss overflows, its NaN fails no comparison.
def check_convex(loss: Loss, targets: Array) -> None:
    """Try some of the targets, with scores near and far, and refuse the loss with the reason."""
    order = np.argsort(np.atleast_2d(targets)[0])
    y = targets[..., order[np.linspace(0, len(order) - 1, ROWS).astype(np.intp)], None]
    first = y.reshape(-1, ROWS, 1)[0]
    offsets = np.append(OFFSETS, OFFSETS * (1.07 * np.ptp(targets)))
    scores = np.sort(np.hstack([first + offsets, 0 * first + 1.03 * offsets]))

    def along(name: str, scores: Array) -> Array:
        """One of the formulas, as the first class's score varies and any others stay at 0."""
        wanted = np.broadcast_to(y, (*y.shape[:-1], scores.shape[1]))
        given = np.zeros(wanted.shape)
        given.reshape(-1, *scores.shape)[0] = scores
        found = getattr(loss, name)(*(a.reshape(*y.shape[:-2], -1) for a in (given, wanted)))
        return np.asarray((found + np.zeros(scores.size)).reshape(-1, *scores.shape)[0])

    def refuse(wrong: bool | np.bool_, reason: str, mend: str = "") -> None:
        if wrong:
            mend = mend or "Train it with an optimizer: Regressor(loss, optimizer=Adam(0.01))."
            raise InputError(f"The direct solvers cannot fit {loss!r}: {reason}. {mend}")

    values, slopes, steps = along("value", scores), along("slope", scores), np.diff(scores)
    chords, before, after = np.diff(values) / steps, slopes[:, :-1], slopes[:, 1:]
    noise = 1e-11 * (1 + np.abs(first) + np.abs(values[:, 1:]) + np.abs(values[:, :-1])) / steps
    noise += 1e-6 * np.abs(chords)
    refuse((np.diff(chords) < -noise[:, 1:] - noise[:, :-1]).any(), "it is not convex")
    outside = (chords < before - noise) | (chords > after + noise)
    refuse(outside.any(), "its slope is not the derivative of its value", "Mend `slope`.")
    if not loss.smooth:
        sides = np.where(scores < first, slopes[:, :1], slopes[:, -1:])
        bent = (slopes != sides)[scores != first].any()
        refuse(bent, "it is not smooth, nor two straight lines that meet where the score is y")
        return

    # Halve the stretch in which the slope gains most beyond its curvature. A jump survives that.
    gains, expected = after - before, along("curvature", scores[:, 1:] - steps / 2) * steps
    typical = np.abs(before) + np.abs(after) + 1e-300
    worst = np.nan_to_num((gains - expected) / typical).argmax(axis=1)[:, None]
    low, high = (np.take_along_axis(scores, worst + i, axis=1) for i in (0, 1))
    gain = along("slope", high) - along("slope", low)
    for _ in range(40):
        middle = (low + high) / 2
        lower = 2 * along("slope", middle) > along("slope", low) + along("slope", high)
        low, high = np.where(lower, low, middle), np.where(lower, middle, high)
    jump = along("slope", high) - along("slope", low)
    explained = 100 * (high - low) * (along("curvature", low) + along("curvature", high))
    refuse((jump > 0.01 * gain + explained + 1e-9).any(), "it is not smooth, as its slope jumps")
    clear = gains > 1e-6 * typical
    wrong = np.abs(gains - expected) > 0.2 * gains
    mostly = wrong[clear].sum() > 0.6 * clear.sum() > 10 * ROWS
    refuse(mostly, "its curvature is not the derivative of its slope", "Mend `curvature`.")
