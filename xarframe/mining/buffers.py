"""Memory for the columns of a result."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray


def empty_column(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """As `np.empty`, but from Arrow's pool, which uses freed pages again. New ones cost more than filling them."""
    return np.frombuffer(pa.allocate_buffer(int(size) * np.dtype(dtype).itemsize), dtype)
