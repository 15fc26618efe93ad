"""Optimizers. Each `update` returns a move, and the step is w ← w − move.

g is the gradient, `lr` the learning rate η at step t, and all state starts at 0. `stepping.py`
has what they share. The first six are the classic course; `OPTIMIZERS` at the end lists them all.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from .checks import Array, InputError, Values
from .objectives.base import Penalised
from .regularizers import Regularizer
from .stepping import Optimizer, State, fraction, positive


@dataclass(frozen=True)
class GradientDescent(Optimizer):
    """Steps straight downhill, so it zigzags across a ravine."""

    rule = r"w \gets w - \eta g"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        return lr * g, state

    def rate(self, state: State, t: float, lr: Values) -> Values:
        return lr


@dataclass(frozen=True)
class Momentum(Optimizer):
    """Keeps its direction, so zigzags cancel."""

    alpha: float = fraction(0.9)

    slots = ("h",)
    rule = r"h \gets \alpha h + \eta g,\quad w \gets w - h"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        (h,) = state
        h = self.alpha * h + lr * g
        return h, (h,)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        return lr

    def proximal_step(
        self, w: Values, state: State, t: float, lr: Values, penalty: Penalised | Regularizer
    ) -> tuple[Values, State]:
        (h,) = state
        shrunk = penalty.prox(w, lr)
        return shrunk, (h + (w - shrunk),)  # h remembers the move that was really made.

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return 0.25 / curvature


@dataclass(frozen=True)
class Nesterov(Momentum):
    """Momentum that looks ahead before it steps, so it overshoots less."""

    rule = r"h \gets \alpha h + \eta \nabla L(w - \alpha h),\quad w \gets w - h"

    def lookahead(self, w: Values, state: State) -> Values:
        (h,) = state
        return w - self.alpha * h


@dataclass(frozen=True)
class AdaGrad(Optimizer):
    """A rate for each coordinate. G only grows, so it slows to a crawl."""

    eps: float = positive(1e-8)

    slots = ("G",)
    rule = r"G \gets G + g^2,\quad w \gets w - \frac{\eta g}{\sqrt{G + \epsilon}}"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        (G,) = state
        G = G + g * g
        return lr * g / np.sqrt(G + self.eps), (G,)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        (G,) = state
        return lr / np.sqrt(G + self.eps)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return distance / 8


@dataclass(frozen=True)
class RMSprop(Optimizer):
    """AdaGrad that forgets old gradients, so it keeps moving."""

    alpha: float = fraction(0.9)
    eps: float = positive(1e-8)

    slots = ("G",)
    rule = (
        r"G \gets \alpha G + (1 - \alpha) g^2,\quad w \gets w - \frac{\eta g}{\sqrt{G + \epsilon}}"
    )

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        (G,) = state
        G = self.alpha * G + (1 - self.alpha) * g * g
        return lr * g / np.sqrt(G + self.eps), (G,)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        (G,) = state
        return lr / np.sqrt(G + self.eps)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return distance / 150


@dataclass(frozen=True)
class Adam(Optimizer):
    """Momentum and RMSprop together."""

    beta1: float = fraction(0.9)
    beta2: float = fraction(0.999)
    eps: float = positive(1e-8)

    slots: ClassVar[tuple[str, ...]] = ("m", "v")
    rule = (
        r"m \gets \beta_1 m + (1 - \beta_1) g,\quad v \gets \beta_2 v + (1 - \beta_2) g^2,\quad "
        r"w \gets w - \frac{\eta \hat m}{\sqrt{\hat v} + \epsilon}"
    )

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        m, v = state
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g * g
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        # The raw m and v are kept. Corrected ones would be corrected again at the next step.
        return lr * m_hat / (np.sqrt(v_hat) + self.eps), (m, v)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        _, v = state
        return lr / (np.sqrt(v / (1 - self.beta2**t)) + self.eps)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return distance / 30


@dataclass(frozen=True)
class AdaDelta(Optimizer):
    """RMSprop that sets its own step size from its recent moves."""

    alpha: float = fraction(0.9)
    eps: float = positive(1e-6)

    slots = ("G", "D")
    rule = (
        r"G \gets \alpha G + (1 - \alpha) g^2,\quad "
        r"\Delta = \sqrt{\tfrac{D + \epsilon}{G + \epsilon}}\, g,\quad "
        r"D \gets \alpha D + (1 - \alpha) \Delta^2,\quad w \gets w - \eta \Delta"
    )
    why_no_l1 = "the gradient left at an L1 minimum would keep inflating its step size"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        G, D = state
        G = self.alpha * G + (1 - self.alpha) * g * g
        delta = np.sqrt((D + self.eps) / (G + self.eps)) * g
        D = self.alpha * D + (1 - self.alpha) * delta * delta
        return lr * delta, (G, D)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return distance


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam that also shrinks the weights directly, outside the gradient."""

    weight_decay: float = field(default=0.01, metadata={"bounds": {"at_least": 0}})

    rule = Adam.rule + r" - \eta \lambda_{\text{decay}} w"

    def decay(self, w: Values, lr: Values) -> Values:
        return lr * self.weight_decay * w

    def step(
        self, objective: Penalised, w: Array, state: State, t: int, lr: Values
    ) -> tuple[Array, State]:
        moved, state = super().step(objective, w, state, t, lr)
        return moved - objective.scaled(self.decay(w, lr)), state

    def check(self, regularizer: Regularizer) -> None:
        super().check(regularizer)
        if self.weight_decay and (regularizer.lam or regularizer.has_prox):
            raise InputError(
                "AdamW cannot take a regularizer: its weight decay is a second penalty, so it "
                "would miss the minimum. Use Adam, or weight_decay=0."
            )


