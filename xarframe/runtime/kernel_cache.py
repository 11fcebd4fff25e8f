"""Numba's cache of machine code, made quick to load. A file that is damaged counts as absent, and is written anew."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numba.cpython.hashing  # noqa: F401 (machine code may call its symbols)
from numba import types
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from xxhash import xxh3_64_digest

_CHECKSUM_BYTES = 8


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Loads cached machine code without the rest of the compiler.

    Numba's own cache first imports all that it could compile, and SciPy, which takes as long as reading 40 MB.
    Machine code needs only the symbols that it calls: those of the runtime, and the secret of `hashing`.
    """

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        if any(isinstance(argument, types.Callable) for argument in sig):  # its type holds for this process only
            return
        with suppress(Exception):  # a full disk, say, costs only the next run's time
            self._save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """The function's name already stands for its code and its closure, which need not pickle."""
        return sig, codegen.magic_tuple()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each file ends in a checksum, since damaged machine code would still unpickle, and then crash or miscount.

    Machine code is saved with its key: an index that starts afresh may point to a file from before.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        saved_key, data = super().load(key) or (None, None)
        return data if saved_key == key else None

    def _load_index(self) -> Any:
        with suppress(Exception):  # an intact index may name a class that is gone
            if _is_intact(self._index_path):
                return super()._load_index()
        return {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_intact(self._data_path(name)) else None

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[IO[bytes]]:
        content = io.BytesIO()
        yield content
        with super()._open_for_write(filepath) as stream:
            stream.write(content.getvalue() + xxh3_64_digest(content.getvalue()))


def _is_intact(path: str) -> bool:
    content = Path(path).read_bytes()
    return xxh3_64_digest(content[:-_CHECKSUM_BYTES]) == content[-_CHECKSUM_BYTES:]
