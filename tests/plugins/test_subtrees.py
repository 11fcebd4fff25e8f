import random
from collections import defaultdict
from contextlib import nullcontext
from fractions import Fraction
from itertools import chain, combinations
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import subtree_worlds as worlds
import xarframe
from routes import fast_route, general_route, tiny_pieces
from xarframe.errors import InputError, LimitError, SpecError
from xarframe.reading.tasks import Worker
from xarframe_subtrees import thresholds

SHOP = Path(__file__).parents[2] / "specs" / "shop-subtrees.yaml"
ROUTES = pytest.mark.parametrize("route", [fast_route, general_route, tiny_pieces])


def spec(source, path="/d/r", **keys):
    return {"source": source, "for": {"$r": path}, "mine": {"subtrees": {}}, **keys}


def trees(result):
    found = {tuple(row["items"]): row["count"] for row in result.itemsets.to_pylist()}
    assert len(found) == len(result.itemsets)
    return found


def items(result):
    return {item for tree in trees(result) for item in tree}


def predicates(tree):
    return "".join(f"[{item}]" for item in tree)


def assert_a_spec_counts_alike(result, source, **keys):
    found = trees(result)
    fields = {f"t{number}": f"$r{predicates(tree)} ! 'yes'" for number, tree in enumerate(found)}
    dataset = xarframe.load(spec(source, **{"return": fields}, **keys))
    counts = dict(zip(dataset.items.labels.to_pylist(), dataset.baskets.frequencies().tolist(), strict=True))
    assert {tree: counts.get(f"t{number}=yes") for number, tree in enumerate(found)} == found


def baskets(rows):
    return "<d>" + "".join("<r>" + "".join(f"<i>{item}</i>" for item in row) + "</r>" for row in rows) + "</d>"


@given(worlds.documents, st.integers(1, 3), st.integers(1, 5), st.booleans(), st.sampled_from([0, Fraction(3, 5)]))
def test_trees_and_rules_are_those_of_brute_force(write, document, min_count, max_nodes, values, confidence):
    options = {"min_count": min_count, "max_nodes": max_nodes, "values": values, "min_confidence": confidence}
    result = xarframe.mine(spec(write("d.xml", document)), **options)
    records = list(etree.fromstring(document))
    closed = worlds.closed_trees(records, min_count, max_nodes, values)
    assert trees(result) == {worlds.texts(tree): count for tree, count in closed.items()}
    assert sorted(result.itemsets["nodes"].to_pylist()) == sorted(map(worlds.size, closed))
    counts = ("count", "antecedent_count", "consequent_count")
    rules = [(tuple(r["antecedent"]), tuple(r["consequent"]), *map(r.get, counts)) for r in result.rules.to_pylist()]
    assert sorted(rules) == sorted(worlds.rules(records, closed, confidence))


@given(worlds.documents)
def test_counts_are_those_of_lxmls_xpath(write, document):
    # lxml joins the texts of children without a space, so only a leaf's value means the same to it.
    document = document.replace(">x<", ">x.<").replace("</a></", "</a>-</").replace("</b></", "</b>-</")
    root = etree.fromstring(document)
    for tree, count in trees(xarframe.mine(spec(write("d.xml", document)), min_count=2)).items():
        assert len(root.xpath(f"r{predicates(tree)}")) == count, tree


def test_the_shops_counts_are_those_of_lxmls_xpath():
    root, found = etree.parse(SHOP.parents[1] / "examples" / "shop.xml"), trees(xarframe.mine(SHOP))
    assert any('line[@qty="1"][@sku="M1"]' in tree for tree in found)
    assert {tree: len(root.xpath(f"order{predicates(tree)}")) for tree in found} == found


def test_many_rare_values_are_paired_without_trying_every_pair(write):
    generator = random.Random(5)
    rows = [[*generator.sample(range(1500), 4), "a" if row % 2 else "b"] for row in range(1500)]
    holders = defaultdict(set)
    for number, row in enumerate(rows):
        for tree in chain(combinations(row, 1), combinations(row, 2)):
            holders[tuple(sorted(f'i="{item}"' for item in tree))].add(number)
    absorbed = {(item,) for tree in holders if tree[1:] for item in tree if holders[item,] == holders[tree]}
    expected = {tree: len(own) for tree, own in holders.items() if len(own) >= 2 and tree not in absorbed}
    # This limit allows fewer tries than there are pairs.
    result = xarframe.mine(spec(write("d.xml", baskets(rows))), min_count=2, max_nodes=2, max_trees=3300)
    assert trees(result) == expected


VALUES = """<d xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<r><t>a  b</t><q>say "hi"</q><e k=""/></r>
<r><t>a <i>b</i></t><q>it's</q><e k=" "> </e></r>
<r><t> <i>a</i><i>b</i> </t><q>"it's" $r</q><e xsi:nil="true">gone</e></r>
<r><t>a<!-- c --> <![CDATA[b]]></t><q k="e&#769;&#10; x">e&#769;</q><div>|!~ &lt;{</div></r>
<r><t><i>only</i><i>children</i></t><q k=" &#233; x">&#233;</q><text>007</text><if>(: 1 :)</if></r>
<r>own text</r><r/></d>"""


