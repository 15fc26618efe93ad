"""A model read term by term: each column's or pair's effect, and its part in a row's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..checks import Array, Indices
from .additive import Additive
from .features import CYCLES, Encoding, Source, encode

Shape: TypeAlias = Literal["line", "curve", "categories", "words", "pair"]
Grid: TypeAlias = Array | tuple[str, ...]
Owner: TypeAlias = tuple[int, ...]

_SAMPLE = 5000  # Rows over which effects are centred and measured.


@dataclass(frozen=True, eq=False)
class Term:
    """What one column or pair adds to the score, centred over the rows that the model learned from.

    `effect` has shape (outputs, *grids), and is straight between the numbers of a grid. For words
    it is each one's weight. `importance` is the standard deviation of the term's part. Along a
    path, all but the grids have a first axis of λ.
    """

    name: str
    kind: Shape
    columns: tuple[str, ...]
    sources: Owner
    grids: tuple[Grid, ...]
    effect: Array
    missing: Array | None
    importance: Array
    weight: Array | None


@dataclass(frozen=True, eq=False)
class Parts:
    """Scores as sums: `values` (rows, terms, outputs) + `intercept` (outputs) + `offset` (rows)."""

    names: list[str]
    values: Array
    intercept: Array
    offset: Array


def features_by_term(model: Additive) -> dict[Owner, list[int]]:
    """The features of each term that has a weight other than 0."""
    found: dict[Owner, list[int]] = {}
    for j, owner in enumerate(model.owners):
        found.setdefault(owner, []).append(j)
    used = model.used
    return {owner: features for owner, features in found.items() if used[features].any()}


def name_of(model: Additive, owner: Owner) -> str:
    return " × ".join(model.encodings[i].stem for i in owner)


def shape_of(model: Additive, owner: Owner) -> Shape:
    encoding = model.encodings[owner[0]]
    if len(owner) == 2:
        return "pair"
    if encoding.part in ("number", "days"):
        return "curve" if owner[0] in model.curved else "line"
    return "words" if encoding.part == "words" else "categories"


def parts(model: Additive, sources: Sequence[Source], rows: Indices) -> Parts:
    """Each term's part in the scores of `rows`, beside what it adds for a typical training row."""
    X, groups = model.matrix(sources, rows) - model.means, features_by_term(model)
    values = np.zeros((len(rows), len(groups), len(model.weights)))
    for k, features in enumerate(groups.values()):
        values[:, k] = X[:, features] @ model.weights[:, features].T
    intercept = model.intercepts + model.weights @ model.means
    names = [name_of(model, owner) for owner in groups]
    return Parts(names, values, intercept, np.log(model.exposures(sources, rows)))


def terms_of(
    model: Additive, sources: Sequence[Source], rows: Indices, only: Sequence[Owner] | None = None
) -> list[Term]:
    """The terms of a model or a path that was fitted to `rows`, the most important first."""
    step = 1 + max(len(rows) // _SAMPLE, len(rows) * len(model.owners) // 1_000_000)
    X, groups, terms = model.matrix(sources, rows[::step]), features_by_term(model), []
    X -= X.mean(axis=0)
    for owner in groups if only is None else filter(groups.__contains__, only):
        features = groups[owner]
        weights, own = model.weights[..., features], X[:, features]
        variances = np.vecdot(weights @ (own.T @ own / len(own)), weights)
        terms.append(_term(model, owner, features, np.sqrt(np.maximum(variances, 0).max(axis=-1))))
    return terms if only else sorted(terms, key=lambda term: -term.importance.max())


def _term(model: Additive, owner: Owner, features: list[int], importance: Array) -> Term:
    weights, kind = model.weights[..., features], shape_of(model, owner)
    bends = [model.bends[j - model.plain_width] for j in features if j >= model.plain_width]
    grids, blocks = [], []
    for side, i in enumerate(owner):
        knots = [end for bend in bends for end in (bend[side].low, bend[side].high)]
        grid, block = _grid(model.encodings[i], knots, 21 if kind == "pair" else 2)
        grids.append(grid)
        ramps = [bend[side](block[:, bend[side].feature]) for bend in bends]
        blocks.append(np.column_stack(ramps if kind == "pair" else [block, *ramps]))
    missing = None
    if kind == "pair":
        effect = np.einsum("...k,ak,bk->...ab", weights, *(block[:-1] for block in blocks))
        effect -= (weights @ model.means[features])[..., None, None]
    else:
        effect = weights @ (blocks[0] - (kind != "words") * model.means[features]).T
        effect, missing = effect[..., :-1], effect[..., -1]
    return Term(
        name_of(model, owner),
        kind,
        tuple(model.encodings[i].column for i in owner),
        owner,
        tuple(grids),
        effect,
        missing,
        importance,
        weights[..., 0] if kind == "line" else None,
    )


def _grid(encoding: Encoding, knots: list[float], points: int) -> tuple[Grid, Array]:
    """Values of a column and their features, with a last row for a missing cell."""
    if encoding.part == "words":
        return encoding.levels, np.eye(encoding.width + 1, encoding.width)
    if encoding.part in ("number", "days"):
        low, high = encoding.span or encoding.fills * 2
        corners = [limit for limit in encoding.limits or () if low < limit < high]
        numbers = np.unique([*np.linspace(low, high, points), *knots, *corners])
        source = Source(encoding.column, encoding.part, np.append(numbers, np.nan))
        return numbers, encode([encoding], [source], np.arange(len(numbers) + 1))
    known = {encoding.reference or "", *encoding.levels}
    labels = tuple(sorted(known.intersection(CYCLES.get(encoding.part, known))))
    if encoding.part in CYCLES:
        labels = tuple(sorted(labels, key=CYCLES[encoding.part].index))
    source = Source(encoding.column, encoding.part, np.append(np.arange(len(labels)), -1), labels)
    return labels, encode([encoding], [source], np.arange(len(labels) + 1))
