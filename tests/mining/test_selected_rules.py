import math
import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import brute_force
import xarframe
from join_worlds import worlds
from xarframe import Dataset, LimitError, Limits, SpecError
from xarframe.mining.top_rules import best, space

SIDES = ("antecedent", "consequent")
TEMPLATES = [f"{side}_{kind}" for side in SIDES for kind in ("has", "only")]


def sometimes(strategy):
    return st.tuples(st.integers(0, 2), strategy).map(lambda drawn: drawn[1] if drawn[0] == 2 else None)


def draw_options(data, names):
    options = {
        "top": data.draw(st.none() | st.integers(1, 30)),
        "min_count": data.draw(sometimes(st.integers(1, 4))),
        "min_confidence": data.draw(brute_force.shares),
        "max_length": data.draw(sometimes(st.integers(2, 4))),
        "max_consequent": data.draw(sometimes(st.integers(1, 2))),
        "improving": data.draw(sometimes(st.just(True))),
        "significance": data.draw(sometimes(st.sampled_from([0.05, 0.93]))),
    }
    for name in data.draw(st.lists(st.sampled_from(TEMPLATES), max_size=2)) if names else []:
        options[name] = data.draw(st.lists(st.sampled_from(names), min_size=1, max_size=2 if "has" in name else 6))
    for side in SIDES:
        if f"{side}_only" in options:
            options[f"{side}_only"] += options.get(f"{side}_has", [])
    return options


def is_named(item, names):
    return item in names or item.partition("=")[0] in names


def p_value(records, both, left, right):
    tables = (math.comb(left, n) * math.comb(records - left, right - n) for n in range(both, min(left, right) + 1))
    return Fraction(sum(tables), math.comb(records, right))


def passing_rules(itemsets, of_rule, items, options):
    lefts, rights = ({own for own in items if is_named(own, options.get(f"{s}_only") or items)} for s in SIDES)

    def level(length):
        sizes = range(1, min(options["max_consequent"] or length, length - 1, len(rights)) + 1)
        space = sum(
            math.comb(len(rights), n) * math.comb(len(lefts) - max(0, n - len(rights - lefts)), length - n)
            for n in sizes
        )
        return options["significance"] / 2 ** (length - 1) / space

    def passes(left, right, own):
        counts, records = of_rule(left, right)
        wanted = [
            (side, name) for s, side in zip(SIDES, (left, right), strict=True) for name in options.get(f"{s}_has", [])
        ]
        simpler = [Fraction(counts[part | right], counts[part]) for part in brute_force.subsets(left) - {left}]
        return (
            left <= lefts
            and right <= rights
            and all(any(is_named(item, [name]) for item in side) for side, name in wanted)
            and (not options["improving"] or Fraction(*own[:2]) > max([Fraction(own[2], records), *simpler]))
            and (not options["significance"] or p_value(records, *own) <= level(len(left | right)))
        )

    frequent = brute_force.frequent(itemsets, options["min_count"] or 1, options["max_length"])
    rules = brute_force.rules(frequent, options["min_confidence"], options["max_consequent"], lambda *s: of_rule(*s)[0])
    return {sides: own for sides, own in rules.items() if passes(*sides, own)}


def check(dataset, miner, counts, options, of_rule=None):
    """`of_rule` gives the counts in a rule's unit, and its size. Shared subtrees may make the test stricter there."""
    is_plain, of_rule = of_rule is None, of_rule or (lambda *_: (counts, len(dataset)))
    result = dataset.mine(miner, **options)
    expected = passing_rules(counts, of_rule, dataset.items.labels.to_pylist(), options)
    found = brute_force.rules_of(result)

    def ranks(rules):
        return [
            (Fraction(a * c, of_rule(*sides)[1]) - both, sum(map(len, sides))) for sides, (both, a, c) in rules.items()
        ]

    assert found.items() <= expected.items()
    if options["significance"] and not is_plain:
        expected = brute_force.rules_of(dataset.mine(miner, **options | {"top": 10**6}))
    top = options["top"] or (None if options["min_count"] else 100)
    assert (ranks(found) if result.is_ranked else sorted(ranks(found))) == sorted(ranks(expected))[:top]
    assert result.is_ranked or not top
    assert (
        brute_force.itemsets_of(result).items() >= {left | right: counts[left | right] for left, right in found}.items()
    )
    if options["significance"]:
        exact = [float(p_value(of_rule(*sides)[1], *own)) for sides, own in found.items()]
        p_values = result.rules["p_value"].to_pylist()
        assert (p_values if is_plain else [*map(min, p_values, exact)]) == pytest.approx(exact, rel=1e-9, abs=0)
    return result


