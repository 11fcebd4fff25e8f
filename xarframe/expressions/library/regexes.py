"""Translates XPath's regular expressions into Python's, whose escapes, anchors and flags mean other things.

A set of characters is an integer with one bit for each code point.
"""

import re
import sys
from functools import cache, lru_cache

from elementpath.regex import unicode_block, unicode_category

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.query.xpath.syntax import NAME, NAME_CHARACTER

_ALL = (1 << sys.maxunicode + 1) - 1
_CASED_BELOW = 0x1F000
_SINGLE_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"} | {sign: sign for sign in r"\|.?*+(){}-[]^$"}
_QUANTIFIER = re.compile(r"(?:[?*+]|\{[0-9]+(?:,[0-9]*)?\})\??")
_SPACE_OUTSIDE_CLASSES = re.compile(r"(\[(?:\\.|[^\]\\])*\]+)|(\\?)[ \t\r\n]+|(\\.)", re.DOTALL)


@lru_cache(maxsize=256)
def compiled(pattern: str, flags: str) -> re.Pattern[str]:
    if {*flags} - {*"smixq"}:
        raise EvaluationError(f"{quoted(flags)} are not flags of a regular expression, which are s, m, i, x and q")
    try:
        return re.compile(_Translator(pattern, flags).whole())
    except (ValueError, LookupError, OverflowError, re.error):
        raise EvaluationError(f"{quoted(pattern)} is not a regular expression of XPath") from None


def parent_groups(regex: re.Pattern[str]) -> dict[int, int]:
    """For each group, the one that holds it, or 0."""
    parents: dict[int, int] = {}
    open_groups = [0]
    for found in re.finditer(r"\(\?\([0-9]+\)|\(\??|\)", regex.pattern):
        if found[0] == "(":
            parents[len(parents) + 1] = open_groups[-1]
        if found[0] == ")":
            open_groups.pop()
        else:
            open_groups.append(len(parents) if found[0] == "(" else open_groups[-1])
    return parents


