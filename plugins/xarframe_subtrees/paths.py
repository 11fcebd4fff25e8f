"""The first phase: the frequent paths below the record, with the nodes and values on each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xarframe.plugin import Ints, Nodes, Ragged, Run, offsets_of, renumbered, to_arrow
from xarframe_subtrees.bitmaps import Layout


@dataclass(eq=False)
class Path:
    """`nodes` are ordered by `owners`, their parents' places among the nodes of the path above."""

    forest: "Forest"
    name: str
    nodes: Ints
    records: Ints
    owners: Ints
    above: "Path | None" = None

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(np.diff(self.records))) + 1

    @cached_property
    def repeats(self) -> bool:
        """Whether any parent has several of these nodes."""
        return not np.diff(self.owners).all()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.records)

    @cached_property
    def below(self) -> list["Path"]:
        """The paths that are one step longer."""
        return list(self.forest.steps_from(self))

    def values(self, min_count: int) -> Iterator[tuple[str, int, Ints]]:
        """Each frequent value, its count, and the places of the nodes that have it."""
        codes, counts, places = self._values
        frequent = np.flatnonzero(counts >= min_count)
        texts = self.forest.nodes.texts.take(to_arrow(codes[frequent])).to_pylist()
        return zip(texts, counts[frequent].tolist(), map(places.row, frequent.tolist()), strict=True)

    def parents_of(self, positions: Ints) -> int:
        """The set of the parents of the nodes at these bits."""
        assert self.above
        return self.above.layout.bitmap(self._parent_positions[positions])

    @cached_property
    def _parent_positions(self) -> Ints:
        assert self.above
        positions = np.zeros(self.layout.length, np.int64)
        positions[self.layout.positions] = self.above.layout.positions[self.owners]
        return positions

    @cached_property
    def _values(self) -> tuple[Ints, Ints, Ragged]:
        """A value that only containers have is no leaf's: it repeats what their children say."""
        values = self.forest.nodes.values[self.nodes]
        filled = np.flatnonzero(values >= 0)
        codes, numbers = renumbered(values[filled])
        places = Ragged.from_pairs(codes, filled, len(numbers), len(values))
        is_first = np.diff(self.records[places.values], prepend=-1) != 0
        is_first[places.offsets[:-1]] = True
        counts = places.only_entries(is_first).lengths()
        return numbers, counts * places.rows_with(~self.forest.nodes.is_container[self.nodes]), places


class Forest:
    """The records' nodes. Paths are worked out as the search reaches them."""

    def __init__(self, nodes: Nodes, records: int, run: Run) -> None:
        self.nodes, self._run = nodes, run
        parents = nodes.parents[records:]
        children = np.argsort(parents, kind="stable") + records
        self._children = Ragged.from_lengths(np.bincount(parents, minlength=len(nodes)), children, len(nodes))
        each = np.arange(records, dtype=np.int32)
        self.root = Path(self, "", each, each, each)

    def steps_from(self, path: Path) -> Iterator[Path]:
        self._run.report("Finding paths")
        children = self._children.take(path.nodes)
        names = self.nodes.matches.take(self.nodes.spellings[children.values])
        order = names.owners()[np.argsort(names.values.astype(np.min_scalar_type(names.width)), kind="stable")]
        nodes, owners = children.values[order], children.owners()[order]
        sizes = names.frequencies()
        offsets = offsets_of(sizes)
        for name in np.flatnonzero(sizes):
            own = slice(offsets[name], offsets[name + 1])
            yield Path(self, self.nodes.names[name], nodes[own], path.records[owners[own]], owners[own], path)
