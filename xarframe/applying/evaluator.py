"""The one evaluator of rules: in which records do the labels of any miner's rule hold?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.applying.bitsets import Bits, all_bits, bits_of, members, values_in
from xarframe.columns.arrays import Ints, to_arrow
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.items import Field
from xarframe.dataset.locations import Locator
from xarframe.dataset.patterns import Conjunction
from xarframe.dataset.tables import matching_records
from xarframe.dataset.units import Unit
from xarframe.mining.itemsets.database import transposed
from xarframe.result.result import ResultData
from xarframe.runtime.run import Run

Item = tuple[str, str | None]  # a field and a value, or None for any value

_EXPRESSION_FIELD = "expression {}"
_REMEMBERED_BYTES, _FEWEST_REMEMBERED = 16_000_000, 16  # fresh memory costs more than finding a rare item again


class Evidence(NamedTuple):
    """A record. `items` are those that it has in the fields of the rule, from joined subtrees too."""

    file: str
    line: int
    path: str
    excerpt: str
    items: tuple[str, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """An exception holds the antecedent, but not both sides together. The lists may hold only the first few.

    They list subtrees of the variable `unit`, or records if that is None.
    """

    rule: int
    supporting_count: int
    exception_count: int
    supporting: list[Evidence]
    exceptions: list[Evidence]
    unit: str | None = None


class Verdict(NamedTuple):
    """The records for and against a rule, in rising order, and how to find them in the documents."""

    supporting: Ints
    exceptions: Ints
    locator: Locator | None


def expression_fields(result: ResultData, labels: set[str]) -> dict[str, str]:
    """The fields to add to the result's spec, so that the evaluator can test these labels."""
    record = next(iter((result.spec or {}).get("for", ())), "")
    return {
        _EXPRESSION_FIELD.format(number): f"exists({record}[{meaning['expression']}])"
        for number, meaning in enumerate(result.labels.to_pylist())
        if meaning["kind"] == "expression" and meaning["label"] in labels
    }


