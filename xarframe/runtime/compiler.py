"""Hands kernels to Numba. It is imported only once a kernel is worth compiling."""

import functools
import hashlib
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from xarframe.runtime import intrinsics
from xarframe.runtime.kernel import Kernel, Primitive
from xarframe.runtime.kernel_cache import KernelCache

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.RLock()


def compile_kernel(kernel: Kernel[..., Any]) -> Callable[..., Any]:
    """The kernel as machine code. One that Numba refuses goes on as plain Python, as it would on small input."""
    with _lock:
        dispatcher = _dispatcher(kernel, is_helper=False)
    is_refused = False

    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal is_refused
        if not is_refused:
            try:
                return dispatcher(*args, **kwargs)
            except (NumbaError, UnsupportedBytecodeError) as error:
                message = f"Numba cannot compile the kernel {kernel.__name__}, so it runs slowly: {error}"
                warnings.warn(message, RuntimeWarning, stacklevel=3)
                is_refused = True
        with np.errstate(over="ignore"):
            return kernel.function(*args, **kwargs)

    return call


def numba_type(kernel: Kernel[..., Any]) -> Any:
    """What compiled code calls in the kernel's place."""
    if isinstance(kernel, Primitive):
        return intrinsics.PRIMITIVES[kernel.__name__]
    with _lock:
        return numba.typeof(_dispatcher(kernel, is_helper=True))


@functools.cache
def _dispatcher(kernel: Kernel[..., Any], is_helper: bool) -> Any:
    function: Any = kernel.function
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
    # Numba's cache watches only the kernel's own file, so the name stands for all else that the code depends on.
    copy.__qualname__ = f"{function.__name__}_{_digest(kernel)}"
    options = {**_OPTIONS, "_nrt": kernel.makes_arrays, "forceinline": kernel.is_inlined}
    dispatcher = numba.njit(no_cpython_wrapper=is_helper, **options)(copy)
    if not is_helper:  # a helper is cached as part of its callers, and Python never calls it
        with suppress(RuntimeError):  # no cache folder is writable
            dispatcher._cache = KernelCache(copy)
    return dispatcher


def _digest(kernel: Kernel[..., Any]) -> str:
    """Stands for the kernels that this one reaches, with their files and the constants that they read."""
    files, parts = {__file__, intrinsics.__file__}, [str(numba.config.BOUNDSCHECK).encode()]
    kernels = [kernel]
    for reached in kernels:
        code = reached.function.__code__
        files.add(code.co_filename)
        parts.append(code.co_code)
        for value in _values_used(reached.function):
            if isinstance(value, Kernel):
                kernels += [value] * (value not in kernels)
                parts.append(f"{value.__name__} {kernels.index(value)}".encode())
            elif isinstance(value, np.ndarray):
                parts.append(value.tobytes())
            elif isinstance(value, int | float | str | bytes | np.generic):
                parts.append(repr(value).encode())
    return hashlib.sha256(b"\0".join([*sorted(map(_file_digest, files)), *parts])).hexdigest()[:12]


def _values_used(function: Any) -> Iterator[object]:
    """The function's constants, defaults, closure and globals, and what it may take from modules and tuples."""
    codes, values = [function.__code__], [function.__defaults__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        values += code.co_consts
    names = [name for code in codes for name in code.co_names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += map(function.__globals__.get, names)
    modules = {np}
    for value in values:
        if isinstance(value, tuple):
            values += value
        elif isinstance(value, ModuleType) and value not in modules:
            modules.add(value)
            values += map(vars(value).get, names)
        else:
            yield value


@functools.cache
def _file_digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest() if Path(file).is_file() else b""
