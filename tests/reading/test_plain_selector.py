"""With xml2arrow as the selector, every answer and every refusal is lxml's."""

import re
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xarframe
from routes import plain_selector, tiny_pieces
from xarframe import XarframeError
from xarframe.parsing.values import XSI
from xarframe.reading.select.plain import prose, shapes
from xarframe.reading.select.xslt import PathTree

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
TEXTS += ["<!--c-->", "1<!--<v>-->2", "<?pi?>", "<?pi a?b ?> 1"]
texts = st.sampled_from(["", *TEXTS])
attributes = st.lists(
    st.sampled_from(
        [
            ' k="1"',
            '\nk="2"',
            " k='/>'",
            ' k=""',
            ' k="a\t&lt;&#9;"',
            ' j="1"',
            ' p:k="3"',
            ' xml:id="1 1"',
            " j = '&amp;'",
        ]
    ),
    max_size=2,
    unique_by=lambda attribute: attribute.partition("=")[0].strip(),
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
    *("\x01", "</r>\x01<r>", "<?pi <?>", "<?pi?", "<?pi?a?>", "<p:z/>", "</z><z>", "&ee;"),
    f'<v xmlns:s="{XSI}" s:nil="true">1</v>',
]
VALUES = [
    "*",
    "*/v",
    "(v|w)",
    "(b|c)/v",
    "/v",
    "/w/@k",
    "*/@k",
    "@*",
    "v/text()",
    "@k/text()",
    "*:v",
    "v[1]",
    "b[last()]/v[2]",
    "b[v]/@k",
]
VALUES += ["@k", "@p:k", "v", "w", "p:v", "é", "v/@k", "b/@k", "b/v", "b/v/@j", "c/w", "b", ".", "@xml:id"]
FORMS = ["$r/{}"] * 6 + ["count($r/{})", "$r/b[{} = '1']/w", "($r/{})[2]", "string-join($r/{}, '+')", "$r/{} = /r/@k"]
FORMS += ["$r/{}/name()", "exists($r/{})", "$r/{}/local-name()"]
RECORDS = ["/r/a"] * 4 + ["/r/a/b", "/r", "/r/a[@k]", "/r/a/v", "/r/*", "/r/(a|b)", "//a", "//b", "//b[@k]", "/*/a/@k"]
fields = st.builds(str.format, st.sampled_from(FORMS), st.sampled_from(VALUES))


@st.composite
def specs(draw):
    spec = {"for": {"$r": draw(st.sampled_from(RECORDS))}}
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


DECLARATIONS = [' xmlns="d"', ' xmlns="u"', ' xmlns=""', ' xmlns:p="u"', " xmlns:p='o'", ' xmlns:q="u" q:k="1"']
DECLARATIONS += [f' xmlns:s="{XSI}" s:nil="true"']


@MORE
@given(st.lists(documents, min_size=1, max_size=2), specs(), st.booleans(), st.randoms())
def test_namespaces_declared_anywhere(documents, spec, is_bound_at_the_root, random):
    declared = {name: random.choice(DECLARATIONS) for name in random.sample("abcvz", 2)}
    share = random.choice([0.5, 0.9, 1, 1])

    def declaring(tag):
        return tag[0] + declared.get(tag[1], "") * (random.random() < share)

    bare = (text if is_bound_at_the_root else text.replace(' xmlns:p="u"', "") for text in documents)
    sources = [re.sub(r"<(\w)(?=[\s/>])", declaring, text).encode() for text in bare]
    assert outcome(spec, sources, True) == outcome(spec, sources, False)


DTDS = ['<!ENTITY ee "ü">', '<!ENTITY ee "]]">', '<!ENTITY ee " \'">', '<!ENTITY ee "">', '<!ENTITY ee "<v>3</v>">']
DTDS += ['<!ENTITY ee "-">', '<!ENTITY ee "long text">', '<!ENTITY ee "&#38;#60;">', '<!ENTITY ff "1">']
DTDS += ['<!ATTLIST a k CDATA "7">', '<!ATTLIST v j CDATA "7">', '<!ATTLIST b xmlns CDATA "o">']
DTDS += [f'<!ATTLIST v xmlns:s CDATA "{XSI}" s:nil CDATA "true">']


