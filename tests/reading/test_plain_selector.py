"""With xml2arrow as the selector, every answer and every refusal is lxml's."""

import re
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xarframe
from routes import plain_selector, tiny_pieces
from xarframe import XarframeError
from xarframe.reading import prose
from xarframe.reading.slots import Slots

MORE = settings(max_examples=5 * settings().max_examples)

TEXTS = [
    "",
    " ",
    "1",
    "2",
    " 1\r\n",
    "x &amp; y",
    "&lt;",
    "&#65;&#x20;&#10;",
    "é\u0085\u2028",
    "\u00a0",
    "\ufeff>]",
    '"',
]
TEXTS += ["<![CDATA[]]>", "<![CDATA[ <v>&amp;]]>", "a<![CDATA[]>\r\n]]]>b", "<![CDATA[1]]><![CDATA[2]]>&lt;", "a>>]"]
texts = st.sampled_from(["", *TEXTS])
attributes = st.lists(
    st.sampled_from(
        [' k="1"', '\nk="2"', " k='/>'", ' k=""', ' k="a\t&lt;&#9;"', ' j="1"', ' p:k="3"', ' xml:id="1 1"']
    ),
    max_size=2,
    unique_by=lambda attribute: attribute.strip().partition("=")[0],
).map(lambda attributes: "".join(sorted(attributes, key=str.strip)))


def element(name, attributes, content):
    return f"<{name}{attributes}>{''.join(content)}</{name}>" if content else f"<{name}{attributes}/>"


def elements(names, content, most):
    return st.builds(element, st.sampled_from(names), attributes, st.lists(content, max_size=most))


leaves = elements(["v", "v", "w", "p:v", "é"], texts, 1)
lines = elements(["b", "b", "c"], leaves | leaves | texts, 3)
records = elements(["a", "a", "a", "b", "z"], lines | lines | leaves | texts | st.just("<!-- c -->"), 4)
roots = st.sampled_from(
    [' xmlns:p="u"', ' xmlns:p="u" k="1"', '\nxmlns="d" xmlns:p="u"'] * 3 + [' xmlns="u" xmlns:p="u"']
)
contents = st.lists(records, min_size=2, max_size=5)
documents = st.builds(element, st.just("r"), roots, contents)
FLAWS = [
    *(
        "<",
        ">",
        "&",
        '"',
        "'",
        "/",
        "=",
        " ",
        "]]>",
        "--",
        "\x00",
        "\x0c",
        "\x1b",
        "\ufffe",
        "\uffff",
        "\udced\udca0\udc80",
    ),
    *("\udcff", "\udcc0\udc80", "&x;", "&#0;", "&#x1F;", "&#xD800;", "&#65534;", "&#x110000;", "&#X41;", "&amp", "&#;"),
    *("<a>", "</a>", "</r>", "<r>", "</r><r>", "<r/>", "<v/>", "<v>1</v>", "<q:v/>", "<1/>", "<a:b:c/>", "<b k=1/>"),
    *(' k="9"', ' q:k="1"', 'j="1"', ' xmlns="o"', ' xmlns:p="o"', ' xmlns:p=""', ' xml:space="x"', "<_/>", "</_><_>"),
    *("<![CDATA[", "<![CDATA[]]>]]>", "<![CDATA[\x01]]>", "<![cdata[1]]>", "]]]>", "]>", "<![CDATA[]]><v>2</v>"),
    *(
        "<![CDATA[<v>]]>",
        "<?p?>",
        '<?xml-stylesheet href="a?b"?>',
        "<?xml-stylesheet ?>?>",
        '<?xml version="1.0"?>',
        "<!-- -- -->",
        "<!--->",
        "<!---->",
        "<!DOCTYPE r>",
        "\r",
    ),
    '<v xmlns:s="http://www.w3.org/2001/XMLSchema-instance" s:nil="true">1</v>',
]
VALUES = ["@k", "@p:k", "v", "w", "p:v", "é", "v/@k", "b/@k", "b/v", "b/v/@j", "c/w", "b", ".", "@xml:id"]
FORMS = ["$r/{}"] * 6 + ["count($r/{})", "$r/b[{} = '1']/w", "($r/{})[2]", "string-join($r/{}, '+')", "$r/{} = /r/@k"]
fields = st.builds(str.format, st.sampled_from(FORMS), st.sampled_from(VALUES))


