"""The subgroups miner, against brute force and on planted effects."""

import math
import re
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from subgroup_worlds import NOISE, document, fields_of, flat, noise, noise_columns
from xarframe import InputError, LimitError, SpecError
from xarframe_subgroups.search.significance import Scores, evidence

NUMBERS = [-2, 0, 1.5, 7, 30]
FIELDS = {name: {"value": f"$r/{name}", **({"bins": "auto"} if name in "nmy" else {})} for name in "ktnmy"}


def values(choices, least=0, most=1):
    return st.lists(st.sampled_from(choices), min_size=least, max_size=most, unique=True)


some_records = st.lists(
    st.fixed_dictionaries(
        {
            "k": values("pqr"),
            "t": values("uv", most=2),
            "n": values(NUMBERS),
            "m": values(NUMBERS[:3], most=2),
            "y": values([-40, 0, 1, 2, 3, 11, 100]),
        }
    ),
    min_size=6,
    max_size=25,
).filter(lambda records: len({y for record in records for y in record["y"]}) > 1)


def load(records, fields=FIELDS):
    rows = ("".join(f"<{name}>{value}</{name}>" for name in record for value in record[name]) for record in records)
    xml = "<d>\n" + "".join(f"<r>{row}</r>\n" for row in rows) + "</d>"
    return xarframe.load({"for": {"$r": "/d/r"}, "return": fields}, xml.encode())


def holds(condition, record):
    pattern = r"(?:not |has )?(?:(\S+) <= )?(\w)(?:=(.*)| >= (.*)| < (.*))?"
    low, name, item, other_low, high = re.fullmatch(pattern, condition).groups()
    if item:
        return (item in record[name]) != condition.startswith("not ")
    is_met = any(name in "kt" or float(low or other_low or "-inf") <= n < float(high or "inf") for n in record[name])
    return is_met != condition.startswith("not ")


def all_conditions(records, min_count):
    for name in "ktnm":
        seen = [value for record in records for value in record[name]]
        if name in "kt":
            common = [value for value in set(seen) if seen.count(value) >= min_count]
            yield from (f"{sign}{name}={value}" for value in common for sign in ("", "not "))
        else:
            yield from (f"{name} {sign} {edge}" for edge in sorted(set(seen))[1:] for sign in ("<", ">="))
            if all(len(record[name]) < 2 for record in records):
                yield from (f"{low} <= {name} < {high}" for low, high in combinations(NUMBERS, 2))
        if name in "nm" or len(set(seen)) > 1:
            yield from (f"has {name}", f"not {name}")


def cover_of(conditions, records):
    return frozenset(row for row, record in enumerate(records) if all(holds(text, record) for text in conditions))


@given(some_records, st.integers(1, 3), st.integers(1, 3), st.sampled_from(["high", "low", "both"]))
def test_the_exact_search_agrees_with_brute_force(records, max_length, min_count, direction):
    options = {"max_length": max_length, "min_count": min_count, "direction": direction, "significance": 1}
    result = load(records).mine("subgroups", target="y", top=2, search="exact", **options)
    records = [record for record in records if record["y"]]
    y = [Fraction(record["y"][0]) for record in records]
    singles, covers = (
        {cover_of([text], records) for text in all_conditions(records, min_count)},
        {cover_of([], records)},
    )
    for _ in range(max_length):
        covers |= {cover & single for cover in covers for single in singles if len(cover & single) >= min_count}

    def excess(cover, cell):
        return sum(y[row] - sum(y[other] for other in cell) / len(cell) for row in cover & cell)

    def merit(cover):
        quality = excess(cover, everyone) / math.sqrt(len(cover))
        return {"high": quality, "low": -quality, "both": abs(quality)}[direction]

    everyone, rows = cover_of([], records), result.tables["subgroups"].to_pylist()
    found = [cover_of(row["conditions"], records) for row in rows]
    assert result.records == len(records) and result.tables["search"]["is_exact"][0].as_py()
    assert max(map(merit, found), default=0) == pytest.approx(max(map(merit, covers)), abs=1e-9)
    for number, (row, cover) in enumerate(zip(rows, found, strict=True), 1):
        assert len(row["conditions"]) <= max_length and row["count"] == len(cover) >= min_count
        assert row["mean"] == pytest.approx(float(sum(y[record] for record in cover) / len(cover)))
        assert row["quality"] == pytest.approx(excess(cover, everyone) / math.sqrt(len(cover)))
        assert result.explain(number, 0).supporting_count == result.rules["count"][number - 1].as_py()
    is_tied = len(found) > 1 and merit(found[0]) == pytest.approx(merit(found[1]))
    if len(found) > 1 and not is_tied:  # the second owes at most half of its excess to the first
        new = sum(excess(found[1], cell) for cell in (found[0], everyone - found[0]))
        assert found[0] != found[1] and (new / excess(found[1], everyone) >= 0.4999 or has_ranges(rows[0]))


