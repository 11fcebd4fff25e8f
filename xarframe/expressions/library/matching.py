"""matches, replace, tokenize and analyze-string."""

import re
from collections.abc import Iterator
from typing import Any

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.regexes import compiled, parent_groups
from xarframe.expressions.library.strings import words
from xarframe.expressions.nodes import computed_element, computed_node


def _never_empty(pattern: str, flags: str) -> re.Pattern[str]:
    if (regex := compiled(pattern, flags)).match(""):
        raise EvaluationError(f"the regular expression {quoted(pattern)} matches an empty text")
    return regex


def _pieces(regex: re.Pattern[str], text: str) -> Iterator[str | re.Match[str]]:
    """The matches, and the texts before, between and after them."""
    end = 0
    for match in regex.finditer(text):
        yield from (text[end : match.start()], match)
        end = match.end()
    yield text[end:]


@function("matches", "string?", "string", "string")
def _matches(text: str | None, pattern: str, flags: str = "") -> bool:
    return compiled(pattern, flags).search(text or "") is not None


@function("tokenize", "string?", "string", "string")
def _tokenize(text: str | None, pattern: str | None = None, flags: str = "") -> list[str]:
    if pattern is None or not text:
        return words(text)
    return [piece for piece in _pieces(_never_empty(pattern, flags), text) if isinstance(piece, str)]


@function("replace", "string?", "string", "string", "string")
def _replace(text: str | None, pattern: str, replacement: str, flags: str = "") -> str:
    regex = _never_empty(pattern, flags)

    def translated(found: re.Match[str]) -> str:
        if found[0] in ("\\", "$"):
            raise EvaluationError(rf"in the replacement {quoted(replacement)}, write \\ for \ and \$ for $")
        if not (digits := found[1]):
            return "$" if found[0] == r"\$" else found[0]
        size = len(digits)
        while size > 1 and int(digits[:size]) > regex.groups:
            size -= 1
        return (rf"\g<{int(digits[:size])}>" if int(digits[:size]) <= regex.groups else "") + digits[size:]

    if "q" in flags:
        return regex.sub(lambda _: replacement, text or "")
    return regex.sub(re.sub(r"\\[\\$]?|\$([0-9]*)", translated, replacement), text or "")


@function("analyze-string", "string?", "string", "string")
def _analyze_string(text: str | None, pattern: str, flags: str = "") -> Any:
    regex = _never_empty(pattern, flags)
    parents = parent_groups(regex)

    def contents(match: re.Match[str], group: int) -> Iterator[Any]:
        place, end = match.span(group)
        for inner in sorted((inner for inner in parents if parents[inner] == group), key=match.span):
            if place <= match.start(inner) and match.end(inner) <= end:
                yield match.string[place : match.start(inner)]
                yield computed_element("group", *contents(match, inner), nr=str(inner))
                place = match.end(inner)
        yield match.string[place:end]

    parts = [
        computed_element("non-match", piece)
        if isinstance(piece, str)
        else computed_element("match", *contents(piece, 0))
        for piece in filter(None, _pieces(regex, text or ""))
    ]
    return computed_node(computed_element("analyze-string-result", *parts))
