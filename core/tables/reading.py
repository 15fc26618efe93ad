"""Read a table as people save it."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

import chardet
import clevercsv
import pandas as pd

from .options import Header, Kind, Limits, Settings

DEFAULT_LIMITS = Limits()


def read_table(
    source: str | os.PathLike[str] | bytes,
    *,
    name: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: Header = "auto",
    sheet: str | None = None,
    day_first: bool | None = None,
    kinds: Mapping[str, Kind] | None = None,
    hint: Settings | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> pd.DataFrame:
    """Read a delimited text file, a workbook or a Parquet file, from a path or from its bytes."""
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    kinds = kinds or {}
    texts = {column: "str" for column, kind in kinds.items() if kind == "text"}
    row = 1 if header == "auto" else header
    skip = None if row is None else row - 1
    if data.startswith(b"PK\x03\x04"):
        table = pd.read_excel(io.BytesIO(data), sheet or 0, header=skip, engine="calamine")
    elif data.startswith(b"PAR1"):
        table = pd.read_parquet(io.BytesIO(data))
    else:
        encoding = (
            encoding or chardet.detect(data, include_encodings=["utf-8", "cp1252"])["encoding"]
        )
        text = data.decode(encoding or "utf-8")
        dialect = clevercsv.Detector().detect("\n".join(text.split("\n", 50)[:50]))
        separator = separator or dialect.delimiter or ","
        table = pd.read_csv(
            io.StringIO(text),
            sep=separator,
            decimal=decimal or ".",
            header=skip,
            dtype=texts,
            na_values=["?", "-"],
            low_memory=False,
        )
    limits.check_shape(*table.shape)
    table.columns = table.columns.map(str)
    table.attrs["notes"] = []
    table.attrs["settings"] = Settings(
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header=row,
        sheet=sheet,
        sheets=[],
        day_first=day_first,
    )
    return table