@ROUTES
def test_values_mean_what_they_mean_in_a_spec(write, route):
    with route():
        result = xarframe.mine(spec(write("d.xml", VALUES)), min_count=1, max_nodes=2)
        singles = trees(xarframe.mine(spec("d.xml"), min_count=1, max_nodes=1))
    assert_a_spec_counts_alike(result, "d.xml")
    assert {"q='say \"hi\"'", 'q="it\'s"', 'div="|!~ <{"', 'text="007"', 'q[@k="é x"]'} <= items(result)
    assert (singles['t="a b"',], singles['q="é"',], singles["e",]) == (4, 2, 3)
    assert not [item for item in items(result) if "gone" in item or "only children" in item or '""]' in item]


def test_lxml_reads_a_value_with_both_quotes(write):
    document = baskets([["\"it's\" '"], ["a"]])
    (tree,) = (tree for tree in trees(xarframe.mine(spec(write("d.xml", document)), min_count=1)) if "'" in tree[0])
    assert len(etree.fromstring(document).xpath(f"r{predicates(tree)}")) == 1


SPELLINGS = [
    '<d xmlns="urn:d"><r xml:lang="en"><a>1</a></r><r/></d>',
    '<d xmlns="urn:d" xmlns:p="urn:p"><r p:k="1" k="2"><p:a>1</p:a></r><r><a xmlns="urn:p">1</a></r></d>',
    '<p:d xmlns:p="urn:d"><p:r><p:a>1</p:a></p:r><p:r p:k="1"><a>2</a></p:r></p:d>',
    '<d xmlns:q="urn:p"><r q:k="1"><q:a>1</q:a></r><r><p:a xmlns:p="urn:x!y">2</p:a></r><r><a>1</a></r></d>',
    '<d><r xmlns:p="urn:p" xmlns:s="urn:p" s:k="1"><s:a><s:b/></s:a></r></d>',
]


@ROUTES
@pytest.mark.parametrize("namespaces", [{}, {"p": "urn:p"}, {"z": "urn:p", "p": "urn:d"}])
def test_names_mean_what_they_mean_in_a_spec(write, route, namespaces):
    sources = [write(f"{number}.xml", document) for number, document in enumerate(SPELLINGS)]
    with route():
        result = xarframe.mine(spec(sources, namespaces=namespaces), min_count=1, max_nodes=2)
    assert_a_spec_counts_alike(result, sources, namespaces=namespaces)
    assert {'a="1"', '@xml:lang="en"', f'{"z" if "z" in namespaces else "p"}:a="1"'} <= items(result)


def test_what_every_node_of_a_path_has_is_left_out(write):
    same = "".join(f'<f{n} unit="m">1</f{n}>' for n in range(60))
    records = "".join(f"<r>{same}<line>{same}<sku>{n % 2}</sku></line></r>" for n in range(10))
    result = xarframe.mine(spec(write("d.xml", f"<d>{records}</d>")), min_count=1, max_trees=10)
    assert trees(result) == {('line[sku="0"]',): 5, ('line[sku="1"]',): 5}


def test_where_and_joins_choose_the_records(write):
    write("d.xml", '<d><r k="1"><a/></r><r k="2"><b/></r><r k="1"><b/></r><r k="3"><a/></r><p k="1"/><p k="3"/></d>')
    joined = spec("d.xml", where=["$r/@k = $p/@k", "$p"]) | {"for": {"$r": "/d/r", "$p": "/d/p"}}
    for result in (xarframe.mine(joined, min_count=2), xarframe.load(joined).mine(min_count=2)):
        assert (result.records, trees(result)) == (3, {("a",): 2, ('@k="1"',): 2})


def test_a_group_has_the_branches_of_all_its_subtrees(write):
    write("d.xml", '<d><r g="1"><a/></r><r g="2"><b/></r><r><a/></r><r g="1"><b/></r><r g="2"><a/></r><r g="3"/></d>')
    result = xarframe.mine(spec("d.xml", **{"group by": "$r/@g"}), min_count=2)
    assert (result.records, trees(result)) == (3, {("a", "b"): 2})


@pytest.mark.parametrize("route", [nullcontext, general_route])
def test_records_may_lie_inside_one_another(write, route):
    with route():
        result = xarframe.mine(spec(write("d.xml", "<d><r><r><a/></r></r><r><a/></r></d>"), "//r"), min_count=1)
    assert trees(result) == {("a",): 2, ("r",): 1}


def test_every_way_of_reading_gives_one_result():
    expected = xarframe.mine(SHOP, jobs=1)
    with tiny_pieces():
        others = [xarframe.mine(SHOP, jobs=3), xarframe.load(SHOP).mine("subtrees", jobs=2)]
    for other in others:
        assert other.itemsets.equals(expected.itemsets) and other.rules.equals(expected.rules)


