"""A plugin's writer says what it accepts, and so serves any command."""

from pathlib import Path

import pytest

import xarframe
from xarframe.plugin import Writer
from xarframe.testing import conformance_checks

ROOT = Path(__file__).parents[2]
SPEC, SHOP = ROOT / "specs/shop.yaml", ROOT / "examples/shop.xml"


def counter(accepts, size):
    return Writer("count", "", (".n",), lambda content, stream, _: stream.write(b"%d" % size(content)), accepts=accepts)


WRITERS = [
    counter("records", len),
    counter("violations", lambda found: len(found.violations)),
    counter("predictions", len),
]


class Plugin:
    @xarframe.plugin.hookimpl
    def xarframe_writers(self):
        return WRITERS


def test_one_name_and_ending_serve_extract_check_and_predict(cli, write):
    (result := xarframe.mine(SPEC, min_confidence=0.5)).save("r.json")
    with xarframe.register(Plugin()):
        assert cli("extract", SPEC, "--format", "count").out == "11"
        cli("check", "r.json", SHOP, "--tolerate", 0, "-o", "out.n")
        assert int(Path("out.n").read_text()) == len(result.check(SHOP, tolerate=0).violations) > 0
        assert int(cli("predict", "r.json", SHOP, "--format", "count").out) == len(result.predict(SHOP)) > 0
        assert 'unknown format "count"' in cli("mine", SPEC, "--format", "count").err


@pytest.mark.parametrize("check", conformance_checks(Plugin()), ids=repr)
def test_the_kit_tries_each_on_what_it_accepts(check):
    check()
