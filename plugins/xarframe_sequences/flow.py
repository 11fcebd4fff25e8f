"""What directly follows what: the flow between steps, and the likely next step."""

from collections import defaultdict
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Dataset, Ints, Ragged, Result, Run, Sequences, renumbered, to_arrow, to_numpy, to_texts
from xarframe_sequences.durations import wait_columns
from xarframe_sequences.steps import Steps, short_name

START, END, NO_ITEM = "(start)", "(end)", "(no item)"
_LONGEST_HISTORY = 4
_FEWEST_CASES = 20  # of a history, for it to say more than a shorter one
_flows: WeakKeyDictionary[Sequences, pa.Table] = WeakKeyDictionary()  # a dataset is mined often, and keeps its flow


class Walk:
    """All records in a row, each between a start and an end. `nodes` are places in `names`: equal steps share one."""

    def __init__(self, sequences: Sequences) -> None:
        items, labels = sequences.items, sequences.labels.labels
        if items.longest() <= 1:
            kinds = items.values if len(items.values) == len(items) else items.firsts()
        else:
            kinds, distinct = items.distinct_rows()
            members = pa.LargeListArray.from_arrays(to_arrow(distinct.offsets), labels.take(to_arrow(distinct.values)))
            kinds, labels = np.where(items.lengths() > 0, kinds, -1), pc.binary_join(members, to_texts([", "])[0])
        self.names = pa.concat_arrays([to_texts([START, END, NO_ITEM]), labels])
        self.ends = sequences.offsets[1:] + np.arange(1, 2 * len(sequences), 2)
        self.is_step = np.ones(len(kinds) + 2 * len(sequences), bool)
        self.is_step[self.ends] = self.is_step[self.ends - np.diff(sequences.offsets) - 1] = False
        self.nodes: Ints = np.zeros(len(self.is_step), np.int32 if len(self.names) < 1 << 15 else np.int64)
        self.nodes[self.is_step], self.nodes[self.ends] = kinds + 3, 1

    def named(self, places: Ints) -> pa.Array:
        return self.names.take(to_arrow(self.nodes[places]))

    def pairs(self, histories: Ints, places: Ints) -> tuple[Ints, Ints, Ints]:
        """A number for each distinct pair of a history and the node at a place; and each pair's count and one index."""
        numbers, distinct = renumbered(histories * np.int64(len(self.names)) + self.nodes[places])
        examples = np.empty(len(distinct), np.int64)
        examples[numbers] = np.arange(len(numbers))
        return numbers, np.bincount(numbers, minlength=len(distinct)), examples


def flow_table(sequences: Sequences) -> pa.Table:
    """How often each step directly follows another, the commonest first. `share` is of all that follow the source."""
    if sequences not in _flows:
        _flows[sequences] = _counted_flow(sequences)
    return _flows[sequences]


def _counted_flow(sequences: Sequences) -> pa.Table:
    walk = Walk(sequences)
    keys = walk.nodes[:-1] * len(walk.names) + walk.nodes[1:]
    moves, counts = np.unique(keys, return_counts=True)
    ranked = np.argsort(-counts.astype(np.min_scalar_type(-int(counts.max(initial=0)) - 1)), kind="stable")
    order = ranked[moves[ranked] != len(walk.names)]  # an end leads to the next record's start
    sources, targets = np.divmod(moves[order], len(walk.names))
    columns = {
        "source": walk.names.take(to_arrow(sources)),
        "target": walk.names.take(to_arrow(targets)),
        "count": to_arrow(counts[order]),
        "share": to_arrow(counts[order] / np.bincount(sources, counts[order])[sources]),
    }
    if (times := sequences.times) and times.are_times:
        later = np.flatnonzero(times.known[1:] & times.known[:-1] & (np.diff(sequences.records) == 0)) + 1
        groups = np.searchsorted(moves, keys[later + 2 * sequences.records[later]])
        waits = wait_columns(times.values[later] - times.values[later - 1], groups, len(counts), times)
        columns |= {name: column.take(to_arrow(order)) for name, column in waits.items()}
    return pa.table(columns)


def next_steps_table(sequences: Sequences) -> pa.Table:
    """The same for each common history of several steps."""
    walk, parts = Walk(sequences), []
    targets = np.flatnonzero(walk.nodes)
    histories = walk.nodes[targets - 1]
    for length in range(2, _LONGEST_HISTORY + 1):
        goes_back = walk.nodes[targets - length + 1] > 0
        histories, totals, _ = walk.pairs(histories[goes_back], (targets := targets[goes_back]) - length)
        is_common = totals[histories] >= _FEWEST_CASES
        targets, histories = targets[is_common], histories[is_common]
        _, counts, examples = walk.pairs(histories, targets)
        before = (targets[examples, None] + np.arange(-length, 0)).ravel()
        offsets = np.arange(len(counts) + 1, dtype=np.int32) * length
        columns = {
            "after": pa.ListArray.from_arrays(to_arrow(offsets), walk.named(before)),
            "next": walk.named(targets[examples]),
            "count": to_arrow(counts),
            "share": to_arrow(counts / totals[histories[examples]]),
        }
        parts.append(pa.table(columns))
    table = pa.concat_tables(parts)
    return table.take(to_arrow(np.argsort(-to_numpy(table["count"]), kind="stable")))


def predict_next(result: Result, dataset: Dataset, top: int, run: Run) -> pa.Table:
    """What most often followed the longest history that is known. A record whose last step is new gets no row."""
    fields = result.options["fields"]
    walk, followers = Walk(Steps.of(dataset, result.options["steps"], fields, run).sequences), _followers(result)
    starts = np.flatnonzero(walk.nodes == 0)
    last = np.maximum(walk.ends[:, None] + np.arange(-_LONGEST_HISTORY, 0), starts[:, None])
    distinct, histories = np.unique(walk.nodes[last], axis=0, return_inverse=True)
    names, guesses, lengths = walk.names.to_pylist(), list[tuple[str, float, str]](), []
    for nodes in distinct.tolist():
        history = tuple(names[node] for node in nodes[max(nodes.count(0) - 1, 0) :])
        known = next((history[start:] for start in range(len(history)) if history[start:] in followers), ())
        ranked = sorted(followers.get(known, ()), key=lambda follower: (-follower[0], follower[1]))
        total, after = sum(count for count, _ in ranked), " → ".join(short_name(step, fields) for step in known)
        guesses += [
            (step, count / total, f"{count:,} of {total:,} times after {after}") for count, step in ranked[:top]
        ]
        lengths.append(len(ranked[:top]))
    rows = Ragged.from_lengths(np.array(lengths, np.int64), np.arange(len(guesses)), len(guesses)).take(
        histories.ravel()
    )
    columns = {
        "prediction": to_texts([step for step, _, _ in guesses]),
        "confidence": to_arrow(np.array([share for _, share, _ in guesses], np.float64)),
        "reason": to_texts([reason for _, _, reason in guesses]),
    }
    return pa.table(columns).take(to_arrow(rows.values)).append_column("record", to_arrow(rows.owners()))


def _followers(result: Result) -> dict[tuple[str, ...], list[tuple[int, str]]]:
    followers: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    for row in result.tables["flow"].select(["source", "target", "count"]).to_pylist():
        followers[row["source"],].append((row["count"], row["target"]))
    for row in result.tables["next_steps"].to_pylist() if "next_steps" in result.tables else ():
        followers[tuple(row["after"])].append((row["count"], row["next"]))
    return followers
