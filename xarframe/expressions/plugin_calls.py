"""Calls a plugin's function, and holds it to its signature."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import to_arrow, to_numpy
from xarframe.errors import PluginError
from xarframe.expressions.failures import EvaluationError, NotFastError
from xarframe.query.xpath.functions import Function

_PYTHON_TYPES: dict[str, Any] = {"xs:string": str, "xs:integer": int, "xs:decimal": Decimal, "xs:boolean": bool}
_ARROW_TYPES = {"xs:string": pa.large_string(), "xs:integer": pa.int64(), "xs:boolean": pa.bool_()}


def on_values(function: Function, arguments: Sequence[Any]) -> list[Any]:
    """The items of the answer. An absent argument gives none, unless its type allows that."""
    given = []
    for type_, value in zip(function.parameters, arguments, strict=True):
        if value is None and not type_.endswith("?"):
            return []
        plain = _PYTHON_TYPES[type_.rstrip("?*")]
        given.append([*map(plain, value)] if type_.endswith("*") else None if value is None else plain(value))
    try:
        answer = function.scalar(*given)
        if answer is None:
            return []
        is_several = function.result.endswith("*") and not isinstance(answer, str)
        return [_item(item, function.result.rstrip("?*")) for item in (answer if is_several else [answer])]
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise EvaluationError(f"the function {function.failure(error)}") from error


def _item(item: Any, type_: str) -> Any:
    if isinstance(item, bool | np.bool_):
        if type_ == "xs:boolean":
            return bool(item)
    elif isinstance(item, str) and type_ == "xs:string":
        item.encode()  # a lone surrogate is no text
        return str(item)
    elif isinstance(item, Integral) and type_ in ("xs:integer", "xs:decimal"):
        return int(item)
    elif isinstance(item, float | Decimal) and type_ == "xs:decimal" and Decimal(item).is_finite():
        return Decimal(str(item))
    raise TypeError(f"it gave {item!r:.60}, which is not an {type_}")


def on_columns(function: Function, columns: Sequence[pa.Array]) -> pa.Array:
    """If the form on columns fails, the scalar form takes over, and finds the value at fault."""
    assert function.on_columns is not None
    present = np.ones(len(columns[0]), bool)
    for type_, column in zip(function.parameters, columns, strict=True):
        if not type_.endswith("?"):
            present &= to_numpy(column.is_valid())
    wanted = _ARROW_TYPES[function.result.rstrip("?")]
    if not len(present):  # as when a plan asks whether there is a form on columns
        return pa.nulls(0, wanted)
    try:
        answer = function.on_columns(*(column.filter(to_arrow(present)) for column in columns))
    except (Exception, SystemExit) as error:
        raise NotFastError from error
    if answer is None:
        raise NotFastError
    if not isinstance(answer, pa.Array) or len(answer) != present.sum() or not _fits(answer.type, wanted):
        problem = f"must give a pyarrow.Array of {function.result}, as long as its arguments"
        raise PluginError(f"on_columns of the function {function.title} {problem}")
    return answer.cast(wanted).take(to_arrow(np.cumsum(present) - 1, ~present))


def _fits(given: pa.DataType, wanted: pa.DataType) -> bool:
    if pa.types.is_integer(wanted):
        return bool(pa.types.is_signed_integer(given))
    return bool(wanted == (pa.large_string() if pa.types.is_string(given) else given))
