import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import xarframe
import xarframe_tku
from xarframe import Dataset, LimitError, Limits, SpecError
from xarframe.plugin import Run
from xarframe_tku import one_phase, two_phase
from xarframe_tku.amounts import Amounts
from xarframe_tku.ranking import top_itemsets

ROUNDED = Amounts.of
SEARCHES = ["one-phase", "two-phase"]
STRATEGIES = ["PE", "NU", "MD", "SE"]
SHOP_SPEC = Path(__file__).parents[2] / "specs" / "shop-profits.yaml"
TEXTBOOK = [
    {"A": 5, "C": 1, "D": 2},
    {"A": 10, "C": 6, "E": 6, "G": 5},
    {"A": 5, "B": 4, "C": 1, "D": 12, "E": 3, "F": 5},
    {"B": 8, "C": 3, "D": 6, "E": 3},
    {"B": 4, "C": 2, "E": 3, "G": 2},
]
SPEC = "source: sales.xml\nfor: {$sale: /sales/sale, $line: $sale/line}\nreturn:\n  item: %s\nmine: {tku: {}}\n"
SALES = '<sales>\n<sale><line item="a" amount="2"/></sale>\n<sale><line item="b" amount="%s"/></sale>\n</sales>'

small = st.integers(0, 4)
cents = st.integers(0, 999).map(lambda number: Decimal(number).scaleb(-2))
# These pass 64 bits, alone or in sums, and differ in digits that rounding loses.
huge = st.builds(lambda size, times, rest: size * times + rest, st.sampled_from([2**60, 10**40]), small, small)
thirds = st.integers(0, 90).map(lambda number: round(Decimal(number) / 3, 18))
ks = st.integers(1, 12) | st.just(500)


def records_of(amounts):
    return st.lists(st.dictionaries(st.sampled_from("abcdefg"), amounts, max_size=7), max_size=10)


def with_losses(amounts):
    return amounts | amounts.map(lambda amount: -amount)


gainful_records = st.sampled_from([small, cents, huge, thirds]).flatmap(records_of)
any_records = st.sampled_from([small, cents, huge, thirds]).map(with_losses).flatmap(records_of) | gainful_records


def mine(records, **options):
    return Dataset.from_transactions(records, [record.values() for record in records]).mine("tku", **options)


def top_utilities(records, k):
    totals = Counter()
    for record in records:
        for itemset in brute_force.subsets(record):
            totals[itemset] += sum(Fraction(record[item]) for item in itemset)
    least = min(sorted(totals.values(), reverse=True)[:k], default=0)
    return {itemset: utility for itemset, utility in totals.items() if utility > 0 and utility >= least}


def require_top(result, records, k, confidence=Fraction(1, 2)):
    top = top_utilities(records, k)
    counts = brute_force.count_itemsets([record] for record in records)
    ranked = sorted(top, key=lambda itemset: (-top[itemset], len(itemset), sorted(itemset)))
    assert [(row["items"], row["count"], Fraction(row["utility"])) for row in result.itemsets.to_pylist()] == [
        (sorted(itemset), counts[itemset], top[itemset]) for itemset in ranked
    ]
    rules = brute_force.rules(counts, confidence, 1)
    assert brute_force.rules_of(result) == {sides: rule for sides, rule in rules.items() if sides[0] | sides[1] in top}
    for rule in result.rules.to_pylist():
        assert Fraction(rule["utility"]) == top[frozenset(rule["antecedent"] + rule["consequent"])]


def borders_of(result):
    return [tuple(row.values()) for row in result.table("borders").to_pylist()]


def random_records(count, items, longest, least):
    generator = random.Random(1)
    baskets = (generator.sample(range(items), generator.randrange(longest + 1)) for _ in range(count))
    return [{str(item): generator.randint(least, 9) for item in basket} for basket in baskets]


@given(any_records, ks, brute_force.shares)
def test_one_phase_matches_brute_force(both_kernel_modes, records, k, confidence):
    require_top(mine(records, k=k, min_confidence=confidence), records, k, confidence)


@given(gainful_records, ks, st.lists(st.sampled_from(STRATEGIES), unique=True))
def test_two_phase_matches_brute_force(both_kernel_modes, records, k, strategies):
    require_top(mine(records, k=k, search="two-phase", strategies=strategies), records, k)


