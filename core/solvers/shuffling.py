"""A seeded shuffle for compiled loops, which cannot afford a call of NumPy's."""

from typing import Any

import numpy as np

from ..checks import Indices
from ..compiling import kernel


@kernel(inline=True, allocates=False)
def draw(items: Indices, place: int, end: int, seed: Any) -> Any:
    """Swap one of items[place:end] into `place`, by Knuth's linear congruential generator."""
    seed[0] = seed[0] * np.uint64(6364136223846793005) + np.uint64(1)
    pick = place + np.intp((seed[0] >> np.uint64(32)) * np.uint64(end - place) >> np.uint64(32))
    items[pick], items[place] = items[place], items[pick]
    return items[place]
