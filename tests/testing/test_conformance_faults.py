"""Each check of the kit catches the plugins that it is there for, and says what to mend."""

import importlib
import itertools
import sys
from dataclasses import replace

import numpy as np
import pytest
from pydantic import BaseModel, Field, create_model

from xarframe import SpecError
from xarframe.plugin import (
    Findings,
    FrequencyOptions,
    Itemsets,
    Label,
    Measure,
    Miner,
    Options,
    Ragged,
    Rules,
    Writer,
    confident_splits,
    frequent_itemsets,
)
from xarframe.registry import registry
from xarframe.testing import ConformanceError, conformance_checks

TICKS = itertools.count()


def sound(dataset, options, run, min_count=None):
    least = min_count or (options.least_count(len(dataset)) if options.min_count or options.min_support else 5)
    itemsets = frequent_itemsets(dataset.baskets, least, min(options.max_length or 3, 3), run)
    rules = confident_splits(itemsets, options.min_confidence, options.max_consequent, run).rules(itemsets, run)
    return Findings(len(dataset), itemsets, rules, why_empty="Lower a threshold.")


def miner(mine, options=FrequencyOptions, **more):
    return Miner("own", "", options, mine, **more)


def changing(change):
    """A miner that alters sound findings."""
    return miner(lambda dataset, options, run: change(sound(dataset, options, run)))


def with_rules(**changes):
    def change(found):
        return replace(found, rules=replace(found.rules, **{name: own(found.rules) for name, own in changes.items()}))

    return changing(change)


def with_options(**changes):
    return miner(lambda dataset, options, run: sound(dataset, options.model_copy(update=changes), run))


def singles(choose):
    """A miner of the single items that `choose(dataset, run)` gives."""

    def mine(dataset, _options, run):
        items = np.array(choose(dataset, run), int)
        itemsets = Itemsets(Ragged.from_singles(items, len(dataset.items)), dataset.baskets.frequencies()[items])
        return Findings(len(dataset), itemsets, why_empty="There are no items.")

    return miner(mine, Options)


def exclusive(dataset, options, run):
    return sound(dataset, options, run, options.min_count and options.min_count + 1)


def with_floats(dataset, options, run):
    return sound(dataset, options, run, options.min_support and int(np.ceil(float(options.min_support) * len(dataset))))


def rounding_down(dataset, options, run):
    return sound(dataset, options, run, options.min_support and int(options.min_support * len(dataset)))


def spoiling(dataset, _run):
    dataset.baskets.values[0] += 1
    return [0]


def wrong_expression(dataset, _options, _run):
    labels = [Label("any", "expression", expression="total"), Label("web", "expression", expression='@channel="web"')]
    sides = (Ragged.from_lists([[len(dataset.items) + number]], 99) for number in range(2))
    return Findings(100, rules=Rules(*sides, np.array([100]), np.array([100]), None), labels=labels)


def own_options(mine=None, **fields):
    return miner(mine or singles(lambda *_: [0]).mine, create_model("Own", __base__=Options, **fields))


class Loose(BaseModel):
    size: int = 1


