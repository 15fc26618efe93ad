"""Numbers and lists of names, written the same way in every sentence and on every chart."""

from collections.abc import Sequence

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def scientific(value: float, digits: int) -> tuple[str, int | None]:
    """The digits, and a power of ten if the number is too large or small to go without."""
    rounded = float(f"{value:.{digits}g}") + 0.0  # Adding 0 turns −0 into 0.
    if 10**digits <= abs(rounded) < 1e6:
        return f"{value:,.0f}", None
    mantissa, _, exponent = f"{rounded:.{digits}g}".partition("e")
    return mantissa, int(exponent) if exponent else None


def number(value: float, digits: int = 3) -> str:
    """A number for a page or a chart.

    >>> number(0.012345), number(-1234.5), number(1.2e-7)
    ('0.0123', '−1,234', '1.2×10⁻⁷')
    """
    mantissa, exponent = scientific(value, digits)
    if exponent is not None:
        factor = "" if mantissa == "1" else f"{mantissa}×"
        mantissa = f"{factor}10{str(exponent).translate(_SUPERSCRIPT)}"
    return mantissa.replace("-", "−").replace("inf", "∞")


def figure(value: float) -> str:
    """A number for a terminal: three digits in ASCII, with no exponent where people write none.

    >>> figure(12345.678), figure(0.0123456), figure(-0.0)
    ('12,346', '0.0123', '0')
    """
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def percent(share: float) -> str:
    """Whole percent, but never 0% of some, or 100% of not all.

    >>> percent(0), percent(0.002), percent(0.25), percent(0.999)
    ('0%', 'under 1%', '25%', 'over 99%')
    """
    text = f"{share:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(text, text) if 0 < share < 1 else text


def count(n: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "step"), count(1000, "step"), count(2, "class", "classes")
    ('1 step', '1,000 steps', '2 classes')
    """
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def shortened(names: Sequence[str], longest: int = 24) -> list[str]:
    """Each name on one short line. Names that differ keep the part in which they do.

    >>> shortened(["satisfaction with the food", "satisfaction with the room", "age"], 16)
    ['satis…h the food', 'satis…h the room', 'age']
    """
    lines = [" ".join(name.split()) for name in names]

    def cut(line: str) -> str:
        if len(line) <= longest:
            return line
        shared = max((_agreement(line, other) for other in lines if other != line), default=0)
        if shared > longest - 4:
            head = longest // 3
            start = min(shared - 2, len(line) - (longest - head - 1))
            line = f"{line[:head]}…{line[start:]}"
        return line if len(line) <= longest else line[: longest - 1] + "…"

    short = [cut(line) for line in lines]
    name_of = dict(zip(short, names, strict=True))
    alike = {label for label, name in zip(short, names, strict=True) if name_of[label] != name}
    return [f"{label} ({i})" if label in alike else label for i, label in enumerate(short, 1)]


def _agreement(a: str, b: str) -> int:
    """How many characters two different texts share at their start."""
    return next((i for i in range(len(a)) if a[i] != b[i : i + 1]), len(a))
