"""Predicts each record by a tree that was grown without it."""

from collections.abc import Callable

import numpy as np

from xarframe.plugin import Ints, Run
from xarframe_id3.cuts import cuts_of
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import NO_ITEM, RECORD_MASK, Examples, Fields
from xarframe_id3.growth import grow_tree
from xarframe_id3.nodes import FIELD, ITEM, PARENT, PREDICTION, TESTED
from xarframe_id3.numbers import PRESENT
from xarframe_id3.options import Id3Options
from xarframe_id3.packing import packed
from xarframe_id3.routing import Routes
from xarframe_id3.thresholds import Lists

_NODES_AT_ONCE = 100_000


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
    trees: dict[int, Ints] = {}
    for fold in range(folds := fold_of.max() + 1):
        learnt = choose_fields(examples._replace(members=members[fold_of != fold]))
        trees[fold] = grow_tree(packed(learnt, run), Lists.of(learnt), examples.fields, scoring, options, run)
        if fold == folds - 1 or sum(map(len, trees.values())) > _NODES_AT_ONCE:
            for (held_out, nodes), limits in zip(trees.items(), _limits([*trees.values()], examples), strict=True):
                records = members[fold_of == held_out] & RECORD_MASK
                reached = _routes(nodes, limits, examples.fields).follow(
                    examples.baskets, examples.numbers, records, run
                )
                predicted[fold_of == held_out] = nodes[reached, PREDICTION]
            trees.clear()
    return predicted


def deal_folds(classes: Ints, keys: Ints, folds: int) -> Ints:
    """Deals out each class in turn. A fixed hash of the keys shuffles it first, so that any rhythm is lost."""
    spread = (keys.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    spread = (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    fold_of = np.empty(len(keys), np.int64)
    fold_of[np.lexsort((spread, classes))] = np.arange(len(keys)) % folds
    return fold_of


def _limits(trees: list[Ints], examples: Examples) -> list[Ints]:
    """For the first branch of each threshold its rank, and else -1. Small trees share the cost of rounding."""
    nodes = np.concatenate(trees)
    limits = np.where(nodes[:, ITEM] == PRESENT, 0, -1)
    for column, lower, values in cuts_of(nodes, examples.columns):
        limits[lower] = column.ranks_from(values)
    return np.split(limits, np.cumsum([len(tree) for tree in trees])[:-1])


def _routes(nodes: Ints, limits: Ints, fields: Fields) -> Routes:
    field, tested = nodes[:, FIELD], nodes[:, TESTED]
    starts = np.where(tested == NO_ITEM, fields.starts[field], tested)
    ends = np.where(tested == NO_ITEM, fields.ends[field], tested + 1)
    routes, is_cut = Routes.of(nodes[:, PARENT], nodes[:, ITEM], starts, ends), limits >= 0
    routes.add_thresholds(nodes[is_cut, PARENT], field[is_cut], limits[is_cut])
    return routes
