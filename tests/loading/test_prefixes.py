"""Saved rules follow a namespace, whatever prefix a document gives it."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from outside_readers import assert_lxml_agrees
from routes import general_route, plain_selector, tiny_pieces
from xarframe import InputError

SPEC = {"for": {"$o": "/r/o"}, "return": {"a": "$o/p:a", "b": "$o/p:b"}}


def document(prefix, value, uri="urn:p"):
    record = f"<o><{prefix}:a>1</{prefix}:a><{prefix}:b>{value}</{prefix}:b></o>"
    return f'<r xmlns:{prefix}="{uri}" xmlns:unused="urn:u">{record}<o/></r>'.encode()


@pytest.fixture
def rules():
    return xarframe.mine(SPEC, document("p", "ok"), "apriori", min_count=1, min_confidence=1)


def test_another_prefix_breaks_the_same_rules_in_check_and_schematron(rules, write):
    source = write("new.xml", document("ns1", "wrong"))
    assert rules.spec["namespaces"] == {"p": "urn:p"}
    assert rules.check(source).summary == "failed: 1 of 2 rules, with 1 violation in 2 records"
    assert rules.predict(source).table["item"].to_pylist() == ["b=ok"]
    assert_lxml_agrees(rules, [source])


def test_the_prefixes_in_subtrees_are_saved_too():
    old = b'<r xmlns:p="urn:p">' + b"<o><p:a>1</p:a><p:b>ok</p:b></o>" * 2 + b"<o><p:a>1</p:a></o><o/></r>"
    result = xarframe.load({"for": SPEC["for"]}, old).mine("subtrees", min_count=2)
    assert result.spec["namespaces"] == {"p": "urn:p"}
    assert result.check(document("ns1", "wrong"), tolerate=0).violations["expected"].to_pylist() == [['p:b="ok"']]


@pytest.mark.parametrize("route", [general_route, tiny_pieces, lambda: plain_selector(True)])
def test_every_route_and_the_cache_give_the_namespaces(write, route):
    source = write("d.xml", document("p", "ok"))
    for _ in range(2):
        with route():
            result = xarframe.mine(SPEC, source, "apriori", cache="cache")
        assert result.spec["namespaces"] == {"p": "urn:p"}
    assert len([*Path("cache").iterdir()]) == 1


DECLARED = st.dictionaries(st.sampled_from(["xmlns", "xmlns:p", "xmlns:q"]), st.sampled_from(["u", "v", "&#117;"]))


@st.composite
def documents(draw):
    def declared(names):
        return "".join(f" {name}='{uri}'" for name, uri in names.items())

    at_root, records = draw(DECLARED), ""
    for number, own in enumerate(draw(st.lists(DECLARED, min_size=1, max_size=2))):
        prefix = draw(st.sampled_from(["", *(f"{name[6:]}:" for name in at_root | own if name[6:])]))
        records += f"<o><{prefix}a{declared(own)}>{number}</{prefix}a></o>"
    start = draw(st.sampled_from(["", "<!-- <r xmlns:p='u'> -->", '<!DOCTYPE r [<!ATTLIST a xmlns CDATA "u">]>']))
    return f"{start}<r{declared(at_root)}>{records}</r>".encode()


@given(st.lists(documents(), min_size=1, max_size=2))
def test_saved_namespaces_never_change_what_the_mined_documents_give(sources):
    dataset = xarframe.load({"for": SPEC["for"], "return": {"p": "$o/p:a", "q": "$o/q:a"}}, sources)
    assert [*xarframe.load(dataset.spec.as_dict(), sources).transactions()] == [*dataset.transactions()]


@pytest.mark.parametrize(
    ("sources", "is_saved"),
    [
        ([b'<r><o><p:a xmlns:p="urn:p">1</p:a></o></r>', b"<r><o/></r>"], True),
        ([b'<r xmlns="urn:p" xmlns:p="urn:p"><o><a>1</a></o></r>'], True),
        ([document("p", "ok"), document("q", "ok")], False),
        ([document("p", "ok"), document("p", "ok", "urn:other")], False),
        ([b'<r><o><p:a xmlns:p="urn:p">1</p:a><a xmlns="urn:p">2</a></o></r>'], False),
        ([document("p", "ok"), b"""<!DOCTYPE r [<!ENTITY e '<a xmlns="urn:p">2</a>'>]><r><o>&e;</o></r>"""], False),
    ],
)
def test_a_prefix_is_saved_where_the_documents_agree_and_else_a_note_says_so(sources, is_saved):
    result = xarframe.mine(SPEC, sources, "apriori")
    assert result.spec.get("namespaces") == ({"p": "urn:p"} if is_saved else None)
    assert any("the prefix p may not stand for" in note for note in result.notes) != is_saved


def outcome_of(apply, rules, source):
    """`check` fails where it can check nothing, with the warnings as its hint."""
    try:
        return apply(rules, source).notes[0]
    except InputError as error:
        return error.hint


@pytest.mark.parametrize("apply", [xarframe.check, xarframe.predict])
def test_a_prefix_that_was_not_saved_must_be_declared_where_it_may_have_been_renamed(rules, apply):
    rules = replace(rules, spec={key: value for key, value in rules.spec.items() if key != "namespaces"})
    with pytest.raises(InputError, match=r'(?s)none of these documents declares the prefix p.*"urn:p"'):
        apply(rules, document("ns1", "wrong"))
    assert "has no value anywhere" in outcome_of(apply, rules, b"<r><o/></r>")


def test_the_same_prefix_for_another_namespace_cannot_pass(rules):
    with pytest.raises(InputError, match='the prefix p means "urn:p" in the rules'):
        rules.check(document("p", "wrong", "urn:new"))


def test_a_declaration_after_many_equal_ones_is_seen():
    def saved(last_uri):
        records = (f'<o><p:a xmlns:p="{uri}">1</p:a></o>' for uri in ["urn:p"] * 500 + [last_uri])
        return xarframe.load(SPEC, f"<r>{''.join(records)}</r>".encode()).spec.as_dict().get("namespaces")

    assert (saved("urn:p"), saved("urn:other")) == ({"p": "urn:p"}, None)
