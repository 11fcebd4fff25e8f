"""Makes records of plain mappings, the way that the spec makes them of documents."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import Column, Dataset, Decimals, InputError, Refinement, binned, did_you_mean, is_missing, quoted


def dataset_of(records: Iterable[Mapping[str, Any]], fields: Mapping[str, Any], decimal: str) -> Dataset:
    """`fields` is the resolved spec's `return`. A value may be a list of values; None is a missing one."""
    rows = list(records)
    for row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f"a record must be a mapping from fields to values, not a {type(row).__name__}")
        for name in row.keys() - fields.keys():
            raise InputError(f"the tree has no field {quoted(str(name))}", hint=did_you_mean(str(name), fields))
    baskets: list[list[str]] = [[] for _ in rows]
    for name, field in fields.items():
        refinement = Refinement(**{key: field[key] for key in Refinement._fields if key in field})
        column = refinement.apply(Column.from_lists([_texts(row.get(name)) for row in rows]))
        if "bins" in field:
            column = _in_bins(name, column, tuple(field["bins"]), decimal)
        for basket, values in zip(baskets, column.lists(), strict=True):
            basket += [f"{name}={value}" for value in values]
    return Dataset.from_transactions(baskets)


def _texts(given: Any) -> list[str]:
    listed = given if isinstance(given, list | tuple | set | frozenset | np.ndarray) else [given]
    present = (value for value in listed if not is_missing(value))
    return [str(value).lower() if isinstance(value, bool | np.bool_) else str(value) for value in present]


def _in_bins(name: str, column: Column, edges: tuple[str, ...], decimal: str) -> Column:
    numbers, valid = Decimals.parse(pc.replace_substring(column.texts, decimal, "."))
    if not valid.all():
        text = column.texts[int(valid.argmin())].as_py()
        raise InputError(f"the field {quoted(name)} has bins, but {quoted(text)} is not a number")
    codes, labels = binned(numbers, edges)
    return Column(column.cells.recoded(codes, len(labels)), labels)
