from contextlib import nullcontext

import pytest

from routes import fast_route, general_route, values
from xarframe import InputError

DOCUMENT = """<shop currency="EUR" xml:lang="de-AT" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <order id="007" day="2024-03-09" min="2" blank=" ">
    <title>On <i>K<sub>n</sub></i> gra<!-- c -->phs</title>
    <by>
      <first>A</first><last>B</last>
    </by>
    <water>H<sub>
      <i>2</i>
    </sub>O</water>
    <spaced><i>x</i> <i>y</i></spaced>
    <big>12345678901</big><bad>N/A</bad><none/><nil xsi:nil="true">0</nil>
    <tags>a, b ,c</tags><accent>cafe\u0301</accent>
    <line qty="10" price="4.35"><name> tea  leaf </name></line>
    <line qty="9" price="0.1"><name>Milk</name></line>
    <line qty="1" price="0.2"><name/></line>
    <deep><a><j>1</j></a><j>2</j></deep>
  </order>
</shop>"""

FAST = {
    "($r/@min, 1)[1] div -3": ["-0.6666666666666666667"],
    "(xs:date($r/@day) - xs:date('2024-03-08')) div xs:dayTimeDuration('P3D')": ["0.333333333333333333"],
    "(xs:date($r/@day) - xs:date('2024-03-08')) div 2": ["PT12H"],
    "$r/@id": ["007"],
    "$r/title": ["On Kn graphs"],
    "$r/by": ["A B"],
    "$r/water": ["H2O"],
    "$r/spaced": ["x y"],
    "$r/accent": ["caf\u00e9"],
    "string-length($r/accent)": ["4"],
    "$r/(none|nil)": [],
    "$r/line/name/text()": ["Milk", "tea leaf"],
    '$r/line[name = "tea leaf"]/@qty': ["10"],
    '$r/line[name != "Milk"]/@qty': ["10"],
    '$r/none = "" or $r/nil = 0 or $r/@blank != "x"': ["false"],
    "count($r/line/name)": ["3"],
    "exists($r/none) and empty($r/nothing)": ["true"],
    "$r/line[@qty > 9]/name": ["tea leaf"],
    '$r/line[@qty > "5"]/name': ["Milk"],
    "$r/line[9 >= @qty][1]/@qty": ["9"],
    "$r/line[@qty > 5][last()]/@qty": ["9"],
    "$r/line[last()]/@qty": ["1"],
    "$r/line[number(@qty) < number($r/@min)]/@qty": ["1"],
    "($r//j)[1]": ["1"],
    "$r//j[1]": ["1", "2"],
    "$r/@id = 7": ["true"],
    '$r/@id = "7"': ["false"],
    "$r/line[1]/@price * 100": ["435"],
    "$r/line[2]/@price + $r/line[3]/@price": ["0.3"],
    "sum($r/line/@price)": ["4.65"],
    "avg($r/line/@qty)": ["6.666666666666666667"],
    "max($r/line/@qty) idiv 3": ["3"],
    "$r/@min div 0": ["INF"],
    "-$r/@min": ["-2"],
    "string($r/big + 0)": ["12345678901"],
    "round($r/line[1]/@price, 1)": ["4.4"],
    "number($r/bad)": ["NaN"],
    "number($r/none)": [],
    '$r/bad != "N/A" and $r/bad > 5': ["false"],
    '$r/(bad|big)[. != "N/A"][. > 5]': ["12345678901"],
    'if ($r/bad castable as xs:decimal) then $r/bad * 2 else "none"': ["none"],
    'string($r/@day) > "2024-01-31"': ["true"],
    'xs:date("2024-03-10") > $r/@day': ["true"],
    'contains-token($r/by, "B")': ["true"],
    'xs:date("2024-03-09") = $r/@day': ["true"],
    "(-10 * $r/@min idiv 10, -7 idiv 2)": ["-2", "-3"],
    "(xs:double($r/@min) * -10 mod 7, 20 mod -3, 5.5 mod 2)": ["-6", "1.5", "2"],
    "(round(-15, -1), round(-2.5), round(2.5), round($r/none))": ["-10", "-2", "3"],
    '$r[lang("de")]/@id': ["007"],
    'seconds-from-dateTime("2020-01-01T10:20:01.05+01:00")': ["1.05"],
    'format-date($r/@day, "[FNn]")': ["Saturday"],
    '($r/@blank, $r/none, "default")[1]': ["default"],
    "month-from-date($r/@day)": ["3"],
    'xs:date($r/@day) + xs:dayTimeDuration("P1D")': ["2024-03-10"],
    'tokenize($r/tags, ",")': ["a", "b", "c"],
    "substring($r/@day, $r/@min, 3)": ["024"],
    '$r/@id || "-" || $r/none': ["007-"],
    '$r/by/first => lower-case() => concat("!")': ["a!"],
    "$r/line/name ! upper-case(.)": ["MILK", "TEA LEAF"],
    "$r/line/(@qty * @price)": ["0.2", "0.9", "43.5"],
    "$r/by/*/name()": ["first", "last"],
    '$r/by/*[local-name() = "last"]': ["B"],
    'string-join($r/line/@qty, "+")': ["10+9+1"],
    "for $n in (1, 2) return $n * $r/@min": ["2", "4"],
    'map{"A": "yes", "B": "no"}($r/by/first)': ["yes"],
    "[5, 6]?2": ["6"],
    "$r/../@currency": ["EUR"],
    "/shop/@currency": ["EUR"],
    "count(/shop/order/line) + $r/@min": ["5"],
    "$r/by/first | $r/by/last": ["A", "B"],
    '$r/@id = ("1", "007")': ["true"],
    "'it''s'": ["it's"],
}
GENERAL = {
    "sum(for $l in $r/line return $l/@qty * $l/@price)": ["44.6"],
    "some $l in $r/line satisfies $l/@qty > 9": ["true"],
    "$r/line[position() < 3]/name": ["Milk", "tea leaf"],
    "$r/by/first | $r/line[2]/name": ["A", "Milk"],
    "($r/* except $r/title)[1]": ["A B"],
    "sort($r/line, (), function($l) { number($l/@qty) })[1]/@price": ["0.2"],
    "for-each($r/title, upper-case#1)": ["ON KN GRAPHS"],
    "let $l := $r/line[1] return $l/name": ["tea leaf"],
    "$r/line[2]/preceding-sibling::line[@qty > 1][1]/@qty": ["10"],
    "$r/title/comment()": ["c"],
    "head($r/line)/@qty": ["10"],
    "name(root($r)/*)": ["shop"],
}


