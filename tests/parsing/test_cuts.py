"""Documents are cut only between elements, and each piece stands inside its true ancestors."""

from hypothesis import given
from hypothesis import strategies as st

from routes import tiny_pieces
from xarframe.parsing.cutter import Cutter
from xarframe.query.reach import Reach
from xarframe.reading.strategy import Strategy
from xarframe.runtime.run import Run
from xarframe.sources.documents import Document, Held

texts = st.sampled_from(["", "", "", "x", "\n", "/>", ">", "<!--<a>-->", "<![CDATA[</a>]]>", "<?p </g><g>?>"])


def cut(text, size):
    document = Document("d.xml", "d.xml", len(text), Held(text.encode()))
    with tiny_pieces(size):
        return list(Cutter(Reach((), ()), None, Run(), Strategy.current().sizes).pieces(document))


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
