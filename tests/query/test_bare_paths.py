"""Bare paths are read without elementpath, and come out as they would with it."""

import subprocess
import sys
from dataclasses import asdict

import pytest
from elementpath.xpath31 import XPath31Parser
from hypothesis import given
from hypothesis import strategies as st

from routes import fast_route, general_route, values
from xarframe.errors import Place
from xarframe.query.xpath.grammar import parse_xpath
from xarframe.query.xpath.parser import parse

PLACE = Place("spec.yaml", 3, 7)
names = st.from_regex(r"[aZ_][a1._\-]{0,3}", fullmatch=True)
tests = names | st.just("*") | st.builds("{}:{}".format, names | st.sampled_from(["xml", "fn", "map"]), names)
literals = st.builds("{0}{1}{0}".format, st.sampled_from("'\""), st.text("a1:. -_", max_size=4))
keys = st.just("") | st.builds("[@{}{}{}]".format, names, st.sampled_from(["=", " = ", "= "]), literals)
steps = st.tuples(st.sampled_from(["/", "//", "/@", "//@"]), tests, keys).map("".join)


@given(st.just("") | names.map("${}".format), st.lists(steps, min_size=1, max_size=22))
def test_trees_texts_and_places_are_the_same(start, steps):
    source = start + "".join(steps)
    assert asdict(parse(source, PLACE)) == asdict(parse_xpath(source, PLACE))


def test_the_words_of_xpath_are_names_in_a_path():
    for word in (word for word in XPath31Parser.symbol_table if word.replace("-", "").isalpha()):
        for source in (f"/{word}/{word}", f"$r/{word}/@{word}", f"${word}//{word}", f"/{word}:a/p:{word}[@{word}='a']"):
            assert asdict(parse(source, PLACE)) == asdict(parse_xpath(source, PLACE)), source


@pytest.mark.parametrize("route", [fast_route, general_route])
@pytest.mark.parametrize("word", ["log", "head", "entry", "filter"])
def test_a_prefix_or_a_name_may_be_that_of_a_function(write, route, word):
    source = write("a.xml", f'<r xmlns:{word}="u"><a><{word}:{word}>x</{word}:{word}></a></r>')
    with route():
        for path in (f"{word}:{word}", f"{word}:*", f"*:{word}"):
            assert values(source, "/r/a", f"upper-case($r/{path})") == [["X"]]


def test_a_spec_with_only_bare_paths_does_not_load_elementpath():
    spec = {"for": {"$r": "//a"}, "return": {"k": "$r/@k"}, "mine": {"apriori": {"min_count": 1}}}
    script = f"import sys, xarframe; xarframe.mine({spec}, b'<r><a k=\"1\"/></r>'); print('elementpath' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
