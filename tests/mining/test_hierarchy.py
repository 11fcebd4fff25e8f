"""`within`: no rule holds a value together with its own ancestor."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import xarframe
from xarframe import SpecError

# A code such as a1x lies within a1, and that within a.
codes = st.lists(st.lists(st.sampled_from(["a1x", "a1y", "a2x", "b1x", "b2x"]), max_size=3), min_size=2, max_size=8)
CHAIN = {
    "code": {"value": "$c", "within": "group"},
    "group": {"value": "substring($c, 1, 2)", "within": "family"},
    "family": "substring($c, 1, 1)",
}


def load(records, fields=CHAIN, variables=(("$c", "$r/c"),)):
    rows = ("".join(f"<c>{code}</c>" for code in record) for record in [["a1x"], *records])
    document = "".join(f'<r n="{number % 2}">{row}</r>' for number, row in enumerate(rows))
    spec = {"for": {"$r": "/d/r", **dict(variables)}, "return": {**fields, "n": "$r/@n"}}
    return xarframe.load(spec, f"<d>{document}</d>".encode())


def unaware(fields):
    return {name: field if isinstance(field, str) else {**field, "within": None} for name, field in fields.items()}


def is_tied(items):
    values = sorted((item.partition("=")[2] for item in items if not item.startswith("n=")), key=len)
    return any(long.startswith(short) for short, long in combinations(values, 2))


@pytest.mark.parametrize("miner", ["apriori", "xar"])
@given(codes, st.integers(1, 12))
def test_all_rules_and_the_top_ones_are_those_without_a_tie(both_kernel_modes, miner, records, top):
    options = {"max_length": 3, "min_count": 1, "min_confidence": 0.3}
    every = load(records, unaware(CHAIN)).mine(miner, **options | {"top": 10**6})
    expected = {sides: own for sides, own in brute_force.rules_of(every).items() if not is_tied(sides[0] | sides[1])}
    dataset = load(records)
    assert brute_force.rules_of(dataset.mine(miner, **options)) == expected

    def surpluses(result):
        rules = (rule for rule in result.rules.to_pylist() if not is_tied(rule["antecedent"] + rule["consequent"]))
        return [round(rule["leverage"] * result.unit_sizes.get(rule.get("unit"), 1), 9) for rule in rules]

    best = dataset.mine(miner, top=top, **options)
    assert brute_force.rules_of(best).items() <= expected.items() and surpluses(best) == surpluses(every)[:top]


@given(codes, st.integers(1, 4))
def test_constrainarm_fills_its_places_with_other_items(both_kernel_modes, records, top_n):
    dataset = load(records)
    holders = [{*items} for items in dataset.transactions() if "group=a1" in items]

    def best(candidates):
        counts = {own: sum(own <= items for items in holders) for own in candidates if not is_tied(own | {"group=a1"})}
        return sorted((own for own in counts if counts[own]), key=lambda own: (-counts[own], sorted(own)))[:top_n]

    expected, level = [], best({frozenset([item]) for items in holders for item in items - {"group=a1"}})
    while level:
        expected += map(sorted, level)
        level = best({one | other for one, other in combinations(level, 2) if len(one | other) == len(one) + 1})
    assert (
        dataset.mine("constrainarm", constraints=[["group=a1"]], top_n=top_n).itemsets["items"].to_pylist() == expected
    )


def test_values_that_share_one_subtree_are_placed_by_what_always_comes_with_them():
    fields = {"code": {"value": "$r/c", "within": "family"}, "family": "$r/c/substring(., 1, 1)"}
    result = load([["a2x", "b1x"], ["a2x", "c1x"], ["a1x", "b1x"], ["b1x"]], fields, ()).mine(
        "apriori", min_count=1, min_confidence=0, max_length=2
    )
    pairs = {(*left, *right) for left, right in brute_force.rules_of(result)}
    assert {("code=a2x", "family=b"), ("code=a1x", "family=b"), ("code=b1x", "family=a")} <= pairs
    assert not any(map(is_tied, pairs))


def test_an_ancestor_may_come_from_a_join_and_a_name_may_have_two():
    cities = '<c id="1" n="Paris" in="fr"/><c id="2" n="Paris" in="us"/><l id="fr"/><l id="us"/>'
    spec = {
        "for": {"$t": "/d/t", "$c": "/d/c", "$l": "/d/l"},
        "where": ["$t/@to = $c/@id", "$c/@in = $l/@id"],
        "return": {"city": {"value": "$c/@n", "within": "land"}, "land": "$l/@id"},
    }
    result = xarframe.mine(spec, f'<d>{cities}<t to="1"/><t to="1"/><t to="2"/></d>'.encode(), "apriori")
    assert not len(result.rules) and "their own ancestors" in result.notes[-1]


def test_the_core_leaves_the_ties_out_of_any_miners_rules():
    fields = {name: {**({"value": own} if isinstance(own, str) else own), "utility": 1} for name, own in CHAIN.items()}
    records = [["a1x", "b1x"], ["a1x", "b2x"]]
    found, every = (brute_force.rules_of(load(records, own).mine("tku", k=99)) for own in (fields, unaware(fields)))
    assert {} != found == {sides: own for sides, own in every.items() if not is_tied(sides[0] | sides[1])} != every


def test_no_rule_of_order_ties_a_step_to_its_own_kind():
    def pairs(fields):
        dataset = load([["a1x", "b1x", "a1x"], ["a1x", "a1y"]], fields)
        rules = dataset.mine("sequences", min_count=1, fields=[*CHAIN]).rules.to_pylist()
        return {(rule["template"], rule["a"], rule["b"]) for rule in rules if rule["b"]}

    every = pairs(unaware(CHAIN))
    assert every != pairs(CHAIN) == {rule for rule in every if not is_tied(rule[1:])}


@pytest.mark.parametrize("target", [*CHAIN])
def test_a_tree_does_not_predict_its_target_from_the_same_hierarchy(target):
    result = load([["b1x"], ["a1x"], ["b1x"]]).mine("id3", target=target, folds=2)
    assert result.rules["antecedent"].to_pylist() == [["n=0"], ["n=1"]]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({**CHAIN, "code": {"value": "$c", "within": "gruop"}}, '(?s)no field "gruop".*Did you mean "group"'),
        ({**CHAIN, "family": {"value": "$c", "within": "code"}}, '"code" lies within itself'),
    ],
)
def test_a_hierarchy_that_cannot_be_is_refused(fields, problem):
    with pytest.raises(SpecError, match=problem):
        load([], fields)


def test_a_constraint_with_its_own_ancestor_is_refused():
    with pytest.raises(SpecError, match='"code=a1x" lies within "family=a"'):
        load([]).mine("constrainarm", constraints=[["code=a1x", "family=a"]])
