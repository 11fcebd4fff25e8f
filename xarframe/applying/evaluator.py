"""The one evaluator of rules: in which records do the labels of any miner's rule hold?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial, reduce
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.applying.bitsets import Bits, all_bits, are_in, bits_of, members, values_in
from xarframe.applying.rows import MOST_ROWS, Row, RowFinder, Subtree
from xarframe.columns.arrays import Ints, Mask
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.items import Field
from xarframe.dataset.locations import Locator
from xarframe.dataset.patterns import Conjunction
from xarframe.dataset.sequences import Sequences
from xarframe.dataset.tables import lineage, matching_records
from xarframe.dataset.units import Unit
from xarframe.mining.itemsets.database import transposed
from xarframe.query.model import exclusions
from xarframe.result.blame import ContractError, blaming
from xarframe.result.conditions import Faults, Input
from xarframe.result.meanings import Meaning, Meanings
from xarframe.result.result import ResultData
from xarframe.result.written import patterns_in
from xarframe.runtime.run import Run

_REMEMBERED_BYTES, _FEWEST_REMEMBERED = 16_000_000, 16  # fresh memory costs more than finding a rare item again


class Verdict(NamedTuple):
    """The records for and against a rule, in rising order, and how to find them in the documents."""

    supporting: Ints
    exceptions: Ints
    locator: Locator | None


class RuleEvaluator:
    """Evaluates the rules of one unit, whose subtrees are its records. See `evaluators`."""

    def __init__(self, result: ResultData, meanings: Meanings, unit: Unit, run: Run) -> None:
        self.unit, dataset = unit, unit.view
        self._result, self._dataset = result, dataset
        self._meanings = meanings
        self._field_numbers = {field.name: number for number, field in enumerate(dataset.fields)}
        self._covers = cache(lambda table: transposed(dataset.tables[table].items))
        self._column, self._sequences = cache(unit.dataset.column), cache(partial(unit.dataset.sequences, run))
        self._locator_of: Callable[[Any], Locator] = cache(lambda subtrees: subtrees.locator())
        bytes_each = max(map(len, dataset.tables), default=0) // 8 + 1000
        remember = lru_cache(max(_REMEMBERED_BYTES // bytes_each, _FEWEST_REMEMBERED))
        self._subtrees, self._in_one_row = remember(self._find_subtrees), remember(self._find_in_one_row)
        self._with_a_value = remember(self._find_with_a_value)

    def verdict(self, antecedent: Sequence[str], consequent: Sequence[str]) -> Verdict:
        left, both = self.holding(antecedent), self.holding([*antecedent, *consequent])
        return Verdict(members(both), members(left & ~both), self.locator(antecedent))

    def holding(self, labels: Sequence[str]) -> Bits:
        """The records in which the labels hold together. Do not change the answer: it may be remembered."""
        terms, joined = [self._with_required_field] if self._result.required_field else [], []
        for label in labels:
            if self._meanings[label].kind.is_negated:
                terms.append(self._everyone ^ self._in_one_row((label,)))
            elif self._result.scope == "row" and self.table_of(label):
                joined.append(label)
            else:
                terms.append(self._in_one_row((label,)))
        if joined:
            terms.append(self._in_one_row(tuple(sorted(joined))))
        return reduce(np.bitwise_and, terms) if terms else self._everyone

    def holding_with(self, labels: Sequence[str], fields: Iterable[str]) -> Bits:
        """The records in which some items hold together, and each of these fields has a value."""
        terms = [(self.table_of(label), self._subtrees(label)) for label in labels]
        terms += [(self._field(name).table, self._with_a_value(name)) for name in fields]
        if self._result.scope != "row":
            return reduce(np.bitwise_and, (self._records({table: rows}) for table, rows in terms), self._everyone)
        wanted: dict[int, Bits] = {}
        for table, rows in terms:
            wanted[table] = rows & wanted.get(table, rows)
        return self._records(wanted) if wanted else self._everyone

    def locator(self, antecedent: Sequence[str]) -> Locator | None:
        return self.unit.locator

    def fields_of(self, labels: Sequence[str]) -> list[int]:
        """The dataset's fields that the labels speak of."""
        return [self._field_numbers[name] for label in labels for name in self._meanings[label].own_fields]

    def items_for(self, record: int, labels: Sequence[str]) -> tuple[str, ...]:
        """A record's items in the fields that the labels speak of; step by step, if they speak of steps."""
        if not self.fields_of(labels):
            return ()
        if steps := next((self.columns(label)[0] for label in labels if self._meanings[label].is_on_steps), None):
            items = steps.items.between(*steps.offsets[record : record + 2]).values
        else:
            items = self._dataset.baskets.row(record)
        return self._in_fields(items, labels)

    def before_bins(self, record: int, labels: Sequence[str]) -> tuple[str, ...]:
        """A record's values in the fields of the ranges among the labels."""
        spans = filter(None, (self._meanings[label].range for label in labels if not self.unit.table))
        types = {span.field: span.scale.type for span in spans if span.edges}
        return tuple(
            f"{column.field}={column.scale.text(column.numbers[rank])}"
            for column in map(self._dataset.ranked, types, types.values())
            for rank in column.ranks.row(record)
        )

    def rows_for(
        self, record: int, antecedent: list[str], consequent: list[str], supports: bool
    ) -> list[list[Subtree]]:
        """The rows that hold what the record holds of the rule. An exception also gets what it has instead."""
        labels, tables = antecedent + consequent, self._dataset.tables
        if not any(map(self.table_of, labels)):
            return []
        held = [label for label in (labels if supports else antecedent) if not self._meanings[label].kind.is_negated]
        missed = [] if supports else consequent

        def rows(wanted: list[str], shown: list[str], most: int) -> list[Row]:
            by_table = {self.table_of(label): partial(self._hold_all, wanted, self.table_of(label)) for label in wanted}
            finder = RowFinder([table.link for table in tables], by_table, [*map(self.table_of, shown)])
            return finder.rows(record, most)

        if self._result.scope == "row":
            found = [
                rows(held, labels, MOST_ROWS),
                *(rows([label], labels, 1) for label in missed if self.table_of(label)),
            ]
        else:
            found = [*(rows([label], [], 1) for label in held + missed), rows([], missed, MOST_ROWS)]
        choices = (choice for choice in dict.fromkeys(chain(*found)) if len(choice) > 1)
        subtrees = ([subtree for part in choice for subtree in self._subtree(*part, labels)] for choice in choices)
        return [row for row in subtrees if len(row) > 1 or not self.unit.table]

    def table_of(self, label: str) -> int:
        """The table whose subtrees hold the label's condition, or do not."""
        meaning = self._meanings[label]
        return 0 if meaning.is_on_steps else self._field(meaning.fields[0]).table

    def columns(self, label: str) -> list[Any]:
        """What `evaluate` gets for the label's inputs."""
        meaning = self._meanings[label]
        return [*map(self._input, meaning.fields, meaning.inputs)]

    def faults(self, labels: Sequence[str]) -> tuple[Sequences, Faults] | None:
        """The steps at which records break a consequent, if it is one label whose kind can tell."""
        meaning, *others = (self._meanings[label] for label in labels)
        if others or not meaning.is_on_steps or meaning.kind.find_faults is None:
            return None
        columns = self.columns(meaning.label)
        with blaming(f"find_faults of the condition {meaning.kind.name}"):
            faults, records, steps = (
                meaning.kind.find_faults(meaning.condition, *columns),
                len(columns[0]),
                columns[0].rows,
            )
            if not all(part.shape == (records,) and ((part >= -1) & (part < len(steps))).all() for part in faults):
                raise ContractError("it must give two arrays with a step, or -1, for each record")
        return columns[0], faults

    def _input(self, name: str, column: Input) -> Any:
        if column.type == "steps":
            return self._sequences(column.variable)
        return partial(self._rows_with, name) if column.type == "items" else self._column(name, column.type)

    @cached_property
    def _everyone(self) -> Bits:
        return all_bits(len(self._dataset))

    @cached_property
    def _with_required_field(self) -> Bits:
        return self.holding_with([], [self._result.required_field or ""])

    def _find_with_a_value(self, name: str) -> Bits:
        return bits_of(self._rows_with(name), len(self._dataset.tables[self._field(name).table]))

    def _subtree(self, number: int, row: int, labels: Sequence[str]) -> list[Subtree]:
        """A table that only gathers subtrees, as a group does, counts if it has items of its own."""
        table = self._dataset.tables[number]
        items = self._in_fields(table.items.row(row), labels)
        if table.subtrees is None:
            return [Subtree(table.name, None, row, items)] * bool(items)
        is_empty = row >= len(table) - table.empties
        return [Subtree(table.name, None if is_empty else self._locator_of(table.subtrees), row, items)]

    def _in_fields(self, items: Ints, labels: Sequence[str]) -> tuple[str, ...]:
        fields = self.fields_of(labels)
        return tuple(self._dataset.items[item] for item in items.tolist() if self._dataset.items.fields[item] in fields)

    def _hold_all(self, labels: Sequence[str], table: int, rows: Ints) -> Mask:
        each = (are_in(self._subtrees(label), rows) for label in labels if self.table_of(label) == table)
        return reduce(np.logical_and, each)

    def _field(self, name: str) -> Field:
        return self._dataset.fields[self._field_numbers[name]]

    def _find_in_one_row(self, labels: tuple[str, ...]) -> Bits:
        wanted: dict[int, Bits] = {}
        for label in labels:
            table, rows = self.table_of(label), self._subtrees(label)
            wanted[table] = rows & wanted[table] if table in wanted else rows
        return self._records(wanted)

    def _records(self, wanted: Mapping[int, Bits]) -> Bits:
        """Those with one row, through all joins, that has a wanted subtree in each of these tables."""
        links, wanted = [table.link for table in self._dataset.tables], dict(wanted)
        for table, rows in self._steps_among_rows.items():
            if any(table in lineage(self._dataset.tables, other) for other in wanted):
                wanted[table] = rows & wanted.get(table, rows)
        records = matching_records(links, [*map(wanted.get, range(len(links)))], values_in)
        assert records is not None
        return records

    @cached_property
    def _steps_among_rows(self) -> dict[int, Bits]:
        """The row of an empty variable is no step, so its items do not count for rules of order."""
        tables, meanings = self._dataset.tables, self._meanings.values()
        inputs = (one for meaning in meanings if meaning.is_on_steps for one in meaning.inputs if one.type == "steps")
        numbers = {self._sequences(one.variable).table for one in inputs} if any(t.empties for t in tables) else ()
        return {n: bits_of(np.arange(len(tables[n]) - tables[n].empties), len(tables[n])) for n in numbers}

    def _find_subtrees(self, label: str) -> Bits:
        size = len(self._dataset.tables[self.table_of(label)])
        return subtrees_holding(self._meanings[label], self.columns(label), size)

    def _rows_with(self, name: str, value: str | None = None) -> Ints:
        """The rows of a field's table that have this value, or any."""
        field, items = self._field(name), self._dataset.items
        covers = self._covers(field.table)
        if value is None:
            return covers.take(items.of_field(self._field_numbers[name])).values
        return covers.values[:0] if (number := items.find(field.prefix + value)) is None else covers.row(number)


