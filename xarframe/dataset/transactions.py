"""Makes items and baskets of plain Python lists."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, count
from typing import Any

import numpy as np

from xarframe.columns.arrays import Ints, to_texts
from xarframe.columns.decimals import Decimals, parse_number
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import shared_codes
from xarframe.dataset.items import Items
from xarframe.dataset.utilities import Utilities
from xarframe.errors import InputError


def code_transactions(transactions: Iterable[Iterable[Any]]) -> tuple[Items, Ragged]:
    """The items, labelled by `str`, and each transaction's items as given, repeats included."""
    lengths, codes, values = _coded(transactions, "transaction")
    labels, (label_codes,) = shared_codes([to_texts(list(map(str, values)))])
    items, (numbers,) = Items.numbered([labels])
    return items, Ragged.from_lengths(lengths, numbers[label_codes][codes], len(items))


def code_utilities(utilities: Iterable[Iterable[Any]], listed: Ragged) -> Utilities:
    lengths, codes, values = _coded(utilities, "list of utilities")
    if len(lengths) != listed.rows:
        raise InputError(f"there are {listed.rows:,} transactions but {len(lengths):,} lists of utilities")
    for row in np.flatnonzero(lengths != listed.lengths())[:1]:
        raise InputError(f"transactions[{row}] has {len(listed.row(row))} items but {lengths[row]} utilities")
    numbers: list[Decimal] = []
    for value in values:
        if (number := parse_number(str(value))) is None:
            raise InputError(f"the utility {value!r} is not a number")
        numbers.append(number)
    amounts = Decimals.of(numbers).take(codes)
    return Utilities.summed(listed.owners(), listed.values, amounts, (listed.rows, listed.width))


def _coded(lists: Iterable[Iterable[Any]], noun: str) -> tuple[Ints, Ints, list[Any]]:
    """The length of each list, a code for each member, and the distinct members."""
    codes: dict[Any, int] = defaultdict(count().__next__)
    try:
        rows = [row if isinstance(row, list | tuple | str) else list(row) for row in lists]
        members = np.fromiter(map(codes.__getitem__, chain.from_iterable(rows)), np.int32)
    except TypeError as error:
        raise InputError(f"each {noun} must be a list of plain values: {error}") from None
    if any(isinstance(row, str) for row in rows):
        raise InputError(f"each {noun} must be a list, not one string", hint="Cut the string up with str.split.")
    return np.fromiter(map(len, rows), np.int64, len(rows)), members, list(codes)
