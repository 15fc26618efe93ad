"""A table made ready to fit: the target, the columns in use, and the split."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..checks import Array, Indices, InputError, check_count, check_number
from ..wording import count, listed
from .features import Source, kind_of, numbers_of, sources_of, spelt_alike, words_of
from .repeats import number_repeats
from .roles import (
    FREE_TEXT,
    Target,
    Task,
    has_row_labels,
    infer_task,
    read_target,
    reason_to_leave_out,
    sizes_of,
)
from .splits import Split, join_groups, split_at_random, split_by_time, without_seen_rows
from .wording import check_column, quoted

MIN_ROWS = 10


@dataclass(frozen=True)
class Choices:
    """What to predict and how. Only `target` is needed."""

    target: str
    task: Task | None = None
    ignore: tuple[str, ...] = ()
    use: tuple[str, ...] = ()  # Features even if they look like IDs or free text.
    missing_codes: tuple[float, ...] = ()
    group: str | None = None
    time: str | None = None
    stratify: bool = False  # Classes always are; this spreads a numeric target evenly too.
    folds: int = 5
    l1_ratio: float = 1.0
    rule: Literal["min", "1se"] = "min"
    seed: int = 0
    keep: tuple[float, ...] = ()  # Numbers even if they look like codes for missing.
    straight: bool = False  # Straight lines only: no curves, interactions, words or log link.
    exposure: str | None = None  # The target is in proportion to it, as claims to years.
    weight: str | None = None  # How much each row counts.

    def __post_init__(self) -> None:
        check_count("`folds`", self.folds, at_least=2, at_most=20)
        check_count("`seed`", self.seed, at_least=0)
        check_number("`l1_ratio`", self.l1_ratio, at_least=0, at_most=1)
        for code in self.missing_codes:
            check_number("A missing-value code", code)
        if self.task not in (None, "regression", "classification"):
            raise InputError(f'task must be "regression" or "classification", not {self.task!r}.')
        if self.rule not in ("min", "1se"):
            raise InputError(f'rule must be "min" or "1se", not {self.rule!r}.')
        if self.time is not None and (self.group is not None or self.stratify):
            raise InputError("A split by time cannot also be grouped or stratified. Choose one.")
        if self.target in (*self.use, self.group, self.time, self.exposure, self.weight):
            raise InputError(f"{quoted(self.target)} is the target, so it can have no other role.")

    def task_for(self, cells: "pd.Series[Any]") -> Task:
        counted = self.exposure is not None and kind_of(cells) == "number"
        return self.task or ("regression" if counted else infer_task(cells, self.missing_codes))


@dataclass(frozen=True, eq=False)
class Study:
    """`rows` are the table's rows that take part.

    `repeats` numbers them, alike if they are copies, and `units` alike if they are inseparable.
    `sources` ends with the exposure, if there is one. `weights` and `times` cover the whole table.
    """

    choices: Choices
    target: Target
    sources: list[Source]
    left_out: dict[str, str]
    rows: Indices
    repeats: Indices
    units: Indices
    split: Split
    notes: list[str]
    weights: Array | None
    times: Array | None

    @property
    def inputs(self) -> list[Source]:
        """The sources that become features."""
        return self.sources[:-1] if self.choices.exposure else self.sources

    def units_of(self, rows: Indices) -> Indices:
        return self.units[np.searchsorted(self.rows, rows)]

    def weights_of(self, rows: Indices) -> Array:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    @property
    def numbers(self) -> dict[str, Array]:
        """The numeric columns in use, the target among them."""
        target = {} if self.target.classes else {self.target.name: self.target.values}
        return target | {s.column: s.values for s in self.inputs if s.part == "number"}


def prepare(table: pd.DataFrame, choices: Choices, spellings: Mapping[float, str]) -> Study:
    names = list(table.columns)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError("Each column needs a name of its own, as text. Rename them.")
    roles = (choices.target, choices.group, choices.time, choices.exposure, choices.weight)
    for name in (*roles, *choices.ignore, *choices.use):
        if name is not None:
            check_column(name, names)
    notes: list[str] = []
    cells, codes = spelt_alike(table[choices.target], notes), choices.missing_codes
    target = read_target(cells, choices.task_for(cells), codes, spellings)
    if choices.exposure and (target.classes or np.nanmin(target.values) < 0):
        raise InputError(
            "An exposure needs a target of counts or amounts, 0 or more, and "
            f"{quoted(target.name)} is not one. Leave the exposure out."
        )
    left_out = _left_out(table, choices)
    texts = [] if choices.straight else [n for n, why in left_out.items() if FREE_TEXT in why]
    used = [name for name in names if name != choices.target and name not in left_out]
    if not used and not texts and not choices.exposure:
        reasons = [f"{quoted(name)} is left out ({why})" for name, why in left_out.items()]
        why = listed(reasons, 5) or "there is only the target"
        raise InputError(f"No column is left to predict from: {why}. Add one, or name one to use.")
    sources = [s for name in used for s in sources_of(spelt_alike(table[name], notes), codes)]

    rows = _usable_rows(table, target, choices, notes)
    unused = (pd.factorize(table[name])[0] for name in left_out)
    sources = [replace(source, is_tidy=True) for source in sources]
    sources += [words_of(table[name]) for name in texts]
    if choices.exposure:
        sources += sources_of(table[choices.exposure], codes)
    units = repeats = number_repeats(sources, target.values, unused, choices.time, rows, notes)
    if choices.group is not None:
        groups = pd.factorize(
            spelt_alike(table[choices.group], []).iloc[rows], use_na_sentinel=False
        )[0]
        units = join_groups(groups, repeats)
    times = None if choices.time is None else numbers_of(table[choices.time], codes)
    if times is None:
        strata = _strata(target, rows, units, choices.stratify)
        split = split_at_random(rows, units, strata, choices.folds, choices.seed)
    else:
        split = split_by_time(rows, units, times[rows], choices.folds)
    if choices.group is not None:
        split = without_seen_rows(split, rows, repeats)
        if seen := len(rows) - len(split.train) - len(split.test):
            notes.append(f"Left {count(seen, 'row')} out of the test, as seen in training.")
    weights = None if choices.weight is None else numbers_of(table[choices.weight], codes)
    return Study(
        choices, target, sources, left_out, rows, repeats, units, split, notes, weights, times
    )


def _left_out(table: pd.DataFrame, choices: Choices) -> dict[str, str]:
    reasons = {}
    for name in table.columns.drop([choices.target]):
        if name in (choices.exposure, choices.weight):
            reasons[name] = "the exposure" if name == choices.exposure else "the rows' weights"
        elif name in choices.use:
            continue
        elif name == choices.group:
            reasons[name] = "the groups of the split"
        elif name in choices.ignore:
            reasons[name] = "your choice"
        elif reason := reason_to_leave_out(table[name]):
            reasons[name] = reason
        elif name == table.columns[0] and has_row_labels(table):
            reasons[name] = "row labels"
    return reasons


def _usable_rows(
    table: pd.DataFrame, target: Target, choices: Choices, notes: list[str]
) -> Indices:
    usable = ~np.isnan(target.values)
    if choices.time is not None:
        if kind_of(table[choices.time]) == "text":
            raise InputError(
                f"A split by time needs dates or numbers, but {quoted(choices.time)} holds text."
            )
        untimed = usable & np.isnan(numbers_of(table[choices.time], choices.missing_codes))
        if untimed.any():
            rows = count(int(untimed.sum()), "row")
            notes.append(f"Left out {rows} where the time {quoted(choices.time)} is missing.")
        usable &= ~untimed
    for role, name in (("exposure", choices.exposure), ("weight", choices.weight)):
        if name is not None:
            sizes = sizes_of(table[name], role, choices.missing_codes)
            if idle := int(np.sum(usable & ~(sizes > 0))):
                rows = count(idle, "row")
                notes.append(f"Left out {rows} where the {role} {quoted(name)} is 0 or missing.")
            usable &= sizes > 0
    if usable.sum() < MIN_ROWS:
        raise InputError(
            f"An honest test needs at least {MIN_ROWS} rows with a target, and the table has "
            f"{usable.sum()}. Add rows."
        )
    return np.flatnonzero(usable)


def _strata(target: Target, rows: Indices, units: Indices, stratify: bool) -> Indices:
    values = target.values[rows]
    if target.classes:
        return values.astype(np.intp)
    bands = int(np.clip(units.max() // 10, 1, 10)) if stratify else 1
    return np.searchsorted(np.quantile(values, np.arange(1, bands) / bands), values)
