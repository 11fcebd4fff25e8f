"""Sets of the nodes on one path, as Python integers: a bit for each node."""

import numpy as np

from xarframe.plugin import Ints


class Layout:
    """Where the nodes' bits stand. `records` gives each node's record, in rising order.

    If a record can have several nodes, a spare bit follows those of each record. Adding all nodes to a
    set then carries into the spare bit of exactly the records that have a node in the set.
    """

    def __init__(self, records: Ints) -> None:
        is_last = np.diff(records, append=-1) != 0
        self.has_spares = not is_last.all()
        self.positions = np.arange(len(records))
        if self.has_spares:
            self.positions += np.cumsum(is_last) - is_last
        self.length = int(self.positions[-1]) + 2
        self.everything = self.bitmap(self.positions)
        self._spares = self.everything ^ ((1 << self.length) - 1)

    def count(self, nodes: int) -> int:
        """The number of records that these nodes lie in."""
        return ((nodes + self.everything) & self._spares if self.has_spares and nodes else nodes).bit_count()

    def bitmap(self, positions: Ints) -> int:
        flags = np.zeros(self.length, bool)
        flags[positions] = True
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")

    def positions_in(self, nodes: int) -> Ints:
        data = np.frombuffer(nodes.to_bytes(self.length // 8 + 1, "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(data, bitorder="little").view(bool))