@pytest.mark.parametrize("expression", FAST)
@pytest.mark.parametrize("route", [fast_route, general_route])
def test_both_routes_give_the_right_values(write, route, expression):
    with route():
        assert values(write("d.xml", DOCUMENT), "/shop/order", expression) == [FAST[expression]]


@pytest.mark.parametrize("expression", GENERAL)
def test_the_rest_of_xpath_works(write, expression):
    assert values(write("d.xml", DOCUMENT), "/shop/order", expression) == [GENERAL[expression]]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"value": "$r/v", "split": ["|", "."]}, ["A", "a", "b c", "n/a"]),
        ({"value": "$r/v", "split": "|", "fold_case": True, "exclude": ["N/A"]}, ["a", "a.b c"]),
        ({"value": "$r/n", "bins": ["-1", "2.50", "1e3"], "exclude": "?"}, ["(-inf,-1)", "[1e3,inf)", "[2.50,1e3)"]),
        ({"value": "$r/n[1] * 2", "exclude": "?"}, []),
        ({"value": "$r/m", "bins": [0.3]}, ["(-inf,0.3)"]),
    ],
)
def test_field_keys(write, field, expected):
    write("d.xml", "<r><v>|a.b  c| A|n/a</v><n>?</n><n>2.5</n><n>-1.01</n><n>1000</n><m>0.29999999999999999999</m></r>")
    assert values("d.xml", "/r", field) == [expected]


