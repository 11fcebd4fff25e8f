"""How labels and texts stand in a result's Arrow tables."""

import pyarrow as pa

from xarframe.columns.arrays import to_arrow
from xarframe.columns.ragged import Ragged

LABEL_LIST = pa.list_(pa.dictionary(pa.int32(), pa.string()))
LABELS_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("label", "kind", "field", "value", "variable", "expression")]
)
_MOST_ENTRIES = (1 << 31) - 1  # Arrow's lists have 32-bit offsets


def is_text(type_: pa.DataType) -> bool:
    return bool(pa.types.is_string(type_) or pa.types.is_large_string(type_))


def is_number(type_: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_decimal(type_))


def require_listable(rows: Ragged) -> None:
    if len(rows.values) > _MOST_ENTRIES:
        raise MemoryError


def label_column(rows: Ragged, labels: pa.Array) -> pa.Array:
    """The rows as lists of labels, given the text for each of their numbers."""
    require_listable(rows)
    offsets = to_arrow(rows.offsets).cast(pa.int32(), safe=False)
    return label_lists(offsets, to_arrow(rows.values), labels.cast(pa.string()))


def label_lists(offsets: pa.Array, numbers: pa.Array, labels: pa.Array) -> pa.Array:
    """A column of lists of labels. It holds numbers, and each label's text only once."""
    members = pa.DictionaryArray.from_arrays(numbers, labels, safe=False)
    return pa.Array.from_buffers(LABEL_LIST, len(offsets) - 1, [None, offsets.buffers()[1]], children=[members])
