"""What is known of a stream of values of any length, in bounded memory."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.texts import clean

LONGEST = 1000  # a longer value is known by its start
BYTES_PER_VALUE = 100  # what Python needs to keep one, besides its characters

_MOST_STRAYS = 10
_HASHES = 4096
_HASH_RANGE = 1 << 32
_MIXER = 2654435761
_UNTIDY = ("\n", "\t", "\r", "  ", " \0", "\0 ")
_NO_NUMBER = re.compile(
    r"\0(?![+-]?(?:[0-9]{1,30}(?:[.,][0-9]{0,30})?|[.,][0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?\0)([^\0]+)"
)


@dataclass
class Tally:
    """`common` counts every value until `is_exact` falls, and the most frequent ones after that.

    `strays` are all the values that are no numbers, or None if they are many. `hashes` are the lowest
    of the values' hashes: a sample in which two tallies keep the same values.
    """

    count: int = 0
    characters: int = 0
    common: Counter[str] = field(default_factory=Counter)
    is_exact: bool = True
    strays: set[str] | None = field(default_factory=set)
    has_comma: bool = False
    hashes: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @staticmethod
    def merged(tallies: Iterable["Tally"]) -> "Tally":
        whole = Tally()
        for part in tallies:
            whole.count += part.count
            whole.characters += part.characters
            whole.common.update(part.common)
            whole.is_exact &= part.is_exact
            whole.has_comma |= part.has_comma
            whole._add_strays(part.strays)
            whole._add_hashes(part.hashes)
        return whole

    @property
    def distinct(self) -> int:
        """An estimate, unless `is_exact`."""
        if self.is_exact or len(self.hashes) < _HASHES:
            return max(len(self.common), len(self.hashes))
        return min(self.count, (_HASHES - 1) * _HASH_RANGE // int(self.hashes[-1]))

    @property
    def is_unique(self) -> bool:
        return self.distinct >= self.count * (1 if self.is_exact else 0.93)

    @property
    def mean_length(self) -> float:
        return self.characters / max(self.count, 1)

    def share_in(self, other: "Tally") -> float:
        """The share of the distinct values that the other has too."""
        own = self.hashes[self.hashes <= other.hashes[-1]] if len(other.hashes) == _HASHES else self.hashes
        return float(np.isin(own, other.hashes).mean()) if len(own) else 0

    def add(self, values: Sequence[str | None], room: int) -> None:
        """Count the values that are not empty, and keep about `room` bytes of them."""
        counts, joined = _cleaned(values)
        if not (count := counts.total()):
            return
        self.count += count
        self.characters += count * (len(joined) - len(counts) - 1) // len(counts)
        if self.strays is not None:
            self._add_strays({match[1] for match in islice(_NO_NUMBER.finditer(joined), _MOST_STRAYS + 1)})
            self.has_comma |= "," in joined
        hashes = np.fromiter(map(zlib.crc32, map(str.encode, counts)), np.uint32, len(counts))
        self._add_hashes(((hashes ^ (hashes >> 15)) * np.uint32(_MIXER)).astype(np.int64))
        self._add_counts(counts, room // (BYTES_PER_VALUE + int(self.mean_length)) + 1)

    def _add_counts(self, counts: Counter[str], most: int) -> None:
        common = self.common
        if self.is_exact:
            common.update(counts)
        else:
            common.update({value: count for value, count in counts.items() if count > 1 or value in common})
        if len(common) > most:
            self.common, self.is_exact = Counter(dict(common.most_common(most // 2 + 1))), False

    def _add_strays(self, strays: set[str] | None) -> None:
        known = None if strays is None or self.strays is None else self.strays | strays
        is_few = known is not None and len(known) <= _MOST_STRAYS and all(len(text) < LONGEST for text in known)
        self.strays = known if is_few else None

    def _add_hashes(self, hashes: Ints) -> None:
        if len(self.hashes) == _HASHES:
            hashes = hashes[hashes < self.hashes[-1]]
        if len(hashes):
            merged = np.sort(np.concatenate([self.hashes, hashes]))
            self.hashes = merged[np.diff(merged, prepend=-1) != 0][:_HASHES].copy()


def _cleaned(values: Sequence[str | None]) -> tuple[Counter[str], str]:
    """The counts of the values as a spec sees them, and those values between NULs, which XML never holds."""
    counts = Counter(filter(None, values))
    if max(map(len, counts), default=0) <= LONGEST:
        joined = "\0".join(["", *counts, ""])
        if not any(sign in joined for sign in _UNTIDY) and unicodedata.is_normalized("NFC", joined):
            return counts, joined
    tidy: Counter[str] = Counter()
    for value, count in counts.items():
        tidy[shortened(value)] += count
    del tidy[""]
    return tidy, "\0".join(["", *tidy, ""])


def shortened(value: str) -> str:
    """The value as a spec sees it, or its start if it is very long."""
    value = value.strip(" \t\r\n")
    return value[:LONGEST] if len(value) >= LONGEST else clean(value)
