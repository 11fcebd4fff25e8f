"""The rules that `explain` speaks of: a result's own, or rows of another main table that its miner states as rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from xarframe.applying.selection import require_rules
from xarframe.columns.arrays import to_arrow, to_texts
from xarframe.errors import SpecError, counted
from xarframe.registry import registry
from xarframe.result.arrow_types import LABELS_SCHEMA
from xarframe.result.blame import blaming
from xarframe.result.result import ResultData


def stated_rules(result: ResultData, numbers: Sequence[int]) -> tuple[ResultData, pa.Table]:
    """A result that knows the labels of these rules, counted from 1, and a table with at least their two sides."""
    miner = registry().miners.get(result.miner)
    if result.main_table == "rules" or miner is None or miner.as_rule is None:
        require_rules(result, numbers)
        return result, result.rules.take(to_arrow(np.array(numbers, np.int64) - 1))
    size, noun = len(result.table()), result.main_table.removesuffix("s")
    for number in (number for number in numbers if not 1 <= number <= size):
        raise SpecError(f"there is no {noun} {number}: the result has {counted(size, noun)}, counted from 1")
    with blaming(f"as_rule of the miner {result.miner}"):
        rules = [miner.as_rule(result, number - 1) for number in numbers]
        labels = {label.text: label for rule in rules for side in rule for label in side}.values()
        parameters = {
            label.text: {"plugin": registry().owners["condition", label.kind], "parameters": label.parameters}
            for label in labels
            if label.parameters is not None
        }
    rows = [(label.text, label.kind, label.field, label.value, None, label.expression) for label in labels]
    cells = [to_texts([row[index] for row in rows]).cast(pa.string()) for index in range(len(LABELS_SCHEMA))]
    stated = replace(result, labels=pa.Table.from_arrays(cells, schema=LABELS_SCHEMA), label_parameters=parameters)
    sides = ([[label.text for label in rule[side]] for rule in rules] for side in (0, 1))
    return stated, pa.table(dict(zip(("antecedent", "consequent"), sides, strict=True)))
