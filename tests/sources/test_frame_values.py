"""Equal values in frames give equal items, whatever their types."""

import math
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xarframe import Dataset

UNITS = ["s", "ms", "us", "ns"]
FLOATS = [pa.float32(), pa.float64()]
DECIMALS = [pa.decimal128(38, 12), pa.decimal256(60, 20)]


def items(frame, fields=None):
    return list(Dataset.from_frame(frame, fields).transactions())


@pytest.mark.parametrize(
    ("value", "types", "text"),
    [
        (4006381333931, [pa.int64(), pa.float64(), *DECIMALS], "4006381333931"),
        (2**30, [pa.int32(), pa.float64(), *DECIMALS], "1073741824"),
        (2.0**30, FLOATS, "1073741824"),
        (100, [pa.uint8(), *FLOATS, *DECIMALS, pa.decimal128(3, 0)], "100"),
        (-0.0, FLOATS, "0"),
        (0, DECIMALS, "0"),
        (0.1, FLOATS, "0.1"),
        (Decimal("0.1"), DECIMALS, "0.1"),
        (-1.5e-10, FLOATS, "-0.00000000015"),
        (Decimal("-1.5e-10"), DECIMALS, "-0.00000000015"),
        (1e22, FLOATS, "1" + "0" * 22),
        (-math.inf, FLOATS, "-inf"),
        (date(2020, 1, 10), [pa.date32(), pa.date64()], "2020-01-10"),
        (datetime(2020, 1, 10), list(map(pa.timestamp, UNITS)), "2020-01-10T00:00:00"),
        (datetime(2020, 1, 10, 9, 0, 0, 50_000), list(map(pa.timestamp, UNITS[1:])), "2020-01-10T09:00:00.05"),
        (
            datetime(2020, 1, 10, tzinfo=UTC),
            [pa.timestamp("s", "UTC"), pa.timestamp("ns", "Asia/Tokyo")],
            "2020-01-10T00:00:00Z",
        ),
        (time(9, 30), [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")], "09:30:00"),
        (timedelta(days=1), list(map(pa.duration, UNITS)), "86400"),
        (timedelta(seconds=-0.5), list(map(pa.duration, UNITS[1:])), "-0.5"),
        (UUID(int=1).bytes, [pa.uuid()], str(UUID(int=1))),
        ("1.50e3", [pa.string(), pa.string_view()], "1.50e3"),
    ],
)
def test_a_value_has_one_text(value, types, text):
    for kind in types:
        column = pa.array([None, value, None], kind)[1:]
        categorical = pa.DictionaryArray.from_arrays(pa.array([0, None]), column[:1])
        for own in (column, categorical, pa.ListArray.from_arrays([0, 2, 2], column)):
            assert items(pa.table({"a": own})) == [[f"a={text}"], []], own.type


@given(st.lists(st.floats(allow_infinity=False) | st.none(), min_size=1))
def test_no_float_loses_a_digit(numbers):
    found = [
        [float(item[2:]) for item in own if "e" not in item]
        for own in items(pa.table({"a": pa.array(numbers, pa.float64())}))
    ]
    assert found == [[] if number is None or math.isnan(number) else [number] for number in numbers]


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pd.Series([4006381333931, None]), "4006381333931"),
        (pd.PeriodIndex(["2020-01", None], freq="M"), "2020-01"),
        (pd.PeriodIndex(["2020Q1", None], freq="Q"), "2020Q1"),
        (pd.cut([1, 99], [0, 18, 65]), "(0, 18]"),
        (pd.cut([1, 99], [0, 18, 65.5]), "(0, 18]"),
        (pd.cut([1, 0], [0.5, math.inf], right=False), "[0.5, inf)"),
        (pd.arrays.IntervalArray.from_tuples([(0, 1), None], closed="both"), "[0, 1]"),
    ],
)
def test_the_types_that_only_pandas_has(column, text):
    frame = pd.DataFrame({"a": column})
    assert items(frame) == items(frame.astype("category")) == [[f"a={text}"], []]


def test_dates_and_bins_work_on_timestamps_and_timedeltas():
    frame = pd.DataFrame({"at": pd.to_datetime(["2020-01-31 09:30:00.25"]), "wait": pd.to_timedelta(["2min"])})
    fields = {"at": {"value": "hours-from-dateTime(xs:dateTime($row/at))"}, "wait": {"bins": [60]}}
    assert items(frame, fields) == [["at=9", "wait=[60,inf)"]]


def test_each_member_of_a_struct_is_a_field():
    frame = pa.table({"s": [{"x": 1, "y": None}, {"x": None, "y": [{"z": 1}, {"z": 2}]}]})
    assert items(frame) == [["s.x=1"], ["s.y.z=1", "s.y.z=2"]]


def test_columns_may_be_named_by_numbers():
    assert items(pd.DataFrame([[1, 2], [3, 4]]), {0: {"bins": [2]}}) == [["0=(-inf,2)", "1=2"], ["0=[2,inf)", "1=4"]]


@pytest.mark.parametrize(
    ("column", "excluded", "kept"),
    [([False, True], False, "true"), ([0, 1], [0.0], "1"), ([timedelta(0), timedelta(1)], timedelta(0), "86400")],
)
def test_exclude_takes_the_values_themselves(column, excluded, kept):
    assert items(pa.table({"a": column}), {"a": {"exclude": excluded}}) == [[], [f"a={kept}"]]
