"""Paths for every loss but the squared one."""

from dataclasses import dataclass

import numpy as np

from ..checks import Array, Values
from ..losses import Hinge, Huber, Loss
from ..regularizers import ElasticNet
from .newton import Newton
from .ridge import singular_spectrum
from .sample import Design, Flags

TIGHT, LOOSE = 1e-15, 3e-8
HINGE_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class RoundedHinge(Loss):
    """The hinge with its corner rounded over `width`, around each row's current `multiplier`.

    A row's multiplier is its share, from 0 to 1, of the hinge's slope. When the fit reproduces
    the multipliers it is the exact hinge fit, whatever the width (the method of multipliers).
    """

    multipliers: Array
    width: float

    def pressure(self, score: Values, y: Values) -> Values:
        return self.multipliers + (1 - y * score) / self.width

    def value(self, score: Values, y: Values) -> Values:
        share = np.clip(self.pressure(score, y), 0, 1)
        return share * (1 - y * score) - self.width / 2 * (share - self.multipliers) ** 2

    def slope(self, score: Values, y: Values) -> Values:
        return -y * np.clip(self.pressure(score, y), 0, 1)

    def curvature(self, score: Values, y: Values) -> Values:
        return (np.abs(self.pressure(score, y) - 0.5) <= 0.5) / self.width


class General:
    """The problem on one sample. It starts at the fit of the intercept alone."""

    def __init__(
        self, design: Design, targets: Array, loss: Loss, l1_ratio: float, rotate: bool
    ) -> None:
        self.design, self.loss = design, loss
        self.axes = singular_spectrum(design).axes if rotate else None
        self.level = 0.0
        if isinstance(loss, Huber) and design.fit_intercept:
            self.level = float(np.median(targets))
        columns = self._columns()
        self.penalised = np.ones(len(columns))
        self.penalised[-1] = not design.fit_intercept
        self.fit = Newton(columns, targets - self.level, loss, self.penalised, l1_ratio)
        self.multipliers = np.zeros(design.count)
        self._solve(1e100, TIGHT)
        self.steepest = float(np.abs(self.fit.gradient * self.fit.penalised).max())

    def _columns(self) -> Array:
        """The scaled columns, and a last one of ones or zeros for the intercept."""
        design = self.design
        columns = design.sample.columns()
        if not design.fit_intercept:
            columns = columns + design.sample.mean[:, None]
        if self.axes is None:
            columns[:-1] *= design.factor[:, None]
        else:
            columns = np.vstack([(self.axes * design.factor) @ columns[:-1], columns[-1]])
        columns[-1] = design.fit_intercept
        return columns

    def solve(self, lams: Array, tolerances: Array) -> tuple[Array, Array, Flags]:
        """The weights, the scores at the mean of X, and the verdicts, for the falling `lams`."""
        found = np.zeros((len(lams), *self.fit.weights.shape))
        optimal = np.zeros(len(lams), dtype=np.bool_)
        for i, lam in enumerate(lams):
            optimal[i] = self._solve(float(lam), float(tolerances[i]))
            found[i] = self.fit.weights
        if found.ndim == 3:  # Softmax is blind to what all classes share.
            shared = found.mean(axis=1, keepdims=True)
            found -= shared * (self.penalised * self.fit.unit.l1 == 0)
        weights = found[..., :-1] if self.axes is None else found[..., :-1] @ self.axes
        return weights, found[..., -1] + self.level, optimal

    def _solve(self, lam: float, tolerance: float) -> bool:
        if isinstance(self.loss, Hinge):
            return self._solve_hinge(lam)
        if isinstance(self.loss, Huber):
            self._approach_huber(self.loss, lam)
        return self.fit.solve(lam, tolerance)

    def _approach_huber(self, loss: Huber, lam: float) -> None:
        """Narrow δ by stages, since Newton steps need rows inside it to see any curvature."""
        delta = float(np.median(np.abs(self.fit.scores - self.fit.targets)))
        while delta > 30 * loss.delta:
            self.fit.use(Huber(delta), 2.0)
            self.fit.solve(lam * delta / loss.delta, 1e-4)
            delta /= 8
        if self.fit.loss is not loss:
            self.fit.use(loss, 2.0)

    def _solve_hinge(self, lam: float) -> bool:
        fit, width = self.fit, 0.1
        penalty = ElasticNet(lam, fit.unit.l1_ratio)
        for _ in range(HINGE_ROUNDS):
            fit.use(RoundedHinge(self.multipliers, width), 1 / width)
            solved = fit.solve(lam, 1e-12)
            self.multipliers = -fit.targets * fit.slopes
            hinge = self.loss.value(fit.scores, fit.targets)
            gap = np.mean(hinge - self.multipliers * (1 - fit.targets * fit.scores))
            objective = hinge.mean() + penalty.value(fit.weights) @ self.penalised
            if solved and gap <= 1e-8 * objective + 1e-12:
                return True
            width = max(width / 4, 1e-5)
        return False
