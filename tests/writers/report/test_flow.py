"""The drawing of a flow, in Chromium."""

import random
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

import xarframe

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


def boxes(page):
    return {
        node.locator("title").text_content(): node.locator("rect").bounding_box()
        for node in page.locator("#flow .node").all()
    }


def test_steps_stand_in_their_order_with_counts_and_waits(report):
    page = report(xarframe.mine(Path(__file__).parents[3] / "specs" / "xes.yaml"))
    tops = [
        boxes(page)[name]["y"]
        for name in ("(start)", "activity=Receive", "activity=Inspect", "activity=Approve", "(end)")
    ]
    assert tops == sorted({*tops})
    expect(page.locator("#flow .move")).to_have_count(6)
    expect(page.locator("#flow")).to_contain_text("3 · 5.5 h")


def test_circles_loops_and_markup_are_drawn_at_any_detail(report):
    rng, names = random.Random(0), ["<b>x</b>", "</script>", "茶" * 80, *"abcdefg"]
    page = report(xarframe.Dataset.from_sequences([rng.choices(names, k=6) for _ in range(200)]).mine("sequences"))
    for detail in (1, 20, 120):
        page.locator("#flow input").fill(str(detail))
        assert page.locator("#flow .move").count() >= detail
        for one, other in combinations(boxes(page).values(), 2):
            assert abs(one["x"] - other["x"]) >= one["width"] or abs(one["y"] - other["y"]) >= one["height"]
    assert {*boxes(page)} == {*names, "(start)", "(end)"}
