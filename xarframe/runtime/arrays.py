"""Small helpers for kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints
from xarframe.runtime.kernel import InnerKernel, Kernel


@InnerKernel
def bit(position: Any) -> Any:
    """The int64 with the bit that stands for `position` in its word, which is word `position >> 6`."""
    return np.int64(1) << np.int64(position & 63)


@Kernel
def grown(array: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    """A flat array with room for `needed` elements that starts with the `used` ones of `array`."""
    larger = np.empty(max(needed, 2 * len(array)), array.dtype)
    for index in range(used):
        larger[index] = array[index]
    return larger


@InnerKernel
def mixed(number: Any) -> Any:
    """A well-spread int64 for a small integer. Sums of these serve as hashes of sets."""
    spread = (np.int64(number) + 1) * np.int64(-0x61C8864680B583EB)
    spread = (spread ^ (spread >> 29)) * np.int64(-0x40A7B892E31B1A47)
    return spread ^ (spread >> 32)


@Kernel
def empty_hash_table(entries: int) -> Ints:
    """Slots of -1, a power of two of them, enough to keep probing short."""
    size = 4
    while size < 2 * entries:
        size *= 2
    return np.full(size, -1, np.int32)