class RuleEvaluator:
    """Evaluates the rules of one unit, whose subtrees are its records. See `evaluators`."""

    def __init__(self, result: ResultData, unit: Unit) -> None:
        self.unit, dataset = unit, unit.view
        self._result, self._dataset = result, dataset
        self._meanings = {row["label"]: {**row, "number": n} for n, row in enumerate(result.labels.to_pylist())}
        self._field_numbers = {field.name: number for number, field in enumerate(dataset.fields)}
        self._covers = cache(lambda table: transposed(dataset.tables[table].items))
        bytes_each = max(map(len, dataset.tables), default=0) // 8 + 1000
        remember = lru_cache(max(_REMEMBERED_BYTES // bytes_each, _FEWEST_REMEMBERED))
        self._rows_with, self._in_one_row = remember(self._find_rows_with), remember(self._find_in_one_row)
        self._matches = remember(self._find_matches)

    def verdict(self, antecedent: Sequence[str], consequent: Sequence[str]) -> Verdict:
        left, both = self.holding(antecedent), self.holding([*antecedent, *consequent])
        return Verdict(members(both), members(left & ~both), self.locator(antecedent))

    def holding(self, labels: Sequence[str]) -> Bits:
        """The records in which the labels hold together. Do not change the answer: it may be remembered."""
        if self.are_patterns(labels):
            return self._matches(tuple(labels))
        required = self._result.required_field
        terms, joined = [self._in_one_row(((required, None),))] if required else [], []
        for label in labels:
            meaning = self._meanings[label]
            item = _field_and_value(meaning)
            if meaning["kind"] == "absent":
                terms.append(self._everyone ^ self._in_one_row((item,)))
            elif self._result.scope == "row" and self._field(item[0]).table:
                joined.append(item)
            else:
                terms.append(self._in_one_row((item,)))
        if joined:
            terms.append(self._in_one_row(tuple(sorted(joined))))
        return reduce(np.bitwise_and, terms) if terms else self._everyone

    def locator(self, antecedent: Sequence[str]) -> Locator | None:
        """A written rule counts the subtrees of its own first variable."""
        if self.are_patterns(antecedent):
            return self._conjunction(antecedent).locator
        return self.unit.locator

    def fields_of(self, labels: Sequence[str]) -> list[int]:
        """The dataset's fields that the labels speak of."""
        return [self._field_numbers[name] for label in labels if (name := self._meanings[label]["field"])]

    def items_for(self, record: int, labels: Sequence[str]) -> tuple[str, ...]:
        """A record's items in the fields that the labels speak of."""
        if not (fields := self.fields_of(labels)):
            return ()
        items = self._dataset.baskets.row(record)
        wanted = np.isin(self._dataset.items.fields[items], fields)
        return tuple(self._dataset.items.labels.take(to_arrow(items[wanted])).to_pylist())

    def are_patterns(self, labels: Sequence[str]) -> bool:
        return bool(labels) and self._meanings[labels[0]]["kind"] == "pattern"

    @cached_property
    def _everyone(self) -> Bits:
        return all_bits(len(self._dataset))

    def _conjunction(self, names: Sequence[str]) -> Conjunction:
        assert self._dataset.patterns
        return self._dataset.patterns.conjunctions[tuple(names)]

    def _find_matches(self, names: tuple[str, ...]) -> Bits:
        conjunction = self._conjunction(names)
        return bits_of(conjunction.matches(), conjunction.on_paths[0])

    def _field(self, name: str) -> Field:
        return self._dataset.fields[self._field_numbers[name]]

    def _find_in_one_row(self, items: tuple[Item, ...]) -> Bits:
        """The records with one row, through all joins, that has all the items."""
        tables = self._dataset.tables
        wanted: list[Bits | None] = [None] * len(tables)
        for item in items:
            table, rows = self._field(item[0]).table, self._rows_with(item)
            wanted[table] = rows if (earlier := wanted[table]) is None else rows & earlier
        records = matching_records([table.link for table in tables], wanted, values_in)
        assert records is not None
        return records

    def _find_rows_with(self, item: Item) -> Bits:
        (name, value), items = item, self._dataset.items
        field = self._field(name)
        covers = self._covers(field.table)
        if value is None:
            rows = covers.take(items.of_field(self._field_numbers[name])).values
        else:
            rows = covers.values[:0] if (number := items.find(field.prefix + value)) is None else covers.row(number)
        return bits_of(rows, covers.width)


def evaluators(result: ResultData, dataset: DatasetData, run: Run) -> Callable[[str | None], RuleEvaluator]:
    """The evaluator for a variable's name, or for the records if that is None.

    The dataset must come from the result's spec, with `expression_fields` added.
    """
    numbers = {table.name: number for number, table in enumerate(dataset.tables)}
    of_table = cache(lambda table: RuleEvaluator(result, Unit.of(dataset, table, run)))
    return lambda name: of_table(numbers[name] if name else 0)


def units_of_rules(result: ResultData, rules: pa.Table) -> list[str | None]:
    """The variable that each of some rules counts, or None where it counts records."""
    return rules["unit"].to_pylist() if result.unit_sizes else [None] * len(rules)


def unit_names(result: ResultData, rules: pa.Table) -> list[str | None]:
    """As `units_of_rules`, but a written rule has the first variable of its antecedent."""
    patterns = (result.spec or {}).get("patterns", {})
    if not patterns or "pattern" not in result.labels["kind"].to_pylist():
        return units_of_rules(result, rules)
    firsts = (patterns.get(side[0]) if side else None for side in rules["antecedent"].to_pylist())
    return [pattern and next(iter(pattern["for"])) for pattern in firsts]


def _field_and_value(meaning: dict[str, Any]) -> Item:
    if meaning["kind"] == "expression":
        return _EXPRESSION_FIELD.format(meaning["number"]), "true"
    return meaning["field"], meaning["value"]
