"""From a table to a report: choose a model on the training rows, test it once, and refit it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..checks import Array, Indices
from ..wording import count, listed
from .additive import Additive
from .baseline import baseline
from .cautions import cautions, doubts, find_missing_codes, is_clear_code
from .course import forecasts_hold, path_of, steps_of
from .effects import terms_of
from .features import kind_of, level_positions, numbers_of
from .model import Model
from .reader import read_table
from .report import Report
from .roles import MAX_CLASSES
from .scoring import Evidence, Scores, score_classes, score_numbers
from .search import Search
from .stability import survival
from .study import Choices, Study, prepare
from .training import Budget
from .wording import check_column, named, quoted

Progress: TypeAlias = Callable[[float, str], object]
"""Told the share of the work that is done, and the stage that begins."""

DEFAULT_BUDGET = Budget()
_DOING = {
    "lines": "Fitting straight lines",
    "words": "Trying words",
    "curves": "Trying curves",
    "interactions": "Trying interactions",
}


def fit_file(
    source: str | Path | bytes,
    choices: Choices,
    *,
    progress: Progress | None = None,
    **reading: Any,
) -> Report:
    """Read a file with the options of `read_table` in `reading`, and fit it."""
    # A column that plays no part is kept as text, so that no doubt about its cells stops the fit.
    idle = set(choices.ignore) - {choices.target, choices.time, *choices.use}
    reading["kinds"] = dict.fromkeys(sorted(idle), "text") | dict(reading.get("kinds") or {})
    table = read_table(source, **reading)
    for name in (choices.target, *reading["kinds"]):
        check_column(name, list(table.columns))
    spellings = label_spellings(source, table, choices, **reading)
    return fit_table(table, choices, progress=progress, spellings=spellings)


def label_spellings(
    source: str | Path | bytes, table: pd.DataFrame, choices: Choices, **reading: Any
) -> dict[Any, str]:
    """How `source` writes the class labels that `table` holds as numbers: "01" for 1.0, say."""
    cells = table[choices.target]
    task = choices.task_for(cells)
    if task == "regression" or kind_of(cells) != "number" or cells.nunique() > MAX_CLASSES:
        return {}
    kinds = {**(reading.get("kinds") or {}), choices.target: "text"}
    written = read_table(source, **{**reading, "kinds": kinds})[choices.target]
    return (
        written.groupby(numbers_of(cells)).first().to_dict() if len(written) == len(cells) else {}
    )


def fit_table(
    table: pd.DataFrame,
    choices: Choices,
    *,
    progress: Progress | None = None,
    budget: Budget = DEFAULT_BUDGET,
    spellings: Mapping[float, str] | None = None,
) -> Report:
    """Fit a penalised additive model to `table`, which is not changed.

    `spellings` comes from `label_spellings`.
    """
    tell = progress or (lambda share, stage: None)
    tell(0.05, "Setting test rows aside")
    study = prepare(table, choices, spellings or {})
    codes = find_missing_codes(study)
    assumed = {code: names for code, names in codes.items() if is_clear_code(code, names, study)}
    if assumed:
        choices = replace(choices, missing_codes=(*choices.missing_codes, *assumed))
        study = prepare(table, choices, spellings or {})
        codes = find_missing_codes(study)
    for code, names in assumed.items():
        study.notes.append(f"Took {code:.0f} for a code for missing in {named(names, 3)}.")
    search = Search(study, budget, lambda done, stage: tell(0.1 + 0.7 * done, _DOING[stage]))
    best = search.run()

    tell(0.8, "Scoring")
    intervals, train = None if study.target.classes else search.intervals(best), study.split.train

    def model_of(fit: Additive, rows: Indices) -> Model:
        return Model(
            **{field.name: getattr(fit, field.name) for field in fields(fit)},
            target=choices.target,
            classes=study.target.classes,
            lam=search.lam(best, rows),
            l1_ratio=choices.l1_ratio,
            missing_codes=choices.missing_codes,
            table_columns=tuple(table.columns),
            reading=table.attrs.get("settings", {}),
            intervals=intervals,
        )

    tested, steps = model_of(search.fit(best, train), train), steps_of(search, best)
    predictions = tested.predict(study.sources, study.split.test)
    plain = baseline(study, train, study.split.test)
    scores = _score(study, tested, predictions, plain.predictions)
    if study.times is not None and not forecasts_hold(search, best):
        scores = replace(scores, has_skill=False, undecided=False)

    tell(0.85, "Refitting on all rows")
    final = search.fit(best, study.rows)
    model = model_of(final, study.rows)
    tell(0.9, "Resampling")
    survived, resamples = survival(search.folds, best, final)
    terms, importance = terms_of(model, study.sources, study.rows), np.zeros(len(study.inputs))
    for term in terms:
        importance[list(term.sources)] += term.importance
    texts = {encoding.column for encoding in model.encodings if encoding.part == "words"}
    left_out = {column: why for column, why in study.left_out.items() if column not in texts}
    study = replace(study, left_out=left_out)
    return Report(
        table=table,
        study=study,
        model=model,
        tested=tested,
        steps=steps,
        path=path_of(search, best),
        terms=terms,
        spreads=_spreads(model, study),
        survival=survived,
        resamples=resamples,
        test_predictions=predictions,
        baseline=plain,
        scores=scores,
        suspected_codes=tuple(codes),
        assumed_codes=tuple(assumed),
        warnings=[
            *doubts(study, scores, converged=bool(best.validation.path.converged[best.chosen])),
            *cautions(study, scores, codes, importance),
        ],
        notes=list(_notes(study, model)),
    )


def _score(study: Study, model: Model, predictions: Array, plain: Array) -> Scores:
    test = study.split.test
    actual, weights = study.target.values[test], study.weights_of(test)
    evidence = Evidence(study.split.test_blocks, weights, in_time=study.times is not None)
    if (interval := model.interval(predictions)) is None:
        return score_classes(actual.astype(np.intp), predictions, plain[0], evidence)
    covered = np.average((interval[0] <= actual) & (actual <= interval[1]), weights=weights)
    return replace(score_numbers(actual, predictions, plain, evidence), coverage=float(covered))


def _spreads(model: Model, study: Study) -> Array:
    """Each feature's standard deviation."""
    squares = sum(
        study.weights_of(block) @ (model.matrix(study.sources, block) - model.means) ** 2
        for block in model.blocks(study.rows)
    )
    return np.asarray(np.sqrt(squares / study.weights_of(study.rows).sum()))


