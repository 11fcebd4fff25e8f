"""The round values that a grown tree's thresholds stand at."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from xarframe.plugin import Decimals, Ints, Label, Range, RankedValues
from xarframe_id3.nodes import FIELD, ITEM, TESTED
from xarframe_id3.numbers import BELOW, FROM, NOT_BELOW, NOT_FROM, PRESENT

_SIDES = {"field_range": (FROM, BELOW), "absent_range": (NOT_FROM, NOT_BELOW)}


class Cuts(NamedTuple):
    """The thresholds on one field. Each leads to the node in `lower` and to the next."""

    column: RankedValues
    lower: Ints
    values: Decimals


def cuts_of(nodes: Ints, columns: Sequence[RankedValues | None]) -> Iterator[Cuts]:
    """A value depends on the two ranks beside it alone, so a record that the tree has not seen has no say."""
    lower = np.flatnonzero((nodes[:, ITEM] == BELOW) | (nodes[:, ITEM] == NOT_FROM))
    fields, below, above = nodes[lower, FIELD], nodes[lower, TESTED], nodes[lower + 1, TESTED]
    for field in set(fields.tolist()):
        column, chosen = columns[field], fields == field
        assert column is not None
        yield Cuts(column, lower[chosen], column.cuts(below[chosen], above[chosen]))


def side_label(field: str, side: int, edge: str | None) -> Label:
    span = Range(field, None, edge) if side in (BELOW, NOT_BELOW) else Range(field, edge, None)
    return span.label(is_negated=side in (NOT_BELOW, NOT_FROM))


def thresholds_in(labels: pa.Table) -> dict[int, tuple[Range, int]]:
    """The way back from `side_label`, by the row in a result's labels."""
    rows = zip(*(labels[name].to_pylist() for name in ("kind", "field", "value")), strict=True)
    return {
        row: (span := Range.parse(field, value), _SIDES[kind][span.low is None] if span.edges else PRESENT)
        for row, (kind, field, value) in enumerate(rows)
        if kind in _SIDES
    }
