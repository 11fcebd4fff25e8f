"""Rules with consequents of any length, from a loaded dataset, against rusket and mlxtend.

The peers start from a one-hot frame of only the frequent items, and work out the same five measures.

usage: python benchmarks/all_rules.py [DATA...]
"""

import sys
from collections import Counter
from itertools import chain
from statistics import geometric_mean

import numpy as np
import pandas as pd
import rusket
from mlxtend import frequent_patterns

from harness import best_time, print_table, ratio, require_equal, seconds
from itemsets import fingerprints, loaded

MIN_COUNTS = {"chess": 2600, "mushroom": 2000, "retail": 100, "T10I4D100K": 300, "connect": 63500}
CONFIDENCE = 0.5
MEASURES = ["support", "confidence", "lift", "leverage", "conviction"]
PEERS = {
    "rusket": ((rusket.fpgrowth, rusket.eclat), rusket.association_rules),
    "mlxtend": ((frequent_patterns.fpgrowth,), frequent_patterns.association_rules),
}


def one_hot(baskets, min_count):
    """The frame, whose columns are numbered, and the item of each column."""
    items = [item for item, count in Counter(chain.from_iterable(baskets)).items() if count >= min_count]
    columns = {item: column for column, item in enumerate(items)}
    cells = np.zeros((len(baskets), len(items)), bool)
    for row, basket in enumerate(baskets):
        cells[row, [columns[item] for item in basket if item in columns]] = True
    return pd.DataFrame(cells), items


def peer_rules(peer, frame, items, min_count):
    """The time of the peer's faster method, and the fingerprints of its rules."""
    methods, association_rules = PEERS[peer]

    def mine(method):
        # Both lose what lies exactly on a threshold, so they get thresholds that are a little lower.
        itemsets = method(frame, min_support=(min_count - 0.5) / len(frame), use_colnames=False)
        return association_rules(itemsets, len(frame), min_threshold=CONFIDENCE - 1e-9, return_metrics=MEASURES)

    runs = [best_time(lambda own=method: mine(own), 3, 0.5) for method in methods]
    taken, rules = min(runs, key=lambda run: run[0])
    sums = ([sum(items[int(own)] for own in side) for side in rules[name]] for name in ("antecedents", "consequents"))
    return taken, Counter(zip(*sums, (rules["support"] * len(frame)).round().astype(int), strict=True))


def compare(name, min_count):
    """The number of rules, our time, and that of each peer."""
    baskets, dataset, _ = loaded(name)
    ours, result = best_time(lambda: dataset.mine("apriori", min_count=min_count, min_confidence=CONFIDENCE))
    frame, items = one_hot(baskets, min_count)
    times = []
    for peer in PEERS:
        taken, found = peer_rules(peer, frame, items, min_count)
        require_equal(fingerprints(result.rules), found, f"{name}, with {peer}")
        times.append(taken)
    return len(result.rules), ours, times


def rows(names):
    speed_ups = []
    for name in names:
        rules, ours, times = compare(name, MIN_COUNTS[name])
        speed_ups.append([theirs / ours for theirs in times])
        cells = chain.from_iterable((seconds(theirs), ratio(theirs, ours)) for theirs in times)
        yield name, MIN_COUNTS[name], f"{rules:,}", seconds(ours), *cells
    means = (("", ratio(geometric_mean(own), 1)) for own in zip(*speed_ups, strict=True))
    yield "Geometric mean", "", "", "", *chain.from_iterable(means)


if __name__ == "__main__":
    headings = chain.from_iterable((peer, "Speed-up") for peer in PEERS)
    print_table(("Data", "min_count", "Rules", "xarframe", *headings), rows(sys.argv[1:] or MIN_COUNTS))