def has_ranges(row):
    """Then a subgroup that only moves their limits may have come between."""
    return any("<" in text or ">" in text for text in row["conditions"])


def planted(seed, size=4000):
    draw = np.random.default_rng(seed)
    columns = noise_columns(draw, size)
    first = (columns["a"] == 1) & (columns["n"] >= 10) & (columns["n"] < 20)
    second = (columns["b"] == 3) & (columns["x"] >= 600)
    return columns | {"y": (draw.normal(size=size) + 3 * first + 2.5 * second - 2 * (columns["c"] == 2)).round(3)}


def test_planted_subgroups_come_back_without_copies_or_idle_conditions():
    dataset = flat(planted(0))
    result = dataset.mine("subgroups", target="y", direction="both", jobs=1)
    first, *others = result.tables["subgroups"]["conditions"].to_pylist()
    assert [text for text in first if text != "not c=2"] == ["a=1", "10 <= n < 20"]
    assert any(row[0] == "b=3" and abs(float(row[-1].removeprefix("x >= ")) - 600) < 8 for row in others)
    assert any("c=2" in row for row in others) and len(others) <= 5
    assert "The search was not exact" in str(result)
    assert dataset.mine("subgroups", target="y", direction="both", jobs=3) == result


def test_one_effect_gives_one_subgroup_even_beside_an_outlier():
    draw = np.random.default_rng(5)
    columns = noise_columns(draw, 3000)
    y = draw.lognormal(size=3000) * np.where((columns["a"] == 0) & (columns["b"] == 4), 8, 1)
    y[np.flatnonzero(columns["a"] == 1)[0]] = 2000
    result = flat(columns | {"y": y.round(2)}).mine("subgroups", target="y")
    assert result.tables["subgroups"]["conditions"].to_pylist() == [["a=0", "b=4"]]


def test_a_steady_trend_is_one_subgroup():
    columns = noise_columns(draw := np.random.default_rng(0), 2000)
    result = flat(columns | {"y": (columns["x"] + draw.normal(0, 50, 2000)).round()}).mine("subgroups", target="y")
    assert [len(row) for row in result.tables["subgroups"]["conditions"].to_pylist()] == [1]


def test_a_share_is_saved_explained_checked_and_reported(write):
    def columns(seed, strength):
        columns = noise_columns(draw := np.random.default_rng(seed), 1500)
        return columns | {"z": draw.random(1500) < 0.05 + strength * (columns["n"] >= 25)}

    spec = {"for": {"$r": "/d/r"}, "return": fields_of("$r", "abnz")}
    source = write("d.xml", document(columns(0, 0.7)).decode())
    xarframe.mine(spec, source, "subgroups", target="z=True").save("r.json")
    result = xarframe.load_result("r.json")
    (row,), (rule,) = result.tables["subgroups"].to_pylist(), result.rules.to_pylist()
    assert (rule["antecedent"], rule["consequent"], rule["confidence"]) == (["n >= 25"], ["z=True"], row["mean"])
    assert f"{row['mean']:.1%}" in str(result) and "The search was exact" in str(result)
    assert result.explain(1).supporting_count == round(row["mean"] * row["count"])
    assert [result.check(document(columns(1, strength))).passed for strength in (0.7, 0.2)] == [True, False]
    result.save("r.html")
    assert Path("r.html").stat().st_size
    low = xarframe.mine(spec, source, "subgroups", target="z=True", direction="low").rules.to_pylist()
    assert [(rule["antecedent"], rule["consequent"]) for rule in low] == [(["n < 25"], ["not z=True"])]


