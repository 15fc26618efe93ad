"""Whether one column holds numbers, dates or text, and what was assumed to say so."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...checks import InputError
from ...wording import listed
from ..options import Kind, Settings
from ..wording import named, quoted
from . import marks
from .ambiguity import Readings
from .dates import HAS_ZONE, USUAL_FIRST_YEAR, first_year, is_date, read_dates, read_serials
from .grid import Cells, Grid, Mask, mask, matches
from .numbers import is_number, narrow, read_numbers, read_plain, units

EXACT_INTEGERS = 2**53
DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|datetime|timestamp|datum|fecha))(?![a-z])|[a-z]Date$")


@dataclass
class Column:
    """A column whose kind is known. Its remarks have <> in place of its name."""

    name: str
    kind: Kind
    cells: Cells
    readings: Readings | None = None
    remarks: list[str] = field(default_factory=list)
    literal_marks: bool = False
    first_year: int | None = None
    percent_signs: bool = False


def read_column(name: str, cells: Cells, kind: Kind | None, hint: Settings, grid: Grid) -> Column:
    """Read the cells as `kind`, or as the kind that nearly all of them are."""
    if cells.type != pa.string():
        values = np.asarray(cells.cast(pa.float64(), safe=False))
        exact = pa.types.is_floating(cells.type) or not (abs(values) >= EXACT_INTEGERS).any()
        if kind in (None, "number") and (exact or kind):
            infinite = np.isinf(values)
            remarks = ["Read infinite values as missing in <>."] if infinite.any() else []
            return Column(
                name, "number", cells, Readings.certain(np.where(infinite, np.nan, values)), remarks
            )
        cells = cells.cast(pa.string()).fill_null("")
    column = None
    if kind in (None, "number") and (plain := read_plain(cells)):
        column = Column(name, "number", cells, plain)
    else:
        cells = pc.utf8_trim_whitespace(cells)
        if kind != "text":
            plainer = narrow(cells)
            likely = _likely_kind(plainer)
            if kind == "date" and likely == "number":
                column = _as_dates(_read_values(name, plainer, "number", False, hint, grid))
            if not column and (wanted := kind or likely):
                column = _read_values(name, plainer, wanted, kind is not None, hint, grid)
    if column and column.kind == "number" and kind is None:
        if DATE_NAME.search(name) and (dates := _as_dates(column)):
            return dates
        if why := _why_codes(column):
            column = Column(name, "text", cells, remarks=[why])
    if column and column.kind != "text":
        return column
    literal = name in hint["literal_marks"] if "literal_marks" in hint else None
    return _read_text(name, cells, literal, column.remarks if column else [])


def _likely_kind(cells: Cells) -> Kind | None:
    """What a few of the filled cells look like, so that plain words are never parsed."""
    filled = np.flatnonzero(~marks.marks_among_values(cells))
    if len(filled) == 0:
        return "number" if marks.marks_among_text(cells, literal=False).all() else None
    sample = cells.take(filled[:: 1 + len(filled) // 40]).to_pylist()
    if 2 * sum(map(is_date, sample)) >= len(sample):
        return "date"
    return "number" if 2 * sum(map(is_number, sample)) >= len(sample) else None


def _read_values(
    name: str, cells: Cells, kind: Kind, requested: bool, hint: Settings, grid: Grid
) -> Column:
    missing = marks.marks_among_values(cells)
    filled = pc.if_else(missing, None, cells) if missing.any() else cells
    column = Column(name, kind, filled, remarks=_missing_remarks(cells, missing))
    plain = read_plain(filled) if kind == "number" else None
    if kind == "date" and (found := first_year(filled)):
        earlier = hint.get("first_years", {name: USUAL_FIRST_YEAR} if hint else {})
        column.first_year = earlier.get(name, found)
    column.readings = readings = (
        read_dates(filled, requested, column.first_year)
        if kind == "date"
        else plain or read_numbers(filled)
    )

    count = len(cells) - int(missing.sum())
    strays = np.flatnonzero(readings.unread() & ~missing)
    if len(strays):
        distinct = pc.unique(cells.take(strays))
        words = named(distinct[:3].to_pylist())
        which = f"{words} on {grid.where(strays)}"
        if requested and len(strays) == count and count >= 5:
            raise InputError(
                f"Column {quoted(name)} should hold {kind}s, but it has none: see {which}. "
                "Mend the cells, or have the column read as text."
            )
        many = len(strays) > max(count // 20, count >= 5)
        # A word or two among many different values, such as "pending", stands for missing.
        stands_in = len(distinct) <= 3 and 2 * len(strays) <= count and len(pc.unique(filled)) > 20
        # 1,2,4 is no slip of the pen: it shows that the 1,2 beside it is a list too.
        lists = matches(cells.take(strays), r"^\d+(?:[.,] ?\d+){2,}$").sum()
        contrary = lists > 1 and 100 * lists > matches(cells, "[.,]").sum()
        if (contrary or (many and not stands_in)) and not requested:
            remark = f"Kept <> as text, since not all cells are {kind}s: see {which}."
            return Column(name, "text", cells, remarks=[remark] * (2 * len(strays) <= count))
        column.remarks.append(f"In <>, cells that are not {kind}s became missing: {which}.")

    if kind == "date":
        column.remarks.append("Read <> as dates.")
        if matches(filled, HAS_ZONE).any():
            column.remarks.append("Converted the times in <> to UTC.")
        if first := column.first_year:
            column.remarks.append(f"Took the two-digit years in <> as {first} to {first + 99}.")
    elif plain is None:
        signs = units(filled.filter(~readings.unread()) if len(strays) else filled)
        if not requested and (mixed := _mixed_units(filled, signs, readings)):
            remark = f"Kept <> as text, since it mixes {mixed}."
            return Column(name, "text", cells, remarks=[remark])
        column.percent_signs = "%" in signs
        dropped = f", without the {listed(signs)} sign" if signs else ""
        if signs or not len(strays):
            column.remarks.append(f"Read <> as numbers{dropped}.")
    if count == 0:
        column.remarks = ["Found no values in <>."]
    return column


def _mixed_units(cells: Cells, signs: list[str], readings: Readings) -> str | None:
    if signs == ["%"]:
        bare = abs(readings.by(".")[~mask(pc.match_substring(cells, "%"))])
        fractions = (bare > 0).any() and not (bare > 1).any()
        return "percentages and fractions" if fractions else None
    return listed(signs) if len(signs) > 1 else None


def _as_dates(column: Column) -> Column | None:
    """A column of numbers as dates, if all are written like 20240131 or like Excel's 45322."""
    if column.readings is None:
        return None
    numbers = column.readings.by(".")
    if dates := read_serials(numbers):
        remark = "Read <> as dates, counted in days as spreadsheets do."
        return Column(column.name, "date", column.cells, dates, [*column.remarks, remark])
    if np.isnan(numbers).all() or (numbers < 1e7).any():
        return None
    dates = read_dates(column.cells, requested=True)
    if (dates.unread() != np.isnan(numbers)).any():
        return None
    return Column(column.name, "date", column.cells, dates, [*column.remarks, "Read <> as dates."])


