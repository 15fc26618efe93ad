"""An optimizer's update as one compiled loop. On a few hundred weights, NumPy's calls cost more."""

from copy import copy

import numpy as np

from ..checks import Array, Values
from ..stepping import Optimizer, State
from .bridge import FAST, is_ours, kernel
from .intrinsics import read_state, write_state


def with_compiled_update(optimizer: Optimizer) -> Optimizer:
    """The same optimizer, but faster if it is one of ours. It changes its state in place."""
    if not is_ours(optimizer):
        return optimizer
    twin = copy(optimizer)

    def update(g: Array, state: State, t: float, lr: Values) -> tuple[Array, State]:
        if g.ndim > 1:  # Many runs share each call of NumPy.
            return optimizer.update(g, state, t, lr)
        _update(optimizer, g, state, float(t), float(lr), move := np.empty(len(g)))
        return move, state

    vars(twin)["update"] = update
    return twin


@kernel(fastmath=FAST - {"reassoc"}, allocates=False)
def _update(optimizer: Optimizer, g: Array, state: State, t: float, lr: float, move: Array) -> None:
    for j in range(len(g)):
        move[j], own = optimizer.update(g[j], read_state(state, j), t, lr)
        write_state(state, j, own)
