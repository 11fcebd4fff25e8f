"""The census as a table with a row for each path."""

from collections.abc import Iterator
from typing import NamedTuple

from xarframe.profiling.census.model import TEXT, Leaf, Node
from xarframe.profiling.draft.kinds import leaf_kind
from xarframe.profiling.draft.paths import relative_path

_EXAMPLES = 3


class PathRow(NamedTuple):
    """`coverage` is the share of the parent elements that have the path; for a key, its count per parent."""

    path: str
    step: str
    depth: int
    occurrences: int
    coverage: float
    distinct: int | None = None
    is_exact: bool = True  # whether `distinct` is
    kind: str = ""
    examples: tuple[str, ...] = ()


def path_rows(parent: Node, depth: int = 0) -> Iterator[PathRow]:
    for node in parent.children.values():
        row = PathRow(node.path, node.name, depth, node.count, node.holders / parent.count)
        text = node.leaves.get(TEXT)
        yield _with_values(row, text) if text else row._replace(kind="key/value" if node.pair else "")
        for leaf in [*node.leaves.values(), *sorted(node.keyed.values(), key=lambda leaf: -leaf.tally.count)]:
            if leaf is not text:
                step, count = relative_path(node, leaf), leaf.tally.count
                coverage = min(1, count / (parent if leaf.key else node).count)
                yield _with_values(PathRow(node.path + step, step.lstrip("/"), depth + 1, count, coverage), leaf)
        yield from path_rows(node, depth + 1)


def _with_values(row: PathRow, leaf: Leaf) -> PathRow:
    tally = leaf.tally
    return row._replace(
        distinct=tally.distinct,
        is_exact=tally.is_exact,
        kind=leaf_kind(leaf).name if tally.count else "empty",
        examples=tuple(value for value, _ in tally.common.most_common(_EXAMPLES)),
    )
