"""A fitted model of a table: its predictions, and its form as JSON (docs/model-format.md)."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ..checks import Array, Indices, InputError
from ..losses import softmax
from ..wording import count
from .features import KIND_OF_PART, Encoding, Source, encode
from .options import Kind, Settings
from .roles import Task
from .wording import named, printable, quoted

FORMAT = "descentlab-model"
VERSION = 1

_CELLS_AT_ONCE = 4_000_000
_NO_READING = dict.fromkeys(["encoding", "separator", "decimal", "header", "sheet", "day_first"])


@dataclass(frozen=True, eq=False)
class Model:
    """`weights` has one row for regression and for two classes, and otherwise one a class."""

    target: str
    classes: tuple[str, ...]
    lam: float
    l1_ratio: float
    missing_codes: tuple[float, ...]
    table_columns: tuple[str, ...]
    reading: Settings
    encodings: tuple[Encoding, ...]
    intercepts: Array
    weights: Array

    def __post_init__(self) -> None:
        outputs = len(self.classes) if len(self.classes) > 2 else 1
        width, kinds = sum(e.width for e in self.encodings), self.kinds
        if len(set(self.classes)) < len(self.classes) or len(self.classes) == 1:
            raise ValueError("`classes` must be two or more different labels, or none")
        if (
            not width
            or self.weights.shape != (outputs, width)
            or self.intercepts.shape != (outputs,)
        ):
            raise ValueError("`weights` and `intercepts` do not match the features and classes")
        if any(kinds[e.column] != KIND_OF_PART[e.part] for e in self.encodings):
            raise ValueError("`encodings` read one column in two ways")

    def __repr__(self) -> str:
        kept = np.count_nonzero(self.weights.any(axis=0))
        return (
            f"<Model: {self.task} of {quoted(self.target)} from {named(self.kinds)}\n"
            f"  λ = {self.lam:.3g} keeps {kept:,} of {count(self.weights.shape[1], 'feature')}>"
        )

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
        blocks = np.array_split(rows, 1 + len(rows) * self.weights.shape[1] // _CELLS_AT_ONCE)
        products = [encode(self.encodings, sources, block) @ self.weights.T for block in blocks]
        scores = np.concatenate(products) + self.intercepts
        if not self.classes:
            return scores[:, 0]
        if len(self.classes) == 2:
            scores = np.column_stack([np.zeros(len(rows)), scores])
        return np.asarray(softmax(scores.T).T)

    def to_json(self) -> str:
        fields = msgspec.to_builtins(self, enc_hook=np.ndarray.tolist)
        fields["reading"] = _NO_READING | {"literal_marks": []} | fields["reading"]
        fields["reading"].pop("sheets", None)
        document = {"format": FORMAT, "version": VERSION, **fields}
        return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    @staticmethod
    def from_json(text: str | bytes) -> "Model":
        """The model that `to_json` wrote. Nothing in the text is ever run."""
        mend = "Save it again with `descentlab fit --save`."
        try:
            document = json.loads(text, parse_float=_finite, parse_constant=_finite)
        except (ValueError, RecursionError):
            raise InputError(f"The model file is damaged, or is not JSON. {mend}") from None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError(f"This JSON file is not a Descent Lab model. {mend}")
        try:
            if (version := msgspec.convert(document.get("version"), int)) > VERSION:
                raise InputError(
                    f"The model file has version {version}, and this Descent Lab reads up to "
                    f"version {VERSION}. Upgrade Descent Lab."
                )
            return msgspec.convert(document, Model, dec_hook=_array)
        except msgspec.ValidationError as error:
            raise InputError(
                f"The model file is damaged: {printable(str(error), 200)}. {mend}"
            ) from None


def _finite(text: str) -> float:
    return float(np.asarray_chkfinite(float(text)))


def _array(_: type, numbers: Any) -> Array:
    return np.array(msgspec.convert(numbers, list[float | list[float]]))