@MORE
@given(st.lists(st.sampled_from(DTDS), max_size=3), documents, specs(), st.booleans(), st.randoms())
def test_documents_with_a_dtd(declarations, text, spec, is_cut, random):
    place = random.choice(["1", "2", "x", "&lt;", "<v>", " c "])
    with_entities = text.replace(place, random.choice(["&ee;", f"{place}&ee;", f"&ee;&ee;>{place}"]))
    doctype = f'<!DOCTYPE r [{"".join(declarations)}<!ENTITY ee "e">]>'
    sources = [own.encode() for own in (doctype + text, doctype + with_entities, random.choice([text, with_entities]))]
    with tiny_pieces(30, 2000) if is_cut else nullcontext():
        assert outcome(spec, sources, True) == outcome(spec, sources, False)


@MORE
@given(documents, specs(), st.sampled_from([*FLAWS, ""]), st.randoms())
def test_flawed_documents_after_sound_ones(text, spec, flaw, random):
    start = random.randrange(len(text) + 1)
    flawed = text[:start] + flaw + text[start + random.choice([0, 0, 0, 1, 4]) :]
    sources = [own.encode(errors="surrogateescape") for own in (text, flawed, text)]
    assert outcome(spec, sources, True) == outcome(spec, sources, False)


SOUND = '<r xmlns:p="u"><a k="1" j="x"><b><v>1</v></b><z k="1">t</z><!-- c --><?pi i?></a></r>'
SPEC = {"for": {"$r": "/r/a"}, "return": {"k": "$r/@k", "v": "$r/b/v"}}


@pytest.mark.slow
@pytest.mark.parametrize("flaw", FLAWS, ids=ascii)
def test_each_flaw_in_each_kind_of_place(flaw):
    places = [
        "<r",
        " xmlns",
        "><a",
        'u">',
        '1" j',
        " j=",
        "><b>",
        "<b>",
        "1</v",
        "t</z",
        '1">t',
        ">t",
        "c --",
        "i?>",
        "</r>",
    ]
    for start in [*map(SOUND.index, places), len(SOUND)]:
        sources = [SOUND.encode(), (SOUND[:start] + flaw + SOUND[start:]).encode(errors="surrogateescape")]
        assert outcome(SPEC, sources, True) == outcome(SPEC, sources, False), sources[1]


PROSE = "long prose é\n" * 12
WORDY = f'<r><a k="{PROSE}"><b><v>{PROSE}</v></b><z>{PROSE * 20}<![CDATA[{PROSE}]]></z><!--{PROSE}--></a></r>'
WORDY = WORDY.replace("<z>", f"<?pi {PROSE}?><z>")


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
        short, (_, end) = prose.without_prose(data, np.array([0, len(data)]))
        is_sign = chr(byte) in "<>&\"'-]" or (byte < 32 and chr(byte) not in "\t\n\r")
        assert bytes(short[:end]) == b"a" * 2048 + b"\xff" + (data[4096:4128] + b"\xff") * is_sign


@pytest.mark.slow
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
        ('<a k="1"/><a k="2"><b><v>1</v></b></a>', SPEC["return"], [["k=1"], ["k=2", "v=1"]]),
        ("<a><v>1<?pi?>2</v ><?pi a?></a>", {"v": "$r/v/text()"}, [["v=12"]]),
        ("<a><w>1</w><v>2</v><w>3</w></a>", {"v": "string-join($r/(v|w))"}, [["v=123"]]),
        ("<a><b><v>1</v></b><v>2</v><b><c><v>3</v></c></b></a>", {"v": "string-join($r//v)"}, [["v=123"]]),
        ('<a><b k="1"/><p:c k="2"/></a>', {"v": "$r/*/concat(name(), @k)"}, [["v=b1", "v=p:c2"]]),
        ('<a xmlns="o"><q:v xmlns:q="i" q:k="1">2</q:v></a>', {"v": "$r/q:v"}, [["v=2"]]),
        (f'<a><v>1</v></a><a><v xmlns:s="{XSI}" s:nil="true"/></a>', {"v": "$r/v"}, [["v=1"], []]),
        ("<a><v/><v>1</v></a><a><v>2</v><v>3</v></a>", {"v": "$r/v[1]"}, [[], ["v=2"]]),
        ('<a j="1" k="2"/><a k="3" j="4"/>', {"k": "$r/@k"}, [["k=2"], ["k=3"]]),
        (f"<a><v>1</v>{'<x><y>' * 60}{'</y></x>' * 60}</a>", {"v": "$r/v"}, [["v=1"]]),
        ("<a><p:v>1</p:v><v>2</v><!-- c --></a>", {"v": "$r/p:v"}, [["v=1"]]),
    ],
)
def test_ordinary_documents_are_not_left_to_lxml(content, fields, expected):
    source = f'<?xml version="1.0"?>\n<r xmlns="d" xmlns:p="u">{content}</r>'.encode()
    with patch.object(PathTree, "scan", side_effect=AssertionError):
        assert outcome(SPEC | {"return": fields}, source, True)[0] == expected


