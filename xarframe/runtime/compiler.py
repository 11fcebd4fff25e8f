"""Hands kernels to Numba. This is the only module that imports it."""

import functools
import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numba.cpython.hashing
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.RLock()


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads cached machine code without the rest of the compiler.

    Numba's own cache first imports all that it could compile, and SciPy, which takes as long as reading 40 MB.
    Machine code needs only the symbols that it calls: those of the runtime, and the secret of `hashing`.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _bit_operation(emit: Callable[[Any, Any], Any]) -> Any:
    def typed(_context: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _context, builder, _signature, args: emit(builder, args[0])

    return intrinsic(typed)


def _stopped(_context: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        # An atomic load, because the optimiser would lift a plain one out of the loop.
        flag = builder.load_atomic(context.make_array(stop)(context, builder, args[0]).data, "monotonic", 8)
        return builder.icmp_signed("!=", flag, flag.type(0))

    return types.boolean(stop), emit


def _find_byte(_context: Any, data: Any, _byte: Any, _start: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        array, (_, byte, start) = context.make_array(data)(context, builder, args[0]), args
        signature = ir.FunctionType(array.data.type, [array.data.type, byte.type, start.type])
        memchr = cgutils.get_or_insert_function(builder.module, signature, "memchr")
        found = builder.call(memchr, [builder.gep(array.data, [start]), byte, builder.sub(array.nitems, start)])
        position = builder.sub(builder.ptrtoint(found, start.type), builder.ptrtoint(array.data, start.type))
        return builder.select(cgutils.is_null(builder, found), array.nitems, position)

    return types.intp(data, types.int32, types.intp), emit


_INTRINSICS = {
    "xarframe.runtime.kernel.find_byte": intrinsic(_find_byte),
    "xarframe.runtime.kernel.stopped": intrinsic(_stopped),
    "xarframe.runtime.kernel.popcount": _bit_operation(lambda builder, word: builder.ctpop(word)),
    "xarframe.runtime.kernel.lowest_bit": _bit_operation(lambda builder, word: builder.cttz(word, cgutils.true_bit)),
}


def compile_kernel(kernel: Any) -> Any:
    """A compiled copy of the kernel, which calls compiled copies of other kernels."""
    with _lock:
        return _compile(kernel, is_helper=False)[0]


@functools.cache
def _compile(kernel: Any, is_helper: bool) -> tuple[Any, frozenset[str]]:
    """The dispatcher, and the files whose code it contains."""
    function = kernel.function
    names = dict(function.__globals__)
    files = {function.__code__.co_filename, __file__}
    for name in function.__code__.co_names:
        used = names.get(name)
        if isinstance(used, FunctionType):
            names[name] = _INTRINSICS.get(f"{used.__module__}.{used.__name__}", used)
        elif hasattr(used, "makes_arrays"):  # another kernel
            names[name], helper_files = _compile(used, is_helper=True)
            files |= helper_files
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__)
    # Numba's cache watches only the kernel's own file, so the name stands for the helpers' files too.
    copy.__qualname__ = f"{function.__name__}_{_digest(frozenset(files))}"
    options = {**_OPTIONS, "_nrt": kernel.makes_arrays, "forceinline": kernel.is_inlined}
    dispatcher = numba.njit(no_cpython_wrapper=is_helper, **options)(copy)
    if not is_helper:  # a helper is cached as part of its callers, and Python never calls it
        with suppress(RuntimeError):  # no cache folder is writable
            dispatcher._cache = _QuickCache(copy)
    return dispatcher, frozenset(files)


@functools.cache
def _digest(files: frozenset[str]) -> str:
    sources = sorted(path.read_bytes() for path in map(Path, files) if path.is_file())
    return hashlib.sha256(b"".join(sources) + str(numba.config.BOUNDSCHECK).encode()).hexdigest()[:8]
