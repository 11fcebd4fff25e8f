"""Rules or itemsets as an AssociationModel. Columns that PMML has no attribute for become extensions."""

from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Ints, Mask, Ragged, Result, quoted, to_arrow, to_numpy
from xarframe.plugin.exporting import (
    Piece,
    SpecError,
    as_it_is,
    between,
    holds_tree,
    in_one_piece,
    json_formatter,
    listed,
    names_subtrees,
    plain_cells,
    write_pieces,
)
from xarframe_pmml.markup import CLOSING, element, escaped, escaped_column, indented, opening, start_tag

_SIDES = ("antecedent", "consequent")
_MEASURES = ("support", "confidence", "lift", "leverage")
_TEXT = {"optype": "categorical", "dataType": "string"}
_OUTPUTS = {
    "rule": ("entityId", _TEXT),
    "consequent": ("consequent", _TEXT),
    "confidence": ("confidence", {"optype": "continuous", "dataType": "double"}),
}
_BEYOND_ITEMS = {"absent": "the absence", "pattern": "the written pattern"}
_FOR_XML = "XQuery can: -o rules.xq"


def write_associations(result: Result, name: str, stream: IO[bytes]) -> None:
    table = result.tables[name]
    sides = [_numbers(table[side]) for side in (_SIDES if name == "rules" else ["items"])]
    _require_baskets(result, name, sides)
    sets = Ragged.stacked(sides, len(result.labels))
    if name == "rules":
        places, sets = sets.distinct_rows()
        facts = _side_supports(table, places, sets.rows, result.records or 0)
    else:
        facts = table.drop_columns("items")
    items = np.flatnonzero(sets.frequencies())
    values = escaped_column(in_one_piece(result.labels["label"]).take(to_arrow(items))), as_it_is
    # Without `field` and `category`, some scorers cut a value at its = to find a field.
    item: list[Piece] = [
        '    <Item id="',
        _ids(items),
        '" value="',
        values,
        '" field="item" category="',
        values,
        '"/>\n',
    ]
    # All pieces are made before any is written, so that a refusal leaves no half of a document.
    blocks = [(len(items), item), (sets.rows, _itemsets(sets, facts))]
    if name == "rules":
        blocks.append((len(table), _rules(table, *np.split(places, 2))))
    stream.write(_model_start(result, table, len(items), sets.rows, len(table) if name == "rules" else 0).encode())
    for rows, pieces in blocks:
        write_pieces(stream, rows, pieces)
    stream.write(f"  </AssociationModel>\n{CLOSING}".encode())


def _numbers(column: pa.ChunkedArray) -> Ragged:
    lists = in_one_piece(column)
    members = lists.flatten()
    return Ragged.from_lengths(np.diff(to_numpy(lists.offsets)), to_numpy(members.indices), len(members.dictionary))


def _require_baskets(result: Result, name: str, sides: list[Ragged]) -> None:
    """All that an AssociationModel can say of a record is that it has some items."""

    def rows_with(column: str, value: str) -> Ints:
        is_meant: Mask = np.array([cell == value for cell in result.labels[column].to_pylist()], bool)
        return sum((side.sums(is_meant) for side in sides), np.zeros(sides[0].rows, np.int64))

    kinds = result.labels["kind"].to_pylist()
    of_plugins = (
        kind
        for label, kind in zip(result.labels["label"].to_pylist(), kinds, strict=True)
        if label in result.label_parameters
    )
    for kind, words in (_BEYOND_ITEMS | {kind: f"the condition {kind}" for kind in of_plugins}).items():
        for row in np.flatnonzero(rows_with("kind", kind))[:1] if kind in kinds else ():
            label = next(number for side in sides for number in side.row(row).tolist() if kinds[number] == kind)
            what = f"{words} {quoted(str(result.labels['label'][label]))} in {name[:-1]} {row + 1}"
            hint = "Without --table, it gets the tree, which can." if holds_tree(result) else _FOR_XML
            hint = hint if kind in _BEYOND_ITEMS else "`xarframe check` applies every rule."
            raise SpecError(f"PMML's association rules cannot express {what}", hint=hint)
    if result.records is None:
        raise SpecError("PMML cannot express rules that are not counted on one set of records")
    if names_subtrees(result):
        # A row and a whole record differ only for two or more items from below the record.
        for row in np.flatnonzero(
            sum(rows_with("variable", variable["name"]) for variable in result.variables[1:]) > 1
        )[:1]:
            labels = ", ".join(str(result.labels["label"][number]) for side in sides for number in side.row(row))
            raise SpecError(
                f"PMML cannot express {name[:-1]} {row + 1} ({labels}): its items must hold in one row of the record",
                hint=f"{_FOR_XML}\nOr mine rules whose items may lie anywhere in the record.",
            )


