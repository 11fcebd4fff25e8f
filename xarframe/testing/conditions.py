"""The checks of a kind of condition, and of the conditions that a miner finds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PydanticUserError

from xarframe.api.saved_query import label_meanings
from xarframe.applying.bitsets import mask_of
from xarframe.applying.evaluator import evaluators, subtrees_holding
from xarframe.columns.arrays import Mask
from xarframe.dataset.field_values import FieldValues
from xarframe.errors import quoted
from xarframe.result.conditions import ConditionKind
from xarframe.result.meanings import Meaning, added_fields
from xarframe.runtime.run import Run
from xarframe.testing.faults import ConformanceError
from xarframe.testing.trial import Trial

_MOST_LABELS = 20


def plain_model(kind: ConditionKind[Any], _folder: Path) -> None:
    """A result saves a condition as JSON, so the model must read what it writes."""
    try:
        read, written = (kind.model.model_json_schema(mode=mode) for mode in ("validation", "serialization"))
    except PydanticUserError as error:
        raise ConformanceError(f"its model has no form in JSON: {error.message}") from None
    for name in sorted(read.get("properties", {}).keys() ^ written.get("properties", {}).keys()):
        raise ConformanceError(f"its model does not both write and read `{name}`")


def conditions(trial: Trial) -> None:
    """A saved condition is the one that was found, depends on one subtree alone, and agrees with its XPath."""
    result, labels = trial.result, [*trial.result.label_parameters]
    meanings = label_meanings(result, labels[:: len(labels) // _MOST_LABELS + 1])
    if not meanings or result.spec is None:
        return
    xpaths = {f"xpath of {n}": meaning.xpath(result.spec) for n, meaning in enumerate(meanings.values())}
    fields = added_fields(meanings.values()) | {name: f"boolean({text})" for name, text in xpaths.items() if text}
    dataset = trial.load({**trial.spec, "return": {**result.spec.get("return", {}), **fields}})
    evaluator = evaluators(result, meanings, dataset, Run.inherited())(None)
    for (label, meaning), (name, xpath) in zip(meanings.items(), xpaths.items(), strict=True):
        what = f"the condition {quoted(label)}"
        if (text := meaning.kind.label(meaning.condition).text) != label:
            raise ConformanceError(f"once it is saved, {what} becomes {quoted(text)}. Keep all of it in its model.")
        columns, size = evaluator.columns(label), len(dataset.tables[evaluator.table_of(label)])
        holds = _holding(meaning, columns, size)
        if all(isinstance(column, FieldValues) for column in columns):
            for start, end in ((0, 0), (0, min(size, 1)), (0, size // 3), (size // 3, size)):
                if (
                    _holding(meaning, [_rows(one, start, end) for one in columns], end - start) != holds[start:end]
                ).any():
                    raise ConformanceError(f"whether a subtree holds {what} depends on the other subtrees")
        if xpath:
            in_xpath = np.array([values == ["true"] for values in dataset.column(name, "text").lists()], bool)
            if len(in_xpath) != size or (in_xpath != holds).any():
                raise ConformanceError(
                    f"`evaluate` finds {what} in {holds.sum():,} subtrees. {xpath} finds others, {in_xpath.sum():,}"
                )


def _holding(meaning: Meaning, columns: list[Any], size: int) -> Mask:
    return mask_of(subtrees_holding(meaning, columns, size), size)


def _rows(column: FieldValues, start: int, end: int) -> FieldValues:
    offsets = column.offsets[start : end + 1]
    return replace(column, offsets=offsets - offsets[0], values=column.values[offsets[0] : offsets[-1]])


CONDITION_CHECKS = (plain_model,)
