"""`top: 100`, against pyfim's rule mining when it is handed the lowest support among those 100.

pyfim finds only consequents of one item, so the answers are compared under `max_consequent: 1`. On dense data
it would list more rules than fit in memory, so it runs in a process that is ended after a while.

usage: python benchmarks/top_rules.py [DATA...]
"""

import heapq
import multiprocessing
import resource
import sys
import time

import fim

import xarframe
from harness import best_time, print_table, ratio, read_baskets, require_equal, seconds

NAMES = ("chess", "mushroom", "retail", "T10I4D100K", "connect")
TOP = 100
PATIENCE = 5
PEER_BYTES = 3 << 30


def pyfim_rules(method, baskets, min_count):
    """The time that pyfim takes, and the highest leverages among its rules, times the square of the records."""
    resource.setrlimit(resource.RLIMIT_DATA, (PEER_BYTES, PEER_BYTES))
    padded = [*baskets, []]  # without an empty basket, pyfim leaves out the items that every basket has
    options = {"target": "r", "supp": -min_count, "conf": 50, "mode": "o", "zmin": 2, "report": "abh"}
    taken, rules = best_time(lambda: getattr(fim, method)(padded, **options), repeats=3, seconds=1)
    return taken, heapq.nlargest(TOP, (len(baskets) * both - left * right for *_, both, left, right in rules))


def best_of_pyfim(baskets, min_count):
    """That of the faster of Eclat and FP-growth, or None if neither ends in time and within its memory."""
    answers = []
    for method in ("eclat", "fpgrowth"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(time.time)
            try:
                answers.append(pool.apply_async(pyfim_rules, (method, baskets, min_count)).get(2 * PATIENCE + 2))
            except (multiprocessing.TimeoutError, MemoryError):
                break
    return min(answers, default=None)


def compare(name, **options):
    baskets = read_baskets(name)
    dataset = xarframe.Dataset.from_transactions(baskets)
    ours, result = best_time(lambda: dataset.mine("apriori", top=TOP, **options))
    rules = result.rules.to_pylist()
    min_count = min(rule["count"] for rule in rules)
    row = name, options.get("max_consequent", "no limit"), f"{min_count:,}", seconds(ours)
    if not (answer := best_of_pyfim(baskets, min_count)):
        return *row, f"over {PATIENCE} s or {PEER_BYTES >> 30} GB", ""
    if options:
        leverages = [len(baskets) * own["count"] - own["antecedent_count"] * own["consequent_count"] for own in rules]
        require_equal(leverages, answer[1], name)
    return *row, seconds(answer[0]), ratio(answer[0], ours)


if __name__ == "__main__":
    print_table(
        ("Data", "max_consequent", "Lowest count", "xarframe", "pyfim", "Speed-up"),
        (compare(name, **options) for name in sys.argv[1:] or NAMES for options in ({}, {"max_consequent": 1})),
    )
