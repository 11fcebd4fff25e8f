"""Excerpts of subtrees that hold only the nodes that are asked for, and the tags around them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from xarframe.columns.texts import clean
from xarframe.expressions.failures import Fault
from xarframe.parsing.parser import Element
from xarframe.parsing.pieces import Piece
from xarframe.parsing.values import element_value
from xarframe.query.mentions import Shown
from xarframe.query.model import Variable
from xarframe.query.xpath.paths import start_and_steps
from xarframe.reading.extraction import Extractor
from xarframe.reading.plan import Plan

_MOST_NODES = 12
_LONGEST_VALUE = 300
_XML: dict[str | None, str] = {"xml": "http://www.w3.org/XML/1998/namespace"}


class _Node(NamedTuple):
    """An element, or one of its attributes."""

    rank: int
    element: Element
    attribute: str | None
    text: str


class Excerpter:
    def __init__(self, plan: Plan) -> None:
        self._extractor = cache(
            lambda variable: Extractor(Plan(tuple(variable.lineage()), (), plan.dialect, strategy=plan.strategy))
        )

    def excerpts(self, root: Element, piece: Piece, wanted: Sequence[tuple[Element, Sequence[Shown]]]) -> Iterator[str]:
        """For some elements of one piece. Each path is followed once in it."""
        rows = {element for element, _ in wanted}

        @cache
        def within_rows(variable: Variable) -> dict[Element, list[Element]]:
            found: dict[Element, list[Element]] = {}
            with suppress(Fault):  # a predicate fails in a subtree that the spec leaves out
                for element in dict.fromkeys(self._extractor(variable).elements(root, piece, variable)):
                    for row in rows.intersection([element, *element.iterancestors()]):
                        found.setdefault(row, []).append(element)
            return found

        variables = {id(shown.nodes): shown.nodes for _, paths in wanted for shown in paths}  # their hash is slow
        within = {key: within_rows(variable) for key, variable in variables.items()}
        for row, paths in wanted:
            found = ((shown, element) for shown in paths for element in within[id(shown.nodes)].get(row, ()))
            yield _excerpt(row, [node for shown, element in found for node in _nodes(element, shown)])


def _nodes(element: Element, shown: Shown) -> Iterator[_Node]:
    steps = start_and_steps(shown.nodes.path)[1]
    values: dict[str | None, str]
    if steps and steps[-1].axis == "attribute":
        name = steps[-1].name.rpartition("}")[2].rpartition(":")[2]
        values = {key: clean(text) for key, text in element.items() if name in ("*", key.rpartition("}")[2])}
    elif steps and steps[-1].name.startswith("text("):
        values = {None: clean("".join([element.text or "", *(child.tail or "" for child in element)]))}
    else:
        values = {None: element_value(element) if shown.is_read else ""}
    for attribute, value in values.items():
        if verdict := shown.verdict(value):
            yield _Node(verdict[0], element, attribute, verdict[1])


def _excerpt(row: Element, nodes: list[_Node]) -> str:
    """Each value comes once before any comes twice, so that a long subtree still shows all that the rule is about."""
    nodes = list({node[1:3]: node for node in sorted(nodes, key=lambda node: -node.rank)}.values())
    repeats, turns = Counter[tuple[object, ...]](), []
    for node in nodes:
        repeats[key := (node.element.tag, node.attribute, node.text)] += 1
        turns.append((node.rank > 0, repeats[key], node.rank))
    chosen = [nodes[place] for place in sorted(range(len(nodes)), key=turns.__getitem__)[:_MOST_NODES]]
    elements = {node.element for node in chosen}
    texts = {node[1:3]: _shortened(node.text) for node in nodes if node.element in elements}
    around = {ancestor for element in elements for ancestor in element.iterancestors()}
    parts = []
    for event, element in (walk := etree.iterwalk(row, ("start", "end"), tag=etree.Element)):
        if element not in around:
            walk.skip_subtree()
            if element is not row and element not in elements:
                continue
        name = _written(element.tag, element, element.prefix)
        content = "" if element in around else escape(texts.get((element, None), ""))
        if event == "start":
            held = (key for key in element.keys() if (element, key) in texts)  # noqa: SIM118 (an element is no dict)
            attributes = "".join(f" {_written(key, element)}={quoteattr(texts[element, key])}" for key in held)
            parts.append(f"<{name}{attributes}{'>' if content or element in around else '/>'}{content}")
        elif content or element in around:
            parts.append(f"</{name}>")
    return "".join(parts) + " ..." * (len(texts) < len(nodes))


def _written(name: object, element: Element, prefix: str | None = None) -> str:
    """The name with its prefix, which lxml does not keep for an attribute."""
    namespace, _, local = str(name).removeprefix("{").rpartition("}")
    if namespace and name != element.tag:
        prefix = next(
            (candidate for candidate, uri in {**element.nsmap, **_XML}.items() if candidate and uri == namespace), None
        )
    return f"{prefix}:{local}" if prefix else local


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
