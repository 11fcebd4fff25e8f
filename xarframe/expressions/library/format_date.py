"""format-date, format-time and format-dateTime, in English and the Gregorian calendar."""

import re
from dataclasses import dataclass, replace

from xarframe.errors import quoted
from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.format_integer import Digits, bad_picture, is_digit_pattern, numbered, require_english
from xarframe.expressions.library.times import Moment, calendar_day, day_number, zone_text

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_SHORT_WEEKDAYS = ["Mon", "Tues", "Weds", "Thurs", "Fri", "Sat", "Sun"]
_MILITARY_ZONES = "YXWVUTSRQPONZABCDEFGHIKLM"  # from -12 to +12
_COMPONENTS = {"date": "YMDdFWwEZzC", "time": "HhPmsfZzC", "dateTime": "YMDdFWwEHhPmsfZzC"}
_DEFAULT_TOKENS = {"F": "Nn", "P": "n", "m": "01", "s": "01", "Z": "01:01", "z": "01:01"}
_USUAL_PLACES = 6
_NAME_CASES = {"N": str.upper, "n": str.lower, "Nn": str.title}
_MARKER = re.compile(r"(.)(.*?)(?:(?<=..)([atco]))?(?:,(\*|[0-9]+)(?:-(\*|[0-9]+))?)?")


@dataclass(frozen=True)
class _Marker:
    """What stands between [ and ] in a picture."""

    component: str
    token: str
    modifier: str
    least: int | None
    most: int | None

    @staticmethod
    def of(written: str) -> "_Marker":
        if not (match := _MARKER.fullmatch("".join(written.split()))) or ("," in written and not match[4]):
            raise bad_picture(f"[{written}]")
        least, most = (int(width) if width and width != "*" else None for width in match.group(4, 5))
        if least == 0 or (most is not None and most < (least or 1)):
            raise bad_picture(f"[{written}]")
        return _Marker(match[1], match[2] or _DEFAULT_TOKENS.get(match[1], "1"), match[3] or "", least, most)

    def text(self, moment: Moment) -> str:
        if self.component not in _COMPONENTS[moment.type]:
            raise EvaluationError(f"an xs:{moment.type} has no component [{self.component}]")
        if self.component in "Zz":
            return self._zone(moment.zone)
        if self.component == "f":
            return self._fraction(format(moment.clock, "f").partition(".")[2])
        number, name = _component(moment, self.component)
        if self.component in "CE":
            return name
        if name and (self.token in _NAME_CASES or number is None):
            return _NAME_CASES.get(self.token, str.lower)(self._shortened(name)).ljust(self.least or 0)
        assert number is not None
        return self._number(number)

    def _shortened(self, name: str) -> str:
        if self.most and self.most < len(name):
            name = _SHORT_WEEKDAYS[_WEEKDAYS.index(name)] if self.component == "F" else name.replace(".", "")
        return name[: self.most]

    def _number(self, number: int) -> str:
        token = _DEFAULT_TOKENS.get(self.component, "1") if self.token in _NAME_CASES else self.token
        digits = Digits.of(token) if is_digit_pattern(token) else None
        if self.component == "Y" and (kept := self.most or (digits and digits.most > 1 and digits.most)):
            number %= 10**kept
        text = numbered(number, token, self.modifier == "o")
        if not digits:
            return text.ljust(self.least or 0)
        padded = replace(digits, least=max(digits.least, self.least or 0)).text(str(number))
        return padded + text[-2:] * (self.modifier == "o")

    def _fraction(self, places: str) -> str:
        """Its pattern is an integer's, read from the right."""
        digits = Digits.of(self.token[::-1] if is_digit_pattern(self.token) else "1")
        least = max(digits.least, self.least or 0)
        most = (
            max(self.most, digits.most) if self.most else max(_USUAL_PLACES if digits.most == 1 else digits.most, least)
        )
        return replace(digits, least=least).text(places[:most].rstrip("0")[::-1])[::-1]

    def _zone(self, zone: int | None) -> str:
        if zone is None:
            return "J" if self.token == "Z" else ""
        hours, minutes = divmod(abs(zone), 60)
        if self.token == "Z" and not minutes and hours <= 12:
            return _MILITARY_ZONES[zone // 60 + 12]
        if self.token in _NAME_CASES:
            raise EvaluationError(f"the names of time zones, as in [{self.component}{self.token}], are not available")
        if self.modifier == "t" and not zone:
            return "Z"
        digits = Digits.of(self.token if is_digit_pattern(self.token) else "01:01")
        if digits.separators or digits.most > 2:
            text = digits.text(f"{hours}{minutes:02}")
        else:
            text = digits.text(str(hours)) + (":" + replace(digits, least=2).text(str(minutes))) * bool(minutes)
        return "GMT" * (self.component == "z") + zone_text(zone)[0] + text


def _component(moment: Moment, letter: str) -> tuple[int | None, str]:
    """Its number and its name, of which it may lack one."""
    (year, month, day), (hour, minute, second) = moment.date, moment.time
    weekday = (moment.days - 1) % 7
    thursday = moment.days - weekday + 3  # a week belongs to the year and the month that its Thursday is in
    week_year, _, day_of_thursday = calendar_day(thursday)
    numbers = {
        "Y": abs(year),
        "M": month,
        "D": day,
        "d": moment.days - day_number(year, 1, 1) + 1,
        "F": weekday + 1,
        "W": (thursday - day_number(week_year, 1, 1)) // 7 + 1,
        "w": (max(day_of_thursday, day - weekday + 3) - 1) // 7 + 1,  # as in Saxon, a month keeps its last days
        "H": hour,
        "h": (hour - 1) % 12 + 1,
        "m": minute,
        "s": int(second),
    }
    names = {
        "M": _MONTHS[month - 1],
        "F": _WEEKDAYS[weekday],
        "P": "a.m." if hour < 12 else "p.m.",
        "E": "AD" if year > 0 else "BC",
        "C": "Gregorian",
    }
    return numbers.get(letter), names.get(letter, "")


def _format(
    moment: Moment, picture: str, language: str | None = None, calendar: str | None = None, place: str | None = None
) -> str:
    require_english(language)
    if calendar not in (None, "AD", "ISO") or place:
        raise EvaluationError(f"the calendar or place {quoted(place or str(calendar))} is not available")

    def written(found: re.Match[str]) -> str:
        if found[0] in ("[", "]"):
            raise bad_picture(picture)
        return found[0][0] if found[1] is None else _Marker.of(found[1]).text(moment)

    return re.sub(r"\[\[|\]\]|\[([^\[\]]*)\]|[\[\]]", written, picture)


for _type in _COMPONENTS:
    function(f"format-{_type}", f"{_type}!", "string", "string?")(_format)
