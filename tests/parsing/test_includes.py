"""XInclude, held to libxml2's, and kept to the document's folder."""

import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from lxml import etree

import xarframe
from routes import tiny_pieces, values
from xarframe import InputError, LimitError

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'
cuts = pytest.mark.parametrize("cut", [nullcontext, tiny_pieces])
PARTS = {
    "in/parts/a.xml": '<?xml version="1.0" encoding="latin1"?>\n<!DOCTYPE o [<!ENTITY e "é">]>\n<o>a\n&e;</o>'.encode(
        "latin-1"
    ),
    "in/parts/b.xml": f'<g {XI}><o xml:id="x">b1</o>\n<o>b2</o><xi:include href="a.xml"/></g>',
    "in/parts/c.xml": f'<g {XI}><o xml:id="c">c</o><xi:include xpointer="c"/></g>',
    "in/t.txt": "1 < 2\n& ü",
}


@cuts
@pytest.mark.parametrize(
    "include",
    [
        '<xi:include href="parts/a.xml"/>',
        '<xi:include\nhref="parts/b.xml"/>',
        '<xi:include href="parts/b.xml" xpointer="x"/>',
        '<xi:include href="parts/b.xml" xpointer="element(/1/2)"/>',
        '<xi:include href="parts/b.xml" xpointer="xpointer(/g/o)"/>',
        '<xi:include xpointer="xpointer(/r/s/o[1])"/>',
        '<xi:include href="parts/c.xml"/>',
        '<o>[<xi:include href="t.txt" parse="text"/>]</o>',
        '<g xml:base="parts/"><xi:include href="a.xml"/></g>',
        '<xi:include href="no.xml"><xi:fallback>\n<o>f</o><xi:include href="parts/a.xml"/></xi:fallback></xi:include>',
        '<xi:include href="parts/a.xml"><xi:fallback><o>f</o><o>g</o></xi:fallback></xi:include>',
        '<!--<xi:include href="no.xml"/>--><include href="no.xml"><o>own</o></include>',
    ],
)
def test_it_gives_what_libxml2_gives_and_keeps_the_lines(write, cut, include):
    for name, content in PARTS.items():
        write(name, content)
    text = f"<r {XI}><s><o>first</o>\n{include}{include}\n<o>last</o></s></r>"
    tree = etree.parse(write("in/d.xml", text))
    tree.xinclude()
    with cut():
        dataset = xarframe.load({"source": "in/d.xml", "for": {"$o": "//o"}, "return": {"f": "$o"}})
        assert list(dataset.transactions()) == [[f"f={' '.join(o.text.split())}"] for o in tree.iter("o")]
        assert [tree.xpath(place.path) for place in dataset.locate()] == [[o] for o in tree.iter("o")]
        assert list(dataset.locate())[-1].line == text.count("\n") + 1


@pytest.mark.parametrize(
    "href", ["../secret.xml", "link.xml", "{secret}", "file://{secret}", "parts/..%2F../secret.xml"]
)
@pytest.mark.parametrize("parse", ["xml", "text"])
def test_nothing_outside_the_folder_is_included(write, href, parse):
    secret = Path(write("secret.xml", "<o>leaked</o>")).resolve()
    write("in/d.xml", f'<r {XI}>\n<xi:include href="{href.format(secret=secret)}" parse="{parse}"/></r>')
    Path("in/link.xml").symlink_to(secret)
    with pytest.raises(InputError, match=r"(?s)in/d.xml:2: .*only files in or below its own folder"):
        values("in/d.xml", "/r", "$r")


def test_a_document_in_memory_includes_nothing(write):
    write("a.xml", "<o/>")
    with pytest.raises(InputError, match="out of reach"):
        xarframe.load({"for": {"$r": "/r"}}, f'<r {XI}><xi:include href="a.xml"/></r>'.encode())


def test_loops_and_explosions_are_refused(write):
    with pytest.raises(InputError, match="back to itself"):
        values(write("d.xml", f'<r {XI}><xi:include href="d.xml"/></r>'), "/r", "$r")
    write("0.xml", "<r>laugh</r>")
    for number in range(12):
        write(f"{number + 1}.xml", f"<r {XI}>" + f'<xi:include href="{number}.xml"/>' * 10 + "</r>")
    with pytest.raises(LimitError, match="1,000-fold"):
        values("12.xml", "/r", "$r")


def test_inside_an_archive_and_without_the_namespace_of_the_host(write):
    with zipfile.ZipFile("d.zip", "w") as archive:
        archive.writestr("in/d.xml", f'<r xmlns="urn:r" {XI}><xi:include href="o.part"/></r>')
        archive.writestr("in/o.part", "<o>&eacute;</o>")
    assert values("d.zip", "/r/o", "concat($r, namespace-uri($r))") == [["é"]]


def test_the_cache_and_the_checksum_see_an_included_file_change(write):
    spec = {
        "source": write("d.xml", f'<r {XI}><xi:include href="a.xml"/></r>'),
        "for": {"$o": "/r/o"},
        "return": {"f": "$o"},
    }
    checksums = set()
    for value in "112":
        write("a.xml", f"<o>{value}</o>")
        dataset = xarframe.load(spec, cache="c")
        assert list(dataset.transactions()) == [[f"f={value}"]]
        checksums.add(dataset.provenance["checksum"])
    assert len(checksums) == 2
