"""format-integer, in English. format-date and its kin write their numbers with it too."""

import re
from dataclasses import dataclass

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.calls import function

_ROMAN = dict(
    zip(
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_UNITS = [
    "Zero",
    "One",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten",
    "Eleven",
    "Twelve",
    "Thirteen",
    "Fourteen",
    "Fifteen",
    "Sixteen",
    "Seventeen",
    "Eighteen",
    "Nineteen",
]
_TENS = ["Twenty", "Thirty", "Forty", "Fifty", "Sixty", "Seventy", "Eighty", "Ninety"]
_POWERS = {"Billion": 10**9, "Million": 10**6, "Thousand": 1000, "Hundred": 100}
_ORDINAL_ENDINGS = {"One": "First", "Two": "Second", "Three": "Third", "ve": "fth", "Eight": "Eighth", "Nine": "Ninth"}
_ORDINAL_ENDINGS |= {"y": "ieth", "": "th"}


def bad_picture(picture: str) -> EvaluationError:
    return EvaluationError(f"{quoted(picture)} is not a valid picture")


def require_english(language: str | None) -> None:
    if language and language.lower().partition("-")[0] != "en":
        raise EvaluationError(f"the language {quoted(language)} is not available, only English")


@dataclass(frozen=True)
class Digits:
    """A pattern such as #,##0. `separators` go by the number of digits to their right."""

    zero: int
    least: int
    most: int
    separators: dict[int, str]

    @staticmethod
    def of(pattern: str) -> "Digits":
        zeros = {ord(sign) - int(sign) for sign in pattern if sign.isdecimal()}
        shape = "".join(
            "0" if sign.isdecimal() else sign if sign == "#" else "x" if sign.isalnum() else "," for sign in pattern
        )
        if len(zeros) != 1 or not re.fullmatch("(#,?)*0(,?0)*", shape):
            raise bad_picture(pattern)
        separators = {len(shape[n:].replace(",", "")): pattern[n] for n, sign in enumerate(shape) if sign == ","}
        return Digits(zeros.pop(), shape.count("0"), len(shape) - len(separators), separators)

    def text(self, digits: str) -> str:
        digits, separators = digits.zfill(self.least), self.separators
        step = min(separators, default=0)
        if step and separators == dict.fromkeys(range(step, self.most, step), separators[step]):
            separators = dict.fromkeys(range(step, len(digits), step), separators[step])
        return "".join(
            separators.get(len(digits) - n, "") * (n > 0) + chr(self.zero + int(digit))
            for n, digit in enumerate(digits)
        )


def is_digit_pattern(token: str) -> bool:
    return any(sign.isdecimal() for sign in token)


def numbered(number: int, token: str, is_ordinal: bool) -> str:
    """A number that is not negative."""
    if token in ("w", "W", "Ww"):
        text = _in_words(number)
        if is_ordinal:
            ending = next(ending for ending in _ORDINAL_ENDINGS if text.endswith(ending))
            text = text.removesuffix(ending) + _ORDINAL_ENDINGS[ending]
        return text.lower() if token == "w" else text.upper() if token == "W" else text
    if token in ("a", "A") and number:
        return _in_letters(number, token)
    if token in ("i", "I") and 0 < number < 10_000:
        return _in_roman(number) if token == "i" else _in_roman(number).upper()
    if not is_digit_pattern(token) and not token.isascii():
        raise EvaluationError(f"the numbering {quoted(token)} is not available; there are 1, a, A, i, I, w, W and Ww")
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return Digits.of(token if is_digit_pattern(token) else "1").text(str(number)) + suffix * is_ordinal


def _in_letters(number: int, first: str) -> str:
    rest, letter = divmod(number - 1, 26)
    return (_in_letters(rest, first) if rest else "") + chr(ord(first) + letter)


def _in_roman(number: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        count, number = divmod(number, worth)
        text += letters * count
    return text


def _in_words(number: int) -> str:
    for name, power in _POWERS.items():
        if number >= power:
            count, rest = divmod(number, power)
            return f"{_in_words(count)} {name}" + (f" {'and ' * (rest < 100)}{_in_words(rest)}" if rest else "")
    if number < len(_UNITS):
        return _UNITS[number]
    return _TENS[number // 10 - 2] + (f"-{_UNITS[number % 10]}" if number % 10 else "")


@function("format-integer", "integer?", "string", "string?")
def _format_integer(number: int | None, picture: str, language: str | None = None) -> str:
    require_english(language)
    token, _, modifier = picture.rpartition(";") if ";" in picture else (picture, "", "")
    if not token or not re.fullmatch(r"([co](\(.+\))?)?[at]?", modifier):
        raise bad_picture(picture)
    return "" if number is None else "-" * (number < 0) + numbered(abs(number), token, modifier.startswith("o"))
