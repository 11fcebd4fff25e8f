"""A plan says how a query is read, the reading keeps to it, and its rewrites are faster with the same answer."""

import json
import pickle
import re
from pathlib import Path
from unittest.mock import patch

import pytest

import xarframe
from routes import fast_route, general_route, plain_selector, tiny_pieces
from xarframe.expressions.evaluator import Evaluator
from xarframe.query import compile_query
from xarframe.reading import plan as planning
from xarframe.reading.select.xslt import PathTree
from xarframe.spec import load_spec

ROOT = Path(__file__).parents[2]
SHOP = b"""<shop><rate>2</rate>
<order id="1" channel="web"><tags> a  b </tags><line sku="A" qty="3"><n>x</n></line><line sku="B" qty="1"/></order>
<order id="2" channel="app"><line sku="B" qty="4" gift="y"/><line sku="C" qty="5"><n>y</n></line></order>
<order id="3" channel="new shop"><line sku="A" qty="1"/></order>
<order id="4"/>
</shop>"""
ON_THE_PAGE = [
    tuple(cell.replace("\\|", "|") for cell in row)
    for row in re.findall(r"^\| `(.*\$o.*)` \| `(.*)` \|$", (ROOT / "docs/guides/plans.md").read_text("utf-8"), re.M)
]


def spec_of(expression, **variables):
    bound = {"$o": "/shop/order"} | {f"${name}": path for name, path in variables.items()}
    return {"for": bound, "return": {"f": expression}}


def answer(spec):
    return list(xarframe.load(spec, SHOP).transactions())


def assert_fastest(spec, expected):
    """It is planned so, and nothing slower runs."""
    assert xarframe.plan(spec).slow == ()
    with (
        fast_route(),
        plain_selector(True),
        patch.object(PathTree, "scan", side_effect=AssertionError),
        patch.object(Evaluator, "items", side_effect=AssertionError),
    ):
        assert answer(spec) == expected
    assert len({tuple(items) for items in expected}) > 1


@pytest.mark.parametrize(
    ("slow", "faster"),
    [
        *ON_THE_PAGE,
        ("normalize-space($o/tags)", "string($o/tags)"),
        ("matches($o/@channel, 'p$')", "ends-with($o/@channel, 'p')"),
    ],
)
def test_a_suggested_rewrite_is_fast_and_gives_the_same_answer(slow, faster):
    (choice,) = xarframe.plan(spec_of(slow)).slow
    assert choice.rewrite.applied(slow) == faster
    assert_fastest(spec_of(faster), answer(spec_of(slow)))


def test_the_page_has_rewrites():
    assert len(ON_THE_PAGE) == 2


@pytest.mark.parametrize(
    "expression",
    [
        "sum(for $l in $o/line return $l/@qty * $o/@id)",
        "avg($o/line/(@qty div $o/@id))",
        "some $l in $o/line satisfies $l/@qty > 2",
        "every $l in $o/line satisfies $l/@sku = ('B', 'C')",
        "some $a in $o/line, $b in $o/line satisfies $a/@qty * 3 = $b/@qty",
        "$o/line ! (position() * last())",
        "$o/line[position() > 1]/@sku",
        "$o/line[last() - 1]/@sku",
        "head($o//n)",
        "let $l := $o/line return count($l) + sum($l/@qty)",
        "count(distinct-values($o/line/@sku))",
        "($o/line[2]/@qty, 0)[1] * $o/../rate",
        "$o/@id div max(/shop/order/@id)",
        "$o/following-sibling::order[1]/@channel",
        "$o/@id - $o/preceding-sibling::order[1]/@id",
        "count($o/preceding-sibling::order)",
        "/shop/order[line/@sku = $o/line/@sku]/@id",
        "$o/line/@sku = $o/following-sibling::order/line/@sku",
    ],
)
def test_loops_positions_relatives_and_lookups_take_the_fastest_way(expression):
    with general_route():
        expected = answer(spec_of(expression))
    with tiny_pieces():
        assert_fastest(spec_of(expression), expected)


@pytest.mark.parametrize(
    ("slow", "reason", "advised"),
    [
        ("count($o/tags | $o/*/n)", "combines", "count($o/tags) + count($o/*/n)"),
        ("$o/element()/@sku", "selects by", "$o/*/@sku"),
        ("count(reverse($o/line))", "works on nodes", "count($o/line)"),
        ("($o/line[position() < 3]/n)[1 + 0]", "needs a position", "$o/line[position() < 3]/n"),
        ("$o/line/(if (@gift) then . else ())/@sku", "has a step that computes", "$o/line[@gift]/@sku"),
        ("for $s in distinct-values($o/line/@sku) return $o/line[@sku = $s]/@qty", "loops over", "$o/line/@qty"),
        ("$o/line[@qty > 0]/../@id", "may reach nodes twice", "$o[line/@qty > 0]/@id"),
    ],
)
def test_each_reason_for_elementpath_is_true_and_can_be_avoided(slow, reason, advised):
    (choice,) = (choice for choice in xarframe.plan(spec_of(slow)).slow if choice.kind == "elementpath")
    assert choice.reason.startswith(reason) and choice.part in slow and choice.advice
    with fast_route(), pytest.raises(RuntimeError, match="general route"):
        answer(spec_of(slow))
    assert_fastest(spec_of(advised), answer(spec_of(slow)))


@pytest.mark.parametrize("expression", ["matches($o/@channel, 'w.b')", "$o/line[n | @gift]/@sku"])
def test_no_rewrite_is_offered_that_is_wrong_or_no_faster(expression):
    assert [choice.rewrite for choice in xarframe.plan(spec_of(expression)).slow] == [None]


