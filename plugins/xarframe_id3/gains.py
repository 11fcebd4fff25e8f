"""Gain tables, and the counts behind them, which can be merged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pyarrow as pa

from xarframe.plugin import Dataset, InputError, Ints, to_arrow, to_texts
from xarframe_id3.cuts import side_label
from xarframe_id3.entropy import (
    CUT_LIST,
    CUT_PLACE,
    GAIN,
    SPLIT_INFO,
    TESTED_ITEM,
    Scoring,
    Tally,
    add_class,
    rate_fields,
    rate_node,
)
from xarframe_id3.examples import NO_ITEM, RECORD_BITS, RECORD_MASK, Examples, Fields
from xarframe_id3.numbers import BELOW, FROM, NOT_BELOW, PRESENT
from xarframe_id3.thresholds import UPPER_SIDE, Lists, Scratch, rate_thresholds


@dataclass(frozen=True)
class NodeCounts:
    """The records at a node, by class and by (class, field, item). Add two to get those of both datasets.

    `several` names the fields that have more than one value in some record of the dataset. Numbers count by their bins.
    """

    fields: tuple[str, ...]
    target: str
    several: frozenset[str]
    classes: Counter[str]
    cells: Counter[tuple[str, str, str]]

    @staticmethod
    def of(dataset: Dataset, examples: Examples) -> "NodeCounts":
        names = tuple(field.name for field in dataset.fields)
        target, labels = examples.fields.target, dataset.items.labels.to_pylist()
        baskets = examples.baskets.take(examples.members & RECORD_MASK)
        pairs = (examples.members & ~RECORD_MASK)[baskets.owners()] | baskets.values
        classes: Counter[str] = Counter()
        cells: Counter[tuple[str, str, str]] = Counter()
        for pair, count in zip(*(part.tolist() for part in np.unique(pairs, return_counts=True)), strict=True):
            label, item = labels[pair >> RECORD_BITS], pair & RECORD_MASK
            if (field := examples.fields.of_item[item]) == target:
                classes[label] = count
            else:
                cells[label, names[field], labels[item]] = count
        several = frozenset(names[field] for field in np.flatnonzero(examples.fields.several))
        return NodeCounts(names, names[target], several, classes, cells)

    def __add__(self, other: "NodeCounts") -> "NodeCounts":
        if (self.fields, self.target) != (other.fields, other.target):
            raise InputError("only counts with the same fields and the same target can be added")
        several = self.several | other.several
        return NodeCounts(self.fields, self.target, several, self.classes + other.classes, self.cells + other.cells)

    def gains(self, criterion: str = "gain") -> pa.Table:
        """The gain table, best first by `gain` or `gain_ratio`."""
        items = sorted({(item, field) for _, field, item in self.cells})
        numbers = {item: number for number, (item, _) in enumerate(items)}
        of_item = np.array([self.fields.index(field) for _, field in items], np.int32)
        several = np.array([name in self.several for name in self.fields])
        fields, size = Fields.of(of_item, several, self.fields.index(self.target)), self.classes.total()
        scoring, tally = Scoring.up_to(size, criterion, 1), Tally.empty(fields)
        by_class = {label: list(cells) for label, cells in groupby(sorted(self.cells), lambda cell: cell[0])}
        seen = class_terms = 0
        for label, class_size in self.classes.items():
            cells = by_class.get(label, [])
            tally.class_items[: len(cells)] = [numbers[cell[2]] for cell in cells]
            tally.in_class[tally.class_items[: len(cells)]] = [self.cells[cell] for cell in cells]
            seen = add_class(fields, scoring.terms, tally, class_size, len(cells), seen)
            class_terms += scoring.terms[class_size]
        entropy = rate_fields(fields, scoring, tally, size, class_terms, seen)
        return _table(self.fields, to_texts(list(numbers)), fields.target, scoring, tally.splits, entropy, size)


def root_gains(dataset: Dataset, examples: Examples, stream: Ints, lists: Lists, scoring: Scoring) -> pa.Table:
    tally, names, size = Tally.empty(examples.fields), [field.name for field in dataset.fields], len(examples.members)
    scoring = scoring._replace(min_size=1, charges_thresholds=False)
    entropy = rate_node(stream, examples.fields, scoring, tally)
    thresholds: list[str] = []
    if len(lists.about):
        rate_thresholds(stream, lists, 0, 0, scoring, Scratch.empty(size), tally.splits)
    for column, split in zip(examples.columns, tally.splits, strict=True):
        if column and (cut_list := split[CUT_LIST]) >= 0:
            ranks = (lists.entries[0, cut_list, split[CUT_PLACE] - 1 :][:2] >> RECORD_BITS) - 1
            side = BELOW if lists.about[cut_list, UPPER_SIDE] == NOT_BELOW else FROM if ranks[0] >= 0 else PRESENT
            edge = None if side == PRESENT else column.scale.text(column.cuts(ranks[:1], ranks[1:])[0])
            split[TESTED_ITEM] = len(dataset.items) + len(thresholds)
            thresholds.append(side_label(column.field, side, edge).text)
    labels = pa.concat_arrays([dataset.items.labels, to_texts(thresholds)])
    return _table(names, labels, examples.fields.target, scoring, tally.splits, entropy, size)


def _table(
    names: Sequence[str], labels: pa.Array, target: int, scoring: Scoring, splits: Ints, entropy: int, size: int
) -> pa.Table:
    ratios = splits[:, GAIN] / np.maximum(splits[:, SPLIT_INFO], 1)
    order = np.argsort(-(ratios if scoring.by_ratio else splits[:, GAIN]), kind="stable")
    order = order[order != target]
    gain, split_info, tested = (splits[order, column] for column in (GAIN, SPLIT_INFO, TESTED_ITEM))
    unit = scoring.unit * max(size, 1)
    return pa.table(
        {
            "field": to_texts([names[field] for field in order]),
            "entropy": to_arrow(np.full(len(order), entropy / unit)),
            "conditional_entropy": to_arrow((entropy - gain) / unit),
            "gain": to_arrow(gain / unit),
            "split_info": to_arrow(split_info / unit),
            "gain_ratio": to_arrow(ratios[order], split_info == 0),
            "item": labels.take(to_arrow(tested, tested == NO_ITEM)),
        }
    )
