"""How the schema reads values, and its checks that a document has none that XPath 1.0 would misread."""

from collections.abc import Iterator
from typing import NamedTuple

from xarframe.writers.queries.schematron.focus import Needs
from xarframe.writers.queries.schematron.values import VALUE_KEY
from xarframe.writers.queries.schematron.xpath import NIL, OWN_TEXT, having, literal

_MOST_JOINED = 8
_IS_CONTAINER = f"* and not({OWN_TEXT})"
_TOUCHES_NEXT = (
    "normalize-space() and following-sibling::node()[self::text() or self::*[normalize-space()]][1][self::*]"
)
_HAS_TOUCHING_CHILDREN = f"{_IS_CONTAINER} and *[{_TOUCHES_NEXT}]"
_HAS_PADDED_MARKUP = f"{OWN_TEXT} and *[{_IS_CONTAINER} and string() != normalize-space()]"
_ACCENTS = [(0x300, 0x36F), (0x1161, 0x1175), (0x11A8, 0x11C2), (0x2126, 0x2126), (0x212A, 0x212B), (0x3099, 0x309A)]


class Key(NamedTuple):
    name: str
    match: str
    use: str


class Check(NamedTuple):
    """The rules are surely misapplied to the offenders, or only maybe."""

    offenders: str
    problem: str
    is_sure: bool = True


def value_keys(needs: Needs) -> list[Key]:
    """A key that finds an element by its identity and its value. It joins the values of a few children by spaces."""
    if not needs.read_by_key:
        return []
    is_joined = f"{_IS_CONTAINER} and not(*[{_MOST_JOINED + 1}])"
    children = ", ' ', ".join(f"*[{number}][not({NIL})]" for number in range(1, _MOST_JOINED + 1))
    is_read = " or ".join(dict.fromkeys(needs.read_by_key.values()))
    return [
        Key(
            VALUE_KEY,
            f"*[({is_read}) and not({NIL}) and {test}]",
            f"concat(generate-id(), '=', normalize-space({text}))",
        )
        for test, text in ((f"not({is_joined})", ""), (is_joined, f"concat({children})"))
    ]


def checks(needs: Needs) -> Iterator[Check]:
    problem = "has child elements whose text XPath 1.0 cannot put together as xarframe does"
    for path in {**needs.read_as_text, **needs.read_by_key}:
        touching = "descendant-or-self::*" if path in needs.read_as_text else f"(.//* | self::*[*[{_MOST_JOINED + 1}]])"
        nil = (
            ".//*"
            if path in needs.read_as_text
            else f"(*/descendant::* | self::*[{OWN_TEXT} or *[{_MOST_JOINED + 1}]]/*)"
        )
        misread = f"{touching}[{_HAS_TOUCHING_CHILDREN}] or descendant-or-self::*[{_HAS_PADDED_MARKUP}] or {nil}[{NIL} and string()]"
        yield Check(having(path, f"* and ({misread})"), problem)
    yield from (Check(*assumption) for assumption in needs.assumptions)
    doubts = {
        "accents": (
            "".join(chr(code) for low, high in _ACCENTS for code in range(low, high + 1)),
            "may not be in Unicode NFC",
        ),
        "irregular": ("".join(sorted(needs.irregular_letters)), "has a letter that becomes several in the other case"),
    }
    for name, (letters, doubt) in doubts.items():
        for path in needs.read if letters else ():
            needs.lets[name] = literal(letters)
            yield Check(having(path, f"translate(., ${name}, '') != ."), doubt, is_sure=False)
