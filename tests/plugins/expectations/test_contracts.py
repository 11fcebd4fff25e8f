"""Contracts that people write: what each entry means, what a violation says, and what a mistake does."""

import json
import re
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

import routes
import xarframe
import xarframe_expectations
from xarframe.testing import conformance_tests

EXAMPLES = Path(__file__).parents[3] / "examples/orders"

test_conformance = conformance_tests(xarframe_expectations)


def found(entries, *documents, path="/r/o", columns=("path", "reason"), **keys):
    outcome = xarframe.check({"expect": {path: entries}, **keys}, [f"<r>{own}</r>".encode() for own in documents])
    return [tuple(row[column] for column in columns) for row in outcome.violations.to_pylist()]


@pytest.mark.parametrize(
    ("entry", "record", "path", "reason"),
    [
        ({"has": "a"}, "<o/>", "", "a is missing"),
        ({"has": "a"}, "<o><a> </a></o>", "/a[1]", "a is empty"),
        ({"has": "a?"}, "<o><a/><a/></o>", "/a[2]", "a occurs 2 times, but may at most once"),
        ({"has": "a{2,3}"}, "<o><a>1</a></o>", "", "a occurs once, but must at least 2 times"),
        ({"has": "a?"}, '<o b="1"/>', "/@b", "unknown attribute @b"),
        ({"has": "total"}, "<o><totl>1</totl></o>", "/totl[1]", "unknown element totl, and total is missing"),
        ({"has": "@c text()"}, '<o c="1"/>', "", "the value of o is missing"),
        ({"./a": ". >= 0 and . <= 5"}, "<o><a>6</a></o>", "/a[1]", "a is 6, but must be at most 5"),
        ({"./a": ". >= 0"}, "<o><a>N/A</a></o>", "/a[1]", 'a is "N/A", which is no number'),
        ({"./a": '. != ""'}, "<o><a/></o>", "/a[1]", 'a is empty; expected . != ""'),
        ({"./@d": ". castable as xs:date"}, '<o d="2023-02-29"/>', "/@d", '@d is "2023-02-29", which is no date'),
        ("t = sum(l)", "<o><l>1.5</l><l>2</l><t>4.00</t></o>", "/t[1]", "t is 4.00, but l adds up to 3.50"),
        ("number(@a) < number(@b)", '<o a="10" b="9"/>', "/@a", "@a is 10, but must be below @b, 9"),
        ("@a + 1 > 0", '<o a="x"/>', "/@a", 'cannot evaluate @a + 1 > 0, as @a is "x"'),
        ("count(l) = @n", '<o n="2"><l/></o>', "/l[1]", "count(l) is 1, but @n is 2"),
        ({"if": "@a = 1", "then": "b"}, '<o a="1"/><o a="2"><b/></o>', "", "as @a = 1, expected b, but b is absent"),
        ({"assert": "not(l)", "message": "No!"}, "<o><l>1</l></o>", "/l[1]", "No!: expected not(l), but l is 1"),
        ("every $l in l satisfies $l/following-sibling::m", "<o><m/><l>1</l></o>", "/l[1]", None),
        ({"field": "@a", "determines": "@b", "as": {"x": "1"}}, '<o a="x" b="2"/>', "/@b", None),
        ({"reference": "tokenize(@a)", "to": "/r/o/@b"}, '<o a="x y" b="x"/>', "/@a", None),
    ],
)
def test_a_violation_names_its_node_and_gives_the_figures(entry, record, path, reason):
    ((own_path, own_reason),) = found(entry, record)
    assert (own_path, own_reason) == (f"/r/o[1]{path}", reason or own_reason)


@pytest.mark.parametrize(
    ("entry", "records"),
    [
        ({"has": "a ..."}, '<o b="1"><a>1</a><c/></o>'),
        ({"has": "a?"}, '<o xmlns:x="http://www.w3.org/2001/XMLSchema-instance" x:type="t"><a/></o>'),
        ({"./a?": ". > 0"}, "<o><a/></o><o/><o><a>1</a></o>"),
        ({"if present": "a = b + sum(c)"}, "<o><a>1</a></o><o><a>0.3</a><b>0.1</b><c>0.2</c></o>"),
        ({"assert": "a", "tolerate": "50%"}, "<o><a/></o><o/>"),
        ({"key": "@k"}, '<o/><o/><o k="7"/><o k="007"/>'),
        ("empty(error)", "<o/>"),
    ],
)
def test_what_passes(entry, records):
    assert found(entry, records) == []


def test_closed_keeps_plain_elements_plain():
    records = '<o><a b="1">1</a></o>'
    assert found({"has": "a"}, records) == []
    assert found({"has": "a"}, records, closed=True) == [("/r/o[1]/a[1]/@b", "unknown attribute @b")]


