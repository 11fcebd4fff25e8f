"""ID3: a decision tree for one field, whose leaves are rules."""

from itertools import compress

import pyarrow as pa

from xarframe.plugin import (
    Dataset,
    Drawing,
    Findings,
    Miner,
    Presentation,
    Ragged,
    Rules,
    Run,
    counted,
    hookimpl,
    quoted,
    to_numpy,
)
from xarframe_id3.classes import classify
from xarframe_id3.damage import find_damage
from xarframe_id3.drawing import draw_tree
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import examples_of
from xarframe_id3.gains import NodeCounts, root_gains
from xarframe_id3.growth import grow_tree
from xarframe_id3.identifiers import fields_to_leave_out, find_suspects, note_left_out
from xarframe_id3.options import Id3Options
from xarframe_id3.packing import packed
from xarframe_id3.tables import SMALLER_TREE, branch_labels, leaf_rules, node_table
from xarframe_id3.thresholds import Lists
from xarframe_id3.tree import Tree
from xarframe_id3.validation import cross_validate

__all__ = ["NodeCounts", "Tree"]


def mine(dataset: Dataset, options: Id3Options, run: Run) -> Findings:
    examples = examples_of(dataset, options.target)
    size, target = len(examples.members), examples.fields.target
    name = quoted(dataset.fields[target].name)
    if not size:
        sides, counts = Ragged.from_lists([], 0), examples.members
        rules = Rules(sides, sides, counts, counts, counts)
        why_empty = f"No record has a value for the target {name}."
        return Findings(0, rules=rules, required_field=dataset.fields[target].name, why_empty=why_empty)
    if size < len(dataset):
        run.note(f"left out {counted(len(dataset) - size, 'record')} with no value for the target {name}")
    if related := dataset.related_fields(dataset.fields[target].name):
        run.note(f"left out {', '.join(map(quoted, related))}, which `within` ties to the target")
    scoring = Scoring.up_to(size, options.criterion, options.min_node_size, options.prune)
    suspects = find_suspects(dataset, examples, options.keep)
    left_out = fields_to_leave_out(examples, suspects, scoring, options, run)
    note_left_out(dataset, suspects, left_out, run)
    stream, lists = packed(examples, run), Lists.of(examples)
    gains = root_gains(dataset, examples, stream, lists, scoring)
    if left_out.any():
        stream = packed(examples.without(left_out), run)
    nodes = grow_tree(stream, lists, examples.fields, scoring, options, run)
    run.check_rows(len(nodes), "nodes", SMALLER_TREE)
    conditions, labels = branch_labels(dataset, examples, nodes)
    tables = {"nodes": node_table(dataset, target, nodes, conditions, labels), "gains": gains}
    if len(nodes) == 1:
        unused = {field.name for field in compress(dataset.fields, left_out)}
        run.note(f"the tree is a single leaf: {_why_no_split(gains, unused, options)}")
    if options.folds:
        tables |= cross_validate(dataset, examples, suspects, scoring, options, options.folds, run)
    rules = leaf_rules(examples, nodes, conditions, len(dataset.items) + len(labels), run)
    return Findings(size, rules=rules, tables=tables, labels=labels, required_field=dataset.fields[target].name)


def _why_no_split(gains: pa.Table, unused: set[str], options: Id3Options) -> str:
    if not len(gains):
        return "the target is the only field. Add others under `return`."
    if not to_numpy(gains["entropy"]).any():
        return "all records have the same class."
    if not any(row["gain"] for row in gains.to_pylist() if row["field"] not in unused):
        return f"no {'other ' * bool(unused)}field on its own tells anything about the class."
    causes = ["has a branch smaller than min_node_size"] * (options.min_node_size > 1) + ["was pruned"] * options.prune
    return f"every split with a gain {' or '.join(causes)}."


@hookimpl
def xarframe_miners() -> list[Miner[Id3Options]]:
    summary = "A decision tree that predicts one field from the others."
    return [
        Miner(
            "id3",
            summary,
            Id3Options,
            mine,
            describe=Drawing("nodes", draw_tree),
            classify=classify,
            presentation=Presentation(shares=("accuracy",)),
            find_damage=find_damage,
        )
    ]
