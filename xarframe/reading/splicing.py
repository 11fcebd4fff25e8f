"""Puts together what was read from documents at different times."""

from collections.abc import Sequence

import numpy as np

from xarframe.columns.arrays import Ints, offsets_of, to_arrow
from xarframe.columns.packed import PackedColumn
from xarframe.columns.ragged import Ragged
from xarframe.reading.document_rows import Reading
from xarframe.reading.variable_rows import Selected


def taken(reading: Reading, numbers: Ints) -> Reading:
    """Some of the documents, in this order, without addresses."""
    if np.array_equal(numbers, np.arange(len(reading.checksums))):
        return reading
    pieces, selected = _within(reading.pieces, numbers), {}
    for variable, rows in reading.selected.items():
        outer = _within(reading.rows_before_documents(variable.outer), numbers) if variable.outer else pieces
        own = _within(reading.rows_before_documents(variable), numbers)
        columns = {request: _without_unused(column.take(own)) for request, column in rows.columns.items()}
        selected[variable] = Selected(rows.counts[outer], columns)
    old = list(enumerate(numbers.tolist()))
    return Reading(
        reading.plan,
        [reading.documents[number] for _, number in old],
        offsets_of(np.diff(reading.pieces)[numbers]),
        reading.checksums[numbers],
        selected,
        {new: reading.skipped[number] for new, number in old if number in reading.skipped},
        {new: reading.facts_by_document[number] for new, number in old if number in reading.facts_by_document},
        np.flatnonzero(np.isin(pieces, reading.later_roots)),
    )


def stacked(parts: Sequence[Reading]) -> Reading:
    """The documents of all, without addresses. Empties the parts' columns as it goes."""
    if len(parts) == 1:
        return parts[0]
    firsts = offsets_of(np.array([len(part.documents) for part in parts])).tolist()
    before = offsets_of(np.array([part.pieces[-1] for part in parts]))
    numbered = list(zip(firsts, parts, strict=False))
    return Reading(
        parts[0].plan,
        [document for part in parts for document in part.documents],
        offsets_of(np.concatenate([np.diff(part.pieces) for part in parts])),
        np.concatenate([part.checksums for part in parts]),
        {v: Selected.stacked([part.selected[v] for part in parts if part.selected]) for v in parts[0].selected},
        {first + number: why for first, part in numbered for number, why in part.skipped.items()},
        {first + number: facts for first, part in numbered for number, facts in part.facts_by_document.items()},
        np.concatenate([part.later_roots + start for part, start in zip(parts, before, strict=False)]),
    )


def _within(before: Ints, numbers: Ints) -> Ints:
    return Ragged(before, np.arange(before[-1], dtype=np.int32), int(before[-1])).take(numbers).values


def _without_unused(column: PackedColumn) -> PackedColumn:
    is_used = column.frequencies() > 0
    return column.relabelled(np.cumsum(is_used) - is_used, column.texts.take(to_arrow(np.flatnonzero(is_used))))