def test_one_fault_is_one_finding_at_the_node_that_no_rule_speaks_for():
    def blamed(qty=2, amount=6, total=6):
        order = f'<o id="7"><l><qty>{qty}</qty><price>3</price><amount>{amount}</amount></l><total>{total}</total></o>'
        entries = [{"key": "@id"}, "total = sum(l/amount)", {"./l": ["amount = qty * price", {"has": "qty ..."}]}]
        rows = found(entries, order, columns=("path", "record", "rules", "suggestion"))
        return [(path.removeprefix("/r/o[1]"), *rest) for path, *rest in rows]

    assert blamed(total=7) == [("/total[1]", "o 7", [2], "6")]
    assert blamed(amount=7) == [("/l[1]/amount[1]", "o 7", [3, 2], "6")]
    assert blamed(qty=3) == [("/l[1]/qty[1]", "o 7", [3], None)]
    assert blamed(qty="") == [("/l[1]/qty[1]", "o 7", [4, 3], None)]


ROWS = st.lists(st.tuples(*[st.sampled_from(["", "1", "2", "3"])] * 2), max_size=5)


@settings(max_examples=settings().max_examples // 2)
@given(st.lists(st.lists(ROWS, min_size=1, max_size=3), min_size=1, max_size=3), st.booleans())
def test_keys_references_dependencies_and_counts_agree_with_brute_force(documents, is_cut):
    def text(groups):
        rows = ("".join(f'<o a="{a}" b="{b}"/>\n' for a, b in own) for own in groups)
        return f"<r>{''.join(f'<g>{own}</g>' for own in rows)}</r>".encode()

    def check(entry, expected):
        contract = {"expect": {"/r/g": {"has": "o*"}, "/r/g/o": entry}}
        with routes.tiny_pieces(task=20) if is_cut else routes.pieces_of(None):
            outcome = xarframe.check(contract, sources)
        assert len(outcome.violations) == outcome.rules["exceptions"][1].as_py() == expected

    sources, parents = list(map(text, documents)), [rows for groups in documents for rows in groups]
    files = [[row for rows in groups for row in rows] for groups in documents]
    for within, scopes in (("parent", parents), ("document", files), ("", [[row for own in files for row in own]])):
        scope = {"within": within} if within else {}
        full = [[row for row in rows if all(row)] for rows in scopes]
        check({"key": ["@a", "@b"], **scope}, sum(len(rows) - len({*rows}) for rows in full))
        votes = [Counter(b for own, b in rows if own == a) for rows in full for a in {a for a, _ in rows}]
        check({"field": "@a", "determines": "@b", **scope}, sum(own.total() - max(own.values()) for own in votes))
        if within == "document" or (not within and any(b for _, b in scopes[0])):
            broken = sum(bool(a) and a not in {b for _, b in rows} for rows in scopes for a, _ in rows)
            check({"reference": "@a", "to": "/r/g/o/@b", **scope}, broken)
    with routes.tiny_pieces(task=20) if is_cut else routes.pieces_of(None):
        miscounted = xarframe.check({"expect": {"/r/g": {"has": "o{1,3}"}}}, sources).violations
    assert len(miscounted) == sum(not 1 <= len(rows) <= 3 for rows in parents)


def test_a_large_document_gives_the_same_findings_in_pieces(write):
    contract = xarframe.learn(EXAMPLES / "history")
    whole = contract.check(EXAMPLES / "today")
    with routes.tiny_pieces(task=100):
        assert contract.check(EXAMPLES / "today", jobs=2).violations == whole.violations
    assert whole.violations["line"].to_pylist() == [22, 37]


@pytest.mark.parametrize(
    ("path", "test"), [("/r", "@n = count(o)"), ("/r/o", "count(../o) = 50"), ("/r/o", "following-sibling::*")]
)
def test_an_assertion_sees_beyond_a_cut(path, test):
    with routes.tiny_pieces(task=20):
        assert xarframe.check({"expect": {path: test}}, b'<r n="50">' + b"<o>1</o>" * 50 + b"<end/></r>").passed


def check_file(write, cli, text, *arguments):
    write("d.xml", '<r>\n<o id="1"><total>5</total></o>\n<o id="1"><total>-5</total></o></r>')
    return cli("check", write("c.yaml", text), "d.xml", *arguments)


@pytest.mark.parametrize(
    ("entry", "message", "hint"),
    [
        ("kye: '@id'", 'c.yaml:3:7: unknown key "kye"', 'Did you mean "key"?'),
        ("total: . > 0", 'c.yaml:3:7: unknown key "total"', "write ./total"),
        ("@id > 0", "c.yaml:3:7: this is not valid YAML", "single quotes"),
        ("total >= ", "c.yaml:3:", ""),
        ("summ(total) > 0", "c.yaml:3:7", "sum"),
        ("total < @id", "c.yaml:3:", "number("),
        ("$o/total > 0", "c.yaml:3:7: unknown variable $o", "starts at the node"),
        ("has: total** x", 'c.yaml:3:12: has: "total**" is no name with a count', "line+"),
        ("reference: '@id'", 'c.yaml:3:7: reference needs the key "to"', ""),
        ("{key: '@id', within: parnet}", "is no scope", 'Did you mean "parent"?'),
        ("{key: '@id', has: total}", "key and has need an entry each", ""),
        ("{assert: total, tolerate: 5}", "is no share", "2%"),
        ("if: total", "says nothing to check", "then"),
        ("", "this is empty", ""),
    ],
)
def test_a_mistake_shows_its_line_and_the_nearest_form(write, cli, entry, message, hint):
    status, out, err = check_file(write, cli, f"expect:\n  /r/o:\n    - {entry}\n")
    assert (status, out, message in err, hint in err) == (2, "", True, True), err


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("expects: {/r/o: total}", 2, 'Did you mean "expect"?'),
        ("expect: {}", 2, "expects nothing"),
        ("expect: {r/o: total}", 2, "does not start at the root"),
        ("expect: {'/x/y?': total}", 2, "applies to nothing"),
        ("expect: {/r/oo: total}", 1, "c.yaml:1  /r/oo  /r/oo matches nothing. Did you mean /r/o?"),
        ("expect: {/r/o: not(totl = 1)}", 1, "totl matches nothing. Did you mean total?"),
        ("expect: {/r/o: [total, {reference: '@id', to: /r/x/@id}]}", 1, "/r/x/@id matches nothing"),
        ("expect: {/r/o: [total, not(colour = 1)]}", 0, "warning: c.yaml:1:28: colour matches nothing"),
        ("expect: {/r/o: [{has: 'note? ...'}, {./note: . = 1}]}", 0, "1 not checked"),
        ("expect: {/r/o: total, '/r/o[@id = 2]': total}", 0, "1 not checked"),
    ],
)
def test_a_path_that_matches_nothing_is_never_passed(write, cli, text, status, message):
    outcome = check_file(write, cli, text)
    assert (outcome.status, message in outcome.out + outcome.err) == (status, True), outcome


