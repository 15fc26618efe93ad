"""Predictions for a second table. Nothing here needs a solver, so it starts quickly."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..checks import Flags, InputError
from ..wording import count
from .export import csv_pieces
from .features import Encoding, Source, kind_of, level_positions, sources_of, words_of
from .model import Model
from .reader import read_table
from .roles import sizes_of
from .wording import named, nearest, quoted

OUTSIDE = "outside training range"


def predict_file(model: Model, source: str | Path | bytes, **reading: Any) -> pd.DataFrame:
    """Read a file's columns as the model's first file was read, and predict for each row.

    `reading` holds options of `read_table`.
    """
    names = {name: name for name in model.table_columns}
    if model.reading.get("header") is None and _is_numbered(model.table_columns):
        reading = {"header": None, **reading}
        if reading["header"] is None:
            names = _names_by_position(model, source, reading)
    known = model.kinds
    kinds = {here: known.get(name, "text") for here, name in names.items()}
    table = read_table(
        source,
        kinds=kinds,
        others_as_text=True,
        hint=model.reading,
        keep_blank_rows=True,
        **reading,
    )
    signed = {names.get(name) for name in table.attrs["settings"]["percent_signs"]}
    return predict_table(model, _rescale_percentages(model, table.rename(columns=names), signed))


def predictions_csv(
    model: Model, source: str | Path | bytes, **reading: Any
) -> tuple[list[bytes], list[str], int]:
    """Pieces of a CSV file with the cells and decimal mark of `source`; the notes; the rows."""
    result = predict_file(model, source, **reading)
    notes, settings, decimal = result.attrs["notes"], result.attrs["settings"], "."
    if settings["separator"]:  # The other formats store numbers as numbers.
        reading |= {name: settings[name] for name in ("encoding", "separator", "header")}
        written = read_table(source, others_as_text=True, keep_blank_rows=True, **reading)
        for name, (_, cells) in zip(result.columns, written.items(), strict=False):
            result[name] = cells
        commas = (cells.str.fullmatch(r"-?\d+,\d+").any() for _, cells in written.items())
        decimal = settings["decimal"] or (
            "," if settings["separator"] == ";" and any(commas) else "."
        )
    return list(csv_pieces(result, decimal)), notes, len(result)


def predict_table(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    """`table` with a `prediction` column, and each class's probability or else `lower` and `upper`.

    `attrs["notes"]` says what was assumed.
    """
    _check_columns(model, table)
    sources, rows = _sources(model, table), np.arange(len(table))
    predicted = model.predict(sources, rows)
    added: dict[str, Any] = {"prediction": predicted}
    if model.classes:
        added["prediction"] = pd.array(model.classes, "str").take(predicted.argmax(axis=1))
        added |= {f"probability of {c}": p for c, p in zip(model.classes, predicted.T, strict=True)}
    if interval := model.interval(predicted):
        added["lower"], added["upper"] = interval
    if outside := model.outside(sources, rows):
        names = pd.Series("", table.index, "str")
        for column, beyond in outside.items():
            names = names.mask(beyond, names + f", {column}")
        added[OUTSIDE] = names.str.removeprefix(", ").array
    renamed = table.rename(columns={name: f"{name} (in the file)" for name in added})
    result = pd.concat([renamed, pd.DataFrame(added, index=table.index)], axis=1)
    result.attrs = table.attrs | {
        "notes": [*table.attrs.get("notes", []), *_notes(model, sources, outside)]
    }
    return result


def _sources(model: Model, table: pd.DataFrame) -> list[Source]:
    texts = {encoding.column for encoding in model.encodings if encoding.part == "words"}
    found = [words_of(table[column]) for column in texts]
    for column in model.kinds.keys() - texts:
        found += sources_of(table[column], model.missing_codes)
    by_part = {(source.column, source.part): source for source in found}
    sources = [by_part[encoding.column, encoding.part] for encoding in model.encodings]
    if model.exposure:
        exposures = sizes_of(table[model.exposure], "exposure", model.missing_codes)
        sources.append(Source(model.exposure, "number", exposures))
    return sources


def _rescale_percentages(model: Model, table: pd.DataFrame, signed: Set[object]) -> pd.DataFrame:
    """A workbook holds 10% as 0.1, and text as 10. `signed` are the columns that have a % here."""
    if (before := model.reading.get("percent_signs")) is None:
        return table
    for encoding in model.encodings:
        name, factor = encoding.column, 1.0
        if encoding.part == "number" and name in table and (name in signed) != (name in before):
            if name in signed and abs(encoding.fills[0]) <= 1:
                factor = 0.01
            elif name in before and table[name].abs().max() <= 1 < abs(encoding.fills[0]):
                factor = 100
        if factor != 1:
            table[name] = table[name] * factor
            table.attrs["notes"] += [
                f"Multiplied {quoted(name)} by {factor:g}, to match the first file."
            ]
    return table


def _is_numbered(names: Sequence[str]) -> bool:
    return all(name == f"column {place}" for place, name in enumerate(names, start=1))


def _names_by_position(
    model: Model, source: str | Path | bytes, reading: dict[str, Any]
) -> dict[str, str]:
    """Without a header only the order tells columns apart, and the target may have been cut out."""
    names = list(model.table_columns)
    found = list(read_table(source, others_as_text=True, **reading).columns)
    if len(found) == len(names) - 1:
        names = [name for name in names if name != model.target]
    if len(found) != len(names):
        raise InputError(
            f"The first file had {len(names)} columns without names, and this one has "
            f"{len(found)}. Give the same columns in the same order, with or without the target."
        )
    return dict(zip(found, names, strict=True))


def _check_columns(model: Model, table: pd.DataFrame) -> None:
    if absent := [column for column in model.kinds if column not in table.columns]:
        spare = [column for column in table.columns if column not in model.table_columns]
        guess = nearest(absent[0], spare)
        raise InputError(
            f"The table lacks {named(absent)}, which the model needs. "
            + (f"Is {quoted(guess)} misspelt?" if guess else "A column's cells may be empty.")
        )
    if len(table) == 0:
        raise InputError("The table has no rows to predict.")
    for column, kind in model.kinds.items():
        if kind_of(table[column]) != kind:
            raise InputError(
                f"The model reads {quoted(column)} as {kind}, but here it is "
                f"{kind_of(table[column])}. Convert it, or use predict_file."
            )


def _notes(model: Model, sources: list[Source], outside: dict[str, Flags]) -> list[str]:
    pairs = list(zip(model.encodings, sources, strict=False))
    notes = [note for encoding, source in pairs if (note := _unknown_levels(encoding, source))]
    gaps = dict.fromkeys(s.column for _, s in pairs if s.is_missing(slice(None)).any())
    if gaps:
        notes.append(f"Missing cells in {named(gaps)} take the training rows' average.")
    if model.exposure and (unknown := int(sources[-1].is_missing(slice(None)).sum())):
        notes.append(
            f"Without {quoted(model.exposure)}, {count(unknown, 'row')} got no prediction."
        )
    if outside:
        rows = count(int(np.any([*outside.values()], axis=0).sum()), "row")
        notes.append(
            f"In {rows}, {named(outside, 3)} {'lies' if len(outside) == 1 else 'lie'} outside the "
            f"training range, so the prediction is less sure. See the column {quoted(OUTSIDE)}."
        )
    return notes


def _unknown_levels(encoding: Encoding, source: Source) -> str | None:
    if encoding.part != "category":
        return None
    unknown = np.flatnonzero(level_positions(encoding, source)[:-1] < 0)
    if len(unknown) == 0:
        return None
    rows = count(int(np.isin(source.values, unknown).sum()), "row")
    return (
        f"{quoted(source.column)} is new or rare in {rows} "
        f"({named([source.labels[code] for code in unknown], 3)}), and takes the average effect."
    )
