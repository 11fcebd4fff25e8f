"""The rules of highest leverage."""

import heapq
import multiprocessing
import resource
import time

import fim

import xarframe
from harness import Row, measure, read_baskets, require_equal

NAMES = ("chess", "mushroom", "retail", "T10I4D100K", "connect")
TOP = 100
PATIENCE = 12
PEER_BYTES = 3 << 30


def pyfim_rules(method, baskets, min_count):
    """The time that pyfim takes, and the highest leverages among its rules, times the square of the records."""
    resource.setrlimit(resource.RLIMIT_DATA, (PEER_BYTES, PEER_BYTES))
    padded = [*baskets, []]  # without an empty basket, pyfim leaves out the items that every basket has
    options = {"target": "r", "supp": -min_count, "conf": 50, "mode": "o", "zmin": 2, "report": "abh"}
    taken, rules = measure(lambda: getattr(fim, method)(padded, **options), repeats=3, seconds=1)
    return taken, heapq.nlargest(TOP, (len(baskets) * both - left * right for *_, both, left, right in rules))


def best_of_pyfim(baskets, min_count):
    """That of the faster of Eclat and FP-growth, or None if neither ends in time and within its memory."""
    answers = []
    for method in ("eclat", "fpgrowth"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(time.time)
            try:
                answers.append(pool.apply_async(pyfim_rules, (method, baskets, min_count)).get(PATIENCE))
            except (multiprocessing.TimeoutError, MemoryError):
                break
    return min(answers, default=None)


def compare(name, **options):
    baskets = read_baskets(name)
    dataset = xarframe.Dataset.from_transactions(baskets)
    ours, result = measure(lambda: dataset.mine("apriori", top=TOP, **options))
    rules = result.rules.to_pylist()
    min_count = min(rule["count"] for rule in rules)
    theirs, leverages = best_of_pyfim(baskets, min_count) or (None, None)
    if options and theirs:
        own = [len(baskets) * rule["count"] - rule["antecedent_count"] * rule["consequent_count"] for rule in rules]
        require_equal(own, leverages, name)
    return Row(name + ", one consequent" * bool(options), ours, theirs, f"the lowest count is {min_count:,}")


def top_100(_folder):
    """`top: 100`, against pyfim's rule mining when it is handed the lowest count among those 100. It finds only
    consequents of one item, so the answers are compared for those. It is ended after 12 s or at 3 GB."""
    return (compare(name, **options) for name in NAMES for options in ({}, {"max_consequent": 1}))