@pytest.mark.parametrize("hard_effort", [0, 10])
@settings(max_examples=2 * settings().max_examples)
@given(brute_force.baskets | brute_force.many_baskets, st.data())
def test_selected_rules_match_brute_force(both_kernel_modes, monkeypatch, hard_effort, baskets, data):
    monkeypatch.setattr(best, "_HARD_EFFORT", hard_effort)
    monkeypatch.setattr(space, "_FEWEST_ENTRIES_TO_SHARE", data.draw(st.sampled_from([0, 20_000])))
    options = draw_options(data, sorted({item for basket in baskets for item in basket}))
    check(Dataset.from_transactions(baskets), "apriori", brute_force.count_itemsets([own] for own in baskets), options)


@given(worlds(), st.data())
def test_selected_rules_over_joins_match_brute_force(both_kernel_modes, tmp_path, world, data):
    dataset = xarframe.load(world.spec(tmp_path))
    names = [field.name for field in dataset.fields] + dataset.items.labels.to_pylist()
    counted = world.counted()
    counted.assert_units(check(dataset, "xar", counted.itemsets, draw_options(data, names), counted.of_rule))


@pytest.mark.parametrize("miner", ["apriori", "xar"])
@pytest.mark.parametrize("seed", range(6))
def test_many_sparse_records_match_brute_force(write, miner, seed):
    generator = random.Random(seed)

    def line():
        first = int(60 * generator.random() ** 2)
        return {first, generator.choice([first + 1, first // 2]), generator.randrange(60)}

    orders = [[line() for _ in range(generator.randrange(3))] for _ in range(2500)]
    lines = ("".join(f"<l>{''.join(f'<v>{n}</v>' for n in own)}</l>" for own in order) for order in orders)
    write("d.xml", f"<r>{''.join(f'<o>{own}</o>' for own in lines)}</r>")
    dataset = xarframe.load({"source": "d.xml", "for": {"$o": "/r/o", "$l": "$o/l"}, "return": {"v": "$l/v"}})
    rows = ([{f"v={n}" for n in own} for own in order] for order in orders)
    counts = brute_force.count_itemsets(own if miner == "xar" else [set().union(*own)] for own in rows)
    options = {"top": 60 * seed + 9, "min_count": 2, "min_confidence": Fraction(seed, 10), "max_length": None}
    options |= {
        "max_consequent": seed % 3 or None,
        "improving": seed % 2 == 1,
        "significance": 0.05 if seed == 3 else None,
    }
    lines = [[{f"v={n}" for n in own}] for order in orders for own in order]
    in_lines = brute_force.count_itemsets(lines), len(lines)
    check(dataset, miner, counts, options, (lambda *_: in_lines) if miner == "xar" else None)


@pytest.mark.parametrize("search", [{"top": 100}, {"min_count": 5, "min_confidence": 0}])
def test_shuffled_data_has_no_significant_rule(search):
    rows = [[n % 2, n % 2, n % 4, n % 3, n % 6] for n in range(300)]

    def rules(columns, **options):
        baskets = [[f"{field}={value}" for field, value in enumerate(row)] for row in zip(*columns, strict=True)]
        return len(Dataset.from_transactions(baskets).mine("apriori", **search, **options).rules)

    columns = list(zip(*rows, strict=True))
    shuffles = [[own.sample(column, 300) for column in columns] for own in map(random.Random, range(100))]
    assert rules(columns, significance=0.05)
    assert rules(shuffles[0], improving=True)
    assert sum(not rules(shuffled, significance=0.05) for shuffled in shuffles) >= 95


@pytest.mark.parametrize("others", [0, 1, 7])
@pytest.mark.parametrize("options", [{}, {"improving": True}, {"top": 5000}, {"consequent_has": ["7", "8", "9"]}])
def test_ties_among_items_that_are_always_together_do_not_explode(others, options):
    dataset = Dataset.from_transactions([range(60)] * 2 + [[]] * others)
    rules = brute_force.rules_of(dataset.mine("apriori", **options))
    assert len(rules) == (0 if "improving" in options and not others else options.get("top", 100))
    assert max((len(left | right) for left, right in rules), default=2) <= (5 if "consequent_has" in options else 3)


@pytest.mark.parametrize("options", [{"top": 7}, {"top": 150}, {"min_count": 9, "improving": True}])
@pytest.mark.parametrize("hard_effort", [0, 10])
def test_ties_are_settled_alike_for_any_jobs_and_aims(monkeypatch, options, hard_effort):
    # Each field has three copies, so every rule ties with many others.
    rows = [(a, b, a & b) for a, b in product((0, 1), repeat=2)] * 9
    dataset = Dataset.from_transactions([[f"{n}={v}" for n, v in enumerate(row * 3) if v] for row in rows])
    expected = dataset.mine("apriori", jobs=1, **options)
    monkeypatch.setattr(best, "_HARD_EFFORT", hard_effort)
    monkeypatch.setattr(space, "_FEWEST_ENTRIES_TO_SHARE", 0)
    for jobs in (2, 3, 16):
        result = dataset.mine("apriori", jobs=jobs, **options)
        assert result.rules.equals(expected.rules)
        assert result.itemsets.equals(expected.itemsets)


def test_exactly_independent_fields_give_the_shortest_rules():
    dataset = Dataset.from_transactions([[f"{n}={v}" for n, v in enumerate(row)] for row in product("xy", repeat=7)])
    result = dataset.mine("apriori")
    assert {len(left | right) for left, right in brute_force.rules_of(result)} == {2}
    assert result.rules["leverage"].to_pylist() == [0] * 100
    assert "top: 100" in result.notes[0]


def test_templates_make_an_exploding_search_finish():
    dataset, limits = Dataset.from_transactions([range(60)] * 2), Limits(rows=10_000)
    result = dataset.mine("apriori", min_count=1, antecedent_only=[1, 2, 3], consequent_only=4, limits=limits)
    assert len(result.rules) == 7
    with pytest.raises(LimitError, match=r"more than 10,000 rules\nSet `top`"):
        dataset.mine("apriori", min_count=1, consequent_only=4, limits=limits)


def test_an_endless_search_is_refused(monkeypatch):
    monkeypatch.setattr(space, "Limits", lambda: Limits(rows=50))
    with pytest.raises(LimitError, match=r"tried 100 rules and is not done\nSet max_length"):
        Dataset.from_transactions(product("ab", "cd", "ef", "gh")).mine("apriori", top=5, limits=Limits(rows=100))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"consequent_has": "mlk"}, 'neither a field nor an item.*\nDid you mean "milk"'),
        ({"antecedent_only": ["iten"]}, 'Did you mean "item"'),
        ({"antecedent_has": "tea", "antecedent_only": "milk"}, "antecedent_only rules that out"),
        ({"antecedent_has": ["tea"] * 31}, "at most 30"),
        ({"top": 3, "find": "closed"}, "top chooses among rules"),
        ({"improving": True, "search": "level-wise"}, "cannot apply improving"),
        ({"significance": 0}, "above 0 and below 1"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(SpecError, match=message):
        Dataset.from_transactions([["milk", "tea"]]).mine("apriori", **options)


def test_itemsets_with_no_threshold_say_which_one_they_take():
    result = Dataset.from_transactions([["a"]] * 19 + [["b"]]).mine("apriori", find="closed")
    assert (len(result.itemsets), result.notes) == (
        1,
        ("no min_support or min_count is set, so min_support is 10%: 2 records",),
    )


def test_an_empty_selection_names_what_was_asked():
    result = Dataset.from_transactions([[1, 2], [1, 2], [3]]).mine("apriori", significance=0.05)
    assert "No rule passes all of min_confidence, significance." in result.notes[-1]
