"""Results on their way out: CSV text that is safe to open, and files never left half written."""

import csv
import io
import os
import re
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_HARMLESS = r"[+\-](\d*\.?\d+([eE][+\-]?\d+)?)?"  # A signed number or a lone sign computes nothing.


def csv_text(frame: "pd.DataFrame") -> str:
    """`frame` as CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    >>> import pandas as pd
    >>> print(csv_text(pd.DataFrame({"@name": ["=1+1", "-1"], "x": [-2.5, None]})), end="")
    '@name,x
    '=1+1,-2.5
    -1,
    """
    import pyarrow as pa  # Writes numbers ten times faster than pandas does.
    from pyarrow.csv import WriteOptions, write_csv

    names, columns, needs_quotes = [], [], False
    for label, cells in frame.items():
        name = str(label)
        risky_name = re.match(_FORMULA, name) and not re.fullmatch(_HARMLESS, name)
        names.append("'" + name if risky_name else name)
        if cells.dtype.kind not in "iuf":
            cells = cells.astype("str")
            risky = cells.str.match(_FORMULA) & ~cells.str.fullmatch(_HARMLESS)
            cells = cells.mask(risky, "'" + cells)
            needs_quotes |= bool(cells.str.contains('[,;"\t\r\n]').any())
        columns.append(pa.array(cells))
    header, body = io.StringIO(), io.BytesIO()
    quote_all = re.search("[;\t\r]", "".join(names))  # Some spreadsheets split at these too.
    writer = csv.writer(
        header, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerow(names)
    options = WriteOptions(include_header=False, quoting_style="needed" if needs_quotes else "none")
    write_csv(pa.Table.from_arrays(columns, names), body, options)
    return header.getvalue() + str(body.getbuffer(), "utf-8")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file as it was."""
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
