"""From columns to numeric features.

A `Source` is what a column says, with nothing learned. An `Encoding` is what some training rows
teach about it. One rule covers every gap: a value that is missing, new or too rare to have a
weight takes the training rows' mean of the feature.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..checks import Array, Indices
from ..wording import listed
from .options import Kind
from .wording import quoted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Part: TypeAlias = Literal["number", "category", "words", "days", "month", "weekday", "hour"]

KIND_OF_PART: dict[Part, Kind] = {
    "number": "number", "category": "text", "words": "text",
    "days": "date", "month": "date", "weekday": "date", "hour": "date",
}  # fmt: skip
MONTHS = tuple(pd.date_range("2024-01", periods=12, freq="MS").month_name())
WEEKDAYS = tuple(pd.date_range("2024-01-01", periods=7).day_name())
ANSWERS = ("true", "false", "yes", "no")
WORD = r"\w{2,30}"
HOURS = tuple(str(hour) for hour in range(24))
CYCLES: dict[Part, tuple[str, ...]] = {"month": MONTHS, "weekday": WEEKDAYS, "hour": HOURS}


@dataclass(frozen=True, eq=False)
class Source:
    """Numbers, with NaN for missing; or positions in `labels`, with −1 for missing.

    For free text, `labels` are words, and `values` are rows of `texts`, which marks them.
    """

    column: str
    part: Part
    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    texts: "csr_array | None" = None
    is_tidy: bool = False  # Whether its labels are spelt as the encodings' levels are.

    @property
    def is_numeric(self) -> bool:
        return self.part in ("number", "days")

    def is_missing(self, rows: Indices | slice) -> NDArray[np.bool_]:
        values = self.values[rows]
        return np.asarray(np.isnan(values) if self.is_numeric else values < 0)

    def words_in(self, rows: Indices) -> "csr_array":
        assert self.texts is not None
        return self.texts[self.values[rows]]  # The last text is empty, and stands for missing.


@dataclass(frozen=True)
class Encoding:
    """The features of one source: itself, or a 0/1 for each level; then a 0/1 for missing."""

    column: str
    part: Part
    fills: tuple[float, ...]
    flags_missing: bool
    levels: tuple[str, ...]
    reference: str | None  # The commonest level, which the others are compared with.
    any_spelling: bool = False  # Whether "NORTH" counts as "north". For `ANSWERS` it always does.
    span: tuple[float, float] | None = None  # The least and the greatest number in training.
    limits: tuple[float, float] | None = None  # A number beyond these counts as the nearer one.

    def __post_init__(self) -> None:
        numeric = self.part in ("number", "days")
        if len(self.fills) != (1 if numeric else len(self.levels)) or (numeric and self.levels):
            raise ValueError("`fills` needs one number for each feature")
        if not numeric and (self.span or self.limits):
            raise ValueError("only numbers have a `span` and `limits`")

    @property
    def width(self) -> int:
        return len(self.fills) + self.flags_missing

    @property
    def stem(self) -> str:
        return self.column if self.part in ("number", "category") else f"{self.column}: {self.part}"

    @property
    def names(self) -> list[str]:
        stem = f"{self.column} has" if self.part == "words" else f"{self.stem} ="
        names = [f"{stem} {level}" for level in self.levels] or [self.stem] * len(self.fills)
        return names + [f"{self.column} is missing"] * self.flags_missing


def kind_of(cells: "pd.Series[Any]") -> Kind:
    return "number" if cells.dtype.kind in "iuf" else "date" if cells.dtype.kind == "M" else "text"


def numbers_of(cells: "pd.Series[Any]", missing_codes: Sequence[float] = ()) -> Array:
    """A column of numbers or of dates (as days since 1970), with NaN for whatever is missing."""
    if kind_of(cells) == "date":
        days = (cells.dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(
            1, "D"
        )
        return np.asarray(days, dtype=np.float64)
    values = cells.to_numpy(np.float64, na_value=np.nan)
    unusable = np.isinf(values)
    if missing_codes:
        unusable |= np.isin(values, missing_codes)
    return np.where(unusable, np.nan, values) if unusable.any() else values


def plain_spelling(label: str) -> str:
    """What a label has in common with its variants. Capitals can matter in a code such as Aa.

    >>> [plain_spelling(label) for label in ["North", "NO", "2.0", "Aa", "AaBb"]]
    ['north', 'no', '2', 'Aa', 'AaBb']
    """
    label = unicodedata.normalize("NFC", label)
    word = len(label) > 2 and label in (label.upper(), label.title(), label.capitalize())
    lower = word or label.lower() in ANSWERS
    return re.sub(r"^(-?\d+)\.0+$", r"\1", label.lower() if lower else label)


def spelt_alike(cells: "pd.Series[Any]", notes: list[str]) -> "pd.Series[Any]":
    """A column of text with each label in the commonest of its spellings."""
    if kind_of(cells) != "text":
        return cells
    cells, usual = cells.astype("str"), dict[str, str]()
    labels = cells.value_counts().index.tolist()
    respelt = {label: usual.setdefault(plain_spelling(label), label) for label in labels}
    if not (changes := [f"{quoted(a)} as {quoted(b)}" for a, b in respelt.items() if a != b]):
        return cells
    notes.append(f"In {quoted(str(cells.name))}, took {listed(changes, 3)}.")
    return cells.map(respelt)


def sources_of(cells: "pd.Series[Any]", missing_codes: Sequence[float] = ()) -> list[Source]:
    """One source for numbers or text. For dates, a trend and the month, weekday and hour."""
    name, kind = str(cells.name), kind_of(cells)
    if kind == "number":
        return [Source(name, "number", numbers_of(cells, missing_codes))]
    if kind == "text":
        codes, labels = pd.factorize(cells.astype("str"), sort=True)
        return [Source(name, "category", codes.astype(np.int32), tuple(labels.tolist()))]
    places = cells.dt.month - 1, cells.dt.day_of_week, cells.dt.hour
    return [Source(name, "days", numbers_of(cells))] + [
        Source(name, part, codes.fillna(-1).to_numpy(np.int8), labels)
        for (part, labels), codes in zip(CYCLES.items(), places, strict=True)
    ]


def words_of(cells: "pd.Series[Any]") -> Source:
    """Free text as the lower-case words that it has, however often."""
    from scipy.sparse import csr_array

    codes, texts = pd.factorize(cells.astype("str"))
    found = [set(re.findall(WORD, text.lower())) for text in texts.tolist()]
    labels = sorted(set().union(*found))
    place = {word: i for i, word in enumerate(labels)}
    ends = np.cumsum([0, *map(len, found), 0])
    words = np.fromiter((place[word] for text in found for word in text), np.int32, ends[-1])
    marks = csr_array((np.ones(len(words), np.float32), words, ends), (len(ends) - 1, len(labels)))
    return Source(str(cells.name), "words", codes.astype(np.int32), tuple(labels), marks)


def learn(source: Source, rows: Indices, max_levels: int) -> Encoding:
    """The encoding that `rows` alone suggest. Words are chosen later, by the target."""
    if source.part == "words":
        return Encoding(source.column, "words", (), False, (), None)
    values = source.values[rows]
    if source.is_numeric:
        present = values[~np.isnan(values)]
        # Averaging differences keeps a constant column exactly constant once its gaps are filled.
        mean = present[0] + np.mean(present - present[0]) if len(present) else 0.0
        span = (float(present.min()), float(present.max())) if len(present) else None
        gaps = len(present) < len(values)
        return Encoding(source.column, source.part, (float(mean),), gaps, (), None, span=span)
    counts = np.bincount(values[values >= 0], minlength=len(source.labels))
    commonest = np.argsort(-counts, kind="stable")[:max_levels]
    known = commonest[counts[commonest] >= 2]
    levels = np.sort(known[1:])
    return Encoding(
        source.column,
        source.part,
        fills=tuple((counts[levels] / counts[known].sum()).tolist()),
        flags_missing=source.part == "category" and bool((values < 0).any()),
        levels=tuple(source.labels[level] for level in levels),
        reference=source.labels[known[0]] if len(known) else None,
        any_spelling=True,
    )


def starts_of(encodings: Sequence[Encoding]) -> list[int]:
    """Where each encoding's features begin, and lastly how many there are."""
    return [0, *accumulate(encoding.width for encoding in encodings)]


