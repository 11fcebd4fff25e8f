"""What the rest of xarframe takes for granted about a result, checked once as it loads."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, to_arrow, to_numpy, to_texts
from xarframe.errors import SpecError, quoted
from xarframe.query import compile_query
from xarframe.query.xpath.functions import MissingFunctionError
from xarframe.result.conditions import BUILT_IN_KINDS, PATTERN, needed_cells
from xarframe.result.node_table import TREE_COLUMNS, holds_tree
from xarframe.result.ranges import IN_RANGE, NOT_IN_RANGE, Range
from xarframe.result.result import ResultData
from xarframe.result.saved.column_types import LABELS, UNBOUNDED, stored_type
from xarframe.result.saved.damage import DamageError, refuse_rows
from xarframe.result.saved.heading import Heading
from xarframe.spec import load_spec

_COMMON_COLUMNS = {
    "itemsets": {"items": LABELS, "count": "int64", "support": "double"},
    "rules": {
        **dict.fromkeys(("antecedent", "consequent"), LABELS),
        **dict.fromkeys(("count", "antecedent_count", "consequent_count"), "int64"),
        **dict.fromkeys(("support", "confidence", "lift", "leverage", "conviction"), "double"),
    },
}


def check_columns(heading: Heading) -> None:
    for table, types in heading.columns.items():
        for column, name in types.items():
            if stored_type(name) is None or not (table + column).isprintable():
                raise DamageError(f"the column `{column}` of `{table}` cannot have the type {quoted(name)}", "columns")
    for table, types in _COMMON_COLUMNS.items():
        for column, name in types.items():
            if heading.columns.get(table, {}).get(column, "").replace(UNBOUNDED, "double") != name:
                raise DamageError(f"`columns` must give `{table}` a column `{column}` of the type {name}", "columns")


def check_labels(labels: pa.Table, heading: Heading) -> None:
    def refuse_unknown(column: str, known: Iterable[str], rows: Mask, where: str) -> None:
        is_unknown = rows & ~_is_in(labels[column], known)
        refuse_rows("labels", is_unknown, lambda row: f"{quoted(str(labels[column][row]))} is not {where}")

    _refuse_nulls("labels", labels, ("label", "kind"))
    places = to_numpy(pc.index_in(labels["label"], labels["label"].unique()))
    refuse_rows("labels", places != np.arange(len(labels)), lambda row: f"{quoted(str(labels[0][row]))} is repeated")
    has_parameters = _is_in(labels["label"], heading.label_parameters)
    refuse_unknown("kind", BUILT_IN_KINDS, ~has_parameters, f"one of {', '.join(BUILT_IN_KINDS)}")
    refuse_rows("labels", has_parameters & _is_in(labels["kind"], BUILT_IN_KINDS), "its kind has no `label_parameters`")
    for kind in BUILT_IN_KINDS:
        for column in needed_cells(BUILT_IN_KINDS[kind]):
            lacks = _is_in(labels["kind"], [kind]) & to_numpy(labels[column].is_null())
            refuse_rows("labels", lacks, f"a label of the kind {kind} needs a `{column}`")
    for row in np.flatnonzero(_is_in(labels["kind"], (IN_RANGE, NOT_IN_RANGE))).tolist():
        try:
            Range.parse("", labels["value"][row].as_py())
        except ValueError as error:
            raise DamageError(str(error), "labels", row) from None
    variables = [variable["name"] for variable in heading.variables]
    refuse_unknown("variable", variables, to_numpy(labels["variable"].is_valid()), "among the `variables`")
    if heading.spec is not None:
        fields, patterns = heading.spec.get("return", {}), heading.spec.get("patterns", {})
        refuse_unknown("field", fields, to_numpy(labels["field"].is_valid()), "a field of the spec")
        refuse_unknown("label", patterns, _is_in(labels["kind"], [PATTERN.name]), "a pattern of the spec")
        if heading.required_field not in (None, *fields):
            raise DamageError("`required_field` is not a field of the spec", "required_field")


def check_rows(result: ResultData) -> None:
    rules = result.rules
    for name, counts in {"itemsets": ["count"], "rules": ["count", "antecedent_count"]}.items():
        _refuse_nulls(name, result.tables[name], counts)
        refuse_rows(name, to_numpy(result.tables[name]["count"]) < 0, "`count` is negative")
    is_above = to_numpy(rules["count"]) > to_numpy(rules["antecedent_count"])
    refuse_rows("rules", is_above, "`count` is above `antecedent_count`")
    refuse_rows("rules", to_numpy(pc.list_value_length(rules["consequent"])) == 0, "`consequent` is empty")
    if result.unit_sizes:
        _check_units(result)
    patterns = result.labels["label"].filter(to_arrow(_is_in(result.labels["kind"], [PATTERN.name]))).to_pylist()
    if result.spec and patterns:
        _check_written_rules(rules, {*patterns}, result.spec)
    if holds_tree(result):
        _check_tree(result.tables["nodes"], result.labels)


def _check_units(result: ResultData) -> None:
    rules = result.rules
    if not {*result.unit_sizes} <= {variable["name"] for variable in result.variables} or result.scope != "row":
        raise DamageError("`unit_sizes` must name `variables`, and needs the `scope` row", "unit_sizes")
    if "unit" not in rules.column_names or not pa.types.is_string(rules["unit"].type):
        raise DamageError("`columns` must give `rules` a column `unit` of the type string", "columns")
    refuse_rows("rules", ~_is_in(rules["unit"], result.unit_sizes), "its `unit` is not among the `unit_sizes`")


def _check_written_rules(rules: pa.Table, patterns: set[str], spec: dict[str, Any]) -> None:
    """Only the rules that the spec writes can be applied to documents."""
    try:
        written = {(rule.antecedent, rule.consequent) for rule in compile_query(load_spec(spec)).rules}
    except MissingFunctionError:  # the result can be shown, and none of its rules can be applied
        return
    except SpecError as error:
        raise DamageError(f"`spec` is wrong: {error.message}", "spec") from None
    for row, rule in enumerate(rules.select(["antecedent", "consequent"]).to_pylist()):
        left, right = map(tuple, rule.values())
        if patterns & {*left, *right} and (left, right) not in written:
            raise DamageError("the `spec` has no such rule between its patterns", "rules", row)


def _check_tree(nodes: pa.Table, labels: pa.Table) -> None:
    for column, is_kind in TREE_COLUMNS.items():
        if not is_kind(nodes[column].type):
            raise DamageError(f"the column `{column}` of `nodes` cannot have the type {nodes[column].type}", "columns")
    if not len(nodes):
        raise DamageError("`nodes` has no root", "nodes")
    _refuse_nulls("nodes", nodes, ("id", "count", "prediction", "correct"))
    rows, parents, correct = np.arange(len(nodes)), to_numpy(nodes["parent"]), to_numpy(nodes["correct"])
    refuse_rows("nodes", to_numpy(nodes["id"]) != rows, "`id` must count the rows from 0")
    is_orphan = to_numpy(nodes["parent"].is_null()) | (parents < 0) | (parents >= rows)
    refuse_rows("nodes", is_orphan & (rows > 0), "`parent` must be an earlier node")
    is_known = to_numpy(pc.is_in(nodes["condition"].cast(pa.string()), labels["label"]))
    refuse_rows("nodes", ~is_known & (rows > 0), "`labels` does not explain its `condition`")
    refuse_rows("nodes", (correct < 1) | (correct > to_numpy(nodes["count"])), "`correct` must be from 1 to `count`")


def _refuse_nulls(name: str, table: pa.Table, columns: Iterable[str]) -> None:
    for column in columns:
        refuse_rows(name, to_numpy(table[column].is_null()), f"`{column}` cannot be null")


def _is_in(texts: pa.ChunkedArray, known: Iterable[str]) -> Mask:
    return to_numpy(pc.is_in(texts, to_texts([*known]).cast(pa.string())))
