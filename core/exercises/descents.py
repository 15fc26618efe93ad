"""The six optimizers as exercises. The model answers are the library's own update rules."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..checks import Array, Values
from ..objectives.base import Objective
from ..optimizers import AdaGrad, Adam, GradientDescent, Momentum, Nesterov, RMSprop
from ..stepping import Optimizer, State
from ..wording import count
from .exercise import Answer, Exercise, Options, Reading, Wrong, numbers

STEPS = 20
MOST_GRADIENTS = 5000


@dataclass(frozen=True, eq=False)
class Bowl(Objective):
    """A quadratic, and a start on its side."""

    curvatures: Array
    lowest: Array
    start: Array

    vectorised = True

    def value(self, w: Array) -> Values:
        away = w.T - self.lowest
        return np.asarray((away @ self.curvatures * away).sum(axis=-1) / 2)

    def gradient(self, w: Array) -> Array:
        return np.asarray(((w.T - self.lowest) @ self.curvatures).T)


@lru_cache(maxsize=4)  # Each variant of the model meets the same bowls.
def _bowl(seed: int, size: int, steepest: float, flat: int) -> Bowl:
    """A tilted ravine. The loss does not depend on the `flat` weights that follow the others."""
    rng = np.random.default_rng(seed)
    while True:
        axes = np.linalg.qr(rng.normal(size=(size, size))).Q
        curvatures = axes * np.geomspace(steepest / 8, steepest, size) @ axes.T
        away = axes @ (np.geomspace(2.5, 1, size) * rng.choice([-1, 1], size))
        slopes = curvatures @ away
        # Slopes of both signs, and none near 0, where the place of ε would matter.
        if abs(slopes).min() > steepest / 4 and slopes.min() < 0 < slopes.max():
            start = rng.uniform(-2, 2, size + flat)
            return Bowl(np.pad(curvatures, (0, flat)), start - np.pad(away, (0, flat)), start)


def _trial(answer: Answer, rng: np.random.Generator, adaptive: bool) -> Iterator[Reading]:
    """A run to draw, then a gentler one in more dimensions. Each step takes a call of its own."""
    for size, steepest, flat in (2, 30, 0), (4, 1, 1):
        bowl = _bowl(int(rng.integers(2**32)), size, steepest, flat)
        lr = float(rng.uniform(0.06, 0.12) if adaptive else rng.uniform(0.2, 0.4) / steepest)
        for steps in range(1, STEPS + 1):
            w = answer(_gradient_for(bowl, steps), bowl.start.copy(), lr, steps)
            name = f"w after {count(steps, 'step')}"
            yield Reading(name, numbers(w, size + flat, "the last w"), bowl)


def _gradient_for(bowl: Bowl, steps: int) -> Callable[[Any], Array]:
    """The gradient as a plain function, which takes lists too and ends a loop that would not."""
    calls = 0

    def gradient(w: Any) -> Array:
        nonlocal calls
        if (calls := calls + 1) > MOST_GRADIENTS:
            raise Wrong(f"The loop does not stop after {count(steps, 'step')}.")
        if np.size(w) != len(bowl.start):
            raise Wrong(f"gradient takes the whole of w, {len(bowl.start)} numbers, at once.")
        return bowl.gradient(np.asarray(w, dtype=float).ravel()).reshape(np.shape(w))

    return gradient


def _descend(
    gradient: Callable[[Array], Array],
    w: Array,
    lr: float,
    steps: int,
    *,
    rule: Callable[[float], Optimizer],
    sign: int = 1,
    rate: Callable[[float], float] = float,
    clock: Callable[[int], int] = int,
    taken: Callable[[int], int] = int,
    forgets: bool = False,
    stale: bool = False,
    ends_ahead: bool = False,
) -> Values:
    optimizer, start = rule(lr), w
    state = optimizer.init(w)
    for t in range(1, taken(steps) + 1):
        state = optimizer.init(w) if forgets else state
        g = gradient(start if stale else np.asarray(optimizer.lookahead(w, state)))
        move, state = optimizer.update(g, state, clock(t), rate(lr))
        w = w - sign * move
    return optimizer.lookahead(w, state) if ends_ahead else w


# Update rules that students arrive at. Each has one thing wrong.


class _Averaged(Momentum):
    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        return super().update((1 - self.alpha) * g, state, t, lr)


class _LookingBack(Nesterov):
    def lookahead(self, w: Values, state: State) -> Values:
        return w + self.alpha * state[0]


class _Rootless(AdaGrad):
    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        G = state[0] + g * g
        return lr * g / (G + self.eps), (G,)


class _OneRate(AdaGrad):
    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        G = state[0] + np.sum(g * g)
        return lr * g / np.sqrt(G + self.eps), (G,)


class _CorrectedTwice(Adam):
    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        move, (m, v) = super().update(g, state, t, lr)
        return move, (m / (1 - self.beta1**t), v / (1 - self.beta2**t))


class _HalfCorrected(Adam):
    def update(self, g: Values, state: State, t: float, lr: Values) -> tuple[Values, State]:
        move, state = super().update(g, state, t, lr)
        return move / np.sqrt(1 - self.beta2**t), state


def _without_eps(kind: type[AdaGrad | RMSprop | Adam]) -> dict[str, Options]:
    words = "There is no epsilon in the divisor, so a weight whose gradient is 0 becomes 0 / 0."
    return {words: {"rule": type(kind.__name__, (kind,), {"__post_init__": _zero_eps})}}


def _zero_eps(optimizer: Optimizer) -> None:
    vars(optimizer)["eps"] = 0.0  # The library's own rules refuse it.


_ANY: dict[str, Options] = {
    "The sign is flipped, so w goes uphill. Subtract the step.": {"sign": -1},
    "It takes one step too few.": {"taken": lambda steps: steps - 1},
    "It takes one step too many.": {"taken": lambda steps: steps + 1},
    "It only ever takes one step. Is the return inside the loop?": {"taken": lambda _: 1},
    "The gradient is always the start's. Take it anew at each step.": {"stale": True},
    "The learning rate lr is not used.": {"rate": lambda _: 1.0},
}


def _exercise(
    name: str,
    kind: type[Optimizer],
    rule: str,
    mistakes: Mapping[str, Options],
    *also_right: Options,
) -> Exercise:
    task = (
        "Take `steps` steps from the array `w` at the learning rate `lr`, and return the last w.\n"
        f"`gradient(w)` returns the gradient at w.\n\n{rule}"
    )
    known = {**_ANY, **mistakes}
    if state := " and ".join(kind.slots):
        task += f"\n\nStart {state} at 0."
        words = f"The state is forgotten between steps. Set {state} to 0 once, before the loop, "
        known[words + "and keep each new value."] = {"forgets": True}
    trial = partial(_trial, adaptive=hasattr(kind, "eps"))
    model = partial(_descend, rule=kind)
    return Exercise(name, "gradient, w, lr, steps", task, trial, model, known, also_right)


DESCENTS = [
    _exercise("gradient_descent", GradientDescent, "    w <- w - lr * gradient(w)", {}),
    _exercise(
        "momentum",
        Momentum,
        "    h <- 0.9 * h + lr * gradient(w)\n    w <- w - h",
        {
            "The gradient is multiplied by 1 - 0.9, which makes every step ten times too short.": {
                "rule": _Averaged
            },
            "This looks ahead, which is Nesterov's method. Take the gradient at w.": {
                "rule": Nesterov
            },
        },
    ),
    _exercise(
        "nesterov",
        Nesterov,
        "    h <- 0.9 * h + lr * gradient(w - 0.9 * h)\n    w <- w - h",
        {
            "This is plain momentum. Take the gradient where h is about to carry w.": {
                "rule": Momentum
            },
            "The look-ahead has its sign flipped, so it looks back.": {"rule": _LookingBack},
        },
        {"ends_ahead": True},  # PyTorch and optax keep the look-ahead point in place of w.
    ),
    _exercise(
        "adagrad",
        AdaGrad,
        "    g <- gradient(w)\n    G <- G + g**2\n    w <- w - lr * g / sqrt(G + 1e-8)",
        {
            "The square root of G is missing.": {"rule": _Rootless},
            "G is one number for all the weights. Each weight needs its own.": {"rule": _OneRate},
            "G decays, which is RMSprop. AdaGrad's only grows.": {"rule": RMSprop},
            **_without_eps(AdaGrad),
        },
    ),
    _exercise(
        "rmsprop",
        RMSprop,
        "    g <- gradient(w)\n    G <- 0.9 * G + 0.1 * g**2\n    w <- w - lr * g / sqrt(G + 1e-8)",
        {
            "G only grows, which is AdaGrad. RMSprop's is a moving average.": {"rule": AdaGrad},
            "The shares are swapped: 0.9 belongs to the old G.": {
                "rule": partial(RMSprop, alpha=0.1)
            },
            "The decay is 0.99, as in PyTorch. Here it is 0.9.": {
                "rule": partial(RMSprop, alpha=0.99)
            },
            **_without_eps(RMSprop),
        },
    ),
    _exercise(
        "adam",
        Adam,
        "    g <- gradient(w)\n    m <- 0.9 * m + 0.1 * g\n    v <- 0.999 * v + 0.001 * g**2\n"
        "    m_hat <- m / (1 - 0.9**t)        at step t = 1, 2, ...\n"
        "    v_hat <- v / (1 - 0.999**t)\n    w <- w - lr * m_hat / (sqrt(v_hat) + 1e-8)",
        {
            "There is no bias correction. Divide m by 1 - 0.9**t, and v by 1 - 0.999**t.": {
                "clock": lambda _: 10**9
            },
            "The moments are corrected twice. Keep the raw m and v for the next step, and give "
            "the corrected ones names of their own.": {"rule": _CorrectedTwice},
            "Only m has its bias correction. v needs one too.": {"rule": _HalfCorrected},
            "The bias correction always has t = 1. Raise 0.9 and 0.999 to the step's number.": {
                "clock": lambda _: 1
            },
            "t starts at 0, so the bias correction divides by 0. Count from 1.": {
                "clock": lambda t: t - 1
            },
            "t starts at 2. Count from 1.": {"clock": lambda t: t + 1},
            "The decay of v is 0.99. Here it is 0.999.": {"rule": partial(Adam, beta2=0.99)},
            **_without_eps(Adam),
        },
    ),
]
