"""Makes items and baskets of plain Python lists."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import chain, compress, count
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask, renumbered, to_texts
from xarframe.columns.decimals import Decimals, parse_number
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import shared_codes
from xarframe.dataset.items import Items
from xarframe.dataset.utilities import Utilities
from xarframe.errors import InputError

_FRAME_HINT = """For a record in each row and a field in each column, use Dataset.from_frame.
Where a column says whether a record has an item, give it the key {"exclude": False} there."""


def is_missing(value: Any) -> bool:
    """None, an empty text, or what differs from itself, as NaN and NaT do."""
    try:
        return value is None or (not value if isinstance(value, str) else bool(value != value))
    except TypeError:  # pandas' NA refuses to say
        return True


def code_transactions(
    transactions: Iterable[Iterable[Any]], utilities: Iterable[Iterable[Any]] | None
) -> tuple[Items, Ragged, Utilities | None]:
    """The items, labelled by `str`; each transaction's items, repeats included; and their utilities."""
    _refuse_matrix(transactions)
    # Beside utilities, a dict is one of amounts by item. Without them it may as well be a row of a table.
    lengths, codes, values = _coded(transactions, "transaction", takes_keys=utilities is not None)
    is_item = ~np.fromiter(map(is_missing, values), bool, len(values))
    labels, (label_codes,) = shared_codes([to_texts(list(map(str, compress(values, is_item))))])
    items, (numbers,) = Items.numbered([labels])
    item_of_value = np.full(len(values), -1, np.int32)
    item_of_value[is_item] = numbers[label_codes]
    listed = Ragged.from_lengths(lengths, codes, len(values)).recoded(item_of_value, len(items))
    if utilities is None:
        return items, listed, None
    amounts = _amounts(utilities, lengths, is_item[codes])
    return items, listed, Utilities.summed(listed.owners(), listed.values, amounts, (listed.rows, listed.width))


def code_sequences(sequences: Iterable[Iterable[Any]]) -> tuple[Items, Ints, Ragged]:
    """The items, each sequence's number of steps, and each step's items. A step is one item, or a list of them."""
    try:
        rows = [_members(row, "sequence", False) for row in _rows(sequences, "sequence")]
    except TypeError as error:
        raise InputError(f"each sequence must be a list of items, or of lists of items: {error}") from None
    steps = [*chain.from_iterable(rows)]
    lists = {kind for kind in {*map(type, steps)} if issubclass(kind, Iterable) and not issubclass(kind, str | bytes)}
    items, listed, _ = code_transactions([step if type(step) in lists else (step,) for step in steps], None)
    return items, np.fromiter(map(len, rows), np.int64, len(rows)), Ragged.union([listed])


def _amounts(utilities: Iterable[Iterable[Any]], expected: Ints, has_item: Mask) -> Decimals:
    """The utility beside a missing item goes with it, whatever it is."""
    lengths, codes, values = _coded(utilities, "list of utilities")
    if len(lengths) != len(expected):
        raise InputError(f"there are {len(expected):,} transactions but {len(lengths):,} lists of utilities")
    for row in np.flatnonzero(lengths != expected)[:1]:
        raise InputError(f"transactions[{row}] has {expected[row]} items but {lengths[row]} utilities")
    codes, used = renumbered(codes[has_item])
    numbers: list[Decimal] = []
    for value in map(values.__getitem__, used.tolist()):
        if (number := parse_number(str(value))) is None:
            raise InputError(f"the utility {value!r} is not a number")
        numbers.append(number)
    return Decimals.of(numbers).take(codes)


def _refuse_matrix(given: Any) -> None:
    """The rows of an array may list items. If they hold only 0 and 1, or repeat a number, its columns are the items."""
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.dtype.kind in "biuf" and given.size:
        ordered = np.sort(given)
        if (ordered[:, 1:] == ordered[:, :-1]).any() or np.isin(given[given == given], (0, 1)).all():
            hint = "If its columns are the items, give [row.nonzero()[0] for row in array].\n"
            raise InputError(
                "this array seems to hold counts or flags", hint=f"{hint}If its rows list items, give array.tolist()."
            )


def _coded(lists: Iterable[Iterable[Any]], noun: str, takes_keys: bool = False) -> tuple[Ints, Ints, list[Any]]:
    """The length of each list, a code for each member, and the distinct members."""
    codes: dict[Any, int] = defaultdict(count().__next__)
    try:
        rows = [row if isinstance(row, list | tuple) else _members(row, noun, takes_keys) for row in _rows(lists, noun)]
        members = np.fromiter(map(codes.__getitem__, chain.from_iterable(rows)), np.int32)
    except TypeError as error:
        raise InputError(f"each {noun} must be a list of plain values: {error}") from None
    return np.fromiter(map(len, rows), np.int64, len(rows)), members, list(codes)


def _rows(given: Any, noun: str) -> Any:
    """Refuses what a loop would not read record by record."""
    problem = f"expected a {noun} for each record, not a {type(given).__name__}"
    if isinstance(given, str | bytes | os.PathLike):
        raise InputError(problem, hint="Give a list of lists. To read documents, use xarframe.load.")
    if isinstance(given, Mapping):
        raise InputError(problem, hint=f"If each of its values is a {noun}, give its .values().\n{_FRAME_HINT}")
    is_frame = hasattr(type(given), "columns") or hasattr(type(given), "schema")
    if is_frame or (getattr(given, "ndim", 1) > 1 and not isinstance(given, np.ndarray)):
        raise InputError(problem, hint=f"If one column holds the lists, give that column.\n{_FRAME_HINT}")
    return _plain(given)


def _members(row: Any, noun: str, takes_keys: bool) -> list[Any]:
    if isinstance(row, str | bytes):
        raise InputError(f"each {noun} must be a list, not one string", hint="Cut the string up with str.split.")
    if isinstance(row, Mapping) and not takes_keys:
        hint = f"Give its .keys() or its .values(), whichever you mean.\n{_FRAME_HINT}"
        raise InputError(f"each {noun} must be a list, not a {type(row).__name__}", hint=hint)
    return list(_plain(row)) if isinstance(row, Iterable) or not is_missing(row) else []


def _plain(values: Any) -> Any:
    """A loop over an Arrow array would give Arrow's scalars, whose nulls are not None."""
    return values.to_pylist() if isinstance(values, pa.Array | pa.ChunkedArray) else values
