"""How the schema reads values, and its checks that a document has none that XPath 1.0 would misread."""

from collections.abc import Iterable, Iterator

from xarframe_queries.schematron.focus import VALUE_KEY, Assumption, Needs
from xarframe_queries.schematron.xpath import NIL, any_of, having, literal

_MOST_JOINED = 8
_OWN_TEXT = "text()[normalize-space()]"
_IS_CONTAINER = f"* and not({_OWN_TEXT})"
_HAS_MANY = f"*[{_MOST_JOINED + 1}]"
_NEXT_TEXT = "following-sibling::node()[self::text() or self::*[normalize-space()]][1]"
_HAS_TOUCHING_CHILDREN = f"{_IS_CONTAINER} and *[normalize-space() and {_NEXT_TEXT}[self::*]]"
_HAS_PADDED_MARKUP = f"{_OWN_TEXT} and *[{_IS_CONTAINER} and string() != normalize-space()]"
# Combining accents, Korean jamo, the signs for ohm, kelvin and angstrom, and Japanese voicing marks.
_ACCENTS = [(0x300, 0x36F), (0x1161, 0x1175), (0x11A8, 0x11C2), (0x2126, 0x2126), (0x212A, 0x212B), (0x3099, 0x309A)]


def value_keys(needs: Needs) -> Iterator[tuple[str, str, str]]:
    """A key that finds an element by its identity and its value. It joins the values of a few children by spaces."""
    is_joined = f"{_IS_CONTAINER} and not({_HAS_MANY})"
    children = ", ' ', ".join(f"*[{number}]" for number in range(1, _MOST_JOINED + 1))
    for test, text in ((f"not({is_joined})", ""), (is_joined, f"concat({children})")) if needs.read_by_key else ():
        match = f"*[{any_of(*needs.read_by_key.values())} and not({NIL}) and {test}]"
        yield VALUE_KEY, match, f"concat(generate-id(), '=', normalize-space({text}))"


def checks(needs: Needs) -> Iterator[Assumption]:
    """`needs.lets` gets what they mention."""
    for paths, unjoined in (
        (needs.read_as_text, "descendant-or-self::*"),
        (needs.read_by_key, f"(.//* | self::*[{_HAS_MANY}])"),
    ):
        misread = any_of(
            f"{unjoined}[{_HAS_TOUCHING_CHILDREN}]",
            f"descendant-or-self::*[{_HAS_PADDED_MARKUP}]",
            f".//*[{NIL} and string()]",
        )
        if paths:
            yield Assumption(_among(paths, f"* and {misread}"), "has children whose text XPath 1.0 cannot put together")
    yield from needs.assumptions
    accents = "".join(chr(code) for low, high in _ACCENTS for code in range(low, high + 1))
    for name, letters, problem in (
        ("accents", accents, "may not be in Unicode NFC"),
        ("irregular", "".join(sorted(needs.irregular_letters)), "has a letter that is several in the other case"),
    ):
        if letters and needs.read:
            needs.lets[name] = literal(letters)
            yield Assumption(_among(needs.read, f"translate(., ${name}, '') != ."), problem, is_sure=False)


def _among(paths: Iterable[str], test: str) -> str:
    """Each path is tested by itself, as libxml2 takes quadratic time for a union of many nodes."""
    return " | ".join(having(path, test) for path in paths)
