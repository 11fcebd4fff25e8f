"""The names that a saved result gives to the types of its columns."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.errors import SpecError, quoted
from xarframe.result.arrow_types import LABEL_LIST

LABELS, UNBOUNDED = "labels", "double or infinity"
_PLAIN = re.compile(r"null|bool|u?int(8|16|32|64)|float|double|(large_)?string|date32\[day\]|timestamp\[[mu]?s\]")
_DECIMAL = re.compile(r"decimal(128|256)\(([1-9][0-9]?), ([0-9]{1,2})\)")


def type_names(name: str, table: pa.Table) -> dict[str, str]:
    """A column that could not be loaded again is refused."""
    names = {}
    for field, column in zip(table.schema, table.columns, strict=True):
        is_unbounded = field.type == pa.float64() and pc.any(pc.is_inf(column)).as_py()
        names[field.name] = UNBOUNDED if is_unbounded else type_name(field.type)
        if stored_type(names[field.name]) is None:
            raise SpecError(
                f"a saved result cannot hold the column {quoted(field.name)} of {name}, whose type is {field.type}",
                hint=f"Parquet can: -o {name}.parquet --table {name}",
            )
    return names


def stored_type(name: str) -> pa.DataType | None:
    """The type of the values, with labels as their texts; None for a name that the format does not have."""
    if name in (LABELS, UNBOUNDED):
        return pa.list_(pa.string()) if name == LABELS else pa.float64()
    member = name.removeprefix("list of ")
    if member != name:
        inner = stored_type(member) if member not in (LABELS, UNBOUNDED) and len(name) < 100 else None
        return None if inner is None else pa.list_(inner)
    if decimal := _DECIMAL.fullmatch(name):
        make, most_digits = (pa.decimal128, 38) if decimal[1] == "128" else (pa.decimal256, 76)
        return make(int(decimal[2]), int(decimal[3])) if int(decimal[3]) <= int(decimal[2]) <= most_digits else None
    return pa.type_for_alias(name) if _PLAIN.fullmatch(name) else None


def type_name(type_: pa.DataType) -> str:
    if type_ == LABEL_LIST:
        return LABELS
    if pa.types.is_list(type_) or pa.types.is_large_list(type_):
        return f"list of {type_name(type_.value_type)}"
    return type_name(type_.value_type) if pa.types.is_dictionary(type_) else str(type_)
