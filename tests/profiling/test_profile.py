"""Profiles against lxml, and drafts against documents with planted structure."""

import gzip
import os
import random
import threading
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from lxml import etree

import xarframe
from routes import fast_route, pieces_of, tiny_pieces
from xarframe.profiling.census import model, survey, walker
from xarframe.profiling.census.tally import Tally

DATA = Path(os.environ.get("XARFRAME_DATA", Path(__file__).parents[3] / "shared/data")) / "xml"


def document(record, size=120, root="d"):
    generator = random.Random(1)
    return f"<{root}>\n" + "\n".join(record(generator, number) for number in range(size)) + f"</{root}>"


def plain(generator, number):
    return f'<r a="{generator.choice("xyz")}" b="{generator.choice("pq")}"/>'


@pytest.fixture
def drafted(write):
    """The saved draft of records with two plain fields and one more part, and the items that it reads fast."""

    def draft(part, size=120):
        write("d.xml", document(lambda g, n: f"{plain(g, n)[:-2]}>{part(g, n)}</r>", size))
        profile = xarframe.profile("d.xml")
        profile.save("draft.yaml")
        items = [*xarframe.load("draft.yaml").transactions()]
        assert items == [*xarframe.load(profile.spec).transactions()]
        return {item for own in items for item in own if not item.startswith(("a=", "b="))}

    with fast_route():
        yield draft


@pytest.mark.parametrize("piece_bytes", [None, 50])
def test_counts_coverage_and_distinct_values_are_lxmls(write, monkeypatch, piece_bytes):
    def order(g, n):
        lines = "".join(f'<l q="{g.randrange(5)}"><p> P{g.randrange(9)}\n</p></l>' for _ in range(g.randrange(4)))
        return f'<o id="{n}">{lines}{"<gift/>" * (n % 3 == 0)}</o>'

    tree = etree.parse(write("d.xml", document(order)))
    if piece_bytes:
        monkeypatch.setattr(walker, "_BATCH_BYTES", 500)
    with pieces_of(piece_bytes):
        rows = xarframe.profile("d.xml").paths
    assert len(rows) == 7
    for row in rows[1:]:
        parent, _, step = row.path.rpartition("/")
        assert row.occurrences == len(tree.xpath(row.path))
        assert row.coverage == len(tree.xpath(f"{parent}[{step}]")) / len(tree.xpath(parent))
    assert {row.step: row.distinct for row in rows if row.distinct} == {"@id": 120, "@q": 5, "p": 9}


def test_a_tally_stays_small_and_still_knows_frequent_values_strays_and_overlap():
    one, other = Tally(), Tally()
    for start in range(0, 100_000, 5000):
        one.add([*map(str, range(start, start + 5000)), "7", "7", None, " "], 50_000)
        other.add([*map(str, range(start + 50_000, start + 55_000))], 50_000)
    one.add(["n/a"], 50_000)
    assert len(one.common) < 500
    assert one.common.most_common(1) == [("7", 41)]
    assert one.strays == {"n/a"}
    assert one.distinct == pytest.approx(100_000, rel=0.05)
    assert one.share_in(other) == pytest.approx(0.5, abs=0.05)


def test_threads_take_turns_where_names_are_endless(write, monkeypatch):
    """libxml2 frees a thread's names only when it ends."""
    write("d.xml", document(lambda g, n: f"<r><e{n}/></r>", 2000))
    monkeypatch.setattr(survey, "_BYTES_PER_TURN", 500)
    threads, parsed = set(), survey._parsed
    monkeypatch.setattr(survey, "_parsed", lambda task: threads.add(threading.current_thread()) or parsed(task))
    with pieces_of(500):
        assert xarframe.profile("d.xml", jobs=1).paths[1].occurrences == 2000
    assert len(threads) > 3


