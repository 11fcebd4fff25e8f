"""Itemsets, and rules with one consequent."""

from collections import Counter
from functools import cache

import fim
import numpy as np
import pyarrow as pa

import xarframe
from harness import Row, duration, measure, read_baskets, require_equal

NAMES = ("chess", "mushroom", "retail", "T10I4D100K", "connect")
MIN_COUNTS = {  # in the order of NAMES
    "itemsets": [(2050, 1598), (1150, 600), (13, 6), (20, 10), (58000, 54046)],
    "closed": [(1918, 1600), (100, 20), (20, 9), (30, 10), (50000, 40000)],
    "maximal": [(1600, 1300), (100, 20), (20, 9), (30, 10), (40000, 30000)],
    "rules": [(2300, 2100), (1700, 1400), (10, 8), (30, 15), (61000, 59000)],
}
CONFIDENCE = 0.9
PYFIM_OPTIONS = {
    "itemsets": {"target": "s"},
    "closed": {"target": "c"},
    "maximal": {"target": "m"},
    "rules": {"target": "r", "conf": 100 * CONFIDENCE, "mode": "o", "zmin": 2},
}


@cache
def loaded(name):
    """The baskets, their dataset, and the time that it takes to make that."""
    baskets = read_baskets(name)
    loading, dataset = measure(lambda: xarframe.Dataset.from_transactions(baskets), repeats=2)
    return baskets, dataset, loading


def item_sums(column):
    """For each list of labels, which are numbers here, their sum. It tells most itemsets apart, and is quick."""
    lists = column.combine_chunks()
    numbers = lists.values.dictionary.cast(pa.int64()).to_numpy()[lists.values.indices.to_numpy()]
    return np.diff(np.concatenate([[0], np.cumsum(numbers)])[lists.offsets.to_numpy()]).tolist()


def fingerprints(table):
    """How often each combination of the sums of a row's lists and its count occurs."""
    lists = [item_sums(table[name]) for name in ("items", "antecedent", "consequent") if name in table.column_names]
    return Counter(zip(*lists, table["count"].to_pylist(), strict=True))


def compare(find, name, min_count):
    baskets, dataset, loading = loaded(name)
    options = {"min_confidence": CONFIDENCE, "max_consequent": 1} if find == "rules" else {}
    ours, result = measure(lambda: dataset.mine("apriori", min_count=min_count, find=find, **options), repeats=9)
    padded = [*baskets, []]  # without an empty basket, pyfim leaves out the items that every basket has
    theirs, found = min(
        (
            measure(lambda own=method: own(padded, supp=-min_count, report="a", **PYFIM_OPTIONS[find]), 3, 0.5)
            for method in (fim.eclat, fim.fpgrowth)
        ),
        key=lambda run: run[0],
    )
    expected = Counter((sum(items), *consequent, count) for *consequent, items, count in found)
    table = result.table()
    require_equal(fingerprints(table), expected, name)
    remark = f"{len(table):,} results; from_transactions {duration(loading.seconds)}"
    return Row(f"{name}, min_count {min_count}", ours, theirs, remark)


def _rows(find):
    return (
        compare(find, name, count) for name, counts in zip(NAMES, MIN_COUNTS[find], strict=True) for count in counts
    )


def frequent(_folder):
    """From a loaded dataset to the Arrow table, against the faster of Eclat and FP-growth, which start from lists.
    The remark has what making the dataset from those lists takes."""
    return _rows("itemsets")


def closed(_folder):
    """As for frequent itemsets."""
    return _rows("closed")


def maximal(_folder):
    """As for frequent itemsets."""
    return _rows("maximal")


def rules(_folder):
    """As for frequent itemsets, at a confidence of 0.9."""
    return _rows("rules")
