"""Names in any script, for elements, attributes and prefixes."""

import random

import pytest

import xarframe
from routes import fast_route, general_route, plain_selector, tiny_pieces, values

NAMES = ["नाम", "ชื่อ", "preț", "e\u0301tat", "𠀀𐐀", "ⴰⵣ"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("inner_declaration", ["", ' xmlns="urn:d"'])
def test_every_route_reads_them(write, name, inner_declaration):
    record = (
        f'<{name} {name}="a" {name}:{name}="b"><{name}{inner_declaration}>c</{name}><{name}:x>d</{name}:x></{name}>'
    )
    source = write("d.xml", f'<{name} xmlns:{name}="urn:p">{record * 3}</{name}>')
    expression = f"string-join(($r/@{name}, $r/@{name}:{name}, $r/{name}[1], $r/{name}:x, $r/*:x))"
    for route in (fast_route, general_route, tiny_pieces, lambda: plain_selector(True)):
        with route():
            assert values(source, f"/{name}/{name}", expression) == [["abcdd"]] * 3


@pytest.mark.parametrize("name", NAMES)
def test_a_dtd_and_a_spec_declare_them(write, name):
    write("d.dtd", f'<!ENTITY % {name} "<!ATTLIST {name} {name} CDATA \'a\'>">%{name};<!ENTITY {name} "<{name}:x/>">')
    source = write("d.xml", f'<!DOCTYPE {name} SYSTEM "d.dtd"><{name} xmlns:{name}="urn:p">&{name};</{name}>')
    fields = {"f": f"${name}/@{name} || count(${name}/{name}p:x)"}
    spec = {"source": source, "namespaces": {f"{name}p": "urn:p"}, "for": {f"${name}": f"/{name}"}, "return": fields}
    assert list(xarframe.load(spec).transactions()) == [["f=a1"]]


@pytest.mark.parametrize("name", NAMES)
def test_a_draft_finds_them(write, name):
    rng, record = random.Random(1), '<N N="{}" N:k="{}"><Nx>{}</Nx><N:y>{}</N:y></N>'.replace("N", name)
    records = "".join(record.format(*rng.choices(["red", "green", "blue"], k=4)) for _ in range(60))
    draft = xarframe.profile(write("d.xml", f'<r xmlns:{name}="urn:p">{records}</r>')).spec
    assert [len(items) for items in xarframe.load(draft).transactions()] == [4] * 60