def test_all_formats_have_the_same_findings(write, cli):
    text = "expect: {/r/o: [{key: '@id'}, {assert: total > 0, message: \"<b>50%\\n::stop\"}, {'./x?': . = 1}]}"
    outputs = {
        name: check_file(write, cli, text, "--format", name)
        for name in ("text", "json", "junit", "github", "gitlab", "html")
    }
    assert {outcome.status for outcome in outputs.values()} == {1}
    violations = json.loads(outputs["json"].out)["violations"]
    assert [(one["rule"], one["file"], one["line"], one["path"]) for one in violations] == [
        (1, "d.xml", 3, "/r/o[2]/@id"),
        (2, "d.xml", 3, "/r/o[2]/total[1]"),
    ]
    assert "d.xml:3  /r/o[2]/@id  o 1: the key @id 1 is also on line 2\n" in outputs["text"].out
    suite = etree.fromstring(outputs["junit"].out.encode())[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("3", "2", "1")
    annotations = outputs["github"].out.splitlines()
    assert len(annotations) == 2
    assert annotations[1].startswith("::error file=d.xml,line=3,title=/r/o[2]/total[1]::o 1: <b>50%25\\n::stop")
    report = json.loads(outputs["gitlab"].out)
    assert [one["location"] for one in report] == [{"path": "d.xml", "lines": {"begin": 3}}] * 2
    assert len({one["fingerprint"] for one in report}) == 2
    page = html.fromstring(outputs["html"].out)
    assert not page.xpath("//b | //script") and "<b>50%" in page.text_content() and "not checked" in page.text_content()


def test_the_schema_takes_learnt_and_written_contracts_and_no_mistake(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema").out))
    for text in ((EXAMPLES / "contract.yaml").read_text(), xarframe.learn(EXAMPLES / "history").text):
        validator.validate(yaml.safe_load(text))
    for entry in ({"kye": "a"}, {"reference": "a"}, {"key": "a", "has": "b"}, {"./a": {"within": "parent"}}):
        assert not validator.is_valid({"expect": {"/r": [entry]}})


def test_bad_files_are_skipped_on_request_and_inputs_are_not_overwritten(write, cli):
    write("in/a.xml", "<r><o>1</o></r>"), write("in/b.xml", "<r><o>-1</o>"), write("c.yaml", "expect: {/r/o: . > 0}")
    assert cli("check", "c.yaml", "in").status == 2
    status, out, err = cli("check", "c.yaml", "in", "--skip-bad-files")
    assert (status, out) == (0, "passed: 1 rule in 1 document\n") and re.search("skipped 1 bad file.*b.xml", err)
    assert "is an input" in cli("check", "c.yaml", "in/a.xml", "--format", "json", "-o", "c.yaml").err
    assert "chooses among" in cli("check", "c.yaml", "in/a.xml", "--rule", "1").err
