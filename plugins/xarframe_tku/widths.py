"""Arrays of amounts, which are int64 or, where that is too narrow, integers of any fixed width.

NumPy holds a wide integer as bare bytes. Only compiled kernels can compute with it; Python converts it first.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from xarframe.plugin import Kernel

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

# The fields of both searches' structs that hold amounts.
_AMOUNT_FIELDS = {"amount", "prefix", "utility", "bound", "best", "miu", "mau", "estimate", "local", "border"}


def wide_type(bits: int) -> np.dtype[Any]:
    """Widths go by powers of two, as the kernels are compiled anew for each."""
    import_module("xarframe_tku.wide_integers")
    return np.dtype((np.void, max(128, 1 << bits.bit_length()) // 8))


def is_wide(kind: np.dtype[Any]) -> bool:
    return kind.kind == "V"


@cache
def with_amounts(struct: np.dtype[Any], kind: np.dtype[Any]) -> np.dtype[Any]:
    """The struct with amounts of this kind."""
    return np.dtype([(name, kind if name in _AMOUNT_FIELDS else struct[name]) for name in struct.names or ()])


def for_amounts(kernel: Kernel[Arguments, Answer], kind: np.dtype[Any]) -> Callable[Arguments, Answer]:
    return kernel.compiled() if is_wide(kind) else kernel


def to_numbers(amounts: NDArray[Any]) -> NDArray[Any]:
    """An array that NumPy can compute with."""
    if not is_wide(amounts.dtype):
        return amounts
    return np.array([int.from_bytes(amount, "little", signed=True) for amount in amounts.tolist()], object)


def to_amounts(numbers: Any, kind: np.dtype[Any]) -> NDArray[Any]:
    if not is_wide(kind):
        return np.require(numbers, kind, ["C", "W"])
    pieces = (int(number).to_bytes(kind.itemsize, "little", signed=True) for number in numbers)
    return np.frombuffer(bytearray().join(pieces), kind)
