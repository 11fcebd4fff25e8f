"""Repairs what XML forbids but programs write, where it has only one sensible reading.

Only a piece that the parser has refused comes here. No tag is added or dropped, and every line stays where it was.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from xarframe.errors import BadFileError, Note, Place, counted
from xarframe.parsing.markup import UNPARSED

SURROGATES = "a character written as surrogates"
CONTROL = "a control character"
HTML_ENTITY = "an entity of HTML"
LATE_DECLARATION = "an XML declaration that does not come first"
UNDECLARED_PREFIX = "an undeclared prefix"
BROKEN_DTD = "a broken DTD"
ANOTHER_ROOT = "a further document in the same file"

UNDECLARED = "urn:xarframe:undeclared:"  # and the prefix: the namespace of one that nothing declares

_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])
_NUMBER = rb"&\#(?:x0*([0-9A-Fa-f]{1,6})|0*([0-9]{1,7}));"
_FLAW = rb"[%b]|\xef\xbf[\xbe\xbf]" % re.escape(_CONTROLS)
_SUSPECT = rb"%b|%b(?:%b)?|&(?!(?:amp|lt|gt|quot|apos);)(\w+);" % (
    UNPARSED,
    _NUMBER,
    rb"&\#(?:x0*([Dd][C-Fc-f][0-9A-Fa-f]{2})|0*(5[67][0-9]{3}));",
)
_REPLACEMENT = 0xFFFD


class Count(NamedTuple):
    first_line: int
    times: int


Flaws = dict[str, Count]  # what was repaired in one piece, by kind


@dataclass(frozen=True)
class Repair:
    """A `kind` of flaw, such as "a control character", that was read past `count` times in a file, first on `line`."""

    file: str
    line: int
    kind: str
    count: int

    @property
    def is_malformed(self) -> bool:
        """Whether a document itself is at fault. Those that only share a file are not."""
        return self.kind != ANOTHER_ROOT


class RepairTally:
    """Lists one repair for each file and kind, in the order of the files and their lines."""

    def __init__(self, repairs: Iterable[Repair] = ()) -> None:
        self._files: dict[str, Flaws] = {}
        self.add(repairs)

    def add(self, repairs: Iterable[Repair]) -> None:
        for repair in repairs:
            add_flaw(self._files.setdefault(repair.file, {}), repair.kind, repair.line, repair.count)

    def __iter__(self) -> Iterator[Repair]:
        for file, flaws in self._files.items():
            for line, kind, times in sorted((line, kind, times) for kind, (line, times) in flaws.items()):
                yield Repair(file, line, kind, times)


def add_flaw(flaws: Flaws, kind: str, line: int, times: int = 1) -> None:
    earlier = flaws.get(kind, Count(line, 0))
    flaws[kind] = Count(min(earlier.first_line, line), earlier.times + times)


def repair_warning(repairs: Sequence[Repair]) -> Note:
    counts = Counter[str]()
    for repair in repairs:
        counts[repair.kind] += repair.count
    kinds = ", ".join(f"{kind} ({count:,})" if len(counts) > 1 else kind for kind, count in counts.items())
    files, first = len({repair.file for repair in repairs}), Place(repairs[0].file, repairs[0].line)
    return Note.warning(
        f"read past {counted(counts.total(), 'flaw')} in the XML of {counted(files, 'file')}, first at {first}: "
        f"{kinds}. --strict refuses such files."
    )


def refusal(repair: Repair) -> BadFileError:
    hint = "Without --strict this is read, with a warning."
    return BadFileError(f"not well-formed XML 1.0: {repair.kind}", Place(repair.file, repair.line), hint)


def with_sound_characters(data: bytes, own: int, line: int, defined: set[str]) -> tuple[bytes, Flaws]:
    """`data` starts on `line`. Flaws before `own` were counted with an earlier piece. `defined` are the DTD's names."""
    flaws = Flaws()
    tail = len(data.rstrip(_CONTROLS + b" \t\r\n"))
    position, current = own, line

    def note(kind: str, match: re.Match[bytes], text: bytes) -> bytes:
        nonlocal position, current
        if match.start() >= own:
            position, current = match.start(), current + data.count(b"\n", position, match.start())
            add_flaw(flaws, kind, current)
        return text

    def repaired(match: re.Match[bytes]) -> bytes:
        if match[0].startswith(b"<"):  # here a reference is plain text
            inside = _patterns()[1].finditer(data, *match.span())
            return _patterns()[1].sub(lambda _: repaired(next(inside)), match[0])
        if not match[0].startswith(b"&"):
            stand_in = chr(_stand_in(ord(match[0].decode()))).encode()
            return note(CONTROL, match, stand_in if match.start() < tail else b"")
        if match[5]:
            text = None if match[5].decode() in defined else _html_entities().get(f"{match[5].decode()};")
            return note(HTML_ENTITY, match, _references(map(ord, text))) if text else match[0]
        first, second = (int(match[n], 16) if match[n] else int(match[n + 1] or -1) for n in (1, 3))
        if 0xD800 <= first < 0xDC00 <= second < 0xE000:
            return note(SURROGATES, match, _references([0x10000 + (first - 0xD800 << 10) + second - 0xDC00]))
        codes = [first, second] if second >= 0 else [first]
        for code in (code for code in codes if _stand_in(code) != code):
            note(SURROGATES if 0xD800 <= code < 0xE000 else CONTROL, match, b"")
        return _references(map(_stand_in, codes)) if any(_stand_in(code) != code for code in codes) else match[0]

    return _patterns()[0].sub(repaired, data), flaws


def _stand_in(code: int) -> int:
    """A control character becomes its picture, as ␛, so that values that differ by one stay apart."""
    if code in (11, 12):  # the line and page breaks of word processors
        return ord(" ")
    if code < 32 and code in _CONTROLS:
        return ord("␀") + code
    return _REPLACEMENT if 0xD800 <= code < 0xE000 or code in (0xFFFE, 0xFFFF) else code


def _references(codes: Iterable[int]) -> bytes:
    return b"".join(b"&#%d;" % code for code in codes)


@cache
def _patterns() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    # The first signs alone let the search skip ahead.
    firsts = rb"(?=[<&\xef%b])" % re.escape(_CONTROLS)
    return re.compile(rb"%b(?:%b|%b)" % (firsts, _SUSPECT, _FLAW), re.DOTALL), re.compile(_FLAW)


def _html_entities() -> dict[str, str]:
    from html.entities import html5

    return html5
