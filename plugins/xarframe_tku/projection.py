"""Projected databases: the records that hold an itemset, cut down to the items that may still join it.

A row stands for the `count` records that have the same items left, and `prefix` is the itemset's
utility in them. A branch is one of those items. Its entries are chained from `first` by `next`,
and an entry's `code` is its branch's place in the level. Codes rise along a row.
"""

from typing import Any, NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged
from xarframe_tku.structs import Structs
from xarframe_tku.widths import for_amounts, with_amounts

ENTRY = np.dtype([("amount", "i8"), ("code", "u4"), ("row", "u4"), ("next", "i8")])
ROW = np.dtype([("start", "u8"), ("end", "u8"), ("prefix", "i8"), ("count", "i8")])
# `bound`: no itemset in the branch is worth more. `rows` and `size`: the most rows and entries of its projection.
# `dominant`: every row with a later item has this one too, and loses nothing by it. `enders`: the rows that end here.
BRANCH = np.dtype(
    [(name, "i8") for name in ("item", "first", "utility", "count", "bound", "rows", "size", "enders", "dominant")]
)
# A level's branches lie from `start` to `end`. Its rows and entries end at `rows` and `entries`.
# `branch` is the one being visited, and `best` the highest utility that was seen in the level and below.
LEVEL = np.dtype([(name, "i8") for name in ("start", "end", "rows", "entries", "branch", "best")])


class Store(NamedTuple):
    """Holds levels, one after the other."""

    entries: Structs
    rows: Structs
    branches: Structs


class Scratch(NamedTuple):
    """By code, local utilities (0 between uses) and codes in the next level; and a hash table of rows."""

    local: Ints
    codes: Ints
    slots: Ints


def whole_database(records: Ragged, units: Ints, items: Ints) -> Store:
    """The level of the empty itemset."""
    entry, row, branch = (with_amounts(struct, units.dtype) for struct in (ENTRY, ROW, BRANCH))
    store = Store(np.empty(len(units), entry), np.zeros(records.rows, row), np.zeros(len(items), branch))
    store.entries["code"], store.entries["amount"] = records.values, units
    store.rows["start"], store.rows["end"], store.rows["count"] = records.offsets[:-1], records.offsets[1:], 1
    store.branches["item"], store.branches["first"] = items, -1
    for_amounts(index_rows, units.dtype)(store, 0, records.rows, 0, len(items))
    return store


@InnerKernel
def add_local_utilities(source: Store, first: int, local: Ints) -> None:
    """For each later item, bound the itemsets that have it and the branch's item: sum all gains in their rows."""
    entries, at = source.entries, first
    while at >= 0:
        row = source.rows[entries[at]["row"]]
        bound = row["prefix"] + entries[at]["amount"]
        for entry in range(np.uint64(at + 1), row["end"]):
            bound += max(entries[entry]["amount"], 0)
        if bound > 0:
            for entry in range(np.uint64(at + 1), row["end"]):
                local[entries[entry]["code"]] += bound
        at = entries[at]["next"]


@InnerKernel
def open_branches(source: Store, parent: Any, target: Store, level: Any, scratch: Scratch, threshold: int) -> None:
    """Give the level a branch for each later item whose local utility reaches the threshold."""
    for sibling in range(parent["branch"] + 1, parent["end"]):
        code = np.uint64(sibling - parent["start"])
        scratch.codes[code] = -1
        if scratch.local[code] >= threshold:
            scratch.codes[code] = level["end"] - level["start"]
            branch = target.branches[level["end"]]
            branch["item"], branch["first"] = source.branches[sibling]["item"], -1
            branch["utility"] = branch["count"] = branch["bound"] = 0
            branch["rows"] = branch["size"] = branch["enders"] = branch["dominant"] = 0
            level["end"] += 1
        scratch.local[code] = 0


@InnerKernel
def copy_rows(source: Store, branch: Any, target: Store, level: Any, scratch: Scratch) -> None:
    """Add the branch's rows to the level, with the items that have a code there. Equal rows become one."""
    mask = 3
    while mask < 2 * branch["rows"]:
        mask = 2 * mask + 1
    for slot in range(mask + 1):
        scratch.slots[slot] = -1
    at = branch["first"]
    while at >= 0:
        old, new = source.rows[source.entries[at]["row"]], target.rows[level["rows"]]
        end, digest = level["entries"], np.int64(0)
        for entry in range(np.uint64(at + 1), old["end"]):
            # Writing every entry and keeping some is faster than a jump that cannot be predicted.
            code, copy = scratch.codes[source.entries[entry]["code"]], target.entries[np.uint64(end)]
            copy["code"], copy["amount"] = code & 0x7FFF_FFFF, source.entries[entry]["amount"]
            digest += (code + 1) * (code + 1) * (code + 0x9E3779B1)
            end += code >= 0
        if end > level["entries"]:
            new["start"], new["end"], new["count"] = level["entries"], end, old["count"]
            new["prefix"] = old["prefix"] + source.entries[at]["amount"]
            if not _merged(target, level["rows"], (digest * 0x2545F4914F6CDD1D) >> 32, mask, scratch.slots):
                level["rows"] += 1
                level["entries"] = end
        at = source.entries[at]["next"]


@InnerKernel
def _merged(store: Store, row: int, digest: Any, mask: int, slots: Ints) -> bool:
    """Add the row to an earlier one with the same items, or else enter it in the hash table."""
    entries, new, slot = store.entries, store.rows[row], digest & mask
    length = new["end"] - new["start"]
    while slots[slot] >= 0:
        old = store.rows[slots[slot]]
        if old["end"] - old["start"] == length:
            differences = 0
            for step in range(length):
                differences |= entries[old["start"] + step]["code"] ^ entries[new["start"] + step]["code"]
            if not differences:
                for step in range(length):
                    entries[old["start"] + step]["amount"] += entries[new["start"] + step]["amount"]
                old["prefix"] += new["prefix"]
                old["count"] += new["count"]
                return True
        slot = (slot + 1) & mask
    slots[slot] = row
    return False


@InnerKernel
def index_rows(store: Store, first_row: int, end_row: int, start: int, end: int) -> None:
    """Fill in the branches from `start` to `end`.

    In a row, an itemset of a branch is worth at most the prefix, the branch's item and the later
    gains. A row where that is a loss counts as 0, since a longer itemset may avoid the row.
    """
    branches = store.branches[start:end]
    for number in range(first_row, end_row):
        row = store.rows[number]
        prefix, count, last, later_gains = row["prefix"], row["count"], np.int64(row["end"]) - 1, 0
        for at in range(last, np.int64(row["start"]) - 1, -1):
            entry = store.entries[np.uint64(at)]
            amount, branch = entry["amount"], branches[entry["code"]]
            entry["row"], entry["next"] = number, branch["first"]
            branch["first"] = at
            branch["utility"] += prefix + amount
            branch["bound"] += max(prefix + amount + later_gains, 0)
            branch["count"] += count
            branch["rows"] += 1
            branch["size"] += last - at
            branch["enders"] += at == last
            branch["dominant"] += amount >= 0
            later_gains += max(amount, 0)
    reaching = 0
    for code in range(end - start - 1, -1, -1):
        reaching += branches[code]["enders"]
        branches[code]["dominant"] = branches[code]["dominant"] == reaching
