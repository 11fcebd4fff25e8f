"""Splits a path that holds values of several meanings, as the cells of a table's rows do, into one leaf for each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from xarframe.columns.decimals import parse_number
from xarframe.profiling.census.model import TEXT, Leaf, Node
from xarframe.profiling.census.tally import shortened
from xarframe.profiling.draft.agreement import agreement
from xarframe.profiling.draft.paths import Facet, ancestors, between, cells_of, is_repeated, leaves_below, literal

_FEWEST_RECORDS = 8
_MOST_SLOTS = 100
_MOST_PARTS, _LONGEST_PART = 3, 12
_APART = 0.8
_MOST_TRIED = 2000

Slot = tuple[str, ...]  # an attribute's value for each repeating element on the way
_Key = TypeVar("_Key")


@dataclass(frozen=True)
class _Sample:
    """A leaf's first values. For each, `numbers` has its element at every node on the way."""

    leaf: Leaf
    values: list[str]
    records: list[int]
    numbers: dict[Node, list[int]]


def split_leaves(record: Node) -> list[Leaf]:
    """The leaves below a record. An attribute that tells facets apart is in their names, and is no leaf itself."""
    found = [facet for leaf in leaves_below(record) for facet in _facets(record, leaf) if facet.tally.count]
    tests = (test for leaf in found if isinstance(leaf, Facet) for test in leaf.tests.items())
    keys = {(node, test[1:].partition(" = ")[0]) for node, test in tests}
    return _with_whole_names(record, [leaf for leaf in found if (leaf.node, leaf.step) not in keys])


def _with_whole_names(record: Node, leaves: list[Leaf]) -> list[Leaf]:
    """The parts of a name, as first and last, would only imply each other. So they make one value."""
    parts = defaultdict(list)
    for leaf in leaves:
        if (row := leaf.node.parent) and row in between(record, leaf.node) and _is_part_of_a_name(leaf, row):
            parts[row].append(leaf)
    for row, own in parts.items():
        if 1 < len(own) <= _MOST_PARTS:
            columns = [cells_of(row, leaf, len(row.parents)) for leaf in own]
            known = [cells for cells in zip(*columns, strict=True) if None not in cells]
            values = [" ".join(value for cell in cells for value in cell or ()) for cells in known]
            step = f'string-join(({", ".join(leaf.node.name for leaf in own)}), " ")'
            sampled = len(known) if len(known) < row.count else float("inf")
            whole = Facet.of(row, step, [*range(len(known))], values, sampled, row.local_name)
            leaves = [whole if leaf is own[0] else leaf for leaf in leaves if leaf not in own[1:]]
    return leaves


def _is_part_of_a_name(leaf: Leaf, row: Node) -> bool:
    """One of very many short words, which nearly every row has once."""
    tally = leaf.tally
    is_single = leaf.step == TEXT and type(leaf) is Leaf and not leaf.key and not leaf.node.repeats
    is_varied = tally.count >= 0.9 * row.count and tally.distinct > _MOST_SLOTS
    is_word = all(value[0].isalpha() and not any(map(str.isdigit, value)) for value, _ in tally.common.most_common(20))
    return is_repeated(row) and is_single and is_varied and is_word and tally.mean_length < _LONGEST_PART


def _facets(record: Node, leaf: Leaf) -> Sequence[Leaf]:
    """The leaf split by the position or the attributes of its elements, or else whole."""
    repeating = [node for node in between(record, leaf.node) if is_repeated(node)]
    if not repeating or leaf.key or leaf.step != TEXT or record.count < _FEWEST_RECORDS:
        return [leaf]
    if not (_width(repeating) or all(len(node.leaves.keys() - {TEXT}) for node in repeating)):
        return [leaf]
    records = ancestors(leaf.node, record, leaf.owners)
    numbers = {node: ancestors(leaf.node, node, leaf.owners[: len(records)]) for node in repeating}
    sample = _Sample(leaf, leaf.values[: len(records)], records, numbers)
    return _by_attributes(sample) or _by_position(sample) or [leaf]


def _by_attributes(sample: _Sample) -> list[Facet]:
    """As in `<field tag="650"><part code="a">`."""
    options = ([*_qualifiers(node, numbers[:_MOST_TRIED])] for node, numbers in sample.numbers.items())
    best = [
        max(option, key=lambda found: _apartness(found[1], sample.values), default=(None,))[0] for option in options
    ]
    qualifiers = [leaf for leaf in best if leaf]
    if len(qualifiers) < len(best):
        return []
    slots = [*zip(*(_values_at(leaf, sample.numbers[leaf.node]) for leaf in qualifiers), strict=True)]
    if not _are_slots(slots, sample):
        return []

    def facet(slot: Slot, places: list[int]) -> Facet:
        tests = {leaf.node: f"[{leaf.step} = {literal(key)}]" for leaf, key in zip(qualifiers, slot, strict=True)}
        title = ".".join(slot)
        if not title[0].isalpha():
            title = f"{qualifiers[0].node.local_name}.{title}"
        return _facet(sample, places, tests, title)

    return [facet(slot, places) for slot, places in _grouped(slots).items() if all(slot)]


