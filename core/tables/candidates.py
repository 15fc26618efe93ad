"""Which words, ramps and products a fit is offered, judged by what a simpler fit left unexplained.

Everything here sees one fit's own training rows, so cross-validation judges these choices too.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..checks import Array, Indices
from .additive import Additive
from .bends import Bend, Ramp
from .features import Encoding, Source, encode

MOST_EXAMINED, MOST_CURVED, MOST_PAIRED = 100, 30, 16  # Columns.
MOST_PAIRS, PRODUCTS_OF_A_PAIR, MOST_PRODUCTS = 12, 20, 100  # In one round.
LEAST_EVIDENCE = 3  # For a product: a squared z-score.


@dataclass(frozen=True, eq=False)
class Residuals:
    """The loss's `slopes` by the scores of `fit` on its own `rows`, with shape (outputs, rows)."""

    fit: Additive
    sources: Sequence[Source]
    rows: Indices
    slopes: Array

    def features(self, i: int) -> Array:
        return encode([self.fit.encodings[i]], [self.sources[i]], self.rows).T

    def foremost(self, encodings: list[int], most: int) -> list[int]:
        """Those that count most in the fit, in their own order."""
        if len(encodings) <= most:
            return encodings
        fit, few = self.fit, self.rows[:: 1 + len(self.rows) // 300]
        effects = np.abs(fit.weights).sum(axis=0) * fit.matrix(self.sources, few).std(axis=0)
        importance = np.bincount([owner[0] for owner in fit.owners], effects, len(fit.encodings))
        return sorted(sorted(encodings, key=lambda i: -importance[i])[:most])


def words(residuals: Residuals, most: int) -> tuple[Encoding, ...]:
    """The fit's encodings, with the words that go most with its errors."""
    encodings, slopes = list(residuals.fit.encodings), residuals.slopes
    texts = [i for i, encoding in enumerate(encodings) if encoding.part == "words"]
    for i in texts:
        source = residuals.sources[i]
        present = source.words_in(residuals.rows)
        counts = np.bincount(present.indices, minlength=len(source.labels))
        spread = counts * (1 - counts / len(residuals.rows))
        evidence = np.sum((slopes @ present) ** 2, axis=0) * (counts >= 3) / (spread + 5)
        best = np.argsort(-evidence, kind="stable")[: most // len(texts)]
        best = np.sort(best[evidence[best] > 0])
        levels = tuple(source.labels[word] for word in best)
        shares = tuple((counts[best] / len(residuals.rows)).tolist())
        encodings[i] = replace(encodings[i], levels=levels, fills=shares)
    return tuple(encodings)


def curves(residuals: Residuals, most: int) -> list[Bend]:
    """Wide and narrow ramps for the columns along which the errors bend most."""
    numeric = [i for i, encoding in enumerate(residuals.fit.encodings) if encoding.span]
    evidence = {}
    for i in residuals.foremost(numeric, MOST_EXAMINED):
        x = residuals.features(i)[0]
        if len(ramps := _ramps(i, x, [4])) > 1:
            axes, _ = np.linalg.qr(np.array([x - x.mean(), *(r(x) for r in ramps[1:])]).T)
            evidence[i] = np.sum((residuals.slopes @ axes[:, 1:]) ** 2)
    bends: list[Bend] = []
    for rank, i in enumerate(sorted(evidence, key=lambda i: -evidence[i])[:MOST_CURVED]):
        scales = [2, 4, 8, 16][: 1 + (len(residuals.rows) > 500) + (rank < 10) + (rank < 3)]
        x = residuals.features(i)[0]
        line = x.min(), x.max()
        bends += [(ramp,) for ramp in _ramps(i, x, scales) if (ramp.low, ramp.high) != line]
    return bends[:most]


def pairs(residuals: Residuals, most: int) -> list[Bend]:
    """The products of two columns' ramps that go most with the errors, from a few pairs."""
    ramps, values = _pairable(residuals)
    owner, slopes = np.array([ramp.encoding for ramp in ramps]), residuals.slopes.astype(np.float32)
    # A score test of every product at once: its slope squared, over that slope's variance.
    squares, noise = values**2, np.sum(slopes**2, axis=0)
    variances = (squares * (noise + 0.3 * noise.mean())) @ squares.T
    evidence = sum(((values * slope) @ values.T) ** 2 for slope in slopes) / (variances + 1e-30)
    evidence *= owner[:, None] < owner
    products: list[Bend] = []
    taken, known = Counter[tuple[int, int]](), set(residuals.fit.bends)
    for place in np.argsort(-evidence, axis=None, kind="stable")[: 20 * MOST_PRODUCTS].tolist():
        a, b = divmod(place, len(ramps))
        if len(products) == min(most, MOST_PRODUCTS) or evidence[a, b] < LEAST_EVIDENCE:
            break
        pair = ramps[a].encoding, ramps[b].encoding
        has_room = taken[pair] < PRODUCTS_OF_A_PAIR if pair in taken else len(taken) < MOST_PAIRS
        if has_room and (ramps[a], ramps[b]) not in known:
            products.append((ramps[a], ramps[b]))
            taken[pair] += 1
    return products


def _pairable(residuals: Residuals) -> tuple[list[Ramp], NDArray[np.float32]]:
    """Wide ramps and common levels of the foremost columns, and their values in the fit's rows."""
    encodings, ramps, values = residuals.fit.encodings, [], []
    usable = [i for i, e in enumerate(encodings) if e.fills and e.part != "words"]
    for i in residuals.foremost(usable, MOST_PAIRED):
        shares, features = encodings[i].fills, residuals.features(i)
        if encodings[i].span:
            own = _ramps(i, features[0], [1, 2, 4])
        else:
            common = np.argsort(-np.array(shares), kind="stable")[:24].tolist()
            own = [Ramp(i, j, 0.0, 1.0, shares[j]) for j in common if shares[j] > 0.02]
        ramps += own
        values += [ramp(features[ramp.feature]).astype(np.float32) for ramp in own]
    return ramps, np.array(values).reshape(len(ramps), len(residuals.rows))


def _ramps(encoding: int, x: Array, scales: Sequence[int]) -> list[Ramp]:
    """For each scale k, ramps that each cover 1/k of the rows, and overlap the next by half."""
    ordered = np.sort(x)
    inner = ordered[np.searchsorted(ordered, ordered[0], "right") - 1 :]  # Many may be 0.
    ends: dict[tuple[float, float], None] = {}
    for scale in scales:
        knots = inner[np.arange(2 * scale + 1) * (len(inner) - 1) // (2 * scale)].tolist()
        for every_other in (knots[::2], knots[1::2]):
            ends |= dict.fromkeys(pairwise(sorted(set(every_other))))
    if not ends:
        return []
    low, high = np.array(list(ends)).T[:, :, None]
    means = np.mean((ordered[:: 1 + len(x) // 500].clip(low, high) - low) / (high - low), axis=1)
    return [Ramp(encoding, 0, *end, mean) for end, mean in zip(ends, means.tolist(), strict=True)]
