"""Chooses the fields worth mining, and notes for each of the others why not."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from xarframe.profiling.census.model import TEXT
from xarframe.profiling.draft.association import (
    are_linked,
    basket_leverage,
    linked_fields,
    linked_pairs,
    promise,
)
from xarframe.profiling.draft.fields import CandidateField
from xarframe.profiling.draft.kinds import names_an_id
from xarframe.profiling.draft.records import ENOUGH, FEW
from xarframe.profiling.draft.redundancy import redundant

MOST_FIELDS = 12
RESTATES = "restates"

_LEAST_SPREAD = 0.03
_MOST_COMPARED = 60
_MOST_WEIGHED = 40
_FLOOD = 50  # so many pairs, with their converses, fill a short list
_PROMISING = 1.5
_FAINT = 0.45  # of the best field's worth
_SEVERAL = 4
_MERE_IDS = {"id", "identifier", "reference"}
_YES = {"true", "yes", "y", "1"}


def select(fields: Sequence[CandidateField], is_final: bool = True) -> list[CandidateField]:
    """The chosen fields, in the given order. Sets `left_out` on the others.

    Only a final choice looks for the fields that go with others, which takes longer.
    """
    ranked = usable(fields)
    distinct: list[CandidateField] = []
    for field in (_linked_sooner(ranked) if is_final else ranked)[:_MOST_COMPARED]:
        if len(distinct) <= (_MOST_WEIGHED if is_final else MOST_FIELDS):
            _admit(field, distinct)
    kept = _best(distinct, promise(distinct) if is_final else dict.fromkeys(distinct, 0))
    if len(kept) == 1 and len(ranked) > 1 and not kept[0].is_multiple:
        kept = ranked[:2]  # that they go together is then all there is to find
    elif is_final:
        kept = _without_noise(kept)
    for field in ranked:
        field.left_out = "" if field in kept else field.left_out or "weaker than the chosen fields"
    return [field for field in fields if not field.left_out]


def usable(fields: Sequence[CandidateField]) -> list[CandidateField]:
    """The fields that have no flaw of their own, the best first."""
    for field in fields:
        field.left_out = _flaw(field)
    return sorted((field for field in fields if not field.left_out), key=lambda field: -round(field.worth, 2))


def can_give_rules(fields: Sequence[CandidateField]) -> bool:
    return bool(fields) and bool(np.sum([field.sizes + field.starts_late for field in fields], 0).max() > 1)


def _linked_sooner(ranked: list[CandidateField]) -> list[CandidateField]:
    """If not all can be weighed, those that go with others follow the very best."""
    if len(ranked) <= _MOST_WEIGHED:
        return ranked
    linked = linked_fields(ranked)
    return ranked[:MOST_FIELDS] + sorted(ranked[MOST_FIELDS:], key=lambda field: field not in linked)


def _flaw(field: CandidateField) -> str:
    """Why the field is no use whatever the others are, or an empty string."""
    kind = field.kind.name
    if not field.cells:
        return "free text" if kind == "text" else "too rare"
    if names_an_id(field.names[-1]) and field.is_multiple and field.counts["1"] > 0.3 * sum(map(bool, field.cells)):
        return "a line number"
    if field.last_word in ("day", "hour", "minute", "second") and kind == "number":
        return "a small part of a date"
    if kind == "constant" and not (_is_flag(field) and field.coverage < 0.9):
        return "constant"
    if kind == "number" and sum(field.counts.values()) > 1.7 * sum(map(bool, field.cells)):
        return "many numbers in each record"
    if field.spread >= _LEAST_SPREAD or _varies_later(field) or _forms_baskets(field):
        return ""
    if kind == "id":
        return "an id"
    if field.shares.max(initial=0) > 0.5:
        return "nearly constant"
    return "too rare" if field.coverage < 0.1 else "its values seldom repeat"


def _is_flag(field: CandidateField) -> bool:
    """One value can still tell records apart, if it is only written where it holds."""
    if field.is_keyed or not field.leaf:
        return True
    node = field.leaf.node
    is_optional = field.tally.count < (node.parent.count if field.leaf.step == TEXT and node.parent else node.count)
    return is_optional and all(value.lower() in _YES for value in field.counts)


def _varies_later(field: CandidateField) -> bool:
    """In a sorted document, the sample from its start may show only one of the values, or none."""
    top = max(field.tally.common.values(), default=0) / field.tally.count
    is_hidden = field.starts_late or (len(field.counts) == 1 and field.coverage > 0.9)
    divides = field.kind.name == "category" and 0.05 < top < 0.9
    return (is_hidden and divides) or (field.starts_late and field.kind.name == "number")


def _forms_baskets(field: CandidateField) -> bool:
    """Values that are each rare may still go together, as authors do."""
    most = 0.9 * field.known.sum()
    return field.is_multiple and not field.join and sum(4 <= count < most for count in field.counts.values()) >= 5


def _admit(field: CandidateField, kept: list[CandidateField]) -> None:
    """Add the field to `kept` unless it restates one there, and drop those that restate it."""
    losers = {other: redundant(field, other) for other in kept}
    if winner := next((other for other, loser in losers.items() if loser is field), None):
        field.left_out = _restates(field, winner)
        return
    for other, loser in losers.items():
        other.left_out = _restates(other, field) if loser else ""
    kept[:] = [*(other for other, loser in losers.items() if not loser), field]


def _restates(loser: CandidateField, winner: CandidateField) -> str:
    path = ((winner.join.table.local_name if winner.join else "") + winner.path).lstrip("/")
    return f"{RESTATES} {path if winner.short_name == loser.short_name else winner.short_name}"


def _best(fields: Sequence[CandidateField], leverages: Mapping[CandidateField, float]) -> list[CandidateField]:
    """Those that read well and go with others come first."""
    kept: list[CandidateField] = []
    for field in sorted(fields, key=lambda field: -round(_merit(field, leverages), 2)):
        if len(kept) < MOST_FIELDS and not (len(kept) >= _SEVERAL and _is_faint(field, kept[0])):
            field.left_out = _crowding(field, kept, len(fields))
            kept += [] if field.left_out else [field]
    return kept


def _merit(field: CandidateField, leverages: Mapping[CandidateField, float]) -> float:
    """Codes and addresses gain nothing by going with others, since they mostly restate them."""
    if not leverages[field] or _is_hard_to_read(field) or (field.distance > 0.5 and not field.lookup):
        return field.worth
    if not field.lookup:
        return field.worth * _PROMISING
    best = max(leverage for other, leverage in leverages.items() if other.lookup is field.lookup)
    return field.worth * _PROMISING * math.sqrt(leverages[field] / best)


def _is_faint(field: CandidateField, best: CandidateField) -> bool:
    """A code or an address is not worth a free place, unless it forms baskets."""
    is_weak = field.worth < _FAINT * best.worth or (field.last_word in _MERE_IDS and not field.lookup)
    return is_weak and _is_hard_to_read(field) and not field.is_time and not basket_leverage(field)


def _is_hard_to_read(field: CandidateField) -> bool:
    return field.readability < 0.7


def _crowding(field: CandidateField, kept: list[CandidateField], rivals: int) -> str:
    """Rules between two dates, or inside a joined table, would say little about the records."""
    if field.is_time and any(other.is_time for other in kept):
        return "one date is enough"
    if rivals > _SEVERAL and linked_pairs(field) >= _FLOOD:
        return "its many common values would crowd out all other rules"
    for other in kept:
        if field.lookup and other.lookup is field.lookup and (_is_small(field) or are_linked(field, other)):
            return f"goes with {other.short_name} in a joined table"
    return ""


def _is_small(field: CandidateField) -> bool:
    return bool(field.known.sum() < ENOUGH)


def _without_noise(fields: list[CandidateField]) -> list[CandidateField]:
    """Where rows draw on a few values at random, a record that has many of them is merely large."""
    for field in fields:
        is_full = field.is_multiple and field.rows and len(field.counts) <= FEW and field.shares.sum() > 1.3
        if is_full and not _is_small(field):
            others = [other for other in fields if other is not field and not other.left_out]
            mates = [other for other in others if other.rows == field.rows]
            if mates and not promise([field, *others])[field]:
                field.left_out = "tells only how large a record is"
    return [field for field in fields if not field.left_out]
