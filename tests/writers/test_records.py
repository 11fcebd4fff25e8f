import json
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import xarframe
from xarframe import Dataset, SpecError
from xarframe.api.extracting import records_table, save_records
from xarframe.writers.data import cells

SPECS = Path(__file__).parents[2] / "specs"
DOCUMENT = """<d>
<r k="=1+1"><l n='a "b", c' u="1.50"/><l n="Grün" u="2"/><l n="Grün" u="0.25"/></r>
<r/>
<r k="\\"><l n="Grün" u="3"/></r>
</d>"""
SPEC = """source: '=d.xml'
for: {$r: /d/r, $l: $r/l}
return: {k: $r/@k, n: {value: $l/@n, utility: $l/@u}}"""
ROWS = [
    {"line": 2, "items": ["k==1+1", "n=Grün", 'n=a "b", c'], "utilities": [None, Decimal("2.25"), Decimal("1.5")]},
    {"line": 3, "items": [], "utilities": []},
    {"line": 4, "items": ["k=\\", "n=Grün"], "utilities": [None, 3]},
]
ROWS = [{"file": "=d.xml", "path": f"/d/r[{number}]", **row} for number, row in enumerate(ROWS, 1)]


@pytest.fixture
def spec(write, monkeypatch):
    monkeypatch.setattr(cells, "_ROWS_AT_ONCE", 2)
    write("=d.xml", DOCUMENT)
    return write("s.yaml", SPEC)


def test_the_table_and_parquet_hold_every_record(spec, cli):
    assert records_table(xarframe.load(spec)).to_pylist() == ROWS
    assert cli("extract", spec, "-o", "r.parquet").status == 0
    assert pq.read_table("r.parquet").to_pylist() == ROWS
    assert pd.read_parquet("r.parquet")["items"].map(list).tolist() == [row["items"] for row in ROWS]


def test_pandas_reads_the_csv_and_no_cell_is_a_formula(spec, cli):
    cli("extract", spec, "-o", "r.CSV")
    frame = pd.read_csv("r.CSV", converters={"items": json.loads, "utilities": json.loads})
    assert frame.to_dict("records") == [{**row, "file": "'=d.xml"} for row in ROWS]


def test_text_has_a_line_for_each_record(spec, cli):
    assert cli("extract", spec).out.splitlines()[1:] == ["=d.xml:3  /d/r[2]", "=d.xml:4  /d/r[3]  k=\\, n=Grün"]


def test_spmf_gets_whole_utilities_and_the_user_is_told_what_differs(spec, cli):
    _, out, err = cli("extract", spec, "--format", "spmf")
    names = ["@CONVERTED_FROM_TEXT", "@ITEM=3=n=Grün", '@ITEM=4=n=a "b", c']
    assert out.splitlines() == [*names, "# utilities are in units of 0.01", "3 4:375:225 150", "", "3:300:300"]
    assert "leaves out fields with no utility: k" in err
    assert "shares of 2 records, not 3" in err
    out = cli("extract", spec, "--format", "spmf-items").out
    assert out.splitlines()[1:] == ["@ITEM=1=k==1+1", "@ITEM=2=k=\\", *names[1:], "1 3 4", "", "2 3"]


def test_a_records_total_in_spmf_counts_only_gains(write):
    with pytest.warns(UserWarning, match="negative"):
        save_records(Dataset.from_transactions([["a", "b"]], [["-2.0", "5.00"]]), "r.spmf")
    assert Path("r.spmf").read_text().splitlines()[3:] == ["1 2:5:-2 5"]


@pytest.mark.parametrize(
    ("items", "utilities", "problem"),
    [
        (["a", "b"], [1000, "0.0000001"], "a utility of record 1, 1000: with 7 decimals"),
        (["a", "b"], [10**30, 1], "a utility of record 1"),
        (["a", "b"], [2**30, 2**30], "the total utility of record 1"),
        (["a\nb"], [1], r'the item "a\\nb"'),
    ],
)
def test_what_spmf_cannot_hold_exactly_is_refused(write, items, utilities, problem):
    with pytest.raises(SpecError, match=f"SPMF cannot express {problem}"):
        save_records(Dataset.from_transactions([items], [utilities]), "r.spmf")
    assert not [*Path().iterdir()]


@pytest.mark.parametrize("transactions", [[], [[]], [["b", "a"], []]])
@pytest.mark.filterwarnings("ignore:SPMF skips")
def test_transactions_have_no_places_and_fit_every_format(write, transactions):
    dataset = Dataset.from_transactions(transactions)
    assert records_table(dataset).to_pylist() == [{"items": sorted(own)} for own in transactions]
    for name, heading in {"table": 0, "jsonl": 0, "csv": 1, "spmf": 1 + len(dataset.items)}.items():
        save_records(dataset, "out", name)
        assert Path("out").read_text().count("\n") == heading + len(transactions)
    save_records(dataset, "r.parquet")
    assert len(pq.read_table("r.parquet")) == len(transactions)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["s.yaml", "--format", "spfm"], 'Did you mean "spmf"?'),
        (["s.yaml", "-o", "r.xlsx"], "names no format\nUse one of"),
        ([SPECS / "airforce.yaml"], "patterns but no `for`"),
    ],
)
def test_bad_usage(spec, cli, arguments, problem):
    status, out, err = cli("extract", *arguments)
    assert (status, out) == (2, "")
    assert problem in err


@pytest.mark.parametrize("format_", ["table", "jsonl", "csv", "spmf", "spmf-items"])
def test_rows_gives_the_first_records(cli, format_):
    spec = Path(__file__).parents[2] / "specs/shop.yaml"
    every, first, more = (cli("extract", spec, "--format", format_, "--rows", rows) for rows in (11, 3, 99))
    assert first.out.splitlines()[-3:] == every.out.splitlines()[-11:-8] and more == every
    assert "the first 3 of 11 records" in first.err
