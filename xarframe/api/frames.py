"""`Dataset.from_frame`"""

from collections.abc import Mapping
from typing import Any

from xarframe.api import load
from xarframe.dataset.dataset import Dataset
from xarframe.errors import InputError, SpecError, did_you_mean, quoted
from xarframe.reading.frames import ROWS, element_name, frame_table


def load_frame(frame: Any, fields: Mapping[str, Mapping[str, Any]]) -> Dataset:
    table = frame_table(frame)
    if not table.num_rows or not table.num_columns:
        raise InputError("this frame is empty")
    for name in (name for name, keys in fields.items() if name not in table.column_names and "value" not in keys):
        raise SpecError(f"the frame has no column {quoted(name)}", hint=did_you_mean(name, table.column_names))
    # A label is field=value, so a field's name cannot hold that sign.
    returned = {
        name.replace("=", ":"): {"value": f"$row/{element_name(name)}", **fields.get(name, {})}
        for name in dict.fromkeys([*table.column_names, *fields])
    }
    return load({"for": {"$row": ROWS}, "return": returned}, table)
