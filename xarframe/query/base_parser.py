"""elementpath's parser, mended. It allows one parser class in a module."""

import re
from typing import Any

from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import ProxyToken

_CALL = re.compile(r"\s*[(#]")


class BaseParser(XPath31Parser):
    """elementpath takes `log` in `log:entry` for a function, and so each name that `math`, `map` or `array` has."""

    def advance(self, *symbols: str, message: str | None = None) -> Any:
        token = super().advance(*symbols, message=message)
        end = self.next_match.end() if self.next_match else 0
        if isinstance(self.next_token, ProxyToken) and not _CALL.match(self.source, end):
            self.next_token = self.next_token.as_name()
        return token
