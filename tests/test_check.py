import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lxml import etree

import xarframe
from join_worlds import holds, worlds
from routes import tiny_pieces
from xarframe import InputError, LimitError, Limits, SpecError

ROOT = Path(__file__).parents[1]
SPEC = {
    "for": {"$o": "/d/o"},
    "return": {"size": {"value": "$o/@n", "bins": 2}, "ship": "$o/ship", "weight": {"value": "$o/@w", "bins": [1]}},
    "mine": {"apriori": {"min_count": 2, "min_confidence": 0.6}},
}
OLD = '<d><o n="1"><ship>post</ship></o><o n="2"><ship>post</ship></o><o n="10"><ship>van</ship></o><o n="20"/></d>'
NEW = '<d>\n<o n="900" w="heavy"/>' + "\n" * 70_000 + '<o n="9"><ship>van</ship></o><o n="3"><ship>post</ship></o></d>'


@pytest.fixture
def saved(write):
    """Rule 1 is size=(-inf,10) => ship=post, and rule 2 its converse."""
    write("new.xml", NEW)
    xarframe.mine(SPEC, write("old.xml", OLD)).save("r.json")
    return "r.json"


@given(worlds(), st.sampled_from(["apriori", "xar"]))
def test_violations_are_those_of_brute_force(both_kernel_modes, tmp_path, world, miner):
    spec = world.spec(tmp_path)
    result = xarframe.mine(spec, miner=miner, min_count=1, min_confidence=0, max_length=3)
    # The last document need not match on later paths and joins.
    newer = replace(world, documents=world.documents[-1:])
    assume(len(result.rules) and newer.documents[0][0])
    violations = result.check(spec["source"][-1]).violations.to_pylist()
    paths = list(dict.fromkeys(violation["path"] for violation in violations))
    expected = [
        [
            number
            for number, rule in enumerate(result.rules.to_pylist(), 1)
            if holds(rule["antecedent"], rows, miner)
            and not holds(rule["antecedent"] + rule["consequent"], rows, miner)
        ]
        for rows in newer.records()
    ]
    assert [[own["rule"] for own in violations if own["path"] == path] for path in paths] == [*filter(None, expected)]


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_every_miners_rules_recount_on_their_own_documents(write, spec):
    dataset = xarframe.load(spec)
    for miner in dataset.spec.model.mine:
        dataset.mine(miner).save("r.json")
        result = xarframe.load_result("r.json")
        outcome = result.check(result.spec["source"])
        assert [(own["matches"], own["matches"] - own["exceptions"]) for own in outcome.rules.to_pylist()] == [
            (rule["antecedent_count"], rule["count"]) for rule in result.rules.to_pylist()
        ]
        assert len(outcome.violations) == sum(outcome.rules["exceptions"].to_pylist())


def test_a_violation_has_its_true_line_and_the_saved_bins_apply(saved, cli):
    with tiny_pieces():
        status, out, _ = cli("check", saved, "new.xml", "--format", "json")
    expected = {"rule": 1, "file": "new.xml", "line": 70_002, "path": "/d/o[2]"}
    assert (status, json.loads(out)["violations"]) == (
        1,
        [expected | {"expected": ["ship=post"], "found": ["ship=van"]}],
    )
    assert cli("check", saved, "new.xml").out.splitlines()[::5] == [
        "new.xml:70002  /d/o[2]  rule 1: has size=(-inf,10); expected ship=post; found ship=van",
        "",
    ]
    assert cli("check", saved, "old.xml")[:2] == (0, "passed: 2 rules, with 0 violations in 4 records\n")


@pytest.mark.parametrize(
    ("options", "status"),
    [("--tolerate 50%", 0), ("--tolerate 0.49", 1), ("--rule 2", 0), ("--rule 1-2", 1), ("--rule 2 --rule 1", 1)],
)
def test_options_decide_what_fails(saved, cli, options, status):
    assert cli("check", saved, "new.xml", *options.split()).status == status


