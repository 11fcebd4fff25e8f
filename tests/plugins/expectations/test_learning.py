"""What `learn` and `audit` find, and what they must not."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dirty_tables
import feeds
import routes
import splits
import xarframe
from xarframe_expectations import learning
from xarframe_expectations.learning.dependencies import agreement

DATA = Path(os.environ.get("XARFRAME_DATA", Path(__file__).parents[4] / "shared/data"))
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the public data sets are not here")


def document(record, count=600, start=0):
    generator = random.Random(start)
    return (
        "<r>\n" + "".join(f"<o>{record(generator, n)}</o>\n" for n in range(start, start + count)) + "</r>"
    ).encode()


def fields(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items() if value is not None)


def simulate(kind, seed, folder, days, clean):
    """The faults that were not the one finding at their line, and the clean deliveries that failed."""
    feed, missed = kind(seed), []
    feed.write(folder / "history", range(days))
    xarframe.learn(folder / "history").save(contract := folder / "contract.yaml")
    for day, fault in enumerate(kind.faults, days):
        file, lines = feed.write(folder / fault, [day], fault)
        found = xarframe.check(contract, folder / fault).violations.to_pylist()
        missed += [fault] * ([(Path(one["file"]).name, one["line"] in lines) for one in found] != [(file, True)])
    for day in range(clean):
        feed.write(folder / f"clean-{day}", [days + len(kind.faults) + day])
    return missed, sum(not xarframe.check(contract, folder / f"clean-{day}") for day in range(clean))


def test_each_fault_in_a_feed_is_one_finding_at_its_line(tmp_path):
    assert simulate(feeds.Orders, 1, tmp_path, days=10, clean=2) == ([], 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", feeds.FEEDS)
def test_feeds_of_several_shapes(kind, tmp_path):
    runs = [simulate(kind, seed, tmp_path / str(seed), days=20, clean=40) for seed in range(100, 105)]
    missed, alarms = [fault for own, _ in runs for fault in own], sum(own for _, own in runs)
    print(f"\n{kind.__name__}: missed {missed} of {5 * len(kind.faults)} faults; {alarms} of 200 clean ones failed")
    assert not missed and alarms <= 200 / 40


@pytest.mark.parametrize(
    "record",
    [
        lambda _, n: fields(id=n + 9000, code=f"A-{n + 300}", padded=f"{n + 300:03}"),
        lambda _, n: fields(
            day=feeds.day(n // 50), year=2024 + n // 900, local=f"{n // 60 % 28 + 1}.{n // 900 + 9}.2024"
        ),
        lambda own, n: fields(release=f"v{n // 100}", plan=own.choice("abcdefghijklmnop"[: 2 + n // 150])),
        lambda own, n: fields(a=1, note="x" if n in (77, 700, 900) else None, size=int(own.paretovariate(1.5))),
        lambda own, n: fields(
            level=f"{n + own.random():.2f}", at=own.randrange(10**6), price=own.randrange(10**5) / 100
        ),
    ],
    ids=["counters", "dates", "growing lists", "rare cases", "chance"],
)
def test_what_moves_on_does_not_fail_tomorrow(record):
    outcome = xarframe.learn(document(record)).check(document(record, 1200, start=600))
    assert outcome.passed, str(outcome)


def priced(own, n):
    qty, price = own.randint(1, 9), own.randint(100, 999)
    return {"id": n, "kind": own.choice(["new", "used"]), "qty": qty, "price": price / 100, "sum": qty * price / 100}


def test_errors_in_the_history_are_named_and_the_rules_stay():
    errors = {5: {"sum": 1.23}, 40: {"qty": "x"}, 99: {"kind": "nwe"}, 200: {"id": 7}, 300: {"kind": None}}
    history = document(lambda own, n: fields(**priced(own, n) | errors.get(n, {})), 1000)
    contract = xarframe.learn(history)
    assert contract.errors["line"].to_pylist() == [n + 2 for n in errors]
    assert "sum = qty * price" in contract.text and '("new", "used")' in contract.text and ":7" in contract.text
    findings = xarframe.audit(history).findings.to_pylist()
    assert {one["line"]: one["suggestion"] for one in findings} | {7: None, 101: None} == {n + 2: None for n in errors}
    assert [one["score"] for one in findings] == sorted((one["score"] for one in findings), reverse=True)


def test_little_history_gives_a_smaller_contract_and_says_so():
    small, large = (xarframe.learn(document(lambda *own: fields(**priced(*own)), count)) for count in (12, 600))
    assert "little history" in small.text and "little history" in small.notes[-1] and "little" not in large.text
    assert small.text.count("- ") < large.text.count("- ")


def test_no_name_address_or_id_is_listed():
    def record(own, _):
        person = own.choice(["Ada Alder", "Ben Birch"])
        return fields(
            a=person,
            b=own.choice(["4 Elm Road", "9 Oak Lane"]),
            c=own.choice(["ada@example.org", "ben@example.org"]),
            d=own.choice(["C-1041", "C-2077"]),
            firstName=person[:3],
            state=own.choice(["Open", "Closed"]),
        )

    text = xarframe.learn(document(record)).text
    assert [word for word in ("Ada", "Ben", "Elm", "ada@", "1041", "Closed") if word in text] == ["Closed"]


@pytest.mark.parametrize(
    ("record", "line"),
    [
        (lambda own, _: fields(a=(a := own.randrange(999)), b=(b := own.randrange(999)), c=a + b), "c = a + b"),
        (lambda own, _: fields(n=(n := own.randint(1, 9))) + "<l>x</l>" * n, "n = count(l)"),
        (lambda own, _: fields(a=f"{(a := own.randrange(9999)) / 100:.2f}".replace(".", ","), b=a), "decimal: ','"),
        (lambda own, n: fields(a=n // 30, b=f"s{n % 30}"), "key: [a, b]"),
        (
            lambda own, n: f'<p k="w" v="{n % 7}"/><p k="c" v="c{n}"/>',
            '"w", then: \'. castable as xs:int',
        ),
        (lambda own, _: "<p>1</p><p>2</p>", "has: p{2}"),
        (lambda own, _: fields(lo=(a := own.randrange(900)), hi=a + own.randrange(99)), "number(hi) >= number(lo)"),
        (lambda own, _: fields(k=(k := own.choice("xyz")), m="u" if k == "x" else own.choice("uvw")), 'then: m = "u"'),
    ],
)
def test_what_is_learnt(record, line):
    assert line in xarframe.learn(document(record)).text


def test_nothing_is_stated_that_another_line_implies():
    def record(own, n):
        a, b, town = own.randrange(999), own.randrange(999), own.randrange(40)
        return fields(id=n, a=a, b=b, c=a + b, d=a + b, zip=f"Z{town:03}", town=f"T{town // 2}", land=f"L{town // 8}")

    text = xarframe.learn(document(record)).text
    assert (text.count(" = a + b") + text.count("d = c"), text.count("determines"), text.count("key:")) == (2, 2, 1), (
        text
    )


def test_what_a_sample_misses_is_found_in_the_rest(monkeypatch):
    def record(own, n):
        return fields(id=n, kind="odd" if n % 900 == 899 else own.choice("ab"), late="x" if n == 2999 else None)

    monkeypatch.setattr(learning, "SAMPLE_BYTES", 20_000)
    with routes.tiny_pieces(1000, task=8000):
        contract = xarframe.learn(history := document(record, 3000))
    assert "about" in contract.text and "late*" in contract.text and "key: id" in contract.text
    assert contract.check(history).violations["line"] == contract.errors["line"]


@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 2)), max_size=30))
def test_agreement_counts_the_fewest_rows_to_change(rows):
    groups = [[b for a, b in rows if a == key and b >= 0] for key in range(4)]
    told = agreement(*np.array(rows, np.int32).reshape(-1, 2).T)
    assert told.trials == sum(len(own) - 1 for own in groups if own)
    assert told.exceptions == sum(len(own) - max(map(own.count, own)) for own in groups if own)


def test_the_commands(write, cli):
    write(
        "history/a.xml", history := document(lambda own, n: fields(**priced(own, n) | ({"sum": 1} if n == 9 else {})))
    )
    assert cli("learn", Path("history").resolve(), "-o", "c.yaml").status == 0
    assert str(Path.cwd()) not in (text := Path("c.yaml").read_text()) and "a.xml:11" in text
    write("c.yaml", "# edited")
    status, _, err = cli("learn", "history", "-o", "c.yaml")
    assert (status, "--overwrite" in err, Path("c.yaml").read_text()) == (2, True, "# edited")
    assert "is an input" in cli("learn", "history", "-o", "history/a.xml", "--overwrite").err
    assert cli("learn", "history", "-o", "c.yaml", "--overwrite").status == 0
    assert cli("check", "c.yaml", "history").status == 1
    status, out, _ = cli("audit", "history", "--format", "json")
    ((finding),) = json.loads(out)["findings"]
    assert (status, finding["file"], finding["line"], finding["path"]) == (0, "history/a.xml", 11, "/r/o[10]/sum[1]")
    assert float(finding["suggestion"]) > 1 and Path("history/a.xml").read_bytes() == history


@needs_data
@pytest.mark.slow
def test_the_sums_of_invoices():
    text = xarframe.learn(DATA / "xml/invoices").text.replace("cac:LegalMonetaryTotal/", "")
    assert "cbc:LineExtensionAmount = sum(cac:InvoiceLine/cbc:LineExtensionAmount)" in text
    assert "cbc:TaxInclusiveAmount = cbc:TaxExclusiveAmount + sum(cac:TaxTotal/cac:TaxSubtotal/cbc:TaxAmount)" in text


CORPORA = (
    *("dblp/dblp-sample.xml", "pubmed.xml", "mondial/mondial.xml", "austin.osm", "northwind.xml", "receipt.xes.gz"),
    *("sepsis.xes.gz", "stackexchange/Posts.xml", "stackexchange/Users.xml", "stackexchange/Badges.xml"),
)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("name", [*CORPORA, "invoices"])
def test_held_out_records_are_seldom_flagged(name):
    runs = [splits.held_out(DATA / "xml" / name, seed)[2:] for seed in range(100, 120 if name == "invoices" else 105)]
    flagged, records = map(sum, zip(*runs, strict=True))
    print(f"\n{name}: {flagged / records:.2%} of {records // len(runs):,}; at most {max(runs)[0]}")
    assert flagged / records <= (2 / 19 if name == "invoices" else 0.003)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize(("name", "goal"), [("hospital", 0.92), ("flights", 0.80), ("beers", 0.04)])
def test_audits_of_dirty_tables(name, goal):
    _, precision, recall, f1 = dirty_tables.scored(DATA / "errors", name)
    print(f"\n{name}: precision {precision:.2f}, recall {recall:.2f}, F1 {f1:.2f}")
    assert f1 >= goal
