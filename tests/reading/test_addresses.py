"""Lines and paths, against Expat's."""

from collections import Counter
from unittest.mock import patch
from xml.parsers import expat

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from routes import tiny_pieces
from xarframe.reading import addresses

names = st.sampled_from(["a", "a", "b", "b", "p:b"])
gaps = st.sampled_from(["", "", "\n", "\r\n ", "x", "<!--\n<b>-->", "<![CDATA[<b>\n]]>", "<?p <b>?>"])
attributes = st.sampled_from(["", ' k="1"', '\nk="1"', ' j="/>"\n'])


def element(name, attribute, content):
    return f"<{name}{attribute}>{''.join(content)}</{name}>" if content else f"<{name}{attribute}/>"


elements = st.recursive(
    st.builds(element, names, attributes, st.just([])),
    lambda inner: st.builds(element, names, attributes, st.lists(inner | inner | gaps, max_size=5)),
)
documents = st.lists(elements | gaps, max_size=6).map(
    lambda parts: f'<?xml version="1.0"?>\n<r xmlns:p="u">{"".join(parts)}<a><b k="1"/></a></r>'
)
WANTED = {
    "/r": lambda names, _: names == ["r"],
    "/r/*": lambda names, _: len(names) == 2,
    "/r/a/b": lambda names, _: names == ["r", "a", "b"],
    "/r/*/b[@k = 1]": lambda names, attributes: names[2:] == ["b"] and "k" in attributes,
    "//b": lambda names, _: names[-1] == "b",
    "//*:b": lambda names, _: names[-1].endswith("b"),
    "//b[@k]": lambda names, attributes: names[-1] == "b" and "k" in attributes,
}


def by_expat(file, text, is_wanted):
    parser, found, names, paths, counts = expat.ParserCreate(), [], [], [""], [Counter()]

    def start(name, attributes):
        counts[-1][name] += 1
        paths.append(f"{paths[-1]}/{name}" + f"[{counts[-1][name]}]" * bool(names))
        names.append(name)
        counts.append(Counter())
        if is_wanted(names, attributes):
            found.append((file, parser.CurrentLineNumber, paths[-1]))

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: (names.pop(), paths.pop(), counts.pop())
    parser.Parse(text, True)
    return found


@given(st.lists(documents, min_size=1, max_size=3), st.sampled_from([*WANTED]), st.sampled_from([1, 40, 300, 9999]))
def test_every_record_has_its_line_and_path(both_kernel_modes, write, texts, path, task):
    files = [write(f"{number}.xml", text) for number, text in enumerate(texts)]
    expected = [place for file, text in zip(files, texts, strict=True) for place in by_expat(file, text, WANTED[path])]
    assert list(xarframe.load({"for": {"$r": path}}, files).locate()) == expected
    with tiny_pieces(task=task):
        assert list(xarframe.load({"for": {"$r": path}}, files).locate()) == expected


@pytest.mark.parametrize("path", ["/r/a", "//a", "/r/*", "/r/(a|b)", '/r/a[@k = "1"]'])
def test_usual_paths_need_no_second_parse(write, path):
    dataset = xarframe.load({"for": {"$r": path}}, write("d.xml", '<r><b/>\n<a/>\n<a k="1"><c/></a></r>'))
    with patch.object(addresses, "_found_by_parsing", side_effect=AssertionError):
        assert list(dataset.locate())[-1] == ("d.xml", 3, "/r/a[2]")


def test_elements_from_entities_are_counted(write):
    text = '<!DOCTYPE r [<!ENTITY two "<a/><a/>">]>\n<r>\n<a/>&two;\n<a k="1"/>&two;\n<a k="1"/></r>'
    with tiny_pieces():
        found = list(xarframe.load({"for": {"$r": "/r/a[@k]"}}, write("d.xml", text)).locate())
    assert found == [("d.xml", 4, "/r/a[4]"), ("d.xml", 5, "/r/a[7]")]


def test_a_very_deep_record(write):
    dataset = xarframe.load({"for": {"$r": "//b"}}, write("d.xml", "<a>" * 2000 + "\n<b/>" + "</a>" * 2000))
    assert list(dataset.locate()) == [("d.xml", 2, "/a" + "/a[1]" * 1999 + "/b[1]")]
