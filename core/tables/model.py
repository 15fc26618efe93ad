"""A fitted model of a table: its predictions, and its form as JSON (docs/model-format.md)."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np

from ..checks import Array, Indices, InputError
from ..losses import softmax
from .features import KIND_OF_PART, Encoding, Source, encode
from .options import Kind, Settings
from .roles import Task

FORMAT = "descentlab-model"
VERSION = 1

_CELLS_AT_ONCE = 1_000_000
_READING = {
    "encoding": str, "separator": str, "decimal": str,
    "header": int, "sheet": str, "day_first": bool,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` has one row for regression and for two classes, and otherwise one a class."""

    target: str
    classes: tuple[str, ...]
    encodings: tuple[Encoding, ...]
    weights: Array
    intercepts: Array
    lam: float
    l1_ratio: float
    missing_codes: tuple[float, ...]
    table_columns: tuple[str, ...]
    reading: Settings

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def kinds(self) -> dict[str, Kind]:
        """The columns that a prediction needs, and how each is read."""
        return {encoding.column: KIND_OF_PART[encoding.part] for encoding in self.encodings}

    @property
    def features(self) -> list[str]:
        """A different name for each feature, even where a column is itself called "a = b"."""
        names: dict[str, None] = {}
        for name in (name for encoding in self.encodings for name in encoding.names):
            while name in names:
                name += "′"
            names[name] = None
        return list(names)

    def predict(self, sources: Sequence[Source], rows: Indices) -> Array:
        """A number for each row, or a probability for each row and class."""
        scores = np.concatenate(
            [
                encode(self.encodings, sources, block) @ self.weights.T + self.intercepts
                for block in in_blocks(rows, self.weights.shape[1])
            ]
        )
        if not self.classes:
            return scores[:, 0]
        if len(self.classes) == 2:
            scores = np.column_stack([np.zeros(len(rows)), scores])
        return np.asarray(softmax(scores.T).T)

    def to_json(self) -> str:
        document = {
            "format": FORMAT,
            "version": VERSION,
            "target": self.target,
            "classes": self.classes,
            "lam": self.lam,
            "l1_ratio": self.l1_ratio,
            "missing_codes": self.missing_codes,
            "table_columns": self.table_columns,
            "reading": {key: self.reading.get(key) for key in _READING}
            | {"literal_marks": self.reading.get("literal_marks", [])},
            "encodings": [asdict(encoding) for encoding in self.encodings],
            "intercepts": self.intercepts.tolist(),
            "weights": self.weights.tolist(),
        }
        return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Model":
        """The model that `to_json` wrote. Nothing in the text is ever run."""
        mend = "Save it again with `descentlab fit --save`."
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"The model file is damaged, or is not JSON. {mend}") from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"This JSON file is not a Descent Lab model. {mend}")
        try:
            if (version := _field(document, "version", int)) > VERSION:
                raise InputError(
                    f"The model file has version {version}, and this Descent Lab reads up to "
                    f"version {VERSION}. Upgrade Descent Lab."
                )
            _require(version >= 1, "version")
            return _model(document)
        except _Damage as damage:
            raise InputError(f'The model file is damaged at "{damage}". {mend}') from None


def in_blocks(rows: Indices, width: int) -> Iterator[Indices]:
    """`rows` in pieces small enough that `width` numbers a row take little memory."""
    step = max(_CELLS_AT_ONCE // max(width, 1), 1000)
    return (rows[start : start + step] for start in range(0, len(rows), step))


class _Damage(Exception):
    """Names the field of a model file that is absent or makes no sense."""


def _model(document: dict[str, Any]) -> Model:
    encodings = tuple(map(_encoding, _items(document, "encodings", dict)))
    classes = _items(document, "classes", str)
    _require(len(set(classes)) == len(classes) != 1, "classes")
    outputs, width = len(classes) if len(classes) > 2 else 1, sum(e.width for e in encodings)
    weights = [
        _items({"weights": row}, "weights", float) for row in _items(document, "weights", list)
    ]
    _require(width > 0 and [len(row) for row in weights] == [width] * outputs, "weights")
    intercepts = _items(document, "intercepts", float)
    _require(len(intercepts) == outputs, "intercepts")
    saved = _field(document, "reading", dict)
    reading = {key: _field(saved, key, kind, type(None)) for key, kind in _READING.items()}
    reading["literal_marks"] = list(_items(saved, "literal_marks", str))
    _require(reading["decimal"] in (None, ".", ","), "decimal")
    model = Model(
        target=_field(document, "target", str),
        classes=classes,
        encodings=encodings,
        weights=np.array(weights, np.float64),
        intercepts=np.array(intercepts, np.float64),
        lam=_field(document, "lam", float),
        l1_ratio=_field(document, "l1_ratio", float),
        missing_codes=_items(document, "missing_codes", float),
        table_columns=_items(document, "table_columns", str),
        reading=cast(Settings, reading),
    )
    kinds = model.kinds
    _require(all(kinds[e.column] == KIND_OF_PART[e.part] for e in encodings), "part")
    return model


def _encoding(entry: dict[str, Any]) -> Encoding:
    encoding = Encoding(
        column=_field(entry, "column", str),
        part=_field(entry, "part", str),
        fills=_items(entry, "fills", float),
        flags_missing=_field(entry, "flags_missing", bool),
        levels=_items(entry, "levels", str),
        reference=_field(entry, "reference", str, type(None)),
    )
    _require(encoding.part in KIND_OF_PART, "part")
    numeric = encoding.part in ("number", "days")
    _require(len(encoding.levels) == (0 if numeric else len(encoding.fills)), "levels")
    _require(not numeric or len(encoding.fills) == 1, "fills")
    return encoding


def _field(entry: dict[str, Any], key: str, *kinds: type) -> Any:
    _require(key in entry and any(_is(entry[key], kind) for kind in kinds), key)
    return entry[key]


def _items(entry: dict[str, Any], key: str, kind: type) -> tuple[Any, ...]:
    items = _field(entry, key, list)
    _require(all(_is(item, kind) for item in items), key)
    return tuple(items)


def _is(value: Any, kind: type) -> bool:
    if kind is float:
        return type(value) in (int, float) and abs(value) < 1e308
    return type(value) is kind


def _require(condition: bool, key: str) -> None:
    if not condition:
        raise _Damage(key)