def _are_slots(slots: list[Slot], sample: _Sample) -> bool:
    """Either the records have the same ones, each once, or they have about one of each, with values of its own."""
    counts, records = Counter(slots), len({*sample.records})
    filled = len({*zip(sample.records, slots, strict=True)})
    usual = sum(count for count in counts.values() if count >= 0.8 * records)
    if len(slots) > records >= _FEWEST_RECORDS and min(filled, usual) >= 0.98 * len(slots):
        return True
    is_likely = filled >= 0.6 * len(slots) and max(counts.values(), default=0) >= records / 2
    is_varied = len({*sample.values}) >= 2 * len(counts)
    return is_likely and is_varied and _apartness(slots[:_MOST_TRIED], sample.values) >= _APART


def _qualifiers(node: Node, numbers: list[int]) -> Iterator[tuple[Leaf, list[str]]]:
    for leaf in node.leaves.values():
        if leaf.step != TEXT and leaf.tally.count >= 0.9 * node.count and 1 < leaf.tally.distinct <= _MOST_SLOTS:
            yield leaf, _values_at(leaf, numbers)


def _values_at(leaf: Leaf, numbers: list[int]) -> list[str]:
    tidy = {value: shortened(value) for value in {*leaf.values}}
    values = dict(zip(leaf.owners, map(tidy.__getitem__, leaf.values), strict=True))
    return [values.get(number, "") for number in numbers]


def _by_position(sample: _Sample) -> list[Facet]:
    """As in `<row><cell/><cell/></row>`, where all rows are equally long. The first may name the columns."""
    if not (width := _width([*sample.numbers])):
        return []
    ((node, numbers),) = sample.numbers.items()
    starts = dict(zip(reversed(node.parents), reversed(range(len(node.parents))), strict=True))
    positions = [number - starts[node.parents[number]] + 1 for number in numbers]
    # A row of another length has skipped some cells, so its positions say nothing.
    lengths = Counter(node.parents)
    columns = {
        at: full
        for at, cells in _grouped(positions).items()
        if (full := [cell for cell in cells if lengths[node.parents[numbers[cell]]] == width])
    }
    is_even = node.is_all_counted and node.count == width * node.holders and {*lengths.values()} == {width}
    tests = {at: {node: f"[{at}]" if is_even else f"[last() = {width}][{at}]"} for at in columns}
    if headings := _headings(sample, columns):
        return [_facet(sample, cells[1:], tests[at], headings[at], True) for at, cells in columns.items()]
    names = _names_beside(node, width)
    if not names and (width < 3 or _apartness(positions[:_MOST_TRIED], sample.values) < _APART):
        return []
    names = names or [f"{node.local_name}{at + 1}" for at in range(width)]
    return [_facet(sample, cells, tests[at], names[at - 1]) for at, cells in columns.items()]


def _width(repeating: list[Node]) -> int:
    """How many there are in nearly every parent, if only one element on the way repeats. Or else 0."""
    widths = np.bincount(np.bincount(repeating[0].parents))[1:]
    is_even = len(repeating) == 1 and widths.max() >= 0.98 * widths.sum() - 1
    return int(widths.argmax()) + 1 if is_even and 0 < widths.argmax() < _MOST_SLOTS else 0


def _names_beside(cell: Node, width: int) -> list[str]:
    """Headings that are elements of their own, which only the first row has."""
    for other in cell.parent.children.values() if cell.parent else ():
        if other.parents == [0] * width and (text := other.leaves.get(TEXT)) and text.tally.distinct == width:
            return [shortened(value) for value in text.values]
    return []


def _headings(sample: _Sample, columns: dict[int, list[int]]) -> dict[int, str]:
    """The first row, if its words never come back although others in their columns do, or are numbers."""
    headings, is_telling = {}, False
    for position, (first, *others) in columns.items():
        heading, below = shortened(sample.values[first]), Counter(sample.values[place] for place in others)
        if sample.records[first] or sample.values[first] in below or not any(map(str.isalpha, heading)):
            return {}
        usual = sum(count for value, count in below.items() if count > 2 or parse_number(value.strip()) is not None)
        is_telling |= usual >= 0.95 * len(others) > 0
        headings[position] = heading
    return headings if is_telling and len({*headings.values()}) == len(headings) else {}


def _apartness(slots: Sequence[Hashable], values: Sequence[str]) -> float:
    """How far each slot has values of its own."""
    return agreement(values[: len(slots)], slots, least_share=0.1)


def _grouped(slots: Sequence[_Key]) -> dict[_Key, list[int]]:
    places = defaultdict(list)
    for place, slot in enumerate(slots):
        places[slot].append(place)
    return dict(sorted(places.items(), key=lambda entry: -len(entry[1]))[:_MOST_SLOTS])


def _facet(sample: _Sample, places: list[int], tests: dict[Node, str], title: str, is_heading: bool = False) -> Facet:
    leaf = sample.leaf
    owners, values = [leaf.owners[place] for place in places], [sample.values[place] for place in places]
    sampled = leaf.owners[len(sample.values)] if len(sample.values) < len(leaf.owners) else leaf.sampled
    return replace(Facet.of(leaf.node, leaf.step, owners, values, sampled, title), tests=tests, is_heading=is_heading)
