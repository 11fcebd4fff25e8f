"""Functions on text."""

import re
import unicodedata
from typing import Any

from xarframe.errors import quoted
from xarframe.expressions.collations import collation_key
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import text_of
from xarframe.expressions.library.calls import function

function("string-length", "string?")(lambda text: len(text or ""))


def words(text: str | None) -> list[str]:
    """Only these four characters are white space in XML."""
    return re.findall("[^ \t\r\n]+", text or "")


@function("normalize-space", "string?")
def _normalize_space(text: str | None) -> str:
    return " ".join(words(text))


@function("string-join", "anyAtomicType*", "string")
def _string_join(atoms: list[Any], separator: str = "") -> str:
    return separator.join(map(text_of, atoms))


@function("translate", "string?", "string", "string")
def _translate(text: str | None, old: str, new: str) -> str:
    """Of a character that `old` repeats, the first counts."""
    return (text or "").translate({ord(old[n]): new[n : n + 1] for n in reversed(range(len(old)))})


@function("normalize-unicode", "string?", "string")
def _normalize_unicode(text: str | None, written: str = "NFC") -> str:
    form: Any = written.strip().upper()
    if form not in ("", "NFC", "NFD", "NFKC", "NFKD"):
        raise EvaluationError(f"the normalization form {quoted(written)} is not available")
    return unicodedata.normalize(form, text or "") if form else text or ""


@function("compare", "string!", "string!", "string")
def _compare(one: str, other: str, collation: str | None = None) -> int:
    left, right = map(collation_key(collation), (one, other))
    return (left > right) - (left < right)


@function("contains-token", "string*", "string", "string")
def _contains_token(texts: list[str], token: str, collation: str | None = None) -> bool:
    key = collation_key(collation)
    return any(key(token.strip(" \t\r\n")) in words(key(text)) for text in texts)
