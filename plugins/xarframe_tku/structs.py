"""Arrays of structs, which hold the state of both searches. A kernel pauses for Python to enlarge a full one."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xarframe.plugin import Run

Structs: TypeAlias = NDArray[Any]


def enlarged(structs: Structs, needed: int, run: Run, advice: str) -> Structs:
    """The same array, or a longer copy, with room for `needed` elements."""
    if needed <= len(structs):
        return structs
    run.check_memory(2 * needed * structs.itemsize * run.jobs, "the search", advice)
    larger = np.empty(2 * needed, structs.dtype)
    larger[: len(structs)].view(np.uint8)[:] = structs.view(np.uint8)  # bytes copy faster than fields
    return larger