@dataclass(frozen=True)
class AMSGrad(Adam):
    """Adam whose rates can only fall, which keeps it from leaping out of a minimum."""

    slots = ("m", "v", "u")
    rule = (
        r"m, v \text{ as in Adam},\quad u \gets \max(u, \hat v),\quad "
        r"w \gets w - \frac{\eta \hat m}{\sqrt{u} + \epsilon}"
    )

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        m, v, u = state
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g * g
        u = np.maximum(u, v / (1 - self.beta2**t))
        m_hat = m / (1 - self.beta1**t)
        return lr * m_hat / (np.sqrt(u) + self.eps), (m, v, u)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        _, _, u = state
        return lr / (np.sqrt(u) + self.eps)


@dataclass(frozen=True)
class Nadam(Adam):
    """Adam with Nesterov's look-ahead folded into its momentum."""

    rule = (
        r"m, v \text{ as in Adam},\quad w \gets w - \frac{\eta}{\sqrt{\hat v} + \epsilon} "
        r"\left(\frac{\beta_1 m}{1 - \beta_1^{t+1}} + \frac{(1 - \beta_1) g}{1 - \beta_1^t}\right)"
    )

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        m, v = state
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g * g
        m_hat = m / (1 - self.beta1 ** (t + 1))
        g_hat = g / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        ahead = self.beta1 * m_hat + (1 - self.beta1) * g_hat
        return lr * ahead / (np.sqrt(v_hat) + self.eps), (m, v)


@dataclass(frozen=True)
class RAdam(Adam):
    """Adam with a built-in warm-up: it trusts v only as evidence gathers."""

    rule = (
        r"m, v \text{ as in Adam},\quad w \gets w - \eta \hat m \cdot \begin{cases} "
        r"r_t / (\sqrt{\hat v} + \epsilon) & \rho_t \ge 5 \\ 1 & \text{before that} \end{cases}"
    )

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        m, v = state
        m = self.beta1 * m + (1 - self.beta1) * g
        v = self.beta2 * v + (1 - self.beta2) * g * g
        m_hat = m / (1 - self.beta1**t)
        return self.rate((m, v), t, lr) * m_hat, (m, v)

    def rate(self, state: State, t: float, lr: Values) -> Values:
        _, v = state
        limit = 2 / (1 - self.beta2) - 1
        rho = limit - 2 * t * self.beta2**t / (1 - self.beta2**t)  # Gradients that v rests on.
        if rho < 5:
            return lr
        r = np.sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))
        return lr * r / (np.sqrt(v / (1 - self.beta2**t)) + self.eps)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return min(distance / 10, 2 / curvature)  # Its first steps are not scaled by v.


