"""The parts of dates, times and durations, and time zones."""

from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.calls import function
from xarframe.expressions.library.times import FARTHEST_ZONE, Duration, Moment

OWN_DATE_TIME = "own-dateTime"
_PARTS = ("year", "month", "day", "hours", "minutes", "seconds")
_UTC = Duration("dayTimeDuration")


def _part_of_moment(index: int, moment: Moment) -> Any:
    return (*moment.date, *moment.time)[index]


def _part_of_duration(index: int, duration: Duration) -> Any:
    return duration.sign * duration.parts[index]


def _zone_of(moment: Moment) -> Duration | None:
    return None if moment.zone is None else replace(_UTC, seconds=Decimal(moment.zone * 60))


def _adjusted(moment: Moment, offset: Duration | None = _UTC) -> Moment:
    if offset is None:
        return replace(moment, zone=None)
    if offset.seconds % 60 or abs(offset.seconds) > FARTHEST_ZONE * 60:
        raise EvaluationError(f"{offset} is not a time zone")
    if moment.zone is not None:
        moment = moment.shifted(offset.seconds - moment.zone * 60)
    return replace(moment, zone=int(offset.seconds) // 60)


@function("dateTime", "date!", "time!")
def _combined(date: Moment, time: Moment) -> Moment:
    zones = {date.zone, time.zone} - {None}
    if len(zones) > 1:
        raise EvaluationError(f"{date} and {time} are in different time zones")
    return Moment("dateTime", date.days, time.clock, min(zones, default=None, key=str))


@function(OWN_DATE_TIME, "item!")
def _from_elementpath(moment: Any) -> Moment:
    return Moment.parse("dateTime", moment.astimezone(moment.tzinfo).isoformat())


for _type, _indexes in {"dateTime": range(6), "date": range(3), "time": range(3, 6)}.items():
    function(f"timezone-from-{_type}", f"{_type}!")(_zone_of)
    function(f"adjust-{_type}-to-timezone", f"{_type}!", "dayTimeDuration?")(_adjusted)
    for _index in _indexes:
        function(f"{_PARTS[_index]}-from-{_type}", f"{_type}!")(partial(_part_of_moment, _index))
for _index, _part in enumerate(_PARTS):
    function(f"{_part.removesuffix('s')}s-from-duration", "duration!")(partial(_part_of_duration, _index))
