"""Kernels: functions on arrays that Numba compiles when the input is large enough to repay it.

Loading Numba takes longer than a small job, so a kernel with small arguments first runs as plain
Python. Small input can still mean much work. When the process has spent its allowance of plain
Python, `stopped` abandons the call and it starts again compiled. A kernel that calls `stopped`
must therefore be safe to run twice. Kernels avoid `:=`, which Numba cannot always type.

Hot loops cast their indexes, as in `array[np.uint64(index)]`. That changes no value: it spares the test
for a negative index that Numba makes on every signed one.
"""

import functools
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from xarframe.columns.arrays import Bytes, Ints
from xarframe.columns.ragged import Ragged

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_MOST_INTERPRETED_ELEMENTS = 5_000
_BYTES_PER_ELEMENT = 16  # kernels pass over most bytes of a text


class _Interpreter:
    """Decides whether a kernel runs as plain Python."""

    seconds_left = 0.25
    deadline = 0.0
    thread = 0
    lock = threading.Lock()

    @staticmethod
    def accepts(args: tuple[object, ...], is_compiled: bool) -> bool:
        return not is_compiled and _elements(args) <= _MOST_INTERPRETED_ELEMENTS


class _TooSlowError(Exception):
    pass


class Kernel(Generic[Arguments, Answer]):
    """Decorates a function in Numba's subset of Python. Kernels may call each other and free the GIL."""

    __name__: str
    makes_arrays = True
    is_inlined = True

    def __init__(self, function: Callable[Arguments, Answer]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._compiled: Callable[Arguments, Answer] | None = None

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if _Interpreter.thread == threading.get_ident():
            return self.function(*args, **kwargs)
        if _Interpreter.accepts(args, self._compiled is not None):
            try:
                return self._interpret(*args, **kwargs)
            except _TooSlowError:
                pass
        return self.compiled()(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.__name__

    @property
    def _numba_type_(self) -> Any:
        """Numba asks this of any object that compiled code meets, by whatever name it gets there."""
        from xarframe.runtime.compiler import numba_type

        return numba_type(self)

    def compiled(self) -> Callable[Arguments, Answer]:
        if self._compiled is None:
            from xarframe.runtime.compiler import compile_kernel

            self._compiled = compile_kernel(self)
        return self._compiled

    def _interpret(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        with _Interpreter.lock, np.errstate(over="ignore"):
            if _Interpreter.seconds_left <= 0:
                raise _TooSlowError
            _Interpreter.thread = threading.get_ident()
            _Interpreter.deadline = time.monotonic() + _Interpreter.seconds_left
            try:
                return self.function(*args, **kwargs)
            finally:
                _Interpreter.thread = 0
                _Interpreter.seconds_left = _Interpreter.deadline - time.monotonic()


class InnerKernel(Kernel[Arguments, Answer]):
    """A kernel that neither makes nor returns arrays. It counts no references, which hot loops would feel."""

    makes_arrays = False


class LargeKernel(InnerKernel[Arguments, Answer]):
    """An inner kernel that does much work in a call. It is not copied into its callers, which compile faster for it."""

    is_inlined = False


class Primitive(Kernel[Arguments, Answer]):
    """A function that kernels may call, for which `intrinsics.py` has machine code."""

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        return self.function(*args, **kwargs)


@Primitive
def stopped(stop: Ints) -> bool:
    """Whether the run was cancelled. A kernel asks in each long loop, and returns early if so."""
    if _Interpreter.thread == threading.get_ident() and time.monotonic() > _Interpreter.deadline:
        raise _TooSlowError
    return bool(stop[0])


@Primitive
def popcount(word: Any) -> int:
    """The number of set bits in an int64."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


@Primitive
def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit in an int64, or 64 if there is none."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


@Primitive
def find_byte(data: Bytes, byte: int, start: int) -> int:
    """The first position of a byte from `start` on, or the length of the data. `start` must not lie beyond that."""
    return next((position for position in range(start, len(data)) if data[position] == byte), len(data))


def _elements(value: object) -> int:
    if isinstance(value, Ragged):
        return value.offsets.size + value.values.size
    if isinstance(value, tuple):
        return sum(map(_elements, value))
    if not isinstance(value, np.ndarray):
        return 0
    return value.size // _BYTES_PER_ELEMENT if value.dtype == np.uint8 else value.size
