import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from join_worlds import holds, line_of, worlds
from routes import tiny_pieces
from xarframe import InputError, SpecError
from xarframe.plugin import Findings, Label, Miner, Options, Ragged, Rules
from xarframe.registry import registry

ROOT = Path(__file__).parents[2]
SPEC = {"source": "in/d.xml", "for": {"$b": "/d/b"}, "return": {"i": "$b/i"}, "mine": {"apriori": {"min_count": 1}}}
DOCUMENT = '<d xmlns="urn:d">\n<b><i>x</i><i>y</i></b>' + "\n" * 70_000 + "<b>\n  <i>x</i>\n</b></d>"


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_the_rules_of_every_miner_recount(write, spec):
    dataset = xarframe.load(spec)
    for miner in dataset.spec.model.mine:
        dataset.mine(miner).save("r.json")
        result = xarframe.load_result("r.json")
        rules = result.rules.to_pylist()[:50]
        for rule, own in zip(rules, result.explanations(range(1, len(rules) + 1)), strict=True):
            assert (len(own.supporting), len(own.exceptions)) == (
                rule["count"],
                rule["antecedent_count"] - rule["count"],
            )


@given(worlds(), st.sampled_from(["apriori", "xar"]))
def test_the_records_are_those_of_brute_force(tmp_path, world, miner):
    dataset = xarframe.load(world.spec(tmp_path))
    result = dataset.mine(miner, min_count=1, min_confidence=0, max_length=3)
    subtrees, numbers = world.subtrees(miner), range(1, len(result.rules) + 1, 7)
    for rule, own in zip(result.rules.to_pylist()[::7], result.explanations(numbers), strict=True):
        matching = [pair for pair in subtrees[rule.get("unit")] if holds(rule["antecedent"], pair[1], miner)]
        both = {line for line, rows in matching if holds(rule["antecedent"] + rule["consequent"], rows, miner)}
        assert sorted(line_of(record._asdict()) for record in own.supporting) == sorted(both)
        assert sorted(line_of(record._asdict()) for record in own.exceptions) == sorted({*dict(matching)} - both)
        assert own.unit == rule.get("unit")


@pytest.fixture
def saved(write):
    write("in/d.xml", DOCUMENT)
    result = xarframe.mine(SPEC)
    result.save("r.json")
    return 1 + result.rules["antecedent"].to_pylist().index(["i=x"])


def test_an_exception_has_its_true_line_its_path_and_an_excerpt(saved, cli, monkeypatch):
    monkeypatch.chdir("in")
    with tiny_pieces():
        out = cli("explain", "../r.json", "--rule", saved, "--format", "json").out
    assert json.loads(out)["exceptions"] == [
        {"file": "d.xml", "line": 70_002, "path": "/d/b[2]", "excerpt": "<b><i>x</i></b>", "items": ["i=x"]}
    ]


def test_changed_documents_are_noticed_but_moved_or_touched_ones_are_fine(saved, write, cli):
    in_memory = xarframe.mine(SPEC)
    os.utime("in/d.xml", (1, 1))
    assert cli("explain", "r.json", "--rule", saved).status == 0
    shutil.copy("in/d.xml", "moved.xml")
    write("in/d.xml", DOCUMENT.replace("  <i>", " \t<i>"))
    status, _, err = cli("explain", "r.json", "--rule", saved)
    assert (status, "have changed" in err) == (2, True)
    with pytest.raises(InputError, match="has changed"):
        in_memory.explain(saved)
    assert "moved.xml:2" in cli("explain", "r.json", "moved.xml", "--rule", saved).out


def test_a_rule_that_is_not_there(saved, cli):
    assert cli("explain", "r.json", "--rule", 9) == (
        2,
        "",
        "error: there is no rule 9: the result has 2 rules, counted from 1\n",
    )


def test_a_third_partys_expressions_are_evaluated(write, monkeypatch):
    def mine(dataset, _options, _run):
        sides = (Ragged.from_lists([[len(dataset.items) + n]], 9) for n in range(2))
        labels = [Label("some", "expression", expression="i"), Label("two", "expression", expression="count(i) = 2")]
        return Findings(2, rules=Rules(*sides, np.array([1]), np.array([2]), None), labels=labels)

    monkeypatch.setitem(registry().miners, "own", Miner("own", "", Options, mine))
    write("in/d.xml", DOCUMENT)
    explanation = xarframe.mine(SPEC, miner="own").explain(1)
    assert [record.path for record in explanation.supporting + explanation.exceptions] == ["/d/b[1]", "/d/b[2]"]


@pytest.mark.parametrize(
    ("folder", "source", "name"),
    [("in", "-d.xml", "-d.xml"), ("in", "~d.xml", "~d.xml"), ("in[1]", "*.xml", "d.xml"), ("in[1]", "d.xml", "d.xml")],
)
def test_sources_with_odd_names_are_found_again(write, folder, source, name):
    write(f"{folder}/{name}", DOCUMENT)
    xarframe.mine(write(f"{folder}/spec.yaml", json.dumps({**SPEC, "source": source}))).save("r.json")
    assert xarframe.load_result("r.json").explain(1).supporting[0].file == f"{folder}/{name}"


def test_the_arguments_are_whole_numbers(saved):
    result = xarframe.load_result("r.json")
    assert result.explain(float(saved)) == result.explain(np.int64(saved), np.int32(9)) == result.explain(saved)
    assert result.explanations(np.array([saved]), most=0)[0].supporting == []
    for rule, most, name in [(1, -1, "most"), (1, 0.5, "most"), (1.5, None, "rules"), (None, None, "rules")]:
        with pytest.raises(SpecError, match=name):
            result.explain(rule, most)


def test_a_source_in_the_home_folder_is_found_from_any_folder(write, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    xarframe.mine(SPEC, f"~/{write('in/d.xml', DOCUMENT)}").save("r.json")
    monkeypatch.chdir("in")
    assert xarframe.load_result("../r.json").explain(1).supporting_count == 1
