"""Deep documents, and paths that reach the same nodes again and again."""

from contextlib import nullcontext

import pytest

import xarframe
from routes import general_route, tiny_pieces, values
from xarframe import LimitError, Limits

DEEPEST = 2048
NESTED = "<r>" + ("<o>" * 400 + "text " * 2000 + "</o>" * 400) * 2 + "</r>"
FLAT = f"<r><t>{'text ' * 2000}</t>" + "".join(f'<o k="{number}"/>' for number in range(800)) + "</r>"


@pytest.mark.parametrize("route", [nullcontext, general_route])
@pytest.mark.parametrize(
    ("document", "expression"),
    [
        *((NESTED, own) for own in ("$o", "$o//o", "$o//text()", "$o/ancestor::o ! name()")),
        *((FLAT, own) for own in ("$o/following-sibling::o/@k", "$o/../t", "/r/o/@k", "concat(/r/t, $o/@k)")),
    ],
    ids=lambda own: own[:30],
)
def test_what_outgrows_the_memory_is_refused(write, route, document, expression):
    spec = {"source": write("d.xml", document), "for": {"$o": "//o"}, "return": {"f": expression}}
    with route(), pytest.raises(LimitError, match=r"d\.xml: what the query has selected"):
        xarframe.load(spec, limits=Limits(memory=2_000_000), skip_bad_files=True)


def test_a_stylesheet_stops_as_soon_as_it_passes_the_limit(write):
    spec = {"source": write("d.xml", NESTED), "for": {"$o": "//o"}, "return": {"f": "count($o//o)"}}
    with pytest.raises(LimitError, match="would take 2 MB"):
        xarframe.load(spec, limits=Limits(memory=2_000_000))
    assert len(xarframe.load(spec, limits=Limits(memory=30_000_000))) == 800


@pytest.mark.parametrize("expression", ["$o/following-sibling::o[1]/@k", "$o/../@k", "count(/r/o)", "$o//*"])
def test_what_stays_small_is_not_refused(write, expression):
    spec = {"source": write("d.xml", FLAT), "for": {"$o": "//o"}, "return": {"f": expression}}
    assert len(xarframe.load(spec, limits=Limits(memory=2_000_000))) == 800


@pytest.mark.parametrize("route", [nullcontext, general_route, tiny_pieces])
@pytest.mark.parametrize("texts", [("", ""), ("x", ""), ("x", "x")])
def test_a_value_may_be_as_deep_as_a_document(write, route, texts):
    pairs = (DEEPEST - 2) // 2
    source = write(
        "d.xml", "<r>" + "<a>{}<b>{}".format(*texts) * pairs + "<c>y</c><c>z</c>" + "</b></a>" * pairs + "</r>"
    )
    with route():
        assert values(source, "/r/a", "$r") == [["".join(texts) * pairs + ("yz" if texts[1] else "y z")]]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("$r//c/path()", "/Q{}r[1]" + "/Q{}a[1]" * (DEEPEST - 2) + "/Q{}c[1]"),
        ("$r//c/base-uri()", "top/below/"),
        ("$r//c << $r, $r//c >> $r", "false true"),
        ("deep-equal($r, $r), deep-equal($r/a, $r/a/a)", "true false"),
    ],
    ids=["path", "base-uri", "order", "deep-equal"],
)
def test_functions_reach_the_deepest_nodes(write, expression, expected):
    levels = DEEPEST - 2
    source = write(
        "d.xml", '<r xml:base="top/">' + "<a>" * levels + '<c xml:base="below/"/>' + "</a>" * levels + "</r>"
    )
    assert values(source, "/r", f"string-join(({expression}), ' ')") == [[expected]]
