"""Steps, and the order that `order by` gives them."""

import re

import pytest

import xarframe
from xarframe.plugin import Run

SPEC = {"for": {"$case": "/log/case", "$e": "$case/e"}, "return": {"a": "$e/@a"}, "order by": "$e/@t"}
SHOP = b"""<shop>
  <customer id="1"><note n="x"/><note n="y"/></customer> <customer id="2"/>
  <order by="1" day="2024-03-02" n="late"><line p="tea"/><line p="cake"/></order>
  <order by="2" day="2024-03-01" n="other"><line p="mug"/></order>
  <order by="1" day="2024-03-01" n="early"><line p="milk"/></order>
</shop>"""
ORDERS = {
    "for": {"$customer": "/shop/customer", "$order": "/shop/order", "$line": "$order/line"},
    "where": "$order/@by = $customer/@id",
    "return": {"p": "$line/@p"},
}


def log(*times):
    events = (f'<e a="{number}"' + f' t="{time}"' * (time is not None) + "/>" for number, time in enumerate(times))
    return "\n".join(["<log><case>", *events, "</case></log>"]).encode()


def listed(dataset, steps=None, run=None):
    sequences = dataset.sequences(run or Run(), steps)
    texts = ["+".join(dataset.items[item].rpartition("=")[2] for item in step) for step in sequences.items]
    return [" ".join(texts[start:end]) for start, end in zip(sequences.offsets, sequences.offsets[1:], strict=False)]


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["10", "9", "9.0", "-1e3", "007"], "3 4 1 2 0"),
        (["1e30", "0.00000000000000000002", "0.00000000000000000001"], "2 1 0"),
        (["2024-01-01T10:00:00+02:00", "2024-01-01T09:00:00Z", "2024-01-01T08:00:00Z"], "0 2 1"),
        (["2024-01-01 10:00+0200", "2024-01-01T07:59:59.123456789Z"], "1 0"),
        (["2024-01-02", "2024-01-01 23:00", "2024-01-01T22:00:00.1234567"], "2 1 0"),
        (["2024-10-1", "2024/9/30 23:00", "2024-09-05", "2024-9-4"], "3 2 1 0"),
        (["25:10", "9:30:01", "09:30", "PT1H"], "3 2 1 0"),
        ([None, "3", None, "1", "", "2"], "0 3 4 5 1 2"),
    ],
)
def test_keys_are_ordered_by_what_they_mean_and_ties_as_in_the_document(times, order):
    assert listed(xarframe.load(SPEC, log(*times))) == [order]


def test_several_keys_each_with_its_direction():
    spec = SPEC | {"order by": ["$e/@t descending", "-$e/@a ascending"]}
    assert listed(xarframe.load(spec, log(1, 2, 2, 1))) == ["2 1 3 0"]


def test_absent_keys_are_reported_on_every_run():
    dataset = xarframe.load(SPEC, log(1, None))
    for run in (Run(), Run()):
        dataset.sequences(run)
        assert "1 of 2 $e have no such value" in run.notes[0]
    run = Run()
    assert listed(xarframe.load(SPEC, log(None, None)), run=run) == ["0 1"]
    assert "has no value anywhere" in run.notes[0]


@pytest.mark.parametrize(
    ("times", "problem", "order"),
    [
        (["2024-01-02", "soon", "2024-01-01"], 'log.xml:3: "soon" is not a time', "2 0 1"),
        (["2024-03-01", "2024-02-30"], 'log.xml:3: "2024-02-30" is not a time', "0 1"),
        (["01/02/2024", "02/01/2024"], 'log.xml:2: "01/02/2024" is not a time', "1 0"),
        (["2024-01-01T09:30:00Z", "2024-01-01T10:00:00"], 'log.xml:3: "2024-01-01T10:00:00" has no time zone', "1 0"),
    ],
)
def test_a_bad_time_names_its_line_and_a_clause_that_works(write, times, problem, order):
    with pytest.raises(xarframe.InputError, match=problem) as raised:
        listed(xarframe.load(SPEC, write("log.xml", log(*times))))
    clause = re.findall("order by: (.*)", raised.value.hint)[0]
    assert listed(xarframe.load(SPEC | {"order by": clause}, "log.xml")) == [order]


def test_text_is_a_key_only_on_request():
    assert listed(xarframe.load(SPEC | {"order by": "string($e/@t)"}, log("b", "10", "a", "9"))) == ["1 3 2 0"]


def test_a_step_has_one_key():
    with pytest.raises(xarframe.InputError, match="several values"):
        listed(xarframe.load(SPEC | {"order by": "($e/@t, $e/@a)"}, log(5)))


def test_joined_steps_have_the_items_below_them():
    assert listed(xarframe.load(ORDERS, SHOP)) == ["cake+tea milk", "mug"]
    dataset = xarframe.load(ORDERS | {"order by": "$order/@day"}, SHOP)
    assert listed(dataset) == ["milk cake+tea", "mug"]
    assert listed(dataset, "$line") == ["milk tea cake", "mug"]


def test_a_key_below_the_steps_places_each_by_its_first():
    spec = ORDERS | {"order by": "string-length($line/@p) descending", "return": {"n": "$order/@n"}}
    assert listed(xarframe.load(spec, SHOP.replace(b"milk", b"coffee"))) == ["early late", "other"]


def test_a_group_is_a_sequence_of_its_subtrees():
    spec = {"for": {"$o": "/shop/order"}, "group by": "$o/@by", "order by": "$o/@day", "return": {"n": "$o/@n"}}
    assert listed(xarframe.load(spec, SHOP)) == ["early late", "other"]


def test_no_variable_for_the_steps_or_two():
    with pytest.raises(xarframe.SpecError, match=r"(?s)no variable gives steps.*\$step: \$case/event"):
        listed(xarframe.load({"for": {"$case": "/log/case"}, "return": {"a": "$case/e/@a"}}, log(1)))
    both = ORDERS | {"for": ORDERS["for"] | {"$note": "$customer/note"}, "return": {"p": "$line/@p", "n": "$note/@n"}}
    with pytest.raises(xarframe.SpecError, match=r"(?s)\$order or of \$note.*steps: \$order"):
        listed(xarframe.load(both, SHOP))
    dataset = xarframe.load(both | {"order by": "$order/@day"}, SHOP)
    assert listed(dataset) == ["milk cake+tea", "mug"]
    with pytest.raises(xarframe.SpecError, match=r"`order by` speaks of \$order, and the steps are \$note"):
        listed(dataset, "$note")
    with pytest.raises(xarframe.SpecError, match=r'Did you mean "\$note"'):
        listed(dataset, "$notes")


def test_lists_of_steps():
    dataset = xarframe.Dataset.from_sequences([["a", ("c", "b", "c"), [], 1], [], iter(["a"])])
    assert listed(dataset) == ["a b+c  1", "", "a"]
    assert [*dataset.transactions()] == [["1", "a", "b", "c"], [], ["a"]]
    for wrong in ("abc", ["abc"], [[[["a"]]]], 5):
        with pytest.raises(xarframe.InputError):
            xarframe.Dataset.from_sequences(wrong)
    with pytest.raises(xarframe.SpecError, match="from_sequences"):
        listed(xarframe.Dataset.from_transactions([["a"]]))
