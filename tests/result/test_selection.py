"""Any measure filters and sorts rules."""

import json
import operator
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import brute_force
import xarframe
from xarframe import Dataset, LimitError, SpecError
from xarframe.mining.top_rules import best
from xarframe.plugin import Measure

SPECS = Path(__file__).parents[2] / "specs"
JACCARD = Measure("jaccard", "", lambda n: n.both / (n.antecedent + n.consequent - n.both))
SIGNS = {">=": operator.ge, "<": operator.lt, "=": operator.eq}


@given(
    brute_force.baskets, st.sampled_from([*SIGNS]), st.sampled_from([20, 50, 60, 100]), st.none() | st.integers(1, 6)
)
def test_a_plugins_measure_filters_exactly_and_before_top(baskets, sign, percent, top):
    counts = brute_force.count_itemsets([basket] for basket in baskets)
    every = brute_force.rules(brute_force.frequent(counts, 1, 3), Fraction(1, 2))

    def jaccard(both, left, right):
        return Fraction(both, left + right - both)

    def leverages(rules):
        return sorted((len(baskets) * both - left * right for both, left, right in rules.values()), reverse=True)

    expected = {sides: own for sides, own in every.items() if SIGNS[sign](jaccard(*own), Fraction(percent, 100))}
    options = {"min_count": 1, "max_length": 3, "top": top, "having": f"jaccard {sign} {percent}%"}
    with xarframe.register(JACCARD):
        result = Dataset.from_transactions(baskets).mine("apriori", sort_by=["jaccard", "count asc"], **options)
    found = brute_force.rules_of(result)
    assert found.items() <= expected.items() and leverages(found) == leverages(expected)[:top]
    keys = [(-jaccard(*own), own[0]) for own in found.values()]
    assert keys == sorted(keys)


@pytest.mark.parametrize(
    ("spec", "miner", "column"),
    [
        ("shop", "xar", "lift"),
        ("shop", "tku", "utility"),
        ("shop", "constrainarm", "subset_confidence"),
        ("garden", "id3", "count"),
        ("shop-subtrees", "subtrees", "leverage"),
    ],
)
def test_mining_and_a_saved_result_select_alike(cli, write, spec, miner, column):
    every = xarframe.mine(path := SPECS / f"{spec}.yaml", miner=miner)
    every.save("all.json")
    values = sorted(every.rules[column].to_pylist(), reverse=True)
    choice = ["--having", f"{column} > {values[-1]}", "--sort-by", column]
    assert cli("mine", path, "--miner", miner, *choice, "-o", "one.json").status == 0
    assert cli("export", "all.json", *choice, "-o", "other.json").status == 0
    one, other = map(xarframe.load_result, ("one.json", "other.json"))
    assert one.rules == other.rules
    assert [] != one.rules[column].to_pylist() == [value for value in values if value > values[-1]]
    assert column in str(other) and other.explain(1).supporting_count == other.rules["count"][0].as_py()


def test_the_schema_has_both_options_for_every_miner(cli):
    options = {"having": ["lift >= 2"], "sort_by": "lift"}
    Draft202012Validator(json.loads(cli("schema").out)).validate({"mine": {"xar": options, "tku": options}})


def test_an_undefined_measure_meets_nothing_and_the_note_says_why():
    result = xarframe.mine(SPECS / "airforce.yaml", having="lift != 1")
    assert not len(result.rules) and result.notes[-1].endswith("it is undefined.")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"having": "lift"}, "write a measure, a sign and a number"),
        ({"having": "lift > 1,5"}, "write a measure, a sign and a number"),
        ({"having": "lfit > 1"}, 'Did you mean "lift"'),
        ({"having": "lfit > 1", "top": 3}, 'Did you mean "lift"'),
        ({"sort_by": "antecedent"}, 'no measure "antecedent"'),
        ({"sort_by": "lift", "find": "itemsets"}, "none were asked for"),
    ],
)
def test_what_is_no_measure_is_refused(options, problem):
    with pytest.raises(SpecError, match=problem):
        xarframe.mine(SPECS / "shop.yaml", **options)


def test_a_search_that_finds_too_few_ends_with_advice(monkeypatch):
    monkeypatch.setattr(best, "_MOST_SIFTED", 10)
    with pytest.raises(LimitError, match="only 0 of the 16 rules"):
        Dataset.from_transactions([[*"abcde"], []]).mine("apriori", top=2, having="lift > 9")
