"""A file's bytes on their way into pieces."""

import re
from collections.abc import Iterator

import numpy as np
import stringzilla
from xxhash import xxh3_64

from xarframe.parsing.markup import ASIDE
from xarframe.parsing.tags import bytes_per_node, empty_spans, next_start_tag

_SAMPLE_BYTES, _BYTES_PER_DENSE_NODE, _SPARSEST = 8192, 16, 4
_TAG_NAME = re.compile(rb"<([^\s/>]*)")
_END_TAG = re.compile(rb"[^>]*+>?")
_AFTER_ROOT = re.compile(rb"(?:[\0- ]++|%b)*+" % ASIDE, re.DOTALL)
_LONGEST_OPENING = len(b"<?xml ")


class Stream:
    """The bytes from the last cut on, which is on `line`, and the start tags that are open where the search stands."""

    def __init__(self, head: bytes, chunks: Iterator[bytes], line: int = 1) -> None:
        self.open_tags: list[bytes] = []
        self.buffer, self.position, self.line = head, 0, line
        self.offset = 0  # how many bytes have gone into pieces, or were left out
        self.checksum = xxh3_64()
        self.spans = empty_spans()
        self.is_exhausted = False  # the buffer holds all that is left
        self._chunks, self._start = chunks, 0
        self._passed: list[bytes | memoryview] = []  # what earlier buffers hold of the piece
        self._passed_bytes = 0

    @property
    def ended(self) -> bool:
        return self.is_exhausted and self.position == len(self.buffer)

    def open_names(self) -> list[bytes]:
        return [match[1] for tag in self.open_tags if (match := _TAG_NAME.match(tag))]

    def pending(self) -> int:
        return self._passed_bytes + len(self.buffer) - self._start

    def sparseness(self) -> int:
        """How many times fewer nodes than usual lie ahead. Long text makes a small tree, so its pieces can grow."""
        sample = memoryview(self.buffer)[self._start : self._start + _SAMPLE_BYTES]
        return max(1, min(bytes_per_node(sample) // _BYTES_PER_DENSE_NODE, _SPARSEST))

    def skip_to(self, position: int) -> None:
        """Leave out all but the line ends of what lies between the last cut and there."""
        self._passed = [b"\n" * self.buffer.count(b"\n", self.position, position)]
        self.offset += position - self.position
        self._start = self.position = position

    def find_start_tag(self, size: int, deepest: int) -> bool:
        """Go to the next place to cut, or to the end of the document, where no tag is open."""
        data = np.frombuffer(self.buffer, np.uint8)
        earliest = self._start + size - self._passed_bytes
        stop = next_start_tag(data, self.position, len(self.open_tags), self.spans, earliest, deepest)
        opened = self.spans[stop.kept : stop.depth].tolist()
        self.open_tags[stop.kept :] = [self.buffer[start:end].replace(b"\n", b" ") for start, end in opened]
        self.position = stop.position
        if stop.found and not stop.depth:
            self._pass(_END_TAG)
            self.end_document(self.position)
        elif not stop.found and self.is_exhausted:
            self.position, self.open_tags = len(self.buffer), []
        return stop.found or self.is_exhausted

    def end_document(self, root_end: int) -> None:
        self.position = root_end
        self._pass(_AFTER_ROOT)

    def look_ahead(self, size: int) -> None:
        if len(self.buffer) - self.position < size and not self.is_exhausted:
            self.read_on(2 * size)

    def read_on(self, size: int = 0) -> None:
        """Only unfinished markup is copied. It is doubled at least, so that a long comment is searched few times."""
        self._pass_on()
        unfinished = self.buffer[self.position :]
        self.buffer = read_on(unfinished, self._chunks, size := max(size, 2 * len(unfinished) + 1))
        self.is_exhausted = len(self.buffer) < size
        self._start = self.position = 0

    def take(self) -> list[bytes | memoryview]:
        self._pass_on()
        self.offset += self._passed_bytes
        body, self._passed, self._passed_bytes = self._passed, [], 0
        for part in body:
            self.checksum.update(part)
            self.line += stringzilla.count(part, b"\n") if part else 0
        return body

    def _pass(self, pattern: re.Pattern[bytes]) -> None:
        """Go past all that a pattern matches, however far that is."""
        while match := pattern.match(self.buffer, self.position):
            if self.is_exhausted or match.end() + _LONGEST_OPENING < len(self.buffer):
                self.position = match.end()
                return
            self.read_on()

    def _pass_on(self) -> None:
        self._passed.append(memoryview(self.buffer)[self._start : self.position])
        self._passed_bytes += self.position - self._start
        self._start = self.position


def read_on(start: bytes, chunks: Iterator[bytes], size: int) -> bytes:
    """`start` and as many chunks as it takes to reach `size`, or all of them."""
    parts, total = [start] if start else [], len(start)
    while total < size and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        total += len(chunk)
    return b"".join(parts)