@pytest.mark.parametrize(
    ("numbers", "bins", "expected"),
    [
        (range(1, 10), 3, ["(-inf,4)"] * 3 + ["[4,7)"] * 3 + ["[7,inf)"] * 3),
        ([0] * 8 + [5], 2, ["(-inf,5)"] * 8 + ["[5,inf)"]),
        ([3, "3.0"], 4, ["(-inf,inf)"] * 2),
    ],
)
def test_equal_frequency_bins(write, numbers, bins, expected):
    write("d.xml", f"<d>{''.join(f'<r>{number}</r>' for number in numbers)}</d>")
    assert values("d.xml", "/d/r", {"value": "$r", "bins": bins}) == [[label] for label in expected]


@pytest.mark.parametrize("field", [{"value": "$r/n", "bins": [38]}, "if ($r/n < 38) then '(-inf,38)' else 'more'"])
def test_a_decimal_comma_is_never_dropped(write, field):
    write("d.xml", "<r>\n<n>37,77</n></r>")
    assert values("d.xml", "/r", field, decimal=",") == [["(-inf,38)"]]
    with pytest.raises(InputError, match=r'(?s)d.xml:2: "37,77" is not a number.*decimal: ","'):
        values("d.xml", "/r", field)


@pytest.mark.parametrize("route", [fast_route, general_route])
def test_text_in_a_record_that_is_left_out_is_no_error(write, route):
    write("d.xml", '<d><r ok="no" n="N/A"/><r ok="yes" n="7"/></d>')
    with route():
        assert values("d.xml", "/d/r", "$r/@n + 1", where=["$r/@n > 5", '$r/@ok = "yes"']) == [["8"]]


def test_a_computed_string_may_have_a_point_under_a_decimal_comma(write):
    expression = 'number(translate($r/@n, ",", ".")) + number(string($r/@n))'
    assert values(write("d.xml", '<r n="1,5"/>'), "/r", expression, decimal=",") == [["3"]]


NAMESPACES = """<p:r xmlns:p="urn:p" xmlns="urn:d" xmlns:q="urn:q" xml:lang="de" q:at="attribute">
  <x>default</x><p:x>root</p:x><q:x>q</q:x>{}
</p:r>"""
INNER = '<x xmlns="urn:other">other</x><z:x xmlns:z="urn:q">z</z:x><math:x xmlns:math="urn:m">m</math:x>'


@pytest.mark.parametrize("route", [fast_route, general_route])
@pytest.mark.parametrize(
    ("inner", "expression", "namespaces", "expected"),
    [
        ("", "$r/x", {}, ["default", "root"]),
        (INNER, "$r/x", {}, ["default", "other", "root"]),
        ("", "$r/q:x", {}, ["q"]),
        (INNER, "$r/q:x", {}, ["q", "z"]),
        (INNER, "$r/z:x", {}, ["z"]),
        (INNER, "$r/math:x", {}, ["m"]),
        (INNER, "$r/q:*", {"q": "urn:other"}, ["other"]),
        ("", "$r/*:x", {}, ["default", "q", "root"]),
        ("", "$r/Q{urn:d}x", {}, ["default"]),
        ("", "$r/@q:at", {}, ["attribute"]),
        (INNER, "($r/@q:at, $r/@xml:lang, $r/@at)", {}, ["attribute", "de"]),
        ("", "$r/unknown:x", {}, []),
    ],
)
def test_names(write, route, inner, expression, namespaces, expected):
    with route():
        assert values(write("d.xml", NAMESPACES.format(inner)), "/r", expression, namespaces=namespaces) == [expected]


@pytest.mark.parametrize("path", ["v[1]/following-sibling::w", "v[1]/../w", "v[last()]/preceding-sibling::w"])
def test_a_position_before_a_step_aside_stays_on_the_fast_route(write, path):
    with fast_route():
        assert values(write("d.xml", "<r><a><v/><w>2</w><v/></a></r>"), "/r/a", f"$r/{path}") == [["2"]]


@pytest.mark.parametrize("route", [nullcontext, general_route])
@pytest.mark.parametrize("function", ["name", "node-name"])
def test_names_are_given_as_they_are_written(write, route, function):
    source = write("d.xml", '<r xmlns="u" xmlns:p="u" xmlns:q="u"><a><v q:k="1"/><q:w j="2"/></a></r>')
    with route():
        assert values(source, "/r/a", f"$r/*/{function}(.)") == [["q:w", "v"]]
        assert values(source, "/r/a", f"$r/*/@*/{function}(.)") == [["j", "q:k"]]