@st.composite
def specs(draw):
    spec = {"for": {"$r": draw(st.sampled_from(["/r/a", "/r/a", "/r/a", "/r/a/b", "/r", "/r/a[@k]", "/r/a/v"]))}}
    spec["return"] = {f"f{number}": own for number, own in enumerate(draw(st.lists(fields, max_size=3)))}
    if other := draw(st.sampled_from(["", "", "", "$r/b", "/r/b"])):
        spec["for"]["$s"], spec["return"]["s"] = other, draw(st.sampled_from(["$s/v", "concat($s/@k, $s/@j)"]))
        spec["where"] = ["$s/@k = $r/@k"] * other.startswith("/")
    return spec | draw(st.sampled_from([{}] * 6 + [{"namespaces": {"p": "u"}}, {"namespaces": {"p": "d"}}]))


def outcome(spec, sources, is_on):
    with plain_selector(is_on):
        try:
            dataset = xarframe.load(spec, sources, jobs=1)
        except XarframeError as error:
            return str(error)
        return list(dataset.transactions()), list(map(len, dataset.tables)), dataset.notes


@MORE
@given(roots, st.lists(contents, min_size=1, max_size=3), specs(), st.booleans())
def test_sound_documents(root, contents, spec, is_cut):
    sources = [element("r", root, content).encode() for content in contents]
    with tiny_pieces(30, 2000) if is_cut else nullcontext():
        assert outcome(spec, sources, True) == outcome(spec, sources, False)


@MORE
@given(
    st.lists(st.tuples(contents, st.sets(st.sampled_from("rabvw"))), min_size=1, max_size=3),
    roots,
    specs(),
    st.booleans(),
)
def test_documents_whose_root_has_a_prefix(documents, root, spec, is_bare):
    def prefixed(content, names):
        text = element("r", root, content).replace("p:v", "v" if is_bare else "p:v")
        return re.sub(f"(</?)([r{''.join(names)}])(?![\\w:])", r"\1p:\2", text).encode()

    sources = [prefixed(content, documents[0][1] if is_bare else names) for content, names in documents]
    assert outcome(spec, sources, True) == outcome(spec, sources, False)


@MORE
@given(documents, specs(), st.sampled_from([*FLAWS, ""]), st.randoms())
def test_flawed_documents_after_sound_ones(text, spec, flaw, random):
    start = random.randrange(len(text) + 1)
    flawed = text[:start] + flaw + text[start + random.choice([0, 0, 0, 1, 4]) :]
    sources = [own.encode(errors="surrogateescape") for own in (text, flawed, text)]
    assert outcome(spec, sources, True) == outcome(spec, sources, False)


SOUND = '<r xmlns:p="u"><a k="1" j="x"><b><v>1</v></b><z k="1">t</z><!-- c --></a></r>'
SPEC = {"for": {"$r": "/r/a"}, "return": {"k": "$r/@k", "v": "$r/b/v"}}


@pytest.mark.parametrize("flaw", FLAWS, ids=ascii)
def test_each_flaw_in_each_kind_of_place(flaw):
    places = ["<r", " xmlns", "><a", 'u">', '1" j', " j=", "><b>", "<b>", "1</v", "t</z", '1">t', ">t", "c --", "</r>"]
    for start in [*map(SOUND.index, places), len(SOUND)]:
        sources = [SOUND.encode(), (SOUND[:start] + flaw + SOUND[start:]).encode(errors="surrogateescape")]
        assert outcome(SPEC, sources, True) == outcome(SPEC, sources, False), sources[1]


PROSE = "long prose é\n" * 12
WORDY = f'<r><a k="{PROSE}"><b><v>{PROSE}</v></b><z>{PROSE * 20}<![CDATA[{PROSE}]]></z><!--{PROSE}--></a></r>'


@MORE
@given(st.sampled_from([*FLAWS, "", PROSE, "x" * 70, " " * 70]), st.integers(0, 9999), st.randoms())
def test_flaws_in_and_beside_long_prose(flaw, shift, random):
    starts = [match.start() + step for match in re.finditer("[<>]", WORDY) for step in (0, 1, 2, 3, shift % 90)]
    start = random.choice(starts)
    sources = [own.encode(errors="surrogateescape") for own in (WORDY, WORDY[:start] + flaw + WORDY[start:])]
    with patch.object(prose, "KEPT_AT_THE_START", 1):
        assert outcome(SPEC, sources, True) == outcome(SPEC, sources, False)


