"""The core knows no miner's columns: a miner says how they are shown, and what damages its saved result."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import xarframe
from xarframe import Dataset, InputError, PluginError
from xarframe.plugin import Findings, Miner, Options, Presentation, Ragged, Rules
from xarframe.writers.report.content import report_content

FORMAT_1 = Path(__file__).parents[1] / "result/format1"


def mine(_dataset, _options, _run):
    sides = (Ragged.from_lists([[item]], 2) for item in (0, 1))
    columns = {"reach": np.array([0.125]), "accuracy": np.array([0.375]), "steps": np.array([4321])}
    return Findings(2, rules=Rules(*sides, *[np.array([1])] * 3, columns))


OWN = Miner("own", "", Options, mine, presentation=Presentation(shares=("reach",), hidden=("steps",)))


def mined(miner):
    return Dataset.from_transactions([["a", "b"], []]).mine(miner)


def test_columns_show_as_the_miner_says_also_without_it(write):
    (result := mined(OWN)).save("r.json")
    with xarframe.register(OWN):
        assert str(xarframe.load_result("r.json")) == str(result)
    assert str(result).split()[-2:] == ["12.5%", "0.375"]
    (rules,) = (table for table in report_content(result, {})["tables"] if table["name"] == "rules")
    assert [column["style"] for column in rules["columns"][-3:-1]] == ["share", "measure"]
    result.save("r.dot")
    assert "reach 12.5%" in Path("r.dot").read_text()
    assert str(xarframe.load_result("r.json")) == str(result)


def test_a_result_of_format_1_shows_as_its_miner_says():
    heading, _, first = str(xarframe.load_result(FORMAT_1 / "constrainarm.json")).split("\nrules\n")[1].splitlines()[:3]
    assert heading.split()[-2:] == ["side", "subset_confidence"] and "constraint" not in heading
    assert first.endswith("%")


def test_a_miner_refuses_its_damaged_result_with_the_line(write):
    mined(OWN).save("r.json")
    line = next(n for n, text in enumerate(Path("r.json").read_text().splitlines(), 1) if "4321" in text)
    with (
        xarframe.register(replace(OWN, find_damage=lambda _: [("rules", 0, "too many steps")])),
        pytest.raises(InputError, match=f"r.json:{line}: this result is damaged: row 1 of `rules`: too many steps"),
    ):
        xarframe.load_result("r.json")


def test_a_fault_in_what_a_miner_declares_is_put_down_to_it(write):
    mined(OWN).save("r.json")
    broken = replace(OWN, find_damage=lambda _: ["broken"])
    with xarframe.register(broken), pytest.raises(PluginError, match="find_damage of the miner own"):
        xarframe.load_result("r.json")
    for presentation in ({"shares": ["reach"]}, Presentation(shares="reach")):
        with pytest.raises(PluginError, match="needs a Presentation"):
            mined(replace(OWN, presentation=presentation))
