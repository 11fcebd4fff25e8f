from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import query_worlds as cases
import xarframe
from join_worlds import worlds
from outside_readers import assert_saxon_agrees, exported, run_query, saxon


@given(worlds(), st.sampled_from(["apriori", "xar", "xar", "id3"]))
def test_any_joins_over_any_documents(write, tmp_path, world, miner):
    assert_saxon_agrees(*cases.mined_world(world, tmp_path, miner))


@pytest.mark.parametrize("field", cases.FIELDS_FOR_XQUERY, ids=str)
def test_the_rest_of_xpath(write, field):
    source = write("d.xml", cases.ORDERS)
    assert_saxon_agrees(cases.field_rules(source, field), [source])


@pytest.mark.parametrize("field", ["$r/v", "string-length($r/v)", {"value": "$r/v", "split": "b"}], ids=str)
def test_values_are_cleaned_as_in_a_spec(write, field):
    values = ["cafe\u0301", "caf\u00e9", "<a>a</a><b><c>b</c><c>c</c></b>", "a b c", "H<s> <i>2</i> </s>O", "H2O"]
    values += ['a<b xsi:nil="true">b</b>', "a\u00a0b"]
    source = write("d.xml", f"<r {cases.XSI}>{''.join(f'<o><v>{value}</v></o>' for value in values)}</r>")
    assert_saxon_agrees(cases.field_rules(source, field, "/r/o"), [source])


@pytest.mark.parametrize(
    "field",
    [
        "lower-case($r/@v)",
        {"value": "$r/@v", "fold_case": True},
        {"value": "number($r/@v)", "fold_case": True, "exclude": "ΟΔΟΣ"},
    ],
    ids=["function", "fold_case", "exclude"],
)
def test_a_sigma_that_ends_a_word_has_its_own_lower_case(write, field):
    values = ["ΟΔΟΣ", "οδος", "οδοσ", "ΣΑΣ ΣΑΣ.", "Σ", "1Σ", "ΔΣΣ", "Δ.Σ.", "Δ.Σ.Δ.", "ΔΣ'Δ", "ΔΣ-Δ", "7"]
    records = "".join(f'<o v="{value}"/>' for value in values)
    source = write("d.xml", f"<r>{records}<o/></r>")
    assert_saxon_agrees(cases.field_rules(source, field, "/r/o"), [source])


def test_only_the_latest_versions_count(write):
    first = write("1.xml", '<r><o k="a" v="1"/><o k="b" v="2"/><o v="3"/><o k="c" v="1"/></r>')
    second = write("2.xml", '<r><o k="b" v="0"/><o k="c" v="x"/><o k="c" v="3"/></r>')
    spec = {"for": {"$o": "/r/o"}, "latest by": "$o/@k", "where": "$o/@v > 0", "return": {"v": "$o/@v", "all": "1"}}
    assert_saxon_agrees(xarframe.mine(spec, [first, second], "apriori", **cases.EVERY_RULE), [first, second])


@pytest.mark.parametrize("target", ["my parts/*.xml", "my parts/a*.xml", "my parts", "my parts/b.xml"])
def test_a_collection(write, target):
    for name, key in {"a.xml": 1, "b.xml": 2, "deep/c.xml": 3, "a.txt": 4}.items():
        write(f"my parts/{name}", f'<p k="{key}" v="{name}"/>')
    spec = {
        "source": write("d.xml", '<r><o k="1"/><o k="2"/><o k="3"/><o k="4"/></r>'),
        "for": {"$o": "/r/o", "$p": f'collection("{target}")/p'},
        "where": "$o/@k = $p/@k",
        "return": {"all": '"all"', "v": "$p/@v", "joined": '$p/"yes"'},
    }
    assert_saxon_agrees(xarframe.mine(spec, miner="apriori", **cases.EVERY_RULE), ["d.xml"])


def test_the_context_item_is_the_default_document(write):
    query = saxon().new_xquery_processor()
    query.set_context(file_name=str(cases.ROOT / "examples/airforce.xml"))
    text = Path(exported(xarframe.mine(cases.ROOT / "specs/airforce.yaml"), "rules.xq")).read_text("utf-8")
    (rule,) = etree.fromstring(query.run_query_to_string(query_text=text).encode())
    assert (rule.get("count"), rule.get("antecedent_count")) == ("15", "16")
    assert rule.find("exception").get("path") == "/AirForce/garrison[16]"


def test_new_documents_get_the_saved_bins_and_text_is_no_number(write):
    source = write("old.xml", "<r><o>1</o><o>2</o><o>3</o><o>4</o></r>")
    result = cases.field_rules(source, {"value": "$r", "bins": 2}, "/r/o")
    report = run_query(result, [write("new.xml", "<r><o>3</o><o>30</o><o>300</o><o>2.9</o></r>")])
    counts = {
        rule.findtext("consequent"): rule.get("count") for rule in report if rule.findtext("antecedent") == "all=all"
    }
    assert counts == {"f=(-inf,3)": "1", "f=[3,inf)": "3"}
    with pytest.raises(Exception, match='"N/A" is not a number'):
        run_query(result, [write("bad.xml", "<r><o>N/A</o></r>")])


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("sort($r/line/name)[1]", r'sort\(\$r/line/name\), in the field "f"\nGive it values'),
        ("count($r/namespace::*)", r'namespace::\*, in the field "f"'),
        ("$r/element(city)", r'element\(city\), in the field "f"'),
    ],
)
def test_what_would_read_differently_is_refused_by_name(write, field, message):
    result = cases.field_rules(write("d.xml", cases.ORDERS), field)
    with pytest.raises(xarframe.SpecError, match=f"^XQuery cannot express {message}"):
        result.save("rules.xq")


def test_saxon_as_set_up_here_reads_no_dtd(write):
    source = write("d.xml", '<!DOCTYPE r SYSTEM "missing.dtd"><r><o>1</o><o>2</o></r>')
    assert_saxon_agrees(cases.field_rules(source, "$r", "/r/o"), [source])
