"""Searches at the threshold that was named, or finds one that gives a result of a readable size."""

import math
from fractions import Fraction

from xarframe.plugin import LimitError, Run, counted
from xarframe_subtrees.growth import ADVICE, Growth, TooManyTreesError
from xarframe_subtrees.options import SubtreesOptions
from xarframe_subtrees.paths import Path
from xarframe_subtrees.trees import Tree

_PER_MILLE = (900, 800, 700, 600, 500, 400, 300, 200, 150, 100, 70, 50, 30, 20, 10, 5, 2, 1)
_ENOUGH_TREES = 2_000
_MOST_TREES = 20_000


def search(records: Path, options: SubtreesOptions, run: Run) -> tuple[Tree, int]:
    """The empty tree with all that grew from it, and the least count."""
    min_count = options.min_count or math.ceil((options.min_support or 0) * records.count)
    if not min_count:
        return _search_downwards(records, options, run)
    try:
        return Growth(options, min_count, options.max_trees, run).frequent_trees(records), min_count
    except TooManyTreesError:
        raise _too_many(min_count, options) from None


def _search_downwards(records: Path, options: SubtreesOptions, run: Run) -> tuple[Tree, int]:
    """Lowers the threshold step by step. After a step too far, it tries halfway back."""
    steps = sorted({max(2, math.ceil(Fraction(share, 1000) * records.count)) for share in _PER_MILLE})
    holders: dict[tuple[Path, str], int] = {}
    root, reached, too_low = Tree((), 0, records.count), max(2, records.count), 0
    while steps:
        growth = Growth(options, steps.pop(), min(_MOST_TREES, options.max_trees), run, holders)
        try:
            root, reached = growth.frequent_trees(records), growth.min_count
            if growth.trees >= _ENOUGH_TREES and root.larger:
                break
        except TooManyTreesError:
            too_low = growth.min_count
        if too_low:
            steps = [(too_low + reached) // 2] if reached - too_low > 1 else []
    if too_low and not root.larger:
        return search(records, options.model_copy(update={"min_count": too_low}), run)
    advice = "a lower one gives very many trees" if too_low else "set it or min_support for more or fewer trees"
    run.note(
        f"no threshold was named, so min_count is {reached:,} ({reached / records.count:.1%} of "
        f"{counted(records.count, 'record')}); {advice}"
    )
    return root, reached


def _too_many(min_count: int, options: SubtreesOptions) -> LimitError:
    return LimitError(
        f"there are too many trees to search at a count of {min_count:,}; max_trees is {options.max_trees:,}",
        hint=f"{ADVICE}\nIf you do want them all, raise max_trees.",
    )
