"""Results of sequences as users meet them: saved, applied, exported, and with bad options."""

import json
import random
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given

import sequence_worlds as worlds
import xarframe
from xarframe_sequences.options import SequencesOptions

ROOT = Path(__file__).parents[3]
XES, OPEN_CASES = ROOT / "specs" / "xes.yaml", ROOT / "examples" / "permits-open.xes"
SEPSIS = ROOT.parent / "shared" / "data" / "xml" / "sepsis.xes.gz"


def document(*records):
    return worlds.document([[(minute, {f"i={item}"}) for minute, item in enumerate(record)] for record in records])


@pytest.mark.parametrize("find", ["rules", "patterns", "closed"])
def test_a_saved_result_shows_explains_and_predicts_as_before(write, cli, find):
    result = xarframe.mine(XES, find=find, min_count=2)
    result.save("r.json")
    loaded = xarframe.load_result("r.json")
    assert loaded == result and str(loaded) == str(result)
    assert loaded.predict(OPEN_CASES).table["prediction"].to_pylist() == ["(end)", "activity=Approve"]
    status, out, _ = cli("explain", "r.json", "--rule", 1)
    assert status == 0 and "activity=Receive, activity=Inspect, activity=Approve" in out
    assert "counted from 1" in cli("explain", "r.json", "--rule", 99).err
    for ending in ("csv", "parquet", "html"):
        assert cli("export", "r.json", "-o", f"r.{ending}").status == 0


def test_a_damaged_result_is_refused(write):
    xarframe.mine(XES).save("r.json")
    write("r.json", Path("r.json").read_text().replace('"target": "(end)"', '"target": null'))
    with pytest.raises(xarframe.InputError, match="needs its `target`"):
        xarframe.load_result("r.json")


@given(worlds.logs())
def test_the_flow_counts_each_pair_of_neighbours(log):
    flow = xarframe.mine(worlds.SPEC, worlds.document(log), "sequences", min_count=9).table("flow").to_pylist()
    waits = {}
    for record in worlds.in_order(log):
        named = [
            (None, "(start)"),
            *((at, ", ".join(sorted(items)) or "(no item)") for at, items in record),
            (None, "(end)"),
        ]
        for (start, source), (end, target) in pairwise(named):
            waits.setdefault((source, target), []).append(None if None in (start, end) else 60 * (end - start))
    totals = Counter(source for (source, _), times in waits.items() for _ in times)
    assert len(flow) == len(waits)
    for row in flow:
        times = waits[row["source"], row["target"]]
        assert (row["count"], row["share"]) == (len(times), len(times) / totals[row["source"]])
        middle = (
            None if None in times else sum(sorted(times)[place] for place in (len(times) // 2, ~(len(times) // 2))) / 2
        )
        assert row["median_wait"] == middle


def test_the_next_step_goes_by_the_longest_common_history():
    result = xarframe.mine(worlds.SPEC, document(*["axb"] * 30, *["cxd"] * 20, *["exf"] * 3), "sequences")
    predictions = result.predict(document("ax", "cx", "ex", "", "cxd", "z", "zcx"))
    rows = predictions.table.to_pylist()[:-1]
    assert [row["prediction"] for row in rows] == ["i=b", "i=d", "i=b", "i=a", "(end)", "i=d"]
    assert [rows[1]["reason"], rows[2]["reason"]] == ["20 of 20 times after (start) → c → x", "30 of 53 times after x"]
    assert "nothing is predicted for 1 of 8 records" in predictions.notes[-1]
    assert result.predict(document("ex"), top=2).table["prediction"].to_pylist()[:2] == ["i=b", "i=d"]


def test_check_passes_like_records_and_fails_a_changed_process():
    def cases(seed, skipping):
        rng = random.Random(seed)
        return document(*("ac" if rng.random() < skipping else "abc" for _ in range(300)))

    result = xarframe.mine(worlds.SPEC, cases(0, 0.1), "sequences")
    assert result.check(cases(1, 0.1)).passed and not result.check(cases(1, 0.5)).passed


def test_check_lists_a_time_that_cannot_be_read():
    result = xarframe.mine(worlds.SPEC, document("ab", "ab"), "sequences", templates="response")
    violations = result.check(document("ab").replace(b"2024-01-01T00:01:00Z", b"soon")).violations.to_pylist()
    assert [(row["rule"], row["line"], row["found"]) for row in violations] == [(None, 4, ["soon"])]


def test_check_points_into_a_group_across_documents(write):
    spec = {"for": {"$e": "/log/e"}, "group by": "$e/@case", "order by": "$e/@n", "return": {"a": "$e/@a"}}
    old = b'<log><e case="1" n="2" a="pay"/><e case="1" n="1" a="bill"/></log>'
    result = xarframe.mine(spec, old, "sequences", templates="precedence", min_confidence=1)
    write("new/1.xml", '<log><e case="7" n="10" a="bill"/></log>')
    write("new/2.xml", '<log>\n<e case="7" n="9" a="pay"/></log>')
    assert result.check("new").violations.select(["file", "line"]).to_pylist() == [{"file": "new/2.xml", "line": 2}]


def test_graphviz_gets_the_flow(cli):
    out = cli("mine", XES, "--format", "dot").out
    names = dict(re.findall(r'^  (node\d+) \[label="(.*)"\]', out, re.M))
    moves = {(names[one], names[other]): text for one, other, text in re.findall(r'(\w+) -> (\w+) \[label="(.*)"', out)}
    assert len(moves) == 6 and moves["activity=Receive", "activity=Inspect"] == "3\\n3.2 d"


def test_the_export_to_declare_and_the_refusals(write, cli):
    xarframe.mine(XES, templates=["chain_precedence", "first"], min_confidence=1, top=2).save("r.json")
    assert cli("export", "r.json", "--format", "declare").out.splitlines() == [
        *("activity Receive", "activity Inspect", "activity Approve"),
        *("Init[Receive] | |", "Chain Precedence[Inspect, Approve] | | |"),
    ]
    for ending in ("sch", "xq", "pmml"):
        status, _, err = cli("export", "r.json", "-o", f"r.{ending}")
        assert status == 2 and "Receive comes first" in err and not Path(f"r.{ending}").exists()
    for result, problem in [
        (xarframe.mine(XES, within="9d"), "cannot express `within`"),
        (xarframe.mine(XES, find="closed"), "only rules of order"),
        (xarframe.mine(XES, miner="apriori"), "only rules of order"),
        (xarframe.Dataset.from_sequences([["a, b"]]).mine("sequences"), 'the name "a, b"'),
    ]:
        with pytest.raises(xarframe.SpecError, match=problem):
            result.save("r.decl")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        (["within=2"], "within: 2h"),
        (["within=1 month"], "not a length of time"),
        (["within=P1M"], "not a length of time"),
        (["max_gap=1"], "find: closed"),
        (["steps=$case"], "Choose from: $event"),
        (["fields=activty"], 'Did you mean "activity"'),
        (["find=closed", "starts_with=Recieve"], 'Did you mean "activity=Receive"'),
        (["find=closed", "min_length=3", "max_length=2"], "more than max_length"),
        (["templates=succession"], "chain_response"),
    ],
)
def test_a_bad_option_names_its_place_and_the_fix(cli, settings, problem):
    status, _, err = cli("mine", XES, *(f"--set={setting}" for setting in settings))
    assert status == 2 and problem in err and "--set" in err