def test_only_prose_is_shortened():
    for byte in range(128):
        data = b"a" * 4096 + bytes([byte]) + b"a" * 127
        (short,) = prose.without_prose(data, np.array([0, len(data)])).view(pa.large_binary()).to_pylist()
        is_sign = chr(byte) in "<>&\"'-]" or (byte < 32 and chr(byte) not in "\t\n\r")
        assert short == b"a" * 2048 + b"\xff" + (data[4096:4128] + b"\xff") * is_sign


@pytest.mark.parametrize("first", TEXTS, ids=ascii)
def test_repeated_children_stay_apart(first):
    spec = SPEC | {"return": {"v": "$r/v", "all": "string-join($r/v, '+')"}}
    for second in TEXTS:
        source = f"<r><a><v>{first}</v><w/><v>{second}</v></a></r>".encode()
        assert outcome(spec, source, True) == outcome(spec, source, False), source


@pytest.mark.parametrize("depth", [1500, 2040, 2100])
@pytest.mark.parametrize("is_cut", [False, True])
def test_the_limit_on_depth_holds(depth, is_cut):
    source = SOUND.replace("t</z>", "<z>" * depth + "</z>" * (depth + 1)).encode()
    with tiny_pieces(100) if is_cut else nullcontext():
        found = outcome(SPEC, [SOUND.encode(), source], True)
    assert "passes a limit" in found if depth > 2048 else found[0] == [["k=1", "v=1"]] * 2


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        ('<a k="1"/><a/><a j="2" k="&lt;"/>', {"k": "$r/@k"}, [["k=1"], [], ["k=<"]]),
        ('<a k="1"><b><v>1</v><v>é</v></b></a><a><b/></a>', SPEC["return"], [["k=1", "v=1", "v=é"], []]),
        ('<a><b k="1"><v>1</v></b><b k="2"><v>2</v></b></a>', {"v": "$r/b[@k > 1]/v"}, [["v=2"]]),
        ("<a><v>1</v><v>&lt;</v><w>2</w></a><a><v/><v>3</v></a>", {"v": "$r/v"}, [["v=1", "v=<"], ["v=3"]]),
        ("<a><v>x<![CDATA[<&]]]>y</v><z><![CDATA[</a>]]> a > b</z></a>", {"v": "$r/v"}, [["v=x<&]y"]]),
        (f"<a><v>1</v><z>{PROSE * 40}</z><{'n' * 80}/></a>", {"v": "$r/v"}, [["v=1"]]),
        ("<a><p:v>1</p:v><v>2</v><!-- c --></a>", {"v": "$r/p:v"}, [["v=1"]]),
    ],
)
def test_ordinary_documents_are_not_left_to_lxml(content, fields, expected):
    source = f'<?xml version="1.0"?>\n<r xmlns="d" xmlns:p="u">{content}</r>'.encode()
    with patch.object(Slots, "scan", side_effect=AssertionError):
        assert outcome(SPEC | {"return": fields}, source, True)[0] == expected


@pytest.mark.parametrize("record", ["<a><v>1</v></a>", "<p:a><p:v>1</p:v></p:a>", "<p:a><v>1</v><p:z/></p:a>"])
def test_a_prefixed_root_and_a_stylesheet_are_not_left_to_lxml(record):
    source = f'<?xml-stylesheet href="s.xsl"?>\n<p:r xmlns:p="u">{record}</p:r>'.encode()
    with patch.object(Slots, "scan", side_effect=AssertionError):
        assert outcome(SPEC | {"return": {"v": "$r/v"}}, source, True)[0] == [["v=1"]]


def test_documents_that_spell_a_name_in_different_ways_all_count():
    sources = [b'<p:r xmlns:p="u"><p:a k="1"/></p:r>', b'<p:r xmlns:p="u" k="0"><a k="2"/></p:r>']
    assert outcome(SPEC | {"return": {"k": "$r/@k"}}, sources, True)[0] == [["k=1"], ["k=2"]]
