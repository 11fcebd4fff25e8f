"""Subtrees: frequent trees below the records and the rules between them, with no fields to name."""

from xarframe.plugin import Dataset, Findings, Miner, Presentation, Run, counted, hookimpl
from xarframe_subtrees.findings import Tables, closed_trees, confident_steps
from xarframe_subtrees.options import SubtreesOptions
from xarframe_subtrees.paths import Forest
from xarframe_subtrees.thresholds import search
from xarframe_subtrees.trees import Tree


def mine(dataset: Dataset, options: SubtreesOptions, run: Run) -> Findings:
    nodes, records = dataset.nodes(run), len(dataset)
    is_bare = len(nodes) == records
    root, min_count = (Tree((), 0, records), 0) if is_bare else search(Forest(nodes, records, run).root, options, run)
    closed = closed_trees(root, run)
    steps = confident_steps(closed, options.min_confidence, run)
    run.check_rows(len(closed), "trees", "Raise min_support or min_count, or lower max_nodes.")
    run.check_rows(len(steps), "rules", "Raise min_confidence, min_support or min_count.")
    tables = Tables(closed, len(dataset.items))
    why = _why_no_rules(len(closed), min_count, records, is_bare)
    return Findings(records, tables.itemsets(), tables.rules(steps, root), labels=tables.labels, why_empty=why)


def _why_no_rules(trees: int, min_count: int, records: int, is_bare: bool) -> str:
    if is_bare:
        return "The records have no attributes or children; name larger ones." if records else "There are no records."
    if trees:
        return (
            f"The table itemsets has {counted(trees, 'tree')}, but none leads to a larger one often enough. "
            "Lower min_confidence, min_support or min_count."
        )
    if records == 1:
        return "There is only one record; name an element that repeats under `for`."
    return (
        f"No tree is in at least {min_count:,} of the {records:,} records, apart from what all of them have. "
        "Lower min_support or min_count, or raise max_nodes."
    )


@hookimpl
def xarframe_miners() -> list[Miner[SubtreesOptions]]:
    summary = "Frequent subtrees of the records and rules between them, with no fields to name."
    about = (
        "Each itemset is a tree of elements, attributes and values that so many records contain. "
        "A rule says how often the records with one tree also have the branches that make it the next larger one."
    )
    presentation = Presentation(hidden=("circular",), trivial="circular", about=about)
    return [Miner("subtrees", summary, SubtreesOptions, mine, "nodes", presentation=presentation)]
