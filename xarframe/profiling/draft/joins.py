"""Finds references between subtrees and between files, by the overlap of their values."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from xarframe.profiling.census.model import SAMPLE, TEXT, Census, Leaf, Node
from xarframe.profiling.draft.kinds import FEW_NUMBERS, leaf_kind, names_an_id, words
from xarframe.profiling.draft.paths import (
    Cells,
    Facet,
    cells_of,
    leaves_below,
    literal,
    name_parts,
    repeated_nodes,
    repetitions,
)
from xarframe.runtime.paths import relative_path

_LEAST_OVERLAP = 0.8
_KEY_KINDS = ("id", "code", "category")
_PREFIX = re.compile(r"\S*[#:/]")
_MOST_HOPS = 3
_MOST_JOINS = 6
_MOST_TABLES = 40
_MOST_LEAVES = 60


@dataclass(frozen=True, eq=False)
class Join:
    """From `near`, a leaf of `start`, to `far`, a leaf of `table`. `outer` is the join that led to `start`."""

    outer: "Join | None"
    start: Node
    near: Leaf
    table: Node
    far: Leaf
    overlap: float
    origin: str  # doc(...), or nothing within one document
    is_to_many: bool = False  # several of the table's elements refer to one of `start`

    def chain(self) -> list["Join"]:
        return [*(self.outer.chain() if self.outer else []), self]

    @cached_property
    def from_its_row(self) -> "Join":
        """The same join from the repeated child that holds `near`."""
        return replace(self, start=repeated_nodes(self.start, self.near)[0])

    def gathered(self, cells: Cells) -> Cells:
        """Cells of the table's elements as cells of those of `start`."""
        found: Cells = []
        for partners in self.partners:
            own = [cells[partner] for partner in partners or ()]
            found.append(None if partners is None or None in own else set().union(*filter(None, own)))
        return found

    @cached_property
    def partners(self) -> list[list[int] | None]:
        index, far = defaultdict(list), self._keys(self.table, self.far)
        for row, keys in enumerate(far):
            for key in keys or ():
                index[key].append(row)
        is_whole = len(far) == self.table.count and None not in far
        near = self._keys(self.start, self.near)
        found = (None if keys is None else [row for key in keys for row in index[key]] for keys in near)
        return [rows or ([] if is_whole and rows is not None else None) for rows in found]

    def _keys(self, node: Node, leaf: Leaf) -> list[list[Hashable] | None]:
        """A join stays inside a document, so a key includes its number."""
        documents = list(range(min(node.count, SAMPLE)))
        for outer in reversed(node.lineage()[1:]):
            documents = [outer.parents[row] for row in documents if row < len(outer.parents)]
        cells = cells_of(node, leaf, min(node.count, SAMPLE))
        return [
            None if cell is None or row >= len(documents) else [(self.origin or documents[row], key) for key in cell]
            for row, cell in enumerate(cells)
        ]


def joined_cells(joins: Sequence[Join], leaf: Leaf, size: int) -> Cells:
    """The values of a leaf at the end of some joins, for the first elements at their start."""
    cells = cells_of(joins[-1].table, leaf, min(joins[-1].table.count, SAMPLE))
    for join in reversed(joins):
        cells = join.gathered(cells)
    return cells[:size]


def find_joins(census: Census, record: Node) -> list[Join]:
    """Each table is joined once, by the shortest way. Only the first join may lead to many partners."""
    tables = sorted(_tables(census.top, record), key=lambda node: -node.count)[:_MOST_TABLES]
    joins: list[Join] = []
    latest: list[Join | None] = [None]
    for _ in range(_MOST_HOPS):
        known = len(joins)
        for outer in latest:
            for table in list(tables):
                origin = _origin(census, record, table)
                start = outer.table if outer else record
                if origin is None or (outer and outer.origin and not origin):
                    continue
                ranked = sorted(_joins(outer, start, table, origin), key=lambda join: -join.near.tally.count)
                if join := next((join for join in ranked if any(join.partners)), None):
                    joins.append(join)
                    tables.remove(table)
        latest = [*joins[known:]]
    return joins[:_MOST_JOINS]


