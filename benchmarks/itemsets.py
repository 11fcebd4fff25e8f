"""Itemsets, and rules with one consequent, from a loaded dataset, against the faster of pyfim's Eclat and FP-growth.

usage: python benchmarks/itemsets.py [itemsets] [closed] [maximal] [rules]
"""

import sys
from collections import Counter
from functools import cache

import fim
import numpy as np
import pyarrow as pa

import xarframe
from harness import best_time, print_table, ratio, read_baskets, require_equal, seconds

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
    loading, dataset = best_time(lambda: xarframe.Dataset.from_transactions(baskets), repeats=2)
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
    ours, result = best_time(lambda: dataset.mine("apriori", min_count=min_count, find=find, **options))
    padded = [*baskets, []]  # without an empty basket, pyfim leaves out the items that every basket has
    theirs, found = min(
        (
            best_time(lambda own=method: own(padded, supp=-min_count, report="a", **PYFIM_OPTIONS[find]), 3, 0.5)
            for method in (fim.eclat, fim.fpgrowth)
        ),
        key=lambda run: run[0],
    )
    expected = Counter((sum(items), *consequent, count) for *consequent, items, count in found)
    table = result.table()
    require_equal(fingerprints(table), expected, name)
    return name, min_count, f"{len(table):,}", seconds(ours), seconds(theirs), ratio(theirs, ours), seconds(loading)


if __name__ == "__main__":
    for find in sys.argv[1:] or PYFIM_OPTIONS:
        cases = [(name, count) for name, counts in zip(NAMES, MIN_COUNTS[find], strict=True) for count in counts]
        print_table(
            ("Data", "min_count", find.capitalize(), "xarframe", "pyfim", "Speed-up", "from_transactions"),
            (compare(find, name, count) for name, count in cases),
        )
