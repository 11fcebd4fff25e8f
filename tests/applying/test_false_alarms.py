"""Simulations: `significance` and `check` hold their levels on dependent records, and still find what is there.

`HYPOTHESIS_PROFILE=thorough pytest -s -m slow` makes 500 runs of each, and prints the figures.
"""

import random

import pytest
from hypothesis import settings

import xarframe
from simulated_shops import (
    document,
    looked_up,
    many_lines,
    mined,
    one_giant,
    shared_parent,
    shared_partner,
    shared_products,
    under_headings,
)

pytestmark = pytest.mark.slow

RUNS = max(20, settings().max_examples // 3)
TESTED = {"significance": 0.05, "min_confidence": 0, "max_length": 3}
SHOPS = [
    (shared_partner, "apriori", (40, 30)),
    (shared_partner, "xar", (400, 3)),
    (shared_parent, "apriori", (40, 30)),
    (many_lines, "xar", (40, 30)),
    (many_lines, "xar", (400, 3)),
    (shared_products, "apriori", (100, 1000)),
]


def name_of(value):
    return getattr(value, "__name__", str(value))


@pytest.mark.parametrize(("shop", "miner", "sizes"), SHOPS, ids=name_of)
def test_significance_holds_its_level_and_finds_a_real_rule(shop, miner, sizes):
    alarms, finds = (
        sum(bool(len(mined(shop(seed, tie, *sizes), miner, **TESTED).rules)) for seed in range(runs))
        for tie, runs in ((0, RUNS), (0.6, RUNS // 4))
    )
    print(shop.__name__, miner, sizes, f"{alarms} of {RUNS} on noise, {finds} of {RUNS // 4} with a tie")
    assert alarms <= 0.05 * RUNS
    assert finds >= 0.8 * (RUNS // 4)


@pytest.mark.parametrize("shop", [looked_up, under_headings])
def test_a_partner_is_the_same_evidence_however_a_field_reaches_it(shop):
    for tie in (0, 0.9):
        found, joined = (mined(each(1, tie, 30, 4), "apriori", **TESTED).rules for each in (shop, shared_partner))
        assert found.to_pylist() == joined.to_pylist() and bool(len(found)) == bool(tie)


def test_a_few_large_partners_tell_only_if_they_agree():
    def rules(shares):
        generator = random.Random(0)
        xml = "".join(f'<c id="{n}" land="{n % 2}"/>' for n in range(len(shares)))
        xml += "".join(
            f'<o c="{n}" pay="{generator.random() < own}"/>' for n, own in enumerate(shares) for _ in range(300)
        )
        spec = {
            "for": {"$o": "/r/o", "$c": "/r/c"},
            "where": "$o/@c = $c/@id",
            "return": {"pay": "$o/@pay", "land": "$c/@land"},
        }
        return len(mined((spec, xml), "apriori", **TESTED).rules)

    assert rules([0.8, 0.2] * 6)
    assert not rules([0.8, 0.2] * 2)
    assert not rules([0.9, 0.1, 0.9, 0.1, 0.9, 0.9, 0.1, 0.1, 0.9, 0.1, 0.9, 0.9])


def test_a_rule_about_one_named_partner_needs_no_others():
    xml = "".join(f'<p id="{n}" name="p{n}"/>' for n in range(8))
    xml += "".join(f'<o p="{n % 8}" wrap="{n % 8 == 0 or n % 3 == 0}"/>' for n in range(600))
    spec = {
        "for": {"$o": "/r/o", "$p": "/r/p"},
        "where": "$o/@p = $p/@id",
        "return": {"wrap": "$o/@wrap", "p": "$p/@name"},
    }
    assert mined((spec, xml), "xar", significance=0.05).rules["antecedent"].to_pylist() == [["p=p0"]]


@pytest.mark.parametrize(("shop", "miner", "sizes"), [*SHOPS, (one_giant, "apriori", ())], ids=name_of)
def test_check_passes_documents_like_the_mined_ones(shop, miner, sizes):
    failures = 0
    for seed in range(0, RUNS, 2):
        old, new = shop(seed, 0.3, *sizes), shop(seed + 1, 0.3, *sizes)
        result = mined(old, miner, min_count=5, min_confidence=0.5, max_length=3)
        assert result.check(document(old))
        failures += not result.check(document(new))
    print(shop.__name__, miner, sizes, f"{failures} of {RUNS // 2} checks fail")
    assert failures <= 0.01 * (RUNS // 2)


@pytest.mark.parametrize(("shop", "sizes"), [(shared_partner, (400, 3)), (many_lines, (200, 20))])
def test_check_fails_a_rule_that_has_decayed(shop, sizes):
    result = mined(shop(0, 0.9, *sizes), "xar", min_count=5, min_confidence=0.8, max_length=2)
    outcome = result.check(document(shop(1, 0.1, *sizes)))
    failed = {rule["rule"] for rule in outcome.rules.to_pylist() if not rule["passed"]}
    assert failed == {*outcome.violations["rule"].to_pylist()} != set()
    assert "when mined" in str(outcome)


def test_check_allows_for_the_luck_of_the_best_rules():
    def noise(seed, records):
        generator = random.Random(seed)
        rows = (" ".join(f'f{n}="{generator.randrange(3)}"' for n in range(12)) for _ in range(records))
        return f"<r>{''.join(f'<o {row}/>' for row in rows)}</r>".encode()

    spec = {"for": {"$o": "/r/o"}, "return": {f"f{n}": f"$o/@f{n}" for n in range(12)}}
    new = noise(-1, 3000)
    for seed in range(5):
        assert xarframe.mine(spec, noise(seed, 150), "apriori", top=3, max_length=3, min_confidence=0.7).check(new)
