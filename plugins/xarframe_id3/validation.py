"""Cross-validation: how well the tree does on records that it has not seen."""

import numpy as np
import pyarrow as pa

from xarframe.plugin import Dataset, Ints, OptionError, Run, to_arrow
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import NO_ITEM, RECORD_BITS, RECORD_MASK, Examples, Fields
from xarframe_id3.growth import grow_tree
from xarframe_id3.nodes import FIELD, ITEM, PARENT, PREDICTION, TESTED
from xarframe_id3.options import Id3Options
from xarframe_id3.packing import packed
from xarframe_id3.routing import Routes
from xarframe_id3.tables import class_names


def cross_validate(
    dataset: Dataset, examples: Examples, scoring: Scoring, options: Id3Options, folds: int, run: Run
) -> dict[str, pa.Table]:
    members = examples.members
    if folds > len(members):
        hint = f"Use folds: {len(members)} or fewer." if len(members) > 1 else "Leave out `folds`."
        raise OptionError("folds", f"{folds:,} folds are more than the {len(members):,} records with a class", hint)
    actual, records = members >> RECORD_BITS, members & RECORD_MASK
    fold_of, predicted = deal_folds(actual, records, folds), np.empty_like(actual)
    for fold in range(folds):
        held_out = fold_of == fold
        stream = packed(examples._replace(members=members[~held_out]), run)
        nodes = grow_tree(stream, examples.fields, scoring, options, run)
        reached = _routes(nodes, examples.fields).follow(examples.baskets, records[held_out], run)
        predicted[held_out] = nodes[reached, PREDICTION]
    pairs, counts = np.unique(actual << RECORD_BITS | predicted, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    confusion = {
        "actual": class_names(dataset, examples.fields.target, pairs[order] >> RECORD_BITS),
        "predicted": class_names(dataset, examples.fields.target, pairs[order] & RECORD_MASK),
        "count": to_arrow(counts[order]),
    }
    correct = int((actual == predicted).sum())
    summary = {"folds": folds, "count": len(members), "correct": correct, "accuracy": correct / len(members)}
    return {
        "validation": pa.table({name: to_arrow(np.array([value])) for name, value in summary.items()}),
        "confusion": pa.table(confusion),
    }


def deal_folds(classes: Ints, records: Ints, folds: int) -> Ints:
    """Deals out each class in turn. A fixed hash shuffles it first, so that a rhythm in the documents is lost."""
    spread = (records.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    spread = (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    fold_of = np.empty(len(records), np.int64)
    fold_of[np.lexsort((spread, classes))] = np.arange(len(records)) % folds
    return fold_of


def _routes(nodes: Ints, fields: Fields) -> Routes:
    field, tested = nodes[:, FIELD], nodes[:, TESTED]
    starts = np.where(tested == NO_ITEM, fields.starts[field], tested)
    ends = np.where(tested == NO_ITEM, fields.ends[field], tested + 1)
    return Routes.of(nodes[:, PARENT], nodes[:, ITEM], starts, ends)
