"""Six optimizers for 1,000 steps on a new formula, and the race page's batched experiments."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

from core import OPTIMIZERS, SURFACES, Formula, minimize
from core.datasets import load
from core.experiments.race import basins, fair
from core.experiments.race.race import Settings
from core.experiments.race.track import Entry, Track

from .harness import best_ms, print_table, verdict

RATE, START, STEPS = 2e-4, [-1.2, 1.0], 1000
FORMULAS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "(1-x)^2 + 100(y-x^2)^2": lambda _, x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
    "x^2 + 3y^2": lambda _, x, y: x**2 + 3 * y**2,
    "sin(3x)cos(2y) + log(1+x^2+y^2) - exp(-(x-y)^2)": lambda m, x, y: (
        m.sin(3 * x) * m.cos(2 * y) + m.log(1 + x**2 + y**2) - m.exp(-((x - y) ** 2))
    ),
}


def ours(text: str) -> None:
    formula = Formula(text)
    for kind in list(OPTIMIZERS.values())[:6]:
        minimize(formula, START, kind(RATE), steps=STEPS, tol=0)


def with_torch(text: str) -> None:
    import torch
    from torch.optim import SGD, Adagrad, Adam, RMSprop

    momentum = partial(SGD, momentum=0.9)
    for kind in SGD, momentum, partial(momentum, nesterov=True), Adagrad, RMSprop, Adam:
        w = torch.tensor(START, dtype=torch.float64, requires_grad=True)
        optimizer = kind([w], RATE)
        for _ in range(STEPS):
            optimizer.zero_grad()
            FORMULAS[text](torch, *w).backward()
            optimizer.step()


def with_optax(text: str) -> None:
    """A new formula is a new function, so each call compiles."""
    import jax
    import optax

    jax.config.update("jax_enable_x64", True)

    def step(optimizer: Any, carry: Any, _: None) -> Any:
        w, state = carry
        loss, g = jax.value_and_grad(lambda w: FORMULAS[text](jax.numpy, *w))(w)
        move, state = optimizer.update(g, state)
        return (w + move, state), (w, loss)

    momentum = partial(optax.sgd, momentum=0.9)
    start = jax.numpy.array(START)
    for kind in (
        optax.sgd,
        momentum,
        partial(momentum, nesterov=True),
        optax.adagrad,
        optax.rmsprop,
        optax.adam,
    ):
        optimizer = kind(RATE)
        carry = start, optimizer.init(start)
        jax.block_until_ready(jax.lax.scan(partial(step, optimizer), carry, length=STEPS))


def formula_rows() -> Iterator[list[object]]:
    peers = {"torch": with_torch, "optax": with_optax}
    for text in FORMULAS:
        own = best_ms(partial(ours, text))
        times = [
            best_ms(partial(run, text)) if find_spec(name) else None for name, run in peers.items()
        ]
        ratio = min(filter(None, times)) / own
        yield [
            f"`{text}`",
            own,
            *(t or "not installed" for t in times),
            ratio,
            verdict(ratio >= 10),
        ]


def batched_rows() -> Iterator[list[object]]:
    everyone = tuple(Entry(kind) for kind in OPTIMIZERS)
    map_track, data_track = (
        Track(SURFACES["Himmelblau"], steps=300),
        Track(load("Breast cancer"), steps=300, batch_size=32),
    )
    for name, track in ("Himmelblau", map_track), ("breast cancer", data_track):
        largest = Settings(replace(track, steps=1000), everyone)
        yield [
            f"Fair race, {name}",
            *(best_ms(partial(fair.run, s)) for s in (Settings(track), largest)),
        ]
    for entry in everyone[1], *everyone[-2:]:
        both = (Settings(replace(map_track, steps=steps), (entry,)) for steps in (300, 1000))
        yield [f"Basin map, {entry.name}", *(best_ms(partial(basins.run, s)) for s in both)]


def main() -> None:
    header = ["Formula", "Ours", "PyTorch", "optax with compile", "Ratio", "Goal of 10×"]
    print_table("Six optimizers × 1,000 steps on a new formula (ms)", header, formula_rows())
    print_table("Batched experiments (ms)", ["Work", "Defaults", "At the limits"], batched_rows())


if __name__ == "__main__":
    main()
