"""The answer depends neither on the route nor on how a document is cut."""

import random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import loop_worlds
import path_worlds
import xarframe
from routes import general_route, plain_selector, tiny_pieces, values
from xarframe import XarframeError
from xarframe.parsing import bundles
from xarframe.query import compile_query
from xarframe.query.reach import Reach
from xarframe.spec import load_spec

MORE = settings(max_examples=5 * settings().max_examples)

names = st.sampled_from("aabbc")
texts = st.sampled_from(
    ["", "", " ", "1", " 2\n", "10", "x", "x  y", "<!-- <a> -->", "<![CDATA[</a><b>]]>", "<?p <a>?>", "/>"]
)
attributes = st.sampled_from(["", "", ' k="1"', ' k="2"', "\nk='x'", ' k=""', ' k="/>"', ' xmlns="urn:x"'])


def element(name, attribute, content):
    return f"<{name}{attribute}>{''.join(content)}</{name}>" if content else f"<{name}{attribute}/>"


leaves = st.builds(element, names, attributes, st.lists(texts, max_size=1))
elements = st.recursive(
    leaves, lambda inner: st.builds(element, names, attributes, st.lists(inner | inner | texts, max_size=4))
)
documents = st.lists(elements, min_size=2, max_size=5).map(
    lambda parts: f'<r k="1"><a k="1"><b k="2"><c>1</c></b><b>2</b></a>{"".join(parts)}</r>'
)
predicates = st.sampled_from(
    [
        *[""] * 8,
        "[1]",
        "[2]",
        "[last()]",
        "[@k]",
        '[@k = "1"]',
        "[b]",
        '[. != "x"]',
        "[@k][1]",
        "[not(c)]",
        "[@k > 1]",
        "[../@k]",
    ]
)
axes = st.sampled_from([*["/"] * 8, "//", "//", "/following-sibling::", "/ancestor::", "/../", "/preceding::"])
steps = st.builds("{}{}{}".format, axes, st.sampled_from(["a", "b", "b", "c", "*", "*"]), predicates)
paths = st.lists(steps, min_size=1, max_size=2).map("".join)
record_paths = st.builds(
    "{}{}{}".format,
    st.sampled_from(
        ["/r/a", "/r/*", "//a", "//b", "/r/a/b", "/r/*/*", "/r/(a|b)", "/r/a[@k]/b", "/r/a[1]/b", "/r/a[b]/*"]
    ),
    predicates,
    st.sampled_from(["", "", "", "/b", "/@k", "/.."]),
)
selections = st.builds(
    "{}{}{}".format,
    st.sampled_from(["$r", "$r", "$r", "/r"]),
    paths | st.just(""),
    st.sampled_from(["", "", "/@k", "/text()", "/../@k"]),
)
expressions = st.builds(
    str.format,
    st.sampled_from(
        ["{}", "{}", "count({})", "string-join({}, '+')", "{} = {}", "({})[1]", "{} = 1", "{} ! name()", "exists({})"]
    ),
    selections,
    selections,
)


def outcome(spec, **options):
    try:
        dataset = xarframe.load(spec, **options)
    except XarframeError as error:
        return type(error)
    return list(zip(dataset.locate(), dataset.transactions(), strict=True))


def spec_for(source, path, expression, nested):
    spec = {"source": source, "for": {"$r": path}, "return": {"f": expression}}
    if nested:
        spec["for"]["$n"] = f"$r{nested}"
        spec["return"]["n"] = "concat(name($n), $n/@k, $r/@k)"
    return spec


@MORE
@given(documents, record_paths, expressions, st.none() | st.none() | paths)
def test_the_fast_route_agrees_with_the_general_one(write, document, path, expression, nested):
    spec = spec_for(write("d.xml", document), path, expression, nested)
    with general_route():
        expected = outcome(spec)
    assert outcome(spec) == expected


@MORE
@given(
    documents, record_paths, expressions, st.none() | st.none() | paths, st.sampled_from([1, 1, 30]), st.integers(1, 3)
)
def test_tiny_pieces_agree_with_the_whole(write, document, path, expression, nested, size, jobs):
    spec = spec_for(write("d.xml", document), path, expression, nested)
    expected = outcome(spec)
    with tiny_pieces(size):
        assert outcome(spec, jobs=jobs) == expected


@given(documents, record_paths, record_paths)
def test_several_record_paths_in_one_pass(both_kernel_modes, write, document, one, other):
    spec = {
        "source": write("d.xml", document),
        "for": {"$r": one, "$s": other},
        "where": "$r/@k = $s/@k",
        "return": {"f": "$s"},
    }
    expected = outcome(spec)
    with tiny_pieces():
        assert outcome(spec) == expected


@pytest.mark.parametrize("path", ["//b", "/r/*/*[last()]", "/r/a[b]//c", "//a/following-sibling::*[1]"])
@given(documents.filter(lambda document: "xmlns" not in document))
def test_records_are_the_nodes_that_lxml_selects(write, path, document):
    tree = etree.fromstring(document).getroottree()
    with tiny_pieces():
        found = outcome({"source": write("d.xml", document), "for": {"$r": path}})
    assert [tree.xpath(location.path) for location, _ in found] == [[node] for node in tree.xpath(path)]