@pytest.mark.parametrize("broken", [0, 60, 119])
def test_no_piece_of_a_skipped_document_is_counted(write, broken):
    write("in/a.xml", document(lambda g, n: "<r>&</r>" if n == broken else "<r><lost/></r>"))
    write("in/b.xml", document(plain, 50))
    with tiny_pieces():
        profile = xarframe.profile("in", skip_bad_files=True)
    assert {row.step: row.occurrences for row in profile.paths} == {"d": 1, "r": 50, "@a": 50, "@b": 50}
    assert "warning: skipped in/a.xml" in profile.notes


def test_a_large_document_in_memory_is_not_called_skipped():
    with tiny_pieces():
        assert not xarframe.profile(document(plain).encode()).notes


def test_endless_names_are_cut_off_with_a_note(write):
    write("d.xml", document(lambda g, n: f'{plain(g, n)[:-2]} z{n}="1"><e{n}/></r>', 2000))
    profile = xarframe.profile("d.xml")
    assert len(profile.paths) < 700
    assert "too many different paths" in profile.notes[0]
    assert [*profile.spec["return"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("part", "items"),
    [
        (lambda g, n: f"<id>{n}</id><v>1</v><t>{' '.join(str(g.random()) for _ in range(9))}</t>", set()),
        (lambda g, n: f"<on>{2020 + n % 2}-03-{10 + n % 17}T10:00</on>", {"on.year=2020", "on.year=2021"}),
        (lambda g, n: f"<on>2020-0{1 + n % 2}-{10 + n % 17}</on>" * 2, {"on.month=2020-01", "on.month=2020-02"}),
        (lambda g, n: f"<on>{10 + n % 17}.03.{2020 + n % 2}</on>", {"on.year=2020", "on.year=2021"}),
        (lambda g, n: f"<t>{'; '.join(g.sample('uvw', g.randint(1, 3)))}</t>", {"t=u", "t=v", "t=w"}),
        (lambda g, n: f"<n>{n % 12},5</n>", {"n=(-inf,4)", "n=[4,8)", "n=[8,inf)"}),
        (lambda g, n: f"<n>{n % 7}{f',{n % 7 + 1}' * (n % 2)}</n>", {f"n={n}" for n in range(8)}),
        (lambda g, n: f"<n>{n % 12 + 1},000</n>", {"n=(-inf,5000)", "n=[5000,9000)", "n=[9000,inf)"}),
        (lambda g, n: f"<n>+{n % 12 + 1},000</n>", {"n=(-inf,5000)", "n=[5000,9000)", "n=[9000,inf)"}),
        (lambda g, n: f'<p name="c">{n % 2}</p><p name="s">{n % 3 > 0}</p>', {"c=0", "c=1", "s=True", "s=False"}),
        (lambda g, n: f"<e><key>c</key><value>{n % 2}</value></e>", {"c=0", "c=1"}),
        (lambda g, n: f"<div><for.é>{n % 2}</for.é></div>", {"for.é=0", "for.é=1"}),
        (lambda g, n: f'<x:c xmlns:x="urn:x" x:k="{n % 2}"/>', {"c.k=0", "c.k=1"}),
        (lambda g, n: f"<on>Mon, {1 + n % 17} Mar {2020 + n % 2} 10:00 GMT</on>", {"on.year=2020", "on.year=2021"}),
        (lambda g, n: f"<on>2020-03-01T1{n % 2}:{10 + n % 47}</on>", {"on.hour=10", "on.hour=11"}),
        (lambda g, n: f"<at>https://example.org/{'uv'[n % 2]}/{n}</at>", {"at.folder=u", "at.folder=v"}),
        (lambda g, n: "<always/>" + "<late/>" * (n % 2), {"late=yes"}),
        (lambda g, n: "<late>true</late>" * (n % 2), {"late=true"}),
        (lambda g, n: f'<q no="q1">{n % 2}</q><q no="q2">{n % 7 % 2}</q>', {"q1=0", "q1=1", "q2=0", "q2=1"}),
        (lambda g, n: f"<v>all</v><v>{n % 2}</v>", {"v=0", "v=1", "v=all"}),
        (lambda g, n: f"<c>{n % 2}</c><twin>t{n % 2}</twin>", {"c=0", "c=1"}),
        (lambda g, n: f"<city>c{n % 30}</city><land>l{n % 3}</land>", {"land=l0", "land=l1", "land=l2"}),
    ],
)
def test_values_are_read_as_a_person_would(drafted, part, items):
    assert drafted(part) == items


@pytest.mark.parametrize("key", ['say "hi"', "it's", "'a' \"b\"", "a: #b", "x=y", "{[,", "a\u2028b\x85c", "no", "$r"])
def test_any_key_is_quoted_safely(drafted, key):
    assert len(drafted(lambda g, n: f'<tag k={quoteattr(key)} v="{n % 2}"/>')) == 2


def test_stray_text_beyond_the_sample_does_not_break_the_bins(drafted, monkeypatch):
    monkeypatch.setattr(model, "SAMPLE", 60)
    items = drafted(lambda g, n: f"<n>{'n/a' if n == 100 else g.randrange(50)}</n>")
    assert len(items) == 3
    assert "n/a" in Path("draft.yaml").read_text()


def test_markup_among_numbers_does_not_break_the_bins(drafted):
    assert len(drafted(lambda g, n: f"<n>{'<b>none</b>' if n == 7 else g.randrange(50)}</n>")) == 3


def test_records_are_the_cases_and_not_their_events_or_their_folders(write):
    def case(g, n):
        return "<case>" + "".join(f'<event do="{g.choice("abcdefg")}"/>' for _ in range(3)) + "</case>"

    write("d.xml", f"<log>{document(case, root='year') * 2}</log>")
    assert xarframe.profile("d.xml").spec["for"] == {"$case": "/log/year/case"}


def test_siblings_that_are_built_alike_are_one_kind_of_record(write):
    def work(g, n):
        name = g.choice(["book", "paper"])
        return f"<{name}>{''.join(f'<{part}>{g.randrange(3)}</{part}>' for part in 'abc')}</{name}>"

    write("d.xml", document(work).replace("<d>", "<d><about/>"))
    dataset = xarframe.load(xarframe.profile("d.xml").spec)
    assert len(dataset) == 120
    assert "element=book" in dataset.items.labels.to_pylist()


def test_a_join_between_files_finds_a_planted_rule_and_small_numbers_join_nothing(write):
    def post(g, n):
        user = g.randrange(40)
        topic = "tea" if user % 2 and n % 5 else g.choice(["jam", "oil"])
        return f'<row Id="{n}" Stars="{g.randrange(5)}" UserId="{user}" Topic="{topic}" Day="d{n % 7}"/>'

    write("dump/Posts.xml", document(post, 300, "posts"))
    write("dump/Users.xml", document(lambda g, n: f'<row Id="{n}" Land="{"AB"[n % 2]}"/>', 40, "users"))
    profile = xarframe.profile("dump")
    assert profile.spec["where"] == ["$posts/@UserId = $users/@Id"]
    profile.save(write("elsewhere/draft.yaml", ""))
    rules = xarframe.mine("elsewhere/draft.yaml").rules.to_pylist()
    assert (["Topic=tea"], ["users.Land=B"], 1) in [(r["antecedent"], r["consequent"], r["confidence"]) for r in rules]


@pytest.mark.parametrize("name", ["d.xml", "d.data", "d.xes.gz", "in/d.xml"])
def test_mine_takes_documents_and_says_what_it_chose(write, cli, name):
    text = document(lambda g, n: f"<b>{'<i>tea</i><i>jam</i>' if n % 2 else '<i>oil</i>'}</b>").encode()
    write(name, gzip.compress(text) if name.endswith(".gz") else text)
    status, out, err = cli("mine", name.partition("/")[0])
    assert status == 0
    assert "i=tea" in out
    assert "/d/b gives 120 records" in err


@pytest.mark.parametrize(
    ("typed", "meant"), [("shop.yml", "shop.yaml"), ("shop", "shop.yaml"), ("dta.xml", "data.xml")]
)
def test_a_misspelt_name_gets_the_right_one(write, cli, typed, meant):
    write(meant, "")
    status, _, err = cli("mine", typed)
    assert status == 2
    assert meant in err


@pytest.mark.parametrize(
    ("text", "reason"),
    [("<d><only>1</only></d>", "no element repeats"), (document(lambda g, n: f"<only>k{n}</only>"), "worth mining")],
)
def test_with_nothing_to_mine_there_is_an_explanation_and_the_profile(write, cli, text, reason):
    write("d.xml", text)
    for command, expected in ((["profile"], 0), (["mine"], 2), (["profile", "-o", "s.yaml"], 2)):
        status, out, err = cli(*command, "d.xml")
        assert status == expected
        assert reason in out + err
        assert "  only" in out + err
    assert not Path("s.yaml").exists()


def test_broken_documents_fail_at_their_line_or_are_skipped(write, cli):
    write("in/a.xml", document(plain))
    write("in/b.xml", "<d>\n<r>\n</d>")
    assert "b.xml:3: broken XML" in cli("profile", "in").err
    status, out, err = cli("profile", "in", "--skip-bad-files")
    assert (status, out.startswith("1 document,"), "b.xml" in err) == (0, True, True)


def test_the_draft_never_replaces_a_document(write, cli):
    write("d.xml", document(plain))
    assert cli("profile", "d.xml", "-o", "d.xml").status == 2
    assert Path("d.xml").read_text() == document(plain)


def test_a_draft_for_a_document_in_memory_names_no_source():
    text = document(plain).encode()
    assert "source" not in xarframe.profile(text).spec_text()
    assert xarframe.mine(text).records == 120


def test_many_rare_paths_leave_the_records_a_fair_sample(write, monkeypatch):
    monkeypatch.setattr(walker, "_ROOM_BYTES", 100_000)
    heading = "<about>" + "".join(f"<e{n}>1</e{n}>" for n in range(250)) + "</about>"
    write("d.xml", document(plain, 1000).replace("<d>", f"<d>{heading}"))
    assert [field.known.sum() for field in xarframe.profile("d.xml")._draft.fields] == [1000, 1000]


def test_a_pipe_is_read_once(python):
    status, out, _ = python("-m", "xarframe", "mine", "-", input=document(plain))
    assert status == 0
    assert "120 records" in out


@pytest.mark.slow
@pytest.mark.skipif(not DATA.exists(), reason="the public data sets are not here")
@pytest.mark.parametrize(
    ("name", "records", "field"),
    [
        ("dblp", 1288, "author"),
        ("groceries.xml.gz", 9835, "item"),
        ("mondial", 244, "religion"),
        ("northwind.xml", 881, "ShipCountry"),
        ("pubmed.xml", 93, "DescriptorName"),
        ("receipt.xes.gz", 1434, "concept:name"),
        ("stackexchange", 556, "Tags"),
    ],
)
def test_public_data_gives_the_records_and_fields_that_a_person_would_pick(name, records, field):
    result = xarframe.mine(DATA / name)
    assert (result.records, field in result.spec["return"]) == (records, True)
    assert len(result.rules)


@pytest.mark.parametrize("odd_ones", [[], ["N/A"] * 20])
def test_a_few_amounts_with_grouped_thousands_are_not_left_out(write, odd_ones):
    amounts = [f"{number}.50" for number in range(100, 300)] + ["1,234.50", "2,000.25"]
    records = (f"<r><total>{total}</total><c>{n % 2 == 0}</c></r>" for n, total in enumerate(amounts + odd_ones))
    dataset = xarframe.load(xarframe.profile(write("d.xml", f"<d>{''.join(records)}</d>")).spec)
    totals = [[item for item in items if item.startswith("total=")] for items in dataset.transactions()]
    assert totals[199] and totals[200] == totals[201] == totals[199] and not any(totals[202:])


def test_halves_with_a_decimal_comma_are_no_lists(write):
    stars = [f"{n % 9 / 2 + 1:g}".replace(".", ",") for n in range(200)]
    write("d.xml", "<d>" + "".join(f'<r a="{n % 2}" stars="{own}"/>' for n, own in enumerate(stars)) + "</d>")
    assert "bins" in xarframe.profile("d.xml").spec["return"]["stars"]
