"""What a miner returns: counts on item numbers. The core adds labels, measures and formats."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pyarrow as pa
from numpy.typing import NDArray

from xarframe.columns.arrays import Ints, to_arrow
from xarframe.columns.ragged import Ragged

# A Ragged column is a list of labels.
Columns = Mapping[str, NDArray[Any] | pa.Array | Ragged]


@dataclass(frozen=True)
class Itemsets:
    """Each row of `items` is in rising order. `columns` are added to the result's table."""

    items: Ragged
    counts: Ints
    columns: Columns = field(default_factory=dict)

    def __len__(self) -> int:
        return self.items.rows

    def take(self, rows: Ints) -> "Itemsets":
        return Itemsets(self.items.take(rows), self.counts[rows], _taken(self.columns, rows))


@dataclass(frozen=True)
class Rules:
    """`counts` is that of both sides together. A column with a measure's name replaces that measure.

    With `units`, each rule counts the subtrees of that table of the dataset, and `record_counts` has its records.
    """

    antecedents: Ragged
    consequents: Ragged
    counts: Ints
    antecedent_counts: Ints
    consequent_counts: Ints | None
    columns: Columns = field(default_factory=dict)
    units: Ints | None = None
    record_counts: Ints | None = None

    def __len__(self) -> int:
        return self.antecedents.rows

    def take(self, rows: Ints) -> "Rules":
        return Rules(**{name: _taken(part, rows) for name, part in vars(self).items()})


def _taken(part: Any, rows: Ints) -> Any:
    if isinstance(part, Mapping):
        return {name: _taken(column, rows) for name, column in part.items()}
    return None if part is None else part.take(to_arrow(rows) if isinstance(part, pa.Array | pa.ChunkedArray) else rows)


@dataclass(frozen=True)
class Label:
    """What a label that is not an item means.

    `absent`: the record lacks the item `field=value`, or has no item of `field` if `value` is None.
    `expression`: the XPath predicate `expression` holds for the record's subtree.
    `pattern`: the spec's pattern of this name holds.
    Any other kind is a plugin's, whose `ConditionKind.label` fills in the `parameters`.
    """

    text: str
    kind: str
    field: str | None = None
    value: str | None = None
    expression: str | None = None
    parameters: Mapping[str, Any] | None = dataclasses.field(default=None, hash=False)


@dataclass(frozen=True)
class Findings:
    """`rules` is None if none were asked for. `labels` take the numbers after the dataset's items.

    `scope` says whether the labels of a side must hold in one row, or anywhere in the record.
    `records` is the number of records that the counts refer to, or None if there is no one number.
    With a `required_field`, records that have no value in it were left out.
    `is_ranked` says that the rows are best first already. `why_empty` explains an empty main table.
    `main_table` names one of the `tables`, if that is what was asked for. `settled` has options that were left to the
    miner, as it chose them; the result keeps them.
    """

    records: int | None
    itemsets: Itemsets | None = None
    rules: Rules | None = None
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    labels: Sequence[Label] = ()
    scope: Literal["record", "row"] = "record"
    required_field: str | None = None
    is_ranked: bool = False
    why_empty: str = ""
    main_table: str | None = None
    settled: Mapping[str, Any] = field(default_factory=dict)
