"""Dates written as text: 2024-01-31T08:00Z, 31/01/2024, Jan 31, 2024 8:00 PM."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...checks import Array
from .ambiguity import Readings
from .grid import Cells, matches

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    "(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)[.]?"
)
WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|[.])?"
YEAR = r"(?P<year>\d{4}|\d\d)"
ZONE = r"z|utc|gmt|(?:utc|gmt)?(?P<east>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?"
TIME = (
    r"(?:(?:t|,? +| at )(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.]\d+)?))?"
    f"(?:[ \u202f]?(?P<half>[ap])[.]?m[.]?)? ?(?:{ZONE})?)?"
)
# `one` and `two` are the day and the month, in an order still to be settled.
FORMS = [
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){TIME}",
    rf"(?P<one>\d\d?)[-/](?P<two>\d\d?)[-/]{YEAR}{TIME}",
    rf"(?P<one>\d\d?)[.] ?(?P<two>\d\d?)[.] ?(?P<year>\d{{4}}){TIME}",
    rf"(?P<one>\d\d)[.](?P<two>\d\d)[.](?P<year>\d\d){TIME}",
    rf"{WEEKDAY}{DAY}[-/ ]?{MONTH},?[-/ ]?{YEAR}{TIME}",
    rf"{WEEKDAY}{MONTH}[-/ ]{DAY},?[-/ ]{YEAR}{TIME}",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
    rf"{MONTH}[- ](?P<year>\d{{4}})",
]
ON_REQUEST = [r"(?P<year>\d{4})(?:(?P<month>\d\d)(?P<day>\d\d)?)?"]
"""20240131, 202401 and 2024 are numbers, unless the column is said to hold dates."""
DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", form) for form in FORMS), re.IGNORECASE)
HAS_ZONE = r"(?i):\d\d(?:[.]\d+)? ?(?:[ap]m ?)?(?:z|utc|gmt|[-+]\d\d)"
SHORT_YEAR = r"(?i)^(?:\d\d?[-/. ]?(?:\d\d?|[a-z]+)|[a-z]+ \d\d?,?)[-/. ](?P<yy>\d\d)(?:$|[ ,])"
USUAL_FIRST_YEAR = 1969
NOT_A_TIME = np.datetime64("NaT", "us")


def is_date(cell: str) -> bool:
    return DATE.fullmatch(cell) is not None


def first_year(cells: Cells) -> int | None:
    """Where the hundred years begin that keep a column's two-digit years closest together."""
    if not matches(cells[:1000], SHORT_YEAR).any():
        return None
    found = pc.extract_regex(pc.unique(cells), SHORT_YEAR).drop_null()
    years = np.unique(found.field("yy").cast(pa.int64()))
    gaps = np.diff(years, append=years[0] + 100)
    middle = years[gaps.argmax()] - (100 - gaps.max()) // 2
    return int(1945 + (middle - 1945) % 100 - 50)


def read_dates(cells: Cells, requested: bool, first_year: int | None = None) -> Readings:
    """The dates of a column with the day first and with the month first, in UTC if zoned."""
    for iso in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            cells[:20].cast(iso)
            return Readings.certain(np.asarray(cells.cast(iso)))
        except pa.ArrowInvalid:
            continue
    distinct = pc.unique(cells)
    text = pc.utf8_lower(distinct)
    values = {day_first: np.full(len(text), NOT_A_TIME) for day_first in (True, False)}
    left = np.arange(len(text))
    for form in FORMS + ON_REQUEST * requested:
        fits = matches(text.take(left), f"^{form}$")
        if fits.any():
            found = pc.extract_regex(text.take(left[fits]), f"^{form}$")
            parts = dict(zip(found.type.names, found.flatten(), strict=True))
            for day_first, moments in values.items():
                moments[left[fits]] = _assemble(parts, day_first, first_year or USUAL_FIRST_YEAR)
            left = left[~fits]
    back = np.asarray(pc.index_in(cells, distinct))
    return Readings.compare({day_first: moments[back] for day_first, moments in values.items()})


def read_serials(days: Array) -> Readings | None:
    """Dates from a spreadsheet's count of days, if they all lie between 1927 and 2119."""
    if np.isnan(days).all() or (days < 10_000).any() or (days > 80_000).any():
        return None
    seconds = (86_400 * days).round().astype("timedelta64[s]")
    return Readings.certain(np.datetime64("1899-12-30", "us") + seconds)


def _assemble(parts: dict[str, Cells], day_first: bool, first_year: int) -> NDArray[Any]:
    """Moments from their written parts, with NaT for the likes of 30 February."""
    count = len(parts["year"])

    def number(name: str, default: float = 0) -> Array:
        if name not in parts:
            return np.full(count, float(default))
        text = pc.if_else(pc.equal(parts[name], ""), str(default), parts[name])
        return np.asarray(text.cast(pa.float64()))

    def equals(name: str, word: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(parts[name], word)) if name in parts else np.zeros(count, bool)

    year, month, day = number("year"), number("month", 1), number("day", 1)
    year = np.where(year < 100, first_year + (year - first_year) % 100, year)
    if "name" in parts:
        short = pc.utf8_slice_codeunits(parts["name"], 0, 3)
        month = np.asarray(pc.index_in(short, pa.array(MONTHS))) + 1.0
    if "one" in parts:
        day, month = map(number, ("one", "two") if day_first else ("two", "one"))
    hour, minute, second = number("hour"), number("minute"), number("second")
    am, pm = equals("half", "a"), equals("half", "p")
    hour = np.where(am | pm, hour % 12 + 12 * pm, hour)
    offset = np.where(equals("east", "-"), -1, 1) * (
        60 * number("zone_hour") + number("zone_minute")
    )

    months = (12 * (year - 1970) + month - 1).astype(int).astype("datetime64[M]")
    days = months + (day - 1).astype(int).astype("timedelta64[D]")
    valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    valid &= (hour <= 24) & (minute < 60) & (second < 61)
    seconds = 3600 * hour + 60 * (minute - offset) + second
    moments = days + (1e6 * seconds).round().astype(int).astype("timedelta64[us]")
    return np.where(valid, moments, NOT_A_TIME)
