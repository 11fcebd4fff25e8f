"""Drafts of documents in many layouts, each with a planted rule that should come first."""

import random
from pathlib import Path

import pytest

import xarframe
from routes import pieces_of
from xarframe.profiling.census import model

TOPICS = ["art", "food", "law", "sport"]
TOWNS = ["Bern", "Lyon", "Oslo", "Rome"]


@pytest.fixture
def mined(write):
    """Mines the saved draft of some records. Each gets a generator, a town, and a topic that leans on the town."""

    def mine(record, size=300, before=""):
        g = random.Random(2)
        towns = [g.randrange(4) for _ in range(size)]
        rows = (record(g, TOWNS[own], TOPICS[own] if g.random() < 0.8 else g.choice(TOPICS)) for own in towns)
        xarframe.profile(write("d.xml", f"<d>{before}{''.join(rows)}</d>")).save("draft.yaml")
        return xarframe.mine("draft.yaml")

    return mine


def pairs(result, most=10):
    return [{*rule["antecedent"], *rule["consequent"]} for rule in result.rules[:most].to_pylist()]


def cells(*values):
    return "<row>" + "".join(f"<c><v>{value}</v></c>" for value in values) + "</row>"


def test_cells_are_named_by_the_first_row_which_is_no_record(mined):
    result = mined(lambda g, town, topic: cells(town, topic, g.randrange(99)), before=cells("Town", "Topic", "Sum"))
    assert (result.records, [*result.spec["return"]]) == (300, ["Town", "Topic", "Sum"])
    assert {"Town=Oslo", "Topic=law"} in pairs(result)


def test_cells_are_named_by_headings_beside_them(mined):
    result = mined(lambda g, town, topic: f"<r><c>{town}</c><c>{topic}</c></r>", before="<r><h>A</h><h>B</h></r>")
    assert {"A=Oslo", "B=law"} in pairs(result)


def test_cells_without_headings_are_numbered_and_late_text_does_not_break_their_bins(mined, monkeypatch):
    monkeypatch.setattr(model, "SAMPLE", 300)
    sums = iter([*(number * 7 for number in range(299)), "none"])
    result = mined(lambda g, town, topic: cells(town, topic, next(sums)))
    assert {"c1=Oslo", "c2=law"} in pairs(result)
    assert "bins" in result.spec["return"]["c3"]


def test_baskets_of_one_size_are_not_taken_for_cells(mined):
    result = mined(lambda g, town, topic: cells(*g.sample([town, topic, g.choice("uvwxyz")], 3)))
    assert {"c.v=Oslo", "c.v=law"} in pairs(result)


def test_codes_on_two_levels_tell_values_apart(mined):
    def record(g, town, topic):
        first = f'<f tag="10"><s code="a">{town}</s><s code="b">{g.choice("xyz")}</s></f>'
        return f"<r>{first}" + f'<f tag="20"><s code="a">{topic}</s></f>' * g.randint(1, 2) + "</r>"

    assert {"f.10.a=Oslo", "f.20.a=law"} in pairs(mined(record))


@pytest.mark.parametrize("piece_bytes", [None, 700])
def test_a_key_names_the_sibling_after_it(mined, piece_bytes):
    def record(g, town, topic):
        liked = "<key>Liked</key><true/>" * (town == "Rome" and g.random() < 0.8)
        return f"<r><key>Town</key><s>{town}</s>{liked}<key>Topic</key><s>{topic}</s></r>"

    with pieces_of(piece_bytes):
        found = pairs(mined(record), 20)
    assert {"Town=Oslo", "Topic=law"} in found
    assert {"Town=Rome", "Liked=true"} in found


def test_empty_siblings_with_the_same_attributes_are_one_kind_of_record(mined):
    result = mined(lambda g, town, topic: f'<{town} topic="{topic}" size="{g.choice("sl")}"/>')
    assert {"element=Oslo", "topic=law"} in pairs(result)


def test_two_fields_that_go_together_are_found_among_many(mined):
    def record(g, town, topic):
        return "<r " + " ".join(f'n{n}="{g.choice("uvwx")}"' for n in range(30)) + f' town="{town}" topic="{topic}"/>'

    assert {"town=Oslo", "topic=law"} in pairs(mined(record))


def test_names_of_different_things_both_stay(mined):
    def record(g, town, topic):
        return f'<r size="{g.choice("sl")}"><town name="{town}"/><topic name="{topic}"/></r>'

    assert {"town.name=Oslo", "topic.name=law"} in pairs(mined(record))