fragments = st.sampled_from(
    ["<r><a>", "</a></r>", "<!--", "-->", "<r/><r/>", "x<r/>", "", '<p:r xmlns:p="u"><a>1</a></p:r>']
)


@MORE
@given(st.lists(documents | documents | fragments, min_size=2, max_size=4), record_paths, expressions, st.booleans())
def test_small_files_parsed_together_agree_with_each_alone(write, files, path, expression, skip):
    spec = spec_for([write(f"{number}.xml", text) for number, text in enumerate(files)], path, expression, None)
    with patch.object(bundles, "PIECE_BYTES", 0):
        expected = outcome(spec, skip_bad_files=skip)
    assert outcome(spec, skip_bad_files=skip) == expected


@pytest.mark.slow
def test_the_whole_grammar_gives_one_answer(write):
    """The general route on whole documents, against the fastest one on bundles and on pieces."""
    answered = 0
    for number in range(2 * settings().max_examples):
        rng = random.Random(number)
        sources = [write(f"{name}.xml", path_worlds.document(rng)) for name in "ab"]
        spec = {"source": sources, **path_worlds.spec(rng)}
        with general_route():
            expected = outcome(spec)
        assert outcome(spec) == expected, spec
        with tiny_pieces(rng.choice([1, 1, 30])):
            assert outcome(spec, jobs=2) == expected, spec
        answered += isinstance(expected, list)
    assert answered > settings().max_examples


@pytest.mark.parametrize("seed", range(2))
def test_loops_relatives_and_lookups_give_one_answer(write, seed):
    """elementpath on whole documents, against terms on whole documents and on pieces."""
    answered = 0
    for number in range(settings().max_examples):
        rng = random.Random(f"{seed} {number}")
        has_bad_numbers = rng.random() < 0.15
        sources = [write(f"{name}.xml", loop_worlds.document(rng, has_bad_numbers)) for name in "ab"]
        spec = {"source": sources, **loop_worlds.spec(rng)}
        with general_route():
            expected = outcome(spec)
        assert outcome(spec) == expected, spec
        with tiny_pieces(rng.choice([1, 30]), 600), plain_selector(number % 2 == 0):
            assert outcome(spec) == expected, spec
        answered += isinstance(expected, list)
    assert answered > settings().max_examples / 2


GROUPS = "<!--top--><r>" + '<g k="1"><name>n</name><o>1</o><o>2</o><o>3</o></g>' * 3 + "</r>"


@pytest.mark.parametrize(
    ("path", "expression", "expected"),
    [
        ("/r/g/name/../o", "$r", [["1"], ["2"], ["3"]] * 3),
        ("/r/g/name/ancestor::r/g/o[2]", "$r", [["2"]] * 3),
        ("/r/g/(if (position() = 2) then o else ())", "$r", [["1"], ["2"], ["3"]]),
        ("/r/g/@k/descendant-or-self::node()", "$r", [["1"]] * 3),
        ("/r/g/name", "count(for-each($r, root#1)//o)", [["9"]] * 3),
        ("/r/g/name", "count(/comment())", [["1"]] * 3),
        ("/r/g/name", "count($r/../@k/@k | $r/../@k/preceding-sibling::*)", [["0"]] * 3),
        ("/r/g/@k", "count($r/following::o)", [["9"], ["6"], ["3"]]),
        ("/r/g/@k", "count(reverse($r/preceding::o))", [["0"], ["3"], ["6"]]),
    ],
)
def test_paths_that_leave_a_piece(write, path, expression, expected):
    with tiny_pieces():
        assert values(write("d.xml", GROUPS), path, expression) == expected


@pytest.mark.parametrize(
    "expression",
    ["$r/../@k", "count($r/ancestor::*)", "upper-case($r) || name($r/..)", "reverse($r/*)", "current-date()"],
)
def test_what_stays_in_a_record_needs_no_more(expression):
    query = compile_query(load_spec({"for": {"$r": "/r/g[@k]/o"}, "return": {"f": expression}}))
    assert Reach(query.variables(), query.requests()).outermost_needed(["r", "g", "o", "x"])[0] == 2


@pytest.mark.parametrize("call", ["generate-id($r)", "for-each($r, generate-id#1)"])
def test_ids_tell_nodes_apart_in_every_way_of_reading(write, call):
    sources, path = [write(f"{number}/d.xml", GROUPS) for number in range(40)], "//* | //@* | //text()"
    ids = values(sources, path, call)
    assert len({own for (own,) in ids}) == len(ids) == 40 * 31
    assert all(own.isalnum() and own[0].isalpha() for (own,) in ids)
    with tiny_pieces():
        assert values(sources, path, call) == ids


def test_no_function_tells_where_a_document_lies(write, tmp_path):
    calls = "base-uri($r), document-uri(root($r)), static-base-uri(), path($r), generate-id($r)"
    found = values(str(tmp_path / write("d.xml", GROUPS)), "/r", f"string-join(({calls}) ! string(.), ' ')")
    assert tmp_path.name not in found[0][0]
