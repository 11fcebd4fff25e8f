"""The shortcuts of the itemset search, on data that is large and wide enough to take them."""

import random
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
from xarframe import Dataset, LimitError, Limits
from xarframe.mining.itemsets import database, dense, index
from xarframe.plugin import InnerKernel, Itemsets, Ragged, Run, confident_splits, mixed, prepare

FINDS = ["itemsets", "closed", "maximal"]


def expected_itemsets(baskets, find, min_count, max_length=None):
    every = brute_force.frequent(brute_force.count_itemsets([basket] for basket in baskets), min_count)
    return brute_force.frequent(every if find == "itemsets" else brute_force.condensed(every, find), 1, max_length)


def check(baskets, find, min_count, max_length=None):
    result = Dataset.from_transactions(baskets).mine("apriori", find=find, min_count=min_count, max_length=max_length)
    assert brute_force.itemsets_of(result) == expected_itemsets(baskets, find, min_count, max_length)


def always_transpose(monkeypatch):
    monkeypatch.setattr(dense, "_FEWEST_ENTRIES", 0)
    monkeypatch.setattr(dense, "_ENTRIES_PER_WORD", 0)


def wide_baskets(seed):
    """More items than a word has bits: a few common ones, and patterns of rare ones. Odd seeds repeat baskets."""
    generator = random.Random(seed)
    patterns = [generator.sample(range(4, 90), generator.randrange(1, 5)) for _ in range(70)]

    def basket():
        rare = [item for pattern in generator.sample(patterns, 2) for item in pattern if generator.random() < 0.85]
        return [str(item) for item in rare + generator.sample(range(4), generator.randrange(4))]

    return [
        own
        for own in (basket() for _ in range(110))
        for _ in range(generator.choice([1, 2, 2, 2, 9]) if seed % 2 else 1)
    ]


@pytest.mark.parametrize("find", FINDS)
@pytest.mark.parametrize("seed", range(4))
def test_sparse_data_that_is_counted_by_rows(both_kernel_modes, find, seed):
    loners = [[f"x{number}"] for number in range(300)] * 4  # with many items, tallies are cleared row by row
    check(wide_baskets(seed) + loners, find, min_count=2 + seed // 2, max_length=4 if seed == 3 else None)


@pytest.mark.slow
@pytest.mark.parametrize("find", FINDS)
@pytest.mark.parametrize("seed", range(2))
def test_masks_of_several_words(both_kernel_modes, monkeypatch, find, seed):
    always_transpose(monkeypatch)
    baskets = wide_baskets(seed)
    assert len(expected_itemsets(baskets, "itemsets", 2, max_length=1)) > 64
    check(baskets, find, min_count=2)


@pytest.mark.parametrize("find", FINDS)
@given(brute_force.baskets | brute_force.many_baskets, st.integers(1, 5), st.none() | st.integers(1, 4))
def test_transposed_masks_match_brute_force(both_kernel_modes, monkeypatch, find, baskets, min_count, length):
    always_transpose(monkeypatch)
    check(baskets, find, min_count, length)


@pytest.mark.parametrize("find", FINDS)
@given(st.lists(st.sets(st.sampled_from("abcdefghi"), max_size=3), max_size=12), st.integers(1, 8), st.integers(3, 9))
def test_nearly_full_baskets_imply_items_and_look_ahead(both_kernel_modes, find, gaps, min_count, length):
    check([sorted(set("abcdefghi") - gap) for gap in gaps], find, min_count, length)


def test_maximal_sets_do_not_go_through_all_closed_ones():
    # Each of the 2**40 subsets is closed.
    baskets = [set(range(40)) - {gap} for gap in range(41)]
    result = Dataset.from_transactions(baskets).mine("apriori", find="maximal", min_count=1, limits=Limits(seconds=120))
    assert brute_force.itemsets_of(result) == {frozenset(map(str, range(40))): 1}


@pytest.mark.parametrize("find", FINDS)
def test_the_order_is_the_same_for_any_jobs(find):
    dataset = Dataset.from_transactions(wide_baskets(1) * 3)
    one, seven = (dataset.mine("apriori", find=find, min_count=4, jobs=jobs) for jobs in (1, 7))
    assert one.itemsets.equals(seven.itemsets)


def test_the_row_limit_is_exact_for_implied_items(both_kernel_modes):
    dataset = Dataset.from_transactions([range(11)])
    assert len(dataset.mine("apriori", find="itemsets", min_count=1, limits=Limits(rows=2047)).itemsets) == 2047
    with pytest.raises(LimitError, match="more than 2,046 itemsets"):
        dataset.mine("apriori", find="itemsets", min_count=1, limits=Limits(rows=2046))


def test_rules_of_long_itemsets_outgrow_their_first_room(both_kernel_modes):
    baskets = [list("abcdefg"), list("abcde"), list("cdefg")]
    result = Dataset.from_transactions(baskets).mine("apriori", min_count=1)
    assert brute_force.rules_of(result) == brute_force.rules(expected_itemsets(baskets, "itemsets", 1), Fraction(1, 2))


@pytest.mark.parametrize("both_kernel_modes", ["interpreted"], indirect=True)
def test_digests_that_collide_do_no_harm(both_kernel_modes, monkeypatch):
    monkeypatch.setattr(index, "mixed", lambda number: mixed(number) if number >> 32 else np.int64(number))
    monkeypatch.setattr(database, "mixed", InnerKernel(lambda number: 0 * number))
    baskets = [basket[:4] for basket in wide_baskets(1)]
    assert len(expected_itemsets(baskets, "itemsets", 2, max_length=1)) > 64
    result = Dataset.from_transactions(baskets).mine("apriori", min_count=2)
    assert brute_force.rules_of(result) == brute_force.rules(expected_itemsets(baskets, "itemsets", 2), Fraction(1, 2))


@pytest.mark.parametrize("lists", [[[0], [0, 1]], [[1], [0, 1]]])
def test_rules_need_all_subsets(both_kernel_modes, lists):
    with pytest.raises(ValueError, match="all subsets"):
        confident_splits(Itemsets(Ragged.from_lists(lists, 2), np.array([1, 1])), Fraction(0), None, Run())


@pytest.mark.parametrize("values", [5, 500])
def test_preparing_takes_little_memory_beyond_its_answer(monkeypatch, values):
    monkeypatch.setattr(database, "_MOST_MERGED_ROWS", 1000)
    records = 300_000
    items = np.random.default_rng(0).integers(0, values, (records, 3)) + values * np.arange(3)
    baskets = Ragged.from_lengths(np.full(records, 3), items.ravel(), 3 * values)
    prepare(baskets, 1)  # compiling takes memory too
    tracemalloc.start()
    try:
        prepared, _ = prepare(baskets, 1)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert prepared.weights.sum() == records
    assert peak - kept < records
