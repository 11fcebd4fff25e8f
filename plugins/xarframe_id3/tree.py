"""Using a mined tree from Python."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import (
    Dataset,
    InputError,
    Ints,
    Range,
    Result,
    Run,
    did_you_mean,
    is_missing,
    quoted,
    to_arrow,
    to_numpy,
    to_texts,
)
from xarframe_id3.cuts import thresholds_in
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import NO_ITEM, RECORD_MASK, Examples, examples_of
from xarframe_id3.gains import NodeCounts, root_gains
from xarframe_id3.nodes import child_offsets
from xarframe_id3.numbers import Numbers
from xarframe_id3.packing import packed
from xarframe_id3.routing import UNREACHABLE, Routes
from xarframe_id3.thresholds import Lists

_SAME_SPEC = "Read the documents with the tree's own spec: xarframe.load(result.spec, sources)."


class Tree:
    """The tree in a result of id3, fresh or loaded from JSON."""

    def __init__(self, result: Result) -> None:
        if result.miner != "id3" or "nodes" not in result.tables:
            raise InputError(f"this result of {result.miner} holds no tree", hint="Mine one with id3.")
        self._result = result
        self._nodes = result.tables["nodes"]
        self._parents = np.append(-1, to_numpy(self._nodes["parent"])[1:])
        self._spec = result.spec or {}
        self._thresholds = thresholds_in(result.labels)

    def predict(self, records: Dataset | Iterable[Mapping[str, Any]] | Mapping[str, Any]) -> pa.Table:
        """A row per record: its `prediction`, the `node` that gave it, and that node's `confidence`.

        `fallback` marks a record for which the node has no branch, and which gets the node's majority.
        """
        if isinstance(records, Dataset):
            self._require_same_fields(records)
        else:
            records = self._dataset_of([records] if isinstance(records, Mapping) else list(records))
        reached = self._reached(records, np.arange(len(records)))
        return pa.table(
            {
                "prediction": self._nodes["prediction"].take(to_arrow(reached)),
                "confidence": to_arrow((to_numpy(self._nodes["correct"]) / to_numpy(self._nodes["count"]))[reached]),
                "node": to_arrow(reached),
                "fallback": to_arrow(np.diff(child_offsets(self._parents))[reached] > 0),
            }
        )

    def counts(self, dataset: Dataset, node: int = 0) -> NodeCounts:
        """The counts of the dataset's records that have a class and pass through the node."""
        return NodeCounts.of(dataset, self._examples_at(dataset, node))

    def gains(self, dataset: Dataset, node: int = 0) -> pa.Table:
        """The gain table of the dataset's records at the node."""
        examples = self._examples_at(dataset, node)
        scoring = Scoring.up_to(len(examples.members), self._result.options["criterion"], 1)
        return root_gains(dataset, examples, packed(examples, Run.inherited()), Lists.of(examples), scoring)

    def _examples_at(self, dataset: Dataset, node: int) -> Examples:
        if not 0 <= node < len(self._nodes):
            raise InputError(f"the tree has no node {node}", hint=f"Its nodes are 0 to {len(self._nodes) - 1}.")
        self._require_same_fields(dataset)
        examples, offsets = examples_of(dataset, self._result.options["target"]), child_offsets(self._parents)
        is_below, start, end = np.zeros(len(self._nodes), bool), node, node + 1
        while start < end:  # on each level, a node's descendants are adjacent
            is_below[start:end] = True
            start, end = offsets[start], offsets[end]
        reached = self._reached(dataset, examples.members & RECORD_MASK)
        return examples._replace(members=examples.members[is_below[reached]])

    def _dataset_of(self, rows: list[Mapping[str, Any]]) -> Dataset:
        """Mappings are read as the rows of a frame, with the keys of the spec's fields."""
        fields = self._spec.get("return", {})
        for row in rows:
            if not isinstance(row, Mapping):
                raise InputError(f"a record must be a mapping from fields to values, not a {type(row).__name__}")
            for name in row.keys() - fields.keys():
                raise InputError(f"the tree has no field {quoted(str(name))}", hint=did_you_mean(str(name), fields))
        if not rows or not fields:
            return Dataset.from_transactions([[] for _ in rows])
        separators = {name: self._spec.get("decimal", ".") if "bins" in keys else "." for name, keys in fields.items()}
        columns = {name: [_texts(row.get(name), separators[name]) for row in rows] for name in fields}
        keys = {name: {key: fields[name][key] for key in fields[name].keys() - {"value", "utility"}} for name in fields}
        return Dataset.from_frame(pa.table(columns), keys)

    def _require_same_fields(self, dataset: Dataset) -> None:
        edges = {field.name: field.edges for field in dataset.fields}
        tested = set(self._result.labels["field"].to_pylist()) - {self._result.options["target"]}
        cut = {span.field for span, _ in self._thresholds.values()}
        for name, field in self._spec.get("return", {}).items():
            if name in tested and name not in edges:
                raise InputError(f"the tree needs the field {quoted(name)}, which this dataset lacks", hint=_SAME_SPEC)
            if name in tested - cut and (tuple(field["bins"]) if "bins" in field else None) != edges[name]:
                raise InputError(f"the field {quoted(name)} has other bins here than in the tree", hint=_SAME_SPEC)

    def _reached(self, dataset: Dataset, records: Ints) -> Ints:
        """Where some records end."""
        own = _places(self._nodes["condition"], self._result.labels["label"])
        routes = self._routes(dataset, own)
        by_field: dict[str, dict[int, Range]] = {}
        for node in np.flatnonzero(np.isin(own, [*self._thresholds])).tolist():
            span, _ = self._thresholds[own[node]]
            by_field.setdefault(span.field, {})[self._parents[node]] = span
        columns = []
        for name, spans in by_field.items():
            edges = {node: span.edges[0] for node, span in spans.items() if span.edges}
            scale = next((span.scale for span in spans.values() if span.edges), None)
            columns.append(column := dataset.ranked(name, scale.type if scale else None))
            routes.add_thresholds(np.array([*spans]), len(columns) - 1, 0)
            routes.limits[[*edges]] = column.ranks_from(column.scale.parse(to_texts([*edges.values()]))[0])
        return routes.follow(dataset.baskets, Numbers.of(columns, len(dataset)), records, Run.inherited())

    def _routes(self, dataset: Dataset, own: Ints) -> Routes:
        """The tree in terms of this dataset's item numbers. `own` has the row of each node's label."""
        labels = self._result.labels
        items = _places(labels["label"], dataset.items.labels)[own]
        is_absence = np.array([kind == "absent" for kind in labels["kind"].to_pylist()])[own]
        items = np.where(is_absence, NO_ITEM, np.where(items < 0, UNREACHABLE, items))
        sides = np.zeros(len(labels), np.int64)
        sides[[*self._thresholds]] = [side for _, side in self._thresholds.values()]
        items = np.where(sides[own] < 0, sides[own], items)
        # A split's last branch tells its kind: it is `not field=v` if and only if one item is tested.
        last_siblings = child_offsets(self._parents)[self._parents + 1] - 1
        kinds, places = np.unique(own[last_siblings[1:]], return_inverse=True)
        ranges = np.zeros((len(own), 2), np.int64)
        if len(kinds):
            ranges[1:] = np.array(_tested_items(dataset, labels.take(to_arrow(kinds))))[places]
        return Routes.of(self._parents, items, ranges[:, 0], ranges[:, 1])


