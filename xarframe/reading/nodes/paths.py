"""The paths in a table of nodes, and those that some steps lead to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape

from xarframe.columns.arrays import Ints
from xarframe.parsing.names import XML
from xarframe.query.model import Dialect
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.reading.select.node_listing import ATTRIBUTE, names_of

_NAME = re.compile(r"[^\s/>]+")
_ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass(eq=False)
class NodePath:
    """The nodes that have the same names from the root down. Documents have the path with no parent.

    `written` is the name in the documents, and `names` has all that match it in an expression, the most natural first.
    An attribute's names start with @.
    """

    number: int = 0
    parent: "NodePath | None" = None
    written: str = ""
    uri: str = ""
    names: Sequence[str] = ()
    depth: int = 0
    children: list["NodePath"] = field(default_factory=list)

    @property
    def is_attribute(self) -> bool:
        return self.written.startswith(ATTRIBUTE)

    @property
    def text(self) -> str:
        return "/" + "/".join(path.names[0] for path in self.lineage())

    def lineage(self) -> list["NodePath"]:
        """From the root element down to this."""
        paths, path = [], self
        while path.parent:
            paths.append(path)
            path = path.parent
        return paths[::-1]

    def descendants(self) -> Iterator["NodePath"]:
        pending = [*self.children]
        while pending:
            yield (path := pending.pop())
            pending += path.children

    def matches(self, test: str) -> bool:
        """Whether a name fits, such as `a`, `@p:a`, `p:*` or `*:a`."""
        if "*" not in test or test.startswith(ATTRIBUTE) != self.is_attribute:
            return test in self.names
        start, _, end = test.removeprefix(ATTRIBUTE).partition("*")
        local = self.written.removeprefix(ATTRIBUTE).rpartition(":")[2]
        return end in ("", f":{local}") and any(name.lstrip(ATTRIBUTE).startswith(start) for name in self.names)

    def reach(self, steps: Sequence[Expr]) -> tuple[int, list["NodePath"]]:
        """How many levels some plain steps go up, and the paths that they then lead down to."""
        ups, paths = 0, [self]
        for step in steps:
            if step.axis == "parent":
                ups, paths = ups + 1, [path.parent for path in paths if path.parent]
            elif step.axis != "self":
                below = (path.descendants() if step.axis == "descendant" else path.children for path in paths)
                paths = list(dict.fromkeys(path for part in below for path in part))
            if step.name != "node()":
                tests = [ATTRIBUTE * (step.axis == "attribute") + test for test in step.tests()]
                paths = [path for path in paths if path.parent and any(map(path.matches, tests))]
        return ups, paths


def are_plain(steps: Sequence[Expr]) -> bool:
    """Whether they go up to parents and then down by name, so that a node's path tells if they reach it."""
    axes = [step.axis for step in steps if step.axis != "self"]
    are_known = all(
        step.op is Op.STEP
        and not step.args
        and (step.axis in ("parent", "self") if step.name == "node()" else not step.name.endswith(")"))
        for step in steps
    )
    return are_known and {*axes[axes.count("parent") :]} <= {"child", "attribute", "descendant"}


def paths_of(rows: Ints, data: bytes, dialect: Dialect) -> list[NodePath]:
    """From the `paths` of a listing."""
    paths, scopes, roots = [NodePath()], [dict([XML])], [(dict[str, str](), "")]
    for parent, is_attribute, start, stop in rows[1:].tolist():
        tag, scope = data[start:stop].decode(), scopes[parent]
        written = _NAME.findall(tag)[0]
        if "xmlns" in tag:
            pairs = ((name.partition(":"), value) for name, value in _ATTRIBUTE.findall(tag))
            scope = scope | {name[2]: unescape(value[1:-1]) for name, value in pairs if name[0] == "xmlns"}
        prefix, mark = written.rpartition(":")[0], ATTRIBUTE if is_attribute else ""
        uri = "" if is_attribute and not prefix else scope.get(prefix, "")
        at_root, root_uri = root = roots[parent] if parent else (scope, uri)
        prefixes = [own for own, meaning in (*at_root.items(), *scope.items()) if own and meaning == uri]
        prefixes += [""] * (uri == root_uri and not is_attribute)
        names = names_of(f"{mark or '<'}{','.join([written, *prefixes])}{{{uri}", dialect)
        paths.append(NodePath(len(paths), paths[parent], mark + written, uri, names, paths[parent].depth + 1))
        paths[parent].children.append(paths[-1])
        scopes.append(scope)
        roots.append(root)
    return paths
