"""The result for people: what was mined, the best rows, and how many more there are."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from typing import IO, Any

import numpy as np
import pyarrow.compute as pc

from xarframe.applying.evaluator import unit_names
from xarframe.columns.arrays import to_arrow, to_numpy
from xarframe.errors import counted, printable
from xarframe.hookspecs import Drawing, WriteOptions
from xarframe.result.arrow_types import LABEL_LIST, is_number
from xarframe.result.ranking import best_rules
from xarframe.result.result import ResultData
from xarframe.writers.display.first_screen import first_screen
from xarframe.writers.display.grid import GridColumn, grid_lines
from xarframe.writers.display.wording import HEADINGS, cell_text, headline, names_subtrees, query_lines, share_text

ROWS = 20
_LONGEST_CELL = 600
_BOLD, _PLAIN = "\x1b[1m", "\x1b[0m"
_LEFT_TO_FILES = ("antecedent_count", "consequent_count", "leverage", "conviction")
_ITEMSET_COLUMNS = ("items", "count", "support")


def write_text(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    for line, is_heading in _lines(result, options):
        shown = printable(line)
        stream.write((f"{_BOLD}{shown}{_PLAIN}\n" if is_heading and options.is_terminal else f"{shown}\n").encode())


def _lines(result: ResultData, options: WriteOptions) -> Iterator[tuple[str, bool]]:
    if options.next_steps:
        yield from ((line, False) for line in first_screen(result, options))
        return
    drawn = (result.describe.table or result.main_table) if isinstance(result.describe, Drawing) else None
    not_above = ("itemsets", "rules", result.main_table, drawn, *result.presentation.hidden)
    own_tables = [name for name in result.tables if name not in not_above]
    if result.main_table == "rules" and result.is_ranked and result.itemsets.num_columns > len(_ITEMSET_COLUMNS):
        own_tables.append("itemsets")  # the miner ranks them by a column of its own
    yield headline(result), True
    yield from ((line, False) for line in [*query_lines(result), *_description(result, options)])
    for name in [options.table] if options.table else [*own_tables, *{result.main_table} - {drawn}]:
        if size := len(result.tables[name]):
            order, basis = _first_rows(result, name, options.rows or ROWS, fills=bool(options.rows))
            yield from [("", False), (name, True)]
            columns = _columns(result, name, order, abridge=not options.rows)
            yield from ((line, False) for line in grid_lines(columns, options.width))
            if len(order) < size:
                yield f"The {basis}. --rows N shows more; -o FILE saves all.", False


def _description(result: ResultData, options: WriteOptions) -> Iterable[str]:
    if isinstance(result.describe, Drawing):
        return () if options.table else result.describe(result, options.rows)
    return result.describe(result) if result.describe else ()


def _first_rows(result: ResultData, name: str, rows: int, fills: bool = False) -> tuple[np.ndarray, str]:
    """The rows to show, and the words for them. `fills` adds redundant rules if there are too few others."""
    table = result.tables[name]
    if name == "rules":
        order, leading = best_rules(result, rows)
        if leading:
            order = order if fills or len(table) <= rows else order[:leading]
            others = f" and {counted(len(order) - leading, 'other')}" if len(order) > leading else ""
            more = len(table) - len(order)
            return order, f"best {leading:,} that {_be(leading)} not redundant{others}; there {_be(more)} {more:,} more"
        basis = f"first {len(order):,}" if result.is_ranked else f"{len(order):,} with the highest leverage"
        return order, f"{basis}, of {len(table):,}"
    shown = min(rows, len(table))
    if result.is_ranked or name != "itemsets":
        return np.arange(shown), f"first {shown:,}, of {len(table):,}"
    keys = table.select(["count"]).append_column("row", to_arrow(np.arange(len(table))))
    order = pc.select_k_unstable(keys, shown, [("count", "descending"), ("row", "ascending")])
    return to_numpy(order), f"{shown:,} with the highest count, of {len(table):,}"


def _be(count: int) -> str:
    return "is" if count == 1 else "are"


def _columns(result: ResultData, name: str, order: np.ndarray, abridge: bool) -> list[GridColumn]:
    rows = result.tables[name].take(to_arrow(order))
    is_numbered = name in ("rules", result.main_table) and name != "itemsets"
    columns = [GridColumn("#", [str(row + 1) for row in order.tolist()], is_number=True)] if is_numbered else []
    units = unit_names(result, rows) if name == "rules" else []
    hidden = [*_LEFT_TO_FILES, *result.presentation.hidden, *(["unit", "record_count"] if result.unit_sizes else [])]
    hidden = [column for column in hidden if name == "rules" and column not in result.presentation.main]
    for field in rows.schema:
        if field.name in hidden or rows[field.name].null_count == len(rows):
            continue
        values = rows[field.name].to_pylist()
        cells = _sides(result, values) if field.type == LABEL_LIST else _cells(result, field.name, values)
        if field.name == "count" and any(units):
            cells = [*map(share_text, values, rows["antecedent_count"].to_pylist(), units)]
        shown = [printable(_abridged(cell) if abridge else cell) for cell in cells]
        columns.append(GridColumn(printable(HEADINGS.get(field.name, field.name)), shown, is_number(field.type)))
    return columns


def first_cells(result: ResultData, name: str, rows: int) -> list[GridColumn]:
    """The rows of a table that the terminal would show first, as it would format them."""
    return _columns(result, name, _first_rows(result, name, rows)[0], abridge=True)


def _abridged(cell: str) -> str:
    """A value can be a whole attachment, and a leaf of a deep tree can have thousands of conditions."""
    if len(cell) <= _LONGEST_CELL:
        return cell
    return f"{cell[:100]} ... {len(cell) - 150:,} more characters, which --rows N shows ... {cell[-50:]}"


def _sides(result: ResultData, sides: list[list[str]]) -> list[str]:
    if not names_subtrees(result):
        return [", ".join(side) for side in sides]
    variable_of = dict(zip(result.labels["label"].to_pylist(), result.labels["variable"].to_pylist(), strict=True))
    names = [variable["name"] for variable in result.variables]
    in_order = (sorted(side, key=lambda label: names.index(variable_of[label] or names[0])) for side in sides)
    return [
        " ".join(f"{name}({', '.join(labels)})" for name, labels in groupby(side, variable_of.get)) for side in in_order
    ]


def _cells(result: ResultData, column: str, values: list[Any]) -> list[str]:
    """Decimals all get as many places as the longest needs, so that their points line up."""
    cells = [cell_text(result, column, value) for value in values]
    if not any(isinstance(value, Decimal) for value in values):
        return cells
    places = max(len(cell.partition(".")[2]) for cell in cells)
    return ["" if value is None else f"{value:,.{places}f}" for value in values]
