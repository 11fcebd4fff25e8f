from decimal import Decimal
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

import brute_force
from xarframe import Dataset, mine
from xarframe.result.ranking import best_rules
from xarframe.writers.report.content import report_content


def leading(result, most=20):
    rows, count = best_rules(result, most)
    return [(rule["antecedent"], rule["consequent"]) for rule in result.rules.take(rows[:count]).to_pylist()]


@given(brute_force.baskets, st.sampled_from([{"min_count": 1}, {"top": 40}]))
def test_every_rule_has_one_place_and_no_two_leading_rules_say_the_same(baskets, options):
    result = Dataset.from_transactions(baskets).mine("apriori", **options)
    rows, count = best_rules(result, len(result.rules) + 1)
    assert sorted(rows) == [*range(len(result.rules))]
    rules = result.rules.take(rows).to_pylist()
    for part in ([rule for rule in rules[:count] if rule["lift"] >= 1.25], rules[count or 0 :]):
        assert [rule["leverage"] for rule in part] == sorted((rule["leverage"] for rule in part), reverse=True)
    for better, rule in combinations(rules[:count], 2):
        left, right = {*rule["antecedent"]}, {*rule["consequent"]}
        for one, other in ((left, right), (right, left)):
            if one & {*better["antecedent"]} and other & {*better["consequent"]}:
                assert max(rule["lift"], better["lift"]) >= 1.5 * min(rule["lift"], better["lift"])


def test_a_converse_and_a_padded_rule_give_way_but_a_real_condition_stays():
    baskets = [["a", "b", "pad"]] * 30 + [["a"]] + [["pad"]] * 20
    baskets += [["x", "y", "z"]] * 9 + [["x", "pad"], ["y", "pad"]] * 20
    result = Dataset.from_transactions(baskets).mine("apriori", top=100, improving=True, max_consequent=1)
    assert (["a", "pad"], ["b"]) in zip(*result.rules.select([0, 1]).to_pydict().values(), strict=True)
    shown = leading(result)
    assert shown[0] == (["b"], ["a"])
    assert (["x", "y"], ["z"]) in shown
    assert not any("a" in left and "b" in right for left, right in shown)


def test_a_weak_rule_waits_for_a_strong_one_of_less_leverage():
    baskets = [["a", "b"]] * 85 + [[]] * 11 + [["x", "y"]] * 4
    assert [left[0] in "xy" for left, _ in leading(Dataset.from_transactions(baskets).mine("apriori"))] == [True, False]


def test_one_pair_of_fields_does_not_fill_the_screen(write):
    rare = 'c="1" d="1"'
    rows = "".join(f'<r a="{n % 6}" b="{n % 6}" {rare * (n < 12)}/>' for n in range(120))
    spec = {"source": write("d.xml", f"<d>{rows}</d>"), "for": {"$r": "/d/r"}}
    result = mine({**spec, "return": {name: f"$r/@{name}" for name in "abcd"}}, miner="apriori", max_length=2)
    assert [{left[0][0], right[0][0]} for left, right in leading(result, 7)][3:6] == [{*"ab"}, {*"cd"}, {*"ab"}]


def test_a_tree_that_only_grows_a_branch_gives_way_to_one_that_adds_another(write):
    orders = '<o><l a="1" b="1"/></o>' * 9 + '<o><l a="1"/></o>' + "<o><p/><q/></o>" * 3 + "<o><p/></o><o><q/></o>"
    spec = {"source": write("d.xml", f"<d>{orders}<o/></d>"), "for": {"$o": "/d/o"}}
    assert leading(mine(spec, miner="subtrees", min_count=2))[0] in ((["p"], ["q"]), (["q"], ["p"]))


def test_the_terminal_says_how_many_more_rules_there_are_and_the_report_starts_alike(cli, write):
    result = Dataset.from_transactions([range(4), range(4), [9]]).mine("apriori", min_count=2)
    lines = str(result).splitlines()
    assert lines[-1] == "The best 6 that are not redundant; there are 44 more. --rows N shows more; -o FILE saves all."
    (rules,) = (table for table in report_content(result, {})["tables"] if table["name"] == "rules")
    assert [int(line.split()[0]) - 1 for line in lines[-7:-1]] == rules["order"][:6].tolist()
    write("d.xml", "<d>" + "<r><i>1</i><i>2</i><i>3</i><i>4</i></r>" * 2 + "<r/></d>")
    write("s.yaml", "{source: d.xml, for: {$r: /d/r}, return: {i: $r/i}, mine: {apriori: {min_count: 2}}}")
    assert "6 that are not redundant and 4 others; there are 40 more" in cli("mine", "s.yaml", "--rows", 10).out


def test_decimals_line_up_and_a_tiny_p_value_is_not_zero():
    amounts = Dataset.from_transactions([["a"], ["b"]], utilities=[[Decimal("1200")], [Decimal("2.25")]])
    assert [line.split()[-1] for line in str(amounts.mine("tku", k=2)).splitlines()[-2:]] == ["1,200.00", "2.25"]
    sure = Dataset.from_transactions([["a", "b"], ["c"]] * 1000).mine("apriori", significance=0.05)
    assert str(sure).endswith("<1e-300")