@pytest.mark.slow
@pytest.mark.parametrize("strategies", [[], *([strategy] for strategy in STRATEGIES)], ids=str)
@given(gainful_records, ks)
def test_no_strategy_raises_the_border_past_the_kth_utility(strategies, records, k):
    top = top_utilities(records, k)
    for _, border, _ in borders_of(mine(records, k=k, search="two-phase", strategies=strategies)):
        assert border <= (min(top.values()) if len(top) >= k else 0)


@pytest.mark.parametrize(("strategy", "bounds", "last"), [("PE", 2, 11), ("NU", 3, 5), ("MD", 2, 11)])
def test_fewer_than_k_pairs_or_nodes_raise_nothing(strategy, bounds, last):
    records = [{"a": 5, "b": 6, "c": 7}]
    for k, border in (bounds, last), (bounds + 1, 0):
        result = mine(records, k=k, search="two-phase", strategies=[strategy])
        assert borders_of(result)[0] == (strategy, border, None)
        require_top(result, records, k)


def test_the_textbook_example():
    full, base = (mine(TEXTBOOK, k=4, search="two-phase", strategies=chosen) for chosen in (None, []))
    assert full.itemsets["utility"].to_pylist() == [40, 36, 34, 31, 31]
    names, borders, candidates = zip(*borders_of(full), strict=True)
    assert names == ("PE", "NU", "MD", "MC", "SE")
    assert (borders[0], borders[-1]) == (18, 31)
    (_, _, listed), (last, _, checked) = borders_of(base)
    assert last == "scan"
    assert candidates[-2] < listed
    assert candidates[-1] < checked


@pytest.mark.parametrize(("search", "least"), [("one-phase", -6), ("one-phase", 0), ("two-phase", 0)])
@pytest.mark.parametrize(("items", "k"), [(9, 40), (60, 700)])
def test_a_larger_input_gives_one_answer_in_one_order_for_any_jobs(search, least, items, k):
    records = random_records(300, items, 7, least)
    one, five = (mine(records, k=k, search=search, jobs=jobs) for jobs in (1, 5))
    assert one.tables == five.tables
    require_top(one, records, k)


@pytest.mark.parametrize("k", [1, 3, 1500])
def test_a_crowd_of_ties_is_kept_whole(monkeypatch, k):
    monkeypatch.setattr(one_phase, "_TIES_KEPT_ON_TRUST", 0)
    records = [{"paid": 5} | dict.fromkeys("abcdefghij", 0), {"y": 3, "z": 4}]
    assert len(mine(records, k=k).itemsets) == {1: 1, 3: 1025, 1500: 1027}[k]


@pytest.mark.slow
@given(st.sampled_from([thirds, st.builds(lambda times, rest: 10**25 * times + rest, small, small)]), st.data(), ks)
def test_wide_integers_match_brute_force(monkeypatch, amounts, data, k):
    monkeypatch.setattr(Amounts, "of", lambda utilities, only_adds: ROUNDED(utilities, only_adds).widened(Run()))
    records = data.draw(records_of(with_losses(amounts)))
    require_top(mine(records, k=k), records, k)
    records = data.draw(records_of(amounts))
    require_top(mine(records, k=k, search="two-phase"), records, k)


