"""Keeps compiled kernels on disk, and never serves one whose code has changed.

Numba's own cache watches only the file that defines a kernel. Ours also hold the formulas, and
kernels and constants from other files.
"""

import hashlib
import inspect
import marshal
import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.extending import is_jitted

from .. import losses, optimizers, regularizers, stepping


def _defined_in(*modules: ModuleType) -> list[Any]:
    return [x for m in modules for x in vars(m).values() if inspect.getmodule(x) is m]


FORMULAS = _defined_in(losses, optimizers, regularizers, stepping)
"""The classes and functions that any kernel may call."""
FOREIGN = "@"
"""Marks the type of a class from outside the package. We cannot tell when that changes."""


def cache_on_disk(compiled: Any) -> None:
    with suppress(RuntimeError):  # With no folder to write in, each process compiles for itself.
        compiled._cache = _KernelCache(compiled)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """One file for each signature, so that two processes never race for a slot in an index.

    A file opens with a checksum of its code's source and of its own content. One that is stale,
    cut short or damaged fails that alike, and is compiled again.
    """

    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled
        self._own_file = self._impl.locator.get_source_stamp()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(OSError):
            content = self._path(sig, target_context.codegen()).read_bytes()
            checksum, _, code = content.partition(b"\n")
            if checksum == self._checksum(code):
                return self._impl.rebuild(target_context, pickle.loads(code))
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if FOREIGN not in str(sig) and self._impl.check_cachable(data):
            code = dumps(self._impl.reduce(data))
            with suppress(OSError):  # A full disk costs the next process time, and nothing else.
                self._impl.locator.ensure_cache_path()
                self._path(sig, data.codegen).write_bytes(self._checksum(code) + b"\n" + code)

    def _path(self, sig: Any, codegen: Any) -> Path:
        # The module's full name keeps `core` and `descentlab.core` apart.
        name = f"{self._py_func.__module__}.{self._impl.filename_base}"
        fields = [getattr(kind, "fields", ()) for kind in sig]  # A named tuple's text omits them.
        key = _digest([str(sig), fields, codegen.magic_tuple()])
        return Path(self.cache_path, f"{name}-{key}.nbc")

    def _checksum(self, code: bytes) -> bytes:
        from . import bridge, exponential, intrinsics, lines

        helpers = _defined_in(bridge, exponential, intrinsics, lines)
        sources = _contents([self._compiled, *FORMULAS, *helpers])
        content = hashlib.sha256(code).digest()
        return _digest([numba.__version__, self._own_file, *sources, content]).encode()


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
