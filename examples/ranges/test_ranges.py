"""These tests need the plugin installed, as they find it through its entry point."""

import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
import xarframe_ranges
from lxml import etree, isoschematron

import xarframe
from xarframe.testing import conformance_tests

SPEC = Path(__file__).with_name("readings.yaml")
READINGS = SPEC.with_suffix(".jsonl")

test_conformance = conformance_tests(
    xarframe_ranges,
    spec=SPEC,
    options={
        "jsonl": {"examples": [READINGS]},
        "ranges:clamp": {"examples": [(Decimal(40), Decimal(0), Decimal(10))]},
    },
)


def spec_with(**fields):
    return {"for": {"$row": "/rows/row"}, "return": fields}


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "xarframe", *arguments], capture_output=True, text=True)


@pytest.fixture(scope="module")
def result():
    return xarframe.mine(SPEC)


def test_each_sensor_gets_its_narrowest_range(result):
    # Sensor a reads 3, 4.5, 7, 9 and 40, and c's 8 lies in its range too. Sensor c has too few readings.
    columns = ["antecedent", "consequent", "count", "antecedent_count", "consequent_count"]
    assert [list(rule.values()) for rule in result.rules.select(columns).to_pylist()] == [
        [["sensor=a"], ["3 <= reading <= 9"], 4, 5, 5],
        [["sensor=b"], ["20.5 <= reading <= 24"], 4, 4, 4],
    ]


def test_an_unknown_field_gets_a_hint():
    with pytest.raises(xarframe.SpecError, match="no such field") as caught:
        xarframe.mine(SPEC, field="readng")
    assert "reading" in caught.value.hint


def test_explain_counts_the_outlier(result):
    explanation = result.explain(1)
    assert (explanation.supporting_count, explanation.exception_count) == (4, 1)


def test_check_names_the_line_of_the_json_file(result):
    violations = result.check(READINGS, tolerate=0).violations
    assert violations.select(["rule", "line"]).to_pylist() == [{"rule": 1, "line": 7}]


def test_a_saved_result_checks_new_readings(result, tmp_path):
    result.save(tmp_path / "rules.json")
    loaded = xarframe.load_result(tmp_path / "rules.json")
    assert loaded == result
    new = tmp_path / "new.jsonl"
    new.write_text("".join(f'{{"sensor": "a", "reading": {n}}}\n' for n in ["2.99", "3", "9", "9.01", "[1, 10]"]))
    assert loaded.check(new, tolerate=0).violations["line"].to_pylist() == [1, 4, 5]


def test_the_report_shows_the_rule_and_its_exception(result, tmp_path):
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert r"3 \u003c= reading \u003c= 9" in page  # the page holds its data as JSON
    assert "/rows/row[6]" in page


def test_schematron_fails_the_readings_outside_the_range(result, tmp_path):
    result.save(tmp_path / "rules.sch")
    schema = isoschematron.Schematron(file=str(tmp_path / "rules.sch"))
    row = "<rows><row><sensor>a</sensor><reading>{}</reading></row></rows>"
    assert [schema.validate(etree.XML(row.format(n))) for n in [2.9, 3, 9, 9.1]] == [False, True, True, False]


def test_pmml_refuses_the_condition_by_name(result, tmp_path):
    with pytest.raises(xarframe.XarframeError, match="<= reading <="):
        result.save(tmp_path / "rules.pmml")


def test_json_values_become_elements(tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text('{"tag": ["a<b", "c\\nd"], "at": {"x": 0.10}, "on": true, "off": null}\n{}\n')
    dataset = xarframe.load(spec_with(tag="$row/tag", x="$row/at/x", on="$row/on", off="$row/off"), file)
    assert [set(items) for items in dataset.transactions()] == [{"tag=a<b", "tag=c d", "x=0.10", "on=true"}, set()]
    assert [place.line for place in dataset.locate()] == [1, 2]


@pytest.mark.parametrize("line", ["{", '{"two words": 1}'])
def test_a_bad_line_is_named(line, tmp_path):
    file = tmp_path / "bad.jsonl"
    file.write_text(f'{{"sensor": "a"}}\n{line}\n')
    with pytest.raises(xarframe.XarframeError, match=r"bad\.jsonl:2:"):
        xarframe.load(spec_with(sensor="$row/sensor"), file)


def test_clamp_moves_only_the_numbers_outside():
    dataset = xarframe.load(spec_with(n="ranges:clamp($row/reading, 5, 21)"), READINGS)
    expected = [[5], [20.5], [9], [21], [5], [21], [21], [7], [21], [8], []]
    assert dataset.column("n", "decimal").lists() == expected


def test_span_gives_the_extremes():
    assert command("span", SPEC, "reading").stdout == "reading: 10 numbers from 3 to 40\n"


def test_span_does_not_overwrite_its_input(tmp_path):
    spec, readings = shutil.copy(SPEC, tmp_path), shutil.copy(READINGS, tmp_path)
    assert command("span", spec, "reading", "-o", readings).returncode == 2
    assert Path(readings).read_bytes() == READINGS.read_bytes()
