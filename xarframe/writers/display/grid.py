"""Lays out a table in text. Rich's tables take a millisecond a row, too long for a whole result."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

_GAP = "  "
_NARROWEST_TEXT = 16
_WIDEST_PADDING = 120  # one very long cell does not push all other rows apart


class GridColumn(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool


def grid_lines(columns: Sequence[GridColumn], width: int | None) -> Iterator[str]:
    """With a `width`, text is folded to fit. Without one, each row is one line."""
    widths = [min(_WIDEST_PADDING, max(map(cell_len, [column.heading, *column.cells]))) for column in columns]
    texts = [index for index, column in enumerate(columns) if not column.is_number]
    while width and texts and sum(widths) + len(_GAP) * (len(widths) - 1) > width:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_TEXT:
            break
        widths[widest] -= 1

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


def _folded(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [part for line in textwrap.wrap(text, width, break_on_hyphens=False) for part in chop_cells(line, width)]


def _padded(text: str, width: int, on_the_left: bool) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if on_the_left else text + padding
