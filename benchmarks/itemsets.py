"""Itemsets and rules from a loaded dataset, against the faster of pyfim's Eclat and FP-growth.

usage: python benchmarks/itemsets.py [itemsets] [closed] [maximal] [rules]
"""

import sys
from collections import Counter

import fim
import pyarrow.compute as pc

import xarframe
from harness import best_time, print_table, ratio, read_baskets, require_equal, seconds

MIN_COUNTS = {
    "chess": (1918, 1598),
    "mushroom": (812, 407),
    "retail": (9, 5),
    "T10I4D100K": (30, 10),
    "connect": (57423, 54046),
}
CONFIDENCE = 0.9
PYFIM_OPTIONS = {
    "itemsets": {"target": "s"},
    "closed": {"target": "c"},
    "maximal": {"target": "m"},
    "rules": {"target": "r", "conf": 100 * CONFIDENCE, "mode": "o", "zmin": 2},
}


def compare(find, name, min_count):
    baskets = read_baskets(name)
    loading, dataset = best_time(lambda: xarframe.Dataset.from_transactions(baskets), repeats=2)
    options = {"min_confidence": CONFIDENCE, "max_consequent": 1} if find == "rules" else {}
    ours, result = best_time(lambda: dataset.mine("apriori", min_count=min_count, find=find, **options))
    # Without an empty basket, pyfim leaves out the items that every basket has.
    padded = [*baskets, []]
    runs = [
        best_time(lambda method=method: method(padded, supp=-min_count, report="a", **PYFIM_OPTIONS[find]), repeats=3)
        for method in (fim.eclat, fim.fpgrowth)
    ]
    theirs, found = min(runs, key=lambda run: run[0])
    table = result.table()
    sizes = pc.list_value_length(table[0]).to_pylist()
    expected = Counter((len(row[-2]), row[-1]) for row in found)
    require_equal(Counter(zip(sizes, table["count"].to_pylist(), strict=True)), expected, name)
    return name, min_count, f"{len(table):,}", seconds(ours), seconds(theirs), ratio(theirs, ours), seconds(loading)


if __name__ == "__main__":
    for find in sys.argv[1:] or PYFIM_OPTIONS:
        print_table(
            ("Data", "min_count", find.capitalize(), "xarframe", "pyfim", "Speed-up", "from_transactions"),
            (compare(find, name, count) for name, counts in MIN_COUNTS.items() for count in counts),
        )