def _side_supports(rules: pa.Table, places: Ints, size: int, records: int) -> pa.Table:
    counts = pa.chunked_array([chunk for side in _SIDES for chunk in rules[f"{side}_count"].chunks], pa.int64())
    is_known, supports = to_numpy(counts.is_valid()), np.full(size, np.nan)
    supports[places[is_known]] = to_numpy(counts)[is_known] / max(records, 1)
    return pa.table({"support": to_arrow(supports)})


def _model_start(result: Result, table: pa.Table, items: int, itemsets: int, rules: int) -> str:
    least = {name: pc.min(table[name]).as_py() for name in ("support", "confidence") if name in table.column_names}
    model = start_tag(
        "AssociationModel",
        functionName="associationRules",
        algorithmName=result.miner,
        numberOfTransactions=result.records,
        minimumSupport=least["support"] or 0,
        minimumConfidence=least.get("confidence") or 0,
        numberOfItems=items,
        numberOfItemsets=itemsets,
        numberOfRules=rules,
    )
    usages = {"transaction": "group", "item": "active"}
    fields = [element("DataField", name=name, optype="categorical", dataType="string") for name in usages]
    schema = element("MiningSchema", [element("MiningField", name=name, usageType=usages[name]) for name in usages])
    outputs = [element("OutputField", name=name, feature=feature, **kind) for name, (feature, kind) in _OUTPUTS.items()]
    return f"{opening(result, fields)}  {model}\n{indented([schema, element('Output', outputs)], 2)}"


def _itemsets(sets: Ragged, facts: pa.Table) -> list[Piece]:
    members = pa.LargeListArray.from_arrays(to_arrow(sets.offsets), to_arrow(sets.values + 1))
    reference = partial(between, plain_cells, '<ItemRef itemRef="', '"/>')
    return [
        *('    <Itemset id="', _ids(np.arange(sets.rows)), '"', _attribute("support", facts)),
        *(' numberOfItems="', (to_arrow(sets.lengths()), plain_cells), '">', *_extensions(facts, ["support"])),
        *((members, partial(listed, to_text=reference, opening="", closing="", gap="")), "</Itemset>\n"),
    ]


def _rules(rules: pa.Table, antecedents: Ints, consequents: Ints) -> list[Piece]:
    for name in ("support", "confidence"):
        for row in np.flatnonzero(to_numpy(rules[name].is_null()))[:1]:
            raise SpecError(f"PMML cannot express rule {row + 1}: it needs a {name}, and the rule's is undefined")
    return [
        *('    <AssociationRule id="', _ids(np.arange(len(rules))), '" antecedent="', _ids(antecedents)),
        *('" consequent="', _ids(consequents), '"', *(_attribute(name, rules) for name in _MEASURES), ">"),
        *(*_extensions(rules, [*_SIDES, *_MEASURES]), "</AssociationRule>\n"),
    ]


def _ids(numbers: Ints) -> Piece:
    return to_arrow(numbers + 1), plain_cells


def _attribute(name: str, table: pa.Table) -> Piece:
    return in_one_piece(table[name]), partial(between, partial(plain_cells, infinity="INF"), f' {name}="', '"')


def _extensions(table: pa.Table, others: list[str]) -> list[Piece]:
    pieces: list[Piece] = []
    for name in (name for name in table.column_names if name not in others):
        column, to_text = in_one_piece(table[name]), partial(plain_cells, infinity="INF")
        before = f'<Extension name="{escaped(name)}" value="'
        if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
            pieces.append((column, partial(between, to_text, before, '"/>')))
        else:
            texts = escaped_column(json_formatter(column)(column) if pa.types.is_nested(column.type) else column)
            pieces.append((texts, partial(between, as_it_is, before, '"/>')))
    return pieces
