"""The rows that an explanation shows of a record's joins."""

import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aggregate_worlds
import xarframe
from xarframe.applying.rows import RowFinder
from xarframe.dataset.tables import Link
from xarframe.plugin import Ragged

ROWS = 3
keys = st.lists(st.lists(st.integers(0, 2), max_size=2, unique=True).map(sorted), min_size=ROWS, max_size=ROWS)
masks = st.lists(st.booleans(), min_size=ROWS, max_size=ROWS).map(np.array)


@given(st.sampled_from([(0, 0), (0, 1)]), st.booleans(), st.tuples(*[keys] * 4), st.tuples(*[masks] * 3))
def test_the_rows_are_some_of_those_that_brute_force_finds(parents, one_key, lists, wanted):
    one_key = one_key and parents == (0, 0)
    sides = [(lists[0], lists[1]), (lists[0 if one_key else 2], lists[3])]
    links = [
        Link(parent, *(Ragged.from_lists(side, 3) for side in pair), number * (not one_key))
        for number, (parent, pair) in enumerate(zip(parents, sides, strict=True))
    ]

    def joins(row):
        first, second = ({*sides[n][0][row[parents[n]]]} & {*sides[n][1][row[n + 1]]} for n in range(2))
        return first & second if one_key else first and second

    finder = RowFinder([None, *links], dict(enumerate(mask.take for mask in wanted)), ())
    for record in range(ROWS):
        choices = product([record], range(ROWS), range(ROWS))
        expected = {tuple(enumerate(row)) for row in choices if joins(row) and all(map(np.take, wanted, row))}
        found = {tuple(sorted(row)) for row in finder.rows(record)}
        assert found <= expected and bool(found) == bool(expected)


def test_only_the_rows_that_hold_the_rule_or_its_antecedent_are_shown(write):
    orders = '<o web="y"><l a="1" b="1"/></o>\n<o web="y">\n<l a="1" b="2"/>\n<l a="2" b="1"/></o><o><l a="1"/></o>'
    spec = {"for": {"$o": "/d/o", "$l": "$o/l"}, "return": {"web": "$o/@web", "a": "$l/@a", "b": "$l/@b"}}
    options = {"antecedent_only": ["a=1", "b=1"], "antecedent_has": "a", "consequent_only": "web", "min_confidence": 0}
    result = xarframe.mine(spec, write("d.xml", f"<d>{orders}</d>"), "xar", max_length=2, **options)
    found = result.explain(1)

    def shown(record):
        return [[(part.variable, part.line, *part.items) for part in row] for row in record.rows]

    assert shown(found.supporting[1]) == [[("$o", 2, "web=y"), ("$l", 3, "a=1")]]
    assert shown(found.exceptions[0]) == [[("$o", 4), ("$l", 4, "a=1")]]


def test_a_negated_pattern_shows_the_partner_that_breaks_it(write):
    patterns = {
        "order": {"for": {"$o": "/r/o"}, "where": "$o/p = $p"},
        "recalled": {"for": {"$r": "/r/recall"}, "where": "$r/@p = $p"},
    }
    source = write("d.xml", '<r><recall p="x"/>\n<recall p="y"/>\n<o><p>a</p><p>y</p></o></r>')
    (exception,) = xarframe.mine({"patterns": patterns, "rules": "order => not recalled"}, source).explain(1).exceptions
    assert [[(part.variable, part.line) for part in row] for row in exception.rows] == [[("$o", 3), ("$r", 2)]]


@pytest.mark.parametrize("miner", ["apriori", "xar"])
def test_the_rows_of_a_supporting_record_hold_the_rule_also_with_aggregates_and_empty_variables(miner):
    for seed in range(2 * settings().max_examples):
        rng = random.Random(seed)
        document, spec = aggregate_worlds.document(rng), aggregate_worlds.World(rng).spec()
        result = xarframe.mine(spec, document.encode(), miner, top=4, min_confidence=0, jobs=1)
        for rule, found in zip(
            result.rules.to_pylist(), result.explanations(range(1, len(result.rules) + 1), 2), strict=True
        ):
            for record in (record for record in found.supporting if record.rows):
                for rows in [[row] for row in record.rows] if miner == "xar" else [record.rows]:
                    held = {item for row in rows for part in row for item in part.items}
                    assert held >= {*rule["antecedent"], *rule["consequent"]}, (seed, spec)
