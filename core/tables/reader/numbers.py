"""Numbers written as text: 1,234.5 and 1.234,5, $12, 45 %, (300), 12,34,567."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...checks import Array
from .ambiguity import Readings
from .grid import Cells, mask, matches
from .unpacker import LIKE_THOUSANDS

# The patterns serve both Python's `re` and Arrow's RE2.
SPACE = " \u00a0\u202f\u2009"
GROUPING = SPACE + "'’"
CURRENCY = (
    "(?:US|AU|CA|NZ|HK|[RAC])?[$]|[€£¥₹₩₽₺₪₫₱฿¢]"
    "|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr[.]?|zł|Kč|Rs[.]?"
)
UNIT = f"{CURRENCY}|%"
MINUS = "-−–"
FLAGS = "*†‡#"  # They point to a footnote, such as "estimated".


def _pattern(decimal: str, thousands: str) -> str:
    grouped = (
        f"[1-9][0-9]{{0,2}}(?:(?:[{thousands}][0-9]{{3}})+|(?:[{GROUPING}][0-9]{{3}})+)"
        f"|[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"  # Lakhs and crores.
    )
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    digits += "(?:[eE][-+]?[0-9]+)?"
    gap, sign = f"[{SPACE}]*", f"[{MINUS}+]"
    before, after = f"(?:(?:{UNIT}){gap})?", f"(?:{gap}(?:{UNIT}))?"
    signed = f"(?:{sign}{gap}{before}|{before}{sign}?){digits}{after}"
    accounting = f"{before}(?:[(]{before}{digits}{after}[)]|{digits}-){after}"
    return f"^'?(?:{signed}|{accounting})[{FLAGS}]*$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
NUMBER = re.compile("|".join(PATTERNS.values()))
PLAIN = re.compile(r"[-+.,0-9e]+", re.IGNORECASE)
PROVES_DECIMAL = re.compile(r"[.,](?![0-9]{3}$)|^[-+]?(0|[0-9]{4,})?[.,]")
ROUND_DIGITS = "".join(sorted(set(UNIT + SPACE + MINUS + FLAGS + "+'") - set(".")))


def is_number(cell: str) -> bool:
    return NUMBER.match(cell.strip()) is not None


def narrow(cells: Cells) -> Cells:
    """The cells with the full-width digits of East Asian keyboards made plain."""
    if pc.all(pc.string_is_ascii(cells)).as_py() or not (wide := matches(cells, "[０-９]")).any():
        return cells
    return pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells)


def read_plain(cells: Cells) -> Readings | None:
    """The numbers of a column that holds nothing but -12.5, 3e8 and the like, or else -12,5."""
    head = [cell for cell in cells[:20].to_pylist() if cell is not None]
    if not all(map(PLAIN.fullmatch, head)):  # A failing cast is slow, so a few cells go first.
        return None
    decimal, other = ".", ","
    if any("," in cell for cell in head):
        if mask(pc.match_substring(cells, ".")).any():
            return None
        decimal, other, cells = ",", ".", pc.replace_substring(cells, ",", ".")
    try:
        values = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if np.isinf(values).any():
        return None
    if any(map(PROVES_DECIMAL.search, head)):
        return Readings.certain(values, decimal)
    marked = mask(pc.match_substring(cells, "."))
    if not marked.any():
        return Readings.certain(values)
    if not matches(cells.filter(marked), LIKE_THOUSANDS.pattern).all():
        return Readings.certain(values, decimal)
    grouped = values.copy()
    grouped[marked] = (1000 * values[marked]).round()
    return Readings.compare({decimal: values, other: grouped})


def read_numbers(cells: Cells) -> Readings:
    """The numbers of any column, with a decimal point and with a decimal comma."""
    fits = {decimal: matches(cells, pattern) for decimal, pattern in PATTERNS.items()}
    present = characters(cells)
    if present & set("rs"):
        cells = pc.replace_substring_regex(cells, "kr[.]|Rs[.]", "")
    digits = pc.utf8_trim(cells, ROUND_DIGITS)
    for character in present & set(GROUPING):
        digits = pc.replace_substring(digits, character, "")
    negative = np.zeros(len(cells), bool)
    if present & set(MINUS + "("):
        negative = matches(cells, f"^[^0-9]*[{MINUS}(]|[0-9.,]-")

    def values(decimal: str, thousands: str) -> Array:
        numbers = np.full(len(cells), np.nan)
        text = digits.filter(fits[decimal])
        if thousands in present:
            text = pc.replace_substring(text, thousands, "")
        if decimal == ",":
            text = pc.replace_substring(text, ",", ".")
        numbers[fits[decimal]] = text.cast(pa.float64())
        numbers[negative] *= -1
        return np.where(np.isinf(numbers), np.nan, numbers)

    return Readings.compare({".": values(".", ","), ",": values(",", ".")})


def characters(cells: Cells) -> set[str]:
    """At least the characters in a column, so that no pass is spent on one that is absent."""
    seen = np.zeros(256, bool)
    for chunk in cells.chunks:
        seen[np.frombuffer(chunk.buffers()[2] or b"", np.uint8)] = True
    wanted = set(UNIT + GROUPING + MINUS + ".,")
    return {character for character in wanted if seen[list(character.encode())].all()}


def units(cells: Cells) -> list[str]:
    """The currency and percent signs in a column of numbers."""
    bare = pc.unique(pc.utf8_trim(cells, f"0123456789.,()+{MINUS}{GROUPING}")).to_pylist()
    return sorted({unit for text in bare if text for unit in re.findall(UNIT, text)})
