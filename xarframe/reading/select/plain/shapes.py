"""The elements that lxml has accepted so far: where they stand, and which attributes they have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from itertools import pairwise
from xml.parsers import expat

from xarframe.expressions.failures import NotFastError

_DEEPEST, _MOST_TAGS = 40, 24
# The pattern's automaton has about a state for each byte of a tag, and more where attributes can be left out.
# With many more states, RE2 would be slower than lxml.
_MOST_STATES, _STATES_PER_TEXT = 16_000, 10


def is_declaration(attribute: str) -> bool:
    return attribute.partition(":")[0] == "xmlns"


def is_nil(attribute: str) -> bool:
    """Whatever its prefix stands for."""
    return attribute.endswith(":nil")


@dataclass(eq=False)
class Shape:
    """The elements on one path that have the same name, declare the same namespaces, and may all be nil or none.

    An element is loose if the spec cannot mean it. Its children count as its parent's, so that parts of no interest
    make few shapes however they nest. It never has the name of a shape around it, whose end would then be unclear.
    """

    name: str = ""
    parent: "Shape | None" = None
    declarations: tuple[tuple[str, str], ...] = ()
    may_be_nil: bool = False
    is_loose: bool = False
    attributes: dict[str, set[str]] = field(default_factory=dict)  # each with those that have stood just before it
    tags: list[tuple[str, ...]] = field(default_factory=list)  # the first lists of attributes that were seen
    children: dict[tuple[object, ...], "Shape"] = field(default_factory=dict)

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.name) if self.parent else ()

    def all(self) -> list["Shape"]:
        return [self, *(shape for child in self.children.values() for shape in child.all())]

    def sample_document(self) -> str:
        """XML with one element for each shape. An attribute has its name as its value."""
        values = {name: name for name in self.attributes} | dict(self.declarations)
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in values.items())
        children = "".join(child.sample_document() for child in self.children.values())
        return f"<{self.name}{attributes}>{children}</{self.name}>"


class Shapes:
    """The children of `document` are the roots. `instructions` are the names of processing instructions.

    Shapes only grow. When they pass the limit, the last may be half made, so from then on all learning fails.
    """

    def __init__(self, may_be_meant: Callable[[str], bool]) -> None:
        self.document = Shape()
        self.instructions: set[str] = set()
        self.states = 0
        self._may_be_meant = may_be_meant

    def learn(self, data: bytes) -> None:
        """Add what a sound piece holds. Expat reads it, because lxml does not tell how a tag is written."""
        self._require_room()
        holders, known = [self.document], dict[tuple[object, ...], Shape]()

        def enter(name: str, attributes: dict[str, str]) -> None:
            declarations = [pair for pair in attributes.items() if is_declaration(pair[0])] if attributes else ()
            key = (holders[-1], name, *attributes, *declarations)
            if key not in known:
                known[key] = self._add(holders[-1], name, tuple(attributes), tuple(declarations))
            holders.append(known[key])

        parser = expat.ParserCreate("utf-8")
        parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = enter, lambda _name: holders.pop()
        parser.ProcessingInstructionHandler = self._add_instruction
        try:
            parser.Parse(data, True)
        except expat.ExpatError:  # it knows fewer letters than lxml
            raise NotFastError from None

    def _add(self, holder: Shape, name: str, tag: tuple[str, ...], declarations: tuple[tuple[str, str], ...]) -> Shape:
        """Returns the shape that holds the element's children."""
        key = (name, declarations, may_be_nil := any(map(is_nil, tag)))
        if not (shape := holder.children.get(key)):
            if len(holder.path) > _DEEPEST:
                raise NotFastError
            self._grow(2 * len(name.rpartition(":")[2]) + sum(len(uri) for _, uri in declarations))
            is_loose = not (holder is self.document or declarations or name in holder.path or self._may_be_meant(name))
            shape = holder.children[key] = Shape(name, holder, declarations, may_be_nil, is_loose)
        for earlier, attribute in pairwise(["", *tag]):
            if attribute not in shape.attributes:
                self._grow(len(attribute) + len(shape.attributes))
            shape.attributes.setdefault(attribute, set()).add(earlier)
        if len(shape.tags) < _MOST_TAGS and tag not in shape.tags:
            shape.tags.append(tag)
        return holder if shape.is_loose else shape

    def _add_instruction(self, name: str, _text: str) -> None:
        if name not in self.instructions:
            self._grow(len(name) * len(self.document.all()))
            self.instructions.add(name)

    def _grow(self, states: int) -> None:
        self.states += states + _STATES_PER_TEXT
        self._require_room()

    def _require_room(self) -> None:
        if self.states > _MOST_STATES:
            raise NotFastError
