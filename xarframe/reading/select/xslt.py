"""Selects nodes by structure alone, with one XSLT call per piece.

The stylesheet writes a token for each node of each path node, in nested order: a mark, the path node's number,
and the node's text if that is wanted. Arrays then say which token lies in which. No Python object is
made per node, and the GIL is free throughout.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import stringzilla
from lxml import etree

from xarframe.columns.arrays import cut_texts, to_arrow
from xarframe.parsing.names import Names, Tree
from xarframe.parsing.parser import Element
from xarframe.parsing.values import XSI, spending, stylesheet, transform
from xarframe.query.xpath.syntax import ANY_DEPTH, Expr
from xarframe.reading.select.node_listing import listing_templates
from xarframe.reading.select.scan import Content, PathNode, Scan, starts_among
from xarframe.runtime import budget

MOST_PATH_NODES = 64 * 64

_MARK, _HAS_CHILDREN = 1, 2  # control characters, which no XML text can hold
_TOKEN_HEAD = 3
_MOST_VARIANTS = 100
_FEW_BYTES = 500
_LIST_NODES = '<xsl:apply-templates select="." mode="nodes"/>'
# A stylesheet is XML, so it cannot be typed with the marks either. This one puts them in for |, ! and ~.
_INSERT_MARKS = """
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:str="http://exslt.org/strings">
  <xsl:template match="@*|*"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>
  <xsl:template match="text()">
    <xsl:value-of select="translate(., '|!~', str:decode-uri('%01%02%03'))"/>
  </xsl:template>
