"""A field's values on both sides, as items and, where they have an order, as ranks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from xarframe.plugin import (
    Column,
    Decimals,
    Ints,
    Mask,
    Ragged,
    RankedValues,
    likeliest_scale,
    to_arrow,
    to_texts,
)
from xarframe.plugin.nodes import joined, shared_codes

_MOST_CODES = 8  # so few numbers are compared one by one
_FEWEST_OF_A_VALUE = 3
_MOST_DIGITS = 99
_LETTER = r"[^ -@\[-`{-~]"  # or any character beyond ASCII
_MAY_BE_ORDERED = re.compile(r"[-+.,]?[0-9P][-+.,:0-9 A-Ze]*")
_NOUNS = {"decimal": "(a number)", "date": "(a date)"}


class Values(NamedTuple):
    """A record has `items` if it has the field at all. Those in brackets stand for a kind of value."""

    items: Column
    ranked: RankedValues | None = None

    def gathered(self, owners: Ints, records: int) -> "Values":
        """Each row's values go to its owner."""

        def gather(rows: Ragged) -> Ragged:
            return Ragged.from_pairs(owners[rows.owners()], rows.values, records, rows.width)

        ranked = self.ranked and self.ranked._replace(ranks=gather(self.ranked.ranks))
        return Values(Column(gather(self.items.cells), self.items.texts), ranked)

    def take(self, rows: Ints) -> "Values":
        return Values(self.items.take(rows), self.ranked and self.ranked._replace(ranks=self.ranked.ranks.take(rows)))


def stacked(columns: Sequence[Column]) -> Column:
    texts, codes = shared_codes(column.texts for column in columns)
    parts = [column.cells.recoded(mapping, len(texts)) for column, mapping in zip(columns, codes, strict=True)]
    return Column(Ragged.stacked(parts, len(texts)), texts)


def values_of(column: Column, is_new: Mask, is_ordered: bool = False) -> Values:
    """A rare value counts by its pattern, so that a change of format shows even in ids."""
    column = column.compacted()
    ranked, is_ranked = _ranked(column, is_new, is_ordered)
    texts, is_rare = column.texts, column.cells.frequencies() < _FEWEST_OF_A_VALUE
    if ranked and is_ranked is not None:
        texts = pc.if_else(to_arrow(is_ranked), to_texts([_NOUNS.get(ranked.scale.type, "(a duration)")])[0], texts)
        is_rare &= ~is_ranked
    if is_rare.any():
        patterns = pc.replace_substring_regex(texts.filter(to_arrow(is_rare)), f"{_LETTER}+( {_LETTER}+)*", "a")
        patterns = joined("(like ", pc.replace_substring_regex(patterns, "[0-9]+", "9"), ")")
        texts = pc.replace_with_mask(texts, to_arrow(is_rare), patterns)
    return Values(stacked([Column(column.cells, texts)]), ranked)


def _ranked(column: Column, is_new: Mask, is_ordered: bool) -> tuple[RankedValues | None, Mask | None]:
    """If nine in ten values of one side have an order. A leading zero makes a code."""
    on_new = is_new[column.cells.owners()]
    if not is_ordered and (
        len(column.texts) <= _MOST_CODES or pc.match_substring_regex(column.texts, r"^0\d+$").true_count
    ):
        return None, None
    for side in (column.cells.values[~on_new], column.cells.values[on_new]):
        sample = column.texts.take(to_arrow(side[:: 1 + len(side) // 100]))
        plausible = sum(map(bool, map(_MAY_BE_ORDERED.fullmatch, sample.to_pylist())))
        for separator in ".," * (plausible >= 0.9 * len(sample)):
            if (scale := likeliest_scale(sample, separator)) and scale.parse(sample, separator)[1].mean() >= 0.9:
                numbers, valid = scale.parse(column.texts, separator)
                valid = valid & (np.abs(numbers.units) < 10 ** (_MOST_DIGITS + numbers.scale))
                units, ranks = np.unique(numbers.units[valid], return_inverse=True)
                codes = np.full(len(valid), -1)
                codes[valid] = ranks
                cells = Ragged.union([column.cells.recoded(codes, len(units))])
                return RankedValues("", cells, Decimals(units, numbers.scale), scale), valid
    return None, None
