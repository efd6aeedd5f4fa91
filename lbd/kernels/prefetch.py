"""A hint to the processor that a kernel will soon read an address. Numba has no function for it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...corpus.jit import compile_inline

CACHE_LINE_BYTES = 64

_PREFETCH_DISTANCE = 24
_INT32 = ir.IntType(32)
_POINTER = ir.PointerType(ir.IntType(8))
# LLVM's further arguments: a read, kept in every level of the cache, of data.
_HINTS = (0, 3, 1)


def _declare_prefetch(_typing_context: Any, address: Any) -> tuple[Any, Any]:
    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.VoidType(), [_POINTER, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        builder.call(function, [builder.inttoptr(arguments[0], _POINTER), *map(_INT32, _HINTS)])
        return context.get_dummy_value()

    return types.none(address), generate_code


prefetch_address: Any = intrinsic(_declare_prefetch)
"""Takes an address as an unsigned integer, in kernels only. It changes no result, and no address is invalid."""


@compile_inline
def prefetch_row(array: np.ndarray, rows: np.ndarray, position: Any) -> None:
    """Prefetch the row of `array` that a loop over the indices `rows` will read soon after the one at `position`."""
    row = rows[np.uint64(min(np.int64(position) + _PREFETCH_DISTANCE, len(rows) - 1))]
    prefetch_address(array.ctypes.data + np.uint64(np.int64(row) * array.strides[0]))
