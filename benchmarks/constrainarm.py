"""A recommendation table for every item."""

import sys
from collections import Counter, defaultdict
from functools import cache, reduce
from heapq import nsmallest
from itertools import chain, combinations
from operator import and_

import xarframe
from harness import Row, measure, read_baskets, require_equal

TOP_N = (3, 5)


def plain_python(baskets, top_n):
    """Each item's sets and rules. Records are found through an index, and counted by intersecting sets."""
    covers = defaultdict(set)
    for record, basket in enumerate(baskets):
        for item in basket:
            covers[item].add(record)

    @cache  # the commonest sets come up under thousands of constraints
    def count_alone(*items):
        return len(reduce(and_, sorted((covers[item] for item in items), key=len)))

    itemsets, rules = [], []
    for constraint in sorted(covers):
        found = levels(constraint, baskets, covers, top_n)
        itemsets += [(constraint, items, count) for items, count in found]
        for items, count in nsmallest(top_n, found, key=lambda pair: -pair[1]):
            rules.append((constraint, items, count, count_alone(*items)))
    return itemsets, rules


def levels(constraint, baskets, covers, top_n):
    subset = covers[constraint]
    counts = Counter(chain.from_iterable(baskets[record] for record in subset))
    del counts[constraint]
    best = nsmallest(top_n, ((-count, item) for item, count in counts.items()))
    level, found = {frozenset([item]): subset & covers[item] for _, item in best}, []
    while level:
        found += [(sorted(items), len(records)) for items, records in level.items()]
        unions, size = {}, len(found[-1][0]) + 1
        for one, other in combinations(level, 2):
            if len(union := one | other) == size and union not in unions:
                unions[union] = level[one] & level[other]
        best = nsmallest(top_n, ((-len(records), sorted(items), items) for items, records in unions.items() if records))
        level = {items: unions[items] for _, _, items in best}
    return found


def rows_of(table, *names):
    constraints = table["constraint"].combine_chunks().flatten().to_pylist()
    return list(zip(constraints, *(table[name].to_pylist() for name in names), strict=True))


def compare(baskets, dataset, top_n):
    ours, result = measure(lambda: dataset.mine("constrainarm", each="item", top_n=top_n))
    theirs, (itemsets, rules) = measure(lambda: plain_python(baskets, top_n), repeats=1)
    require_equal(rows_of(result.itemsets, "items", "count"), itemsets, "the itemsets")
    require_equal(rows_of(result.rules, "consequent", "count", "consequent_count"), rules, "the rules")
    return Row(f"top_n: {top_n}", ours, theirs, f"{len(itemsets):,} itemsets")


def each_item(_folder):
    """`each` over the 16,470 items of retail, from a loaded dataset, against the same levels on Python's sets."""
    baskets = [{sys.intern(str(item)) for item in basket} for basket in read_baskets("retail")]
    dataset = xarframe.Dataset.from_transactions(baskets)
    return (compare(baskets, dataset, top_n) for top_n in TOP_N)
