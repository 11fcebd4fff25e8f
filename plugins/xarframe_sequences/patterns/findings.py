"""Finds the sequences, and makes the table of them."""

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Findings, Ints, LimitError, OptionError, Run, counted, to_arrow, to_numpy
from xarframe_sequences.durations import in_units
from xarframe_sequences.options import SequencesOptions
from xarframe_sequences.patterns.best import is_as_by_chance, most_telling, search_downwards
from xarframe_sequences.patterns.database import UNBOUNDED, Constraints
from xarframe_sequences.patterns.search import Search
from xarframe_sequences.patterns.trees import ADVICE, Tree
from xarframe_sequences.steps import Steps

_BEST_FEW = 20
_BYTES_PER_ITEM = 28  # beside its text


def find_sequences(steps: Steps, options: SequencesOptions, run: Run) -> Findings:
    sequences, records = steps.sequences, len(steps.sequences)
    constraints = _constraints(steps, options)
    if options.least_count(records) or not records:
        tree = Search(sequences, constraints, run).whole()
        rows = most_telling(tree, options.top) if options.top else tree.heaviest_first()
    else:
        longest = constraints.max_length
        tree, constraints = search_downwards(sequences, constraints._replace(is_closed=True), run)
        rows = most_telling(tree, options.top or _BEST_FEW)
        cap = f" and at most {counted(constraints.max_length, 'step')}" * (constraints.max_length < longest)
        among = f"closed sequences in at least {counted(constraints.min_count, 'record')}{cap}"
        run.note(f"no threshold was named, so these are the best few of the {among}; min_count gives all")
        if is_as_by_chance(tree, rows[:_BEST_FEW], sequences, constraints, options.within, run):
            advice = "" if options.max_gap else "; max_gap looks for steps that stay close"
            run.warn(f"these orders could be chance, as shuffled steps give sequences about as common{advice}")
    why = f"None that meets the options is in at least {counted(constraints.min_count, 'record')}. Ask for less."
    tables = {"sequences": _table(tree, rows, steps, run)}
    return Findings(records, tables=tables, main_table="sequences", is_ranked=True, why_empty=why)


def _constraints(steps: Steps, options: SequencesOptions) -> Constraints:
    if (options.min_length or 1) > (options.max_length or UNBOUNDED):
        raise OptionError("min_length", "this is more than max_length" if options.max_length else "this is too large")
    ends = {"starts_with": options.starts_with, "ends_with": options.ends_with}
    first, last = (-1 if text is None else steps.item(option, text) for option, text in ends.items())
    max_gap = min(options.max_gap or UNBOUNDED, UNBOUNDED)
    within = in_units(options.within, steps.sequences.times) if options.within else -1
    return Constraints(
        min_count=options.least_count(len(steps.sequences)) or 1,
        min_length=options.min_length or 1,
        max_length=min(options.max_length or UNBOUNDED, UNBOUNDED),
        max_gap=max_gap,
        within=within,
        first=first,
        last=last,
        is_closed=options.find == "closed",
        is_windowed=max_gap < UNBOUNDED or within >= 0,
    )


def _table(tree: Tree, rows: Ints, steps: Steps, run: Run) -> pa.Table:
    labels, items = steps.sequences.labels.labels, tree.size(rows)
    text = to_numpy(pc.binary_length(labels))[tree.items].sum() / max(len(tree.items), 1)
    run.check_rows(len(rows), "sequences", ADVICE)
    run.check_memory(items * (_BYTES_PER_ITEM + text), f"the {counted(len(rows), 'sequence')}", ADVICE)
    if items > UNBOUNDED:
        raise LimitError("the sequences have more items than a table can hold", hint=ADVICE)
    patterns = tree.patterns(rows)
    counts, shares = patterns.counts, patterns.counts / max(len(steps.sequences), 1)
    return pa.table({"steps": patterns.lists(labels), "count": to_arrow(counts), "support": to_arrow(shares)})
