"""Says why no constraint has a set, and what would give one."""

from xarframe.plugin import Run, counted, quoted
from xarframe_constrainarm.options import ConstrainArmOptions
from xarframe_constrainarm.search import search
from xarframe_constrainarm.subsets import Subsets


def why_no_sets(subsets: Subsets, options: ConstrainArmOptions, run: Run) -> str:
    if not subsets.sizes.any():
        if options.each is not None:
            return f"No record has a value of {quoted(options.each)}. Check its path under `return`."
        return "No record holds all the items of a constraint. Take an item out, or make each a constraint of its own."
    commonest, _ = search(subsets, options.model_copy(update={"top_n": 1, "min_count": 1}), run)
    if not len(commonest):
        return (
            "The records that hold a constraint have no other item"
            f"{' but its ancestors and descendants' * bool(len(subsets.ancestors.values))}. "
            "Add fields, take larger subtrees as records, or merge them with `group by`."
        )
    best = int(commonest.counts.max())
    return (
        f"No item occurs with a constraint in {counted(options.min_count, 'record')}; the best does in {best:,}. "
        f"Try min_count: {best}."
    )
