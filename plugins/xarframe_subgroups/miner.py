"""The miner. Each subgroup is also a rule, which leads to the item, or to the target's side of its mean."""

from collections import Counter

import numpy as np
import pyarrow as pa

from xarframe.plugin import (
    Dataset,
    Drawing,
    Findings,
    Grouping,
    Label,
    Mask,
    Miner,
    Presentation,
    Ragged,
    Result,
    Rules,
    Run,
    counted,
    groupings,
    offsets_of,
    quoted,
    to_arrow,
    to_texts,
)
from xarframe_subgroups.drawing import draw_subgroups
from xarframe_subgroups.options import SubgroupOptions
from xarframe_subgroups.search.conditions import Conditions
from xarframe_subgroups.search.labels import labels_of, text_of
from xarframe_subgroups.search.rounds import Rounds, Subgroup
from xarframe_subgroups.target import Target, mean_of, target_of

_ABOUT = (
    "Each rule is a subgroup, and leads to the target item, or to the target's side of its overall mean. Quality is "
    "the root of the count times the distance from that mean. Durations and dates are in seconds."
)


def mine(dataset: Dataset, options: SubgroupOptions, run: Run) -> Findings:
    target = target_of(dataset, options.target)
    size, name = len(target.values), options.target or ""
    required = name if target.column else None
    if not size or target.values.min() == target.values.max():
        why = f"All records are alike in {quoted(name)}." if size else f"No record has a value for {quoted(name)}."
        rules, _, table = _tables(dataset, target, [], [])
        return Findings(size, rules=rules, tables={"subgroups": table}, required_field=required, why_empty=why)
    if size < len(dataset):
        run.note(f"left out {counted(len(dataset) - size, 'record')} with no value for the target {quoted(name)}")
    conditions = Conditions(dataset, target.records, target.other_fields(dataset), options.min_count, target.item)
    shared = [among(grouping, target.records, target.field) for grouping in groupings(dataset, run)]
    rounds, overall = Rounds(conditions, target.values, shared, options, run), mean_of(target.values)
    found = rounds.find()
    found.sort(key=lambda one: -np.sqrt(one.cover.sum()) * abs(mean_of(target.values[one.cover]) - overall))
    rules, labels, table = _tables(dataset, target, found, [labels_of(conditions, one.conjunction) for one in found])
    search = {
        "target": to_texts([name]),
        "type": to_texts([target.column.scale.type if target.column else "share"]),
        "mean": to_arrow(np.array([overall])),
        "median": to_arrow(np.median(target.values, keepdims=True)),
        "is_exact": to_arrow(np.array([rounds.search.is_exact])),
    }
    why = "None stands out more than chance would make some; `significance: 1` shows the best all the same."
    return Findings(
        size,
        rules=rules,
        tables={"subgroups": table, "search": pa.table(search)},
        labels=labels,
        required_field=required,
        is_ranked=True,
        why_empty=why if options.significance < 1 else "Lower min_count, or add fields under `return`.",
    )


def among(grouping: Grouping, records: Mask, target: int) -> Grouping:
    """For some of the records. If the target is shared, that bears on every subgroup."""
    members = grouping.members.recoded(np.where(records, np.cumsum(records) - 1, -1), int(records.sum()))
    return Grouping(members, grouping.fields, grouping.always or bool(grouping.fields[target]))


def _tables(
    dataset: Dataset, target: Target, found: list[Subgroup], sides: list[list[int | Label]]
) -> tuple[Rules, list[Label], pa.Table]:
    consequents = target.sides(dataset) if found else {}
    ends = [[consequents[subgroup.sign][0]] for subgroup in found]
    labels = list(dict.fromkeys(label for side in (*sides, *ends) for label in side if isinstance(label, Label)))
    numbers = {label: len(dataset.items) + place for place, label in enumerate(labels)}

    def coded(rows: list[list[int | Label]]) -> Ragged:
        lists = [[numbers[label] if isinstance(label, Label) else label for label in row] for row in rows]
        return Ragged.from_lists(lists, len(dataset.items) + len(labels))

    holding = [(subgroup.cover, consequents[subgroup.sign][1]) for subgroup in found]
    both, counts, alone = np.array([[(a & b).sum(), a.sum(), b.sum()] for a, b in holding], np.int64).reshape(-1, 3).T
    means = np.array([mean_of(target.values[subgroup.cover]) for subgroup in found])
    measures = {
        "mean": means,
        "median": np.array([np.median(target.values[subgroup.cover]) for subgroup in found]),
        "quality": np.sqrt(counts) * (means - (mean_of(target.values) if found else 0)),
        "p_value": np.array([subgroup.p_value for subgroup in found]),
    }
    texts = to_texts([text_of(dataset, label) for side in sides for label in side]).cast(pa.string())
    offsets = to_arrow(offsets_of(np.array([*map(len, sides)], np.int64)).astype(np.int32))
    columns = {"conditions": pa.ListArray.from_arrays(offsets, texts), "count": to_arrow(counts)}
    table = pa.table(columns | {name: to_arrow(values) for name, values in measures.items()})
    return Rules(coded(sides), coded(ends), both, counts, alone, measures), labels, table


def follow_up(result: Result) -> tuple[dict[str, str], str] | None:
    """Of the records' own amounts, the one that most rules speak of."""
    fields = result.dataset.fields if result.dataset is not None else ()
    amounts = [field.name for field in fields if field.edges and not field.table]
    sides = (side for name in ("antecedent", "consequent") for side in result.rules[name].to_pylist())
    uses = Counter(label.partition("=")[0] for side in sides for label in side)
    target = max(amounts, key=uses.__getitem__, default="")
    return ({"target": target}, f"where {target} is highest") if uses[target] else None


SUBGROUPS = Miner(
    "subgroups",
    "The conditions under which a number's mean, or an item's share, stands out.",
    SubgroupOptions,
    mine,
    describe=Drawing(None, draw_subgroups),
    presentation=Presentation(hidden=("subgroups", "search"), main=("mean", "quality"), about=_ABOUT),
    follow_up=follow_up,
)
