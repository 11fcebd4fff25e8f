"""Makes the callbacks of a miner or a measure fail in its own name, and not in that of whatever calls them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Floats
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.locations import Location
from xarframe.hookspecs import Descriptor, Drawing, Miner
from xarframe.mining.measures import Counts, Measure
from xarframe.result.blame import ContractError, blaming
from xarframe.result.faults import Fault
from xarframe.result.result import ResultData

Guarded = TypeVar("Guarded", bound=Descriptor)


def guarded(descriptor: Guarded) -> Guarded:
    if isinstance(descriptor, Measure):
        return replace(descriptor, compute=partial(_values, descriptor))
    if not isinstance(descriptor, Miner):
        return descriptor
    name, describe = descriptor.name, descriptor.describe
    if isinstance(describe, Drawing):
        describe = Drawing(describe.table, partial(_lines, name, describe.draw))
    elif describe:
        describe = partial(_lines, name, describe)
    return replace(
        descriptor,
        describe=describe,
        draft_options=descriptor.draft_options and partial(_draft, name, descriptor.draft_options),
        classify=descriptor.classify and partial(_classes, name, descriptor.classify),
        find_damage=descriptor.find_damage and partial(_first_fault, name, descriptor.find_damage),
    )


def _values(measure: Measure, counts: Counts) -> Floats:
    for shared in (counts.both, counts.antecedent, counts.consequent):
        shared.setflags(write=False)  # or one measure could spoil the next
    with blaming(f"the measure {measure.name}"):
        values = np.asarray(measure.compute(counts), np.float64)
        if values.shape != counts.both.shape:
            raise ContractError(f"it must give an array of the shape {counts.both.shape}, not {values.shape}")
        return values


def _first_fault(miner: str, find_damage: Callable[[ResultData], Iterable[Any]], result: ResultData) -> list[Fault]:
    with blaming(f"find_damage of the miner {miner}"):
        faults = islice(find_damage(result), 1)
        return [Fault(str(key), row and int(row), str(problem)) for key, row, problem in faults]


def _lines(miner: str, describe: Callable[..., Iterable[str]], *arguments: object) -> Iterator[str]:
    with blaming(f"describe of the miner {miner}"):
        lines = describe(*arguments)
        if isinstance(lines, str):
            raise ContractError("it must give a list of lines, not one text")
        for line in lines:
            if not isinstance(line, str):
                raise ContractError(f"it must give lines of text, not {type(line).__name__}")
            yield line


def _draft(miner: str, draft_options: Callable[[int], Mapping[str, Any]], records: int) -> dict[str, Any]:
    with blaming(f"draft_options of the miner {miner}"):
        options = dict(draft_options(records))
        json.dumps(options)  # a spec holds only plain data
        return options


def _classes(
    miner: str, classify: Callable[[ResultData, DatasetData], pa.Table], result: ResultData, dataset: DatasetData
) -> pa.Table:
    with blaming(f"classify of the miner {miner}"):
        table = classify(result, dataset)
        if not isinstance(table, pa.Table) or len(table) != len(dataset):
            raise ContractError("it must give a pyarrow.Table with a row for each record")
        if not {"prediction", "rule"} <= {*table.column_names} or {*Location._fields} & {*table.column_names}:
            raise ContractError(
                "its table needs the columns prediction and rule, and the core adds file, line and path"
            )
        return table
