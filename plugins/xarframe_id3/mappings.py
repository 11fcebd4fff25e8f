"""Makes records of plain mappings, the way that the spec makes them of documents."""

from collections.abc import Iterable, Mapping
from typing import Any

from xarframe.plugin import Column, Dataset, Decimals, InputError, binned, clean, did_you_mean, quoted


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
        values = [_values(row.get(name), field) for row in rows]
        if "bins" in field:
            values = _in_bins(name, values, tuple(field["bins"]), decimal)
        for basket, own in zip(baskets, values, strict=True):
            basket += [f"{name}={value}" for value in own]
    return Dataset.from_transactions(baskets)


def _values(given: Any, field: Mapping[str, Any]) -> list[str]:
    listed = given if isinstance(given, list | tuple | set | frozenset) else [given]
    # NaN, the one value that differs from itself, is how data frames say missing.
    present = [value for value in listed if value is not None and value == value]
    fold = str.lower if field.get("fold_case") else str
    excluded = {"", *(clean(fold(value)) for value in field.get("exclude", ()))}
    texts = [fold(clean(str(value).lower() if isinstance(value, bool) else str(value))) for value in present]
    for separator in field.get("split", ()):
        texts = [clean(part) for text in texts if text not in excluded for part in text.split(fold(separator))]
    return [text for text in texts if text not in excluded]


def _in_bins(name: str, values: list[list[str]], edges: tuple[str, ...], decimal: str) -> list[list[str]]:
    column = Column.from_lists([[text.replace(decimal, ".") for text in own] for own in values])
    numbers, valid = Decimals.parse(column.texts)
    if not valid.all():
        text = column.texts[int(valid.argmin())].as_py()
        raise InputError(f"the field {quoted(name)} has bins, but {quoted(text)} is not a number")
    return binned(column, numbers, edges).lists()
