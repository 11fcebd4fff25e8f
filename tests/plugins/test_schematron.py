import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, isoschematron

import query_worlds as cases
import xarframe
from join_worlds import worlds
from outside_readers import SVRL, assert_lxml_agrees, exported, validate, violations

FEWER = settings(max_examples=settings().max_examples * 2 // 3)


def within_reach(world):
    """The world without what XPath 1.0 cannot do: several values in a composite key, and groups across documents."""

    def shorten(subtrees):
        for subtree in (subtree for own in subtrees.values() for subtree in own):
            subtree.keys = {name: keys[:1] for name, keys in subtree.keys.items()}
            shorten(subtree.nested)

    if any(len(names) > 1 for _, names in world.ties):
        for subtrees in world.documents:
            shorten(subtrees)
    return replace(world, documents=world.documents[:1] if world.is_grouped else world.documents)


@FEWER
@given(worlds().filter(lambda world: not world.in_other_file), st.sampled_from(["apriori", "xar", "xar", "id3"]))
def test_any_joins_in_one_document(write, tmp_path, world, miner):
    assert_lxml_agrees(*cases.mined_world(within_reach(world), tmp_path, miner))


@FEWER
@given(worlds(), st.sampled_from(["apriori", "xar"]))
def test_whatever_differs_from_check_is_refused_or_fails_the_document(write, tmp_path, world, miner):
    result, documents = cases.mined_world(world, tmp_path, miner)
    try:
        validation = validate(result, documents[:1])
    except xarframe.SpecError as error:
        assert world.in_other_file and "no way back" in str(error)
    else:
        assert validation.failures or validation.flagged == violations(result, documents[:1])


_texts = st.sampled_from(["", " ", "a", "a ", " b", "ab", "a b", "<!-- c -->"])
_contents = st.recursive(
    _texts,
    lambda inner: st.lists(
        inner | st.builds("<i{}>{}</i>".format, st.sampled_from(["", "", "", ' xsi:nil="true"']), inner), max_size=3
    ).map("".join),
    max_leaves=6,
)


@pytest.mark.parametrize("field", ["$r/v", 'concat("x", $r/v)'])
@FEWER
@given(st.lists(_contents, min_size=1, max_size=2))
def test_a_value_is_read_rightly_or_fails_the_document(write, field, contents):
    records = "".join(f"<o><v>{content}</v></o>" for content in [*contents, "a b", "ab"])
    source = write("d.xml", f"<r {cases.XSI}>{records}</r>")
    result = cases.field_rules(source, field, "/r/o")
    validation = validate(result, [source])
    assert validation.failures or validation.flagged == violations(result, [source])


@pytest.mark.parametrize(
    ("field", "content", "message"),
    [
        ("upper-case($r/v)", "<v><a>x</a><b>y</b></v>", 'v "xy" has children whose text XPath 1.0 cannot put together'),
        ("$r/v = $r/w", "<v>1</v><w>2</w><w>1</w>", r'o "121" has several $r/w'),
        ("sum($r/v)", "<v>+1</v>", 'v "+1" has a + sign, which sum() cannot read'),
        ({"value": "$r/v", "split": "::"}, "<v>1:::2</v>", 'o "1:::2" has separators that overlap in $r/v'),
    ],
    ids=str,
)
def test_a_document_that_would_be_misread_fails_and_is_told_why(write, field, content, message):
    result = cases.field_rules(write("old.xml", "<r><o><v>1</v><w>1</w></o></r>"), field, "/r/o")
    assert validate(result, ["old.xml"]) == (set(), [], [])
    (failure,) = validate(result, [write("new.xml", f"<r><o>{content}</o></r>")]).failures
    assert failure.startswith(f"The rules cannot be applied exactly: {message}")


@pytest.mark.parametrize("field", ["$r", "$r/@v", {"value": "$r", "split": ",", "fold_case": True}], ids=str)
def test_decomposed_accents_match_and_bring_a_warning(write, field):
    records = "".join(f'<o v="{value}">{value}</o>' for value in ("caf\u00e9", "cafe\u0301", "CAFE\u0301", "cafe"))
    source = write("d.xml", f"<r>{records}</r>")
    result = cases.field_rules(source, field, "/r/o")
    assert_lxml_agrees(result, [source])
    (warning,) = validate(result, [source]).warnings
    assert "may not be in Unicode NFC" in warning


def test_letters_with_unusual_cases(write):
    source = write("d.xml", "<r><o>\u039f\u0394\u039f\u03a3</o><o>\u03bf\u03b4\u03bf\u03c2</o><o>stra\u00dfe</o></r>")
    assert_lxml_agrees(cases.field_rules(source, {"value": "$r", "fold_case": True}, "/r/o"), [source])
    (warning,) = validate(cases.field_rules(source, "upper-case($r)", "/r/o"), [source]).warnings
    assert "several in the other case" in warning


def test_a_document_with_no_records_brings_a_warning(write):
    result = cases.field_rules(write("d.xml", cases.ORDERS), "$r/@id")
    (warning,) = validate(result, [write("other.xml", "<store><order/></store>")]).warnings
    assert "has no /shop/order" in warning


def test_a_failure_says_which_rule_and_what_was_expected(write):
    result = xarframe.mine(cases.ROOT / "specs/airforce-discovered.yaml")
    validator = isoschematron.Schematron(file=exported(result, "rules.sch"), store_report=True)
    assert not validator.validate(etree.parse(cases.ROOT / "examples/airforce.xml"))
    (failure,) = validator.validation_report.iter(f"{SVRL}failed-assert")
    assert failure.get("location") == "/AirForce/garrison[16]"
    assert re.fullmatch(
        r"Rule \d: where aircraft=SSA, expected item=Fuel\. It held for 15 of 16 when it was mined\.", failure[0].text
    )


@pytest.mark.parametrize("field", cases.FIELDS_FOR_XQUERY, ids=str)
def test_the_rest_of_xpath_is_right_or_refused(write, field):
    source = write("d.xml", cases.ORDERS)
    try:
        assert_lxml_agrees(cases.field_rules(source, field), [source])
    except xarframe.SpecError as error:
        assert re.match(r'Schematron cannot express .+, in the field "f", in rule 1\n.+\nXQuery ', str(error))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"where": 'matches($r/city, "O")'}, 'matches($r/city, "O"), in `where`, in rule 1'),
        ({"where": 'string($r/@day) > "2024"'}, 'string($r/@day) > "2024", in `where`, in rule 1'),
        ({"for": {"$r": "//line/parent::*"}}, "//line/parent::*, in the path of $r, in rule 1"),
        ({"for": {"$r": "/shop/order/@id"}, "return": {"f": "$r", "g": "$r"}}, "/shop/order/@id, in rule 1"),
        (
            {"for": {"$r": "/shop/order", "$s": 'collection("*.xml")/shop'}, "where": ["$s//@id = $r/@id", "$s"]},
            'collection("*.xml"), in the path of $s, in rule 1',
        ),
    ],
    ids=str,
)
def test_a_refusal_names_the_construct_and_leaves_no_file(cli, write, keys, message):
    cases.field_rules(write("d.xml", cases.ORDERS), "$r/@id", **keys).save("rules.json")
    status, out, err = cli("export", "rules.json", "-o", "rules.sch")
    assert (status, out) == (2, "")
    assert f"Schematron cannot express {message}\n" in err
    assert not Path("rules.sch").exists()


def test_a_field_that_no_rule_uses_is_not_refused(write):
    fields = {"a": "$r/@id", "b": "$r/city", "unused": '$r/nothing/replace(., "a", "b")'}
    assert_lxml_agrees(cases.field_rules(write("d.xml", cases.ORDERS), "", **{"return": fields}), ["d.xml"])


@pytest.mark.parametrize(("size", "patterns"), [(20, 20), (21, 1), (1100, 3)])
def test_many_rules_share_patterns(write, size, patterns):
    records = "".join(f"<o>{''.join(f'<v>{v}</v>' for v in range(8) if (n + v) % 5)}</o>" for n in range(6))
    source = write("d.xml", f"<r>{records}</r>")
    spec = {"source": source, "for": {"$value": "/r/o"}, "return": {"f": "$value/v"}}
    result = xarframe.mine(spec, miner="apriori", **cases.EVERY_RULE)
    result = replace(result, tables={**result.tables, "rules": result.rules[:size]})
    assert_lxml_agrees(result, [source])
    assert len(etree.parse("rules.sch").xpath("/*/*[*/*[starts-with(@id, 'rule-')]]")) == patterns