def _tables(node: Node, record: Node) -> Iterator[Node]:
    for child in node.children.values():
        if child.repeats and node.parent and child not in record.lineage():
            yield child
        elif child is not record:
            yield from _tables(child, record)


def _origin(census: Census, record: Node, table: Node) -> str | None:
    """How a path reaches the table's document from the record's, if it can."""
    own, other = record.lineage()[0], table.lineage()[0]
    if own is other:
        return ""
    folders, (target, *more) = {document.folder for document in census.documents[own]}, census.documents[other]
    if more or len(folders) > 1 or target.member or target.is_spooled:
        return None
    path = relative_path(os.path.realpath(target.path), folders.pop())
    return None if path.startswith(os.pardir) or Path(path).is_absolute() else f"doc({literal(path)})"


def _joins(outer: Join | None, start: Node, table: Node, origin: str) -> Iterator[Join]:
    own, others = ([*leaves_below(node)][:_MOST_LEAVES] for node in (start, table))
    keys = [*_keys(table, others)]
    references = [*own, *filter(None, map(_without_prefix, own))] if keys else []
    for key in keys:
        for leaf in references:
            if repetitions(start, leaf) <= 1 and (overlap := _refers(leaf, key, table)):
                yield Join(outer, start, leaf, table, key, overlap, origin)
    for key in [] if outer else _keys(start, own):
        for leaf in others:
            if not repetitions(table, leaf) and (overlap := _refers(leaf, key, start)):
                yield Join(outer, start, key, table, leaf, overlap, origin, is_to_many=not leaf.tally.is_unique)


def _without_prefix(leaf: Leaf) -> Leaf | None:
    """References that all start with one mark, as `#p1` or `person:p1` do."""
    match = None if isinstance(leaf, Facet) or leaf.key else _PREFIX.match("".join(leaf.values[:1]))
    if not match or not all(value.startswith(match[0]) for value in leaf.values):
        return None
    step = f"{leaf.step}/substring-after(., {literal(match[0])})".removeprefix(f"{TEXT}/")
    values = [value[match.end() :] for value in leaf.values]
    return Facet.of(leaf.node, step, leaf.owners, values, leaf.sampled, name_parts(leaf)[-1])


def _keys(table: Node, leaves: list[Leaf]) -> Iterator[Leaf]:
    """The leaves that tell a table's elements apart, at least within one document."""
    for leaf in leaves:
        tally, name, documents = leaf.tally, name_parts(leaf)[-1], table.lineage()[0].count
        is_unique = tally.is_unique or (
            documents > 1 and tally.distinct * documents >= tally.count and names_an_id(name)
        )
        if is_unique and tally.count == table.count and leaf_kind(leaf).name in _KEY_KINDS:
            yield leaf


def _refers(leaf: Leaf, key: Leaf, table: Node) -> float:
    """The share of the leaf's values that are keys, if that is no accident, or else 0."""
    if leaf.tally.distinct < 2 or (overlap := leaf.tally.share_in(key.tally)) < _LEAST_OVERLAP:
        return 0
    are_words = key.tally.strays is None or len(key.tally.strays) * 2 > key.tally.distinct
    if are_words and (leaf.tally.distinct > FEW_NUMBERS or leaf.tally.mean_length > 1):
        return overlap
    # Any small numbers or single letters overlap, so those need names that agree too.
    own, theirs = (_stems(name_parts(each)[-1]) for each in (leaf, key))
    names = _stems(table.name) | _stems(table.parent.name if table.parent and len(table.parent.children) == 1 else "")
    if not own - {"id", "ref"}:
        own |= _stems(name_parts(leaf)[-2])
    is_named = bool(own & names) and "type" not in own - names
    return overlap if is_named or (own == theirs and own != {"id"}) or key.tally.mean_length >= 7 else 0


def _stems(name: str) -> set[str]:
    return {word.removesuffix("s").removesuffix("ie").removesuffix("y") for word in words(name)}
