"""All that the report's page shows, as plain data."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow.compute as pc
import yaml

from xarframe.applying.evaluator import Evidence, Explanation, unit_names
from xarframe.columns.arrays import Ints, to_numpy
from xarframe.errors import printable
from xarframe.result.flows import holds_flow
from xarframe.result.ranking import best_rules
from xarframe.result.result import ResultData
from xarframe.writers.display.terminal import ROWS
from xarframe.writers.display.wording import query_lines, shown_labels
from xarframe.writers.report.columns import column_content

_EXPLAINED_RULES = 200
_TREE_COLUMNS = {"id", "parent", "condition"}


def explained_rules(result: ResultData) -> list[int]:
    return [int(row) + 1 for row in best_rules(result, _EXPLAINED_RULES, ROWS).rows]


def report_content(result: ResultData, evidence: Mapping[int, Explanation | str]) -> dict[str, Any]:
    return {
        "summary": _summary(result),
        "labels": [*map(printable, shown_labels(result).values())],
        "tables": [_table(result, name) for name in result.tables],
        "units": _units(result),
        "evidence": _evidence(evidence),
    }


def _summary(result: ResultData) -> dict[str, Any]:
    sizes = {"records": result.records, **{name: len(result.tables[name]) or None for name in ("rules", "itemsets")}}
    facts = [(name, f"{size:,}") for name, size in sizes.items() if size is not None]
    facts += [
        (name, printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))
        for name, value in result.options.items()
    ]
    spec = yaml.safe_dump(result.spec, sort_keys=False, allow_unicode=True) if result.spec else ""
    notes = [_printable_lines(note) for note in (*query_lines(result), *result.notes) if note]
    return {"facts": facts, "notes": notes, "spec": spec}


def _units(result: ResultData) -> list[str | None] | None:
    """The variable that each rule counts, if they do not all count records."""
    units = unit_names(result, result.rules)
    return units if any(units) else None


def _table(result: ResultData, name: str) -> dict[str, Any]:
    table = result.tables[name]
    if not len(table):
        return {"name": name, "size": 0, "columns": []}
    order, basis = _order(result, name)
    return {
        "name": name,
        "size": len(table),
        "order": order,
        "basis": basis,
        "is_flow": name == result.presentation.flow and holds_flow(result),
        "is_tree": {*table.column_names} >= _TREE_COLUMNS,
        "columns": [
            column_content(result, heading, column)
            for heading, column in zip(table.column_names, table.columns, strict=True)
            if column.null_count < len(table) or heading in _TREE_COLUMNS
        ],
    }


def _order(result: ResultData, name: str) -> tuple[Ints, str]:
    """All rows, starting as in the terminal, and the words for that."""
    table = result.tables[name]
    if name == "rules":
        rows, leading = best_rules(result, len(table), ROWS)
        basis = "" if result.is_ranked else "highest leverage first"
        return rows, f"the best {leading} that are not redundant first, then by leverage" if leading else basis
    if name == "itemsets" and not result.is_ranked:
        return to_numpy(pc.sort_indices(table, [("count", "descending")])), "highest count first"
    return np.arange(len(table)), ""


def _evidence(evidence: Mapping[int, Explanation | str]) -> dict[str, Any]:
    """Examples for some rules. They point into one list of records, since many rules share them."""
    numbers: dict[Evidence, int] = {}

    def examples(count: int, records: list[Evidence]) -> dict[str, Any]:
        return {
            "count": count,
            "records": [numbers.setdefault(record._replace(items=()), len(numbers)) for record in records],
            "items": [[*map(printable, record.items)] for record in records],
        }

    rules = {
        str(rule): {
            "supporting": examples(found.supporting_count, found.supporting),
            "exceptions": examples(found.exception_count, found.exceptions),
        }
        for rule, found in evidence.items()
        if isinstance(found, Explanation)
    }
    problems = {str(rule): found for rule, found in evidence.items() if isinstance(found, str)}
    return {"rules": rules, "problems": problems, "records": [*map(_record, numbers)]}


def _record(record: Evidence) -> dict[str, Any]:
    excerpt = _printable_lines(record.excerpt.expandtabs(2))
    return {"file": printable(record.file), "line": record.line, "path": record.path, "excerpt": excerpt}


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))