def encode(
    encodings: Sequence[Encoding], sources: Sequence[Source], rows: Indices, spare: int = 0
) -> Array:
    """The features of `rows` in the order of the encodings' `names`, and `spare` unset columns."""
    X = np.empty((len(rows), starts_of(encodings)[-1] + spare), order="F")
    features = iter(X.T)
    for encoding, source in zip(encodings, sources, strict=False):
        if source.is_numeric:
            feature = np.take(source.values, rows, out=next(features), mode="clip")
            feature[np.isnan(feature)] = encoding.fills[0]
            if encoding.limits:
                feature.clip(*encoding.limits, out=feature)
        elif source.part == "words" and encoding.levels:
            places = pd.Index(source.labels).get_indexer(pd.Index(encoding.levels))
            marks = iter(source.words_in(rows)[:, places[places >= 0]].T.toarray())
            for place in places:
                next(features)[:] = next(marks) if place >= 0 else 0
        elif encoding.levels:
            positions = level_positions(encoding, source)[source.values[rows]]
            unknown = np.flatnonzero(positions < 0)
            for position, fill in enumerate(encoding.fills, start=1):
                feature = np.equal(positions, position, out=next(features))
                feature[unknown] = fill
        if encoding.flags_missing:
            next(features)[:] = source.is_missing(rows)
    return X


def level_positions(encoding: Encoding, source: Source) -> NDArray[np.int32]:
    """For each label and lastly for missing: 0 if the reference, i if level i, −1 if unknown."""
    known = {level: i for i, level in enumerate([encoding.reference, *encoding.levels])}
    positions = [known.get(label, -1) for label in source.labels]
    if -1 in positions and not source.is_tidy:
        loose = {
            plain_spelling(level): i
            for level, i in known.items()
            if level and (encoding.any_spelling or level.lower() in ANSWERS)
        }
        positions = [known.get(x, loose.get(plain_spelling(x), -1)) for x in source.labels]
    return np.array([*positions, -1], np.int32)
