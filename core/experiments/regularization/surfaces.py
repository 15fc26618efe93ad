"""Losses of two weights whose lowest points lie away from 0, so that a penalty has work to do."""

from ...objectives.surfaces import Surface

LOSSES = {
    "Flat valley": Surface(
        "(x-1)^2",
        "The loss ignores w₂, so every point on the line w₁ = 1 is a minimum.",
        # At a round rate, even steps by sign(w₂) would happen to land on 0.
        start=(3, 2), centre=(1, 0.6), radius=2.3, pace=0.46,
    ),
    "Slanted valley": Surface(
        "(x + 2y - 3)^2/4",
        "Two features that say the same thing: any mix with w₁ + 2w₂ = 3 fits perfectly.",
        start=(3, 2), centre=(1, 0.6), radius=2.3, pace=0.5,
    ),
    "Tilted bowl": Surface(
        "(x-2)^2 + (x-2)(y-1)/2 + (y-1)^2/2",
        "Least squares with two related features. The loss alone is lowest at (2, 1).",
        start=(-0.5, 2.4), centre=(1, 0.6), radius=2.3, pace=0.5,
    ),
    "Two pits": Surface(
        "2 - exp(-3((x-0.6)^2 + (y+0.3)^2)) - 2exp(-1.5((x-2)^2 + (y-1.5)^2))",
        "Not convex: a deep pit far from 0, and a shallow one near it.",
        start=(2.8, 2.3), centre=(1, 0.6), radius=2.3, pace=0.5,
    ),
}  # fmt: skip