def _texts(given: Any, decimal: str) -> list[str]:
    """A value may be a list of values; None is a missing one."""
    listed = given if isinstance(given, list | tuple | set | frozenset | np.ndarray) else [given]
    present = (value for value in listed if not is_missing(value))
    texts = (str(value).lower() if isinstance(value, bool | np.bool_) else str(value) for value in present)
    return [text.replace(decimal, ".") for text in texts]


def _places(texts: pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Ints:
    """Where each text stands, or -1."""
    places = pc.index_in(texts.cast(pa.large_string()), value_set=among.cast(pa.large_string()))
    return np.where(to_numpy(places.is_null()), -1, to_numpy(places))


def _tested_items(dataset: Dataset, last_branches: pa.Table) -> list[tuple[int, int]]:
    """Items are numbered in the order of their labels, so a test covers those between two texts."""
    meanings = zip(*(last_branches[name].to_pylist() for name in ("kind", "field", "value")), strict=True)
    bounds = [
        (f"{field}={value}", f"{field}={value}\0") if kind == "absent" and value else (f"{field}=", f"{field}>")
        for kind, field, value in meanings
    ]
    places = {text: bisect_left(dataset.items, text) for text in {text for pair in bounds for text in pair}}
    return [(places[low], places[high]) for low, high in bounds]
