"""Works out each item's utility in each record, in exact decimals."""

from collections.abc import Sequence

import numpy as np

from xarframe.columns.arrays import Mask, to_arrow
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.dataset.utilities import Utilities
from xarframe.errors import InputError, quoted
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError, unusable
from xarframe.expressions.terms import Frame
from xarframe.loading.derived import JoinedTables
from xarframe.loading.fields import CodedField, separator_for
from xarframe.query.model import ColumnRequest
from xarframe.query.terms.model import Derived, Either, rows_of
from xarframe.runtime.run import Run


def sum_utilities(tables: JoinedTables, fields: Sequence[CodedField], separator: str, run: Run) -> Utilities:
    records, items, amounts = [], [], []
    top, start = tables.variables[0], tables.start()
    for field in fields:
        name, utility, own = quoted(field.field.name), field.query.utility, rows_of(field.query.request.variable)
        assert utility is not None
        choices = tables.choices(start, top, field.query.variables, f"the utility of {name}")
        choices = choices.take(np.flatnonzero(np.append(field.column.filled(), False)[choices.rows[own]]))
        numbers, present = _amounts(tables, utility, choices, separator)
        if absent := int(np.count_nonzero(~present)):
            run.note(f"{name} has no utility in {absent:,} of {len(present):,} rows, which add 0")
        cells = Ragged.union([field.column.unpacked().cells]).take(choices.rows[own])
        records.append(choices.rows[rows_of(top)][cells.owners()])
        items.append(cells.values)
        amounts.append(numbers.take(cells.owners()))
    scale = max(amount.scale for amount in amounts)
    units = np.concatenate([amount.rescaled(scale).units for amount in amounts])
    shape = (start.size, len(fields[0].column.texts))
    return Utilities.summed(np.concatenate(records), np.concatenate(items), Decimals(units, scale), shape)


def _amounts(tables: JoinedTables, utility: ColumnRequest, choices: Frame, separator: str) -> tuple[Decimals, Mask]:
    """The number for each choice, or 0, and where there is one."""
    term = utility.term if isinstance(utility, Derived) else utility
    term = term if isinstance(term, Either) else Either(utility.variable, term, None)

    def failure(choice: int, error: EvaluationError | None) -> InputError:
        return tables.located(utility, term, choices.take(np.array([choice])), error)

    with tables.evaluating(utility) as evaluator:
        column = evaluator.column(term, choices)
    for choice in column.faulty[:1]:
        raise failure(choice, None)
    numbers, valid = Decimals.parse(column.texts, separator_for(utility.expr.kind, separator))
    excluded = np.zeros(len(valid), bool)
    excluded[~valid] = list(map(utility.refinement.excludes, column.texts.filter(to_arrow(~valid)).to_pylist()))
    cells = column.cells.only_entries(~excluded[column.cells.values])
    for choice in np.flatnonzero(cells.lengths() > 1)[:1]:
        raise failure(choice, EvaluationError(SEVERAL_VALUES))
    texts = cells.firsts()
    for choice in np.flatnonzero(~np.append(valid, True)[texts])[:1]:
        raise failure(choice, unusable(column.texts[texts[choice]].as_py(), "a number", utility.expr))
    return Decimals(np.append(numbers.units, 0)[texts], numbers.scale), texts >= 0
