"""Array type names, and conversions between NumPy and Arrow.

The conversions go through buffers because `pyarrow.array` imports pandas where that is installed,
which takes longer than a small job.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]


def to_arrow(values: NDArray[Any], missing: Mask | None = None) -> pa.Array:
    """Numbers or booleans as an Arrow array, with nulls where `missing` says so."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = _bits(~missing) if missing is not None and missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """A read-only view of Arrow numbers or booleans. What stands in place of a null is arbitrary."""
    if isinstance(array, pa.ChunkedArray):
        array = in_one_piece(array)
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    dtype = np.dtype(str(array.type).replace("float", "single"))  # Arrow's "float" has 32 bits, NumPy's 64
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def in_one_piece(column: pa.ChunkedArray) -> pa.Array:
    if column.num_chunks == 1:
        return column.chunk(0)
    return pa.concat_arrays(column.chunks or [pa.nulls(0, column.type)])


def to_texts(strings: Sequence[str | None]) -> pa.LargeStringArray:
    encoded = [(string or "").encode(errors="backslashreplace") for string in strings]
    texts = cut_texts(b"".join(encoded), offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded))))
    if None not in strings:
        return texts
    return texts.take(to_arrow(np.arange(len(strings)), np.array([string is None for string in strings])))


def cut_texts(data: bytes | Bytes, offsets: Ints) -> pa.LargeStringArray:
    """The stretches of UTF-8 between 64-bit offsets, without a copy."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def text_parts(texts: pa.LargeStringArray) -> tuple[Bytes, Ints]:
    """The data and offsets that `cut_texts` takes."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(data or b"", np.uint8, ends[-1]), ends


@lru_cache(maxsize=256)
def text_scalar(string: str) -> pa.Scalar:
    return to_texts([string])[0]


def joined(*parts: str | pa.Array, skips_nulls: bool = False) -> pa.LargeStringArray:
    """Row by row, the parts in one text. It is null where any part is, unless it `skips_nulls`."""
    cells = (text_scalar(part) if isinstance(part, str) else part for part in (*parts, ""))
    return pc.binary_join_element_wise(*cells, null_handling="replace" if skips_nulls else "emit_null")


def offsets_of(lengths: NDArray[Any]) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """Each number's place among the distinct numbers, and those numbers in order of appearance."""
    encoded = to_arrow(numbers).dictionary_encode()
    return to_numpy(encoded.indices), to_numpy(encoded.dictionary)


def examples_of(codes: Ints, count: int) -> Ints:
    """For each code below `count`, one place where it occurs. All of them must occur."""
    examples = np.empty(count, np.int64)
    examples[codes] = np.arange(len(codes))
    return examples


def places_in(listed: Ints, width: int) -> Ints:
    """For each number below `width`, its place among the distinct numbers `listed`, or -1."""
    places = np.full(width, -1, np.int32)
    places[listed] = np.arange(len(listed))
    return places


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
