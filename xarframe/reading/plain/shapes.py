"""The elements that lxml has accepted so far: where they stand, and which attributes they have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from xml.parsers import expat

from xarframe.reading.selections import NotFastError

_DEEPEST, _MOST_NAMES = 40, 2000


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
    tags: list[tuple[str, ...]] = field(default_factory=list)  # each order of attributes that was seen
    children: dict[tuple[object, ...], "Shape"] = field(default_factory=dict)

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.name) if self.parent else ()

    def all(self) -> list["Shape"]:
        return [self, *(shape for child in self.children.values() for shape in child.all())]

    def attributes(self) -> list[str]:
        return list(dict.fromkeys(name for tag in self.tags for name in tag))

    def specimen(self) -> str:
        """XML with one element for each shape. An attribute has its name as its value."""
        values = {name: name for name in self.attributes()} | dict(self.declarations)
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in values.items())
        return f"<{self.name}{attributes}>{''.join(own.specimen() for own in self.children.values())}</{self.name}>"


class Shapes:
    """The children of `document` are the roots. `instructions` are the names of processing instructions."""

    def __init__(self, may_be_meant: Callable[[str], bool]) -> None:
        self.document = Shape()
        self.instructions: set[str] = set()
        self._may_be_meant = may_be_meant
        self._holders: dict[tuple[object, ...], Shape] = {}
        self._names = 0

    def learn(self, data: bytes) -> None:
        """Add what a sound piece holds. Expat reads it, because lxml does not tell how a tag is written."""
        holders = [self.document]

        def enter(name: str, attributes: dict[str, str]) -> None:
            declarations = [own for own in attributes.items() if own[0].startswith("xmlns")] if attributes else ()
            key = (holders[-1], name, *attributes, *declarations)
            if key not in self._holders:
                self._holders[key] = self._add(holders[-1], name, tuple(attributes), tuple(declarations))
            holders.append(self._holders[key])

        parser = expat.ParserCreate("utf-8")
        parser.specified_attributes = True
        parser.StartElementHandler, parser.EndElementHandler = enter, lambda _name: holders.pop()
        parser.ProcessingInstructionHandler = lambda name, _text: self.instructions.add(name)
        try:
            parser.Parse(data, True)
        except expat.ExpatError:  # it knows fewer letters than lxml
            raise NotFastError from None

    def _add(self, holder: Shape, name: str, tag: tuple[str, ...], declarations: tuple[tuple[str, str], ...]) -> Shape:
        """Returns the shape that holds the element's children."""
        key = (name, declarations, may_be_nil := any(attribute.endswith(":nil") for attribute in tag))
        shape = holder.children.get(key)
        self._names += len({*tag}.difference(shape.attributes() if shape else ())) + 1
        if self._names > _MOST_NAMES or len(holder.path) > _DEEPEST:
            raise NotFastError
        if not shape:
            is_loose = not (holder is self.document or declarations or name in holder.path or self._may_be_meant(name))
            shape = holder.children[key] = Shape(name, holder, declarations, may_be_nil, is_loose)
        shape.tags.append(tag)
        return holder if shape.is_loose else shape
