"""From the tree of a search to lists of steps."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import Ints, Ragged, Run, offsets_of, renumbered, to_arrow
from xarframe_sequences.patterns.closure import are_maximal
from xarframe_sequences.patterns.growth import BACK, ITEM, ITEMS, NOTE, REPORTED, STEPS

ADVICE = "Raise min_support or min_count, or set max_length or max_gap. With no threshold you get the best few."
_BYTES_PER_ITEM = 12


class Patterns(NamedTuple):
    """Sequence `p` has the rows of `steps` from `offsets[p]` up to `offsets[p + 1]`."""

    offsets: Ints
    steps: Ragged
    counts: Ints

    def lists(self, labels: pa.Array) -> pa.Array:
        members = labels.take(to_arrow(self.steps.values))
        steps = pa.ListArray.from_arrays(to_arrow(self.steps.offsets.astype(np.int32)), members)
        return pa.ListArray.from_arrays(to_arrow(self.offsets.astype(np.int32)), steps)


class Tree(NamedTuple):
    """A row for each node, depth first. `items` has the dataset's item for each of the search's."""

    nodes: Ints
    items: Ints

    def reported(self) -> Ints:
        return np.flatnonzero(self.nodes[:, REPORTED])

    def size(self, rows: Ints) -> int:
        """The items in the sequences of some nodes."""
        return int(self.nodes[rows, ITEMS].sum(dtype=np.int64))

    def heaviest_first(self) -> Ints:
        """The reported nodes, by count times the items after the first, and then by count."""
        rows = self.reported()
        counts, sizes = self.nodes[rows, REPORTED].astype(np.int64), self.nodes[rows, ITEMS]
        most = int(counts.max(initial=0))
        weights = np.where(sizes > 1, counts * (sizes - 1) + most, counts)
        shift = len(self.nodes).bit_length()
        ordered: Ints = np.sort((-weights << shift) + rows)  # several times as fast as argsort
        return ordered & ((1 << shift) - 1)

    def patterns(self, rows: Ints) -> Patterns:
        """Those of some nodes, in this order."""
        items, sizes, lengths, backs = (self.nodes[:, column] for column in (ITEM, ITEMS, STEPS, BACK))
        offsets, ends = offsets_of(lengths[rows]), offsets_of(sizes[rows])
        steps = Ragged(np.full(offsets[-1] + 1, ends[-1]), np.empty(ends[-1], np.int32), 0)
        nodes, places, before = rows, ends[1:], offsets[:-1] - 1
        while len(nodes):  # from the last item of each sequence back to its first, which starts its step
            places = places - 1
            steps.values[places], steps.offsets[before + lengths[nodes]] = self.items[items[nodes]], places
            goes_on = sizes[nodes] > 1
            nodes, places, before = (nodes - backs[nodes])[goes_on], places[goes_on], before[goes_on]
        return Patterns(offsets, steps, self.nodes[rows, REPORTED].astype(np.int64))

    def keep_closed(self, run: Run) -> None:
        """Stops reporting the nodes that are part of another in the same records, as the notes' hashes tell."""
        rows, hashes = self.reported(), np.ascontiguousarray(self.nodes[:, NOTE:]).view(np.int64).ravel()
        children = rows[self.nodes[rows, ITEMS] > 1]
        parents = children - self.nodes[children, BACK]
        self.nodes[parents[hashes[parents] == hashes[children]], REPORTED] = 0  # most of them, and without listing any
        groups = renumbered(hashes[rows := self.reported()])[0]
        run.check_memory(self.size(rows) * _BYTES_PER_ITEM, "comparing the sequences", ADVICE)
        order = np.lexsort((-self.nodes[rows, ITEMS], groups))
        offsets, steps, _ = self.patterns(rows[order])
        is_closed = run.call(lambda: are_maximal(offsets, steps, groups[order], run.stop))
        self.nodes[rows[order][~is_closed], REPORTED] = 0
