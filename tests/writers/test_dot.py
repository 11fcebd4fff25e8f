import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pydot
import pytest

import xarframe
from xarframe import Dataset

SPECS = Path(__file__).parents[2] / "specs"
ODD = ['a "b"', "c\\", "\\N \\n \\l", "<b>&amp;</b>", "x -> y; }", "Grün"]

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")


def read_graph(text):
    """The lines of each node's label, and the edges with theirs."""
    (graph,) = pydot.graph_from_dot_data(text)
    nodes = {node.get_name(): node.get_label()[1:-1].split("\\n") for node in graph.get_nodes() if node.get_label()}
    return nodes, [(edge.get_source(), edge.get_destination(), edge.get_label()) for edge in graph.get_edges()]


@pytest.mark.parametrize("spec", ["shop", "airforce"])
def test_each_rule_is_a_node_between_its_labels(write, spec):
    result = xarframe.mine(SPECS / f"{spec}.yaml")
    result.save("r.gv")
    nodes, edges = read_graph(Path("r.gv").read_text("utf-8"))
    assert sum(name.startswith("rule") for name in nodes) == len(result.rules) > 0
    for number, rule in enumerate(result.rules.to_pylist(), 1):
        name = f"rule{number}"
        assert [nodes[start][0] for start, end, _ in edges if end == name] == rule["antecedent"]
        assert [nodes[end][0] for start, end, _ in edges if start == name] == rule["consequent"]
        assert nodes[name][:3] == [f"rule {number}", f"count {rule['count']}", f"confidence {rule['confidence']:.1%}"]


def test_a_tree_is_drawn_as_a_tree(write):
    result = xarframe.mine(SPECS / "garden.yaml")
    result.save("r.dot")
    nodes, edges = read_graph(Path("r.dot").read_text("utf-8"))
    rows = result.table("nodes").to_pylist()
    assert nodes == {f"node{row['id']}": [row["prediction"], f"{row['correct']} of {row['count']}"] for row in rows}
    assert edges == [(f"node{row['parent']}", f"node{row['id']}", f'"{row["condition"]}"') for row in rows[1:]]


def test_rows_chooses_the_best_rules_and_says_so(cli):
    out = cli("mine", SPECS / "shop.yaml", "--format", "dot", "--rows", 2).out
    assert sum(name.startswith("rule") for name in read_graph(out)[0]) == 2
    assert "the best 2 are shown" in out


def test_a_joined_rule_shows_its_variables_and_their_join(cli):
    out = cli("mine", SPECS / "airforce-discovered.yaml", "--format", "dot").out
    assert "some $" in out
    assert all(lines[0].startswith("$") for name, lines in read_graph(out)[0].items() if name.startswith("label"))


def test_odd_values_never_break_out_of_their_labels(write):
    Dataset.from_transactions([ODD]).mine("apriori", min_count=1, find="closed").save("r.dot")
    nodes, edges = read_graph(Path("r.dot").read_text("utf-8"))
    assert (len(nodes), len(edges)) == (len(ODD) + 1, len(ODD))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_odd_and_long_values_as_they_stand(write):
    items = [*ODD, "line\nbreak", "ab" * 12_000]
    Dataset.from_transactions([items]).mine("apriori", min_count=1, find="closed").save("r.dot")
    drawn = subprocess.run(["dot", "-Tsvg", "r.dot"], capture_output=True, check=True)
    nodes = ElementTree.fromstring(drawn.stdout).iterfind(".//{*}g[@class='node']")
    texts = {"".join(line.text for line in node.iterfind("{*}text")) for node in nodes}
    assert texts - {""} == {item.replace("\n", "\\n") for item in items}
    assert not drawn.stderr


def test_a_miners_own_texts_and_verdicts_stand_on_the_rule(cli):
    assert "holds yes" in read_graph(cli("mine", SPECS / "airforce.yaml", "--format", "dot").out)[0]["rule1"]
    nodes, _ = read_graph(cli("mine", SPECS / "itineraries.yaml", "--format", "dot", "--rows", 1).out)
    assert "constraint sight=Castle" in nodes["rule1"]