HUGE = 10**25 + 7
CROWD = {str(item): item + 1 for item in range(9)}
OUTLIERS = {
    "alone": [{"odd": HUGE}],
    "fits 64 bits": [CROWD | {"odd": 10**18}],
    "among others": [CROWD | {"odd": HUGE}],
    "of a common item": [CROWD | {"3": HUGE}, {"4": HUGE // 3, "5": 1}],
    "beside a fraction": [{"odd": 10**14, "3": Decimal("1e-18")}],
    "a loss": [CROWD | {"3": -HUGE}],
    "refunded": [CROWD | {"odd": HUGE}, CROWD | {"odd": -HUGE}],
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", OUTLIERS)
def test_outliers_leave_few_itemsets_to_add_up(monkeypatch, kind):
    def top_of_few(found, *others):
        assert len(found.items) < 200
        return top_itemsets(found, *others)

    monkeypatch.setattr(xarframe_tku, "top_itemsets", top_of_few)
    monkeypatch.setattr(one_phase, "_TIES_KEPT_ON_TRUST", 0)
    monkeypatch.setattr(two_phase, "_MOST_ROUNDED_CANDIDATES", 100)
    records = random_records(300, 40, 7, 1) + OUTLIERS[kind]
    for search in SEARCHES[: 1 if kind in ("a loss", "refunded", "among others", "fits 64 bits") else 2]:
        require_top(mine(records, search=search), records, 10)


def test_an_outlier_in_a_long_record_does_not_go_through_all_subsets():
    result = mine([{item: item + 1 for item in range(60)} | {"odd": HUGE}], k=3, limits=Limits(rows=100_000))
    assert result.itemsets["utility"].to_pylist() == [HUGE + 1830, HUGE + 1829, HUGE + 1828]


def test_a_crowd_of_ties_that_is_beaten_later_is_no_failure():
    # The loss gives "paid" the highest TWU, so its 2 ** 40 ties are met first.
    records = [{"paid": 5} | dict.fromkeys(range(40), 0), {"paid": 0, "x": 50}, {"x": -50}, {"y": 3, "z": 4}]
    result = mine(records, k=2, jobs=1, limits=Limits(rows=100))
    assert result.itemsets["items"].to_pylist() == [["paid", "x"], ["y", "z"]]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("limits", "message"), [(Limits(rows=1000), "more than 1,000"), (Limits(memory=10**7), "limit is 10 MB")]
)
def test_too_many_ties_are_refused(search, limits, message):
    with pytest.raises(LimitError, match=rf"{message}.*\n.*ower k"):
        mine([{"paid": 5} | dict.fromkeys(range(60), 0)], k=1, search=search, limits=limits)


def test_a_two_phase_explosion_points_to_the_other_search(monkeypatch):
    monkeypatch.setattr(two_phase, "MOST_CANDIDATES", 100)
    with pytest.raises(LimitError, match=r"more than 100 candidates\n.*search: one-phase"):
        mine(random_records(50, 20, 20, 1), search="two-phase")


def test_long_equal_records_do_not_go_through_all_subsets():
    result = mine([dict.fromkeys(range(80), 1)] * 3, k=2)
    assert Counter(result.itemsets["utility"].to_pylist()) == {240: 1, 237: 80}


def test_two_phase_refuses_a_loss():
    with pytest.raises(SpecError, match=r"negative utilities, and b has one\n.*one-phase"):
        mine([{"a": 1, "b": -1}], search="two-phase")


def test_strategies_without_two_phases_get_a_warning():
    assert "no effect" in mine(TEXTBOOK, strategies=["PE"]).notes[0]


@pytest.mark.parametrize(
    ("records", "reason"),
    [
        ([], "no records"),
        ([{"a": 0, "b": -1}], "No itemset has a utility above 0"),
        ([{"a": 1}, {"b": 1}], "a rule needs two. Raise k"),
        ([{"a": 1, "b": 1}, *[{"a": 1}, {"b": 1}] * 2], "Try min_confidence: 0.33"),
    ],
)
def test_an_empty_result_says_why(records, reason):
    result = mine(records)
    assert len(result.rules) == 0
    assert reason in result.notes[-1]


def test_a_missing_utility_shows_the_line_to_add(write, cli):
    write("sales.xml", SALES % 3)
    status, _, err = cli("mine", write("spec.yaml", SPEC % "$line/@item"))
    assert status == 2
    assert "spec.yaml:3" in err
    assert "utility: $line/@qty * $line/@price" in err


def test_a_utility_that_is_not_a_number_is_located(write, cli):
    write("sales.xml", SALES % "n/a")
    status, _, err = cli("mine", write("spec.yaml", SPEC % "{value: $line/@item, utility: $line/@amount}"))
    assert status == 2
    assert "sales.xml:3" in err
    assert '"n/a"' in err


def test_quotients_stay_exact(write):
    sale = '<sale><line item="%s" amount="100"/></sale>'
    write("sales.xml", f"<sales>{sale % 'a' * 7}{sale % 'b'}</sales>")
    result = xarframe.mine(write("spec.yaml", SPEC % "{value: $line/@item, utility: $line/@amount div 3}"))
    seven, one = map(Fraction, result.itemsets["utility"].to_pylist())
    assert seven == 7 * one
    assert abs(one - Fraction(100, 3)) < Fraction(1, 10**18)


def test_the_shop_example_joins_quantities_to_prices_and_shows_the_itemsets(cli):
    best = xarframe.mine(SHOP_SPEC).itemsets.to_pylist()[0]
    assert (best["items"], best["utility"]) == (["product=espresso machine"], 4 * Decimal("77.50"))
    assert "\nitemsets\n" in cli("mine", SHOP_SPEC).out
