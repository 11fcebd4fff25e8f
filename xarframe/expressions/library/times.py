"""Dates, times and durations, in exact seconds. A value without a time zone is compared as if it were in UTC."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from elementpath.datatypes import AnyAtomicType

from xarframe.columns.decimals import number_text

DAY = 86_400
FARTHEST_ZONE = 14 * 60
_LONGEST = 1 << 63
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097  # the calendar repeats, so `date` serves for any year


_LAYOUTS = {
    "dateTime": "{year}-{month}-{day}T{time}",
    "date": "{year}-{month}-{day}",
    "time": "{time}",
    "gYearMonth": "{year}-{month}",
    "gYear": "{year}",
    "gMonthDay": "--{month}-{day}",
    "gMonth": "--{month}",
    "gDay": "---{day}",
}
_PARTS = {
    "year": "(?P<year>-?(?:[1-9][0-9]{4,8}|[0-9]{4}))",
    "month": "(?P<month>[0-9]{2})",
    "day": "(?P<day>[0-9]{2})",
    "time": r"(?P<hour>[01][0-9]|2[0-3]|24(?=:00:00(?!\.0*[1-9]))):(?P<minute>[0-5][0-9]):"
    r"(?P<second>[0-5][0-9](?:\.[0-9]{1,9})?)(?:(?<=\.[0-9]{9})[0-9]+)?",  # digits beyond nanoseconds are dropped
}
_ZONE = "(?P<zone>Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00))?"
_PATTERNS = {type_: layout.format(**_PARTS) + _ZONE for type_, layout in _LAYOUTS.items()}
_MONTHS = "(?:(?P<years>[0-9]+)Y)?(?:(?P<months>[0-9]+)M)?"
_DAYS = (
    "(?:(?P<days>[0-9]+)D)?(?:T(?=.)(?:(?P<hours>[0-9]+)H)?(?:(?P<minutes>[0-9]+)M)?"
    r"(?:(?P<seconds>[0-9]+(?:\.[0-9]{1,9})?)[0-9]*S)?)?"
)
_DURATIONS = {"duration": _MONTHS + _DAYS, "yearMonthDuration": _MONTHS, "dayTimeDuration": _DAYS}
MOMENT_TYPES, DURATION_TYPES = tuple(_LAYOUTS), tuple(_DURATIONS)


def day_number(year: int, month: int, day: int) -> int:
    """1 January of the year 1, a Monday, is day 1."""
    cycles, rest = divmod(year - 1, _CYCLE_YEARS)
    return cycles * _CYCLE_DAYS + date(rest + 1, month, day).toordinal()


def calendar_day(number: int) -> tuple[int, int, int]:
    cycles, rest = divmod(number - 1, _CYCLE_DAYS)
    day = date.fromordinal(rest + 1)
    return day.year + cycles * _CYCLE_YEARS, day.month, day.day


def zone_text(zone: int) -> str:
    return f"{'-' if zone < 0 else '+'}{abs(zone) // 60:02}:{abs(zone) % 60:02}"


@AnyAtomicType.register
@dataclass(frozen=True, eq=False)
class Moment:
    """`clock` is the seconds into the day, and `zone` the minutes east of Greenwich."""

    type: str
    days: int
    clock: Decimal
    zone: int | None

    @staticmethod
    def of(type_: str, year: int, month: int, day: int, clock: Decimal, zone: int | None) -> "Moment":
        """The parts that the type lacks are the same in all its values, and lie in a leap year."""
        layout = _LAYOUTS[type_]
        days = day_number(
            year if "year" in layout else 1972, month if "month" in layout else 1, day if "day" in layout else 1
        )
        return Moment(type_, days, clock if "time" in layout else Decimal(0), zone)

    @staticmethod
    def parse(type_: str, text: str) -> "Moment":
        if not (match := re.fullmatch(_PATTERNS[type_], text)):
            raise ValueError(text)
        parts, zone = match.groupdict(), None
        if sign := (written := parts["zone"] or "")[:1]:
            zone = 0 if sign == "Z" else int(written[:3]) * 60 + int(sign + written[4:])
        year, month, day, hour, minute = (
            int(parts.get(name, 0)) for name in ["year", "month", "day", "hour", "minute"]
        )
        clock = hour * 3600 + minute * 60 + Decimal(parts.get("second", 0))
        moment = Moment.of(type_, year, month, day, clock, zone)
        return moment.shifted(Decimal(0)) if hour == 24 else moment

    @cached_property
    def date(self) -> tuple[int, int, int]:
        return calendar_day(self.days)

    @property
    def time(self) -> tuple[int, int, Decimal]:
        return int(self.clock) // 3600, int(self.clock) // 60 % 60, self.clock % 60

    @property
    def instant(self) -> Decimal:
        return self.days * DAY + self.clock - (self.zone or 0) * 60

    def cast(self, type_: str) -> "Moment":
        return Moment.of(type_, *self.date, self.clock, self.zone)

    def shifted(self, seconds: Decimal) -> "Moment":
        clock = self.clock + seconds
        days = clock.__floor__() // DAY
        return Moment.of(self.type, *calendar_day(self.days + days), clock - days * DAY, self.zone)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moment) and (self.type, self.instant) == (other.type, other.instant)

    def __hash__(self) -> int:
        return hash(self.instant)

    def __str__(self) -> str:
        (year, month, day), (hour, minute, second) = self.date, self.time
        text = _LAYOUTS[self.type].format(
            year=f"{'-' * (year < 0)}{abs(year):04}",
            month=f"{month:02}",
            day=f"{day:02}",
            time=f"{hour:02}:{minute:02}:{'0' * (second < 10)}{number_text(second)}",
        )
        return text + ("" if self.zone is None else zone_text(self.zone) if self.zone else "Z")


@AnyAtomicType.register
@dataclass(frozen=True, eq=False)
class Duration:
    type: str
    months: int = 0
    seconds: Decimal = Decimal(0)

    def __post_init__(self) -> None:
        if abs(self.months) + abs(self.seconds) >= _LONGEST:
            raise OverflowError("this duration is too long")

    @staticmethod
    def parse(type_: str, text: str) -> "Duration":
        if not (match := re.fullmatch(f"-?P(?=.){_DURATIONS[type_]}", text)):
            raise ValueError(text)
        sign, parts = -1 if text[0] == "-" else 1, match.groupdict("0")
        years, months, days, hours, minutes = (
            int(parts.get(n, 0)) for n in ["years", "months", "days", "hours", "minutes"]
        )
        seconds = days * DAY + hours * 3600 + minutes * 60 + Decimal(parts.get("seconds", 0))
        return Duration(type_, sign * (years * 12 + months), sign * seconds)

    @property
    def sign(self) -> int:
        return -1 if self.months < 0 or self.seconds < 0 else 1

    @property
    def parts(self) -> tuple[int, int, int, int, int, Decimal]:
        """From years to seconds, without the sign."""
        whole = int(abs(self.seconds))
        return *divmod(abs(self.months), 12), whole // DAY, whole // 3600 % 24, whole // 60 % 60, abs(self.seconds) % 60

    def cast(self, type_: str) -> "Duration":
        return Duration(
            type_, self.months * (type_ != "dayTimeDuration"), self.seconds * (type_ != "yearMonthDuration")
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Duration) and (self.months, self.seconds) == (other.months, other.seconds)

    def __hash__(self) -> int:
        return hash((self.months, self.seconds))

    def __str__(self) -> str:
        amounts = [*map(Decimal, self.parts[:5]), self.parts[5]]
        parts = [number_text(n) + unit if n else "" for n, unit in zip(amounts, "YMDHMS", strict=True)]
        text = "".join(parts[:3]) + "T" * any(parts[3:]) + "".join(parts[3:])
        return "-" * (self.sign < 0) + "P" + (text or ("0M" if self.type == "yearMonthDuration" else "T0S"))
