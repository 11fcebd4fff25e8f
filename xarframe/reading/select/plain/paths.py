"""Expands the path nodes to the paths that they stand for among the known shapes.

lxml selects each path node in a sample document of the shapes, so `//`, `*` and namespaces mean what they do in lxml.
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
from xarframe.reading.obstacles import Reason
from xarframe.reading.select.plain.shapes import Shape
from xarframe.reading.select.scan import Content, PathNode
from xarframe.reading.select.xslt import compiled_steps

_Node = tuple[Element, str]  # an element, or with a name its attribute


class NodePath(NamedTuple):
    """Names as they are written. Without an attribute, it leads to elements."""

    elements: tuple[str, ...]
    attribute: str = ""


class Paths(NamedTuple):
    """`of_path_nodes` goes by their numbers. The `leaves` give their text as a value, so must hold no elements."""

    of_path_nodes: dict[int, list[NodePath]]
    roots: list[str]
    leaves: set[tuple[str, ...]]


def moving_steps(path_node: PathNode) -> list[Expr]:
    """Without the steps that change nothing for a leaf."""
    steps = [step for step in path_node.steps if not _is(step, "self", "node()")]
    if path_node.content is Content.VALUE and steps and _is(steps[-1], "child", "text()"):
        steps.pop()
    return steps


def reason_against_xml2arrow(path_node: PathNode) -> Reason | None:
    if path_node.content is Content.NODES:
        return Reason.WHOLE_SUBTREES
    steps = moving_steps(path_node)
    is_the_document = not steps and path_node.parent and not path_node.parent.parent
    goes_down = all(step.axis in ("child", "descendant", "attribute") and "(" not in step.name for step in steps)
    return None if goes_down and not is_the_document else Reason.NOT_DOWN_BY_NAME


def names_meant(path_nodes: Sequence[PathNode], axes: Sequence[str]) -> Callable[[str], bool]:
    """Tells whether a step on one of the axes may reach or pass a node that is written with some name."""
    steps = [step for path_node in path_nodes for step in moving_steps(path_node) if step.axis in axes]
    names = {re.split("[:}]", test)[-1] for step in steps for test in step.tests()}
    means_all = "*" in names or any(step.axis == "descendant" for step in steps)
    return lambda name: means_all or name.rpartition(":")[2] in names


def find_paths(
    document: PathNode, roots: Sequence[Shape], parse: Callable[[bytes], Element], dialect: Dialect
) -> Paths:
    """Raises `NotFastError` where the written names on a path do not decide whether a path node selects it."""
    path_of: dict[_Node, NodePath] = {}
    selected: dict[PathNode, set[_Node]] = {path_node: set() for path_node in document.descendants()}
    for root in roots:
        sample_document = parse(data := root.sample_document().encode())
        for element, shape in zip(sample_document.iter(), root.all(), strict=True):
            path_of |= {(element, name): NodePath(shape.path, name) for name in ("", *shape.attributes)}
        for path_node, nodes in _select(document, sample_document, Names.of(sample_document, data, dialect)).items():
            selected[path_node].update(nodes)
    paths = {path_node: {path_of[node] for node in nodes} for path_node, nodes in selected.items()}
    if any(
        path in paths[path_node] and node not in selected[path_node]
        for path_node in paths
        for node, path in path_of.items()
    ):
        raise NotFastError
    with_values = (path for path_node in paths if path_node.content is Content.VALUE for path in paths[path_node])
    leaves = {path.elements for path in with_values if not path.attribute}
    of_path_nodes = {
        path_node.number: _orderly(path_node, [path for path in paths[path_node] if not _lies_in(path, leaves)])
        for path_node in paths
    }
    return Paths(of_path_nodes, [root.name for root in roots], leaves)


def _select(document: PathNode, sample_document: Element, names: Names) -> dict[PathNode, list[_Node]]:
    selected: dict[PathNode, list[_Node]] = {}
    for path_node in document.descendants():
        steps, outer = moving_steps(path_node), selected.get(path_node.parent or document, [(sample_document, "")])
        select = compiled_steps([step.with_args() for step in steps], names, path_node.parent is document)
        found: list[Any] = [node for element, name in outer if steps and not name for node in select(element)]
        if found and any(step.args for step in steps):  # a sample document knows nothing of positions
            raise NotFastError
        nodes = [(node, "") if iselement(node) else (node.getparent(), str(node)) for node in found]
        wants_text = any(step.name == "text()" for step in path_node.steps)
        selected[path_node] = [node for node in (nodes if steps else outer) if not (wants_text and node[1])]
    return selected


def _orderly(path_node: PathNode, paths: list[NodePath]) -> list[NodePath]:
    """Tables keep no order among an element's attributes, and nothing in them lies in two nodes of one path node."""
    elements = {path.elements for path in paths}
    if len(elements) < len(paths) or (path_node.children and any(_lies_in(path, elements) for path in paths)):
        raise NotFastError
    return sorted(paths)


def _lies_in(path: NodePath, others: set[tuple[str, ...]]) -> bool:
    return any(path.elements[:length] in others for length in range(len(path.elements)))


def _is(step: Expr, axis: str, test: str) -> bool:
    return (step.axis, step.name, step.args) == (axis, test, ())
