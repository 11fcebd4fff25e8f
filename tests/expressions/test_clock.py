"""A run has one instant, and the next run another."""

from datetime import UTC, datetime

import pytest

import xarframe
from routes import tiny_pieces, values


@pytest.mark.parametrize("call", ["current-dateTime()", "current-time#0()", "random-number-generator()?number"])
def test_each_run_has_one_instant(write, call):
    fields = {"fast": f"string({call})", "general": f"reverse($o)[1] ! string({call})"}
    source = write("d.xml", "<r>" + '<o k="1"/>' * 50 + "</r>")
    spec = {"source": source, "for": {"$p": "/r/o", "$o": "/r/*"}, "where": "$p/@k = $o/@k", "return": fields}
    with tiny_pieces():
        runs = [xarframe.load(spec, cache="c", jobs=2).transactions() for _ in range(2)]
    first, second = ({item.partition("=")[2] for items in run for item in items} for run in runs)
    assert len(first) == len(second) == 1
    assert first != second


def test_the_clock_is_right_in_utilities_too(write):
    since = f'(current-dateTime() - xs:dateTime("{datetime.now(UTC).isoformat()}")) div xs:dayTimeDuration("PT1S")'
    fields = {"f": {"value": "$o/@k", "utility": f"$o/@k * number({since} >= 0) * 7"}}
    spec = {"source": write("d.xml", '<r><o k="1"/></r>'), "for": {"$o": "/r/o"}, "return": fields}
    assert xarframe.mine(spec, miner="tku", k=1).itemsets["utility"].to_pylist() == [7]


def test_a_seed_decides_the_random_numbers(write):
    drawn = "random-number-generator(string($r)) ! (?number, ?next()?number, ?permute(1 to 9))"
    source = write("d.xml", "<r><o>a</o><o>b</o><o>a</o></r>")
    (first,), (other,), (again,) = values(source, "/r/o", f"string-join({drawn}, ' ')")
    assert first == again != other
    number, following, *permuted = first.split()
    assert number != following and permuted != sorted(permuted) == [*"123456789"]
