from hypothesis import given
from hypothesis import strategies as st

import brute_force
from xarframe import Dataset
from xarframe.result import ranking


@given(brute_force.baskets, st.integers(1, 12), st.sampled_from([{"min_count": 1}, {"top": 40}]))
def test_the_best_rules_that_are_not_redundant_come_first(monkeypatch, baskets, most, options):
    monkeypatch.setattr(ranking, "_FIRST_BATCH", 1)
    result = Dataset.from_transactions(baskets).mine("apriori", **options)
    rules = result.rules.to_pylist()

    def rank(row):
        rule = rules[row]
        return -rule["leverage"], len(rule["antecedent"] + rule["consequent"]), -rule["confidence"]

    def says(better, rule):
        sides = ("antecedent", "consequent")
        return better["confidence"] >= rule["confidence"] and all({*better[own]} <= {*rule[own]} for own in sides)

    expected = []
    for row in sorted(range(len(rules)), key=rank):
        if len(expected) < most and (len(rules) <= most or not any(says(rules[own], rules[row]) for own in expected)):
            expected.append(row)
    assert ranking.best_rules(result, most).rows.tolist() == expected


def test_the_terminal_says_how_many_more_rules_there_are():
    text = str(Dataset.from_transactions([range(4), range(4), [9]]).mine("apriori", min_count=2))
    assert text.endswith(
        "The best 12 that are not redundant; there are 38 more. --rows N shows more; -o FILE saves all."
    )
