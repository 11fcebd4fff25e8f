import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lxml import etree

import xarframe
from join_worlds import holds, line_of, worlds
from routes import tiny_pieces
from xarframe import InputError, LimitError, Limits, SpecError

ROOT = Path(__file__).parents[2]
SPEC = {
    "for": {"$o": "/d/o"},
    "return": {"size": {"value": "$o/@n", "bins": 2}, "ship": "$o/ship", "weight": {"value": "$o/@w", "bins": [1]}},
    "mine": {"apriori": {"min_count": 2, "min_confidence": 1}},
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
    subtrees, rules = newer.subtrees(miner), list(enumerate(result.rules.to_pylist(), 1))
    matches = [
        (line, number, holds(rule["antecedent"] + rule["consequent"], rows, miner))
        for number, rule in rules
        for line, rows in subtrees[rule.get("unit")]
        if holds(rule["antecedent"], rows, miner)
    ]
    assume(matches)
    violations = result.check(spec["source"][-1], tolerate=0).violations.to_pylist()
    found = [(line_of(own), own["rule"]) for own in violations]
    assert sorted(found) == sorted((line, number) for line, number, is_met in matches if not is_met)
    in_the_source = [own for own in found if own[0][0] != "other.xml"]
    assert in_the_source == sorted(in_the_source)


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda path: path.stem)
def test_every_miners_rules_recount_on_their_own_documents(write, spec):
    dataset = xarframe.load(spec)
    for miner in dataset.spec.model.mine:
        dataset.mine(miner).save("r.json")
        result = xarframe.load_result("r.json")
        assert result.check(result.spec["source"]).passed or result.records is None
        outcome = result.check(result.spec["source"], tolerate=0)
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
    assert not result.check("old.xml", tolerate=0)


def test_junit_has_a_case_for_each_rule_and_values_stay_text(saved, write, cli):
    write("new.xml", '<d><o n="1"><ship>&lt;/failure>]]&gt;&#x9b;</ship></o></d>')
    assert cli("check", saved, "new.xml", "-o", "junit.xml").status == 1
    suite = etree.parse("junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), [len(case) for case in suite.iter("testcase")]) == (
        "2",
        "1",
        [1, 0],
    )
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
        ("r.json new.xml --format pdf", "unknown format"),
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
        'note: left out 2 records with no value for the target "c"\n'
        "note: 1 of 2 rules found nothing to check in these documents\n",
    )


@pytest.mark.parametrize(
    ("record", "cause"),
    [('<o a="1" test="1"/>', "`where` or `group by` leaves no record"), ('<o A="1" class="x"/>', "antecedent")],
)
def test_a_run_that_can_check_nothing_fails(tree, write, cli, record, cause):
    status, out, err = cli("check", tree, write("d.xml", f"<d>{record}</d>"), "--quiet", "--format=json")
    assert (status, out) == (2, "")
    assert "nothing can be checked" in err and cause in err


@pytest.mark.parametrize(
    ("more", "found"),
    [
        ({}, ["many"]),
        ({"return": SPEC["return"] | {"size": "$o/@n > 9"}}, []),
        ({"where": "$o/@n > 0", "return": SPEC["return"] | {"size": "string-length($o/@n) = (1, 4)"}}, []),
        ({"for": {"$o": "/d/o[@n > 0]"}}, []),
    ],
)
def test_text_for_a_number_is_a_violation_and_the_check_goes_on(write, cli, more, found):
    xarframe.mine(SPEC | more, write("old.xml", OLD)).save("r.json")
    write("new.xml", '<d>\n<o n="many"><ship>post</ship></o>\n<o n="1"><ship>van</ship></o>\n<o n="20"/></d>')
    status, out, _ = cli("check", "r.json", "new.xml", "--format", "json")
    first, *others = json.loads(out)["violations"]
    assert (status, first["rule"], first["line"], first["path"], first["found"]) == (1, None, 2, "/d/o[1]", found)
    assert 3 in [own["line"] for own in others]
    assert '"many" is not a number' in cli("check", "r.json", "new.xml").out or found
    assert cli("check", "r.json", "new.xml", "-o", "junit.xml").status == 1
    assert "new.xml:2" in etree.parse("junit.xml").findtext(".//testcase[@name='values can be read']/failure")
    assert cli("check", "r.json", "new.xml", "--tolerate", "100%").status == 0


@pytest.mark.parametrize("field", ["exists($o/a)", '($o/a, "none")[1]', "count($o/a[. = 1])", "$o/a"])
def test_a_renamed_field_is_not_taken_for_an_absent_one(write, field):
    spec, records = {"for": {"$o": "/d/o"}, "return": {"a": field, "c": "$o/@c"}}, '<o c="x"><a>1</a></o><o c="y"/>'
    tree = xarframe.mine(spec, write("old.xml", f"<d>{records}</d>"), "id3", target="c")
    assert tree.check("old.xml")
    with pytest.raises(InputError, match='the paths of "a" match nothing'):
        tree.check(write("new.xml", f"<d>{records.replace('a>', 'A>')}</d>"))


def test_junit_stays_small_whatever_fails(write, monkeypatch):
    monkeypatch.setattr("xarframe.writers.data.junit._MOST_BYTES", 100_000)
    spec = {"for": {"$o": "/d/o"}, "return": {"a": "$o/@a", "b": "$o/@b"}}
    old = "".join(f'<o a="{n}" b="{n}"/>' for n in range(40))
    result = xarframe.mine(spec, write("old.xml", f"<d>{old}</d>"), "apriori", min_count=1, min_confidence=1)
    result.check(write("new.xml", f"<d>{old.replace('b=', 'c=') * 500}</d>")).save("junit.xml")
    suite = etree.parse("junit.xml").find("testsuite")
    assert Path("junit.xml").stat().st_size < 110_000
    assert suite.findtext("*/failure").endswith("... and 400 more. --format json has them all.\n")
    listed = len(suite.findall("testcase")) - 1
    assert suite.xpath("testcase[last()]/failure/@message")[0].startswith(f"{40 - listed} of them failed")


def test_tables_of_several_files_go_to_pandas(saved, write):
    sources = [write(name, '<d><o n="1"><ship>van</ship></o><o n="2"/><o n="x"/></d>') for name in ("a.xml", "b.xml")]
    frame = xarframe.check(saved, sources).violations.to_pandas()
    assert [*zip(frame["file"], frame["path"], strict=True)][2:] == [(n, f"/d/o[{k}]") for n in sources for k in (1, 2)]
    sources = [write(name, '<d><o n="1"/></d>') for name in sources]
    assert xarframe.predict(saved, sources).table.to_pandas()["path"].tolist() == ["/d/o[1]"] * 2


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
