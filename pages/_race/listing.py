"""What "Show the code" prints for a race."""

from typing import Any

from core import Formula, LinearModel, Optimizer, Surface, minimize
from core.experiments.race.race import TOL, Race


def sources(race: Race) -> list[Any]:
    kinds = [type(racer.optimizer) for racer in race.racers]
    return [*(k for kind in kinds for k in kind.__mro__[-3::-1]), Optimizer.step, minimize]


def script(race: Race) -> str:
    """Plain calls to `minimize` that give the same traces."""
    track = race.track
    used: list[type] = [
        type(track.regularizer),
        type(track.schedule),
        *(type(r.optimizer) for r in race.racers),
    ]
    if isinstance(track.ground, Surface):
        used.append(Formula)
        setup = f"\nobjective = {track.objective!r}\nstart = {track.start.tolist()}"
    else:
        used.append(LinearModel)
        setup = (
            f"from core.datasets import load\n\ntable = {track.ground!r}\n"
            "objective = LinearModel(table.standardized(), table.target(), table.loss)\n"
            "start = [0.0] * objective.size"
        )
    racers = "".join(f"    {r.entry.name!r}: {r.optimizer!r},\n" for r in race.racers)
    return f"""\
from core import {", ".join(sorted({kind.__name__ for kind in used}))}, minimize
{setup}
racers = {{
{racers}}}
traces = {{
    name: minimize(
        objective, start, optimizer, {track.regularizer!r}, steps={track.steps}, tol={TOL},
        schedule={track.schedule!r}, batch_size={track.batch_size}, seed={track.seed},
    )
    for name, optimizer in racers.items()
}}
for name, trace in traces.items():
    print(name, trace.status.value, trace.steps, trace.losses[-1])
"""
