"""The functions that the lessons on descent offer: curves of x, and maps of x and y."""

from dataclasses import replace

from ...objectives.surfaces import SURFACES, Surface

CURVES = {
    "Parabola": Surface("(x-1)^2 + 1", start=(-2.0,), centre=(1.0,), radius=3.6),
    "Two valleys": Surface("x^4/4 - x^2 + x/2 + 2", start=(2.1,), centre=(0.0,), radius=2.4),
    "Waves": Surface("x^2/8 + sin(2x) + 1", start=(3.4,), centre=(0.0,), radius=5.0),
    "Hill": Surface("3exp(-x^2/2)", start=(-1.8,), centre=(0.0,)),
    "Terrace": Surface("x^4/4 + 2x^3/3 + x/20 + 2", start=(1.0,), centre=(-0.8,), radius=2.1),
    "Plateau": Surface("1 - exp(-x^2)", start=(2.8,), centre=(0.0,), radius=3.5),
    "Corner": Surface("|x|", start=(-2.1,), centre=(0.0,)),
}
MAPS = {
    "Bowl": replace(SURFACES["Bowl"], centre=(0.3, 0.6), radius=2.0),
    "Four wells": Surface(
        "(x^2 - 2)^2/4 + (y^2 - 2)^2/4 + x/3 + y/6", start=(0.4, 0.3), radius=2.2
    ),
    **{name: SURFACES[name] for name in ("Ravine", "Tilted ravine", "Saddle", "Flat valley")},
}
FUNCTIONS = CURVES | MAPS


def typed(text: str, variables: int, radius: float) -> Surface:
    """A surface for a formula about which nothing is known."""
    start = round(2 * radius / 3, 2), round(radius / 2, 2)
    return Surface(text, start=start[:variables], centre=(0.0,) * variables, radius=radius)