</xsl:stylesheet>
"""


class PathTree:
    """The path nodes of a query. For one thread."""

    def __init__(self) -> None:
        self.document = PathNode(0)
        self.count = 1
        self.asked: list[PathNode] = []  # what `below` gave, so that a plan can tell which expression needs which
        self._transforms: dict[tuple[Names, bool, bool], etree.XSLT] = {}

    def below(self, parent: PathNode, steps: Iterable[Expr], content: Content = Content.NOTHING) -> PathNode:
        wanted = tuple(steps)
        if not wanted and content is Content.NOTHING:
            return parent
        found = next((child for child in parent.children if (child.steps, child.content) == (wanted, content)), None)
        if found is None:
            parent.children.append(found := PathNode(self.count, parent, wanted, content))
            self.count += 1
        self.asked.append(found)
        return found

    def scan(self, trees: Iterable[Tree]) -> Scan:
        """Most values are the text of one node. The full rule for values runs only once that is not so."""
        outputs, is_careful = [], False
        for tree in trees:
            may_have_nil = not tree.names.is_uniform or any(uri == XSI for _, uri in tree.names.at_root)
            is_careful = is_careful or (may_have_nil and stringzilla.contains(tree.data, b":nil"))
            output = self._tokens(tree, is_careful)
            if _HAS_CHILDREN in output:
                is_careful = True
                output = self._tokens(tree, is_careful)
            outputs.append(output)
            if len(output) > len(tree.data):
                budget.spend(output.count(_MARK) * budget.BYTES_PER_NODE + len(output) * budget.BYTES_PER_CHARACTER)
        return _scan_of(b"".join(outputs), self.document)

    def stay_below_the_root(self) -> bool:
        """Whether no path could tell a document from the element that stands for it in a bundle."""
        firsts = [path_node.steps[path_node.steps[:1] == (ANY_DEPTH,) :][:1] for path_node in self.document.children]
        return (
            all(first and first[0].axis in ("child", "descendant") for first in firsts)
            and self.document.only_descends()
        )

    def elements(self, path_node: PathNode, root: Element, names: Names) -> list[Element]:
        """The nodes of a path node in the order of their tokens; an attribute gives its element."""
        if path_node.parent is None:
            return [root]
        select = compiled_steps(path_node.steps, names, path_node.parent.parent is None)
        nodes = (node for parent in self.elements(path_node.parent, root, names) for node in select(parent))
        return [node if etree.iselement(node) else node.getparent() for node in nodes]

    def _tokens(self, tree: Tree, is_careful: bool) -> bytes:
        variant = (tree.names, tree.is_bundle, is_careful)
        if variant not in self._transforms:
            if len(self._transforms) > _MOST_VARIANTS:
                self._transforms.clear()
            self._transforms[variant] = self._compile(*variant)
        negligible = budget.negligible(stringzilla.count(tree.data, b"<"))
        with budget.provisionally():
            output: Any = self._transforms[variant](tree.root.getroottree(), negligible=str(negligible))
        return bytes(output)

    def _compile(self, names: Names, is_bundle: bool, is_careful: bool) -> etree.XSLT:
        prefixes: dict[str, str] = {}
        body = _instructions(self.document, names, prefixes, is_careful)
        if is_bundle:
            body = f'<xsl:for-each select="*/*">{body}</xsl:for-each>'
        templates = f'<xsl:template match="/">{body}</xsl:template><xsl:template match="*">!</xsl:template>'
        declarations = " ".join(f"xmlns:{prefix}={_quoted(uri)}" for uri, prefix in prefixes.items())
        return _with_marks(templates + (listing_templates(names) if _LIST_NODES in body else ""), declarations)


def compiled_steps(steps: Sequence[Expr], names: Names, is_from_the_top: bool) -> etree.XPath:
    prefixes: dict[str, str] = {}
    path = "/" * is_from_the_top + _path(steps, names, prefixes)
    return etree.XPath(path, namespaces={prefix: uri for uri, prefix in prefixes.items()})


def node_lister(names: Names) -> etree.XSLT:
    """Lists the nodes of one element, as a path node with `Content.NODES` does for each of its own."""
    start = '<xsl:template match="/"><xsl:apply-templates select="*" mode="nodes"/></xsl:template>'
    return _with_marks(start + listing_templates(names))


def _with_marks(templates: str, declarations: str = "") -> etree.XSLT:
    return transform(transform(etree.fromstring(_INSERT_MARKS))(stylesheet(templates, declarations)))


def _instructions(path_node: PathNode, names: Names, prefixes: dict[str, str], is_careful: bool) -> str:
    """The XSLT for a path node and those below. Its number is two digits in base 64, counted from the character 0."""
    mark = f"<xsl:text>|&#{48 + path_node.number // 64};&#{48 + path_node.number % 64};</xsl:text>"
    path = _quoted(_path(path_node.steps, names, prefixes))
    last = path_node.last_step()
    is_text = last is not None and (last.axis == "attribute" or last.name == "text()")
    is_one_attribute = is_text and len(path_node.steps) == 1 and path_node.steps[0].name.isidentifier()
    if path_node.content is Content.VALUE and is_one_attribute:
        # An absent attribute and an empty one both give no value, so no loop is needed.
        size = f"string-length({path[1:-1]}) * {budget.BYTES_PER_CHARACTER}"
        return f"{spending(size) * path_node.may_repeat()}{mark}<xsl:value-of select={path}/>"
    if path_node.content is Content.NODES:
        content = _LIST_NODES
    elif path_node.content is not Content.VALUE or is_text:
        content = f'<xsl:value-of select="{path_node.content.value}"/>' if path_node.content.value else ""
    elif is_careful or last is None or last.name.endswith(")"):
        content = f'<xsl:apply-templates select="." mode="{"value" if path_node.may_nest() else "loose"}"/>'
    else:
        content = "<xsl:apply-templates/>"
    body = _spending(path_node) + mark + content
    body += "".join(_instructions(child, names, prefixes, is_careful) for child in path_node.children)
    return f"<xsl:for-each select={path}>{body}</xsl:for-each>" if path_node.steps else body


def _spending(path_node: PathNode) -> str:
    """XSLT for each match of a path node that may outgrow the document. Small sets count where there can be many."""
    small = str(_FEW_BYTES) if path_node.parent and path_node.parent.may_outnumber() else "$negligible"
    nodes, characters = budget.BYTES_PER_NODE, f"string-length() * {budget.BYTES_PER_CHARACTER}"
    tests = []
    if path_node.may_outnumber():
        tests.append(spending(f"last() * {nodes}", f"position() = 1 and last() * {nodes} > {small}"))
    if path_node.content is Content.NODES and path_node.may_nest():
        tests.append(spending(f"count(.//*) * {2 * nodes} + {characters}"))
    elif path_node.content is Content.VALUE and path_node.may_repeat():  # the mode `value` counts deeper elements
        tests.append(spending(characters, f"not(*/*) and {characters} > {nodes} and last() * {characters} > {small}"))
    return "".join(tests)


def _quoted(text: str) -> str:
    return f'"{escape(text)}"'


def _path(steps: Sequence[Expr], names: Names, prefixes: dict[str, str]) -> str:
    return "/".join(_step(step, names, prefixes) for step in steps) or "."


def _step(step: Expr, names: Names, prefixes: dict[str, str]) -> str:
    tests = [names.xpath1_test(name, step.axis == "attribute", prefixes) for name in step.tests()]
    alternatives = [f"{test}[{condition}]" if condition else test for test, condition in tests]
    test = alternatives[0] if len(tests) == 1 else f"node()[{' or '.join(f'self::{one}' for one in alternatives)}]"
    return f"{step.axis}::{test}" + "".join(f"[{position.xpath()}]" for position in step.args)


def _scan_of(output: bytes, document: PathNode) -> Scan:
    """A path node's nodes are numbered in the order of their tokens."""
    data, path_nodes = np.frombuffer(output, np.uint8), document.descendants()
    marks = np.flatnonzero(data == _MARK)
    numbers = (data[marks + 1] - 48).astype(np.uint16) * 64 + (data[marks + 2] - 48)
    tokens = np.split(
        np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers, minlength=len(path_nodes) + 1))
    )
    heads_and_texts = cut_texts(data, np.append(np.column_stack([marks, marks + _TOKEN_HEAD]), len(data)))
    starts = {
        path_node: starts_among(tokens[path_node.number], tokens[path_node.parent.number])
        for path_node in path_nodes
        if path_node.parent
    }
    texts = {
        path_node: heads_and_texts.take(to_arrow(2 * tokens[path_node.number] + 1))
        for path_node in path_nodes
        if path_node.content.value
    }
    return Scan({document: np.array([0, len(tokens[0])]), **starts}, texts)
