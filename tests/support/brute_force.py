"""The definitions, written as plainly as possible, for the miners to be tested against."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

from hypothesis import strategies as st

baskets = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=6), max_size=14)
# Repeats make rows with weights, and bitmaps of several words.
many_baskets = st.lists(
    st.tuples(st.lists(st.sampled_from("abcdefg"), max_size=6), st.integers(1, 40)), max_size=8
).map(lambda pairs: [basket for basket, copies in pairs for _ in range(copies)])
shares = st.sampled_from([Fraction(0), Fraction(1, 4), Fraction(1, 2), Fraction(3, 5), Fraction(1)])


def subsets(items):
    return {frozenset(chosen) for size in range(1, len(set(items)) + 1) for chosen in combinations(set(items), size)}


def count_itemsets(records):
    """A record is a list of rows, and holds the itemsets that one of its rows holds."""
    return Counter(itemset for rows in records for itemset in set().union(*map(subsets, rows)))


def frequent(counts, min_count, max_length=None):
    return {items: count for items, count in counts.items() if count >= min_count and len(items) <= (max_length or 99)}


def condensed(itemsets, find):
    """The closed or the maximal ones among all frequent itemsets."""
    beaten = {
        items - {item}
        for items, count in itemsets.items()
        for item in items
        if find == "maximal" or itemsets.get(items - {item}) == count
    }
    return {items: count for items, count in itemsets.items() if items not in beaten}


def rules(itemsets, min_confidence, max_consequent=None, counts_for=None):
    """`counts_for` gives the counts of the itemsets in the unit of two sides."""
    found = {}
    for whole in itemsets:
        for right in subsets(whole) - {whole}:
            counts = counts_for(whole - right, right) if counts_for else itemsets
            if (
                len(right) <= (max_consequent or 99)
                and Fraction(counts[whole], counts[whole - right]) >= min_confidence
            ):
                found[whole - right, right] = counts[whole], counts[whole - right], counts[right]
    return found


def itemsets_of(result):
    found = {frozenset(row["items"]): row["count"] for row in result.itemsets.to_pylist()}
    assert len(found) == len(result.itemsets), "an itemset is listed twice"
    return found


def rules_of(result):
    found = {
        (frozenset(row["antecedent"]), frozenset(row["consequent"])): (
            row["count"],
            row["antecedent_count"],
            row["consequent_count"],
        )
        for row in result.rules.to_pylist()
    }
    assert len(found) == len(result.rules), "a rule is listed twice"
    return found