@dataclass(frozen=True)
class Lion(Optimizer):
    """Uses only the sign of its momentum, so every coordinate moves by the full rate."""

    beta1: float = fraction(0.9)
    beta2: float = fraction(0.99)

    slots = ("m",)
    rule = (
        r"w \gets w - \eta \operatorname{sign}(\beta_1 m + (1 - \beta_1) g),\quad "
        r"m \gets \beta_2 m + (1 - \beta_2) g"
    )
    why_no_l1 = "it drops the gradient's size, which a threshold must be weighed against"

    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        (m,) = state
        direction = np.sign(self.beta1 * m + (1 - self.beta1) * g)
        m = self.beta2 * m + (1 - self.beta2) * g
        return lr * direction, (m,)

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return distance / 200


@dataclass(frozen=True)
class Newton(Optimizer):
    """Divides the gradient by the curvature, so a ravine looks like a round bowl."""

    damping: float = positive(0.01)

    rule = r"w \gets w - \eta\, (|H| + \mu I)^{-1} g"
    why_no_l1 = "its step mixes the coordinates, so no threshold for each one is right"

    def step(
        self, objective: Penalised, w: Array, state: State, t: int, lr: Values
    ) -> tuple[Array, State]:
        curvatures, axes = np.linalg.eigh(np.nan_to_num(objective.hessian(w).T))
        slopes = np.einsum("...ia,i...->...a", axes, objective.gradient(w))
        # Taking |curvature| sends it away from a saddle or a peak, not toward it.
        move = np.einsum("...ia,...a->i...", axes, slopes / (np.abs(curvatures) + self.damping))
        return w - lr * move, state

    def cost(self, state: State, size: int) -> Values:
        return 1 + size  # A Hessian costs about one gradient for each weight.

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return 0.5


@dataclass(frozen=True)
class LineSearch(Optimizer):
    """Gradient descent that halves its step until the loss really falls (Armijo's rule)."""

    sufficient: float = fraction(0.25)

    slots = ("tries",)
    rule = (
        r"s = \eta, \tfrac{\eta}{2}, \tfrac{\eta}{4}, \dots \text{ until } "
        r"L(w - s g) \le L(w) - c\, s \|g\|^2,\quad w \gets w - s g"
    )

    def rate(self, state: State, t: float, lr: Values) -> Values:
        (tries,) = state
        return lr * 0.5 ** (tries - 1)

    def step(
        self, objective: Penalised, w: Array, state: State, t: int, lr: Values
    ) -> tuple[Array, State]:
        g, loss = objective.gradient(w), objective.value(w)
        rounding = 1e-17 * np.abs(loss)  # A smaller fall could not be seen, so is not asked for.
        tries = np.ones_like(loss)
        for _ in range(60):
            size = self.rate((tries,), t, lr)
            trial = objective.prox(w - size * g, size) if objective.has_prox else w - size * g
            fall = self.sufficient * np.sum((trial - w) ** 2, axis=0) / size
            too_long = ~(objective.value(trial) < loss - fall) & (fall > rounding)
            if not too_long.any():
                break
            tries = tries + too_long
        return trial, (tries,)

    def cost(self, state: State, size: int) -> Values:
        (tries,) = state
        return 1 + tries

    @classmethod
    def sensible_lr(cls, curvature: float, distance: float) -> float:
        return 16 / curvature


OPTIMIZERS: dict[str, type[Optimizer]] = {
    "Gradient descent": GradientDescent,
    "Momentum": Momentum,
    "Nesterov": Nesterov,
    "AdaGrad": AdaGrad,
    "RMSprop": RMSprop,
    "Adam": Adam,
    "AdaDelta": AdaDelta,
    "AdamW": AdamW,
    "AMSGrad": AMSGrad,
    "Nadam": Nadam,
    "RAdam": RAdam,
    "Lion": Lion,
    "Newton": Newton,
    "Line search": LineSearch,
}
