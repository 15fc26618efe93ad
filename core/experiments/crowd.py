from .batched import run_batched as run_crowd

__all__ = ["run_crowd"]