def test_numbers_that_go_together_both_stay(mined):
    def record(g, town, topic):
        height = g.randrange(300)
        return f'<r town="{town}" height="{height}" pulse="{height + g.randrange(70)}"/>'

    assert {label.partition("=")[0] for label in pairs(mined(record))[0]} == {"height", "pulse"}


def test_a_field_with_many_common_values_does_not_flood_the_list(mined):
    def record(g, town, topic):
        clubs = "".join(f"<club>c{n}</club>" for n in range(g.choice([0, 15]), 30) if g.random() < 0.7)
        return f'<r town="{town}" topic="{topic}" a="{g.choice("xy")}" b="{g.choice("xy")}">{clubs}</r>'

    assert "club" not in mined(record).spec["return"]


def test_a_field_whose_values_another_has_too_is_left_out(mined):
    def record(g, town, topic):
        words = g.sample(range(40), 8)
        return (
            f'<r town="{town}">' + "".join(f"<all>w{n}</all>" + f"<some>w{n}</some>" * (n < 20) for n in words) + "</r>"
        )

    assert [*mined(record).spec["return"]] == ["town", "all"]


def test_records_are_narrowed_to_the_sort_that_has_the_fields(mined):
    def record(g, town, topic):
        own = f'town="{town}" topic="{topic}" seen="{g.choice("xy")}"'
        return f'<r size="{g.choice("sl")}" ' + (f'sort="q" {own}/>' if g.random() < 0.4 else 'sort="a"/>')

    result = mined(record, 600)
    assert result.spec["where"] == ['$r/@sort = "q"']
    assert not any(label.startswith("seen") for pair in pairs(result, 8) for label in pair)


def products():
    return "".join(f'<p id="p{n}" name="Thing {n}" kind="{TOPICS[n % 4]}"/>' for n in range(40))


def test_xar_runs_where_fields_go_together_within_a_row(mined):
    def order(g, town, topic):
        wraps = {n: "gift" if n % 4 == 1 and g.random() < 0.8 else "plain" for n in g.sample(range(40), 3)}
        lines = "".join(f'<l p="p{n}" wrap="{wrap}" qty="{g.choice("123")}"/>' for n, wrap in wraps.items())
        return f'<o town="{town}">{lines}</o>'

    result = mined(order, before=products())
    assert (result.miner, result.spec["for"]["$l"], result.spec["where"]) == ("xar", "$o/l", ["$l/@p = $p/@id"])
    assert pairs(result)[0] == {"kind=food", "wrap=gift"}
    assert "qty" not in str(result.spec["return"])
    assert "--miner apriori anywhere in a record" in xarframe.profile("d.xml").choices[-1]


def test_apriori_runs_where_the_rows_of_a_record_go_together(mined):
    def order(g, town, topic):
        numbers = {*g.sample(range(2, 40), 2), *[0, 1] * (g.random() < 0.3)}
        return f'<o town="{town}">' + "".join(f'<l p="p{n}" maker="m{n // 2}"/>' for n in numbers) + "</o>"

    result = mined(order, before=products())
    assert result.miner == "apriori"
    assert pairs(result)[0] == {"p.name=Thing 0", "p.name=Thing 1"}


def test_a_joined_table_gives_the_field_that_goes_with_the_records(mined):
    def order(g, town, topic):
        return f'<o town="{town}" p="p{4 * g.randrange(10) + TOPICS.index(topic)}"/>'

    result = mined(order, before=products())
    assert [*result.spec["return"]] == ["town", "p.kind"]


def test_what_only_describes_a_row_is_left_out(mined):
    def project(g, town, topic):
        uses = (f"<use><name>{name}</name><by>{name < 'f'}</by></use>" for name in (town.lower(), topic))
        return f"<r>{''.join(g.sample([*uses], 2))}</r>"

    assert [*mined(project).spec["return"]] == ["use.name"]


def test_the_drafts_choices_give_way_to_the_users(write, cli):
    shop = Path(__file__).parents[2] / "examples/shop.xml"
    assert "itemsets" in cli("mine", shop, "--set", "find=itemsets", "--set", "min_count=4").out
    status, _, err = cli("mine", shop, "--miner", "subtrees")
    assert (status, "records" in err, "the fields are" in err) == (0, True, False)


