"""Filters and sorts the rules of a result by any of their numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from xarframe.columns.arrays import in_one_piece, to_arrow, to_numpy
from xarframe.errors import Note, OptionError, counted, did_you_mean, quoted
from xarframe.mining.measure_options import Comparison, MeasureOptions
from xarframe.result.arrow_types import is_number
from xarframe.result.result import ResultData
from xarframe.result.trees import holds_tree


def selected(result: ResultData, options: MeasureOptions) -> ResultData:
    """Rules that tie keep the order in which they would be shown, and those whose measure is undefined come last."""
    named = [_known(result, key.column, "sort_by") for key in options.sort_keys]
    named += [_known(result, comparison.column, "having") for comparison in options.comparisons]
    if not named:
        return result
    rules, tables, notes = result.rules, dict(result.tables), [*result.notes]
    for comparison in options.comparisons:
        values = _numbers(rules[comparison.column])
        rules = rules.filter(to_arrow(comparison.holds(values)))
        if len(values) and not len(rules):
            notes.append(Note(_why_none(comparison, values)))
    if len(rules) < len(result.rules) and holds_tree(result):
        del tables[result.presentation.tree]
        notes.append(Note("`having` left out some leaves, so this result has their rules and no tree"))
    if options.sort_keys:
        keys = [*map(tuple, options.sort_keys), *[("leverage", "descending")] * (not result.is_ranked)]
        rules = rules.take(pc.sort_indices(rules, keys))
        if not result.is_ranked:
            tables["itemsets"] = result.itemsets.sort_by([("count", "descending")])
    return replace(
        result,
        tables=tables | {"rules": rules.combine_chunks()},
        is_ranked=result.is_ranked or bool(options.sort_keys),
        notes=tuple(notes),
        presentation=replace(
            result.presentation,
            main=tuple(dict.fromkeys([*named, *result.presentation.main])),
            group="" if options.sort_keys else result.presentation.group,
        ),
    )


def _known(result: ResultData, name: str, option: str) -> str:
    if result.main_table != "rules":
        raise OptionError(option, f"{option} applies to rules, and none were asked for", "Leave it out, or find rules.")
    numbers = [field.name for field in result.rules.schema if is_number(field.type)]
    if name not in numbers:
        raise OptionError(option, f"the rules have no measure {quoted(name)}", did_you_mean(name, numbers))
    return name


def _numbers(column: pa.ChunkedArray) -> NDArray[Any]:
    """NaN where there is none. Decimals stay exact."""
    if pa.types.is_decimal(column.type):
        return np.array([np.nan if value is None else value for value in column.to_pylist()], object)
    return np.where(to_numpy(column.is_null()), np.nan, to_numpy(in_one_piece(column)))


def _why_none(comparison: Comparison, values: NDArray[Any]) -> str:
    defined, (name, sign, number) = values[values == values], comparison
    span = f"runs from {defined.min():.4g} to {defined.max():.4g}" if len(defined) else "is undefined"
    return f"no rule has {name} {sign} {number}. In the {counted(len(values), 'rule')} before that test, it {span}."
