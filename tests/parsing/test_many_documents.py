"""A file of many documents gives what a folder of them gives, with its own lines."""

from contextlib import nullcontext
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from routes import tiny_pieces, values
from xarframe import InputError

cuts = pytest.mark.parametrize("cut", [nullcontext, tiny_pieces])
PROLOGS = [
    "",
    '<?xml version="1.0"?>',
    '\ufeff<?xml version="1.0" encoding="UTF-8"?><!-- c -->',
    '<!DOCTYPE d SYSTEM "no.dtd" [ ]>',
]
CONTENTS = ["", "<d>\n</d>", "<!--</d>-->", "<![CDATA[</d><d>]]>", "<d/>", "<x a='>'/>" * 40]


@st.composite
def documents(draw):
    key, value = draw(st.integers(1, 2)), draw(st.integers(1, 99))
    prolog = draw(st.sampled_from([*PROLOGS, f'<!DOCTYPE d [<!ATTLIST p more CDATA "{value}">]>']))
    content, space = draw(st.sampled_from(CONTENTS)), draw(st.sampled_from(["", " "]))
    body = f'<d><o k="{key}"/>{content}<p k="{key}" v="{value}"/></d{space}>'
    return (
        prolog
        + draw(st.sampled_from([body, body, body, "<d/>", "<other></other>"]))
        + draw(st.sampled_from(["", "\r\n", "<!--z-->\n"]))
    )


@cuts
@given(st.lists(documents(), min_size=1, max_size=8))
def test_a_join_stays_inside_each_document(write, cut, texts):
    texts = [*texts, '<d><o k="1"/><p k="1" v="last"/></d>']
    spec = {"for": {"$o": "/d/o", "$p": "/d/p"}, "where": "$o/@k = $p/@k", "return": {"v": "($p/@v, $p/@more + 100)"}}
    expected = xarframe.load(spec, [write(f"{number}.xml", text) for number, text in enumerate(texts)])
    lines = [*accumulate((text.count("\n") for text in texts), initial=1)]
    write("all.xml", "".join(texts))
    with cut():
        for _ in range(2):
            dataset = xarframe.load(spec, "all.xml", cache="c")
            assert list(dataset.transactions()) == list(expected.transactions())
            assert [place.line for place in dataset.locate()] == [
                lines[int(place.file[0])] for place in expected.locate()
            ]


@cuts
def test_events_with_no_root_join_through_doc(write, cut):
    write("log.xml", '<start id="1"/>\n<start id="2"/>\n<stop id="2" by="b"/>\n<stop id="1" by="a"/>\n')
    spec = {
        "for": {"$a": "/start", "$b": "doc('log.xml')/stop"},
        "where": "$a/@id = $b/@id",
        "return": {"by": "$b/@by"},
    }
    with cut():
        dataset = xarframe.load(spec, "log.xml")
        assert list(dataset.transactions()) == [["by=a"], ["by=b"]]
        assert [(repair.line, repair.count) for repair in dataset.repairs] == [(2, 3)]
        assert len({own for (own,) in values("log.xml", "/*", "generate-id($r)")}) == 4


@cuts
@pytest.mark.parametrize(
    ("rest", "problem"),
    [
        ("<e>x</e>", '"x" is not a number'),
        ("<e>1", "cut off"),
        ('<e>1<?xml version="1.0"?><e>1</e>', "broken XML"),
        ("started <e>1</e>", "follow a root element"),
        ('<?xml version="1.0" encoding="utf-8"?><e n="é">1</e>', "differ in encoding"),
    ],
)
def test_an_error_in_a_later_document_has_the_line_of_the_file(write, cut, rest, problem):
    write("d.xml", '<?xml version="1.0" encoding="latin1"?>\n<e>1</e>\n' * 50 + rest)
    with cut(), pytest.raises(InputError, match=f"(?s)d.xml:101: .*{problem}"):
        values("d.xml", "/e", "$r + 1")
