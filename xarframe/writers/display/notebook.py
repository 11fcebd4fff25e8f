"""A result in a notebook: the first rows of each table, as plain HTML."""

from collections.abc import Iterable, Iterator
from html import escape

from xarframe.errors import printable
from xarframe.result.result import ResultData
from xarframe.writers.display.grid import GridColumn
from xarframe.writers.display.terminal import first_cells
from xarframe.writers.display.wording import headline, query_lines

_ROWS = 10
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # a notebook would typeset what stands between two $variables


def notebook_html(result: ResultData) -> str:
    parts = [_tag("h4", headline(result)), *(_tag("p", line) for line in query_lines(result) if line)]
    for name in dict.fromkeys([result.main_table, *result.tables]):
        if len(result.tables[name]):
            parts += _table(result, name)
    parts += [_tag("p", line) for note in result.notes for line in note.splitlines()]
    return f'<div class="{_NO_FORMULAS}">{"".join(parts)}</div>'


def _table(result: ResultData, name: str) -> Iterator[str]:
    columns = first_cells(result, name, _ROWS)
    rows = [*zip(*(column.cells for column in columns), strict=True)]
    size = len(result.tables[name])
    yield _tag("h5", name if len(rows) == size else f"{name}: {len(rows)} of {size:,}")
    yield f"<table><thead>{_row('th', columns, (column.heading for column in columns))}</thead><tbody>"
    yield from (_row("td", columns, cells) for cells in rows)
    yield "</tbody></table>"


def _row(tag: str, columns: list[GridColumn], cells: Iterable[str]) -> str:
    styles = (f' style="text-align: {"right" if column.is_number else "left"}"' for column in columns)
    return f"<tr>{''.join(_tag(tag, cell, style) for cell, style in zip(cells, styles, strict=True))}</tr>"


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escape(printable(text))}</{name}>"
