"""The cache works per document, and never changes an answer."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

import xarframe
from routes import tiny_pieces
from xarframe.parsing.cutter import Cutter

SPEC = {
    "for": {"$o": "/d/o", "$l": "$o/l", "$c": "/d/c"},
    "where": "$o/@c = $c/@id",
    "return": {"line": "$l", "customer": "$c", "extra": "$o/p:x"},
}
BASE = '<d><o c="1"><l>base</l></o><c id="1">base</c></d>'
CONTENTS = [
    '<d><o c="1"><l>a</l><l>b</l></o><o c="2"/><c id="1">x</c></d>',
    '<d xmlns:p="urn:p"><o c="2"><p:x>1</p:x></o><c id="2">y</c></d>',
    '<d><o c="1"><l>&eacute;</l></o><c id="1">z</c></d>\n<d><o c="1"/><c id="1">w</c></d>',
    '<!DOCTYPE d SYSTEM "gone.dtd"><d><o/></d>',
    "<d/>",
    "<d>",
]


@contextmanager
def watching():
    read, pieces = [], Cutter.pieces
    with patch.object(Cutter, "pieces", lambda self, document: read.append(document.name) or pieces(self, document)):
        yield read


def outcome(sources, **options):
    dataset = xarframe.load(SPEC, sources, skip_bad_files=True, **options)
    told = (dataset.notes, dataset.repairs, dataset.skipped, dataset.provenance, dataset.spec.model.namespaces)
    return list(dataset.transactions()), dataset.items.labels.to_pylist(), list(dataset.locate()), told


@given(
    st.lists(st.dictionaries(st.sampled_from("abcde"), st.sampled_from(CONTENTS)), min_size=3, max_size=5),
    st.booleans(),
)
def test_files_come_change_and_go(write, rounds, is_cut):
    shutil.rmtree("c", ignore_errors=True)
    for files in rounds:
        sources = [*(write(f"{name}.xml", text) for name, text in files.items()), write("base.xml", BASE)]
        with tiny_pieces(1 if is_cut else 10**6):
            assert outcome(sources, cache="c") == outcome(sources)


def test_one_more_file_costs_the_reading_of_one(write):
    spec = SPEC | {"return": {"line": "$l"}}
    for number in range(0, 20, 2):
        write(f"in/{number:02}.xml", BASE)
    xarframe.load(spec, "in", cache="c")
    for text in (CONTENTS[0], CONTENTS[1]):
        write("in/07.xml", text)
        with watching() as read:
            xarframe.load(spec, "in", cache="c")
            xarframe.load(spec, "in/0*.xml", cache="c")
        assert read == ["in/07.xml"]
        assert len([*Path("c").iterdir()]) == 2
