"""What sort of values a path holds, and how a field would read them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from xarframe.profiling.census.model import Leaf
from xarframe.profiling.census.tally import Tally
from xarframe.profiling.draft.amounts import Notation, usual_notation
from xarframe.profiling.draft.paths import name_parts

FEW_NUMBERS = 8  # so many different numbers are categories, not amounts

_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "ref", "idref", "key", "code", "zip", "sku", "ui", "no", "number"}
_ID_WORDS |= {"reference", "identifier", "version"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_YEAR_FIRST = re.compile(r"[12]\d{3}([-/.])[01]\d(\1[0-3]\d([T Z+-].*)?)?")
_YEAR_LAST = re.compile(r"[0-3]\d([-/.])[0-3]\d\1[12]\d{3}([T ].*)?")
_WITH_WEEKDAY = re.compile(r"[A-Z][a-z]{2}, [0-3]?\d [A-Z][a-z]{2} [12]\d{3}( .*)?")
_URL = re.compile(r"[a-z]+://\S+")
_COMMA_THOUSANDS = Notation(before="", after="", group=",", point=".")
_SEPARATORS = (("<", ">"), ("|",), (";",), (",",), (" ",))
_LONGEST_CATEGORY = 60
_LIST_CHARACTERS = 60_000
_MOST_PERIODS = 25


@dataclass(frozen=True)
class ValueKind:
    """`function` is XPath on the value `.`, and `convert` does the same to the sample."""

    name: str
    why: str = ""
    function: str = ""
    convert: Callable[[str], str] = str
    split: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    suffix: str = ""
    test: str = ""  # a predicate on the value
    guard: str = ""  # a predicate on the function's result

    def guarded(self) -> "ValueKind":
        """For numbers among which there may be text that the census has not seen."""
        return self if self.test else replace(self, guard="[. castable as xs:decimal]")

    def values(self, text: str) -> list[str]:
        return [value for value in _split(self.convert(text), self.split) if value not in self.exclude]


_known_kinds = WeakKeyDictionary[Leaf, ValueKind]()


def words(name: str) -> list[str]:
    """`OwnerUserId` as owner, user and id."""
    return [word.lower() for word in _WORD.findall(name)]


def names_an_id(name: str) -> bool:
    return bool({*words(name)[-1:]} & _ID_WORDS)


def leaf_kind(leaf: Leaf) -> ValueKind:
    if leaf not in _known_kinds:
        _known_kinds[leaf] = kind_of(leaf.tally, name_parts(leaf)[-1])
    return _known_kinds[leaf]


def kind_of(tally: Tally, name: str) -> ValueKind:
    if tally.distinct <= 1:
        return ValueKind("constant")
    sample = Counter(dict(tally.common.most_common(2000)))
    found = _date(sample) or _amount(tally, sample, name) or _number(tally, sample, name)
    if found := found or _address(tally, sample) or _list(sample):
        return found
    if fmean(map(len, sample)) > _LONGEST_CATEGORY:
        return ValueKind("text")
    if tally.distinct > 0.9 * tally.count:
        return ValueKind("text" if fmean(value.count(" ") for value in sample) >= 2 else "id")
    return ValueKind("category")


def _date(sample: Counter[str]) -> ValueKind | None:
    for pattern in (_YEAR_FIRST, _YEAR_LAST):
        dates = Counter({value: count for value, count in sample.items() if pattern.fullmatch(value)})
        if dates.total() >= 0.9 * sample.total():
            return _period(dates, 0 if pattern is _YEAR_FIRST else 6)
    if all(map(_WITH_WEEKDAY.fullmatch, sample)):
        periods = (("year", 4), ("month", 3), ("day", 2))
        return _dividing(sample, [_token("date", f"the {name} of a date", " ", at, name) for name, at in periods])
    return None


def _address(tally: Tally, sample: Counter[str]) -> ValueKind | None:
    """Addresses that all differ may still lie on a few hosts, or in a few folders."""
    if tally.distinct > 0.9 * tally.count and all(map(_URL.fullmatch, sample)):
        parts = [_token("url", f"the {name} of a URL", "/", at, name) for name, at in (("host", 3), ("folder", 4))]
        kind = _dividing(sample, parts)
        return kind if 1 < len({*map(kind.convert, sample)}) <= len(sample) / 5 else None
    return None


def _token(name: str, why: str, separator: str, position: int, suffix: str) -> ValueKind:
    function = f'tokenize(., "{separator}")[{position}]'
    return ValueKind(
        name, why, function, lambda text: "".join(text.split(separator)[position - 1 :][:1]), suffix=suffix
    )


def _dividing(sample: Counter[str], kinds: list[ValueKind]) -> ValueKind:
    """The first that does not give nearly all values the same item, or else the last."""
    for kind in kinds:
        counts = Counter[str]()
        for value, count in sample.items():
            counts[kind.convert(value)] += count
        if max(counts.values()) <= 0.8 * counts.total():
            break
    return kind


def _period(dates: Counter[str], year_at: int) -> ValueKind:
    """The longest period that does not hold nearly all the dates."""
    if len({date[year_at : year_at + 4] for date in dates}) > _MOST_PERIODS:
        function = f'concat(substring(., {year_at + 1}, 3), "0s")'
        return ValueKind(
            "date", "the decade of a date", function, lambda date: f"{date[year_at:][:3]}0s", suffix="decade"
        )
    periods = {"year": (year_at, 4), "month": (0, 7), "day": (0, 10)}
    if year_at and any(int(date[3:5]) > 12 for date in dates):
        periods["month"] = (0, 2)
    elif year_at:
        periods["month"] = (3, 7)
    if all(date[13:14] == ":" for date in dates):
        periods["hour"] = (11, 2)
    return _dividing(dates, [_part_of_a_date(period, *place) for period, place in periods.items()])


def _part_of_a_date(period: str, start: int, length: int) -> ValueKind:
    function = f"substring(., {start + 1}, {length})"
    return ValueKind("date", f"the {period} of a date", function, lambda date: date[start:][:length], suffix=period)


def _number(tally: Tally, sample: Counter[str], name: str) -> ValueKind | None:
    if tally.strays is None or tally.distinct - len(tally.strays) <= min(FEW_NUMBERS, max(tally.count - 1, 3)):
        return None
    numbers = [value for value in sample if value not in tally.strays]
    if not numbers or sum(sample[value] for value in numbers) < sample.total() / 2:
        return None
    if names_an_id(name) or (all(map(str.isdecimal, numbers)) and _are_labels(numbers, tally)):
        return ValueKind("id" if tally.distinct > 0.9 * tally.count else "code")
    strays = sorted(tally.strays)
    with_comma = [number for number in numbers if "," in number]
    if not with_comma and (not tally.has_comma or tally.is_exact):
        return ValueKind("number", "a number", exclude=tuple(strays))
    if _are_sorted_lists(with_comma, sample):
        return ValueKind("list", "a packed list", split=(",",))
    point = "" if with_comma and all(map(_COMMA_THOUSANDS.convert, with_comma)) else "."
    return ValueKind(
        "number",
        f"a number with {'a decimal comma' if point else 'commas between thousands'}",
        f'translate(., ",", "{point}")',
        lambda text: text.replace(",", point),
        exclude=tuple(stray.replace(",", point) for stray in strays),
    )


def _are_sorted_lists(with_comma: list[str], sample: Counter[str]) -> bool:
    """`7,8` and `9,10` are no decimals if the parts always rise and mostly also stand alone. Halves, as `2,5`, are."""
    pairs = [number.split(",") for number in with_comma]
    rise = all(low.isdecimal() and high.isdecimal() and int(low) < int(high) for low, high in pairs)
    alone = sum(low in sample and high in sample for low, high in pairs)
    return rise and len({high for _, high in pairs}) > 1 and alone >= len(pairs) / 2


def _amount(tally: Tally, sample: Counter[str], name: str) -> ValueKind | None:
    """Numbers with a unit or grouped thousands, or among more stray texts than could be listed."""
    if tally.strays is not None:  # the rest are plain numbers, but the largest may be among the strays: 1,234.50
        with_digits = Counter(stray for stray in tally.strays if any(map(str.isdigit, stray)))
        if not with_digits:
            return None
        sample = Counter({value: count for value, count in sample.items() if value not in tally.strays}) + with_digits
    if names_an_id(name) or not (notation := usual_notation(sample)):
        return None
    if tally.strays is not None and not any(map(notation.convert, tally.strays)):
        return None
    numbers = [*filter(None, map(notation.convert, sample))]
    is_bare = all(number in sample for number in numbers)
    if len(numbers) <= FEW_NUMBERS or (all(map(str.isdecimal, numbers)) and _are_labels(numbers, tally)):
        return None
    if is_bare:
        return ValueKind("number", "a number").guarded()
    example = next(value for value in sample if notation.convert(value) not in ("", value))
    test = f'[matches(., "{notation.pattern}")]'
    return ValueKind("number", f"a number written like {example}", notation.function, notation.convert, test=test)


def _are_labels(numbers: list[str], tally: Tally) -> bool:
    """Whole numbers that measure nothing: with leading zeros, counting up, or long and repeated or of one length."""
    lengths = [len(number) for number in numbers]
    span = max(map(int, numbers)) - min(map(int, numbers))
    return (
        any(number[0] == "0" and len(number) > 2 for number in numbers)
        or (tally.is_unique and span < 1.2 * tally.count)
        or (
            fmean(lengths) >= 6.5
            and tally.distinct < 0.2 * tally.count
            and not all(number[-1] == "0" for number in numbers)
        )
        or (min(lengths) >= 6 and fmean(lengths) >= 7.5 and bool(np.std(lengths) < 0.6))
    )


def _list(values: Counter[str]) -> ValueKind | None:
    """A list's entries come back in other combinations, and never twice in one value."""
    most = int(_LIST_CHARACTERS / fmean(map(len, values)))
    sample = list(values)[:most]
    for separators in _SEPARATORS:
        if sum(separators[0] in value for value in sample) < 0.2 * len(sample):
            continue
        lists = [_split(value, separators) for value in sample]
        sizes, entries = [len(row) for row in lists], {entry for row in lists for entry in row}
        is_spaced = separators == (" ",)
        if (
            entries
            and sum(sizes) >= (5 if is_spaced else 1.6) * len(entries)
            and np.std(sizes) >= (0.7 if is_spaced else 0.2)
            and sum(len({*row}) for row in lists) >= 0.99 * sum(sizes)
            and sum(value.endswith((".", "?", "!")) for value in sample) < 0.2 * len(sample)
            and fmean(map(len, entries)) < 30
        ):
            return ValueKind("list", "a packed list", split=separators)
    return None


def _split(text: str, separators: tuple[str, ...]) -> list[str]:
    for other in separators[1:]:
        text = text.replace(other, separators[0])
    return [*filter(None, map(str.strip, text.split(separators[0]) if separators else [text]))]
