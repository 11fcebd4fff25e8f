"""Writes the paths of a census in XPath, and follows them in its sample."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from xarframe.profiling.census.model import TEXT, Leaf, Node
from xarframe.profiling.census.tally import Tally, shortened

Cells = list[set[str] | None]  # the values of each element, or None where the sample has run out

_ROOM_BYTES = 3_500_000
_EXCEPTIONAL = 0.25
_PROSE_LENGTH = 20


@dataclass(eq=False)
class Facet(Leaf):
    """A leaf that only the sample knows. `tests` are predicates on the way to it, and `title` is its name."""

    title: str = ""
    tests: dict[Node, str] = field(default_factory=dict)
    is_heading: bool = False  # the title is the first record's value

    @staticmethod
    def of(node: Node, step: str, owners: list[int], values: list[str], sampled: float, title: str) -> "Facet":
        tally = Tally()
        tally.add(values, _ROOM_BYTES)
        return Facet(node, step, None, tally, owners, values, sampled, title)


def literal(text: str) -> str:
    return f"'{text}'" if '"' in text and "'" not in text else '"' + text.replace('"', '""') + '"'


def between(outer: Node, inner: Node) -> list[Node]:
    """The nodes below `outer`, down to `inner`."""
    return inner.lineage()[len(outer.lineage()) :]


def relative_path(outer: Node, leaf: Leaf) -> str:
    """The steps from `outer`, each with its slash."""
    above = len(outer.lineage()) - len(leaf.node.lineage())
    path = "/.." * above + "".join(f"/{node.name}{_tests(leaf).get(node, '')}" for node in between(outer, leaf.node))
    if leaf.key:
        path += f"[{leaf.key[0]} = {literal(leaf.key[1])}]"
    return path if leaf.step == TEXT else f"{path}/{leaf.step}"


def name_parts(leaf: Leaf) -> list[str]:
    """The names on the way to a leaf, without prefixes. A key stands for its element."""
    names = [node.name for node in leaf.node.lineage()]
    if isinstance(leaf, Facet):
        depth = len(next(iter(leaf.tests), leaf.node).lineage())
        return [*(name.rpartition(":")[2] for name in names[: depth - 1]), leaf.title]
    names += [] if leaf.key or leaf.step == TEXT else [leaf.step.lstrip("@")]
    names = [name.rpartition(":")[2] for name in names]
    return [*names[:-1], leaf.key[1]] if leaf.key else names


def leaves_below(node: Node, is_start: bool = True) -> Iterator[Leaf]:
    """The leaves that a field could read: key by key in key/value elements, and no markup inside text."""
    if node.pair and not is_start:
        yield from (leaf for leaf in node.keyed.values() if leaf.tally.count)
        return
    # An element's value includes its children's, so it is read either whole or in its parts.
    is_whole = TEXT in node.leaves and (not node.children or node.leaves[TEXT].tally.count >= node.count / 2)
    yield from (leaf for leaf in node.leaves.values() if leaf.tally.count and (is_whole or leaf.step != TEXT))
    if not (node.children or node.is_partial or is_start) and _says_only_that_it_is_there(node):
        yield _marker(node)
    if not is_whole:
        has_keys = any(child.pair and child.pair[0] == TEXT for child in node.children.values())
        for child in node.children.values():
            if not has_keys or child.pair or child.children:  # the others are read through their keys
                yield from leaves_below(child, False)


def _says_only_that_it_is_there(node: Node) -> bool:
    """It is always empty, or it is an exception whose parts are only prose and constants, as an error's are."""
    is_exception = node.parent is not None and node.holders < _EXCEPTIONAL * node.parent.count
    tallies = [leaf.tally for leaf in node.leaves.values()]
    are_prose = [tally.mean_length > _PROSE_LENGTH and tally.distinct > tally.count / 2 for tally in tallies]
    says_no_more = all(is_prose or tally.distinct <= 1 for tally, is_prose in zip(tallies, are_prose, strict=True))
    return not tallies or (is_exception and len(tallies) > 1 and any(are_prose) and says_no_more)


def _marker(node: Node) -> Facet:
    size = len(node.parents)
    sampled = size if size < node.count else float("inf")
    return Facet.of(node, '"yes"', [*range(size)], ["yes"] * size, sampled, node.local_name)


def _tests(leaf: Leaf) -> dict[Node, str]:
    return leaf.tests if isinstance(leaf, Facet) else {}


def is_repeated(node: Node) -> bool:
    return node.count > 1.2 * node.holders


def repeated_nodes(outer: Node, leaf: Leaf) -> list[Node]:
    """The steps from `outer` to the leaf that lead to several elements as a rule."""
    nodes = between(outer, leaf.node)
    return [node for node in (nodes[:-1] if leaf.key else nodes) if is_repeated(node) and node not in _tests(leaf)]


def repetitions(outer: Node, leaf: Leaf) -> int:
    return len(repeated_nodes(outer, leaf))


def ancestors(inner: Node, outer: Node, numbers: Sequence[int]) -> list[int]:
    """For ascending elements of `inner`, those of `outer` that they lie in, as far as the sample goes."""
    for node in reversed(between(outer, inner)):
        numbers = [*map(node.parents.__getitem__, numbers[: bisect_left(numbers, len(node.parents))])]
    return [*numbers]


def cells_of(outer: Node, leaf: Leaf, size: int) -> Cells:
    """The leaf's values for each of the first elements of `outer`."""
    if leaf.node in outer.lineage()[:-1] and outer.parent:
        above = cells_of(outer.parent, leaf, outer.parents[:size][-1] + 1)
        return [*(above[parent] for parent in outer.parents[:size]), *[None] * (size - len(outer.parents))]
    needed = size
    for node in between(outer, leaf.node):
        needed = bisect_left(node.parents, needed)
    owners, sampled = leaf.owners[: bisect_left(leaf.owners, needed)], leaf.sampled
    for node in reversed(between(outer, leaf.node)):
        known = len(node.parents)
        if sampled < node.count or known < node.count:
            sampled = node.parents[int(min(sampled, known - 1))]
    owners = ancestors(leaf.node, outer, owners)
    tidy = {value: shortened(value) for value in {*leaf.values[: len(owners)]}}
    known = int(min(size, sampled))
    found = defaultdict(set)
    for owner, value in zip(owners, map(tidy.get, leaf.values), strict=False):
        if value:
            found[owner].add(value)
    # Most paths are rare, so their empty cells are one object.
    return [*map(found.get, range(known), repeat(set[str]())), *[None] * (size - known)]
