"""Where our expressions go beyond XPath's: comparisons that are refused, `let`, and names in exports."""

import os
from contextlib import nullcontext

import pytest

import xarframe
from outside_readers import assert_lxml_agrees, assert_saxon_agrees
from routes import general_route, values
from xarframe.query.upgrades import upgraded_spec

DOCUMENT = "<r><a>9</a><b>10</b><e>y</e><e>x</e><n>9</n><n>10</n></r>"


@pytest.fixture
def document(write):
    return write("d.xml", DOCUMENT)


@pytest.mark.parametrize(
    "expression",
    [
        *(f"$r/a {sign} $r/b" for sign in ("lt", "le", "gt", "ge")),
        "data($r/a) lt ($r/b)",
        "$one lt $r/b",
        "let $x := $r/a return $x gt $r/b",
        "for $x in $r/n return $x lt $r/b",
        "(if ($r/e) then $r/a else $r/b) ge $r/b",
        "$r/n[. lt ../b]",
        "distinct-values($r/n)[1] lt head($r/n)",
    ],
)
def test_an_order_between_two_values_is_refused_in_the_spec(document, expression):
    with pytest.raises(xarframe.SpecError, match=r"(?s)as text.*write number\("):
        values(document, "/r", expression, let={"$one": "$r/a"})


@pytest.mark.parametrize(
    "expression",
    [
        "function($x, $y) { $x lt $y }($r/a, $r/b)",
        "[$r/a]?1 < [$r/b]?1",
        "($r/a, 0)[1] > ($r/b, 0)[1]",
        "sort($r/n)",
        "array:sort([$r/a, $r/b])?*",
    ],
)
def test_an_order_that_only_the_documents_show_is_refused_there(document, expression):
    with pytest.raises(xarframe.InputError, match=r"as text.*number"):
        values(document, "/r", expression)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("number($r/a) lt number($r/b)", "true"),
        ("string($r/a) lt string($r/b)", "false"),
        ("max($r/n)", "10"),
        ("string-join(sort($r/e))", "xy"),
        ('string-join(sort($r/n, (), number#1), " ")', "9 10"),
        ('string-join(sort($r/n, (), string#1), " ")', "10 9"),
    ],
)
def test_an_order_that_is_clear_is_kept(document, expression, expected):
    assert values(document, "/r", expression) == [[expected]]


def test_a_spec_of_format_1_keeps_its_order_of_text(document):
    spec = {"for": {"$r": "/r"}, "let": {"$less": "$r/b lt  $r/a"}, "return": {"f": "$less", "g": "$r/none ge ($r/a)"}}
    assert list(xarframe.load(upgraded_spec(spec), document).transactions()) == [["f=true"]]


@pytest.mark.parametrize("route", [nullcontext, general_route])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("for $i in 1 to count($all) return $all[$i] || $i", ["x2", "y1"]),
        ("some $i in $all satisfies $i = $all[2]", ["true"]),
        ("every $r in (1, 2) satisfies $r < $one", ["true"]),
        ("let $r := 1 return $one + $r", ["10"]),
        ("function($r) { $one + $r }(2)", ["11"]),
        ("for $one in $one + 1 return $one", ["10"]),
        ("for $_0 in (1, 2) return $_0 + $r/a", ["10", "11"]),
        ("for $i in 1, $i in $i + 1 return $i", ["2"]),
        ("for $i in 5 return (function($i) { $i }(1), $i)", ["1", "5"]),
    ],
)
def test_no_variable_captures_another(document, route, expression, expected):
    lets = {"$all": "for $i in $r/e return string($i)", "$one": "$r/a"}
    with route():
        assert values(document, "/r", expression, let=lets) == [expected]


@pytest.mark.parametrize("relative", ["a", ".", "position()", "name()"])
def test_a_let_does_not_take_the_focus_of_a_predicate(document, relative):
    with pytest.raises(xarframe.SpecError, match="does not start at a variable"):
        values(document, "/r", "$r/e[$loose]", let={"$loose": relative})


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ('format-date(xs:date("2020-01-01"), "[MNn]", "de", (), ())', 'language "de"'),
        ('format-integer(1, "\u03b1")', "numbering"),
        ('format-number(1, "0", "euro")', "named decimal formats"),
        ('compare("a", "b", "http://www.w3.org/2013/collation/UCA")', "collation"),
        ("[1] instance of array(xs:date)", "array"),
        ('xs:dayTimeDuration("P1D") * 1e300 * $r/a', "too long"),
        ("xml-to-json($r)", "xml-to-json"),
        ('for-each("f.txt", unparsed-text#1)', "unparsed-text"),
        ('Q{http://www.w3.org/2005/xpath-functions}doc-available("f.xml")', "doc-available"),
    ],
)
def test_what_is_not_available_is_refused_by_name(document, expression, named):
    with pytest.raises(xarframe.XarframeError, match=named):
        values(document, "/r", expression)


def test_the_clock_is_in_utc_wherever_the_machine_stands(document, python):
    same_day = "xs:date(substring(string(current-dateTime()), 1, 10)) = current-date()"
    spec = {
        "for": {"$r": "/r"},
        "return": {"f": same_day, "g": "timezone-from-time(current-time()), implicit-timezone()"},
    }
    script = f"import xarframe; print(list(xarframe.load({spec}, 'd.xml').transactions()))"
    assert python("-c", script, env=os.environ | {"TZ": "IST-5:30"}).out == "[['f=true', 'g=PT0S']]\n"


def mined(write, fields):
    record = '<o xmlns:ไทย="u"><नाम ชื่อ="{0}">a {0}</नाम><ไทย:a·b>{0}</ไทย:a·b></o>'
    source = write("d.xml", f"<r>{''.join(map(record.format, 'xxy'))}</r>")
    spec = {"source": source, "for": {"$o": "/r/o"}, "return": fields}
    return xarframe.mine(spec, miner="apriori", min_count=1), [source]


@pytest.mark.parametrize("assert_agrees", [assert_saxon_agrees, assert_lxml_agrees])
def test_names_in_other_scripts_are_exported(write, assert_agrees):
    result, sources = mined(write, {"a": "$o/नाम", "b": "for $नाम in $o/नाम return $नाम/@ชื่อ", "c": "$o/ไทย:a·b"})
    assert len(result.rules) == 24
    assert_agrees(result, sources)


def test_functions_and_their_own_nodes_are_exported(write):
    fields = {"a": "for-each($o/नाम, upper-case#1)", "b": r'string(analyze-string($o/नाम, "(a)|(\s)")) || "."'}
    result, sources = mined(write, fields)
    assert "b=a x." in result.labels["label"].to_pylist()
    assert_saxon_agrees(result, sources)
