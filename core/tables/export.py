"""Results on their way out: CSV text that is safe to open, and files never left half written."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

if TYPE_CHECKING:
    import pandas as pd

_CELLS_AT_ONCE = 200_000
_FORMULA = r"\s*[=+\-@]|[\t\r]"
# A signed number or a lone sign computes nothing.
_HARMLESS = r"[+\-]([$€£]?[\d.,' ]*\d([eE][+\-]?\d+)? ?[%$€£]?)?"


def csv_text(frame: "pd.DataFrame") -> str:
    """`frame` as CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    >>> import pandas as pd
    >>> print(csv_text(pd.DataFrame({"@name": ["=1+1", "-1"], "x": [-2.5, None]})), end="")
    '@name,x
    '=1+1,-2.5
    -1,
    """
    return b"".join(csv_pieces(frame)).decode()


def csv_pieces(frame: "pd.DataFrame", decimal: str = ".") -> Iterator[bytes]:
    """The same in UTF-8, a piece at a time, so that a large table is not held again as text.

    Decimal commas go with semicolons, as spreadsheets expect.
    """
    import pandas as pd
    import pyarrow as pa  # Writes numbers ten times faster than pandas does.
    from pyarrow.csv import WriteOptions, write_csv

    names, header = list(_as_text(pd.Series(frame.columns))), io.StringIO()
    separator = ";" if decimal == "," else ","
    quote_all = re.search(
        "[,;\t\r]".replace(separator, ""), "".join(names)
    )  # Some spreadsheets split at any of these.
    quoting: Final = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(header, delimiter=separator, lineterminator="\n", quoting=quoting).writerow(names)
    yield header.getvalue().encode()

    columns = [c if c.dtype.kind in "iuf" else _as_text(c) for _, c in frame.items()]
    special = '[;"\t\r\n]' + ("|,[^0-9]" if decimal == "," else "|,")
    quotes = any(c.str.contains(special).any() for c in columns if c.dtype.kind not in "iuf")
    if decimal == ",":
        columns = [
            c.astype("str").str.replace(".", ",") if c.dtype.kind == "f" else c for c in columns
        ]
    style: Final = "needed" if quotes else "none"
    options = WriteOptions(include_header=False, delimiter=separator, quoting_style=style)
    table = pa.Table.from_arrays([pa.array(cells) for cells in columns], names)
    for batch in table.to_batches(max_chunksize=1 + _CELLS_AT_ONCE // len(names)):
        piece = io.BytesIO()
        write_csv(batch, piece, options)
        yield piece.getvalue()


def _as_text(cells: "pd.Series[Any]") -> "pd.Series[str]":
    text = cells.astype("str")
    risky = text.str.match(_FORMULA) & ~text.str.fullmatch(_HARMLESS)
    return text.mask(risky, "'" + text) if risky.any() else text


def write_atomically(contents: Mapping[Path, bytes]) -> None:
    """Replace files once all are written, so that a full disk leaves the old ones as they were."""
    drafts = {path: path.resolve().with_name(f".{secrets.token_hex(8)}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            with draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
