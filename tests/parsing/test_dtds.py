"""What a DTD adds to a document, and what is said when it cannot be read."""

import json
import ntpath
import os
from pathlib import Path
from unittest.mock import patch

import pytest

import xarframe
from routes import general_route, tiny_pieces, values
from xarframe import InputError


def notes(source, expression, path="/r/o", **options):
    spec = {"source": source, "for": {"$r": path}, "return": {"f": expression}}
    return [note for note in xarframe.load(spec, **options).notes if "DTD" in note]


@pytest.mark.parametrize("route", [tiny_pieces, general_route])
def test_elements_in_an_entity_take_the_namespaces_around_each_use(write, route):
    entities = """<!ENTITY inner "<p:b p:k='1'/>"><!ENTITY e "<a>&inner;</a>">"""
    body = '<r xmlns="urn:d" xmlns:p="urn:p"><o>&e;</o>\n\n<o xmlns:p="urn:other">&e;</o></r>'
    source = write("d.xml", f"<!DOCTYPE r [{entities}]>\n{body}")
    with route():
        found = values(source, "/r/o", "$r/(a | a/p:b | a/*/@p:k)/namespace-uri()")
        assert found == [["urn:d", "urn:p"], ["urn:d", "urn:other"]]
        assert values(source, "/r/o", "$r/a/q:b/@q:k", namespaces={"q": "urn:p"}) == [["1"], []]
        assert [own.line for own in xarframe.load({"source": source, "for": {"$r": "/r/o"}}).locate()] == [2, 4]


@pytest.mark.parametrize("content", ["&e;", "<p:b/>"])
def test_a_prefix_that_nothing_declares_is_a_flaw_there_too(write, content):
    source = write("d.xml", f'<!DOCTYPE r [<!ENTITY e "<p:a/>">]>\n<r\n>\n<o>{content}</o></r>')
    assert values(source, "/r/o", "count($r/p:*)") == [["1"]]
    with pytest.raises(InputError, match=r"d\.xml:4.*undeclared prefix"):
        notes(source, "$r", strict=True)


@pytest.mark.parametrize(("first", "expected"), [("#IMPLIED", []), ("#REQUIRED", []), ('""', []), ('"in"', ["in"])])
def test_the_first_declaration_wins(write, first, expected):
    write("r.dtd", '<!ATTLIST o v CDATA "out" w CDATA "out"><!ENTITY e "out">')
    source = write(
        "d.xml", f'<!DOCTYPE r SYSTEM "r.dtd" [<!ATTLIST o v CDATA {first}><!ENTITY e "in">]><r><o>&e;</o></r>'
    )
    assert [values(source, "/r/o", own) for own in ("$r/@v", "$r/@w", "$r")] == [[expected], [["out"]], [["in"]]]


BODY = '<r><o k="1" v="a"><l n="1"/></o><o\nk = "2"><l n="2">v="b"</l></o><x><l/></x></r>'


@pytest.mark.parametrize(
    ("expression", "path", "is_warned"),
    [
        ("$r/@v", "/r/o", True),
        ("$r", "/r/o[@v]", True),
        ("$r/../@k", "/r/o", True),
        ("$r/@n", "//l", True),
        ("$r/@*", "/r/o", True),
        ("$r/@k", "/r/*", True),
        ("$r/@k", "/r/o", False),
        ("$r/l/@n", "/r/o", False),
        ("$r/l", "/r/o", False),
    ],
)
def test_an_unread_dtd_is_named_where_an_attribute_is_lacking(write, expression, path, is_warned):
    source = write("d.xml", f'<!DOCTYPE r SYSTEM "../dtds/gone.dtd">{BODY}')
    found = notes(source, expression, path)
    assert len(found) == is_warned
    assert all("../dtds/gone.dtd" in note and "`dtd: gone.dtd`" in note for note in found)
    with tiny_pieces():
        assert notes(source, expression, path, cache="c") == notes(source, expression, path, cache="c") == found


def test_no_warning_where_the_dtd_has_no_say(write):
    source = write("d.xml", f'<!DOCTYPE r SYSTEM "r.dtd" [<!ATTLIST o v CDATA #IMPLIED>]>{BODY}')
    assert not notes(source, "$r/@v")
    assert notes(source, "$r/@w", cache="c")
    write("r.dtd", "<!ELEMENT r ANY>")
    assert not notes(source, "$r/@w", cache="c")


@pytest.mark.parametrize("folder", ["/secret/", "C:\\secret\\", "file:///secret/"])
def test_the_warning_holds_no_absolute_path(write, folder):
    (note,) = notes(write("d.xml", f'<!DOCTYPE r SYSTEM "{folder}r.dtd">{BODY}'), "$r/@v")
    assert "r.dtd" in note and "secret" not in note


def test_a_dtd_on_another_drive(write):
    write("in/r.dtd", '<!ATTLIST o v CDATA "x">')
    source = write("in/d.xml", '<!DOCTYPE r SYSTEM "r.dtd"><r><o/></r>')
    with patch.object(os.path, "relpath", lambda *_: ntpath.relpath("D:\\data", "C:\\work")):
        assert values(f"in/../{source}", "/r/o", "$r/@v") == [["x"]]


def test_a_long_subset_in_another_script_ends_where_it_does(write):
    entities = "".join(f'<!ENTITY preț{number} "नाम{number}">\n' for number in range(400))
    source = write("d.xml", f"<!DOCTYPE r [{entities}]><r><o>&preț0; &preț399;</o></r>")
    assert values(source, "/r/o", "$r") == [["नाम0 नाम399"]]


NAMED = (
    "source: ../d.xml\ndtd: dtds/r.dtd\nfor: {$o: /r/o}\nreturn: {v: $o/@v, t: $o}\nmine: {apriori: {min_count: 1}}\n"
)


@pytest.mark.parametrize(
    "doctype", ["", "<!DOCTYPE r>", '<!DOCTYPE r SYSTEM "gone.dtd">', '<!DOCTYPE r SYSTEM "own.dtd" [<!ENTITY i "i">]>']
)
def test_a_spec_names_the_dtd(write, doctype):
    write("own.dtd", '<!ATTLIST o v CDATA "own">')
    write("specs/dtds/r.dtd", '<!ENTITY % more SYSTEM "more.ent">%more;<!ATTLIST o v CDATA "named">')
    write("d.xml", f"{doctype}<r><o>&e;</o></r>")
    for text in ("old", "new"):
        write("specs/dtds/more.ent", f'<!ENTITY e "{text}">')
        dataset = xarframe.load(write("specs/s.yaml", NAMED), cache="c")
        assert [sorted(items) for items in dataset.transactions()] == [[f"t={text}", "v=named"]]
        assert not dataset.notes


def test_the_named_dtd_is_saved_and_never_overwritten(write, cli, tmp_path):
    dtd = write("specs/dtds/r.dtd", '<!ATTLIST o v CDATA "named">'.encode("utf-16"))
    write("d.xml", "<r><o>x</o></r>")
    spec = write("specs/s.yaml", NAMED.replace("dtds/", f"{tmp_path}/specs/dtds/"))
    assert cli("mine", spec, "-o", "r.json").status == 0
    assert json.loads(Path("r.json").read_text())["spec"]["dtd"] == "dtds/r.dtd"
    assert cli("check", "r.json", "d.xml").status == 0
    for command in (["mine", spec], ["export", "r.json"], ["check", "r.json", "d.xml"]):
        assert "is an input" in cli(*command, "--format", "json", "-o", dtd).err
    Path(dtd).unlink()
    assert "s.yaml:2" in cli("mine", spec).err
