"""The Hessian of a linear model's mean loss, a few variables at a time."""

import numpy as np

from ..checks import Array
from ..losses import Loss, softmax
from .products import inner, weighted_gram
from .sample import Indices


class Curvature:
    """The Hessian at fixed scores. Variable k × len(columns) + j is class k's weight on column j.

    `floor` is added to every row's curvature, so that a flat stretch of the loss gives no
    infinite step.
    """

    def __init__(
        self, columns: Array, targets: Array, loss: Loss, scores: Array, floor: float
    ) -> None:
        self.columns = columns
        curvatures = np.atleast_2d(loss.curvature(scores, targets))
        self.mean = float(curvatures.mean())
        self.roots = np.sqrt((curvatures + floor) / columns.shape[1])
        self.shares = softmax(scores) / np.sqrt(columns.shape[1]) if scores.ndim == 2 else None

    def matrix(self, variables: Indices) -> Array:
        classes, features = np.divmod(variables, len(self.columns))
        if self.shares is None:
            return weighted_gram(self.columns, features, self.roots, classes)
        hessian = -weighted_gram(self.columns, features, self.shares, classes)  # −p_j p_k
        for k in range(len(self.shares)):
            own = (classes == k).nonzero()[0]
            hessian[own[:, None], own] = weighted_gram(
                self.columns, features[own], self.roots, classes[own]
            )
        return hessian

    def rows(self, new: Indices, variables: Indices) -> Array:
        """The block of the Hessian between `new` and `variables`."""
        new_classes, new_features = np.divmod(new, len(self.columns))
        classes, features = np.divmod(variables, len(self.columns))
        block = np.empty((len(new), len(variables)))
        for k, roots in enumerate(self.roots):
            weighted = self.columns[new_features]
            if self.shares is None:
                weighted *= roots**2
            else:
                across = -self.shares[new_classes] * self.shares[k]
                weighted *= np.where(new_classes[:, None] == k, roots**2, across)
            block[:, classes == k] = inner(weighted, self.columns, features[classes == k])
        return block
