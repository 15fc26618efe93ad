"""Phrases that the views of the descent page share."""

from core import Status
from core.experiments.descent.steps import Walk
from core.wording import count, number
from pages._ui.text import place


def height(value: float) -> str:
    return number(round(value, 9), 4)


def ending(walk: Walk) -> str:
    """How the run ended, in a sentence."""
    trace, rate = walk.trace, number(walk.settings.rate)
    steps = count(trace.steps, "step")
    where = f"**{place(trace.weights[-1])}**, where L\u00a0=\u00a0{height(trace.losses[-1])}"
    if trace.status is Status.CONVERGED:
        swung = ", overshooting on the way," if walk.swings else ""
        return f"**Converged** after {steps}{swung} at {where}."
    if trace.status is Status.STALLED:
        return (
            f"**Stalled** after {steps} at {where}: the steps are tiny, but nothing shows that "
            f"this is the {goal(walk)}."
        )
    if trace.status is Status.DIVERGED:
        cause = "the next step lands where the loss is too large to compute"
        if walk.left_domain:
            cause = "the next step lands where the loss has no value"
        elif walk.swings:
            cause = f"the learning rate {rate} overshoots by more and more"
        elif walk.gain > 0:
            way = "rising" if walk.settings.ascent else "falling"
            cause = f"the loss keeps {way}, and no {goal(walk)} was found"
        elif trace.steps:
            cause = f"the learning rate {rate} threw it far from the {goal(walk)}"
        return f"**Diverged** after {steps}: {cause}."
    return (
        f"After {steps} at the learning rate {rate} it **{unfinished(walk)}**, and ends at {where}."
    )


def unfinished(walk: Walk) -> str:
    """What a run is doing when its budget ends."""
    if not walk.swings:
        return "is still going"
    return {-1: "overshoots but is settling", 0: "keeps bouncing", 1: "swings ever wider"}[
        walk.trend
    ]


def goal(walk: Walk) -> str:
    return "maximum" if walk.settings.ascent else "minimum"
