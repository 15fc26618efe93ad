"""What each column is for: the target, a feature, or nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..checks import Array, InputError
from ..design.labels import as_classes
from .features import kind_of, numbers_of
from .wording import quoted

Task: TypeAlias = Literal["regression", "classification"]

MAX_CLASSES = 50
FREE_TEXT = "free text"

_ID_NAME = re.compile(r"(^| )(id|uuid|guid)$|^id ")
_SERIAL_NAME = re.compile(
    r"^(index|idx|key|rows?|rownames|rowid|serial|obs|n[or]|#|unnamed \d+)$| (no|nr|key)$"
    r"|(row|serial|account|order|customer|case|ticket|invoice|record|phone|code) ?num(ber)?$"
    r"|^(user|customer|patient|order|item|product|employee|student|record|sample)id$"
)
_MEASURE_NAME = re.compile(
    r"\b(age|area|day|depth|distance|dose|epoch|height|hour|iteration|length|minute|month|period"
    r"|price|rank|score|second|size|speed|step|t|temperature|time|week|weight|width|x|year)s?\b"
)
_TARGET_NAME = re.compile(r"class|label|outcome|response|target|y", re.IGNORECASE)
_CLASS_NAME = re.compile(r"\b(category|class|digit|label|species|type)$")
_COUNT_NAME = re.compile(
    r"\b(n|nb|num|number|count|cnt|total|accidents|calls|cases|children|claims|complaints|deaths"
    r"|defects|errors|events|failures|goals|incidents|kids|orders|purchases|visits)\b"
    r"|^(n|num)?claims?(nb|count)?$"
)


@dataclass(frozen=True, eq=False)
class Target:
    """The values to predict, NaN where missing. With `classes`, positions in that list."""

    name: str
    values: Array
    classes: tuple[str, ...] = ()


def likely_target(table: pd.DataFrame) -> str:
    """A first guess: a column with a name such as "label", or else the last that could be one."""
    names: list[str] = list(table.columns[::-1])
    for name in sorted(names, key=lambda name: not _TARGET_NAME.fullmatch(name)):
        cells = table[name]
        suits = kind_of(cells) == "number" or (kind_of(cells) == "text" and cells.nunique() <= 20)
        if suits and not reason_to_leave_out(cells):
            return name
    return names[0]


def infer_task(cells: "pd.Series[Any]", missing_codes: Sequence[float] = ()) -> Task:
    """Classification for text, for two values, and for a few whole numbers that look like codes."""
    if kind_of(cells) == "text":
        return "classification"
    values = numbers_of(cells, missing_codes)
    distinct = np.unique(values[~np.isnan(values)])
    few = 2 < len(distinct) <= MAX_CLASSES and _is_whole(distinct)
    codes = few and len(distinct) <= 5 and _counts_up(distinct)
    codes = codes and not are_counts(values[~np.isnan(values)], str(cells.name))
    named_so = few and _CLASS_NAME.search(_words(str(cells.name)))
    return "classification" if len(distinct) == 2 or codes or named_so else "regression"


def are_counts(values: Array, name: str) -> bool:
    """Whole numbers from 0 under a name such as "claims", or that thin out as counts do."""
    if values.min() < 0 or not _is_whole(values):
        return False
    if _COUNT_NAME.search(_words(name)):
        return True
    tally = np.bincount(np.minimum(values, 4).astype(np.intp))
    if _TARGET_NAME.fullmatch(name) and values.max() < 5 and name.lower() != "y":
        return False
    return bool(len(tally) > 3 and tally[0] > tally[3] and tally[1] > tally[2] > 1.5 * tally[3] > 0)


def sizes_of(cells: "pd.Series[Any]", role: str, missing_codes: Sequence[float]) -> Array:
    """A column of exposures or of weights."""
    if kind_of(cells) != "number" or ((sizes := numbers_of(cells, missing_codes)) < 0).any():
        raise InputError(
            f"The {role} {quoted(str(cells.name))} must hold numbers, 0 or more. Correct it, or "
            "choose another column."
        )
    return sizes


def read_target(
    cells: "pd.Series[Any]",
    task: Task,
    missing_codes: Sequence[float],
    spellings: Mapping[float, str],
) -> Target:
    """`spellings` gives numeric class labels as the file has them: "01" for 1.0, say."""
    name, kind = str(cells.name), kind_of(cells)
    if kind == "date":
        raise InputError(f"The target {quoted(name)} holds dates. Choose numbers or categories.")
    if kind == "text" and task == "regression":
        raise InputError(
            f"Regression needs numbers, but {quoted(name)} holds text. Choose classification, "
            "or have the column read as numbers."
        )
    values = cells.astype("str") if kind == "text" else numbers_of(cells, missing_codes)
    distinct = np.asarray(pd.Series(values).dropna().unique())
    if len(distinct) < 2:
        holds = "one value only" if len(distinct) else "no values"
        raise InputError(f"The target {quoted(name)} has {holds}. Choose a column that varies.")
    if task == "regression":
        return Target(name, np.asarray(values))
    if len(distinct) > MAX_CLASSES:
        mend = "regression" if kind == "number" else "another target, or have it read as numbers"
        raise InputError(
            f"The target {quoted(name)} has {len(distinct):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Choose {mend}."
        )
    classes = as_classes(distinct)[0]
    codes = pd.Index(classes).get_indexer(pd.Index(values))  # Far faster than sorting every row.
    labels = [
        label if isinstance(label, str) else spellings.get(label, repr(label).removesuffix(".0"))
        for label in classes.tolist()
    ]
    return Target(name, np.where(codes < 0, np.nan, codes), tuple(labels))


def reason_to_leave_out(cells: "pd.Series[Any]") -> str | None:
    """What a column holds, if that would teach a model nothing about new rows."""
    kind = kind_of(cells)
    values: Any = cells.dropna() if kind == "text" else numbers_of(cells)
    present = values if kind == "text" else values[~np.isnan(values)]
    if len(present) == 0:
        return "no values"
    if len(present) == len(cells) and (present == next(iter(present))).all():
        return "the same value in every row"
    if kind == "text":
        return _reason_for_text(present, _words(str(cells.name)))
    return _reason_for_numbers(present, _words(str(cells.name))) if kind == "number" else None


def has_row_labels(table: pd.DataFrame) -> bool:
    """Whether the first column is the unnamed index that pandas and R write, in any order."""
    first, second = [*table.columns, "column 2"][:2]
    cells = table[first]
    unnamed = first == "column 1" and second != "column 2"
    return unnamed and cells.dtype.kind == "i" and cells.nunique() > len(cells) / 2


def _reason_for_numbers(values: Array, name: str) -> str | None:
    if _numbers_the_rows(values, name):
        return "row numbers"
    if _ID_NAME.search(name) and _is_whole(values):
        recur = len(np.unique(values)) < len(values) / 2
        return "IDs that recur (to test on new ones, split by them as groups)" if recur else "IDs"
    if _SERIAL_NAME.search(name) and _is_whole(values):
        return "IDs" if len(np.unique(values)) > len(values) / 2 else None
    return None


def _numbers_the_rows(values: Array, name: str) -> bool:
    """Whether whole numbers nearly fill their range, once each. Rows may be sorted or deleted."""
    if len(values) < 10 or _MEASURE_NAME.search(name):
        return False
    if len(values) < 30:
        return _counts_up(values)
    years = values.min() >= 1500 and values.max() <= 2200
    dense = np.ptp(values) < 1.5 * len(values) and _is_whole(values)
    return bool(dense and not years and pd.Index(values).is_unique)


def _reason_for_text(cells: "pd.Series[Any]", name: str) -> str | None:
    distinct = pd.Series(cells.unique()).astype("str")
    words = distinct.head(1000).str.count(r"\S+").mean()
    if len(distinct) > max(20, len(cells) / 2) or len(distinct) == len(cells) >= 10:
        # The words of free text may be saved with a model, and people's names should not be.
        what = FREE_TEXT if words >= (6 if "name" in name else 2) else "IDs or names"
        return f"{what} ({len(distinct):,} different values in {len(cells):,})"
    return FREE_TEXT if len(distinct) > 50 and words >= 6 else None


def _words(name: str) -> str:
    """The column's name in lower-case words: "PassengerId" becomes "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _is_whole(values: NDArray[Any]) -> bool:
    return bool((values == np.floor(values)).all())


def _counts_up(values: NDArray[Any]) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
