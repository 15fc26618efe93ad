"""A fitted model of a table: its predictions, and its form as JSON (docs/model-format.md)."""

import json
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ..checks import Array, InputError
from ..wording import count
from .additive import Additive
from .bends import Ramp
from .effects import Shape, features_by_term, name_of, shape_of
from .features import KIND_OF_PART, Encoding
from .intervals import Intervals
from .options import Kind, Settings
from .roles import Task
from .wording import named, printable, quoted

FORMAT = "descentlab-model"
VERSION = 2

_NO_READING = dict.fromkeys(["encoding", "separator", "decimal", "header", "sheet", "day_first"])


@dataclass(frozen=True, eq=False, repr=False)
class Model(Additive):
    """An additive model, with what it takes to read a second table and to name the results."""

    target: str
    classes: tuple[str, ...]
    lam: float
    l1_ratio: float
    missing_codes: tuple[float, ...]
    table_columns: tuple[str, ...]
    reading: Settings
    intervals: Intervals | None

    def __post_init__(self) -> None:
        outputs = len(self.classes) if len(self.classes) > 2 else 1
        width, kinds = len(self.owners), self.kinds
        if len(set(self.classes)) < len(self.classes) or len(self.classes) == 1:
            raise ValueError("`classes` must be two or more different labels, or none")
        if (self.link == "logit") != bool(self.classes) or (self.exposure and self.link != "log"):
            raise ValueError("`link` does not suit the classes or the exposure")
        shapes = self.weights.shape, self.intercepts.shape, self.means.shape
        if not kinds or shapes != ((outputs, width), (outputs,), (width,)):
            raise ValueError("`weights` and `intercepts` do not match the features and classes")
        if any(kinds[e.column] != KIND_OF_PART[e.part] for e in self.encodings):
            raise ValueError("`encodings` read one column in two ways")
        widths = dict(enumerate(encoding.width for encoding in self.encodings))
        for bend in self.bends:
            known = all(0 <= ramp.feature < widths.get(ramp.encoding, 0) for ramp in bend)
            if not known or len(bend) not in (1, 2):
                raise ValueError("each of `bends` must be one or two ramps of known features")

    def __repr__(self) -> str:
        kept = np.count_nonzero(self.used)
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
        kinds = {encoding.column: KIND_OF_PART[encoding.part] for encoding in self.encodings}
        return kinds | ({self.exposure: "number"} if self.exposure else {})

    @property
    def shapes(self) -> dict[str, Shape]:
        """The terms that have an effect."""
        return {name_of(self, owner): shape_of(self, owner) for owner in features_by_term(self)}

    @property
    def features(self) -> list[str]:
        """A different name for each feature, even where a column is itself called "a = b"."""
        names: dict[str, None] = {}
        plain = [name for encoding in self.encodings for name in encoding.names]
        for name in (*plain, *(" × ".join(map(self._ramp_name, bend)) for bend in self.bends)):
            while name in names:
                name += "′"
            names[name] = None
        return list(names)

    def interval(self, predicted: Array) -> tuple[Array, Array] | None:
        """Where 90% of the targets lie that have these predictions."""
        if self.intervals is None:
            return None
        lower, upper = self.intervals.around(predicted, self.link == "log")
        return np.clip(lower, self.bounds[0], None), upper

    def _ramp_name(self, ramp: Ramp) -> str:
        encoding = self.encodings[ramp.encoding]
        name = encoding.names[ramp.feature]
        return name if encoding.levels else f"{name} from {ramp.low:g} to {ramp.high:g}"

    def to_json(self) -> str:
        fields = msgspec.to_builtins(self, enc_hook=np.ndarray.tolist)
        fields["reading"] = _NO_READING | {"literal_marks": []} | fields["reading"]
        fields["reading"].pop("sheets", None)
        document = {"format": FORMAT, "version": VERSION, "target": self.target, **fields}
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
            document = _from_version_1(document) if version < 2 else document
            return msgspec.convert(document, Model, dec_hook=_array)
        except msgspec.ValidationError as error:
            raise InputError(
                f"The model file is damaged: {printable(str(error), 200)}. {mend}"
            ) from None


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Straight lines without limits, in which a missing cell is the typical one."""
    encodings = msgspec.convert(document.get("encodings"), list[Encoding])
    return document | {
        "bends": [],
        "means": [mean for e in encodings for mean in (*e.fills, 0.0)[: e.width]],
        "link": "logit" if document.get("classes") else "identity",
        "exposure": None,
        "bounds": [None, None],
        "intervals": None,
    }


def _finite(text: str) -> float:
    return float(np.asarray_chkfinite(float(text)))


def _array(_: type, numbers: Any) -> Array:
    return np.array(msgspec.convert(numbers, list[float | list[float]]))