def _notes(study: Study, model: Model) -> Iterator[str]:
    target, train, encodings = study.target, study.rows, model.encodings
    yield (
        "Once the test was scored, the model was fitted again to all "
        f"{len(train):,} rows. That is the model shown and saved."
    )
    if model.link == "log":
        per = f", per unit of {quoted(model.exposure)}" if model.exposure else ""
        yield f"The model has a log link: each column multiplies the prediction{per}."
    if study.choices.task is None and not target.classes and not model.exposure:
        distinct = len(np.unique(target.values[study.rows[:10_000]]))
        if distinct <= 10:
            yield (
                f"The target has only {distinct} different values. They were fitted as amounts; "
                "if they are labels, change the task to classification."
            )
    by_reason: dict[str, list[str]] = {}
    for column, reason in study.left_out.items():
        by_reason.setdefault(reason, []).append(column)
    for reason, columns in by_reason.items():
        yield f"Left out {named(columns)}: {reason}."
    yield from study.notes
    if gaps := dict.fromkeys(
        s.column for s in study.inputs if s.part != "words" and s.is_missing(train).any()
    ):
        yield (
            f"Missing cells in {named(gaps, 3)} take the training rows' average, and an "
            '"is missing" feature marks them.'
        )
    if dates := [encoding.column for encoding in encodings if encoding.part == "days"]:
        yield f"{named(dates)} became a trend and, where they vary, the month, weekday and hour."
    for encoding, source in zip(encodings, study.sources, strict=False):
        if source.part == "category":
            seen = np.bincount(source.values[train] + 1, minlength=len(source.labels) + 1)[1:] > 0
            if rare := int(np.sum(seen & (level_positions(encoding, source)[:-1] < 0))):
                yield (
                    f"In {quoted(source.column)}, the average effect stands in for "
                    f"{count(rare, 'rare category', 'rare categories')}."
                )
    references = [
        f"{quoted(e.reference or '')} for {quoted(e.stem)}"
        for e in encodings
        if e.levels and e.reference
    ]
    if references:
        yield f"A category's weight compares it with the commonest: {listed(references, 4)}."
