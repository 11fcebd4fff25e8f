"""Documents that a program holds: bytes, streams, lxml trees and data frames."""

import gzip
import io
from datetime import date
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import xarframe
from routes import tiny_pieces
from xarframe import Dataset, InputError, SpecError
from xarframe.columns.texts import clean

SPEC = {"for": {"$b": "/d/b"}, "return": {"i": "$b/i"}}
TEXT = "<d><b><i>Müller</i><i>x</i></b>\n<b><i>x</i></b></d>"
PERIOD = {"ARROW:extension:name": "pandas.unregistered"}  # as a period is where pandas is not loaded
BASKETS = [["i=Müller", "i=x"], ["i=x"]]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: TEXT.encode("cp1252"), "bytes"),
        (lambda: io.BytesIO(TEXT.encode("utf-16")), "stream"),
        (lambda: etree.fromstring(f"<envelope>{TEXT}tail</envelope>")[0], "tree"),
        (lambda: etree.fromstring(TEXT).getroottree(), "tree"),
    ],
)
def test_each_kind_reads_like_the_file(write, make, name):
    spec = SPEC | {"encoding": "windows-1252"}
    assert list(xarframe.load(spec, make()).transactions()) == BASKETS
    with tiny_pieces():
        dataset = xarframe.load(spec, (own for own in [write("d.xml", TEXT.encode("cp1252")), make(), make()]))
    assert list(dataset.transactions()) == BASKETS * 3
    assert list(dataset.locate())[-1] == (f"<{name} 3>", 2, "/d/b[2]")


def test_the_cache_tells_contents_of_one_size_apart(tmp_path):
    for item in "ab":
        dataset = xarframe.load(SPEC, f"<d><b><i>{item}</i></b></d>".encode(), cache=tmp_path)
        assert list(dataset.transactions()) == [[f"i={item}"]]


@pytest.mark.parametrize("miner", ["apriori", "subtrees"])
def test_rules_from_memory_are_explained_until_they_are_saved(write, miner):
    result = xarframe.mine(SPEC, [TEXT.encode(), b"<d><b/></d>"], miner, min_count=1)
    assert result.explain(1).supporting[0].file == "<bytes 1>"
    result.save("r.json")
    with pytest.raises(InputError, match="from memory"):
        xarframe.load_result("r.json").explain(1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"<d>\n<b></d>", "<bytes 1>:2: broken XML"),
        (TEXT, "encode it as bytes"),
        (io.StringIO(TEXT), "Open it as binary"),
        (ElementTree.fromstring(TEXT), "Element is not a source"),
        (7, "int is not a source"),
    ],
)
def test_what_is_no_document(source, message):
    with pytest.raises((InputError, SpecError), match=message):
        xarframe.load(SPEC, source)


texts = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("<&]>\n _x"), max_size=4)


@given(st.lists(texts.filter(lambda name: name and "=" not in name), min_size=1, max_size=3, unique=True), st.data())
def test_any_names_and_values_of_a_frame_survive(names, data):
    rows = data.draw(st.lists(st.fixed_dictionaries(dict.fromkeys(names, st.none() | texts)), min_size=1, max_size=3))
    frame = pa.Table.from_pylist(rows, pa.schema([(name, pa.string()) for name in names]))
    expected = [{f"{name}={clean(value)}" for name, value in row.items() if clean(value or "")} for row in rows]
    assert list(map(set, Dataset.from_frame(frame).transactions())) == expected


def test_the_types_of_a_pandas_frame():
    columns = {
        "n": [1, None],
        "ok": [True, False],
        "day": [date(2024, 1, 2), None],
        "kind": pd.Categorical(["a", None]),
        "tags": [["x", None, "y"], None],
        "at": [{"city": "Ulm"}, None],
        "none": [None, None],
    }
    dataset = Dataset.from_frame(pd.DataFrame(columns, index=[7, 3]), {"ok": {"exclude": "false"}})
    assert list(dataset.transactions()) == [
        ["at.city=Ulm", "day=2024-01-02", "kind=a", "n=1", "ok=true", "tags=x", "tags=y"],
        [],
    ]


def test_a_frames_rules_check_another_frame_with_the_same_bins():
    old = pd.DataFrame({"age in years": [10, 12, 40, 50], "fare": ["half", "half", "full", "full"]})
    result = Dataset.from_frame(old, {"age in years": {"bins": 2}}).mine("apriori", min_count=2, min_confidence=1)
    new = pd.DataFrame({"age in years": [90, 95, 99], "fare": ["full", "full", "half"]})
    assert {(own["line"], own["path"]) for own in result.check(new).violations.to_pylist()} == {(3, "/table/row[3]")}


@pytest.mark.parametrize(
    ("frame", "fields", "message"),
    [
        (pd.DataFrame({"a": []}), {}, "empty"),
        (pd.DataFrame({"a": [1, "x"]}), {}, '(?s)the column "a".*astype'),
        (pd.Series([1]), {}, "(?s)this Series as a frame.*Give a table"),
        (pd.DataFrame({"a=b": [1], "a:b": [2]}), {}, 'both be the field "a:b"'),
        (pa.table({"a": [{"b": 1}], "a.b": [2]}), {}, 'both be the field "a.b"'),
        (pa.table({"a": [{"b": 1}]}), {"a": {"bins": 2}}, 'such as "a.b"'),
        (pa.table({"a": pa.array([[("k", 1)]], pa.map_("string", "int8"))}), {}, "holds map"),
        (pa.table({"a": [1]}), {"a": 4}, "a dict of keys"),
        (pa.table([[600]], pa.schema([pa.field("m", "int64", metadata=PERIOD)])), {}, "only pandas reads"),
        (pd.DataFrame({"a": ["\x01"]}), {}, "control character"),
        (pa.table([[1], [2]], ["a", "a"]), {}, "two columns"),
        (pd.DataFrame({"age": [1]}), {"ages": {"bins": 2}}, 'Did you mean "age"'),
        (pd.DataFrame({"age": ["1", "old"]}), {"age": {"bins": 2}}, "<frame 1>:2: .*old"),
    ],
)
def test_bad_frames(frame, fields, message):
    with pytest.raises((InputError, SpecError), match=message):
        Dataset.from_frame(frame, fields)


def test_a_lazy_frame_is_to_be_collected():
    class LazyFrame:
        def collect(self): ...

    for read in (Dataset.from_frame, lambda frame: xarframe.load(SPEC, frame)):
        with pytest.raises(InputError, match=r"Call \.collect\(\)"):
            read(LazyFrame())


def test_packed_bytes_are_unpacked():
    assert len(xarframe.load({"for": {"$r": "/d/r"}}, gzip.compress(b"<d><r/><r/></d>"))) == 2
