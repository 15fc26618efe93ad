"""An additive model's arithmetic: features, times weights, through a link."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal, Self, TypeAlias

import numpy as np

from ..checks import Array, Flags, Indices
from ..losses import capped_exp, softmax
from .bends import Bend, expand, owners_of
from .features import Encoding, Source, starts_of

Link: TypeAlias = Literal["identity", "log", "logit"]

_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Additive:
    """`weights` has shape (outputs, features), and a first axis of λ if it is a whole path.

    There is one output for a number or two classes, and otherwise one for each class. Methods take
    a source for each encoding, and lastly one for the `exposure` if there is one.
    """

    encodings: tuple[Encoding, ...]
    bends: tuple[Bend, ...]
    intercepts: Array
    weights: Array
    means: Array  # Of the features over the training rows. They only centre the effects.
    link: Link
    exposure: str | None
    bounds: tuple[float | None, float | None]  # Of a prediction, for an exposure of 1.

    @cached_property
    def owners(self) -> list[tuple[int, ...]]:
        """For each feature, the encoding or the pair of encodings that it comes from."""
        plain = [(i,) for i, encoding in enumerate(self.encodings) for _ in range(encoding.width)]
        return [*plain, *map(owners_of, self.bends)]

    @cached_property
    def curved(self) -> set[int]:
        return {bend[0].encoding for bend in self.bends if len(bend) == 1}

    @property
    def used(self) -> Flags:
        """The features with a weight other than 0."""
        return np.asarray(self.weights.reshape(self.intercepts.size, -1).any(axis=0))

    @cached_property
    def plain_width(self) -> int:
        return starts_of(self.encodings)[-1]

    def at(self, index: int | Indices) -> Self:
        """One model of a path, or some."""
        return replace(self, weights=self.weights[index], intercepts=self.intercepts[index])

    def keeping(self, kept: Flags) -> Self:
        """Without the bends that are not `kept`."""
        bends = tuple(bend for bend, stays in zip(self.bends, kept, strict=True) if stays)
        features = np.concatenate([np.ones(self.plain_width, np.bool_), kept])
        return replace(
            self, bends=bends, weights=self.weights[..., features], means=self.means[features]
        )

    def pruned(self) -> Self:
        return self.keeping(self.used[self.plain_width :])

    def without_unused_words(self) -> Self:
        """Texts come last among the encodings, so those with no word left can go."""
        kept, encodings = np.ones(len(self.owners), np.bool_), []
        for encoding, start in zip(self.encodings, starts_of(self.encodings), strict=False):
            if encoding.part == "words":
                own = slice(start, start + encoding.width)
                kept[own] = self.used[own]
                levels = tuple(compress(encoding.levels, kept[own]))
                fills = tuple(compress(encoding.fills, kept[own]))
                encoding = replace(encoding, levels=levels, fills=fills)
            encodings.append(encoding)
        while len(encodings) > 1 and encodings[-1].part == "words" and not encodings[-1].levels:
            encodings.pop()
        return replace(
            self, encodings=tuple(encodings), weights=self.weights[:, kept], means=self.means[kept]
        )

    def matrix(self, sources: Sequence[Source], rows: Indices) -> Array:
        return expand(self.encodings, self.bends, sources, rows)

    def blocks(self, rows: Indices) -> list[Indices]:
        """`rows` in pieces whose features and scores are small."""
        width = self.weights.shape[-1] + self.intercepts.size
        return np.array_split(rows, 1 + len(rows) // max(_CELLS_AT_ONCE // width, 256))

    def scores(self, sources: Sequence[Source], rows: Indices) -> Array:
        """With shape (..., outputs, rows), for an exposure of 1."""
        weights = self.weights.reshape(self.intercepts.size, -1)
        products = np.hstack([weights @ self.matrix(sources, b).T for b in self.blocks(rows)])
        return np.asarray(products.reshape(*self.intercepts.shape, -1) + self.intercepts[..., None])

    def exposures(self, sources: Sequence[Source], rows: Indices) -> Array:
        if self.exposure is None:
            return np.ones(len(rows))
        return np.asarray(sources[-1].values[rows])

    def predict(self, sources: Sequence[Source], rows: Indices) -> Array:
        """A number for each row, or a probability for each row and class."""
        scores = np.moveaxis(self.scores(sources, rows), -2, 0)
        if self.link == "logit":
            scores = np.stack([0 * scores[0], scores[0]]) if len(scores) == 1 else scores
            return np.asarray(np.moveaxis(softmax(scores), 0, -1))
        rates = capped_exp(scores[0]) if self.link == "log" else scores[0]
        return np.asarray(np.clip(rates, *self.bounds) * self.exposures(sources, rows))

    def outside(self, sources: Sequence[Source], rows: Indices) -> dict[str, Flags]:
        """For each column that counts and leaves its training range, the rows where it does."""
        used = {i for j in np.flatnonzero(self.used) for i in self.owners[j]}
        found = {}
        for i in sorted(used):
            if span := self.encodings[i].span:
                values = sources[i].values[rows]
                if (beyond := (values < span[0]) | (values > span[1])).any():
                    found[self.encodings[i].column] = beyond
        return found
