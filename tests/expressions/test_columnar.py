"""On whole columns, expressions give what elementpath gives value by value."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xarframe
from routes import general_route
from xarframe import XarframeError
from xarframe.expressions.evaluator import Evaluator

NUMBERS = [
    "0",
    "1",
    "-1",
    "7",
    "+3",
    "007",
    "2.5",
    "-2.5",
    "0.125",
    "-0.05",
    ".5",
    "10.50",
    "1e2",
    "9" * 18,
    "1" * 25,
    "1e-20",
    "",
]
TEXTS = ["a", "A-b", "a-b-c", "-", "ß", "é😀x", "a b", "10", "9", ""]
DAYS = ["2024-02-29", "2023-02-29", "0999-01-01", "2024-12-31Z", "2024-01-05+01:00", ""]
TIMES = ["2024-02-29T23:59:59.5", "2024-12-31T24:00:00", "2024-01-05T00:10:00-05:00", "2024-13-01T00:00:00Z", ""]


def forms(templates, *arguments):
    return st.builds(str.format, st.sampled_from(templates), *arguments)


constants = st.sampled_from(["0", "1", "2", "3", "10", "0.5", "2.50", "0.3"])
numbers = st.deferred(
    lambda: (
        st.sampled_from(["number($r/@m)", "$r/@m * 1", "+$r/@n", "sum($r/v)", "min($r/v)", "max($r/v)", "count($r/v)"])
        | constants
        | forms(
            ["({} + {})", "({} - {})", "({} * {})", "-({})", "xs:decimal({})", "abs({})", "floor({})", "ceiling({})"],
            numbers,
            numbers,
        )
        | forms(
            ["({} div {})", "({} idiv {})", "({} mod {})", "round({})", "round({}, 1)", "round({}, 2)"],
            numbers,
            constants,
        )
        | forms(["(if ({}) then {} else {})"], truths, numbers, numbers)
        | forms(["string-length({})"], texts)
        | forms(
            ["{0}-from-date($r/@d)", "{0}-from-dateTime(xs:dateTime($r/@t))"], st.sampled_from(["year", "month", "day"])
        )
        | st.just("hours-from-dateTime($r/@t)")
    )
)
sought = st.sampled_from(['"-"', '"a"', '""', "'b-'", "' '"])
texts = st.deferred(
    lambda: (
        st.sampled_from(["$r/@a", "$r/@b", "string($r/@a)", "'a'", "'it''s'", "$r/v"])
        | forms(
            ["concat({}, ' ', {})", "({} || {})", "upper-case({})", "lower-case({})", "substring({}, 2)"], texts, texts
        )
        | forms(["substring({}, {}, 2)", "substring({}, 1, {})"], texts, constants)
        | forms(["substring-before({}, {})", "substring-after({}, {})"], texts, sought)
        | forms(["(if ({}) then {} else {})"], truths, texts, texts)
    )
)
signs = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])
truths = st.deferred(
    lambda: (
        st.builds("({} {} {})".format, numbers, signs, numbers)
        | st.builds("({} {} {})".format, texts, signs, texts)
        | forms(["contains({}, {})", "starts-with({}, {})", "ends-with({}, {})"], texts, sought)
        | forms(["({} and {})", "({} or {})", "not({})", "exists($r/v)"], truths, truths)
    )
)
number_texts = st.sampled_from(NUMBERS)
rows = st.builds(
    '<r m="{}" n="{}" a="{}" b="{}" d="{}" t="{}">{}</r>'.format,
    st.sampled_from([*NUMBERS, "N/A"]),
    number_texts,
    *map(st.sampled_from, [TEXTS, TEXTS, DAYS, TIMES]),
    st.lists(number_texts.map("<v>{}</v>".format), max_size=3).map("".join),
)


def outcome(document, field, decimal="."):
    spec = {"for": {"$r": "/d/r"}, "return": {"f": field}, "decimal": decimal}
    try:
        return list(xarframe.load(spec, f"<d>{document}</d>".encode()).transactions())
    except XarframeError as error:
        return str(error)


@settings(max_examples=8 * settings().max_examples)
@given(st.lists(rows, min_size=1, max_size=3), numbers | texts | truths, st.sampled_from(["N/A", []]), st.booleans())
def test_columns_agree_with_elementpath(rows, expression, exclude, has_commas):
    document = "".join(rows).replace(".", ",") if has_commas else "".join(rows)
    arguments = document, {"value": expression, "exclude": exclude}, "," if has_commas else "."
    with general_route():
        expected = outcome(*arguments)
    assert outcome(*arguments) == expected


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("$r/@m * $r/@n - sum($r/v)", "-13.35"),
        ("round($r/@m div 8, 2) + floor($r/@m) mod 3", "1.54"),
        ("if ($r/@m * 2 > max($r/v) and not(contains($r/@a, 'x'))) then 'big' else 'small'", "big"),
        ("upper-case(substring-before($r/@a, '-')) || substring($r/@t, 1, 4)", "AB2024"),
        ("month-from-dateTime($r/@t) + string-length($r/@a)", "6"),
    ],
)
def test_everyday_expressions_need_no_elementpath(expression, value):
    document = '<r m="4.35" n="-3" a="ab-c" t="2024-02-29T10:00:00Z"><v>0.1</v><v>0.2</v></r>'
    with patch.object(Evaluator, "texts", side_effect=AssertionError):
        assert outcome(document, expression) == [[f"f={value}"]]
