"""Phrases that the views of the descent page share."""

from core import Status
from core.experiments.descent.steps import Walk
from pages._ui.text import count, number, place


def height(value: float) -> str:
    return number(round(value, 9), 4)


def ending(walk: Walk) -> str:
    """How the run ended, in a sentence."""
    trace, rate = walk.trace, number(walk.settings.rate)
    steps = count(trace.steps, "step")
    where = f"**{place(trace.weights[-1])}**, where f\u00a0=\u00a0{height(trace.losses[-1])}"
    if trace.status is Status.CONVERGED:
        swung = ", overshooting on the way" if walk.swings else ""
        return f"**Converged** after {steps}{swung}: the slope has all but gone at {where}."
    if trace.status is Status.STALLED:
        return (
            f"**Stalled** at {where}: the steps are tiny, but nothing shows that this is the "
            f"{goal(walk)}."
        )
    if trace.status is Status.DIVERGED:
        cause = f"the rate {rate} overshoots by more and more"
        if walk.left_domain:
            cause = "the next step lands where f has no value"
        elif walk.gain > 0 and not walk.swings:
            cause = (
                f"f keeps {'rising' if walk.settings.ascent else 'falling'}, with no {goal(walk)} "
                "in sight"
            )
        return f"**Diverged** after {steps}: {cause}."
    if walk.swings:
        return (
            f"**Still bouncing** after {steps}: at the rate {rate} it keeps overshooting. It is "
            f"now at {where}."
        )
    return f"**Still on its way** after {steps} at the rate {rate}. It has reached {where}."


def goal(walk: Walk) -> str:
    return "top" if walk.settings.ascent else "bottom"


def short(latex: str) -> str:
    """A derivative in LaTeX, unless it is too long to read."""
    return latex if len(latex) < 600 else r"\dots"