class _Translator:
    def __init__(self, pattern: str, flags: str) -> None:
        if "x" in flags and "q" not in flags:
            pattern = _SPACE_OUTSIDE_CLASSES.sub(r"\1\2\3", pattern)
        self._rest, self._flags = pattern, flags
        self._groups, self._closed = 0, set[int]()

    def whole(self) -> str:
        if "q" in self._flags:
            return "".join(map(self._character, self._rest))
        translated = self._branches()
        if self._rest:
            raise ValueError
        return translated

    def _takes(self, start: str) -> bool:
        is_there = self._rest.startswith(start)
        self._rest = self._rest.removeprefix(start)
        return is_there

    def _next(self) -> str:
        character, self._rest = self._rest[0], self._rest[1:]
        return character

    def _branches(self) -> str:
        translated = ""
        while self._rest[:1] not in ("", ")"):
            if self._takes("|"):
                translated += "|"
                continue
            translated += self._atom()
            if quantifier := _QUANTIFIER.match(self._rest):
                translated += quantifier[0]
                self._takes(quantifier[0])
        return translated

    def _atom(self) -> str:
        is_by_line = "m" in self._flags
        match sign := self._next():
            case "(":
                return self._group()
            case "[":
                return _written(self._class())
            case ".":
                return "(?s:.)" if "s" in self._flags else r"[^\n\r]"
            case "^":
                return r"(?:\A|(?<=\n)(?!\Z))" if is_by_line else r"(?:\A)"
            case "$":
                return r"(?:(?=\n)|\Z)" if is_by_line else r"(?:\Z)"
            case "\\" if self._rest[0] in "123456789":
                return self._back_reference()
            case "\\" if self._rest[0] in _SINGLE_ESCAPES:
                return self._character(_SINGLE_ESCAPES[self._next()])
            case "\\":
                return _written(self._escaped_set())
        if sign in "?*+{}]":
            raise ValueError
        return self._character(sign)

    def _character(self, character: str) -> str:
        return _written(self._range(character, character)) if "i" in self._flags else _code(ord(character))

    def _group(self) -> str:
        is_captured = not self._takes("?:")
        self._groups += is_captured
        number, inner = self._groups * is_captured, self._branches()
        self._next()
        self._closed.add(number)
        return f"({inner})" if is_captured else f"(?:{inner})"

    def _back_reference(self) -> str:
        """A group that took no part in the match stands for an empty text."""
        number = int(self._next())
        while re.match("[0-9]", self._rest) and number * 10 + int(self._rest[0]) <= self._groups:
            number = number * 10 + int(self._next())
        if number not in self._closed:
            raise ValueError
        return rf"(?{'i' * ('i' in self._flags)}:(?({number})\{number}))"

    def _class(self) -> int:
        is_negated, members, removed = self._takes("^"), self._member(), 0
        while not self._takes("]"):
            if self._takes("-["):
                removed = self._class()
                if self._rest[0] != "]":
                    raise ValueError
            else:
                members |= self._member()
        return (_ALL ^ members if is_negated else members) & ~removed

    def _member(self) -> int:
        if self._rest[0] == "\\" and self._rest[1] not in _SINGLE_ESCAPES:
            self._next()
            return self._escaped_set()
        first = last = self._class_character()
        if re.match(r"-[^\[\]]", self._rest):
            self._next()
            last = self._class_character()
        return self._range(first, last)

    def _class_character(self) -> str:
        if (character := self._next()) in "[]":
            raise ValueError
        return _SINGLE_ESCAPES[self._next()] if character == "\\" else character

    def _range(self, first: str, last: str) -> int:
        if first > last:
            raise ValueError
        members = _span(ord(first), ord(last) + 1)
        for variants in _case_variants() if "i" in self._flags else ():
            if any(first <= variant <= last for variant in variants):
                members |= sum(1 << ord(variant) for variant in variants)
        return members

    def _escaped_set(self) -> int:
        letter = self._next()
        if letter in "pP":
            if not (name := re.match(r"\{([\w-]+)\}", self._rest)):
                raise ValueError
            self._takes(name[0])
            members = _property(name[1])
        else:
            members = _named_set(letter.lower())
        return _ALL ^ members if letter.isupper() else members


def _span(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


@cache
def _property(name: str) -> int:
    members = 0
    for entry in (unicode_block(name[2:]) if name.startswith("Is") else unicode_category(name)).codepoints:
        members |= 1 << entry if isinstance(entry, int) else _span(*entry)
    return members


@cache
def _named_set(letter: str) -> int:
    if letter == "s":
        return sum(1 << ord(space) for space in " \t\r\n")
    if letter == "d":
        return _property("Nd")
    if letter == "w":
        return _ALL ^ (_property("P") | _property("Z") | _property("C"))
    runs = {"i": f"(?:(?={NAME[:-1]}).)+", "c": f"{NAME_CHARACTER}+"}[letter]
    every_character = "".join(map(chr, range(sys.maxunicode + 1)))
    return sum(_span(*run.span()) for run in re.finditer(runs, every_character)) | 1 << ord(":")


@cache
def _case_variants() -> list[set[str]]:
    """The sets of characters that have the same lower case or the same upper case."""
    by_case: dict[str, set[str]] = {}
    for character in map(chr, range(_CASED_BELOW)):
        if character.lower() != character.upper():
            for key in (character.lower(), character.upper()):
                by_case.setdefault(key, set()).add(character)
    return [variants for variants in by_case.values() if len(variants) > 1]


def _code(point: int) -> str:
    return rf"\U{point:08x}"


def _written(members: int) -> str:
    """Python compiles a class of few characters faster, so a set that holds the last code point is negated."""
    is_negated = members >> sys.maxunicode == 1 and members != _ALL
    runs = re.finditer("1+", f"{_ALL ^ members if is_negated else members:b}"[::-1])
    ranges = "".join(f"{_code(run.start())}-{_code(run.end() - 1)}" for run in runs)
    return f"[{'^' * is_negated}{ranges}]" if ranges else "(?:(?!))"
