"""Rules of order, against brute force, and the order in which they are shown."""

import random
from fractions import Fraction
from itertools import permutations
from statistics import mean, median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sequence_worlds as worlds
import xarframe
from xarframe import Dataset
from xarframe_sequences.declare.templates import BY_NAME

ALL = {"min_count": 1, "min_confidence": 0, "implied": True}


def keys(result):
    return [(rule["template"], rule["a"], rule["b"]) for rule in result.rules.to_pylist()]


@given(
    worlds.logs(8),
    st.sampled_from([[*BY_NAME], ["response", "chain_response", "alternate_precedence", "precedence"]]),
    st.integers(1, 3),
    st.sampled_from([Fraction(0), Fraction(2, 3), Fraction(1)]),
)
def test_every_template_counts_as_brute_force_does(log, templates, min_count, min_confidence):
    dataset = xarframe.load(worlds.SPEC, worlds.document(log))
    for implied, within in ((True, None), (False, None), (False, 2)):
        options = {"templates": templates, "min_count": min_count, "min_confidence": min_confidence, "implied": implied}
        result = dataset.mine("sequences", within=within and f"{within}m", **options)
        counts = zip(*(result.rules[name].to_pylist() for name in ("count", "antecedent_count")), strict=True)
        expected = worlds.rules(worlds.in_order(log), **options, within=within or 99)
        assert dict(zip(keys(result), counts, strict=True)) == expected


@given(worlds.logs(), worlds.logs(), st.sampled_from([None, 2]))
def test_check_points_at_the_first_step_that_breaks_each_rule(mined, new, within):
    result = xarframe.mine(worlds.SPEC, worlds.document(mined), "sequences", within=within and f"{within}m", **ALL)
    if not len(result.rules):
        return
    expected = set()
    for case, record in enumerate([*new, [(0, frozenset())]], 1):
        places = sorted(range(len(record)), key=lambda place, record=record: record[place][0])
        for number, rule in enumerate(keys(result), 1):
            if steps := worlds.breaking_steps([record[place] for place in places], *rule, within or 99):
                expected.add((number, f"/log/case[{case}]" + (f"/step[{places[steps[0]] + 1}]" if record else "")))
    try:
        violations = result.check(worlds.document(new), tolerate=0).violations.to_pylist()
    except xarframe.InputError as error:
        assert "nothing can be checked" in str(error) and not expected
    else:
        assert sorted((row["rule"], row["path"]) for row in violations) == sorted(expected)


@given(worlds.logs(8))
def test_a_wait_runs_from_an_a_to_the_next_b_where_the_rule_is_met(log):
    result = xarframe.mine(worlds.SPEC, worlds.document(log), "sequences", **ALL)
    for (template, a, b), rule in zip(keys(result), result.rules.to_pylist(), strict=True):
        waits = []
        for record in worlds.in_order(log):
            if BY_NAME[template].strength and worlds.breaking_steps(record, template, a, b) == []:
                with_a, with_b = ([place for place, step in enumerate(record) if item in step[1]] for item in (a, b))
                pairs = [(i, min(j for j in with_b if j > i)) for i in with_a if i < with_b[-1]]
                pairs = {j: (i, j) for i, j in pairs}.values() if "precedence" in template else pairs
                waits += [60 * (record[j][0] - record[i][0]) for i, j in pairs]
        expected = [median(waits), np.percentile(waits, 90)] if waits else [None, None]
        assert [rule["median_wait"], rule["p90_wait"]] == pytest.approx(expected)


def test_the_expected_count_is_that_of_all_shuffles():
    record = [(0, {item}) for item in "aabbbc"]
    result = Dataset.from_sequences([list("ababbc"), list("baabbc"), list("babacb")]).mine("sequences", **ALL)
    for rule, expected in zip(keys(result), result.rules["expected_count"].to_pylist(), strict=True):
        if rule[0] != "at_most_once":
            share = mean(worlds.breaking_steps(shuffled, *rule) == [] for shuffled in permutations(record))
            assert expected == pytest.approx(3 * share, abs=0.001)


def test_a_process_is_told_once_and_its_consequences_come_last():
    rng = random.Random(0)
    records = [
        ["open", *rng.sample(["test", "scan"], 2), "decide", rng.choice(["pay", "refuse"]), "close"] for _ in range(300)
    ]
    dataset = Dataset.from_sequences(records)
    result = dataset.mine("sequences", min_count=10, min_confidence=0.9)
    redundant = dict(zip(keys(result), result.rules["redundant"].to_pylist(), strict=True))
    assert redundant["alternate_response", "open", "close"] and redundant["never_after", "close", "open"]
    assert redundant["alternate_precedence", "test", "pay"]
    assert {*keys(result)[:10]} >= {
        ("first", "open", None),
        ("last", "close", None),
        ("chain_precedence", "decide", "pay"),
        ("chain_precedence", "decide", "refuse"),
    }
    assert not redundant["never_after", "pay", "refuse"] or not redundant["never_after", "refuse", "pay"]
    assert not any(dataset.mine("sequences").rules["redundant"].to_pylist())


def test_shuffled_steps_give_no_rule_that_stands_out():
    rng = random.Random(0)
    result = Dataset.from_sequences([rng.choices("aaabbcdefg", k=8) for _ in range(500)]).mine("sequences")
    assert not any(result.rules["significant"].to_pylist()) and str(result).splitlines()[2].startswith("These")


def test_the_attributes_of_a_step_do_not_repeat_its_rules():
    rng = random.Random(0)
    flags = [[f"{flag}={rng.random() < 0.8}" for flag in "uvwxyz"] for _ in range(300)]
    result = Dataset.from_sequences([[["open", *own], "test", "pay", "close"] for own in flags]).mine("sequences")
    assert not [rule for rule in keys(result)[:5] if "=" in f"{rule}"]
