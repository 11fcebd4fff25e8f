from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

import xarframe
from join_worlds import items_of, worlds
from xarframe.runtime.run import Run

MORE = settings(max_examples=2 * settings().max_examples)


@MORE
@given(worlds())
def test_a_record_has_the_items_of_all_its_rows(tmp_path, world):
    dataset = xarframe.load(world.spec(tmp_path))
    assert list(dataset.transactions()) == [sorted(set().union(*map(items_of, rows))) for rows in world.records()]


@MORE
@given(worlds(), st.data())
def test_utilities_add_up_over_distinct_choices(tmp_path, world, data):
    valued, low = (data.draw(st.integers(0, len(world.ties) - 1)) for _ in range(2))
    chain = [low]
    while chain[-1]:
        chain.append(world.ties[chain[-1]][0])
    high = data.draw(st.sampled_from(chain))
    formula = data.draw(st.sampled_from(["{} * 0.5 + {}", "round({} div 2 + {}, 1)"]))
    spec = world.spec(tmp_path)
    spec["return"][f"f{valued}"] = {"value": f"$t{valued}/v", "utility": formula.format(f"$t{low}/@n", f"$t{high}/@n")}
    dataset = xarframe.load(spec)
    baskets, amounts = (view := dataset.utilities(Run())).baskets, view.amounts

    assert baskets.rows == len(world.records())
    for record, rows in enumerate(world.records()):
        expected = Counter()
        for own, one, other in {(row[valued], row[low], row[high]) for row in rows if row[valued]}:
            is_present = one and other and None not in (one.amount, other.amount)
            for value in set(own.values):
                expected[f"f{valued}={value}"] += one.amount / 2 + other.amount if is_present else 0
        entries = range(baskets.offsets[record], baskets.offsets[record + 1])
        assert {dataset.items[baskets.values[entry]]: amounts[entry] for entry in entries} == dict(expected)
