"""Tells whether the documents of a draft have an order worth mining."""

import numpy as np

from xarframe.plugin import Dataset, Ints, Result, Run
from xarframe_sequences.steps import Steps

_FEWEST_STEPS = 4  # in a record, on average
_SAMPLE = 20_000
_MOST_VALUES = 100
_LEAST_GAIN = 0.25


def follow_up(result: Result) -> tuple[dict[str, str], str] | None:
    """The field whose value in one step best tells that in the next."""
    if not isinstance(dataset := result.dataset, Dataset):
        return None
    gains = {
        (dataset.tables[field.table].name, field.name): _gain(dataset, dataset.tables[field.table].name, field.name)
        for number, field in enumerate(dataset.fields)
        if len(dataset.tables[field.table]) >= _FEWEST_STEPS * len(dataset)
        and 2 < len(dataset.items.of_field(number)) <= _MOST_VALUES
        and not field.edges
    }
    if max(gains.values(), default=0) < _LEAST_GAIN:
        return None
    variable, name = max(gains, key=gains.__getitem__)
    return {"steps": variable, "fields": name}, f"which {name} follows which, in document order"


def _gain(dataset: Dataset, variable: str, field: str) -> float:
    """The share of a step's entropy that the step before it removes. It is 0 unless each step has one value."""
    sequences = Steps.of(dataset, variable, [field], Run.inherited()).sequences
    if (np.diff(sequences.items.offsets[: _SAMPLE + 1]) != 1).any():
        return 0
    values = sequences.items.values[:_SAMPLE].astype(np.int64)
    changes = (np.diff(sequences.records[:_SAMPLE]) == 0) & (np.diff(values) != 0)
    before, after = values[:-1][changes], values[1:][changes]
    if len(after) < len({*after.tolist()}) ** 2 or not (whole := _entropy(after)):
        return 0
    return (whole + _entropy(before) - _entropy(before * len(dataset.items) + after)) / whole


def _entropy(values: Ints) -> float:
    shares = np.unique(values, return_counts=True)[1] / max(len(values), 1)
    return float(-(shares * np.log(shares)).sum())
