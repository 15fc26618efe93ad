"""Lets compiled loops call the very losses, regularizers and optimizers that NumPy runs.

Pass any of them to a `@kernel` function and use its fields, properties and methods as usual.
Each class gets a Numba type of its own, so the calls are resolved and inlined at compile time.
"""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from typing import Any, TypeVar, overload

import numpy as np
from numba import extending, njit, typeof, types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock

from ..losses import Loss
from ..regularizers import Regularizer
from ..stepping import Optimizer
from .cache import FOREIGN, FORMULAS, cache_on_disk
from .exponential import VECTORISED

F = TypeVar("F", bound=Callable[..., Any])

FAST = frozenset({"reassoc", "contract", "nsz", "arcp"})
"""Frees sums to be reordered, and so vectorised. NaN and infinity keep their meaning.

Leave out "reassoc" around `soft_threshold`: regrouped, it can miss 0 by a rounding error.
"""

_PACKAGE = __name__.removesuffix("compiling.bridge")
_FIELD_TYPES = {bool: types.boolean, int: types.int64}
_TYPES: dict[type, Any] = {}
_ENTRIES: dict[object, Any] = {}

for _helper in filter(inspect.isfunction, FORMULAS):
    _options = {"forceinline": True, "fastmath": {"contract"}, "error_model": "numpy"}
    if _helper in VECTORISED:
        extending.overload(_helper, strict=False, jit_options=_options)(VECTORISED[_helper])
    else:
        extending.register_jitable(forceinline=True)(_helper)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(
    *, fastmath: frozenset[str] = ..., inline: bool | str = ..., allocates: bool = ...
) -> Callable[[F], F]: ...
def kernel(
    function: Any = None,
    /,
    *,
    fastmath: frozenset[str] = frozenset(),
    inline: bool | str = False,
    allocates: bool = True,
) -> Any:
    """Compile a function on first use, and keep the result on disk.

    It releases the GIL, and divides by zero as NumPy does. `fastmath` takes LLVM's flags, such
    as `FAST`. `inline` merges it into the kernels that call it; "always" does so before they are
    typed, which compiles faster and gives it their flags. One that never `allocates` an array is
    spared counting references, which in a short loop costs as much as the arithmetic.
    """
    if function is None:
        return partial(kernel, fastmath=fastmath, inline=inline, allocates=allocates)
    compiled = njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath=set(fastmath),
        forceinline=bool(inline),
        inline="always" if inline == "always" else "never",
        no_cfunc_wrapper=True,
        _nrt=allocates,
    )
    cache_on_disk(compiled)
    return compiled


def is_ours(formula: Loss | Regularizer | Optimizer) -> bool:
    """Whether it is known to be elementwise. Another may compile, and then be silently wrong."""
    return type(formula) in FORMULAS


def bound(compiled: Any, *fixed: Any) -> Callable[[Any], None]:
    """A kernel that lacks only its last argument, and is quick to enter.

    Numba's own look at tuples that hold formulas takes longer than an epoch on a small table.
    """
    known = compiled, _outline(fixed)

    def call(last: Any) -> None:
        if (key := (known, _outline(last))) not in _ENTRIES:
            _ENTRIES[key] = compiled.compile(tuple(map(typeof, (*fixed, last))))
        _ENTRIES[key](*fixed, last)

    return call


def _outline(value: Any) -> object:
    """All that settles a value's Numba type."""
    if isinstance(value, tuple):
        return type(value), *map(_outline, value)
    is_array = isinstance(value, np.ndarray)
    return (value.dtype, value.ndim, value.flags.num) if is_array else type(value)


def numba_type(formula: type) -> Any:
    """The Numba type that stands for a loss, regularizer or optimizer class."""
    if formula not in _TYPES:
        with global_compiler_lock:
            if formula not in _TYPES:
                _TYPES[formula] = _teach(formula)
    return _TYPES[formula]


for _kind in (Loss, Regularizer, Optimizer):
    _kind._numba_type_ = property(lambda value: numba_type(type(value)))  # type: ignore[union-attr]


def _teach(formula: type) -> Any:
    """Describe `formula` to Numba: a struct of its fields, with its properties and methods."""
    members = [(f.name, _FIELD_TYPES.get(f.type, types.float64)) for f in fields(formula)]  # type: ignore[arg-type]
    kind = type("FormulaType", (types.Type,), {"__reduce__": lambda _: (numba_type, (formula,))})
    extending.register_model(kind)(partial(extending.models.StructModel, members=members))
    extending.unbox(kind)(partial(_unbox, members))
    for name, _ in members:
        extending.make_attribute_wrapper(kind, name, name)
    for name, member in inspect.getmembers(formula):
        if isinstance(member, property):
            _expose(extending.overload_attribute, kind, name, member.fget)
        elif inspect.isfunction(member) and not name.startswith("__"):
            _expose(extending.overload_method, kind, name, member)
    name = f"{formula.__module__}.{formula.__qualname__}"
    # A notebook can redefine a class under the same name.
    return kind(name if name.startswith(_PACKAGE) else f"{name}{FOREIGN}{id(formula)}")


def _expose(register: Any, kind: type, name: str, function: Any) -> None:
    implement = wraps(function)(lambda *args, **kwargs: function)
    register(kind, name, strict=False, jit_options={"forceinline": True})(implement)


def _unbox(members: list[tuple[str, Any]], kind: Any, formula: Any, c: Any) -> Any:
    """Emit the code that copies a formula's fields into its struct, at each call from Python."""
    struct = cgutils.create_struct_proxy(kind)(c.context, c.builder)
    for name, member in members:
        value = c.pyapi.object_getattr_string(formula, name)
        setattr(struct, name, c.unbox(member, value).value)
        c.pyapi.decref(value)
    return extending.NativeValue(struct._getvalue(), is_error=c.pyapi.c_api_error())
