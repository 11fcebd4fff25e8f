"""Evaluates an expression on columns, once for each distinct combination of their cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, renumbered
from xarframe.columns.texts import Column
from xarframe.query.syntax import Kind
from xarframe.reading.evaluator import Evaluator, atoms


class Argument(NamedTuple):
    """Row `r` of the answer uses row `rows[r]` of the column."""

    column: Column
    rows: Ints
    kind: Kind


def evaluate_distinct(evaluator: Evaluator, arguments: Sequence[Argument], size: int) -> Column:
    """The expression calls its arguments $_0, $_1 and so on."""
    combinations, count = np.zeros(size, np.int32), min(size, 1)
    cells = []
    for column, rows, _ in arguments:
        places, distinct = column.cells.distinct_rows()
        combinations, found = renumbered(combinations.astype(np.int64) * distinct.rows + places[rows])
        count = len(found)
        cells.append((places[rows], Column(distinct, column.texts).lists()))
    examples = np.empty(count, np.int64)
    examples[combinations] = np.arange(size)
    bindings: list[dict[str, Any]] = [{} for _ in range(count)]
    for index, (argument, (places, lists)) in enumerate(zip(arguments, cells, strict=True)):
        converted = [atoms(texts, argument.kind) for texts in lists]
        for binding, place in zip(bindings, places[examples].tolist(), strict=True):
            binding[f"_{index}"] = converted[place]
    return Column.from_lists([evaluator.texts(binding) for binding in bindings]).take(combinations)
