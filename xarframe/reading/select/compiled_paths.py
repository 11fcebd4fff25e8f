"""Compiles a path into slots and the filters that its predicates put on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xarframe.columns.arrays import Ints, Mask, offsets_of
from xarframe.columns.texts import Column
from xarframe.expressions.failures import NotFastError
from xarframe.query.xpath.paths import DESCENDING_AXES, is_positional, start_and_steps
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.reading.select.scan import Content, Scan, Slot
from xarframe.reading.select.xslt import Slots

Reader = Callable[[Scan], Column]
Filter = Callable[[Scan, Mask], Mask]

_SAME_LEVEL_AXES = ("child", "attribute", "self", "parent", "following-sibling", "preceding-sibling")


@dataclass(frozen=True)
class Focus:
    """The slot for whose nodes an expression is evaluated, and the slots of the variables in scope."""

    slots: Slots
    slot: Slot
    variables: Mapping[str, Slot]

    def moved_to(self, slot: Slot) -> "Focus":
        return replace(self, slot=slot)


@dataclass(frozen=True)
class Selection:
    """The nodes of `slot` that pass the filters, for each node of `start`."""

    start: Slot
    slot: Slot
    filters: tuple[tuple[Slot, Filter], ...] = ()

    def kept(self, scan: Scan) -> Mask:
        at, kept = self.start, np.ones(scan.size(self.start), bool)
        for slot, passes in self.filters:
            at, kept = slot, passes(scan, kept[scan.owners(slot, at)])
        return kept[scan.owners(self.slot, at)]

    def nodes(self, scan: Scan) -> tuple[Ints, Ints | slice]:
        """The selected nodes of the slot, and where those of each start node begin among them."""
        offsets = scan.offsets(self.slot, self.start)
        if not self.filters:
            return offsets, slice(None)
        kept = self.kept(scan)
        return offsets_of(kept)[offsets], np.flatnonzero(kept)


def select(path: Expr, focus: Focus, content: Content, condition: Callable[[Expr, Focus], Reader]) -> Selection:
    """`condition` compiles a predicate that reads values."""
    if path.op is Op.FILTER and _is_constant_position(path.args[1]):
        inner = select(path.args[0], focus, Content.NOTHING, condition)
        ranked = (inner.slot, _at_position(path.args[1], inner.slot, inner.start))
        return Selection(inner.start, focus.slots.below(inner.slot, (), content), (*inner.filters, ranked))
    start, steps = start_and_steps(path)
    slot = start_slot = _start_slot(start, focus)
    filters: list[tuple[Slot, Filter]] = []
    pending: list[Expr] = []
    may_nest, only_descends = False, all(step.axis in DESCENDING_AXES for step in steps)

    def close(content: Content = Content.NOTHING) -> Slot:
        """End a slot here. libxml2 sorts and merges the nodes within one slot, but not across two."""
        nonlocal may_nest
        axes = {step.axis for step in pending}
        if slot is not start_slot and not axes <= {"attribute", "self"}:
            if not axes <= {*DESCENDING_AXES}:
                raise NotFastError
            if may_nest:
                filters.append((slot, _not_nested(slot, focus.slots)))
        if not axes <= {*_SAME_LEVEL_AXES} and _mixes_kinds(pending):
            raise NotFastError
        may_nest = may_nest or not axes <= {*_SAME_LEVEL_AXES}
        closed = focus.slots.below(slot, pending, content)
        pending.clear()
        return closed

    for step in steps:
        _require_xpath1(step)
        last_step = pending[-1] if pending else slot.last_step()
        if step.axis == "following" and last_step and (last_step.axis == "attribute" or "node()" in last_step.name):
            raise NotFastError  # from an attribute, libxml2 passes over what its element holds
        constant = next((n for n, arg in enumerate(step.args) if not _is_constant_position(arg)), len(step.args))
        if only_descends and slot is start_slot and all(own.axis == "child" for own in (*pending, step)):
            constant = 0  # as filters, the positions leave a path that xml2arrow can read
        later = step.args[constant:]
        if any(map(is_positional, later)):
            if step.axis != "child":
                raise NotFastError
            slot = close()
        parent = slot
        pending.append(step.with_args(*step.args[:constant]))
        for predicate in later:
            slot = close() if pending else slot
            if _is_constant_position(predicate):
                filters.append((slot, _at_position(predicate, slot, parent)))
            elif is_positional(predicate):
                raise NotFastError
            else:
                filters.append((slot, _meeting(condition(predicate, focus.moved_to(slot)))))
    last = close(content)
    return Selection(start_slot, last, tuple(filters))


def _start_slot(start: Expr, focus: Focus) -> Slot:
    slot = {Op.CONTEXT: focus.slot, Op.ROOT: focus.slots.document}.get(start.op)
    if start.op is Op.VARIABLE:
        slot = focus.variables.get(start.name)
    if slot is None or not focus.slot.is_within(slot):
        raise NotFastError
    return slot


def _require_xpath1(step: Expr) -> None:
    is_known_test = all(test in ("node()", "text()") or not test.endswith(")") for test in step.tests())
    if step.op is not Op.STEP or step.axis == "namespace" or not is_known_test:
        raise NotFastError


def _mixes_kinds(steps: Sequence[Expr]) -> bool:
    """Whether a path may end at both texts and elements. libxml2 sorts a text before what its earlier sibling holds."""
    last = [step for step in steps if step.axis != "self"][-1]
    return last.axis not in ("parent", "ancestor", "attribute") and last.name != "text()" and ")" in last.name


def _is_constant_position(predicate: Expr) -> bool:
    return predicate.is_call("last") or (predicate.op is Op.LITERAL and predicate.name.isdigit())


def _at_position(position: Expr, slot: Slot, among: Slot) -> Filter:
    def passes(scan: Scan, kept: Mask) -> Mask:
        before, owners = offsets_of(kept), scan.owners(slot, among)
        bounds = before[scan.offsets(slot, among)]
        wanted = (
            bounds[owners + 1] if position.is_call("last") else bounds[owners] + min(int(position.name), len(kept) + 1)
        )
        return np.asarray(kept & (before[1:] == wanted))

    return passes


def _meeting(condition: Reader) -> Filter:
    def passes(scan: Scan, kept: Mask) -> Mask:
        column = condition(scan)
        if kept[column.faulty].any():
            raise NotFastError
        return kept & column.filled()

    return passes


def _not_nested(slot: Slot, slots: Slots) -> Filter:
    """Steps from nodes that lie inside one another would give nodes twice or out of order."""
    last = slot.last_step()
    if last is None or last.name.endswith(")"):
        raise NotFastError
    inner = slots.below(slot, [replace(last, axis="descendant", args=(Expr(Op.LITERAL, "1"),))])

    def passes(scan: Scan, kept: Mask) -> Mask:
        if kept[scan.owners(inner, slot)].any():
            raise NotFastError
        return kept

    return passes
