"""Skipping siblings by counting gives the cuts that going tag by tag does."""

from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st

from routes import tiny_pieces
from xarframe.parsing import pieces
from xarframe.query.reach import Reach
from xarframe.reading.strategy import Strategy
from xarframe.runtime.run import Run
from xarframe.sources.documents import Document, Held

texts = st.sampled_from(["", "", "", "x", "\n", "/>", ">", "<!--<a>-->", "<![CDATA[</a>]]>", "<?p </g><g>?>"])
attributes = st.sampled_from(["", "", "", ' k="1"', ' k="2"', ' k="/>"', " k='/'", " "])


def element(name, attributes, content, space):
    return f"<{name}{attributes}>{''.join(content)}</{name}{space}>" if content else f"<{name}{attributes}/>"


def elements(content):
    names, spaces = st.sampled_from(["a", "a", "ab", "g"]), st.sampled_from(["", "", " "])
    return st.builds(element, names, attributes, st.lists(content, max_size=6), spaces)


def cut(text, size):
    document = Document("d.xml", "d.xml", len(text), Held(text.encode()))
    with tiny_pieces(size):
        return list(pieces.Cutter(Reach((), ()), None, Run(), Strategy.current().sizes).pieces(document))


@settings(max_examples=3 * settings().max_examples)
@given(st.lists(st.recursive(texts | elements(texts), elements, max_leaves=30), min_size=3), st.integers(10, 120))
@example(["<a/><!--></b><a/><g>-->"] * 9, 18)
@example(["<a/><a>/><a/></a>"] * 9, 14)
def test_the_cuts_are_the_same(content, size):
    text = f"<r>{''.join(content)}</r>"
    with patch.object(pieces._Stream, "skip_siblings"):
        expected = cut(text, size)
    assert cut(text, size) == expected


@given(st.lists(st.sampled_from(["1", ">", "/>", "'", "x" * 20]), max_size=4), texts, st.booleans())
def test_a_long_tag_ends_outside_its_values(values, text, is_empty):
    start = "<a" + "".join(f' name{number}="{value}"' for number, value in enumerate(values))
    record = f"{start}/>{text}" if is_empty else f"{start}>{text}</a>"
    assert [(piece.reopened, piece.left_open) for piece in cut(f"<r>{record * 3}</r>", 1)[1:-1]] == [(1, 1)] * 2


def test_a_record_under_another_parent_is_no_sibling():
    groups = "".join(f'<g k="{n}">{"<a/>" * 7}</g>' for n in range(30))
    for piece in cut(f"<r>{groups}</r>", 50)[1:]:
        numbers = [int(part.partition(b'"')[0]) for part in piece.data.split(b'<g k="')[1:]]
        assert numbers == list(range(numbers[0], numbers[0] + len(numbers)))
