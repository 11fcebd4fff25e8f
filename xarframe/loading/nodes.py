"""Makes the node table of the records from the listings of their subtrees."""

import numpy as np
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, offsets_of, to_numpy
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.dataset.nodes import Nodes
from xarframe.query.model import Dialect, Variable, nodes_request
from xarframe.reading.document_rows import Reading
from xarframe.reading.execution import read_again
from xarframe.reading.plan import Plan
from xarframe.reading.select.node_listing import ATTRIBUTE, CONTAINER, END, names_of
from xarframe.runtime.run import Run

_BYTES_PER_ENTRY = 60


def read_listings(reading: Reading, variable: Variable, run: Run) -> PackedColumn:
    """The listing of each of the variable's subtrees. Unless `reading` has them, its documents are read again."""
    request = nodes_request(variable)
    if request not in reading.plan.requests:
        reading = read_again(reading, variable, Plan((variable,), (request,), reading.plan.dialect), run)
    return reading.selected[variable].columns[request]


def node_table(listings: PackedColumn, owners: Ints, records: int, dialect: Dialect, run: Run) -> Nodes:
    """Listing `n` belongs to the record `owners[n]`."""
    advice = "Choose fewer or smaller records, with `where` or with a predicate in their path."
    run.check_memory(len(listings.codes) * _BYTES_PER_ENTRY, "the nodes of the records", advice)
    heads = pc.replace_substring_regex(listings.texts, "(?s) .*", "", max_replacements=1).dictionary_encode()
    texts = pc.replace_substring_regex(listings.texts, "^[^ ]* ?", "", max_replacements=1)
    values = Column.from_texts(np.arange(len(texts) + 1), texts)
    spelled: list[str] = heads.dictionary.to_pylist()
    marks = np.array([head[0] for head in spelled], str)

    spellings = to_numpy(heads.indices)[listings.codes]
    steps = np.select([marks == END, marks == ATTRIBUTE], [-1, 0], 1).astype(np.int8)[spellings]
    entries, parents = _structure(steps, offsets_of(listings.lengths), owners, records)
    spellings, nothing = spellings[entries], np.full(records, -1, np.int32)
    return Nodes(
        np.concatenate([nothing, parents]),
        np.concatenate([nothing, spellings]),
        np.concatenate([nothing, values.cells.firsts()[listings.codes[entries]]]),
        np.concatenate([np.ones(records, bool), (marks == CONTAINER)[spellings]]),
        *_names([[] if head == END else names_of(head, dialect) for head in spelled]),
        values.texts,
    )


def _structure(steps: Ints, offsets: Ints, owners: Ints, records: int) -> tuple[Ints, Ints]:
    """The entries that are nodes below a record, and their parents. An entry's step is its change of depth."""
    depths = np.cumsum(steps, dtype=np.int32) - steps
    is_node = (steps >= 0) & (depths > 0)
    rows = np.cumsum(is_node, dtype=np.int32) + np.int32(records - 1)
    is_filled = np.diff(offsets) > 0
    rows[offsets[:-1][is_filled]] = owners[is_filled]
    # Sorted by depth, the entries within each element stand together and stop with its end.
    by_depth = np.argsort(depths.astype(np.min_scalar_type(depths.max(initial=0))), kind="stable")
    sorted_steps = steps[by_depth]
    elements, tops = by_depth[sorted_steps > 0], int(is_filled.sum())
    parents = np.empty(len(steps), np.int32)
    parents[by_depth[tops:]] = np.repeat(rows[elements], np.diff(np.flatnonzero(sorted_steps < 0), prepend=tops - 1))
    entries = np.flatnonzero(is_node)
    return entries, parents[entries]


def _names(matching: list[list[str]]) -> tuple[Ragged, list[str]]:
    """Only names that are some node's most natural one are used."""
    names = sorted({spellings[0] for spellings in matching if spellings})
    numbers = {name: number for number, name in enumerate(names)}
    rows = ([numbers[name] for name in spellings if name in numbers] for spellings in matching)
    return Ragged.from_lists(rows, len(names)), names
