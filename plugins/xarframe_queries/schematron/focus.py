"""Where an XPath 1.0 expression stands.

XPath 1.0 binds no variables. A variable becomes the context of a predicate, and deeper predicates reach
it by going up again, or through current() if it is the record. If neither works, the export is refused.
"""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from xarframe.plugin import Refinement
from xarframe.plugin.exporting import AS_IT_IS, Dialect, Expr, Kind, Op
from xarframe_queries.refusals import InexpressibleError
from xarframe_queries.schematron.xpath import upward

VALUE_KEY = "value"


def unused(name: str, taken: Container[str]) -> str:
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)


class OutOfReachError(InexpressibleError):
    """A predicate needs a node that there is no way back to."""


class NodeSet(NamedTuple):
    """Some nodes, `depth` levels below the variable `start` if those are known.

    `everywhere` selects, from the document, at least all nodes that `path` can ever select.
    """

    path: str
    everywhere: str
    start: str | None = None
    depth: int | None = None
    may_be_elements: bool = True
    has_name: str = ""  # if they are surely elements, a cheap test that each of them passes


class Assumption(NamedTuple):
    """If a document has one of these nodes, the rules are surely misapplied to it, or only maybe."""

    offenders: str
    problem: str
    is_sure: bool = True


@dataclass
class Needs:
    """What the rules need from the rest of the schema."""

    dialect: Dialect
    namespaces: dict[str, str] = field(default_factory=dict)
    keys: dict[tuple[str, str], str] = field(default_factory=dict)
    lets: dict[str, str] = field(default_factory=dict)
    read: dict[str, None] = field(default_factory=dict)  # the `everywhere` of all nodes whose values are read
    read_as_text: dict[str, None] = field(default_factory=dict)  # of the elements read with normalize-space()
    read_by_key: dict[str, str] = field(default_factory=dict)  # and of those read by key, with their `has_name`
    assumptions: dict[Assumption, None] = field(default_factory=dict)
    irregular_letters: set[str] = field(default_factory=set)
    rounds_numbers: bool = False
    _numbers: Iterator[int] = field(default_factory=count)

    def key(self, name: str, match: str, use: str) -> str:
        """The name of a key, declared once."""
        if (match, use) not in self.keys:
            self.keys[match, use] = unused(name, [VALUE_KEY, *self.keys.values()])
        return self.keys[match, use]

    def variable(self, kind: Kind = Kind.NODE) -> Expr:
        """A variable with a name that no spec can have."""
        return Expr(Op.VARIABLE, f"${next(self._numbers)}", kind=kind, text=".")


@dataclass(frozen=True)
class Focus:
    """`ups` has the variables at or above the context node, and how far above. `record` is current(), if any.

    XSLT allows neither variables nor keys `in_key`. `has_position` says that position() is that of the spec.
    """

    needs: Needs
    document: str = "/"
    variables: Mapping[str, NodeSet] = field(default_factory=dict)
    ups: Mapping[str, int] = field(default_factory=dict)
    record: str | None = None
    in_key: bool = False
    has_position: bool = False
    refinement: Refinement = AS_IT_IS

    def way_to(self, variable: Expr) -> NodeSet:
        name = variable.name
        if name not in self.ups and name != self.record:
            reason = "XPath 1.0 has no variables, and there is no way back to this subtree from where it is needed."
            raise OutOfReachError(name if variable.text == "." else variable, reason)
        up = self.ups.get(name)
        path = upward(up or 0) if up == 0 or name != self.record else "current()"
        return self.variables[name]._replace(path=path, start=name, depth=0)

    def inside(self, nodes: NodeSet, name: str) -> "Focus":
        """The focus in a predicate on the nodes, which go by this name there."""
        ups = {}
        if nodes.start is not None and nodes.depth is not None:
            ups[nodes.start] = nodes.depth
            if (start := self.ups.get(nodes.start)) is not None:
                ups |= {outer: up - start + nodes.depth for outer, up in self.ups.items() if up >= start}
        return replace(self, variables={**self.variables, name: nodes}, ups={**ups, name: 0}, has_position=False)

    def assume(self, offenders: str, problem: str, is_sure: bool = True) -> None:
        self.needs.assumptions[Assumption(offenders, problem, is_sure)] = None
