"""Everything that a plugin needs. The built-in miners import nothing else from xarframe.

`__all__` lists the names by topic. A first plugin needs only its first four groups.
"""

from xarframe.api.classes import Dataset, Result
from xarframe.columns.arrays import Floats, Ints, Mask, offsets_of, renumbered, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import Refinement
from xarframe.columns.scales import Scale, likeliest_scale
from xarframe.columns.texts import Column, clean
from xarframe.dataset.field_values import FieldValues, RankedValues
from xarframe.dataset.groupings import Grouping, groupings
from xarframe.dataset.nodes import Nodes
from xarframe.dataset.patterns import PatternCounts, Patterns
from xarframe.dataset.sequences import Sequences, Times
from xarframe.dataset.tables import Link, Table
from xarframe.dataset.transactions import is_missing
from xarframe.dataset.tuples import TupleCounter
from xarframe.dataset.utilities import Utilities
from xarframe.errors import (
    InputError,
    LimitError,
    Note,
    OptionError,
    XarframeError,
    counted,
    did_you_mean,
    printable,
    quoted,
)
from xarframe.hookspecs import Checker, Command, Drawing, Invocation, Miner, WriteOptions, Writer, hookimpl
from xarframe.loading.bins import binned
from xarframe.mining.empty import why_no_items, why_nothing_frequent
from xarframe.mining.findings import Findings, Itemsets, Label, Rules
from xarframe.mining.hierarchy import ancestors_of, are_related, without_ancestors
from xarframe.mining.itemsets.bitmaps import (
    Projection,
    Workspace,
    bitmaps_of,
    intersect,
    project,
    shared_records,
    tally_items,
    workspace,
)
from xarframe.mining.itemsets.counting import Counter
from xarframe.mining.itemsets.database import Database, prepare
from xarframe.mining.itemsets.frequent import closed_itemsets, frequent_itemsets
from xarframe.mining.itemsets.index import ItemsetIndex, find_itemset, index_itemsets
from xarframe.mining.itemsets.trees import TOO_MANY_ITEMSETS, Bounds, even_spans, put_node, search_from_each, with_room
from xarframe.mining.joins.graph import Graph, join_graph
from xarframe.mining.joins.semijoins import climb, count_items, count_with, follow_trail, new_trail, partner_bounds
from xarframe.mining.measures import Counts, Measure
from xarframe.mining.options import (
    ConfidenceOptions,
    Count,
    FrequencyOptions,
    Options,
    Share,
    Support,
    ThresholdOptions,
    reaches_share,
)
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.rules import Splits, confident_splits, rules_in_units
from xarframe.mining.top_rules.best import selected_rules
from xarframe.query.xpath.functions import Function
from xarframe.result.conditions import Condition, ConditionKind, Faults, Input
from xarframe.result.presentation import Presentation
from xarframe.result.ranges import Range
from xarframe.runtime.arrays import bit, empty_hash_table, grown, mixed
from xarframe.runtime.kernel import InnerKernel, Kernel, lowest_bit, popcount, stopped
from xarframe.runtime.run import Run
from xarframe.sources.types import Entry, SourceType
from xarframe.spec.model import SpecModel
from xarframe.writers.display.grid import GridColumn, grid_lines
from xarframe.writers.display.wording import duration_text, percent_text, steps_text

__all__ = [  # noqa: RUF022 (by topic, the everyday names first)
    # Every plugin: the hooks' marker, and what they return.
    "hookimpl",
    "Miner",
    "Measure",
    "ConditionKind",
    "Condition",
    "Input",
    "Faults",
    "Writer",
    "Command",
    "Invocation",
    "Checker",
    "SpecModel",
    "SourceType",
    "Entry",
    "Function",
    # A miner's options.
    "Options",
    "ConfidenceOptions",
    "FrequencyOptions",
    "RuleOptions",
    "Count",
    "Share",
    "Support",
    "ThresholdOptions",
    # What a miner gets, and what it returns.
    "Dataset",
    "Run",
    "Ragged",
    "Findings",
    "Itemsets",
    "Rules",
    "Label",
    "Range",
    "Drawing",
    "GridColumn",
    "grid_lines",
    "Presentation",
    # What a measure and a writer get.
    "Counts",
    "Result",
    "XarframeError",
    "WriteOptions",
    # Errors and messages.
    "OptionError",
    "InputError",
    "LimitError",
    "Note",
    "counted",
    "quoted",
    "printable",
    "percent_text",
    "duration_text",
    "steps_text",
    "did_you_mean",
    "why_no_items",
    "why_nothing_frequent",
    # Ready searches and counts.
    "frequent_itemsets",
    "closed_itemsets",
    "confident_splits",
    "Splits",
    "rules_in_units",
    "selected_rules",
    "Counter",
    "reaches_share",
    "ancestors_of",
    "are_related",
    "without_ancestors",
    # Arrays.
    "Ints",
    "Floats",
    "Mask",
    "to_arrow",
    "to_numpy",
    "to_texts",
    "offsets_of",
    "renumbered",
    # The other views of a dataset.
    "FieldValues",
    "RankedValues",
    "Scale",
    "likeliest_scale",
    "Utilities",
    "Decimals",
    "Table",
    "Link",
    "Grouping",
    "groupings",
    "Patterns",
    "PatternCounts",
    "TupleCounter",
    "Nodes",
    "Sequences",
    "Times",
    # Making values as a spec does.
    "Column",
    "Refinement",
    "binned",
    "clean",
    "is_missing",
    # From here on, only for a compiled search of one's own. Kernels:
    "Kernel",
    "InnerKernel",
    "stopped",
    "grown",
    "bit",
    "lowest_bit",
    "popcount",
    "mixed",
    "empty_hash_table",
    # Bitmaps over baskets.
    "Database",
    "prepare",
    "Workspace",
    "workspace",
    "Projection",
    "project",
    "tally_items",
    "bitmaps_of",
    "intersect",
    "shared_records",
    # Collecting and looking up itemsets.
    "Bounds",
    "search_from_each",
    "even_spans",
    "with_room",
    "put_node",
    "TOO_MANY_ITEMSETS",
    "ItemsetIndex",
    "index_itemsets",
    "find_itemset",
    # Counting across joins.
    "Graph",
    "join_graph",
    "count_items",
    "new_trail",
    "climb",
    "count_with",
    "follow_trail",
    "partner_bounds",
]
