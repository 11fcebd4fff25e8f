"""Rules with consequents of any length."""

from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd
import rusket
from mlxtend import frequent_patterns

from harness import Row, measure, require_equal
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

    runs = [measure(lambda own=method: mine(own), 3, 0.5) for method in methods]
    taken, rules = min(runs, key=lambda run: run[0])
    sums = ([sum(items[int(own)] for own in side) for side in rules[name]] for name in ("antecedents", "consequents"))
    return taken, Counter(zip(*sums, (rules["support"] * len(frame)).round().astype(int), strict=True))


def compare(peer, name, min_count):
    baskets, dataset, _ = loaded(name)
    ours, result = measure(lambda: dataset.mine("apriori", min_count=min_count, min_confidence=CONFIDENCE))
    theirs, found = peer_rules(peer, *one_hot(baskets, min_count), min_count)
    require_equal(fingerprints(result.rules), found, name)
    return Row(f"{name}, min_count {min_count}", ours, theirs, f"{len(result.rules):,} rules")


def against_rusket(_folder):
    """From a loaded dataset, at a confidence of 0.5. The peer starts from a one-hot frame of only the frequent items,
    with its faster method, and works out the same five measures."""
    return (compare("rusket", *case) for case in MIN_COUNTS.items())


def against_mlxtend(_folder):
    """The same, with its FP-growth."""
    return (compare("mlxtend", *case) for case in MIN_COUNTS.items())
