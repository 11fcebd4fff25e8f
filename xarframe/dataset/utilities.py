"""The view of a dataset in which each item of a record has a utility."""

from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged


@dataclass(frozen=True)
class Utilities:
    """A row for each record, with the items that have a utility. `amounts` runs parallel to `baskets.values`."""

    baskets: Ragged
    amounts: Decimals

    @staticmethod
    def summed(records: Ints, items: Ints, amounts: Decimals, shape: tuple[int, int]) -> "Utilities":
        """From any number of (record, item, amount); `shape` is the number of records and of items."""
        rows, width = shape
        pairs, places = np.unique(records.astype(np.int64) * width + items, return_inverse=True)
        owners, values = np.divmod(pairs, max(width, 1))
        baskets = Ragged.from_lengths(np.bincount(owners, minlength=rows), values, width)
        return Utilities(baskets, amounts.sums(places, len(pairs)))
