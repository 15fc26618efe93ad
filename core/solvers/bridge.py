"""Moved."""

from ..compiling import FAST, kernel

__all__ = ["FAST", "kernel"]
