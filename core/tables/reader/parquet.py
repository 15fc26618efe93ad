"""From a Parquet file, whose columns have names and types already, to a grid of cells."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...checks import InputError
from ..options import Limits
from ..wording import quoted
from .grid import Cells, Grid


def read_parquet(data: bytes, limits: Limits, notes: list[str]) -> Grid:
    try:
        metadata = pq.read_metadata(pa.BufferReader(data))
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        # Repeated text stays packed in a dictionary until its full size is known.
        every = range(metadata.num_columns)
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=every).read()
        limits.check_unpacked(
            sum(_size(chunk) for cells in table.columns for chunk in cells.chunks)
        )
    except (pa.ArrowException, OSError):
        raise InputError("The Parquet file is damaged or cut short. Save it again.") from None
    names, columns = [], []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(_simplify(cells))
            names.append(name)
        except pa.ArrowException:
            notes.append(f"Left out {quoted(name)}, which holds neither numbers, dates nor text.")
    lines = np.arange(1, len(table) + 1)
    return Grid(pa.table(columns, names=names), lines, np.full(len(table), len(names)), "row")


def _size(chunk: Cells) -> int:
    if pa.types.is_dictionary(chunk.type) and chunk.type.value_type in (pa.string(), pa.binary()):
        return int(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0)
    return int(chunk.nbytes)


def _simplify(cells: Cells) -> Cells:
    """Floats and integers as they are, and anything else as text."""
    if pa.types.is_integer(cells.type):
        return cells
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    return cells.cast(pa.string()).fill_null("")
