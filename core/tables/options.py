"""What a caller can tell the table reader, and what the reader says that it understood."""

from dataclasses import dataclass, fields
from typing import Literal, TypeAlias, TypedDict

from ..checks import InputError, check_count

Kind: TypeAlias = Literal["number", "date", "text"]
Header: TypeAlias = int | Literal["auto"] | None


class Settings(TypedDict, total=False):
    """How a file was read, as plain JSON values. None stands for what did not apply."""

    encoding: str | None
    separator: str | None
    decimal: Literal[".", ","] | None
    header: int | None
    sheet: str | None
    sheets: list[str]
    day_first: bool | None
    literal_marks: list[str]
    """The text columns in which "NA" or "-" is a value, and not a mark for missing."""
    first_years: dict[str, int]
    """For each column of two-digit years, the first of the hundred years that they stand for."""
    percent_signs: list[str]
    """The columns of numbers that were written with %."""


@dataclass(frozen=True)
class Limits:
    """The largest table that will be read. Workbooks and Parquet files are stored packed."""

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 2_000_000_000
    rows: int = 10_000_000
    columns: int = 20_000
    cells: int = 200_000_000

    def __post_init__(self) -> None:
        for field in fields(self):
            check_count(field.name, getattr(self, field.name))

    def check_file(self, size: int) -> None:
        _check(size, self.file_bytes, "The file has more than {:,} bytes")

    def check_shape(self, rows: int, columns: int) -> None:
        _check(rows, self.rows, "The table has more than {:,} rows")
        _check(columns, self.columns, "The table has more than {:,} columns")
        _check(rows * columns, self.cells, "The table has more than {:,} cells")


def _check(size: int, limit: int, problem: str) -> None:
    if size > limit:
        raise InputError(f"{problem.format(limit)}, which is the limit. Save a part of it.")
