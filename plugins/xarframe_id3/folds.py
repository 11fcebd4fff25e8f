"""Predicts each record by a tree that was grown without it."""

from collections.abc import Callable

import numpy as np

from xarframe.plugin import Ints, Run
from xarframe_id3.cuts import cuts_of
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import NO_ITEM, RECORD_MASK, Examples
from xarframe_id3.growth import grow_tree
from xarframe_id3.nodes import FIELD, ITEM, PARENT, PREDICTION, TESTED
from xarframe_id3.numbers import PRESENT
from xarframe_id3.options import Id3Options
from xarframe_id3.packing import packed
from xarframe_id3.routing import Routes
from xarframe_id3.thresholds import Lists


def fold_predictions(
    examples: Examples,
    fold_of: Ints,
    scoring: Scoring,
    options: Id3Options,
    run: Run,
    choose_fields: Callable[[Examples], Examples] = lambda examples: examples,
) -> Ints:
    """The class that each member gets from the tree of the other folds."""
    members, predicted = examples.members, np.empty_like(examples.members)
    for fold in range(fold_of.max() + 1):
        held_out = fold_of == fold
        learnt = choose_fields(examples._replace(members=members[~held_out]))
        nodes = grow_tree(packed(learnt, run), Lists.of(learnt), examples.fields, scoring, options, run)
        records = members[held_out] & RECORD_MASK
        reached = _routes(nodes, examples).follow(examples.baskets, examples.numbers, records, run)
        predicted[held_out] = nodes[reached, PREDICTION]
    return predicted


def deal_folds(classes: Ints, keys: Ints, folds: int) -> Ints:
    """Deals out each class in turn. A fixed hash of the keys shuffles it first, so that any rhythm is lost."""
    spread = (keys.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    spread = (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    fold_of = np.empty(len(keys), np.int64)
    fold_of[np.lexsort((spread, classes))] = np.arange(len(keys)) % folds
    return fold_of


def _routes(nodes: Ints, examples: Examples) -> Routes:
    fields, field, tested = examples.fields, nodes[:, FIELD], nodes[:, TESTED]
    starts = np.where(tested == NO_ITEM, fields.starts[field], tested)
    ends = np.where(tested == NO_ITEM, fields.ends[field], tested + 1)
    routes = Routes.of(nodes[:, PARENT], nodes[:, ITEM], starts, ends)
    present = nodes[nodes[:, ITEM] == PRESENT]
    routes.add_thresholds(present[:, PARENT], present[:, FIELD], 0)
    for column, lower, values in cuts_of(nodes, examples.columns):
        routes.add_thresholds(nodes[lower, PARENT], field[lower], column.ranks_from(values))
    return routes