def test_a_wrong_label_is_overridden_without_a_spec(write, cli):
    records = '<r town="Köln" topic="art"/><r town="Bern" topic="law"/>' * 20
    write("d.xml", f"<d>{records}</d>".encode("cp1252"))
    assert cli("mine", "d.xml").status == 2
    assert "town=Köln" in cli("mine", "d.xml", "--encoding", "cp1252").out


def test_a_link_is_found_among_more_fields_than_are_weighed(mined):
    def record(g, town, topic):
        noise = "".join(f"<n{n}>{g.choice('uvwxyz')}{n}</n{n}>" for n in range(90))
        return f"<r>{noise}<town>{town}</town><topic>{topic}</topic></r>"

    assert {"town=Oslo", "topic=law"} in pairs(mined(record, 600))


def test_fields_that_start_after_the_sample_are_kept(mined):
    early = "".join(f"<r><shift>s{n % 3}</shift></r>" for n in range(4100))
    result = mined(lambda g, town, topic: f"<r><town>{town}</town><topic>{topic}</topic></r>", 2000, early)
    assert {"town=Oslo", "topic=law"} in pairs(result)


@pytest.mark.parametrize(
    "written",
    [
        lambda n: f"{n:,.2f}",
        lambda n: f"{n:,.2f}".translate(str.maketrans(",.", ".,")),
        lambda n: f"${n:,.2f}",
        lambda n: f"{n:_.2f} €".translate(str.maketrans("_.", "\xa0,")),
        lambda n: f"CHF {n:_.0f}".replace("_", "'"),
        lambda n: f"{n:.1f} kg",
        lambda n: f"{n:.0f} (est.)" if int(n) % 50 == 0 else f"{n:.0f}",
    ],
)
def test_amounts_are_read_as_they_are_written(mined, written):
    def record(g, town, _topic):
        amount = g.uniform(1200, 1900) if town in ("Oslo", "Rome") else g.uniform(100, 700)
        return f"<r><town>{town}</town><sum>{written(amount)}</sum></r>"

    low, high = map(float, mined(record, 1500).spec["return"]["sum"]["bins"])
    assert 400 < low < 700 and 1200 < high < 1600


def test_an_amount_in_another_notation_is_not_guessed_at(write):
    sums = [*(f"{n * 37.5:,.2f}" for n in range(1, 200)), "37,77"]
    write(
        "d.xml",
        "<d>" + "".join(f"<r><a>{n % 2}</a><b>{n % 3}</b><sum>{own}</sum></r>" for n, own in enumerate(sums)) + "</d>",
    )
    *_, before, last = xarframe.load(xarframe.profile("d.xml").spec).transactions()
    assert (len(before), len(last)) == (3, 2)


def test_wrapped_sorts_of_record_are_not_mixed(mined):
    def record(g, town, topic):
        person = f"<person><town>{town}</town><topic>{topic}</topic><sex>{g.choice('fm')}</sex></person>"
        note = f"<note><kind>k{g.randrange(3)}</kind></note>"
        return "".join(f"<entry><body>{sort}</body></entry>" for sort in (person, note))

    result = mined(record)
    assert [*result.spec["for"].values()] == ["/d/entry/body/person"]
    assert not any("sex=f" in rule and len(rule) == 2 for rule in pairs(result, 100))


def test_a_few_dozen_large_groups_are_not_the_records_and_an_error_is_a_flag(mined):
    def case(g):
        town, prose = g.choice(TOWNS), " ".join(g.choices(TOPICS, k=12))
        error = f'<error type="E">{prose}</error>' * (town == "Oslo" and g.random() < 0.7)
        return f'<case town="{town}" topic="{g.choice(TOPICS)}">{error}</case>'

    result = mined(lambda g, town, _: f'<suite host="{town}">{"".join(case(g) for _ in range(50))}</suite>', 40)
    assert result.records == 2000
    assert pairs(result)[0] == {"town=Oslo", "error=yes"}


def test_an_error_in_a_run_on_a_draft_names_its_fields_and_no_spec(write, cli):
    write("d.xml", "<d>" + "".join(f"<r><a>{n % 2}</a><b>{n % 3}</b><id>{n}</id></r>" for n in range(60)) + "</d>")
    for arguments in (["--miner", "id3"], ["--set", "consequent_only=id"]):
        status, _, err = cli("mine", "d.xml", *arguments)
        assert status == 2 and "The draft has the fields a, b;" in err and "spec[" not in err
