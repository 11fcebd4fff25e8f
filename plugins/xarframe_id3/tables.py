"""A grown tree as the result's rules and its table of nodes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from xarframe.plugin import Dataset, InnerKernel, Ints, Label, Ragged, Rules, Run, offsets_of, to_arrow, to_texts
from xarframe_id3.cuts import cuts_of, side_label
from xarframe_id3.examples import NO_ITEM, RECORD_BITS, Examples
from xarframe_id3.nodes import CORRECT, COUNT, DEPTH, FIELD, ITEM, PARENT, PREDICTION, TESTED
from xarframe_id3.numbers import PRESENT

SMALLER_TREE = "Raise min_node_size, set max_depth, or set prune: true."
_BYTES_PER_CONDITION = 8


def branch_labels(dataset: Dataset, examples: Examples, nodes: Ints) -> tuple[Ints, list[Label]]:
    """The number of each node's condition, and the labels of absences and ranges, which follow the dataset's items."""
    conditions = nodes[:, ITEM].copy()
    absent = np.flatnonzero(conditions == NO_ITEM)[1:]
    tested = nodes[absent, TESTED]
    kinds, places = np.unique(np.where(tested == NO_ITEM, ~nodes[absent, FIELD], tested), return_inverse=True)
    conditions[absent] = len(dataset.items) + places
    labels = [_absence(dataset, kind) for kind in kinds.tolist()]
    present = np.flatnonzero(conditions == PRESENT)
    fields, places = np.unique(nodes[present, FIELD], return_inverse=True)
    conditions[present] = len(dataset.items) + len(labels) + places
    labels += [side_label(dataset.fields[field].name, PRESENT, None) for field in fields]
    for column, lower, values in cuts_of(nodes, examples.columns):
        children, numbers = np.append(lower, lower + 1), dict[tuple[int, str], int]()
        tests = zip(nodes[children, ITEM].tolist(), 2 * column.scale.texts(values), strict=True)
        first = len(dataset.items) + len(labels)
        conditions[children] = [numbers.setdefault(test, first + len(numbers)) for test in tests]
        labels += [side_label(column.field, *test) for test in numbers]
    return conditions, labels


def _absence(dataset: Dataset, kind: int) -> Label:
    """`kind` is an item, or the complement of a field's number."""
    if kind < 0:
        name = dataset.fields[~kind].name
        return Label(f"not {name}", "absent", name)
    field, label = dataset.fields[dataset.items.fields[kind]], dataset.items[kind]
    return Label(f"not {label}", "absent", field.name, label.removeprefix(field.prefix))


def class_names(dataset: Dataset, target: int, classes: Ints) -> pa.Array:
    """The values of some of the target's items."""
    items = dataset.items.of_field(target)
    names = pc.utf8_slice_codeunits(dataset.items.labels.take(to_arrow(items)), len(dataset.fields[target].prefix))
    return names.take(to_arrow(classes - items[0]))


def node_table(dataset: Dataset, target: int, nodes: Ints, conditions: Ints, labels: list[Label]) -> pa.Table:
    texts = pa.concat_arrays([dataset.items.labels, to_texts([label.text for label in labels])])
    ids = np.arange(len(nodes))
    return pa.table(
        {
            "id": to_arrow(ids),
            "parent": to_arrow(nodes[:, PARENT].astype(np.int64), ids == 0),
            "condition": texts.take(to_arrow(conditions, ids == 0)),
            "count": to_arrow(nodes[:, COUNT].astype(np.int64)),
            "prediction": class_names(dataset, target, nodes[:, PREDICTION]),
            "correct": to_arrow(nodes[:, CORRECT].astype(np.int64)),
            "depth": to_arrow(nodes[:, DEPTH].astype(np.int64)),
        }
    )


def leaf_rules(examples: Examples, nodes: Ints, conditions: Ints, labels: int, run: Run) -> Rules:
    """A rule per leaf, with its conditions from the root down. `labels` is how many there are in all."""
    parents, is_leaf = nodes[:, PARENT].copy(), np.ones(len(nodes), bool)
    is_leaf[parents[1:]] = False
    leaves = np.flatnonzero(is_leaf)
    depths, classes, correct, counts = (nodes[:, column][leaves] for column in (DEPTH, PREDICTION, CORRECT, COUNT))
    offsets = offsets_of(depths)
    run.check_memory(int(offsets[-1]) * _BYTES_PER_CONDITION, "the rules of this tree", SMALLER_TREE)
    paths = Ragged(offsets, np.empty(offsets[-1], np.int32), labels)
    _trace_paths(parents, conditions, leaves, paths)
    class_starts = np.searchsorted(examples.members, np.arange(classes.min(), classes.max() + 2) << RECORD_BITS)
    class_sizes = np.diff(class_starts)[classes - classes.min()]
    consequents = Ragged(np.arange(len(leaves) + 1), classes, labels)
    return Rules(paths, consequents, correct, counts, class_sizes, {"node": leaves})


@InnerKernel
def _trace_paths(parents: Ints, conditions: Ints, leaves: Ints, paths: Ragged) -> None:
    """A path is as long as its leaf is deep, so it is filled backwards on the way up to the root."""
    for rule in range(len(leaves)):
        node = np.uint32(leaves[rule])
        for entry in range(paths.offsets[rule + 1] - 1, paths.offsets[rule] - 1, -1):
            paths.values[np.uint64(entry)] = conditions[node]
            node = np.uint32(parents[node])
