"""All that touches Numba's internals. Run `tests/test_compiling.py` after an upgrade of Numba."""

from .bridge import FAST, kernel

__all__ = ["FAST", "kernel"]