def _why_codes(column: Column) -> str | None:
    """Why whole numbers should stay text: as numbers they would lose zeros or digits."""
    assert column.readings
    values = column.readings.by(".")
    if column.readings.proven or (np.floor(values[:20]) < values[:20]).any():
        return None
    padded = column.cells.filter(pc.starts_with(column.cells, "0"))
    if matches(padded, r"^0\d+$").any():
        return "Kept <> as text, since codes with leading zeros are not quantities."
    long = abs(values) >= EXACT_INTEGERS
    if long.any() and matches(column.cells.filter(long), r"^\d+$").all():
        return "Kept <> as text, since its whole numbers are too long to hold exactly."
    return None


def _read_text(name: str, cells: Cells, literal: bool | None, remarks: list[str]) -> Column:
    if literal is None:
        literal = marks.takes_marks_literally(cells)
    missing = marks.marks_among_text(cells, literal)
    remarks = remarks + _missing_remarks(cells, missing)
    if literal and mask(pc.equal(cells, "NA")).any():
        remarks.append('Kept "NA" in <> as a code like the others there, not as missing.')
    cells = pc.if_else(missing, None, cells) if missing.any() else cells
    return Column(name, "text", cells, remarks=remarks, literal_marks=literal)


def _missing_remarks(cells: Cells, missing: Mask) -> list[str]:
    found = pc.unique(cells.filter(missing)).to_pylist() if missing.any() else []
    words = sorted(filter(None, found))
    return [f"Read {named(words)} as missing in <>."] if words else []
