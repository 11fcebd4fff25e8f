"""What a language cannot express is refused, with the names of the construct and of all that it is part of."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from xarframe.plugin import quoted
from xarframe.plugin.exporting import Expr

_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class InexpressibleError(Exception):
    def __init__(self, construct: str | Expr, reason: str) -> None:
        super().__init__(construct, reason)
        self.names = [construct if isinstance(construct, str) else construct.text or "an expression"]
        self.reason = reason


@contextmanager
def part_of(name: str) -> Iterator[None]:
    try:
        yield
    except InexpressibleError as error:
        if name not in error.names:
            error.names.append(name)
        raise


def xml_text(text: str) -> str:
    if _NOT_XML.search(text):
        raise InexpressibleError(f"the text {quoted(text)}", "XML does not allow one of its characters.")
    return text
