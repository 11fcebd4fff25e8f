"""Bins of numbers, dates and durations, and their round edges."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from outside_readers import assert_saxon_agrees
from xarframe import InputError, SpecError
from xarframe.columns.arrays import to_texts
from xarframe.columns.scales import SCALES, parse_edges


def document(values):
    return f"<d>\n{''.join(f'<r>{value}</r>{chr(10)}' for value in values)}</d>".encode()


def load(values, bins, **keys):
    spec = {"for": {"$r": "/d/r"}, "return": {"v": {"value": "$r", "bins": bins, **keys}}}
    return xarframe.load(spec, document(values))


def labels(values, bins, **keys):
    return [item.removeprefix("v=") for items in load(values, bins, **keys).transactions() for item in items]


WRITTEN = [
    (["2023-12-31T23:59:59.9", "2024-01-01", "2024-01-01T00:30:00+01:00"], "2024-01-01", [0, 1, 0]),
    (["2024-01-01 07:59:59", "2024-01-01T08:00:00Z"], "2024-01-01T09:00:00+01:00", [0, 1]),
    (["PT119M", "PT7200S", "-P3D", "P0Y0M1D"], "PT2H", [0, 1, 0, 1]),
    (["P11M", "P12M", "P2Y0M0DT0H0M0S"], "P1Y", [0, 1, 1]),
]


@pytest.mark.parametrize(("values", "edge", "expected"), WRITTEN)
def test_written_edges(values, edge, expected):
    assert labels(values, [edge]) == [[f"(-inf,{edge})", f"[{edge},inf)"][side] for side in expected]


def test_edges_may_be_objects_of_python():
    assert load(["PT1H"], [timedelta(hours=36)]).fields[0].edges == ("P1DT12H",)
    edges = load(["2020-01-01"], [date(2020, 1, 1), datetime(2021, 1, 1, 8, tzinfo=UTC)]).fields[0].edges
    assert edges == ("2020-01-01", "2021-01-01T08:00:00+00:00")


@pytest.mark.parametrize(
    ("low", "high", "edge"),
    [
        ("7913.3", "8225.052215219119087666", "8000"),
        ("-3", "70", "0"),
        ("0", "0.0123", "0.01"),
        ("-17.5", "-12", "-15"),
        ("1e40", "3.3e40", "2" + "0" * 40),
        ("2019-03-04", "2021-08-01", "2020-01-01"),
        ("1969-02-04", "1969-05-30", "1969-04-01"),
        ("2021-02-04T07:10:00", "2021-02-04T08:20:00", "2021-02-04T08:00:00Z"),
        ("2021-02-04T07:10:00.12", "2021-02-04T07:10:00.28", "2021-02-04T07:10:00.2Z"),
        ("PT20H", "P1DT3H", "P1D"),
        ("PT1H20M", "PT1H41M", "PT1H30M"),
        ("-P9DT1H", "-P3D", "-P5D"),
        ("P14M", "P20M", "P1Y6M"),
    ],
)
def test_a_computed_edge_is_the_roundest_value_between_two(low, high, edge):
    assert load([low, high], 2).fields[0].edges == (edge,)


MOMENTS = st.datetimes(datetime(1, 1, 1), datetime(9999, 12, 31)).map(datetime.isoformat)
NUMBERS = st.decimals(allow_nan=False, allow_infinity=False, places=3).map("{:f}".format)
SPANS = st.integers(-(10**12), 10**12).map(lambda n: SCALES["duration"].text(Decimal(n).scaleb(-3)))


@given(st.one_of(*(st.lists(kind, min_size=1, max_size=60) for kind in (MOMENTS, NUMBERS, SPANS))), st.integers(2, 6))
def test_computed_edges_leave_no_bin_empty_and_mean_the_same_when_written(values, bins):
    edges, found = load(values, bins).fields[0].edges, labels(values, bins)
    assert len(set(found)) == len(edges) + 1 <= bins
    assert labels(values, list(edges)) == found
    if edges:
        scale, limits = parse_edges(edges)
        numbers = scale.parse(to_texts(values))[0]
        places = [sum(limit <= numbers[row] for limit in limits) for row in range(len(values))]
        assert len(set(zip(places, found, strict=True))) == len(set(found))


def test_round_edges_keep_the_bins_about_equal_and_auto_takes_rounder_ones():
    values = np.random.default_rng(0).lognormal(8, 1, 4000)
    sizes = np.unique(labels(values, 4), return_counts=True)[1]
    assert len(sizes) == 4 and (abs(sizes - 1000) <= 100).all()
    assert [int(edge) % 100 for edge in load(values, 4).fields[0].edges] == [0, 0, 0]
    assert [int(edge) % 500 for edge in load(values, "auto").fields[0].edges] == [0, 0, 0]


@pytest.mark.parametrize(
    ("values", "bins", "message"),
    [
        (["2020-01-01", "2020-02-30", "2020-03-01"], 2, ':3: "2020-02-30" is not a date such as'),
        (["P1D", "P1M"], ["PT2H"], ':3: "P1M" is not a duration such as'),
        (["31.01.2024"], "auto", ':2: "31.01.2024" is not a number, a date such as'),
        (["2020-01-01"], [5], ':2: "2020-01-01" is not a number'),
    ],
)
def test_a_value_of_another_kind_is_located(values, bins, message):
    with pytest.raises(InputError, match=message):
        load(values, bins)
    assert len(load(values, bins, exclude=message.split('"')[1])) == len(values)


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (["P1D", "P7D", "P1M"], "P1M is not a duration such as P2D"),
        (["P1W"], "a duration such as P7D"),
        ([5, "2020-01-01"], "of one kind"),
        (["P1D", "PT24H"], "must rise"),
        ("automatic", "or auto"),
    ],
)
def test_bad_edges(bins, message):
    with pytest.raises(SpecError, match=message):
        load(["1"], bins)


def tickets(*more):
    days = [(day, "PT1H" if day < 15 else "P3D") for day in range(1, 29)]
    rows = [f'<t day="2024-02-{day:02}" took="{took}"/>' for day, took in [*days, *more]]
    return "<d>\n" + "\n".join(rows) + "</d>"


@pytest.fixture
def saved(write):
    fields = {"day": {"value": "$t/@day", "bins": ["2024-02-15"]}, "took": {"value": "$t/@took", "bins": "auto"}}
    spec = {"source": write("d.xml", tickets()), "for": {"$t": "/d/t"}, "return": fields}
    xarframe.mine(spec, miner="apriori", min_count=5, min_confidence=1).save("r.json")
    return xarframe.load_result("r.json")


def test_saved_edges_serve_explain_check_and_predict(saved, write):
    took = json.loads(Path("r.json").read_text())["spec"]["return"]["took"]
    assert took == {"value": "$t/@took", "bins": ["P2D"], "learn_cuts": True}
    assert 'day="2024-02-01" took="PT1H"' in saved.explain(1).supporting[0].excerpt
    found = saved.check(write("new.xml", tickets((3, "PT48H"), (4, "soon")))).violations.to_pylist()
    assert {(row["line"], row["rule"] is None) for row in found} == {(30, False), (31, False), (31, True)}
    predicted = saved.predict(b'<d><t day="2024-03-01T10:00:00Z"/></d>').table
    assert predicted["item"].to_pylist() == ["took=[P2D,inf)"]


def test_schematron_refuses_dates_by_name(saved):
    with pytest.raises(SpecError, match=r'a range of dates or durations, in the field "(day|took)"'):
        saved.save("r.sch")


@pytest.mark.slow
@pytest.mark.parametrize(("values", "edge", "_"), WRITTEN)
def test_xquery_has_the_same_bins(write, values, edge, _):
    source = write("d.xml", document(values).decode())
    spec = {"source": source, "for": {"$r": "/d/r"}, "return": {"v": {"value": "$r", "bins": [edge]}, "k": "1"}}
    assert_saxon_agrees(xarframe.mine(spec, miner="apriori", min_count=1, min_confidence=0.1), [source])
