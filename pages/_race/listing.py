"""What "Show the code" prints for a race."""

from collections import Counter
from typing import Any

from core import Optimizer, minimize
from core.experiments.race.race import ARRIVED, ARRIVED_NOISILY, Race


def sources(race: Race) -> list[Any]:
    kinds = [type(racer.optimizer) for racer in race.racers]
    return [*(k for kind in kinds for k in kind.__mro__[-3::-1]), Optimizer.step, minimize]


def readings(race: Race) -> dict[str, object]:
    found: dict[str, object] = {
        "Budget of steps": race.track.steps,
        "Lowest known loss": race.lowest,
        "Share of the way down that counts": 1 - (ARRIVED_NOISILY if race.track.noisy else ARRIVED),
        "Limit of gradient descent's learning rate": race.track.rate_limit,
        "Racers": len(race.racers),
        "Arrivals, by step": dict(Counter(racer.arrival for racer in race.standings)),
        "The others": dict(Counter(r.trace.status.value for r in race.racers if r.arrival is None)),
    }
    for racer in race.standings:
        trace = racer.trace
        found[racer.entry.name] = (
            f"learning rate {racer.optimizer.lr}, arrival {racer.arrival}, {trace.status.value} at "
            f"step {trace.steps}, loss {trace.losses[-1]}, weights {trace.weights[-1].tolist()}"
        )
    return found
