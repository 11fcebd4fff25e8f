from collections import Counter
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
from xarframe import Dataset, LimitError, Limits, SpecError
from xarframe_tku import one_phase

MORE = settings(max_examples=3 * settings().max_examples)
RUNNING_EXAMPLE = [
    {"A": 5, "C": 1, "D": 2},
    {"A": 10, "C": 6, "E": 6, "G": 5},
    {"A": 5, "B": 4, "C": 1, "D": 12, "E": 3, "F": 5},
    {"B": 8, "C": 3, "D": 6, "E": 3},
    {"B": 4, "C": 2, "E": 3, "G": 2},
]
extremes = st.sampled_from(["0.1", "0.2", "0.3", "9223372036854775807", "1e30", "0.333333333333333333"]).map(Decimal)
gains = st.integers(0, 4) | st.integers(0, 100)
ks = st.integers(1, 12) | st.just(200)


def records_of(*amounts):
    return st.one_of(
        st.lists(st.dictionaries(st.sampled_from("abcdefg"), own, max_size=6), max_size=10) for own in amounts
    )


def dataset_of(records):
    return Dataset.from_transactions(records, [list(record.values()) for record in records])


def top(records, k):
    utilities = Counter()
    for record in records:
        for items in brute_force.subsets(record):
            utilities[items] += sum(Fraction(record[item]) for item in items)
    ranked = sorted(utilities.values(), reverse=True)
    return {items: own for items, own in utilities.items() if own > 0 and own >= ranked[:k][-1]}


def assert_right(result, records, k, confidence=Fraction(1, 2)):
    expected, counts = top(records, k), brute_force.count_itemsets([record] for record in records)
    rows = result.itemsets.to_pylist()
    assert {frozenset(row["items"]): Fraction(row["utility"]) for row in rows} == expected
    assert brute_force.itemsets_of(result) == {items: counts[items] for items in expected}
    assert rows == sorted(rows, key=lambda row: (-Fraction(row["utility"]), len(row["items"]), row["items"]))
    rules = brute_force.rules(counts, confidence, 1)
    assert brute_force.rules_of(result) == {sides: rules[sides] for sides in rules if sides[0] | sides[1] in expected}


@MORE
@given(
    records_of(gains, st.integers(-5, 5), gains | extremes | extremes.map(Decimal.copy_negate)), ks, brute_force.shares
)
def test_the_one_phase_search_matches_brute_force(both_kernel_modes, records, k, confidence):
    assert_right(dataset_of(records).mine("tku", k=k, min_confidence=confidence), records, k, confidence)


@MORE
@given(records_of(gains, gains | extremes), ks, st.sets(st.sampled_from(["PE", "NU", "MD", "SE"])))
def test_the_two_phase_search_matches_brute_force(both_kernel_modes, records, k, strategies):
    assert_right(dataset_of(records).mine("tku", k=k, search="two-phase", strategies=sorted(strategies)), records, k)


@pytest.mark.parametrize("strategies", [[], ["PE"], ["NU"], ["MD"], ["SE"]])
@given(records_of(gains), ks)
def test_no_strategy_raises_the_border_past_the_kth_utility(strategies, records, k):
    borders = dataset_of(records).mine("tku", k=k, search="two-phase", strategies=strategies).table("borders")
    expected = top(records, k)
    assert set(borders["strategy"].to_pylist()) - {"MC", "scan"} == set(strategies)
    assert max(borders["border"].to_pylist()) <= (min(expected.values()) if len(expected) >= k else 0)


def test_the_running_example():
    dataset = dataset_of(RUNNING_EXAMPLE)
    full, base = (dataset.mine("tku", k=4, search="two-phase", strategies=own) for own in (None, []))
    steps = {row["strategy"]: row for row in full.table("borders").to_pylist()}
    assert list(steps) == ["PE", "NU", "MD", "MC", "SE"]
    assert (steps["PE"]["border"], steps["SE"]["border"]) == (18, 31)
    assert steps["MC"]["candidates"] < base.table("borders")["candidates"][0].as_py()
    assert full.itemsets["utility"].to_pylist() == [40, 36, 34, 31, 31]


@given(records_of(st.integers(0, 1)), ks)
def test_a_crowd_of_ties_is_collected_by_a_second_search(monkeypatch, records, k):
    for name, value in (("_TIES_KEPT_ON_TRUST", 0), ("_SMALLEST_BATCH", 1), ("_LARGEST_BATCH", 1)):
        monkeypatch.setattr(one_phase, name, value)
    assert_right(dataset_of(records).mine("tku", k=k), records, k)


def test_the_order_does_not_depend_on_jobs():
    records = [{(n * step) % 37: 1 + (n + step) % 3 for step in range(1, 9)} for n in range(500)]
    one, four = (dataset_of(records).mine("tku", k=300, jobs=jobs) for jobs in (1, 4))
    assert one == four


@pytest.mark.parametrize("search", ["one-phase", "two-phase"])
def test_endless_ties_are_refused(search):
    dataset = dataset_of([{"paid": 1, **dict.fromkeys(range(60), 0)}])
    with pytest.raises(LimitError, match="more than 50,000"):
        dataset.mine("tku", k=1, search=search, limits=Limits(rows=50_000))


def test_the_two_phase_search_refuses_losses():
    with pytest.raises(SpecError, match="negative utilities, and b has one"):
        dataset_of([{"a": 1, "b": -1}]).mine("tku", search="two-phase")


@pytest.mark.parametrize(
    ("utility", "problem"),
    [
        ("", "s.yaml:4:1: tku needs a field with a utility"),
        (", utility: $l/@n * $p/@price", 'd.xml:3: "n/a" is not a number'),
        (", utility: round($l/@n * $p/@price)", 'd.xml:3: "n/a" is not a number'),
    ],
)
def test_a_missing_or_bad_utility_is_located(write, cli, utility, problem):
    write("d.xml", '<d><l k="1" n="2"/>\n<p k="0" price="n/a"/>\n<p k="1" price="n/a"/></d>')
    head = "source: d.xml\nfor: {$l: /d/l, $p: /d/p}\nwhere: $l/@k = $p/@k\n"
    status, _, err = cli("mine", write("s.yaml", f"{head}return:\n  k: {{value: $l/@k{utility}}}"), "--miner", "tku")
    assert (status, problem in err) == (2, True)
