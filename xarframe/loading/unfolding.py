"""Gives a variable more rows than subtrees, where a value depends on the row and not on the subtree alone."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.matches import composite_keys, keys_of_others
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import shared_codes
from xarframe.loading.joins import Rows
from xarframe.query.model import ColumnRequest, Variable
from xarframe.query.terms.model import Aggregate, Computed, Derived, Either, Identity, walk
from xarframe.query.xpath.syntax import Kind, Op
from xarframe.runtime.run import Run

_BYTES_PER_PAIR = 120
_PAIRS_PER_ROW = 10  # with fewer, the pairs are smaller than the keys that would spare them
_ADVICE = "What mentions both sides of a join is worked out for each pair. Narrow the join, or use aggregates."


def unfolded(rows: list[Rows], requests: Iterable[ColumnRequest], run: Run) -> list[Rows]:
    """So that each row has one parent, on the way from a request's variable up to the others that it mentions."""
    ways = [(request.variable, request.above) for request in requests if isinstance(request, Derived)]
    terms = (term for request in requests if isinstance(request, Derived) for term in walk(request.term))
    ways += [(term.home, term.context) for term in terms if isinstance(term, Aggregate)]
    rows = list(rows)
    for index in sorted({index for low, above in ways if above for index in _between(rows, above[0], low)}):
        own, link = rows[index], rows[index].link
        assert link is not None
        parents = link.keys.sums(link.parent_keys.frequencies())
        if parents.max(initial=0) <= 1:
            continue
        run.check_memory(float(parents.sum()) * _BYTES_PER_PAIR, f"the pairs of {own.node.variable.name}", _ADVICE)
        pairs = link.parent_keys.then(link.keys.transposed())
        keys = Ragged.from_singles(np.arange(pairs.rows), pairs.rows), Ragged.from_singles(pairs.owners(), pairs.rows)
        link = replace(link, parent_keys=keys[0], keys=keys[1])
        rows[index] = replace(own, subtrees=own.subtree_numbers()[pairs.values], link=link)
        _follow(rows, index, pairs.values)
    return rows


def with_inequalities_in_keys(rows: list[Rows]) -> list[Rows]:
    """Where a join has many pairs, a condition such as `not($b is $a)` or `$b/@x != $a/@x` goes into its keys."""
    rows = list(rows)
    for index, own in enumerate(rows):
        parent, link = rows[own.node.parent], own.link
        if not link or not own.node.conditions or max(link.keys.longest(), link.parent_keys.longest()) > 1:
            continue
        if link.keys.sums(link.parent_keys.frequencies()).sum() < _PAIRS_PER_ROW * (len(own) + len(parent)):
            continue
        for condition, values in ((one, _must_differ(one, parent, own)) for one in own.node.conditions):
            if values is None:
                continue
            # Values are numbered within their key, which takes the fewest bits.
            both = np.concatenate([link.parent_keys.firsts(), link.keys.firsts()]).astype(np.int64) << 32 | values + 1
            distinct, places = np.unique(both, return_inverse=True)
            ranks = (np.arange(len(distinct)) - np.searchsorted(distinct, distinct >> 32 << 32))[places]
            others = keys_of_others(*np.split(np.where(values < 0, -1, ranks), [len(parent)]))
            parent_keys, keys = composite_keys([link.parent_keys, link.keys], others)
            node = replace(own.node, conditions=tuple(one for one in own.node.conditions if one is not condition))
            link = replace(link, parent_keys=parent_keys, keys=keys, meets_once=True)
            rows[index] = replace(own, node=node, link=link, is_required=True)
            break
    return rows


def _must_differ(condition: ColumnRequest, parent: Rows, child: Rows) -> Ints | None:
    """For the parent's rows and then the child's a number, or -1, if the condition just asks that these differ."""
    if not (isinstance(condition, Derived) and isinstance(term := condition.term, Computed) and len(term.parts) == 2):
        return None
    expr, parts = term.formula.expr, {getattr(part, "variable", None): part for part in term.parts}
    one, other = parts.get(parent.node.variable), parts.get(child.node.variable)
    if isinstance(one, Identity) and not one.by_address and expr.is_call("not") and expr.args[0].is_form("eq"):
        return np.concatenate([parent.subtree_numbers(), child.subtree_numbers()])
    are_texts = {*term.formula.kinds} <= {Kind.UNTYPED, Kind.TEXT} and all(arg.op is Op.VARIABLE for arg in expr.args)
    if not (expr.is_form("!=") and are_texts and isinstance(one, ColumnRequest) and isinstance(other, ColumnRequest)):
        return None
    columns = [parent.column(one).unpacked(), child.column(other).unpacked()]
    if any(len(column.faulty) or column.cells.longest() > 1 for column in columns):
        return None
    _, codes = shared_codes(column.texts for column in columns)
    return np.concatenate(
        [np.append(code, -1)[column.cells.firsts()] for code, column in zip(codes, columns, strict=True)]
    )


def with_empties(rows: list[Rows], requests: Iterable[ColumnRequest]) -> list[Rows]:
    """With a row for each parent that has no subtree, wherever a request may have a value there."""
    wanted = [one.variable for one in requests if isinstance(one, Derived) and isinstance(one.term, Either)]
    rows = list(rows)
    for index in sorted({index for low in wanted for index in _between(rows, rows[0].node.variable, low)}):
        own, link = rows[index], rows[index].link
        assert link is not None
        alone = ~link.parents_of(np.ones(len(own), bool))
        if not (count := int(alone.sum())):
            continue
        width, new = link.keys.width + count, np.full(len(alone), -1)
        new[alone] = np.arange(link.keys.width, width)
        parent_keys = Ragged.union([link.parent_keys._replace(width=width), Ragged.from_singles(new, width)])
        keys = Ragged.stacked([link.keys, Ragged.from_singles(new[alone], width)], width)
        subtrees = np.append(own.subtree_numbers(), np.full(count, -1, np.int32))
        link = replace(link, parent_keys=parent_keys, keys=keys)
        rows[index] = replace(own, subtrees=subtrees, link=link, empties=count)
        _follow(rows, index, np.append(np.arange(len(own)), np.full(count, -1)))
    return rows


def _between(rows: list[Rows], top: Variable, bottom: Variable) -> list[int]:
    """The nodes below `top`, down to `bottom`."""
    index = next((n for n, own in enumerate(rows) if own.node.variable == bottom), 0)
    way = []
    while index > 0 and rows[index].node.variable != top:
        way.append(index)
        index = rows[index].node.parent
    return way


def _follow(rows: list[Rows], parent: int, before: Ints) -> None:
    """The parent's new row `r` has the children of its row `before[r]`, or none."""
    for index, child in enumerate(rows):
        if child.link and child.node.parent == parent:
            rows[index] = replace(
                child, link=replace(child.link, parent_keys=child.link.parent_keys.padded().take(before))
            )
