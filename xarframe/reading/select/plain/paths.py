"""Spells the slots out as the paths that they stand for among the known shapes.

lxml selects each slot in a specimen of the shapes, so `//`, `*` and namespaces mean here what they mean there.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lxml.etree import iselement

from xarframe.expressions.failures import NotFastError
from xarframe.parsing.names import Names
from xarframe.parsing.parser import Element
from xarframe.query.model import Dialect
from xarframe.query.xpath.syntax import Expr
from xarframe.reading.select.plain.shapes import Shape
from xarframe.reading.select.scan import Content, Slot
from xarframe.reading.select.xslt import compiled_steps

_Node = tuple[Element, str]  # an element, or with a name its attribute


class NodePath(NamedTuple):
    """Names as they are written. Without an attribute, it leads to elements."""

    elements: tuple[str, ...]
    attribute: str = ""


class Paths(NamedTuple):
    """`of_slots` goes by the slots' numbers. The `leaves` give their text as a value, so they must hold no elements."""

    of_slots: dict[int, list[NodePath]]
    roots: list[str]
    leaves: set[tuple[str, ...]]


def moving_steps(slot: Slot) -> list[Expr]:
    """Without the steps that change nothing for a leaf. Raises `NotFastError` unless the rest go down by name."""
    steps = [step for step in slot.steps if not _is(step, "self", "node()")]
    if slot.content is Content.VALUE and steps and _is(steps[-1], "child", "text()"):
        steps.pop()
    if any(step.axis not in ("child", "descendant", "attribute") or "(" in step.name for step in steps):
        raise NotFastError
    if slot.content is Content.NODES or (not steps and slot.parent and not slot.parent.parent):
        raise NotFastError
    return steps


def names_meant(slots: Sequence[Slot], axes: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a step on one of the axes may reach or pass a node that is written with some name."""
    steps = [step for slot in slots for step in moving_steps(slot) if step.axis in axes]
    names = {re.split("[:}]", test)[-1] for step in steps for test in step.tests()}
    means_all = "*" in names or any(step.axis == "descendant" for step in steps)
    return lambda name: means_all or name.rpartition(":")[2] in names


def find_paths(document: Slot, roots: Sequence[Shape], parse: Callable[[bytes], Element], dialect: Dialect) -> Paths:
    """Raises `NotFastError` where the written names on a path do not decide whether a slot selects it."""
    path_of: dict[_Node, NodePath] = {}
    selected: dict[Slot, set[_Node]] = {slot: set() for slot in document.descendants()}
    for root in roots:
        specimen = parse(data := root.specimen().encode())
        for element, shape in zip(specimen.iter(), root.all(), strict=True):
            path_of |= {(element, name): NodePath(shape.path, name) for name in ("", *shape.attributes)}
        for slot, nodes in _select(document, specimen, Names.of(specimen, data, dialect)).items():
            selected[slot].update(nodes)
    paths = {slot: {path_of[node] for node in nodes} for slot, nodes in selected.items()}
    if any(path in paths[slot] and node not in selected[slot] for slot in paths for node, path in path_of.items()):
        raise NotFastError
    with_values = (path for slot in paths if slot.content is Content.VALUE for path in paths[slot])
    leaves = {path.elements for path in with_values if not path.attribute}
    of_slots = {
        slot.number: _orderly(slot, [path for path in paths[slot] if not _lies_in(path, leaves)]) for slot in paths
    }
    return Paths(of_slots, [root.name for root in roots], leaves)


def _select(document: Slot, specimen: Element, names: Names) -> dict[Slot, list[_Node]]:
    selected: dict[Slot, list[_Node]] = {}
    for slot in document.descendants():
        steps, outer = moving_steps(slot), selected.get(slot.parent or document, [(specimen, "")])
        select = compiled_steps([step.with_args() for step in steps], names, slot.parent is document)
        found: list[Any] = [node for element, name in outer if steps and not name for node in select(element)]
        if found and any(step.args for step in steps):  # a specimen knows nothing of positions
            raise NotFastError
        nodes = [(node, "") if iselement(node) else (node.getparent(), str(node)) for node in found]
        wants_text = any(step.name == "text()" for step in slot.steps)
        selected[slot] = [node for node in (nodes if steps else outer) if not (wants_text and node[1])]
    return selected


def _orderly(slot: Slot, paths: list[NodePath]) -> list[NodePath]:
    """Tables keep no order among an element's attributes, and nothing in them lies in two nodes of one slot."""
    elements = {path.elements for path in paths}
    if len(elements) < len(paths) or (slot.children and any(_lies_in(path, elements) for path in paths)):
        raise NotFastError
    return sorted(paths)


def _lies_in(path: NodePath, others: set[tuple[str, ...]]) -> bool:
    return any(path.elements[:length] in others for length in range(len(path.elements)))


def _is(step: Expr, axis: str, test: str) -> bool:
    return (step.axis, step.name, step.args) == (axis, test, ())
