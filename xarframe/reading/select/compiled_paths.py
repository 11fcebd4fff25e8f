"""Compiles a path into path nodes and the filters that its predicates put on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.expressions.failures import NotFastError
from xarframe.query.xpath.paths import (
    DESCENDING_AXES,
    SAME_LEVEL_AXES,
    is_constant_position,
    is_positional,
    start_and_steps,
)
from xarframe.query.xpath.syntax import Expr, Kind, Op
from xarframe.reading.obstacles import Reason, UnsupportedError, reason_against_nodes
from xarframe.reading.select.scan import Content, PathNode, Scan
from xarframe.reading.select.xslt import PathTree

Filter = Callable[[Scan, Mask], Mask]


@dataclass(frozen=True)
class Selection:
    """The nodes of `path_node` that pass the filters, for each node of `start`."""

    start: PathNode
    path_node: PathNode
    filters: tuple[tuple[PathNode, Filter], ...] = ()

    def kept(self, scan: Scan) -> Mask:
        at, kept = self.start, np.ones(scan.size(self.start), bool)
        for path_node, passes in self.filters:
            at, kept = path_node, passes(scan, kept[scan.owners(path_node, at)])
        return kept[scan.owners(self.path_node, at)]

    def nodes(self, scan: Scan) -> tuple[Ints, Ints | slice]:
        """The selected nodes of the path node, and where those of each start node begin among them."""
        offsets = scan.offsets(self.path_node, self.start)
        if not self.filters:
            return offsets, slice(None)
        kept = self.kept(scan)
        return offsets_of(kept)[offsets], np.flatnonzero(kept)


def select(
    path: Expr,
    start: Expr,
    start_path_node: PathNode,
    path_nodes: PathTree,
    content: Content,
    condition: Callable[[Expr, PathNode], Filter],
) -> Selection:
    """The path must begin with `start`. `condition` compiles a predicate that reads values."""
    if path.op is Op.FILTER and is_constant_position(path.args[1]):
        inner = select(path.args[0], start, start_path_node, path_nodes, Content.NOTHING, condition)
        ranked = (inner.path_node, _at_position(path.args[1], inner.path_node, inner.start))
        return Selection(inner.start, path_nodes.below(inner.path_node, (), content), (*inner.filters, ranked))
    own_start, steps = start_and_steps(path)
    if own_start != start:
        is_known = own_start.op in (Op.VARIABLE, Op.ROOT)
        raise UnsupportedError(
            *((Reason.OTHER_START, path) if is_known else (reason_against_nodes(own_start), own_start))
        )
    path_node = start_path_node
    filters: list[tuple[PathNode, Filter]] = []
    pending: list[Expr] = []
    may_nest, only_descends = False, all(step.axis in DESCENDING_AXES for step in steps)

    def close(content: Content = Content.NOTHING) -> PathNode:
        """End a path node here. libxml2 sorts and merges the nodes within one path node, but not across two."""
        nonlocal may_nest
        axes = {step.axis for step in pending}
        if path_node is not start_path_node and not axes <= {"attribute", "self"}:
            if not axes <= {*DESCENDING_AXES}:
                raise UnsupportedError(Reason.NODE_ORDER, path)
            if may_nest:
                filters.append((path_node, _not_nested(path, path_node, path_nodes)))
        if not axes <= {*SAME_LEVEL_AXES} and _mixes_kinds(pending):
            raise UnsupportedError(Reason.NODE_ORDER, path)
        may_nest = may_nest or not axes <= {*SAME_LEVEL_AXES}
        closed = path_nodes.below(path_node, pending, content)
        pending.clear()
        return closed

    for step in steps:
        _require_xpath1(step, path)
        last_step = pending[-1] if pending else path_node.last_step()
        if step.axis == "following" and last_step and (last_step.axis == "attribute" or "node()" in last_step.name):
            # From an attribute, libxml2 passes over what its element holds.
            raise UnsupportedError(Reason.NODE_ORDER, path)
        constant = next((n for n, arg in enumerate(step.args) if not is_constant_position(arg)), len(step.args))
        if (
            only_descends
            and path_node is start_path_node
            and all(earlier.axis == "child" for earlier in (*pending, step))
        ):
            constant = 0  # as filters, the positions leave a path that xml2arrow can read
        later = step.args[constant:]
        if any(map(is_positional, later)):
            if step.axis != "child":
                raise UnsupportedError(Reason.POSITION, path)
            path_node = close()
        parent = path_node
        pending.append(step.with_args(*step.args[:constant]))
        for predicate in later:
            path_node = close() if pending else path_node
            if is_constant_position(predicate):
                filters.append((path_node, _at_position(predicate, path_node, parent)))
            elif is_positional(predicate):
                raise UnsupportedError(Reason.POSITION, path)
            else:
                filters.append((path_node, condition(predicate, path_node)))
    last = close(content)
    return Selection(start_path_node, last, tuple(filters))


def _require_xpath1(step: Expr, path: Expr) -> None:
    if step.op is not Op.STEP:
        raise UnsupportedError(reason_against_nodes(step if step.kind is Kind.NODE else path), path)
    is_known_test = all(test in ("node()", "text()") or not test.endswith(")") for test in step.tests())
    if step.axis == "namespace" or not is_known_test:
        raise UnsupportedError(Reason.NODE_TEST, path)


def _mixes_kinds(steps: Sequence[Expr]) -> bool:
    """Whether a path may end at both texts and elements. libxml2 sorts a text before what its earlier sibling holds."""
    last = [step for step in steps if step.axis != "self"][-1]
    return last.axis not in ("parent", "ancestor", "attribute") and last.name != "text()" and ")" in last.name


def _at_position(position: Expr, path_node: PathNode, among: PathNode) -> Filter:
    def passes(scan: Scan, kept: Mask) -> Mask:
        before, owners = offsets_of(kept), scan.owners(path_node, among)
        bounds = before[scan.offsets(path_node, among)]
        wanted = (
            bounds[owners + 1] if position.is_call("last") else bounds[owners] + min(int(position.name), len(kept) + 1)
        )
        return np.asarray(kept & (before[1:] == wanted))

    return passes


def _not_nested(path: Expr, path_node: PathNode, path_nodes: PathTree) -> Filter:
    """Steps from nodes that lie inside one another would give nodes twice or out of order."""
    last = path_node.last_step()
    if last is None or last.name.endswith(")"):
        raise UnsupportedError(Reason.NODE_ORDER, path)
    inner = path_nodes.below(path_node, [replace(last, axis="descendant", args=(Expr(Op.LITERAL, "1"),))])

    def passes(scan: Scan, kept: Mask) -> Mask:
        if kept[scan.owners(inner, path_node)].any():
            raise NotFastError
        return kept

    return passes