class PatternEvaluator(RuleEvaluator):
    """Patterns share variables, so a side holds as a whole. It counts the subtrees of its own first variable."""

    def holding(self, labels: Sequence[str]) -> Bits:
        conjunction = self._conjunction(labels)
        return bits_of(conjunction.matches(), conjunction.on_paths[0])

    def locator(self, antecedent: Sequence[str]) -> Locator | None:
        return self._conjunction(antecedent).locator

    def rows_for(
        self, record: int, antecedent: list[str], consequent: list[str], supports: bool
    ) -> list[list[Subtree]]:
        """An exception gets the answers that the rule denies, or else those to its antecedent."""
        whole = (*antecedent, *consequent)
        for conjunction in map(self._conjunction, [whole] if supports else [*exclusions(whole), antecedent]):
            finder = RowFinder(conjunction.links, dict(enumerate(mask.take for mask in conjunction.wanted)), ())
            if rows := [
                row for first in np.flatnonzero(conjunction.subtrees == record)[:1] for row in finder.rows(first)
            ]:
                return [[Subtree(*conjunction.partners[table], row) for table, row in one] for one in rows if one[1:]]
        return []

    def _conjunction(self, labels: Sequence[str]) -> Conjunction:
        assert self._dataset.patterns
        return self._dataset.patterns.conjunctions[tuple(labels)]