def test_durations_read_as_such():
    records = [{"k": [kind], "y": [took]} for kind, took in [("p", "P3D"), ("q", "PT6H")] * 20]
    text = str(load(records, {name: FIELDS[name] for name in "ky"}).mine("subgroups", target="y"))
    assert "the mean of y is 39 h" in text and re.search(r"k=p +20 +3 d", text)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (None, r"(?s)needs a target.*subgroups: \{target: y\}"),
        ("yy", r'(?s)"yy" is not a field.*Did you mean "y"'),
        ("k=P", r'(?s)no record has the item "k=P".*"k=p"'),
        ("k", r'(?s):2: the target "k" has no mean: "p" is not a number.*target: "k=p"'),
        ("m", r'(?s)"m" has 2 values in the record at .*:3.*m: \{value: "max\(\$r/m\)", bins: auto\}'),
    ],
)
def test_a_bad_target_names_the_place_and_the_line_to_write(target, message):
    dataset = load([{"k": "p", "m": [1], "y": [1]}, {"k": "q", "m": [1, 2], "y": [2]}, {"k": "p"}])
    with pytest.raises((SpecError, InputError), match=message):
        dataset.mine("subgroups", target=target)


def test_the_advice_for_several_durations_works():
    records = [{"y": ["PT1H", "PT3H"]}, {"y": ["PT1H"]}]
    with pytest.raises(SpecError) as caught:
        load(records, {"y": FIELDS["y"]}).mine("subgroups", target="y")
    field = {"value": re.search(r'value: "(.*)"', caught.value.hint)[1], "bins": "auto"}
    assert load(records, {"y": field}).mine("subgroups", target="y").tables["search"]["mean"].to_pylist() == [7200]


def test_an_exact_search_that_would_explode_is_refused():
    with pytest.raises(LimitError, match="too many conjunctions"):
        noise("normal", 0).mine("subgroups", target="y", search="exact")


@pytest.mark.parametrize(
    ("size", "chosen", "ones", "both"), [(2000, 10, 20, 4), (200, 100, 100, 70), (500, 40, 50, 20)]
)
def test_the_evidence_for_a_share_stays_just_below_fishers(size, chosen, ones, both):
    is_one, inside = np.arange(size) < ones, (np.arange(size) < both) | (np.arange(size) >= size - chosen + both)
    ways = sum(math.comb(ones, k) * math.comb(size - ones, chosen - k) for k in range(both, chosen + 1))
    exact = math.log(math.comb(size, chosen)) - math.log(ways)
    assert exact - 4 < evidence(Scores.of(is_one.astype(int)), inside, np.zeros(size, int), 1, [], 0) < exact


def test_what_partners_do_by_chance_is_left_out_and_hides_nothing():
    result = noise("normal by partner", 1, effect=2).mine("subgroups", target="y")
    assert result.tables["subgroups"]["conditions"].to_pylist() == [["a=1"]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", NOISE)
def test_noise_gives_a_subgroup_in_at_most_one_run_in_twenty(kind):
    alarms = sum(
        len(noise(kind, seed).mine("subgroups", target="y", direction="both").rules) > 0 for seed in range(100)
    )
    print(kind, alarms)
    assert alarms <= 5
