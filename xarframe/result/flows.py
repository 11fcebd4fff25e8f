"""A table of a result that counts the moves from one node to another, and so can be drawn as a graph."""

import pyarrow as pa

from xarframe.result.arrow_types import is_text
from xarframe.result.result import ResultData

FLOW_COLUMNS = {"source": is_text, "target": is_text, "count": pa.types.is_integer}


def holds_flow(result: ResultData) -> bool:
    table = result.tables.get(result.presentation.flow)
    return table is not None and all(
        name in table.column_names and is_kind(table[name].type) and not table[name].null_count
        for name, is_kind in FLOW_COLUMNS.items()
    )
