"""Everything that a plugin needs. The built-in miners import nothing else from xarframe."""

from xarframe.columns.arrays import Floats, Ints, Mask, offsets_of, renumbered, to_arrow, to_numpy, to_texts
from xarframe.columns.decimals import Decimals
from xarframe.columns.ragged import Ragged
from xarframe.columns.refinement import Refinement
from xarframe.columns.texts import Column, clean
from xarframe.dataset.dataset import Dataset
from xarframe.dataset.nodes import Nodes
from xarframe.dataset.patterns import PatternCounts, Patterns
from xarframe.dataset.tables import Link, Table
from xarframe.dataset.tuples import TupleCounter
from xarframe.dataset.utilities import Utilities
from xarframe.errors import InputError, LimitError, OptionError, counted, did_you_mean, printable, quoted
from xarframe.hookspecs import Drawing, Miner, WriteOptions, Writer, hookimpl
from xarframe.loading.bins import binned
from xarframe.mining.bitmaps import (
    Projection,
    Workspace,
    bitmaps_of,
    intersect,
    project,
    shared_records,
    tally_items,
    workspace,
)
from xarframe.mining.counting import Counter
from xarframe.mining.database import Database, prepare
from xarframe.mining.empty import why_no_items, why_nothing_frequent
from xarframe.mining.findings import Findings, Itemsets, Label, Rules
from xarframe.mining.frequent import closed_itemsets, frequent_itemsets
from xarframe.mining.graph import Graph, join_graph
from xarframe.mining.index import ItemsetIndex, find_itemset, index_itemsets
from xarframe.mining.options import ConfidenceOptions, Count, FrequencyOptions, Options, Share, Support, reaches_share
from xarframe.mining.rule_options import RuleOptions
from xarframe.mining.rules import Splits, confident_splits
from xarframe.mining.semijoins import climb, count_items, follow_trail, new_trail, partner_bounds
from xarframe.mining.top import selected_rules
from xarframe.mining.trees import TOO_MANY_ITEMSETS, Bounds, put_node, search_from_each, with_room
from xarframe.result.measures import Counts, Measure
from xarframe.result.result import Result
from xarframe.runtime.arrays import bit, empty_hash_table, grown, mixed
from xarframe.runtime.kernel import InnerKernel, Kernel, lowest_bit, popcount, stopped
from xarframe.runtime.run import Run

__all__ = [
    "TOO_MANY_ITEMSETS",
    "Bounds",
    "Column",
    "ConfidenceOptions",
    "Count",
    "Counter",
    "Counts",
    "Database",
    "Dataset",
    "Decimals",
    "Drawing",
    "Findings",
    "Floats",
    "FrequencyOptions",
    "Graph",
    "InnerKernel",
    "InputError",
    "Ints",
    "ItemsetIndex",
    "Itemsets",
    "Kernel",
    "Label",
    "LimitError",
    "Link",
    "Mask",
    "Measure",
    "Miner",
    "Nodes",
    "OptionError",
    "Options",
    "PatternCounts",
    "Patterns",
    "Projection",
    "Ragged",
    "Refinement",
    "Result",
    "RuleOptions",
    "Rules",
    "Run",
    "Share",
    "Splits",
    "Support",
    "Table",
    "TupleCounter",
    "Utilities",
    "Workspace",
    "WriteOptions",
    "Writer",
    "binned",
    "bit",
    "bitmaps_of",
    "clean",
    "climb",
    "closed_itemsets",
    "confident_splits",
    "count_items",
    "counted",
    "did_you_mean",
    "empty_hash_table",
    "find_itemset",
    "follow_trail",
    "frequent_itemsets",
    "grown",
    "hookimpl",
    "index_itemsets",
    "intersect",
    "join_graph",
    "lowest_bit",
    "mixed",
    "new_trail",
    "offsets_of",
    "partner_bounds",
    "popcount",
    "prepare",
    "printable",
    "project",
    "put_node",
    "quoted",
    "reaches_share",
    "renumbered",
    "search_from_each",
    "selected_rules",
    "shared_records",
    "stopped",
    "tally_items",
    "to_arrow",
    "to_numpy",
    "to_texts",
    "why_no_items",
    "why_nothing_frequent",
    "with_room",
    "workspace",
]
