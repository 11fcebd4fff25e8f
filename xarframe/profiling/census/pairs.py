"""Recognises key/value elements, such as `<tag k="colour" v="red"/>`, from the first that are read."""

import re
from collections.abc import Mapping, Sequence
from itertools import permutations

Values = Sequence[str | None]

NEXT = "following-sibling::*[1]"  # the value of a key that stands before it, as in <key>a</key><string>b</string>
NEXT_NAME = f"{NEXT}/local-name(.)"  # or as in <key>a</key><true/>

_KEY = re.compile(r"(.*[@:_-])?(k|n|key|name|property|attribute|param|label)", re.I)
_VALUE = re.compile(r"\.|(.*[@:_-])?(v|val|value|content)", re.I)
_MOST_PARTS = 4
_ENOUGH = 2000


def find_pair(parts: Mapping[str, Values], parents: Sequence[int]) -> tuple[str, str] | None:
    """The steps to the key and to the value. `parts` has each element's attributes, text and children's texts."""
    if any(parts.get(NEXT, ())) and len(parents) >= 1.5 * len({*parents}):
        return (".", NEXT) if "." in parts else None
    parts = {step: values for step, values in parts.items() if not step.startswith(NEXT)}
    if len(parts) > _MOST_PARTS:
        return None
    for key, value in permutations(parts, 2):
        rows = [row for row in zip(parents[:_ENOUGH], parts[key], parts[value], strict=False) if row[1] and row[2]]
        if key == "." or len(rows) < min(len(parents), _ENOUGH) / 2:
            continue
        if _KEY.fullmatch(key) and _VALUE.fullmatch(value):
            return key, value
        if len(parts) == 2 and _behave_as_pairs(rows):
            return key, value
    return None


def _behave_as_pairs(rows: Sequence[tuple[int, str | None, str | None]]) -> bool:
    """A parent has several keys, each once, and every key has values of its own, not all of them numbers."""
    parents, keys, values = (set(column) for column in zip(*rows, strict=True))
    words = {value for value in values if value and any(map(str.isalpha, value))}
    return (
        len(rows) >= 1.5 * len(parents)
        and len(rows) >= 5 * len(keys)
        and all(key and key[0].isalpha() for key in keys)
        and len({row[:2] for row in rows}) >= 0.95 * len(rows)
        and len(words) >= 2
        and len(values) >= 1.5 * len(keys)
        and len({row[1:] for row in rows if row[2] in words}) <= 1.2 * len(words)
    )