@pytest.mark.parametrize("record", ["<a><v>1</v></a>", "<p:a><p:v>1</p:v></p:a>", "<p:a><v>1</v><p:z/></p:a>"])
def test_a_prefixed_root_and_a_stylesheet_are_not_left_to_lxml(record):
    source = f'<?xml-stylesheet href="s.xsl"?>\n<p:r xmlns:p="u">{record}</p:r>'.encode()
    with patch.object(PathTree, "scan", side_effect=AssertionError):
        assert outcome(SPEC | {"return": {"v": "$r/v"}}, source, True)[0] == [["v=1"]]


def test_short_entities_are_not_left_to_lxml():
    source = (
        b'<!DOCTYPE r [<!ENTITY uuml "&#252;"><!ATTLIST a j CDATA "1">]><r><a k="&uuml;"><v>M&uuml;ller</v></a></r>'
    )
    with patch.object(PathTree, "scan", side_effect=AssertionError):
        assert outcome(SPEC | {"return": {"k": "$r/@k", "v": "$r/v"}}, source, True)[0] == [["k=ü", "v=Müller"]]


def test_only_the_unusual_piece_is_left_to_lxml():
    sources = [f"<r><a><v>{value}</v></a></r>".encode() for value in ("1", "2<i>x</i>", "3")]
    with patch.object(PathTree, "scan", autospec=True, side_effect=PathTree.scan) as scan:
        assert outcome(SPEC | {"return": {"v": "$r/v"}}, sources, True)[0] == [["v=1"], ["v=2x"], ["v=3"]]
    assert scan.call_count == 1


def test_a_prefix_is_a_flaw_outside_the_element_that_declares_it():
    sound, broken = '<r><a xmlns:q="u"><q:z/></a><a/></r>', '<r><a xmlns:q="u"></a><q:z/><a/></r>'
    assert "<bytes 2>:1: an undeclared prefix" in outcome(SPEC, [sound.encode(), broken.encode()], True)[-1][-1]


def test_documents_that_spell_a_name_in_different_ways_all_count():
    sources = [b'<p:r xmlns:p="u"><p:a k="1"/></p:r>', b'<p:r xmlns:p="u" k="0"><a k="2"/></p:r>']
    assert outcome(SPEC | {"return": {"k": "$r/@k"}}, sources, True)[0] == [["k=1"], ["k=2"]]


def test_the_limit_on_shapes_leaves_none_half_made():
    records = ['<v>0</v><q:v xmlns:q="o">1</q:v>', "<v>2</v>", "<v>3</v><q:v/>"]
    sources = [f"<r><a>{record}</a></r>".encode() for record in records]
    for most in range(100):
        with patch.object(shapes, "_MOST_STATES", most):
            assert "an undeclared prefix" in outcome(SPEC | {"return": {"v": "$r/v"}}, sources, True)[-1][-1]


@pytest.mark.parametrize(("field", "expected"), [("$r/@*", ["f=2", "f=k"]), ("$r/@xmlns_id", ["f=k"])])
def test_an_attribute_may_start_like_a_declaration(field, expected):
    assert outcome(SPEC | {"return": {"f": field}}, b'<r><a xmlns_id="k" k="2"/></r>', True)[0] == [expected]


@pytest.mark.parametrize(("dtd", "part"), [(f'<!ATTLIST z j CDATA "{"x" * 100}">', "<z/>"), ('<!ENTITY a "x">', "&a;")])
def test_the_limit_on_what_a_dtd_adds_holds(dtd, part):
    sources = [f'<!DOCTYPE r [{dtd}]><r><a k="1">{part * count}</a></r>'.encode() for count in (1, 200_000)]
    assert "passes a limit" in outcome(SPEC, sources, True)
