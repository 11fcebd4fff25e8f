"""All that the report's page shows, as plain data."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc
import yaml

from xarframe.applying.evaluator import unit_names
from xarframe.applying.evidence import Evidence, Explanation
from xarframe.columns.arrays import Ints, to_numpy
from xarframe.errors import printable
from xarframe.query.model import NOT
from xarframe.result.flows import holds_flow
from xarframe.result.ranking import best_rules
from xarframe.result.result import ResultData
from xarframe.result.trees import holds_tree
from xarframe.result.written import patterns_in
from xarframe.writers.display.terminal import ROWS
from xarframe.writers.display.wording import query_lines, shown_labels
from xarframe.writers.report.columns import column_content

_EXPLAINED_RULES, _EXPLAINED_LEAVES = 200, 25_000
_TREE_COLUMNS = {"id", "parent", "condition"}


def explained_rules(result: ResultData) -> list[int]:
    """A reader who walks down a tree may end at any leaf."""
    most = _EXPLAINED_LEAVES if holds_tree(result) else _EXPLAINED_RULES
    return [int(row) + 1 for row in best_rules(_across_groups(result), most, ROWS).rows]


def _across_groups(result: ResultData) -> ResultData:
    """The first rules of the first group are not the best of all."""
    return replace(result, is_ranked=False) if result.presentation.group else result


def report_content(result: ResultData, evidence: Mapping[int, Explanation | str]) -> dict[str, Any]:
    return {
        "summary": _summary(result),
        "labels": [*map(printable, shown_labels(result).values())],
        "tables": [_table(result, name) for name in result.tables],
        "presentation": asdict(result.presentation),
        "branches": [label is not None for label in result.labels["expression"].to_pylist()],
        "patterns": _patterns(result),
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
    about = [result.presentation.about, *(_utilities(result) if "utility" in result.itemsets.column_names else ())]
    return {"about": printable(" ".join(about).strip()), "facts": facts, "notes": notes, "spec": spec}


def _utilities(result: ResultData) -> Iterator[str]:
    spec = result.spec or {}
    for name, field in spec.get("return", {}).items():
        if utility := isinstance(field, dict) and field.get("utility"):
            yield f"The utility of a value of {name} is the sum of {spec.get('let', {}).get(utility, utility)}."


def _patterns(result: ResultData) -> dict[str, str]:
    """What each label of a written rule stands for."""
    texts = {}
    for label in patterns_in(result):
        pattern = (result.spec or {})["patterns"][label.removeprefix(NOT)]
        lines = [f"for {variable} in {path}" for variable, path in pattern["for"].items()]
        texts[label] = _printable_lines("\n".join([*lines, *(f"where {text}" for text in pattern.get("where", ()))]))
    return dict(sorted(texts.items()))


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
        result = _across_groups(result)
        rows, leading = best_rules(result, len(table), ROWS)
        basis = "" if result.is_ranked else "highest leverage first"
        return rows, f"the best {leading} that are not redundant first, then by leverage" if leading else basis
    if name == "itemsets" and not result.is_ranked:
        return to_numpy(pc.sort_indices(table, [("count", "descending")])), "highest count first"
    return np.arange(len(table)), ""


def _evidence(evidence: Mapping[int, Explanation | str]) -> dict[str, Any]:
    """Examples for some rules. They point into one list of records, since many rules share them."""
    numbers: dict[Evidence, int] = {}

    def entry(record: Evidence) -> dict[str, Any]:
        return {
            "record": numbers.setdefault(record._replace(items=(), rows=(), variable=""), len(numbers)),
            "items": printable(", ".join(record.items)),
            **({"variable": record.variable} if record.variable else {}),
            **({"rows": [[*map(entry, row)] for row in record.rows]} if record.rows else {}),
        }

    def examples(count: int, records: list[Evidence]) -> dict[str, Any]:
        return {"count": count, "entries": [*map(entry, records)]}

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
