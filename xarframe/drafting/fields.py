"""Makes a possible field of each path below the records, and measures it on the sample."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.decimals import parse_number
from xarframe.columns.tally import Tally
from xarframe.drafting.facets import facets
from xarframe.drafting.joins import Join
from xarframe.drafting.kinds import Kind, kind_of, names_an_id, words
from xarframe.drafting.paths import Cells, Facet, cells_of, leaves_below, name_parts, relative_path, repetitions
from xarframe.drafting.records import Records
from xarframe.drafting.rows import Rows
from xarframe.reading.census import SAMPLE, TEXT, Leaf, Node

BINS = 3

_MOST_ITEMS = 100
_MOST_PATHS = 400
_COMMON = 0.05  # a value with this share of the records can carry a rule
_RARE = 0.005
_FEW_CODES = 8
_NAMES = {"name", "title", "label"}
_ADDRESSES = {"street", "address", "postal", "phone", "telephone", "fax", "mail", "email", "url", "href"}
_COORDINATES = {"lat", "lon", "lng", "latitude", "longitude"}


@dataclass(eq=False)
class Field:
    """`path` starts at the record, or at the table of `join`. `cells` are the items of the sampled records."""

    names: list[str]
    path: str
    kind: Kind
    tally: Tally
    cells: Cells
    leaf: Leaf | None = None
    join: Join | None = None
    rows: Rows | None = None
    distance: float = 0  # how far it is from being the record's own
    lookup: Join | None = None  # the first join to one partner that it is read through, or is the reference of
    left_out: str = field(default="", init=False)  # why

    @property
    def is_keyed(self) -> bool:
        return isinstance(self.leaf, Facet) or bool(self.leaf and self.leaf.key)

    @cached_property
    def by_row(self) -> "Field":
        """The same field, with a cell for each row."""
        assert self.rows and self.leaf
        return replace(self, cells=_items(self.kind, self.rows.cells(self.leaf, self.join)), rows=None)

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return np.array([cell is not None for cell in self.cells])

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(value for cell in self.cells for value in sorted(cell or ()))

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """Which records have which of the values that come back."""
        least = max(2, _RARE * self.known.sum())
        common = [value for value, count in self.counts.most_common(_MOST_ITEMS) if count >= least]
        columns = {value: column for column, value in enumerate(common)}
        matrix = np.zeros((len(self.cells), len(common)), np.float32)
        for row, cell in enumerate(self.cells):
            for value in cell or ():
                if value in columns:
                    matrix[row, columns[value]] = 1
        return matrix

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        return np.asarray(self.matrix.sum(0) / max(self.known.sum(), 1), np.float64)

    @cached_property
    def coverage(self) -> float:
        return sum(map(bool, self.cells)) / max(int(self.known.sum()), 1)

    @cached_property
    def spread(self) -> float:
        """Near 1 if common values divide the records, and near 0 if values are rare or everywhere."""
        common = max(_COMMON, min(4 / max(int(self.known.sum()), 1), 0.25))
        return min(1.0, float((self.shares * (1 - self.shares) * np.minimum(1, self.shares / common)).sum()))

    @cached_property
    def is_multiple(self) -> bool:
        return self.counts.total() > 1.3 * sum(map(bool, self.cells))

    @property
    def last_word(self) -> str:
        return "".join(words(self.names[-1])[-1:])

    @property
    def is_time(self) -> bool:
        return self.kind.name == "date" or self.last_word in ("year", "month")

    @cached_property
    def readability(self) -> float:
        """A person would rather read names than codes, and categories than bins or dates."""
        is_contact = any("contact" in words(name) for name in self.names[:-1])
        is_contact |= 2 * sum("@" in value[1:] for value in self.counts) > len(self.counts)
        if (
            self.kind.name == "url"
            or is_contact
            or {*words(self.names[-1])} & (_ADDRESSES | _COORDINATES)
            or self.last_word == "month"
        ):
            return 0.3
        if self.kind.name == "number":
            return 0.6 if self.is_time or self.is_multiple else 0.75
        is_few = self.tally.distinct <= _FEW_CODES and self.coverage > 0.9 and len(self.names) <= 2
        is_code = self.kind.name == "code" or (not is_few and self.kind.name != "list" and self._is_cryptic)
        is_wordy = self.kind.name == "category" and self.tally.mean_length > 40
        return 0.6 if is_code or is_wordy or self.is_time else 1

    @property
    def _is_cryptic(self) -> bool:
        return names_an_id(self.names[-1]) or (self.tally.distinct > _FEW_CODES and self.tally.mean_length < 3)

    @cached_property
    def worth(self) -> float:
        weight = self.readability
        if self.join:
            weight *= 1.5 if self.last_word == "name" and weight == 1 else 1
        elif self.kind.name in ("category", "code", "id"):
            weight *= 1 - 0.8 * self.tally.distinct / self.tally.count
        balance = 4 * (self.shares * (1 - self.shares)).max(initial=0)
        return float(self.spread**0.4 * balance**0.25 * weight * 0.75**self.distance)


def own_fields(records: Records) -> Iterator[Field]:
    sizes = records.sample_sizes()
    if len(records.nodes) > 1:
        names = [node.name.rpartition(":")[2] for node, size in sizes.items() for _ in range(size)]
        tally = Tally(len(names), common=Counter(names))
        kind = Kind("category", "the element's name", "local-name(.)")
        yield Field(["element"], "", kind, tally, [{name} for name in names])
    by_path: dict[str, dict[Node, Leaf]] = defaultdict(dict)
    for node in records.nodes:
        above = (leaf for outer in node.lineage()[:-1] if outer.count > 1 for leaf in outer.leaves.values())
        below = (facet for leaf in leaves_below(node) for facet in facets(node, leaf))
        for leaf in [*below, *(leaf for leaf in above if leaf.step != TEXT and not _is_id(leaf))]:
            by_path[relative_path(node, leaf)][node] = leaf
    counts = Counter({path: sum(leaf.tally.count for leaf in own.values()) for path, own in by_path.items()})
    most_used = {path for path, _ in counts.most_common(_MOST_PATHS)}
    for path in filter(most_used.__contains__, by_path):
        leaves, cells = by_path[path], Cells()
        is_whole = not any(isinstance(leaf, Facet) for leaf in leaves.values())
        is_rare = counts[path] < _RARE * (records.count if is_whole else sum(sizes.values()))
        is_rare &= not path.startswith("/..")
        for node, size in () if is_rare else sizes.items():
            cells += cells_of(node, leaves[node], size) if node in leaves else [set()] * size
        own = _field(path, next(iter(leaves)), [*leaves.values()], cells, None)
        own.rows = Rows.holding(records.nodes[0], [*leaves.values()][0], None) if len(records.nodes) == 1 else None
        yield own


def joined_fields(records: Records, join: Join) -> Iterator[Field]:
    (size,) = records.sample_sizes().values()
    for leaf in [*leaves_below(join.table)][:_MOST_PATHS]:
        is_usual = leaf.tally.count >= join.table.count / 2 and leaf.tally.distinct > 1
        if is_usual and not repetitions(join.table, leaf) and leaf is not join.far and _says_more(leaf):
            cells = cells_of(join.table, leaf, min(join.table.count, SAMPLE))
            for step in reversed(join.chain()):
                cells = step.gathered(cells)
            joined = _field(relative_path(join.table, leaf), join.table, [leaf], cells[:size], join)
            joined.rows = Rows.holding(records.nodes[0], leaf, join)
            joined.lookup = next((step for step in join.chain() if not step.is_to_many), None)
            yield joined


def _is_id(leaf: Leaf) -> bool:
    return leaf.tally.is_unique and names_an_id(leaf.step)


def _says_more(leaf: Leaf) -> bool:
    """What differs in every row of a table only repeats its key, though a name does so more readably."""
    name = name_parts(leaf)[-1]
    is_label = leaf.tally.distinct > 0.9 * leaf.tally.count and kind_of(leaf.tally, name).name not in ("number", "date")
    return not is_label or bool({*words(name)} & _NAMES)


def _field(path: str, start: Node, leaves: Sequence[Leaf], cells: Cells, join: Join | None) -> Field:
    leaf, tally = leaves[0], Tally.merged(leaf.tally for leaf in leaves)
    names = name_parts(leaf)
    kind = kind_of(tally, names[-1])
    if kind.name == "text" and join and tally.mean_length < 40:
        kind = Kind("category")  # unique in its table, but not among the records
    if kind.name == "number" and not all(map(_is_fully_counted, leaves)):
        kind = kind.guarded()
    depth = len(start.lineage())
    distance = max(0, repetitions(start, leaf) - 0.5) + max(0, len(names) - depth - 2) / 5
    if leaf.step.startswith("@") and not leaf.key and TEXT in leaf.node.leaves and leaf.node is not start:
        distance += 1.5  # it only qualifies its element's text
    distance += 0.5 + len(join.chain()) / 4 + repetitions(join.start, join.near) / 2 if join else 0
    return Field(names[depth:] or names[-1:], path, kind, tally, _items(kind, cells), leaf, join, distance=distance)


def _items(kind: Kind, cells: Cells) -> Cells:
    values = {text: kind.values(text) for text in set().union(*filter(None, cells))}
    if kind.name == "number":
        values = _binned(values, cells)
    return [cell and {value for text in cell for value in values[text]} for cell in cells]


def _is_fully_counted(leaf: Leaf) -> bool:
    """Bins fail on any text that the census did not see, as inside child elements."""
    if isinstance(leaf, Facet) or (leaf.key and leaf.key[0] == TEXT):
        return False
    if leaf.step.startswith("@"):
        return not leaf.key or leaf.key[0].startswith("@") or not leaf.node.children[leaf.key[0]].repeats
    holder = leaf.node if leaf.step == TEXT else leaf.node.children[leaf.step]
    return not holder.children and not holder.is_partial and (holder is leaf.node or not holder.repeats)


def _binned(values: dict[str, list[str]], cells: Cells) -> dict[str, list[str]]:
    numbers = {text: float(parse_number(own[0]) or 0) for text, own in values.items() if own}
    used = [numbers[text] for cell in cells for text in cell or () if text in numbers]
    edges = np.quantile(used or [0], np.arange(1, BINS) / BINS)
    return {text: [str(int((numbers[text] > edges).sum()))] if text in numbers else [] for text in values}
