"""Eight numbers as one value, which a kernel keeps in vector registers. They fill a cache line.

LLVM vectorises a plain loop by itself, but not one that also prefetches, and it checks for overlap
at every entry, which costs more than a short row's arithmetic. Lines have +, − and ×.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _LineType(types.Type):  # type: ignore[misc]
    pass


_LINE = _LineType("Line")
extending.register_model(_LineType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _VECTOR)
)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), _VECTOR.as_pointer())


@extending.intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, index: Any) -> Any:
    """The line that starts at `array.flat[index]`. The array must be contiguous."""
    return _LINE(array, types.intp), lambda *site: site[1].load(_address(*site), align=8)


@extending.intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, index: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.intp, _LINE), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def repeated(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))

    return _LINE(types.float64), emit


@extending.intrinsic  # type: ignore[untyped-decorator]
def total(_: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR.element, _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{WIDTH}f64"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add, [_VECTOR.element(-0.0), args[0]], fastmath=["reassoc"])

    return types.float64(_LINE), emit


def _teach(operation: Any, instruction: str) -> None:
    @extending.intrinsic  # type: ignore[untyped-decorator]
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return _LINE(_LINE, _LINE), emit

    extending.overload(operation, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LINE else None
    )


for _pair in (operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul"):
    _teach(*_pair)
