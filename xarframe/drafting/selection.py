"""Chooses the fields worth mining, and notes for each of the others why not."""

from collections.abc import Sequence

import numpy as np

from xarframe.drafting.fields import Field
from xarframe.drafting.records import ENOUGH

MOST_FIELDS = 12

_LEAST_SPREAD = 0.03
_MOST_COMPARED = 60
_DETERMINES = 0.9


def select(fields: Sequence[Field]) -> list[Field]:
    """The chosen fields, in the given order. Sets `left_out` on the others."""
    for field in fields:
        field.left_out = _flaw(field)
    ranked = sorted((field for field in fields if not field.left_out), key=lambda field: -round(field.worth, 2))
    kept: list[Field] = []
    for field in ranked[:_MOST_COMPARED]:
        _admit(field, kept)
    if len(kept) == 1 and len(ranked) > 1:  # that they go together is then all there is to find
        kept = ranked[:2]
    for field in ranked:
        field.left_out = "" if field in kept[:MOST_FIELDS] else field.left_out or "weaker than the chosen fields"
    return [field for field in fields if not field.left_out]


def can_give_rules(fields: Sequence[Field]) -> bool:
    return any(sum(len(cell or ()) for cell in row) > 1 for row in zip(*(field.cells for field in fields), strict=True))


def _flaw(field: Field) -> str:
    kind = field.kind.name
    if kind == "text" and (not field.join or field.tally.mean_length > 40):
        return "free text"
    if kind == "constant" and not (field.is_keyed and field.coverage < 0.9):
        return "constant"
    if kind == "number" and sum(field.counts.values()) > 1.7 * sum(map(bool, field.cells)):
        return "many numbers in each record"
    if field.spread >= _LEAST_SPREAD or _varies_later(field):
        return ""
    if kind == "id":
        return "an id"
    if field.shares.max(initial=0) > 0.5:
        return "nearly constant"
    return "too rare" if field.coverage < 0.1 else "its values seldom repeat"


def _varies_later(field: Field) -> bool:
    """In a sorted document, the sample from its start may show only one of the values."""
    top = max(field.tally.common.values(), default=0) / field.tally.count
    return field.kind.name == "category" and len(field.counts) == 1 and field.coverage > 0.9 and 0.05 < top < 0.9


def _admit(field: Field, kept: list[Field]) -> None:
    losers = {other: _redundant(field, other) for other in kept}
    for other, loser in losers.items():
        if loser is field:
            field.left_out = f"restates {other.names[-1]}"
            return
    if field.kind.name == "date" and any(other.kind.name == "date" for other in kept):
        field.left_out = "one date is enough"
        return
    for other, loser in losers.items():
        if loser is other:
            other.left_out = f"restates {field.names[-1]}"
            kept.remove(other)
    kept.append(field)


def _redundant(new: Field, old: Field) -> Field | None:
    """Which of two fields to drop, if one follows from the other, as a country does from a city."""
    known = new.known & old.known
    if known.sum() < ENOUGH:
        return None
    new_decides, old_decides = (_decides(one, other) >= _DETERMINES for one, other in ((new, old), (old, new)))
    if new_decides and old_decides:
        return new
    if not new_decides and not old_decides:
        return None
    fine, coarse = (new, old) if new_decides else (old, new)
    if fine.coverage < 0.8 * coarse.coverage:
        # The coarse field only says which records have the other.
        return coarse if fine.coverage > 0.25 and len(coarse.shares) <= 5 else None
    return fine if fine.worth < 0.9 * coarse.worth else coarse


def _decides(one: Field, other: Field) -> float:
    """How surely a value of one field brings a value of the other: 0 by chance, 1 always."""
    known = one.known & other.known
    own, theirs = one.matrix[known], other.matrix[known]
    shares = theirs.mean(0)
    theirs, shares = theirs[:, shares < 0.9], shares[shares < 0.9]
    counts = own.sum(0)
    weights = counts * (1 - counts / len(own)) * (counts >= 3)
    if not weights.sum() or not len(shares):
        return 0
    confidences = own.T @ theirs / np.maximum(counts, 1)[:, None]
    return float(np.average(((confidences - shares) / (1 - shares)).max(1), weights=weights))
