import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import xarframe
from xarframe import Dataset, LimitError, Limits

SEARCHES = ["depth-first", "level-wise"]
any_baskets = brute_force.baskets | brute_force.many_baskets
lengths = st.none() | st.integers(1, 4)


def counts_of(baskets):
    return brute_force.count_itemsets([basket] for basket in baskets)


@pytest.mark.parametrize("search", SEARCHES)
@given(any_baskets, st.integers(1, 5), brute_force.shares, lengths, lengths)
def test_itemsets_and_rules_match_brute_force(
    both_kernel_modes, search, baskets, min_count, confidence, length, consequent
):
    result = Dataset.from_transactions(baskets).mine(
        "apriori",
        min_count=min_count,
        min_confidence=confidence,
        max_length=length,
        max_consequent=consequent,
        search=search,
    )
    expected = brute_force.frequent(counts_of(baskets), min_count, length)
    assert brute_force.itemsets_of(result) == expected
    assert brute_force.rules_of(result) == brute_force.rules(expected, confidence, consequent)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("find", ["closed", "maximal"])
@given(any_baskets, st.integers(1, 5), lengths)
def test_closed_and_maximal_match_brute_force(both_kernel_modes, search, find, baskets, min_count, length):
    every = brute_force.frequent(counts_of(baskets), min_count)
    expected = brute_force.condensed(every, find)
    result = Dataset.from_transactions(baskets).mine(
        "apriori", min_count=min_count, find=find, max_length=length, search=search
    )
    assert brute_force.itemsets_of(result) == brute_force.frequent(expected, 1, length)


@given(brute_force.baskets, st.integers(1, 3))
def test_levels_count_the_joins_and_the_pruning(baskets, min_count):
    frequent = brute_force.frequent(counts_of(baskets), min_count)
    levels = (
        Dataset.from_transactions(baskets).mine("apriori", min_count=min_count, search="level-wise").table("levels")
    )
    for level in levels.to_pylist()[1:]:
        smaller = {items for items in frequent if len(items) == level["size"] - 1}
        joined = {one | other for one, other in combinations(smaller, 2) if len(one | other) == level["size"]}
        assert level["candidates"] == len(joined)
        assert level["pruned"] == sum(any(items - {item} not in smaller for item in items) for items in joined)
    sizes = Counter(map(len, frequent))
    assert sizes == Counter({level["size"]: level["frequent"] for level in levels.to_pylist()})


def test_levels_of_the_textbook_example():
    dataset = Dataset.from_transactions([[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]])
    levels = dataset.mine("apriori", min_support=0.5, search="level-wise").table("levels")
    assert [tuple(row.values()) for row in levels.to_pylist()] == [(1, 5, 0, 4), (2, 6, 0, 4), (3, 3, 2, 1)]


@pytest.mark.parametrize("support", [0.07, "7%", "0.07", "7e-2"])
def test_thresholds_are_inclusive_and_exact(support):
    dataset = Dataset.from_transactions([["a", "b"]] * 7 + [["a"]] * 3 + [["c"]] * 90)
    assert len(dataset.mine("apriori", min_support=support, min_confidence=0.7).rules) == 2
    assert len(dataset.mine("apriori", min_support=support, min_confidence="0.70000000000000000001").rules) == 1


def test_a_larger_input_gives_one_answer_in_one_order_for_any_jobs():
    generator = random.Random(1)
    baskets = [generator.sample(range(40), generator.randrange(7)) for _ in range(3000)]
    dataset = Dataset.from_transactions(baskets)
    one, five = (dataset.mine("apriori", min_count=3, min_confidence=0.3, jobs=jobs) for jobs in (1, 5))
    assert one.itemsets.equals(five.itemsets)
    assert one.rules.equals(five.rules)
    assert brute_force.itemsets_of(one) == brute_force.frequent(counts_of([list(map(str, b)) for b in baskets]), 3)


@pytest.mark.parametrize("search", SEARCHES)
def test_an_explosion_is_refused(search):
    dataset = Dataset.from_transactions([range(60)] * 2)
    with pytest.raises(LimitError, match=r"more than 10,000 itemsets\n.*min_count"):
        dataset.mine("apriori", min_count=1, search=search, limits=Limits(rows=10_000))


@pytest.mark.parametrize("find", ["closed", "maximal"])
def test_closed_sets_do_not_go_through_all_subsets(find):
    result = Dataset.from_transactions([range(60)] * 2).mine("apriori", min_count=1, find=find)
    assert brute_force.itemsets_of(result) == {frozenset(map(str, range(60))): 2}


def test_the_row_limit_is_inclusive_and_covers_rules():
    dataset = Dataset.from_transactions([range(4)])
    assert len(dataset.mine("apriori", min_count=1, limits=Limits(rows=50)).rules) == 50
    with pytest.raises(LimitError, match="more than 49 rules"):
        dataset.mine("apriori", min_count=1, limits=Limits(rows=49))


@pytest.mark.parametrize(
    ("baskets", "options", "reason"),
    [
        ([], {}, "no records"),
        ([[], []], {}, "No record has an item"),
        ([["a"], ["a"], ["b"]], {"min_count": 3}, "The commonest, a, is in 2 of 3. Try min_count: 1"),
        ([["a"], ["b"]], {}, "No record has two items"),
        ([["a", "b"], ["a"], ["b"]], {"min_count": 2}, "No two items occur together in 2 records"),
        ([["a", "b"]], {"max_length": 1}, "Raise max_length"),
        ([["a", "b"], ["a"], ["a"], ["b"], ["b"]], {"min_count": 1}, "the best has 33.3%. Try min_confidence: 0.33"),
    ],
)
def test_an_empty_result_says_why(baskets, options, reason):
    result = xarframe.Dataset.from_transactions(baskets).mine("apriori", **options)
    assert len(result.rules) == 0
    assert reason in result.notes[-1]
