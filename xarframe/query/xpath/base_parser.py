"""elementpath's parser, mended. It allows one parser class in a module."""

import re
from collections.abc import MutableMapping
from typing import Any

from elementpath.tdop import SPECIAL_SYMBOLS
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import ProxyToken

from xarframe.query.xpath.functions import PLUGIN_FUNCTION
from xarframe.query.xpath.syntax import NAME, NAME_CHARACTER

_CALL = re.compile(r"\s*[(#]")
_LITERAL = r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[Ee][+-]?[0-9]+)?"""
_NAME_BEYOND_ASCII = rf"(?:[A-Za-z_][A-Za-z0-9_.\-]*)?(?=[^\x00-\x7f]){NAME_CHARACTER}"


class BaseParser(XPath31Parser):
    name_pattern = re.compile(NAME)

    @classmethod
    def create_tokenizer(cls, symbol_table: MutableMapping[str, Any]) -> re.Pattern[str]:
        """Names are XML's. elementpath's are Python's words, which end at a vowel mark."""
        tokens = {symbol: token for symbol, token in symbol_table.items() if symbol not in SPECIAL_SYMBOLS}
        plain = sorted((symbol for symbol, token in tokens.items() if token.pattern is None), key=len, reverse=True)
        symbols = [
            rf"(?<![$?@]){PLUGIN_FUNCTION}(?=\s*\()",
            *(re.escape(symbol) + r"(?![\w.\-])" * bool(cls.name_pattern.match(symbol)) for symbol in plain),
            *sorted({token.pattern for token in tokens.values()} - {None}),
        ]
        return re.compile(rf"({_LITERAL})|(?!{_NAME_BEYOND_ASCII})({'|'.join(symbols)})|({NAME})|(\S)|\s+")

    def advance(self, *symbols: str, message: str | None = None) -> Any:
        """elementpath takes `log` in `log:entry` for a function, and so each name that `math`, `map` or `array` has."""
        token = super().advance(*symbols, message=message)
        end = self.next_match.end() if self.next_match else 0
        if isinstance(self.next_token, ProxyToken) and not _CALL.match(self.source, end):
            self.next_token = self.next_token.as_name()
        return token

    @classmethod
    def override(cls, symbol: str, **methods: Any) -> None:
        """Replaces methods of a token, for this parser and those that are derived from it later."""
        token_class = cls.symbol_table[symbol]
        cls.symbol_table[symbol] = type(token_class.__name__, (token_class,), methods)


def _read_loop(token: Any) -> Any:
    """elementpath refuses `for $x in $x`, where the second $x is another variable."""
    parser = token.parser
    if parser.next_token.symbol != "$":
        return token.as_name()
    while not len(token) or parser.next_token.symbol == ",":
        if len(token):
            parser.advance()
        parser.next_token.expected("$")
        token.append(parser.expression(5))
        parser.advance("in")
        token.append(parser.expression(5))
    parser.advance("return" if token.symbol == "for" else "satisfies")
    token.append(parser.expression(5))
    return token


for _keyword in ("for", "some", "every"):
    BaseParser.override(_keyword, nud=_read_loop)
