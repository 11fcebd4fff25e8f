"""Functions on text."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import text_of
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.comparing import collation_key
from xarframe.expressions.library.sequences import positions

function("string-length", "string?")(lambda text: len(text or ""))
function("upper-case", "string?")(lambda text: (text or "").upper())
function("lower-case", "string?")(lambda text: (text or "").lower())


def words(text: str | None) -> list[str]:
    """Only these four characters are white space in XML."""
    return re.findall("[^ \t\r\n]+", text or "")


@function("normalize-space", "string?")
def _normalize_space(text: str | None) -> str:
    return " ".join(words(text))


@function("string", "anyAtomicType?")
@function("concat", "anyAtomicType?")
@function("||", "anyAtomicType?")
def _concat(*atoms: Any) -> str:
    return "".join(text_of(atom) for atom in atoms if atom is not None)


@function("string-join", "anyAtomicType*", "string")
def _string_join(atoms: list[Any], separator: str = "") -> str:
    return separator.join(map(text_of, atoms))


@function("substring", "string?", "double", "double")
def _substring(text: str | None, start: float, length: float | None = None) -> str:
    return text[positions(start, length, len(text))] if text else ""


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


def _search(test: Callable[[str, str], Any], text: str | None, sought: str | None, collation: str | None = None) -> Any:
    return test(*map(collation_key(collation), (text or "", sought or "")))


for _name, _test in {"contains": str.__contains__, "starts-with": str.startswith, "ends-with": str.endswith}.items():
    function(_name, "string?", "string?", "string")(partial(_search, _test))


@function("substring-before", "string?", "string?", "string")
def _substring_before(text: str | None, sought: str | None, collation: str | None = None) -> str:
    return (text or "")[: max(_search(str.find, text, sought, collation), 0)]


@function("substring-after", "string?", "string?", "string")
def _substring_after(text: str | None, sought: str | None, collation: str | None = None) -> str:
    place = _search(str.find, text, sought, collation)
    return "" if place < 0 else (text or "")[place + len(sought or "") :]
