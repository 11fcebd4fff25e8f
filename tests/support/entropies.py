"""Entropy and gain in decimals, for records whose class is `record["y"][0]`."""

from collections import Counter
from decimal import Decimal
from functools import cache


@cache
def log2(number):
    return Decimal(number).ln() / Decimal(2).ln()


def entropy(sizes):
    return sum(size * (log2(sum(sizes)) - log2(size)) for size in sizes) / sum(sizes)


def classes_of(records):
    return Counter(record["y"][0] for record in records)


def gain_and_split_info(records, branches):
    after = sum(len(part) * entropy(classes_of(part).values()) for part in branches.values()) / len(records)
    return entropy(classes_of(records).values()) - after, entropy([len(part) for part in branches.values()])