@pytest.mark.parametrize("declarations", ["", ' xmlns="urn:d"', ' xmlns:p="urn:p"'])
def test_each_of_many_small_files_may_be_a_record(write, declarations):
    for number in range(30):
        write(f"files/{number}.xml", f'<r{declarations} k="{number % 3}"><a>{number % 2}</a></r>')
    found = trees(xarframe.mine(spec("files", "/r"), min_count=6))
    assert found == {(f'@k="{k}"',): 10 for k in range(3)} | {(f'a="{a}"',): 15 for a in range(2)}


def test_documents_are_read_once_and_then_come_from_the_cache(tmp_path):
    with patch.object(Worker, "_read", autospec=True, side_effect=Worker._read) as read:
        first, second = (xarframe.mine(SHOP, cache=tmp_path) for _ in range(2))
    assert read.call_count == 1
    assert second.rules.equals(first.rules)


def test_a_loaded_dataset_leaves_out_skipped_files_and_notices_changed_ones(write):
    sources = [write("bad.xml", "<d><r>"), write("d.xml", baskets(["ab", "a", "c"]))]
    first, second = (xarframe.load(spec(sources), skip_bad_files=True) for _ in range(2))
    assert trees(first.mine(min_count=2)) == {('i="a"',): 2}
    write("d.xml", baskets(["a"]))
    with pytest.raises(InputError, match=r"d\.xml.*has changed"):
        second.mine()


@pytest.mark.parametrize("limit", ["_ENOUGH_TREES", "_MOST_TREES"])
def test_a_chosen_threshold_is_named_and_gives_its_complete_result(write, monkeypatch, limit):
    monkeypatch.setattr(thresholds, limit, 40)
    generator = random.Random(1)
    dataset = xarframe.load(spec(write("d.xml", baskets(generator.sample(range(12), 5) for _ in range(200)))))
    result = dataset.mine()
    min_count = int(result.notes[0].split("min_count is ")[1].split()[0])
    assert min_count > 10 and len(result.itemsets) > 12
    assert result.itemsets.equals(dataset.mine(min_count=min_count).itemsets)


def test_support_is_compared_exactly(write):
    dataset = xarframe.load(spec(write("d.xml", baskets(["a"] * 7 + ["b"] * 6 + ["c"] * 87))))
    assert items(dataset.mine(min_support=0.07)) == {'i="a"', 'i="c"'}


@pytest.mark.parametrize("options", [{"min_count": 2}, {}])
def test_an_explosion_stops_with_advice(write, options):
    rows = [[item for item in range(40) if item != row] for row in range(40)]
    rows = rows if options else [range(40), range(40), []]
    with pytest.raises(LimitError, match="too many trees") as error:
        xarframe.mine(spec(write("d.xml", baskets(rows))), max_trees=500, **options)
    assert "max_nodes" in error.value.hint


@pytest.mark.parametrize(
    ("document", "path", "why"),
    [
        ("<d><r>a</r><r>b</r></d>", "/d/r", "no attributes or children"),
        ('<d><r k="1"/><r k="2"/></d>', "/d/r/@k", "no attributes or children"),
        ('<d><r k="1"/><r k="2"/></d>', "/d", "only one record"),
        ('<d><r k="1"/><r k="1"/></d>', "/d/r", "apart from what all of them have"),
        ('<d><r k="1"/><r k="1"/><r/></d>', "/d/r", "has 1 tree"),
    ],
)
def test_an_empty_result_says_why(write, document, path, why):
    assert why in xarframe.mine(spec(write("d.xml", document), path)).notes[-1]


def test_no_records_left_is_an_empty_result(write):
    empty = spec(write("d.xml", baskets("ab")), where=["$r/i = 'z'"])
    assert "no records" in xarframe.mine(empty).notes[-1]


def test_records_must_come_from_documents():
    with pytest.raises(SpecError, match="no subtrees"):
        xarframe.Dataset.from_transactions([["a"]]).mine("subtrees")
    with pytest.raises(SpecError, match="no `for`"):
        xarframe.mine(SHOP.with_name("airforce.yaml"), miner="subtrees")


def test_no_fields_number_is_taken_for_the_mark_between_nodes(write):
    document = "<d><r>" + "".join(f"<f{n}>{n}</f{n}>" for n in range(70)) + "</r></d>"
    dataset = xarframe.load(spec(write("d.xml", document), **{"return": {f"f{n}": f"$r/f{n}" for n in range(70)}}))
    assert {*next(dataset.transactions())} == {f"f{n}={n}" for n in range(70)}


def test_labels_are_expressions():
    labels = xarframe.mine(SHOP).labels.to_pylist()
    assert {(label["kind"], label["expression"] == label["label"]) for label in labels} == {("expression", True)}