def test_rules_are_chosen_by_their_mined_figures(write):
    result = xarframe.mine(SPEC, write("old.xml", OLD), min_count=1, min_confidence=0)
    rules = list(enumerate(result.rules.to_pylist(), 1))
    assert result.check("old.xml", min_confidence=1).rules["rule"].to_pylist() == [
        number for number, rule in rules if rule["confidence"] == 1
    ]
    assert result.check("old.xml", min_count=2).rules["rule"].to_pylist() == [n for n, own in rules if own["count"] > 1]
    assert result.check("old.xml", min_confidence=1)
    assert not result.check("old.xml")


def test_junit_has_a_case_for_each_rule_and_values_stay_text(saved, write, cli):
    write("new.xml", '<d><o n="1"><ship>&lt;/failure>]]&gt;&#x9b;</ship></o></d>')
    assert cli("check", saved, "new.xml", "-o", "junit.xml").status == 1
    suite = etree.parse("junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), [len(case) for case in suite]) == ("2", "1", [1, 0])
    assert suite.findtext("*/failure").endswith("expected ship=post; found ship=</failure>]]>\\x9b\n")
    assert "\x9b" not in cli("check", saved, "new.xml").out + cli("check", saved, "new.xml", "--format", "json").out


def test_written_rules_need_no_mining_and_their_later_paths_may_be_empty(write, cli):
    write("d.xml", "<AirForce>\n<garrison><Location>X</Location><Aircraft>SSA</Aircraft></garrison></AirForce>")
    status, out, err = cli("check", ROOT / "specs/airforce.yaml", "d.xml")
    assert (status, "/AirForce/order matches nothing" in err) == (1, True)
    assert out.startswith("d.xml:2  /AirForce/garrison[1]  rule 1: has ssa_base; expected fuel_order ($o//Location")


def test_each_written_rule_counts_its_own_subtrees(write, cli):
    patterns = {name: {"for": {f"${name}": f"/d/{name}"}, "where": f"${name}/@k = $x"} for name in "ab"}
    write("s.yaml", json.dumps({"patterns": patterns, "rules": ["a => b", "b => a"]}))
    out = cli("check", "s.yaml", write("d.xml", '<d><a k="1"/><a k="2"/><b k="3"/><b k="1"/></d>'), "--format=json").out
    assert [(own["rule"], own["path"]) for own in json.loads(out)["violations"]] == [(1, "/d/a[2]"), (2, "/d/b[1]")]


def test_documents_without_records_never_pass(saved, write):
    with pytest.raises(InputError, match="/d/o matches nothing"):
        xarframe.load_result(saved).check(write("other.xml", "<d><order/></d>"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("r.json new.xml --rule 3", "there is no rule 3"),
        ("r.json new.xml --rule 2-1", "not a range"),
        ("r.json new.xml --min-count 9", "choose none of the 2 rules"),
        ("r.json new.xml --tolerate 5", "for per cent write 5%"),
        ("r.json new.xml --format html", "unknown format"),
        ("r.json new.xml -o new.xml", "is an input"),
        ("new.xml r.json", "not a saved result"),
        (f"{ROOT}/specs/shop.yaml new.xml", "no written rules"),
    ],
)
def test_bad_usage(saved, cli, arguments, message):
    status, out, err = cli("check", *arguments.split())
    assert (status, out, message in err) == (2, "", True), err


def test_too_many_violations_are_refused_with_advice(saved, write):
    write("many.xml", "<d>" + '<o n="1"/>' * 50 + "</d>")
    with pytest.raises(LimitError, match=r"(?s)more than 49 violations.*--tolerate"):
        xarframe.load_result(saved).check("many.xml", limits=Limits(rows=49))


def test_transactions_have_no_documents_to_match():
    with pytest.raises(SpecError, match="mined from transactions"):
        xarframe.Dataset.from_transactions([["a", "b"]]).mine("apriori", min_count=1).check("d.xml")


@pytest.mark.parametrize(("month", "status", "paths"), [("last-month", 0, set()), ("this-month", 1, {4, 7})])
def test_the_example_pipeline(python, tmp_path, month, status, paths):
    done = python("gate.py", "last-month", month, tmp_path, cwd=ROOT / "examples/pipeline")
    assert (done.status, {*map(int, re.findall(r"shipment\[(\d+)\]", done.out))}) == (status, paths)
    assert bool(etree.parse(tmp_path / "junit.xml").findall(".//failure")) == bool(status)


@pytest.fixture
def tree(write):
    spec = {"for": {"$o": "/d/o"}, "where": "not($o/@test)", "return": {"a": "$o/@a", "c": "$o/@class"}}
    xarframe.mine(spec, b'<d><o a="1" class="x"/><o a="2" class="y"/></d>', "id3", target="c").save("tree.json")
    return "tree.json"


def test_a_tree_whose_target_is_nowhere_checks_nothing_and_says_so(tree, write, cli):
    status, out, err = cli("check", tree, write("d.xml", '<d><o a="1" klass="y"/><o a="2" klass="x"/></d>'))
    assert (status, out) == (2, "")
    assert 'nothing can be checked: the target "c" has no value in 2 records' in err
    assert "@klass" in err


def test_only_records_with_the_target_count_as_checked(tree, write, cli):
    assert cli("check", tree, write("d.xml", '<d><o a="1" class="x"/><o a="2"/><o/></d>')) == (
        0,
        "passed: 2 rules, with 0 violations in 1 record\n",
        'note: left out 2 records with no value for the target "c"\n',
    )


@pytest.mark.parametrize(
    ("record", "records", "cause"),
    [('<o a="1" test="1"/>', 0, "`where` or `group by` leaves no record"), ('<o a="3" class="x"/>', 1, "antecedent")],
)
def test_a_pass_on_nothing_has_a_warning_even_when_quiet(tree, write, cli, record, records, cause):
    status, out, err = cli("check", tree, write("d.xml", f"<d>{record}</d>"), "--quiet", "--format=json")
    warning = err.splitlines()[-1]
    assert (status, json.loads(out)["records"], json.loads(out)["notes"][-1]) == (0, records, warning)
    assert warning.startswith("warning: nothing was checked") and cause in warning


def test_json_and_junit_carry_the_notes_and_every_skipped_file(saved, write):
    sources = ["old.xml", write("a.xml", "<d>"), write("b\uffff.xml", "")]
    outcome = xarframe.check(saved, sources, skip_bad_files=True)
    outcome.save("o.json")
    outcome.save("o.xml")
    data, suite = json.loads(Path("o.json").read_bytes()), etree.parse("o.xml").find("testsuite")
    assert data["notes"] == [*outcome.notes] == suite.findtext("system-err").splitlines() != []
    assert [own["file"] for own in data["skipped"]] == sources[1:]
    assert (suite.get("tests"), suite.get("skipped")) == ("4", "2")
    assert suite.xpath("testcase[skipped]/@name") == ["file a.xml", "file b\\uffff.xml"]
    assert suite.xpath("*/skipped/@message")[0] == data["skipped"][0]["error"]


@pytest.mark.parametrize("options", [{"tolerate": 5}, {"rules": "x"}, {"rules": ["x"]}, {"min_count": 0}])
def test_a_wrong_option_is_named_once(saved, options):
    (name,) = options
    with pytest.raises(SpecError, match=f"^{name}: (?!{name})"):
        xarframe.check(saved, "new.xml", **options)


def test_a_warning_names_the_result_that_holds_the_spec(saved, write, cli):
    for command in ("check", "predict"):
        err = cli(command, saved, write("d.xml", '<d><o n="1"/></d>')).err
        assert err.startswith("warning: r.json: spec['return']['ship']['value']: the field")
