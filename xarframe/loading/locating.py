"""The way back from records to their places in the documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, to_arrow, to_texts
from xarframe.query.mentions import Shown
from xarframe.query.model import Variable
from xarframe.reading.addresses import Addresses
from xarframe.reading.document_rows import Reading
from xarframe.reading.execution import read_again
from xarframe.reading.plan import Plan
from xarframe.runtime.run import Run

_ROWS_AT_ONCE = 1 << 15
_NO_ADDRESSES = Addresses._make([*[np.empty(0, np.int32)] * 5, []])


def addresses_of(reading: Reading, variable: Variable, run: Run) -> Addresses:
    """The documents are read again, unless the addresses were noted the first time."""
    if variable not in reading.addresses:
        plan = Plan(tuple(variable.lineage()), (), reading.plan.dialect, located=(variable,))
        reading.addresses[variable] = read_again(reading, variable, plan, run).addresses[variable]
    return reading.addresses[variable]


@dataclass(frozen=True, eq=False)
class SubtreeLocator:
    """Record `r` is the variable's subtree `subtrees[r]`, or subtree `r` if that is None."""

    reading: Reading
    variable: Variable
    subtrees: Ints | None = None

    def places(self, records: Ints, run: Run) -> pa.Table:
        reading, variable, rows = self.reading, self.variable, self._rows(records)
        addresses = addresses_of(reading, variable, run) if len(rows) else _NO_ADDRESSES
        documents = np.searchsorted(reading.rows_before_documents(variable), rows, "right").astype(np.int32) - 1
        names = to_texts([document.name for document in reading.documents]).dictionary_encode()
        blocks = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        columns = {
            "file": names.take(to_arrow(documents)),
            "line": to_arrow(addresses.lines[rows].astype(np.int64)),
            "path": pa.chunked_array(run.map(addresses.paths, blocks, "Locating")),
        }
        return pa.table(columns)

    def excerpts(self, records: Ints, shown: Sequence[Sequence[Shown]]) -> list[str]:
        rows = self._rows(records)
        order = np.argsort(rows, kind="stable")
        found = list(self.reading.excerpts(self.variable, rows[order], [shown[place] for place in order.tolist()]))
        return [found[place] for place in np.argsort(order).tolist()]

    def _rows(self, records: Ints) -> Ints:
        return records if self.subtrees is None else self.subtrees[records]
