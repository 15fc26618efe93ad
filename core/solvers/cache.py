"""Keeps compiled kernels on disk, and never serves one whose code has changed.

Numba's own cache watches only the file that defines a kernel. Ours also hold the formulas, and
kernels and constants from other files.
"""

import hashlib
import inspect
import marshal
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import is_jitted

from .. import losses, optimizers, regularizers, stepping

FOREIGN = "@"
"""Marks the type of a class from outside the package. We cannot tell when that changes."""


def cache_on_disk(compiled: Any) -> None:
    with suppress(RuntimeError):  # With no folder to write in, each process compiles for itself.
        compiled._cache = _KernelCache(compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled
        self._own_file = self._impl.locator.get_source_stamp()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        self._open(sig)
        return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        if FOREIGN not in str(sig):
            self._open(sig)
            with suppress(OSError):  # A full disk costs the next process time, and nothing else.
                super().save_overload(sig, data)

    def _open(self, sig: Any) -> None:
        """Use one file for each signature, so that two processes never race for a slot in it."""
        from . import bridge

        # The module's full name keeps `core` and `descentlab.core` apart.
        name = f"{self._py_func.__module__}.{self._impl.filename_base}-{_digest([str(sig)])}"
        modules = (bridge, losses, optimizers, regularizers, stepping)
        own = [x for m in modules for x in vars(m).values() if inspect.getmodule(x) is m]
        stamp = _digest([self._own_file, *_contents([self._compiled, *own])])
        self._cache_file = IndexDataCacheFile(self.cache_path, name, stamp)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


def _contents(pending: list[Any]) -> Iterator[object]:
    """The code and constants that `pending` can reach, as loaded: files may be newer by now."""
    package, seen = __name__.partition(".")[0], set()
    pending = pending[::-1]
    while pending:
        value = pending.pop()
        if isinstance(value, int | float | tuple):
            yield value
        elif isinstance(value, property):
            pending.append(value.fget)
        elif id(value) not in seen:
            seen.add(id(value))
            if is_jitted(value):
                options = value.targetoptions
                yield (
                    sorted(options.get("fastmath") or ()),
                    options.get("forceinline"),
                    options.get("_nrt"),
                )
                pending.append(value.py_func)
            elif inspect.isclass(value) and value.__module__.startswith(package):
                yield [base.__name__ for base in value.__mro__], str(value.__annotations__)
                pending += [x for name, x in vars(value).items() if not name.startswith("_")]
            elif inspect.isfunction(value):
                yield marshal.dumps(value.__code__, 2)  # Later versions vary with reference counts.
                pending += value.__defaults__ or ()
                pending += [value.__globals__.get(name) for name in _names(value.__code__)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)
