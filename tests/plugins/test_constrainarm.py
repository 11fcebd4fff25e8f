import json
import random
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import xarframe
from xarframe import Dataset, LimitError, Limits, SpecError
from xarframe_constrainarm import levels
from xarframe_constrainarm.rules import confidence_score

ITINERARIES = Path(__file__).parents[2] / "specs" / "itineraries.yaml"
SIDES = {"antecedent": ["antecedent"], "consequent": ["consequent"], "both": ["antecedent", "consequent"]}
any_baskets = (brute_force.baskets | brute_force.many_baskets).filter(any)


def count(records, items):
    return sum(record >= set(items) for record in records)


def sets_by_definition(subset, constraint, top_n, min_count):
    found, candidates = [], {frozenset([item]) for record in subset for item in record - set(constraint)}
    while candidates:
        ranked = sorted((-count(subset, items), sorted(items)) for items in candidates)
        level = [(items, -negated) for negated, items in ranked[:top_n] if -negated >= min_count]
        found += level
        pairs = combinations([frozenset(items) for items, _ in level], 2)
        candidates = {one | other for one, other in pairs if len(one - other) == 1}
    return found


def tables_by_definition(baskets, constraints, top_n, min_count=1, side="antecedent"):
    records = [set(map(str, basket)) for basket in baskets]
    subsets, itemsets, rules = [], [], []
    for constraint in constraints:
        subset = [record for record in records if record >= set(constraint)]
        found, size = sets_by_definition(subset, constraint, top_n, min_count), len(subset)
        subsets.append((constraint, size, len(found)))
        itemsets += [(constraint, items, both, size, both / size) for items, both in found]
        for own in SIDES[side]:
            ranked = []
            for items, both in found:
                left, right = (constraint, items) if own == "antecedent" else (items, constraint)
                totals = count(records, left), count(records, right)
                row = (constraint, own, left, right, both, *totals, size, both / size)
                ranked.append((-Fraction(both, totals[0]), -both, len(items), items, row))
            rules += [entry[-1] for entry in sorted(ranked)[:top_n]]
    return subsets, itemsets, rules


def rows_of(table, names):
    return [tuple(row.values()) for row in table.select(names.split()).to_pylist()]


def tables_of(result):
    counts = "count antecedent_count consequent_count"
    return (
        rows_of(result.table("subsets"), "constraint subset_size itemsets"),
        rows_of(result.itemsets, "constraint items count subset_size subset_support"),
        rows_of(result.rules, f"constraint side antecedent consequent {counts} subset_size subset_confidence"),
    )


def mine(baskets, **options):
    return Dataset.from_transactions(baskets).mine("constrainarm", **options)


def every_item(baskets):
    return [[item] for item in sorted({str(item) for basket in baskets for item in basket})]


@given(any_baskets, st.integers(1, 12), st.integers(1, 3), st.sampled_from(list(SIDES)))
def test_each_matches_brute_force(both_kernel_modes, baskets, top_n, min_count, side):
    options = {"top_n": top_n, "min_count": min_count, "side": side}
    expected = tables_by_definition(baskets, every_item(baskets), **options)
    assert tables_of(mine(baskets, each="item", **options)) == expected


@given(any_baskets, st.integers(1, 8), st.integers(1, 3), st.data())
def test_constraints_match_brute_force(both_kernel_modes, baskets, top_n, min_count, data):
    items = st.sampled_from([item for (item,) in every_item(baskets)])
    written = data.draw(st.lists(st.lists(items, min_size=1, max_size=3), min_size=1, max_size=4))
    distinct = list(map(list, dict.fromkeys(tuple(sorted(set(constraint))) for constraint in written)))
    options = {"top_n": top_n, "min_count": min_count, "side": "both"}
    assert tables_of(mine(baskets, constraints=written, **options)) == tables_by_definition(
        baskets, distinct, **options
    )


@pytest.mark.parametrize("seed", range(3))
def test_ties_among_more_items_than_a_word_has_bits(both_kernel_modes, seed):
    generator = random.Random(seed)
    baskets = [["c", item] for item in range(100, 164)] * 3
    baskets += [["c", *generator.sample(range(160, 180), 5)] for _ in range(14)]
    options = {"top_n": 84, "side": "both"}
    assert tables_of(mine(baskets, constraints="c", **options)) == tables_by_definition(baskets, [["c"]], **options)


@pytest.mark.parametrize("both_kernel_modes", ["interpreted"], indirect=True)
def test_equal_hashes_do_not_join_sets(both_kernel_modes, monkeypatch):
    monkeypatch.setattr(levels, "mixed", lambda item: 0)
    generator = random.Random(2)
    baskets = [generator.sample(range(9), 6) for _ in range(20)]
    assert tables_of(mine(baskets, each="item", top_n=7)) == tables_by_definition(baskets, every_item(baskets), 7)


def test_a_larger_input_gives_one_answer_in_one_order_for_any_jobs():
    generator = random.Random(1)
    baskets = [generator.sample(range(30), generator.randrange(8)) for _ in range(1000)]
    expected = tables_by_definition(baskets, every_item(baskets), 6, side="both")
    for jobs in (1, 5):
        assert tables_of(mine(baskets, each="item", top_n=6, side="both", jobs=jobs)) == expected


