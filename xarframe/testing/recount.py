"""Counts a result's rows again, with the evaluator that serves `explain`, `check` and `predict`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import pyarrow as pa

from xarframe.api.classes import Dataset, Result
from xarframe.applying.evaluator import units_of_rules
from xarframe.result.arrow_types import LABEL_LIST
from xarframe.testing.faults import ConformanceError, Row, named

Sides = tuple[tuple[str, ...], tuple[str, ...], str | None]  # and the unit


def require_true_counts(result: Result, dataset: Dataset, case: str) -> None:
    for fault in chain(_faults_of_rules(result), _faults_of_itemsets(result), _faults_of_records(result, dataset)):
        raise ConformanceError(f"{case}, {fault}")


def _faults_of_rules(result: Result) -> Iterator[str]:
    rules = result.rules.to_pylist()
    for rule in rules:
        if len({*rule["antecedent"], *rule["consequent"]}) < len(rule["antecedent"] + rule["consequent"]):
            yield f"{named(rule)} has a label twice"
    yield from _repeats(rules)
    units = units_of_rules(result, result.rules)
    sides = [
        (tuple(rule["antecedent"]), tuple(rule["consequent"]), unit) for rule, unit in zip(rules, units, strict=True)
    ]
    alone = [
        (side[1], *side[1:]) for side, rule in zip(sides, rules, strict=True) if rule["consequent_count"] is not None
    ]
    counts = _counts(result, [*sides, *alone, *((left, right, None) for left, right, _ in sides)])
    for rule, (left, right, unit) in zip(rules, sides, strict=True):
        true: dict[str, int | None] = dict(zip(("count", "antecedent_count"), counts[left, right, unit], strict=True))
        true["consequent_count"] = None if rule["consequent_count"] is None else counts[right, right, unit][0]
        true |= {"record_count": counts[left, right, None][0]} if unit else {}
        for column, count in true.items():
            if rule[column] != count:
                yield f"{named(rule)} has the {column} {rule[column]}, but {_truth(result, count)}"


def _faults_of_itemsets(result: Result) -> Iterator[str]:
    """Where itemsets have more columns of labels, such as a constraint, the counts may include those."""
    itemsets = result.itemsets.to_pylist()
    yield from _repeats(itemsets)
    places = {label: place for place, label in enumerate(result.labels["label"].to_pylist())}
    for itemset in itemsets:
        if itemset["items"] != sorted({*itemset["items"]}, key=places.__getitem__):
            yield f"the item numbers of {named(itemset)} do not rise"
    columns = [field.name for field in result.itemsets.schema if field.type == LABEL_LIST]
    faults = list(_miscounted(result, itemsets, ["items"]))
    if faults and any(_miscounted(result, itemsets, columns)):
        yield from faults


def _miscounted(result: Result, itemsets: list[Row], columns: list[str]) -> Iterator[str]:
    labels = [tuple(label for column in columns for label in itemset[column]) for itemset in itemsets]
    counts = _counts(result, [(label, label, None) for label in labels if label])
    for itemset, itemset_labels in zip(itemsets, labels, strict=True):
        if itemset["count"] != (
            count := counts[itemset_labels, itemset_labels, None][0] if itemset_labels else result.records
        ):
            yield f"{named(itemset)} has the count {itemset['count']}, but {_truth(result, count)}"


def _faults_of_records(result: Result, dataset: Dataset) -> Iterator[str]:
    start = f"{result.required_field}="
    records = len(dataset)
    if result.required_field:
        records = sum(any(item.startswith(start) for item in items) for items in dataset.transactions())
    if (len(result.rules) or len(result.itemsets)) and result.records not in (None, records):
        yield f"`records` is {result.records}, but there are {records}"


def _truth(result: Result, count: int | None) -> str:
    where = "in one row" if result.scope == "row" else "anywhere in them"
    return f'{count} records hold those labels ({where}, as the scope is "{result.scope}")'


def _repeats(rows: list[Row]) -> Iterator[str]:
    seen = set()
    for row in rows:
        if repr(row) in seen:
            yield f"{named(row)} is there twice"
        seen.add(repr(row))


def _counts(result: Result, rules: list[Sides]) -> dict[Sides, tuple[int, int]]:
    """The counts of both sides and of the antecedent. `explanations` also reads what expressions and patterns need."""
    if not (distinct := list(dict.fromkeys(rules))):
        return {}
    table = pa.table(
        dict(zip(("antecedent", "consequent", "unit"), map(list, zip(*distinct, strict=True)), strict=True))
    )
    explained = replace(result, tables={**result.tables, "rules": table}).explanations(range(1, len(table) + 1), most=0)
    return {
        rule: (explanation.supporting_count, explanation.supporting_count + explanation.exception_count)
        for rule, explanation in zip(distinct, explained, strict=True)
    }
