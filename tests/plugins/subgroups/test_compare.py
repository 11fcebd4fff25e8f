"""`compare`: planted changes are named, and two halves of one corpus give nothing."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from lxml import etree

import xarframe
from subgroup_worlds import noise_world
from xarframe.plugin import Run
from xarframe.plugin.exporting import load_spec
from xarframe.plugin.nodes import NodeReader
from xarframe_subgroups.compare.paths import read_paths

SPEC = {
    "for": {"$o": "/shop/order"},
    "return": {"channel": "$o/@channel", "pay": "$o/pay", "total": {"value": "$o/total", "bins": 3}},
}


def shop(seed, change=lambda order, draw: None, size=300):
    draw, root = random.Random(seed), etree.Element("shop")
    for number in range(size):
        channel = draw.choice(["web", "store", "phone"])
        order = etree.SubElement(root, "order", id=str(seed * size + number), channel=channel)
        texts = {"pay": "card" if channel == "web" else draw.choice(["cash", "bill"]), "secret": f"ab-{draw.random()}"}
        texts["total"] = f"{draw.lognormvariate(3, 0.5):.2f}"
        for name, text in texts.items():
            etree.SubElement(order, name).text = text
        for key, choices in (("gift", "yn"), ("size", "sml")):
            etree.SubElement(order, "tag", k=key, v=draw.choice(choices))
        for _ in range(draw.randint(1, 3)):
            etree.SubElement(
                order,
                "line",
                unit=draw.choice(["kg", "box"]),
                qty=str(draw.randint(1, 20)),
                sku=f"s{draw.randrange(9)}",
            )
        change(order, draw)
    return etree.tostring(root)


def in_cents_by_phone(order, _):
    if order.get("channel") == "phone":
        order.find("total").text = str(round(float(order.findtext("total")) * 100))


def coupons_on_the_web(order, draw):
    if order.get("channel") == "web" and draw.random() < 0.5:
        etree.SubElement(etree.SubElement(order, "coupon"), "code").text = "X"


def pay_at_random(order, draw):
    order.find("pay").text = draw.choice(["card", "cash", "bill"])


def renamed(order, _):
    order.find("secret").tag = "token"


def larger_boxes(order, _):
    for line in order.iterfind("line[@unit='box']"):
        line.set("qty", str(int(line.get("qty")) + 15))


def set_text(name, text, share):
    return lambda order, draw: setattr(order.find(name), "text", text(draw)) if draw.random() < share else None


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda *_: None, []),
        (in_cents_by_phone, [("number", "total", "@channel=phone")]),
        (coupons_on_the_web, [("came", "coupon", {"@channel=web", "pay=card"})]),
        (renamed, [("came", "token", None), ("went", "secret", None)]),
        (larger_boxes, [("number", "line/@qty", "@unit=box")]),
        (set_text("total", lambda _: "N/A", 0.15), [("value", "total", None)]),
        (set_text("total", lambda _: None, 0.15), [("value", "total", None)]),
        (set_text("secret", lambda draw: f"{draw.random()}/x", 0.3), [("value", "secret", None)]),
        (lambda order, _: order.find("tag").set("v", "y"), [("value", 'tag[@k="gift"]/@v', None)]),
        (lambda order, _: setattr(order, "tag", "sale"), [("came", "/shop/sale", None), ("went", "/shop/order", None)]),
    ],
)
def test_a_planted_change_is_named_with_its_subgroup_and_nothing_else(change, expected):
    rows = sorted(xarframe.compare(shop(0), shop(1, change)).changes.to_pylist(), key=lambda row: row["kind"])
    assert [(row["kind"], row["field"].removeprefix("/shop/order/")) for row in rows] == [row[:2] for row in expected]
    for row, (_, _, subgroup) in zip(rows, expected, strict=True):
        assert row["subgroup"] in (subgroup if isinstance(subgroup, set) else {subgroup})
        assert row["field"] in row["description"] and row["p_value"] < 0.001


@pytest.mark.parametrize("spec", [None, SPEC, SPEC | {"mine": {"apriori": {"min_confidence": 1}}}])
def test_a_rule_decays_although_no_share_moves(spec):
    (row,) = xarframe.compare(shop(0), shop(1, pay_at_random), spec).changes.to_pylist()
    assert (row["kind"], row["old"]) == ("rule", 1) and 0.2 < row["new"] < 0.45
    assert all(words in row["description"] for words in ("channel=web", "pay=card", "decayed"))


@pytest.mark.slow
def test_the_rules_of_the_specs_miner_are_compared_too():
    def log(seed, share):
        draw = random.Random(seed)
        steps = ("ba" if draw.random() < share else "ab" for _ in range(300))
        return ("<log>" + "".join(f"<case><e>{one}</e><e>{two}</e></case>" for one, two in steps) + "</log>").encode()

    spec = {"for": {"$c": "/log/case", "$e": "$c/e"}, "return": {"e": "$e"}}
    spec["mine"] = {"sequences": {"templates": ["response"], "min_support": 0.5, "min_confidence": 1}}
    (row,) = xarframe.compare(log(0, 0), log(1, 0.4), spec).changes.to_pylist()
    assert (row["kind"], row["old"]) == ("rule", 1) and 0.5 < row["new"] < 0.7
    assert not len(xarframe.compare(log(0, 0), log(1, 0.01), spec))


def test_a_spec_keeps_other_values_out_and_still_sees_paths():
    def change(order, draw):
        for part in (in_cents_by_phone, coupons_on_the_web, set_text("secret", lambda _: "hunter2", 1)):
            part(order, draw)

    comparison = xarframe.compare(shop(0), shop(1, change), SPEC)
    assert comparison.changes.sort_by("kind").select(["field", "subgroup"]).to_pylist() == [
        {"field": "/shop/order/coupon", "subgroup": None},
        {"field": "total", "subgroup": "channel=phone"},
    ]


def test_the_figures_are_those_of_the_documents():
    sides = shop(0), shop(1, in_cents_by_phone)
    (row,) = xarframe.compare(*sides).changes.to_pylist()
    totals = [np.array(etree.fromstring(side).xpath("//total/text()"), float) for side in sides]
    assert [row["old"], row["new"]] == pytest.approx([side.mean() for side in totals])
    assert "median from {:.2f} to {:.2f}".format(*map(np.median, totals)) in row["description"]


def test_rare_paths_serial_numbers_and_prefixes_are_no_changes():
    old = shop(0).replace(b"<shop>", b'<shop xmlns="urn:s"><once/>')
    new = shop(1).replace(b"<", b"<p:").replace(b"<p:/", b"</p:").replace(b"<p:shop>", b'<p:shop xmlns:p="urn:s">')
    comparison = xarframe.compare(old, new)
    assert not len(comparison) and comparison.rare_paths == {"old": ["/shop/once"], "new": []}
    assert "too rare to tell from chance: /shop/once" in str(comparison)
    assert comparison.notes == ("left out the dates and serial numbers that only move on: /shop/order/@id",)


@pytest.mark.slow
def test_a_few_files_a_side_that_agree_show_a_change():
    old, new = [shop(seed, size=100) for seed in range(3)], [shop(n, in_cents_by_phone, 100) for n in range(3, 6)]
    assert xarframe.compare(old, new).changes["subgroup"].to_pylist() == ["@channel=phone"]


@pytest.mark.slow
def test_one_batch_is_compared_with_many_earlier_ones():
    old, new = [shop(seed, size=25) for seed in range(45)], shop(50, in_cents_by_phone, 200)
    assert xarframe.compare(old, new).changes["subgroup"].to_pylist() == ["@channel=phone"]


@pytest.mark.parametrize("others", [4, 15])
def test_what_two_large_documents_among_small_ones_do_is_no_change(others):
    def side(unit):
        return [b'<i><l u="a" n="1"/></i>'] * others + [b"<i>" + b'<l u="%s" n="2"/>' % unit * 60 + b"</i>"]

    assert not len(xarframe.compare(side(b"kg"), side(b"box")))


@pytest.mark.slow
def test_the_command(cli, write):
    write("old.xml", shop(0).decode())
    write("new.xml", shop(1, renamed).decode())
    status, out, _ = cli("compare", "old.xml", "new.xml", "--format", "json")
    assert status == 0 and {change["kind"] for change in json.loads(out)["changes"]} == {"came", "went"}
    assert cli("compare", "old.xml", "new.xml", "-o", "c.json")[0] == 0 and Path("c.json").read_text() == out
    assert cli("compare", "old.xml", "old.xml")[:2] == (0, "No change beyond chance.\n")
    assert cli("compare", "old.xml", "new.xml", "-o", "old.xml")[0] == 2
    status, _, error = cli("compare", "old.xml", write("bad.xml", "<shop>\n<order></shop>"))
    assert status == 2 and "bad.xml:2" in error


def test_a_plain_list_and_a_side_with_no_records():
    old, new = (b"<a>" + b"<r>%s</r>" % value * 50 + b"</a>" for value in (b"x", b"y"))
    assert xarframe.compare(old, new).changes["field"].to_pylist() == ["/a/r/text()"]
    assert xarframe.compare(old, b"<a/>").changes["kind"].to_pylist() == ["went"]
    with pytest.raises(xarframe.InputError, match="no record of the new side"):
        xarframe.compare(old, new, {"for": {"$r": "/a/r"}, "where": "$r = 'x'", "return": {"r": "$r"}})


@pytest.mark.parametrize("new", ["<a/>", "<b>1</b>", "<a><c/><c/></a>", '<a x=""><c>1</c><c>x</c></a>'])
def test_tiny_documents_change_nothing(new):
    assert not len(xarframe.compare(b"<a><c k='1'>2</c><c k='2'>3</c></a>", new.encode()))


@pytest.mark.slow
def test_paths_keep_their_parents_across_the_cuts_of_a_large_document(write):
    orders = shop(0, size=8000).decode().removeprefix("<shop>").removesuffix("</shop>")
    source = write("d.xml", f'<all v="1"><day n="1">{orders}</day><day n="2">{orders * 7}</day></all>')
    readers = [NodeReader(source, load_spec({}), Run()) for _ in range(2)]
    assert len(readers[0].map(lambda _: None)) > 1
    paths = {path.text: path for path in read_paths(*readers, with_values=True).descendants()}
    assert [len(paths[text]) for text in ("/all", "/all/@v", "/all/day", "/all/day/@n")] == [2, 2, 4, 4]
    assert Counter(paths["/all/day/order/pay"].owners(paths["/all/day"]).tolist()) == {
        0: 8000,
        1: 56000,
        2: 8000,
        3: 56000,
    }
    lines = [len(order.findall("line")) for order in etree.parse(source).iterfind("day/order")]
    assert np.bincount(paths["/all/day/order/line"].parents).tolist() == 2 * lines


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "files", "has_spec"),
    [
        ("skewed", 1, False),
        ("rare by parent", 1, False),
        ("normal by parent", 4, False),
        ("skewed by partner", 1, True),
        ("normal by parent", 1, True),
    ],
)
def test_two_samples_of_one_world_differ_in_at_most_one_run_in_twenty(kind, files, has_spec):
    alarms = 0
    for run in range(60):
        specs, documents = zip(*(noise_world(kind, 10 * run + n, 600 // files) for n in range(2 * files)), strict=True)
        alarms += len(xarframe.compare(documents[:files], documents[files:], specs[0] if has_spec else None)) > 0
    print(kind, files, has_spec, alarms)
    assert alarms <= 3
