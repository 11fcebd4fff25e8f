from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from routes import general_route, tiny_pieces
from xarframe import InputError, SpecError


def loaded(*records, field="$o/v", **keys):
    xml = "".join(f"\n<o>{''.join(f'<v>{value}</v>' for value in record)}</o>" for record in records)
    return xarframe.load({"for": {"$o": "/r/o"}, "return": {"f": field}, **keys}, f"<r>{xml}</r>".encode())


@pytest.mark.parametrize("route", [general_route, tiny_pieces])
def test_values_keep_their_order_and_repeats_and_come_before_bins(route):
    with route():
        column = loaded(
            ["30", "1.5", "30"], [], ["N/A", "-2"], field={"value": "$o/v", "bins": [9], "exclude": "N/A"}
        ).column("f")
    assert column.lists() == [[30, Decimal("1.5"), 30], [], [-2]]
    assert (column.type, column.table, len(column), column.owners().tolist()) == ("decimal", 0, 3, [0, 0, 0, 2])


@pytest.mark.parametrize(
    ("texts", "type_", "values"),
    [
        (["1", "0.25"], "decimal", [1, Decimal("0.25")]),
        (["007", "8"], "text", ["007", "8"]),
        (
            ["2020-02-29", "2020-01-01+01:00"],
            "date",
            [datetime(2020, 2, 29, tzinfo=UTC), datetime(2019, 12, 31, 23, tzinfo=UTC)],
        ),
        (["2021-02-29"], "text", ["2021-02-29"]),
        (["-PT0.25S", "P1DT2H"], "duration", [timedelta(seconds=-0.25), timedelta(hours=26)]),
        (["P1M", "PT"], "text", ["P1M", "PT"]),
        ([], "text", []),
    ],
)
def test_the_type_is_what_all_values_are(texts, type_, values):
    column = loaded(texts).column("f")
    assert (column.type, column.lists()) == (type_, [values])


ZONES = st.integers(-840, 840).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@given(st.lists(st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1), timezones=st.none() | ZONES), max_size=4))
def test_dates_and_their_differences_agree_with_python(moments):
    dataset = loaded([moment.isoformat() for moment in moments])
    instants = [moment if moment.tzinfo else moment.replace(tzinfo=UTC) for moment in moments]
    assert dataset.column("f", "date").lists() == [instants]
    since = loaded(
        [moment.isoformat() for moment in moments],
        field='$o/v ! (xs:dateTime(.) - xs:dateTime("2000-01-01T00:00:00Z"))',
    )
    assert since.column("f", "duration").lists() == [[own - datetime(2000, 1, 1, tzinfo=UTC) for own in instants]]


def test_rows_are_those_of_the_fields_table_that_the_spec_keeps():
    variables = {"for": {"$o": "/r/o", "$v": "$o/v"}, "where": "$v > 1", "decimal": ","}
    column = loaded(["1", "2,5"], ["0"], ["3"], field="$v", **variables).column("f")
    assert (column.table, column.lists()) == (1, [[Decimal("2.5")], [3]])


@pytest.mark.parametrize(
    ("type_", "good", "noun"),
    [("decimal", "1", "number"), ("date", "2020-01-01", "date"), ("duration", "P1D", "duration")],
)
def test_another_value_is_named_with_its_line(type_, good, noun):
    with pytest.raises(InputError, match=f'3: "2020-13-01" is not a {noun}'):
        loaded([good], [good, "2020-13-01"]).column("f", type_)


def test_what_cannot_be_meant_is_refused():
    for field, type_, message in [("g", None, 'no field "g"'), ("f", "dates", 'Did you mean "?date')]:
        with pytest.raises(SpecError, match=message):
            loaded(["1"]).column(field, type_)
    with pytest.raises(SpecError, match="no order and no types"):
        xarframe.Dataset.from_transactions([["a"]]).column("item")