def dividing(dataset, options, run):
    return singles(lambda *_: [1 // options.k]).mine(dataset, options, run)


BROKEN = [
    ("counts", with_rules(counts=lambda own: own.counts - 1), r"the rule \{.*\} => \{.*\} has the count \d+, but"),
    ("counts", with_rules(antecedent_counts=lambda own: own.counts), "has the antecedent_count"),
    ("counts", with_rules(consequent_counts=lambda own: own.counts), "has the consequent_count"),
    ("counts", with_rules(consequents=lambda own: own.antecedents), "has a label twice"),
    ("counts", changing(lambda found: replace(found, scope="row")), 'in one row, as the scope is "row"'),
    ("counts", changing(lambda found: replace(found, records=99)), "`records` is 99, but there are 100"),
    (
        "counts",
        changing(lambda found: replace(found, itemsets=Itemsets(found.itemsets.items, found.itemsets.counts - 1))),
        r"the itemset \{.*\} has the count",
    ),
    ("counts", singles(lambda *_: [0, 0]), "is there twice"),
    ("counts", miner(wrong_expression, Options, view="nodes"), r"\{any\} => \{web\} has the count 100"),
    ("counts", miner(lambda data, *rest: data.tables[0] and sound(data, *rest), view="tables"), "written `patterns`"),
    ("counts", singles(lambda *_: []), "finds nothing.*Pass options"),
    ("counts", own_options(target=(str, ...)), 'needs the option "target".*Pass options'),
    ("thresholds", miner(exclusive), r"with min_count: \d+, it loses"),
    ("thresholds", miner(with_floats), r"with min_support: 0.07, it loses.*not as floats"),
    ("thresholds", miner(rounding_down), r"with min_support: 0.\d+, it reports"),
    ("thresholds", with_options(min_confidence=FrequencyOptions().min_confidence), "with min_confidence.*it reports"),
    ("thresholds", with_options(max_length=None), "with max_length.*it reports"),
    ("thresholds", with_options(max_consequent=None), "with max_consequent.*it reports"),
    ("repeatability", singles(lambda *_: [next(TICKS) % 2]), "two runs differ: only the first result has"),
    ("repeatability", singles(lambda _, run: [0, 1] if run.jobs == 1 else [1, 0]), "1 and 2 jobs.*another order"),
    ("repeatability", singles(spoiling), "changes the dataset"),
    ("record_order", singles(lambda data, _: data.baskets.row(0)), "another order.*Break ties"),
    ("empty_input", singles(lambda data, _: [data.baskets.frequencies().argmax()]), "with no records.*ValueError"),
    ("empty_input", changing(lambda found: replace(found, why_empty="")), "Set Findings.why_empty"),
    ("bad_options", own_options(dividing, k=(int, 1)), "with k: 0.*ZeroDivisionError.*Narrow the option's type"),
    ("bad_options", own_options(window=(Loose, Loose())), "Loose takes a misspelt option in silence"),
    ("described_options", own_options(k=(int, Field(1))), "the option k has no help"),
    ("round_trip", miner(sound, describe=lambda result: [str(result.dataset)]), "only on what is saved"),
    ("round_trip", miner(sound, classify=lambda *_: None), "in predict, classify of the miner own failed"),
    ("any_counts", Measure("own", "", lambda n: n.both / n.both.max()), "with no rules.*ValueError"),
    ("any_counts", Measure("own", "", lambda n: n.both / int(n.records)), "with unknown counts"),
    ("rule_by_rule", Measure("own", "", lambda n: n.both / n.both.sum()), "the rule's own counts"),
    ("any_result", Writer("own", "", (), lambda *_: print("rules")), "writes nothing"),
    (
        "any_result",
        Writer("own", "", (), lambda result, stream, _: stream.write(b"%f" % result.rules["lift"][0].as_py())),
        "with an empty result.*IndexError",
    ),
    (
        "any_result",
        Writer("own", "", (), lambda result, stream, _: stream.write(str(result.rules.to_pylist()).encode("ascii"))),
        "not ASCII.*UnicodeEncodeError",
    ),
    ("repeatability", Writer("own", "", (), lambda _, stream, __: stream.write(b"%d" % next(TICKS))), "in two ways"),
]


def check_of(plugin, name):
    (check,) = (check for check in conformance_checks(plugin) if check.name == name)
    return check


def test_the_miner_that_the_broken_ones_start_from_passes():
    for check in conformance_checks(miner(sound)):
        check()


@pytest.mark.parametrize(("name", "plugin", "message"), BROKEN, ids=[case[0] for case in BROKEN])
def test_a_broken_plugin_is_caught(name, plugin, message):
    with pytest.raises(ConformanceError, match=f"(?s)^own: .*{message}"):
        check_of(plugin, name)()
    assert not any(name == "own" for _, name in registry().owners)


@pytest.fixture
def careless(write, monkeypatch):
    source = """
import numba
import numpy as np
from xarframe.plugin import Findings, Itemsets, Miner, Options, Ragged, hookimpl

def mine(dataset, options, run):
    items = np.array([dataset.items.find(text) for text in set(dataset.items.labels.to_pylist())])
    return Findings(len(dataset), Itemsets(Ragged.from_singles(items, 99), dataset.baskets.frequencies()[items]))

@hookimpl
def xarframe_miners():
    return [Miner("own", "", Options, mine)]
"""
    write("careless.py", source)
    monkeypatch.syspath_prepend(".")
    yield importlib.import_module("careless")
    del sys.modules["careless"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("light_imports", r"careless: importing it loads numba \("), ("another_process", "Sort a set of texts")],
)
def test_what_only_a_new_process_shows_is_caught(careless, name, message):
    with pytest.raises(ConformanceError, match=message):
        check_of(careless, name)()


def test_checks_can_be_skipped_and_slips_are_refused():
    names = [check.name for check in conformance_checks(miner(sound), skip=["record_order"])]
    assert "counts" in names and "record_order" not in names
    with pytest.raises(SpecError, match=r'(?s)no check "record-order".*"record_order"'):
        conformance_checks(miner(sound), skip=["record-order"])
    with pytest.raises(SpecError, match=r'(?s)no miner "min_count".*own'):
        conformance_checks(miner(sound), {"min_count": 5})
