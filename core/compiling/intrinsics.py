"""What a kernel needs and cannot say in plain Python."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from ..stepping import State


def read_state(state: State, j: Any) -> State:
    """The state of the weight at index j."""
    return tuple(slot[j] for slot in state)


def write_state(state: State, j: Any, own: State) -> None:
    for slot, value in zip(state, own, strict=True):
        slot[j] = value


@extending.overload(read_state, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _read_unrolled(state: Any, j: Any) -> Any:
    if not len(state):
        return lambda state, j: ()
    return lambda state, j: (state[0][j], *read_state(state[1:], j))


@extending.overload(write_state, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _write_unrolled(state: Any, j: Any, own: Any) -> Any:
    def write(state: Any, j: Any, own: Any) -> None:
        state[0][j] = own[0]
        write_state(state[1:], j, own[1:])

    return write if len(state) else lambda state, j, own: None


@extending.intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load `array.flat[index]`. It is only a hint, so it may point past the end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To read, soon, as data.
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *flags])

    return types.void(array, index), emit