def evaluators(
    result: ResultData, meanings: Meanings, dataset: DatasetData, run: Run
) -> Callable[[str | None], RuleEvaluator]:
    """The evaluator for a variable's name, or for the records if that is None.

    The dataset must come from the result's spec, with the `added_fields` of these meanings.
    """
    numbers = {table.name: number for number, table in enumerate(dataset.tables)}
    kind = PatternEvaluator if patterns_in(result) else RuleEvaluator
    of_table = cache(lambda table: kind(result, meanings, Unit.of(dataset, table, run), run))
    return lambda name: of_table(numbers[name] if name else 0)


def units_of_rules(result: ResultData, rules: pa.Table) -> list[str | None]:
    """The variable that each of some rules counts, or None where it counts records."""
    return rules["unit"].to_pylist() if result.unit_sizes else [None] * len(rules)


def unit_names(result: ResultData, rules: pa.Table) -> list[str | None]:
    """As `units_of_rules`, but a written rule has the first variable of its antecedent."""
    if not patterns_in(result):
        return units_of_rules(result, rules)
    patterns = (result.spec or {})["patterns"]
    return [next(iter(patterns[side[0]]["for"])) for side in rules["antecedent"].to_pylist()]


def subtrees_holding(meaning: Meaning, columns: Sequence[Any], size: int) -> Bits:
    with blaming(f"evaluate of the condition {meaning.kind.name}"):
        return bits_of(_row_numbers(meaning.kind.evaluate(meaning.condition, *columns), size), size)


def _row_numbers(answer: object, size: int) -> Ints:
    """A kernel would follow a wrong number into other memory."""
    if isinstance(answer, np.ndarray) and answer.ndim == 1:
        if answer.dtype == bool and len(answer) == size:
            return np.flatnonzero(answer)
        if answer.dtype.kind in "iu" and (not len(answer) or 0 <= answer.min() <= answer.max() < size):
            return answer
    raise ContractError(f"it must give a NumPy array of {size:,} booleans, one for each subtree, or of their numbers")
