"""Frequent and closed sequences, against brute force."""

import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sequence_worlds as worlds
import xarframe
from xarframe import Dataset, Limits
from xarframe_sequences.patterns import best, search

COMPILES = pytest.mark.slow


def found(result):
    rows = result.table().to_pylist()
    counts = {tuple(map(frozenset, row["steps"])): row["count"] for row in rows}
    assert len(counts) == len(rows)
    return counts


def texts(result):
    return ["".join(item for step in steps for item in step) for steps in result.table()["steps"].to_pylist()]


def maybe(values):
    return st.sampled_from([None, None, *values])


@pytest.mark.usefixtures("both_kernel_modes")
@pytest.mark.parametrize("both_kernel_modes", ["interpreted", pytest.param("compiled", marks=COMPILES)], indirect=True)
@pytest.mark.parametrize(("max_gap", "within"), [(None, None), (1, None), (2, None), (None, 3), (2, 2)])
@given(worlds.logs(), st.integers(1, 3), maybe([1, 2, 3]), maybe([2]), maybe(["i=a", "i=b"]), maybe(["i=a", "i=b"]))
def test_every_search_gives_what_brute_force_does(max_gap, within, log, min_count, max_length, min_length, first, last):
    dataset, records = xarframe.load(worlds.SPEC, worlds.document(log)), worlds.in_order(log)
    first, last = (item if item and dataset.items.find(item) is not None else None for item in (first, last))
    gaps = {"max_gap": max_gap, "within": within}
    shapes = {"max_length": max_length, "min_length": min_length and min(min_length, max_length or 9)}
    for find, shape in product(("patterns", "closed"), ({}, shapes | {"first": first, "last": last})):
        given_options = {name: value for name, value in (gaps | shape).items() if value is not None}
        expected = worlds.sequences(records, min_count, find == "closed", **given_options)
        names = {"first": "starts_with", "last": "ends_with"}
        options = {names.get(name, name): value for name, value in given_options.items()}
        options |= {"within": f"{within} min"} if within else {}
        assert found(dataset.mine("sequences", find=find, min_count=min_count, **options)) == expected


@pytest.mark.usefixtures("both_kernel_modes")
@pytest.mark.parametrize("both_kernel_modes", ["interpreted"], indirect=True)
@given(worlds.logs(), maybe([1, 2]), maybe(["2min"]))
def test_explain_counts_each_sequence_again(log, max_gap, within):
    options = {"find": "patterns", "min_count": 2, "max_gap": max_gap, "within": within}
    result = xarframe.mine(worlds.SPEC, worlds.document(log), "sequences", **options)
    counts = {(): result.records} | found(result)
    for explanation, steps in zip(result.explanations(range(1, len(counts)), 0), found(result), strict=True):
        assert explanation.supporting_count == counts[steps]
        assert explanation.exception_count == counts[steps[:-1]] - counts[steps]


@COMPILES
def test_the_order_is_by_weight_whatever_the_workers():
    rng = random.Random(0)
    dataset = Dataset.from_sequences([rng.choices(range(40), k=12) for _ in range(100)])
    one, other = (dataset.mine("sequences", find="patterns", min_count=4, jobs=jobs).table() for jobs in (1, 3))
    weights = [(row["count"] * (len(row["steps"]) - 1)) for row in one.to_pylist()]
    assert one == other and len(one) > 500 and weights == sorted(weights, reverse=True)


def test_within_takes_plain_numbers_exactly():
    log = b'<log><case><step at="0.1"><i>a</i></step><step at="0.4"><i>b</i></step></case></log>'
    dataset = xarframe.load(worlds.SPEC, log)
    sizes = [len(dataset.mine("sequences", find="patterns", min_count=1, within=span).table()) for span in (0.3, 0.29)]
    assert sizes == [3, 2]


@COMPILES
def test_the_best_few_are_the_planted_paths_and_not_their_parts():
    rng = random.Random(1)
    records = [list(rng.choice(["abcde", "abcde", "vwxyz"])) for _ in range(200)]
    for record in records:
        record.insert(rng.randrange(6), rng.choice("klmnopqrstu"))
    result = Dataset.from_sequences(records).mine("sequences", find="patterns", top=2)
    assert texts(result) == ["abcde", "vwxyz"]
    assert len(result.notes) == 1 and "no threshold was named" in result.notes[0]


@COMPILES
def test_the_best_few_of_an_ordered_log_with_few_items_are_not_called_chance():
    rng = random.Random(5)
    records = [list("a" * rng.randint(3, 9) + "q" + "a" * rng.randint(0, 3) + "c") for _ in range(500)]
    assert len(Dataset.from_sequences(records).mine("sequences", find="closed").notes) == 1


@COMPILES
def test_the_best_few_are_shorter_where_every_threshold_gives_too_many(monkeypatch):
    monkeypatch.setattr(best, "_MOST_NODES", 200)
    rng = random.Random(2)
    result = Dataset.from_sequences([rng.choices("acgt", k=150) for _ in range(5)]).mine("sequences", find="closed")
    assert "at most 3 steps" in result.notes[0] and {*map(len, texts(result))} == {3}
    assert "could be chance" in result.notes[1]


@COMPILES
def test_a_long_shared_path_is_one_closed_sequence():
    dataset = Dataset.from_sequences([range(200)] * 3)
    assert dataset.mine("sequences", find="closed", min_count=2).table()["count"].to_pylist() == [3]


@pytest.mark.parametrize("find", ["patterns", "closed"])
@COMPILES
def test_a_search_that_would_explode_stops_early(monkeypatch, find):
    monkeypatch.setattr(search, "_WORK_BEFORE_FORECAST", 0)
    rng = random.Random(3)
    dataset = Dataset.from_sequences([rng.choices("acgt", k=300) for _ in range(10)])
    with pytest.raises(xarframe.LimitError, match="would go through about"):
        dataset.mine("sequences", find=find, min_support=0.5, limits=Limits(seconds=60))


@COMPILES
def test_a_long_path_that_few_share_stops_it_too(monkeypatch):
    monkeypatch.setattr(search, "_WORK_BEFORE_FORECAST", 0)
    rng = random.Random(4)
    records = [*[range(60)] * 2, *(rng.sample(range(60), 2) for _ in range(300))]
    with pytest.raises(xarframe.LimitError, match="would go through about"):
        Dataset.from_sequences(records).mine("sequences", find="patterns", min_count=2)


@COMPILES
def test_a_search_goes_on_whole_after_a_good_forecast(monkeypatch):
    dataset = Dataset.from_sequences([range(13)] * 2)
    monkeypatch.setattr(search, "_WORK_BEFORE_FORECAST", 0)
    assert len(found(dataset.mine("sequences", find="patterns", min_count=2))) == 2**13 - 1
    with pytest.raises(xarframe.LimitError, match="more than 100 sequences"):
        dataset.mine("sequences", find="patterns", min_count=2, limits=Limits(rows=100))


@COMPILES
def test_the_limit_on_rows_counts_only_the_closed_sequences():
    dataset = Dataset.from_sequences([range(200)] * 2)
    result = dataset.mine("sequences", find="closed", min_count=2, max_gap=1, limits=Limits(rows=5))
    assert [len(steps) for steps in result.table()["steps"].to_pylist()] == [200]
