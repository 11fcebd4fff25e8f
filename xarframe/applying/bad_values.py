"""Lists the values that could not be read, such as text where a number is needed, as violations of no rule."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import pyarrow as pa

from xarframe.applying.hits import repeated_places
from xarframe.columns.arrays import to_texts
from xarframe.columns.ragged import Ragged
from xarframe.loading.corpus import BadValues
from xarframe.result.arrow_types import label_column
from xarframe.runtime.run import Run


def bad_value_tables(faults: Sequence[BadValues], tolerated: Fraction | None, run: Run) -> list[pa.Table]:
    """Those of an expression pass if they are within the `tolerated` share of its subtrees."""
    tables = []
    for fault in faults:
        size = len(fault.rows)
        if size <= (tolerated or 0) * fault.among:
            run.warn(f"{size:,} of {fault.among:,} subtrees lack {fault.expected}, which is tolerated")
            continue
        run.check_rows(size, "violations", "Let them have exceptions with --tolerate.")
        places = repeated_places(fault.locator.places(fault.rows, run), np.arange(size, dtype=np.int32))
        columns = {
            "rule": pa.nulls(size, pa.int64()),
            **{name: places[name] for name in places.column_names},
            "expected": label_column(Ragged.from_singles(np.zeros(size, np.int32), 1), to_texts([fault.expected])),
            "found": label_column(fault.found.cells, fault.found.texts),
        }
        tables.append(pa.table(columns))
    return tables
