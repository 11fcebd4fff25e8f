"""Makes a possible field of each path below the records, and measures it on the sample."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from xarframe.columns.decimals import parse_number
from xarframe.profiling.census.model import TEXT, Leaf, Node
from xarframe.profiling.census.tally import Tally
from xarframe.profiling.draft.facets import split_leaves
from xarframe.profiling.draft.joins import Join, joined_cells
from xarframe.profiling.draft.kinds import ValueKind, kind_of, leaf_kind, names_an_id, words
from xarframe.profiling.draft.paths import Cells, Facet, cells_of, leaves_below, name_parts, relative_path, repetitions
from xarframe.profiling.draft.records import Records
from xarframe.profiling.draft.rows import Rows

BINS = 3

_MOST_ITEMS = 100
_MOST_PATHS = 400
_COMMON = 0.05  # a value with this share of the records can carry a rule
_RARE = 0.005
_LATE = 0.25
_FEW_CODES = 8
_NAMES = {"name", "title", "label"}
_PLAIN_NAMES = {"id", "name", "code", "type", "value", "year", "month", "day", "percent", "ref", "note"}
_ADDRESSES = {"street", "address", "postal", "phone", "telephone", "fax", "mail", "email", "url", "href"}
_COORDINATES = {"lat", "lon", "lng", "latitude", "longitude"}


@dataclass(eq=False)
class CandidateField:
    """`path` starts at the record, or at the table of `join`. `cells` are the items of the sampled records."""

    names: list[str]
    path: str
    kind: ValueKind
    tally: Tally
    cells: Cells
    leaf: Leaf | None = None
    join: Join | None = None
    rows: Rows | None = None
    distance: float = 0  # how far it is from being the record's own
    lookup: Join | None = None  # the first join to one partner that it is read through, or is the reference of
    starts_late: bool = False  # many records have it, but hardly any of those in the sample
    left_out: str = field(default="", init=False)  # why

    @property
    def is_keyed(self) -> bool:
        return isinstance(self.leaf, Facet) or bool(self.leaf and self.leaf.key)

    @cached_property
    def by_row(self) -> "CandidateField":
        """The same field, with a cell for each row."""
        assert self.rows and self.leaf
        return replace(self, cells=_items(self.kind, self.rows.cells(self.leaf, self.join)), rows=None)

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return np.array([cell is not None for cell in self.cells])

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.array([len(cell or ()) for cell in self.cells], np.int64)

    @cached_property
    def counts(self) -> Counter[str]:
        """In the order of the values, so that ties never depend on hashing."""
        return Counter(dict(sorted(Counter(chain.from_iterable(filter(None, self.cells))).items())))

    @cached_property
    def matrix(self) -> NDArray[np.bool_]:
        """Which records have which of the values that come back."""
        least = max(2, _RARE * self.known.sum())
        common = [value for value, count in self.counts.most_common(_MOST_ITEMS) if count >= least]
        columns = {value: column for column, value in enumerate(common)}
        matrix = np.zeros((len(self.cells), len(common)), bool)
        places = np.fromiter(map(columns.get, chain.from_iterable(filter(None, self.cells)), repeat(-1)), np.int64)
        rows = np.repeat(np.arange(len(self.cells)), self.sizes)
        matrix[rows[places >= 0], places[places >= 0]] = True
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
    def is_vague(self) -> bool:
        """Whether its last step alone does not say what it is."""
        return not self.is_keyed and (self.names[-1].lower() in _PLAIN_NAMES or len(self.names[-1]) <= 2)

    @property
    def short_name(self) -> str:
        return ".".join(self.names[-1 - self.is_vague :])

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
            weight *= 0.5 if self.is_time else 1.5 if self.last_word == "name" and weight == 1 else 1
        elif self.kind.name in ("category", "code", "id"):
            weight *= 1 - 0.8 * self.tally.distinct / self.tally.count
        balance = 4 * (self.shares * (1 - self.shares)).max(initial=0)
        return float(self.spread**0.4 * balance**0.25 * weight * 0.75**self.distance)


def own_fields(records: Records) -> Iterator[CandidateField]:
    sizes = records.sample_sizes()
    if len(records.names) > 1:
        names = [node.local_name for node, size in sizes.items() for _ in range(size)]
        tally = Tally(len(names), common=Counter(names))
        kind = ValueKind("category", "the element's name", "local-name(.)")
        yield CandidateField(["element"], "", kind, tally, [{name} for name in names])
    by_path: dict[str, dict[Node, Leaf]] = defaultdict(dict)
    for node in records.nodes:
        above = (leaf for outer in node.lineage()[:-1] if outer.count > 1 for leaf in outer.leaves.values())
        below = split_leaves(node)
        for leaf in [*below, *(leaf for leaf in above if leaf.step != TEXT and _tells_of_many(leaf))]:
            by_path[relative_path(node, leaf)][node] = leaf
    counts = Counter({path: sum(leaf.tally.count for leaf in leaves.values()) for path, leaves in by_path.items()})
    most_used = {path for path, _ in counts.most_common(_MOST_PATHS)}
    for path in filter(most_used.__contains__, by_path):
        leaves = by_path[path]
        is_sampled = any(isinstance(leaf, Facet) for leaf in leaves.values())
        is_rare = counts[path] < _RARE * (sum(sizes.values()) if is_sampled else records.count)
        read = Cells if is_rare and not path.startswith("/..") else partial(_own_cells, sizes, leaves)
        start, leaf = next(iter(leaves.items()))
        field = _field(path, start, [*leaves.values()], read, None)
        holders = sum(min(one.tally.count, one.node.holders) for one in leaves.values())
        field.starts_late = (
            field.coverage < _COMMON and holders > _LATE * records.count and not repetitions(start, leaf)
        )
        field.rows = Rows.holding(start, leaf, None) if len(records.nodes) == 1 else None
        yield field


def _own_cells(sizes: dict[Node, int], leaves: dict[Node, Leaf]) -> Cells:
    cells = Cells()
    for node, size in sizes.items():
        cells += cells_of(node, leaves[node], size) if node in leaves else [set()] * size
    return cells


def joined_fields(records: Records, join: Join) -> Iterator[CandidateField]:
    (size,) = records.sample_sizes().values()
    for leaf in [*leaves_below(join.table)][:_MOST_PATHS]:
        is_usual = leaf.tally.count >= join.table.count / 2 and leaf.tally.distinct > 1
        if is_usual and not repetitions(join.table, leaf) and leaf is not join.far and _says_more(leaf):
            read = partial(joined_cells, join.chain(), leaf, size)
            joined = _field(relative_path(join.table, leaf), join.table, [leaf], read, join)
            joined.rows = Rows.holding(records.nodes[0], leaf, join)
            joined.lookup = next((step for step in join.chain() if not step.is_to_many), None)
            yield joined


def _tells_of_many(leaf: Leaf) -> bool:
    return bool(leaf.tally.count) and not (leaf.tally.is_unique and names_an_id(leaf.step))


def _says_more(leaf: Leaf) -> bool:
    """What differs in every row of a table only repeats its key, though a name does so more readably."""
    name = name_parts(leaf)[-1]
    is_label = leaf.tally.distinct > 0.9 * leaf.tally.count and leaf_kind(leaf).name not in ("number", "date")
    return not is_label or bool({*words(name)} & _NAMES)


def _field(
    path: str, start: Node, leaves: Sequence[Leaf], read: Callable[[], Cells], join: Join | None
) -> CandidateField:
    leaf, names = leaves[0], name_parts(leaves[0])
    tally = Tally.merged(leaf.tally for leaf in leaves) if leaves[1:] else leaf.tally
    kind = kind_of(tally, names[-1]) if leaves[1:] else leaf_kind(leaf)
    if kind.name == "text" and join and tally.mean_length < 40:
        kind = ValueKind("category")  # unique in its table, but not among the records
    if kind.name == "number" and not all(map(_is_fully_counted, leaves)):
        kind = kind.guarded()
    cells = [] if kind.name == "text" else _items(kind, read())
    depth = len(start.lineage())
    distance = max(0, repetitions(start, leaf) - 0.5) + max(0, len(names) - depth - 2) / 5
    if leaf.step.startswith("@") and not leaf.key and TEXT in leaf.node.leaves and leaf.node is not start:
        distance += 1.5  # it only qualifies its element's text
    distance += 0.5 + len(join.chain()) / 4 + repetitions(join.start, join.near) / 2 if join else 0
    return CandidateField(
        names[depth:] or names[-2 if path.startswith("/..") else -1 :],
        path,
        kind,
        tally,
        cells,
        leaf,
        join,
        distance=distance,
    )


def _items(kind: ValueKind, cells: Cells) -> Cells:
    if not (kind.function or kind.split or kind.name == "number"):
        return cells
    values = {text: kind.values(text) for text in set().union(*filter(None, cells))}
    if kind.name == "number":
        values = _binned(values, cells)
    return [cell and {value for text in cell for value in values[text]} for cell in cells]


def _is_fully_counted(leaf: Leaf) -> bool:
    """Bins fail on any text that the census did not see, as inside child elements."""
    if isinstance(leaf, Facet) or not leaf.node.is_all_counted or (leaf.key and leaf.key[0] == TEXT):
        return False
    if leaf.step.startswith("@"):
        return not leaf.key or leaf.key[0].startswith("@") or not leaf.node.children[leaf.key[0]].repeats
    holder = leaf.node if leaf.step == TEXT else leaf.node.children[leaf.step]
    return not holder.children and not holder.is_partial and (holder is leaf.node or not holder.repeats)


def _binned(values: dict[str, list[str]], cells: Cells) -> dict[str, list[str]]:
    parsed = {text: parse_number(parts[0]) for text, parts in values.items() if parts}
    numbers = {text: float(number) for text, number in parsed.items() if number is not None}
    used = [numbers[text] for cell in cells for text in cell or () if text in numbers]
    edges = np.quantile(used or [0], np.arange(1, BINS) / BINS)
    return {text: [str(int((numbers[text] > edges).sum()))] if text in numbers else [] for text in values}
