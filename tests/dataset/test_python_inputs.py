"""What `from_transactions` and `from_frame` make of Python's values and containers."""

import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import xarframe
from xarframe import Dataset, InputError

SPECS = Path(__file__).parents[2] / "specs"
MISSING = [None, "", float("nan"), np.float32("nan"), Decimal("NaN"), pd.NA, pd.NaT, np.datetime64("NaT", "s")]
LISTS = [["jam", None, "bun"], None, ["bun"]]


def read(*arguments):
    return list(Dataset.from_transactions(*arguments).transactions())


def test_a_missing_value_is_no_item_but_its_name_is():
    assert read([["jam", *MISSING], MISSING, ["nan", "None", 0]]) == [["jam"], [], ["0", "None", "nan"]]


def test_a_missing_item_takes_its_utility_with_it():
    dataset = Dataset.from_transactions([[np.nan, "jam", None], ["jam"]], [[np.nan, 2, 50], [3]])
    assert dataset.mine("tku").itemsets.select(["items", "utility"]).to_pylist() == [{"items": ["jam"], "utility": 5}]


@pytest.mark.parametrize(
    "column",
    [pa.array(LISTS), pa.table({"basket": LISTS})["basket"], pd.Series(LISTS), pa.array(LISTS).to_pandas()],
    ids=["array", "chunked", "series", "series of arrays"],
)
def test_a_column_of_lists_is_read_by_row(column):
    assert read(column) == [["bun", "jam"], [], ["bun"]]


def test_the_rows_of_an_array_may_list_items():
    assert read(np.array([[4, 0], [1, 4]])) == [["0", "4"], ["1", "4"]]
    assert read(np.array([["jam", "bun"], ["bun", ""]])) == [["bun", "jam"], ["bun"]]


@pytest.mark.parametrize(
    ("given", "way_forward"),
    [
        (pa.table({"jam": [1, 0], "bun": [1, 1]}), "from_frame"),
        (pa.record_batch({"basket": LISTS}), "give that column"),
        (pa.table({"basket": LISTS}).to_reader(), "from_frame"),
        (pd.DataFrame({("jam", "jar"): [1], ("bun", "bag"): [0]}), "from_frame"),
        ({(1, 2): ["jam"]}, r"\.values\(\)"),
        ([{"jam": 1, "bun": 0}], "from_frame"),
        (pa.array([{"jam": 1}]), "from_frame"),
        ("orders.xml", "xarframe.load"),
        ([b"jam"], "split"),
        (np.array([[True, False]]), "nonzero"),
        (np.array([[0, 3, 0], [2, 1, 0]]), "nonzero"),
    ],
)
def test_what_would_be_misread_is_refused(given, way_forward):
    with pytest.raises(InputError, match=way_forward):
        read(given)


@pytest.mark.parametrize("excluded", [False, 0, -0.0, np.False_, [Decimal("0.00")], np.array([0])], ids=repr)
def test_any_zero_excludes_any_other(excluded):
    frame = pa.table({"a": [1, 0], "b": [1.0, 0.0], "c": [True, False]})
    dataset = Dataset.from_frame(frame, {name: {"exclude": excluded} for name in "abc"})
    assert list(dataset.transactions()) == [["a=1", "b=1", "c=true"], []]


@pytest.mark.parametrize(
    "load",
    [
        lambda: xarframe.load(SPECS / "shop-profits.yaml"),
        lambda: Dataset.from_frame(pa.table({"a": [1, 2], "b": [3, 4]}), {"a": {"utility": "$row/b"}}),
        lambda: Dataset.from_transactions([["a", "b"], ["a"]], [[3, 1], [2]]),
    ],
)
def test_a_dataset_pickles_before_and_after_use(load):
    dataset = load()
    fresh = pickle.dumps(dataset)
    expected = dataset.mine("tku")
    if dataset.source and len(expected.rules):
        expected.explain(1)
    assert [pickle.loads(data).mine("tku") for data in (fresh, pickle.dumps(dataset))] == [expected] * 2
