"""Each rewrite that an error suggests is put into the spec, which must then run and give what was meant."""

import re

import pytest

import xarframe

DOCUMENT = b"""<r>
<o from="2024-01-05" to="2024-01-07" at="2024-01-05T10:00:00" n="10" m="9" z="0" bad="N/A" comma="1,5">
  <l q="1" took="PT1M"/><l q="2" took="PT1H"/><x>&lt;a&gt;1&lt;/a&gt;&lt;a&gt;2&lt;/a&gt;</x>
</o>
</r>"""


def spec_of(field, **keys):
    return {"for": {"$o": "/r/o"}, "return": {"f": field}, **keys}


def advice(spec):
    with pytest.raises(xarframe.XarframeError) as caught:
        xarframe.load(spec, DOCUMENT)
    return caught.value.hint


def answer(spec):
    return [item[2:] for items in xarframe.load(spec, DOCUMENT).transactions() for item in items]


@pytest.mark.parametrize(
    ("expression", "suggestion", "expected"),
    [
        ("$o/@to - $o/@from", "write: (.*)", ["P2D"]),
        ("max($o/@at) - min($o/@at)", "write: (.*)", ["PT0S"]),
        ("max($o/(@to | @from))", "write: (.*)", ["2024-01-07"]),
        ("sum($o/l/@took)", "write: (.*)", ["3660"]),
        ("$o/l/@took > 100", "write: (.*)", ["true"]),
        ("$o/@n < $o/@m", r"For numbers write (.*)\.", ["false"]),
        ("$o/@from lt $o/@to", r"ISO dates write (.*)\.", ["true"]),
        ("parse-xml-fragment($o/x)", "write: (.*)", ["1 2"]),
        ("l/@q", r"Did you mean (.*)\?", ["1", "2"]),
    ],
)
def test_an_expression_in_place_of_the_one_at_fault(expression, suggestion, expected):
    assert answer(spec_of(re.search(suggestion, advice(spec_of(expression)))[1])) == expected


@pytest.mark.parametrize(
    ("expression", "suggestion", "mended", "expected"),
    [
        ("$o/@bad + 1", r"predicate (\[.*\]) after", "$o/@bad{} + 1", []),
        ("$o/l/@q + 1", r"Take one with (\S+),", "$o/l{}/@q + 1", ["2"]),
        ("$o/l/@q + 1", r"`path (!) f", "$o/l/@q {} (. + 1)", ["2", "3"]),
        ("$o/@n / 4", r"write (\w+)", "$o/@n {} 4", ["2.5"]),
        ("uppercase($o/@bad)", r"mean (.*)\(\)", "{}($o/@bad)", ["N/A"]),
        ("$o/@from > 2024", 'such as (".*")', "$o/@from > {}", ["false"]),
        ("$o/@from > 2024", r"with (xs:\w+)", "year-from-date({}($o/@from)) > 2024", ["false"]),
    ],
)
def test_a_part_for_the_expression(expression, suggestion, mended, expected):
    assert answer(spec_of(mended.format(re.search(suggestion, advice(spec_of(expression)))[1]))) == expected


@pytest.mark.parametrize("expression", ["$o/@z div $o/@z", "$o/@n div $o/@z", "-$o/@n div 0", "number($o/@bad)"])
def test_what_an_expression_computes_is_not_blamed_on_the_document(expression):
    field = {"value": expression, "bins": [1]}
    with pytest.raises(xarframe.InputError, match=rf"{re.escape(expression)} gives -?(NaN|INF) here"):
        answer(spec_of(field))
    excluded = re.search(r"`exclude: \[(.*)\]`", advice(spec_of(field)))[1].split(", ")
    assert answer(spec_of(field | {"exclude": excluded})) == []


def test_a_key_for_the_spec():
    (separator,) = re.findall('`decimal: "(.)"`', advice(spec_of("$o/@comma * 2")))
    assert answer(spec_of("$o/@comma * 2", decimal=separator)) == ["3"]


@pytest.mark.parametrize(("condition", "count"), [("not($l)", 0), ("exists($l)", 1), ("sum($l/@q * 2)", 1)])
def test_an_aggregate_in_a_pattern(condition, count):
    spec = {"patterns": {"p": {"for": {"$o": "/r/o", "$l": "$o/l"}, "where": [condition]}}, "rules": ["p => p"]}
    (rewritten,) = re.findall(r"Leave \$l out of `for`, and write: (.*)", advice(spec))
    spec["patterns"]["p"] = {"for": {"$o": "/r/o"}, "where": [rewritten]}
    assert xarframe.mine(spec, [DOCUMENT]).tables["patterns"]["count"].to_pylist() == [count]


def test_a_path_for_a_variable_that_is_compared_by_its_place():
    spec = {"for": {"$o": "/r/o", "$b": "/r/o[@n]"}, "where": ["$o/@n = $b/@n", "$b/@n"], "return": {"f": "$o << $b"}}
    assert "Give both the same path, and put their conditions under `where`" in advice(spec)
    assert answer(spec | {"for": {"$o": "/r/o", "$b": "/r/o"}}) == ["false"]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("string-join($l/@q, '+')", ["1+2"]),
        ("$l[2]/@q", ["2"]),
        ("head($j)/@q", ["1"]),
        ({"value": "sum(xs:dayTimeDuration($l/@none))", "bins": ["PT1H"]}, ["(-inf,PT1H)"]),
    ],
)
def test_a_sequence_in_place_of_a_later_variable(field, expected):
    keys = {"for": {"$o": "/r/o", "$l": "$o/l", "$j": "/r/o/l"}, "where": "$j/../@n = $o/@n"}
    with pytest.raises(xarframe.XarframeError) as caught:
        answer(spec_of(field, **keys))
    (new,) = re.findall("write: (.*)", caught.value.hint)
    mended = field | {"value": new} if isinstance(field, dict) else new + "/@q" * field.endswith("/@q")
    assert answer(spec_of(mended, **keys)) == expected


def test_absence_beside_a_test_of_one_subtree():
    spec = spec_of("$o/@n", where="empty($l) or $l/@q > 1", **{"for": {"$o": "/r/o", "$l": "$o/l"}})
    assert answer(spec | {"where": re.findall("write: (.*)", advice(spec))}) == ["10"]
