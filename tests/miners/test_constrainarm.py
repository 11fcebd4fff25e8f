from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import brute_force
from xarframe import Dataset, LimitError, Limits, SpecError

MORE = settings(max_examples=2 * settings().max_examples)
sides = st.sampled_from(["antecedent", "consequent", "both"])


def expected_rows(baskets, constraints, top_n, min_count, side):
    def count(items):
        return sum(items <= {*basket} for basket in baskets)

    itemsets, rules = [], []
    for constraint in constraints:
        found, level = [], {frozenset([item]) for basket in baskets for item in basket if item not in constraint}
        while level:
            ranked = sorted((-count(items | constraint), sorted(items)) for items in level)
            best = [(items, -both) for both, items in ranked if -both >= min_count][:top_n]
            found += best
            unions = (frozenset(one + other) for (one, _), (other, _) in combinations(best, 2))
            level = {union for union in unions if len(union) == len(best[0][0]) + 1}
        size = count(constraint)
        itemsets += [(sorted(constraint), items, both, size) for items, both in found]
        for own in ("antecedent", "consequent") if side == "both" else (side,):
            ranked = sorted(
                (-Fraction(both, size if own == "antecedent" else count({*items})), -both, len(items), items)
                for items, both in found
            )
            for confidence, both, _, items in ranked[:top_n]:
                left, right = (sorted(constraint), items)[:: 1 if own == "antecedent" else -1]
                rules.append((left, right, own, -both, count({*right}), float(-confidence), -both / size))
    return itemsets, rules


def rows_of(result):
    def rows(table, *names):
        return list(zip(*(table[name].to_pylist() for name in names), strict=True))

    names = ("antecedent", "consequent", "side", "count", "consequent_count", "confidence", "subset_confidence")
    return rows(result.itemsets, "constraint", "items", "count", "subset_size"), rows(result.rules, *names)


@MORE
@given(brute_force.baskets | brute_force.many_baskets, st.integers(1, 7), st.integers(1, 3), sides)
def test_each_matches_brute_force(both_kernel_modes, baskets, top_n, min_count, side):
    result = Dataset.from_transactions(baskets).mine(
        "constrainarm", each="item", top_n=top_n, min_count=min_count, side=side
    )
    constraints = [{item} for item in sorted({item for basket in baskets for item in basket})]
    assert rows_of(result) == expected_rows(baskets, constraints, top_n, min_count, side)


@MORE
@given(brute_force.baskets | brute_force.many_baskets, st.integers(1, 30), sides, st.data())
def test_constraints_match_brute_force(both_kernel_modes, baskets, top_n, side, data):
    items = sorted({item for basket in baskets for item in basket})
    assume(items)
    constraints = data.draw(
        st.lists(st.frozensets(st.sampled_from(items), min_size=1, max_size=3), min_size=1, unique=True)
    )
    result = Dataset.from_transactions(baskets).mine("constrainarm", constraints=constraints, top_n=top_n, side=side)
    assert rows_of(result) == expected_rows(baskets, constraints, top_n, 1, side)
    assert result.table("subsets")["subset_size"].to_pylist() == [
        sum(own <= {*b} for b in baskets) for own in constraints
    ]


def test_ties_among_many_items_go_to_the_smaller_texts():
    baskets = [["c", *(f"i{n:02}" for n in range(start, start + 3))] for start in range(0, 78, 2)]
    result = Dataset.from_transactions(baskets).mine("constrainarm", constraints="c", top_n=100, side="both")
    assert rows_of(result) == expected_rows(baskets, [{"c"}], 100, 1, "both")


@pytest.mark.parametrize("constraints", [[[5]], [5], "5", ["item=5"], [[" 5 "]]])
def test_a_constraint_as_people_write_it(constraints):
    result = Dataset.from_transactions([[5, 6]]).mine("constrainarm", constraints=constraints)
    assert result.rules["antecedent"].to_pylist() == [["5"]]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("{}", "constraints: [[stop=Harbour]]"),
        ("{constraints: [[stop=Harbor]]}", 'Did you mean "stop=Harbour"'),
        ("{constraints: [[Beach]]}", 'Did you mean "stop=Beach"'),
        ("{each: stops}", 'Did you mean "stop"?'),
        ("{each: stop, constraints: [stop=Beach]}", "not both"),
    ],
)
def test_a_missing_or_unknown_constraint(write, cli, options, problem):
    write("d.xml", "<d><t><s>Harbour</s><s>Beach</s></t><t><s>Harbour</s></t></d>")
    write("s.yaml", f"source: d.xml\nfor: {{$t: /d/t}}\nreturn: {{stop: $t/s}}\nmine:\n  constrainarm: {options}")
    status, _, err = cli("mine", "s.yaml")
    assert (status, err.startswith("error: s.yaml:5:"), problem in err) == (2, True, True)


def test_an_empty_subset_is_explained():
    result = Dataset.from_transactions([["a"], ["b"]]).mine("constrainarm", constraints=[["a", "b"]])
    assert "No record holds all the items" in result.notes[-1]
    with pytest.raises(SpecError, match="at least one item"):
        Dataset.from_transactions([["a"]]).mine("constrainarm", constraints=[[]])


@pytest.mark.parametrize("top_n", [500, 10**12])
def test_too_many_sets_are_refused(top_n):
    with pytest.raises(LimitError, match="Lower top_n"):
        Dataset.from_transactions([range(60)]).mine(
            "constrainarm", each="item", top_n=top_n, limits=Limits(rows=50_000)
        )
