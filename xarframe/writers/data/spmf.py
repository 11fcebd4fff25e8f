"""Records as the transactions that SPMF reads: a line each, with items as numbers from 1 and their names on top."""

from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, to_arrow
from xarframe.columns.decimals import Decimals, number_text
from xarframe.columns.ragged import Ragged
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.utilities import Utilities
from xarframe.errors import SpecError, counted, quoted
from xarframe.hookspecs import WriteOptions
from xarframe.writers.data.cells import Piece, as_it_is, between, listed, plain_cells, write_pieces

_LARGEST = (1 << 31) - 1  # SPMF reads utilities as Java's int
_ONLY_ITEMS = "--format spmf-items writes all items, without utilities."


def write_spmf(dataset: DatasetData, stream: IO[bytes], options: WriteOptions) -> None:
    """The utility format if any field has a utility."""
    if not any(field.has_utility for field in dataset.fields):
        write_spmf_items(dataset, stream, options)
        return
    run = options.run
    utilities = dataset.utilities(run)
    baskets, (units, scale) = utilities.baskets, _whole_numbers(utilities)
    totals = Ragged(baskets.offsets, np.arange(len(units)), len(units)).sums(np.maximum(units, 0))
    _require_small(np.arange(baskets.rows), totals, scale, "the total utility")
    remarks = [f"utilities are in units of {number_text(Decimals(np.ones(1, np.int64), scale)[0])}"] if scale else []
    if others := [field.name for field in dataset.fields if not field.has_utility]:
        run.warn(f"SPMF's utility format leaves out fields with no utility: {', '.join(others)}. {_ONLY_ITEMS}")
    if (units < 0).any():
        run.warn("some utilities are negative, which only SPMF's algorithms for that, such as FHN, get right")
    if totals.sum() > _LARGEST:
        run.warn(f"the utilities add up to more than {_LARGEST:,}, which overflows in some of SPMF's algorithms")
    run.notes += remarks
    # A record without items must be an empty line: SPMF cannot parse one with only the colons.
    is_empty = baskets.lengths() == 0
    total = (to_arrow(totals, is_empty), partial(between, plain_cells, ":", ":"))
    _write(dataset, baskets, [total, _spaced(baskets.offsets, units)], remarks, stream, options)


def write_spmf_items(dataset: DatasetData, stream: IO[bytes], options: WriteOptions) -> None:
    _write(dataset, dataset.baskets, [], [], stream, options)


def _write(
    dataset: DatasetData,
    baskets: Ragged,
    more: list[Piece],
    remarks: list[str],
    stream: IO[bytes],
    options: WriteOptions,
) -> None:
    run, baskets = options.run, baskets.between(0, options.rows or baskets.rows)
    items = np.flatnonzero(baskets.frequencies())
    names = dataset.items.labels.take(to_arrow(items))
    for name in names.filter(pc.match_substring_regex(names, r"[\r\n]|^$"))[:1].to_pylist():
        raise SpecError(f"SPMF cannot express the item {quoted(name)}: a name must be one line, and not empty")
    if empty := int(np.count_nonzero(baskets.lengths() == 0)):
        run.warn(
            f"SPMF skips the empty lines of {counted(empty, 'record')} without items, "
            f"so its relative supports are shares of {baskets.rows - empty:,} records, not {baskets.rows:,}"
        )
    stream.write(b"@CONVERTED_FROM_TEXT\n")
    write_pieces(stream, len(items), ["@ITEM=", (to_arrow(items + 1), plain_cells), "=", (names, as_it_is), "\n"])
    stream.write("".join(f"# {remark}\n" for remark in remarks).encode())
    write_pieces(stream, baskets.rows, [_spaced(baskets.offsets, baskets.values + 1), *more, "\n"])


def _spaced(offsets: Ints, numbers: Ints) -> Piece:
    lists = pa.LargeListArray.from_arrays(to_arrow(offsets), to_arrow(numbers))
    return lists, partial(listed, to_text=plain_cells, opening="", closing="", gap=" ")


def _whole_numbers(utilities: Utilities) -> tuple[Ints, int]:
    """The utilities times the least power of ten that makes them all whole, and its exponent."""
    units, scale = utilities.amounts.units, utilities.amounts.scale
    while scale and not (units % 10).any():
        units, scale = units // 10, scale - 1
    _require_small(utilities.baskets.owners(), units, scale, "a utility")
    return units.astype(np.int64), scale


def _require_small(records: Ints, units: Ints, scale: int, what: str) -> None:
    for entry in np.flatnonzero(abs(units) > _LARGEST)[:1]:
        amount = number_text(Decimals(units, scale)[entry])
        raise SpecError(
            f"SPMF cannot express {what} of record {records[entry] + 1:,}, {amount}: "
            f"with {counted(scale, 'decimal')} made whole, it is beyond {_LARGEST:,}",
            hint=f"Round the utilities in the spec, or count them in larger units. {_ONLY_ITEMS}",
        )
