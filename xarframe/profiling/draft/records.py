"""Finds the elements that could be the records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xarframe.profiling.census.model import Leaf, Node

ENOUGH = 30  # with so many, an element is a record rather than a folder of records
FEW = 8
_SAMPLE = 4000
_MOST_INSIDE = 100
_MOST_OF_A_RECORD = 0.7


@dataclass(frozen=True)
class Records:
    """One path, or several: siblings that are built alike, or the depths of a recursion. The commonest is first."""

    nodes: tuple[Node, ...]

    @property
    def count(self) -> int:
        return sum(node.count for node in self.nodes)

    @property
    def names(self) -> list[str]:
        return [*dict.fromkeys(node.local_name for node in self.nodes)]

    @property
    def path(self) -> str:
        first = self.nodes[0]
        if len(self.nodes) == 1 or not first.parent:
            return first.path
        if any(node.parent is not first.parent for node in self.nodes):
            return _path_at_any_depth(self.nodes)
        if len(self.nodes) == len(first.parent.children):
            return f"{first.parent.path}/*"
        return f"{first.parent.path}/({' | '.join(node.name for node in self.nodes)})"

    def sample_sizes(self) -> dict[Node, int]:
        return {node: min(node.count, -(-node.count * _SAMPLE // self.count)) for node in self.nodes}


def possible_records(top: Node) -> list[Records]:
    """The outermost elements that repeat, each at all the depths at which it recurs."""
    depths = defaultdict(list)
    for node in top.walk():
        depths[_without_recursion(node)].append(node)
    found = (
        dict.fromkeys(
            other for node in each.nodes for other in depths[_without_recursion(node)] if _recurs(node, other)
        )
        for each in _outermost(top)
    )
    return [*dict.fromkeys(Records(tuple(sorted(nodes, key=lambda node: -node.count))) for nodes in found)]


def inner_records(records: Records) -> list[Records]:
    """What repeats in some records, should they yield nothing themselves."""
    return [inner for inner in possible_records(records.nodes[0]) if inner.count >= ENOUGH]


def _without_recursion(node: Node) -> tuple[str, ...]:
    """The names on its path, less the stretches that lead from a name to the same name again."""
    names: list[str] = []
    for outer in node.lineage():
        names[names.index(outer.name, 1) if outer.name in names[1:] else len(names) :] = [outer.name]
    return tuple(names)


def _recurs(node: Node, other: Node) -> bool:
    """Whether one mostly has the other's parts, as a mere reference with the same name does not."""
    fewer, more = sorted(({*each.leaves, *each.children} for each in (node, other)), key=len)
    return not fewer or len(fewer & more) > len(fewer) / 2


def _path_at_any_depth(nodes: Sequence[Node]) -> str:
    above = zip(*(node.lineage()[:-1] for node in nodes), strict=False)
    shared = [level[0] for level in above if len({*level}) == 1]
    names = [*dict.fromkeys(node.name for node in nodes)]
    if shared and {node for node in shared[-1].walk() if node.name in names} - {shared[-1]} == {*nodes}:
        return f"{shared[-1].path}//" + (f"({' | '.join(names)})" if names[1:] else names[0])
    return " | ".join(node.path for node in nodes)


def _outermost(parent: Node, are_wrapped: bool = False) -> Iterator[Records]:
    """The outermost elements that repeat, and those inside them if they are few or very large.

    With `are_wrapped`, the children repeat although each stands alone in its parent.
    """
    left = sorted(filter(_could_be_a_record, parent.children.values()), key=lambda node: -node.count)
    while left:
        first = left[0]
        records = Records(tuple(node for node in left if node is first or _are_alike(first, node)))
        left = [node for node in left if node not in records.nodes]
        repeats = first.repeats or len(records.nodes) > 1 or are_wrapped
        if repeats and len(records.nodes) == 1 and (wrapper := _wrapper_of_sorts(first)):
            yield from _outermost(wrapper, are_wrapped=True)
            continue
        if repeats:
            yield records
        largest = max((node.count for node in first.walk() if node.repeats), default=0)
        most_inside = min(max(10, records.count // 2), _MOST_INSIDE) if records.count >= FEW else 0
        if not repeats or largest > most_inside * first.count:
            for node in records.nodes:
                yield from _outermost(node)


def _wrapper_of_sorts(record: Node) -> Node | None:
    """The element at or in a record that holds one of several unlike children, which are most of the record.

    Among such mixed records, any two fields of one sort would seem to go together.
    """
    for node in record.walk():
        sorts = [*node.children.values()]
        if (
            len(sorts) > 1
            and sum(sort.count for sort in sorts) == node.count == record.count
            and all(sort.children for sort in sorts)
            and max(sort.count for sort in sorts) >= ENOUGH
            and size_of(node) >= _MOST_OF_A_RECORD * size_of(record)
        ):
            return node
    return None


def size_of(node: Node) -> int:
    """How many values there are at and below its elements."""
    return sum(leaf.tally.count for inner in node.walk() for leaf in inner.leaves.values())


def _could_be_a_record(node: Node) -> bool:
    """A key/value element only describes its parent."""
    return not node.pair or not all(child.pair for child in node.children.values())


def _are_alike(one: Node, other: Node) -> bool:
    if not one.children and not other.children:
        return sum(_share_values(leaf, other.leaves.get(step)) for step, leaf in one.leaves.items()) >= 2
    own, others = (
        {name for name, child in node.children.items() if child.holders * 2 > node.count} for node in (one, other)
    )
    shared = {name for name in own | others if name in one.children and name in other.children}
    return len(shared) >= 3 and len(shared) >= len(own | others) / 2


def _share_values(one: Leaf, other: Leaf | None) -> bool:
    """Whether both draw on the same few values. Keys are not few, so tables that refer to each other stay apart."""
    if other is None:
        return False
    are_few = all(1 < leaf.tally.distinct <= leaf.node.count / 4 for leaf in (one, other))
    return are_few and min(one.tally.share_in(other.tally), other.tally.share_in(one.tally)) >= 0.5
