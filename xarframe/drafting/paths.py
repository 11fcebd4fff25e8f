"""Writes the paths of a census in XPath, and follows them in its sample."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from xarframe.columns.tally import shortened
from xarframe.reading.census import TEXT, Leaf, Node

Cells = list[set[str] | None]  # the values of each element, or None where the sample has run out


def literal(text: str) -> str:
    return f"'{text}'" if '"' in text and "'" not in text else '"' + text.replace('"', '""') + '"'


def between(outer: Node, inner: Node) -> list[Node]:
    """The nodes below `outer`, down to `inner`."""
    return inner.lineage()[len(outer.lineage()) :]


def relative_path(outer: Node, leaf: Leaf) -> str:
    """The steps from `outer`, each with its slash."""
    above = len(outer.lineage()) - len(leaf.node.lineage())
    path = "/.." * above + "".join(f"/{node.name}" for node in between(outer, leaf.node))
    if leaf.key:
        path += f"[{leaf.key[0]} = {literal(leaf.key[1])}]"
    return path if leaf.step == TEXT else f"{path}/{leaf.step}"


def name_parts(leaf: Leaf) -> list[str]:
    """The names on the way to a leaf, without prefixes. A key stands for its element."""
    names = [node.name for node in leaf.node.lineage()]
    names += [] if leaf.key or leaf.step == TEXT else [leaf.step.lstrip("@")]
    names = [name.rpartition(":")[2] for name in names]
    return [*names[:-1], leaf.key[1]] if leaf.key else names


def leaves_below(node: Node, is_start: bool = True) -> Iterator[Leaf]:
    """The leaves that a field could read: key by key in key/value elements, and no markup inside text."""
    if node.pair and not is_start:
        yield from node.keyed.values()
        return
    yield from (leaf for leaf in node.leaves.values() if leaf.tally.count)
    if TEXT not in node.leaves or node.leaves[TEXT].tally.count < node.count / 2:
        for child in node.children.values():
            yield from leaves_below(child, False)


def repetitions(outer: Node, leaf: Leaf) -> int:
    """How many of the steps from `outer` to the leaf lead to several elements as a rule."""
    nodes = between(outer, leaf.node)
    return sum(node.count > 1.2 * node.holders for node in (nodes[:-1] if leaf.key else nodes))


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
        owners = [node.parents[owner] for owner in owners if owner < known]
    found = defaultdict(set)
    for owner, value in zip(owners, leaf.values, strict=False):
        found[owner].add(value)
    tidy = {value: shortened(value) for value in set().union(*found.values())}
    known = int(min(size, sampled))
    cells: Cells = [set()] * known  # most paths are rare, so their empty cells are one object
    for row, values in found.items():
        if row < known:
            cells[row] = {tidy[value] for value in values} - {""}
    return cells + [None] * (size - known)
