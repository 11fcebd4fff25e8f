"""What the rest of xarframe takes for granted about a result, mined or loaded. Whether it is true is for `testing`."""

from collections.abc import Collection, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import in_one_piece, to_arrow, to_numpy
from xarframe.columns.scales import parse_edges
from xarframe.errors import counted, did_you_mean, quoted
from xarframe.result.arrow_types import LABEL_LIST
from xarframe.result.column_types import type_name
from xarframe.result.conditions import BUILT_IN_KINDS, needed_cells
from xarframe.result.faults import Fault, first_fault, is_among, nulls_in
from xarframe.result.ranges import IN_RANGE, NOT_IN_RANGE, Range
from xarframe.result.result import ResultData
from xarframe.result.trees import faults_of_tree
from xarframe.result.written import faults_of_written_rules

_COMMON_COLUMNS = {
    "itemsets": {"items": LABEL_LIST, "count": pa.int64(), "support": pa.float64()},
    "rules": {
        **dict.fromkeys(("antecedent", "consequent"), LABEL_LIST),
        **dict.fromkeys(("count", "antecedent_count", "consequent_count"), pa.int64()),
        **dict.fromkeys(("support", "confidence", "lift", "leverage", "conviction"), pa.float64()),
    },
}


def faults_of(result: ResultData, fields: Collection[str] | None) -> Iterator[Fault]:
    """Each test relies on those before it, so take only the first fault. `fields` are None if they are not known."""
    for name, types in _COMMON_COLUMNS.items():
        found = {field.name: field.type for field in result.tables[name].schema} if name in result.tables else {}
        for column, type_ in (types | ({"unit": pa.string()} if name == "rules" and result.unit_sizes else {})).items():
            if found.get(column) != type_:
                yield Fault("columns", None, f"`{name}` needs a column `{column}` of the type {type_name(type_)}")
    if result.main_table not in result.tables:
        yield Fault("main_table", None, f"`main_table` {_unknown(result.main_table, result.tables, 'a table')}")
    if result.scope not in ("record", "row"):
        yield Fault("scope", None, "`scope` must be 'record' or 'row'")
    if fields is not None and result.required_field not in (None, *fields):
        yield Fault("required_field", None, f"`required_field` {_unknown(result.required_field, fields, 'a field')}")
    yield from _of_labels(result, fields) if len(result.labels) else ()
    yield from _of_counts(result)
    yield from faults_of_written_rules(result)
    yield from faults_of_tree(result)


def _of_labels(result: ResultData, fields: Collection[str] | None) -> Iterator[Fault]:
    labels = result.labels
    yield from nulls_in("labels", labels, ("label", "kind"))
    places = to_numpy(pc.index_in(labels["label"], labels["label"].unique()))
    is_repeated = places != np.arange(len(labels))
    yield from first_fault("labels", is_repeated, lambda row: f"{quoted(str(labels['label'][row]))} is repeated")
    has_parameters = is_among(labels["label"], result.label_parameters)
    yield from first_fault(
        "labels",
        has_parameters == is_among(labels["kind"], BUILT_IN_KINDS),
        lambda row: (
            "its kind has no `label_parameters`"
            if has_parameters[row]
            else _unknown(labels["kind"][row], BUILT_IN_KINDS, "a built-in kind")
        ),
    )
    for kind in BUILT_IN_KINDS.keys() & labels["kind"].unique().to_pylist():
        for column in needed_cells(BUILT_IN_KINDS[kind]):
            lacks = is_among(labels["kind"], [kind]) & to_numpy(labels[column].is_null())
            yield from first_fault("labels", lacks, f"a label of the kind {kind} needs its `{column}`")
    yield from _of_ranges(labels)
    for column, known in {"field": fields, "variable": [variable["name"] for variable in result.variables]}.items():
        for name in labels[column].unique().drop_null().to_pylist():
            if known is not None and name not in known:
                yield from first_fault("labels", is_among(labels[column], [name]), _unknown(name, known, f"a {column}"))


def _of_ranges(labels: pa.Table) -> Iterator[Fault]:
    """The edges of a field are read together, which is quicker and shows that they are of one kind."""
    rows = np.flatnonzero(is_among(labels["kind"], (IN_RANGE, NOT_IN_RANGE)))
    by_field: dict[str, list[str]] = {}
    fields, values = (labels[name].take(to_arrow(rows)).to_pylist() for name in ("field", "value"))
    for field, value in zip(fields, values, strict=True):
        by_field.setdefault(field, []).append(value)
    for field, values in by_field.items():
        try:
            parse_edges(tuple({edge: None for value in values for edge in Range.parse(field, value).edges}))
        except ValueError as error:
            yield Fault("labels", None, f"a range of {quoted(field)} is wrong: {error}")


def _of_counts(result: ResultData) -> Iterator[Fault]:
    rules = result.rules
    if result.unit_sizes:
        if not {*result.unit_sizes} <= {variable["name"] for variable in result.variables} or result.scope != "row":
            yield Fault("unit_sizes", None, "`unit_sizes` must name `variables`, and needs the `scope` row")
        is_unknown = ~is_among(rules["unit"], result.unit_sizes)
        yield from first_fault("rules", is_unknown, "its `unit` is not among the `unit_sizes`")
    ends = to_numpy(in_one_piece(rules["consequent"]).offsets)
    yield from first_fault("rules", ends[1:] == ends[:-1], "`consequent` is empty")
    sides = ["antecedent_count", *["consequent_count"] * (not rules["consequent_count"].null_count)]
    for name, columns in {"itemsets": ["count"], "rules": ["count", *sides]}.items():
        table, sizes = result.tables[name], result.unit_sizes.values() if name == "rules" else ()
        yield from nulls_in(name, table, columns)
        counts, most = to_numpy(table["count"]), max(sizes, default=result.records)
        yield from first_fault(name, counts < 0, "`count` is negative")
        for side in columns[1:]:
            yield from first_fault(name, counts > to_numpy(table[side]), f"`count` is above `{side}`")
        for column in (columns[1:] or columns) if most is not None else ():
            problem = f"`{column}` is above the {counted(most or 0, 'record')}"
            yield from first_fault(name, to_numpy(table[column]) > most, problem)


def _unknown(name: object, known: Collection[str], noun: str) -> str:
    return f"{quoted(str(name))} is not {noun}. {did_you_mean(str(name), known)}".rstrip()
