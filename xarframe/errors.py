"""Errors that are meant for users: each says what is wrong, where, and what to do."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_QUOTE = 80
# A password may hold a slash. In Azure's addresses, the name before @ is a container.
_LOGIN = re.compile(r"(?i)(://)[^\s/:@]*:(?!\d+/)\S*@|(https?://)[^\s/]*@")
_QUERY = re.compile(r"""(://[^\s?]*)\?[^\s/"']*=[^\s"']*""")
_WARNING = "warning: "


@dataclass(frozen=True)
class Place:
    """A spot in a file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    excerpt: str = ""
    width: int = 1

    def narrowed(self, start: int, width: int) -> "Place":
        """A part of this spot, or all of it if the part is not on its line."""
        if start >= self.width + 1 or not self.column:
            return self
        return replace(self, column=self.column + start, width=max(1, min(width, self.width - start)))

    def __str__(self) -> str:
        numbers = [self.line, self.column] if self.line else []
        return ":".join([self.file, *(str(number) for number in numbers if number)])


class Note(str):
    """A message about a run. It is the text that a result saves, in which a warning starts with its level."""

    __slots__ = ()

    @staticmethod
    def warning(message: str) -> "Note":
        return Note(_WARNING + message)

    @property
    def level(self) -> Literal["note", "warning"]:
        return "warning" if self.startswith(_WARNING) else "note"

    @property
    def message(self) -> str:
        return self.removeprefix(_WARNING)


def warnings_in(notes: Iterable[str]) -> list[str]:
    return [note.message for note in map(Note, notes) if note.level == "warning"]


class XarframeError(Exception):
    """The base of all errors that a user can mend."""

    exit_status = 2

    def __init__(self, message: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(message, place, hint)
        self.message = message
        self.place = place
        self.hint = hint

    def __str__(self) -> str:
        place = self.place
        lines = [f"{place}: {self.message}" if place else self.message]
        if place and place.excerpt:
            indent = len(printable(place.excerpt[: place.column - 1]))
            lines += [f"    {place.excerpt}", f"    {' ' * indent}{'^' * place.width}"]
        return "\n".join(printable(without_secrets(line)) for line in lines + self.hint.splitlines())


class SpecError(XarframeError):
    """The spec, an option or the usage is wrong."""


class OptionError(SpecError):
    """A miner's option does not fit the data. The core adds the place where the option was set."""

    def __init__(self, option: str, message: str, hint: str = "") -> None:
        super().__init__(message, None, hint)
        self.args = (option, message, hint)
        self.option = option


class InputError(XarframeError):
    """A document or a saved result cannot be read as asked."""


class BadFileError(InputError):
    """A document cannot be read, whatever is asked of it."""

    def among(self, documents: int) -> "BadFileError":
        """With the advice to skip it, if there are others to read."""
        advice = "\nTo leave out such files and read the others, give --skip-bad-files." * (documents > 1)
        return BadFileError(self.message, self.place, (self.hint + advice).strip())


class PluginError(XarframeError):
    """A plugin failed or broke its contract."""


class LimitError(XarframeError):
    """The work would pass a limit."""

    exit_status = 3


def printable(text: str) -> str:
    """The text with its control characters escaped, so that a terminal shows them."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def without_secrets(text: str) -> str:
    """The text without the login and the query of each URL in it."""
    return _QUERY.sub(r"\1", _LOGIN.sub(r"\1\2", text)) if "://" in text else text


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1\2", url)


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Iterable[str], most: int = 3, cutoff: float = 0.6) -> list[str]:
    """The known words that are most like `word`, whatever their letter case."""
    spellings: dict[str, list[str]] = {}
    for candidate in known:
        spellings.setdefault(candidate.lower(), []).append(candidate)
    matches = difflib.get_close_matches(word.lower(), spellings, most, cutoff)
    return [spelling for match in matches for spelling in spellings[match]][:most]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known word, or else all of them."""
    choices = list(known)
    if matches := nearest(word, choices, most=1):
        return f"Did you mean {quoted(matches[0])}?"
    return f"Choose from: {', '.join(choices)}." if choices else ""
