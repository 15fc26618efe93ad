"""Which row names the columns, and what their names are."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from statistics import median_high

from ...wording import listed
from ..wording import quoted
from .dates import is_date
from .marks import is_mark
from .numbers import is_number

Row = list[str]


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def value_columns(rows: list[Row]) -> list[int]:
    """The columns in which most of these rows have a number or a date."""
    columns = [[cell for cell in cells if not is_mark(cell)] for cells in zip(*rows, strict=True)]
    return [j for j, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]


def words(row: Row, columns: list[int]) -> int:
    """How many of a row's cells are words, in columns where values belong."""
    return sum(not is_value(row[j]) and not is_mark(row[j]) for j in columns)


def find_header(rows: list[Row], known: Collection[str]) -> tuple[int, bool]:
    """The row at which the table starts, and whether it is a header. Blank rows count as rows."""
    used = [i for i, row in enumerate(rows) if any(row)]
    counts = [filled(rows[i]) for i in used]
    usual = max(median_high(counts), min(counts[-3:]))  # Titles may outnumber a short table's rows.
    wide = [i for i in used if 2 * filled(rows[i]) > usual or _is_corner(rows[i], usual)]
    values = value_columns([rows[i] for i in wide[len(wide) // 2 :][:12]])
    if not values:
        return _header_of_text(rows, wide, known)

    def is_labels(i: int) -> bool:
        below = [rows[k] for k in wide if k > i][:5]
        named = len(known) > 1 and 2 * sum(cell in known for cell in rows[i]) > filled(rows[i])
        indexed = [row[0] for row in [rows[i], *below[:2]]] in (["", "0", "1"], ["", "1", "2"])
        indexed = indexed and not any(map(is_value, rows[i]))
        return words(rows[i], values) > 0 or named or indexed or _is_series(rows[i], below)

    # The header is the fullest of the rows above the first row of data. Lines such as "Year, 2024"
    # can pass for data, so a blank row with a header under it starts the search again.
    start = wide[0]
    if not (is_labels(start) and filled(rows[start]) >= usual):
        fresh = (i for i in wide[1:20] if not any(rows[i - 1]) and filled(rows[i]) >= usual)
        start = next((i for i in fresh if words(rows[i], values) == len(values)), start)
    above: list[int] = []
    for i in (i for i in wide if i >= start):
        if is_labels(i):
            above.append(i)
        elif above or filled(rows[i]) >= usual:
            break
    if not above:
        return next(i for i in used if i == wide[0] or is_value(rows[i][0])), False

    def merit(i: int) -> tuple[int, bool, int]:
        # A row of units comes after the header, and a row of merged groups has repeats or gaps.
        distinct = len(set(rows[i]) - {""}) + _is_corner(rows[i], usual)
        return distinct, i > 0 and not any(rows[i - 1]), -i

    return max(above, key=merit), True


def _is_corner(row: Row, usual: int) -> bool:
    """Whether a row is full but for its first cell, like a header over row names."""
    return not row[0] and filled(row) == usual - 1


def _header_of_text(rows: list[Row], wide: list[int], known: Collection[str]) -> tuple[int, bool]:
    """Without numbers to go by, the first full row is the header, unless its cells recur."""
    most = max(filled(rows[i]) for i in wide)
    start = next(i for i in wide if filled(rows[i]) == most or _is_corner(rows[i], most))
    if most - filled(rows[wide[0]]) == 1 and filled(rows[wide[0]]) > 1:
        start = wide[0]
    header = rows[start]
    below = [row for row in rows[start + 1 :] if row != header or filled(row) == 1]
    recurs = sum(any(row[j] == cell for row in below) for j, cell in enumerate(header) if cell)
    return start, 2 * recurs <= filled(header) or any(cell in known for cell in header)


def _is_series(row: Row, below: list[Row]) -> bool:
    """Whether a row counts along as 2021, 2022 or 0, 1, 2 do, and the rows below it do not."""

    def counts_along(cells: Row) -> bool:
        numbers = [float(cell) for cell in cells if re.fullmatch(r"\d{1,9}([.]\d+)?", cell)]
        steps = {round(b - a, 6) for a, b in pairwise(numbers)}
        if not numbers or len(numbers) < sum(map(is_number, cells)):
            return False
        if all(1800 <= number <= 2100 and number.is_integer() for number in numbers):
            return len({step > 0 for step in steps}) <= 1 and 0 not in steps
        return len(steps) == 1 and min(steps) > 0 and (len(numbers) > 4 or numbers[:2] == [0, 1])

    if not below or (len(below) < 2 and sum(map(is_value, row)) < 2) or len(row) < 2:
        return False
    if any(is_date(cell) and all(is_number(r[j]) for r in below) for j, cell in enumerate(row)):
        return True
    return counts_along(row) and not any(
        counts_along(other) or _same_style(row, other) for other in below
    )


def _same_style(row: Row, other: Row) -> bool:
    """Whether two rows could both be data: they have whole numbers of the same lengths."""
    pairs = [(a, b) for a, b in zip(row, other, strict=True) if is_number(a)]
    years = all(len(a) == 4 for a, _ in pairs)
    return all(b.isdigit() and (not years or b[:2] in ("18", "19", "20")) for _, b in pairs)


def unique_names(cells: Row, notes: list[str]) -> Row:
    """Names with single spaces, "column 3" for a blank one and "x (2)" for a repeat."""
    cells = [" ".join(cell.split()) for cell in cells]
    taken, seen = set(cells), Counter[str]()
    names, changed = [], []
    for j, cell in enumerate(cells, 1):
        name = stem = cell or f"column {j}"
        seen[stem] += 1
        if not cell or seen[stem] > 1:
            while name in taken:
                seen[stem] = max(seen[stem], 2)
                name = f"{stem} ({seen[stem]})"
                seen[stem] += name in taken
            taken.add(name)
            changed.append(quoted(name))
        names.append(name)
    if changed and any(cells):
        notes.append(f"Named the columns whose own were blank or repeated: {listed(changed, 5)}.")
    return names
