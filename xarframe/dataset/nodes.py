"""The records' subtrees, node by node."""

from dataclasses import dataclass

import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.ragged import Ragged


@dataclass(frozen=True)
class Nodes:
    """A row for each element and attribute below a record, in the order of the documents.

    The first rows are the records themselves, which have no parent, name or value (-1). Under
    `group by`, a record has the attributes and children of all its subtrees.

    Node `n` answers to the names `matches.row(spellings[n])`, as it would in a spec. That is one name
    unless the documents write a namespace in several ways. An attribute's name starts with `@`.
    """

    parents: Ints
    spellings: Ints
    values: Ints  # places in `texts`, or -1
    is_container: Mask  # it has no text of its own, so its value is that of its children
    matches: Ragged
    names: list[str]
    texts: pa.LargeStringArray

    def __len__(self) -> int:
        return len(self.parents)