@pytest.mark.parametrize("call", ["format-date($o/@day, '[Y]')", "replace($o/@a, 'x', 'y')", "$o/@a mod $o/@b"])
def test_the_part_without_a_column_form_is_one_that_the_user_wrote(call):
    (choice,) = xarframe.plan(spec_of(f"$o/tags or {call} = $o/@id")).slow
    assert choice.part == call


def test_a_slow_expression_slows_only_its_own_variables():
    spec = {
        "for": {"$o": "/shop/order", "$l": "$o/line", "$p": "/shop/product"},
        "where": "$p/@sku = $l/@sku",
        "return": {"a": "reverse($l/n)", "b": "$o/@id", "c": "$p/@a * 2", "d": "upper-case(replace($p/@a, 'x', 'y'))"},
    }
    plan = xarframe.plan(spec)
    assert {step.expression: (step.route, step.computed) for step in plan.passes[0].steps if len(step.name) == 1} == {
        "reverse($l/n)": ("elementpath", "per subtree"),
        "$o/@id": ("elementpath", "per subtree"),
        "$p/@a * 2": ("xml2arrow", "on whole columns"),
        "upper-case(replace($p/@a, 'x', 'y'))": ("xml2arrow", "per distinct value"),
    }
    assert [(choice.name, choice.part) for choice in plan.slow] == [
        ("a", "reverse($l/n)"),
        ("d", "replace($p/@a, 'x', 'y')"),
    ]


@pytest.mark.parametrize(
    ("path", "expression", "held", "is_slow"),
    [
        ("/a/b/c", "$o/d//e", ("/a/b/c", "$o"), False),
        ("/a/b/c", "$o/../@id", ("/a/b/c", "$o"), False),
        ("//c", "$o//d", ("//c", "$o"), False),
        ("/a/(b|c)/@id", "$o", ("/a/(b|c)", "$o"), False),
        ("/a", "$o/b", ("/", "$o"), False),
        ("/a/b/c", "reverse($o/../name)", ("/a/b", "f"), True),
        ("/a/b[1]/c", "$o/@id", ("/", "$o"), True),
        ("/a/b/c[last()]", "$o/@id", ("/a/b", "$o"), True),
        ("/a/b", "string-length(serialize(/a/rate))", ("/", "f"), True),
    ],
)
def test_what_is_held_in_memory_and_for_whom(path, expression, held, is_slow):
    plan = xarframe.plan(spec_of(expression, o=path))
    assert [(one.path, one.needed_by) for one in plan.passes[0].held] == [held]
    assert [choice.name for choice in plan.slow if choice.kind == "memory"] == [held[1]] * is_slow


def test_what_an_expression_reads_beyond_its_record_is_held_one_element_at_a_time():
    plan = xarframe.plan(spec_of("$o/../name || /a/p[@k = $o/@k]/@z", o="/a/b/c"))
    assert [one.path for one in plan.passes[0].held] == ["/a/p", "/a/b/c", "/a/b/name"]
    assert plan.slow == ()


def test_a_comparison_of_every_pair_is_named():
    (choice,) = xarframe.plan(spec_of("count(/shop/order[@id > number($o/@id)])")).slow
    assert (choice.kind, choice.name) == ("pairs", "f")


def test_the_joins_of_patterns_need_no_elementpath():
    assert xarframe.plan(ROOT / "specs/airforce.yaml").slow == ()


def test_a_plan_is_made_once_and_keeps_its_strategy_on_the_way_to_a_worker():
    with tiny_pieces(), patch.object(planning, "choose_routes", wraps=planning.choose_routes) as choose:
        xarframe.load(spec_of("$o/@id"), SHOP, jobs=2)
    assert choose.call_count == 1
    with general_route(), tiny_pieces():
        (plan,) = planning.plans_of(compile_query(load_spec(spec_of("$o/@id")))).values()
    arrived = pickle.loads(pickle.dumps(plan))
    assert arrived == plan and arrived.strategy.sizes.piece == 1
    assert not arrived.routes.is_fast(arrived.variables[0])


@pytest.mark.parametrize("spec", sorted(ROOT.glob("specs/*.yaml")), ids=lambda spec: spec.stem)
def test_no_spec_of_the_project_needs_elementpath_to_select(spec):
    plan = xarframe.plan(spec)
    assert {step.route for one in plan.passes for step in one.steps} == {
        "XSLT" if "subtrees" in spec.stem else "xml2arrow"
    }


def test_the_command_needs_no_documents(write, cli):
    write("s.yaml", "source: absent.xml\nfor: {$o: /shop/order}\nreturn:\n  first: exists($o/a | $o/b/c)\n")
    status, out, errors = cli("plan", "s.yaml")
    assert (status, errors) == (0, "")
    assert "s.yaml:4:10: first has elementpath read all of $o" in out
    assert "Write:      (exists($o/a) or exists($o/b/c))" in out
    data = json.loads(cli("plan", "s.yaml", "--format", "json")[1])
    assert data == xarframe.plan("s.yaml").to_dict()
    assert data["slow"][0]["rewrite"]["old"] == "exists($o/a | $o/b/c)"


def test_a_bad_spec_is_an_error_with_its_place(write, cli):
    status, out, errors = cli("plan", write("s.yaml", "for: {$o: /shop/order}\nreturn: {f: $p/x}\n"))
    assert (status, out) == (2, "")
    assert "s.yaml:2:13: unknown variable $p" in errors
