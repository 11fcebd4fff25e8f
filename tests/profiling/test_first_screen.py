"""What `mine` says to someone who gives it documents and nothing else."""

import random
import re
import shlex

import pytest

import xarframe
from routes import pieces_of
from xarframe.profiling.census import survey
from xarframe.writers.display.grid import GridColumn, grid_lines


@pytest.fixture
def document(write):
    def make(record, size=400):
        g = random.Random(1)
        return write("d.xml", "<d>" + "".join(record(g, n) for n in range(size)) + "</d>")

    return make


def findings(out):
    return [line for line in out.splitlines() if line.startswith("- ")]


def test_a_finding_is_a_sentence_with_its_counts(document, cli):
    document(lambda g, n: f'<r town="{"Bern" if n < 100 else "New York"}" sum="{7 * n + 420 * (n % 2)}"/>')
    out = cli("mine", "d.xml").out
    assert out.startswith("A record is an element at /d/r. Mined 400 records.")
    edge = xarframe.mine("d.xml").spec["return"]["sum"]["bins"][0]
    low = [n for n in range(400) if 7 * n + 420 * (n % 2) < float(edge)]
    both = sum(n < 100 for n in low)
    assert re.match(rf"- Of the (100|{len(low)}) records with .*, (all )?{both} .*have", findings(out)[0])
    assert f"sum below {edge}" in findings(out)[0] and "town=Bern" in findings(out)[0]
    assert "confidence" in cli("mine", "d.xml", "--rows", "5").out


def test_fields_that_are_only_written_together_are_no_finding(document, cli):
    def record(g, n):
        town = g.choice("uv")
        extra = f'a="{g.choice("xy")}" b="{g.choice("pq")}"' * (n % 3 == 0)
        return f'<r town="{town}" topic="{town if g.random() < 0.6 else g.choice("uv")}t" {extra}/>'

    document(record, 900)
    assert "a=x" in cli("mine", "d.xml", "--rows", "50").out
    found = findings(cli("mine", "d.xml").out)
    assert found and all("town=" in line and "topic=" in line and " a=" not in line for line in found)


def test_every_next_command_runs_and_miners_offer_themselves(document, cli):
    def case(g, n):
        steps = ["open", *g.choice([["test", "fix"], ["ask", "wait"]]), "close"]
        events = "".join(f'<e do="{do}" by="{g.choice([do[0], do[0], "z"])}"/>' for do in steps)
        return f'<c size="{"sl"[n > 100]}" cost="{n + g.randrange(80)}">{events}</c>'

    document(case, 200)
    commands = [
        shlex.split(line, comments=True)[1:] for line in cli("mine", "d.xml").out.splitlines() if "  # " in line
    ]
    assert {words[words.index("--miner") + 1] for words in commands if "--miner" in words} == {"sequences", "subgroups"}
    assert [cli(*words).status for words in commands] == [0] * 5


def test_all_depths_of_a_recursion_are_records(document):
    def items(g):
        return "".join(f'<i kind="{kind}" unit="{g.choice([kind, kind, "z"])}s"/>' for kind in g.choices("ab", k=20))

    document(lambda g, n: f"<s>{items(g)}<s>{items(g)}<s>{items(g)}</s></s></s>", 3)
    assert xarframe.mine("d.xml").records == 180


def test_a_row_that_skips_a_cell_moves_no_value(document):
    def row(g, n):
        cells = [g.choice(values) for values in ("abc", "klm", "xyz")]
        return "<r>" + "".join(f"<c>{cell}</c>" for cell in cells[n == 70 :]) + "</r>"

    document(row)
    items = {item for row in xarframe.load(xarframe.profile("d.xml").spec).transactions() for item in row}
    assert {item for item in items if item.startswith("c1")} == {"c1=a", "c1=b", "c1=c"}


def test_an_element_is_read_whole_or_in_parts(document):
    document(lambda g, n: f"<r><p>{'const ' * (n % 4 == 0)}<t>{g.choice('ab')}</t> <n>{g.choice('xy')}</n></p></r>")
    assert [*xarframe.profile("d.xml").spec["return"].values()] == ["$r/p/t", "$r/p/n"]


def test_inner_elements_are_tried_where_the_outer_yield_nothing(document):
    def part(g):
        return f'<o kind="{(kind := g.choice("ab"))}" cut="{g.choice([kind, kind, "z"])}s"/>'

    document(lambda g, n: f'<r by="{g.choice("uv")}">{"".join(part(g) for _ in range(12))}</r>', 100)
    assert any({"kind=a", "cut=as"} <= {*rule["antecedent"], *rule["consequent"]} for rule in _rules("d.xml"))


def _rules(source):
    return xarframe.mine(source).rules.to_pylist()


def test_a_large_document_is_drafted_from_a_sample_and_mined_whole(document, monkeypatch):
    def record(g, n):
        size = g.randrange(100)
        return f'<r big="{size > g.randrange(100)}"><sum>{"unknown" if n == 2500 else size}</sum></r>'

    document(record, 3000)
    monkeypatch.setattr(survey, "SAMPLED_ABOVE_BYTES", 0)
    with pieces_of(1000):
        result = xarframe.mine("d.xml")
    assert result.records == 3000 and len(result.rules)
    assert any("from a sample" in note for note in result.notes)


def test_names_break_after_punctuation_and_never_within_a_word():
    cells = ["MedlineJournalInformationType.Country=Liechtenstein"]
    lines = [*grid_lines([GridColumn("if", cells, False), GridColumn("then", cells, False)], 40)]
    assert {*" ".join(lines[2:]).split()} == {"MedlineJournalInformationType.", "Country=Liechtenstein"}


def test_the_parts_of_a_name_are_one_value(document):
    words = [a + b + c for a in "BDKLMN" for b in "aeiou" for c in "lmnrst"]

    def paper(g, n):
        people = [*g.sample(range(2, 180), 2), *[0, 1] * (n % 5 == 0)]
        return "<r>" + "".join(f"<by><a>{words[who]}</a><b>{words[-who]}son</b></by>" for who in people) + "</r>"

    document(paper)
    first = _rules("d.xml")[0]
    assert {*first["antecedent"], *first["consequent"]} == {"by=Bal Balson", "by=Bam Nutson"}


def test_a_reference_with_a_prefix_is_joined(write):
    g = random.Random(1)
    people = "".join(f'<p id="p{n}" sex="{"fm"[n % 2]}"/>' for n in range(40))
    talks = (f'<t who="#p{n}" mood="{g.choice(["ab"[n % 2]] * 3 + ["c"])}"/>' for n in g.choices(range(40), k=400))
    rules = _rules(write("d.xml", f"<d>{people}{''.join(talks)}</d>"))
    assert any({*rule["antecedent"], *rule["consequent"]} == {"p.sex=f", "mood=a"} for rule in rules)
