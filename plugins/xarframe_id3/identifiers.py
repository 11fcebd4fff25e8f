"""Finds the fields that tell records apart rather than classes. They have the highest gain, and predict nothing."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from xarframe.plugin import Dataset, Mask, OptionError, Run, did_you_mean, quoted
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import RECORD_BITS, RECORD_MASK, Examples
from xarframe_id3.folds import deal_folds, fold_predictions
from xarframe_id3.options import Id3Options

_LEAST_VALUES = 20  # fewer are too few to tell an id from a category
_UNIQUE_COUNT, _UNIQUE_SHARE = 2, 0.9  # two records with one value may be one thing, listed twice
_RARE_COUNT, _RARE_SHARE = 10, 0.1
_FOLDS = 5
_DEVIATIONS = 3


class Suspects(NamedTuple):
    """By field: those whose values are nearly all `unique`, and the others that have many `rare` values."""

    unique: Mask
    rare: Mask


def find_suspects(dataset: Dataset, examples: Examples, keep: Collection[str]) -> Suspects:
    """This looks at no class, so cross-validation may share it between folds."""
    fields, names = examples.fields, [field.name for field in dataset.fields]
    for name in (name for name in keep if name not in names):
        raise OptionError("keep", f"{quoted(name)} is not a field", did_you_mean(name, names))
    suspects = Suspects(*np.zeros((2, len(names)), bool))
    wide = np.flatnonzero(fields.ends - fields.starts >= _LEAST_VALUES).tolist()
    tested = [field for field in wide if field != fields.target and names[field] not in keep]
    if not tested:
        return suspects
    has_class = np.zeros(len(dataset), bool)
    has_class[examples.members & RECORD_MASK] = True
    frequencies = examples.baskets.only_rows(has_class).frequencies()
    for field in tested:
        counts = frequencies[fields.starts[field] : fields.ends[field]]
        rare = counts[(counts > 0) & (counts <= _RARE_COUNT)]
        if len(rare) < _LEAST_VALUES:
            continue
        if rare[rare <= _UNIQUE_COUNT].sum() >= _UNIQUE_SHARE * counts.sum():
            suspects.unique[field] = True
        elif not fields.several[field]:  # a split on one value's presence gains nothing from the number of values
            suspects.rare[field] = rare.sum() >= _RARE_SHARE * counts.sum()
    return suspects


def fields_to_leave_out(
    examples: Examples, suspects: Suspects, scoring: Scoring, options: Id3Options, run: Run
) -> Mask:
    """A field with rare values stays if it makes the tree right on more unseen records, by McNemar's test."""
    left_out = suspects.unique | suspects.rare
    if not suspects.rare.any() or len(examples.members) < _FOLDS:
        return left_out
    # Dealt by their items, so that the order of the records changes nothing.
    weights = np.random.default_rng(0).integers(1 << 31, size=examples.baskets.width)
    classes, contents = examples.members >> RECORD_BITS, examples.baskets.sums(weights)[examples.members & RECORD_MASK]
    fold_of = deal_folds(classes, contents, _FOLDS)

    def are_right(without: Mask) -> Mask:
        return np.asarray(fold_predictions(examples.without(without), fold_of, scoring, options, run) == classes)

    before, stays = are_right(left_out), np.zeros_like(left_out)
    for field in np.flatnonzero(suspects.rare):
        after = are_right(left_out & (np.arange(len(left_out)) != field))
        won, lost = np.count_nonzero(after & ~before), np.count_nonzero(before & ~after)
        stays[field] = won - lost > _DEVIATIONS * np.sqrt(won + lost)
    return left_out & ~stays


def note_left_out(dataset: Dataset, suspects: Suspects, left_out: Mask, run: Run) -> None:
    for field in np.flatnonzero(left_out).tolist():
        name, values = dataset.fields[field].name, len(dataset.items.of_field(field))
        why = "are nearly unique" if suspects.unique[field] else "do not help to predict unseen records"
        run.note(
            f"left out the field {quoted(name)}: its {values:,} values {why}. "
            "If they are numbers, give it `bins: auto`; to use it as it is, name it under `keep`."
        )