@pytest.mark.parametrize("span", ["90min", "1.5 hours", "1h 30m", "PT1H30M", "5400s"])
def test_the_spellings_of_a_span(span):
    steps = (f'<step at="{at}"><i>{item}</i></step>' for item, at in {"a": "8:00", "b": "9:30", "c": "9:30:01"}.items())
    log = f"<log><case>{''.join(steps)}</case></log>".encode()
    result = xarframe.mine(worlds.SPEC, log, "sequences", find="patterns", min_count=1, starts_with="a", within=span)
    assert result.table()["steps"].to_pylist() == [[["i=a"], ["i=b"]], [["i=a"]]]


def test_within_needs_every_time():
    with pytest.raises(xarframe.SpecError, match="order by: "):
        xarframe.Dataset.from_sequences([["a"]]).mine("sequences", within="1h")
    with pytest.raises(xarframe.SpecError, match="1 have none"):
        xarframe.mine(worlds.SPEC, document("a").replace(b"at=", b"x=", 1), "sequences", within="1h")


def test_fields_that_are_no_steps_or_are_times_are_named():
    spec = {"for": worlds.SPEC["for"], "return": {"i": "$step/i", "at": "$step/@at", "size": "count($case/step)"}}
    notes = " ".join(xarframe.mine(spec, document("ab", "ab"), "sequences").notes)
    assert "$step: size" in notes and "`order by: $step/@at`" in notes
    result = xarframe.mine(spec, document("ab", "ab"), "sequences", fields="i", find="closed")
    assert result.table()["steps"].to_pylist() == [[["i=a"], ["i=b"]]]


def test_every_option_is_documented():
    page = (ROOT / "docs" / "miners" / "sequences.md").read_text("utf-8")
    assert [option for option in SequencesOptions.model_fields if f"`{option}`" not in page] == []


@pytest.mark.skipif(not SEPSIS.exists(), reason="it needs the public sepsis log")
def test_a_real_log_starts_with_its_main_path(cli):
    lines = cli("mine", XES, SEPSIS).out.splitlines()
    assert "ER Registration is directly followed by ER Triage in 971 of 1,050 cases" in lines[3]
    rules = json.loads(cli("mine", XES, SEPSIS, "--format", "json").out)["rules"][:20]
    assert len({frozenset((rule["a"], rule["b"])) for rule in rules}) == 20
