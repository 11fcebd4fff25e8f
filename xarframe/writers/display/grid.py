"""Lays out a table in text. Rich's tables take a millisecond a row, too long for a whole result."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

_GAP = "  "
_NARROWEST_TEXT, _LONGEST_WORD = 16, 40
_WORD = re.compile(r"[^ =./:(_-]*[ =./:(_-]+|.+")
_WIDEST_PADDING = 120  # one very long cell does not push all other rows apart


class GridColumn(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool


def grid_lines(columns: Sequence[GridColumn], width: int | None) -> Iterator[str]:
    """With a `width`, text is folded to fit. Without one, each row is one line."""
    widths = [min(_WIDEST_PADDING, max(map(cell_len, [column.heading, *column.cells]))) for column in columns]
    narrowest = {index: _narrowest(column) for index, column in enumerate(columns) if width and not column.is_number}
    while width and sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        if not (wide := [index for index, least in narrowest.items() if widths[index] > least]):
            break
        widths[max(wide, key=widths.__getitem__)] -= 1

    def lines(cells: Sequence[str]) -> Iterator[str]:
        folded = (
            _folded(cell, cell_width) if width else [cell] for cell, cell_width in zip(cells, widths, strict=True)
        )
        for parts in zip_longest(*folded, fillvalue=""):
            yield _GAP.join(map(_padded, parts, widths, (column.is_number for column in columns))).rstrip()

    yield from lines([column.heading for column in columns])
    yield "─" * (sum(widths) + len(_GAP) * (len(widths) - 1))
    for row in zip(*(column.cells for column in columns), strict=True):
        yield from lines(row)


def _narrowest(column: GridColumn) -> int:
    lengths = (cell_len(word.rstrip()) for cell in [column.heading, *column.cells] for word in _WORD.findall(cell))
    return max([_NARROWEST_TEXT, *(length for length in lengths if length <= _LONGEST_WORD)])


def _folded(text: str, width: int) -> list[str]:
    """It breaks at spaces, else after punctuation, and within a word only if that is longer than any name."""
    if cell_len(text) <= width:
        return [text]
    lines = [""]
    for name in re.findall(r"[^ ]+ *", text):
        for word in [name] if cell_len(name.rstrip()) <= width else _WORD.findall(name):
            if cell_len(lines[-1] + word.rstrip()) <= width:
                lines[-1] += word
            else:
                lines += chop_cells(word.rstrip(), width)
                lines[-1] += word[len(word.rstrip()) :]
    return [line.rstrip() for line in lines if line]


def _padded(text: str, width: int, on_the_left: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if on_the_left else text + padding
