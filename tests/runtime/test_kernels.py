"""Kernels give one answer, as plain Python and compiled, and their cache looks after itself."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import xarframe.plugin
from xarframe import Dataset, plugin
from xarframe.plugin import InnerKernel, Kernel, Ragged
from xarframe.runtime import arrays

WORDS = np.array([0, 1, 12, -1, -(2**63), 2**63 - 1])
count_bits = plugin.popcount


def adding(helper, amount):
    @Kernel
    def add(word):
        return helper(word) + amount

    return add


one_more, two_more = adding(plugin.popcount, 1), adding(plugin.popcount, 2)


@Kernel
def halvings(number):
    if number < 2:
        return 0
    return 1 + halvings(number // 2)


@Kernel
def by_every_route(words, stop):
    found = np.zeros((len(words), 9), np.int64)
    for row, word in enumerate(words):
        if plugin.stopped(stop):
            break
        local = plugin.popcount
        found[row, 0], found[row, 1] = plugin.popcount(word), xarframe.plugin.popcount(word)
        found[row, 2], found[row, 3] = count_bits(word), local(word)
        found[row, 4], found[row, 5] = one_more(word) - 1, two_more(word) - 2
        found[row, 6] = sum([plugin.popcount(word & arrays.bit(place)) for place in range(64)])
        found[row, 7], found[row, 8] = plugin.lowest_bit(word), halvings(word)
    return found


def test_a_helper_works_however_it_is_reached(both_kernel_modes):
    bits = [0, 1, 2, 64, 1, 63]
    expected = [*[bits] * 7, [64, 0, 2, 0, 63, 0], [0, 0, 3, 0, 0, 62]]
    assert by_every_route(WORDS, plugin.Run().stop).T.tolist() == expected
    assert (one_more(7), two_more(7)) == (4, 5)


@Kernel
def applied(helper, word):
    return helper(word)


def test_a_helper_may_be_an_argument(both_kernel_modes):
    assert [applied(helper, 8) for helper in (plugin.popcount, plugin.lowest_bit, plugin.bit)] == [1, 3, 256]


def test_helpers_work_outside_kernels():
    assert (plugin.stopped(plugin.Run().stop), plugin.popcount(-1), plugin.lowest_bit(8)) == (False, 64, 3)


@InnerKernel
def ends(rows):
    return len(rows), rows.rows, rows.row(0)[0], rows[-1][-1]


@Kernel
def doubled(rows):
    made = plugin.Ragged(rows.offsets, 2 * rows.values, width=2 * rows.width)
    return made, ends(made)


def test_a_ragged_is_a_sequence_of_rows_in_kernels_too(both_kernel_modes):
    made, seen = doubled(Ragged.from_lists([[1], [], [2], [0, 3]], 4))
    assert ([row.tolist() for row in made], made.width, seen) == ([[2], [], [4], [0, 6]], 8, (4, 4, 2, 6))


def test_baskets_are_a_sequence_of_rows():
    baskets = pickle.loads(pickle.dumps(Dataset.from_transactions([["a"], [], ["b"], ["a", "b"], ["c"]]).baskets))
    assert len(baskets) == 5
    assert [row.tolist() for row in baskets] == [[0], [], [1], [0, 1], [2]]
    assert [row.tolist() for row in reversed(baskets[1::2])] == [[0, 1], []]
    with pytest.raises(IndexError):
        baskets[5]


def test_splits_and_counts_are_as_long_as_their_rules():
    run, baskets = plugin.Run(), Ragged.from_lists([[0, 1]], 2)
    assert len(plugin.confident_splits(plugin.frequent_itemsets(baskets, 1, None, run), 1, None, run)) == 2
    assert len(plugin.Counts(*np.ones((3, 7)), 9.0)) == 7


def test_a_kernel_that_numba_refuses_still_answers_on_large_input():
    @Kernel
    def total(lengths):
        return plugin.offsets_of(lengths)[-1] + plugin.popcount(3)

    with pytest.warns(RuntimeWarning, match="cannot compile the kernel total"):
        assert total(np.ones(10_000, np.int64)) == 10_002


OWN = "import sizes\nfrom xarframe import plugin\n@plugin.Kernel\ndef work(a): return sizes.scaled(a[-1]) + sizes.EXTRA"
SIZES = "from xarframe import plugin\nEXTRA = {}\n@plugin.Kernel\ndef scaled(number): return {} * number"
RUN = "import numpy, own; print(own.work(numpy.arange(10_001)))"


def test_the_cache_sees_edits_in_other_modules(python, write):
    write("own.py", OWN)
    for extra, factor in (1, 2), (1, 30):
        write("sizes.py", SIZES.format(extra, factor))
        assert python("-c", RUN) == (0, f"{10_000 * factor + extra}\n", "")


@pytest.mark.parametrize(
    ("ending", "damage"),
    [
        ("nbi", lambda data: data[: len(data) // 2]),
        ("nbi", lambda data: b""),
        ("nbc", lambda data: data[: len(data) // 2]),
        ("nbc", lambda data: data[:300] + bytes(200) + data[500:]),
    ],
)
def test_a_damaged_cache_heals(write, monkeypatch, ending, damage):
    from xarframe.runtime import compiler

    monkeypatch.setattr(compiler.numba.config, "CACHE_DIR", str(Path.cwd() / "cache"))

    def run():
        dispatcher = compiler._dispatcher.__wrapped__(arrays.mixed, is_helper=False)
        return dispatcher(5), len(dispatcher.stats.cache_hits)

    answer, _ = run()
    (path,) = Path("cache").rglob(f"*.{ending}")
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(answer, 0), (answer, 1)]