def test_confidences_that_floats_cannot_tell_apart(both_kernel_modes):
    total = 2**31 - 1
    assert (total - 1) / total == (total - 2) / (total - 1)
    assert confidence_score(total, total) > confidence_score(total - 1, total) > confidence_score(total - 2, total - 1)
    assert confidence_score(1, 3) == confidence_score(700_000_000, 2_100_000_000)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a", [["a"]]),
        (5, [["5"]]),
        (["item=a", 5], [["a"], ["5"]]),
        ([{"a", 5}, ("item = 5", " a")], [["5", "a"]]),
        (["cafe\u0301  noir", "th\u00e9"], [["caf\u00e9 noir"], ["the\u0301"]]),
        (["item=b", "b", "b "], [["item=b"], ["b"], ["b "]]),
    ],
)
def test_ways_to_name_items_of_transactions(written, meant):
    result = mine([["a", 5, "caf\u00e9 noir", "the\u0301"], ["item=b", "b", "b "]], constraints=written)
    assert result.table("subsets")["constraint"].to_pylist() == meant


@pytest.mark.parametrize(
    ("baskets", "options", "reason"),
    [
        ([], {"each": "item"}, "no records"),
        ([[], []], {"constraints": "a"}, "No record has an item"),
        ([["a"], ["b"]], {"constraints": [["a", "b"]]}, "No record holds all the items of a constraint"),
        ([["a"], ["b", "c"]], {"constraints": "a"}, "have no other item"),
        ([["a", "b"]] * 2, {"each": "item", "min_count": 5}, "in 5 records; the best does in 2. Try min_count: 2."),
    ],
)
def test_an_empty_result_says_why(baskets, options, reason):
    result = mine(baskets, **options)
    assert len(result.rules) == 0
    assert reason in result.notes[-1]


def test_python_users_are_shown_the_argument_to_add():
    with pytest.raises(SpecError, match=r"Pass constraints=\[\['b'\]\], or each='item'"):
        mine([["a", "b"], ["b"]])


@pytest.mark.parametrize(
    ("top_n", "limits", "message"),
    [
        (10**12, Limits(), "more than 50,000,000 itemsets"),
        (5000, Limits(rows=10_000), "more than 10,000 itemsets"),
        (5000, Limits(memory=2_000_000), "the limit is 2 MB"),
    ],
)
def test_an_explosion_is_refused(top_n, limits, message):
    with pytest.raises(LimitError, match=rf"{message}\nLower top_n"):
        mine([range(60)] * 2, constraints=0, top_n=top_n, limits=limits)


def test_the_row_limit_is_inclusive_and_covers_rules(both_kernel_modes):
    options = {"each": "item", "top_n": 10**12}
    assert len(mine([range(4)], limits=Limits(rows=28), **options).itemsets) == 28
    with pytest.raises(LimitError, match="more than 55 rules"):
        mine([range(4)], side="both", limits=Limits(rows=55), **options)
    with pytest.raises(LimitError, match="more than 27 itemsets"):
        mine([range(4)], each="item", top_n=3, limits=Limits(rows=27))


def test_the_worked_example(cli, tmp_path):
    assert cli("mine", ITINERARIES, "-o", tmp_path / "rules.json").status == 0
    subsets, _, rules = tables_of(xarframe.load_result(tmp_path / "rules.json"))
    assert [row[:2] for row in subsets] == [(["sight=Castle"], 6), (["party=family", "season=summer"], 3)]
    assert rules[0][2:7] == (["sight=Castle"], ["sight=Old Town"], 6, 6, 11)


@pytest.mark.parametrize(
    ("setting", "constraints"),
    [
        ("each=party", [["party=couple"], ["party=family"], ["party=solo"]]),
        ("constraints=[sight = Old   Town, party=solo]", [["sight=Old Town"], ["party=solo"]]),
    ],
)
def test_a_setting_replaces_the_constraints_of_the_spec(cli, setting, constraints):
    outcome = cli("mine", ITINERARIES, "--set", setting, "--format", "json")
    assert [row["constraint"] for row in json.loads(outcome.out)["subsets"]] == constraints


@pytest.mark.parametrize(
    ("options", "status", "texts"),
    [
        ("{}", 2, ["spec.yaml:5:", "needs a constraint", 'constraints: [["item=milk, whole"]]', "each: item"]),
        ("{constraints: []}", 2, ["needs a constraint"]),
        ("{constraints: [[]]}", 2, ["needs at least one item"]),
        ("{constraints: [{item: tea}]}", 2, ["write an item as field=value"]),
        ("{constraints: [[[item=tea]]]}", 2, ["not of lists"]),
        ("{constraints: [[item=tae]]}", 2, ["spec.yaml:5:", 'the item "item=tae"', 'Did you mean "item=tea"']),
        ("{constraints: [Tea]}", 2, ['Did you mean "item=tea"?']),
        ("{constraints: [zzz]}", 2, ['Items look like "item=']),
        ("{each: itme}", 2, ['unknown field "itme"', 'Did you mean "item"?']),
        ("{each: item, constraints: [item=tea]}", 2, ["give constraints or each, not both"]),
        ("{each: item, top_n: 0}", 2, ["top_n"]),
        ("{each: item}", 3, ["more than 1 itemset\n", "Lower top_n"]),
        ("{each: shop}", 0, ['No record has a value of "shop"']),
    ],
)
def test_messages_on_the_command_line(cli, write, options, status, texts):
    write("d.xml", "<d><b><i>tea</i><i>milk, whole</i></b><b><i>milk, whole</i></b></d>")
    query = "source: d.xml\nfor: {$b: /d/b}\nreturn: {item: $b/i, shop: $b/@shop}\n"
    outcome = cli("mine", write("spec.yaml", f"{query}mine:\n  constrainarm: {options}\n"), "--max-rows", 1)
    assert outcome.status == status
    for text in texts:
        assert text in outcome.err
