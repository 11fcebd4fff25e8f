"""Teaches Numba to read bare bytes as one integer, so that the same kernels serve amounts of any width.

LLVM has integers of every width. Numba has no type of its own for bare bytes, so other code is not affected.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.typeconv import Conversion

_ARITHMETIC = {
    operator.add: "add",
    operator.iadd: "add",
    operator.sub: "sub",
    operator.isub: "sub",
    operator.mul: "mul",
}
_COMPARISONS = {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}
_CHOICES = {min: "<", max: ">"}
_typeof_array = extending.typeof_impl.dispatch(np.ndarray)


class Wide(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"wide{bits}")

    def can_convert_from(self, _context: Any, other: Any) -> Any:
        return Conversion.promote if isinstance(other, types.Integer) else None


class _WideModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Wide) -> None:
        super().__init__(manager, kind, ir.IntType(kind.bits))


class WideRecord(types.Record):  # type: ignore[misc]
    @property
    def dtype(self) -> np.dtype[Any]:
        """Numba asks only for its size, and could not name the fields' types."""
        return np.dtype((np.void, self.size))


def _is_bare(kind: np.dtype[Any]) -> bool:
    return kind.kind == "V" and kind.names is None and kind.subdtype is None


def _typeof(array: Any, context: Any) -> Any:
    kind, fields = array.dtype, array.dtype.fields or {}
    if _is_bare(kind):
        element = Wide(8 * kind.itemsize)
    elif any(_is_bare(field[0]) for field in fields.values()):
        members = [
            (name, {"type": _typeof(np.empty(0, member), context).dtype, "offset": offset})
            for name, (member, offset) in fields.items()
        ]
        element = WideRecord(members, kind.itemsize, False)
    else:
        return _typeof_array(array, context)
    return types.Array(element, array.ndim, "C" if array.flags.c_contiguous else "A", aligned=False)


def _widen(_context: Any, builder: Any, source: Any, target: Wide, value: Any) -> Any:
    return (builder.sext if source.signed else builder.zext)(value, ir.IntType(target.bits))


def _define(function: Any) -> None:
    """`function` of two wide integers, or of one and an ordinary one."""

    def typer(one: Any, other: Any) -> Any:
        kind = one if isinstance(one, Wide) else other
        if not isinstance(kind, Wide):
            return None
        return (types.boolean if function in _COMPARISONS else kind)(kind, kind)

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if function in _ARITHMETIC:
            return getattr(builder, _ARITHMETIC[function])(*args)
        holds = builder.icmp_signed((_COMPARISONS | _CHOICES)[function], *args)
        return builder.select(holds, *args) if function in _CHOICES else holds

    extending.type_callable(function)(lambda _context: typer)
    extending.lower_builtin(function, Wide, Wide)(emit)


extending.register_model(Wide)(_WideModel)
extending.register_model(WideRecord)(extending.models.RecordModel)
extending.typeof_impl.register(np.ndarray, _typeof)
extending.lower_cast(types.Integer, Wide)(_widen)
for _function in (*_ARITHMETIC, *_COMPARISONS, *_CHOICES):
    _define(_function)
