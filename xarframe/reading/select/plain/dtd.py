"""What a DTD changes for the plain selector. xml2arrow never sees it, and so knows no entities and no defaults."""

import re
from collections import Counter
from collections.abc import Sequence

import stringzilla

from xarframe.expressions.failures import NotFastError
from xarframe.parsing.doctype import Doctype
from xarframe.reading.select.plain.paths import names_meant
from xarframe.reading.select.plain.shapes import is_declaration, is_nil
from xarframe.reading.select.scan import PathNode

_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(\w+);")
# libxml2 may refuse a piece that its DTD makes grow by more than this, with a surcharge for each entity or default.
_SURE_GROWTH, _SURCHARGE = 1_000_000, 20


class Dtd:
    """`entities` are those that can be written out. If one of the defaults `matters`, only lxml gives the answer."""

    def __init__(self, doctype: Doctype, path_nodes: Sequence[PathNode]) -> None:
        is_meant = names_meant(path_nodes, ["attribute"])
        self.matters = any(is_meant(name) or is_declaration(name) or is_nil(name) for _, name, _ in doctype.defaults)
        # No longer than their names, so that a piece cannot swell. As references, they are safe in any place.
        self.entities = {
            name.encode(): b"".join(b"&#%d;" % ord(character) for character in text)
            for name, text in doctype.entities
            if 0 < len(text) <= len(name) and not {*"<>&"} & {*text}
        }
        per_tag = Counter[str]()
        for element, name, value in doctype.defaults:
            per_tag[element] += _SURCHARGE + len(f"{name}{value}".encode())
        per_entity = (_SURCHARGE + len(references) for references in self.entities.values())
        self._growth = {b"<": max(per_tag.values(), default=0), b"&": max(per_entity, default=0)}

    def may_swell(self, data: bytes) -> bool:
        """Whether lxml might refuse the piece for what the DTD adds to it."""
        return sum(most * stringzilla.count(data, sign) for sign, most in self._growth.items() if most) > _SURE_GROWTH

    def without_entities(self, data: bytes) -> bytes:
        try:
            return _ENTITY.sub(lambda match: self.entities[match[1]], data) if self.entities else data
        except KeyError:
            raise NotFastError from None
