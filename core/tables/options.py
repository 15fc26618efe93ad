"""What a caller can tell the table reader, and what the reader says that it understood."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, TypedDict

from ..checks import InputError

Kind: TypeAlias = Literal["number", "date", "text"]
Header: TypeAlias = int | Literal["auto"] | None


class Settings(TypedDict, total=False):
    """How a file was read, as plain JSON values. None stands for what did not apply."""

    encoding: str | None
    separator: str | None
    decimal: str | None
    header: int | None
    sheet: str | None
    sheets: list[str]
    day_first: bool | None


@dataclass(frozen=True)
class Limits:
    """The largest table that will be read. A workbook or a Parquet file also has an unpacked size."""

    file_bytes: int = 2_000_000_000
    unpacked_bytes: int = 2_000_000_000
    rows: int = 10_000_000
    columns: int = 20_000
    cells: int = 200_000_000

    def check_shape(self, rows: int, columns: int) -> None:
        for count, limit, unit in (
            (rows, self.rows, "rows"),
            (columns, self.columns, "columns"),
            (rows * columns, self.cells, "cells"),
        ):
            if count > limit:
                raise InputError(
                    f"The table has {count:,} {unit}, and the limit is {limit:,}. "
                    "Save a part of it, or raise the limit."
                )
