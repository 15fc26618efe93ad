"""What a path solver returns, and how it warns."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..checks import Array, InputError
from ..data import as_floats
from .sample import Flags, as_table


class FitWarning(UserWarning):
    """A fit was returned, but something about it deserves attention."""


def issue(notes: Iterable[str]) -> None:
    """Warn of each note, at the line that called the public function."""
    for note in notes:
        warnings.warn(note, FitWarning, stacklevel=3)


def convergence_notes(lams: Array, converged: Flags) -> tuple[str, ...]:
    if converged.all():
        return ()
    return (
        f"The solver did not converge at {len(lams) - converged.sum()} of {len(lams)} values of λ, "
        f"the largest being {lams[~converged].max():.3g}. Use a larger λ, or drop columns that "
        "nearly copy others.",
    )


@dataclass(frozen=True, eq=False)
class Path:
    """One fitted model for each λ, in the units of X.

    `weights` has shape (lams, features), or (lams, classes, features) under cross-entropy.
    `converged` says which fits passed the optimality check. `classes` holds the sorted labels of
    a class loss, and `notes` the sentences of any warnings.
    """

    lams: Array
    weights: Array
    intercepts: Array
    converged: Flags
    classes: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()

    def scores(self, X: Any) -> Array:
        """w·x + b, with shape (lams, rows), or (lams, classes, rows) under cross-entropy."""
        X = as_floats("X", as_table(X), ndim=2)
        features = self.weights.shape[-1]
        if X.shape[1] != features:
            raise InputError(f"X has {X.shape[1]} columns, but the path was fitted to {features}.")
        scores: Array = self.weights.reshape(-1, features) @ X.T
        scores += self.intercepts.reshape(-1, 1)
        return scores.reshape(*self.intercepts.shape, len(X))
