"""The way back from records to their places in the documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.query.model import Variable
from xarframe.reading.plan import Plan
from xarframe.reading.reader import read_again
from xarframe.reading.reading import Reading
from xarframe.runtime.run import Run

_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True, eq=False)
class SubtreeLocator:
    """Record `r` is the variable's subtree `subtrees[r]`, or subtree `r` if that is None."""

    reading: Reading
    variable: Variable
    subtrees: Ints | None = None

    def places(self, records: Ints, run: Run) -> pa.Table:
        reading, variable, rows = self.reading, self.variable, self._rows(records)
        if variable not in reading.addresses:
            plan = Plan(tuple(variable.lineage()), (), reading.plan.dialect, located=(variable,))
            reading.addresses[variable] = read_again(reading, variable, plan, run).addresses[variable]
        addresses = reading.addresses[variable]
        documents = np.searchsorted(reading.rows_before_documents(variable), rows, "right").astype(np.int32) - 1
        names = to_texts([document.name for document in reading.documents])
        blocks = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        columns = {
            "file": pa.DictionaryArray.from_arrays(to_arrow(documents), names, safe=False),
            "line": to_arrow(addresses.lines[rows].astype(np.int64)),
            "path": pa.chunked_array(run.map(addresses.paths, blocks, "Locating")),
        }
        return pa.table(columns)

    def excerpts(self, records: Ints) -> Iterator[str]:
        wanted, places = np.unique(self._rows(records), return_inverse=True)
        return map(list(self.reading.excerpts(self.variable, wanted)).__getitem__, places)

    def _rows(self, records: Ints) -> Ints:
        return records if self.subtrees is None else self.subtrees[records]
