"""What can be said of the report and of a notebook's tables without a browser."""

import json
import sys
from pathlib import Path

import pytest
from lxml import html

import xarframe
from xarframe import Dataset, LimitError, XarframeError
from xarframe.writers import report

GARDEN = Path(__file__).parents[3] / "specs/garden.yaml"


def test_the_command_writes_one_file_that_may_load_nothing_and_holds_each_excerpt_once(cli, write):
    assert cli("mine", GARDEN, "--miner", "apriori", "--set", "min_count=2", "-o", "r.html").status == 0
    page = html.parse("r.html")
    assert page.xpath("//meta[@http-equiv='Content-Security-Policy']/@content")[0].startswith("default-src 'none';")
    assert page.xpath("//@src | //@href") == []
    evidence = json.loads(page.xpath("string(//script[@id='content'])"))["evidence"]
    assert len(evidence["rules"]) == 200
    assert len({(record["path"], record["excerpt"]) for record in evidence["records"]}) == len(evidence["records"]) > 3


def test_plotly_is_never_imported(python, write):
    script = f"import sys, xarframe; xarframe.mine({str(GARDEN)!r}).save('r.html'); print('plotly' in sys.modules)"
    assert python("-c", script).out == "False\n"


def test_a_missing_chart_library_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly", None)
    with pytest.raises(XarframeError, match="pip install plotly"):
        xarframe.mine(GARDEN).save("r.html")


def test_a_result_that_no_browser_can_open_is_refused(write, monkeypatch):
    monkeypatch.setattr(report, "_LONGEST_CONTENT", 100)
    with pytest.raises(LimitError, match="parquet"):
        xarframe.mine(GARDEN).save("r.html")
    assert list(Path().iterdir()) == []


def test_a_notebook_gets_small_tables_in_which_markup_stays_text():
    result = Dataset.from_transactions([[f"<b>{n}&lt;" for n in range(7)]]).mine("apriori", min_count=1)
    shown = html.fromstring(result._repr_html_())
    assert [len(table.xpath("tbody/tr")) for table in shown.iter("table")] == [10, 10]
    assert "of 1,932" in shown.text_content()
    assert "<b>0&lt;" in shown.text_content()
    assert shown.xpath("//b") == []


def test_a_notebook_says_why_a_result_is_empty():
    assert "no rules found" in Dataset.from_transactions([["a"], ["b"]]).mine("apriori", min_count=2)._repr_html_()
