"""The one evaluator of rules: in which records do the labels of any miner's rule hold?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from xarframe.columns.arrays import Ints, Mask, to_arrow
from xarframe.dataset.dataset import Dataset
from xarframe.dataset.locations import Locator
from xarframe.dataset.tables import matching_records

if TYPE_CHECKING:
    from xarframe.result.result import Result

_EXPRESSION_FIELD = "expression {}"


class Evidence(NamedTuple):
    """A record. `items` are those that it has in the fields of the rule, from joined subtrees too."""

    file: str
    line: int
    path: str
    excerpt: str
    items: tuple[str, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """An exception holds the antecedent, but not both sides together. The lists may hold only the first few."""

    rule: int
    supporting_count: int
    exception_count: int
    supporting: list[Evidence]
    exceptions: list[Evidence]


class Verdict(NamedTuple):
    """The records for and against a rule, in rising order, and how to find them in the documents."""

    supporting: Ints
    exceptions: Ints
    locator: Locator | None


def expression_fields(result: "Result", labels: set[str]) -> dict[str, str]:
    """The fields to add to the result's spec, so that the evaluator can test these labels."""
    record = next(iter((result.spec or {}).get("for", ())), "")
    return {
        _EXPRESSION_FIELD.format(number): f"exists({record}[{meaning['expression']}])"
        for number, meaning in enumerate(result.labels.to_pylist())
        if meaning["kind"] == "expression" and meaning["label"] in labels
    }


class RuleEvaluator:
    """The dataset must come from the result's spec, with `expression_fields` added."""

    def __init__(self, result: "Result", dataset: Dataset) -> None:
        self._result, self._dataset = result, dataset
        self._meanings = {row["label"]: {**row, "number": n} for n, row in enumerate(result.labels.to_pylist())}
        self._field_numbers = {field.name: number for number, field in enumerate(dataset.fields)}
        self._covers = cache(lambda table: dataset.tables[table].items.transposed())

    def verdict(self, antecedent: Sequence[str], consequent: Sequence[str]) -> Verdict:
        sides = (tuple(antecedent), (*antecedent, *consequent))
        patterns = self._dataset.patterns
        locator: Locator | None = self._dataset.source
        if patterns and self._meanings[consequent[0]]["kind"] == "pattern":
            left, both = (patterns.conjunctions[side].matches() for side in sides)
            locator = patterns.conjunctions[sides[0]].locator
        else:
            left, both = (np.flatnonzero(self._holding(side)) for side in sides)
        return Verdict(both, np.setdiff1d(left, both, assume_unique=True), locator)

    def items_for(self, record: int, labels: Sequence[str]) -> tuple[str, ...]:
        """A record's items in the fields that the labels speak of."""
        names = {self._meanings[label]["field"] for label in labels} - {None}
        if not names:
            return ()
        items = self._dataset.baskets.row(record)
        wanted = np.isin(self._dataset.items.fields[items], [self._field_numbers[name] for name in names])
        return tuple(self._dataset.items.labels.take(to_arrow(items[wanted])).to_pylist())

    def _holding(self, labels: Sequence[str]) -> Mask:
        records = np.ones(len(self._dataset), bool)
        if self._result.required_field:
            records &= self._records(dict([self._rows_with(self._result.required_field, None)]))
        in_one_row: dict[int, Mask] = {}
        for meaning in map(self._meanings.__getitem__, labels):
            table, rows = self._rows_with(*_field_and_value(meaning))
            if meaning["kind"] == "absent":
                records &= ~self._records({table: rows})
            elif self._result.scope == "row":
                in_one_row[table] = rows & in_one_row.get(table, rows)
            else:
                records &= self._records({table: rows})
        return records & self._records(in_one_row) if in_one_row else records

    def _rows_with(self, name: str, value: str | None) -> tuple[int, Mask]:
        """The table of a field, and its rows that have this value there or, for None, any."""
        number, items = self._field_numbers[name], self._dataset.items
        field = self._dataset.fields[number]
        found = items.of_field(number).tolist() if value is None else [items.find(field.prefix + value)]
        rows = np.zeros(len(self._dataset.tables[field.table]), bool)
        rows[self._covers(field.table).take(np.array([item for item in found if item is not None], int)).values] = True
        return field.table, rows

    def _records(self, wanted: dict[int, Mask]) -> Mask:
        tables = self._dataset.tables
        records = matching_records([table.link for table in tables], [wanted.get(n) for n in range(len(tables))])
        assert records is not None
        return records


def _field_and_value(meaning: dict[str, Any]) -> tuple[str, str | None]:
    if meaning["kind"] == "expression":
        return _EXPRESSION_FIELD.format(meaning["number"]), "true"
    return meaning["field"], meaning["value"]
