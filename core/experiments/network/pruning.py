"""L1 against L2 on a network's connections, at the same λ and from the same start."""

from dataclasses import dataclass, replace

import numpy as np

from ...checks import Indices
from ...regularizers import L2
from .training import Fit, Settings, train


@dataclass(frozen=True, eq=False)
class Pruning:
    l1: Fit
    l2: Fit


def connections_left(fit: Fit) -> Indices:
    return np.asarray(np.count_nonzero(fit.flat, axis=1))


def units_in_use(fit: Fit) -> int:
    """The hidden units that end on some unbroken way from a feature to a score."""
    links = [weights[-1] != 0 for weights in fit.connections]
    fed, heard = [links[0].any(axis=1)], [links[-1].any(axis=0)]
    for onward, back in zip(links[1:-1], links[-2:0:-1], strict=True):
        fed.append(onward @ fed[-1])
        heard.append(heard[-1] @ back)
    return sum(int(np.sum(a & b)) for a, b in zip(fed, heard[::-1], strict=True))


def run(settings: Settings) -> Pruning:
    examples = settings.data.examples(settings.seed)
    ridge = replace(settings, regularizer=L2(settings.regularizer.lam))
    return Pruning(train(settings, examples), train(ridge, examples))
